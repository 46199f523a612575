//! Expresses the difference between two scenes as changes.

use super::keys::{SECTIONS, SectionDescriptor};
use super::{Override, Scene};
use std::collections::BTreeSet;

impl Scene {
    /// Returns the names of the keys that the section at `path` can have in this scene.
    fn list_keys(&self, path: &str) -> Vec<String> {
        match path {
            "uniforms" => self.uniforms.0.keys().cloned().collect(),
            "bindings" => self.bindings.0.keys().cloned().collect(),
            _ => self
                .get_section(path)
                .map_or_default(|section| section.list_settings().iter().map(|setting| setting.name.into()).collect()),
        }
    }

    /// Returns the changes that give this scene's section at `path` the values of that at `source_path` in `source`.
    /// They create the section if it is absent.
    pub(crate) fn list_changes_to_copy(&self, path: &str, source: &Self, source_path: &str) -> Vec<Override> {
        let mut extended = self.get_section(path).is_none().then(|| self.clone());
        let current = match &mut extended {
            Some(scene) => scene.get_or_insert_section(path).ok().map(|section| &*section),
            None => self.get_section(path),
        };
        let (Some(current), Some(section)) = (current, source.get_section(source_path)) else { return Vec::new() };
        let names = BTreeSet::from_iter([self.list_keys(path), source.list_keys(source_path)].concat());
        let create_change = |name: &String| Override { key: format!("{path}.{name}"), value: section.get_value(name) };
        let is_changed = |name: &&String| {
            current.get_value(name).map(|value| value.to_string())
                != section.get_value(name).map(|value| value.to_string())
        };
        let mut changes = Vec::from_iter(names.iter().filter(is_changed).map(create_change));
        if changes.is_empty() && self.get_section(path).is_none() {
            changes.extend(names.first().map(create_change));
        }
        // The sun's angles are refused while its hour is set.
        if path == "sun" && !changes.is_empty() {
            changes.retain(|change| change.key != "sun.hour");
            changes.insert(0, Override::from_reset("sun.hour"));
            changes.push(create_change(&"hour".into()));
        }
        changes
    }

    /// Returns the values of each item of the list `name`, in a form that can be compared.
    fn format_list_items(&self, name: &str) -> Vec<Vec<Option<String>>> {
        let format_item = |index: usize| {
            let section = self.get_section(&format!("{name}.{index}")).expect("the index is within the list");
            let values = section.list_settings().into_iter().map(|setting| section.get_value(setting.name));
            values.map(|value| value.map(|value| value.to_string())).collect()
        };
        (0..self.count_list_items(name)).map(format_item).collect()
    }

    /// Returns the indices of the items that `target` has removed from the list `name`, in increasing order.
    fn list_removed_indices(&self, name: &str, target: &Self) -> Vec<usize> {
        let items = self.format_list_items(name);
        let target_items = target.format_list_items(name);
        let mut removed_indices = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let target_item = target_items.get(index - removed_indices.len());
            if target_item.is_none_or(|other| other != item && items.get(index + 1) == Some(other)) {
                removed_indices.push(index);
            }
        }
        removed_indices
    }

    /// Returns true if an index in the list `name` may stand for another item in `target` than it does here.
    pub(crate) fn has_moved_items(&self, name: &str, target: &Self) -> bool {
        let items = self.format_list_items(name);
        let target_items = target.format_list_items(name);
        let (item_set, target_set) = (BTreeSet::from_iter(&items), BTreeSet::from_iter(&target_items));
        items.iter().zip(&target_items).filter(|(item, other)| item != other).any(|(item, other)| {
            items.len() != target_items.len() || target_set.contains(item) || item_set.contains(other)
        })
    }

    /// Returns the changes that turn this scene into `target`.
    pub(crate) fn list_changes_to(&self, target: &Self) -> Vec<Override> {
        let mut changes = Vec::new();
        // A list can be within a section, and comes after it.
        for SectionDescriptor { name, is_list, .. } in SECTIONS.iter().rev() {
            if *is_list {
                let indices = self.list_removed_indices(name, target).into_iter().rev();
                changes.extend(indices.map(|index| Override::from_reset(format!("{name}.{index}"))));
            } else if self.get_section(name).is_some() && target.get_section(name).is_none() {
                changes.push(Override::from_reset(*name));
            }
        }
        let mut scene = self.clone();
        for removal in &changes {
            scene.apply_override(removal).expect("the scene has that section");
        }
        for section in SECTIONS {
            for index in 0..target.count_list_items(section.name) {
                let path = if section.is_list { format!("{}.{index}", section.name) } else { section.name.into() };
                changes.extend(scene.list_changes_to_copy(&path, target, &path));
                scene.get_or_insert_section(&path).ok();
            }
        }
        changes
    }
}

#[test]
fn changes_turn_any_built_in_scene_and_its_text_into_any_other() {
    use super::{SceneFile, apply_toml_overrides};
    let files = ["meadow", "curves", "cornell", "lesson-15", "lesson-20", "golden-hour"]
        .map(|name| SceneFile::open(name.as_ref()).unwrap());
    for (from, to) in files.iter().flat_map(|from| files.iter().map(move |to| (from, to))) {
        let expected = to.parse_scene(&[]).unwrap();
        let changes = from.parse_scene(&[]).unwrap().list_changes_to(&expected);
        assert_eq!(from.parse_scene(&changes).unwrap(), expected, "{} to {}", from.name, to.name);
        let edited = SceneFile { text: apply_toml_overrides(&from.text, &changes).unwrap(), ..from.clone() };
        assert_eq!(edited.parse_scene(&[]).unwrap(), expected, "{}", edited.text);
    }
}
