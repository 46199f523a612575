#version 330 core
// In: four control points of a strip. They are a span of a branch if the first has w = 1.
// Out: one segment of a tapered tube around that Bézier curve, as a triangle strip. The other segments are other instances.

layout(lines_adjacency) in;
layout(triangle_strip, max_vertices = MAX_VERTICES) out;

#include "common/bezier.glsl"
#include "common/emit.glsl"

in vec3 g_root[];
in float g_radius[];
in float g_segment[];
in float g_model_height[];

uniform int u_segments, u_sides;
uniform vec3 u_tree_color;

const float BARK_REPEATS = 5.0;  // over the height of a tree

void main() {
    if (gl_in[0].gl_Position.w == 0.0) return;
    Bezier curve = Bezier(gl_in[0].gl_Position.xyz, gl_in[1].gl_Position.xyz, gl_in[2].gl_Position.xyz, gl_in[3].gl_Position.xyz);
    if (out_of_view(vec3(0.0), control_points(curve), g_radius[0])) return;
    show_root(g_root[0]);
    show_curve(vec3(0.0), control_points(curve), float(u_segments));

    // A branch bends little, so an axis that is far from its chord stays so. Spans that share the axis join without a twist.
    vec3 reference = abs(direction_or(curve.p3 - curve.p0, UP).x) < 0.7 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 0.0, 1.0);
    for (int vertex = 0; vertex < 2 * u_sides + 2; vertex++) {
        float t = (g_segment[0] + float(1 - vertex % 2)) / float(u_segments), turns = float(vertex / 2) / float(u_sides);
        vec3 tangent = direction_or(bezier_derivative(curve, t), UP), side = direction_or(cross(reference, tangent), UP);
        vec3 normal = cos(TAU * fract(turns)) * side + sin(TAU * fract(turns)) * cross(tangent, side);
        float radius = dot(vec4(g_radius[0], g_radius[1], g_radius[2], g_radius[3]), bezier_weights(t));
        // The crown shades the branches within it. A trace finds that itself.
        float height = mix(g_model_height[0], g_model_height[3], t), shade = CAPTURE == 1 ? 1.0 : 1.0 - 0.45 * saturate(2.0 * height);
        vec2 uv = vec2(turns, BARK_REPEATS * height);
        emit_vertex(bezier_point(curve, t) + radius * normal, normal, uv, shade * u_tree_color);
    }
}
