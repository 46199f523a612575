#version 330 core
// The solution of lesson 21.

layout(points) in;
layout(triangle_strip, max_vertices = 34) out;

uniform mat4 viewProjection;
uniform int segments = 12;  // 2..16

in vec3 vColor[];
out vec3 gColor;

void main() {
    for (int i = 0; i <= segments; i++) {
        float t = float(i) / float(segments);
        vec3 outward = vec3(cos(4.5 * t), sin(4.5 * t), 0.0);
        for (int side = 0; side < 2; side++) {
            float radius = side == 0 ? 0.14 : 0.24;
            gl_Position = viewProjection * vec4(gl_in[0].gl_Position.xyz + radius * outward, 1.0);
            gColor = vColor[0];
            EmitVertex();
        }
    }
}
