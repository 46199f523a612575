#version 330 core
// With adjacency, vertices 0, 2 and 4 are the triangle, and 1, 3 and 5 are the far corners of its three neighbours.
// An edge is on the silhouette where a face that looks at the eye meets one that looks away.

layout(triangles_adjacency) in;
layout(triangle_strip, max_vertices = 12) out;

uniform mat4 viewProjection;
uniform vec3 viewPos;
uniform float width = 0.03;  // 0..0.1

in vec3 vNormal[];
out vec3 gColor;

vec3 getCorner(int i) { return gl_in[i % 6].gl_Position.xyz; }

bool facesEye(vec3 a, vec3 b, vec3 c) { return dot(cross(b - a, c - a), viewPos - a) > 0.0; }

void main() {
    if (!facesEye(getCorner(0), getCorner(2), getCorner(4))) return;
    for (int edge = 0; edge < 6; edge += 2) {
        if (facesEye(getCorner(edge), getCorner(edge + 1), getCorner(edge + 2))) continue;
        for (int corner = 0; corner < 4; corner++) {
            int i = (edge + 2 * (corner / 2)) % 6;
            vec3 offset = width * float(corner % 2) * vNormal[i];
            gl_Position = viewProjection * vec4(getCorner(i) + offset, 1.0);
            gColor = vec3(1.0);
            EmitVertex();
        }
        EndPrimitive();
    }
}
