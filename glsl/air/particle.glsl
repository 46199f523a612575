// What the stages of a particle share.

const int SHAPE_SEED = 0, SHAPE_LEAF = 1, SHAPE_FIREFLY = 2, SHAPE_RAIN = 3;

uniform int u_particle_shape;
uniform vec3 u_particle_color;
