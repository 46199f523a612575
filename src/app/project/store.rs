//! Holds the saved and the current version of the scene, its shaders and its painted maps.
//!
//! One rule covers every conflict. A version is written to a backup before it is replaced, unless its replacement was
//! derived from it, or it is also on disk.

use super::disk::{Bytes, FileStamp, read_if_present, write_backup, write_durably};
use super::location::{FileId, ProjectLocation};
use crate::formats::AssetDirectory;
use anyhow::{Context, Result, bail};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

/// The contents of a file at one time.
#[derive(Clone)]
pub(super) struct FileVersion {
    /// `None` if there is no such file.
    pub(super) bytes: Option<Bytes>,
    /// Each version that comes from outside the window gets a new number. These are the ones that it was derived from.
    origins: BTreeSet<u64>,
}

/// One version of each of several files.
pub(super) type FileVersions = BTreeMap<FileId, FileVersion>;

impl FileVersion {
    /// Creates a version that was read from a file or from a recovery file.
    pub(super) fn from_external(bytes: Option<Bytes>) -> Self {
        static NEXT_ORIGIN: AtomicU64 = AtomicU64::new(0);
        Self { bytes, origins: BTreeSet::from([NEXT_ORIGIN.fetch_add(1, Ordering::Relaxed)]) }
    }

    /// Returns a version that is derived from this one.
    pub(super) fn with_bytes(&self, bytes: impl Into<Bytes>) -> Self {
        Self { bytes: Some(bytes.into()), origins: self.origins.clone() }
    }

    /// Returns this version, marked as derived from `other` too.
    pub(super) fn with_origins_of(mut self, other: &Self) -> Self {
        self.origins.extend(&other.origins);
        self
    }

    pub(super) fn is_derived_from(&self, other: &Self) -> bool {
        self.origins.is_superset(&other.origins)
    }

    /// Returns an empty slice if there is no such file.
    pub(super) fn get_bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or_default()
    }
}

/// A file that the window can edit.
#[derive(Clone)]
pub(super) struct StoredFile {
    /// The version that the window shows.
    pub(super) current: FileVersion,
    /// The version that was last read or written. For a file that is not on disk, it is any built-in version.
    pub(super) saved: FileVersion,
    /// The version that was last read. What `saved` adds to it is this window's work.
    pub(super) last_read: FileVersion,
    pub(super) is_on_disk: bool,
    pub(super) read_error: Option<String>,
}

impl StoredFile {
    pub(super) fn new(bytes: Option<Bytes>, is_on_disk: bool) -> Self {
        let version = FileVersion::from_external(bytes);
        Self { current: version.clone(), saved: version.clone(), last_read: version, is_on_disk, read_error: None }
    }

    pub(super) fn is_unsaved(&self) -> bool {
        self.current.bytes != self.saved.bytes
    }

    /// Returns true if saving would replace work on disk that the current version was not derived from.
    pub(super) fn has_conflict(&self) -> bool {
        self.is_on_disk && !self.current.is_derived_from(&self.saved) && self.is_unsaved()
    }

    /// Returns true if `replacement` lacks a line that this window has saved, as the stale buffer of another editor does.
    fn is_saved_work_missing_from(&self, replacement: &FileVersion) -> bool {
        if self.saved.bytes == self.last_read.bytes {
            return false;
        }
        let [saved, last_read, replacement] = [&self.saved, &self.last_read, replacement].map(|version| {
            BTreeSet::from_iter(version.get_bytes().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii))
        });
        saved.difference(&last_read).any(|line| !replacement.contains(line))
    }

    /// Returns true if undoing to `target` would leave external work that the current version has in no file.
    pub(super) fn is_lost_by_undo(&self, target: &FileVersion) -> bool {
        let kept = target.clone().with_origins_of(&self.saved);
        self.is_unsaved() && self.current.bytes != target.bytes && !kept.is_derived_from(&self.current)
    }

    /// No file is ever deleted, so a version without contents stands for the saved one.
    pub(super) fn set_current(&mut self, version: FileVersion) {
        self.current = if version.bytes.is_none() {
            self.saved.clone()
        } else if version.bytes == self.saved.bytes {
            version.with_origins_of(&self.saved)
        } else {
            version
        };
    }
}

/// A file to poll, with its stamp when the store last read or wrote it.
pub(crate) struct WatchedFile {
    pub(super) path: PathBuf,
    pub(super) max_hashed_bytes: u64,
    pub(super) stamp: FileStamp,
}

/// The files of one project.
pub(super) struct FileStore {
    pub(super) location: ProjectLocation,
    pub(super) files: BTreeMap<FileId, StoredFile>,
    /// Has each of `files` that has a path, and every other file that the scene names.
    stamps: BTreeMap<FileId, FileStamp>,
    /// Set when a stamp or a path changes.
    has_new_stamps: bool,
    /// Tells the user where each backup is.
    pub(super) backup_messages: Vec<String>,
}

impl FileStore {
    pub(super) fn new(location: ProjectLocation) -> Self {
        Self {
            location,
            files: BTreeMap::new(),
            stamps: BTreeMap::new(),
            has_new_stamps: false,
            backup_messages: Vec::new(),
        }
    }

    /// Returns the path that messages show.
    pub(super) fn format_path(&self, id: &FileId) -> String {
        match (self.location.resolve_path(id), id) {
            (Some(path), _) => path.display().to_string(),
            (None, FileId::Asset(name)) => name.display().to_string(),
            (None, _) => self.location.name.clone(),
        }
    }

    /// Returns the file as it is on disk now, with no unsaved change.
    pub(super) fn read_from_disk(&self, id: &FileId) -> StoredFile {
        let path = self.location.resolve_path(id);
        let get_built_in_bytes = || id.get_built_in_bytes().map(Bytes::from);
        match path.map_or(Ok(None), |path| read_if_present(&path, id.get_max_bytes())) {
            Ok(Some(bytes)) => StoredFile::new(Some(bytes), true),
            Ok(None) => StoredFile::new(get_built_in_bytes(), false),
            Err(error) => StoredFile { read_error: Some(error.to_string()), ..StoredFile::new(None, false) },
        }
    }

    pub(super) fn get_or_read_file(&mut self, id: &FileId) -> &mut StoredFile {
        if !self.files.contains_key(id) {
            self.update_stamp(id);
            self.files.insert(id.clone(), self.read_from_disk(id));
        }
        self.files.get_mut(id).expect("the file was inserted above")
    }

    /// Returns true if the file is watched, and has not changed since its stamp was taken.
    pub(super) fn has_current_stamp(&self, id: &FileId) -> bool {
        let stamp = self.location.resolve_path(id).map(|path| FileStamp::from_path(&path, id.get_max_hashed_bytes()));
        self.stamps.get(id) == stamp.as_ref()
    }

    /// Returns the current version of each file that `is_included` accepts.
    pub(super) fn list_current_versions(&self, is_included: impl Fn(&FileId) -> bool) -> FileVersions {
        let files = self.files.iter().filter(|(id, _)| is_included(id));
        files.map(|(id, file)| (id.clone(), file.current.clone())).collect()
    }

    pub(super) fn list_unsaved_ids(&self) -> Vec<FileId> {
        self.files.iter().filter(|(_, file)| file.is_unsaved()).map(|(id, _)| id.clone()).collect()
    }

    /// Backs up the current version of a file, which is about to be replaced.
    pub(super) fn back_up_current(&mut self, id: &FileId) -> Result<()> {
        let version = self.files[id].current.clone();
        self.back_up_version(id, &version, "the window's unsaved version", self.location.choose_backup_stem(id))
    }

    /// Call it before a version from another program replaces the current one. It keeps what this window had saved.
    ///
    /// The backup is outside the project, because the other program may have meant to change or delete that work.
    pub(super) fn back_up_overwritten_save(&mut self, id: &FileId, replacement: &FileVersion) -> Result<()> {
        let file = self.files[id].clone();
        if !file.is_saved_work_missing_from(replacement) {
            return Ok(());
        }
        self.back_up_version(id, &file.saved, "the window's last save", self.location.get_external_backup_stem(id))
    }

    fn back_up_version(&mut self, id: &FileId, version: &FileVersion, description: &str, stem: PathBuf) -> Result<()> {
        let description = format!("{description} of {}", self.format_path(id));
        let backup_path =
            write_backup(&stem, version.get_bytes()).with_context(|| format!("cannot back up {description}"))?;
        self.backup_messages.push(format!("{description} is now in {}", backup_path.display()));
        Ok(())
    }

    /// Writes the current version of a file. It reads the file first, because an external edit may not have been polled.
    pub(super) fn write_file(&mut self, id: &FileId) -> Result<PathBuf> {
        let path = self.location.resolve_path(id).context("the file has no path")?;
        let on_disk = self.read_from_disk(id);
        if let Some(error) = &on_disk.read_error {
            bail!("{} was not replaced, because it cannot be read: {error}", path.display());
        }
        let file = self.files[id].clone();
        let has_conflict = file.has_conflict() || on_disk.saved.bytes != file.saved.bytes;
        if on_disk.is_on_disk && has_conflict && on_disk.saved.bytes != file.current.bytes {
            self.back_up_version(id, &on_disk.saved, "the other version", self.location.choose_backup_stem(id))?;
        }
        write_durably(&path, file.current.get_bytes())?;
        self.insert_written_file(id.clone(), file);
        Ok(path)
    }

    /// Records that the current version of `file` has just been written to its path.
    pub(super) fn insert_written_file(&mut self, id: FileId, file: StoredFile) {
        self.update_stamp(&id);
        self.files.insert(id, StoredFile { saved: file.current.clone(), is_on_disk: true, read_error: None, ..file });
    }

    /// Returns the shaders that this moves, which the caller must read again.
    pub(super) fn set_shader_directory(&mut self, directory: PathBuf) -> Vec<FileId> {
        self.location.shader_directory = directory;
        self.has_new_stamps = true;
        let ids = Vec::from_iter(self.files.keys().filter(|id| id.is_in_shader_directory()).cloned());
        for id in &ids {
            self.update_stamp(id);
        }
        ids
    }

    /// Starts watching each file that `assets` has been asked for.
    pub(super) fn watch_assets(&mut self, assets: &AssetDirectory) {
        for id in assets.list_requested_names().into_iter().map(FileId::Asset) {
            if !self.stamps.contains_key(&id) {
                self.update_stamp(&id);
            }
        }
    }

    /// Returns true if the file has changed since the previous call.
    pub(super) fn update_stamp(&mut self, id: &FileId) -> bool {
        let Some(path) = self.location.resolve_path(id) else { return false };
        let stamp = FileStamp::from_path(&path, id.get_max_hashed_bytes());
        let has_changed = self.stamps.insert(id.clone(), stamp) != Some(stamp);
        self.has_new_stamps |= has_changed;
        has_changed
    }

    /// Returns the watched files that `is_included` accepts, and that have changed since they were last read or written.
    pub(super) fn take_changed_ids(&mut self, is_included: impl Fn(&FileId) -> bool) -> Vec<FileId> {
        let mut ids = Vec::from_iter(self.stamps.keys().filter(|id| is_included(id)).cloned());
        ids.retain(|id| self.update_stamp(id));
        ids
    }

    /// Returns every watched file, if any stamp has changed since the previous call.
    pub(super) fn take_watched_files(&mut self) -> Option<Vec<WatchedFile>> {
        if !std::mem::take(&mut self.has_new_stamps) {
            return None;
        }
        let describe_file = |(id, &stamp): (&FileId, &FileStamp)| {
            let path = self.location.resolve_path(id)?;
            Some(WatchedFile { path, max_hashed_bytes: id.get_max_hashed_bytes(), stamp })
        };
        // The shader directory depends on which of these exist.
        let directories =
            [self.location.get_own_shader_directory(), self.location.environment.working_directory.join("glsl")];
        let directories = directories.map(|path| WatchedFile {
            stamp: FileStamp::from_path(&path, u64::MAX),
            path,
            max_hashed_bytes: u64::MAX,
        });
        Some(self.stamps.iter().filter_map(describe_file).chain(directories).collect())
    }
}
