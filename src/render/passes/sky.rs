//! The sky pass: a dome at infinity.

use super::disc::{DiscMesh, RINGS_PER_BAND};
use super::{ObjectDescriptor, Pass, PassContext};
use crate::geometry::Grid2d;
use crate::gl::{DepthMode, InputPrimitive, RasterState, Texture, UniformSet};
use crate::render::draw_call::RenderQueue;
use crate::render::frame_uniforms::upload_grid;
use crate::render::variant::{Effects, list_features};
use crate::render::{DebugVariant, DrawCall, ShaderVariant, uniforms};
use crate::scene::ObjectId;
use crate::shaders::{PassKind, ProgramDescriptor};
use crate::shading::{EnvironmentMap, MaterialKind};
use crate::world::{HORIZON_DISTANCE, World};
use glam::{Vec2, Vec3};
use std::rc::Rc;
use std::sync::Arc;

/// A ring's radius is 0 at the zenith, 1 at the horizon and 2 at the nadir.
const RINGS_ABOVE_HORIZON: u8 = 20;
/// The colour is constant below the horizon, so a few rings suffice.
const RADII_BELOW_HORIZON: [f32; 6] = [1.1, 1.2, 1.3, OCCLUDED_RADIUS, 1.7, 2.0];
/// From a low eye, the ground occludes the dome beyond this radius.
const OCCLUDED_RADIUS: f32 = 1.35;
const SPOKES_PER_PATCH: usize = 3;

/// A texture, and the data that it was uploaded from.
type SharedTexture<T> = Option<(Arc<T>, Rc<Texture>)>;

fn get_or_upload<T>(slot: &mut SharedTexture<T>, source: &Arc<T>, upload: impl FnOnce(&T) -> Texture) -> Rc<Texture> {
    slot.take_if(|(other, _)| !Arc::ptr_eq(other, source));
    slot.get_or_insert_with(|| (source.clone(), upload(source).into())).1.clone()
}

#[derive(Default)]
pub(crate) struct SkyPass {
    dome: Option<DiscMesh>,
    billows: SharedTexture<Grid2d<[u8; 4]>>,
    panorama: SharedTexture<Grid2d<[u8; 4]>>,
    environment: SharedTexture<EnvironmentMap>,
}

impl Pass for SkyPass {
    fn describe_objects(&self, world: &World) -> Vec<ObjectDescriptor> {
        let has_sky = world.get_scene().render.background.is_none();
        if has_sky {
            vec![ObjectDescriptor { is_reflected: true, ..ObjectDescriptor::new(ObjectId::Sky, MaterialKind::Unlit) }]
        } else {
            Vec::new()
        }
    }

    /// The sky looks the same in every debug view, and has no wireframe.
    fn describe_programs(&self, world: &World, _: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor> {
        if variant.kind != PassKind::Color || variant.is_wireframe() || variant.effects.output.has_alpha {
            return Vec::new();
        }
        let sky = &world.sky;
        let features = list_features(&[
            (
                "HAS_CLOUD_DEPTH",
                sky.clouds.as_ref().is_some_and(|clouds| clouds.depth > 0.0) && variant.effects.has_optional_effects,
            ),
            ("HAS_MOUNTAINS", sky.mountains.is_some()),
            ("HAS_NIGHT", sky.star_radiance > 0.0),
        ]);
        let Effects { has_clouds, has_glow, has_environment, is_filmic, output, .. } = variant.effects;
        let effects = Effects { has_clouds, has_glow, has_environment, is_filmic, output, ..Effects::default() };
        let variant = ShaderVariant { debug_variant: DebugVariant::None, effects, ..variant };
        // The simple sky is lit at its vertices, which is enough without any of these.
        let is_simple = features.is_empty() && !has_environment && !output.is_linear && sky.sunlight != Vec3::ZERO
            || world.get_scene().sun.strength == 0.0;
        let stems: &[_] = if is_simple { &["sky/sky"] } else { &["sky/layered"] };
        vec![variant.describe_program(stems, InputPrimitive::Triangles, &features)]
    }

    fn build_draw_calls(&mut self, context: &PassContext, _: usize) -> Vec<DrawCall> {
        let PassContext { gl, world, frame, .. } = *context;
        let sky = &world.sky;
        let mut set = UniformSet::default();
        set.set_value(uniforms::STAR_RADIANCE, sky.star_radiance).set_value(uniforms::IS_MOONLIT, sky.is_moonlit);
        if let Some(clouds) = sky.clouds.as_ref().filter(|clouds| clouds.depth > 0.0) {
            set.set_value(uniforms::CLOUD_DEPTH, clouds.depth).set_value(
                uniforms::CLOUD_BILLOWS,
                get_or_upload(&mut self.billows, &clouds.billow_grid, |grid| upload_grid(gl, grid)),
            );
        }
        if let Some(mountains) = &sky.mountains {
            set.set_value(
                uniforms::MOUNTAINS,
                get_or_upload(&mut self.panorama, &mountains.panorama, |grid| upload_grid(gl, grid)),
            )
            .set_value(uniforms::MOUNTAIN_SLOPE, mountains.max_slope);
        }
        if let Some(light) = &sky.environment {
            let turns = (world.get_scene().sky.rotation / 360.0) as f32;
            set.set_value(
                uniforms::ENVIRONMENT,
                get_or_upload(&mut self.environment, &light.map, |map| upload_grid(gl, &map.grid)),
            )
            .set_value(uniforms::ENVIRONMENT_TRANSFORM, Vec2::new(turns, light.strength));
        }
        let dome = self.dome.get_or_insert_with(|| {
            let radii = (0..=RINGS_ABOVE_HORIZON).map(|ring| f32::from(ring) / f32::from(RINGS_ABOVE_HORIZON));
            DiscMesh::new(gl, &radii.chain(RADII_BELOW_HORIZON).collect::<Vec<_>>(), SPOKES_PER_PATCH)
        });
        // With frozen culling the eye can leave the ground's disc.
        let is_eye_low = frame.camera.eye.y + 2.0 * world.terrain.relief < 0.15 * HORIZON_DISTANCE;
        let is_nadir_occluded =
            world.get_scene().terrain.is_some() && is_eye_low && world.get_frozen_camera().is_none();
        let patches = dome.patches.iter().filter(|patch| !is_nadir_occluded || patch.radii.start < OCCLUDED_RADIUS);
        vec![DrawCall {
            queue: RenderQueue::Background,
            uniforms: set.into(),
            state: RasterState { depth_mode: DepthMode::TestOnly, ..RasterState::default() },
            ..dome.create_draw_call(patches.map(|patch| (patch, RINGS_PER_BAND)))
        }]
    }
}
