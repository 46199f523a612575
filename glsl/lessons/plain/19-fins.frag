#version 330 core
// Keeps only the fragments within a row of pointed strands.

uniform float strandCount = 7.0;  // 1..20

in vec3 gColor;
in vec2 gTexCoord;
out vec4 fragColor;

void main() {
    float strand = floor(strandCount * gTexCoord.x), across = abs(2.0 * fract(strandCount * gTexCoord.x) - 1.0);
    float tipHeight = 0.6 + 0.4 * fract(0.618 * strand);
    if (across > 0.8 * (1.0 - gTexCoord.y / tipHeight)) discard;
    fragColor = vec4(gColor, 1.0);
}
