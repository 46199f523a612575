//! The sections whose keys are names in shaders: `[uniforms]` and `[bindings]`.

use super::setting::{COORDINATE_RANGE, Section, Setting, SettingDescriptor};
use crate::shading::Srgb;
use std::collections::BTreeMap;
use toml_edit::Value;

/// One value of the `[uniforms]` section.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SceneUniform {
    Bool(bool),
    /// Nested lists are flattened.
    Numbers(Vec<f64>),
    Color(Srgb),
    /// A file name.
    Image(String),
}

fn append_numbers(value: &Value, numbers: &mut Vec<f64>) -> Option<()> {
    match value {
        Value::Array(items) if !items.is_empty() => items.iter().try_for_each(|item| append_numbers(item, numbers))?,
        Value::Boolean(value) => numbers.push(f64::from(*value.value())),
        _ => numbers.push(f64::from_toml(value, &COORDINATE_RANGE)?),
    }
    Some(())
}

impl SceneUniform {
    pub(crate) const ACCEPTED_TYPES: &str =
        "a number, true or false, a list of numbers, a colour, or an image's file name";

    /// A colour has an alpha of 1, and is converted to linear if `is_linear`. An image has no components.
    pub(crate) fn list_components(&self, is_linear: bool) -> Vec<f64> {
        match self {
            Self::Bool(value) => vec![f64::from(*value)],
            Self::Numbers(numbers) => numbers.clone(),
            Self::Color(color) => {
                if is_linear { color.to_linear() } else { color.to_encoded() }.extend(1.0).as_dvec4().to_array().into()
            }
            Self::Image(_) => Vec::new(),
        }
    }

    fn from_toml(value: &Value) -> Option<Self> {
        let mut numbers = Vec::new();
        Some(match value {
            Value::Boolean(value) => Self::Bool(*value.value()),
            Value::String(name) if name.value().contains('.') => Self::Image(name.value().clone()),
            Value::String(_) => Self::Color(Srgb::from_toml(value, &COORDINATE_RANGE)?),
            _ => append_numbers(value, &mut numbers).map(|()| Self::Numbers(numbers))?,
        })
    }
}

/// The `[uniforms]` section, by uniform name.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SceneUniforms(pub(crate) BTreeMap<String, SceneUniform>);

impl Section for SceneUniforms {
    fn get_help(&self) -> &'static str {
        "Values for the [uniforms that shaders declare](shaders.md#sliders), by name."
    }

    fn list_settings(&self) -> Vec<SettingDescriptor> {
        Vec::new()
    }

    fn get_value(&self, name: &str) -> Option<Value> {
        match self.0.get(name)? {
            SceneUniform::Bool(value) => value.to_toml(),
            SceneUniform::Numbers(numbers) if numbers.len() == 1 => numbers[0].to_toml(),
            SceneUniform::Numbers(numbers) => numbers.to_toml(),
            SceneUniform::Color(color) => color.to_toml(),
            SceneUniform::Image(name) => name.to_toml(),
        }
    }

    fn set_value(&mut self, name: &str, value: &Value) -> bool {
        SceneUniform::from_toml(value).map(|uniform| self.0.insert(name.into(), uniform)).is_some()
    }

    fn reset_value(&mut self, name: &str) {
        self.0.remove(name);
    }
}

/// The `[bindings]` section: a conventional name for each name in a shader.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SceneBindings(pub(crate) BTreeMap<String, String>);

impl Section for SceneBindings {
    fn get_help(&self) -> &'static str {
        "For each attribute or uniform of a plain shader that has an unusual name, [the name that it stands for](bindings.md)."
    }

    fn list_settings(&self) -> Vec<SettingDescriptor> {
        Vec::new()
    }

    fn get_value(&self, name: &str) -> Option<Value> {
        self.0.get(name)?.to_toml()
    }

    fn set_value(&mut self, name: &str, value: &Value) -> bool {
        value.as_str().map(|semantic| self.0.insert(name.into(), semantic.into())).is_some()
    }

    fn reset_value(&mut self, name: &str) {
        self.0.remove(name);
    }
}

/// Finds the entry for a name as GL reflects it. That of a block's member may omit the block.
pub(crate) fn find_by_shader_name<'a, T>(entries: &'a BTreeMap<String, T>, name: &str) -> Option<(&'a String, &'a T)> {
    entries.get_key_value(name).or_else(|| entries.get_key_value(name.split_once('.')?.1))
}
