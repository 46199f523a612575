// A panorama whose top row is the zenith, and whose middle column faces -z.

// From 0 to 1, once around the horizon.
float compute_azimuth_turns(vec3 direction) { return 0.5 + atan(direction.x, 1e-20 - direction.z) / 6.28318531; }

vec4 sample_equirectangular(sampler2D panorama, vec3 direction, float rotation_turns) {
    float half_texel = 0.5 / float(textureSize(panorama, 0).y);
    float v = clamp(acos(clamp(direction.y, -1.0, 1.0)) / 3.14159265, half_texel, 1.0 - half_texel);
    return textureLod(panorama, vec2(compute_azimuth_turns(direction) - rotation_turns, v), 0.0);
}
