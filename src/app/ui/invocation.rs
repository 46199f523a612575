//! Draws the selected invocation and its watches over the image.

use super::projection::ScreenProjection;
use super::theme::ACCENT_COLOR;
use crate::app::jobs::inspection::{Inspection, WatchResult};
use crate::capture::{CapturedVertex, InvocationReport};
use crate::scene::{CoordinateSpace, WatchDisplay};
use egui::{Color32, Painter};
use glam::{DVec3, DVec4, Vec3};

pub(super) const CONTROL_POINT_COLOR: Color32 = Color32::from_rgb(255, 90, 200);
const NORMAL_COLOR: Color32 = Color32::from_rgb(90, 200, 255);
const NORMAL_LENGTH_POINTS: f64 = 22.0;
const WATCH_COLORS: [Color32; 3] =
    [Color32::from_rgb(255, 140, 60), Color32::from_rgb(120, 255, 190), Color32::from_rgb(190, 160, 255)];

pub(super) fn get_watch_color(index: usize) -> Color32 {
    WATCH_COLORS[index % WATCH_COLORS.len()]
}

/// Paints the output primitives, the vertex normals, the control polygon and the watches.
pub(super) fn paint_invocation(painter: &Painter, inspection: &Inspection, projection: ScreenProjection) {
    let Inspection { report: Some(report), visible_vertex_count, watches, .. } = inspection else { return };
    let calls = &report.emit_calls[..visible_vertex_count.unwrap_or(usize::MAX).min(report.emit_calls.len())];
    let project_point = |position: Vec3| projection.project_point(report.origin + position.as_dvec3());
    let paint_line = |start: Vec3, end: Vec3, stroke: (f32, Color32)| {
        if let (Some(start), Some(end)) = (project_point(start), project_point(end)) {
            painter.line_segment([start, end], stroke);
        }
    };
    let paint_point = |position: Vec3, radius, color| {
        if let Some(center) = project_point(position) {
            painter.circle_filled(center, radius, color);
        }
    };

    let is_visible = |vertex: &CapturedVertex| {
        visible_vertex_count.is_none() || calls.iter().any(|call| call.position.abs_diff_eq(vertex.position, 1e-4))
    };
    let primitives = report.output_vertices.chunks(report.output_primitive.get_vertex_count());
    for vertices in primitives.filter(|vertices| vertices.iter().all(is_visible)) {
        for (start, end) in vertices.iter().zip(vertices.iter().cycle().skip(1)) {
            paint_line(start.position, end.position, (1.0, Color32::WHITE));
        }
    }
    for call in calls {
        let length = NORMAL_LENGTH_POINTS * projection.measure_point_size(report.origin + call.position.as_dvec3());
        paint_line(call.position, call.position + length as f32 * call.normal.normalize_or_zero(), (1.0, NORMAL_COLOR));
        paint_point(call.position, 2.0, Color32::WHITE);
    }
    if visible_vertex_count.is_some()
        && let Some(latest) = calls.last()
    {
        paint_point(latest.position, 5.0, ACCENT_COLOR);
    }
    // Each group of four is the control polygon of one cubic.
    for &[start, end] in report.control_points.as_chunks::<4>().0.iter().flat_map(|points| points.array_windows()) {
        paint_line(start, end, (1.5, CONTROL_POINT_COLOR));
    }
    for &point in report.control_points.iter().chain(&report.inputs) {
        paint_point(point, 4.0, CONTROL_POINT_COLOR);
    }
    for (index, watch) in watches.iter().enumerate() {
        paint_watch(painter, report, watch, get_watch_color(index), projection);
    }
}

/// With as many arrows as vertices, or a divisor of that, each starts at its own vertices. Otherwise all start at the input.
fn paint_watch(
    painter: &Painter,
    report: &InvocationReport,
    watch: &WatchResult,
    color: Color32,
    projection: ScreenProjection,
) {
    let Ok(log) = &watch.log else { return };
    let default_space = Some(report.spaces.input_space)
        .filter(|&space| space != CoordinateSpace::Clip || report.spaces.is_screen_space);
    let world_from_space =
        report.spaces.compute_world_from(watch.settings.space.or(default_space).unwrap_or(CoordinateSpace::World));
    let vertices = Vec::from_iter(report.emit_calls.iter().map(|call| call.position));
    for (index, value) in log.values.iter().enumerate() {
        let floats @ [_, _, ..] = value.get_floats() else { continue };
        let vector = DVec4::from(std::array::from_fn(|axis| {
            floats.get(axis).map_or(f64::from(axis == 3), |&number| number.into())
        }));
        let group_size = vertices.len() / log.values.len();
        let is_grouped = group_size > 0 && vertices.len().is_multiple_of(log.values.len());
        let group = if is_grouped { &vertices[index * group_size..][..group_size] } else { &report.inputs };
        let start =
            report.origin + group.iter().map(|position| position.as_dvec3()).sum::<DVec3>() / group.len() as f64;
        let to_world = |point: DVec4| (world_from_space * point).truncate() / (world_from_space * point).w;
        match watch.settings.show {
            WatchDisplay::Point if let Some(center) = projection.project_point(to_world(vector)) => {
                _ = painter.circle(center, 4.5, color, (1.0, Color32::BLACK))
            }
            WatchDisplay::Arrow => {
                let end = to_world((world_from_space.inverse().project_point3(start) + vector.truncate()).extend(1.0));
                if let (Some(start), Some(end)) = (projection.project_point(start), projection.project_point(end)) {
                    painter.line_segment([start, end], (2.0, color));
                    let head = (end - start).normalized() * (end - start).length().min(32.0);
                    painter.arrow(end - head, head, (2.0, color));
                }
            }
            _ => {}
        }
    }
}
