#version 330 core
// In: one root, as a point.
// Out: part of a flower. The output of one invocation is limited, so the host draws each root several times, as instances.
// Part 0 is the stalk and the centre, and each later part is PETALS_PER_PART petals. A petal is a Bézier curve too.
// A flower only a few pixels across has part 0 alone, with its centre as wide as its petals and in their colour.

layout(points) in;
layout(triangle_strip, max_vertices = MAX_VERTICES) out;

#include "grass/stalk.glsl"

in Root g_root[];

uniform int u_petals;

const vec3 CENTER_COLOR = vec3(0.75, 0.42, 0.02);

// A flower's own space has y along its axis, and is as long as a petal.
struct Head {
    vec3 center;
    mat3 axes;
    float radius;
};

// It looks along its stalk, and turns a little to the sun.
Head compute_head(Root root, Bezier stalk) {
    vec3 axis = normalize(normalize(stalk.p3 - stalk.p2) + 0.45 * u_to_sun), side = normalize(cross(axis, cross(side_at(root, axis), axis) + 1e-6));
    float radius = 0.5 * u_head_size * (0.75 + 0.5 * fract(13.0 * root.random)) * sqrt(growth(root));
    radius *= max(min(sqrt(root.widening), 0.5 * u_widest_px * abs(pixel_size(root.position)) / radius), 1.0);
    return Head(root.position + stalk.p3, mat3(side, axis, cross(side, axis)), radius);
}

vec3 get_radial_direction(float turns) { return vec3(cos(TAU * turns), 0.0, sin(TAU * turns)); }

// A strip that zigzags across a polygon of `count` sides.
Corner compute_center_vertex(Root root, int index, int count) {
    vec3 rim = get_radial_direction(float((index + 1) / 2 * (index % 2 == 0 ? 1 : -1)) / float(count));
    Corner corner = Corner(0.24 * rim + 0.13 * UP, normalize(UP + 0.6 * rim), vec2(0.0, 1.0), CENTER_COLOR, index == count - 1);
    corner.position *= saturate(head_detail(root) - 1.0);
    if (is_simple_plant(root)) {
        // The petals form a cup, which has some area from the side too. A quad that is folded into a saddle keeps that.
        corner.position = rim + (index % 3 == 0 ? 0.45 : 0.15) * UP;
        corner.albedo = 0.9 * head_albedo(root);
    }
    return corner;
}

// A petal starts from a point, and has two corners to each row after that. Rows slide apart as detail grows.
Corner compute_petal_vertex(Root root, int petal, int index, float rows) {
    vec3 radial = get_radial_direction(float(petal) / float(u_petals)), side = cross(UP, radial);
    // A flower with few petals is a cup, whose petals curl up at their tips and their edges, and overlap.
    float cup = (0.6 + 0.5 * root.random + 0.12 * float(petal % 2)) * min(pow(4.5 / float(u_petals), 1.5), 1.0);
    float reach = 1.0 - 0.25 * cup;
    Bezier curve = Bezier(vec3(0.0), 0.55 * radial - 0.05 * cup * UP, 0.92 * reach * radial + 0.45 * cup * UP, reach * radial + cup * UP);

    float t = index == 0 ? 0.0 : 1.0 - (ceil(rows) - float((index + 1) / 2)) / rows * 0.85;
    float edge = index == 0 ? 0.0 : index % 2 == 1 ? -1.0 : 1.0;
    vec3 center = bezier_point(curve, t);
    float half_width = min(3.3 / float(u_petals), 0.95) * dot(center, radial) * (1.0 - 0.2 * (rows - 1.0) * pow(t, 8.0));
    vec3 normal = normalize(cross(bezier_derivative(curve, t), side) - 0.6 * edge * side);
    return Corner(center + half_width * (edge * side - 0.25 * cup * radial), normal, vec2(0.0, 1.0),
        head_albedo(root) * (0.45 + 0.55 * sqrt(t)), index == 2 * int(ceil(rows)));
}

void main() {
    Root root = g_root[0];
    if (root.width_m == 0.0 || root.part > 0 && is_simple_plant(root)) return;

    vec2 wind = wind_at(root.position.xz);
    Bezier curve = stalk_curve(root, wind);
    if (out_of_view(root.position, control_points(curve), 2.0 * u_head_size + u_plant_width * root.widening)) return;
    Head head = compute_head(root, curve);
    float segments = min(root.segments, 7.0), rows = clamp(head_detail(root) - 1.0, 1.0, 3.0);
    begin_leaf(root.position, root.ground_normal, root.color, wind);
    // Far off, lighting fades into the mean light of a field of that colour.
    vec3 petal_canopy_light = compute_canopy_light(0.6 * u_head_color, normalize(u_eye - root.position), leaf_canopy, length(wind));
    show_curve(root.position, control_points(curve), segments);

    int stalk = stalk_corners(segments), per_petal = 2 * int(ceil(rows)) + 1, first = PETALS_PER_PART * (root.part - 1);
    int center = head_detail(root) > 2.0 ? 8 : 4;
    int count = root.part == 0 ? stalk + center : per_petal * min(PETALS_PER_PART, u_petals - first);
    for (int index = get_first_stalk_vertex(root); index < count; index++) {
        if (root.part > 0 || index >= stalk && is_simple_plant(root)) leaf_canopy_light = petal_canopy_light;
        Corner corner = compute_center_vertex(root, max(index - stalk, 0), center);
        if (root.part > 0) corner = compute_petal_vertex(root, first + index / per_petal, index % per_petal, rows);
        corner.position = head.center + head.radius * (head.axes * corner.position);
        corner.normal = head.axes * corner.normal;
        if (root.part == 0 && index < stalk) corner = stalk_corner(root, curve, segments, index);
        emit_corner(corner);
    }
}
