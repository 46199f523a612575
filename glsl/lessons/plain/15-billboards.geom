#version 330 core
// A point becomes a quad that faces the camera. In view space that is easy: x is right and y is up.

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
        gl_Position = projection * (center + vec4(offset, 0.0, 0.0));
        gTexCoord = uv;
        EmitVertex();
    }
}
