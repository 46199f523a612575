#version 330 core
// In: a vertex of a flat disc that is centred on the eye.
// Out: that point on the water's surface, and the light that comes from below it.

#include "common/sunlight.glsl"
#include "water/reflectance.glsl"

layout(location = 0) in vec2 a_direction;
layout(location = 1) in float a_radius;

uniform float u_water_level;
uniform vec3 u_water_color;
uniform bool u_is_export;

out vec3 v_position;
out vec3 v_irradiance;
#if CAPTURE || VIEW
out vec3 v_normal, v_albedo;
out vec2 v_uv;
flat out int v_source;
flat out float v_segments;
#endif

void main() {
    v_position = vec3(u_detail_eye.xz + a_radius * a_direction, u_water_level).xzy;
    v_irradiance = u_skylight + compute_open_sunlight(v_position) * u_to_sun.y;
    gl_Position = u_clip_from_local * vec4(v_position, 1.0);
#if CAPTURE || VIEW
    // The tracer gets a mirror, of the colour that looks like water from the eye.
    v_albedo = u_is_export ? u_water_color : mix(u_water_color, vec3(1.0), compute_water_reflectance(direction_or(u_eye - v_position, UP).y));
    v_normal = UP;
    v_uv = v_position.xz + u_terrain_origin;
    v_source = 0;
    v_segments = 0.0;
#endif
}
