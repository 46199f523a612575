//! Compares small images with the references in `tests/golden`.
//!
//! After an intended change, run the tests with `UPDATE_GOLDEN=1` on llvmpipe, and look at the new images.

use crate::support::{RenderFixture, Workspace, compute_block_error, open_world};
use image::RgbImage;
use std::path::Path;
use sward::gl::DeviceProfile;

const SIZE: [u32; 2] = [160, 90];
/// Drivers place MSAA samples differently, so the images are compared in blocks.
const BLOCK_SIZE: u32 = 2;
/// Out of 255.
const MAX_ERROR: f64 = 0.6;

/// The reference's name, the scene, and its overrides.
const RASTER_CASES: [[&str; 3]; 11] = [
    ["meadow", "meadow", ""],
    ["night", "night", ""],
    ["wheat", "wheat", "grass.range=12"],
    ["line", "curl", "curves.0.style=line curves.0.width=6"],
    ["ribbon", "hair", "curves.0.count=1500 curves.0.width=0.002"],
    ["tube", "curl", ""],
    ["blade", "tuft", ""],
    ["fur", "fur", ""],
    ["solids", "cornell", ""],
    ["normals", "lawn", "render.view=normals"],
    ["lesson", "lesson-9", ""],
];

fn assert_matches_reference(name: &str, image: &RgbImage, may_update: bool) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/golden/{name}.png"));
    if may_update && std::env::var_os("UPDATE_GOLDEN").is_some() {
        image.save(&path).unwrap();
    }
    let error = compute_block_error(image, &image::open(path).unwrap().into_rgb8(), BLOCK_SIZE);

    assert!(error < MAX_ERROR, "{name} differs from its reference by {error}");
}

#[test]
fn rasterised_images_match_under_both_device_profiles() {
    for profile in [DeviceProfile::GPU, DeviceProfile::SOFTWARE] {
        let mut fixture = RenderFixture::with_profile(profile);
        for [name, scene, overrides] in RASTER_CASES {
            let image = fixture.render_world(&open_world(scene, overrides), SIZE);
            assert_matches_reference(name, &image, profile == DeviceProfile::GPU);
        }
    }
}

#[test]
fn traced_image_matches() {
    let workspace = Workspace::new();
    workspace.assert_success("trace tuft --size 160x90 --spp 32 -o traced.png");
    assert_matches_reference("traced", &workspace.read_image("traced.png"), true);
}
