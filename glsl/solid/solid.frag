#version 330 core
// In: a point on a mesh, a sphere or a tube.
// Out: its colour on screen, lit by the sun, the sky and emissive surfaces.
//
// Mirrors and glass show the sky, or with `render.reflections` what solid/probe.glsl finds around them.

#include "common/fresnel.glsl"
#include "common/shadow.glsl"
#include "common/sunlight.glsl"
#ifdef HAS_PROBES
#include "solid/probe.glsl"
#include "solid/sphere_shadows.glsl"
#endif

in vec3 v_position;
in vec3 v_normal;
in vec2 v_uv;
in vec3 v_albedo;

uniform vec3 u_color;
uniform sampler2D u_texture;
uniform bool u_textured;
uniform vec3 u_emission;
uniform vec3 u_material_weights;  // how much of it is a clear coat, a mirror, and glass
uniform float u_roughness;
uniform float u_opacity;
uniform float u_refractive_index;
uniform vec3 u_skylight_gradient_x, u_skylight_gradient_z;  // of an environment map
uniform sampler2D u_emission_texture;
uniform bool u_is_emission_textured;
uniform bool u_is_unlit;
uniform float u_max_facet_error;  // how far the triangles lie below the smooth surface that their normals imply

// All emissive surfaces, approximated as one sphere light.
uniform vec4 u_light_sphere;         // its centre, and its radius
uniform vec3 u_light_direction;  // zero if it shines all around
uniform vec3 u_light_power;
uniform vec3 u_light_bounce;

out vec4 frag_color;

const float PI = 0.5 * TAU;
const int HAIR_SHADOW_TAPS = 20;
const float HAIR_SHADOW_RADIUS = 6.0;  // texels

// Four lookups, from a little way off the surface, soften the map's texels and keep a surface from shading itself.
float sample_shadow_pcf(vec3 normal) {
    // At the terminator, a facet would lie in the shadow of its neighbours.
    float facet_offset = u_max_facet_error * saturate(1.0 - 2.0 * dot(normal, u_to_sun));
    vec3 at = shadow_coordinates(v_position + (1.5 * u_shadow_texel + facet_offset) * normal);
#ifdef HAS_HAIR_SHADOWS
    // Hairs are finer than the texels, so each either fills one or misses it. A wide spiral of lookups averages that out.
    float lit = 0.0;
    for (int tap = 0; tap < HAIR_SHADOW_TAPS; tap++) {
        float radius = HAIR_SHADOW_RADIUS * u_shadow_texel * sqrt((float(tap) + 0.5) / float(HAIR_SHADOW_TAPS)), angle = 2.39996 * float(tap);
        vec3 tangent = direction_or(cross(normal, u_to_sun), UP);
        vec3 along_surface = radius * (cos(angle) * tangent + sin(angle) * cross(normal, tangent) + 0.3 * normal);
        lit += 4.0 / float(HAIR_SHADOW_TAPS) * sun_reaches(at + shadow_coordinates(along_surface) - shadow_coordinates(vec3(0.0)));
    }
#else
    vec3 spread = vec3(0.7, -0.3, 0.0) / vec3(textureSize(u_shadow_map, 0), 1.0);
    float lit = sun_reaches(at + spread) + sun_reaches(at - spread)
        + sun_reaches(at + vec3(-spread.y, spread.xz)) + sun_reaches(at - vec3(-spread.y, spread.xz));
#endif
    return mix(1.0, 0.25 * lit, compute_shadow_weight(v_position));
}

vec3 compute_ambient_light(vec3 normal) {
    vec3 light = mix(u_ground_bounce_light, u_skylight, 0.5 + 0.5 * normal.y) + u_light_bounce;
#ifdef HAS_ENVIRONMENT
    light = max(light + normal.x * u_skylight_gradient_x + normal.z * u_skylight_gradient_z, 0.0);
#endif
    return light;
}

// The direction in which a ray leaves glass. It assumes that the far side mirrors the near one, as a sphere's does.
vec3 compute_refracted_direction(vec3 direction, vec3 normal) {
    vec3 inside = refract(direction, normal, 1.0 / u_refractive_index);
    return -reflect(direction, inside);
}

vec3 sample_environment(vec3 direction) {
    vec3 sharp = mix(u_ground_bounce_light, sky_light(direction), smoothstep(-0.1, 0.0, direction.y));
#ifdef HAS_ENVIRONMENT
    sharp = sky_light(direction);
#endif
    vec3 to_light = u_light_sphere.xyz - v_position;
    bool hits_light = dot(direction, to_light) > 0.0 && length(cross(direction, to_light)) < u_light_sphere.w;
    sharp += hits_light ? u_light_power / (PI * u_light_sphere.w * u_light_sphere.w) : u_light_bounce * (1.0 - 0.7 * direction.y);
#ifdef HAS_PROBES
    if (has_probe()) sharp = sample_probe(v_position, direction);
#endif
    return mix(sharp, compute_ambient_light(direction), saturate(1.5 * u_roughness));
}

vec3 compute_emitted_light(vec3 normal) {
    vec3 to_light = u_light_sphere.xyz - v_position, direction = direction_or(to_light, UP);
    float emission_cosine = max(-dot(u_light_direction, direction), 0.0) + 0.25 * (1.0 - length(u_light_direction));
    return u_light_power * emission_cosine * max(dot(normal, direction), 0.0) / (PI * (dot(to_light, to_light) + u_light_sphere.w * u_light_sphere.w));
}

// The GGX highlight, with Kelemen's approximation of the visibility term.
float evaluate_specular(vec3 normal, vec3 to_eye) {
    vec3 half_vector = direction_or(to_eye + u_to_sun, normal);
    float alpha = max(u_roughness * u_roughness, 0.02), cos_half = dot(normal, half_vector);
    float spread = alpha / (cos_half * cos_half * (alpha * alpha - 1.0) + 1.0);
    return 0.25 * spread * spread / max(dot(to_eye, half_vector) * dot(to_eye, half_vector), 0.1);
}

void main() {
    vec3 to_eye = normalize(u_eye - v_position);
    vec3 geometric_normal = normalize(cross(normalize(dFdx(v_position)), normalize(dFdy(v_position))));
    vec3 normal = dot(v_normal, v_normal) > 1e-8 ? normalize(v_normal) : geometric_normal;
    if (dot(normal, geometric_normal) < -0.2) normal = -normal;

    vec4 texel = vec4(1.0);
    if (u_textured) texel = texture(u_texture, vec2(v_uv.x, 1.0 - v_uv.y));
#ifdef HAS_ALPHA
    if (HAS_ALPHA == 1 && texel.a < 0.5) discard;
#endif
    vec3 albedo = v_albedo * u_color * texel.rgb;
    vec3 sun = sunlight_at(v_position + 1.5 * u_far_texel * normal) * max(dot(normal, u_to_sun), 0.0) * sample_shadow_pcf(normal);
    vec2 visibility = vec2(1.0);
#ifdef HAS_PROBES
    visibility = compute_sphere_shadows(v_position, normal, u_light_sphere);
#endif
    vec3 light = albedo * (sun + visibility.y * compute_ambient_light(normal));
    // An emitter is part of the sphere light, so that does not light it.
    light += albedo * (u_emission == vec3(0.0) ? visibility.x * compute_emitted_light(normal) : -visibility.y * u_light_bounce);

    if (u_material_weights != vec3(0.0)) {
        float fresnel = evaluate_fresnel(saturate(dot(normal, to_eye)), u_roughness);
        vec3 reflected = sample_environment(reflect(-to_eye, normal)) + sun * evaluate_specular(normal, to_eye);
        light = mix(light, albedo * sample_environment(compute_refracted_direction(-to_eye, normal)), u_material_weights.z);
        light = mix(mix(light, albedo * reflected, u_material_weights.y), reflected, u_material_weights.x * fresnel);
    }
    vec3 emission = u_emission;
#ifdef HAS_EMISSION_TEXTURE
    if (u_is_emission_textured) emission *= texture(u_emission_texture, vec2(v_uv.x, 1.0 - v_uv.y)).rgb;
#endif
    light += emission;
    frag_color = vec4(to_screen(light, haze_at(v_position)), u_opacity < 1.0 ? u_opacity : float(LIT_ALPHA));
    if (u_is_unlit) frag_color = vec4(encode_srgb(albedo), u_opacity);
}
