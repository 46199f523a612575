// emit_vertex(), with the lighting of a leaf. Call begin_leaf() first, once for each plant.
//
// Most blades cover only a few pixels, so lighting their vertices is much cheaper than lighting their fragments.
// Each vertex gets two finished colours, and the fragment shader picks between them with the shadow map.

#include "common/canopy.glsl"
#include "common/shadow.glsl"

#define LEAF_IS_LIT (CAPTURE == 0 && SHADOW_PASS == 0 && VIEW == 0)
#if LEAF_IS_LIT
void light_leaf_vertex(vec3 position, vec3 normal, vec2 uv, vec3 albedo);
#define LIGHT_VERTEX light_leaf_vertex
#endif
#include "common/emit.glsl"

const float COARSE_LOD_GAIN = 0.87;
// This is fitted to the path tracer, for where hidden plants are omitted.
const float HIDDEN_LOD_LIFT = 0.68;
const float MAX_CANOPY_BLEND = 0.60;  // the fraction of a far leaf's light that is the field's average

// What is the same all along a leaf.
vec3 leaf_root = vec3(0.0);
CanopySample leaf_canopy = CanopySample(UP, vec3(0.0));
Haze leaf_haze = Haze(vec3(0.0), 0.0);
vec3 leaf_canopy_light = vec3(0.0);
float leaf_canopy_blend = 0.0;
float leaf_sheen = 1.0;
float leaf_hidden_fraction = 0.0;

void begin_leaf(vec3 root, vec3 ground_normal, vec3 plant, vec2 wind) {
    leaf_root = root;
    leaf_canopy = CanopySample(ground_normal, sunlight_at(root + 0.84 * u_blade_length_range.y * ground_normal));
    leaf_haze = haze_at(root);
    leaf_canopy_light = compute_canopy_light(plant, normalize(u_eye - root), leaf_canopy, length(wind));
    leaf_canopy_blend = MAX_CANOPY_BLEND * sqrt(smoothstep(u_lighting_fade_range.x, u_lighting_fade_range.y, distance(root, u_detail_eye)));
    leaf_sheen = 1.0 + 0.4 * GUST_SHEEN * (length(wind) - 0.25);
#if LEAF_IS_LIT
    // The fraction of the plants here that src/world/grass/lod.rs omits, because others hide them.
    float optical_depth = compute_optical_depth(normalize(u_eye - root), ground_normal) + 1e-6;
    leaf_hidden_fraction = saturate(min(1.0 - u_occlusion_limits.x / optical_depth, compute_occluder_weight(root)));
#endif
}

#if LEAF_IS_LIT
// Screen colours. Without `centroid`, MSAA would extrapolate them past the edges of a thin blade, and sparkle.
centroid out vec3 v_sunlit;
centroid out vec3 v_shaded;
out vec3 v_shadow_coordinates;

// A Blinn-Phong lobe that brightens at grazing angles.
float evaluate_specular(vec3 normal, vec3 to_eye) {
    vec3 half_vector = normalize(to_eye + u_to_sun + 1e-4);
    float lobe = saturate(dot(normal, half_vector)), grazing = 1.0 - dot(to_eye, half_vector);
    lobe *= lobe; lobe *= lobe; lobe *= lobe; lobe *= lobe;
    return lobe * (0.5 + 5.0 * grazing * grazing);
}

void light_leaf_vertex(vec3 position, vec3 normal, vec2 uv, vec3 albedo) {
    // A leaf has two sides. We light the one that we see, and the other shines through it.
    vec3 to_eye = normalize(u_eye - position);
    normal = faceforward(normal, -to_eye, normal);
    float facing = dot(normal, u_to_sun);
    float front = max(facing, 0.0), back = max(-facing, 0.0);
    float depth = saturate(1.0 - dot(position - leaf_root, leaf_canopy.ground_normal) / (0.8 * u_blade_length_range.y));
    // Where hidden plants are omitted, the eye sees deeper into the rest, which then stand for those plants' tips.
    depth *= 1.0 - HIDDEN_LOD_LIFT * leaf_hidden_fraction;
    float specular = evaluate_specular(normal, to_eye) * saturate(4.0 * front) * uv.y;
    Light light = compute_leaf_light(albedo, depth * depth, front, back, specular, to_eye, leaf_canopy);

    // Far away, highlights and contrast would only flicker. They fade into the average, which follows the ground's normal.
    float leaf_weight = (1.0 - leaf_canopy_blend) * leaf_sheen;
    vec3 unshadowed = leaf_weight * light.from_sky + leaf_canopy_blend * leaf_canopy_light * (0.65 + 0.70 * uv.y);
    vec2 sun = leaf_weight * compute_sun_visibilities(position, light.sun_visibility);
    
    // With few segments, the dark of the root reaches too far up a leaf that is seen from the side. This makes up for it.
    float squared = emitted_segments * emitted_segments, grazing = saturate(1.0 - 2.0 * dot(to_eye, leaf_canopy.ground_normal));
    float gain = 1.0 + COARSE_LOD_GAIN * grazing * (1.0 - uv.y) * emitted_segments / max(squared * squared, 1.0);
    v_shaded = to_screen(gain * (unshadowed + sun.x * light.from_sun), leaf_haze);
    v_sunlit = to_screen(gain * (unshadowed + sun.y * light.from_sun), leaf_haze);
    v_shadow_coordinates = shadow_coordinates(position);
}
#endif
