//! Detects external edits by polling.
//!
//! Reading a few dozen small files costs almost nothing and needs no file system events. So it works on network shares
//! and in containers, with any editor's save strategy, with coarse timestamps, and before the directory exists.

use super::disk::FileStamp;
use super::store::WatchedFile;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// The interval while a changed file awaits the poll that confirms it.
const CONFIRMATION_INTERVAL: Duration = Duration::from_millis(8);
/// Editors delete or truncate a file while saving it, and write a large one in parts.
/// So such a state is reported only after this many further polls, and any other after one.
const SLOW_DEBOUNCE_POLL_COUNT: u32 = 10;

/// Compares files with their stamps.
#[derive(Default)]
struct FilePoller {
    files: Vec<WatchedFile>,
    /// The index and the new stamp of each file that differed at the latest poll.
    changes: Vec<(usize, FileStamp)>,
    stable_poll_count: u32,
}

impl FilePoller {
    /// Returns true if some files have changed, and all of them are small and have contents.
    fn awaits_confirmation(&self) -> bool {
        !self.changes.is_empty() && self.changes.iter().all(|(_, stamp)| matches!(stamp, FileStamp::Hash(_)))
    }

    /// Returns true, once, when files have changed and all of them are stable.
    fn poll_files(&mut self) -> bool {
        let stamps = self.files.iter().map(|file| FileStamp::from_path(&file.path, file.max_hashed_bytes));
        let changes = Vec::from_iter(stamps.enumerate().filter(|&(index, stamp)| stamp != self.files[index].stamp));
        self.stable_poll_count = if changes == self.changes { self.stable_poll_count.saturating_add(1) } else { 0 };
        self.changes = changes;

        let required_poll_count = if self.awaits_confirmation() { 1 } else { SLOW_DEBOUNCE_POLL_COUNT };
        if self.changes.is_empty() || self.stable_poll_count < required_poll_count {
            return false;
        }
        for (index, stamp) in self.changes.drain(..) {
            self.files[index].stamp = stamp;
        }
        true
    }
}

/// Polls on a thread of its own, so that a slow disk never delays a frame. The thread ends when this is dropped.
pub(crate) struct FileWatcher {
    file_sender: Sender<Vec<WatchedFile>>,
    change_receiver: Receiver<()>,
}

impl FileWatcher {
    pub(crate) fn new() -> Self {
        let (file_sender, file_receiver) = channel();
        let (change_sender, change_receiver) = channel();
        std::thread::spawn(move || {
            let mut poller = FilePoller::default();
            loop {
                let interval = if poller.awaits_confirmation() { CONFIRMATION_INTERVAL } else { POLL_INTERVAL };
                match file_receiver.recv_timeout(interval) {
                    Ok(files) => poller = FilePoller { files, ..FilePoller::default() },
                    Err(RecvTimeoutError::Timeout) if poller.poll_files() => _ = change_sender.send(()),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        Self { file_sender, change_receiver }
    }

    /// Replaces the files that are watched.
    pub(crate) fn watch_files(&self, files: Vec<WatchedFile>) {
        self.file_sender.send(files).ok();
    }

    /// Returns true if any file has changed since the previous call.
    pub(crate) fn take_has_changes(&self) -> bool {
        self.change_receiver.try_iter().count() > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;
    use std::path::PathBuf;

    const MAX_HASHED_BYTES: u64 = 8;

    fn create_poller() -> (tempfile::TempDir, PathBuf, FilePoller) {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("a.glsl");
        fs::write(&path, "one").unwrap();
        let stamp = FileStamp::from_path(&path, MAX_HASHED_BYTES);
        let files = vec![WatchedFile { path: path.clone(), max_hashed_bytes: MAX_HASHED_BYTES, stamp }];
        (directory, path, FilePoller { files, ..FilePoller::default() })
    }

    fn count_reports(poller: &mut FilePoller, poll_count: usize) -> usize {
        (0..poll_count).filter(|_| poller.poll_files()).count()
    }

    #[test]
    fn every_save_by_rename_is_reported() {
        let (directory, path, mut poller) = create_poller();
        for contents in ["two", "three"] {
            fs::write(directory.path().join("swap"), contents).unwrap();
            fs::rename(directory.path().join("swap"), &path).unwrap();
            assert_eq!(count_reports(&mut poller, 50), 1);
        }
    }

    #[test]
    fn reading_a_file_or_saving_it_unchanged_reports_nothing() {
        let (_directory, path, mut poller) = create_poller();
        fs::write(&path, fs::read(&path).unwrap()).unwrap();
        assert_eq!(count_reports(&mut poller, 50), 0);
    }

    #[test]
    fn transient_missing_empty_or_partial_file_is_not_reported() {
        let (_directory, path, mut poller) = create_poller();
        fs::remove_file(&path).unwrap();
        assert_eq!(count_reports(&mut poller, 5), 0);
        for (contents, poll_count) in [("", 5), ("tw", 1), ("part of a large file", 5)] {
            fs::write(&path, contents).unwrap();
            assert_eq!(count_reports(&mut poller, poll_count), 0, "{contents}");
        }
        assert_eq!(count_reports(&mut poller, 50), 1);
    }

    #[test]
    fn save_with_the_same_size_and_timestamp_is_reported() {
        let (_directory, path, mut poller) = create_poller();
        let time = path.metadata().unwrap().modified().unwrap();
        for contents in ["two", "six"] {
            fs::write(&path, contents).unwrap();
            fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
            assert_eq!(count_reports(&mut poller, 2), 1);
        }
    }

    #[test]
    fn deletion_and_recreation_are_reported() {
        let (_directory, path, mut poller) = create_poller();
        fs::remove_file(&path).unwrap();
        assert_eq!(count_reports(&mut poller, 50), 1);
        fs::write(&path, "one").unwrap();
        assert_eq!(count_reports(&mut poller, 50), 1);
    }
}
