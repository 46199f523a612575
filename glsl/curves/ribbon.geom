#version 330 core
// In: four control points of a strip.
// Out: a flat strip along them that faces the camera, lit as if it were a hair.

layout(lines_adjacency) in;
layout(triangle_strip, max_vertices = MAX_VERTICES) out;

#include "curves/coverage.glsl"
#include "curves/emit_hair.glsl"
#include "curves/walk.glsl"

const float NORMAL_CURVATURE = 0.6;  // how far the normals at the edges turn outward

// A hair is round, so in the shadow map it has to show its full width to the sun.
vec3 get_view_direction(vec3 position) {
    return SHADOW_PASS == 1 ? u_to_sun : direction_or(u_detail_eye - position, UP);
}

// Too thin to have a core: see coverage.glsl.
bool is_core_empty() {
    return widest() + 2.0 * u_fringe_px * max(min(pixel_size(g_point[0].position), pixel_size(g_point[3].position)), 0.0) <= 0.0;
}

void main() {
    if (is_core_empty()) return;
    hair_root = g_point[1].root;
    show_root(hair_root);
    for (int rows = begin_walk(false); rows > 0; rows--) {
        Row row = next_row();
        vec3 tangent = row.frame.tangent, front = get_view_direction(row.at.position);
        // Seen end on, any side will do.
        vec3 side = direction_or(cross(tangent, front), direction_or(cross(tangent, UP), vec3(1.0, 0.0, 0.0)));
        float half_width = max(0.5 * row.at.width + u_fringe_px * abs(pixel_size(row.at.position)), 0.0);
        // In the shadow map, a hair thinner than a texel would fall apart into dots.
        if (SHADOW_PASS == 1) half_width = max(half_width, 0.4 * u_shadow_texel);
        begin_hair_row(row.at.position, tangent, row.at.color, row.at.light);

        for (float edge = -1.0; edge <= 1.0; edge += 2.0) {
            hair_across = vec2(edge * half_width, row.at.width);
            vec3 normal = normalize(cross(side, tangent) + edge * NORMAL_CURVATURE * side);
            emit_vertex(row.at.position + edge * half_width * side, normal, vec2(row.at.along, 0.5 + 0.5 * edge), row.at.color);
        }
    }
}
