//! The passes, their order, and the interface that each implements.

mod curve_strip;
mod curves;
mod disc;
mod effects;
mod grass;
mod ground;
mod ground_grid;
mod particles;
mod plain;
mod plant_maps;
mod sky;
mod solids;
mod strokes;
mod trees;
mod water;

pub(super) use strokes::{STROKE_TEXTURE_WIDTH, TEXELS_PER_STROKE};

use super::image_cache::ImageCache;
use super::{DrawCall, FrameParameters, InputBinding, ShaderVariant};
use crate::geometry::Frustum;
use crate::gl::{DeviceProfile, Gl};
use crate::scene::ObjectId;
use crate::shaders::{LinkedProgram, ProgramDescriptor};
use crate::shading::{Material, MaterialKind};
use crate::world::World;
use std::collections::HashSet;
use std::rc::Rc;

/// The passes, in order.
pub struct PassList(pub(crate) Vec<Box<dyn Pass>>);

impl Default for PassList {
    /// The pass order. It orders exports, and the draw calls within each [`RenderQueue`](super::draw_call::RenderQueue).
    fn default() -> Self {
        Self(vec![
            Box::<solids::SolidsPass>::default(),
            Box::<grass::GrassPass>::default(),
            Box::<trees::TreesPass>::default(),
            Box::<water::WaterPass>::default(),
            Box::<ground::GroundPass>::default(),
            Box::<curves::CurvesPass>::default(),
            Box::<plain::PlainPass>::default(),
            Box::<particles::ParticlesPass>::default(),
            Box::<sky::SkyPass>::default(),
            Box::<effects::EffectsPass>::default(),
        ])
    }
}

/// Draws one kind of object. Shadows, debug views, profiling, picking, tracing and export all follow from these methods.
pub(crate) trait Pass {
    /// Returns the objects of this kind in `world`. It uses no GL.
    fn describe_objects(&self, world: &World) -> Vec<ObjectDescriptor>;

    /// Returns every program that an object may use in `variant`, whether or not it is in view. It uses no GL.
    /// An empty list excludes the object from that variant, such as from shadows or from capture.
    fn describe_programs(&self, world: &World, object_index: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor>;

    /// Culls an object, uploads its data, and returns its draw calls.
    fn build_draw_calls(&mut self, context: &PassContext, object_index: usize) -> Vec<DrawCall>;

    /// Returns what sets each input of an object's colour program, if that depends on the names in it.
    fn describe_inputs(&self, _world: &World, _object_index: usize, _linked: &LinkedProgram) -> Vec<InputBinding> {
        Vec::new()
    }
}

/// The inputs of [`Pass::build_draw_calls`].
pub(crate) struct PassContext<'a> {
    pub(crate) gl: &'a Gl,
    pub(crate) profile: &'a DeviceProfile,
    pub(crate) world: &'a World,
    pub(crate) frame: &'a FrameParameters,
    pub(crate) variant: ShaderVariant,
    pub(crate) culling: &'a CullingVolume,
    pub(crate) images: &'a ImageCache,
    /// One for each of [`Pass::describe_programs`]. `None` if it is not linked.
    pub(crate) programs: &'a [Option<Rc<LinkedProgram>>],
}

impl PassContext<'_> {
    /// Returns true if the user has edited the object's vertex or geometry shader, so that it may emit anything.
    pub(crate) fn has_user_geometry(&self) -> bool {
        self.programs.iter().flatten().any(|program| program.has_user_geometry)
    }
}

/// The region outside which a pass may omit geometry.
#[derive(Clone, Copy)]
pub(crate) struct CullingVolume {
    pub(crate) frustum: Frustum,
    /// Replaces `frustum` for grass, which a shadow map can cull more tightly. `None` omits grass.
    pub(crate) grass_frustum: Option<Frustum>,
    /// The maximum distance from the eye to grass and scattered curves, in metres.
    pub(crate) max_distance: f64,
}

impl CullingVolume {
    pub(crate) fn from_frustum(frustum: Frustum) -> Self {
        Self { frustum, grass_frustum: Some(frustum), max_distance: f64::INFINITY }
    }
}

/// What capture needs to know about an object, in addition to its draw calls.
#[derive(Clone)]
pub struct ObjectDescriptor {
    /// Which object of the scene it is.
    pub id: ObjectId,
    /// The closest match to its fragment shader, for export and tracing.
    pub(crate) material: Material,
    /// Replaces `material` for tracing.
    pub(crate) create_traced_material: Option<fn() -> Material>,
    /// The settings that reduce its triangle count, for error messages.
    pub(crate) cost_settings: String,
    /// Set if it covers the ground around the eye, so that an export must choose a region.
    pub(crate) ground_cover: Option<GroundCover>,
    /// If it is tall enough to shade the view from far outside it, its height in metres.
    pub(crate) caster_height: f64,
    /// Whether water and mirrors show it.
    pub(crate) is_reflected: bool,
    /// Set if it consists of plants or strands, whose roots capture can record.
    pub(crate) plants: Option<crate::geometry::PlantParameters>,
}

impl ObjectDescriptor {
    pub(crate) fn new(id: ObjectId, material_kind: MaterialKind) -> Self {
        Self {
            id,
            material: Material::from_kind(material_kind),
            create_traced_material: None,
            cost_settings: "its detail".into(),
            ground_cover: None,
            caster_height: 0.0,
            is_reflected: false,
            plants: None,
        }
    }
}

/// The limits on exporting a region of an object that covers the ground.
#[derive(Clone, Copy)]
pub(crate) struct GroundCover {
    /// A lower bound, which lets an oversized region be rejected before any tile is built.
    pub(crate) triangles_per_square_metre: f64,
    /// The maximum distance from the region's centre, in metres.
    pub(crate) max_range: f64,
}

/// One object of one pass.
#[derive(Clone)]
pub struct SceneObject {
    pass_index: usize,
    /// Its index among its pass's objects.
    object_index: usize,
    /// Its identifier and material.
    pub descriptor: ObjectDescriptor,
}

impl PassList {
    /// Returns the objects of every pass, including those that are hidden.
    pub(crate) fn list_all_objects(&self, world: &World) -> Vec<SceneObject> {
        let mut objects = Vec::new();
        for (pass_index, pass) in self.0.iter().enumerate() {
            for (object_index, descriptor) in pass.describe_objects(world).into_iter().enumerate() {
                objects.push(SceneObject { pass_index, object_index, descriptor });
            }
        }
        objects
    }

    /// Returns the visible objects.
    pub(crate) fn list_objects(&self, world: &World) -> Vec<SceneObject> {
        let mut objects = self.list_all_objects(world);
        objects.retain(|object| world.get_scene().is_visible(&object.descriptor.id.get_section_path()));
        objects
    }

    /// Returns the objects that have programs in `variant`.
    pub(crate) fn list_objects_in_variant(&self, world: &World, variant: ShaderVariant) -> Vec<SceneObject> {
        let mut objects = self.list_objects(world);
        objects.retain(|object| !self.describe_object_programs(world, object, variant).is_empty());
        objects
    }

    /// Returns every program of every object in each of `variants`, without duplicates.
    pub fn describe_programs(&self, world: &World, variants: &[ShaderVariant]) -> Vec<ProgramDescriptor> {
        let objects = self.list_objects(world);
        let mut descriptors = Vec::new();
        for &variant in variants {
            descriptors.extend(objects.iter().flat_map(|object| self.describe_object_programs(world, object, variant)));
        }
        let mut unique = HashSet::new();
        descriptors.retain(|descriptor| unique.insert(descriptor.clone()));
        descriptors
    }

    pub(crate) fn describe_object_programs(
        &self,
        world: &World,
        object: &SceneObject,
        variant: ShaderVariant,
    ) -> Vec<ProgramDescriptor> {
        self.0[object.pass_index].describe_programs(world, object.object_index, variant)
    }

    pub(super) fn describe_inputs(
        &self,
        world: &World,
        object: &SceneObject,
        linked: &LinkedProgram,
    ) -> Vec<InputBinding> {
        self.0[object.pass_index].describe_inputs(world, object.object_index, linked)
    }

    pub(super) fn build_draw_calls(&mut self, context: &PassContext, object: &SceneObject) -> Vec<DrawCall> {
        self.0[object.pass_index].build_draw_calls(context, object.object_index)
    }
}
