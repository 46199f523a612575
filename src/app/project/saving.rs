//! Writes a project's unsaved files. The first save of a built-in scene or a model gives it a directory.

use super::disk::write_durably;
use super::history::UndoScope;
use super::journal::Recovery;
use super::location::{FileId, ProjectLocation, SceneKind};
use super::state::Project;
use super::store::{FileStore, FileVersion, FileVersions, StoredFile};
use crate::formats::AssetDirectory;
use crate::io::{decode_text, encode_text};
use crate::scene::{Override, SceneFile, apply_toml_overrides};
use crate::scene_copy::{AssetCopy, check_relative_path};
use crate::world::World;
use anyhow::{Context, Result, bail, ensure};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::rc::Rc;

/// The input of [`Project::save_files`].
#[derive(Default)]
pub(crate) struct SaveRequest {
    /// The changes that give the scene the window's view. They apply only if the scene is written.
    pub(crate) camera_changes: Vec<Override>,
    /// Whether to write the scene even if it has no unsaved change.
    pub(crate) includes_scene: bool,
}

/// Creates the first of `sward-scene-1`, `sward-scene-2`, ... that is free, and returns the location of a project there.
fn create_project_directory(location: &ProjectLocation) -> Result<ProjectLocation> {
    let mut number = 0;
    loop {
        number += 1;
        let directory = location.environment.working_directory.join(format!("sward-scene-{number}"));
        match std::fs::create_dir(&directory) {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            Err(error) => bail!("cannot create the directory {}: {error}", directory.display()),
        }
        let mut created = location.with_scene_path(directory.join("scene.toml"));
        created.shader_directory = created.get_own_shader_directory();
        created.has_shader_option = false;
        if !Recovery::exists_for_scene(&location.environment, &created.scene_id) {
            return Ok(created);
        }
        // A project of that name was moved or deleted, and its unsaved changes must not be offered to this one.
        std::fs::remove_dir(&directory)?;
    }
}

/// Returns true if a file has contents, and they are not those of the built-in shader of the same name.
fn differs_from_built_in(id: &FileId, file: &StoredFile) -> bool {
    let built_in_bytes = id.get_built_in_bytes();
    file.current.bytes.as_deref().is_some_and(|bytes| {
        built_in_bytes.is_none_or(|built_in| !decode_text(&built_in).lines().eq(decode_text(bytes).lines()))
    })
}

impl Project {
    /// Returns true if a save may copy the shaders that are in use into the project's directory.
    pub(crate) fn may_copy_shaders(&self) -> bool {
        let location = &self.store.location;
        location.needs_directory() || !location.has_shader_option && !location.has_own_shader_directory()
    }

    /// Writes every unsaved file, and returns their paths. The scene comes last, and only if nothing else has failed.
    pub(crate) fn save_files(&mut self, request: &SaveRequest) -> Result<Vec<PathBuf>> {
        self.end_undo_steps(|_| true);
        self.follow_shader_directory();
        let includes_scene = request.includes_scene || self.list_unsaved_ids().iter().any(|id| !id.is_shader());
        let location = &self.store.location;
        let mut paths = Vec::new();
        if !location.needs_directory() {
            paths = self.save_maps_and_shaders()?;
        } else if location.has_shader_option {
            paths = self.write_unsaved_files(FileId::is_in_shader_directory)?;
        }
        let location = &self.store.location;
        let is_finished = !includes_scene && (!location.needs_directory() || location.has_shader_option);
        if is_finished && self.list_unsaved_ids().is_empty() {
            return Ok(paths);
        }

        self.load_changed_scene_files();
        if let Some(error) = &self.load_error {
            bail!("{} was not overwritten, because its files on disk do not load: {error}", self.store.location.name);
        }
        self.save_camera(&request.camera_changes)?;
        paths.push(match self.store.location.kind {
            SceneKind::File => self.write_stored_file(&FileId::Scene)?,
            SceneKind::Shader => self.create_scene_beside_shader()?,
            SceneKind::BuiltIn | SceneKind::Model => self.create_project()?,
        });
        self.has_deliberate_change = false;
        Ok(paths)
    }

    fn write_stored_file(&mut self, id: &FileId) -> Result<PathBuf> {
        let path = self.store.write_file(id)?;
        self.shader_revision += u64::from(id.is_shader());
        self.is_journal_stale = true;
        Ok(path)
    }

    /// A failure does not keep the other files from being written.
    fn write_unsaved_files(&mut self, is_included: impl Fn(&FileId) -> bool) -> Result<Vec<PathBuf>> {
        let ids = self.list_unsaved_ids().into_iter().filter(is_included);
        let results = Vec::from_iter(ids.map(|id| self.write_stored_file(&id)));
        results.into_iter().collect()
    }

    fn save_maps_and_shaders(&mut self) -> Result<Vec<PathBuf>> {
        let has_own_shaders =
            self.store.files.iter().any(|(id, file)| id.is_in_shader_directory() && differs_from_built_in(id, file));
        if has_own_shaders || self.list_unsaved_ids().iter().any(FileId::is_in_shader_directory) {
            self.use_own_shader_directory();
        }
        // A map that another program has deleted must be written again, because the scene may name it.
        for id in Vec::from_iter(self.store.files.keys().filter(|id| matches!(id, FileId::Asset(_))).cloned()) {
            let on_disk = self.store.read_from_disk(&id);
            if !on_disk.is_on_disk {
                let current = self.store.files[&id].current.clone();
                self.store.files.insert(id, StoredFile { current, ..on_disk });
                self.is_journal_stale = true;
            }
        }
        self.write_unsaved_files(|id| *id != FileId::Scene)
    }

    /// A scene with no `glsl` beside it reads `./glsl`, which other scenes share, so nothing is ever written there.
    /// This switches to the scene's own directory, and makes each shader that is in use an unsaved file of that.
    fn use_own_shader_directory(&mut self) {
        let location = &self.store.location;
        if location.has_shader_option || location.has_own_shader_directory() {
            return;
        }
        for id in self.store.set_shader_directory(location.get_own_shader_directory()) {
            let mut file = self.store.read_from_disk(&id);
            let previous = &self.store.files[&id];
            if differs_from_built_in(&id, previous) {
                file.set_current(previous.current.clone());
            }
            self.store.files.insert(id, file);
        }
        self.shader_revision += 1;
        self.is_journal_stale = true;
    }

    fn save_camera(&mut self, changes: &[Override]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.apply_changes(changes)?;
        let changes = Rc::<[Override]>::from(changes);
        for snapshot in self.history.entry(UndoScope::Scene).or_default().iter_snapshots() {
            snapshot.camera_changes = changes.clone();
        }
        Ok(())
    }

    /// Returns the scene's text with the command line's overrides, which a new file includes.
    fn format_new_scene(&self) -> Result<String> {
        Ok(apply_toml_overrides(&self.world.get_file().text, self.world.get_overrides())?)
    }

    /// A shader that was opened by itself stays where it is, and its scene is saved beside it.
    fn create_scene_beside_shader(&mut self) -> Result<PathBuf> {
        let shader_path = PathBuf::from(&self.store.location.name);
        let stem = shader_path.file_prefix().unwrap_or_default().to_string_lossy();
        let names =
            (1..).map(|number| if number == 1 { format!("{stem}.toml") } else { format!("{stem}-{number}.toml") });
        let mut paths = names.map(|name| shader_path.with_file_name(name));
        let path = paths.find(|path| path.symlink_metadata().is_err()).expect("the sequence is infinite");

        let version = self.store.files[&FileId::Scene].current.with_bytes(encode_text(&self.format_new_scene()?, &[]));
        let location = self.store.location.with_scene_path(path.clone());
        let file = self.create_scene_file(&FileVersions::from([(FileId::Scene, version.clone())]), &self.world.assets);
        let file = SceneFile { name: location.name.clone(), path: Some(path.clone()), ..file };
        let world = self.world.reopen(&file, &[], false)?;
        write_durably(&path, version.get_bytes())?;

        self.store.location = location;
        let scene = StoredFile { current: version, ..self.store.files[&FileId::Scene].clone() };
        self.store.insert_written_file(FileId::Scene, scene);
        self.is_journal_stale = true;
        self.set_world(world);
        Ok(path)
    }

    /// Copies the scene and its files into a new directory, and continues there. A failure leaves no directory.
    fn create_project(&mut self) -> Result<PathBuf> {
        let location = create_project_directory(&self.store.location)?;
        let directory = location.directory.clone().expect("a saved project has a directory");
        let asset_copy =
            AssetCopy::new(&self.world.assets, |name| !self.store.files.contains_key(&FileId::Asset(name.into())));
        let (store, world) = self.write_project(location, &asset_copy).inspect_err(|_| {
            std::fs::remove_dir_all(&directory).ok();
        })?;

        let file = self.world.get_file().clone();
        for snapshot in self.history.entry(UndoScope::Scene).or_default().iter_snapshots() {
            snapshot.edit_scene_text(|text| asset_copy.rename_assets(&file.with_text(text.into())));
        }
        let backup_messages = std::mem::take(&mut self.store.backup_messages);
        self.store = store;
        self.store.backup_messages = backup_messages;
        self.shader_revision += 1;
        self.is_journal_stale = true;
        self.set_world(world);
        Ok(directory.join("scene.toml"))
    }

    /// Returns the files at `location` after writing them, and the world that they open as.
    fn write_project(&mut self, location: ProjectLocation, asset_copy: &AssetCopy) -> Result<(FileStore, World)> {
        let directory = location.directory.clone().unwrap_or_default();
        // Without it, the scene would read `./glsl` when it is opened again.
        std::fs::create_dir(&location.shader_directory)?;
        for (name, bytes) in asset_copy.read_files(&self.world.assets)? {
            check_relative_path(&name)?;
            write_durably(&directory.join(name), &bytes)?;
        }
        let scene_text = asset_copy.rename_assets(&self.world.get_file().with_text(self.format_new_scene()?))?;
        let mut store = FileStore::new(location);
        for (id, mut file) in self.store.files.clone() {
            let path = store.location.resolve_path(&id).context("the file has no path")?;
            if id == FileId::Scene {
                file.current = file.current.with_bytes(encode_text(&scene_text, &[]));
            }
            if self.store.location.resolve_path(&id).as_ref() == Some(&path) {
                // The scene names it by an absolute path, so it stays where it is.
                if file.is_unsaved() {
                    self.write_stored_file(&id)?;
                }
                store.update_stamp(&id);
                store.files.insert(id.clone(), self.store.files[&id].clone());
            } else if differs_from_built_in(&id, &file) {
                check_relative_path(path.strip_prefix(&directory).unwrap_or(&path))?;
                write_durably(&path, file.current.get_bytes())?;
                store.insert_written_file(id, file);
            } else {
                store.get_or_read_file(&id);
            }
        }
        let location = &store.location;
        let assets = Rc::new(AssetDirectory::from_path(&directory));
        let file =
            SceneFile { name: location.name.clone(), path: location.scene_path.clone(), assets, text: scene_text };
        Ok((store, self.world.reopen(&file, &[], true)?))
    }

    /// Writes those of the shaders in `names` that have no file in the project, for another editor to change.
    /// A built-in scene or a model is saved first. Returns the number of files that are new.
    pub(crate) fn copy_shaders(&mut self, names: &[String], request: &SaveRequest) -> Result<usize> {
        self.add_shaders(names);
        let location = &self.store.location;
        if location.needs_directory() && !location.has_shader_option {
            self.save_files(request)?;
        }
        self.use_own_shader_directory();
        let mut copied_count = 0;
        for (id, file) in self.store.files.clone() {
            let is_requested = matches!(&id, FileId::Shader(name) if names.contains(name));
            if id.is_in_shader_directory() && !file.is_on_disk && (is_requested || file.is_unsaved()) {
                self.load_shader(&id);
                if !self.store.files[&id].is_on_disk {
                    self.write_stored_file(&id)?;
                    copied_count += 1;
                }
            }
        }
        Ok(copied_count)
    }

    /// Replaces a shader with its built-in version, after backing up the user's.
    pub(crate) fn reset_shader(&mut self, name: &str) -> Result<()> {
        let id = FileId::Shader(name.into());
        let bytes = id.get_built_in_bytes().with_context(|| format!("there is no built-in {name}"))?;
        ensure!(differs_from_built_in(&id, self.store.get_or_read_file(&id)), "{name} is the built-in version already");
        if self.store.files[&id].is_unsaved() {
            self.store.back_up_current(&id)?;
        }
        self.record_whole_step(UndoScope::from_file(&id));
        // It is derived from no other version, so saving it backs up the one on disk.
        self.set_versions(FileVersions::from([(id.clone(), FileVersion::from_external(Some(bytes.into())))]));
        if self.store.location.is_saved_in_place(&id) && self.is_unsaved(&id) {
            self.write_stored_file(&id)?;
        }
        Ok(())
    }
}
