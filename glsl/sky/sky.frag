#version 330 core
// In: the colours of the sky and of its clouds in one direction, and the step from the sun's direction to that one.
// Out: the colour on screen, with clouds, and the sun's disc and its glare.

#include "common/clouds.glsl"
#include "common/constants.glsl"

in vec3 v_color;
in vec3 v_from_sun;
in float v_glare;
#if CLOUDS
in vec3 v_cloud_shaded, v_cloud_half_lit, v_cloud_lit;
in vec3 v_cloud;  // its uv, and how much of it shows through the haze
#endif

uniform vec3 u_glare_color;

out vec4 frag_color;

const float GLARE_RADIUS = 0.05;  // radians

void main() {
    vec3 color = v_color;
    float transmittance = 1.0;
#if CLOUDS
    vec2 cloud = texture(u_clouds, v_cloud.xy).xy;
    transmittance -= cloud.x * v_cloud.z;
    vec3 cloud_color = mix(v_cloud_half_lit, cloud.y < 0.4 ? v_cloud_shaded : v_cloud_lit, max(1.0 - cloud.y / 0.4, (cloud.y - 0.4) / 0.6));
    color = mix(cloud_color, color, transmittance);
#endif

    float angle_squared = dot(v_from_sun, v_from_sun);
    float disc = saturate(3.0 - 2.0 * angle_squared / (HOST_SUN_DISC_RADIUS * HOST_SUN_DISC_RADIUS));
    float glare = v_glare / (1.0 + angle_squared / (GLARE_RADIUS * GLARE_RADIUS));
    color = mix(color, vec3(1.0), max((0.15 + 0.85 * transmittance) * glare * u_glare_color, transmittance * transmittance * disc * (0.5 + 0.5 * u_glare_color)));

    // Half a step of noise hides the bands that eight bits leave in a gentle gradient.
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
    frag_color = vec4(color + dither / 255.0, LIT_ALPHA);
}
