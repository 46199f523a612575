// From blue at 0, through green and yellow, to red at 1.
vec3 map_to_heat_color(float x) {
    return clamp(1.5 - abs(4.0 * mix(0.12, 0.9, clamp(x, 0.0, 1.0)) - vec3(3.0, 2.0, 1.0)), 0.1, 1.0);
}
