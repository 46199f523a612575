#version 330 core
// The solution of lesson 6.

layout(points) in;
layout(triangle_strip, max_vertices = 18) out;
#include "common/emit.glsl"

uniform float most_bend = 1.4;  // 0..3 radians at the tip

vec3 bezier(vec3 p[4], float t) {
    float s = 1.0 - t;
    return s * s * s * p[0] + 3.0 * s * s * t * p[1] + 3.0 * s * t * t * p[2] + t * t * t * p[3];
}

vec3 tangent(vec3 p[4], float t) {
    float s = 1.0 - t;
    return normalize(s * s * (p[1] - p[0]) + 2.0 * s * t * (p[2] - p[1]) + t * t * (p[3] - p[2]));
}
void compute_control_points(vec3 root, float height, vec3 toward, float bend, out vec3 p[4]) {
    p[0] = root;
    for (int leg = 0; leg < 3; leg++) {
        float tilt = bend * float(leg + 1) / 3.0;
        p[leg + 1] = p[leg] + height / 3.0 * (cos(tilt) * UP + sin(tilt) * toward);
    }
    for (int i = 0; i < 4; i++) show_control_point(p[i]);  // for the inspector
}

void main() {
    vec3 p[4];
    compute_control_points(gl_in[0].gl_Position.xyz, 0.5, vec3(1.0, 0.0, 0.0), most_bend * sin(u_time + 1.0), p);
    for (int row = 0; row <= 8; row++) {
        float t = float(row) / 8.0;
        vec3 middle = bezier(p, t), across = 0.02 * (1.0 - t * t) * vec3(0.0, 0.0, 1.0);
        vec3 color = mix(vec3(0.02, 0.08, 0.01), vec3(0.35, 0.6, 0.08), t);
        vec3 normal = normalize(cross(vec3(0.0, 0.0, 1.0), tangent(p, t)));
        emit_vertex(middle - across, normal, vec2(0.0, t), color);
        emit_vertex(middle + across, normal, vec2(1.0, t), color);
    }
}
