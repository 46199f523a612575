#version 330 core
// In: one control point of a branch, and the tree's instance. Each four points are one Bézier span.
// Out: that point, in local space and swayed by the wind.

#include "trees/tree.glsl"

layout(location = 0) in vec4 a_point;  // position, radius
layout(location = 1) in float a_is_start;

uniform int u_segments;

out vec3 g_root;
out float g_radius;
out float g_segment;  // the index of the segment that this instance draws
out float g_model_height;

void main() {
    g_root = a_tree.xyz;
    g_radius = a_tree.w * a_point.w;
    g_segment = float(gl_InstanceID % u_segments);
    g_model_height = a_point.y;
    gl_Position = vec4(transform_tree_point(a_point.xyz), a_is_start);
}
