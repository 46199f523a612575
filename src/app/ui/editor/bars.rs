//! The tabs above the editor's text, and the diagnostics and the status below it.

use super::state::{create_open_action, get_file_name, get_shader_path, is_in_file};
use crate::app::action::Action;
use crate::app::editor_tabs::EditorFile;
use crate::app::project::FileId;
use crate::app::session::Session;
use crate::app::ui::output::UiOutput;
use crate::app::ui::theme::{ACCENT_COLOR, ERROR_COLOR, SUCCESS_COLOR, WEAK_COLOR};
use crate::diagnostic::Severity;
use egui::{RichText, Ui};

const MAX_LISTED_DIAGNOSTICS: usize = 3;

fn is_unsaved(session: &Session, file: &EditorFile) -> bool {
    session.open.project.is_unsaved(&FileId::Shader(file.name.clone()))
}

pub(super) fn show_tabs(ui: &mut Ui, session: &Session, active: &EditorFile, output: &mut UiOutput) {
    let files = &session.open.tabs.files;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let mut tabs = Vec::from_iter(files.iter().filter(|file| file.has_tab));
        tabs.sort_by_key(|file| file.name.ends_with(".glsl"));
        for file in tabs {
            let mut text = RichText::new(format!(
                "{}{}",
                get_file_name(&file.name),
                if is_unsaved(session, file) { " *" } else { "" }
            ));
            if session.open.reloader.error.is_some()
                && session.open.reloader.diagnostics.iter().any(|error| is_in_file(error, &file.name, session))
            {
                text = text.color(ERROR_COLOR);
            }
            if ui
                .selectable_label(file.name == active.name, text)
                .on_hover_text(get_shader_path(session, &file.name).display().to_string())
                .clicked()
            {
                output.actions.push(create_open_action(&file.name, None));
            }
        }
        let includes = Vec::from_iter(files.iter().filter(|file| file.is_used && !file.has_tab));
        if !includes.is_empty() {
            ui.menu_button("Includes…", |ui| {
                includes
                    .iter()
                    .for_each(|file| output.show_button(ui, &file.name, create_open_action(&file.name, None)))
            });
        }
    });
}

pub(super) fn show_status(ui: &mut Ui, session: &Session, file: &EditorFile, output: &mut UiOutput) {
    let reloader = &session.open.reloader;
    for diagnostic in reloader.diagnostics.iter().take(MAX_LISTED_DIAGNOSTICS) {
        let color = if diagnostic.severity == Severity::Error { ERROR_COLOR } else { ACCENT_COLOR };
        let text = format!(
            "{}{}: {}",
            get_file_name(&diagnostic.path),
            diagnostic.line.map_or_default(|line| format!(":{line}")),
            diagnostic.message
        );
        if ui.add(egui::Label::new(RichText::new(text).color(color)).wrap().sense(egui::Sense::click())).clicked() {
            let file = session.open.tabs.files.iter().find(|file| is_in_file(diagnostic, &file.name, session));
            output.actions.extend(file.map(|file| create_open_action(&file.name, diagnostic.line)));
        }
    }
    ui.horizontal(|ui| {
        ui.add_enabled_ui(!session.open.project.list_unsaved_ids().is_empty(), |ui| {
            output.show_button(ui, "Save", Action::Save { is_in_editor: true })
        });
        let saved_text = format!("Saved in {}", get_shader_path(session, &file.name).display());
        let (text, color) = match (reloader.is_behind(&session.open.project), &reloader.error) {
            (true, _) => ("Compiling…", WEAK_COLOR),
            (_, Some(_)) => ("The last good version is running. Ctrl+Z undoes typing", ACCENT_COLOR),
            _ if session.renderer.programs.get_sources().prefers_embedded => {
                ("The originals are running", ACCENT_COLOR)
            }
            _ if is_unsaved(session, file) => ("Your edit is running", SUCCESS_COLOR),
            _ if file.has_been_saved => (saved_text.as_str(), SUCCESS_COLOR),
            _ => ("Type, or drag a number sideways. It runs at once", WEAK_COLOR),
        };
        ui.add(egui::Label::new(RichText::new(text).color(color)).truncate());
    });
}
