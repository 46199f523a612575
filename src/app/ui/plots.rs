//! Plots: frame time by pass, a sweep of one setting, and the values of a watch.

use super::output::UiOutput;
use crate::app::action::Action;
use crate::app::session::Session;
use crate::scene::{Setting, ValueType};
use crate::shaders::LoggedValue;
use crate::sweep_plot::SweepPlot;
use egui::{Color32, DragValue, Ui};
use egui_plot::{Line, Plot, Points};

const PLOT_HEIGHT: f32 = 130.0;
const SWEEP_VALUE_COUNT: usize = 6;
const COMPONENT_COLORS: [Color32; 4] = [
    Color32::from_rgb(255, 120, 110),
    Color32::from_rgb(130, 225, 130),
    Color32::from_rgb(110, 170, 255),
    Color32::GRAY,
];

fn create_plot<'a>(id: impl egui::AsIdSalt) -> Plot<'a> {
    Plot::new(id)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show_background(false)
}

/// Returns the colour of a pass in the plot and in the table below it.
pub(super) fn get_pass_color(index: usize) -> Color32 {
    egui::ecolor::Hsva::new((0.3 + 0.618 * index as f32).fract(), 0.6, 0.9, 1.0).into()
}

pub(super) fn show_pass_plot(ui: &mut Ui, session: &Session) {
    create_plot("passes").height(PLOT_HEIGHT).include_y(0.0).show_axes([false, true]).y_axis_label("ms").show(
        ui,
        |plot| {
            for (index, pass) in session.statistics.passes.back().into_iter().flatten().enumerate() {
                let times = session.statistics.passes.iter().map(|frame| {
                    frame.iter().find(|other| other.label == pass.label).map_or(0.0, |pass| pass.gpu_milliseconds)
                });
                plot.line(
                    Line::new(&pass.label, Vec::from_iter(times.enumerate().map(|(index, time)| [index as f64, time])))
                        .color(get_pass_color(index)),
                );
            }
        },
    );
}

/// Plots each component against the index of the run.
pub(super) fn show_watch_plot(ui: &mut Ui, id: &str, values: &[LoggedValue], size: egui::Vec2) {
    let rows = Vec::from_iter(values.iter().map(LoggedValue::list_numbers));
    let Some(component_count) = rows.iter().map(Vec::len).min().filter(|&count| count > 0 && rows.len() > 1) else {
        return;
    };
    create_plot(id).width(size.x).height(size.y).show_axes([false, true]).show_grid(false).show(ui, |plot| {
        for component in 0..component_count {
            let points = Vec::from_iter(
                rows.iter()
                    .enumerate()
                    .map(|(index, row)| [index as f64, row[component]])
                    .filter(|point| point[1].is_finite()),
            );
            let color = if component_count == 1 { super::theme::ACCENT_COLOR } else { COMPONENT_COLORS[component] };
            plot.line(Line::new("", points.clone()).color(color));
            plot.points(Points::new("", points).color(color).radius(2.0));
        }
    });
}

/// The choice of a setting and its range.
#[derive(Default)]
pub(super) struct SweepForm {
    key: String,
    bounds: [f64; 2],
}

impl SweepForm {
    pub(super) fn show_sweep(&mut self, ui: &mut Ui, session: &Session, output: &mut UiOutput) {
        let scene = session.get_scene();
        let mut settings = Vec::new();
        for path in scene
            .list_section_paths()
            .into_iter()
            .map(|section| section.path)
            .filter(|path| !path.starts_with("waypoints"))
        {
            let Some(section) = scene.get_section(&path) else { continue };
            for setting in section.list_settings() {
                if let ValueType::Number(range) | ValueType::Integer(range) | ValueType::AutoCount(range) =
                    &setting.value_type
                {
                    let value = section.get_value(setting.name).and_then(|value| f64::from_toml(&value, range));
                    settings.push((
                        format!("{path}.{}", setting.name),
                        range.clone(),
                        value,
                        !matches!(setting.value_type, ValueType::Number(_)),
                    ));
                }
            }
        }
        let previous_key = self.key.clone();
        if settings.iter().all(|(key, ..)| *key != self.key) {
            self.key = if scene.grass.is_some() { "grass.density" } else { "render.detail" }.into();
        }
        ui.label("Frame time against a setting");
        egui::ComboBox::from_id_salt("sweep").selected_text(&self.key).width(200.0).show_ui(ui, |ui| {
            settings.iter().for_each(|(key, ..)| _ = ui.selectable_value(&mut self.key, key.clone(), key));
        });
        let Some((_, range, value, is_integer)) = settings.into_iter().find(|(key, ..)| *key == self.key) else {
            return;
        };
        if self.key != previous_key {
            let value = value.filter(|&value| value > 0.0).unwrap_or(range.end().min(8.0));
            self.bounds = [0.25 * value, 1.5 * value].map(|bound| bound.clamp(*range.start(), *range.end()));
        }
        ui.horizontal(|ui| {
            for (label, bound) in ["from", "to"].into_iter().zip(&mut self.bounds) {
                ui.label(label);
                let speed = 0.01 * bound.abs().max(0.1);
                ui.add(DragValue::new(bound).range(range.clone()).speed(speed));
            }
            let [start, end] = self.bounds;
            let scale = if is_integer { 1.0 } else { 1e6 };
            let mut values = Vec::from_fn(SWEEP_VALUE_COUNT, |index| {
                ((start + (end - start) * index as f64 / (SWEEP_VALUE_COUNT - 1) as f64) * scale).round() / scale
            });
            values.dedup();
            match &session.open.sweep_job {
                Some(job) if job.is_running() => _ = ui.label("Timing. Esc stops"),
                job => {
                    output.show_button(ui, "Run", Action::StartSweep(self.key.clone(), values));
                    ui.add_enabled_ui(job.is_some(), |ui| output.show_button(ui, "Save SVG", Action::SaveSweepPlot));
                }
            }
        });
        if let Some(job) = &session.open.sweep_job {
            create_plot("sweep plot")
                .height(PLOT_HEIGHT + 20.0)
                .include_y(0.0)
                .x_axis_label(&job.plot.x_label)
                .y_axis_label(SweepPlot::Y_LABEL)
                .show(ui, |plot| {
                    plot.line(Line::new("", job.plot.list_points()).color(super::theme::SUCCESS_COLOR));
                    plot.points(Points::new("", job.plot.list_points()).color(super::theme::SUCCESS_COLOR).radius(3.0));
                });
        }
    }
}
