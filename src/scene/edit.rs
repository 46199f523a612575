//! Changes to a scene's settings.

use super::Setting;
use super::keys::split_list_key;
use crate::diagnostic::{Diagnostic, reject};
use std::fmt;
use toml_edit::Value;

/// One `--set KEY=VALUE`, or one change made in the window.
#[derive(Clone, Debug)]
pub struct Override {
    /// A dotted key, such as `curves.0.width`.
    pub(crate) key: String,
    /// `None` restores the default, or removes the list item or the optional section that `key` names.
    pub(crate) value: Option<Value>,
}

impl Override {
    /// Sets `key` to `value`. A value of `None` resets it.
    pub fn new(key: impl Into<String>, value: impl Setting) -> Self {
        Self { key: key.into(), value: value.to_toml() }
    }

    pub(crate) fn from_reset(key: impl Into<String>) -> Self {
        Self { key: key.into(), value: None }
    }

    /// Returns the first part of the key, such as `curves`.
    pub(crate) fn get_section_name(&self) -> &str {
        self.key.split('.').next().unwrap_or_default()
    }

    /// Returns the name of the list whose item this changes.
    pub(crate) fn get_list_name(&self) -> Option<&'static str> {
        split_list_key(&self.key).map(|(list, _)| list.name)
    }

    /// Returns true if this removes a list item, which shifts the indices of later items, or a section.
    pub(crate) fn is_removal(&self) -> bool {
        let is_item = split_list_key(&self.key).is_some_and(|(_, rest)| rest.parse::<usize>().is_ok());
        self.value.is_none() && (is_item || !self.key.contains('.'))
    }
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} = {}", self.key, self.value.clone().map_or_default(|value| value.decorated("", "").to_string()))
    }
}

impl std::str::FromStr for Override {
    type Err = Diagnostic;

    /// The value is TOML, or else an unquoted string.
    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let Some((key, value)) = text.split_once('=') else { reject!("expected KEY=VALUE, such as grass.density=200") };
        let value = match value.trim() {
            "" => None,
            value if let Ok(toml) = value.parse() => Some(toml),
            // TOML rejects `.5`, which users type.
            value if let Ok(number) = value.parse::<f64>() => Some(number.into()),
            value => Some(value.into()),
        };
        Ok(Self { key: key.trim().into(), value })
    }
}
