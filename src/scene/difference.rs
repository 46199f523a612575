//! Expresses the difference between two scenes as changes.

use super::keys::SECTIONS;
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
        let mut scene = self.clone();
        let (Ok(current), Some(section)) = (scene.get_or_insert_section(path), source.get_section(source_path)) else {
            return Vec::new();
        };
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

    /// Returns the changes that turn this scene into `target`.
    pub(crate) fn list_changes_to(&self, target: &Self) -> Vec<Override> {
        let mut scene = self.clone();
        let mut changes = Vec::new();
        // A list can be within a section, and comes after it.
        let surplus = self
            .list_section_paths()
            .into_iter()
            .rev()
            .filter(|section| section.is_present && target.get_section(&section.path).is_none());
        changes.extend(surplus.map(|section| Override::from_reset(section.path)));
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
