//! The water pass: a level disc around the eye, which shows wherever the ground lies below it.

use super::disc::{DiscMesh, RINGS_PER_BAND};
use super::ground_grid::create_grid_call;
use super::{GroundCover, ObjectDescriptor, Pass, PassContext};
use crate::gl::{InputPrimitive, UniformSet};
use crate::render::draw_call::RenderQueue;
use crate::render::variant::list_features;
use crate::render::{DrawCall, ShaderVariant, uniforms};
use crate::scene::ObjectId;
use crate::shaders::{PassKind, ProgramDescriptor};
use crate::shading::{Material, MaterialKind};
use crate::world::terrain::Terrain;
use crate::world::terrain::rings::list_ring_radii;
use crate::world::{LodMode, World};
use glam::Vec3Swizzles;

const SPOKES_PER_PATCH: usize = 2;

#[derive(Default)]
pub(crate) struct WaterPass {
    disc: Option<DiscMesh>,
}

impl Pass for WaterPass {
    /// The tracer gets a mirror, whose colour the vertex shader sets to the reflectance at that angle.
    fn describe_objects(&self, world: &World) -> Vec<ObjectDescriptor> {
        Vec::from_iter(world.get_scene().water.is_some().then(|| ObjectDescriptor {
            material: Material { roughness: 0.05, ..Material::from_kind(MaterialKind::Glossy) },
            create_traced_material: Some(|| Material::from_kind(MaterialKind::Mirror)),
            ground_cover: Some(GroundCover { triangles_per_square_metre: 0.0, max_range: f64::INFINITY }),
            ..ObjectDescriptor::new(ObjectId::Water, MaterialKind::Glossy)
        }))
    }

    fn describe_programs(&self, _: &World, _: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor> {
        let features = list_features(&[(
            "HAS_REFLECTION",
            variant.effects.has_optional_effects && !variant.effects.output.has_alpha,
        )]);
        let is_drawn = variant.kind != PassKind::Shadow && !variant.is_inspector();
        Vec::from_iter(
            is_drawn.then(|| variant.describe_program(&["water/water"], InputPrimitive::Triangles, &features)),
        )
    }

    fn build_draw_calls(&mut self, context: &PassContext, _: usize) -> Vec<DrawCall> {
        let PassContext { gl, world, frame, culling, .. } = *context;
        let Some(water) = &world.get_scene().water else { return Vec::new() };
        let center = frame.detail_camera.eye.xz();
        let mut set = UniformSet::default();
        set.set_value(uniforms::WATER_COLOR, water.color.to_linear())
            .set_value(uniforms::IS_EXPORT, frame.lod_mode != LodMode::ScreenSpace);
        let call = if let LodMode::Full { radius, .. } = frame.lod_mode {
            if world.terrain.compute_bounds(center - radius, center + radius).min.y > water.level {
                return Vec::new();
            }
            create_grid_call(gl, &Terrain { relief: 0.0, ..world.terrain.clone() }, center, radius)
        } else {
            let disc = self.disc.get_or_insert_with(|| DiscMesh::new(gl, &list_ring_radii(), SPOKES_PER_PATCH));
            let patches = disc.patches.iter().filter(|patch| {
                let mut bounds =
                    world.terrain.compute_bounds(center + patch.min.as_dvec2(), center + patch.max.as_dvec2());
                let may_be_flooded = bounds.min.y < water.level;
                (bounds.min.y, bounds.max.y) = (water.level, water.level);
                may_be_flooded && culling.frustum.intersects_bounds(&bounds)
            });
            disc.create_draw_call(patches.map(|patch| (patch, RINGS_PER_BAND / 2)))
        };
        // The ground hides most of it, so it is drawn after that.
        vec![DrawCall { queue: RenderQueue::Background, uniforms: set.into(), ..call }]
    }
}
