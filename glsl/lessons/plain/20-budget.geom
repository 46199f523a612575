#version 330 core
// A disc needs fewer sides when it is small on screen. The colour shows how many it has.
// GL 3.3 guarantees 1,024 output components. Each vertex here has 4 + 3, so max_vertices may be at most 146.

#define MAX_SIDES 32

layout(points) in;
layout(triangle_strip, max_vertices = MAX_SIDES) out;

uniform mat4 viewProjection;
uniform vec3 viewPos;
uniform float detail = 40.0;  // 5..100 sides at a distance of 1

out vec3 gColor;

void main() {
    vec3 center = gl_in[0].gl_Position.xyz;
    int sides = clamp(int(detail / distance(center, viewPos)), 3, MAX_SIDES);
    for (int i = 0; i < sides; i++) {
        // A strip fills a polygon if it takes corners from the left and the right in turn.
        int corner = i % 2 == 0 ? -i / 2 : (i + 1) / 2;
        float angle = 6.2831853 * float(corner) / float(sides);
        gl_Position = viewProjection * vec4(center + 0.4 * vec3(sin(angle), cos(angle), 0.0), 1.0);
        gColor = mix(vec3(0.2, 0.5, 0.95), vec3(0.95, 0.4, 0.2), float(sides - 3) / 15.0);
        EmitVertex();
    }
}
