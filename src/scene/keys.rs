//! Reads and changes a scene by dotted keys, such as `grass.density` and `curves.0.width`.

use super::{Override, Scene, SceneUniform, Section};
use crate::diagnostic::{Diagnostic, compute_name_similarity, find_nearest_name, reject};
use toml_edit::Value;

/// A longer value is not quoted in an error message.
const MAX_QUOTED_VALUE_BYTES: usize = 60;

/// A field of [`Scene`]: a required section, an optional one, or a list.
trait SectionSlot {
    fn count_items(&self) -> usize;
    /// `index` must be less than the item count.
    fn get_item(&self, index: usize) -> &dyn Section;
    /// Inserts a default if `index` equals the item count.
    fn get_or_insert_item(&mut self, index: usize) -> &mut dyn Section;
    fn remove_item(&mut self, _index: usize) {}
}

impl<T: Section> SectionSlot for T {
    fn count_items(&self) -> usize {
        1
    }
    fn get_item(&self, _: usize) -> &dyn Section {
        self
    }

    fn get_or_insert_item(&mut self, _: usize) -> &mut dyn Section {
        self
    }
}

impl<T: Section + Default> SectionSlot for Option<T> {
    fn count_items(&self) -> usize {
        self.is_some().into()
    }
    fn get_item(&self, _: usize) -> &dyn Section {
        self.as_ref().expect("the section is present")
    }

    fn remove_item(&mut self, _: usize) {
        *self = None;
    }

    fn get_or_insert_item(&mut self, _: usize) -> &mut dyn Section {
        self.get_or_insert_default()
    }
}

impl<T: Section + Default> SectionSlot for Vec<T> {
    fn count_items(&self) -> usize {
        self.len()
    }
    fn get_item(&self, index: usize) -> &dyn Section {
        &self[index]
    }

    fn get_or_insert_item(&mut self, index: usize) -> &mut dyn Section {
        self.resize_with(self.len().max(index + 1), T::default);
        &mut self[index]
    }
    fn remove_item(&mut self, index: usize) {
        self.remove(index);
    }
}

/// A `[table]` or `[[array of tables]]` of the scene file.
pub(super) struct SectionDescriptor {
    pub(crate) name: &'static str,
    pub(crate) is_list: bool,
    get_slot: fn(&Scene) -> &dyn SectionSlot,
    get_slot_mut: fn(&mut Scene) -> &mut dyn SectionSlot,
}

macro_rules! describe_sections {
    ($($name:literal => $field:ident, is_list: $is_list:literal;)+) => {
        &[$(SectionDescriptor {
            name: $name,
            is_list: $is_list,
            get_slot: |scene| &scene.$field,
            get_slot_mut: |scene| &mut scene.$field,
        }),+]
    };
}

/// In the order of the panel and of `docs/settings.md`.
pub(super) const SECTIONS: &[SectionDescriptor] = describe_sections! {
    "camera" => camera, is_list: false;
    "render" => render, is_list: false;
    "window" => window, is_list: false;
    "sun" => sun, is_list: false;
    "sky" => sky, is_list: false;
    "mountains" => mountains, is_list: false;
    "clouds" => clouds, is_list: false;
    "fog" => fog, is_list: false;
    "terrain" => terrain, is_list: false;
    "water" => water, is_list: false;
    "grass" => grass, is_list: false;
    "wind" => wind, is_list: false;
    "uniforms" => uniforms, is_list: false;
    "bindings" => bindings, is_list: false;
    "lesson" => lesson, is_list: false;
    "exercise" => exercise, is_list: false;
    "grass.kinds" => kinds, is_list: true;
    "trees" => trees, is_list: true;
    "rocks" => rocks, is_list: true;
    "particles" => particles, is_list: true;
    "curves" => curves, is_list: true;
    "meshes" => meshes, is_list: true;
    "spheres" => spheres, is_list: true;
    "primitives" => primitives, is_list: true;
    "waypoints" => waypoints, is_list: true;
    "watches" => watches, is_list: true;
};

/// Returns true for a section whose keys are names in shaders, which may contain points.
pub(super) fn has_shader_names(path: &str) -> bool {
    matches!(path, "uniforms" | "bindings")
}

/// Returns the path of a key's section, and its name there.
pub(super) fn split_key(key: &str) -> Option<(&str, &str)> {
    key.split_once('.').filter(|(path, _)| has_shader_names(path)).or_else(|| key.rsplit_once('.'))
}

pub(super) fn find_section(name: &str) -> Option<&'static SectionDescriptor> {
    SECTIONS.iter().find(|section| section.name == name)
}

/// Returns the list that the dotted `key` is in or equal to, and the remainder of the key.
pub(super) fn split_list_key(key: &str) -> Option<(&'static SectionDescriptor, &str)> {
    SECTIONS.iter().filter(|section| section.is_list).find_map(|list| match key.strip_prefix(list.name)? {
        "" => Some((list, "")),
        rest => Some((list, rest.strip_prefix('.')?)),
    })
}

impl SectionDescriptor {
    /// Returns true for a single section that a scene can lack.
    pub(super) fn is_optional(&self) -> bool {
        !self.is_list && (self.get_slot)(&Scene::default()).count_items() == 0
    }

    /// Calls `read` with the section as it is when the file gives none of its keys.
    pub(super) fn read_defaults<T>(&self, read: impl FnOnce(&dyn Section) -> T) -> T {
        read((self.get_slot_mut)(&mut Scene::default()).get_or_insert_item(0))
    }
}

/// The dotted path of a section or list item, such as `wind` or `curves.0`.
pub(crate) struct SectionPath {
    pub(crate) path: String,
    /// False for an optional section that the scene omits.
    pub(crate) is_present: bool,
}

impl Scene {
    /// Returns the section or list item at a dotted path, if the scene has it.
    pub(crate) fn get_section(&self, path: &str) -> Option<&dyn Section> {
        let (section, index) = match split_list_key(path) {
            Some((list, index)) => (list, index.parse().ok()?),
            None => (find_section(path)?, 0),
        };
        let slot = (section.get_slot)(self);
        (index < slot.count_items()).then(|| slot.get_item(index))
    }

    /// Returns the section at a dotted path. Naming an absent section, or the item after a list's last, inserts it.
    pub(crate) fn get_or_insert_section(&mut self, path: &str) -> Result<&mut dyn Section, Diagnostic> {
        if let Some((list, index)) = split_list_key(path) {
            let name = list.name;
            let count = (list.get_slot)(self).count_items();
            let Some(index) = index.parse().ok().filter(|&index| index <= count) else {
                reject!("`{name}` is a list of {count} items, indexed from 0: write a key such as `{name}.0.color`");
            };
            if let Some((parent, _)) = name.split_once('.') {
                self.get_or_insert_section(parent)?;
            }
            return Ok((list.get_slot_mut)(self).get_or_insert_item(index));
        }
        let Some(section) = find_section(path) else {
            let nearest = find_nearest_name(path, SECTIONS.iter().map(|section| section.name));
            reject!("unknown section `{path}`; did you mean `{nearest}`?");
        };
        Ok((section.get_slot_mut)(self).get_or_insert_item(0))
    }

    /// Returns every section that the scene can have, and every list item that it has.
    pub(crate) fn list_section_paths(&self) -> Vec<SectionPath> {
        let mut paths = Vec::new();
        for SectionDescriptor { name, is_list, get_slot, .. } in SECTIONS {
            let count = get_slot(self).count_items();
            if *is_list {
                paths.extend((0..count).map(|index| SectionPath { path: format!("{name}.{index}"), is_present: true }));
            } else {
                paths.push(SectionPath { path: name.to_string(), is_present: count > 0 });
            }
        }
        paths
    }

    /// Returns the key and value of each setting whose value is text.
    pub(crate) fn list_text_settings(&self) -> Vec<(String, String)> {
        let images = self.uniforms.0.iter().filter_map(|(name, value)| match value {
            SceneUniform::Image(file) => Some((format!("uniforms.{name}"), file.clone())),
            _ => None,
        });
        let mut settings = Vec::from_iter(images);
        for SectionPath { path, .. } in self.list_section_paths().into_iter().filter(|section| section.is_present) {
            let Some(section) = self.get_section(&path) else { continue };
            for setting in
                section.list_settings().into_iter().filter(|setting| setting.value_type == super::ValueType::Text)
            {
                let value = section.get_value(setting.name);
                settings.extend(
                    value
                        .as_ref()
                        .and_then(Value::as_str)
                        .map(|text| (format!("{path}.{}", setting.name), text.into())),
                );
            }
        }
        settings
    }

    pub(crate) fn count_list_items(&self, list_name: &str) -> usize {
        find_section(list_name).map_or(0, |list| (list.get_slot)(self).count_items())
    }

    /// Returns the value at a dotted key as TOML, or `None` if it is unset.
    pub(crate) fn format_value(&self, key: &str) -> Option<String> {
        let (path, name) = split_key(key)?;
        Some(self.clone().get_or_insert_section(path).ok()?.get_value(name)?.to_string())
    }

    /// Returns the scene with `overrides` applied, if that is valid.
    pub(crate) fn with_overrides(&self, overrides: &[Override]) -> Result<Self, Diagnostic> {
        let mut scene = self.clone();
        for change in overrides {
            scene.apply_override(change)?;
        }
        scene.validate_settings()?;
        Ok(scene)
    }

    /// Applies one change. Call [`Scene::validate_settings`] after the last.
    pub(crate) fn apply_override(&mut self, Override { key, value }: &Override) -> Result<(), Diagnostic> {
        if self.sun.hour.is_some() && value.is_some() && matches!(key.as_str(), "sun.direction" | "sun.elevation") {
            reject!("`{key}` has no effect while `sun.hour` is set; reset that first, as with `--set sun.hour=`");
        }
        match value {
            Some(value) => self.set_value(key, value),
            None => self.reset_value(key),
        }
    }

    pub(super) fn set_value(&mut self, key: &str, value: &Value) -> Result<(), Diagnostic> {
        let (path, name) = split_key(key).ok_or_else(|| describe_unknown_key(key))?;
        let section = self.get_or_insert_section(path)?;
        if section.set_value(name, value) {
            return Ok(());
        }
        if path == "uniforms" {
            reject!("`{key}` must be {}", SceneUniform::ACCEPTED_TYPES);
        }
        if path == "bindings" {
            reject!("`{key}` must be a name in quotes, such as \"model_view_projection\"");
        }
        let setting = section.list_settings().into_iter().find(|setting| setting.name == name);
        let value_type = setting.ok_or_else(|| describe_unknown_key(key))?.value_type;
        let text = value.clone().decorated("", "").to_string();
        if text.len() > MAX_QUOTED_VALUE_BYTES || text.contains('\n') {
            reject!("`{key}` must be {value_type}");
        }
        reject!("`{key}` must be {value_type}, not {text}")
    }

    /// Restores a setting's default, or removes a list item or an optional section.
    fn reset_value(&mut self, key: &str) -> Result<(), Diagnostic> {
        if let Some(section) = find_section(key).filter(|section| section.is_optional()) {
            if key == "grass" && !self.kinds.is_empty() {
                reject!("remove each of `grass.kinds` before `grass`");
            }
            (section.get_slot_mut)(self).remove_item(0);
            return Ok(());
        }
        let (path, name) = split_key(key).ok_or_else(|| describe_unknown_key(key))?;
        if let Some(list) = find_section(path).filter(|section| section.is_list)
            && let Ok(index) = name.parse::<usize>()
        {
            let slot = (list.get_slot_mut)(self);
            (index < slot.count_items()).ok_or_else(|| describe_unknown_key(key))?;
            slot.remove_item(index);
            return Ok(());
        }
        let section = self.get_or_insert_section(path)?;
        section.reset_value(name);
        let is_known = has_shader_names(path) || section.list_settings().iter().any(|setting| setting.name == name);
        is_known.ok_or_else(|| describe_unknown_key(key))
    }
}

/// Returns an error that suggests the most similar valid key.
pub(super) fn describe_unknown_key(key: &str) -> Diagnostic {
    // A misspelt name in the given section is more likely than a correct name in another section.
    const SAME_SECTION_BONUS: f64 = 0.3;

    let (path, name) = key.rsplit_once('.').unwrap_or(("", key));
    let given_section = path.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
    let mut candidates = vec![("", "version")];
    for section in SECTIONS {
        let settings = section.read_defaults(|defaults| defaults.list_settings());
        candidates.extend(settings.iter().map(|setting| (section.name, setting.name)));
    }
    let score = |&(section, candidate): &(&str, &str)| {
        compute_name_similarity(name, candidate) + if section == given_section { SAME_SECTION_BONUS } else { 0.0 }
    };
    let (section, name) = candidates.into_iter().rev().max_by(|a, b| score(a).total_cmp(&score(b))).unwrap_or_default();
    let suggestion = match section {
        "" => name.to_owned(),
        _ if section == given_section => format!("{path}.{name}"),
        _ => format!("{section}.{name}"),
    };
    Diagnostic::from_message(format!("unknown key `{key}`; did you mean `{suggestion}`?"))
}
