#version 330 core
// The solution of lesson 14.

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

uniform mat4 viewProjection;
uniform float scale = 0.7;  // 0..1 for the exercise
in vec3 vColor[];
out vec3 gColor;

void main() {
    for (int i = 0; i < 3; i++) {
        vec4 center = (gl_in[0].gl_Position + gl_in[1].gl_Position + gl_in[2].gl_Position) / 3.0;
        vec4 position = mix(center, gl_in[i].gl_Position, scale);
        gl_Position = viewProjection * position;
        gColor = vColor[i];
        EmitVertex();  // every output is undefined after this
    }
    EndPrimitive();
}
