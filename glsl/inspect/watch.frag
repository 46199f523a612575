#version 330 core
// In: the value of a watch at each vertex.
// Out: its colour on a heat map. A value that is not a number is magenta.

#include "inspect/heat.glsl"

uniform vec2 u_watch_range;  // the values that are blue and red

in float v_watched_value;
out vec4 frag_color;

void main() {
    float fraction = (v_watched_value - u_watch_range.x) / (u_watch_range.y - u_watch_range.x);
    frag_color = vec4(isnan(v_watched_value) ? vec3(1.0, 0.0, 1.0) : map_to_heat_color(fraction), 1.0);
}
