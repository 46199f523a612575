// One instance of a tree: it moves the points of a model of height 1 into place, and sways them.

#include "common/wind.glsl"

layout(location = 2) in vec4 a_tree;         // position, height
layout(location = 3) in vec2 a_tree_detail;  // its turn about y in radians, and the number of leaves that it draws

const float TRUNK_BEND = 0.07;   // of its height, under the hardest push
const float BRANCH_SWAY = 0.012;

vec3 turn_tree_vector(vec3 vector) {
    float c = cos(a_tree_detail.x), s = sin(a_tree_detail.x);
    return vec3(c * vector.x + s * vector.z, vector.y, c * vector.z - s * vector.x);
}

// The offset is a smooth function of the position alone, so branches stay joined and leaves stay on them.
vec3 transform_tree_point(vec3 model_position) {
    vec3 position = turn_tree_vector(model_position);
    // A tree is slow, so it takes the mean of the gusts around it.
    vec2 wind = (wind_at(a_tree.xz) + wind_at(a_tree.xz - 2.0 * u_wind_direction) + wind_at(a_tree.xz - 4.0 * u_wind_direction)) / 3.0;
    vec3 wave = sin(vec3(7.0, 9.0, 5.0) * u_flutter_phase + 9.0 * model_position.yzx + 5.0 * a_tree_detail.x);
    position.xz += TRUNK_BEND * position.y * position.y * wind;
    position += BRANCH_SWAY * (0.5 * u_wind_strength + length(wind)) * 3.0 * length(model_position.xz) * wave;
    return a_tree.xyz + a_tree.w * position;
}
