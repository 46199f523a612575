//! The open project: its files, their unsaved versions, undo and recovery. It uses neither GL nor egui.
//!
//! Each file imports only those above it:
//!
//! | File | Job |
//! |---|---|
//! | `disk` | Reads, writes and backs up one file |
//! | `location` | Gives each file of a project its path |
//! | `store` | Holds the saved and the current version of each editable file, and has the rule for conflicts |
//! | `history`, `journal` | Keep versions for undo, and for recovery after an exit |
//! | `merge`, `watcher`, `watches` | Combine two edits of a scene, detect external edits, and keep watches on their lines |
//! | `state` | [`Project`], and its edits |
//! | `loading`, `saving` | Bring versions from disk into a project, and write them there |

mod disk;
mod history;
mod journal;
mod loading;
mod location;
mod merge;
mod saving;
mod state;
mod store;
#[cfg(test)]
mod tests;
mod watcher;
mod watches;

pub(super) use history::{UndoDirection, UndoScope};
pub(super) use journal::Recovery;
pub(super) use location::{Environment, FileId, ProjectLocation};
pub(super) use saving::SaveRequest;
pub(super) use state::Project;
pub(super) use watcher::FileWatcher;
