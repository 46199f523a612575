// emit_vertex(), with the lighting of a hair. Call begin_hair_row() for each row, and set hair_across for each vertex.
//
// A hair has no one normal, so Kajiya and Kay (1989) light it by its tangent. As Marschner and others (2003) found,
// it has two highlights: a white one off its surface, and a coloured one from inside, shifted the other way.

#include "common/shadow.glsl"
#include "common/sunlight.glsl"

const vec2 HIGHLIGHT_SHIFT = vec2(0.08, -0.14);
const vec2 HIGHLIGHT_SHARPNESS = vec2(70.0, 18.0);
const vec2 HIGHLIGHT_STRENGTH = vec2(0.11, 0.3);
const float SHADOW_BLUR_TEXELS = 12.0;

vec3 hair_root = vec3(0.0);  // seeds that blur
vec2 hair_across = vec2(0.0);  // the vertex's distance from the middle, and the hair's true width
vec3 hair_from_sky = vec3(0.0), hair_from_sun = vec3(0.0);
float hair_sun_visibility = 1.0;
Haze hair_haze = Haze(vec3(0.0), 0.0);

// `light` is the fraction of the sky, and of the sun, that gets past the other hairs.
void begin_hair_row(vec3 position, vec3 tangent, vec3 albedo, vec2 light) {
    vec3 half_vector = direction_or(normalize(u_eye - position) + u_to_sun, UP);
    float along_sun = dot(tangent, u_to_sun);
    float diffuse = 0.1 + 0.32 * sqrt(saturate(1.0 - along_sun * along_sun));
    vec2 off_cone = dot(tangent, half_vector) + HIGHLIGHT_SHIFT;
    vec2 highlights = HIGHLIGHT_STRENGTH * exp(-HIGHLIGHT_SHARPNESS * off_cone * off_cone);

    // Light that has come through other hairs has taken on their colour.
    vec3 sunlight = sunlight_at(position), ambient = 0.3 * (u_skylight + u_ground_bounce_light) + 0.1 * sunlight * albedo;
    hair_from_sky = albedo * ambient * light.x * mix(sqrt(albedo), vec3(1.0), light.x);
    hair_from_sun = sunlight * (albedo * (diffuse + highlights.y) + highlights.x);
    hair_sun_visibility = light.y;
    hair_haze = haze_at(position);
}

#if !CAPTURE && !SHADOW_PASS
out vec3 v_sunlit;
out vec3 v_shaded;
out vec3 v_shadow_coordinates;
out vec2 v_across;

void light_hair_vertex(vec3 position, vec3 normal, vec2 uv, vec3 albedo) {
    // The shadow map has the other hairs in it too. They have been counted, so it takes only part of what is left.
    vec3 sun = hair_from_sun * hair_sun_visibility * (0.85 + 0.3 * dot(normal, u_to_sun));
    v_sunlit = to_screen(hair_from_sky + sun, hair_haze);
    v_shaded = to_screen(hair_from_sky + sun * (1.0 - 0.7 * compute_shadow_weight(position)), hair_haze);
    // Each hair looks up a point of its own, a little way off, which blurs the shadow across many hairs.
    vec3 offset = sin(vec3(1.0, 1.7, 2.3) * dot(hair_root, vec3(7100.0, 5300.0, 9700.0))) + 2.0 * u_to_sun;
    v_shadow_coordinates = shadow_coordinates(position + SHADOW_BLUR_TEXELS * u_shadow_texel * offset);
    v_across = hair_across;
}
#define LIGHT_VERTEX light_hair_vertex
#endif

#include "common/emit.glsl"
