// Where and when the frame is seen.
//
// Positions are in *local* space: world space less an origin that follows the camera in steps. A float has
// seven digits, so 100 km from the world's origin it could not tell one edge of a blade from the other.

uniform mat4 u_clip_from_local;
uniform vec3 u_eye;
uniform vec2 u_viewport_px;
uniform float u_focal_px;  // how many pixels a metre covers, a metre away

// The camera that chooses detail. Shapes depend on this one alone, so that the sun sees the same blades as the eye.
uniform mat4 u_detail_clip_from_local;
uniform vec3 u_detail_eye;
uniform vec3 u_detail_right, u_detail_up;

// For your own experiments. Both lose precision as they grow, so the built-in shaders use neither.
uniform vec3 u_origin;  // world = u_origin + local
uniform float u_time;   // seconds

const vec3 UP = vec3(0.0, 1.0, 0.0);
const float TAU = 6.28318531;

float saturate(float x) { return clamp(x, 0.0, 1.0); }

// normalize(), for a vector that may have no length.
vec3 direction_or(vec3 v, vec3 fallback) { return dot(v, v) > 1e-30 ? normalize(v) : fallback; }

// The length on screen of a short step from a point.
float length_px(vec3 point, vec3 offset) {
    vec4 at = u_detail_clip_from_local * vec4(point, 1.0);
    vec4 along = u_detail_clip_from_local * vec4(offset, 0.0);
    return length((along.xy * at.w - at.xy * along.w) * 0.5 * u_viewport_px) / (at.w * at.w);
}

// The width of a pixel at a point, in metres. It is negative behind the eye.
float pixel_size(vec3 point) {
    return (u_detail_clip_from_local * vec4(point, 1.0)).w / u_focal_px;
}

// A curve stays inside its control points, so it is out of view if all four are beyond one edge. Two would not do.
bool out_of_view(vec3 origin, mat4x3 points, float margin) {
#if CAPTURE || INSPECT
    return false;
#else
    mat4 rows = transpose(u_clip_from_local);
    mat4 edges = mat4(rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1]);
    vec4 inside = vec4(-1e30);
    for (int i = 0; i < 4; i++) inside = max(inside, vec4(origin + points[i], 1.0) * edges);
    return any(lessThan(inside, vec4(-margin * max(length(edges[0].xyz), length(edges[2].xyz)))));
#endif
}
