#version 330 core
// In: a direction, and the clear sky's light there.
// Out: the colour on screen. From back to front: the sun, or the moon and stars; clouds; and mountains.
//
// A scene with none of these but flat clouds uses sky.frag, which is faster.

#include "common/constants.glsl"
#include "sky/cumulus.glsl"
#include "sky/mountains.glsl"
#include "sky/night.glsl"

in vec3 v_direction;
in vec3 v_sky;

uniform sampler2D u_environment;
uniform vec2 u_environment_transform;  // its rotation in turns, and its strength

out vec4 frag_color;

const float GLARE_RADIUS = 0.02;  // radians

vec3 compute_sun_radiance(vec3 direction) {
    vec3 offset = direction - u_to_sun;
    float disc = saturate(3.0 - 3.0 * dot(offset, offset) / (HOST_SUN_DISC_RADIUS * HOST_SUN_DISC_RADIUS));
    float glare = 1.0 / (1.0 + dot(offset, offset) / (GLARE_RADIUS * GLARE_RADIUS));
    return u_is_moonlit ? vec3(0.0) : u_sunlight * (60.0 * disc + 1.5 * glare * sqrt(glare));
}

void main() {
    vec3 direction = normalize(v_direction), light = v_sky + compute_sun_radiance(direction);
#ifdef HAS_ENVIRONMENT
    light = u_environment_transform.y * sample_equirectangular(u_environment, direction, u_environment_transform.x).rgb;
#endif
#ifdef HAS_NIGHT
    light += evaluate_night_radiance(direction);
#endif
#if CLOUDS
    vec4 cloud = evaluate_clouds(direction) * smoothstep(0.0, HOST_CLOUD_FADE_HEIGHT, direction.y);
    // The sun is so bright that it would show through any cloud.
    light = mix(v_sky, light, (1.0 - cloud.a) * (1.0 - cloud.a)) * (1.0 - cloud.a) + cloud.rgb + cloud.a * HOST_CLOUD_SKY_FRACTION * v_sky;
#endif
#ifdef HAS_MOUNTAINS
    vec4 mountains = evaluate_mountains(direction, v_sky);
    light = mix(light, mountains.rgb, mountains.a);
#endif
    // Half a step of noise hides the bands that eight bits leave in a gentle gradient.
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
    frag_color = vec4(to_screen(light) + dither / 255.0, LIT_ALPHA);
}
