#version 330 core
// In: the image, and its glow.
// Out: their sum. A display colour, whose alpha is 1, stays exactly as its shader wrote it.

#include "common/from_screen.glsl"

in vec2 v_uv;

uniform sampler2D u_effect_image, u_effect_glow;

out vec4 frag_color;

void main() {
    vec4 texel = texelFetch(u_effect_image, ivec2(gl_FragCoord.xy), 0);
    vec3 light = from_screen(texel.rgb);
    // Adding only the difference cancels the error of the inverse.
    vec3 increase = to_screen(light + textureLod(u_effect_glow, v_uv, 0.0).rgb) - to_screen(light);
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
    frag_color = vec4(texel.rgb + (1.0 - texel.a) * (increase + dither / 255.0), 1.0);
}
