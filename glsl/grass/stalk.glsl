// A stalk that carries a head. It is round, so its strip faces the eye, and it is stiffer than a blade but for its neck.

#include "common/emit_leaf.glsl"
#include "grass/spine.glsl"

uniform float u_head_size;
uniform vec3 u_head_color;
uniform bool u_is_main_layer;  // false for one of `grass.kinds`

const vec3 STALK_TILT = vec3(0.08, 0.25, 0.75);
const float STALK_BEND = 1.5;
const float HEAD_BOUNCE_WEIGHT = 1.05;
const vec3 HEAD_SHADE = vec3(0.71, 0.72, 1.23);
const vec3 HEAD_PHASE_GAIN = vec3(0.02, 0.10, 1.2);

// A vertex that has been worked out, but not yet emitted. A compiler copies all the lighting into each place that calls
// emit_vertex(), so the shaders that use this call it in one.
struct Corner {
    vec3 position;
    vec3 normal;
    vec2 uv;
    vec3 albedo;
    bool is_last;  // of its strip
};

Bezier stalk_curve(Root root, vec2 wind) { return spine(root, total_bend(root, wind, STALK_BEND), STALK_TILT); }

vec3 across_view(vec3 position, vec3 tangent) {
    return direction_or(cross(tangent, u_detail_eye - position), vec3(1.0, 0.0, 0.0));
}

// From 0 to 1, as a far plant grows in.
float growth(Root root) { return root.width_m / u_plant_width; }

// A head is only a few texels of the shadow map, so there it gets the least detail.
float head_detail(Root root) { return SHADOW_PASS == 1 ? 1.0 : root.segments; }

// In a dense field, much of a head's light has come from other heads, and has taken their colour. A trace finds that itself.
vec3 head_albedo(Root root) {
    vec3 tint = sqrt(u_head_color / (max(u_head_color.r, max(u_head_color.g, u_head_color.b)) + 1e-6));
    float weight = CAPTURE == 1 ? 0.0 : HEAD_BOUNCE_WEIGHT * saturate(u_leaf_area);
    // Where they are the field itself, they also shade each other.
    // That shade is hidden behind them when the sun is behind the eye.
    float phase = dot(normalize(u_eye - root.position), u_to_sun);
    vec3 shade = CAPTURE == 0 && u_is_main_layer ? mix(vec3(1.0), HEAD_SHADE + HEAD_PHASE_GAIN * phase, saturate(u_leaf_area)) : vec3(1.0);
    return min(shade * u_head_color * mix(vec3(1.0), tint, weight) * (0.8 + 0.3 * fract(31.0 * root.random)), 0.9);
}

// Whether the plant is drawn with the fewest triangles: one for its stalk, and one or two for its head.
bool is_simple_plant(Root root) { return MAX_SEGMENTS == 1 || root.segments <= 1.0 && u_plant_segments > 1.0; }

// The number of vertices: two to a row. In the shadow map, a stalk much thinner than a texel would leave only dots.
int stalk_corners(float segments) {
    return SHADOW_PASS == 1 && u_plant_width < 0.6 * u_shadow_texel ? 0 : 2 * int(ceil(segments)) + 2;
}

Corner stalk_corner(Root root, Bezier curve, float segments, int index) {
    float t = row_t(index / 2, segments), edge = index % 2 == 0 ? -1.0 : 1.0;
    vec3 center = root.position + bezier_point(curve, t), tangent = normalize(bezier_derivative(curve, t));
    vec3 side = across_view(center, tangent);
    // In a field of its own kind, the heads of omitted plants would have covered this stalk, so it takes their colour.
    float head_weight = u_is_main_layer ? leaf_hidden_fraction : 0.0;
    vec3 albedo = mix(leaf_albedo(root.color, 0.85 * t), head_albedo(root), head_weight);
    return Corner(
        center + edge * 0.5 * drawn_width(root, side) * (1.0 - 0.45 * t) * side, normalize(cross(side, tangent) + edge * side),
        vec2(0.0, mix(t, 1.0, head_weight)), albedo, index == stalk_corners(segments) - 1);
}

// A simple plant's stalk omits its first vertex, which is down among the grass.
int get_first_stalk_vertex(Root root) { return is_simple_plant(root) && stalk_corners(1.0) > 0 ? 1 : 0; }

void emit_corner(Corner corner) {
    emit_vertex(corner.position, corner.normal, corner.uv, corner.albedo);
    if (corner.is_last) EndPrimitive();
}
