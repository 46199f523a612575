// The large shadows: of clouds, of hills, and of objects beyond the reach of common/shadow.glsl.
// Each is compiled in only if the scene has it.

#include "common/clouds.glsl"
#include "common/terrain.glsl"

uniform sampler2D u_hill_shadows;  // the height below which hills hide the sun
uniform bool u_hills_repeat;
uniform sampler2DShadow u_far_map;
uniform mat4 u_far_from_local;
uniform float u_far_texel;

// Beyond the edge of a height map, this follows the ray to the sun until it is over the map.
float compute_hill_visibility(vec3 position) {
    vec2 uv = compute_terrain_uv(position.xz), uv_to_sun = u_to_sun.xz * u_terrain_uv_transform.xy;
    vec2 to_edge = (clamp(uv, 0.0, 1.0) - uv) * uv_to_sun / (uv_to_sun * uv_to_sun + 1e-12);
    float ray_distance = u_hills_repeat ? 0.0 : max(max(to_edge.x, to_edge.y), 0.0);
    float clearance = position.y + ray_distance * u_to_sun.y - textureLod(u_hill_shadows, uv + ray_distance * uv_to_sun, 0.0).r;
    return smoothstep(-min(0.1 * u_relief, 1.2), 0.0, clearance);
}

// The far map has trees only around the view, so it fades out toward its edges.
float compute_far_map_weight(vec3 coordinates) {
#ifdef HAS_TREE_SHADOWS
    vec3 offset = abs(2.0 * coordinates - 1.0);
    return saturate(8.0 - 8.0 * max(offset.x, offset.y)) * saturate(40.0 - 40.0 * offset.z);
#else
    return 1.0;
#endif
}

// The sunlight that passes the clouds and the hills.
vec3 compute_open_sunlight(vec3 position) {
    float visibility = 1.0;
#if CLOUDS
    visibility *= textureLod(u_cloud_shadows, compute_cloud_uv(position, u_to_sun), 0.0).r;
#endif
#if HILL_SHADOWS
    visibility *= compute_hill_visibility(position);
#endif
    return visibility * u_sunlight;
}

vec3 compute_far_coordinates(vec3 position) { return (u_far_from_local * vec4(position + 3.0 * u_far_texel * u_to_sun, 1.0)).xyz; }

// `average` is the visibility outside the far map.
float compute_far_visibility(vec3 coordinates, float average) {
#if FAR_SHADOWS
    return mix(average, textureLod(u_far_map, vec3(coordinates.xy, min(coordinates.z, 1.0)), 0.0), compute_far_map_weight(coordinates));
#else
    return average;
#endif
}

// Under a tree, some sunlight still arrives: through its leaves, and from the sunlit field around.
float soften_tree_shadow(float visibility) {
#ifdef HAS_TREE_SHADOWS
    return mix(0.09, 1.0, visibility);
#else
    return visibility;
#endif
}

vec3 sunlight_at(vec3 position) {
    return compute_open_sunlight(position) * soften_tree_shadow(compute_far_visibility(compute_far_coordinates(position), 1.0));
}
