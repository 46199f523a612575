#version 330 core
// The solution of lesson 10.

layout(lines_adjacency) in;
layout(triangle_strip, max_vertices = 4) out;
#include "common/emit.glsl"

in float g_along[];

uniform float width = 0.25;  // 0..0.6
uniform bool mitres = true;
vec2 get_left_normal(int from, int to) {
    vec2 ahead = gl_in[to].gl_Position.xy - gl_in[from].gl_Position.xy;
    return vec2(-ahead.y, ahead.x) / max(length(ahead), 1e-9);
}

void main() {
    if (gl_in[1].gl_Position.w == 0.0) return;  // no segment starts here
    vec2 own = get_left_normal(1, 2);
    for (int end = 1; end <= 2; end++) {
        vec2 mitre = mitres ? normalize(get_left_normal(end - 1, end) + get_left_normal(end, end + 1)) : own;
        vec3 offset = vec3(0.5 * width * mitre / dot(mitre, own), 0.0), point = gl_in[end].gl_Position.xyz;
        float along = g_along[end];
        vec3 color = mix(vec3(0.9, 0.25, 0.05), vec3(0.1, 0.5, 0.9), along);
        offset *= 1.0 - along;
        emit_vertex(point + offset, vec3(0.0, 0.0, 1.0), vec2(along, 0.0), color);
        emit_vertex(point - offset, vec3(0.0, 0.0, 1.0), vec2(along, 1.0), color);
    }
}
