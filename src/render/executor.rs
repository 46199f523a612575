//! Executes draw calls on the rasteriser. It batches their ranges into instanced GL commands, and flushes.

use super::draw_call::{DrawCall, DrawRange, RenderQueue};
use crate::gl::{BlendMode, DeviceProfile, Gl, Primitive, RasterState, UniformSet};
use crate::scene::ObjectId;
use crate::shaders::LinkedProgram;
use std::rc::Rc;

/// Ranges share one instanced command if that draws at most this many times the vertices that each needs.
const MAX_BATCH_VERTEX_RATIO: f32 = 1.1;

/// The draw calls of one object in one render queue, each with its linked program.
pub(crate) struct DrawList {
    pub(super) object_id: ObjectId,
    /// For the profiler and for graphics debuggers.
    pub(crate) label: String,
    pub(crate) queue: RenderQueue,
    pub(super) calls: Vec<(Rc<LinkedProgram>, DrawCall)>,
}

impl DrawList {
    /// Omits a call whose entry in `programs` failed to link or cannot emit a primitive.
    pub(crate) fn group_by_queue(
        object_id: ObjectId,
        programs: &[Option<Rc<LinkedProgram>>],
        calls: Vec<DrawCall>,
        is_wireframe: bool,
    ) -> Vec<Self> {
        let mut lists: Vec<Self> = Vec::new();
        for mut call in calls {
            let Some(linked) = programs[call.program_index].clone() else { continue };
            if !linked.program.can_emit_primitives() || call.ranges.is_empty() {
                continue;
            }
            if is_wireframe {
                call.state = RasterState { is_wireframe, blend_mode: BlendMode::Alpha, ..call.state };
            }
            let queue = call.queue;
            match lists.iter_mut().find(|list| list.queue == queue) {
                Some(list) => list.calls.push((linked, call)),
                None => {
                    let suffix = if matches!(queue, RenderQueue::Blended(_)) { " blended" } else { "" };
                    lists.push(Self {
                        object_id,
                        label: format!("{object_id}{suffix}"),
                        queue,
                        calls: vec![(linked, call)],
                    });
                }
            }
        }
        lists
    }
}

/// The input that was submitted to the GPU.
#[derive(Clone, Copy, Default)]
pub(crate) struct DrawCounts {
    /// Primitives, over all instances.
    pub(crate) primitive_count: usize,
    /// Those of the primitives that a geometry shader received.
    pub(crate) invocation_count: usize,
    /// The sum of `max_vertices` over those invocations. A GPU reserves that much, whatever they emit.
    pub(crate) declared_vertex_count: usize,
    /// Points, counted once however many instances draw each.
    pub(crate) root_count: usize,
}

impl std::iter::Sum for DrawCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, counts| Self {
            primitive_count: sum.primitive_count + counts.primitive_count,
            invocation_count: sum.invocation_count + counts.invocation_count,
            declared_vertex_count: sum.declared_vertex_count + counts.declared_vertex_count,
            root_count: sum.root_count + counts.root_count,
        })
    }
}

/// Draws `list` into the bound target. Each call's own uniforms take precedence over `shared_uniforms`.
pub(crate) fn execute_raster(
    gl: &Gl,
    profile: &DeviceProfile,
    list: &DrawList,
    shared_uniforms: &[&UniformSet],
) -> DrawCounts {
    let mut executor = RasterExecutor { gl, unflushed_triangles: 0, counts: DrawCounts::default() };
    for (linked, call) in &list.calls {
        call.state.apply_state(gl);
        linked.program.bind_with_uniforms(&[&[&*call.uniforms], shared_uniforms].concat());
        // Only a software renderer flushes. There, only a geometry shader keeps the submitting thread busy for long
        // enough to starve the rasteriser's threads.
        let flush_interval = profile.triangles_per_flush.filter(|_| linked.program.geometry_layout.is_some());
        let previous_count = executor.counts.primitive_count;
        executor.execute_call(call, flush_interval.unwrap_or(usize::MAX));
        if let Some(layout) = linked.program.geometry_layout {
            let invocation_count = executor.counts.primitive_count - previous_count;
            executor.counts.invocation_count += invocation_count;
            executor.counts.declared_vertex_count += invocation_count * layout.max_vertices;
        }
    }
    executor.counts
}

struct RasterExecutor<'a> {
    gl: &'a Gl,
    unflushed_triangles: usize,
    counts: DrawCounts,
}

impl RasterExecutor<'_> {
    fn execute_call(&mut self, call: &DrawCall, triangles_per_flush: usize) {
        let mut ranges = &call.ranges[..];
        while let Some(first) = ranges.first() {
            let parts = first.split_by_triangles(call.primitive, triangles_per_flush);
            let mut record_count = 1;
            if parts.len() > 1 {
                for part in &parts {
                    self.draw_batch(call, part, 1);
                    self.flush_commands();
                }
            } else {
                let triangles_per_record = first.estimate_triangles(call.primitive).max(1);
                let triangles_to_flush = triangles_per_flush.saturating_sub(self.unflushed_triangles);
                record_count = count_batchable(ranges, triangles_to_flush.div_ceil(triangles_per_record));
                self.draw_batch(call, first, record_count);
                self.unflushed_triangles += record_count * triangles_per_record;
                if self.unflushed_triangles >= triangles_per_flush {
                    self.flush_commands();
                }
            }
            ranges = &ranges[record_count..];
        }
    }

    fn draw_batch(&mut self, call: &DrawCall, range: &DrawRange, record_count: usize) {
        let command = call.create_command(range, record_count);
        call.vertex_array.execute_command(&command);
        self.counts.primitive_count += call.primitive.count_primitives(range.vertices.len()) * command.instance_count;
        if call.primitive == Primitive::Points && call.queue == RenderQueue::Landscape {
            self.counts.root_count += range.vertices.len() * record_count;
        }
    }

    fn flush_commands(&mut self) {
        self.gl.flush_commands();
        self.unflushed_triangles = 0;
    }
}

/// Returns how many leading `ranges` one command can draw, from 1 to `max_count`. They must have consecutive records,
/// and their vertices must be a prefix of the first range's.
fn count_batchable(ranges: &[DrawRange], max_count: usize) -> usize {
    let first = &ranges[0];
    let is_batchable = |&(offset, range): &(usize, &DrawRange)| {
        range.record_index == first.record_index + offset
            && range.vertices.start == first.vertices.start
            && range.vertices.end <= first.vertices.end
            && range.vertices.len() as f32 * MAX_BATCH_VERTEX_RATIO >= first.vertices.len() as f32
    };
    ranges.iter().enumerate().take(max_count).take_while(is_batchable).count().max(1)
}
