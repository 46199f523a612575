#version 330 core
// The solution of lesson 17.

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

uniform mat4 viewProjection;
uniform vec2 resolution;

in vec3 vColor[];
out vec3 gColor;
noperspective out vec3 gEdgeDistances;  // they are linear on the screen, and not in the world

void main() {
    vec4 clip[3];
    vec2 pixel[3];
    for (int i = 0; i < 3; i++) {
        clip[i] = viewProjection * gl_in[i].gl_Position;
        pixel[i] = 0.5 * resolution * clip[i].xy / clip[i].w;
    }
    float doubleArea = determinant(mat2(pixel[1] - pixel[0], pixel[2] - pixel[0]));  // negative for a back face
    if (doubleArea > 0.0) return;
    for (int i = 0; i < 3; i++) {
        float height = abs(doubleArea) / distance(pixel[(i + 1) % 3], pixel[(i + 2) % 3]);
        gEdgeDistances = height * vec3(i == 0, i == 1, i == 2);
        gColor = vColor[i];
        gl_Position = clip[i];
        EmitVertex();
    }
}
