#version 330 core
// The solution of lesson 15.

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

uniform mat4 view;
uniform mat4 projection;
uniform float time;
uniform float radius = 0.25;  // 0..0.5

out vec2 gTexCoord;

void main() {
    vec4 center = view * gl_in[0].gl_Position;
    for (int corner = 0; corner < 4; corner++) {
        vec2 uv = vec2(corner % 2, corner / 2);
        vec2 offset = radius * (2.0 * uv - 1.0);
        offset = mat2(cos(time), sin(time), -sin(time), cos(time)) * offset;
        gl_Position = projection * (center + vec4(offset, 0.0, 0.0));
        gTexCoord = uv;
        EmitVertex();
    }
}
