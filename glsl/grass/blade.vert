#version 330 core
// In: a root's position on the ground or on a mesh, from on_ground.glsl or on_mesh.glsl.
// Out: a Root, which holds the plant's attributes.
//
// No attribute is stored. Each follows from a hash of the tile and the root's index.

#include "common/canopy.glsl"
#include "common/wind.glsl"
#include "grass/limits.glsl"
#include "grass/maps.glsl"
#include "grass/site.glsl"
#include "grass/touch.glsl"
#if ON_MESH
#include "grass/on_mesh.glsl"
#else
#include "grass/on_ground.glsl"
#endif

uniform vec2 u_plant_length_range;  // shortest, longest
uniform float u_plant_width;
uniform vec3 u_plant_color;
uniform float u_plant_dryness;
uniform float u_patchiness;
uniform float u_combed_lean;  // radians, times its stiffness
uniform float u_short_plant_detail;  // the fraction of its segments that the shortest plant keeps
uniform int u_instances_per_plant;
uniform float u_fading_fraction;
uniform float u_min_projected_width;  // how far blades turn from being seen edge on, where they would vanish

out Root g_root;

const float CLUMP_LENGTH_WEIGHT = 0.55;     // the fraction of a blade's length variation that its clump decides
const float CLUMP_BRIGHTNESS_RANGE = 0.35;  // short clumps are darker than tall ones
const float CLUMP_SPLAY = 1.1;              // blades lean away from the centre of their clump
const float CLUMP_LEAN = 0.6;               // radians
const vec2 LEAN_RANGE = vec2(0.25, 1.25);   // radians
const float GRAVITY_LEAN = 1.1;             // radians, for a plant that grows horizontally from a mesh
const float MORPH_FRACTION = 0.3;           // of the distance between two segment counts, over which one grows in
const float PATCH_PERIOD = 128.0;           // metres

vec2 get_direction(float turns) { return vec2(cos(TAU * turns), sin(TAU * turns)); }

vec2 turn_toward_eye(vec2 side, vec3 to_eye) {
    vec2 across_view = vec2(-to_eye.z, to_eye.x);
    float projected_width = dot(side, across_view);
    return normalize(side + across_view * sign(projected_width) * max(u_min_projected_width - abs(projected_width), 0.0));
}

// Roots are drawn in order of rank. As the eye moves away, the last ones narrow to nothing and are left out.
float compute_lod_fade(float rank, float rank_cutoff) {
    return saturate((rank_cutoff - rank) / (rank_cutoff * u_fading_fraction + 1e-9));
}

// A patchy plant grows only in patches, which come from the wind's noise texture without its motion.
float compute_patch_density(vec3 position) {
#if PATCHY
    vec2 uv = (position.xz + u_terrain_origin) / PATCH_PERIOD + random2(hash(u_grass_seed));
    return saturate(5.0 * (textureLod(u_wind, uv, 0.0).x - u_patchiness) + 2.0 * (1.0 - u_patchiness) + 1.5);
#else
    return 1.0;
#endif
}

// Returns 0 for the shortest plant, and 1 for the longest.
float choose_relative_length(RootSite site, float random) {
    // On the ground, later roots are shorter. So a shorter draw call leaves out the plants that others hide.
    float own = site.is_ranked_by_length ? saturate(1.0 - site.rank * site.detail.z) : random;
    float variation = mix(own, site.clump.random.x, CLUMP_LENGTH_WEIGHT) - 0.5;
    return saturate(0.5 + 1.25 * variation - 0.25 * site.ground.dry);
}

// A segment costs as much while it is growing in as when it is whole. So each plant adds it quickly, at its own distance.
float stagger_segments(float segments, float random) {
    return floor(segments) + saturate((fract(segments) - random * (1.0 - MORPH_FRACTION)) / MORPH_FRACTION);
}

// The fraction of a blade's parabolic outline that its segments cover. One triangle covers 3/4.
float compute_outline_coverage(float segments) { return 1.0 - 0.25 / (segments * segments); }

// The plant's own lean, plus its clump's, plus gravity's pull on a plant that grows sideways.
vec2 choose_lean(Clump clump, mat3 growth_basis, vec2 random) {
    return get_direction(random.x) * mix(LEAN_RANGE.x, LEAN_RANGE.y, random.y * random.y)
        + CLUMP_SPLAY * clump.outward + CLUMP_LEAN * (clump.random.yz - 0.5) - GRAVITY_LEAN * (UP * growth_basis).xz;
}

// A widened blade represents several, so its colour varies less.
vec3 choose_color(RootSite site, MapSite map_site, vec2 random) {
    vec2 variation = (random - 0.5) * inversesqrt(site.detail.z);
    float dryness_offset = site.ground.dry + 0.8 * (site.clump.random.w - 0.5) + 0.9 * variation.x;
    float brightness = (1.0 + 0.35 * variation.y) * (1.0 + CLUMP_BRIGHTNESS_RANGE * (site.clump.random.x - 0.5));
    return apply_mapped_color(compute_plant_color(u_plant_color, u_plant_dryness, dryness_offset), map_site) * brightness;
}

void main() {
    RootSite site = find_root_site();
    vec3 position = site.ground.position;
    MapSite map_site = find_map_site(position, site.ground.normal);
    mat3 growth_basis = compute_growth_basis(site.ground.normal);
    vec4 shape_random = random4(hash(site.bits));
    vec4 color_and_density_random = random4(hash(site.bits + 1u));
    vec2 side = get_direction(shape_random.y + 0.25 + 0.15 * (shape_random.w - 0.5));
    float relative_length = choose_relative_length(site, shape_random.x);

    g_root.position = position;
    g_root.ground_normal = site.ground.normal;
    g_root.length_m = mix(u_plant_length_range.x, u_plant_length_range.y, relative_length);
    g_root.lean = choose_lean(site.clump, growth_basis, shape_random.yz);
#ifdef HAS_DIRECTION_MAP
    // A combed plant leans along the comb, and its blade turns to lie across it.
    vec2 comb = (get_mapped_direction(map_site) * growth_basis).xz, across = vec2(-comb.y, comb.x);
    g_root.lean = (1.0 - 0.8 * length(comb)) * g_root.lean + u_combed_lean * comb;
    side = normalize(side + 2.0 * sign(dot(side, across)) * across);
#endif
    g_root.side = turn_toward_eye(side, normalize(u_detail_eye - position) * growth_basis);
    g_root.color = choose_color(site, map_site, color_and_density_random.yz);
    g_root.random = color_and_density_random.x;
    g_root.part = gl_InstanceID % u_instances_per_plant;
#if TOUCH
    g_root.pressed = (compute_trampling(position, growth_basis[1], g_root.length_m, ivec2(a_stroke_range)) * growth_basis).xz;
#endif

    // Where the mask is darker, plants are fewer and shorter.
    float mapped_length = get_mapped_length(map_site);
    site.growth_probability *= mapped_length < 0.004 ? 0.0 : get_mapped_density(map_site);
    bool is_present = color_and_density_random.w < site.growth_probability * compute_patch_density(position) * compute_limit_weight(position, site.ground.normal);
    g_root.width_m = is_present ? u_plant_width * compute_lod_fade(site.rank, site.detail.x) : 0.0;
    g_root.length_m *= mapped_length * site.detail.y * (0.6 + 0.4 * site.growth_probability);

    float detail = stagger_segments(max(site.detail.w * mix(u_short_plant_detail, 1.0, relative_length), 1.0), shape_random.x);
    g_root.segments = min(detail, min(u_plant_segments, float(MAX_SEGMENTS)));
    g_root.widening = site.detail.z * compute_outline_coverage(u_plant_segments) / compute_outline_coverage(g_root.segments);
    gl_Position = vec4(position, 1.0);
}
