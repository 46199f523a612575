//! The macros that declare settings, and the conversion of each value type to and from TOML.

use crate::shading::Srgb;
use glam::DVec3;
use std::ops::RangeInclusive;
use toml_edit::Value;

pub(crate) type NumberRange = RangeInclusive<f64>;

pub(super) const COORDINATE_RANGE: NumberRange = -1e9..=1e9;
pub(super) const SEED_RANGE: NumberRange = 0.0..=u32::MAX as f64;
pub(super) const ANGLE_RANGE: NumberRange = -360.0..=360.0;

/// The values that a setting accepts.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueType {
    Bool,
    Number(NumberRange),
    Integer(NumberRange),
    /// "auto", or an integer.
    AutoCount(NumberRange),
    Numbers(usize, NumberRange),
    Color,
    Choice(Vec<&'static str>),
    Text,
    List(Box<ValueType>),
    /// Any TOML value that fits this description.
    Toml(&'static str),
}

impl std::fmt::Display for ValueType {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let format_range = |range: &NumberRange| format!("from {} to {}", range.start(), range.end());
        match self {
            Self::Bool => write!(f, "true or false"),
            Self::Number(range) => write!(f, "a number {}", format_range(range)),
            Self::Integer(range) => write!(f, "an integer {}", format_range(range)),
            Self::AutoCount(range) => write!(f, "\"auto\" or an integer {}", format_range(range)),
            Self::Numbers(count, range) => write!(f, "a list of {count} numbers {}", format_range(range)),
            Self::Color => write!(f, "a colour, \"#rrggbb\""),
            Self::Choice(names) => write!(f, "one of \"{}\"", names.join("\", \"")),
            Self::Text => write!(f, "text in quotes"),
            Self::Toml(description) => write!(f, "{description}"),
            Self::List(item) => write!(f, "a list, each item {item}"),
        }
    }
}

/// A heading in the panel, in the panel's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub(crate) enum SettingGroup {
    Common,
    Transform,
    Shape,
    Appearance,
    Placement,
    Motion,
    Detail,
    Source,
    Shaders,
}

/// The metadata of one setting, shared by the parser, the error messages, the panel and the reference page.
pub(crate) struct SettingDescriptor {
    pub name: &'static str,
    pub label: &'static str,
    pub group: SettingGroup,
    pub help: &'static str,
    pub unit: &'static str,
    pub value_type: ValueType,
}

/// One table of a scene file.
pub(crate) trait Section {
    fn get_help(&self) -> &'static str;
    fn list_settings(&self) -> Vec<SettingDescriptor>;
    /// Returns `None` if the setting is unset or `name` is unknown.
    fn get_value(&self, name: &str) -> Option<Value>;
    /// Returns false if `name` is unknown or the setting does not accept `value`.
    fn set_value(&mut self, name: &str, value: &Value) -> bool;
    /// Restores the setting's default.
    fn reset_value(&mut self, name: &str);
}

/// A type that a setting can have.
pub trait Setting: Sized {
    fn from_toml(value: &Value, range: &NumberRange) -> Option<Self>;
    fn to_toml(&self) -> Option<Value>;
    fn get_value_type(range: &NumberRange) -> ValueType;
}

/// Declares a section. Each line is `name: Type = default;`, with `, range, "unit"` before the `;` for numbers.
/// Field names are scene keys, and doc comments are the user's help. `#[panel]` gives a setting's group and label there.
/// `+ name: Type` after the braces flattens the keys
/// of another section into this one.
macro_rules! section {
    ($(#[doc = $section_help:literal])+ $section:ident {
        $($(#[doc = $help:literal])+ #[panel($group:ident, $label:literal)] $name:ident: $type:ty = $default:expr $(, $range:expr, $unit:literal)?;)+
    } $(+ $flattened:ident: $flattened_type:ident)*) => {
        $(#[doc = $section_help])+
        #[derive(Clone, Debug, PartialEq)]
        #[allow(unreachable_pub, reason = "the tests use only some sections")]
        pub struct $section {
            $($(#[doc = $help])+ pub $name: $type,)+
            $(pub(crate) $flattened: $flattened_type,)*
        }

        const _: () = {
            use $crate::scene::{Section, Setting, SettingDescriptor};

            impl Default for $section {
                fn default() -> Self {
                    Self { $($name: $default,)+ $($flattened: Default::default(),)* }
                }
            }

            impl Section for $section {
                fn get_help(&self) -> &'static str {
                    concat!($($section_help),+).trim()
                }

                fn list_settings(&self) -> Vec<SettingDescriptor> {
                    [$(SettingDescriptor {
                        name: stringify!($name),
                        label: $label,
                        group: $crate::scene::SettingGroup::$group,
                        help: concat!($($help),+).trim(),
                        unit: concat!($($unit)?),
                        value_type: <$type>::get_value_type(&section!(@range $($range)?)),
                    }),+].into_iter()$(.chain(self.$flattened.list_settings()))*.collect()
                }

                fn get_value(&self, name: &str) -> Option<toml_edit::Value> {
                    match name {
                        $(stringify!($name) => self.$name.to_toml(),)+
                        _ => None$(.or(self.$flattened.get_value(name)))*,
                    }
                }

                fn set_value(&mut self, name: &str, value: &toml_edit::Value) -> bool {
                    match name {
                        $(stringify!($name) => {
                            let range = section!(@range $($range)?);
                            let Some(parsed) = <$type>::from_toml(value, &range) else { return false };
                            self.$name = parsed;
                            true
                        })+
                        _ => false $(|| self.$flattened.set_value(name, value))*,
                    }
                }

                fn reset_value(&mut self, name: &str) {
                    $(if name == stringify!($name) {
                        self.$name = $default;
                    })+
                    $(self.$flattened.reset_value(name);)*
                }
            }
        };
    };
    (@range) => { f64::MIN..=f64::MAX };
    (@range $range:expr) => { $range };
}
pub(super) use section;

/// Implements [`Setting`] for an enum with `strum` names. The accepted variants default to all of them.
macro_rules! impl_enum_setting {
    ($type:ty) => {
        impl_enum_setting!($type, <Self as strum::VariantArray>::VARIANTS);
    };
    ($type:ty, $variants:expr) => {
        impl $crate::scene::Setting for $type {
            fn from_toml(value: &toml_edit::Value, _: &$crate::scene::setting::NumberRange) -> Option<Self> {
                let normalize_name = |name: &str| name.trim().replace('_', "-").to_ascii_lowercase();
                let name = normalize_name(value.as_str()?);
                $variants.iter().copied().find(|&variant| name == normalize_name(variant.into()))
            }
            fn to_toml(&self) -> Option<toml_edit::Value> {
                Some(<&str>::from(self).into())
            }
            fn get_value_type(_: &$crate::scene::setting::NumberRange) -> $crate::scene::ValueType {
                $crate::scene::ValueType::Choice($variants.iter().map(<&str>::from).collect())
            }
        }
    };
}
pub(super) use impl_enum_setting;

/// A count that is either explicit or, if `None`, chosen automatically.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AutoCount(pub Option<u32>);

impl Setting for AutoCount {
    fn from_toml(value: &Value, range: &NumberRange) -> Option<Self> {
        if value.as_str() == Some("auto") { Some(Self(None)) } else { Option::from_toml(value, range).map(Self) }
    }
    fn to_toml(&self) -> Option<Value> {
        self.0.to_toml().or(Some("auto".into()))
    }
    fn get_value_type(range: &NumberRange) -> ValueType {
        ValueType::AutoCount(range.clone())
    }
}

impl Setting for f64 {
    fn from_toml(value: &Value, range: &NumberRange) -> Option<Self> {
        value.as_float().or(value.as_integer().map(|integer| integer as f64)).filter(|number| range.contains(number))
    }
    fn to_toml(&self) -> Option<Value> {
        Some(if self.fract() == 0.0 { (*self as i64).into() } else { (*self).into() })
    }
    fn get_value_type(range: &NumberRange) -> ValueType {
        ValueType::Number(range.clone())
    }
}

impl Setting for u32 {
    fn from_toml(value: &Value, range: &NumberRange) -> Option<Self> {
        f64::from_toml(value, range).filter(|number| number.fract() == 0.0).map(|integer| integer as u32)
    }
    fn to_toml(&self) -> Option<Value> {
        Some(i64::from(*self).into())
    }
    fn get_value_type(range: &NumberRange) -> ValueType {
        ValueType::Integer(range.clone())
    }
}

impl Setting for bool {
    fn from_toml(value: &Value, _: &NumberRange) -> Option<Self> {
        value.as_bool()
    }
    fn to_toml(&self) -> Option<Value> {
        Some((*self).into())
    }
    fn get_value_type(_: &NumberRange) -> ValueType {
        ValueType::Bool
    }
}

impl Setting for String {
    fn from_toml(value: &Value, _: &NumberRange) -> Option<Self> {
        value.as_str().map(Into::into)
    }
    fn to_toml(&self) -> Option<Value> {
        Some(self.into())
    }
    fn get_value_type(_: &NumberRange) -> ValueType {
        ValueType::Text
    }
}

impl Setting for Srgb {
    fn from_toml(value: &Value, _: &NumberRange) -> Option<Self> {
        Self::parse_hex(value.as_str()?)
    }
    fn to_toml(&self) -> Option<Value> {
        Some(self.to_string().into())
    }
    fn get_value_type(_: &NumberRange) -> ValueType {
        ValueType::Color
    }
}

impl<T: Setting> Setting for Option<T> {
    fn from_toml(value: &Value, range: &NumberRange) -> Option<Self> {
        T::from_toml(value, range).map(Some)
    }
    fn to_toml(&self) -> Option<Value> {
        self.as_ref()?.to_toml()
    }
    fn get_value_type(range: &NumberRange) -> ValueType {
        T::get_value_type(range)
    }
}

impl<T: Setting> Setting for Vec<T> {
    fn from_toml(value: &Value, range: &NumberRange) -> Option<Self> {
        value.as_array()?.iter().map(|item| T::from_toml(item, range)).collect()
    }
    fn to_toml(&self) -> Option<Value> {
        self.iter().map(T::to_toml).collect()
    }
    fn get_value_type(range: &NumberRange) -> ValueType {
        ValueType::List(T::get_value_type(range).into())
    }
}

impl<const N: usize> Setting for [f64; N] {
    fn from_toml(value: &Value, range: &NumberRange) -> Option<Self> {
        Vec::<f64>::from_toml(value, range)?.try_into().ok()
    }
    fn to_toml(&self) -> Option<Value> {
        self.to_vec().to_toml()
    }
    fn get_value_type(range: &NumberRange) -> ValueType {
        ValueType::Numbers(N, range.clone())
    }
}

impl Setting for DVec3 {
    fn from_toml(value: &Value, range: &NumberRange) -> Option<Self> {
        <[f64; 3]>::from_toml(value, range).map(Self::from)
    }
    fn to_toml(&self) -> Option<Value> {
        self.to_array().to_toml()
    }
    fn get_value_type(range: &NumberRange) -> ValueType {
        ValueType::Numbers(3, range.clone())
    }
}
