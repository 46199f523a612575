//! The window loses no edit, however it ends and whatever the shaders do.

use crate::support::desktop::{Desktop, wait_until};
use crate::support::{Workspace, edit_shader, parse_scene, write_file};
use image::RgbImage;

const SCENE: &str = "[[spheres]]\n[[waypoints]]\neye = [0, 1, 5]\n";
const DEFAULT_FRAG: &str = "lessons/grass/default.frag";

fn count_pixels(screen: &RgbImage, color: [u8; 3]) -> usize {
    screen.pixels().filter(|pixel| pixel.0 == color).count()
}

fn create_solid_shader(color: &str) -> String {
    edit_shader(DEFAULT_FRAG, "max(v_albedo, 0.0)", color)
}

#[test]
fn unsaved_changes_are_offered_after_any_exit() {
    let workspace = Workspace::new();
    for exit in ["Escape", "ctrl+q", "INT", "TERM", "KILL"] {
        write_file(workspace.get_path("s.toml"), SCENE);
        let desktop = Desktop::open(&workspace, "s.toml");
        desktop.press_keys("k");
        desktop.wait_for_stderr("waypoint 2");
        if exit.contains(char::is_lowercase) {
            desktop.press_keys(exit);
            desktop.wait_for_stderr("unsaved changes");
            desktop.quit_program();
        } else {
            desktop.kill_program(exit);
        }

        let desktop = Desktop::open(&workspace, "curl");
        desktop.wait_for_stderr("s.toml were kept");
        desktop.press_keys("ctrl+r ctrl+s");
        desktop.wait_for_stderr("saved /");
        desktop.press_keys("ctrl+r");
        desktop.wait_for_stderr("no unsaved changes");
        desktop.quit_program();
        assert_eq!(parse_scene(&workspace.read_text("s.toml")).unwrap().waypoints.len(), 2, "{exit}");
    }
}

#[test]
fn changes_survive_another_scene_and_conflicting_edits() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("s.toml"), SCENE);
    let desktop = Desktop::open(&workspace, "s.toml");
    desktop.press_keys("bracketright k");
    desktop.wait_for_stderr("waypoint 2");
    write_file(workspace.get_path("s.toml"), format!("wind.speed = 9\n{SCENE}[[waypoints]]\neye = [7, 7, 7]\n"));
    desktop.wait_for_stderr("were kept");
    desktop.press_keys("ctrl+r n n");
    desktop.wait_for_stderr("opened");
    desktop.press_keys("ctrl+r ctrl+s");
    desktop.wait_for_stderr("saved /");
    desktop.quit_program();
    let text = workspace.read_text("s.toml");
    assert!(
        parse_scene(&text).unwrap().waypoints.len() == 3 && text.contains("[7, 7, 7]") && text.contains("speed = 4"),
        "{text}"
    );
}

#[test]
fn saving_keeps_comments_and_legacy_bytes() {
    let workspace = Workspace::from_case("save-loses-comments");
    let original = workspace.read_bytes("camera.toml");
    let desktop = Desktop::open(&workspace, "camera.toml");
    desktop.press_keys("Left");
    let view = desktop.query_view();
    desktop.press_keys("ctrl+s");
    desktop.wait_for_stderr("saved");
    desktop.quit_program();
    let remove_numbers =
        |bytes: &[u8]| Vec::from_iter(bytes.iter().copied().filter(|byte| !b"0123456789.-".contains(byte)));
    assert_eq!(remove_numbers(&workspace.read_bytes("camera.toml")), remove_numbers(&original));
    assert!(Desktop::open(&workspace, "camera.toml").query_view().eye.distance(view.eye) < 1e-3 && view.eye.x != 0.0);
}

#[test]
fn copied_shaders_belong_to_a_new_project_and_keep_reloading_after_a_save() {
    let workspace = Workspace::new();
    let desktop = Desktop::open(&workspace, "lesson-1");
    desktop.press_keys("F4");
    desktop.wait_for_stderr("copied");
    for color in ["vec3(1, 0, 1)", "vec3(0, 1, 1)"] {
        write_file(workspace.get_path("sward-scene-1/glsl").join(DEFAULT_FRAG), create_solid_shader(color));
        desktop.wait_for_stderr("reloaded lessons");
        desktop.press_keys("o ctrl+s o");
        desktop.wait_for_stderr("saved");
        assert_eq!(workspace.read_text(&format!("sward-scene-1/glsl/{DEFAULT_FRAG}")), create_solid_shader(color));
    }
    desktop.quit_program();
}

#[test]
fn window_survives_infinite_loops_and_mixed_samplers() {
    let workspace = Workspace::new();
    let path = workspace.get_path("glsl").join(DEFAULT_FRAG);
    write_file(&path, create_solid_shader("vec3(1, 0, 1)"));
    let desktop = Desktop::open(&workspace, "blank");
    desktop.wait_for_frame("magenta blades", |screen| count_pixels(screen, [255, 0, 255]) > 500);

    let infinite_loop = "void main() { float t = 0.0; while (t < 1.0 + v_albedo.x) t = sin(t + v_albedo.y);";
    write_file(&path, create_solid_shader("vec3(t)").replace("void main() {", infinite_loop));
    desktop.wait_for_stderr("this loop does not end");
    desktop.wait_for_frame("the error over the last valid shader", |screen| {
        count_pixels(screen, [96, 14, 14]) > 5000 && count_pixels(screen, [255, 0, 255]) > 500
    });

    let color = "texture(flat_map, v_albedo.xy).rgb + texture(cube, v_albedo).rgb + texture(volume, v_albedo).rgb";
    let samplers = "uniform sampler2D flat_map; uniform samplerCube cube; uniform sampler3D volume;\nvoid main";
    write_file(&path, create_solid_shader(color).replace("void main", samplers));
    desktop.wait_for_stderr("nothing sets the uniform");
    desktop.run_window_command("windowsize --sync", "500 300");
    desktop.query_view();
    desktop.press_keys("F9");
    desktop.wait_for_stderr("no error");
    desktop.quit_program();
}

#[test]
fn no_frame_lacks_an_object_while_shaders_reload() {
    let workspace = Workspace::new();
    let scene = "camera = { eye = [0, 1.6, 0], target = [0, 1, -4] }\nterrain.relief = 0\ngrass = { range = 15, density = 30 }\n\
        spheres = [{ center = [0, 1.3, -4], color = '#ff0000', emission = 1 }]";
    write_file(workspace.get_path("s.toml"), scene);
    let desktop = Desktop::open(&workspace, "s.toml");
    let initial_sky = *desktop.read_screen().get_pixel(600, 10);
    write_file(
        workspace.get_path("glsl/common/sky.glsl"),
        edit_shader("common/sky.glsl", "light * u_exposure", "light * 0.5"),
    );
    wait_until("a darker sky", || {
        let screen = desktop.read_screen();
        let [red, green, _] = screen.get_pixel(320, 175).0;
        assert!(red / 2 > green, "the sphere is missing");
        (screen.get_pixel(600, 10)[1].abs_diff(initial_sky[1]) > 10).then_some(())
    });
    desktop.quit_program();
}
