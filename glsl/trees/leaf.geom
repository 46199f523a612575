#version 330 core
// In: one leaf, as a point.
// Out: the leaf, as a triangle strip whose midrib is a cubic Bézier curve. A small one has a single row, and is a diamond.

layout(points) in;
layout(triangle_strip, max_vertices = 6) out;

#include "common/bezier.glsl"
#include "common/sunlight.glsl"
#include "trees/leaf.glsl"

#if !CAPTURE && !SHADOW_PASS
centroid out vec3 v_color;
vec3 leaf_color = vec3(0.0);
#define LIGHT_VERTEX(position, normal, uv, albedo) v_color = leaf_color * (0.9 + 0.12 * uv.y + 0.08 * uv.x)
#endif
#include "common/emit.glsl"

in Leaf g_leaf[];

uniform vec3 u_transmission_tint;
uniform bool u_is_export;

const float RELATIVE_WIDTH = 0.66;
const float DROOP = 0.22;
const vec2 SECOND_ROW_LENGTHS_PX = vec2(12.0, 20.0);  // the lengths on screen between which a second row grows in

// A whole leaf is lit once.
vec3 compute_leaf_color(Leaf leaf) {
    vec3 to_eye = normalize(u_eye - leaf.position), normal = faceforward(leaf.normal, -to_eye, leaf.normal);
    float facing = dot(normal, u_to_sun);
    // Beyond the shadow map, the side of the crown that faces the sun is lit.
    float average = leaf.openness * smoothstep(-0.5, 0.6, dot(leaf.outward, u_to_sun)) * 1.5;
    float visibility = compute_far_visibility(compute_far_coordinates(leaf.position + length(leaf.along) * u_to_sun), min(average, 1.0));
    vec3 sunlight = compute_open_sunlight(leaf.position);
    vec3 direct = 0.70 * visibility * sunlight * (max(facing, 0.0) + max(-facing, 0.0) * u_transmission_tint);
    vec3 bounced = sunlight * leaf.color * (0.2 + 0.36 * leaf.openness) + 0.35 * u_ground_bounce_light;
    return to_screen(leaf.color * (direct + u_skylight * (0.2 + 1.3 * leaf.openness) + bounced), haze_at(leaf.position));
}

void main() {
    Leaf leaf = g_leaf[0];
    float length_m = length(leaf.along);
    vec3 sag = DROOP * length_m * leaf.normal, side = 0.5 * RELATIVE_WIDTH * cross(leaf.along, leaf.normal);
    Bezier midrib = Bezier(-0.5 * leaf.along, -leaf.along / 6.0 + 0.5 * sag, leaf.along / 6.0 + 0.5 * sag, 0.5 * leaf.along - 0.5 * sag);
    if (length_m == 0.0 || out_of_view(leaf.position, control_points(midrib), length_m)) return;
#if !CAPTURE && !SHADOW_PASS
    leaf_color = compute_leaf_color(leaf);
#endif

    float length_on_screen = length_m * u_focal_px / distance(leaf.position, u_detail_eye);
    float spread = SHADOW_PASS == 1 ? 0.0 : smoothstep(SECOND_ROW_LENGTHS_PX.x, SECOND_ROW_LENGTHS_PX.y, length_on_screen);
    if (u_is_export) spread = 1.0;
    show_root(leaf.root);
    int last = spread > 0.0 ? 5 : 3;
    show_curve(leaf.position, control_points(midrib), 2.0 + spread);
    for (int vertex = 0; vertex <= last; vertex++) {
        float t = vertex == 0 ? 0.0 : vertex == last ? 1.0 : 0.42 + spread * (vertex < 3 ? -0.17 : 0.2);
        float edge = vertex == 0 || vertex == last ? 0.0 : vertex % 2 == 1 ? -1.0 : 1.0;
        vec3 position = leaf.position + bezier_point(midrib, t) + edge * (1.0 - 0.25 * spread) * side;
        emit_vertex(position, leaf.normal, vec2(0.5 + 0.5 * edge, t), leaf.color);
    }
}
