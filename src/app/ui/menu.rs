//! The menu bar, which lists every action with its key.

use super::output::UiOutput;
use super::theme::{DOCK_COLOR, WEAK_COLOR};
use crate::app::key_bindings::MENUS;
use crate::app::session::Session;
use egui::{Button, RichText, Ui};

const BAR_HEIGHT: f32 = 26.0;

pub(super) fn show_menu_bar(ui: &mut Ui, session: &Session, output: &mut UiOutput) {
    egui::MenuBar::new().ui(ui, |ui| {
        for (title, commands) in MENUS {
            ui.menu_button(*title, |ui| {
                for command in *commands {
                    if ui
                        .add(
                            Button::new(command.label)
                                .shortcut_text(RichText::new(command.format_shortcut()).color(WEAK_COLOR)),
                        )
                        .clicked()
                    {
                        output.actions.push(command.action.clone());
                    }
                }
                if *title == "Edit" {
                    ui.menu_button("Add", |ui| super::outline::show_additions(ui, session, output));
                }
            });
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let is_modified = !session.open.project.list_unsaved_ids().is_empty();
            let text =
                format!("{}{}", session.open.project.get_location().name, if is_modified { " (unsaved)" } else { "" });
            ui.add(egui::Label::new(RichText::new(text).color(WEAK_COLOR)).truncate());
        });
    });
}

/// Without docks, the bar appears over the view only when it is needed. Returns the height that it covers.
pub(super) fn show_floating_menu_bar(ui: &Ui, session: &Session, output: &mut UiOutput) -> f32 {
    let is_pointer_near = ui.input(|input| {
        input.pointer.hover_pos().is_some_and(|position| position.y < BAR_HEIGHT)
            && !input.pointer.is_decidedly_dragging()
    });
    let has_guide =
        !session.preferences.has_seen_hint || session.is_help_open() || session.get_scene().lesson.is_some();
    if !is_pointer_near && !has_guide && !egui::Popup::is_any_open(ui.ctx()) {
        return 0.0;
    }
    let width = output.view_rect.width() - 16.0;
    let area = egui::Area::new(egui::Id::unique("menu bar")).fixed_pos([0.0, 0.0]).fade_in(false);
    area.show(ui.ctx(), |ui| {
        egui::Frame::NONE.fill(DOCK_COLOR).inner_margin(egui::Margin::symmetric(8, 4)).show(ui, |ui| {
            ui.set_width(width);
            show_menu_bar(ui, session, output);
        });
    });
    BAR_HEIGHT
}
