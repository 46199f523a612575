//! The cameras that a scene defines.

use super::World;
use crate::geometry::{Camera, CurveStyle, Lens, iter_spans};
use glam::{DMat3, DMat4, DVec2, DVec3, Vec3Swizzles};

/// The fraction of the image's width or height that framed objects may fill.
const FRAMING_FRACTION: f64 = 0.88;
/// In metres above the terrain.
const DEFAULT_EYE_HEIGHT: f64 = 1.6;
const MIN_EYE_HEIGHT: f64 = 0.1;
const DEFAULT_TARGET_OFFSET: DVec3 = DVec3::new(0.0, -1.0, -4.0);
/// The number of spans per curve that framing samples.
const MAX_FRAMING_SPANS: usize = 5000;

impl World {
    /// Returns the scene's camera. `aspect_ratio` matters only if the camera frames the objects automatically.
    pub fn compute_camera(&self, aspect_ratio: f64) -> Camera {
        let settings = &self.scene.camera;
        let mut camera = match (&settings.to_world, settings.eye, self.find_orbit_pivot()) {
            (Some(matrix), ..) => Camera::from_matrix(DMat4::from_cols_array(matrix), settings.fov),
            (_, None, Some(pivot)) => self.frame_objects(pivot, aspect_ratio),
            (_, eye, pivot) => {
                let eye = eye.unwrap_or(DVec3::Y * (DEFAULT_EYE_HEIGHT + self.terrain.sample_height(DVec2::ZERO)));
                Camera::look_at(eye, settings.target.or(pivot).unwrap_or(eye + DEFAULT_TARGET_OFFSET), settings.fov)
            }
        };
        // An eye under the terrain goes to standing height, because grass would fill the view from the minimum height.
        let ground_height = self.terrain.sample_height(camera.eye.xz());
        if self.scene.terrain.is_some() && camera.eye.y < ground_height {
            camera.eye.y = ground_height + DEFAULT_EYE_HEIGHT;
        }
        Camera { eye: self.clamp_above_ground(camera.eye), ..camera }
    }

    /// Returns the scene's lens. An orbiting `camera` stays focused on its pivot.
    pub fn compute_lens(&self, camera: &Camera) -> Lens {
        let settings = &self.scene.camera;
        let find_target_distance = || match (self.find_orbit_pivot(), settings.target) {
            (Some(pivot), _) => pivot.distance(camera.eye),
            (None, Some(target)) => target.distance(self.compute_camera(1.0).eye),
            (None, None) => DEFAULT_TARGET_OFFSET.length(),
        };
        Lens {
            radius: settings.aperture / 2.0,
            focus_distance: settings.focus.unwrap_or_else(find_target_distance).max(1e-9),
        }
    }

    /// Returns the tour's camera at a time, or `None` if the scene has no tour.
    pub(crate) fn compute_tour_camera(&self, seconds: f64) -> Option<Camera> {
        let camera = self.tour.as_ref()?.compute_camera(seconds);
        Some(Camera { eye: self.clamp_above_ground(camera.eye), ..camera })
    }

    /// Returns the camera for culling and LOD, if the scene sets `camera.frozen_eye`.
    pub(crate) fn get_frozen_camera(&self) -> Option<Camera> {
        let settings = &self.scene.camera;
        let eye = settings.frozen_eye?;
        Some(Camera::look_at(eye, settings.frozen_target.unwrap_or(eye + DEFAULT_TARGET_OFFSET), settings.fov))
    }

    /// Returns the point that the camera orbits, or `None` in a landscape, where it flies.
    pub fn find_orbit_pivot(&self) -> Option<DVec3> {
        let bounds = self.compute_rest_bounds();
        let is_orbited = !self.scene.is_landscape() && !bounds.is_empty();
        is_orbited.then(|| self.scene.camera.target.unwrap_or(bounds.get_center()))
    }

    /// Raises `eye` to the minimum height above the terrain and the water.
    pub(crate) fn clamp_above_ground(&self, eye: DVec3) -> DVec3 {
        if self.scene.terrain.is_none() {
            return eye;
        }
        let surface_height = self.terrain.sample_height(eye.xz()).max(self.scene.get_water_level().unwrap_or(f64::MIN));
        eye.with_y(eye.y.max(surface_height + MIN_EYE_HEIGHT))
    }

    /// Calls `visit_sphere` with the centres and radii of spheres that together approximate the objects.
    fn visit_bounding_spheres(&self, mut visit_sphere: impl FnMut(DVec3, f64)) {
        for curve in self.curves.iter().filter(|curve| !curve.is_scattered()) {
            let radius = if curve.style == CurveStyle::Line { 0.0 } else { curve.max_width / 2.0 };
            let stride = 1 + curve.chains.count_spans() / MAX_FRAMING_SPANS;
            for span in curve.chains.iter_chains().flat_map(iter_spans).step_by(stride) {
                for step in 0..=6u8 {
                    let point = span.to_path().evaluate_point(f32::from(step) / 6.0);
                    visit_sphere(curve.chains.origin + point.as_dvec3(), radius);
                }
            }
        }
        for corner in self.plain_objects.iter().flat_map(|object| object.get_bounds().get_corners()) {
            visit_sphere(corner, 0.0);
        }
        let radius = self.get_mesh_grass_radius();
        for solid in self.solids.iter() {
            let world_from_mesh = solid.compute_world_from_mesh(0.0);
            for vertex in &solid.mesh.vertices {
                visit_sphere(world_from_mesh.transform_point3(vertex.position.as_dvec3()), radius);
            }
        }
    }

    /// Views the objects from the front, slightly right and above. Flat objects are viewed along their thin axis.
    fn frame_objects(&self, target: DVec3, aspect_ratio: f64) -> Camera {
        let size = self.compute_rest_bounds().get_size();
        let to_eye = match <[bool; 3]>::from(size.cmplt(DVec3::splat(0.1 * size.max_element()))) {
            [_, _, true] => DVec3::Z,
            [_, true, _] => DVec3::new(0.0, 1.5, 1.0),
            [true, _, _] => DVec3::X,
            _ => DVec3::new(0.3, 0.2, 1.0),
        };
        let camera = Camera::look_at(to_eye, DVec3::ZERO, self.scene.camera.fov);
        let view_from_world = DMat3::from_quat(camera.orientation.inverse());
        let slope = FRAMING_FRACTION * camera.get_tan_half_fov();
        let mut distance: f64 = 0.0;
        self.visit_bounding_spheres(|center, radius| {
            let point = view_from_world * (center - target);
            let half_height = ((point.x.abs() + radius) / aspect_ratio).max(point.y.abs() + radius);
            distance = distance.max(point.z + half_height / slope);
        });
        Camera { eye: target + to_eye.normalize() * if distance > 0.0 { distance } else { 1.0 }, ..camera }
    }
}
