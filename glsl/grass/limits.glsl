// The altitudes and slopes at which a plant grows.

uniform vec4 u_growth_limits;  // the range of y, and that of the ground's normal's y

const vec2 LIMIT_SOFTNESS = vec2(0.1, 0.002);

// Returns 1 within the limits, and 0 outside them. Plants thin out just inside each.
float compute_limit_weight(vec3 position, vec3 normal) {
#ifdef HAS_LIMITS
    vec2 value = vec2(position.y, normal.y), softness = min(LIMIT_SOFTNESS, 0.1 * (u_growth_limits.yw - u_growth_limits.xz) + 1e-9);
    vec2 weights = clamp(min(value - u_growth_limits.xz, u_growth_limits.yw - value) / softness, 0.0, 1.0);
    return weights.x * weights.y;
#else
    return 1.0;
#endif
}
