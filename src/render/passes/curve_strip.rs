//! A curve's control points on the GPU, and the index buffers that select and sort their windows.

use crate::gl::AttributeFormat::{Float, Snorm16x4, Uint};
use crate::gl::{Buffer, Gl, Primitive, RESTART_INDEX, StreamBuffer, VertexArray, VertexAttribute, VertexLayout};
use crate::render::draw_call::RenderQueue;
use crate::render::{DrawCall, DrawRange};
use crate::world::curves::{ChordErrors, Curve, Strip, StripLod, StripPoint, StripStrand};
use glam::Vec3;
use std::cmp::Reverse;
use std::mem::offset_of;
use std::rc::Rc;

impl VertexLayout for StripPoint {
    const ATTRIBUTES: &[VertexAttribute] = &[
        // `position` and `width`.
        VertexAttribute::new(offset_of!(Self, position), Float(4)),
        // `root_position` and `bendable_length`.
        VertexAttribute::new(offset_of!(Self, root_position), Float(4)),
        // `arc_fraction`, `handle_offset` and `chord_error`.
        VertexAttribute::new(offset_of!(Self, arc_fraction), Float(3)),
        VertexAttribute::new(offset_of!(Self, flags), Uint(1)),
        VertexAttribute::new(offset_of!(Self, color), Snorm16x4),
        VertexAttribute::new(offset_of!(Self, tangent_and_sky), Snorm16x4),
        VertexAttribute::new(offset_of!(Self, normal_and_sun), Snorm16x4),
    ];
}

/// A curve's control points at one level of detail.
pub(super) struct GpuStrip {
    pub(super) lod: StripLod,
    pub(super) chord_errors: ChordErrors,
    pub(super) has_corners: bool,
    vertex_array: Rc<VertexArray>,
    strands: Vec<StripStrand>,
    /// See [`Strip::window_starts`].
    window_starts: Vec<u32>,
    /// The indices of those windows, in the strands' original order.
    window_indices: Option<Rc<Buffer>>,
    index_stream: StreamBuffer,
    /// The indices that order the strands back to front, with the eye and the primitive that they were built for.
    sorted_indices: Option<((Vec3, Primitive), Rc<Buffer>)>,
}

/// Returns the indices that draw one window, and then restart the strip.
fn create_window_indices(start: u32, vertex_count: usize) -> [u32; 5] {
    // Point 0 is padding, and so is the last.
    let first = if start == RESTART_INDEX { vertex_count as u32 - 1 } else { start };
    [first, start + 1, start + 2, start + 3, RESTART_INDEX]
}

impl GpuStrip {
    pub(super) fn new(gl: &Gl, curve: &Curve, lod: StripLod) -> Self {
        let Strip { points, strands, window_starts, chord_errors, has_corners } = Strip::new(curve, lod);
        Self {
            lod,
            chord_errors,
            has_corners,
            vertex_array: VertexArray::new(gl, &points).into(),
            strands,
            window_starts,
            window_indices: None,
            index_stream: StreamBuffer::default(),
            sorted_indices: None,
        }
    }

    /// Returns a call with one range, which draws every strand.
    pub(super) fn create_call(&mut self, gl: &Gl, skips_empty_windows: bool) -> DrawCall {
        let vertex_count = self.vertex_array.vertex_count;
        let create_call = |primitive, count| {
            DrawCall::new(self.vertex_array.clone(), primitive, vec![DrawRange::from_vertices(0..count)])
        };
        if !skips_empty_windows {
            return create_call(Primitive::LineStripAdjacency, vertex_count);
        }
        let primitive = Primitive::RestartedLineStripAdjacency;
        let call = create_call(primitive, primitive.get_stride() * self.window_starts.len());
        let indices = self.window_indices.get_or_insert_with(|| {
            let windows = self.window_starts.iter().map(|&start| create_window_indices(start, vertex_count));
            Buffer::new(gl, &Vec::from_iter(windows)).into()
        });
        DrawCall { indices: Some(indices.clone()), ..call }
    }

    pub(super) fn sort_strands(&mut self, gl: &Gl, eye: Vec3, primitive: Primitive) -> Rc<Buffer> {
        self.sorted_indices.take_if(|(key, _)| *key != (eye, primitive));
        let (_, indices) = self.sorted_indices.get_or_insert_with(|| {
            let get_key =
                |strand: &StripStrand| (Reverse(strand.centroid.distance_squared(eye).to_bits()), strand.points.start);
            self.strands.sort_by_cached_key(get_key);
            let indices: Vec<u32> = if primitive == Primitive::LineStripAdjacency {
                // Point 0 is padding, as at both ends of the unsorted strip.
                let points = self.strands.iter().flat_map(|strand| strand.points.clone());
                [0].into_iter().chain(points).chain([0, 0]).collect()
            } else {
                let starts = self.strands.iter().flat_map(|strand| &self.window_starts[strand.windows.clone()]);
                Vec::from_iter(starts.map(|&start| create_window_indices(start, self.vertex_array.vertex_count)))
                    .into_flattened()
            };
            ((eye, primitive), self.index_stream.upload_items(gl, &indices))
        });
        indices.clone()
    }

    /// Splits `call`, which draws the strands as sorted for `eye`, into one call for each slab of distance.
    pub(super) fn split_into_slabs(&self, call: &DrawCall, eye: Vec3, thickness: f32) -> Vec<DrawCall> {
        let find_slab = |strand: &StripStrand| (strand.centroid.distance(eye) / thickness).floor();
        let count_windows = |strand: &StripStrand| match call.primitive {
            Primitive::LineStripAdjacency => strand.points.len(),
            _ => strand.windows.len(),
        };
        let mut start = 0;
        let create_call = |strands: &[StripStrand]| {
            let first_window = start;
            start += strands.iter().map(count_windows).sum::<usize>();
            DrawCall {
                queue: RenderQueue::from_blend_distance((find_slab(&strands[0]) * thickness).into()),
                ranges: vec![call.ranges[0].select_primitives(call.primitive, first_window..start)],
                ..call.clone()
            }
        };
        self.strands.chunk_by(|a, b| find_slab(a) == find_slab(b)).map(create_call).collect()
    }
}
