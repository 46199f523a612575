// Recovers light from a screen colour, by inverting to_screen(). So an image needs no more bits to have a high dynamic range.

#include "common/sky.glsl"

const float MAX_RECOVERED_COLOR = 0.993;  // the curves reach 1 only at infinity

vec3 from_screen(vec3 color) {
    vec3 y = mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), step(0.04045, color));
#ifndef HAS_LINEAR_OUTPUT
    y = min(y, MAX_RECOVERED_COLOR);
#ifdef HAS_FILMIC_CURVE
    vec3 b = 0.08 - 0.36 * y, x = (sqrt(b * b + 0.56 * y * (1.0 - y)) - b) / (2.0 * (1.0 - y));
    y = max(x - 0.07 * dot(x, vec3(1.0 / 3.0)), 0.0) / 0.93;
#else
    y *= inversesqrt(sqrt(1.0 - y * y * y * y));
#endif
#endif
    return y / u_exposure;
}
