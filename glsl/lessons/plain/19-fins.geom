#version 330 core
// A fin is a quad that stands on an edge of the mesh. 19-fins.frag cuts strands out of it.

layout(triangles) in;
layout(triangle_strip, max_vertices = 12) out;

uniform mat4 viewProjection;
uniform float furLength = 0.12;  // 0..0.3

in vec3 vNormal[];
in vec3 vColor[];
out vec3 gColor;
out vec2 gTexCoord;

void main() {
    for (int edge = 0; edge < 3; edge++) {
        for (int corner = 0; corner < 4; corner++) {
            int i = (edge + corner / 2) % 3;
            float height = float(corner % 2);
            vec3 offset = height * furLength * vNormal[i];
            gl_Position = viewProjection * vec4(gl_in[i].gl_Position.xyz + offset, 1.0);
            gColor = vColor[i] * (0.55 + 0.65 * height);
            gTexCoord = vec2(corner / 2, height);
            EmitVertex();
        }
        EndPrimitive();
    }
}
