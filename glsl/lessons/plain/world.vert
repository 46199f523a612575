#version 330 core
// Takes each vertex to world space, and leaves the projection to the geometry shader.
// The names are conventional ones, so Sward binds them: `sward bindings` lists the others.

in vec3 aPosition;
in vec3 aNormal;
in vec3 aColor;

uniform mat4 model;

out vec3 vNormal;
out vec3 vColor;

void main() {
    gl_Position = model * vec4(aPosition, 1.0);
    vNormal = normalize(mat3(model) * aNormal);
    vColor = aColor;
}
