//! The user interface: docks around the view, and cards and handles over it. It only reads the session, and returns actions.

mod brush;
mod cards;
mod curve_handles;
mod editor;
mod gizmo;
mod help;
mod inspector;
mod invocation;
mod menu;
mod outline;
mod panel;
mod picker;
mod plots;
mod projection;
mod settings;
#[cfg(test)]
mod tests;
mod trace_split;
mod widgets;

use super::actions::Action;
use super::session::Session;
use crate::scene::Override;
use egui::{Color32, Frame, Panel, Rect, Ui};
use glam::UVec2;
use projection::ScreenProjection;

const TEXT_COLOR: Color32 = Color32::from_gray(235);
const WEAK_COLOR: Color32 = Color32::from_gray(150);
const ACCENT_COLOR: Color32 = Color32::from_rgb(255, 214, 120);
const ERROR_COLOR: Color32 = Color32::from_rgb(255, 110, 100);
const SUCCESS_COLOR: Color32 = Color32::from_rgb(130, 225, 130);
pub(super) const DOCK_COLOR: Color32 = Color32::from_rgb(28, 30, 34);
pub(super) const RESIZE_GRAB_RADIUS: f32 = 4.0;
/// In points. Everything fits a window of this size.
const MIN_WINDOW_SIZE: egui::Vec2 = egui::vec2(1024.0, 640.0);
const PANEL_WIDTH: f32 = 330.0;
/// The docks leave the view this fraction of the window's width and height.
const MIN_VIEW_FRACTION: f32 = 0.24;

/// The results of laying out one frame's controls.
pub(super) struct UiOutput {
    pub(super) actions: Vec<Action>,
    /// Whether a text field has focus. A number field does not count.
    pub(super) is_editing_text: bool,
    pub(super) is_editor_focused: bool,
    pub(super) editor_rect: Option<Rect>,
    /// The draggable areas that lie directly on the view.
    pub(super) drag_handles: Vec<Rect>,
    /// They have no background of their own, and need [`DOCK_COLOR`] behind them.
    pub(super) dock_rects: Vec<Rect>,
    pub(super) view_rect: Rect,
}

impl Default for UiOutput {
    fn default() -> Self {
        Self {
            actions: Vec::new(),
            is_editing_text: false,
            is_editor_focused: false,
            editor_rect: None,
            drag_handles: Vec::new(),
            dock_rects: Vec::new(),
            view_rect: Rect::ZERO,
        }
    }
}

impl UiOutput {
    fn change_setting(&mut self, change: Override) {
        self.actions.push(Action::ChangeSettings(vec![change]));
    }

    fn show_button(&mut self, ui: &mut Ui, label: &str, action: Action) {
        if ui.button(label).clicked() {
            self.actions.push(action);
        }
    }
}

pub(super) fn apply_style(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.global_style_mut(|style| {
        // Shadows, fades and a blinking cursor would all draw many pixels again, which is slow on a software renderer.
        style.visuals.window_shadow = egui::Shadow::NONE;
        style.visuals.popup_shadow = egui::Shadow::NONE;
        style.visuals.text_cursor.blink = false;
        style.animation_time = 0.0;
        style.visuals.override_text_color = Some(TEXT_COLOR);
        style.visuals.window_fill = DOCK_COLOR;
        style.visuals.selection.bg_fill = Color32::from_rgb(58, 96, 52);
        style.visuals.selection.stroke.color = TEXT_COLOR;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.interaction.selectable_labels = false;
        style.interaction.resize_grab_radius_side = RESIZE_GRAB_RADIUS;
    });
}

/// Shrinks the interface to fit a window that is small for its `scale_factor`, but not below one pixel to a point.
pub(super) fn choose_zoom_factor(window_size: UVec2, scale_factor: f32) -> f32 {
    let fitting_scale = (window_size.x as f32 / MIN_WINDOW_SIZE.x).min(window_size.y as f32 / MIN_WINDOW_SIZE.y);
    (fitting_scale.max(1.0) / scale_factor).min(1.0)
}

/// The state of the controls that is of no concern to the session.
#[derive(Default)]
pub(super) struct Workbench {
    editor: editor::EditorView,
    panel: panel::PanelView,
    picker: picker::ScenePicker,
    gizmo: gizmo::Gizmo,
    trace_split: trace_split::TraceSplit,
}

impl Workbench {
    pub(super) fn show_workbench(&mut self, ui: &mut Ui, session: &Session, frame_seconds: f64) -> UiOutput {
        let mut output = UiOutput::default();
        if session.overlays.is_picker_open && !session.overlays.is_hidden {
            show_dock(ui, Panel::top("menu"), &mut output, |ui, output| menu::show_menu_bar(ui, session, output));
            let panel = Panel::top("picker").exact_size(ui.available_height());
            show_dock(ui, panel, &mut output, |ui, output| self.picker.show_picker(ui, session, output));
            // The view is covered, so it may as well be small.
            output.view_rect = Rect::from_min_size(egui::Pos2::ZERO, ui.ctx().content_rect().size() / 8.0);
            cards::show_messages(ui, session, ui.ctx().content_rect());
            return output;
        }
        self.picker.forget_files();
        if !session.overlays.is_hidden {
            self.show_docks(ui, session, &mut output);
        }
        output.view_rect = ui.available_rect_before_wrap();
        ui.shrink_clip_rect(output.view_rect);
        brush::track_pointer(ui, session, &mut output);
        self.trace_split.show_trace(ui, session, &mut output);
        if session.overlays.is_hidden {
            return output;
        }
        let projection = ScreenProjection::new(session, output.view_rect);
        if let Some(inspection) = session.inspection.as_ref().filter(|_| session.trace_job.is_none()) {
            invocation::paint_invocation(ui.painter(), inspection, projection);
        }
        if let Some(knot) =
            session.curve_drawing.as_ref().and_then(|drawing| projection.project_point(drawing.first_knot?))
        {
            ui.painter().circle_filled(knot, 5.0, ACCENT_COLOR);
        }
        if let Some(path) = session.selection.as_ref().filter(|_| {
            session.is_selection_shown()
                && session.trace_job.is_none()
                && session.curve_drawing.is_none()
                && !session.painter.is_open
        }) {
            self.gizmo.show_gizmo(ui, session, path, projection, &mut output);
            curve_handles::show_curve_handles(ui, session, path, projection, &mut output);
        }
        let mut card_rect = output.view_rect;
        if output.dock_rects.is_empty() {
            card_rect.min.y += menu::show_floating_menu_bar(ui, session, &mut output);
        }
        cards::show_guide(ui, session, card_rect, frame_seconds, &mut output);
        cards::show_messages(ui, session, card_rect);
        output
    }

    fn show_docks(&mut self, ui: &mut Ui, session: &Session, output: &mut UiOutput) {
        let mut layout = session.preferences.layout.clone();
        let has_inspector = session.inspection.is_some() && session.trace_job.is_none();
        if !layout.is_editor_open && !layout.is_panel_open && !has_inspector {
            return;
        }
        let window = ui.available_size();
        show_dock(ui, Panel::top("menu"), output, |ui, output| menu::show_menu_bar(ui, session, output));
        // A dock follows its fraction of the window, except while its edge is dragged.
        let is_dragging = ui.input(|input| input.pointer.any_down() || input.pointer.any_released());
        let saved_fractions = layout.dock_fractions;
        let resize_dock = |panel: Panel, index: usize, extent: f32, default: f32, [min, max]: [f32; 2]| {
            let size =
                if saved_fractions[index] > 0.0 { saved_fractions[index] * extent } else { default }.max(min).min(max);
            (
                if is_dragging {
                    panel.default_size(size).size_range(min.min(max)..=max)
                } else {
                    panel.exact_size(size)
                }
                .resizable(true),
                size,
            )
        };
        let mut record_size = |index: usize, extent: f32, expected: f32, size: f32| {
            if is_dragging && (size - expected).abs() > 1.5 {
                layout.dock_fractions[index] = size / extent;
            }
        };
        if layout.is_panel_open {
            let (panel, size) = resize_dock(
                Panel::right("panel"),
                1,
                window.x,
                PANEL_WIDTH,
                [PANEL_WIDTH, (0.4 * window.x).max(PANEL_WIDTH)],
            );
            record_size(
                1,
                window.x,
                size,
                show_dock(ui, panel, output, |ui, output| self.panel.show_panel(ui, session, output)).width(),
            );
        }
        if has_inspector {
            let (panel, size) =
                resize_dock(Panel::bottom("inspector"), 2, window.y, 0.28 * window.y, [100.0, 0.5 * window.y]);
            record_size(
                2,
                window.y,
                size,
                show_dock(ui, panel, output, |ui, output| inspector::show_inspector(ui, session, output)).height(),
            );
        }
        if layout.is_editor_open {
            let max_width = (ui.available_width() - MIN_VIEW_FRACTION * window.x).max(100.0);
            let (panel, size) = resize_dock(
                Panel::left("editor"),
                0,
                window.x,
                (0.52 * ui.available_width()).clamp(420.0, 1000.0),
                [300.0, max_width],
            );
            record_size(
                0,
                window.x,
                size,
                show_dock(ui, panel, output, |ui, output| self.editor.show_editor(ui, session, output)).width(),
            );
        }
        if layout != session.preferences.layout {
            output.actions.insert(0, Action::SetLayout(layout));
        }
    }
}

fn show_dock(
    ui: &mut Ui,
    panel: Panel,
    output: &mut UiOutput,
    add_contents: impl FnOnce(&mut Ui, &mut UiOutput),
) -> Rect {
    let show_contents = |ui: &mut Ui| add_contents(ui, output);
    let rect =
        panel.frame(Frame::NONE.inner_margin(egui::Margin::symmetric(8, 4))).show(ui, show_contents).response.rect;
    *output.dock_rects.push_mut(rect)
}
