//! Keeps the running programs equal to the project's shaders, and reports the result.

use crate::app::notifications::print_if_changed;
use crate::app::project::{FileId, Project};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::render::{FrameParameters, Renderer};
use crate::shaders::{FileSnapshot, FileState, get_embedded_source};
use crate::world::World;
use anstream::eprintln;
use std::time::{Duration, Instant};

/// Typing is compiled after a pause of this length.
const TYPING_DELAY: Duration = Duration::from_millis(300);
/// The inspector's programs, and then those with live numbers, are compiled once the files have been unchanged for this long.
const IDLE_PREPARATION_DELAY: Duration = Duration::from_secs(2);

pub(crate) struct ShaderReloader {
    /// Increases whenever other programs start running.
    pub(crate) revision: u64,
    /// The project's shader revision that is running or being compiled.
    submitted_revision: u64,
    /// The number of files that the compiler had read when they were last added to the project.
    added_file_count: usize,
    last_typing_time: Option<Instant>,
    /// The changed files whose programs are being compiled.
    pending_changes: FileSnapshot,
    change_time: Instant,
    /// Whether the inspector's programs have been requested for the current files.
    is_capture_prepared: bool,
    /// The reason why the latest files are not running.
    pub(crate) error: Option<String>,
    pub(crate) warning: Option<String>,
    /// The errors, or else the warnings.
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// Returns true if a file has only been replaced by an identical copy of the built-in shader, or the reverse.
fn has_same_text(name: &str, old_state: Option<&FileState>, new_state: &FileState) -> bool {
    let get_text = |state: Option<&FileState>| match state {
        Some(FileState::Text(text)) => Some(text.clone()),
        Some(FileState::Unreadable(_)) => None,
        Some(FileState::Missing) | None => get_embedded_source(name),
    };
    get_text(old_state) == get_text(Some(new_state))
}

impl ShaderReloader {
    pub(crate) fn new() -> Self {
        Self {
            revision: 0,
            submitted_revision: 0,
            added_file_count: 0,
            last_typing_time: None,
            pending_changes: FileSnapshot::new(),
            change_time: Instant::now(),
            is_capture_prepared: false,
            error: None,
            warning: None,
            diagnostics: Vec::new(),
        }
    }

    pub(crate) fn is_compiling(&self) -> bool {
        !self.pending_changes.is_empty()
    }

    /// Returns true if the project has text that has not been compiled yet.
    pub(crate) fn is_behind(&self, project: &Project) -> bool {
        self.is_compiling() || self.submitted_revision != project.get_shader_revision()
    }

    /// Call it at each edit in the editor. Text that is not typed, such as a dragged number, is compiled without delay.
    pub(crate) fn record_edit(&mut self, is_typed: bool) {
        self.last_typing_time = is_typed.then(Instant::now);
    }

    /// Adds the files that the compiler has read since the previous call to the project. Returns true if there are any.
    fn add_new_files(&mut self, renderer: &Renderer, project: &mut Project) -> bool {
        let sources = renderer.programs.get_sources();
        if std::mem::replace(&mut self.added_file_count, sources.snapshot.len()) == sources.snapshot.len() {
            return false;
        }
        project.add_shaders(sources.snapshot.keys());
        for warning in sources.list_misnamed_files() {
            eprintln!("{warning}");
        }
        true
    }

    /// Starts compiling the files in which the project differs from the running programs.
    fn submit_changes(&mut self, renderer: &mut Renderer, project: &Project, frame: &FrameParameters) {
        self.submitted_revision = project.get_shader_revision();
        let sources = project.get_location().create_shader_sources();
        let running = renderer.programs.get_sources();
        if (&running.directory, &running.scene_directory) != (&sources.directory, &sources.scene_directory) {
            renderer.programs.move_sources(&sources);
        }
        let running = &renderer.programs.get_sources().snapshot;
        let mut changes = project.list_shader_states();
        changes.retain(|name, state| match running.get(name) {
            Some(running_state) => running_state != state,
            None => project.is_unsaved(&FileId::Shader(name.clone())),
        });
        if changes != self.pending_changes {
            self.pending_changes = changes;
            self.change_time = Instant::now();
            self.is_capture_prepared = false;
            renderer.prepare_frame_programs(project.get_world(), frame, &self.pending_changes);
        }
    }

    /// Compiles changed files in the background. Returns a message when they are running.
    ///
    /// Only an external edit restarts a compilation. Doing so at each step of a drag would never finish one.
    pub(crate) fn poll_changes(
        &mut self,
        renderer: &mut Renderer,
        project: &mut Project,
        frame: &FrameParameters,
        has_external_edit: bool,
    ) -> Option<String> {
        let has_new_files = self.add_new_files(renderer, project);
        let is_typing = self.last_typing_time.is_some_and(|time| time.elapsed() < TYPING_DELAY);
        let is_due = has_external_edit || !is_typing && !self.is_compiling();
        if has_new_files || is_due && self.submitted_revision != project.get_shader_revision() {
            self.submit_changes(renderer, project, frame);
        }
        if !renderer.poll_preparation() {
            return None;
        }
        let world = project.get_world();
        if self.is_compiling() {
            return self.run_pending_changes(renderer, world, frame);
        }
        if self.change_time.elapsed() > IDLE_PREPARATION_DELAY {
            if std::mem::replace(&mut self.is_capture_prepared, true) {
                renderer.prepare_standby_programs(world, frame);
            } else {
                renderer.prepare_capture_programs(world, frame);
            }
        }
        None
    }

    fn run_pending_changes(
        &mut self,
        renderer: &mut Renderer,
        world: &World,
        frame: &FrameParameters,
    ) -> Option<String> {
        let changes = std::mem::take(&mut self.pending_changes);
        let running = &renderer.programs.get_sources().snapshot;
        let edited = changes.iter().filter(|(name, state)| !has_same_text(name, running.get(*name), state));
        let names = Vec::from_iter(edited.map(|(name, _)| name.as_str())).join(", ");
        let result = renderer.programs.reload_files(changes).and_then(|()| renderer.link_frame_programs(world, frame));
        self.revision += 1;
        // Each save prints its diagnostics, even if they are unchanged.
        self.error = None;
        self.warning = None;
        self.update_diagnostics(renderer, world);
        let milliseconds = self.change_time.elapsed().as_millis();
        (result.is_ok() && !names.is_empty()).then(|| format!("reloaded {names} in {milliseconds} ms"))
    }

    /// Prints the errors and warnings that are new.
    pub(crate) fn update_diagnostics(&mut self, renderer: &Renderer, world: &World) {
        let programs = &renderer.programs;
        let warnings = renderer.list_warnings(world, &programs.list_raster_programs());
        self.diagnostics = programs.check_raster_set().err().map_or_else(|| warnings.clone(), |errors| errors.0);
        print_if_changed(&mut self.error, programs.check_raster_set().err());
        print_if_changed(&mut self.warning, (!warnings.is_empty()).then_some(Diagnostics(warnings)));
    }
}
