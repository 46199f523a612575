//! Size-limited reads, text decoding and atomic writes.

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::NamedTempFile;

/// A byte that is not valid UTF-8 is decoded as this private-use code point plus its value.
const ESCAPED_BYTE_BASE: u32 = 0x10_ff00;

/// Every file that this process has read. No output may replace one.
static INPUT_PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static TEMPORARY_PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn lock_paths<T>(paths: &Mutex<T>) -> MutexGuard<'_, T> {
    paths.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Decodes UTF-8, or the encoding that a byte order mark names. Invalid bytes are escaped, so that names in a legacy
/// code page stay distinct and [`encode_text`] can restore them.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let (text, encoding, has_errors) = UTF_8.decode(bytes);
    if !has_errors || encoding != UTF_8 {
        return text;
    }
    let mut text = String::new();
    for chunk in bytes.trim_prefix("\u{feff}".as_bytes()).utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(ESCAPED_BYTE_BASE + u32::from(byte))));
    }
    text.into()
}

/// Inverts [`decode_text`], for an edited version of the file that held `original`.
pub(crate) fn encode_text(text: &str, original: &[u8]) -> Vec<u8> {
    let (encoding, mark_length) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let mut bytes = original[..mark_length].to_vec();
    if encoding != UTF_8 {
        bytes.extend(text.encode_utf16().flat_map(if encoding == UTF_16LE {
            u16::to_le_bytes
        } else {
            u16::to_be_bytes
        }));
        return bytes;
    }
    for character in text.chars() {
        match u32::from(character).checked_sub(ESCAPED_BYTE_BASE) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

/// Deletes every uncommitted [`AtomicFile`], and calls `exit` before another can be created.
pub(crate) fn remove_temporary_files_and_exit(exit: impl FnOnce()) {
    let paths = lock_paths(&TEMPORARY_PATHS);
    for path in paths.iter() {
        fs::remove_file(path).ok();
    }
    exit();
}

/// Makes [`AtomicFile::create`] refuse to replace the file at `path`.
pub(crate) fn protect_input(path: &Path) {
    lock_paths(&INPUT_PATHS).insert(path.into());
}

fn check_not_input(path: &Path) -> io::Result<()> {
    let is_same = |input: &&PathBuf| same_file::is_same_file(input, path).unwrap_or(false);
    match path.is_file().then(|| lock_paths(&INPUT_PATHS).iter().find(is_same).cloned()).flatten() {
        Some(input) => Err(io::Error::other(format!("it is the input file {}; choose another name", input.display()))),
        None => Ok(()),
    }
}

/// Reads at most `max_bytes` from the start of a regular file, and returns them with the file's size.
pub(crate) fn read_file_prefix(path: &Path, max_bytes: u64) -> io::Result<(Vec<u8>, u64)> {
    let metadata = path.metadata()?;
    // Reading a pipe or a device may never terminate.
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    protect_input(path);
    let mut bytes = Vec::with_capacity(metadata.len().min(max_bytes) as usize);
    File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok((bytes, metadata.len()))
}

/// Reads a whole regular file. Fails without reading it if it is larger than `max_bytes`.
pub(crate) fn read_file(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    if path.metadata()?.len() > max_bytes {
        return Err(io::Error::other(format!("its size exceeds the limit of {} MiB", max_bytes >> 20)));
    }
    Ok(read_file_prefix(path, max_bytes)?.0)
}

/// Creates or replaces a file atomically, even if it is an input.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    AtomicFile::create_replacement(path)?.commit_with(|writer| writer.write_all(bytes))
}

/// Returns the first of `format_path(1)`, `format_path(2)`, ... that does not exist.
pub(crate) fn find_unused_path(format_path: impl Fn(u32) -> String) -> PathBuf {
    let mut paths = (1..).map(|number| PathBuf::from(format_path(number)));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// A failure to write the file at `path`.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}", path.display())]
pub struct WriteError {
    path: PathBuf,
    source: io::Error,
}

pub(crate) type FileWriter = BufWriter<NamedTempFile>;

/// A temporary file beside its destination, which replaces the destination on commit and is deleted otherwise.
/// Create it before slow work, so that an unwritable path is reported at once.
pub(crate) struct AtomicFile {
    /// The path as the user gave it, for messages.
    path: PathBuf,
    resolved_path: PathBuf,
    may_replace_input: bool,
    writer: FileWriter,
}

impl AtomicFile {
    /// Creates missing parent directories too. Fails, now or on commit, if this process has read the file at `path`.
    pub(crate) fn create(path: &Path) -> Result<Self, WriteError> {
        Self::open(path, false)
    }

    /// Like [`AtomicFile::create`], for a file that may be an input.
    pub(crate) fn create_replacement(path: &Path) -> Result<Self, WriteError> {
        Self::open(path, true)
    }

    fn open(path: &Path, may_replace_input: bool) -> Result<Self, WriteError> {
        // Resolving symbolic links first replaces a link's target and keeps the link.
        let resolved_path = path.canonicalize().unwrap_or_else(|_| path.into());
        let file = create_temporary_file(&resolved_path).map_err(|source| WriteError { path: path.into(), source })?;
        let file = Self { path: path.into(), resolved_path, may_replace_input, writer: BufWriter::new(file) };
        file.check_destination()?;
        Ok(file)
    }

    pub(crate) fn check_destination(&self) -> Result<(), WriteError> {
        let result = if self.may_replace_input { Ok(()) } else { check_not_input(&self.resolved_path) };
        result.map_err(|source| WriteError { path: self.path.clone(), source })
    }

    /// Calls `write` to append part of the contents.
    pub(crate) fn append_with(
        &mut self,
        write: impl FnOnce(&mut FileWriter) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        write(&mut self.writer).map_err(|source| WriteError { path: self.path.clone(), source })
    }

    /// Calls `write` to append the rest of the contents, then renames the file to its destination.
    pub(crate) fn commit_with(
        mut self,
        write: impl FnOnce(&mut FileWriter) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        self.append_with(write)?;
        self.append_with(Write::flush)?;
        self.check_destination()?;
        match self.writer.into_parts().0.persist(&self.resolved_path) {
            Ok(_) => Ok(()),
            Err(failure) => Err(WriteError { path: self.path, source: failure.error }),
        }
    }
}

/// The file has the permissions of `destination`, if that exists.
fn create_temporary_file(destination: &Path) -> io::Result<NamedTempFile> {
    let existing = destination.metadata().ok();
    match &existing {
        Some(metadata) if !metadata.is_file() => return Err(io::Error::other("not a regular file")),
        Some(metadata) if metadata.permissions().readonly() => return Err(io::Error::other("the file is read-only")),
        _ => {}
    }
    let directory = destination.parent().filter(|parent| !parent.is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(directory)?;
    let mut temporary_paths = lock_paths(&TEMPORARY_PATHS);
    temporary_paths.retain(|path| path.exists());
    let file = tempfile::Builder::new().prefix(".sward-").make_in(directory, |path| File::create_new(path))?;
    temporary_paths.push(file.path().into());
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failed_write_keeps_the_existing_file_and_deletes_the_temporary_file() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("frame.png");
        fs::write(&path, "existing").unwrap();
        let result = AtomicFile::create(&path).unwrap().commit_with(|writer| {
            writer.write_all(&[0; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(result.unwrap_err().source.kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read_to_string(&path).unwrap(), "existing");
        assert_eq!(directory.path().read_dir().unwrap().count(), 1);
    }
}
