// Values that the host also depends on, generated from src/render/constants.rs.
// The prefix keeps them from colliding with names in your own shaders.

const int HOST_KNOT_SPAN = 1;
const int HOST_KNOT_CORNER = 2;
const int HOST_KNOT_ROOT = 4;
const int HOST_KNOT_TIP = 8;
const int HOST_MAX_SPAN_SEGMENTS = 64;
const int HOST_CLOUD_SLICE_COUNT = 14;
const int HOST_TEXELS_PER_STROKE = 4;
const int HOST_STROKES_PER_ROW = 256;
const int HOST_VIEW_SHADED = 0;
const int HOST_VIEW_WIREFRAME = 1;
const int HOST_VIEW_NORMALS = 2;
const int HOST_VIEW_DETAIL = 3;
const int HOST_VIEW_WIND = 4;
const float HOST_MIN_RING_SPACING = 0.3;
const float HOST_RING_GROWTH = 0.06;
const float HOST_CLOUD_CURVATURE = 0.12;
const float HOST_CLOUD_FADE_HEIGHT = 0.16;
const float HOST_CLOUD_SKY_FRACTION = 0.25;
const float HOST_SUN_DISC_RADIUS = 0.012;
const float HOST_MOON_RADIUS = 0.02;
const float HOST_STAR_CELL_COUNT = 64.0;
