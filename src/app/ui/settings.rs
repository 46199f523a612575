//! The settings of the selection, or of the whole scene that match a search.

use super::outline::format_section_label;
use super::output::UiOutput;
use super::theme::{ACCENT_COLOR, TEXT_COLOR, WEAK_COLOR};
use super::widgets::show_value_editor;
use crate::app::session::Session;
use crate::render::{UniformControl, list_uniform_controls};
use crate::scene::{Override, Section, SettingDescriptor, SettingGroup, ValueType};
use egui::{RichText, Ui};
use toml_edit::Value;

const LABEL_WIDTH: f32 = 96.0;
const UNIT_WIDTH: f32 = 36.0;

/// One setting or uniform.
struct SettingRow<'a> {
    key: String,
    label: &'a str,
    help: &'a str,
    unit: &'a str,
    value_type: &'a ValueType,
    value: Option<Value>,
}

fn show_row(ui: &mut Ui, SettingRow { key, label, help, unit, value_type, value }: SettingRow, output: &mut UiOutput) {
    let add_contents = |ui: &mut Ui| {
        let is_reset = ui
            .add(egui::Button::new(RichText::new("×").color(WEAK_COLOR)).frame(false))
            .on_hover_text("Reset to the default")
            .clicked();
        let label = ui.allocate_ui([LABEL_WIDTH, ui.available_height()].into(), |ui| {
            ui.set_min_width(LABEL_WIDTH);
            ui.add(egui::Label::new(label).truncate().show_tooltip_when_elided(false))
        });
        label.inner.on_hover_ui(|ui| {
            ui.monospace(&key);
            ui.label(
                format!(
                    "{help}\nIt takes {value_type}{}.",
                    if unit.is_empty() { String::new() } else { format!(", in {unit}") }
                )
                .trim(),
            );
        });
        ui.spacing_mut().text_edit_width = (ui.available_width() - UNIT_WIDTH).max(UNIT_WIDTH);
        let new_value = show_value_editor(ui, value_type, value.as_ref(), output);
        ui.add(
            egui::Label::new(RichText::new(unit.split(',').next().unwrap_or_default()).color(WEAK_COLOR)).truncate(),
        );
        if is_reset || new_value.is_some() {
            output.change_setting(Override { key: key.clone(), value: new_value });
        }
    };
    ui.push_id(&key, |ui| ui.horizontal(add_contents));
}

fn show_setting(ui: &mut Ui, path: &str, section: &dyn Section, setting: &SettingDescriptor, output: &mut UiOutput) {
    let SettingDescriptor { name, label, help, unit, value_type, .. } = setting;
    show_row(
        ui,
        SettingRow { key: format!("{path}.{name}"), label, help, unit, value_type, value: section.get_value(name) },
        output,
    );
}

/// `query` is in lower case, and empty without a search.
pub(super) fn show_settings(ui: &mut Ui, session: &Session, query: &str, output: &mut UiOutput) {
    let scene = session.get_scene();
    let is_match = |text: String| query.split_whitespace().all(|word| text.to_lowercase().contains(word));
    let mut controls = list_uniform_controls(&session.renderer.programs.list_raster_programs(), scene);
    controls.retain(|control| is_match(format!("{} {}", control.name, control.help)));
    let mut has_match = !controls.is_empty();
    if has_match {
        egui::CollapsingHeader::new("Uniforms of the shaders").default_open(true).show_unindented(ui, |ui| {
            for UniformControl { name, help, value_type, default } in controls {
                let value = scene.uniforms.get_value(&name).or(default);
                show_row(
                    ui,
                    SettingRow {
                        key: format!("uniforms.{name}"),
                        label: &name,
                        help: &help,
                        unit: "",
                        value_type: &value_type,
                        value,
                    },
                    output,
                );
            }
        });
    }
    if query.is_empty() {
        return show_selection(ui, session, output);
    }
    for path in scene.list_section_paths().into_iter().map(|section| section.path) {
        let Some(section) = scene.get_section(&path) else { continue };
        let title = format_section_label(scene, &path);
        let mut settings = section.list_settings();
        settings
            .retain(|setting| is_match(format!("{title} {path}.{} {} {}", setting.name, setting.label, setting.help)));
        settings.sort_by_key(|setting| !is_match(format!("{title} {} {}", setting.name, setting.label)));
        if !settings.is_empty() {
            has_match = true;
            ui.label(RichText::new(title).color(ACCENT_COLOR));
            settings.iter().for_each(|setting| show_setting(ui, &path, section, setting, output));
        }
    }
    if !has_match {
        ui.label("No setting matches.");
    }
}

fn show_selection(ui: &mut Ui, session: &Session, output: &mut UiOutput) {
    let scene = session.get_scene();
    let Some((path, section)) =
        session.open.selection.path.as_ref().and_then(|path| Some((path, scene.get_section(path)?)))
    else {
        ui.label("Select an object above, or click one in the view.");
        return;
    };
    ui.label(RichText::new(format_section_label(scene, path)).color(ACCENT_COLOR));
    let mut settings = section.list_settings();
    settings.sort_by_key(|setting| setting.group);
    for group in settings.chunk_by(|a, b| a.group == b.group) {
        let mut show_group =
            |ui: &mut Ui| group.iter().for_each(|setting| show_setting(ui, path, section, setting, output));
        match group[0].group {
            SettingGroup::Common => show_group(ui),
            heading => {
                _ = egui::CollapsingHeader::new(heading.to_string())
                    .default_open(heading <= SettingGroup::Shape)
                    .show_unindented(ui, show_group)
            }
        }
    }
    for (_, inputs) in
        session.renderer.list_input_bindings(session.get_world()).into_iter().filter(|(id, _)| id.to_string() == *path)
    {
        egui::CollapsingHeader::new("Inputs of the shaders").default_open(true).show_unindented(ui, |ui| {
            for input in inputs {
                let color = if input.warning.is_some() { ACCENT_COLOR } else { TEXT_COLOR };
                ui.label(RichText::new(format!("{} <- {}", input.declaration, input.source)).monospace().color(color));
            }
        });
    }
}
