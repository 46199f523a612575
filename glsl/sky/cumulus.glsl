// Clouds with depth. The layer's thickness is a height field, and a ray samples it at several heights on its way up.
// src/shading/clouds.rs does the same for the path tracer.

#include "common/clouds.glsl"

uniform vec3 u_cloud_lit, u_cloud_shaded;
uniform sampler2D u_cloud_billows;  // the height of small lumps, and its slopes
uniform float u_cloud_depth;  // metres

// The thickness that a cloud needs to reach a height from 0 to 1. So tops are round, and bases nearly flat.
float compute_cloud_level(float height) { return (0.3 + 0.5 * height) * height + 0.1 * pow(max(1.0 - height, 0.0), 8.0); }

// The integral of a density that rises from 0 to 1 just inside a cloud. Its mean between two slices hides their edges.
float integrate_cloud_density(float inside) { return inside < 0.2 ? 2.5 * max(inside, 0.0) * inside : inside - 0.1; }

// Returns premultiplied light, and opacity.
vec4 evaluate_clouds(vec3 direction) {
    vec2 uv = compute_cloud_uv(u_eye, direction);
#ifndef HAS_CLOUD_DEPTH
    vec2 cloud = texture(u_clouds, uv).xy;
    return cloud.x * vec4(mix(u_cloud_shaded, u_cloud_lit, cloud.y), 1.0);
#else
    vec2 step_uv = (compute_cloud_uv(vec3(0.0), direction) - u_cloud_origin) * u_cloud_depth / u_cloud_altitude;
    // Thin edges scatter sunlight forward.
    float forward = 2.5 * pow(max(dot(direction, u_to_sun), 0.0), 8.0);
    // The slices would smear small lumps, so those are looked up once, in a projection that keeps them round on screen.
    vec2 billow_uv = 3.0 * (u_cloud_origin + u_eye.xz / u_cloud_period) + 0.5 * direction.xz / (max(direction.y, 0.0) + 0.45);
    vec3 billow = textureLod(u_cloud_billows, billow_uv, 0.0).xyz + 0.45 * textureLod(u_cloud_billows, 3.0 * billow_uv, 0.0).xyz - 0.725;
    float billow_light = 1.0 + 0.7 * billow.x + 0.9 * dot(billow.yz, direction.xz);
    vec3 light = vec3(0.0);
    float transmittance = 1.0, previous = 0.0;
    for (int slice = 0; slice <= HOST_CLOUD_SLICE_COUNT; slice++) {
        float height = float(slice) / float(HOST_CLOUD_SLICE_COUNT);
        vec2 thickness = 2.0 * textureLod(u_clouds, uv + height * step_uv, 0.0).zw - 0.5;  // here, and toward the sun
        float inside = thickness.x + (0.25 + 0.5 * height) * billow.x - compute_cloud_level(height);
        if (slice == 0) previous = inside;
        float start = min(previous, inside) - 1e-3, end = max(previous, inside) + 1e-3;
        float opacity = 0.6 * (integrate_cloud_density(end) - integrate_cloud_density(start)) / (end - start);
        float occlusion = max(thickness.y - compute_cloud_level(height + 0.35 * u_to_sun.y), 0.0);
        float sun = billow_light * (0.35 + 1.1 * sqrt(height)) / (1.0 + 7.0 * occlusion + 2.0 * max(inside, 0.0));
        light += transmittance * opacity * mix(u_cloud_shaded, u_cloud_lit, sun * (1.0 + forward * min(sun, 1.0)));
        transmittance *= 1.0 - opacity;
        previous = inside;
    }
    return vec4(light, 1.0 - transmittance);
#endif
}
