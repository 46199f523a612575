//! Converts between world space and egui's points.

use crate::app::session::Session;
use crate::geometry::Camera;
use egui::{Pos2, Rect};
use glam::{DVec2, DVec3, UVec2};

/// A point further outside the window is not drawn, in egui's points.
const MAX_SCREEN_COORDINATE: f64 = 1e5;

#[derive(Clone, Copy)]
pub(super) struct ScreenProjection {
    pub(super) camera: Camera,
    /// The view, in points.
    rect: Rect,
    size: UVec2,
}

impl ScreenProjection {
    pub(super) fn new(session: &Session, rect: Rect) -> Self {
        Self {
            camera: session.open.view.camera_controller.camera,
            rect,
            size: UVec2::new(rect.width() as u32, rect.height() as u32).max(UVec2::ONE),
        }
    }

    pub(super) fn project_point(self, point: DVec3) -> Option<Pos2> {
        let position = self.camera.project_point(point, self.size)?;
        (position.abs().max_element() < MAX_SCREEN_COORDINATE)
            .then_some(self.rect.min + egui::vec2(position.x as f32, position.y as f32))
    }

    /// Returns the point under `position` that has the same view depth as `reference`.
    pub(super) fn unproject_point(self, position: Pos2, reference: DVec3) -> DVec3 {
        let forward = self.camera.get_forward();
        let position_px = DVec2::new((position.x - self.rect.min.x).into(), (position.y - self.rect.min.y).into());
        let direction = self.camera.unproject_pixel(position_px, self.size);
        self.camera.eye + direction * (reference - self.camera.eye).dot(forward) / direction.dot(forward)
    }

    /// Returns the length in the world that covers one of egui's points at `position`.
    pub(super) fn measure_point_size(self, position: DVec3) -> f64 {
        position.distance(self.camera.eye) / self.camera.get_focal_length_px(self.size.y)
    }
}
