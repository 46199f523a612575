// Looks up what surrounds a mirror or glass. The host has drawn six views from the object's centre, as one row of a texture.

#include "common/from_screen.glsl"

uniform bool u_has_probes;  // false while the probes themselves are drawn
uniform sampler2D u_probes, u_probe_depths;
uniform vec4 u_probe;  // its centre, and its row, or -1
uniform vec2 u_probe_depth_transform;  // scales and shifts a depth to the reciprocal of its distance along the view's axis

bool has_probe() { return u_has_probes && u_probe.w >= 0.0; }

// Returns a direction's position in the texture in pixels, and its cosine with the axis of that view.
vec3 compute_probe_coordinates(vec3 direction) {
    vec3 size = abs(direction);
    int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    vec3 back = -sign(direction) * vec3(equal(ivec3(axis), ivec3(0, 1, 2)));
    vec3 right = axis == 1 ? vec3(1.0, 0.0, 0.0) : cross(UP, back);
    vec2 uv = 0.5 + 0.5 * vec2(dot(direction, right), dot(direction, cross(back, right))) / size[axis];
    float side = float(textureSize(u_probes, 0).x) / 6.0, column = float(2 * axis) + step(direction[axis], 0.0);
    return vec3(side * vec2(column, u_probe.w) + clamp(side * uv, 0.5, side - 0.5), size[axis]);
}

// The ray starts away from the centre. Each step moves along it to the distance of the surface that the probe has there.
vec3 sample_probe(vec3 position, vec3 direction) {
    vec3 offset = position - u_probe.xyz, coordinates = compute_probe_coordinates(direction);
    for (int iteration = 0; iteration < 5; iteration++) {
        float depth = texelFetch(u_probe_depths, ivec2(coordinates.xy), 0).r;
        float radius = 1.0 / (max(depth * u_probe_depth_transform.x + u_probe_depth_transform.y, 1e-9) * coordinates.z);
        float along = dot(offset, direction), distance_along = sqrt(max(along * along + radius * radius - dot(offset, offset), 0.0)) - along;
        coordinates = compute_probe_coordinates(normalize(offset + max(distance_along, 0.0) * direction));
    }
    return from_screen(textureLod(u_probes, coordinates.xy / vec2(textureSize(u_probes, 0)), 0.0).rgb);
}
