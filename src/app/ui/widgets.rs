//! An editor for each type of setting.

use super::output::UiOutput;
use crate::scene::{Setting, ValueType};
use crate::shading::Srgb;
use egui::{DragValue, Slider, SliderClamping, Ui};
use std::ops::RangeInclusive;
use toml_edit::Value;

/// A wider range gets a drag field instead of a slider.
const MAX_SLIDER_RANGE: f64 = 1e5;
const MAX_EDITED_ITEMS: usize = 200;
const UNBOUNDED: RangeInclusive<f64> = f64::MIN..=f64::MAX;

#[derive(Clone, Copy, PartialEq)]
enum NumberKind {
    Real,
    Integer,
    /// One of several in a row, which leaves no room for a slider.
    Component,
}

/// Returns the new value if the user has changed it. `value` is `None` for a setting that is unset.
pub(super) fn show_value_editor(
    ui: &mut Ui,
    value_type: &ValueType,
    value: Option<&Value>,
    output: &mut UiOutput,
) -> Option<Value> {
    match value_type {
        ValueType::Bool => {
            let mut is_checked = value.and_then(Value::as_bool).unwrap_or(false);
            ui.checkbox(&mut is_checked, "").changed().then(|| is_checked.into())
        }
        ValueType::Number(range) | ValueType::Integer(range) | ValueType::AutoCount(range) => {
            let Some(number) = value.and_then(|value| f64::from_toml(value, &UNBOUNDED)) else {
                let is_clicked = ui.button("auto").on_hover_text("Click to give it a value").clicked();
                return is_clicked.then(|| 1f64.clamp(*range.start(), *range.end())).to_toml();
            };
            let kind = if matches!(value_type, ValueType::Number(_)) { NumberKind::Real } else { NumberKind::Integer };
            show_number_editor(ui, number, range, kind).to_toml()
        }
        ValueType::Numbers(count, range) => {
            let numbers = value.and_then(|value| Vec::<f64>::from_toml(value, &UNBOUNDED)).unwrap_or(vec![0.0; *count]);
            let mut edited = numbers.clone();
            ui.horizontal_wrapped(|ui| {
                for number in &mut edited {
                    *number = show_number_editor(ui, *number, range, NumberKind::Component).unwrap_or(*number);
                }
            });
            (edited != numbers).then_some(edited).to_toml()
        }
        ValueType::Color => {
            if value.is_none() {
                return ui
                    .button("auto")
                    .on_hover_text("Click to give it a value")
                    .clicked()
                    .then_some(Srgb([128; 3]))
                    .to_toml();
            }
            let mut color = value.and_then(|value| Srgb::from_toml(value, &UNBOUNDED)).unwrap_or(Srgb([128; 3]));
            ui.color_edit_button_srgb(&mut color.0).changed().then_some(color).to_toml()
        }
        ValueType::Choice(names) => {
            let current = value.and_then(Value::as_str).unwrap_or("auto");
            let mut selected = None;
            egui::ComboBox::from_id_salt("choice").selected_text(current).show_ui(ui, |ui| {
                for &name in names {
                    if ui.selectable_label(name == current, name).clicked() {
                        selected = Some(name.into());
                    }
                }
            });
            selected
        }
        ValueType::Text => {
            show_text_editor(ui, value.and_then(Value::as_str).unwrap_or_default(), "", output).map(Value::from)
        }
        ValueType::List(_) | ValueType::Toml(_)
            if value.and_then(Value::as_array).is_some_and(|items| items.len() > MAX_EDITED_ITEMS) =>
        {
            ui.weak("too long to edit here");
            None
        }
        ValueType::List(_) | ValueType::Toml(_) => {
            show_text_editor(ui, &value.map_or_default(Value::to_string), "", output)
                .map(|text| text.parse().unwrap_or(text.into()))
        }
    }
}

/// Rounds a real number to four significant digits, but at least three decimals.
fn show_number_editor(ui: &mut Ui, mut number: f64, range: &RangeInclusive<f64>, kind: NumberKind) -> Option<f64> {
    let (min, max) = range.clone().into_inner();
    let is_integer = kind == NumberKind::Integer;
    // Each keystroke applies, so invalid text such as `0,8` must bring back the number from before the first one.
    let id = egui::Id::unique(ui.next_auto_id());
    let initial_number = ui.data_mut(|data| data.remove_temp::<f64>(id)).unwrap_or(number);
    let parse_number = |text: &str| Some(text.trim().replace('−', "-").parse().unwrap_or(initial_number));
    let response = if kind != NumberKind::Component && max - min <= MAX_SLIDER_RANGE {
        let slider =
            Slider::new(&mut number, range.clone()).clamping(SliderClamping::Edits).smallest_positive(max * 1e-4);
        let slider = slider.logarithmic(min >= 0.0 && max > 99.0 * min && (min > 0.0 || max > 100.0));
        ui.add(if is_integer { slider.integer() } else { slider }.custom_parser(parse_number))
    } else {
        let speed = if is_integer { 0.05 } else { 0.01 * number.abs().clamp(0.5, 100.0) };
        let field = DragValue::new(&mut number).range(range.clone()).clamp_existing_to_range(false).speed(speed);
        ui.add(if is_integer { field.fixed_decimals(0) } else { field }.custom_parser(parse_number))
    };
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, initial_number));
    }
    let scale = if is_integer { 1.0 } else { 10f64.powi((3 - number.abs().max(1e-12).log10().floor() as i32).max(3)) };
    response.changed().then(|| ((number * scale).round() / scale).clamp(min, max))
}

/// Returns the text only when the field loses focus, because a partial file name is invalid.
pub(super) fn show_text_editor(ui: &mut Ui, current: &str, hint: &str, output: &mut UiOutput) -> Option<String> {
    let id = egui::Id::unique(ui.next_auto_id());
    let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or(current.into());
    let response = ui.add(egui::TextEdit::singleline(&mut text).hint_text(hint));
    if response.has_focus() {
        output.is_editing_text = true;
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    (response.lost_focus() && text != current && !ui.input(|input| input.key_pressed(egui::Key::Escape)))
        .then_some(text)
}
