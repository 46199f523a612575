//! The parameters of one frame, and the cameras and local space that follow from them.

use crate::geometry::{Bounds, Camera, Frustum};
use crate::scene::Scene;
use crate::world::{HORIZON_DISTANCE, LodMode, LodView, SimulationState, SimulationTime, World};
use glam::{DMat4, DVec3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};

/// The origin of local space is a multiple of this, in metres.
const ORIGIN_STEP: f64 = 16.0;

/// The settings that the window may lower to maintain its frame rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    /// MSAA samples per pixel.
    pub(crate) sample_count: u32,
    pub(crate) has_shadows: bool,
    /// See [`Scene::has_optional_effects`].
    pub(crate) has_effects: bool,
    /// See [`LodView::scale`].
    pub lod_scale: f64,
}

impl Quality {
    pub(crate) fn from_scene(scene @ Scene { render, .. }: &Scene) -> Self {
        Self {
            sample_count: render.samples,
            has_shadows: render.shadows,
            has_effects: scene.has_optional_effects(),
            lod_scale: render.detail,
        }
    }
}

/// What the pixels of a frame hold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ImageOutput {
    /// Whether the tone curve is omitted.
    pub(crate) is_linear: bool,
    /// Whether the sky and the background are transparent.
    pub(crate) has_alpha: bool,
}

/// The inputs of a frame, other than the world and the shaders.
#[derive(Clone, Debug)]
pub struct FrameParameters {
    /// The camera that projects.
    pub camera: Camera,
    /// The camera that culls and selects the level of detail. It differs from `camera` only if it is frozen.
    pub detail_camera: Camera,
    /// In pixels.
    pub size: UVec2,
    pub(crate) simulation: SimulationState,
    /// The scene's, unless the window has lowered it.
    pub quality: Quality,
    pub(crate) lod_mode: LodMode,
    /// Whether the reference of the scene's exercise is drawn too.
    pub(crate) shows_reference: bool,
    pub(crate) output: ImageOutput,
    /// The index of a solid that is omitted, because the frame is the view from inside it.
    pub(crate) hidden_solid: Option<usize>,
}

impl FrameParameters {
    /// Returns the frame that the scene defines at `seconds` after its start.
    pub fn from_time(world: &World, size: UVec2, seconds: f64) -> Self {
        let tour_camera = world.compute_tour_camera(seconds).filter(|_| world.get_scene().camera.tour);
        let camera = tour_camera.unwrap_or_else(|| world.compute_camera(f64::from(size.x) / f64::from(size.y)));
        let time = world.advance_time(SimulationTime::default(), seconds);
        Self::from_camera(world, camera, size, SimulationState { time, camera_trail: None })
    }

    pub(crate) fn from_camera(world: &World, camera: Camera, size: UVec2, simulation: SimulationState) -> Self {
        Self {
            camera,
            detail_camera: world.get_frozen_camera().unwrap_or(camera),
            size,
            simulation,
            quality: Quality::from_scene(world.get_scene()),
            lod_mode: LodMode::ScreenSpace,
            shows_reference: false,
            output: ImageOutput::default(),
            hidden_solid: None,
        }
    }

    /// Returns the world position of the origin of *local space*, in which the shaders work. It stays near the
    /// camera, so that f32 coordinates keep their precision far from the world's origin.
    pub fn get_local_origin(&self) -> DVec3 {
        ((self.detail_camera.eye / ORIGIN_STEP).round() * ORIGIN_STEP).with_y(0.0)
    }

    pub(crate) fn to_local_point(&self, world_point: DVec3) -> Vec3 {
        (world_point - self.get_local_origin()).as_vec3()
    }

    /// Converts a matrix that takes world positions to one that takes local positions.
    pub(crate) fn to_local_matrix(&self, from_world: DMat4) -> Mat4 {
        (from_world * DMat4::from_translation(self.get_local_origin())).as_mat4()
    }

    pub(crate) fn get_aspect_ratio(&self) -> f64 {
        f64::from(self.size.x) / f64::from(self.size.y)
    }

    pub(crate) fn get_lod_view(&self) -> LodView {
        LodView {
            mode: self.lod_mode,
            eye: self.detail_camera.eye,
            focal_length_px: self.detail_camera.get_focal_length_px(self.size.y),
            scale: self.quality.lod_scale,
        }
    }

    /// Returns `camera`'s view-projection matrix. The near plane is as far as the scene allows, for depth precision.
    pub fn compute_clip_from_world(&self, camera: &Camera, world: &World) -> DMat4 {
        // A plain shader's output may move, so it gets a margin.
        let plain_bounds = Some(world.compute_plain_bounds()).filter(|bounds| !bounds.is_empty());
        let objects = plain_bounds
            .into_iter()
            .map(|bounds| bounds.add_margin(2.0 * bounds.get_diagonal()))
            .fold(world.compute_swept_bounds(), Bounds::union);
        let mut near = f64::INFINITY;
        let mut far = 0.0;
        if world.get_scene().is_landscape()
            || objects.is_empty()
            || world.curves.iter().any(|curve| curve.is_scattered())
        {
            let canopy_height = world.get_max_plant_height().unwrap_or(0.0);
            let altitude = (camera.eye.y - world.terrain.sample_height(camera.eye.xz())).abs();
            near = (0.1 * (altitude - canopy_height)).max(0.02);
            far = 2.0 * (HORIZON_DISTANCE + altitude);
        }
        if !objects.is_empty() {
            let max_distance = (objects.get_center().distance(camera.eye) + objects.get_diagonal()).max(1e-9);
            near = near.min((0.2 * objects.measure_distance(camera.eye)).max(5e-4 * max_distance));
            far = far.max(2.0 * max_distance);
        }
        camera.compute_clip_from_world(self.get_aspect_ratio(), near, far)
    }

    /// Returns the scale and the offset that convert a value in `camera`'s depth buffer to the reciprocal of its depth.
    pub(crate) fn compute_depth_transform(&self, camera: &Camera, world: &World) -> Vec2 {
        let view_from_clip = camera.compute_view_from_world() * self.compute_clip_from_world(camera, world).inverse();
        Vec2::new(2.0 * view_from_clip.z_axis.w as f32, (view_from_clip.w_axis.w - view_from_clip.z_axis.w) as f32)
    }

    /// Returns the view frustum of `detail_camera`.
    pub fn compute_lod_frustum(&self, world: &World) -> Frustum {
        Frustum::new(self.compute_clip_from_world(&self.detail_camera, world))
    }
}
