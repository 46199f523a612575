//! A draw call as plain data. Passes build them, and the raster and capture executors consume them.

use super::ShaderSpaces;
use crate::geometry::Bounds;
use crate::gl::{Buffer, DrawCommand, InstanceData, Primitive, RasterState, UniformSet, VertexArray};
use std::cmp::Reverse;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;
use std::rc::Rc;

/// Orders the draw calls of a frame. Opaque surfaces go roughly front to back, so that the depth test skips shading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RenderQueue {
    /// Meshes, spheres and curves.
    Objects,
    /// Grass and ground.
    Landscape,
    /// The sky, which shades only the pixels that remain.
    Background,
    /// Alpha-blended surfaces, back to front. See [`RenderQueue::from_blend_distance`].
    Blended(Reverse<u64>),
    /// Reads the finished image, and draws to a target of its own.
    Effect(EffectStep),
}

/// One full-screen draw, in the order that they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EffectStep {
    /// Blurs what is out of focus.
    Defocus,
    /// Keeps the bright light, at a low resolution.
    Extract,
    /// Spreads that light, all around and away from the sun.
    Spread,
    /// Adds it to the image.
    Composite,
}

impl RenderQueue {
    /// The bits of non-negative floats have the same order as their values.
    pub(crate) fn from_blend_distance(distance: f64) -> Self {
        Self::Blended(Reverse(distance.to_bits()))
    }
}

/// Identifies a [`DrawRange`] of an object from one frame to the next, so that the inspector can find it again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DrawId(u64);

impl DrawId {
    pub(crate) fn from_key(key: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(key))
    }
}

/// A range of vertices, drawn with one record of the instance data: a tile of grass, or an instance of a curve.
#[derive(Clone, Debug)]
pub(crate) struct DrawRange {
    pub(crate) id: DrawId,
    /// A range of the call's indices if it has any, and otherwise of its vertices.
    pub(crate) vertices: Range<usize>,
    /// An index into the call's instance data.
    pub(crate) record_index: usize,
    /// An estimate of the triangles that the built-in shaders emit for each input primitive, over all its instances.
    pub(crate) triangles_per_primitive: f32,
    /// Contains all that it emits. Picking uses it to skip ranges.
    pub(crate) bounds: Option<Bounds>,
}

impl DrawRange {
    /// Returns a range with no instance data, which emits one triangle per primitive.
    pub(crate) fn from_vertices(vertices: Range<usize>) -> Self {
        Self { id: DrawId::default(), vertices, record_index: 0, triangles_per_primitive: 1.0, bounds: None }
    }

    pub(crate) fn estimate_triangles(&self, primitive: Primitive) -> usize {
        (primitive.count_primitives(self.vertices.len()) as f32 * self.triangles_per_primitive) as usize
    }

    /// Returns the part of the range that forms `primitives`, counted from its start.
    pub(crate) fn select_primitives(&self, primitive: Primitive, primitives: Range<usize>) -> Self {
        let get_first_vertex = |index: usize| self.vertices.start + index * primitive.get_stride();
        let end = get_first_vertex(primitives.end - 1) + primitive.get_vertex_count();
        Self { vertices: get_first_vertex(primitives.start)..end, ..self.clone() }
    }

    /// Splits a line strip, which can be arbitrarily long, into parts of about `max_triangles`. Other primitives are
    /// returned whole, because splitting would change the `gl_PrimitiveIDIn` that a blade may use as its seed.
    pub(crate) fn split_by_triangles(&self, primitive: Primitive, max_triangles: usize) -> Vec<Self> {
        if primitive != Primitive::LineStripAdjacency {
            return vec![self.clone()];
        }
        self.split_by_primitives(primitive, ((max_triangles as f32 / self.triangles_per_primitive) as usize).max(1))
    }

    pub(crate) fn split_by_primitives(&self, primitive: Primitive, part_size: usize) -> Vec<Self> {
        let count = primitive.count_primitives(self.vertices.len());
        if count <= part_size {
            return vec![self.clone()];
        }
        let starts = (0..count).step_by(part_size);
        starts.map(|start| self.select_primitives(primitive, start..count.min(start + part_size))).collect()
    }
}

/// Everything needed to draw some ranges of one vertex array with one program.
#[derive(Clone)]
pub(crate) struct DrawCall {
    /// An index into the result of [`Pass::describe_programs`](super::Pass::describe_programs).
    pub(crate) program_index: usize,
    pub(crate) queue: RenderQueue,
    pub(crate) state: RasterState,
    pub(crate) vertex_array: Rc<VertexArray>,
    pub(crate) primitive: Primitive,
    pub(crate) indices: Option<Rc<Buffer>>,
    pub(crate) instance_data: Option<InstanceData>,
    /// The number of GL instances, if there is no `instance_data`.
    pub(crate) instance_count: usize,
    /// Set for plain shaders.
    pub(crate) spaces: Option<Rc<ShaderSpaces>>,
    /// These take precedence over the frame's uniforms.
    pub(crate) uniforms: Rc<UniformSet>,
    pub(crate) ranges: Vec<DrawRange>,
}

impl DrawCall {
    /// Returns an opaque, unindexed call with the object's first program.
    pub(crate) fn new(vertex_array: Rc<VertexArray>, primitive: Primitive, ranges: Vec<DrawRange>) -> Self {
        Self {
            program_index: 0,
            queue: RenderQueue::Objects,
            state: RasterState::default(),
            vertex_array,
            primitive,
            indices: None,
            instance_data: None,
            instance_count: 1,
            spaces: None,
            uniforms: Rc::default(),
            ranges,
        }
    }

    /// Returns the GL command that draws `range` with `record_count` consecutive records of the instance data.
    pub(crate) fn create_command(&self, range: &DrawRange, record_count: usize) -> DrawCommand<'_> {
        DrawCommand {
            primitive: self.primitive,
            indices: self.indices.as_deref(),
            vertices: range.vertices.clone(),
            instance_data: self.instance_data.as_ref(),
            first_record: range.record_index,
            instance_count: record_count
                * self.instance_data.as_ref().map_or(self.instance_count, |data| data.instances_per_record),
        }
    }
}
