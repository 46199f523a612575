#version 330 core
// In: one point in a tree's crown, and the tree's instance.
// Out: a Leaf. A distant tree draws only its first leaves, and enlarges them to cover as much as all would.

#include "common/random.glsl"
#include "trees/leaf.glsl"
#include "trees/tree.glsl"

layout(location = 0) in vec4 a_leaf;     // position, openness
layout(location = 1) in vec4 a_outward;  // and the leaf's tint, from -1 to 1

uniform vec3 u_tree_color;
uniform vec2 u_tree_leaf_size;  // the length of a leaf, and how many the model has

out Leaf g_leaf;

const float FADING_FRACTION = 0.3;  // of the leaves that are drawn: the last ones shrink, so that none appears at once
const float FLUTTER_ANGLE = 0.5;

void main() {
    vec4 random = random4(hash(uint(gl_VertexID))), more_random = random4(hash(uint(gl_VertexID) + 0x10000u));
    float count = a_tree_detail.y, enlargement = sqrt(u_tree_leaf_size.y / count);
    float growth = saturate((count * (1.0 + FADING_FRACTION) - float(gl_VertexID)) / (FADING_FRACTION * count));
    vec3 outward = turn_tree_vector(a_outward.xyz);

    // Leaves face the light: up, and out of the crown. An enlarged one stands for many, so it flutters and varies less.
    float flutter = FLUTTER_ANGLE * u_wind_strength * sin(floor(16.0 + 24.0 * random.w) * u_flutter_phase + TAU * more_random.w) / enlargement;
    vec3 normal = direction_or(0.55 * outward + 0.45 * UP + 1.7 * (random.xyz - 0.5) + flutter * (more_random.xyz - 0.5), UP);
    vec3 along = direction_or(cross(normal, more_random.xyz - 0.5), outward);
    float tint = 0.8 * a_outward.w + 0.55 * sin(37.0 * a_tree_detail.x);

    g_leaf.position = transform_tree_point(a_leaf.xyz);
    g_leaf.along = along * a_tree.w * u_tree_leaf_size.x * enlargement * growth * (0.8 + 0.4 * more_random.w);
    g_leaf.root = a_tree.xyz;
    g_leaf.normal = normal;
    g_leaf.outward = outward;
    g_leaf.color = min(u_tree_color * (1.0 + tint * vec3(0.42, 0.27, 0.1)), 0.9);
    g_leaf.openness = a_leaf.w;
    gl_Position = vec4(g_leaf.position, 1.0);
}
