#version 330 core
// Perlin noise varies smoothly, so neighbours move together. Sliding it makes gusts travel.
// The host supplies: one root per invocation, from a draw of GL_POINTS (see default.vert), and the scene's wind.

layout(points) in;
layout(triangle_strip, max_vertices = 18) out;

// emit_vertex(position, normal, uv, colour) projects by u_clip_from_local, sets the outputs and calls EmitVertex().
#include "common/emit.glsl"

uniform vec2 u_wind_direction;
uniform float u_wind_strength;
uniform float u_gust_distance;  // how far the gusts have travelled

uniform float gust_size = 1.5;  // 0.05..5 metres
uniform float speed = 1.0;      // 0..5 times the wind's

// The same point always gives the same number, between 0 and 1.
float random(vec2 point) { return fract(sin(dot(point, vec2(12.9898, 78.233))) * 43758.5453); }

// Each corner of a grid has a random slope. A point blends the heights that its four corners' slopes give it.
float evaluate_gradient(vec2 corner, vec2 point) {
    return dot(vec2(cos(TAU * random(corner)), sin(TAU * random(corner))), point - corner);
}
float perlin(vec2 point) {
    vec2 cell = floor(point), f = point - cell, fade = f * f * f * (f * (6.0 * f - 15.0) + 10.0);
    return mix(mix(evaluate_gradient(cell, point), evaluate_gradient(cell + vec2(1, 0), point), fade.x),
               mix(evaluate_gradient(cell + vec2(0, 1), point), evaluate_gradient(cell + vec2(1, 1), point), fade.x), fade.y);
}

vec3 bezier(vec3 p[4], float t) {
    float s = 1.0 - t;
    return s * s * s * p[0] + 3.0 * s * s * t * p[1] + 3.0 * s * t * t * p[2] + t * t * t * p[3];
}

vec3 tangent(vec3 p[4], float t) {
    float s = 1.0 - t;
    return normalize(s * s * (p[1] - p[0]) + 2.0 * s * t * (p[2] - p[1]) + t * t * (p[3] - p[2]));
}

// Each leg of the control polygon keeps its length, and tilts further than the last.
void compute_control_points(vec3 root, float height, vec3 toward, float bend, out vec3 p[4]) {
    p[0] = root;
    for (int leg = 0; leg < 3; leg++) {
        float tilt = bend * float(leg) / 2.0;
        p[leg + 1] = p[leg] + height / 3.0 * (cos(tilt) * UP + sin(tilt) * toward);
    }
    for (int i = 0; i < 4; i++) show_control_point(p[i]);  // for the inspector
}

void main() {
    vec3 root = gl_in[0].gl_Position.xyz;
    vec2 seed = root.xz + u_origin.xz;
    root.xz += 0.12 * (vec2(random(seed), random(seed + 1.0)) - 0.5);
    float height = 0.5 * (1.0 - 0.5 * random(seed + 2.0)), turn = TAU * random(seed + 3.0);
    vec3 toward = vec3(cos(turn), 0.0, sin(turn)), p[4];
    vec2 point = (seed - speed * u_gust_distance * u_wind_direction) / gust_size;
    float gust = 0.9 + 2.2 * perlin(point);
    vec3 push = 0.5 * toward + 2.0 * u_wind_strength * gust * vec3(u_wind_direction.x, 0.0, u_wind_direction.y);
    compute_control_points(root, height, normalize(push), length(push), p);
    for (int row = 0; row <= 8; row++) {
        float t = float(row) / 8.0;
        vec3 middle = bezier(p, t), across = 0.02 * (1.0 - t * t) * cross(UP, toward);
        vec3 color = mix(vec3(0.02, 0.08, 0.01), vec3(0.35, 0.6, 0.08), t);
        vec3 normal = normalize(cross(cross(UP, toward), tangent(p, t)));
        emit_vertex(middle - across, normal, vec2(0.0, t), color);
        emit_vertex(middle + across, normal, vec2(1.0, t), color);
    }
}
