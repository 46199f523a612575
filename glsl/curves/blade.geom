#version 330 core
// In: four control points of a strip. For a simple blade they are its root, two handles and its tip.
// Out: a blade of grass along them, as a triangle strip.
//
// grass/blade.geom makes up its own control points. Here they come from the scene. The light is the same.

layout(lines_adjacency) in;
layout(triangle_strip, max_vertices = MAX_VERTICES) out;

#include "common/emit_leaf.glsl"
#include "common/wind.glsl"
#include "curves/walk.glsl"

const float NORMAL_CURVATURE = 0.45;  // how far the normals at the edges turn outward

void main() {
    int rows = begin_walk(false);
    if (rows == 0) return;
    show_root(g_point[1].root);
    begin_leaf(g_point[1].root, UP, g_point[1].color, wind_at(g_point[1].root.xz));

    for (; rows > 0; rows--) {
        Row row = next_row();
        vec3 side = cross(row.frame.tangent, row.frame.normal);
        float half_width = 0.5 * row.at.width * (1.0 - row.at.along * row.at.along);
        for (float edge = -1.0; edge <= 1.0; edge += 2.0) {
            vec3 normal = normalize(edge * NORMAL_CURVATURE * side - row.frame.normal);
            vec2 uv = vec2(0.5 + 0.5 * edge, row.at.along);
            emit_vertex(row.at.position + edge * half_width * side, normal, uv, leaf_albedo(row.at.color, row.at.along));
        }
    }
}
