//! A project, and everything in the window that belongs to it. Opening another project replaces this whole value.

use super::editor_tabs::EditorTabs;
use super::jobs::exercise::ExerciseStatus;
use super::jobs::inspection::Inspection;
use super::jobs::reload::ShaderReloader;
use super::jobs::revision::Revision;
use super::jobs::sweep::SweepJob;
use super::jobs::trace::TraceJob;
use super::notifications::print_if_changed;
use super::project::{FileWatcher, Project, UndoScope};
use super::tools::Tool;
use super::tools::select::Selection;
use super::view::{Playback, View};
use crate::capture::measure_plain_objects;
use crate::render::{FrameParameters, Renderer};
use crate::scene::{ObjectId, Scene};
use anyhow::Result;
use glam::UVec2;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// A pause of this length in typing ends an undo step.
const TYPING_STEP_DELAY: Duration = Duration::from_secs(1);
/// The pause after writing the recovery file, as a multiple of the time that it took.
const JOURNAL_COOLDOWN_FACTOR: u32 = 10;
const JOURNAL_RETRY_DELAY: Duration = Duration::from_secs(1);

pub(crate) struct OpenProject {
    /// Differs each time that a project is opened, so that the controls can discard their own state.
    pub(crate) id: u64,
    pub(crate) project: Project,
    pub(crate) watcher: FileWatcher,
    pub(crate) view: View,
    pub(crate) tool: Tool,
    pub(crate) selection: Selection,
    pub(crate) tabs: EditorTabs,
    pub(crate) reloader: ShaderReloader,
    pub(crate) trace_job: Option<TraceJob>,
    pub(crate) sweep_job: Option<SweepJob>,
    pub(crate) inspection: Option<Inspection>,
    pub(crate) exercise: ExerciseStatus,
    /// The revision and the settings of the scene that the view and the selection have followed.
    followed_scene: (u64, Scene),
    last_text_edit_time: Instant,
    next_journal_time: Instant,
    /// The reasons why the recovery file is out of date, and why the latest save has failed.
    pub(crate) journal_error: Option<String>,
    pub(crate) save_error: Option<String>,
}

impl OpenProject {
    /// Gives `renderer` the project's shaders, and compiles them on every thread that can help.
    pub(crate) fn new(project: Project, renderer: &mut Renderer, size: UVec2, playback: Playback) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let world = project.get_world();
        renderer.programs.replace_sources(project.get_location().create_shader_sources());
        renderer.invalidate_programs();
        measure_plain_objects(renderer, world);
        let view = View::new(world, size, playback, &renderer.profile);
        renderer.prepare_frame_programs(world, &view.build_adaptive_frame(world), &Default::default());
        renderer.finish_preparation();
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            watcher: FileWatcher::new(),
            view,
            tool: Tool::Select,
            selection: Selection::from_default(renderer, world),
            tabs: EditorTabs::default(),
            reloader: ShaderReloader::new(),
            trace_job: None,
            sweep_job: None,
            inspection: None,
            exercise: ExerciseStatus::default(),
            followed_scene: (project.get_scene_revision(), world.get_scene().clone()),
            last_text_edit_time: Instant::now(),
            next_journal_time: Instant::now(),
            journal_error: None,
            save_error: None,
            project,
        }
    }

    pub(crate) fn get_revision(&self) -> Revision {
        Revision { scene: self.project.get_scene_revision(), shaders: self.reloader.revision }
    }

    pub(crate) fn build_adaptive_frame(&self) -> FrameParameters {
        self.view.build_adaptive_frame(self.project.get_world())
    }

    pub(crate) fn build_full_quality_frame(&self) -> FrameParameters {
        self.view.build_full_quality_frame(self.project.get_world())
    }

    /// Brings everything that depends on the project up to date with it. It costs almost nothing if nothing has changed.
    pub(crate) fn follow_project(&mut self, renderer: &Renderer) {
        self.tabs.update_texts(&mut self.project);
        if let Some(files) = self.project.take_watched_files() {
            self.watcher.watch_files(files);
        }
        let revision = self.get_revision();
        let world = self.project.get_world();
        let scene = world.get_scene();
        if self.followed_scene.0 != revision.scene {
            let (_, previous) = std::mem::replace(&mut self.followed_scene, (revision.scene, scene.clone()));
            self.view.follow_scene(&previous, world, &renderer.profile);
            self.selection.follow_scene(renderer, world);
            self.inspection
                .take_if(|inspection| scene.get_section(&inspection.id.object_id.get_section_path()).is_none());
        }
        self.trace_job.take_if(|job| !job.is_current(revision, &self.view));
    }

    /// Lists the shaders of the inspected object if that is part of the selection, and otherwise those of the selection.
    pub(crate) fn update_tab_list(&mut self, renderer: &Renderer) {
        let inspected_id = self.inspection.as_ref().map(|inspection| inspection.id.object_id);
        let selected_id = match self.selection.path.as_deref() {
            Some("sun" | "clouds" | "mountains") => Some(ObjectId::Sky),
            path if inspected_id.is_some_and(|id| Some(id.get_section_path().as_str()) == path) => inspected_id,
            _ => self.selection.get_object_id(),
        };
        let state = (self.get_revision(), selected_id);
        self.tabs.update_list(renderer, &mut self.project, state, &self.reloader.diagnostics);
    }

    pub(crate) fn set_shader_text(&mut self, name: &str, text: &str, is_typed: bool) -> Result<()> {
        self.last_text_edit_time = Instant::now();
        self.reloader.record_edit(is_typed);
        self.project.set_shader_text(name, text)
    }

    /// Call it while no button of the pointer is held. A drag is one undo step, and so is a burst of typing.
    pub(crate) fn end_gesture(&mut self) {
        let has_paused_typing = self.last_text_edit_time.elapsed() > TYPING_STEP_DELAY;
        self.project.end_undo_steps(|scope| *scope == UndoScope::Scene || has_paused_typing);
    }

    /// Makes a stroke that is in progress part of the project.
    pub(crate) fn end_stroke(&mut self) -> Result<()> {
        match &mut self.tool {
            Tool::Paint(stroke) => stroke.take().map_or(Ok(()), |stroke| stroke.commit_stroke(&mut self.project)),
            _ => Ok(()),
        }
    }

    /// Finishes the work of the current tool, and selects `tool`.
    pub(crate) fn set_tool(&mut self, tool: Tool) -> Result<()> {
        self.end_stroke()?;
        if !matches!(tool, Tool::Select) {
            self.inspection = None;
            self.trace_job = None;
            self.selection.is_picked = false;
        }
        if let Tool::DrawCurve(drawing) = std::mem::replace(&mut self.tool, tool) {
            drawing.finish_drawing(&mut self.project);
        }
        Ok(())
    }

    /// Writes the recovery file if it is out of date. If that is slow, it is done less often.
    pub(crate) fn update_journal(&mut self) {
        let start = Instant::now();
        if !self.project.is_journal_stale() {
            self.journal_error = None;
        } else if start >= self.next_journal_time {
            let error = self.project.update_journal().err();
            let delay = if error.is_some() { JOURNAL_RETRY_DELAY } else { JOURNAL_COOLDOWN_FACTOR * start.elapsed() };
            self.next_journal_time = Instant::now() + delay;
            let message =
                error.map(|error| format!("Your latest changes would not survive a crash, so save them: {error:#}"));
            print_if_changed(&mut self.journal_error, message);
        }
    }
}
