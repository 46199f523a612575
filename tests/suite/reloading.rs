//! The effect of an edit on the running programs. `src/app/project/watcher.rs` tests how edits are detected.

use crate::support::{RenderFixture, compute_block_error, edit_shader, open_world, read_embedded_shader};
use glam::UVec2;
use image::RgbImage;
use sward::diagnostic::Diagnostics;
use sward::render::FrameParameters;
use sward::shaders::{FileState, LiveNumbers};

const FIELD: &str = "render = { samples = 1, shadows = false }\n[terrain]\n[grass]\n[wind]";
const FIELD_SIZE: UVec2 = UVec2::new(160, 90);

fn render_field(fixture: &mut RenderFixture, overrides: &str) -> RgbImage {
    let world = open_world(FIELD, overrides);
    fixture.render_despite_errors(&world, &FrameParameters::from_time(&world, FIELD_SIZE, 1.0))
}

fn save_shader(fixture: &mut RenderFixture, name: &str, text: String) -> Result<(), Diagnostics> {
    fixture.renderer.programs.reload_files([(name.into(), FileState::Text(text))].into())
}

#[test]
fn programs_that_share_an_include_swap_atomically() {
    let mut fixture = RenderFixture::new();
    let original = render_field(&mut fixture, "");
    // The grass and the ground accept this edit. The sky has a constant of the same name, and does not.
    let dimmed = edit_shader("common/sky.glsl", "light * u_exposure", "light * 0.2");
    let errors =
        save_shader(&mut fixture, "common/sky.glsl", dimmed.clone() + "const float GLARE_RADIUS = 1.0;").unwrap_err();
    assert!(errors.0[0].path.ends_with("sky.frag"), "{errors}");
    assert!(render_field(&mut fixture, "") == original);

    // A variant that is first requested now also comes from the last valid files.
    assert!(compute_block_error(&render_field(&mut fixture, "render.shadows=true"), &original, 16) < 5.0);
    save_shader(&mut fixture, "common/sky.glsl", dimmed).unwrap();
    assert!(compute_block_error(&render_field(&mut fixture, ""), &original, 16) > 30.0);
}

#[test]
fn error_in_an_include_names_that_file_and_line() {
    let mut fixture = RenderFixture::new();
    render_field(&mut fixture, "");
    let text = edit_shader("common/bezier.glsl", "float polygon = ", "float polygon = missing + ");
    let line = 1 + text.lines().position(|line| line.contains("missing")).unwrap();
    let message = save_shader(&mut fixture, "common/bezier.glsl", text).unwrap_err().to_string().replace('\\', "/");
    assert!(message.starts_with(&format!("mine/common/bezier.glsl:{line}: ")), "{message}");
    assert!(message.contains("| float polygon = missing + "), "{message}");
}

#[test]
fn uniform_is_set_again_after_being_optimised_out() {
    let mut fixture = RenderFixture::new();
    let original = render_field(&mut fixture, "");
    let constant =
        edit_shader("common/wind.glsl", "uniform float u_wind_strength;", "const float u_wind_strength = 0.0;");
    save_shader(&mut fixture, "common/wind.glsl", constant).unwrap();
    assert!(render_field(&mut fixture, "") != original);
    save_shader(&mut fixture, "common/wind.glsl", read_embedded_shader("common/wind.glsl")).unwrap();
    assert!(render_field(&mut fixture, "") == original);
}

#[test]
fn wrong_input_primitive_is_an_error() {
    let mut fixture = RenderFixture::new();
    render_field(&mut fixture, "");
    let text = edit_shader("grass/blade.geom", "layout(points)", "layout(lines)");
    let errors = save_shader(&mut fixture, "grass/blade.geom", text).unwrap_err();
    assert!(errors.to_string().contains("`layout(points) in;`") && errors.0[0].line.is_some(), "{errors}");
}

#[test]
fn edit_links_only_the_programs_whose_code_it_changes() {
    let mut fixture = RenderFixture::new();
    fixture.renderer.programs.live_numbers = LiveNumbers::OnDemand;
    let original = render_field(&mut fixture, "");
    let world = open_world(FIELD, "");
    fixture.renderer.prepare_standby_programs(&world, &FrameParameters::from_time(&world, FIELD_SIZE, 1.0));
    fixture.renderer.finish_preparation();
    // On a GPU, the grass has a program for each level of detail.
    let grass_program_count = if fixture.renderer.profile.has_per_lod_programs { 5 } else { 1 };
    for (name, pattern, replacement, links_per_program, changes_image) in [
        ("grass/blade.geom", "void main", "// A comment.\n\n  void  main", 0, false),
        ("common/wind.glsl", "const float MIN_GUST", "float unused() { return 1.0; }\nconst float MIN_GUST", 0, false),
        ("grass/blade.geom", "= 0.5 * drawn_width", "= 1.75 * drawn_width", 0, true),
        ("common/wind.glsl", "WIND_BEND = 4.2", "WIND_BEND = 40.", 0, true),
        ("grass/blade.geom", "(1.0 - t * t)", "(1.0 - t * t * t * t)", 1, true),
        // The first change to a number in new code links its live variant, and later ones use that.
        ("grass/blade.frag", "vec4(color,", "vec4(color.bgr * 0.9,", 1, true),
        ("grass/blade.frag", "vec4(color,", "vec4(color.bgr * 0.8,", 1, true),
        ("grass/blade.frag", "vec4(color,", "vec4(color.bgr * 0.7,", 0, true),
    ] {
        let text = edit_shader(name, pattern, replacement);
        let (link_count, _) = fixture.renderer.programs.count_compilations();
        save_shader(&mut fixture, name, text.clone()).unwrap();
        let image = render_field(&mut fixture, "");
        let expected_link_count = links_per_program * grass_program_count;
        assert_eq!(fixture.renderer.programs.count_compilations().0 - link_count, expected_link_count, "{replacement}");
        assert_eq!(image != original, changes_image, "{replacement}");
        // A thread has only one current context.
        let render_after_restart = move || render_field(&mut RenderFixture::with_shaders(&[(name, &text)]), "");
        let expected = std::thread::spawn(render_after_restart).join().unwrap();
        assert!(compute_block_error(&image, &expected, 4) < 0.1, "{replacement}");
        save_shader(&mut fixture, name, read_embedded_shader(name)).unwrap();
        assert!(render_field(&mut fixture, "") == original, "{replacement}");
    }
}
