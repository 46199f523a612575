#version 330 core
// In: the bright light.
// Out: its glow. Bloom spreads it all around. Shafts spread it away from the sun, so whatever hides the sky casts a streak.

#include "common/sky.glsl"

in vec2 v_uv;

uniform sampler2D u_effect_glow;
uniform vec2 u_glow_strengths;  // of bloom, and of shafts

out vec4 frag_color;

const int BLOOM_RADIUS = 5;
const int SHAFT_SAMPLE_COUNT = 48;
const float SHAFT_SOURCE_RADIUS = 0.22;  // of the image's height

vec3 compute_bloom() {
    vec2 spacing = 2.0 / vec2(textureSize(u_effect_glow, 0));
    vec4 sum = vec4(0.0);
    for (int y = -BLOOM_RADIUS; y <= BLOOM_RADIUS; y++) {
        for (int x = -BLOOM_RADIUS; x <= BLOOM_RADIUS; x++) {
            vec2 offset = vec2(x, y) * (1.0 - 0.25 / max(length(vec2(x, y)), 0.25));
            float weight = saturate(1.0 - length(offset) / float(BLOOM_RADIUS)) / (1.0 + 0.5 * dot(offset, offset));
            sum += weight * vec4(textureLod(u_effect_glow, v_uv + spacing * offset, 0.0).rgb, 1.0);
        }
    }
    return sum.rgb / sum.a;
}

vec3 compute_shafts() {
    vec4 clip = u_clip_from_local * vec4(u_to_sun, 0.0);
    vec2 sun_uv = 0.5 + 0.5 * clip.xy / max(clip.w, 1e-3), aspect = u_viewport_px / u_viewport_px.y;
    float sun_distance = length((v_uv - sun_uv) * aspect);
    // Only the part of the line that is near the sun is sampled.
    vec2 end = sun_uv + (v_uv - sun_uv) * min(2.0 * SHAFT_SOURCE_RADIUS / (sun_distance + 1e-6), 1.0);
    vec3 sum = vec3(0.0);
    for (int index = 0; index < SHAFT_SAMPLE_COUNT; index++) {
        vec2 uv = mix(sun_uv, end, (float(index) + 0.5) / float(SHAFT_SAMPLE_COUNT));
        sum += min(textureLod(u_effect_glow, uv, 0.0).rgb, 2.5 * u_sunlight) * saturate(1.0 - length((uv - sun_uv) * aspect) / (2.0 * SHAFT_SOURCE_RADIUS));
    }
    // They fade as the sun leaves the image.
    float visibility = saturate(1.0 - 3.0 * distance(sun_uv, clamp(sun_uv, 0.0, 1.0))) * step(0.0, clip.w);
    return visibility * sum / (float(SHAFT_SAMPLE_COUNT) * (1.0 + 36.0 * sun_distance * sun_distance));
}

void main() {
    frag_color = vec4(0.6 * u_glow_strengths.x * compute_bloom() + 0.35 * u_glow_strengths.y * compute_shafts(), 1.0);
}
