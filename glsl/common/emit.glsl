// The output of a geometry shader. Each vertex passed to emit_vertex() is drawn, casts shadows and can be captured.

#include "common/view.glsl"

out vec3 v_position;  // local space
out vec3 v_normal;
out vec2 v_uv;
out vec3 v_albedo;  // linear, and unlit

// Set this, and the LOD debug view shows it.
float emitted_segments = 0.0;
#if VIEW
flat out float v_segments;
#endif

#if CAPTURE
flat out int v_source;  // which input primitive it came from
uniform bool u_captures_roots;  // an export draws again with this set, to give each vertex the root of its plant
#endif

// Tells an export where the plant or strand starts. Without it, that is the first input vertex.
vec4 emitted_root = vec4(0.0);
void show_root(vec3 position) { emitted_root = vec4(position, 1.0); }

// Every output is undefined again after EmitVertex(), so each vertex writes them all.
void emit_vertex(vec3 position, vec3 normal, vec2 uv, vec3 albedo) {
    gl_Position = u_clip_from_local * vec4(position, 1.0);
    v_position = position;
    v_normal = normal;
    v_uv = uv;
    v_albedo = albedo;
#if VIEW
    v_segments = emitted_segments;
#endif
#if CAPTURE
    v_source = gl_PrimitiveIDIn;
    if (u_captures_roots) v_position = emitted_root.w == 1.0 ? emitted_root.xyz : gl_in[0].gl_Position.xyz;
#endif
#ifdef LIGHT_VERTEX
    LIGHT_VERTEX(position, normal, uv, albedo);
#endif
    EmitVertex();
}

// Shows a control point in the inspector. It draws nothing.
void show_control_point(vec3 position) {
#if INSPECT == 1
    sward_log(position);  // the inspector defines this
#endif
}

// Tells the inspector and the LOD debug view about a curve. Its points are measured from `origin`.
void show_curve(vec3 origin, mat4x3 points, float segments) {
    for (int i = 0; i < 4; i++) show_control_point(origin + points[i]);
    emitted_segments = segments;
}
