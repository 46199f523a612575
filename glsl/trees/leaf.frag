#version 330 core
// In: a leaf's colour, which leaf.geom has lit.
// Out: the colour on screen.

centroid in vec3 v_color;

out vec4 frag_color;

void main() {
    frag_color = vec4(v_color, LIT_ALPHA);
}
