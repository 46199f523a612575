//! How the window looks at a world: its camera, its time and its quality.

use super::camera_controller::CameraController;
use super::quality::{QualityController, QualityLevel};
use crate::geometry::Camera;
use crate::gl::DeviceProfile;
use crate::render::{FrameParameters, Quality};
use crate::scene::{CameraSettings, Override, Scene};
use crate::world::{CameraTrail, SimulationState, SimulationTime, World};
use glam::{DMat4, DVec3, UVec2};

/// In a landscape, a new object is this far ahead of the camera, in metres.
const LANDSCAPE_DISTANCE: f64 = 3.0;

/// The simulation's clock. It carries over to the next project.
#[derive(Clone, Copy)]
pub(crate) struct Playback {
    pub(crate) time: SimulationTime,
    pub(crate) is_paused: bool,
    /// Simulated seconds per real second.
    pub(crate) time_scale: f64,
}

pub(crate) struct View {
    pub(crate) camera_controller: CameraController,
    pub(crate) quality_controller: QualityController,
    /// The size of the window less its docks, in pixels.
    pub(crate) size: UVec2,
    pub(crate) playback: Playback,
    pub(crate) camera_trail: CameraTrail,
    /// The simulation time at which the tour started, while the camera follows it.
    pub(crate) tour_start_seconds: Option<f64>,
}

/// Sets or resets the keys `{prefix}eye` and `{prefix}target`.
pub(crate) fn create_view_overrides(prefix: &str, eye_and_target: Option<[DVec3; 2]>) -> Vec<Override> {
    vec![
        Override::new(format!("{prefix}eye"), eye_and_target.map(|[eye, _]| eye)),
        Override::new(format!("{prefix}target"), eye_and_target.map(|[_, target]| target)),
    ]
}

impl View {
    pub(crate) fn new(world: &World, size: UVec2, playback: Playback, profile: &DeviceProfile) -> Self {
        let mut view = Self {
            camera_controller: CameraController::new(world, size),
            quality_controller: QualityController::from_scene(world.get_scene(), profile),
            size,
            playback,
            camera_trail: CameraTrail::default(),
            tour_start_seconds: world.get_scene().camera.tour.then_some(playback.time.seconds),
        };
        view.set_size(size, world.get_scene());
        view
    }

    pub(crate) fn get_camera(&self) -> Camera {
        self.camera_controller.camera
    }

    pub(crate) fn reset_camera(&mut self, world: &World) {
        self.camera_controller = CameraController::new(world, self.size);
        self.set_size(self.size, world.get_scene());
    }

    /// In a view that is taller than wide, the scene's field of view is the horizontal one, so that docks crop nothing.
    pub(crate) fn set_size(&mut self, size: UVec2, scene: &Scene) {
        self.size = size;
        let fov = scene.camera.fov;
        let half_height = (fov.to_radians() / 2.0).tan() * f64::from(size.y) / f64::from(size.x);
        self.camera_controller.camera.fov = if size.y > size.x { 2.0 * half_height.atan().to_degrees() } else { fov };
    }

    /// Follows a change of settings. The camera moves only if the scene has moved it.
    pub(crate) fn follow_scene(&mut self, previous: &Scene, world: &World, profile: &DeviceProfile) {
        let scene = world.get_scene();
        if Quality::from_scene(scene) != Quality::from_scene(previous) || scene.window != previous.window {
            self.quality_controller = QualityController::from_scene(scene, profile);
        }
        if scene.camera.tour != previous.camera.tour {
            self.tour_start_seconds = scene.camera.tour.then_some(self.playback.time.seconds);
        }
        let get_pose = |camera: &CameraSettings| (camera.eye, camera.target, camera.to_world);
        if get_pose(&scene.camera) != get_pose(&previous.camera) && self.has_moved_from_scene_camera(world) {
            self.reset_camera(world);
        }
        self.set_size(self.size, scene);
    }

    /// Moves the camera by `seconds` of real time. Returns true if that has ended the tour.
    pub(crate) fn move_camera(&mut self, world: &World, seconds: f64) -> bool {
        let previous_camera = self.get_camera();
        self.camera_controller.move_camera(world, seconds);
        let Some(start_seconds) = self.tour_start_seconds else { return false };
        let has_user_input = self.get_camera() != previous_camera;
        let tour_seconds = self.playback.time.seconds - start_seconds;
        if !has_user_input && let Some(camera) = world.compute_tour_camera(tour_seconds) {
            self.camera_controller.camera = camera;
        }
        let repeats = world.get_scene().camera.repeat;
        let has_ended = world.tour.as_ref().is_none_or(|tour| !repeats && tour_seconds >= tour.get_duration());
        self.tour_start_seconds.take_if(|_| has_user_input || has_ended).is_some()
    }

    pub(crate) fn pause_at(&mut self, time: SimulationTime) {
        self.playback.time = time;
        self.playback.is_paused = true;
    }

    /// Returns the distance ahead of the camera at which new objects are put.
    pub(crate) fn get_working_distance(&self) -> f64 {
        self.camera_controller.orbit_distance.unwrap_or(LANDSCAPE_DISTANCE)
    }

    /// Rounds both to about five significant digits of the distance between them.
    pub(crate) fn get_eye_and_target(&self) -> [DVec3; 2] {
        let camera = self.get_camera();
        let distance = self.camera_controller.orbit_distance.unwrap_or(10.0);
        let scale = 10f64.powi(5 - distance.log10().ceil() as i32);
        [camera.eye, camera.eye + distance * camera.get_forward()].map(|point| (point * scale).round() / scale)
    }

    fn has_moved_from_scene_camera(&self, world: &World) -> bool {
        let camera = self.get_camera();
        let scene_camera = world.compute_camera(f64::from(self.size.x) / f64::from(self.size.y));
        let [eye, target] = self.get_eye_and_target();
        camera.eye.distance(scene_camera.eye) > 1e-4 * eye.distance(target)
            || camera.get_forward().distance(scene_camera.get_forward()) > 1e-4
    }

    /// Returns the changes that save this view in the form that the scene uses, or none if the scene has it already.
    pub(crate) fn create_camera_changes(&self, world: &World) -> Vec<Override> {
        if !self.has_moved_from_scene_camera(world) || self.tour_start_seconds.is_some() {
            return Vec::new();
        }
        let [eye, target] = self.get_eye_and_target();
        if world.get_scene().camera.to_world.is_none() {
            return create_view_overrides("camera.", Some([eye, target]));
        }
        let rotation = DMat4::from_quat(self.get_camera().orientation);
        let mut matrix = rotation.to_cols_array().map(|value| (value * 1e6).round() / 1e6 + 0.0);
        matrix[12..15].copy_from_slice(&eye.to_array());
        vec![Override::new("camera.to_world", matrix)]
    }

    fn build_frame(&self, world: &World, level: QualityLevel) -> FrameParameters {
        let size = (self.size.as_dvec2() * level.resolution_scale).ceil().as_uvec2().max(UVec2::ONE);
        let simulation = SimulationState { time: self.playback.time, camera_trail: Some(self.camera_trail.clone()) };
        FrameParameters {
            quality: level.quality,
            ..FrameParameters::from_camera(world, self.get_camera(), size, simulation)
        }
    }

    /// Returns the frame at the quality that maintains the frame rate.
    pub(crate) fn build_adaptive_frame(&self, world: &World) -> FrameParameters {
        self.build_frame(world, self.quality_controller.get_level())
    }

    pub(crate) fn build_full_quality_frame(&self, world: &World) -> FrameParameters {
        self.build_frame(world, QualityLevel { quality: Quality::from_scene(world.get_scene()), resolution_scale: 1.0 })
    }
}
