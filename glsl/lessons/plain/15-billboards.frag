#version 330 core
// The scene's [uniforms] gives the sampler an image.

uniform sampler2D sprite;

in vec2 gTexCoord;
out vec4 fragColor;

void main() {
    fragColor = texture(sprite, gTexCoord);
    if (fragColor.a < 0.5) discard;
}
