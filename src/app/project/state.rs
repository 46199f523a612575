//! The open project, and the edits that the window makes to it. An edit that fails changes nothing.

use super::history::{History, Snapshot, UndoDirection, UndoScope, UndoStack};
use super::journal::{Journal, JournalEntry};
use super::location::{Environment, FileId, ProjectLocation};
use super::store::{FileStore, FileVersion, FileVersions, StoredFile, WatchedFile};
use super::watches::list_watch_moves;
use crate::formats::{AssetDirectory, DecodedImage};
use crate::io::{decode_text, encode_text};
use crate::scene::{Override, Scene, SceneFile, apply_toml_overrides};
use crate::shaders::{FileSnapshot, FileState};
use crate::world::World;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A scene with its files, their unsaved versions and their history.
///
/// The world is always built from the current version of the scene's text, so a save writes what the window shows.
pub(crate) struct Project {
    pub(super) store: FileStore,
    pub(super) world: World,
    /// Replaces `world` in the view while a stroke is painted.
    preview_world: Option<World>,
    pub(super) history: History,
    journal: Option<Journal>,
    pub(super) is_journal_stale: bool,
    /// Increases whenever the world is replaced.
    scene_revision: u64,
    /// Increases whenever the text, the path or the saved state of a shader changes.
    pub(super) shader_revision: u64,
    /// Whether an unsaved change to the scene took more than one key press.
    pub(super) has_deliberate_change: bool,
    /// The reason why the latest files on disk are not shown.
    pub(super) load_error: Option<String>,
}

fn normalize_text(bytes: &[u8]) -> String {
    decode_text(bytes).replace("\r\n", "\n").replace('\r', "\n")
}

impl Project {
    /// `shader_option` is the value of `--shaders`.
    pub(crate) fn new(world: World, shader_option: Option<PathBuf>, environment: Environment) -> Self {
        let file = world.get_file();
        let mut store = FileStore::new(ProjectLocation::new(file, shader_option, environment));
        let scene = store.get_or_read_file(&FileId::Scene);
        // The scene is generated, or its file has changed since `world` was opened.
        if decode_text(scene.saved.get_bytes()) != file.text || !scene.is_on_disk {
            *scene = StoredFile::new(Some(encode_text(&file.text, &[]).into()), scene.is_on_disk);
        }
        store.watch_assets(&world.assets);
        Self {
            store,
            world,
            preview_world: None,
            history: History::new(),
            journal: None,
            is_journal_stale: false,
            scene_revision: 0,
            shader_revision: 0,
            has_deliberate_change: false,
            load_error: None,
        }
    }

    pub(crate) fn get_world(&self) -> &World {
        self.preview_world.as_ref().unwrap_or(&self.world)
    }

    pub(crate) fn get_scene(&self) -> &Scene {
        self.get_world().get_scene()
    }

    pub(crate) fn get_location(&self) -> &ProjectLocation {
        &self.store.location
    }

    pub(crate) fn get_scene_revision(&self) -> u64 {
        self.scene_revision
    }

    pub(crate) fn get_shader_revision(&self) -> u64 {
        self.shader_revision
    }

    pub(crate) fn get_load_error(&self) -> Option<&String> {
        self.load_error.as_ref()
    }

    pub(crate) fn is_unsaved(&self, id: &FileId) -> bool {
        self.store.files.get(id).is_some_and(StoredFile::is_unsaved)
    }

    pub(crate) fn has_conflict(&self, id: &FileId) -> bool {
        self.store.files.get(id).is_some_and(StoredFile::has_conflict)
    }

    pub(crate) fn list_unsaved_ids(&self) -> Vec<FileId> {
        self.store.list_unsaved_ids()
    }

    /// Returns true if something is unsaved that would take more than a key press to repeat.
    pub(crate) fn has_unsaved_work(&self) -> bool {
        self.list_unsaved_ids().iter().any(|id| *id != FileId::Scene || self.has_deliberate_change)
    }

    /// Returns a line for each unsaved setting, and for each other unsaved file.
    pub(crate) fn describe_unsaved_changes(&self) -> Vec<String> {
        let scene = &self.store.files[&FileId::Scene];
        let mut lines = Vec::new();
        if let (Ok(saved), Ok(current)) =
            (self.parse_scene(scene.saved.get_bytes()), self.parse_scene(scene.current.get_bytes()))
        {
            lines.extend(saved.list_changes_to(&current).iter().map(Override::to_string));
        }
        let other_ids = self.list_unsaved_ids().into_iter().filter(|id| *id != FileId::Scene);
        lines.extend(other_ids.map(|id| self.store.format_path(&id)));
        lines
    }

    /// Returns a sentence for each backup that was written since the previous call.
    pub(crate) fn take_backup_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.store.backup_messages)
    }

    /// Returns every file to poll, if the list or any stamp in it has changed since the previous call.
    pub(crate) fn take_watched_files(&mut self) -> Option<Vec<WatchedFile>> {
        self.store.take_watched_files()
    }

    /// Parses a version of the scene's file, without the command line's overrides.
    pub(super) fn parse_scene(&self, bytes: &[u8]) -> Result<Scene> {
        Ok(self.world.get_file().with_text(decode_text(bytes).into()).parse_scene(&[])?)
    }

    /// Returns the scene as it is with `versions` in place of the current ones.
    pub(super) fn create_scene_file(&self, versions: &FileVersions, assets: &AssetDirectory) -> SceneFile {
        let mut assets = assets.clone();
        let mut text = String::new();
        for (id, file) in &self.store.files {
            let version = versions.get(id).unwrap_or(&file.current);
            match id {
                FileId::Asset(name) => assets.replace_file(name, version.bytes.clone().or(file.saved.bytes.clone())),
                FileId::Scene => text = decode_text(version.get_bytes()).into(),
                FileId::Shader(_) => {}
            }
        }
        let location = &self.store.location;
        SceneFile { name: location.name.clone(), path: location.scene_path.clone(), assets: assets.into(), text }
    }

    /// Returns the world as it is with `versions` and `overrides`. It shares every unchanged part with the current one.
    pub(super) fn build_world(&self, versions: &FileVersions, overrides: &[Override]) -> Result<World> {
        let file = self.create_scene_file(versions, &self.world.assets);
        let scene = file.parse_scene(overrides)?;
        Ok(self.world.with_source(file, overrides, scene)?)
    }

    pub(super) fn set_world(&mut self, world: World) {
        self.store.watch_assets(&world.assets);
        self.world = world;
        self.preview_world = None;
        self.scene_revision += 1;
    }

    pub(super) fn set_versions(&mut self, versions: FileVersions) {
        for (id, version) in versions {
            self.shader_revision += u64::from(id.is_shader());
            self.store.get_or_read_file(&id).set_current(version);
        }
        self.is_journal_stale = true;
    }

    fn create_snapshot(&self, scope: &UndoScope) -> Snapshot {
        Snapshot {
            versions: self.store.list_current_versions(|id| scope.contains_file(id)),
            overrides: self.world.get_overrides().into(),
            camera_changes: Rc::default(),
        }
    }

    /// Call it before an edit. The edit joins the latest step, unless that has ended.
    fn record_edit(&mut self, scope: UndoScope) {
        let snapshot = self.create_snapshot(&scope);
        self.history.entry(scope).or_default().record_edit(snapshot);
    }

    /// Like [`Project::record_edit`], for an edit that is a step of its own.
    pub(super) fn record_whole_step(&mut self, scope: UndoScope) {
        self.end_undo_steps(|other| *other == scope);
        self.record_edit(scope.clone());
        self.end_undo_steps(|other| *other == scope);
    }

    /// Makes the next edit begin a new step, in each scope that `is_included` accepts.
    pub(crate) fn end_undo_steps(&mut self, is_included: impl Fn(&UndoScope) -> bool) {
        for (_, stack) in self.history.iter_mut().filter(|(scope, _)| is_included(scope)) {
            stack.is_step_open = false;
        }
    }

    pub(crate) fn count_scene_steps(&self) -> usize {
        self.history.get(&UndoScope::Scene).map_or(0, UndoStack::count_steps)
    }

    /// Joins the scene's undo steps after the first `step_count` into one.
    pub(crate) fn join_scene_steps(&mut self, step_count: usize) {
        self.history.entry(UndoScope::Scene).or_default().join_steps(step_count);
    }

    /// Returns the scene's text with `changes` applied, and the command line's overrides that remain.
    ///
    /// An override is written into the text only if the result would differ without it.
    fn edit_scene_text(&self, changes: &[Override], expected: &Scene) -> Result<(String, Vec<Override>)> {
        let file = self.world.get_file();
        let is_in_changed_section =
            |earlier: &Override| changes.iter().any(|change| change.get_section_name() == earlier.get_section_name());
        let selections: [&dyn Fn(&Override) -> bool; 3] = [&|_| false, &is_in_changed_section, &|_| true];
        for is_written in selections {
            let (written, mut remaining): (Vec<_>, Vec<_>) =
                self.world.get_overrides().iter().cloned().partition(is_written);
            remaining.retain(|earlier| changes.iter().all(|change| change.key != earlier.key));
            let Ok(text) = apply_toml_overrides(&file.text, &[&written, changes].concat()) else { continue };
            let edited = file.with_text(text);
            let is_valid_alone = remaining.is_empty() || edited.parse_scene(&[]).is_ok();
            if is_valid_alone && edited.parse_scene(&remaining).is_ok_and(|scene| scene == *expected) {
                return Ok((edited.text, remaining));
            }
        }
        bail!("cannot write `{}` into {}", changes.first().map_or_default(Override::to_string), file.name)
    }

    /// Returns the versions and the world that `changes` lead to, together with the versions in `maps`.
    pub(super) fn prepare_edit(&self, changes: &[Override], maps: FileVersions) -> Result<(FileVersions, World)> {
        let scene = self.world.get_scene().with_overrides(changes)?;
        let (text, overrides) = self.edit_scene_text(changes, &scene)?;
        let current = &self.store.files[&FileId::Scene].current;
        let mut versions = maps;
        versions.insert(FileId::Scene, current.with_bytes(encode_text(&text, current.get_bytes())));
        let file = self.create_scene_file(&versions, &self.world.assets);
        Ok((versions, self.world.with_source(file, &overrides, scene)?))
    }

    /// Changes settings without making an undo step.
    pub(super) fn apply_changes(&mut self, changes: &[Override]) -> Result<()> {
        if !changes.is_empty() {
            let (versions, world) = self.prepare_edit(changes, FileVersions::new())?;
            self.set_versions(versions);
            self.set_world(world);
        }
        Ok(())
    }

    /// `is_deliberate` is false for a change that one key press repeats, which the user may leave without confirming.
    pub(crate) fn change_settings(&mut self, changes: &[Override], is_deliberate: bool) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let (versions, world) = self.prepare_edit(changes, FileVersions::new())?;
        if world.get_scene() != self.world.get_scene() {
            self.record_edit(UndoScope::Scene);
            self.set_versions(versions);
            self.set_world(world);
            // A built-in lesson asks the user to move its sliders.
            let is_built_in_lesson = self.world.get_scene().lesson.is_some() && self.store.location.needs_directory();
            self.has_deliberate_change |= is_deliberate && !is_built_in_lesson;
        }
        Ok(())
    }

    /// Returns the world as it would be with `changes`, if the file `name` held `image`.
    pub(crate) fn build_preview(&self, changes: &[Override], name: &Path, image: DecodedImage) -> Result<World> {
        let mut assets = AssetDirectory::clone(&self.world.assets);
        assets.replace_image(name, image);
        let file = SceneFile { assets: assets.into(), ..self.world.get_file().clone() };
        let scene = self.world.get_scene().with_overrides(changes)?;
        Ok(self.get_world().with_source(file, self.world.get_overrides(), scene)?)
    }

    /// Shows `world` until the next edit. `None` shows the project's own world again.
    pub(crate) fn set_preview(&mut self, world: Option<World>) {
        self.preview_world = world;
        self.scene_revision += 1;
    }

    /// Replaces the map `name` and applies `changes`, as one undo step.
    pub(crate) fn paint_map(&mut self, changes: &[Override], name: &Path, bytes: Vec<u8>) -> Result<()> {
        let id = FileId::Asset(name.into());
        if !self.store.files.contains_key(&id) && (self.load_error.is_some() || !self.store.has_current_stamp(&id)) {
            // The file on disk may not be the one that the window showed, so the painting is not derived from it.
            let file = self.store.get_or_read_file(&id);
            file.current = FileVersion::from_external(file.saved.bytes.clone());
        }
        let version = self.store.get_or_read_file(&id).current.with_bytes(bytes);
        let (versions, world) = self.prepare_edit(changes, FileVersions::from([(id, version)]))?;
        self.record_whole_step(UndoScope::Scene);
        self.set_versions(versions);
        self.set_world(world);
        self.has_deliberate_change = true;
        Ok(())
    }

    /// Returns true if a file of this name is on disk, or has been painted.
    pub(crate) fn has_asset(&self, name: &Path) -> bool {
        let id = FileId::Asset(name.into());
        self.is_unsaved(&id) || self.store.location.resolve_path(&id).is_none_or(|path| path.symlink_metadata().is_ok())
    }

    /// Returns the text with Unix line endings, or `None` if there is no such shader.
    pub(crate) fn read_shader_text(&mut self, name: &str) -> Option<String> {
        self.store.get_or_read_file(&FileId::Shader(name.into())).current.bytes.as_deref().map(normalize_text)
    }

    /// Adds the shaders in `names` to the project, so that they are watched, and copied into a new directory.
    pub(crate) fn add_shaders<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) {
        for name in names {
            self.store.get_or_read_file(&FileId::Shader(name.clone()));
        }
    }

    /// Returns the current version of each of the project's shaders, in the form that the compiler reads.
    pub(crate) fn list_shader_states(&self) -> FileSnapshot {
        let describe_file = |(id, file): (&FileId, &StoredFile)| {
            let FileId::Shader(name) = id else { return None };
            let state = match &file.read_error {
                _ if file.is_unsaved() || file.is_on_disk => {
                    FileState::Text(decode_text(file.current.get_bytes()).into())
                }
                Some(error) => FileState::Unreadable(error.clone()),
                None => FileState::Missing,
            };
            Some((name.clone(), state))
        };
        self.store.files.iter().filter_map(describe_file).collect()
    }

    /// `text` has Unix line endings. The file keeps its own, and its encoding.
    pub(crate) fn set_shader_text(&mut self, name: &str, text: &str) -> Result<()> {
        let id = FileId::Shader(name.into());
        let StoredFile { current, saved, .. } = self.store.get_or_read_file(&id).clone();
        let previous_text = normalize_text(current.get_bytes());
        let original = saved.bytes.as_deref().unwrap_or(current.get_bytes());
        let version = if normalize_text(original) == text {
            current.with_bytes(original)
        } else if decode_text(original).contains("\r\n") {
            current.with_bytes(encode_text(&text.replace('\n', "\r\n"), original))
        } else {
            current.with_bytes(encode_text(text, original))
        };
        self.record_edit(UndoScope::Shader(name.into()));
        self.set_versions(FileVersions::from([(id, version)]));
        self.move_watches(name, &previous_text)
    }

    fn move_watches(&mut self, name: &str, previous_text: &str) -> Result<()> {
        let text = self.read_shader_text(name).unwrap_or_default();
        self.apply_changes(&list_watch_moves(self.world.get_scene(), name, previous_text, &text))
    }

    /// Undoes or redoes one step of `scope`, and returns the name of what has changed.
    pub(crate) fn move_in_history(&mut self, scope: &UndoScope, direction: UndoDirection) -> Result<String> {
        let target = self.history.get(scope).and_then(|stack| stack.get_target(direction));
        let mut target = target.with_context(|| format!("there is nothing to {direction}"))?.clone();
        let mut world = None;
        if *scope == UndoScope::Scene {
            target.apply_camera_changes();
            world = Some(self.build_world(&target.versions, &target.overrides)?);
        }
        for (id, version) in &target.versions {
            if self.store.files[id].is_lost_by_undo(version) {
                self.store.back_up_current(id)?;
            }
        }

        let previous = self.create_snapshot(scope);
        let description = self.describe_step(&target.versions, world.as_ref());
        self.history.entry(scope.clone()).or_default().finish_move(direction, previous.clone());
        self.set_versions(target.versions);
        if let Some(world) = world {
            self.set_world(world);
            self.has_deliberate_change = true;
        }
        if let UndoScope::Shader(name) = scope {
            let previous_text = normalize_text(previous.versions[&FileId::Shader(name.clone())].get_bytes());
            self.move_watches(name, &previous_text)?;
        }
        Ok(description)
    }

    /// Names the setting, the section or the file in which `versions` and `world` differ from the current ones.
    fn describe_step(&self, versions: &FileVersions, world: Option<&World>) -> String {
        let changes = world.map_or_default(|world| self.world.get_scene().list_changes_to(world.get_scene()));
        let changed_id = versions.keys().find(|id| versions[id].bytes != self.store.files[id].current.bytes);
        match &changes[..] {
            [change] => change.key.clone(),
            [change, ..] => change.get_section_name().into(),
            [] => self.store.format_path(changed_id.unwrap_or(&FileId::Scene)),
        }
    }

    pub(crate) fn is_journal_stale(&self) -> bool {
        self.is_journal_stale
    }

    pub(crate) fn get_journal_path(&self) -> Option<&Path> {
        self.journal.as_ref().map(|journal| journal.path.as_path())
    }

    /// Makes the recovery file hold every unsaved version. After an error, the previous recovery file remains.
    pub(crate) fn update_journal(&mut self) -> Result<()> {
        if !self.is_journal_stale {
            return Ok(());
        }
        let unsaved_files = self.store.files.iter().filter(|(_, file)| file.is_unsaved());
        let entries = Vec::from_iter(unsaved_files.map(|(id, file)| JournalEntry::new(id, file)));
        let ProjectLocation { environment, scene_id, .. } = &self.store.location;
        let journal = if entries.is_empty() { None } else { Some(Journal::create(environment, scene_id, entries)?) };
        if let Some(previous) = std::mem::replace(&mut self.journal, journal) {
            previous.remove_file();
        }
        self.is_journal_stale = false;
        Ok(())
    }

    /// Call it before the project is dropped. If no recovery file can be written, the unsaved versions become backups.
    pub(crate) fn preserve_unsaved_files(&mut self) -> Result<()> {
        if self.update_journal().is_err() {
            for id in self.list_unsaved_ids() {
                self.store.back_up_current(&id)?;
            }
        }
        Ok(())
    }
}
