#version 330 core
// In: a blade's colour in the sun and in shadow, worked out at its vertices by common/emit_leaf.glsl.
// Out: the colour on screen.
//
// The surface itself is here too. Try:  frag_color = vec4(0.5 + 0.5 * normalize(v_normal), 1.0);

#include "common/shadow.glsl"
#include "grass/veins.glsl"

centroid in vec3 v_sunlit;
centroid in vec3 v_shaded;
in vec3 v_shadow_coordinates;
in vec3 v_position;
in vec3 v_normal;
in vec2 v_uv;
in vec3 v_albedo;

out vec4 frag_color;

void main() {
    vec3 color = mix(v_shaded, v_sunlit, sun_reaches(v_shadow_coordinates));
#ifdef HAS_VEINS
    color = apply_veins(color, v_uv, v_albedo);
#endif
    // LIT_ALPHA lets bloom add to it. With 1, the screen shows exactly this colour.
    frag_color = vec4(color, LIT_ALPHA);
}
