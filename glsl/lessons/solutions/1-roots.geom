#version 330 core
// The solution of lesson 1.

layout(points) in;
layout(points, max_vertices = 1) out;
#include "common/emit.glsl"

uniform float size_px = 5.0;                // 1..20
uniform vec3 color = vec3(0.5, 0.9, 0.2);

void main() {
    vec3 root = gl_in[0].gl_Position.xyz;
    gl_PointSize = size_px;
    emit_vertex(root + 0.5 * UP, UP, vec2(0.0), color);
}
