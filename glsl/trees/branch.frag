#version 330 core
// In: a point on a branch.
// Out: its colour on screen, with furrows in the bark.

#include "common/sunlight.glsl"

in vec3 v_position;
in vec3 v_normal;
in vec2 v_uv;
in vec3 v_albedo;

out vec4 frag_color;

const float FURROW_COUNT = 26.0;

void main() {
    vec3 normal = normalize(v_normal);
    float phase = TAU * FURROW_COUNT * v_uv.x + 2.0 * sin(17.0 * v_uv.y + 3.0 * sin(5.0 * TAU * v_uv.x)) + 1.5 * sin(41.0 * v_uv.y + 11.0 * TAU * v_uv.x);
    float furrows = (abs(sin(0.5 * phase)) - 0.64) * saturate(1.0 - 0.4 * fwidth(phase));
    vec3 sunlight = compute_open_sunlight(v_position) * compute_far_visibility(compute_far_coordinates(v_position + 0.2 * normal), 0.4);
    vec3 light = sunlight * max(dot(normal, u_to_sun), 0.0) + mix(u_ground_bounce_light, u_skylight, 0.5 + 0.5 * normal.y);
    // Sunlight also reaches it by way of the leaves.
    light += 0.025 * compute_open_sunlight(v_position);
    frag_color = vec4(to_screen(v_albedo * (1.0 + 0.9 * furrows) * light, haze_at(v_position)), LIT_ALPHA);
}
