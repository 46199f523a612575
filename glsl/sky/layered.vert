#version 330 core
// In: a vertex of a flat disc.
// Out: a direction from the eye, and the clear sky's light there. layered.frag adds the rest.

#include "common/sky.glsl"
#include "sky/dome.glsl"

out vec3 v_direction;
out vec3 v_sky;

void main() {
    v_direction = compute_dome_direction();
    v_sky = sky_light(v_direction);
    gl_Position = project_direction(v_direction);
}
