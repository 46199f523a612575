//! The panel's dock: the scene's objects and settings, shader files, time, and readouts.

use super::output::UiOutput;
use super::plots::{self, SweepForm};
use super::theme::WEAK_COLOR;
use super::{outline, settings};
use crate::app::action::Action;
use crate::app::preferences::PanelTab;
use crate::app::session::Session;
use crate::scene::Override;
use crate::shaders::PassKind;
use egui::{RichText, Slider, Ui};
use strum::VariantArray;

#[derive(Default)]
pub(super) struct PanelView {
    query: String,
    sweep_form: SweepForm,
}

impl PanelView {
    pub(super) fn show_panel(&mut self, ui: &mut Ui, session: &Session, output: &mut UiOutput) {
        ui.take_available_space();
        ui.spacing_mut().slider_width = (ui.available_width() - 242.0).max(60.0);
        let current_tab = session.preferences.layout.panel_tab;
        ui.horizontal(|ui| {
            for &tab in PanelTab::VARIANTS {
                if ui.selectable_label(tab == current_tab, tab.to_string()).clicked() {
                    output.actions.push(Action::SelectTab(tab));
                }
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                output.show_button(ui, "Close", Action::TogglePanel)
            });
        });
        ui.separator();
        if current_tab == PanelTab::Scene {
            outline::show_outline(ui, session, output);
            let search = ui.add(
                egui::TextEdit::singleline(&mut self.query)
                    .hint_text("Search all settings")
                    .desired_width(f32::INFINITY),
            );
            output.is_editing_text |= search.has_focus();
        }
        egui::ScrollArea::vertical().id_salt(current_tab as u8).auto_shrink(false).min_scrolled_height(0.0).show(
            ui,
            |ui| match current_tab {
                PanelTab::Scene => {
                    settings::show_settings(ui, session, self.query.trim().to_lowercase().as_str(), output)
                }
                PanelTab::Shaders => show_shaders_tab(ui, session, output),
                PanelTab::Time => show_time_tab(ui, session, output),
                PanelTab::Readouts => {
                    show_readouts(ui, session);
                    ui.separator();
                    self.sweep_form.show_sweep(ui, session, output);
                }
            },
        );
    }
}

fn show_shaders_tab(ui: &mut Ui, session: &Session, output: &mut UiOutput) {
    let sources = session.renderer.programs.get_sources();
    ui.label(format!("Watching {}", sources.directory.clone().unwrap_or_default().display()));
    output.show_button(ui, "Copy them for another editor (F4)", Action::CopyShaders);
    output.show_button(ui, "Editor (L)", Action::ToggleEditor);
    let toggle_label = if sources.prefers_embedded { "Show yours (O)" } else { "Show the originals (O)" };
    output.show_button(ui, toggle_label, Action::ToggleBuiltInShaders);
    ui.separator();
    let edited_names = sources.list_edited_names();
    ui.label(if edited_names.is_empty() {
        "No shader of this scene differs from its original."
    } else {
        "These differ from their originals:"
    });
    for name in edited_names {
        ui.monospace(name);
        output.show_button(ui, "Restore, with a backup", Action::RestoreShader(name.into()));
    }
}

fn show_time_tab(ui: &mut Ui, session: &Session, output: &mut UiOutput) {
    ui.horizontal(|ui| {
        if ui.checkbox(&mut session.open.view.playback.is_paused.clone(), "Paused").changed() {
            output.actions.push(Action::TogglePause);
        }
        output.show_button(ui, "Back (Z)", Action::StepTime(-1.0));
        output.show_button(ui, "Forward (X)", Action::StepTime(1.0));
    });
    let tour_seconds = session.get_world().tour.as_ref().map(|tour| tour.get_duration());
    let mut seconds = session.open.view.playback.time.seconds;
    let slider = Slider::new(&mut seconds, 0.0..=tour_seconds.unwrap_or(60.0)).clamping(egui::SliderClamping::Never);
    if ui.add(slider.text("seconds")).changed() {
        output.actions.push(Action::SetTime(seconds.clamp(-1e9, 1e9)));
    }
    let mut time_scale = session.open.view.playback.time_scale;
    if ui.add(Slider::new(&mut time_scale, 0.01..=4.0).logarithmic(true).text("time scale")).changed() {
        output.actions.push(Action::SetTimeScale(time_scale));
    }
    ui.separator();
    let waypoint_count = session.get_scene().waypoints.len();
    ui.label(format!("The tour has {waypoint_count} waypoints, and takes {:.1} s.", tour_seconds.unwrap_or(0.0)));
    ui.horizontal(|ui| {
        output.show_button(ui, "Add one (K)", Action::AddWaypoint);
        output.show_button(ui, "Play or stop (R)", Action::ToggleTour);
        let removals = (0..waypoint_count).rev().map(|index| Override::from_reset(format!("waypoints.{index}")));
        output.show_button(
            ui,
            "Clear",
            Action::ChangeSettings(removals.chain([Override::from_reset("camera.tour")]).collect()),
        );
    });
}

fn show_readouts(ui: &mut Ui, session: &Session) {
    plots::show_pass_plot(ui, session);
    egui::Grid::new("passes").min_col_width(20.0).min_row_height(0.0).spacing([8.0, 1.0]).show(ui, |ui| {
        ["pass", "ms", "runs", "declared", "triangles"]
            .into_iter()
            .for_each(|heading| _ = ui.label(RichText::new(heading).color(WEAK_COLOR)));
        ui.end_row();
        for (index, pass) in session.statistics.passes.back().into_iter().flatten().enumerate() {
            ui.scope(|ui| {
                ui.set_max_width(90.0);
                ui.add(egui::Label::new(RichText::new(&pass.label).color(plots::get_pass_color(index))).truncate());
            });
            ui.label(format!("{:.2}", pass.gpu_milliseconds));
            [pass.input.invocation_count, pass.input.declared_vertex_count, pass.output_primitives]
                .into_iter()
                .for_each(|count| _ = ui.label(count.to_string()));
            ui.end_row();
        }
    });
    ui.label(format!("The CPU takes {:.2} ms to cull and submit a frame.", session.statistics.cpu_milliseconds));
    if let Some(reductions) = session.open.view.quality_controller.describe_reductions() {
        ui.label(format!("Quality is lowered for speed: {reductions}. The Window settings can keep it full."));
    }
    egui::CollapsingHeader::new("Output budgets").show_unindented(ui, |ui| {
        ui.label("A GPU reserves max_vertices for each run of a geometry shader, whatever that emits. The declared column is their sum.");
        for program in session.renderer.programs.list_raster_programs() {
            if program.descriptor.kind == PassKind::Color && let Some(budget) = program.output_budget {
                ui.label(format!("{}: {budget}", program.descriptor.get_name()));
            }
        }
    });
}
