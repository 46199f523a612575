#version 330 core
// Out: the translucent colour in which an exercise's reference is drawn.

out vec4 frag_color;

void main() {
    frag_color = vec4(0.75, 0.9, 1.0, 0.4);
}
