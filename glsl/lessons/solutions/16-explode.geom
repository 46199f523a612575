#version 330 core
// The solution of lesson 16.

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

uniform mat4 viewProjection;
uniform vec3 lightDir;
uniform float time;
uniform float magnitude = 0.15;  // 0..0.5

in vec3 vColor[];
out vec3 gColor;

void main() {
    vec3 a = gl_in[0].gl_Position.xyz, b = gl_in[1].gl_Position.xyz, c = gl_in[2].gl_Position.xyz;
    vec3 normal = normalize(cross(b - a, c - a));  // outward, if the corners go counter-clockwise
    float travel = magnitude * (0.5 + 0.5 * cos(time));
    vec3 offset = travel * normal - vec3(0.0, 10.0 * travel * travel, 0.0);
    for (int i = 0; i < 3; i++) {
        gl_Position = viewProjection * vec4(gl_in[i].gl_Position.xyz + offset, 1.0);
        gColor = vColor[i] * (0.5 + 0.6 * abs(dot(normal, lightDir)));
        EmitVertex();
    }
}
