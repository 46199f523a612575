#version 330 core
// In: a point on any surface.
// Out: its colour in one of the views of `render.view`. The host says which with VIEW.

#include "common/canopy.glsl"
#include "common/constants.glsl"
#include "common/wind.glsl"
#include "inspect/heat.glsl"

in vec3 v_position;
in vec3 v_normal;
flat in float v_segments;

out vec4 frag_color;

// Triangles a few pixels wide would be all edge, so the edges of far blades and hills fade.
float compute_wireframe_alpha() {
    float relative_distance = distance(v_position, u_eye) / (v_segments > 0.0 ? 0.4 * u_lighting_fade_range.x : 0.04 * u_horizon);
    return VIEW == HOST_VIEW_WIREFRAME ? 0.05 + 0.95 / (1.0 + relative_distance * relative_distance) : 1.0;
}

void main() {
    vec3 geometric_normal = direction_or(cross(normalize(dFdx(v_position)), normalize(dFdy(v_position))), UP);
    vec3 normal = direction_or(v_normal, geometric_normal);
    float shading = 0.6 + 0.4 * abs(dot(normal, normalize(vec3(0.5, 0.8, 0.3))));
    vec3 color = VIEW == HOST_VIEW_WIREFRAME ? vec3(0.02)
        : VIEW == HOST_VIEW_NORMALS ? 0.5 + 0.5 * normal
        : VIEW == HOST_VIEW_WIND ? shading * map_to_heat_color(length(wind_at(v_position.xz)))
        : shading * (v_segments > 0.0 ? map_to_heat_color(log2(ceil(v_segments)) / 4.0) : vec3(0.3));
    frag_color = vec4(color, compute_wireframe_alpha());
}
