//! Fits the sun's shadow maps. In a field, the main map covers the view near the eye and a far map covers the objects or the trees.
//! Otherwise the main map covers the objects.

use super::{CullingVolume, FrameParameters, uniforms};
use crate::geometry::{CurveStyle, Frustum, UNBOUNDED_DISTANCE};
use crate::gl::{ShadowMap, Texture, UniformSet};
use crate::world::World;
use glam::dcamera::rh::{proj::opengl::orthographic, view::look_to_mat4};
use glam::{DMat4, DVec3};
use std::rc::Rc;

/// The shadow distance is the larger of these multiples of the grass's height and of the tallest plant's.
const DISTANCE_IN_GRASS_HEIGHTS: f64 = 14.0;
const DISTANCE_IN_PLANT_HEIGHTS: f64 = 8.0;
/// With trees, the far map covers a sphere of this radius ahead of the eye, in metres.
const TREE_MAP_RADIUS: f64 = 170.0;
const HIGH_RESOLUTION: u32 = 2048;
const LOW_RESOLUTION: u32 = 1024;
/// A view with a shorter scaled focal length gets the low resolution.
const HIGH_RESOLUTION_FOCAL_LENGTH_PX: f64 = 800.0;
/// The opacity of shadows in grass, whose leaves transmit and scatter light.
const GRASS_SHADOW_CONTRAST: f32 = 0.8;

/// Lines cast no shadows, and a single self-shadowed curve needs no map.
pub(crate) fn needs_shadow_map(world: &World) -> bool {
    let casters: Vec<_> = world.curves.iter().filter(|curve| curve.style != CurveStyle::Line).collect();
    let do_curves_need_map = casters.len() > 1 || casters.iter().any(|curve| !curve.is_self_shadowed);
    world.get_scene().is_landscape()
        || world.solids.iter().any(|solid| !solid.submeshes.is_empty())
        || do_curves_need_map
}

pub(crate) fn needs_far_shadow_map(world: &World) -> bool {
    !world.get_scene().trees.is_empty() || does_main_map_follow_eye(world) && !world.compute_swept_bounds().is_empty()
}

fn does_main_map_follow_eye(world: &World) -> bool {
    world.iter_ground_layers().next().is_some()
        || !world.get_scene().trees.is_empty()
        || world.compute_swept_bounds().is_empty()
}

/// The orthographic projection of one shadow map.
pub(crate) struct ShadowCamera {
    clip_from_world: DMat4,
    /// The map's side in texels.
    pub(crate) resolution: u32,
    /// In metres.
    texel_size: f64,
    /// The casters to draw.
    pub(crate) culling: CullingVolume,
    /// The distance from the eye at which shadows have faded to the average shade.
    fade_distance: f64,
    contrast: f32,
    is_far_map: bool,
}

impl ShadowCamera {
    /// Returns the main map's camera, followed by the far map's if there is one.
    pub(crate) fn list_cameras(world: &World, frame: &FrameParameters) -> Vec<Self> {
        if !does_main_map_follow_eye(world) {
            return vec![Self::fit_objects(world, HIGH_RESOLUTION)];
        }
        let mut cameras = vec![Self::fit_view(world, frame)];
        if needs_far_shadow_map(world) {
            let mut far_camera = if world.get_scene().trees.is_empty() {
                Self::fit_objects(world, cameras[0].resolution / 2)
            } else {
                let camera = &frame.detail_camera;
                let center = camera.eye + 0.75 * TREE_MAP_RADIUS * camera.get_forward().with_y(0.0);
                Self::fit_sphere(
                    world,
                    center.with_y(world.terrain.sample_height(glam::DVec2::new(center.x, center.z))),
                    TREE_MAP_RADIUS,
                    cameras[0].resolution,
                )
            };
            far_camera.is_far_map = true;
            far_camera.culling.grass_frustum = None;
            far_camera.culling.max_distance = 0.0;
            cameras.push(far_camera);
        }
        cameras
    }

    /// Fits the bounding sphere of the view frustum up to the shadow distance. Its size is independent of the view
    /// direction, so the texel size is stable.
    fn fit_view(world: &World, frame: &FrameParameters) -> Self {
        let camera = &frame.detail_camera;
        let grass = world.get_scene().grass.as_ref();
        let plant_height = world.get_max_plant_height().unwrap_or(1.0);
        let grass_height = grass.map_or(1.0, |grass| grass.height[1]);
        let distance = (DISTANCE_IN_GRASS_HEIGHTS * grass_height).max(DISTANCE_IN_PLANT_HEIGHTS * plant_height);
        let half_diagonal_fov = (camera.get_tan_half_fov() * frame.get_aspect_ratio().hypot(1.0)).atan();
        let [cos, sin] = [half_diagonal_fov.cos(), half_diagonal_fov.sin()];
        let center_distance = distance * if cos > sin { 0.5 / cos } else { cos };
        let center = camera.eye + camera.get_forward() * center_distance;

        let view = frame.get_lod_view();
        let is_detailed = view.scale * view.focal_length_px > HIGH_RESOLUTION_FOCAL_LENGTH_PX;
        let resolution = if is_detailed { HIGH_RESOLUTION } else { LOW_RESOLUTION };
        let mut shadow_camera = Self::fit_sphere(world, center, center_distance.max(distance * sin), resolution);

        // A blade outside the view matters only if it lies between the view and the sun.
        let to_sun = world.sky.to_sun.as_dvec3();
        let shadow_length = (plant_height / to_sun.y).min(0.25 * distance);
        shadow_camera.culling.grass_frustum =
            Some(frame.compute_lod_frustum(world).sweep_along(to_sun * shadow_length));
        shadow_camera.culling.max_distance = distance;
        Self {
            fade_distance: distance,
            contrast: if grass.is_some() { GRASS_SHADOW_CONTRAST } else { 1.0 },
            ..shadow_camera
        }
    }

    fn fit_objects(world: &World, resolution: u32) -> Self {
        let bounds = world.compute_swept_bounds();
        Self::fit_sphere(world, bounds.get_center(), (0.51 * bounds.get_diagonal()).max(1e-9), resolution)
    }

    fn fit_sphere(world: &World, center: DVec3, radius: f64, resolution: u32) -> Self {
        let to_sun = world.sky.to_sun.as_dvec3().normalize();
        let light_from_world = look_to_mat4(DVec3::ZERO, -to_sun, to_sun.any_orthonormal_vector());
        let texel_size = 2.0 * radius / f64::from(resolution);
        // Snapping to whole texels keeps shadow edges from shimmering as the camera moves.
        let snapped_center = (light_from_world.transform_point3(center) / texel_size).round() * texel_size;
        let projection = orthographic(-radius, radius, -radius, radius, -4.0 * radius, radius);
        let clip_from_world = projection * DMat4::from_translation(-snapped_center) * light_from_world;
        Self {
            clip_from_world,
            resolution,
            texel_size,
            culling: CullingVolume::from_frustum(Frustum::new(clip_from_world)),
            fade_distance: UNBOUNDED_DISTANCE,
            contrast: 1.0,
            is_far_map: false,
        }
    }

    pub(crate) fn get_label(&self) -> &'static str {
        if self.is_far_map { "far shadows" } else { "shadows" }
    }

    /// Returns the uniforms for drawing into the map.
    pub(crate) fn build_draw_uniforms(&self, frame: &FrameParameters) -> UniformSet {
        let mut set = UniformSet::default();
        set.set_value(uniforms::CLIP_FROM_LOCAL, frame.to_local_matrix(self.clip_from_world))
            .set_value(uniforms::SHADOW_TEXEL, self.texel_size as f32);
        set
    }

    /// Sets the uniforms for sampling the map, whose depth is in `texture`.
    pub(crate) fn set_lookup_uniforms(&self, set: &mut UniformSet, frame: &FrameParameters, texture: Rc<Texture>) {
        let map_from_clip = DMat4::from_translation(DVec3::splat(0.5)) * DMat4::from_scale(DVec3::splat(0.5));
        let map_from_local = frame.to_local_matrix(map_from_clip * self.clip_from_world);
        if self.is_far_map {
            set.set_value(uniforms::FAR_MAP, ShadowMap(texture))
                .set_value(uniforms::FAR_FROM_LOCAL, map_from_local)
                .set_value(uniforms::FAR_TEXEL, self.texel_size as f32);
        } else {
            set.set_value(uniforms::SHADOW_MAP, ShadowMap(texture))
                .set_value(uniforms::SHADOW_FROM_LOCAL, map_from_local)
                .set_value(uniforms::SHADOW_TEXEL, self.texel_size as f32)
                .set_value(uniforms::SHADOW_CONTRAST, self.contrast)
                .set_value(uniforms::SHADOW_MAX_DISTANCE, self.fade_distance as f32);
        }
    }
}
