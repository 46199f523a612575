#version 330 core
// In: a point on the water.
// Out: its colour on screen: the water's own, and more of the reflection the flatter the view. The wind ripples it.

#include "common/from_screen.glsl"
#include "common/terrain.glsl"
#include "common/wind.glsl"
#include "water/reflectance.glsl"

in vec3 v_position;
in vec3 v_irradiance;

uniform vec3 u_water_color;
uniform sampler2D u_water_reflection;  // the scene, from the eye's mirror image below the surface
uniform mat4 u_reflection_from_local;

out vec4 frag_color;

const float RIPPLE_SLOPE = 0.025;
const vec3 SHALLOW_COLOR = vec3(0.085, 0.09, 0.03);

// The slope of a few crossing waves. Each fades out before it would be smaller than a pixel.
vec2 compute_ripples(vec2 xz) {
    vec2 slope = vec2(0.0);
    float warp = 14.0 * textureLod(u_wind, xz / 64.0, 0.0).y;
    for (int wave = 0; wave < 4; wave++) {
        // Whole numbers of waves fit the terrain's period, and whole numbers of cycles the flutter's.
        vec2 frequency = TAU / 64.0 * round((38.0 + 41.0 * float(wave)) * vec2(cos(2.2 * float(wave) + 0.9), sin(2.2 * float(wave) + 0.9)));
        float phase = dot(xz, frequency) + warp * (1.0 - 0.6 * float(wave)) - float(7 + 2 * wave) * u_flutter_phase;
        slope += normalize(frequency) * cos(phase) * saturate(1.2 - 0.5 * fwidth(phase));
    }
    return slope;
}

void main() {
    vec3 to_eye = normalize(u_eye - v_position);
    vec2 slope = RIPPLE_SLOPE * (0.05 + 0.5 * length(wind_at(v_position.xz))) * compute_ripples(v_position.xz + u_terrain_origin);
    vec3 direction = reflect(-to_eye, normalize(vec3(slope.x, 1.0, slope.y)));
#ifdef HAS_REFLECTION
    vec4 clip = u_reflection_from_local * vec4(direction, 0.0);
    vec3 reflected = from_screen(textureLod(u_water_reflection, 0.5 + 0.5 * clip.xy / clip.w, 0.0).rgb);
#else
    // The land's reflection is approximated by a band along the horizon.
    vec3 reflected = mix(1.2 * u_ground_bounce_light, sky_light(direction), smoothstep(0.02, 0.1, direction.y));
#endif
    // The ground's triangles are coarser than the shore, so ground.vert lowers them there, and this cuts the true outline.
    float depth = v_position.y - ground_at(v_position.xz).position.y, shallowness = exp(-2.5 * depth);
    if (depth < 0.0) discard;
    vec3 own = mix(u_water_color, SHALLOW_COLOR, shallowness) * v_irradiance * 0.6;
    vec3 light = mix(own, reflected, compute_water_reflectance(to_eye.y) * (1.0 - 0.75 * shallowness * shallowness));
    frag_color = vec4(to_screen(light, haze_at(v_position)), LIT_ALPHA);
}
