//! Applies random sequences of edits, saves and failures to two windows, and checks that no work is lost.
//!
//! Each edit adds a *marker*, a number that occurs nowhere else. A marker is *live* until a user knowingly discards it:
//! by overwriting or deleting it in a window that shows it, by undoing their own edit, or with another program.
//! A live marker must be in a file, a backup or a recovery file. That is stricter than allowing the undo history too,
//! which a kill would lose. `PROPTEST_CASES` sets the number of sequences.

use super::sandbox::{BLANK_MAP, BUILT_IN_SHADER, MAP_NAME, OWN_SHADER, Sandbox};
use crate::app::project::disk::REMAINING_WRITE_COUNT;
use crate::app::project::{FileId, Project, Recovery, SaveRequest, UndoDirection, UndoScope};
use crate::scene::{Override, Scene, apply_toml_overrides};
use proptest::prelude::*;
use proptest::sample::select;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const MAX_OPERATION_COUNT: usize = 24;
const MARKER_PREFIX: &str = "771";
const SYNTAX_ERROR: &str = "\n[[[\n";
const SCENE_NAMES: [&str; 6] = ["a", "b", "shader/shape.geom", "model/mesh.obj", "blank", "sward-scene-1"];
const SHADER_NAMES: [&str; 2] = [BUILT_IN_SHADER, OWN_SHADER];

type Markers = BTreeSet<String>;
type Files = BTreeMap<PathBuf, Vec<u8>>;

#[derive(Clone, Copy, Debug)]
enum SceneEdit {
    SetUniform(usize),
    MoveSphere(usize),
    AddSphere,
    DeleteSphere(usize),
    DeleteGrass,
}

/// An edit by another program, to a file of the current window's project.
#[derive(Clone, Copy, Debug)]
enum ExternalEdit {
    Shader(&'static str),
    Scene(SceneEdit),
    Map,
    BreakScene,
    DeleteMap,
    DeleteShader(&'static str),
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Type(&'static str),
    Paint,
    EditScene(SceneEdit),
    MoveInSceneHistory(UndoDirection),
    MoveInShaderHistory(&'static str, UndoDirection),
    /// Unless `is_polled`, the window has not yet noticed external edits.
    Save {
        is_polled: bool,
        moves_camera: bool,
    },
    LoadTheirs(&'static str),
    Restore,
    Poll,
    Open(&'static str),
    Kill,
    SwitchWindow,
    External(ExternalEdit),
    /// Every write fails after this many, until the next `FreeDisk`.
    FillDisk(usize),
    FreeDisk,
}

fn generate_scene_edit() -> impl Strategy<Value = SceneEdit> {
    prop_oneof![
        3 => (0..2usize).prop_map(SceneEdit::SetUniform),
        2 => (0..3usize).prop_map(SceneEdit::MoveSphere),
        2 => Just(SceneEdit::AddSphere),
        2 => (0..3usize).prop_map(SceneEdit::DeleteSphere),
        1 => Just(SceneEdit::DeleteGrass),
    ]
}

fn generate_operation() -> impl Strategy<Value = Operation> {
    let generate_shader = || select(&SHADER_NAMES[..]);
    let generate_direction = || select(&[UndoDirection::Undo, UndoDirection::Undo, UndoDirection::Redo][..]);
    let external_edit = prop_oneof![
        3 => generate_shader().prop_map(ExternalEdit::Shader),
        4 => generate_scene_edit().prop_map(ExternalEdit::Scene),
        3 => Just(ExternalEdit::Map),
        1 => Just(ExternalEdit::BreakScene),
        1 => Just(ExternalEdit::DeleteMap),
        1 => generate_shader().prop_map(ExternalEdit::DeleteShader),
    ];
    prop_oneof![
        5 => generate_shader().prop_map(Operation::Type),
        4 => Just(Operation::Paint),
        6 => generate_scene_edit().prop_map(Operation::EditScene),
        4 => generate_direction().prop_map(Operation::MoveInSceneHistory),
        3 => (generate_shader(), generate_direction()).prop_map(|(name, direction)| Operation::MoveInShaderHistory(name, direction)),
        6 => any::<(bool, bool)>().prop_map(|(is_polled, moves_camera)| Operation::Save { is_polled, moves_camera }),
        1 => generate_shader().prop_map(Operation::LoadTheirs),
        4 => Just(Operation::Restore),
        4 => Just(Operation::Poll),
        2 => select(&SCENE_NAMES[..]).prop_map(Operation::Open),
        3 => Just(Operation::Kill),
        3 => Just(Operation::SwitchWindow),
        6 => external_edit.prop_map(Operation::External),
        1 => (0..3usize).prop_map(Operation::FillDisk),
        3 => Just(Operation::FreeDisk),
    ]
}

fn find_markers(bytes: &[u8]) -> impl Iterator<Item = String> {
    let offsets = memchr::memmem::find_iter(bytes, MARKER_PREFIX);
    let candidates = offsets.filter_map(|offset| bytes.get(offset..offset + MARKER_PREFIX.len() + 2));
    candidates.map(|marker| String::from_utf8_lossy(marker).into())
}

/// Returns the markers in `files`. Of a recovery file, only the versions that it restores count.
fn find_durable_markers(files: &Files) -> Markers {
    let mut markers = Markers::new();
    for (path, bytes) in files {
        if path.extension().is_some_and(|extension| extension == "json") {
            for entry in serde_json::from_slice::<Recovery>(bytes).unwrap().entries {
                markers.extend(find_markers(&entry.current.decode_bytes().unwrap()));
            }
        } else {
            markers.extend(find_markers(bytes));
        }
    }
    markers
}

fn list_scene_changes(edit: SceneEdit, scene: &Scene, marker: &str) -> Vec<Override> {
    let text = match edit {
        SceneEdit::SetUniform(index) => format!("uniforms.value_{index} = {marker}"),
        SceneEdit::MoveSphere(index) => format!("spheres.{index}.center = [{marker}, 0, 0]"),
        SceneEdit::AddSphere => format!("spheres.{}.center = [0, {marker}, 0]", scene.spheres.len()),
        SceneEdit::DeleteSphere(index) => format!("spheres.{index} ="),
        SceneEdit::DeleteGrass => "grass =".into(),
    };
    vec![text.parse().unwrap()]
}

/// What a window shows.
#[derive(Debug, PartialEq)]
struct ShownState {
    scene: Scene,
    map: Option<Vec<u8>>,
    shaders: [Option<String>; 2],
}

impl ShownState {
    fn new(project: &mut Project) -> Self {
        let shaders = SHADER_NAMES.map(|name| project.read_shader_text(name));
        let scene = project.get_scene().clone();
        let map_name = scene.grass.as_ref().and_then(|grass| grass.mask.as_ref());
        let map = map_name.and_then(|name| project.get_world().assets.read_bytes(name.as_ref()).ok());
        Self { scene, map: map.map(Vec::from), shaders }
    }
}

struct Window {
    project: Project,
    /// The markers that this window has made or removed. Undo and redo may discard them.
    own_markers: Markers,
}

impl Window {
    fn new(project: Project) -> Self {
        Self { project, own_markers: Markers::new() }
    }

    fn list_markers(&self) -> Markers {
        self.project.store.files.values().flat_map(|file| find_markers(file.current.get_bytes())).collect()
    }

    fn get_map_name(&self) -> Option<String> {
        self.project.get_scene().grass.as_ref()?.mask.clone()
    }
}

struct Model {
    sandbox: Sandbox,
    /// The first is the current one. Each opens when it is first used.
    windows: [Option<Window>; 2],
    /// What the next window opens.
    scene_name: String,
    overrides: Vec<Override>,
    live_markers: Markers,
    marker_count: usize,
    files: Files,
}

impl Model {
    fn create_marker(&mut self) -> String {
        self.marker_count += 1;
        format!("{MARKER_PREFIX}{:02}", self.marker_count)
    }

    fn open_window(&self, name: &str) -> Option<Window> {
        self.sandbox.open_project(name, &self.overrides).ok().map(Window::new)
    }

    /// Applies an edit that the user sees the effect of, so any marker that it removes is knowingly discarded.
    fn edit_project(&mut self, window: &mut Window, edit: impl FnOnce(&mut Project, &str) -> anyhow::Result<()>) {
        let marker = self.create_marker();
        let before = window.list_markers();
        let is_applied = edit(&mut window.project, &marker).is_ok();
        let after = window.list_markers();
        assert!(is_applied || after.is_superset(&before) && !after.contains(&marker), "a failed edit changes nothing");
        for removed in before.difference(&after) {
            self.live_markers.remove(removed);
            window.own_markers.insert(removed.clone());
        }
        if after.contains(&marker) {
            self.live_markers.insert(marker.clone());
            window.own_markers.insert(marker);
        }
    }

    fn paint_map(&mut self, window: &mut Window) {
        let old_name = window.get_map_name();
        self.edit_project(window, |project, marker| {
            let Some(name) = old_name else {
                let mut names = (1..).map(|number| MAP_NAME.replace(".png", &format!(".{number}.png")));
                let name = names.find(|name| !project.has_asset(name.as_ref())).unwrap();
                let changes = [Override::new("grass.density", 0.01), Override::new("grass.mask", name.clone())];
                return project.paint_map(&changes, name.as_ref(), [&BLANK_MAP, marker.as_bytes()].concat());
            };
            // The window paints on the image that it has decoded, which an external edit may have replaced since.
            let is_shown = project.store.files.contains_key(&FileId::Asset(name.as_str().into()))
                || project.store.has_current_stamp(&FileId::Asset(name.as_str().into()))
                    && project.load_error.is_none();
            let bytes =
                if is_shown { project.get_world().assets.read_bytes(name.as_ref())? } else { BLANK_MAP[..].into() };
            project.paint_map(&[], name.as_ref(), [&bytes, marker.as_bytes()].concat())
        });
    }

    fn move_in_history(&mut self, window: &mut Window, scope: UndoScope, direction: UndoDirection) {
        let before = window.list_markers();
        if window.project.move_in_history(&scope, direction).is_ok() {
            let after = window.list_markers();
            let is_discarded = |marker: &String| {
                before.contains(marker) && !after.contains(marker) && window.own_markers.contains(marker)
            };
            self.live_markers.retain(|marker| !is_discarded(marker));
        }
    }

    fn save_project(&mut self, window: &mut Window, is_polled: bool, moves_camera: bool) {
        let project = &mut window.project;
        if is_polled {
            project.load_changed_files();
        }
        let name_before = project.get_location().name.clone();
        let could_open = self.sandbox.open_project(&name_before, &[]).is_ok();
        let mut expected = ShownState::new(project);
        let eye = Override::new("camera.eye", [0.0, 9.0, self.marker_count as f64]);
        let request =
            SaveRequest { camera_changes: Vec::from_iter(moves_camera.then_some(eye)), includes_scene: moves_camera };
        let had_load_error = project.get_load_error().is_some();
        let result = project.save_files(&request);

        let name = project.get_location().name.clone();
        let can_open = self.sandbox.open_project(&name, &[]).is_ok();
        assert!(can_open || !could_open, "a save, even one that fails, leaves a scene that opens");
        if let Err(error) = result {
            let has_cause = REMAINING_WRITE_COUNT.get() == Some(0) || project.get_load_error().is_some();
            assert!(has_cause, "{error:#}");
            return;
        }
        assert_eq!(project.list_unsaved_ids(), []);
        assert!(!project.get_location().needs_directory(), "the first save makes a project");
        // Saving only shaders leaves a broken scene as it is.
        project.load_changed_files();
        if project.get_load_error().is_some() || !project.list_unsaved_ids().is_empty() {
            assert!(!could_open || !is_polled || had_load_error);
            return;
        }
        // Another program may have deleted the shader that was opened.
        let Ok(mut reopened) = self.sandbox.open_project(&name, project.get_world().get_overrides()) else { return };
        let shown = ShownState::new(project);
        assert_eq!(ShownState::new(&mut reopened), shown);
        if is_polled && !had_load_error {
            expected.scene = expected.scene.with_overrides(&request.camera_changes).unwrap();
            assert_eq!(shown, expected, "saving does not change what the window shows");
        }
    }

    fn edit_externally(&mut self, window: &Window, edit: ExternalEdit) {
        let marker = self.create_marker();
        let location = window.project.get_location();
        let id = match edit {
            ExternalEdit::Shader(name) | ExternalEdit::DeleteShader(name) => FileId::Shader(name.into()),
            ExternalEdit::Scene(_) | ExternalEdit::BreakScene => FileId::Scene,
            ExternalEdit::Map | ExternalEdit::DeleteMap => {
                FileId::Asset(window.get_map_name().unwrap_or(MAP_NAME.into()).into())
            }
        };
        let Some(path) = location.resolve_path(&id).filter(|path| path.starts_with(&self.sandbox.root)) else { return };
        let old_bytes = std::fs::read(&path).unwrap_or_default();
        let old_text = String::from_utf8_lossy(&old_bytes).replace(SYNTAX_ERROR, "");
        let new_bytes = match edit {
            ExternalEdit::Shader(_) => format!("{old_text}// {marker}\n").into_bytes(),
            ExternalEdit::Map => [&BLANK_MAP, marker.as_bytes()].concat(),
            ExternalEdit::BreakScene => (old_text + SYNTAX_ERROR).into_bytes(),
            ExternalEdit::Scene(edit) => {
                let scene = window.project.parse_scene(old_text.as_bytes()).unwrap();
                apply_toml_overrides(&old_text, &list_scene_changes(edit, &scene, &marker))
                    .unwrap_or(old_text)
                    .into_bytes()
            }
            ExternalEdit::DeleteMap | ExternalEdit::DeleteShader(_) => Vec::new(),
        };
        if new_bytes.is_empty() {
            std::fs::remove_file(&path).ok();
        } else {
            self.sandbox.write_file(&path, &new_bytes);
        }
        let new_markers = Markers::from_iter(find_markers(&new_bytes));
        for removed in find_markers(&old_bytes).filter(|old| !new_markers.contains(old)) {
            self.live_markers.remove(&removed);
        }
        self.live_markers.extend(new_markers.contains(&marker).then_some(marker));
    }

    /// While no recovery file can be written, the window says that its changes would not survive.
    fn drop_window(&mut self, window: Window) {
        self.scene_name.clone_from(&window.project.get_location().name);
        if window.project.is_journal_stale() {
            let durable_markers = find_durable_markers(&self.sandbox.read_all_files());
            let shown_markers = window.list_markers();
            self.live_markers.retain(|marker| durable_markers.contains(marker) || !shown_markers.contains(marker));
        }
    }

    /// Returns the window afterwards, unless it has been killed.
    fn apply_operation(&mut self, mut window: Window, operation: Operation) -> Option<Window> {
        match operation {
            // A built-in scene would find a shader beside it in the process's working directory.
            Operation::Type(OWN_SHADER) if window.project.get_location().directory.is_none() => {}
            Operation::Type(name) => self.edit_project(&mut window, |project, marker| {
                let text = project.read_shader_text(name).unwrap_or_default();
                project.set_shader_text(name, &format!("{text}// {marker}\n"))
            }),
            Operation::Paint => self.paint_map(&mut window),
            Operation::EditScene(edit) => self.edit_project(&mut window, |project, marker| {
                project.change_settings(&list_scene_changes(edit, project.get_scene(), marker), true)
            }),
            Operation::MoveInSceneHistory(direction) => self.move_in_history(&mut window, UndoScope::Scene, direction),
            Operation::MoveInShaderHistory(name, direction) => {
                self.move_in_history(&mut window, UndoScope::Shader(name.into()), direction);
            }
            Operation::Save { is_polled, moves_camera } => self.save_project(&mut window, is_polled, moves_camera),
            Operation::LoadTheirs(name) => _ = window.project.revert_shader(name),
            Operation::Restore => {
                let scene_id = window.project.get_location().scene_id.clone();
                let recovery = Recovery::find_latest(&self.sandbox.get_environment(), &scene_id);
                if let Some(recovery) = recovery.filter(|recovery| recovery.scene_id == scene_id) {
                    window.project.restore_files(&recovery).ok();
                }
            }
            Operation::Poll => _ = window.project.load_changed_files(),
            Operation::Open(name) if let Some(opened) = self.open_window(name) => {
                window.project.preserve_unsaved_files().ok();
                self.drop_window(window);
                return Some(opened);
            }
            Operation::Open(_) => {}
            Operation::Kill => {
                self.drop_window(window);
                return None;
            }
            Operation::SwitchWindow => {
                self.scene_name.clone_from(&window.project.get_location().name);
                return self.windows[1].replace(window);
            }
            Operation::External(edit) => self.edit_externally(&window, edit),
            Operation::FillDisk(write_count) => REMAINING_WRITE_COUNT.set(Some(write_count)),
            Operation::FreeDisk => REMAINING_WRITE_COUNT.set(None),
        }
        Some(window)
    }

    fn run_step(&mut self, operation: Operation) {
        let window = self.windows[0].take().or_else(|| self.open_window(&self.scene_name));
        let window = window.or_else(|| self.open_window("blank")).unwrap();
        let get_directory = |window: &Window| {
            let location = window.project.get_location();
            location.directory.clone().filter(|_| !location.needs_directory())
        };
        let mut directories = Vec::from_iter(get_directory(&window));
        self.windows[0] = self.apply_operation(window, operation);
        if let (Operation::Save { .. }, Some(window)) = (operation, &self.windows[0]) {
            directories.extend(get_directory(window));
        }
        let mut backup_messages = Vec::new();
        for window in self.windows.iter_mut().flatten() {
            window.project.end_undo_steps(|_| true);
            window.project.update_journal().ok();
            backup_messages.extend(window.project.take_backup_messages());
        }

        let files = self.sandbox.read_all_files();
        if !matches!(operation, Operation::External(_)) {
            directories.push(self.sandbox.root.join("state"));
            self.check_changed_files(&files, &directories);
        }
        for path in files.keys().filter(|path| path.extension().is_some_and(|extension| extension == "bak")) {
            let is_reported = backup_messages.iter().any(|message| message.ends_with(path.to_str().unwrap()));
            assert!(
                is_reported || self.files.contains_key(path) || matches!(operation, Operation::Open(_)),
                "{path:?}"
            );
        }
        self.check_markers(&files);
        self.files = files;
    }

    /// Asserts that only files within `directories` have changed, and that no backup has.
    fn check_changed_files(&self, files: &Files, directories: &[PathBuf]) {
        for path in files.keys().chain(self.files.keys()).filter(|path| files.get(*path) != self.files.get(*path)) {
            assert!(directories.iter().any(|directory| path.starts_with(directory)), "{path:?} is another project's");
            assert!(!self.files.contains_key(path) || path.extension().unwrap() != "bak", "{path:?}");
        }
    }

    fn check_markers(&mut self, files: &Files) {
        let mut kept_markers = find_durable_markers(files);
        // Even with a full disk, what was in a file stays in one.
        let erased_markers = &find_durable_markers(&self.files) - &kept_markers;
        assert!(erased_markers.is_disjoint(&self.live_markers), "erased {erased_markers:?}");
        for window in self.windows.iter().flatten() {
            // A marker that an undo or a restore has brought back is live again.
            let unsaved_files = window.project.store.files.values().filter(|file| file.is_unsaved());
            self.live_markers.extend(
                unsaved_files
                    .flat_map(|file| {
                        find_markers(file.current.get_bytes())
                            .filter(|marker| !find_markers(file.saved.get_bytes()).any(|saved| saved == *marker))
                    })
                    .filter(|marker| window.own_markers.contains(marker)),
            );
            if window.project.is_journal_stale() {
                assert!(REMAINING_WRITE_COUNT.get().is_some());
                kept_markers.extend(window.list_markers());
            }
        }
        let lost_markers = Vec::from_iter(self.live_markers.difference(&kept_markers));
        assert!(lost_markers.is_empty(), "lost {lost_markers:?}");
    }
}

fn run_sequence(
    directory: &Path,
    scene_name: &str,
    has_shared_shaders: bool,
    has_override: bool,
    operations: &[Operation],
) {
    REMAINING_WRITE_COUNT.set(None);
    let sandbox = Sandbox::new(directory);
    if has_shared_shaders {
        sandbox.write_file(format!("glsl/{BUILT_IN_SHADER}"), "// shared\n");
    }
    let mut model = Model {
        files: sandbox.read_all_files(),
        sandbox,
        windows: [None, None],
        scene_name: scene_name.into(),
        overrides: Vec::from_iter(has_override.then(|| "spheres.0.radius = 3".parse().unwrap())),
        live_markers: Markers::new(),
        marker_count: 0,
    };
    for &operation in operations {
        model.run_step(operation);
    }
}

#[test]
fn no_sequence_of_operations_loses_work() {
    let directory = tempfile::tempdir().unwrap();
    let scene_names = select(&["a", "a", "b", "b", "shader/shape.geom", "model/mesh.obj", "blank"][..]);
    let operations = prop::collection::vec(generate_operation(), 4..=MAX_OPERATION_COUNT);
    proptest!(crate::create_seeded_config(), |(scene_name in scene_names, has_shared_shaders in any::<bool>(), has_override in any::<bool>(), operations in operations)| {
        run_sequence(directory.path(), scene_name, has_shared_shaders, has_override, &operations);
    });
}
