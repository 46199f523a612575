//! Writes logged values as text and as JSON.

use super::value_log::LoggedValue;
use serde_json::Value;
use std::fmt;

/// Four decimals, unless that would hide a small or a large value.
fn format_float(number: f32) -> String {
    let is_ordinary = number == 0.0 || !number.is_finite() || (1e-4..1e7).contains(&number.abs());
    if is_ordinary {
        format!("{number:.4}").trim_end_matches('0').trim_end_matches('.').into()
    } else {
        format!("{number:.2e}")
    }
}

impl fmt::Display for LoggedValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (items, [open, close]): (Vec<_>, _) = match self {
            Self::Floats(floats) => (floats.iter().copied().map(format_float).collect(), ["(", ")"]),
            Self::Integers(integers) => (integers.iter().map(i64::to_string).collect(), ["(", ")"]),
            Self::Bools(bools) => (bools.iter().map(bool::to_string).collect(), ["(", ")"]),
            Self::Array(items) => (items.iter().map(Self::to_string).collect(), ["[", "]"]),
            Self::Record(_, fields) => {
                (fields.iter().map(|(name, value)| format!("{name}: {value}")).collect(), ["{", "}"])
            }
        };
        if let ([item], "(") = (&items[..], open) {
            write!(f, "{item}")
        } else {
            write!(f, "{open}{}{close}", items.join(", "))
        }
    }
}

impl LoggedValue {
    /// JSON has no NaN or infinity, so those are the strings `NaN`, `inf` and `-inf`.
    pub(crate) fn to_json(&self) -> Value {
        // Going through text turns 0.1f32 into 0.1, and not into 0.10000000149.
        let convert_float = |number: &f32| {
            number
                .to_string()
                .parse::<f64>()
                .ok()
                .filter(|_| number.is_finite())
                .map_or(number.to_string().into(), Value::from)
        };
        let mut components: Vec<Value> = match self {
            Self::Floats(floats) => floats.iter().map(convert_float).collect(),
            Self::Integers(integers) => integers.iter().copied().map(Value::from).collect(),
            Self::Bools(bools) => bools.iter().copied().map(Value::from).collect(),
            Self::Array(items) => return items.iter().map(Self::to_json).collect(),
            Self::Record(_, fields) => {
                return fields.iter().map(|(name, value)| (name.clone(), value.to_json())).collect();
            }
        };
        if components.len() == 1 { components.remove(0) } else { components.into() }
    }

    /// Returns the components of a scalar or a vector, and otherwise none.
    pub(crate) fn list_numbers(&self) -> Vec<f64> {
        match self {
            Self::Floats(floats) => floats.iter().map(|&float| float.into()).collect(),
            Self::Integers(integers) => integers.iter().map(|&integer| integer as f64).collect(),
            Self::Bools(bools) => bools.iter().map(|&value| value.into()).collect(),
            Self::Array(_) | Self::Record(..) => Vec::new(),
        }
    }

    /// Replaces each field that is a struct with its members.
    pub(crate) fn flatten_record(&self) -> Self {
        let Self::Record(kind, fields) = self else { return self.clone() };
        let flatten_field = |(name, value): &(String, Self)| match value.flatten_record() {
            Self::Record(_, members) => {
                members.into_iter().map(|(member, value)| (format!("{name}.{member}"), value)).collect()
            }
            value => vec![(name.clone(), value)],
        };
        Self::Record(*kind, fields.iter().flat_map(flatten_field).collect())
    }

    /// Returns the lines of a table, with a column for each field of `records` and a numbered row for each record.
    pub(crate) fn format_records(label: &str, records: &[Self]) -> Vec<String> {
        let headings = records.first().map(|record| {
            Vec::from_iter([label.into()].into_iter().chain(record.get_fields().iter().map(|(name, _)| name.clone())))
        });
        let format_cells = |(index, record): (usize, &Self)| {
            [index.to_string()]
                .into_iter()
                .chain(record.get_fields().iter().map(|(_, value)| value.to_string()))
                .collect()
        };
        let rows: Vec<Vec<String>> = headings.into_iter().chain(records.iter().enumerate().map(format_cells)).collect();
        let widths = Vec::from_fn(rows.first().map_or(0, Vec::len), |column| {
            rows.iter().map(|row| row[column].len()).max().unwrap_or(0)
        });
        let format_row = |row: &Vec<String>| {
            String::from_iter(row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")))
        };
        rows.iter().map(|row| format_row(row).trim_end().into()).collect()
    }
}
