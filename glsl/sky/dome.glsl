// Bends a flat disc into a sphere around the eye, infinitely far away.

#include "common/view.glsl"

layout(location = 0) in vec2 a_direction;
layout(location = 1) in float a_radius;  // 0 overhead, 1 at the horizon, 2 underfoot

// Squaring crowds the rings toward the horizon, where the colour changes fastest.
vec3 compute_dome_direction() {
    float elevation = 0.25 * TAU * (1.0 - a_radius) * abs(1.0 - a_radius);
    return vec3(a_direction * cos(elevation), sin(elevation)).xzy;
}

// w = 0 makes it a direction. A z just under w puts it behind everything, yet inside the far plane.
vec4 project_direction(vec3 direction) {
    vec4 clip = u_clip_from_local * vec4(direction, 0.0);
    return vec4(clip.xy, 0.9999999 * clip.w, clip.w);
}
