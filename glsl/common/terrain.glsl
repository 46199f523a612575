// The hills. Rust bakes them from Perlin noise into a texture that repeats.

uniform sampler2D u_terrain;  // height, slope along x, slope along z, dryness
uniform float u_terrain_period;
uniform vec2 u_terrain_origin;  // where local zero falls within that period, in metres
uniform float u_relief;

struct Ground {
    vec3 position;
    vec3 normal;
    float dry;  // -1 in the lushest patches, 1 in the driest
};

Ground ground_at(vec2 xz) {
    vec2 half_texel = 0.5 / vec2(textureSize(u_terrain, 0));
    vec4 texel = textureLod(u_terrain, (xz + u_terrain_origin) / u_terrain_period + half_texel, 0.0);
    vec3 shape = texel.xyz * u_relief;
    return Ground(vec3(xz.x, shape.x, xz.y), normalize(vec3(-shape.y, 1.0, -shape.z)), texel.w);
}
