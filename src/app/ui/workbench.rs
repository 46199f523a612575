//! Lays out the docks around the view, and the cards and handles over it.

use super::output::UiOutput;
use super::projection::ScreenProjection;
use super::theme::ACCENT_COLOR;
use super::{brush, cards, curve_handles, editor, gizmo, inspector, invocation, menu, panel, picker, trace_split};
use crate::app::action::Action;
use crate::app::session::Session;
use crate::app::tools::Tool;
use egui::{Frame, Panel, Rect, Ui};

const PANEL_WIDTH: f32 = 330.0;
/// The docks leave the view this fraction of the window's width and height.
const MIN_VIEW_FRACTION: f32 = 0.24;

/// The state of the controls that is of no concern to the session.
#[derive(Default)]
pub(crate) struct Workbench {
    /// The project that the other fields belong to.
    project_id: u64,
    pub(super) editor: editor::EditorView,
    panel: panel::PanelView,
    picker: picker::ScenePicker,
    gizmo: gizmo::Gizmo,
    trace_split: trace_split::TraceSplit,
}

impl Workbench {
    pub(crate) fn show_workbench(&mut self, ui: &mut Ui, session: &Session, frame_seconds: f64) -> UiOutput {
        if self.project_id != session.open.id {
            *self = Self { project_id: session.open.id, ..Self::default() };
        }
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
        if let Some(inspection) = session.open.inspection.as_ref().filter(|_| session.open.trace_job.is_none()) {
            invocation::paint_invocation(ui.painter(), inspection, projection);
        }
        if let Tool::DrawCurve(drawing) = &session.open.tool
            && let Some(knot) = drawing.first_knot.and_then(|knot| projection.project_point(knot))
        {
            ui.painter().circle_filled(knot, 5.0, ACCENT_COLOR);
        }
        if let Some(id) = session.open.selection.get_object_id()
            && session.is_selection_shown()
            && session.open.trace_job.is_none()
            && matches!(session.open.tool, Tool::Select)
        {
            self.gizmo.show_gizmo(ui, session, id, projection, &mut output);
            curve_handles::show_curve_handles(ui, session, id, projection, &mut output);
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
        let has_inspector = session.open.inspection.is_some() && session.open.trace_job.is_none();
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
