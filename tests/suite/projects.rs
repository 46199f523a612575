//! A project stays in one directory, in a real window.

use crate::support::desktop::{Desktop, wait_until};
use crate::support::{Workspace, list_files, write_file};

const SHADER: &str = "#version 330 core\nout vec4 color;\nvoid main() { color = vec4(1, 0, 0, 1); }\n";

/// Gives the editor focus, with the cursor at the end of its text.
fn focus_editor(desktop: &Desktop) {
    desktop.query_view();
    desktop.run_xdotool("mousemove 200 300 click 1 sleep 0.3 key ctrl+End");
}

fn open_path(desktop: &Desktop, path: &str) {
    desktop.run_xdotool(&format!("key ctrl+o sleep 0.5 mousemove 360 42 click 1 sleep 0.3 type --delay 20 {path}"));
    desktop.press_keys("Return");
    desktop.wait_for_stderr(&format!("opened {path}"));
}

#[test]
fn each_save_has_the_latest_keystroke_and_goes_to_the_open_project() {
    for (scene, expected_path) in [("a.frag", "a.frag"), ("blank", "sward-scene-1/glsl/lessons/grass/blank.geom")] {
        let workspace = Workspace::new();
        write_file(workspace.get_path("a.frag"), SHADER);
        let desktop = Desktop::open(&workspace, scene);
        desktop.press_keys("m l");
        focus_editor(&desktop);
        for (keys, expected) in [("slash slash 1", "//1"), ("2", "//12")] {
            desktop.run_xdotool(&format!("key --delay 0 {keys} ctrl+s"));
            let read_text = || std::fs::read_to_string(workspace.get_path(expected_path)).ok();
            wait_until(expected, || read_text().filter(|text| text.ends_with(expected)));
        }
        assert!(!workspace.get_path("glsl").exists());
    }
}

#[test]
fn undo_and_the_shader_directory_do_not_outlive_their_project() {
    let workspace = Workspace::new();
    for (name, text) in [("A/scene.toml", "primitives = [{ shaders = 'a' }]"), ("A/glsl/a.frag", SHADER)] {
        write_file(workspace.get_path(name), text);
        write_file(workspace.get_path(&name.replace("A/", "B/").replace("glsl/", "")), text.replace("1, 0", "0, 1"));
    }
    let desktop = Desktop::open(&workspace, "A");
    desktop.press_keys("l");
    focus_editor(&desktop);
    desktop.press_keys("slash slash 1 ctrl+s");
    desktop.wait_for_stderr("saved A/glsl/a.frag");
    open_path(&desktop, "B");
    focus_editor(&desktop);
    desktop.press_keys("ctrl+z");
    desktop.wait_for_stderr("nothing to undo");
    desktop.press_keys("slash slash 2 ctrl+z ctrl+y 3 ctrl+s");
    desktop.wait_for_stderr("saved B/a.frag");
    assert_eq!(workspace.read_text("A/glsl/a.frag"), format!("{SHADER}//1"));
    assert_eq!(workspace.read_text("B/a.frag"), format!("{}//23", SHADER.replace("1, 0", "0, 1")));
}

#[test]
fn signal_exits_with_130_and_keeps_the_latest_keystroke() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("a.frag"), SHADER);
    for signal in ["INT", "TERM"] {
        let desktop = Desktop::open(&workspace, "a.frag");
        desktop.run_xdotool(if signal == "INT" { "key l" } else { "key ctrl+r" });
        focus_editor(&desktop);
        desktop.run_xdotool("key slash slash 7 sleep 0.1");
        assert_eq!(desktop.kill_program(signal), Some(130));
    }
    let desktop = Desktop::open(&workspace, "a.frag");
    desktop.press_keys("ctrl+r ctrl+s");
    desktop.wait_for_stderr("saved ");
    assert_eq!(workspace.read_text("a.frag"), format!("{SHADER}//7//7"));
}

#[test]
fn failed_save_and_failed_recovery_file_stay_on_screen() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("s.toml"), "[[spheres]]");
    write_file(workspace.get_path("not-a-directory"), "");
    let state_directory = workspace.get_path("not-a-directory").display().to_string();
    let count_error_pixels = |screen: &image::RgbImage| screen.pixels().filter(|pixel| pixel.0 == [96, 14, 14]).count();
    let environment = [("XDG_STATE_HOME", state_directory.as_str())];
    let desktop = Desktop::open_with_environment(&workspace, "s.toml --size 640x400", [640, 400], &environment);
    desktop.press_keys("k");
    desktop.wait_for_stderr("would not survive a crash");
    let screen = desktop.wait_for_frame("the error", |screen| count_error_pixels(screen) > 3000);

    let permissions = workspace.get_path("s.toml").metadata().unwrap().permissions();
    let mut read_only = permissions.clone();
    read_only.set_readonly(true);
    std::fs::set_permissions(workspace.get_path("s.toml"), read_only).unwrap();
    desktop.press_keys("ctrl+s");
    desktop.wait_for_stderr("Not saved: cannot write s.toml");
    desktop.wait_for_frame("both errors", |other| count_error_pixels(other) > count_error_pixels(&screen) + 3000);

    std::fs::set_permissions(workspace.get_path("s.toml"), permissions).unwrap();
    desktop.press_keys("ctrl+s");
    desktop.wait_for_frame("no error", |screen| count_error_pixels(screen) == 0);
}

#[test]
fn init_copies_the_stages_of_the_subject_and_any_edited_scenery() {
    let workspace = Workspace::new();
    workspace.assert_success("init mine");
    let list_directories = |name: &str| {
        let paths = list_files(&workspace.get_path(name).join("glsl"));
        let names = paths.iter().map(|path| path.parent().unwrap().file_name().unwrap().to_str().unwrap().to_owned());
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    };
    assert_eq!(list_directories("mine"), ["curves", "grass"]);
    write_file(
        workspace.get_path("mine/glsl/sky/layered.frag"),
        crate::support::read_embedded_shader("sky/layered.frag") + "// edited",
    );
    workspace.assert_success("init copy --from mine");
    assert_eq!(list_directories("copy"), ["curves", "grass", "sky"]);
    workspace.assert_success("init curl --from curl");
    // A tube shares its fragment stage with the solids.
    assert_eq!(list_directories("curl"), ["curves", "solid"]);
}
