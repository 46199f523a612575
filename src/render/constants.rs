//! Generates `glsl/common/constants.glsl`, which holds the values that both Rust and GLSL depend on.

use super::passes::{STROKE_TEXTURE_WIDTH, TEXELS_PER_STROKE};
use crate::scene::{MAX_SPAN_SEGMENTS, ViewMode};
use crate::shading::{Clouds, MOON_RADIUS, STAR_CELL_COUNT, SUN_DISC_RADIUS};
use crate::world::curves::knot_flags;
use crate::world::terrain::rings::{MIN_RING_SPACING, RING_GROWTH};
use strum::VariantArray;

/// Returns the expected contents of `glsl/common/constants.glsl`.
#[cfg_attr(not(test), expect(dead_code, reason = "the file is checked in, and a test compares it"))]
fn generate_glsl_constants() -> String {
    let mut integers = vec![
        ("KNOT_SPAN".into(), knot_flags::SPAN),
        ("KNOT_CORNER".into(), knot_flags::CORNER),
        ("KNOT_ROOT".into(), knot_flags::ROOT),
        ("KNOT_TIP".into(), knot_flags::TIP),
        ("MAX_SPAN_SEGMENTS".into(), MAX_SPAN_SEGMENTS),
        ("CLOUD_SLICE_COUNT".into(), Clouds::SLICE_COUNT),
        ("TEXELS_PER_STROKE".into(), TEXELS_PER_STROKE as u32),
        ("STROKES_PER_ROW".into(), (STROKE_TEXTURE_WIDTH / TEXELS_PER_STROKE) as u32),
    ];
    let format_view = |&view: &ViewMode| (format!("VIEW_{}", <&str>::from(view).to_uppercase()), view as u32);
    integers.extend(ViewMode::VARIANTS.iter().map(format_view));
    let floats = [
        ("MIN_RING_SPACING", MIN_RING_SPACING),
        ("RING_GROWTH", RING_GROWTH),
        ("CLOUD_CURVATURE", Clouds::CURVATURE),
        ("CLOUD_FADE_HEIGHT", Clouds::FADE_HEIGHT as f32),
        ("CLOUD_SKY_FRACTION", Clouds::SKY_FRACTION),
        ("SUN_DISC_RADIUS", SUN_DISC_RADIUS),
        ("MOON_RADIUS", MOON_RADIUS),
        ("STAR_CELL_COUNT", STAR_CELL_COUNT),
    ];

    let mut text = String::from(
        "// Values that the host also depends on, generated from src/render/constants.rs.\n\
         // The prefix keeps them from colliding with names in your own shaders.\n\n",
    );
    for (name, value) in integers {
        text += &format!("const int HOST_{name} = {value};\n");
    }
    for (name, value) in floats {
        text += &format!("const float HOST_{name} = {value:?};\n");
    }
    text
}

#[test]
fn constants_file_is_current() {
    let expected = generate_glsl_constants();
    let actual = crate::shaders::get_embedded_source("common/constants.glsl").unwrap().replace("\r\n", "\n");
    assert!(actual == expected, "replace glsl/common/constants.glsl with:\n{expected}");
}
