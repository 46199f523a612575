//! The guides: the first run's hint, the keys by task, and a lesson's text.

use super::output::UiOutput;
use super::theme::{ACCENT_COLOR, SUCCESS_COLOR, WEAK_COLOR};
use crate::app::action::Action;
use crate::app::session::Session;
use crate::scene::Lesson;
use egui::{RichText, Ui};

/// Each task, with its keys and their effects. The menus have every other key.
const TASKS: &[(&str, &[[&str; 2]])] = &[
    (
        "Look around",
        &[
            ["W A S D, Q E", "fly. Shift is fast"],
            ["Drag, arrows", "look, or orbit"],
            ["Space, Z X", "pause, step time"],
            ["Ctrl+O, N", "scenes and lessons"],
        ],
    ),
    (
        "Change a shader",
        &[["L", "edit it as it runs"], ["Ctrl+S", "save it"], ["F4", "copy it out: saving reloads it"]],
    ),
    (
        "Debug it",
        &[["Click", "inspect a blade"], ["Hover", "see a variable's values"], ["M, F", "next view, freeze culling"]],
    ),
    (
        "Change the scene",
        &[
            ["Tab", "objects and settings"],
            ["J, Ctrl+B", "draw a curve, paint"],
            ["Ctrl+Z, Ctrl+Y", "undo, redo"],
            ["- =  , .", "grass height, wind"],
        ],
    ),
    ("Make an image", &[["T, P", "ray trace, screenshot"], ["B, Esc", "hide all, close"]]),
];

pub(super) fn show_hint(ui: &mut Ui, output: &mut UiOutput) {
    for [keys, effect] in
        [["W A S D", "Fly. Drag to look"], ["Click", "Inspect a blade"], ["L", "Edit its shader, live"]]
    {
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new(format!("{keys:8}")).monospace().size(14.0).color(ACCENT_COLOR));
            ui.label(RichText::new(effect).size(14.0));
        });
    }
    ui.horizontal_wrapped(|ui| {
        output.show_button(ui, "Edit the shader", Action::ToggleEditor);
        output.show_button(ui, "Settings", Action::TogglePanel);
        output.show_button(ui, "Lessons", Action::TogglePicker);
        output.show_button(ui, "Dismiss", Action::DismissHint);
    });
}

pub(super) fn show_help(ui: &mut Ui, session: &Session, frame_seconds: f64) {
    ui.spacing_mut().interact_size.y = 0.0;
    ui.spacing_mut().item_spacing.y = 1.0;
    for (task, rows) in TASKS {
        ui.label(RichText::new(*task).color(WEAK_COLOR));
        for [keys, effect] in *rows {
            ui.horizontal_top(|ui| {
                ui.label(RichText::new(format!("{keys:14}")).monospace().size(11.5).color(ACCENT_COLOR));
                ui.add(egui::Label::new(*effect).wrap());
            });
        }
        ui.add_space(4.0);
    }
    let pause_suffix = if session.open.view.playback.is_paused { ", paused" } else { "" };
    ui.label(
        RichText::new(format!(
            "H closes this. {:.0} ms, {} blades{pause_suffix}",
            1e3 * frame_seconds,
            session.statistics.root_count
        ))
        .color(WEAK_COLOR),
    );
}

/// Shows all of the lesson but its title.
pub(super) fn show_lesson(ui: &mut Ui, lesson: &Lesson, session: &Session, output: &mut UiOutput) {
    let is_editor_open = session.preferences.layout.is_editor_open;
    if !is_editor_open {
        ui.label(RichText::new(&lesson.text).size(14.0));
        if !lesson.task.is_empty() {
            ui.label(RichText::new(format!("Try: {}", lesson.task)).size(14.0));
        }
    }
    show_exercise(ui, session);
    ui.horizontal_wrapped(|ui| {
        if !is_editor_open {
            output.show_button(ui, "Edit the shader (L)", Action::ToggleEditor);
        }
        if lesson.previous.is_some() {
            output.show_button(ui, "Previous", Action::OpenPreviousLesson);
        }
        if lesson.next.is_some() {
            output.show_button(ui, "Next (Page Down)", Action::OpenNextLesson);
        }
    });
}

pub(super) fn show_exercise(ui: &mut Ui, session: &Session) {
    let Some(exercise) = &session.get_scene().exercise else { return };
    ui.label(RichText::new(format!("Exercise: {}", exercise.text)).size(14.0).color(ACCENT_COLOR));
    match &session.open.exercise.result {
        Some(Ok(())) => ui.label(RichText::new("✔ Solved").size(16.0).color(SUCCESS_COLOR)),
        Some(Err(reason)) => ui
            .label(RichText::new(format!("Not solved yet: {reason}. The pale outline is the goal.")).color(WEAK_COLOR)),
        None => ui.label(RichText::new("Checking…").color(WEAK_COLOR)),
    };
}
