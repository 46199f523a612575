// Wind: a texture of Perlin noise that slides over the world, so that neighbours move together and gusts travel.

#include "common/view.glsl"

uniform sampler2D u_wind;       // the gust, 0 to 1, and a sideways swirl, -1 to 1
uniform vec2 u_wind_direction;  // in x and z
uniform float u_wind_strength;  // 0 is still, 1 a gale
uniform vec2 u_wind_period;     // the metres that the texture covers, along the wind and across it
uniform vec2 u_wind_offset;     // how far it has slid
uniform float u_gust_distance;  // the same in metres, for your own noise
uniform float u_flutter_phase;  // goes round once in 16 s, so only whole multiples of it are smooth

const float MIN_GUST = 0.18;  // the push that is left between gusts
const float WIND_SWIRL = 0.3;
const float FLUTTER_AMPLITUDE = 0.085;
const float WIND_BEND = 4.2;  // radians, for a stem 1 m long under the hardest push

vec2 get_crosswind_direction() { return vec2(-u_wind_direction.y, u_wind_direction.x); }

// How hard the wind pushes at a position, in x and z. The length is about 1 in a gale's strongest gust.
vec2 wind_at(vec2 xz) {
    vec2 uv = vec2(dot(xz, u_wind_direction), dot(xz, get_crosswind_direction())) / u_wind_period + u_wind_offset;
    vec2 perlin = textureLod(u_wind, uv, 0.0).xy;
    float gust = mix(MIN_GUST, 1.0, smoothstep(0.15, 0.95, perlin.x));
    return u_wind_strength * gust * (u_wind_direction + WIND_SWIRL * perlin.y * get_crosswind_direction());
}

// One stem's own oscillation, to add to the wind's force. `random` is between 0 and 1.
vec2 wind_flutter(vec2 push, float random) {
    float frequency = floor(17.0 + 16.0 * fract(7.0 * random));
    vec2 wave = sin(vec2(frequency, frequency - 6.0) * u_flutter_phase + vec2(1.0, 13.0) * TAU * random);
    return FLUTTER_AMPLITUDE * (0.4 * u_wind_strength + length(push)) * (wave.x * u_wind_direction + 0.7 * wave.y * get_crosswind_direction());
}

// The way that a push bends a stem's tip, in x and z, and by how many radians. Long stems give way more.
vec2 wind_bend(vec2 push, float length_m, float random) {
    return WIND_BEND * sqrt(length_m) * (push + wind_flutter(push, random));
}

// Limits a bend smoothly to max_angle radians.
vec2 limit_bend(vec2 bend, float max_angle) {
    return bend * inversesqrt(1.0 + dot(bend, bend) / (max_angle * max_angle));
}
