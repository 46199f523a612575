#version 330 core
// In: a vertex of a flat disc.
// Out: that vertex on a sphere around the eye, infinitely far away, with the sky's colour there.

#include "common/clouds.glsl"
#include "common/constants.glsl"
#include "sky/dome.glsl"

uniform vec3 u_cloud_lit, u_cloud_shaded;

out vec3 v_color;
out vec3 v_from_sun;
out float v_glare;
#if CLOUDS
out vec3 v_cloud_shaded, v_cloud_half_lit, v_cloud_lit;
out vec3 v_cloud;
#endif

vec3 compute_cloud_color(float lit, vec3 sky) {
    return to_screen(mix(u_cloud_shaded, u_cloud_lit, lit) + HOST_CLOUD_SKY_FRACTION * sky);
}

void main() {
    vec3 direction = compute_dome_direction(), sky = sky_light(direction);
    v_color = to_screen(sky);
    v_from_sun = direction - u_to_sun;
    v_glare = 0.8 * saturate(8.0 * direction.y);
#if CLOUDS
    v_cloud_shaded = compute_cloud_color(0.0, sky);
    v_cloud_half_lit = compute_cloud_color(0.4, sky);
    v_cloud_lit = compute_cloud_color(1.0, sky);
    v_cloud = vec3(compute_cloud_uv(u_eye, direction), smoothstep(0.0, HOST_CLOUD_FADE_HEIGHT, direction.y));
#endif
    gl_Position = project_direction(direction);
}
