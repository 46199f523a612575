//! The text over the view: one guide at its top, and a stack of messages at its bottom. Each has its own share of the height.

use super::help;
use super::output::UiOutput;
use super::theme::ACCENT_COLOR;
use crate::app::action::Action;
use crate::app::session::Session;
use crate::app::tools::Tool;
use crate::render::validate_scene_uniforms;
use egui::{Align2, Color32, Rect, RichText, Ui};

const MARGIN: f32 = 8.0;
const GUIDE_WIDTH: f32 = 330.0;
const MESSAGE_WIDTH: f32 = 900.0;
/// The messages take at most this fraction of the view's height, and the guide what they leave.
const MESSAGE_HEIGHT_FRACTION: f32 = 0.45;
const DEFAULT_FILL: Color32 = Color32::from_black_alpha(200);
const ERROR_FILL: Color32 = Color32::from_rgb(96, 14, 14);
/// Of a longer list of errors or warnings, the view shows this many lines.
const MAX_MESSAGE_LINES: usize = 8;

fn show_card(ui: &mut Ui, fill: Color32, add_contents: impl FnOnce(&mut Ui)) {
    egui::Frame::NONE.fill(fill).corner_radius(5).inner_margin(MARGIN).show(ui, add_contents);
}

/// What exceeds `max_size` scrolls.
fn show_area(
    ui: &Ui,
    view: Rect,
    anchor: Align2,
    max_size: egui::Vec2,
    is_interactive: bool,
    add_contents: impl FnOnce(&mut Ui),
) {
    let area = egui::Area::new(egui::Id::unique(anchor)).constrain_to(view).anchor(anchor, -MARGIN * anchor.to_sign());
    area.interactable(is_interactive).fade_in(false).show(ui.ctx(), |ui| {
        ui.set_max_size(max_size.min(view.size() - egui::Vec2::splat(2.0 * MARGIN)).max(egui::Vec2::splat(MARGIN)));
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
        egui::ScrollArea::vertical().min_scrolled_height(0.0).show(ui, add_contents);
    });
}

pub(super) fn show_guide(ui: &Ui, session: &Session, view: Rect, frame_seconds: f64, output: &mut UiOutput) {
    let scene = session.get_scene();
    let has_messages = ui.memory(|memory| {
        memory
            .areas()
            .visible_last_frame(&egui::LayerId::new(egui::Order::Middle, egui::Id::unique(Align2::LEFT_BOTTOM)))
    });
    let messages = ui.memory(|memory| memory.area_rect(egui::Id::unique(Align2::LEFT_BOTTOM))).filter(|_| has_messages);
    let max_size = egui::vec2(GUIDE_WIDTH, view.height() - 3.0 * MARGIN - messages.map_or(0.0, |rect| rect.height()));
    let show_in_corner = |is_interactive, add_contents: &mut dyn FnMut(&mut Ui)| {
        show_area(ui, view, Align2::LEFT_TOP, max_size, is_interactive, |ui| show_card(ui, DEFAULT_FILL, add_contents));
    };
    if session.is_help_open() {
        show_in_corner(true, &mut |ui| help::show_help(ui, session, frame_seconds));
    } else if session.open.tool.is_paint() {
        show_in_corner(true, &mut |ui| super::brush::show_controls(ui, session, output));
    } else if matches!(session.open.tool, Tool::DrawCurve(_)) {
        show_in_corner(true, &mut |ui| {
            ui.label("Click in the view to add each point of the curve.");
            output.show_button(ui, "Finish (Esc)", Action::ToggleCurveDrawing);
        });
    } else if session.preferences.layout.is_editor_open {
        // It has the lesson's text, and needs no hint.
    } else if let Some(lesson) = &scene.lesson {
        show_in_corner(true, &mut |ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            ui.heading(&lesson.title);
            help::show_lesson(ui, lesson, session, output);
        });
    } else if scene.exercise.is_some() {
        show_in_corner(true, &mut |ui| help::show_exercise(ui, session));
    } else if !session.preferences.has_seen_hint {
        show_in_corner(true, &mut |ui| help::show_hint(ui, output));
    }
}

pub(super) fn show_messages(ui: &Ui, session: &Session, view: Rect) {
    let format_report =
        |text: &str| RichText::new(Vec::from_iter(text.lines().take(MAX_MESSAGE_LINES)).join("\n")).monospace();
    // The editor shows the shaders' diagnostics itself.
    let reloader = (!session.preferences.layout.is_editor_open).then_some(&session.open.reloader);
    let error = session
        .open
        .project
        .get_load_error()
        .or(reloader.and_then(|reloader| reloader.error.as_ref()))
        .or(session.statistics.error.as_ref());
    let check_uniforms = || {
        let result = validate_scene_uniforms(session.get_scene(), &session.renderer.programs.list_raster_programs());
        result.map_or_else(Some, |mut warnings| warnings.pop()).map(|problem| problem.to_string())
    };
    let mut cards = Vec::from_iter(session.notifications.iter_texts().map(|text| (DEFAULT_FILL, RichText::new(text))));
    let write_errors = session.open.save_error.iter().chain(&session.open.journal_error);
    cards.splice(..0, write_errors.map(|text| (ERROR_FILL, RichText::new(text))));
    if let Some(text) = error {
        cards.push((ERROR_FILL, format_report(text)));
    } else if let Some(text) = reloader.and_then(|reloader| reloader.warning.clone()).or_else(check_uniforms) {
        cards.push((DEFAULT_FILL, format_report(&text).color(ACCENT_COLOR)));
    }
    cards.extend(format_status(session).map(|text| (DEFAULT_FILL, RichText::new(text).color(ACCENT_COLOR))));
    if !cards.is_empty() {
        show_area(
            ui,
            view,
            Align2::LEFT_BOTTOM,
            egui::vec2(MESSAGE_WIDTH, MESSAGE_HEIGHT_FRACTION * view.height()),
            false,
            |ui| {
                for (fill, text) in cards {
                    show_card(ui, fill, |ui| _ = ui.label(text));
                }
            },
        );
    }
}

/// Returns the progress of a trace, or else, beside a guide, any reduction of quality.
fn format_status(session: &Session) -> Option<String> {
    if let Some(job) = &session.open.trace_job {
        return Some(job.result.as_ref().map_or("Preparing to trace".into(), |traced| {
            format!("Traced on the right: {} samples per pixel. Drag the line, or Z X", traced.sample_count)
        }));
    }
    let has_guide = session.is_help_open()
        || !session.preferences.has_seen_hint
            && !session.overlays.is_picker_open
            && !session.preferences.layout.is_editor_open;
    session
        .open
        .view
        .quality_controller
        .describe_reductions()
        .filter(|_| has_guide)
        .map(|reductions| format!("Quality lowered for speed: {reductions}"))
}
