#version 330 core
// The solution of lesson 2.

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
#include "common/emit.glsl"

uniform float height = 0.35;  // 0..1
uniform float width = 0.04;   // 0..0.1

void main() {
    vec3 root = gl_in[0].gl_Position.xyz;
    vec3 across = vec3(0.5 * width, 0.0, 0.0), normal = vec3(0.0, 0.0, 1.0);
    vec3 dark = vec3(0.02, 0.08, 0.01), light = vec3(0.35, 0.6, 0.08);
    emit_vertex(root - across, normal, vec2(0.0, 0.0), dark);
    emit_vertex(root + across, normal, vec2(1.0, 0.0), dark);
    emit_vertex(root - across + height * UP, normal, vec2(0.0, 1.0), light);
    emit_vertex(root + across + height * UP, normal, vec2(1.0, 1.0), light);
    EndPrimitive();
}
