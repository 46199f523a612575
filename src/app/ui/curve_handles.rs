//! The handles that move, add and remove the points of the selected curve.

use super::output::UiOutput;
use super::projection::ScreenProjection;
use super::theme::ACCENT_COLOR;
use crate::app::action::Action;
use crate::app::session::Session;
use crate::app::tools::curve::EditablePoints;
use crate::scene::ObjectId;
use egui::{Color32, Rect, Response, Ui};
use glam::DVec3;

const HANDLE_SIZE: f32 = 18.0;
/// More points than this would cover the view with handles.
const MAX_POINT_COUNT: usize = 400;

pub(super) fn show_curve_handles(
    ui: &Ui,
    session: &Session,
    id: ObjectId,
    projection: ScreenProjection,
    output: &mut UiOutput,
) {
    let ObjectId::Curve(curve_index) = id else { return };
    let path = &id.to_string();
    let curve = session.get_scene().curves.get(curve_index);
    let Some((curve, mut editable)) =
        curve.filter(|curve| curve.scatter.is_none()).and_then(|curve| Some((curve, EditablePoints::new(curve)?)))
    else {
        return;
    };
    let (points, stride) = (editable.points.clone(), editable.stride);
    let world_from_object = curve.transform.compute_world_from_object();
    let project_point = |point: DVec3| projection.project_point(world_from_object.transform_point3(point));
    let mut add_handle = |point: DVec3, label: String| -> Option<Response> {
        let rect = Rect::from_center_size(project_point(point)?, egui::Vec2::splat(HANDLE_SIZE));
        let response =
            ui.interact(*output.drag_handles.push_mut(rect), egui::Id::unique(&label), egui::Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &label));
        Some(response)
    };
    for start in (0..points.len().min(MAX_POINT_COUNT)).step_by(stride) {
        let Some(response) = EditablePoints::new(curve)
            .and_then(|original| original.split_span(start))
            .and_then(|inner| add_handle(inner[inner.len() / 2], format!("Add a point after {start}")))
        else {
            continue;
        };
        ui.painter().circle_filled(response.rect.center(), 6.0, Color32::from_black_alpha(150));
        ui.painter().text(
            response.rect.center(),
            egui::Align2::CENTER_CENTER,
            "+",
            egui::FontId::monospace(13.0),
            Color32::WHITE,
        );
        if response.on_hover_text("Click to add a point").clicked() {
            editable.insert_knot(start);
        }
    }
    for (index, &point) in points.iter().enumerate().take(MAX_POINT_COUNT) {
        let Some(response) = add_handle(point, format!("Point {index}")) else { continue };
        let (center, width) = (response.rect.center(), if response.hovered() { 3.0 } else { 1.5 });
        if index.is_multiple_of(stride) {
            ui.painter().circle_stroke(center, 7.0, (width, ACCENT_COLOR));
        } else if let Some(knot) = project_point(points[(index + 1) / stride * stride % points.len()]) {
            ui.painter().line_segment([knot, center], (1.0, ACCENT_COLOR));
            ui.painter().circle_filled(center, 2.5 + width, ACCENT_COLOR);
        }
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.drag_delta() != egui::Vec2::ZERO) {
            let moved = projection.unproject_point(pointer, world_from_object.transform_point3(point));
            editable.move_point(index, world_from_object.inverse().transform_point3(moved));
        } else if response.on_hover_text("Drag to move it. Right-click to remove it").secondary_clicked() {
            editable.remove_point(index);
        }
    }
    if editable.points != points {
        let distance =
            world_from_object.transform_point3(points[0]).distance(projection.camera.eye) / curve.transform.scale;
        output.actions.push(Action::ChangeSettings(editable.list_changes(path, curve, distance)));
    }
}
