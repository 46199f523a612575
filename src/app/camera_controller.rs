//! Moves the camera: it flies through a landscape, and orbits a model.

use crate::geometry::{Camera, smoothstep};
use crate::world::World;
use glam::{DQuat, DVec2, DVec3, EulerRot, UVec2, Vec3Swizzles};
use std::collections::HashSet;
use std::f64::consts::{FRAC_PI_2, PI};
use std::ops::Range;
use winit::keyboard::KeyCode;

const METRES_PER_SECOND: f64 = 3.0;
const SHIFT_SPEED_FACTOR: f64 = 8.0;
const ZOOM_PER_NOTCH: f64 = 0.87;
const RADIANS_PER_SECOND: f64 = 1.3;
const ORBIT_DISTANCE_RANGE: Range<f64> = 1e-9..1e12;
/// Over this range of altitude in metres, the camera changes from following the terrain to flying level.
const TERRAIN_FOLLOWING_FADE: Range<f64> = 4.0..30.0;
/// The maximum integration step, so that the path does not depend on the frame rate.
const MAX_STEP_SECONDS: f64 = 0.005;

pub(crate) struct CameraController {
    pub(crate) camera: Camera,
    /// The distance to the pivot, which is straight ahead. `None` in a landscape.
    pub(crate) orbit_distance: Option<f64>,
    held_keys: HashSet<KeyCode>,
    /// Pressed since the last frame, so that a press shorter than a frame has an effect.
    new_keys: HashSet<KeyCode>,
}

impl CameraController {
    /// Starts at the scene's camera for a window of `size`.
    pub(crate) fn new(world: &World, size: UVec2) -> Self {
        let camera = world.compute_camera(f64::from(size.x) / f64::from(size.y));
        let orbit_distance = world.find_orbit_pivot().map(|pivot| {
            (pivot - camera.eye).dot(camera.get_forward()).max(0.05 * world.compute_rest_bounds().get_diagonal())
        });
        Self { camera, orbit_distance, held_keys: HashSet::new(), new_keys: HashSet::new() }
    }

    pub(crate) fn set_key_state(&mut self, key: KeyCode, is_pressed: bool) {
        if !is_pressed {
            self.held_keys.remove(&key);
        } else if self.held_keys.insert(key) {
            self.new_keys.insert(key);
        }
    }

    /// Call when focus is lost, because the release events go to another window.
    pub(crate) fn release_keys(&mut self) {
        self.held_keys.clear();
        self.new_keys.clear();
    }

    /// Rotates right by `angles.x` and down by `angles.y`, in radians.
    fn rotate_camera(&mut self, angles: DVec2) {
        if angles != DVec2::ZERO {
            let previous_forward = self.camera.get_forward();
            let pitch = (previous_forward.y.clamp(-1.0, 1.0).asin() - angles.y).clamp(-FRAC_PI_2, FRAC_PI_2);
            self.camera.orientation = DQuat::from_euler(EulerRot::YXZ, self.get_yaw() - angles.x, pitch, 0.0);
            self.camera.eye += self.orbit_distance.unwrap_or(0.0) * (previous_forward - self.camera.get_forward());
        }
    }

    /// `delta` is in window heights. One rotates a model by 180°, and a landscape by the field of view.
    pub(crate) fn apply_drag(&mut self, delta: DVec2) {
        self.rotate_camera(
            delta * if self.orbit_distance.is_some() { PI } else { 2.0 * self.camera.get_tan_half_fov() },
        );
    }

    /// Moves forward by `notches` of the mouse wheel.
    pub(crate) fn apply_zoom(&mut self, notches: f64) {
        let mut step = notches;
        if let Some(distance) = &mut self.orbit_distance {
            let zoomed =
                (*distance * ZOOM_PER_NOTCH.powf(notches)).clamp(ORBIT_DISTANCE_RANGE.start, ORBIT_DISTANCE_RANGE.end);
            step = std::mem::replace(distance, zoomed) - zoomed;
        }
        self.camera.eye += step * self.camera.get_forward();
    }

    /// Uses the camera's right vector, which stays horizontal when the camera looks straight down.
    fn get_yaw(&self) -> f64 {
        let right = self.camera.orientation * DVec3::X;
        (-right.z).atan2(right.x)
    }

    /// Applies the pressed keys for `seconds`.
    pub(crate) fn move_camera(&mut self, world: &World, seconds: f64) {
        use KeyCode::*;
        let is_pressed = |key| self.held_keys.contains(&key) || self.new_keys.contains(&key);
        let read_axis = |negative, positive| f64::from(i8::from(is_pressed(positive)) - i8::from(is_pressed(negative)));
        let angular_velocity =
            RADIANS_PER_SECOND * DVec2::new(read_axis(ArrowLeft, ArrowRight), read_axis(ArrowUp, ArrowDown));
        let speed_factor = if is_pressed(ShiftLeft) || is_pressed(ShiftRight) { SHIFT_SPEED_FACTOR } else { 1.0 };
        let speed = speed_factor * self.orbit_distance.map_or(METRES_PER_SECOND, |distance| distance / 2.0);
        let velocity =
            speed * DVec3::new(read_axis(KeyA, KeyD), read_axis(KeyQ, KeyE), read_axis(KeyW, KeyS)).normalize_or_zero();
        self.new_keys.clear();

        let step_count = (seconds / MAX_STEP_SECONDS).ceil();
        for _ in 0..step_count as u32 {
            self.rotate_camera(angular_velocity * seconds / step_count);
            let start = self.camera.eye;
            let mut end = start + DQuat::from_rotation_y(self.get_yaw()) * velocity * seconds / step_count;
            let [start_height, end_height] = [start, end].map(|eye| world.terrain.sample_height(eye.xz()));
            let level_weight =
                smoothstep(TERRAIN_FOLLOWING_FADE.start, TERRAIN_FOLLOWING_FADE.end, start.y - start_height);
            end.y += (end_height - start_height) * (1.0 - level_weight);
            self.camera.eye = world.clamp_above_ground(end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::SceneFile;

    /// Holds `keys` for three seconds.
    fn simulate_keys(world: &World, keys: &[KeyCode], frame_count: u32) -> Camera {
        let mut controller = CameraController::new(world, UVec2::ONE);
        for &key in keys {
            controller.set_key_state(key, true);
        }
        for _ in 0..frame_count {
            controller.move_camera(world, 3.0 / f64::from(frame_count));
        }
        controller.camera
    }

    fn open_meadow() -> World {
        World::open(&SceneFile::open("meadow".as_ref()).unwrap(), &[]).unwrap()
    }

    #[test]
    fn path_is_independent_of_frame_rate() {
        let world = open_meadow();
        let [slow, fast] =
            [15, 720].map(|frame_count| simulate_keys(&world, &[KeyCode::KeyW, KeyCode::ArrowLeft], frame_count));
        assert!(slow.eye.distance(world.compute_camera(1.0).eye) > 3.0);
        assert!(slow.eye.distance(fast.eye) < 0.01 && slow.get_forward().distance(fast.get_forward()) < 1e-6);
    }

    #[test]
    fn descent_stops_above_the_ground() {
        let world = open_meadow().with_overrides(&[crate::scene::Override::from_reset("water")]).unwrap();
        let eye = simulate_keys(&world, &[KeyCode::KeyW, KeyCode::KeyQ, KeyCode::ShiftLeft], 30).eye;
        assert!((0.05..0.2).contains(&(eye.y - world.terrain.sample_height(eye.xz()))));
    }
}
