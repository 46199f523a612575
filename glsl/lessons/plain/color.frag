#version 330 core
// Shows the colour that the geometry shader gave each vertex.

in vec3 gColor;
out vec4 fragColor;

void main() {
    fragColor = vec4(gColor, 1.0);
}
