//! Combines two edits of one scene, setting by setting.

use crate::scene::{Override, Scene};
use std::collections::BTreeSet;

/// Changes that were made to one scene, adapted to another.
#[derive(Default)]
pub(super) struct RebasedChanges {
    /// The changes to settings that the other scene has left alone.
    pub(super) compatible: Vec<Override>,
    /// The changes to settings that it has changed too.
    pub(super) conflicting: Vec<Override>,
}

/// Returns the top-level sections that both lists change, and in which either removes something.
/// A removal renumbers list items, so the keys in such a section cannot be compared.
fn list_renumbered_sections(changes: &[Override], other_changes: &[Override]) -> BTreeSet<String> {
    let is_changed_by_both = |name: &&str| {
        [changes, other_changes].iter().all(|list| list.iter().any(|change| change.get_section_name() == *name))
    };
    let removals = changes.iter().chain(other_changes).filter(|change| change.is_removal());
    removals.map(Override::get_section_name).filter(is_changed_by_both).map(String::from).collect()
}

/// If `change` is to an item that was appended to a list of `base`, returns it for the end of that list in `target`.
fn move_appended_item(change: &Override, base: &Scene, target: &Scene) -> Option<Override> {
    let list = change.get_list_name()?;
    let (index, name) = change.key[list.len()..].trim_prefix(".").split_once('.')?;
    let offset = index.parse::<usize>().ok()?.checked_sub(base.count_list_items(list))?;
    Some(Override { key: format!("{list}.{}.{name}", target.count_list_items(list) + offset), ..change.clone() })
}

/// Adapts `changes` that were made to `base`, so that they apply to `target`.
pub(super) fn rebase_changes(changes: &[Override], base: &Scene, target: &Scene) -> RebasedChanges {
    let mut rebased = RebasedChanges::default();
    if changes.is_empty() {
        return rebased;
    }
    let renumbered_sections = list_renumbered_sections(changes, &base.list_changes_to(target));
    for change in changes {
        if renumbered_sections.contains(change.get_section_name()) {
            rebased.conflicting.push(change.clone());
        } else if let Some(moved) = move_appended_item(change, base, target) {
            rebased.compatible.push(moved);
        } else if base.format_value(&change.key) == target.format_value(&change.key) {
            rebased.compatible.push(change.clone());
        } else {
            rebased.conflicting.push(change.clone());
        }
    }
    rebased
}

/// Returns the changes that bring the edit from `base` to `edited` into `target`.
///
/// The compatible ones overwrite nothing that `target` has changed. The conflicting ones, applied after those, do.
pub(super) fn merge_scenes(base: &Scene, edited: &Scene, target: &Scene) -> RebasedChanges {
    if edited == target {
        return RebasedChanges::default();
    }
    let changes = base.list_changes_to(edited);
    let renumbered_sections = list_renumbered_sections(&changes, &base.list_changes_to(target));
    let is_renumbered = |change: &Override| renumbered_sections.contains(change.get_section_name());
    let mut merged = rebase_changes(&changes, base, target);
    merged.conflicting.retain(|change| {
        let value = edited.format_value(&change.key);
        !is_renumbered(change) && value != base.format_value(&change.key) && value != target.format_value(&change.key)
    });
    merged.conflicting.extend(target.list_changes_to(edited).into_iter().filter(is_renumbered));
    merged
}
