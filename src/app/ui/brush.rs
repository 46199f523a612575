//! The brush's controls, and its cursor in the view.

use super::output::UiOutput;
use super::theme::WEAK_COLOR;
use crate::app::action::{Action, BrushAction};
use crate::app::session::Session;
use crate::world::grass::MapKind;
use egui::{Color32, PointerButton, RichText, Slider, Ui};
use glam::DVec2;
use strum::VariantArray;

const KIND_LABELS: [&str; 4] = ["Density", "Length", "Colour", "Comb"];

pub(super) fn show_controls(ui: &mut Ui, session: &Session, output: &mut UiOutput) {
    let mut brush = session.brush;
    ui.label(format!(
        "Painting: {}",
        super::outline::format_section_label(
            session.get_scene(),
            &session.open.selection.get_painted_layer().to_string()
        )
    ));
    ui.horizontal_wrapped(|ui| {
        for (&kind, label) in MapKind::VARIANTS.iter().zip(KIND_LABELS) {
            ui.selectable_value(&mut brush.kind, kind, label);
        }
    });
    ui.add_enabled_ui(!brush.is_eraser, |ui| match brush.kind {
        MapKind::Mask => ui.add(Slider::new(&mut brush.density, 0.0..=1.0).text("of full density")),
        MapKind::Height => ui.add(Slider::new(&mut brush.length, 0.0..=1.0).text("of full length")),
        MapKind::Color => ui.color_edit_button_srgb(&mut brush.color.0),
        MapKind::Direction => ui.label("Plants lean the way that you drag."),
    });
    ui.add(Slider::new(&mut brush.radius, 0.005..=0.3).logarithmic(true).max_decimals(3).text("Size"));
    ui.add(Slider::new(&mut brush.strength, 0.05..=1.0).text("Strength"));
    ui.horizontal(|ui| {
        ui.checkbox(&mut brush.is_eraser, "Erase");
        output.show_button(ui, "Finish (Esc)", Action::Brush(BrushAction::Toggle));
    });
    ui.label(RichText::new("Drag to paint, and right-drag to look.").color(WEAK_COLOR));
    if brush != session.brush {
        output.actions.push(Action::Brush(BrushAction::Change(brush)));
    }
}

pub(super) fn track_pointer(ui: &Ui, session: &Session, output: &mut UiOutput) {
    let view = output.view_rect;
    let mut is_held = false;
    if session.open.tool.is_paint() {
        let response = ui.interact(
            view.shrink(super::theme::RESIZE_GRAB_RADIUS),
            egui::Id::unique("canvas"),
            egui::Sense::click_and_drag(),
        );
        is_held = response.is_pointer_button_down_on() && ui.input(|input| input.pointer.primary_down());
        let is_released = response.clicked() || response.drag_stopped_by(PointerButton::Primary);
        if let Some(position) = response.interact_pointer_pos().filter(|_| is_held || is_released) {
            let fractions = (position - view.min) / view.size();
            output.actions.push(Action::Brush(BrushAction::Move(DVec2::new(fractions.x.into(), fractions.y.into()))));
            output.actions.extend(is_released.then_some(Action::Brush(BrushAction::EndStroke)));
        }
        if let Some(position) = response.hover_pos() {
            for stroke in [(3.0, Color32::from_black_alpha(120)), (1.2, Color32::WHITE)] {
                ui.painter().circle_stroke(position, session.brush.radius as f32 * view.height(), stroke);
            }
        }
    }
    output
        .actions
        .extend((session.open.tool.has_stroke() && !is_held).then_some(Action::Brush(BrushAction::EndStroke)));
}
