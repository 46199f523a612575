#version 330 core
// The solution of lesson 11.

layout(lines_adjacency) in;
layout(triangle_strip, max_vertices = 50) out;
#include "common/emit.glsl"

in float g_along[];

uniform int segments = 16;  // 1..24
uniform float width = 0.1;  // 0..0.5

vec3 bezier(vec3 p[4], float t) {
    float s = 1.0 - t;
    return s * s * s * p[0] + 3.0 * s * s * t * p[1] + 3.0 * s * t * t * p[2] + t * t * t * p[3];
}

vec3 tangent(vec3 p[4], float t) {
    float s = 1.0 - t;
    return normalize(s * s * (p[1] - p[0]) + 2.0 * s * t * (p[2] - p[1]) + t * t * (p[3] - p[2]));
}

void main() {
    if (gl_in[0].gl_Position.w == 0.0) return;  // two invocations in three straddle a knot, and are not spans
    vec3 p[4];
    for (int i = 0; i < 4; i++) p[i] = gl_in[i].gl_Position.xyz;
    for (int i = 0; i <= segments; i++) {
        float t = float(i) / float(segments), along = mix(g_along[0], g_along[3], t);
        vec3 middle = bezier(p, t), to_eye = normalize(u_eye - middle);
        vec3 across = 0.5 * width * 8.0 * along * (1.0 - along) * normalize(cross(tangent(p, t), to_eye));
        vec3 color = mix(vec3(0.9, 0.25, 0.05), vec3(0.1, 0.5, 0.9), along);
        emit_vertex(middle - across, to_eye, vec2(along, 0.0), color);
        emit_vertex(middle + across, to_eye, vec2(along, 1.0), color);
    }
}
