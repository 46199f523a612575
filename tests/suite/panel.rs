//! The inspector, the panel and saving, in a real window.

use crate::support::desktop::{Desktop, wait_until};
use crate::support::{Workspace, compute_block_error, edit_shader, parse_scene, write_file, zip_exact};
use image::RgbImage;

const CURVE: &str = "# My curve\n[render]\nbackground = '#000000'  # night\n\n\
    [camera]\neye = [0, 0, 4]\ntarget = [0, 0, 0]\n\n\
    [[curves]]\npoints = [[-1, 0, 0], [-0.3, 0, 0], [0.3, 0, 0], [1, 0, 0]]\nstyle = 'line'\nwidth = 9\n";
const CONTROL_POINT: [u8; 3] = [255, 90, 200];

fn count_pixels(screen: &RgbImage, color: [u8; 3]) -> usize {
    screen.pixels().filter(|pixel| pixel.0 == color).count()
}

/// Waits for a frame after each step.
fn drag_pointer(desktop: &Desktop, [x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
    for step in
        [format!("mousemove {x} {y}"), "mousedown 1".into(), format!("mousemove {to_x} {to_y}"), "mouseup 1".into()]
    {
        desktop.run_xdotool(&step);
        desktop.query_view();
    }
}

#[test]
fn click_picks_a_blade_and_escape_closes_overlays_before_quitting() {
    let workspace = Workspace::new();
    let desktop = Desktop::open(&workspace, "lesson-6");
    desktop.press_keys("space");
    desktop.run_xdotool("mousemove 420 180 click 1");
    desktop.wait_for_stderr("picked grass");
    desktop.wait_for_frame("its control points", |screen| count_pixels(screen, CONTROL_POINT) > 60);
    desktop.press_keys("Escape");
    desktop.wait_for_frame("no inspector", |screen| count_pixels(screen, CONTROL_POINT) == 0);
    desktop.press_keys("Next");
    desktop.wait_for_stderr("opened lesson-7");
    desktop.quit_program();
}

#[test]
fn dragged_control_point_is_saved_and_comments_are_kept() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("scene.toml"), CURVE);
    let desktop = Desktop::open(&workspace, "scene.toml");
    desktop.press_keys("i");
    desktop.wait_for_stderr("picked curves.0");
    desktop.wait_for_frame("its control points", |screen| count_pixels(screen, CONTROL_POINT) > 30);
    desktop.press_keys("h h");
    // Above the inspector, a metre is 56.7 pixels.
    drag_pointer(&desktop, [263, 159], [263, 102]);
    desktop.press_keys("Escape Escape");
    desktop.wait_for_stderr("unsaved changes");
    desktop.press_keys("ctrl+s");
    desktop.wait_for_stderr("saved scene.toml");
    desktop.quit_program();

    let text = workspace.read_text("scene.toml");
    let moved = parse_scene(&text).unwrap().curves[0].points.as_ref().unwrap()[0];
    assert!(moved.distance([-1.0, 1.0, 0.0].into()) < 0.05, "{moved}");
    assert!(zip_exact(text.lines(), CURVE.lines()).all(|(new, old)| new == old || old.starts_with("points")), "{text}");
    let desktop = Desktop::open(&workspace, "scene.toml");
    desktop.press_keys("b");
    desktop.wait_for_frame("the curve's new start", |screen| screen.get_pixel(233, 113).0 == [255; 3]);
    desktop.press_keys("b");
    desktop.quit_program();
}

#[test]
fn uniform_slider_value_survives_a_reload_and_is_saved() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("scene.toml"), CURVE);
    let desktop = Desktop::open(&workspace, "scene.toml");
    let save_line_color = |color: &str| {
        let main = format!(
            "uniform float blue = 0.0; // 0..1\nvoid original_main();\nvoid main() {{ original_main(); frag_color.rgb = {color}; }}\nvoid original_main"
        );
        write_file(workspace.get_path("glsl/curves/line.frag"), edit_shader("curves/line.frag", "void main", &main));
        desktop.wait_for_stderr("reloaded");
    };
    desktop.press_keys("Tab");
    save_line_color("vec3(1, 0, blue)");
    desktop.wait_for_frame("a red line", |screen| count_pixels(screen, [255, 0, 0]) > 100);
    drag_pointer(&desktop, [450, 197], [630, 197]);
    desktop.wait_for_frame("a magenta line", |screen| count_pixels(screen, [255, 0, 255]) > 100);
    save_line_color("vec3(0, 1, blue)");
    desktop.wait_for_frame("a cyan line", |screen| count_pixels(screen, [0, 255, 255]) > 100);

    let before = desktop.query_view().eye;
    desktop.press_keys("e");
    assert!(desktop.query_view().eye.y > before.y, "the movement keys still work");
    desktop.press_keys("ctrl+s Tab");
    desktop.wait_for_stderr("saved scene.toml");
    desktop.quit_program();
    workspace.assert_success("render scene.toml -o saved.png --size 640x400");
    assert!(count_pixels(&workspace.read_image("saved.png"), [0, 255, 255]) > 100);
}

#[test]
fn saved_scene_reloads_and_an_invalid_edit_is_not_overwritten() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("scene.toml"), CURVE);
    let desktop = Desktop::open(&workspace, "scene.toml");
    desktop.press_keys("k");
    desktop.wait_for_stderr("waypoint 1");
    write_file(workspace.get_path("scene.toml"), CURVE.replace("#000000", "#0000ff"));
    desktop.wait_for_frame("a blue background", |screen| count_pixels(screen, [0, 0, 255]) > 50_000);

    let broken = CURVE.replace("width", "widht");
    write_file(workspace.get_path("scene.toml"), &broken);
    desktop.wait_for_stderr("did you mean `curves.0.width`");
    desktop.press_keys("ctrl+s");
    desktop.wait_for_stderr("not overwritten");
    assert_eq!(workspace.read_text("scene.toml"), broken);

    write_file(workspace.get_path("scene.toml"), CURVE);
    desktop.wait_for_stderr("reloaded scene.toml");
    desktop.press_keys("ctrl+s");
    wait_until("the waypoint to be saved", || parse_scene(&workspace.read_text("scene.toml")).unwrap().waypoints.pop());
    desktop.quit_program();
}

#[test]
fn shaders_are_copied_and_toggled_with_their_originals() {
    let workspace = Workspace::new();
    let desktop = Desktop::open(&workspace, "lesson-2");
    desktop.press_keys("F4 b");
    desktop.wait_for_stderr("copied");
    let name = "lessons/grass/default.frag";
    write_file(
        workspace.get_path("sward-scene-1/glsl").join(name),
        edit_shader(name, "max(v_albedo, 0.0)", "vec3(1, 0, 1)"),
    );
    desktop.wait_for_frame("the edit", |screen| count_pixels(screen, [255, 0, 255]) > 1000);
    desktop.press_keys("o");
    desktop.wait_for_frame("the original", |screen| count_pixels(screen, [255, 0, 255]) == 0);
    desktop.press_keys("b");
    desktop.quit_program();
}

#[test]
fn t_traces_the_view_and_moving_cancels_it() {
    let workspace = Workspace::new();
    let desktop = Desktop::open(&workspace, "cornell");
    desktop.press_keys("b");
    workspace.assert_success("render cornell -o drawn.png --size 640x400");
    let rasterised =
        desktop.wait_for_frame("the image without overlays", |screen| *screen == workspace.read_image("drawn.png"));
    let crop_half = |image: &RgbImage, x| image::imageops::crop_imm(image, x, 0, 310, 400).to_image();
    desktop.press_keys("t");
    desktop.wait_for_stderr("samples per pixel");
    desktop.wait_for_frame("a trace on the right", |screen| {
        crop_half(screen, 0) == crop_half(&rasterised, 0)
            && compute_block_error(&crop_half(screen, 330), &crop_half(&rasterised, 330), 1) > 3.0
    });
    let eye = desktop.query_view().eye;
    desktop.press_keys("w b");
    wait_until("the camera to move", || (desktop.query_view().eye != eye).then_some(()));
    // If the trace were still open, this would only close it.
    desktop.quit_program();
}

#[test]
fn typed_shader_runs_survives_a_kill_and_pastes_from_the_clipboard() {
    let workspace = Workspace::new();
    let shader = "#version 330 core\nout vec4 color;\nvoid main() { color = vec4(1, 0, 0, 1); }\n";
    write_file(workspace.get_path("a.frag"), shader);
    let desktop = Desktop::open(&workspace, "a.frag");
    desktop.press_keys("l");
    desktop.query_view();
    // The letters must not act as shortcuts.
    desktop.run_xdotool("mousemove 200 250 click 1 sleep 0.3 key Up End Left type --delay 30 color.b=1;");
    desktop.wait_for_frame("the typed colour", |screen| count_pixels(screen, [255, 0, 255]) > 1000);
    desktop.press_keys("shift+Left shift+Left shift+Left shift+Left ctrl+c");
    desktop.run_xdotool("sleep 0.3 key Right type --delay 30 color.g");
    desktop.press_keys("ctrl+v Left Left Left BackSpace");
    desktop.wait_for_frame("the pasted colour", |screen| count_pixels(screen, [255; 3]) > 5000);
    desktop.press_keys("ctrl+p");
    desktop.wait_for_stderr("saved sward-0001.png");
    assert_eq!(workspace.read_image("sward-0001.png").get_pixel(3, 300).0, [28, 30, 34], "it has the editor");
    desktop.kill_program("KILL");
    assert_eq!(workspace.read_text("a.frag"), shader);

    let desktop = Desktop::open(&workspace, "a.frag");
    desktop.wait_for_stderr("Ctrl+R restores");
    desktop.press_keys("ctrl+r");
    desktop.wait_for_frame("the restored colour", |screen| count_pixels(screen, [255; 3]) > 5000);
    desktop.press_keys("ctrl+s");
    desktop.wait_for_stderr("saved");
    desktop.press_keys("Escape");
    desktop.quit_program();
    assert_eq!(workspace.read_text("a.frag"), shader.replace("}", "color.b=1;color.g=1;}"));
}

#[test]
fn with_everything_closed_the_window_is_only_the_image() {
    let workspace = Workspace::new();
    workspace.assert_success("render cornell -o drawn.png --size 640x400");
    let desktop = Desktop::open(&workspace, "cornell");
    desktop.press_keys("h l Tab");
    desktop.wait_for_frame("the docks", |screen| count_pixels(screen, [28, 30, 34]) > 80_000);
    desktop.press_keys("h Escape Escape");
    desktop.wait_for_frame("the image", |screen| *screen == workspace.read_image("drawn.png"));
    desktop.quit_program();
}
