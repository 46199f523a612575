//! Real keys and real saves, under Xvfb.

use crate::support::desktop::{Desktop, View, wait_until};
use crate::support::{Workspace, compute_block_error, edit_shader, read_embedded_shader, write_file};
use glam::DVec3;
use image::RgbImage;

const LIGHT_SCENE: &str = "render = { samples = 1, shadows = false }\nterrain.relief = 0\ngrass.density = 40\n[wind]";
const FRAG: &str = "grass/blade.frag";

fn create_workspace() -> Workspace {
    let workspace = Workspace::new();
    write_file(workspace.get_path("scene.toml"), LIGHT_SCENE);
    workspace
}

fn compute_color_fraction(screen: &RgbImage, color: [u8; 3]) -> f64 {
    screen.pixels().filter(|pixel| pixel.0 == color).count() as f64 / screen.pixels().len() as f64
}

fn create_tinted_shader(color: &str) -> String {
    edit_shader(FRAG, "frag_color = vec4(color", &format!("frag_color = vec4({color} + 0.0 * color"))
}

fn has_error_card(screen: &RgbImage) -> bool {
    compute_color_fraction(screen, [96, 14, 14]) > 0.02
}

#[test]
fn keyboard_and_mouse_move_the_camera() {
    let workspace = create_workspace();
    let desktop = Desktop::open(&workspace, "scene.toml");
    for (key, direction) in
        [("w", -DVec3::Z), ("s", DVec3::Z), ("a", -DVec3::X), ("d", DVec3::X), ("e", DVec3::Y), ("q", -DVec3::Y)]
    {
        let before = desktop.query_view().eye;
        desktop.run_xdotool(&format!("keydown {key} sleep 0.1 keyup {key}"));
        assert!((desktop.query_view().eye - before).normalize().dot(direction) > 0.99, "{key}");
    }
    let drag = "mousemove 400 200 mousedown 1 mousemove 450 200 mousemove 500 200 mouseup 1";
    for (input, expected) in [
        ("key Left", -DVec3::X),
        ("key Right", DVec3::X),
        ("key Up", DVec3::Y),
        ("key Down", -DVec3::Y),
        (drag, DVec3::X),
    ] {
        let before = desktop.query_view().forward;
        desktop.run_xdotool(input);
        assert!((desktop.query_view().forward - before).normalize().dot(expected) > 0.7, "{input}");
    }

    // Uses simulation time, so that the machine's speed does not matter.
    let measure_speed = || {
        let start = desktop.query_view();
        let end =
            wait_until("time to pass", || Some(desktop.query_view()).filter(|view| view.seconds > start.seconds + 0.3));
        start.eye.distance(end.eye) / (end.seconds - start.seconds)
    };
    desktop.run_xdotool("keydown w");
    assert!((measure_speed() - 3.0).abs() < 0.1);
    desktop.run_xdotool("keydown shift");
    assert!((measure_speed() - 24.0).abs() < 0.5);
    desktop.run_xdotool("keyup w keydown q sleep 0.5 keyup q keyup shift");
    assert!((0.05..0.2).contains(&desktop.query_view().eye.y));
    desktop.quit_program();
}

#[test]
fn keys_pause_change_settings_and_take_screenshots() {
    let workspace = create_workspace();
    write_file(workspace.get_path("sward-0001.png"), "not to be overwritten");
    let desktop = Desktop::open(&workspace, "scene.toml");
    assert!(desktop.query_view().seconds < desktop.query_view().seconds);
    desktop.press_keys("space");
    let seconds = desktop.query_view().seconds;
    assert_eq!(desktop.query_view().seconds, seconds);

    desktop.press_keys("equal g bracketright p");
    for expected in
        ["grass.height = [0.46, 0.805]", "grass.color = \"#9c9440\"", "wind.speed = 4", "saved sward-0002.png"]
    {
        desktop.wait_for_stderr(expected);
    }
    // The gusts have stayed where they were, though the wind's speed has changed.
    workspace.assert_success(&format!("render scene.toml -o same.png --size 640x400 --time {seconds} --set grass.height=[0.46,0.805] --set grass.color=#9c9440"));
    let screenshot = workspace.read_image("sward-0002.png");
    assert!(compute_block_error(&screenshot, &workspace.read_image("same.png"), 8) < 0.5);

    assert!(compute_block_error(&desktop.read_screen(), &screenshot, 8) > 3.0, "the hint is on screen");
    desktop.press_keys("h h");
    desktop.wait_for_frame("the image without overlays", |screen| *screen == screenshot);
    desktop.quit_program();
}

#[test]
fn saved_shaders_reload_and_an_error_keeps_the_last_valid_ones() {
    let workspace = create_workspace();
    let desktop = Desktop::open(&workspace, "scene.toml");
    desktop.press_keys("w space");
    let view = desktop.query_view();

    // The shader directory does not exist until now.
    let path = workspace.get_path("glsl").join(FRAG);
    write_file(&path, create_tinted_shader("vec3(9, 0, 9)"));
    desktop.wait_for_stderr("reloaded");
    desktop.wait_for_frame("magenta grass", |screen| compute_color_fraction(screen, [255, 0, 255]) > 0.1);

    let broken = create_tinted_shader("vec3(nonsense)");
    let line = 1 + broken.lines().position(|line| line.contains("nonsense")).unwrap();
    write_file(&path, broken);
    desktop.wait_for_stderr(&format!("glsl/grass/blade.frag:{line}: "));
    desktop.wait_for_stderr("frag_color = vec4(vec3(nonsense)");
    desktop.wait_for_frame("the error over magenta grass", |screen| {
        has_error_card(screen) && compute_color_fraction(screen, [255, 0, 255]) > 0.05
    });

    // As vim saves, and naming an include that is written afterwards.
    write_file(
        workspace.get_path("swap"),
        create_tinted_shader("TINT").replace("#include", "#include \"tint.glsl\"\n#include"),
    );
    std::fs::rename(workspace.get_path("swap"), &path).unwrap();
    desktop.wait_for_stderr("cannot find `tint.glsl`");
    for (tint, color) in [("0, 9, 9", [0, 255, 255]), ("0, 0, 9", [0, 0, 255])] {
        write_file(workspace.get_path("glsl/tint.glsl"), format!("const vec3 TINT = vec3({tint});"));
        desktop.wait_for_stderr("reloaded tint.glsl");
        desktop.wait_for_frame("the include's colour", |screen| {
            compute_color_fraction(screen, color) > 0.1 && !has_error_card(screen)
        });
    }
    assert_eq!(desktop.query_view(), view, "the camera and the paused time are as they were");

    write_file(workspace.get_path("glsl/grass/blade.geom"), edit_shader("grass/blade.geom", "= MAX_VERTICES", "= 200"));
    assert!(desktop.wait_for_stderr("minimum limits").starts_with("warning: glsl/grass/blade.geom:"));
    desktop.quit_program();
}

#[test]
fn window_opens_with_a_shader_error_and_recovers() {
    let workspace = create_workspace();
    write_file(workspace.get_path("glsl").join(FRAG), create_tinted_shader("oops"));
    let desktop = Desktop::open(&workspace, "scene.toml");
    desktop.wait_for_stderr("blade.frag:");
    desktop.wait_for_frame("the error", has_error_card);
    write_file(workspace.get_path("glsl").join(FRAG), read_embedded_shader(FRAG));
    desktop.wait_for_stderr("reloaded");
    desktop
        .wait_for_frame("the field", |screen| !has_error_card(screen) && compute_color_fraction(screen, [0; 3]) < 0.01);
    desktop.quit_program();
}

#[test]
fn window_handles_resize_unmap_and_focus_loss_at_scale_factor_2() {
    let workspace = create_workspace();
    let desktop = Desktop::open_with_environment(
        &workspace,
        "scene.toml --size 200x150",
        [640, 400],
        &[("WINIT_X11_SCALE_FACTOR", "2")],
    );
    let wait_for_size = |width: u32, height: u32| {
        let is_drawn = move |screen: &RgbImage, x, y| screen.get_pixel(x, y).0 != [0; 3];
        desktop.wait_for_frame("a full window", |screen| {
            is_drawn(screen, width - 1, height - 1) && !is_drawn(screen, width, height)
        });
    };
    wait_for_size(400, 300);
    for (width, height) in [(1, 1), (620, 380)] {
        desktop.run_window_command("windowsize --sync", &format!("{width} {height}"));
        wait_for_size(width, height);
    }

    // The release of this key goes elsewhere.
    desktop.run_xdotool("keydown w sleep 0.1");
    desktop.run_window_command("windowunmap --sync", "");
    desktop.run_xdotool("keyup w");
    desktop.run_window_command("windowmap --sync", "");
    desktop.run_window_command("windowfocus --sync", "");
    wait_for_size(620, 380);
    let eye = desktop.query_view().eye;
    assert!(eye.z < 0.0 && desktop.query_view().eye == eye);
    desktop.quit_program();
}

#[test]
fn model_is_orbited_zoomed_and_restyled_and_n_opens_the_next_scene() {
    let workspace = Workspace::new();
    let desktop = Desktop::open(&workspace, "curl");
    let pivot = crate::support::open_world("curl", "").find_orbit_pivot().unwrap();
    let before = desktop.query_view().eye;
    desktop.run_xdotool("mousemove 400 200 mousedown 1 mousemove 450 200 mousemove 500 200 mouseup 1");
    let View { eye: after, forward, .. } = desktop.query_view();
    assert!(after.distance(before) > 1.0 && (after + forward * before.distance(pivot)).distance(pivot) < 0.01);
    desktop.run_xdotool("click 4");
    assert!(desktop.query_view().eye.distance(pivot) < 0.9 * after.distance(pivot));

    desktop.press_keys("h v v");
    desktop.wait_for_stderr("curves.0.style = \"line\"");
    desktop.wait_for_frame("an unlit line", |screen| {
        screen.pixels().filter(|pixel| pixel[0].abs_diff(0xd9) < 2 && pixel[2].abs_diff(0x3b) < 2).count() > 2000
    });
    desktop.press_keys("n");
    desktop.wait_for_stderr("opened curves");
    desktop.quit_program();
}
