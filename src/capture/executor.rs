//! Executes a pass's draw calls with transform feedback instead of the rasteriser.

use super::CaptureList;
use super::conversion::infer_normal_transform;
use super::list::CaptureBatch;
use crate::diagnostic::{Diagnostic, Severity, push_unique};
use crate::geometry::Vertex;
use crate::gl::{Buffer, Gl, GlError, Primitive, RenderTarget, RenderTargetDescriptor, record_feedback};
use crate::render::DebugVariant;
use crate::scene::ObjectId;
use crate::shaders::{FeedbackLayout, IS_SOURCE_PASS, SOURCE_RADIX};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat3, UVec2, Vec2, Vec3};

/// Added to the estimated size of a batch, so that a small batch seldom has to be drawn twice.
const SPARE_VERTICES: usize = 1024;

/// The arguments of one call of `emit_vertex`, or their equivalents among a shader's own outputs.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CapturedVertex {
    /// Relative to the batch's origin.
    pub position: Vec3,
    /// As the shader gave it, so not necessarily of unit length.
    pub normal: Vec3,
    /// Texture coordinates.
    pub uv: Vec2,
    /// Linear and unlit.
    pub albedo: Vec3,
    /// The index of the input primitive within its draw range.
    pub primitive_index: u32,
}

impl From<CapturedVertex> for Vertex {
    fn from(CapturedVertex { position, normal, uv, albedo, .. }: CapturedVertex) -> Self {
        Self { position, normal, uv, albedo }
    }
}

/// The output of one GL draw command.
pub struct CaptureOutput {
    /// The world position of local space's origin.
    pub origin: DVec3,
    /// The type of the output primitives. Strips have been split into separate primitives.
    pub(crate) primitive: Primitive,
    /// The vertices of each primitive in turn.
    pub vertices: Vec<CapturedVertex>,
    /// What has been applied to the normals, to bring them to world space.
    pub(super) normal_transform: Mat3,
}

impl CaptureOutput {
    /// Replaces the attributes that are not finite, and adds a warning for each kind. The consumer omits a primitive
    /// with such a position, as the rasteriser does.
    pub(super) fn repair_vertices(&mut self, object_id: ObjectId, warnings: &mut Vec<Diagnostic>) {
        for vertex in self.vertices.iter_mut().filter(|vertex| !Vertex::from(**vertex).is_finite()) {
            let mut add_warning = |attribute: &str, consequence: &str| {
                let message =
                    format!("the shaders of {object_id} emit {attribute} that is NaN or infinite, so {consequence}");
                push_unique(warnings, Diagnostic::from_message(message).with_severity(Severity::Warning));
            };
            if !vertex.normal.is_finite() {
                vertex.normal = Vec3::ZERO;
                add_warning("a normal", "the face's normal replaces it");
            }
            if !vertex.uv.is_finite() {
                vertex.uv = Vec2::ZERO;
                add_warning("a UV", "0 replaces it");
            }
            if !vertex.albedo.is_finite() {
                vertex.albedo = Vec3::ZERO;
                add_warning("a colour", "black replaces it");
            }
            if !Vertex::from(*vertex).is_finite() {
                add_warning("a position", "its primitive is omitted");
            }
        }
    }
}

/// The GL objects that capture records into.
pub struct FeedbackRecorder {
    gl: Gl,
    buffer: Buffer,
    /// Nothing is rasterised, but GL still requires a complete framebuffer.
    target: RenderTarget,
}

impl FeedbackRecorder {
    /// Its buffer grows as needed.
    pub fn new(gl: &Gl) -> Result<Self, GlError> {
        let target =
            RenderTarget::new(gl, RenderTargetDescriptor { size: UVec2::ONE, sample_count: 1, color_format: None })?;
        Ok(Self { gl: gl.clone(), buffer: Buffer::new::<u8>(gl, &[]), target })
    }

    /// Calls `draw` with the bound program, and returns its output as items of which each vertex has `item_count`.
    pub(super) fn record_items<T: Pod>(
        &mut self,
        primitive: Primitive,
        item_count: usize,
        mut vertex_count: usize,
        draw: impl Fn(),
    ) -> Result<Vec<T>, GlError> {
        self.target.bind_and_clear(Vec3::ZERO);
        vertex_count += SPARE_VERTICES;
        // If the estimate was too low, the second iteration has the exact size.
        loop {
            self.buffer.reserve_bytes(vertex_count * item_count * size_of::<T>());
            vertex_count = primitive.get_vertex_count() * record_feedback(&self.gl, &mut self.buffer, primitive, &draw);
            self.gl.check_errors()?;
            if vertex_count * item_count * size_of::<T>() <= self.buffer.get_size_bytes() {
                return Ok(self.buffer.read_buffer(vertex_count * item_count));
            }
        }
    }

    /// Returns the root of the plant of each vertex that `batch` emits. The object must have `plants`.
    pub(super) fn capture_roots(&mut self, list: &CaptureList, batch: &CaptureBatch) -> Result<Vec<Vec3>, GlError> {
        Ok(self.execute_capture(list, &batch.to_root_batch())?.vertices.iter().map(|vertex| vertex.position).collect())
    }

    /// Draws one batch of `list`, and reads its output back.
    pub fn execute_capture(&mut self, list: &CaptureList, batch: &CaptureBatch) -> Result<CaptureOutput, GlError> {
        let (call, linked) = (list.get_call(batch), list.get_program(batch));
        let primitive = linked.program.geometry_layout.map_or(call.primitive, |layout| layout.output);
        let mut output = CaptureOutput {
            origin: list.get_origin(batch),
            primitive,
            vertices: Vec::new(),
            normal_transform: Mat3::IDENTITY,
        };
        if !linked.program.can_emit_primitives() {
            return Ok(output);
        }
        let mut command = list.create_command(batch);
        if list.debug_variant == DebugVariant::Inputs {
            // Every instance of a record has the same input vertices.
            command.primitive = Primitive::Points;
            command.instance_count = 1;
        }
        list.bind_program(batch);
        let draw = || call.vertex_array.execute_command(&command);
        let estimate = 3 * batch.range.estimate_triangles(call.primitive);
        let Some(FeedbackLayout::Outputs(outputs)) = &linked.feedback_layout else {
            return Ok(CaptureOutput { vertices: self.record_items(primitive, 1, estimate, draw)?, ..output });
        };

        let stride = 4 + outputs.iter().map(|output| output.component_count).sum::<usize>();
        let mut record_floats = |is_source_pass: bool| {
            linked.program.set_integer_uniform(IS_SOURCE_PASS, is_source_pass.into());
            self.record_items::<f32>(primitive, stride, estimate, draw)
        };
        let converter = list.create_converter(batch);
        output.vertices =
            record_floats(false)?.chunks(stride).map(|record| converter.convert_vertex(outputs, record)).collect();
        if primitive == Primitive::Triangles {
            output.normal_transform = infer_normal_transform(&list.get_spaces(batch), output.vertices.as_chunks().0);
            output.vertices.iter_mut().for_each(|vertex| vertex.normal = output.normal_transform * vertex.normal);
        }
        if list.records_sources {
            let instance_stride = if call.instance_data.is_some() { 0 } else { batch.primitives_per_instance as u32 };
            for (vertex, record) in output.vertices.iter_mut().zip(record_floats(true)?.chunks(stride)) {
                let [primitive_index, instance] =
                    [0, 2].map(|index| record[index] as u32 * SOURCE_RADIX + record[index + 1] as u32);
                vertex.primitive_index = instance * instance_stride + primitive_index;
            }
        }
        Ok(output)
    }
}
