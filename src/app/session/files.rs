//! Opens, reloads, saves, recovers and closes the session's project.

use super::state::Session;
use crate::app::open_project::OpenProject;
use crate::app::project::{FileId, Project, Recovery, SaveRequest};
use crate::scene::{Lesson, Override, SceneFile};
use crate::scene_copy::{BuiltInSelection, collect_shader_files, list_shader_names};
use crate::world::World;
use anstream::eprintln;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Repeating an action within this time confirms that it may leave changes unsaved.
const CONFIRMATION_TIMEOUT: Duration = Duration::from_secs(6);

impl Session {
    /// Tells the user about earlier work on the project that has just been opened.
    /// If it has none, `includes_other_scenes` offers the unsaved changes to any other.
    pub(crate) fn announce_project(&mut self, includes_other_scenes: bool) {
        let location = self.open.project.get_location();
        self.preferences.add_recent_file(location);
        if let Some(path) = self.preferences.find_saved_copy(&location.scene_id) {
            let message = format!("This is the original {}. You saved your version as {path}.", location.name);
            self.notifications.show_message(message);
        }
        self.offer_recovery(includes_other_scenes);
    }

    /// Returns false if the user has yet to confirm. Then, and on an error, the current project stays open.
    pub(super) fn open_scene(&mut self, path: &Path) -> Result<bool> {
        // A user who has disabled adaptive quality expects that in every scene.
        let overrides = Vec::from_iter((!self.get_scene().window.adapt).then(|| Override::new("window.adapt", false)));
        let world = World::open(&SceneFile::open(path)?, &overrides)?;
        if !self.confirm_close() {
            return Ok(false);
        }
        self.close_project();
        let project = Project::new(world, None, self.environment.clone());
        self.open = OpenProject::new(project, &mut self.renderer, self.open.view.size, self.open.view.playback);
        self.overlays.is_help_open[1] = false;
        self.overlays.is_picker_open = false;
        self.notifications.show_message(format!("opened {}", self.open.project.get_location().name));
        self.announce_project(false);
        Ok(true)
    }

    /// Like [`Session::open_scene`], except that a lesson that the user has saved opens as they saved it.
    pub(super) fn open_scene_or_saved_lesson(&mut self, path: &Path) -> Result<()> {
        let name = path.to_str().filter(|name| name.starts_with("lesson-") && !path.exists());
        let saved_path = name.and_then(|name| self.preferences.find_saved_copy(name)).map(PathBuf::from);
        let path = saved_path.as_deref().unwrap_or(path);
        // Messages are shorter with a relative path.
        let working_directory = Path::new(".").canonicalize().unwrap_or_default();
        self.open_scene(path.strip_prefix(working_directory).ok().filter(|path| !path.is_empty()).unwrap_or(path))
            .map(drop)
    }

    /// A lesson's name is a path relative to the current scene's directory, or else a built-in scene.
    pub(super) fn open_lesson(&mut self, get_name: fn(Lesson) -> Option<String>) -> Result<()> {
        let name =
            self.get_scene().lesson.clone().and_then(get_name).context("there is no lesson in that direction")?;
        let directory = self.open.project.get_location().directory.iter();
        let mut candidates =
            directory.flat_map(|directory| [directory.join(&name), directory.join(format!("{name}.toml"))]);
        let path = candidates.find(|path| path.exists()).unwrap_or(name.as_str().into());
        self.open_scene_or_saved_lesson(&path)
    }

    /// Returns true if the project may be closed. With unsaved work, that takes a second call.
    pub(crate) fn confirm_close(&mut self) -> bool {
        let is_journaled = self.open.end_stroke().and_then(|()| self.open.project.update_journal()).is_ok();
        let is_confirmed = self.confirmation_time.take().is_some_and(|time| time.elapsed() < CONFIRMATION_TIMEOUT);
        if is_confirmed || is_journaled && !self.open.project.has_unsaved_work() {
            return true;
        }
        self.confirmation_time = Some(Instant::now());
        self.overlays.is_hidden = false;
        self.notifications.show_message(if is_journaled {
            "There are unsaved changes. Do that again to leave them, or Ctrl+S to save them."
        } else {
            "There are unsaved changes, and no recovery file has them. Do that again to lose them, or Ctrl+S to save them."
        });
        false
    }

    /// Keeps every unsaved change in a file, and prints them.
    pub(crate) fn close_project(&mut self) {
        let results = [self.open.end_stroke(), self.open.project.preserve_unsaved_files()];
        let project = &mut self.open.project;
        for line in project.describe_unsaved_changes() {
            eprintln!("not saved: {line}");
        }
        if let Some(path) = project.get_journal_path() {
            eprintln!("Ctrl+R in the window restores them from {}", path.display());
        }
        for error in results.into_iter().filter_map(Result::err) {
            eprintln!("{error:#}");
        }
        self.notifications.show_backups(project.take_backup_messages());
    }

    /// Loads external edits, and compiles changed shaders in the background.
    pub(crate) fn reload_changed_files(&mut self) {
        // A reload would replace the world that shows a stroke.
        let has_external_edit = !self.open.tool.has_stroke() && self.open.watcher.take_has_changes();
        if has_external_edit {
            self.load_external_edits();
        }
        let frame = self.open.build_adaptive_frame();
        let OpenProject { reloader, project, .. } = &mut self.open;
        match reloader.poll_changes(&mut self.renderer, project, &frame, has_external_edit) {
            // The editor has its own status line.
            Some(message) if self.preferences.layout.is_editor_open => eprintln!("{message}"),
            Some(message) => self.notifications.show_message(message),
            None => {}
        }
        for warning in self.get_world().assets.take_warnings() {
            eprintln!("{warning}");
        }
        self.follow_project();
    }

    fn load_external_edits(&mut self) {
        let report = self.open.project.load_changed_files();
        if let Some(error) = self.open.project.get_load_error() {
            eprintln!("{error}");
        }
        if let Some(path) = report.missing_path {
            self.notifications.show_message(format!("{path} has been moved or deleted. Ctrl+S writes it again."));
        } else if report.has_reloaded_scene {
            self.notifications.show_message(format!("reloaded {}", self.open.project.get_location().name));
        }
        if report.has_new_recovery {
            self.offer_recovery(false);
        }
    }

    /// Calls `write_files` with a request that has the window's view, and records where the project is afterwards.
    fn write_project<T>(
        &mut self,
        includes_scene: bool,
        write_files: impl FnOnce(&mut Project, &SaveRequest) -> Result<T>,
    ) -> Result<T> {
        let open = &mut self.open;
        if open.project.may_copy_shaders() {
            // The compiler has read only the shaders of the current quality.
            let names = list_shader_names(open.project.get_world(), self.renderer.programs.get_sources().clone());
            open.project.add_shaders(&names);
        }
        let request =
            SaveRequest { camera_changes: open.view.create_camera_changes(open.project.get_world()), includes_scene };
        let expected_scene = open.project.get_scene().with_overrides(&request.camera_changes).ok();
        let previous_id = open.project.get_location().scene_id.clone();

        let result = write_files(&mut open.project, &request);
        // A failure here is reported when the recovery file is next updated.
        open.project.update_journal().ok();
        open.save_error = result.as_ref().err().map(|error| format!("Not saved: {error:#}"));
        let location = open.project.get_location();
        if location.scene_id != previous_id {
            self.preferences.add_saved_copy(previous_id, location.scene_id.clone());
        }
        self.preferences.add_recent_file(location);
        // Saving the view changes nothing that a trace shows.
        if let Some(job) = &mut open.trace_job
            && expected_scene.as_ref() == Some(open.project.get_scene())
        {
            job.revision.scene = open.project.get_scene_revision();
        }
        result
    }

    /// Saves every unsaved file. The view is saved too, unless only shader text has changed or `is_in_editor`.
    pub(super) fn save_project(&mut self, is_in_editor: bool) {
        let unsaved_ids = self.open.project.list_unsaved_ids();
        let Ok(paths) = self.write_project(unsaved_ids.is_empty() && !is_in_editor, Project::save_files) else {
            self.overlays.is_hidden = false;
            self.notifications.clear_message();
            // The files before the one that failed have been written.
            let project = &self.open.project;
            let saved_ids = unsaved_ids.iter().filter(|id| !project.is_unsaved(id));
            let paths = saved_ids.filter_map(|id| project.get_location().resolve_path(id));
            let lines = Vec::from_iter(paths.map(|path| format!("saved only {}", path.display())));
            if !lines.is_empty() {
                self.notifications.show_message(lines.join("\n"));
            }
            self.open.save_error.iter().for_each(|error| eprintln!("{error}"));
            return;
        };
        for file in &mut self.open.tabs.files {
            file.has_been_saved |= unsaved_ids.contains(&FileId::Shader(file.name.clone()));
        }
        let lines = Vec::from_iter(paths.iter().map(|path| format!("saved {}", path.display())));
        self.notifications.show_message(if lines.is_empty() { "nothing has changed".into() } else { lines.join("\n") });
    }

    /// Writes the stages of the scene's shaders into the project, for another editor. Existing files are kept.
    pub(super) fn copy_shaders(&mut self) -> Result<()> {
        let sources = self.renderer.programs.get_sources().clone();
        let files = collect_shader_files(self.get_world(), sources, BuiltInSelection::AllStages)?;
        let names = Vec::from_iter(files.into_iter().map(|file| file.name));
        let copied_count = self.write_project(false, |project, request| project.copy_shaders(&names, request))?;
        let directory = self.open.project.get_location().shader_directory.display();
        ensure!(copied_count > 0, "this scene's shaders are in {directory} already");
        self.notifications.show_message(format!("copied this scene's shaders to {directory}; edit them there"));
        Ok(())
    }

    fn find_recovery(&self) -> Result<Recovery> {
        Recovery::find_latest(&self.environment, &self.open.project.get_location().scene_id)
            .context("there are no unsaved changes to restore")
    }

    fn offer_recovery(&mut self, includes_other_scenes: bool) {
        if let Ok(recovery) = self.find_recovery()
            && (includes_other_scenes || recovery.scene_id == self.open.project.get_location().scene_id)
        {
            self.notifications.show_message(format!(
                "Unsaved changes to {} were kept: {}. Ctrl+R restores them, and Ctrl+Delete discards them.",
                recovery.scene_id,
                recovery.describe_files()
            ));
            self.offered_recovery_path = Some(recovery.path);
        }
    }

    /// A recovery that the user has not been told about is offered first.
    pub(super) fn discard_recovery(&mut self) -> Result<()> {
        let Recovery { path, scene_id, .. } = self.find_recovery()?;
        let is_offer_shown = !self.overlays.is_hidden && self.notifications.mentions_text(&scene_id);
        if self.offered_recovery_path.as_ref() != Some(&path) || !is_offer_shown {
            self.overlays.is_hidden = false;
            self.offer_recovery(true);
            return Ok(());
        }
        std::fs::remove_file(path)?;
        self.notifications.show_message(format!("discarded the unsaved changes to {scene_id}"));
        Ok(())
    }

    pub(super) fn restore_recovery(&mut self) -> Result<()> {
        let recovery = self.find_recovery()?;
        let describe_failure = || format!("cannot restore the changes in {}", recovery.path.display());
        let scene_path = Path::new(&recovery.scene_id);
        ensure!(
            !scene_path.is_absolute()
                || scene_path.exists()
                || recovery.scene_id == self.open.project.get_location().scene_id,
            "{} no longer exists. To restore its changes, move it back and press Ctrl+R again",
            recovery.scene_id
        );
        if recovery.scene_id != self.open.project.get_location().scene_id
            && !self.open_scene(recovery.scene_id.as_ref()).with_context(describe_failure)?
        {
            return Ok(());
        }
        let result = self.open.project.restore_files(&recovery);
        if let Some(name) = recovery.find_shader_name() {
            self.open.update_tab_list(&self.renderer);
            self.open.tabs.update_texts(&mut self.open.project);
            self.open.tabs.open_file(name, None);
            self.preferences.layout.is_editor_open = true;
        }
        result.with_context(describe_failure)?;
        let mut message = format!("restored the unsaved changes to {}", recovery.scene_id);
        if let Ok(older) = self.find_recovery()
            && older.scene_id == recovery.scene_id
            && older.path != recovery.path
        {
            message += &format!(". Ctrl+R again restores older ones: {}", older.describe_files());
        }
        self.notifications.show_message(message);
        Ok(())
    }
}
