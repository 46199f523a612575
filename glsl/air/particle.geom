#version 330 core
// In: one particle, as a point.
// Out: a quad. A seed's and a firefly's face the eye, a raindrop's is its streak during one frame, and a leaf's tumbles.

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

#include "air/particle.glsl"
#include "common/sunlight.glsl"
#include "common/wind.glsl"

#if !CAPTURE
out vec4 v_color;
vec4 particle_color = vec4(0.0);
#define LIGHT_VERTEX(position, normal, uv, albedo) v_color = particle_color
#endif
#include "common/emit.glsl"

in vec4 g_random[];
in float g_fade[];

uniform vec3 u_particle_velocity;

const float HALF_WIDTHS[4] = float[](0.011, 0.028, 0.012, 0.0012);  // metres, by shape
const float SHUTTER_SECONDS = 0.035;
const float MIN_HALF_WIDTH_PX = 1.3;
const float HALO_SCALE = 6.0;  // a firefly's quad is this much wider than its body

void main() {
    vec3 position = gl_in[0].gl_Position.xyz, to_eye = normalize(u_detail_eye - position);
    vec4 random = g_random[0];
    float opacity = g_fade[0];
    if (u_particle_shape == SHAPE_FIREFLY) opacity *= smoothstep(-0.3, 0.6, sin(floor(3.0 + 4.0 * random.y) * u_flutter_phase + TAU * random.z));
    if (opacity == 0.0 || out_of_view(position, mat4x3(0.0), 0.5)) return;

    // What is thinner than a pixel would flicker, so it is drawn wider and fainter. A trace has the true size.
    float true_width = HALF_WIDTHS[u_particle_shape] * (0.7 + 0.6 * random.w);
    float half_width = CAPTURE == 1 ? true_width * opacity : max(true_width, MIN_HALF_WIDTH_PX * pixel_size(position));
    vec3 side = u_detail_right * half_width, along = u_detail_up * half_width;
    if (u_particle_shape == SHAPE_RAIN) {
        along = 0.5 * SHUTTER_SECONDS * u_particle_velocity;
        side = direction_or(cross(along, to_eye), u_detail_right) * half_width;
    } else if (u_particle_shape == SHAPE_LEAF) {
        vec3 angles = floor(5.0 + 9.0 * random.xyz) * u_flutter_phase + TAU * random.wzy;
        along = direction_or(sin(angles), UP) * 1.7 * half_width;
        side = direction_or(cross(along, cos(angles.yzx)), u_detail_right) * half_width;
    }
    vec3 normal = direction_or(cross(side, along), to_eye);
#if !CAPTURE
    float forward = saturate(-dot(to_eye, u_to_sun)), coverage = true_width / half_width;
    float phase = u_particle_shape == SHAPE_LEAF ? 0.15 + 0.8 * abs(dot(normal, u_to_sun)) : 0.25 + forward * forward * forward;
    vec3 light = u_particle_color * (1.3 * u_skylight + phase * sunlight_at(position));
    if (u_particle_shape == SHAPE_FIREFLY) {
        light = 1.2 * u_particle_color;
        side *= HALO_SCALE;
        along *= HALO_SCALE;
    }
    particle_color = vec4(to_screen(light, haze_at(position)), opacity * coverage * (u_particle_shape == SHAPE_SEED ? coverage : 1.0));
#endif

    for (int vertex = 0; vertex < 4; vertex++) {
        vec2 corner = vec2(vertex % 2, vertex / 2) * 2.0 - 1.0;
        // A leaf's corners are its stem, its sides and its tip.
        if (u_particle_shape == SHAPE_LEAF) corner = 0.5 * vec2(corner.x - corner.y, corner.x + corner.y);
        emit_vertex(position + corner.x * side + corner.y * along, normal, 0.5 + 0.5 * corner, u_particle_color);
    }
}
