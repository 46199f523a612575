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

/// Returns the top-level sections that both `changes` and `target` change in `base`, and whose keys cannot be compared.
/// That is so if either removes something, or if one of `edited_scenes` has inserted or reordered list items.
fn list_renumbered_sections(
    changes: &[Override],
    base: &Scene,
    target: &Scene,
    edited_scenes: &[&Scene],
) -> BTreeSet<String> {
    let other_changes = base.list_changes_to(target);
    let is_changed_by_both = |name: &&str| {
        [changes, &other_changes].iter().all(|list| list.iter().any(|change| change.get_section_name() == *name))
    };
    let mut moved_lists = BTreeSet::from_iter(changes.iter().filter_map(Override::get_list_name));
    moved_lists.retain(|list| edited_scenes.iter().any(|scene| base.has_moved_items(list, scene)));
    let is_renumbered = |change: &&Override| {
        change.is_removal() || change.get_list_name().is_some_and(|list| moved_lists.contains(list))
    };
    let names = changes.iter().chain(&other_changes).filter(is_renumbered).map(Override::get_section_name);
    names.filter(is_changed_by_both).map(String::from).collect()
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
    let renumbered_sections = list_renumbered_sections(changes, base, target, &[target]);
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
    let renumbered_sections = list_renumbered_sections(&changes, base, target, &[edited, target]);
    let is_renumbered = |change: &Override| renumbered_sections.contains(change.get_section_name());
    let mut merged = rebase_changes(&changes, base, target);
    merged.compatible.retain(|change| !is_renumbered(change));
    merged.conflicting.retain(|change| {
        let value = edited.format_value(&change.key);
        !is_renumbered(change) && value != base.format_value(&change.key) && value != target.format_value(&change.key)
    });
    merged.conflicting.extend(target.list_changes_to(edited).into_iter().filter(is_renumbered));
    merged
}
