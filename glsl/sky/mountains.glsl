// Distant mountains, from the panorama that src/world/sky/mountains.rs bakes. src/shading/mountains.rs does the same
// for the path tracer.

#include "common/equirectangular.glsl"
#include "common/sky.glsl"

uniform sampler2D u_mountains;  // the normal's x and z, the air's transmittance, and coverage
uniform float u_mountain_slope;  // of the direction to the panorama's top

const vec3 MOUNTAIN_ALBEDO = vec3(0.075, 0.1, 0.115);

// Returns light and coverage. `sky` is the clear sky's light in that direction.
vec4 evaluate_mountains(vec3 direction, vec3 sky) {
    float half_texel = 0.5 / float(textureSize(u_mountains, 0).y);
    float v = clamp(direction.y / (length(direction.xz) * u_mountain_slope + 1e-9), half_texel, 1.0 - half_texel);
    vec4 texel = textureLod(u_mountains, vec2(compute_azimuth_turns(direction), v), 0.0);
    vec2 horizontal = 2.0 * texel.xy - 1.0;
    vec3 normal = vec3(horizontal, sqrt(max(1.0 - dot(horizontal, horizontal), 0.0))).xzy;
    vec3 surface = MOUNTAIN_ALBEDO * (u_sunlight * max(dot(normal, u_to_sun), 0.0) + u_skylight);
    // The air in front of them is bluer than the horizon, whose light has crossed much more of it.
    vec3 air = mix(sky, 1.5 * u_skylight, 0.6 * min(2.0 * texel.z, 1.0));
    return vec4(mix(air, surface, texel.z), texel.a);
}
