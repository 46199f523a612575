#version 330 core
// In: the sharp image and its depths.
// Out: the image through a lens, where each point spreads over a disc that grows with its distance from the focus.
//
// A fragment shader cannot spread a point, so it gathers instead: a neighbour counts if its disc reaches this pixel.

#include "common/view.glsl"

in vec2 v_uv;

uniform sampler2D u_effect_image, u_effect_depth;
uniform vec2 u_defocus_transform;  // scales and shifts a depth to the disc's radius in pixels, which is negative before the focus

out vec4 frag_color;

const int SAMPLE_COUNT = 80;
const float MAX_RADIUS = 0.02;  // of the image's height
const float GOLDEN_ANGLE = 2.39996323;

float get_blur_radius(vec2 uv) {
    float depth = texelFetch(u_effect_depth, ivec2(min(uv * u_viewport_px, u_viewport_px - 1.0)), 0).r;
    return depth * u_defocus_transform.x + u_defocus_transform.y;
}

// Squaring makes the colours nearly linear.
vec4 get_linear_color(vec2 uv) {
    vec4 color = textureLod(u_effect_image, uv, 0.0);
    return vec4(color.rgb * color.rgb, color.a);
}

void main() {
    float own_radius = get_blur_radius(v_uv);
    vec4 sum = get_linear_color(v_uv);
    float weight_sum = 1.0;
    for (int index = 1; index <= SAMPLE_COUNT; index++) {
        // The samples lie on a spiral, and are closer near its centre, so each stands for an area that grows outward.
        float fraction = float(index) / float(SAMPLE_COUNT), distance_px = 0.6 + MAX_RADIUS * u_viewport_px.y * fraction;
        float area = TAU * distance_px * MAX_RADIUS * u_viewport_px.y / float(SAMPLE_COUNT);
        vec2 uv = clamp(v_uv + distance_px * vec2(cos(GOLDEN_ANGLE * float(index)), sin(GOLDEN_ANGLE * float(index))) / u_viewport_px, 0.0, 1.0);
        float radius = get_blur_radius(uv);
        // What lies behind this pixel cannot spread over it.
        radius = radius > own_radius ? min(abs(radius), 1.5 * abs(own_radius)) : abs(radius);
        sum += area * mix(sum / weight_sum, get_linear_color(uv), saturate(radius - distance_px + 0.5));
        weight_sum += area;
    }
    frag_color = vec4(sqrt(sum.rgb / weight_sum), sum.a / weight_sum);
}
