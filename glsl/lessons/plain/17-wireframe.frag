#version 330 core
// Darkens the fragments near an edge, with a smooth step of one pixel.

uniform float lineWidth = 1.5;  // 0..8 pixels

in vec3 gColor;
noperspective in vec3 gEdgeDistances;
out vec4 fragColor;

void main() {
    float nearest = min(gEdgeDistances.x, min(gEdgeDistances.y, gEdgeDistances.z));
    fragColor = vec4(gColor * mix(0.15, 1.0, clamp(nearest - 0.5 * lineWidth + 0.5, 0.0, 1.0)), 1.0);
}
