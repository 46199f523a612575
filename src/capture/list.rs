//! An object's draw calls, split into batches that transform feedback can record.

use super::conversion::OutputConverter;
use super::{CaptureError, InvocationId};
use crate::conventions::AttributeSemantic;
use crate::geometry::Frustum;
use crate::gl::{DrawCommand, Primitive, UniformSet};
use crate::render::{
    CullingVolume, DebugVariant, DrawCall, DrawRange, FrameParameters, PassList, Renderer, SceneObject, ShaderSpaces,
    ShaderVariant,
};
use crate::scene::ObjectId;
use crate::shaders::{FIRST_INSTANCE, FIRST_PRIMITIVE, FeedbackLayout, LinkedProgram, ProgramDescriptor};
use crate::shading::MaterialKind;
use crate::world::{LodMode, World};
use glam::{DVec3, Vec3};
use std::ops::Range;
use std::rc::Rc;

/// These bound the memory of one batch: of a curve, and of a plain object.
const TRIANGLES_PER_BATCH: usize = 60_000;
const DECLARED_VERTICES_PER_BATCH: usize = 250_000;

/// A part of a draw call that is captured with one GL command.
#[derive(Clone)]
pub struct CaptureBatch {
    call_index: usize,
    pub(crate) input_primitive: Primitive,
    pub(crate) range: DrawRange,
    /// The index of the batch's first primitive within the pass's original range.
    pub(crate) first_primitive: usize,
    /// The number of primitives in that range.
    pub(super) primitives_per_instance: usize,
    /// A part of [`DrawCall::instance_count`]. With more than one, the batch has the whole range.
    instances: Range<usize>,
    /// Whether each vertex is recorded at the root of its plant.
    records_roots: bool,
}

impl CaptureBatch {
    pub(super) fn to_root_batch(&self) -> Self {
        Self { records_roots: true, ..self.clone() }
    }

    /// Returns the values of [`InvocationId::primitive_index`] in the batch.
    pub(super) fn get_indices(&self) -> Range<usize> {
        let start = self.instances.start * self.primitives_per_instance + self.first_primitive;
        start..start + self.instances.len() * self.input_primitive.count_primitives(self.range.vertices.len())
    }

    pub(super) fn create_id(&self, object_id: ObjectId, primitive_index: usize) -> InvocationId {
        InvocationId { object_id, draw_id: self.range.id, bounds: self.range.bounds, primitive_index }
    }

    /// Returns a batch that draws only one invocation, if this batch has it.
    pub(super) fn select_invocation(&self, index: usize) -> Option<Self> {
        self.get_indices().contains(&index).then(|| {
            let [instance, first_primitive] =
                [index / self.primitives_per_instance, index % self.primitives_per_instance];
            let offset = first_primitive - self.first_primitive;
            let range = self.range.select_primitives(self.input_primitive, offset..offset + 1);
            Self { range, first_primitive, instances: instance..instance + 1, ..self.clone() }
        })
    }
}

fn split_call(call_index: usize, call: &DrawCall, linked: &LinkedProgram, batches: &mut Vec<CaptureBatch>) {
    for range in &call.ranges {
        let primitives_per_instance = call.primitive.count_primitives(range.vertices.len());
        let mut parts = range.split_by_triangles(call.primitive, TRIANGLES_PER_BATCH);
        let mut instances_per_batch = 1;
        if call.spaces.is_some() {
            let max_vertices = linked.program.geometry_layout.map_or(1, |layout| layout.max_vertices.max(1));
            let part_size = (DECLARED_VERTICES_PER_BATCH / max_vertices).max(1);
            parts = range.split_by_primitives(call.primitive, part_size);
            instances_per_batch = (part_size / primitives_per_instance.max(1)).max(1);
        }
        for start in (0..call.instance_count).step_by(instances_per_batch) {
            batches.extend(parts.iter().map(|part| CaptureBatch {
                call_index,
                input_primitive: call.primitive,
                range: part.clone(),
                first_primitive: (part.vertices.start - range.vertices.start) / call.primitive.get_stride(),
                primitives_per_instance,
                records_roots: false,
                instances: start..call.instance_count.min(start + instances_per_batch),
            }));
        }
    }
}

/// One object's draw calls and programs for capture. It owns its GPU resources, so it can outlive its frame.
pub struct CaptureList {
    /// The object that it captures.
    pub(crate) object: SceneObject,
    /// In drawing order.
    pub batches: Vec<CaptureBatch>,
    pub(crate) programs: Vec<Rc<LinkedProgram>>,
    /// Whether each vertex needs its `primitive_index`. Without `emit_vertex`, that doubles the work.
    pub(super) records_sources: bool,
    /// Whether a shader that applies no projection gives its own coordinates, and not their positions before the camera.
    pub(super) flattens_screen_space: bool,
    pub(super) debug_variant: DebugVariant,
    frame_uniforms: UniformSet,
    calls: Vec<DrawCall>,
    origin: DVec3,
    local_spaces: ShaderSpaces,
}

/// Returns the objects whose geometry is generated by shaders.
pub fn list_captured_objects(passes: &PassList, world: &World) -> Vec<SceneObject> {
    passes.list_objects_in_variant(world, ShaderVariant::for_capture(world, false, DebugVariant::None))
}

impl CaptureList {
    /// Links and validates the object's programs, and culls it to `frustum`. Nothing is drawn yet.
    pub fn new(
        renderer: &mut Renderer,
        world: &World,
        frame: &FrameParameters,
        object: &SceneObject,
        frustum: Frustum,
    ) -> Result<Self, CaptureError> {
        let list =
            Self::with_programs(renderer, world, frame, object, frustum, DebugVariant::None, |descriptor| descriptor)?;
        list.validate_calls(renderer)?;
        Ok(list)
    }

    /// Changes each program of `debug_variant` by `modify`, and validates none.
    pub(super) fn with_programs(
        renderer: &mut Renderer,
        world: &World,
        frame: &FrameParameters,
        object: &SceneObject,
        frustum: Frustum,
        debug_variant: DebugVariant,
        modify: impl Fn(ProgramDescriptor) -> ProgramDescriptor,
    ) -> Result<Self, CaptureError> {
        let variant = ShaderVariant::for_capture(world, frame.simulation.camera_trail.is_some(), debug_variant);
        let descriptors =
            Vec::from_iter(renderer.passes.describe_object_programs(world, object, variant).into_iter().map(modify));
        let programs = renderer.programs.link_programs(&descriptors)?;
        let slots = Vec::from_iter(programs.iter().cloned().map(Some));
        let culling = CullingVolume::from_frustum(frustum);
        let calls = if slots.is_empty() {
            Vec::new()
        } else {
            renderer.build_draw_calls(world, frame, object, variant, &slots, &culling)
        };
        let mut batches = Vec::new();
        for (call_index, call) in calls.iter().enumerate() {
            split_call(call_index, call, &programs[call.program_index], &mut batches);
        }
        let mut object = object.clone();
        if let Some(FeedbackLayout::Outputs(outputs)) =
            programs.first().and_then(|program| program.feedback_layout.as_ref())
        {
            object.descriptor.plants = None;
            let material = &mut object.descriptor.material;
            if outputs.iter().any(|output| output.semantic == AttributeSemantic::Color) {
                material.color = Vec3::ONE;
            }
            if calls.iter().any(|call| call.spaces.as_ref().is_some_and(|spaces| spaces.is_screen_space)) {
                material.kind = MaterialKind::Unlit;
            }
        }
        Ok(Self {
            object,
            batches,
            programs,
            records_sources: false,
            flattens_screen_space: matches!(frame.lod_mode, LodMode::Full { .. }),
            debug_variant,
            frame_uniforms: renderer.build_frame_uniforms(world, frame),
            calls,
            origin: frame.get_local_origin(),
            local_spaces: ShaderSpaces::from_frame(world, frame),
        })
    }

    pub(super) fn validate_calls(&self, renderer: &Renderer) -> Result<(), CaptureError> {
        for call in &self.calls {
            if let Some(error) =
                renderer.validate_call(&self.programs[call.program_index], call, &self.frame_uniforms)?
            {
                return Err(CaptureError::Shader(error.into()));
            }
        }
        Ok(())
    }

    /// Returns the approximate number of triangles that the built-in shaders would emit.
    pub(crate) fn estimate_triangles(&self) -> usize {
        self.batches
            .iter()
            .map(|batch| batch.range.estimate_triangles(batch.input_primitive) * batch.instances.len())
            .sum()
    }

    pub(super) fn get_call(&self, batch: &CaptureBatch) -> &DrawCall {
        &self.calls[batch.call_index]
    }

    pub(crate) fn get_program(&self, batch: &CaptureBatch) -> &LinkedProgram {
        &self.programs[self.get_call(batch).program_index]
    }

    pub(super) fn get_spaces(&self, batch: &CaptureBatch) -> ShaderSpaces {
        *self.get_call(batch).spaces.as_deref().unwrap_or(&self.local_spaces)
    }

    fn is_flattened(&self, batch: &CaptureBatch) -> bool {
        self.flattens_screen_space && self.get_spaces(batch).is_screen_space
    }

    /// Returns the world position that captured positions are relative to.
    pub(super) fn get_origin(&self, batch: &CaptureBatch) -> DVec3 {
        if self.is_flattened(batch) { DVec3::ZERO } else { self.origin }
    }

    pub(super) fn create_converter(&self, batch: &CaptureBatch) -> OutputConverter {
        if self.is_flattened(batch) {
            OutputConverter::IDENTITY
        } else {
            OutputConverter::new(&self.get_spaces(batch), self.origin)
        }
    }

    pub(super) fn create_command(&self, batch: &CaptureBatch) -> DrawCommand<'_> {
        let call = self.get_call(batch);
        let command = call.create_command(&batch.range, 1);
        if call.instance_data.is_some() {
            command
        } else {
            DrawCommand { instance_count: batch.instances.len(), ..command }
        }
    }

    pub(super) fn bind_program(&self, batch: &CaptureBatch) {
        let mut offsets = UniformSet::default();
        offsets.set_value(crate::render::uniforms::CAPTURES_ROOTS, batch.records_roots);
        offsets.set_untyped_value(FIRST_PRIMITIVE, &[batch.first_primitive as f64]);
        offsets.set_untyped_value(FIRST_INSTANCE, &[batch.instances.start as f64]);
        self.get_program(batch).program.bind_with_uniforms(&[
            &offsets,
            &self.get_call(batch).uniforms,
            &self.frame_uniforms,
        ]);
    }
}
