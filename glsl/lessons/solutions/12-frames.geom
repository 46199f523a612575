#version 330 core
// The solution of lesson 12.

layout(lines_adjacency) in;
layout(line_strip, max_vertices = 60) out;
#include "common/emit.glsl"

in vec3 g_normal[];

uniform bool carried = true;  // or else made afresh at each point, from the up direction

vec3 bezier(vec3 p[4], float t) {
    float s = 1.0 - t;
    return s * s * s * p[0] + 3.0 * s * s * t * p[1] + 3.0 * s * t * t * p[2] + t * t * t * p[3];
}

vec3 tangent(vec3 p[4], float t) {
    float s = 1.0 - t;
    return normalize(s * s * (p[1] - p[0]) + 2.0 * s * t * (p[2] - p[1]) + t * t * (p[3] - p[2]));
}
vec3 transport_normal(vec3 normal, vec3 ahead) { return normalize(normal - ahead * dot(normal, ahead)); }

void emit_axis(vec3 from, vec3 direction, vec3 color) {
    emit_vertex(from, u_eye - from, vec2(0.0), color);
    emit_vertex(from + 0.2 * direction, u_eye - from, vec2(1.0), color);
    EndPrimitive();
}

void main() {
    if (gl_in[0].gl_Position.w == 0.0) return;  // two invocations in three straddle a knot, and are not spans
    vec3 p[4];
    for (int i = 0; i < 4; i++) p[i] = gl_in[i].gl_Position.xyz;
    vec3 normal = g_normal[0];
    for (int i = 0; i < 10; i++) {
        vec3 point = bezier(p, float(i) / 10.0), ahead = tangent(p, float(i) / 10.0);
        normal = transport_normal(carried ? normal : UP, ahead);
        emit_axis(point, ahead, vec3(1.0, 0.1, 0.1));
        vec3 twisted = normalize(normal + cross(ahead, normal));
        emit_axis(point, twisted, vec3(0.1, 1.0, 0.1));
        emit_axis(point, cross(ahead, twisted), vec3(0.15, 0.4, 1.0));
    }
}
