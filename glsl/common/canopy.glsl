// The colour and the lighting of grass: of one leaf, and of a field too far away for its leaves to be told apart.
// Blades and ground share all of it, which is why nobody can see where the blades end.

#include "common/sunlight.glsl"

uniform float u_leaf_area;     // square metres of leaf over each square metre of ground
uniform vec3 u_occlusion_limits;  // the optical depth beyond which plants are hidden; the path lengths over which they thin out
uniform vec2 u_blade_length_range;  // shortest, longest
uniform vec3 u_grass_color;
uniform float u_grass_dryness;
uniform vec3 u_transmission_tint;            // tints the light that has been through a leaf
uniform vec2 u_field_min, u_field_max;  // the corners of the field, in x and z
uniform vec2 u_lighting_fade_range;                    // the distances between which single leaves blend into the field

const vec3 DRY_COLOR = vec3(0.30, 0.26, 0.09);
#ifdef HAS_SURFACE_COLOR
// Fur keeps the hue of the skin.
const vec3 ROOT_TINT = vec3(0.7), TIP_TINT = vec3(1.25);
#else
const vec3 ROOT_TINT = vec3(0.30, 0.36, 0.30);
const vec3 TIP_TINT = vec3(1.9, 1.45, 1.6);
#endif
const float SELF_SHADOW_SCALE = 1.28;  // fitted, so that average shade matches the shadow map's
const float SPECULAR_STRENGTH = 0.07;
const float GUST_SHEEN = 0.45;  // bent grass shows more of its shiny side

// The colour of a plant of a kind that has this `color` and `dryness`. `dry` is how it differs from its kind.
vec3 compute_plant_color(vec3 color, float dryness, float dry) {
    vec3 green = color * (1.0 + dry * vec3(0.3, 0.16, 0.05));
    return mix(green, DRY_COLOR, smoothstep(0.0, 1.6, dry + 2.9 * dryness - 0.9) * saturate(8.0 * dryness));
}

// t goes from 0 at the root to 1 at the tip.
vec3 leaf_albedo(vec3 plant, float t) {
    return min(plant * mix(ROOT_TINT, TIP_TINT, t * (0.7 + 0.3 * t)), 0.9);
}

// How thick the field looks along a direction: exp(-thickness) of the rays get through (the Beer-Lambert law).
float compute_optical_depth(vec3 direction, vec3 ground_normal) {
    return 0.5 * u_leaf_area / max(dot(direction, ground_normal), 0.04);
}

// From 0 to 1, as there is enough of the field between the eye and a position to hide a plant there.
float compute_occluder_weight(vec3 position) {
    return smoothstep(u_occlusion_limits.y, u_occlusion_limits.z, distance(position.xz, clamp(u_detail_eye.xz, u_field_min, u_field_max)));
}

// What is the same for all the leaves at a position.
struct CanopySample {
    vec3 ground_normal;
    vec3 sunlight;
};

// Light from a surface, in two parts, because only the sun's can be shadowed.
struct Light {
    vec3 from_sky;
    vec3 from_sun;
    float sun_visibility;  // how much of the sun gets to such a place, on average
};

// The light of a leaf that has the fraction `canopy_depth` of the field's leaf area above it.
// It takes `front` of the sun on the side that we see, and `back` on the other.
Light compute_leaf_light(vec3 albedo, float canopy_depth, float front, float back, float specular, vec3 to_eye, CanopySample canopy) {
    float forward_scatter = saturate(-dot(to_eye, u_to_sun));
    float transmitted = back * (1.0 + 0.20 * forward_scatter * forward_scatter * forward_scatter);
    float slope = max(1.0 + 0.46 * (dot(canopy.ground_normal, u_to_sun) - u_to_sun.y), 0.15);
    vec3 from_sun = slope * canopy.sunlight * (albedo * (front + transmitted * u_transmission_tint) + SPECULAR_STRENGTH * specular);

    // The sky and the neighbouring leaves light it from all around, and less the deeper it is.
    // Light that has been through other leaves is yellower than they are.
    vec3 bounce_color = vec3(max(u_grass_color.r, u_grass_color.g) * (1.0 + 0.4 * u_grass_dryness), u_grass_color.gb);
#ifdef HAS_SURFACE_COLOR
    bounce_color = 0.7 * albedo;
#endif
    vec3 ambient = u_skylight + slope * canopy.sunlight * bounce_color * (1.08 + 0.17 * u_to_sun.y);
    vec3 from_sky = albedo * ambient / (1.0 + 1.14 * u_leaf_area * canopy_depth);
    return Light(from_sky, from_sun, exp(-SELF_SHADOW_SCALE * canopy_depth * compute_optical_depth(u_to_sun, canopy.ground_normal)));
}

// The average light of all the leaves that can be seen at a position, whichever way they face.
vec3 compute_canopy_light(vec3 plant, vec3 to_eye, CanopySample canopy, float wind) {
    // From the side only the tips show. From above, the eye sees halfway down.
    float canopy_depth = 0.1 + 0.9 / (2.2 + 0.8 * compute_optical_depth(to_eye, canopy.ground_normal));
    float t = 1.0 - 0.8 * sqrt(canopy_depth);

    // Leaves that face every way have phases like the Moon: full with the sun behind us, and backlit against it.
    float phase = 0.5 + 0.5 * dot(to_eye, u_to_sun), back_phase = 1.0 - phase;
    float front = phase * (0.25 + 0.51 * phase), back = back_phase * (0.05 + 0.51 * back_phase);
    float specular = (0.02 + 0.12 * back_phase * back_phase) * (1.0 + 4.0 * wind);
    Light light = compute_leaf_light(leaf_albedo(plant, t), canopy_depth, front, back, specular, to_eye, canopy);
    return (light.from_sky + light.from_sun * light.sun_visibility) * (1.0 + GUST_SHEEN * (wind - 0.25));
}
