//! The versions that undo and redo return to.

use super::location::FileId;
use super::store::FileVersions;
use crate::diagnostic::Diagnostic;
use crate::io::{decode_text, encode_text};
use crate::scene::{Override, apply_toml_overrides};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

const MAX_STEP_COUNT: usize = 500;

/// The files that one sequence of undo steps covers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum UndoScope {
    /// The scene and its painted maps.
    Scene,
    /// One shader, by name.
    Shader(String),
}

impl UndoScope {
    pub(super) fn from_file(id: &FileId) -> Self {
        match id {
            FileId::Shader(name) => Self::Shader(name.clone()),
            FileId::Asset(_) | FileId::Scene => Self::Scene,
        }
    }

    pub(super) fn contains_file(&self, id: &FileId) -> bool {
        match (self, id) {
            (Self::Shader(scope_name), FileId::Shader(name)) => scope_name == name,
            (Self::Shader(_), _) => false,
            (Self::Scene, _) => !id.is_shader(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum UndoDirection {
    Undo,
    Redo,
}

/// The state of one scope.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) versions: FileVersions,
    /// The command line's overrides that applied to the scene.
    pub(super) overrides: Vec<Override>,
    /// The camera that a later save has written. Saving is no step, so undo keeps that camera.
    pub(super) camera_changes: Rc<[Override]>,
}

impl Snapshot {
    /// If `edit_text` fails, the text stays as it is.
    pub(super) fn edit_scene_text(&mut self, edit_text: impl FnOnce(&str) -> Result<String, Diagnostic>) {
        if let Some(version) = self.versions.get_mut(&FileId::Scene)
            && let Ok(text) = edit_text(&decode_text(version.get_bytes()))
        {
            *version = version.with_bytes(encode_text(&text, version.get_bytes()));
        }
    }

    pub(super) fn apply_camera_changes(&mut self) {
        let changes = self.camera_changes.clone();
        self.overrides.retain(|earlier| changes.iter().all(|change| change.key != earlier.key));
        self.edit_scene_text(|text| apply_toml_overrides(text, &changes));
    }
}

/// The steps of one scope.
#[derive(Default)]
pub(super) struct UndoStack {
    undo_snapshots: VecDeque<Snapshot>,
    redo_snapshots: VecDeque<Snapshot>,
    /// While it is set, edits join the latest step, as those of one drag do.
    pub(super) is_step_open: bool,
}

/// The steps of each scope that has any.
pub(super) type History = BTreeMap<UndoScope, UndoStack>;

impl UndoStack {
    /// `previous` is the state before the edit.
    pub(super) fn record_edit(&mut self, previous: Snapshot) {
        if !std::mem::replace(&mut self.is_step_open, true) {
            self.redo_snapshots.clear();
            self.undo_snapshots.push_back(previous);
            self.undo_snapshots.retain_back(MAX_STEP_COUNT);
        }
    }

    pub(super) fn count_steps(&self) -> usize {
        self.undo_snapshots.len()
    }

    pub(super) fn join_steps(&mut self, step_count: usize) {
        self.undo_snapshots.truncate(step_count + 1);
    }

    pub(super) fn get_target(&self, direction: UndoDirection) -> Option<&Snapshot> {
        match direction {
            UndoDirection::Undo => self.undo_snapshots.back(),
            UndoDirection::Redo => self.redo_snapshots.back(),
        }
    }

    /// Call it when the target has replaced the state `previous`.
    pub(super) fn finish_move(&mut self, direction: UndoDirection, previous: Snapshot) {
        let (source, destination) = match direction {
            UndoDirection::Undo => (&mut self.undo_snapshots, &mut self.redo_snapshots),
            UndoDirection::Redo => (&mut self.redo_snapshots, &mut self.undo_snapshots),
        };
        source.pop_back();
        destination.push_back(previous);
        self.is_step_open = false;
    }

    pub(super) fn iter_snapshots(&mut self) -> impl Iterator<Item = &mut Snapshot> {
        self.undo_snapshots.iter_mut().chain(&mut self.redo_snapshots)
    }
}
