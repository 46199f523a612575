#version 330 core
// In: a vertex of a flat disc that is centred on the eye, with rings that widen outward.
// Out: that point on the hills, and its colour in the sun and in shadow.
//
// Near the eye the ground is soil, shaded by the grass above it. Where the blades thin out with distance,
// it takes on the colour that they would have had.

#include "common/canopy.glsl"
#include "common/constants.glsl"
#include "common/shadow.glsl"
#include "common/wind.glsl"
#include "grass/limits.glsl"
#include "grass/maps.glsl"

layout(location = 0) in vec2 a_direction;
layout(location = 1) in float a_radius;

uniform vec3 u_soil_color;
uniform float u_water_level;
uniform bool u_soil_is_hidden;
uniform vec2 u_untextured_range;     // hidden soil has no grain from the first distance, and the coarse grain starts at the second
uniform vec2 u_ground_fade_range;  // the distances between which the ground takes over from the blades

out vec3 v_sunlit;
out vec3 v_shaded;
out vec3 v_shadow_coordinates;
out vec2 v_grain_uv;
out vec4 v_grain;  // how much each of the grain's channels shows
#if MASK
out vec3 v_bare_sunlit;
out vec3 v_bare_shaded;
out vec2 v_xz;
#endif

#ifdef HAS_TREE_SHADOWS
out vec3 v_sunless;  // the colour in a tree's shadow
out vec3 v_far_coordinates;
#endif
#ifdef HAS_TUFTS
out vec3 v_tuft_position;
out vec2 v_tuft_weights;  // how much tufts and gusts show
#endif

const float MAX_TRACED_ALBEDO = 0.62;
const float SHORE_ERROR = 6e-7;
const float THATCH_FRACTION = 0.65;                 // how much fallen grass tints the soil under a field
const float CANOPY_GAIN = 1.24;                   // fitted, so that the ground is as bright as the blades that it replaces
const vec2 DETAIL_FADE_RANGE = vec2(120.0, 400.0);  // the distances between which gusts and patches fall between the rings

const vec2 GRAIN_PERIOD = vec2(2.0, 64.0);  // metres. Powers of two, to divide the terrain's period
const vec3 GRAIN_CONTRAST = vec3(0.55, 0.36, 0.75);  // of soil, of far grass, and of the sun on the soil's bumps

// Both grains fade out around where one gives way to the other, so one texture lookup serves for either.
void choose_grain(vec3 position, float transmittance, vec3 sunlight, float field) {
    float relative_distance = distance(position, u_detail_eye) / u_untextured_range.y * 1.1;
    v_grain_uv = (position.xz + u_terrain_origin) / (relative_distance < 1.0 ? GRAIN_PERIOD.x : GRAIN_PERIOD.y);
    vec3 weights = transmittance * GRAIN_CONTRAST * vec2(1.0 - smoothstep(0.3, 0.9, relative_distance), smoothstep(1.1, 3.0, relative_distance)).xyx;
    if (u_soil_is_hidden) weights.xz *= 1.0 - field * smoothstep(0.7 * u_untextured_range.x, u_untextured_range.x, a_radius);
    v_grain = vec4(weights.xy, -weights.z * u_to_sun.xz * sunlight.g / (sunlight.g + u_skylight.g + 1e-6));
}

// 1 inside the field and 0 outside, blurred over about one ring.
float compute_field_coverage(vec2 xz) {
    vec2 inside = min(xz - u_field_min, u_field_max - xz);
    float ring_spacing = HOST_MIN_RING_SPACING + HOST_RING_GROWTH * a_radius;
    return u_leaf_area > 0.0 ? saturate(0.5 + min(inside.x, inside.y) / ring_spacing) : 0.0;
}

// Where plants are omitted because others hide them, the few rays that get through must not show dark soil.
float compute_occlusion_weight(Ground ground, vec3 to_eye) {
    float relative_depth = compute_optical_depth(to_eye, ground.normal) / u_occlusion_limits.x;
    return CAPTURE == 1 ? 0.0 : smoothstep(0.6, 1.3, relative_depth) * smoothstep(0.2, 0.9, compute_occluder_weight(ground.position));
}

Light compute_soil_light(CanopySample canopy, vec3 albedo, float field) {
    vec3 from_sky = albedo * u_skylight / (1.0 + u_leaf_area * field);
    vec3 from_sun = albedo * canopy.sunlight * max(dot(canopy.ground_normal, u_to_sun), 0.0);
    return Light(from_sky, from_sun, exp(-field * compute_optical_depth(u_to_sun, canopy.ground_normal)));
}

#if CAPTURE || VIEW
out vec3 v_position, v_normal, v_albedo;
out vec2 v_uv;
flat out int v_source;
flat out float v_segments;

// The tracer gets matte ground, of the colour that would look like the blades that it replaces.
void write_surface_outputs(Ground ground, vec3 soil, vec3 canopy_color, float hidden) {
    vec3 irradiance = u_skylight + u_sunlight * max(dot(ground.normal, u_to_sun), 0.0);
    vec3 albedo = canopy_color / max(irradiance, 1e-6);
    albedo *= min(MAX_TRACED_ALBEDO / (max(albedo.r, albedo.g) + 1e-6), 1.0);
    v_position = ground.position;
    v_normal = ground.normal;
    v_uv = (ground.position.xz + u_terrain_origin) / GRAIN_PERIOD.x;
    v_albedo = mix(u_soil_color, mix(soil, albedo, hidden), mask_at(ground.position.xz));
    v_source = 0;
    v_segments = 0.0;
}
#endif

void main() {
    vec2 xz = u_detail_eye.xz + a_radius * a_direction;
    Ground ground = ground_at(xz);
    float resolved = 1.0 - smoothstep(DETAIL_FADE_RANGE.x, DETAIL_FADE_RANGE.y, a_radius);
    float wind = mix(0.5 * u_wind_strength, length(wind_at(xz)), resolved);
    ground.dry *= resolved;

    float field = compute_field_coverage(xz) * compute_limit_weight(ground.position, ground.normal);
    vec3 to_eye = normalize(u_eye - ground.position);
    vec3 plant = apply_mapped_color(compute_plant_color(u_grass_color, u_grass_dryness, ground.dry), find_map_site(ground.position, ground.normal));
#ifdef HAS_TREE_SHADOWS
    // The shadows of trees are finer than the rings, so the fragment shader looks them up.
    CanopySample canopy = CanopySample(ground.normal, compute_open_sunlight(ground.position));
#else
    CanopySample canopy = CanopySample(ground.normal, sunlight_at(ground.position));
#endif
    vec3 soil_albedo = mix(u_soil_color, 0.2 * plant, THATCH_FRACTION * field * saturate(2.0 * u_leaf_area));
    Light soil = compute_soil_light(canopy, soil_albedo, field);

    // The fraction of this spot that blades would hide, were they still drawn.
    float omitted_fraction = smoothstep(0.5 * u_ground_fade_range.x, u_ground_fade_range.y, distance(ground.position, u_detail_eye));
    float hidden = field * (1.0 - exp(-compute_optical_depth(to_eye, ground.normal) * omitted_fraction));
    hidden = max(hidden, field * compute_occlusion_weight(ground, to_eye));
    vec3 canopy_color = CANOPY_GAIN * compute_canopy_light(plant, to_eye, canopy, wind);
    vec3 unshadowed = mix(soil.from_sky, canopy_color, hidden);
    vec2 sun = (1.0 - hidden) * compute_sun_visibilities(ground.position, soil.sun_visibility);

    Haze haze = haze_at(ground.position);
    v_shaded = to_screen(unshadowed + sun.x * soil.from_sun, haze);
    v_sunlit = to_screen(unshadowed + sun.y * soil.from_sun, haze);
    v_shadow_coordinates = shadow_coordinates(ground.position);
#if MASK
    Light bare = compute_soil_light(canopy, u_soil_color, 0.0);
    v_bare_shaded = to_screen(bare.from_sky + compute_sun_visibilities(ground.position, 1.0).x * bare.from_sun, haze);
    v_bare_sunlit = to_screen(bare.from_sky + bare.from_sun, haze);
    v_xz = xz;
#endif
#ifdef HAS_TREE_SHADOWS
    vec3 sunless_canopy = CANOPY_GAIN * compute_canopy_light(plant, to_eye, CanopySample(ground.normal, vec3(0.0)), wind);
    v_sunless = to_screen(mix(u_soil_color * u_skylight, mix(soil.from_sky, sunless_canopy, hidden), mask_at(xz)), haze);
    v_far_coordinates = compute_far_coordinates(ground.position);
#endif
#ifdef HAS_TUFTS
    v_tuft_position = ground.position;
    v_tuft_weights = hidden * (1.0 - haze.amount) * (1.0 - haze.amount) * vec2(1.0, 1.0 - 0.6 * resolved);
#endif
    choose_grain(ground.position, 1.0 - haze.amount, canopy.sunlight, field);
#ifdef HAS_SHORE
    // See water/water.frag. A triangle's error grows with the square of its size.
    float error = min(SHORE_ERROR * u_relief * a_radius * a_radius, 1.5);
    ground.position.y -= error * (1.0 - smoothstep(0.0, 12.0 * error + 1e-3, ground.position.y - u_water_level));
#endif
    gl_Position = u_clip_from_local * vec4(ground.position, 1.0);
#if CAPTURE || VIEW
    write_surface_outputs(ground, soil_albedo, canopy_color, hidden);
#endif
}
