#version 330 core
// The solution of lesson 13.

layout(lines_adjacency) in;
layout(triangle_strip, max_vertices = 60) out;
#include "common/emit.glsl"

in float g_along[];
in vec3 g_normal[];
uniform int sides = 5;        // 3..8
uniform int bands = 5;        // 1..8
uniform float radius = 0.16;  // 0..0.4
uniform float taper = 1.0;    // 0..1

vec3 bezier(vec3 p[4], float t) {
    float s = 1.0 - t;
    return s * s * s * p[0] + 3.0 * s * s * t * p[1] + 3.0 * s * t * t * p[2] + t * t * t * p[3];
}

vec3 tangent(vec3 p[4], float t) {
    float s = 1.0 - t;
    return normalize(s * s * (p[1] - p[0]) + 2.0 * s * t * (p[2] - p[1]) + t * t * (p[3] - p[2]));
}
vec3 transport_normal(vec3 normal, vec3 ahead) { return normalize(normal - ahead * dot(normal, ahead)); }

void emit_ring_vertex(vec3 p[4], float t, float around) {
    vec3 ahead = tangent(p, t), normal = transport_normal(mix(g_normal[0], g_normal[3], t), ahead);
    vec3 outward = cos(TAU * around) * normal + sin(TAU * around) * cross(ahead, normal);
    float along = mix(g_along[0], g_along[3], t);
    vec3 color = mix(vec3(0.9, 0.25, 0.05), vec3(0.1, 0.5, 0.9), along);
    emit_vertex(bezier(p, t) + radius * (1.0 - taper * along) * (1.0 + 0.4 * sin(30.0 * along)) * outward, outward, vec2(along, around), color);
}

void main() {
    if (gl_in[0].gl_Position.w == 0.0) return;  // two invocations in three straddle a knot, and are not spans
    vec3 p[4];
    for (int i = 0; i < 4; i++) p[i] = gl_in[i].gl_Position.xyz;
    for (int band = 0; band < bands; band++) {
        for (int side = 0; side <= sides; side++) {
            emit_ring_vertex(p, float(band + 1) / float(bands), float(side) / float(sides));
            emit_ring_vertex(p, float(band) / float(bands), float(side) / float(sides));
        }
        EndPrimitive();
    }
}
