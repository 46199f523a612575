//! Brings versions from outside the window into a project: external edits, and recovery files.

use super::history::UndoScope;
use super::journal::{Journal, JournalEntry, Recovery};
use super::location::{FileId, SceneKind};
use super::merge::{merge_scenes, rebase_changes};
use super::state::Project;
use super::store::{FileVersion, FileVersions, StoredFile};
use crate::formats::AssetDirectory;
use crate::io::{decode_text, encode_text};
use crate::scene::{Override, SceneFile, apply_toml_overrides};
use anyhow::{Context, Result, bail};
use std::collections::BTreeSet;
use std::path::Path;

/// What [`Project::load_changed_files`] has done.
#[derive(Default)]
pub(crate) struct ReloadReport {
    /// A file that has disappeared, and whose contents the project keeps.
    pub(crate) missing_path: Option<String>,
    pub(crate) has_reloaded_scene: bool,
    /// Whether unsaved versions that conflict with the new ones have moved to a recovery file.
    pub(crate) has_new_recovery: bool,
}

/// The result of combining the edit of a scene with another version of it.
struct MergedScene {
    /// Where the two conflict, it has the other version's settings.
    without_conflicts: Vec<u8>,
    /// Set if they conflict. It has the edit's settings there.
    with_conflicts: Option<Vec<u8>>,
}

/// The plan for loading the scene's files again.
#[derive(Default)]
struct SceneReload {
    /// Each changed file, with its new saved version and its new current one.
    files: Vec<(FileId, StoredFile)>,
    /// The unsaved versions that those replace.
    displaced: Vec<JournalEntry>,
}

impl Project {
    /// Loads the files that another program has changed. An error in them is kept for [`Project::get_load_error`].
    pub(crate) fn load_changed_files(&mut self) -> ReloadReport {
        self.follow_shader_directory();
        for id in self.store.take_changed_ids(FileId::is_shader) {
            self.load_shader(&id);
        }
        self.load_changed_scene_files()
    }

    /// Switches to another shader directory, if one has been created or deleted.
    pub(super) fn follow_shader_directory(&mut self) {
        let directory = self.store.location.choose_shader_directory();
        if directory != self.store.location.shader_directory {
            for id in self.store.set_shader_directory(directory) {
                self.load_shader(&id);
            }
        }
    }

    /// A shader that has unsaved text keeps it, because the user may be typing. So does one whose project has been moved.
    pub(super) fn load_shader(&mut self, id: &FileId) {
        let mut loaded = self.store.read_from_disk(id);
        let previous = self.store.get_or_read_file(id).clone();
        let directory = self.store.location.directory.as_ref();
        let has_lost_directory = directory.is_some_and(|directory| !Path::new(".").join(directory).is_dir());
        if loaded.saved.bytes == previous.saved.bytes {
            loaded = StoredFile { is_on_disk: loaded.is_on_disk, read_error: loaded.read_error, ..previous };
        } else if self.store.back_up_overwritten_save(id, &loaded.saved).is_err()
            || previous.is_unsaved()
            || has_lost_directory
        {
            loaded.set_current(previous.current);
        } else if previous.current.bytes.is_some() {
            self.record_whole_step(UndoScope::from_file(id));
        }
        self.store.files.insert(id.clone(), loaded);
        self.shader_revision += 1;
        self.is_journal_stale = true;
    }

    /// Replaces a shader's unsaved text with the version on disk.
    pub(crate) fn revert_shader(&mut self, name: &str) -> Result<()> {
        let id = FileId::Shader(name.into());
        self.load_shader(&id);
        let saved = self.store.files[&id].saved.clone();
        self.replace_versions(FileVersions::from([(id, saved)]), &[])
    }

    /// Loads the scene and its assets, if any has changed or the previous attempt has failed.
    pub(super) fn load_changed_scene_files(&mut self) -> ReloadReport {
        let changed_ids = self.store.take_changed_ids(|id| !id.is_shader());
        if changed_ids.is_empty() && self.load_error.is_none() && !self.has_unloaded_scene() {
            return ReloadReport::default();
        }
        let reloads_assets = self.load_error.is_some() || changed_ids.iter().any(|id| *id != FileId::Scene);
        let result = self.reload_scene(reloads_assets);
        self.load_error = result.as_ref().err().map(|error| format!("{error:#}"));
        result.unwrap_or_default()
    }

    /// Returns true if the scene's file differs from its saved version, even if its stamp does not show that.
    fn has_unloaded_scene(&self) -> bool {
        let on_disk = self.store.read_from_disk(&FileId::Scene);
        on_disk.is_on_disk && on_disk.saved.bytes != self.store.files[&FileId::Scene].saved.bytes
    }

    fn reload_scene(&mut self, reloads_assets: bool) -> Result<ReloadReport> {
        let location = &self.store.location;
        // A model's scene is generated from the model.
        let regenerated =
            if location.kind == SceneKind::Model { Some(SceneFile::open(location.name.as_ref())?) } else { None };
        let assets = match &regenerated {
            Some(file) => AssetDirectory::clone(&file.assets),
            None if reloads_assets => self.world.assets.without_cache(),
            None => AssetDirectory::clone(&self.world.assets),
        };
        let plan = self.plan_scene_reload(regenerated.map(|file| file.text))?;
        let versions = FileVersions::from_iter(plan.files.iter().map(|(id, file)| (id.clone(), file.current.clone())));
        let overrides = self.rebase_overrides(&versions)?;
        let world = self.world.reopen(&self.create_scene_file(&versions, &assets), &overrides, reloads_assets);
        // A file that is missing now may appear later.
        self.store.watch_assets(&assets);
        let world = world?;

        for (id, file) in plan.files.iter().filter(|(_, file)| file.is_on_disk) {
            self.store.back_up_overwritten_save(id, &file.saved)?;
        }
        for entry in &plan.displaced {
            self.store.back_up_current(&entry.id)?;
        }
        let location = &self.store.location;
        let has_new_recovery = !plan.displaced.is_empty()
            && Journal::create(&location.environment, &location.scene_id, plan.displaced).is_ok();
        if versions.iter().any(|(id, version)| version.bytes != self.store.files[id].current.bytes) {
            self.record_whole_step(UndoScope::Scene);
        }
        let missing_file = plan.files.iter().find(|(_, file)| file.saved.bytes.is_none());
        let missing_path = missing_file.map(|(id, _)| self.store.format_path(id));
        self.store.files.extend(plan.files);
        self.is_journal_stale = true;
        self.set_world(world);
        Ok(ReloadReport { missing_path, has_reloaded_scene: true, has_new_recovery })
    }

    /// The version on disk replaces an unsaved one, except that the scene keeps each unsaved setting that it can.
    fn plan_scene_reload(&self, generated_text: Option<String>) -> Result<SceneReload> {
        let mut plan = SceneReload::default();
        for (id, previous) in self.store.files.iter().filter(|(id, _)| !id.is_shader()) {
            let mut loaded = match &generated_text {
                Some(text) if *id == FileId::Scene => StoredFile::new(Some(encode_text(text, &[]).into()), false),
                _ if self.store.location.resolve_path(id).is_none() => continue,
                _ => self.store.read_from_disk(id),
            };
            if let Some(error) = &loaded.read_error {
                bail!("{}: cannot read it: {error}", self.store.format_path(id));
            }
            if loaded.saved.bytes == previous.saved.bytes {
                continue;
            }
            if loaded.saved.bytes.is_none() || loaded.saved.bytes == previous.current.bytes {
                // A deleted file stays in the window, and the next save writes it again.
                loaded.set_current(previous.current.clone());
            } else if previous.is_unsaved() && *id == FileId::Scene {
                plan.displaced.extend(self.merge_unsaved_scene(previous, &mut loaded)?);
            } else if previous.is_unsaved() {
                plan.displaced.push(JournalEntry::new(id, previous));
            }
            plan.files.push((id.clone(), loaded));
        }
        Ok(plan)
    }

    /// Applies the unsaved changes of `previous` to `loaded`. Returns an entry that restores those that conflict.
    fn merge_unsaved_scene(&self, previous: &StoredFile, loaded: &mut StoredFile) -> Result<Option<JournalEntry>> {
        let merged = self.merge_scene_texts(&previous.saved, &previous.current, &loaded.saved)?;
        let mut version = previous.current.with_bytes(merged.without_conflicts);
        // Changes that undo an earlier external edit still have to be backed up when they are saved.
        if !previous.has_conflict() {
            version = version.with_origins_of(&loaded.saved);
        }
        loaded.set_current(version);
        Ok(merged.with_conflicts.map(|bytes| {
            let current = FileVersion::from_external(Some(bytes.into()));
            JournalEntry::new(&FileId::Scene, &StoredFile { current, saved: loaded.current.clone(), ..loaded.clone() })
        }))
    }

    /// Brings the edit from `base` to `edited` into the text of `target`. It fails only if `target` is invalid.
    fn merge_scene_texts(&self, base: &FileVersion, edited: &FileVersion, target: &FileVersion) -> Result<MergedScene> {
        let target_scene = self.parse_scene(target.get_bytes())?;
        let edit_target = |changes: &[Override]| -> Result<Vec<u8>> {
            let text = apply_toml_overrides(&decode_text(target.get_bytes()), changes)?;
            let bytes = encode_text(&text, target.get_bytes());
            self.parse_scene(&bytes).map(|_| bytes)
        };
        let merge_settings = || -> Result<MergedScene> {
            let base_scene = self.parse_scene(base.bytes.as_deref().context("the scene was deleted")?)?;
            let changes = merge_scenes(&base_scene, &self.parse_scene(edited.get_bytes())?, &target_scene);
            let without_conflicts = edit_target(&changes.compatible)?;
            let has_conflict = !changes.conflicting.is_empty();
            let with_conflicts = has_conflict.then(|| edit_target(&[changes.compatible, changes.conflicting].concat()));
            Ok(MergedScene { without_conflicts, with_conflicts: with_conflicts.transpose()? })
        };
        // Two valid edits can combine into an invalid scene. Then all of the edit conflicts.
        Ok(merge_settings().unwrap_or_else(|_| MergedScene {
            without_conflicts: target.get_bytes().into(),
            with_conflicts: Some(edited.get_bytes().into()),
        }))
    }

    /// Returns the command line's overrides, less those of settings that the scene in `versions` changes.
    fn rebase_overrides(&self, versions: &FileVersions) -> Result<Vec<Override>> {
        let overrides = self.world.get_overrides();
        let Some(version) = versions.get(&FileId::Scene).filter(|_| !overrides.is_empty()) else {
            return Ok(overrides.into());
        };
        let old_scene = self.world.get_file().parse_scene(&[]).unwrap_or_default();
        Ok(rebase_changes(overrides, &old_scene, &self.parse_scene(version.get_bytes())?).compatible)
    }

    /// Makes `versions` current, as one undo step in each scope.
    ///
    /// Each unsaved version is backed up first, except those of `included_ids`, whose changes the new versions include.
    fn replace_versions(&mut self, versions: FileVersions, included_ids: &[FileId]) -> Result<()> {
        let scopes = BTreeSet::from_iter(versions.keys().map(UndoScope::from_file));
        let mut world = None;
        if scopes.contains(&UndoScope::Scene) {
            world = Some(self.build_world(&versions, &self.rebase_overrides(&versions)?)?);
        }
        for (id, version) in &versions {
            let file = &self.store.files[id];
            if file.is_unsaved() && version.bytes != file.current.bytes && !included_ids.contains(id) {
                self.store.back_up_current(id)?;
            }
        }
        for scope in scopes {
            self.record_whole_step(scope);
        }
        self.set_versions(versions);
        if let Some(world) = world {
            self.set_world(world);
            self.has_deliberate_change = true;
        }
        Ok(())
    }

    /// Makes the versions in `recovery` current, and deletes its file once this project's recovery file has them.
    ///
    /// If the scene cannot be restored, the shaders still are, and the file stays.
    pub(crate) fn restore_files(&mut self, recovery: &Recovery) -> Result<()> {
        self.load_changed_files();
        let mut shader_versions = FileVersions::new();
        let mut scene_versions = FileVersions::new();
        let mut included_ids = Vec::new();
        for entry in &recovery.entries {
            let (version, includes_current) = self.create_restored_version(entry)?;
            let versions = if entry.id.is_shader() { &mut shader_versions } else { &mut scene_versions };
            versions.insert(entry.id.clone(), version);
            included_ids.extend(includes_current.then(|| entry.id.clone()));
        }
        self.replace_versions(shader_versions, &included_ids)?;
        self.replace_versions(scene_versions, &included_ids)?;
        if self.update_journal().is_ok() {
            std::fs::remove_file(&recovery.path)?;
        }
        Ok(())
    }

    /// Returns the version, and whether it includes every change in the current one.
    /// A restored setting takes precedence over a later change to the same setting.
    fn create_restored_version(&mut self, entry: &JournalEntry) -> Result<(FileVersion, bool)> {
        let file = self.store.get_or_read_file(&entry.id).clone();
        let base = FileVersion::from_external(entry.saved.as_ref().map(|saved| saved.decode_bytes()).transpose()?);
        let mut version = FileVersion::from_external(Some(entry.current.decode_bytes()?));
        let mut includes_current = base.bytes == file.current.bytes;
        if entry.id == FileId::Scene && !includes_current {
            let merged = self.merge_scene_texts(&base, &version, &file.current)?;
            includes_current = merged.with_conflicts.is_none();
            version = version.with_bytes(merged.with_conflicts.unwrap_or(merged.without_conflicts));
        }
        Ok(if entry.has_conflict {
            (version, false)
        } else if includes_current {
            (version.with_origins_of(&file.current), true)
        } else if base.bytes == file.saved.bytes {
            (version.with_origins_of(&file.saved), false)
        } else {
            (version, false)
        })
    }
}
