#version 330 core
// In: the ground's colour in the sun and in shadow.
// Out: the colour on screen, with shadows and with grain too fine for the vertices to carry.

#include "common/shadow.glsl"
#include "common/sunlight.glsl"
#include "common/terrain.glsl"
#include "common/wind.glsl"

in vec3 v_sunlit;
in vec3 v_shaded;
in vec3 v_shadow_coordinates;
in vec2 v_grain_uv;
in vec4 v_grain;
#if MASK
in vec3 v_bare_sunlit;
in vec3 v_bare_shaded;
in vec2 v_xz;
#endif
#ifdef HAS_TREE_SHADOWS
in vec3 v_sunless;
in vec3 v_far_coordinates;
#endif
#ifdef HAS_TUFTS
in vec3 v_tuft_position;
in vec2 v_tuft_weights;
#endif

uniform sampler2D u_grain;  // see src/world/textures.rs

out vec4 frag_color;

const float TUFT_PERIOD = 32.0;  // metres
const float TUFT_STRETCH = 8.0;

// Tufts stand upright, so distance does not foreshorten them as it would a flat texture. These lookups make up for that:
// one is stretched along x and one along z, and the view's direction blends them.
float compute_tufts(vec3 position) {
    vec2 uv = (position.xz + u_terrain_origin) / TUFT_PERIOD, along_x = uv / vec2(TUFT_STRETCH, 1.0), along_z = uv / vec2(1.0, TUFT_STRETCH);
    vec3 view = abs(normalize(position - u_eye));
    vec2 tufts = vec2(texture(u_grain, along_x).g, texture(u_grain, along_z).g);
    vec2 patches = vec2(texture(u_grain, along_x / 4.0).g, texture(u_grain, along_z / 4.0).g);
    return mix(dot(tufts + 0.4 * patches - 0.7, view.xz), texture(u_grain, uv).g - 0.5, smoothstep(0.1, 0.35, view.y));
}

void main() {
    float sun = sun_reaches(v_shadow_coordinates);
    float grain = GRAIN == 1 ? dot(texture(u_grain, v_grain_uv) - 0.5, v_grain) : 0.0;
    vec3 color = mix(v_shaded, v_sunlit, sun);
#if MASK
    color = mix(mix(v_bare_shaded, v_bare_sunlit, sun), color, smoothstep(0.0, 0.8, mask_at(v_xz)));
#endif
#ifdef HAS_TREE_SHADOWS
    color = mix(v_sunless, color, soften_tree_shadow(compute_far_visibility(v_far_coordinates, 1.0)));
#endif
#ifdef HAS_TUFTS
    float gust = length(wind_at(v_tuft_position.xz)) - 0.5 * u_wind_strength;
    float gust_fade = 1.0 / (1.0 + 0.2 * length(fwidth(v_tuft_position.xz)));
    grain += 0.42 * v_tuft_weights.x * compute_tufts(v_tuft_position) + 0.5 * v_tuft_weights.y * gust * gust_fade;
#endif
    frag_color = vec4(color * (1.0 + grain), LIT_ALPHA);
}
