//! Recovery files, which hold a project's unsaved versions however the process ends.

use super::disk::{Bytes, write_bytes};
use super::location::{Environment, FileId};
use super::store::StoredFile;
use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::fs::{self, DirEntry, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

const DIRECTORY_NAME: &str = "recovery";
const EXTENSION: &str = ".json";

/// Text stays readable in a recovery file.
#[derive(Serialize, Deserialize)]
pub(super) enum EncodedBytes {
    Text(String),
    Base64(String),
}

impl EncodedBytes {
    fn new(bytes: &[u8]) -> Self {
        str::from_utf8(bytes)
            .map_or_else(|_| Self::Base64(BASE64_STANDARD.encode(bytes)), |text| Self::Text(text.into()))
    }

    pub(super) fn decode_bytes(&self) -> Result<Bytes> {
        Ok(match self {
            Self::Text(text) => text.as_bytes().into(),
            Self::Base64(text) => BASE64_STANDARD.decode(text)?.into(),
        })
    }
}

/// The unsaved version of one file.
#[derive(Serialize, Deserialize)]
pub(super) struct JournalEntry {
    pub(super) id: FileId,
    pub(super) current: EncodedBytes,
    /// The version that was on disk, which shows whether the file has changed since.
    pub(super) saved: Option<EncodedBytes>,
    /// See [`StoredFile::has_conflict`].
    pub(super) has_conflict: bool,
}

impl JournalEntry {
    pub(super) fn new(id: &FileId, file: &StoredFile) -> Self {
        Self {
            id: id.clone(),
            current: EncodedBytes::new(file.current.get_bytes()),
            saved: file.saved.bytes.as_deref().map(EncodedBytes::new),
            has_conflict: file.has_conflict(),
        }
    }
}

/// The contents of a recovery file.
#[derive(Serialize, Deserialize)]
pub(crate) struct Recovery {
    #[serde(skip)]
    pub(crate) path: PathBuf,
    /// What opens the project: an absolute path, or a built-in name.
    pub(crate) scene_id: String,
    pub(super) entries: Vec<JournalEntry>,
}

/// A recovery file that this window has written. Its lock hides it from other windows, and dropping it keeps the file.
pub(super) struct Journal {
    pub(super) path: PathBuf,
    file: File,
}

/// A file's name tells its scene, so that a search reads only the file that it returns.
fn format_name_prefix(scene_id: &str) -> String {
    format!("{:08x}-", crc32fast::hash(scene_id.as_bytes()))
}

impl Journal {
    /// Writes a new file, so that a failure leaves the previous one intact.
    pub(super) fn create(environment: &Environment, scene_id: &str, entries: Vec<JournalEntry>) -> Result<Self> {
        let state_directory = environment.state_directory.as_ref().context("there is no home directory")?;
        let directory = state_directory.join(DIRECTORY_NAME);
        let recovery = Recovery { path: PathBuf::new(), scene_id: scene_id.into(), entries };
        let write_file = || -> Result<Self> {
            fs::create_dir_all(&directory)?;
            let prefix = format_name_prefix(scene_id);
            let mut file = tempfile::Builder::new().prefix(&prefix).suffix(EXTENSION).tempfile_in(&directory)?;
            // Some network file systems have no locks.
            file.as_file().lock().ok();
            write_bytes(file.as_file_mut(), &serde_json::to_vec(&recovery)?)?;
            let (file, path) = file.keep()?;
            Ok(Self { path, file })
        };
        write_file().with_context(|| format!("cannot write a recovery file in {}", directory.display()))
    }

    pub(super) fn remove_file(self) {
        drop(self.file);
        fs::remove_file(self.path).ok();
    }
}

impl Recovery {
    /// Returns the newest recovery of the scene `scene_id`, or else the newest of any scene.
    pub(crate) fn find_latest(environment: &Environment, scene_id: &str) -> Option<Self> {
        let directory = environment.state_directory.as_ref()?.join(DIRECTORY_NAME);
        let mut entries = Vec::from_iter(directory.read_dir().ok()?.flatten());
        let get_name = |entry: &DirEntry| entry.file_name().to_string_lossy().into_owned();
        let prefix = format_name_prefix(scene_id);
        entries.retain(|entry| get_name(entry).ends_with(EXTENSION));
        entries.sort_by_cached_key(|entry| {
            let modification_time = entry.metadata().and_then(|metadata| metadata.modified()).ok();
            (!get_name(entry).starts_with(&prefix), Reverse(modification_time))
        });
        entries.iter().find_map(|entry| Self::read_file(&entry.path()))
    }

    /// Counts a file that another window is still using too.
    pub(super) fn exists_for_scene(environment: &Environment, scene_id: &str) -> bool {
        let entries =
            environment.state_directory.iter().flat_map(|directory| directory.join(DIRECTORY_NAME).read_dir());
        let prefix = format_name_prefix(scene_id);
        entries.flatten().flatten().any(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
    }

    /// Returns a list such as "blade.geom, the settings".
    pub(crate) fn describe_files(&self) -> String {
        let describe_entry = |entry: &JournalEntry| match &entry.id {
            FileId::Asset(name) => name.display().to_string(),
            FileId::Shader(name) => name.rsplit('/').next().unwrap_or(name).into(),
            FileId::Scene => "the settings".into(),
        };
        Vec::from_iter(self.entries.iter().map(describe_entry)).join(", ")
    }

    /// Returns the name of the first shader that it has.
    pub(crate) fn find_shader_name(&self) -> Option<&str> {
        self.entries.iter().find_map(|entry| match &entry.id {
            FileId::Shader(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// Returns `None` if a window is still using the file, or if a kill has truncated it.
    fn read_file(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock_shared() {
            return None;
        }
        Some(Self { path: path.into(), ..serde_json::from_reader(BufReader::new(file)).ok()? })
    }
}
