//! The handles that move the selected object: along each axis, or across the view.

use super::output::UiOutput;
use super::projection::ScreenProjection;
use crate::app::session::Session;
use crate::app::tools::placement::{create_translation, find_object_center};
use crate::scene::{ObjectId, Scene};
use egui::{Color32, Pos2, Rect, Ui};
use glam::DVec3;

const ARM_LENGTH_POINTS: f64 = 64.0;
const HANDLE_SIZE: f32 = 20.0;
/// The zero axis is the handle in the middle.
const HANDLES: [(DVec3, Color32, &str); 4] = [
    (DVec3::ZERO, Color32::WHITE, "Move across the view"),
    (DVec3::X, Color32::from_rgb(240, 80, 80), "Move along x"),
    (DVec3::Y, Color32::from_rgb(120, 220, 80), "Move along y"),
    (DVec3::Z, Color32::from_rgb(80, 140, 255), "Move along z"),
];

#[derive(Default)]
pub(super) struct Gizmo {
    /// At the start of the drag: the scene, the object's centre and the pointer.
    drag_start: Option<(Scene, DVec3, Pos2)>,
}

impl Gizmo {
    pub(super) fn show_gizmo(
        &mut self,
        ui: &Ui,
        session: &Session,
        id: ObjectId,
        projection: ScreenProjection,
        output: &mut UiOutput,
    ) {
        let Some(center) = find_object_center(session.get_world(), id, session.open.view.playback.time.seconds) else {
            return;
        };
        let Some(screen_center) = projection.project_point(center) else { return };
        let project_arm = |center: DVec3, axis: DVec3| {
            let length = ARM_LENGTH_POINTS * projection.measure_point_size(center);
            Some((projection.project_point(center + length * axis)? - projection.project_point(center)?, length))
        };
        for (axis, color, label) in HANDLES {
            // An axis that points at the eye cannot be dragged along.
            let Some((arm, _)) =
                project_arm(center, axis).filter(|(arm, _)| axis == DVec3::ZERO || arm.length() > HANDLE_SIZE)
            else {
                continue;
            };
            let tip = screen_center + arm;
            let handle = *output.drag_handles.push_mut(Rect::from_center_size(tip, egui::Vec2::splat(HANDLE_SIZE)));
            let response = ui
                .interact(handle, egui::Id::unique(label), egui::Sense::drag())
                .on_hover_cursor(egui::CursorIcon::Grab);
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, label));
            ui.painter().line_segment([screen_center + 7.0 * arm.normalized(), tip], (2.5, color));
            ui.painter().circle(tip, if response.hovered() { 8.0 } else { 6.0 }, color, (1.0, Color32::BLACK));
            if response.drag_started() {
                self.drag_start = ui
                    .input(|input| input.pointer.press_origin())
                    .map(|pointer| (session.get_scene().clone(), center, pointer));
            }
            let (Some((scene, center, start)), Some(pointer)) = (&self.drag_start, response.interact_pointer_pos())
            else {
                continue;
            };
            let offset = match project_arm(*center, axis).filter(|_| axis != DVec3::ZERO) {
                Some((arm, length)) => axis * length * f64::from((pointer - *start).dot(arm) / arm.length_sq()),
                None => projection.unproject_point(pointer, *center) - projection.unproject_point(*start, *center),
            };
            if response.drag_delta() != egui::Vec2::ZERO
                && let Some(change) =
                    create_translation(scene, &id.to_string(), offset, center.distance(projection.camera.eye))
            {
                output.change_setting(change);
            }
        }
    }
}
