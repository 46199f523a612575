#version 330 core
// In: four control points of a strip.
// Out: one side of a tube around them, as a triangle strip. The other sides are other instances.
//
// Each row is a ring on the strand's frame. This instance joins the same two neighbouring corners of every ring.

layout(lines_adjacency) in;
layout(triangle_strip, max_vertices = MAX_VERTICES) out;

#include "common/emit.glsl"
#include "curves/walk.glsl"

uniform int u_sides;

const float NORMAL_FILTER_PX = 4.0;

// Other strands dim the light that gets here. What is captured is left unlit.
vec3 apply_occlusion(Station at) {
    return CAPTURE == 1 ? at.color : at.color * (0.25 + 0.75 * at.light.x) * (0.4 + 0.6 * at.light.y);
}

// A pixel that spans a whole tube would pick one of its normals at random, and sparkle. It gets the middle one.
vec3 filter_normal(vec3 normal, Row row) {
    if (CAPTURE == 1) return normal;
    vec3 to_eye = u_eye - row.at.position;
    vec3 middle = direction_or(to_eye - row.frame.tangent * dot(to_eye, row.frame.tangent), normal);
    return mix(middle, normal, saturate(row.at.width / (NORMAL_FILTER_PX * abs(pixel_size(row.at.position)))));
}

void main() {
    show_root(g_point[1].root);
    int side = g_point[0].instance / u_pieces % u_sides;
    for (int rows = begin_walk(true); rows > 0; rows--) {
        Row row = next_row();
        vec3 binormal = cross(row.frame.tangent, row.frame.normal);
        for (int corner = side; corner <= side + 1; corner++) {
            // The last corner is the first again, to the bit, so that no light gets in at the seam.
            float angle = TAU * float(corner % u_sides) / float(u_sides);
            vec3 outward = cos(angle) * row.frame.normal + sin(angle) * binormal;
            vec3 normal = row.facing.x * outward + row.facing.y * row.frame.tangent;
            vec2 uv = vec2(row.at.along, float(corner) / float(u_sides));
            emit_vertex(row.at.position + 0.5 * row.at.width * outward, filter_normal(normal, row), uv, apply_occlusion(row.at));
        }
    }
}
