#version 330 core
// In: nothing but the particle's index.
// Out: its position now. No state is kept: particles drift through a cube that repeats, and each is drawn in the copy
// of that cube which is around the eye.

#include "air/particle.glsl"
#include "common/random.glsl"
#include "common/terrain.glsl"
#include "common/wind.glsl"

uniform float u_particle_range;  // half the cube's side
uniform vec3 u_particle_drift, u_particle_eye;  // as fractions of that side
uniform uint u_particle_seed;
uniform float u_water_level;

out vec4 g_random;
out float g_fade;

// The lowest height above the ground, and the thickness of the layer, for each shape but rain.
const vec2 LAYERS[3] = vec2[](vec2(0.4, 3.5), vec2(0.2, 7.0), vec2(0.5, 1.4));

void main() {
    uint bits = hash(uint(gl_VertexID) + (u_particle_seed << 24));
    g_random = random4(hash(bits + 2u));
    // Whole multiples of the drift repeat when it does.
    vec3 fractions = vec3(random2(bits), random2(hash(bits)).x) + floor(5.0 + 3.0 * g_random.x) * u_particle_drift;
    vec3 offset = fract(fractions - u_particle_eye + 0.5) - 0.5, position = u_detail_eye + 2.0 * u_particle_range * offset;
    g_fade = 1.0;
    if (u_particle_shape != SHAPE_RAIN) {
        position += 0.25 * sin(floor(1.0 + 4.0 * g_random.yzw) * u_flutter_phase + TAU * g_random.wxy) * vec3(1.0, 0.0, 1.0);
        vec2 layer = LAYERS[u_particle_shape];
        float height = fract(fractions.y * ceil(2.0 * u_particle_range / layer.y));
        position.y = max(ground_at(position.xz).position.y, u_water_level) + layer.x + layer.y * height + 0.1 * sin(5.0 * u_flutter_phase + TAU * g_random.z);
        g_fade = saturate(10.0 * min(height, 1.0 - height));
    }
    float eye_distance = distance(position, u_detail_eye);
    g_fade *= saturate(4.0 - 4.0 * eye_distance / u_particle_range) * saturate(eye_distance - 0.7);
    gl_Position = vec4(position, 1.0);
}
