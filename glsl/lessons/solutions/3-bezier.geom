#version 330 core
// The solution of lesson 3.

layout(points) in;
layout(line_strip, max_vertices = 17) out;
#include "common/emit.glsl"

uniform int segments = 8;   // 1..16
uniform float reach = 0.2;  // -0.5..0.5 how far the tip leans

vec3 bezier(vec3 p[4], float t) {
    float s = 1.0 - t;
    return s * s * s * p[0] + 3.0 * s * s * t * p[1] + 3.0 * s * t * t * p[2] + t * t * t * p[3];
}

void main() {
    vec3 root = gl_in[0].gl_Position.xyz;
    vec3 p[4] = vec3[](root, root + 0.2 * UP, root + vec3(0.25 * reach, 0.4, 0.0), root + vec3(reach, 0.25, 0.0));
    for (int i = 0; i < 4; i++) show_control_point(p[i]);  // for the inspector
    for (int i = 0; i <= segments; i++) {
        float t = float(i) / float(segments);
        emit_vertex(bezier(p, t), UP, vec2(0.5, t), mix(vec3(0.2, 0.5, 0.05), vec3(0.7, 0.9, 0.2), t));
    }
    EndPrimitive();
}
