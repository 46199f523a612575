//! Reads, writes and backs up one file, and detects that it has changed.

use crate::io::{AtomicFile, read_file};
use anyhow::Result;
use std::hash::BuildHasher;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

/// The contents of a file.
pub(super) type Bytes = Rc<[u8]>;

/// A summary of a file, which differs after the file has changed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileStamp {
    /// The file is missing, unreadable or empty, as it is for a moment while some editors save it.
    NoContents { exists: bool },
    /// A hash of the contents, which does not depend on the resolution of timestamps.
    Hash(u64),
    /// The modification time and the size of a file that is too large to read at each poll.
    Metadata(Option<SystemTime>, u64),
}

impl FileStamp {
    pub(super) fn from_path(path: &Path, max_hashed_bytes: u64) -> Self {
        let Ok(metadata) = path.metadata() else { return Self::NoContents { exists: false } };
        if metadata.len() > max_hashed_bytes {
            return Self::Metadata(metadata.modified().ok(), metadata.len());
        }
        match read_file(path, max_hashed_bytes) {
            Ok(bytes) if !bytes.is_empty() => Self::Hash(rustc_hash::FxBuildHasher.hash_one(bytes)),
            _ => Self::NoContents { exists: true },
        }
    }
}

/// Returns `None` if there is no file at `path`.
pub(super) fn read_if_present(path: &Path, max_bytes: u64) -> io::Result<Option<Bytes>> {
    match read_file(path, max_bytes) {
        Ok(bytes) => Ok(Some(bytes.into())),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Replaces the file at `path` atomically, after `bytes` have reached the disk.
pub(super) fn write_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    AtomicFile::create_replacement(path)?.commit_with(|writer| {
        write_bytes(writer, bytes)?;
        writer.get_ref().as_file().sync_data()
    })?;
    Ok(())
}

/// Writes `bytes` to the first free name of the form `PATH.N.bak`, unless an earlier backup has them. Returns its path.
pub(super) fn write_backup(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let can_hold_bytes = |backup_path: &PathBuf| {
        backup_path.symlink_metadata().is_err()
            || read_file(backup_path, bytes.len() as u64).is_ok_and(|existing| existing == bytes)
    };
    let mut backup_paths = (1..).map(|number| path.with_added_extension(format!("{number}.bak")));
    let backup_path = backup_paths.find(can_hold_bytes).expect("the sequence is infinite");
    write_durably(&backup_path, bytes)?;
    Ok(backup_path)
}

/// Every write of a project's data passes through this function, so that tests can simulate a full disk.
pub(super) fn write_bytes(writer: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    #[cfg(test)]
    if let Some(count) = REMAINING_WRITE_COUNT.get() {
        REMAINING_WRITE_COUNT.set(Some(count.checked_sub(1).ok_or(ErrorKind::StorageFull)?));
    }
    writer.write_all(bytes)?;
    writer.flush()
}

#[cfg(test)]
thread_local! {
    /// The number of writes by this thread that succeed before all others fail. `None` is no limit.
    pub(super) static REMAINING_WRITE_COUNT: std::cell::Cell<Option<usize>> = const { std::cell::Cell::new(None) };
}
