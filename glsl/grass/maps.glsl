// The images that direct a kind of plant, and the surface that it grows from. Each is compiled in only if the scene has it.

uniform sampler2D u_kind_mask, u_height_map;
uniform sampler2D u_color_map, u_direction_map;  // with premultiplied alpha
uniform vec3 u_map_transform;       // on the ground: the shift of x and z, and their scale, to a map's longer side
uniform sampler2D u_root_surfaces;  // on a mesh: one texel for each root. See MeshRoot in src/world/grass/mesh_roots.rs

// A place in the maps.
struct MapSite {
    vec2 coordinates;
    vec3 right, up;  // the directions in the world that are rightward and upward in a map
    vec3 surface_color;
};

vec3 unpack_bytes(float bytes) { return vec3((ivec3(abs(bytes)) >> ivec3(0, 8, 16)) & 255) / 255.0; }

vec3 decode_map_color(vec3 color) { return mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), step(0.04045, color)); }

MapSite find_map_site(vec3 position, vec3 normal) {
#ifdef HAS_ROOT_SURFACES
    int width = textureSize(u_root_surfaces, 0).x;
    vec4 surface = texelFetch(u_root_surfaces, ivec2(gl_VertexID % width, gl_VertexID / width), 0);
    vec3 up = direction_or(cross(normal, 2.0 * unpack_bytes(surface.w) - 1.0), UP);
    return MapSite(surface.xy, cross(up, normal), sign(surface.w) * up, decode_map_color(unpack_bytes(surface.z)));
#else
    return MapSite(position.xz * u_map_transform.z + u_map_transform.xy, vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, -1.0), vec3(0.0));
#endif
}

vec4 sample_map(sampler2D map, MapSite site) {
#ifdef HAS_ROOT_SURFACES
    return textureLod(map, site.coordinates, 0.0);
#else
    vec2 size = vec2(textureSize(map, 0));
    return textureLod(map, 0.5 + site.coordinates * max(size.x, size.y) / size, 0.0);
#endif
}

// The fraction of this kind's plants that grow.
float get_mapped_density(MapSite site) {
#ifdef HAS_KIND_MASK
    return sample_map(u_kind_mask, site).r;
#else
    return 1.0;
#endif
}

float get_mapped_length(MapSite site) {
#ifdef HAS_HEIGHT_MAP
    return saturate(sample_map(u_height_map, site).r);
#else
    return 1.0;
#endif
}

vec3 apply_mapped_color(vec3 color, MapSite site) {
#ifdef HAS_SURFACE_COLOR
    color = site.surface_color;
#endif
#ifdef HAS_COLOR_MAP
    vec4 texel = sample_map(u_color_map, site);
    color = mix(color, decode_map_color(texel.rgb / max(texel.a, 1e-6)), texel.a);
#endif
    return color;
}

// The way that plants are combed, in the world. At length 1, nothing is left of their own lean.
vec3 get_mapped_direction(MapSite site) {
#ifdef HAS_DIRECTION_MAP
    vec4 texel = sample_map(u_direction_map, site);
    vec2 direction = (2.0 * texel.rg - 256.0 / 255.0 * texel.a);
    direction /= max(length(direction), 1.0);
    return direction.x * site.right + direction.y * site.up;
#else
    return vec3(0.0);
#endif
}
