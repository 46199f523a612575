//! Drives the workbench with egui_kittest, over a session that has no window.

mod painting;

use super::{UiOutput, Workbench};
use crate::app::action::Action;
use crate::app::key_bindings::MENUS;
use crate::app::preferences::{PanelTab, Preferences};
use crate::app::project::{Environment, UndoDirection};
use crate::app::session::{LaunchOptions, Session};
use crate::scene::{Override, Scene, SceneFile};
use crate::world::World;
use egui::{Key, Modifiers, Pos2, Rect, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::{DVec2, UVec2};
use std::time::{Duration, Instant};

/// Its loop is on lines 7 to 11.
const SHADER: &str = "#version 330 core
#include \"lib.glsl\"
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
uniform mat4 MVP;
void main() {
    for (int i = 0; i < 4; i++) {
        float t = 0.25 * i;
        gl_Position = MVP * vec4(corner(i), 0, 1);
        EmitVertex();
    }
}
";
const SCENE: &str = "# Mine\n[camera]\neye = [0, 0, 4]\ntarget = [0, 0, 0]\n\n[render]\nbackground = '#000000'\nsamples = 1\n\n\
    [[primitives]]\nshaders = 'a'\ncount = 1\n\n[[spheres]]\ncenter = [1.5, 0, 0]  # right\nradius = 0.3\n";

struct WindowState {
    session: Session,
    workbench: Workbench,
    output: UiOutput,
}

struct Fixture {
    harness: Harness<'static, WindowState>,
    directory: tempfile::TempDir,
}

/// Does what the viewer does in one frame.
fn run_frame(ui: &mut egui::Ui, WindowState { session, workbench, output }: &mut WindowState) {
    session.reload_changed_files();
    session.update_frame();
    *output = workbench.show_workbench(ui, session, 0.0);
    session.set_view_size(UVec2::new(output.view_rect.width() as u32, output.view_rect.height() as u32));
    output.actions.drain(..).for_each(|action| session.run_action(action));
    if !ui.input(|input| input.pointer.any_down()) {
        session.open.end_gesture();
    }
}

impl Fixture {
    fn new(size: egui::Vec2) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let library = "// A square.\nvec2 corner(int i) { return vec2(i % 2, i / 2) - 0.5; }\n";
        for (name, text) in [("scene.toml", SCENE), ("a.geom", &SHADER.replace('\n', "\r\n")), ("lib.glsl", library)] {
            std::fs::write(directory.path().join(name), text).unwrap();
        }
        let world = World::open(&SceneFile::open(directory.path()).unwrap(), &[]).unwrap();
        let options = LaunchOptions { world, shader_option: None, size: UVec2::splat(64), seconds: 0.0 };
        let environment = Environment {
            working_directory: directory.path().into(),
            state_directory: Some(directory.path().join("state")),
        };
        let mut session = Session::new(&crate::gl::create_headless_context().unwrap(), options, environment);
        session.announce_project(true);
        let state = WindowState { session, workbench: Workbench::default(), output: UiOutput::default() };
        let builder = Harness::builder()
            .with_size(size)
            .with_step_dt(0.1)
            .with_accessibility_check(false)
            .with_context_setup(super::apply_style);
        Self { harness: builder.build_ui_state(run_frame, state), directory }
    }

    fn with_editor() -> Self {
        let mut fixture = Self::new(vec2(1024.0, 640.0));
        fixture.click_label("Edit the shader");
        fixture
    }

    fn get_session(&self) -> &Session {
        &self.harness.state().session
    }

    fn get_scene(&self) -> &Scene {
        self.get_session().get_scene()
    }

    fn has_unsaved_files(&self) -> bool {
        !self.get_session().open.project.list_unsaved_ids().is_empty()
    }

    fn get_text(&self) -> &str {
        &self.get_session().open.tabs.find_file("./a.geom").unwrap().text
    }

    fn read_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.directory.path().join(name)).unwrap()
    }

    fn run_action(&mut self, action: Action) {
        self.harness.state_mut().session.run_action(action);
        self.harness.run_steps(3);
    }

    fn click_label(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.harness.run_steps(3);
    }

    #[track_caller]
    fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(30), "timed out");
            self.harness.step();
        }
    }

    /// Returns the position of the first character of `pattern` in the editor.
    fn locate_text(&self, pattern: &str) -> Pos2 {
        let origin = self.harness.get_by_label("Shader text").rect().min;
        origin + self.harness.state().workbench.editor.locate_bytes(self.get_text().find(pattern).unwrap()).to_vec2()
    }

    fn drag_pointer(&mut self, start: Pos2, offset: egui::Vec2) {
        self.harness.hover_at(start);
        self.harness.drag_at(start);
        for step in 1..=3u8 {
            self.harness.hover_at(start + offset * f32::from(step) / 3.0);
        }
        self.harness.drop_at(start + offset);
        self.harness.run_steps(3);
    }

    fn click_text(&mut self, pattern: &str) {
        self.drag_pointer(self.locate_text(pattern), egui::Vec2::ZERO);
    }

    fn type_text(&mut self, text: &str) {
        self.harness.event(egui::Event::Text(text.into()));
        self.harness.run_steps(2);
    }
}

#[test]
fn typing_runs_without_saving_and_an_error_keeps_the_last_program() {
    let mut fixture = Fixture::with_editor();
    fixture.click_text("float t");
    fixture.harness.key_press(Key::End);
    fixture.harness.key_press(Key::Enter);
    fixture.type_text("oops;");
    assert!(fixture.get_text().contains("* i;\n        oops;\n"), "{}", fixture.get_text());
    fixture.wait_until(|fixture| fixture.harness.query_by_label_contains("a.geom:9: ").is_some());
    assert_eq!(
        fixture
            .get_session()
            .renderer
            .programs
            .list_raster_programs()
            .iter()
            .filter(|linked| linked.descriptor.is_plain())
            .count(),
        1
    );

    fixture.harness.key_press(Key::Backspace);
    fixture.harness.key_press_modifiers(Modifiers::CTRL, Key::Backspace);
    fixture.type_text("if (t > 0.6) break;");
    fixture.wait_until(|fixture| fixture.harness.query_by_label("Your edit is running").is_some());
    assert!(!fixture.read_file("a.geom").contains("break"));
    fixture.click_label("Save");
    assert_eq!(fixture.read_file("a.geom"), fixture.get_text().replace('\n', "\r\n"));
    assert_eq!(fixture.read_file("scene.toml"), SCENE);
}

#[test]
fn outside_edit_is_loaded_and_a_conflict_keeps_both_texts() {
    let mut fixture = Fixture::with_editor();
    let path = fixture.directory.path().join("a.geom");
    std::fs::write(&path, SHADER.replace("0.25", "0.5")).unwrap();
    fixture.wait_until(|fixture| fixture.get_text().contains("0.5 * i"));
    for (button, theirs, kept, backup) in
        [("Save mine", "0.6", "a.geom", "a.geom.1.bak"), ("Load theirs", "0.7", "a.geom.2.bak", "a.geom")]
    {
        fixture.click_text("uniform");
        fixture.harness.key_press(Key::End);
        fixture.type_text(" // mine");
        let mine = fixture.get_text().to_owned();
        std::fs::write(&path, SHADER.replace("0.25", theirs)).unwrap();
        fixture.wait_until(|fixture| fixture.harness.query_by_label(button).is_some());
        fixture.click_label(button);
        assert_eq!([fixture.read_file(kept), fixture.read_file(backup)], [mine, SHADER.replace("0.25", theirs)]);
        assert_eq!(fixture.get_text(), fixture.read_file("a.geom"));
    }
}

#[test]
fn pointer_drags_numbers_shows_values_pins_watches_and_follows_links() {
    let mut fixture = Fixture::with_editor();
    fixture.drag_pointer(fixture.locate_text("25 *"), vec2(100.0, 0.0));
    assert!(fixture.get_text().contains("t = 0.500 * i"), "{}", fixture.get_text());
    fixture.run_action(Action::Pick(DVec2::splat(0.5)));
    fixture.harness.hover_at(fixture.locate_text("t = 0"));
    fixture.wait_until(|fixture| fixture.harness.query_by_label("vertex 2  1").is_some());

    fixture.click_label("Line 8");
    assert_eq!(fixture.get_scene().watches[0].at, "a.geom:8:t");
    fixture.click_text("uniform");
    fixture.harness.key_press(Key::End);
    fixture.harness.key_press(Key::Enter);
    fixture.wait_until(|fixture| {
        fixture.get_scene().watches[0].at == "a.geom:9:t"
            && !fixture.get_session().open.reloader.is_behind(&fixture.get_session().open.project)
    });
    fixture.run_action(Action::SetVisibleVertexCount(Some(3)));
    fixture.wait_until(|fixture| {
        fixture.get_session().open.inspection.as_ref().unwrap().find_selected_line() == Some(("./a.geom", 11))
    });

    fixture.harness.key_press(Key::Escape);
    fixture.harness.run_steps(2);
    fixture.click_text("orner(i)");
    assert_eq!(
        (fixture.get_session().open.tabs.active_name.as_deref(), fixture.get_session().open.tabs.scroll_request.1),
        (Some("./lib.glsl"), 2)
    );
}

#[test]
fn search_selects_each_match_in_turn() {
    let mut fixture = Fixture::with_editor();
    fixture.run_action(Action::Editor(crate::app::action::EditorAction::Find));
    fixture.type_text("mvp");
    fixture.harness.run_steps(2);
    fixture.harness.get_by_label("1 of 2");
    fixture.click_label("Next");
    fixture.harness.get_by_label("2 of 2");
}

#[test]
fn double_click_selects_only_the_token() {
    let mut fixture = Fixture::with_editor();
    let position = fixture.locate_text("4) out") + vec2(2.0, 0.0);
    fixture.harness.hover_at(position);
    fixture.harness.step();
    for pressed in [true, false, true, false] {
        let event = egui::Event::PointerButton {
            pos: position,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        fixture.harness.input_mut().events.push(event);
    }
    fixture.harness.run_steps(3);
    fixture.type_text("6");
    assert!(fixture.get_text().contains("max_vertices = 6) out"), "{}", fixture.get_text());
}

#[test]
fn every_change_is_one_undo_step_and_leaves_no_trace_in_the_file() {
    let mut fixture = Fixture::new(vec2(1024.0, 640.0));
    fixture.click_label("Settings");
    fixture.click_label("Sphere 0");
    let mut scenes = vec![fixture.get_scene().clone()];
    let mut record_scene = |fixture: &Fixture| {
        assert_ne!(scenes.last().cloned().as_ref(), Some(&*scenes.push_mut(fixture.get_scene().clone())))
    };
    fixture.drag_pointer(fixture.harness.get_by_label("Move along y").rect().center(), vec2(30.0, -60.0));
    let center = fixture.get_scene().spheres[0].center;
    assert!(center.x == 1.5 && (0.4..0.6).contains(&center.y), "{center}");
    record_scene(&fixture);
    for label in ["Duplicate", "Show spheres.0", "Delete"] {
        fixture.click_label(label);
        record_scene(&fixture);
    }
    fixture.run_action(Action::ToggleCurveDrawing);
    for position in [[0.2, 0.8], [0.4, 0.2], [0.8, 0.7]] {
        fixture.run_action(Action::Pick(position.into()));
    }
    fixture.click_label("Finish (Esc)");
    record_scene(&fixture);
    fixture.click_label("Add a point after 0");
    assert_eq!(fixture.get_scene().curves[0].points.as_ref().unwrap().len(), 10);
    record_scene(&fixture);
    fixture.run_action(Action::ChangeSettings(vec![Override::new("wind.speed", 2.0)]));
    record_scene(&fixture);

    for (action, expected) in scenes
        .iter()
        .rev()
        .skip(1)
        .map(|scene| (Action::MoveInHistory(UndoDirection::Undo), scene))
        .chain(scenes.iter().skip(1).map(|scene| (Action::MoveInHistory(UndoDirection::Redo), scene)))
    {
        fixture.run_action(action);
        assert_eq!(fixture.get_scene(), expected);
        if *expected == scenes[0] {
            assert!(fixture.get_session().open.project.list_unsaved_ids().is_empty());
        }
    }
    // The steps outlive a save.
    fixture.run_action(Action::Save { is_in_editor: false });
    (1..scenes.len()).for_each(|_| fixture.run_action(Action::MoveInHistory(UndoDirection::Undo)));
    fixture.run_action(Action::Save { is_in_editor: false });
    assert_eq!(SceneFile::open(fixture.directory.path()).unwrap().parse_scene(&[]).unwrap(), scenes[0]);
}

#[test]
fn click_selects_a_solid_and_search_finds_settings_by_label() {
    let mut fixture = Fixture::new(vec2(1024.0, 640.0));
    fixture.run_action(Action::Pick(DVec2::new(0.7, 0.5)));
    assert_eq!(fixture.get_session().open.selection.path.as_deref(), Some("spheres.0"));
    fixture.run_action(Action::TogglePanel);
    assert!(
        fixture.harness.query_by_label("Radius").is_some() && fixture.harness.query_by_label("Field of view").is_none()
    );
    fixture.harness.get_all_by_role(egui::Role::TextInput).next().unwrap().click();
    fixture.harness.run_steps(2);
    fixture.type_text("field of");
    assert!(
        fixture.harness.query_by_label("Radius").is_none() && fixture.harness.query_by_label("Field of view").is_some()
    );
}

#[test]
fn invalid_number_leaves_the_previous_value() {
    let mut fixture = Fixture::new(vec2(1024.0, 640.0));
    fixture.run_action(Action::Pick(DVec2::new(0.7, 0.5)));
    fixture.run_action(Action::TogglePanel);
    let mut fields = fixture.harness.get_all_by_role(egui::Role::SpinButton);
    fields.find(|field| field.value().is_some_and(|value| value.starts_with("0.3"))).unwrap().click();
    drop(fields);
    fixture.harness.run_steps(2);
    for (text, expected) in [("1", "1"), (",", "0.3"), ("5", "0.3")] {
        fixture.type_text(text);
        assert_eq!(fixture.get_scene().format_value("spheres.0.radius").unwrap(), expected, "after `{text}`");
    }
}

#[test]
fn failed_save_is_shown_even_if_the_overlays_were_hidden() {
    let mut fixture = Fixture::new(vec2(1024.0, 640.0));
    fixture.run_action(Action::ChangeSettings(vec!["camera.fov = 33".parse().unwrap()]));
    fixture.run_action(Action::ToggleOverlays);
    std::fs::write(fixture.directory.path().join("scene.toml"), "bad = =").unwrap();
    fixture.run_action(Action::Save { is_in_editor: false });
    assert!(fixture.harness.query_by_label_contains("Not saved").is_some());
}

#[test]
fn picked_blade_is_still_inspected_when_a_smaller_view_omits_it() {
    let mut fixture = Fixture::new(vec2(1024.0, 640.0));
    fixture.run_action(Action::ChangeSettings(vec![
        Override::new("window.adapt", false),
        Override::new("grass.density", 300.0),
        Override::new("camera.eye", [0.0, 3.0, 9.0]),
    ]));
    let session = &mut fixture.harness.state_mut().session;
    for x in [0.1, 0.2, 0.3, 0.8] {
        session.set_view_size(UVec2::new(1024, 640));
        session.run_action(Action::Pick(DVec2::new(x, 0.7)));
        session.set_view_size(UVec2::new(16, 10));
        session.update_frame();
        assert_eq!(session.open.inspection.as_ref().unwrap().report.as_ref().unwrap().list_problems(), [""; 0]);
    }
}

#[test]
fn docks_tile_the_window_and_their_controls_stay_inside() {
    for size in [vec2(1024.0, 640.0), vec2(1920.0, 1080.0)] {
        let mut fixture = Fixture::new(size);
        for action in [Action::Pick(DVec2::splat(0.5)), Action::ToggleEditor, Action::TogglePanel, Action::ToggleHelp] {
            fixture.run_action(action);
        }
        for &tab in <PanelTab as strum::VariantArray>::VARIANTS {
            fixture.run_action(Action::SelectTab(tab));
            let output = &fixture.harness.state().output;
            let rects = [&output.dock_rects[..], &[output.view_rect]].concat();
            let window = rects.iter().copied().reduce(Rect::union).unwrap();
            assert!(
                rects.len() == 5 && (rects.iter().map(Rect::area).sum::<f32>() / window.area() - 1.0).abs() < 0.01,
                "{tab}: {rects:?}"
            );
            assert!(
                output.view_rect.width() >= 240.0 && window.max.x <= size.x && window.max.y <= size.y,
                "{tab}: {rects:?}"
            );
            assert!(output.view_rect.contains_rect(fixture.harness.get_by_label("objects and settings").rect()));
        }
    }
}

#[test]
fn text_settings_do_not_widen_the_panel() {
    let mut fixture = Fixture::new(vec2(1024.0, 640.0));
    fixture.run_action(Action::TogglePanel);
    let left = fixture.harness.get_by_label("Scene").rect().min.x;
    fixture.run_action(Action::Object(crate::app::action::ObjectAction::Add(
        crate::app::tools::additions::NewObject::Section("grass"),
    )));
    assert!(fixture.harness.query_by_label("Direction map").is_some());
    assert_eq!(fixture.harness.get_by_label("Scene").rect().min.x, left);
    assert!(fixture.harness.state().output.dock_rects[1].min.x < left);
}

#[test]
fn menus_show_each_command_and_no_key_has_two_meanings() {
    let mut fixture = Fixture::new(vec2(1024.0, 640.0));
    let mut shortcuts = std::collections::HashSet::new();
    for (title, commands) in MENUS {
        fixture.click_label(title);
        for command in *commands {
            let shortcut = command.format_shortcut();
            assert!(
                fixture
                    .harness
                    .query_all_by_label_contains(format!("{} {shortcut}", command.label).trim())
                    .next()
                    .is_some(),
                "{}",
                command.label
            );
            assert!(shortcut.is_empty() || shortcuts.insert(shortcut));
        }
        fixture.click_label(title);
    }
}

#[test]
fn picker_opens_a_lesson_and_help_returns_after_it() {
    let mut fixture = Fixture::new(vec2(1280.0, 1000.0));
    fixture.run_action(Action::ToggleHelp);
    fixture.run_action(Action::TogglePicker);
    fixture.click_label("14. Plain GLSL");
    assert!(
        fixture.get_session().open.project.get_location().name == "lesson-14"
            && fixture.harness.query_by_label("Look around").is_none()
    );

    // The result of the first check moves the button.
    fixture.wait_until(|fixture| fixture.get_session().open.exercise.result.is_some());
    fixture.harness.run_steps(3);
    fixture.click_label("Edit the shader (L)");
    let name = "lessons/plain/14-pass-through.geom";
    let text = crate::shaders::get_embedded_source("lessons/solutions/14-pass-through.geom").unwrap().into();
    fixture.run_action(Action::Editor(crate::app::action::EditorAction::SetText {
        name: name.into(),
        text,
        is_typed: false,
    }));
    fixture.run_action(Action::Save { is_in_editor: true });
    fixture.wait_until(|fixture| fixture.harness.query_by_label("✔ Solved").is_some());
    assert!(fixture.directory.path().join("sward-scene-1/glsl").join(name).is_file());
    // Coming back to the lesson opens the saved copy.
    fixture.run_action(Action::OpenNextLesson);
    fixture.run_action(Action::OpenPreviousLesson);
    assert!(fixture.get_session().open.project.get_location().name.contains("sward-scene-1"));

    fixture.run_action(Action::TogglePicker);
    fixture.harness.get_by_label("Lessons: 1 of 21 solved");
    let recent_name = fixture.directory.path().file_name().unwrap().to_str().unwrap().to_owned();
    fixture.click_label(&recent_name);
    fixture.harness.get_by_label("Look around");
    fixture.get_session().preferences.save_preferences();
    let saved = Preferences::from_directory(Some(fixture.directory.path().join("state")));
    assert!(saved.layout.is_editor_open && saved.has_seen_hint);
    assert!(saved.solved_lessons.contains("lesson-14"), "{:?}", saved.solved_lessons);
}

#[test]
fn sweep_times_each_value_and_leaves_the_scene_unchanged() {
    let mut fixture = Fixture::new(vec2(1024.0, 640.0));
    let scene = fixture.get_scene().clone();
    fixture.click_label("Settings");
    fixture.click_label("Readouts");
    fixture.click_label("Run");
    fixture.wait_until(|fixture| !fixture.get_session().open.sweep_job.as_ref().unwrap().is_running());
    let points = fixture.get_session().open.sweep_job.as_ref().unwrap().plot.list_points();
    assert_eq!(Vec::from_iter(points.iter().map(|point| point[0])), [0.25, 0.5, 0.75, 1.0, 1.25, 1.5]);
    assert!(points.iter().all(|point| point[1] > 0.0) && *fixture.get_scene() == scene);
}
