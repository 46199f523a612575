// The moon and the stars. src/shading/sky.rs does the same for the path tracer.

#include "common/constants.glsl"
#include "common/random.glsl"
#include "common/sky.glsl"

uniform float u_star_radiance;
uniform bool u_is_moonlit;  // then u_to_sun and u_sunlight are the moon's

const float STAR_RADIUS = 0.075;  // in cells

vec3 evaluate_night_radiance(vec3 direction) {
    // A stereographic projection keeps stars round. Each cell of it has one, and few are bright.
    vec2 point = HOST_STAR_CELL_COUNT * (direction.xz / (1.0 + max(direction.y, 0.0)) + 1.0);
    vec4 random = random4(hash(uint(point.x) + 256u * uint(point.y)));
    // A star smaller than a pixel would flicker, so it is widened and dimmed.
    float radius = clamp(HOST_STAR_CELL_COUNT / u_focal_px, STAR_RADIUS, 0.2);
    float star = max(1.0 - distance(fract(point), 0.2 + 0.6 * random.xy) / radius, 0.0) * STAR_RADIUS * STAR_RADIUS / (radius * radius);
    vec3 stars = mix(vec3(1.0, 0.85, 0.7), vec3(0.75, 0.85, 1.0), random.w) * u_star_radiance * pow(random.z, 30.0) * star * saturate(5.0 * direction.y);

    vec3 offset = (direction - u_to_sun) / HOST_MOON_RADIUS;
    float maria = sin(4.0 * offset.x + 2.0 * sin(5.0 * offset.y)) * sin(3.0 * offset.y + 4.0 * offset.z + 1.0);
    float moon = u_is_moonlit ? saturate((1.0 - length(offset)) * HOST_MOON_RADIUS * u_focal_px + 0.5) : 0.0;
    return mix(stars, vec3(u_sunlight.b * (6.0 - 3.5 * max(maria, 0.0))), moon);
}
