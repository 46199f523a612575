// The detail of a blade that is several pixels wide. It fades out before it would flicker.

const float VEIN_COUNT = 9.0;
const vec3 DRY_TIP_TINT = vec3(1.22, 1.0, 1.05);

// `uv` goes across the blade and along it. `albedo` tells how dry the plant is.
vec3 apply_veins(vec3 color, vec2 uv, vec3 albedo) {
    float across = clamp(2.0 * uv.x - 1.0, -1.0, 1.0), pixel = fwidth(across);
    // The blade is folded along its midrib, so one half catches more light. The midrib is paler, and so are the veins.
    float fold = clamp(across / (pixel + 0.03), -1.0, 1.0) * (1.0 - 0.5 * abs(across));
    float midrib = max(1.0 - abs(across) / (0.12 + pixel), 0.0) * 0.12 / (0.12 + pixel);
    float veins = cos(3.14159265 * VEIN_COUNT * across) * max(1.0 - VEIN_COUNT * pixel, 0.0);
    color *= 1.0 + (0.1 * fold + 0.2 * midrib + 0.05 * veins - 0.012) * max(1.0 - 0.7 * pixel, 0.0);
    float dryness = smoothstep(0.5, 0.95, albedo.r / (albedo.g + 1e-6));
    float tip = smoothstep(0.0, 0.1, min(uv.y, 1.0) - 0.93 + 0.2 * dryness - 0.03 * across) * max(1.0 - 8.0 * fwidth(uv.y), 0.0);
    return mix(color, color.ggb * DRY_TIP_TINT * 0.9, 0.7 * tip);
}
