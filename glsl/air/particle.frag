#version 330 core
// In: a particle's colour and opacity, and a position on its quad.
// Out: the colour on screen, fading toward the quad's edge.

#include "air/particle.glsl"

in vec4 v_color;
in vec2 v_uv;

out vec4 frag_color;

void main() {
    float radius = length(2.0 * v_uv - 1.0), falloff = max(1.0 - radius, 0.0);
    frag_color = vec4(v_color.rgb, v_color.a * (u_particle_shape == SHAPE_LEAF ? 1.0 : min(1.6 * falloff, 1.0)));
    if (u_particle_shape == SHAPE_FIREFLY) {
        float body = 1.0 - smoothstep(0.08, 0.25, radius);
        frag_color = vec4(mix(v_color.rgb, vec3(1.0), 0.6 * body), v_color.a * (body + 0.4 * (1.0 - body) * falloff * falloff * falloff));
    }
}
