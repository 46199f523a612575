// The sun, the sky, the haze, and the last step from light to the screen.
//
// Light is linear, in units where a white surface that faces it shows the same number.

#include "common/equirectangular.glsl"
#include "common/view.glsl"

uniform vec3 u_to_sun;
uniform vec3 u_sunlight;
uniform vec3 u_skylight;  // what the whole sky gives a surface that faces up
uniform vec3 u_ground_bounce_light;  // what a surface that faces down gets
uniform sampler2D u_sky;  // baked by src/world/sky/mod.rs
uniform float u_exposure;
uniform vec4 u_background;  // a screen colour that replaces the sky if its alpha is 1
uniform float u_fog_distance;
uniform float u_horizon;  // where the ground ends

// The sky without the sun's disc. Below the horizon it has the horizon's colour.
vec3 sky_light(vec3 direction) {
#ifdef HAS_ENVIRONMENT
    return sample_equirectangular(u_sky, direction, 0.0).rgb;
#endif
    float cos_azimuth = dot(direction.xz, u_to_sun.xz)
        * inversesqrt(dot(direction.xz, direction.xz) * dot(u_to_sun.xz, u_to_sun.xz) + 1e-20);
    vec2 uv = sqrt(max(vec2(0.5 - 0.5 * cos_azimuth, direction.y), 0.0));
    vec2 size = vec2(textureSize(u_sky, 0));
    return textureLod(u_sky, (uv * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

// The sRGB curve, fitted with square roots, which cost less than pow().
vec3 encode_srgb(vec3 light) {
    vec3 root2 = sqrt(light), root4 = sqrt(root2);
    return min(12.92 * light, max(0.8195 * root2 + 0.3104 * root4 - 0.0508 * light - 0.0796, 0.0404));
}

// Compresses radiance into 0..1. The soft curve leaves dim values unchanged. The filmic one has a toe and a long
// shoulder, and mixes the channels a little, so that a bright colour tends to white.
vec3 apply_tone_curve(vec3 radiance) {
#ifdef HAS_FILMIC_CURVE
    vec3 x = mix(radiance, vec3(dot(radiance, vec3(1.0 / 3.0))), 0.07);
    return x * (x + 0.08) / (x * (x + 0.36) + 0.14);
#else
    vec3 squared = radiance * radiance;
    return radiance * inversesqrt(sqrt(1.0 + squared * squared));
#endif
}

// Applies the exposure and the tone curve, and encodes for an sRGB screen. An EXR has no tone curve.
vec3 to_screen(vec3 light) {
    light = clamp(light * u_exposure, 0.0, 1e6);
#ifdef HAS_LINEAR_OUTPUT
    return min(12.92 * light, max(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, 0.0404));
#else
    return encode_srgb(apply_tone_curve(light));
#endif
}

struct Haze {
    vec3 light;
    float amount;
};

// The fraction of a surface's radiance that reaches the eye. It falls to 0 at the ground's edge.
float compute_fog_transmittance(float eye_distance, float horizontal_distance) {
    return exp(-eye_distance / u_fog_distance) * saturate(3.0 - 3.0 * horizontal_distance / u_horizon);
}

// The fog between the eye and a point.
Haze haze_at(vec3 position) {
    vec3 offset = position - u_eye;
    return Haze(sky_light(normalize(offset)), 1.0 - compute_fog_transmittance(length(offset), length(offset.xz)));
}

vec3 to_screen(vec3 light, Haze haze) {
    vec3 color = to_screen(mix(light, haze.light, haze.amount * (1.0 - u_background.a)));
    return mix(color, u_background.rgb, haze.amount * u_background.a);
}
