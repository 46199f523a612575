#version 330 core
// Each corner gets its distance in pixels from the opposite edge. Interpolated, that is each fragment's distance from
// all three edges, so 17-wireframe.frag can draw them in the same pass as the surface.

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
    for (int i = 0; i < 3; i++) {
        float height = abs(doubleArea) / distance(pixel[(i + 1) % 3], pixel[(i + 2) % 3]);
        gEdgeDistances = height * vec3(i == 0, i == 1, i == 2);
        gColor = vColor[i];
        gl_Position = clip[i];
        EmitVertex();
    }
}
