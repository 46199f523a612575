#version 330 core
// In: nothing, so it fits any shader. It replaces view.frag where the inputs of that are missing.
// Out: a colour in one of the views of `render.view`. The normal is that of the triangle, from the depth buffer's slope.

#include "common/constants.glsl"
#include "common/view.glsl"

out vec4 frag_color;

void main() {
    vec4 local = inverse(u_clip_from_local) * vec4(2.0 * gl_FragCoord.xyz / vec3(u_viewport_px, 1.0) - 1.0, 1.0);
    vec3 position = local.xyz / local.w;
    vec3 normal = direction_or(cross(normalize(dFdx(position)), normalize(dFdy(position))), UP);
    vec3 color = VIEW == HOST_VIEW_WIREFRAME ? vec3(0.02)
        : VIEW == HOST_VIEW_NORMALS ? 0.5 + 0.5 * normal
        : vec3(0.18 + 0.12 * abs(normal.y));
    frag_color = vec4(color, 1.0);
}
