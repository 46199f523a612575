//! The inspector's dock: one invocation's vertices and inputs, and the watches.

use super::invocation::{CONTROL_POINT_COLOR, get_watch_color};
use super::output::UiOutput;
use super::plots;
use super::theme::{ACCENT_COLOR, ERROR_COLOR, TEXT_COLOR, WEAK_COLOR};
use super::widgets::{show_text_editor, show_value_editor};
use crate::app::action::{Action, WindowAction};
use crate::app::jobs::inspection::{Inspection, WatchResult};
use crate::app::session::Session;
use crate::capture::InvocationReport;
use crate::scene::{Override, Setting, WatchDisplay};
use crate::shaders::LoggedValue;
use egui::{RichText, Ui};

/// A watch's list shows this many of its values.
const MAX_SHOWN_VALUES: usize = 64;
const WATCHES_FRACTION: f32 = 0.4;

pub(super) fn show_inspector(ui: &mut Ui, session: &Session, output: &mut UiOutput) {
    ui.take_available_space();
    let Some(inspection @ Inspection { id, report, .. }) = &session.open.inspection else { return };
    ui.horizontal(|ui| {
        output.show_button(ui, "Close", Action::Window(WindowAction::CloseOrQuit));
        let path = &id.object_id.get_section_path();
        let label = super::outline::format_section_label(session.get_scene(), path);
        ui.label(RichText::new(id.to_string().replacen(path, &label, 1)).color(ACCENT_COLOR));
        let Some(report) = report else {
            ui.label("It is no longer drawn. Pick again.");
            return;
        };
        let total_count = report.emit_calls.len();
        let mut count = inspection.visible_vertex_count.unwrap_or(total_count).min(total_count);
        if ui
            .add(egui::Slider::new(&mut count, 0..=total_count))
            .on_hover_text("Reveal the vertices one at a time")
            .changed()
        {
            output.actions.push(Action::SetVisibleVertexCount(Some(count)));
        }
        ui.add(
            egui::Label::new(format!("of {total_count} vertices; max_vertices is {}", report.max_vertices)).truncate(),
        );
    });
    let Some(report) = report else { return };
    for problem in report.list_problems() {
        ui.label(RichText::new(problem).color(ERROR_COLOR));
    }
    let rect = ui.available_rect_before_wrap();
    let (left, right) = rect.split_left_right_at_fraction(WATCHES_FRACTION);
    ui.scope_builder(egui::UiBuilder::new().max_rect(left.with_max_x(left.max.x - 8.0)), |ui| {
        egui::ScrollArea::vertical()
            .id_salt("watches")
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .show(ui, |ui| show_watches(ui, session, inspection, output));
    });
    ui.scope_builder(egui::UiBuilder::new().max_rect(right), |ui| {
        egui::ScrollArea::both()
            .id_salt("vertices")
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .show(ui, |ui| show_tables(ui, report, inspection.visible_vertex_count, output));
    });
}

fn show_tables(ui: &mut Ui, report: &InvocationReport, visible_count: Option<usize>, output: &mut UiOutput) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().button_padding = egui::Vec2::ZERO;
    ui.spacing_mut().interact_size.y = 0.0;
    for (index, line) in LoggedValue::format_records("vertex", &report.vertex_records).into_iter().enumerate() {
        let color =
            if index == 0 || visible_count.is_some_and(|count| index > count) { WEAK_COLOR } else { TEXT_COLOR };
        let is_selected = index > 0 && visible_count == Some(index);
        if ui.selectable_label(is_selected, RichText::new(line).monospace().color(color)).clicked() {
            output.actions.push(Action::SetVisibleVertexCount((index > 0 && !is_selected).then_some(index)));
        }
    }
    ui.add_space(6.0);
    // A struct would make one very long row, so each of its members gets a column.
    let inputs = Vec::from_iter(report.input_records.iter().map(LoggedValue::flatten_record));
    ui.label(
        RichText::new(LoggedValue::format_records("input", &inputs).join("\n")).monospace().color(CONTROL_POINT_COLOR),
    );
}

/// Lists a watch's values. If there is one for each vertex, they have the vertices' numbers.
pub(super) fn show_watch_values(
    ui: &mut Ui,
    WatchResult { log, .. }: &WatchResult,
    inspection: &Inspection,
    max_count: usize,
) {
    let values = match log {
        Ok(log) if log.values.is_empty() => {
            ui.label(RichText::new("The line did not run.").color(WEAK_COLOR));
            return;
        }
        Ok(log) => &log.values,
        Err(error) => {
            ui.label(RichText::new(error.lines().next().unwrap_or_default()).color(ERROR_COLOR));
            return;
        }
    };
    let is_per_vertex = inspection.report.as_ref().is_some_and(|report| report.emit_calls.len() == values.len());
    ui.spacing_mut().item_spacing.y = 0.0;
    for (index, value) in values.iter().enumerate().take(max_count) {
        let label = if values.len() == 1 {
            String::new()
        } else {
            format!("{} {index:<2} ", if is_per_vertex { "vertex" } else { "run" })
        };
        let color =
            if is_per_vertex && inspection.visible_vertex_count == Some(index + 1) { ACCENT_COLOR } else { TEXT_COLOR };
        ui.add(egui::Label::new(RichText::new(format!("{label}{value}")).monospace().color(color)).wrap());
    }
    if values.len() > max_count {
        ui.label(RichText::new(format!("and {} more", values.len() - max_count)).color(WEAK_COLOR));
    }
}

fn show_watches(ui: &mut Ui, session: &Session, inspection: &Inspection, output: &mut UiOutput) {
    if inspection.watches.is_empty() {
        ui.label(
            RichText::new(
                "In the editor, hover over a variable to see its values. Click a line's number to keep watching it.",
            )
            .color(WEAK_COLOR),
        );
        if !session.preferences.layout.is_editor_open {
            output.show_button(ui, "Open the editor (L)", Action::ToggleEditor);
        }
    }
    for (index, watch @ WatchResult { settings, log }) in inspection.watches.iter().enumerate() {
        ui.push_id(index, |ui| {
            ui.horizontal(|ui| {
                if ui.small_button("×").on_hover_text("Remove this watch").clicked() {
                    output.change_setting(Override::from_reset(format!("watches.{index}")));
                }
                ui.spacing_mut().combo_width = 56.0;
                if let Some(value) = show_value_editor(
                    ui,
                    &WatchDisplay::get_value_type(&(0.0..=0.0)),
                    settings.show.to_toml().as_ref(),
                    output,
                ) {
                    output.change_setting(Override { key: format!("watches.{index}.show"), value: Some(value) });
                }
                ui.add(
                    egui::Label::new(RichText::new(&settings.at).monospace().color(get_watch_color(index))).truncate(),
                );
            });
            if settings.show == WatchDisplay::Color {
                let range_type = <[f64; 2]>::get_value_type(&(-1e9..=1e9));
                if let Some(value) = ui
                    .horizontal(|ui| {
                        (
                            ui.label("blue to red"),
                            show_value_editor(ui, &range_type, settings.range.to_toml().as_ref(), output),
                        )
                            .1
                    })
                    .inner
                {
                    output.change_setting(Override { key: format!("watches.{index}.range"), value: Some(value) });
                }
            }
            if let Ok(log) = log {
                plots::show_watch_plot(ui, &settings.at, &log.values, egui::vec2(ui.available_width(), 48.0));
            }
            ui.scope(|ui| show_watch_values(ui, watch, inspection, MAX_SHOWN_VALUES));
        });
    }
    if let Some(text) = show_text_editor(ui, "", "Watch FILE:LINE:EXPRESSION", output) {
        output.change_setting(Override::new(format!("watches.{}.at", session.get_scene().watches.len()), text));
    }
}
