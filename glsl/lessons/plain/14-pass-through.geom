#version 330 core
// A geometry shader with no include. gl_in holds the vertices of one primitive, and EmitVertex() sends one on.

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

uniform mat4 viewProjection;
uniform float scale = 0.7;  // 0..1 for the exercise

// An input is an array, with one element for each vertex.
in vec3 vColor[];
out vec3 gColor;

void main() {
    for (int i = 0; i < 3; i++) {
        vec4 position = gl_in[i].gl_Position;
        gl_Position = viewProjection * position;
        gColor = vColor[i];
        EmitVertex();  // every output is undefined after this
    }
    EndPrimitive();
}
