// The soft shadows that mirror and glass spheres cast, from the light of emissive surfaces and from ambient light.

uniform mat4 u_shadow_spheres;  // a column for each: its centre, and its radius, which is negative for glass and 0 for none

// Returns the fractions that arrive: of the light from `light_sphere`, and of ambient light.
vec2 compute_sphere_shadows(vec3 position, vec3 normal, vec4 light_sphere) {
    vec3 to_light = light_sphere.xyz - position;
    float light_angle = atan(light_sphere.w, length(to_light)) + 1e-3;
    vec2 visibility = vec2(1.0);
    for (int index = 0; index < 4; index++) {
        vec3 offset = u_shadow_spheres[index].xyz - position;
        float radius = u_shadow_spheres[index].w, sine = min(abs(radius) / length(offset), 1.0), facing = dot(normal, normalize(offset));
        if (radius == 0.0 || facing <= 0.0) continue;
        // Seen from here, the sphere and the light are two discs.
        float angle = asin(sine), separation = acos(clamp(dot(normalize(offset), normalize(to_light)), -1.0, 1.0));
        float overlap = (1.0 - smoothstep(abs(angle - light_angle), angle + light_angle, separation)) * min(pow(angle / light_angle, 2.0), 1.0);
        // Glass gathers what it stops into the middle of its shadow.
        float caustic = radius < 0.0 ? 5.0 * exp(-16.0 * pow(separation / max(angle, light_angle), 2.0)) : 0.0;
        if (length(offset) < length(to_light)) visibility.x *= 1.0 + overlap * (caustic - 1.0);
        visibility.y *= 1.0 - (radius < 0.0 ? 0.3 : 0.9) * facing * sine * sine;
    }
    return visibility;
}
