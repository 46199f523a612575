#version 330 core
// In: the image. Its alpha is 0 where a shader lit a surface, and 1 where one wrote a display colour, which must not glow.
// Out: the light that is bright enough to glow, in far fewer pixels.

#include "common/from_screen.glsl"

in vec2 v_uv;

uniform sampler2D u_effect_image;

out vec4 frag_color;

const float THRESHOLD = 0.7;

void main() {
    vec2 pixel_size = vec2(dFdx(v_uv.x), dFdy(v_uv.y));
    vec3 sum = vec3(0.0);
    for (int index = 0; index < 16; index++) {
        vec4 texel = textureLod(u_effect_image, v_uv + pixel_size * (vec2(index & 3, index >> 2) - 1.5) / 4.0, 0.0);
        vec3 light = min(from_screen(texel.rgb) * u_exposure, 40.0);
        float brightness = max(light.r, max(light.g, light.b));
        sum += (1.0 - texel.a) * light * max(brightness - THRESHOLD, 0.0) / (brightness + THRESHOLD);
    }
    frag_color = vec4(sum / (16.0 * u_exposure), 1.0);
}
