#version 330 core
// The solution of lesson 5.

layout(points) in;
layout(line_strip, max_vertices = 18) out;
#include "common/emit.glsl"

uniform float sway = 0.3;    // 0..0.8
uniform float width = 0.06;  // 0..0.15

vec3 bezier(vec3 p[4], float t) {
    float s = 1.0 - t;
    return s * s * s * p[0] + 3.0 * s * s * t * p[1] + 3.0 * s * t * t * p[2] + t * t * t * p[3];
}

void main() {
    vec3 root = gl_in[0].gl_Position.xyz;
    vec3 tip = root + vec3(sway * sin(u_time + 1.0), 0.5, 0.0);
    for (float side = -1.0; side <= 1.0; side += 2.0) {
        vec3 foot = root + vec3(0.5 * side * width, 0.0, 0.0);
        vec3 p[4] = vec3[](foot, foot + 0.17 * UP, foot + vec3(0.5 * (tip.x - root.x), 0.34, 0.0), tip);
        for (int i = 0; i < 4; i++) show_control_point(p[i]);  // for the inspector
        for (int i = 0; i <= 8; i++) {
            float t = float(i) / 8.0;
            emit_vertex(bezier(p, t), UP, vec2(0.5 + 0.5 * side, t), mix(vec3(0.2, 0.5, 0.05), vec3(0.7, 0.9, 0.2), t));
        }
        EndPrimitive();  // ends one edge's strip before the other starts
    }
}
