//! Finds the geometry shader invocation whose output is under the pointer.

use super::list::CaptureBatch;
use super::{
    CaptureError, CaptureList, CaptureOutput, CapturedVertex, FeedbackRecorder, InvocationId, list_inspectable_objects,
};
use crate::geometry::{CubicBezier, Frustum};
use crate::gl::Primitive;
use crate::render::{DebugVariant, FrameParameters, Renderer};
use crate::scene::ObjectId;
use crate::world::World;
use glam::{DMat4, DVec2, DVec3};

/// With nothing under the pointer, the nearest primitive within this distance is picked.
const PICK_RADIUS_PX: f64 = 14.0;
/// A primitive within this distance counts as under the pointer, because a blade can be thinner than a pixel.
const HIT_TOLERANCE_PX: f64 = 1.0;
/// The number of line segments that approximate a span's centre line.
const SPAN_SEGMENT_COUNT: u8 = 16;

/// Compares by distance from the pointer, and then by distance from the eye.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct PickScore {
    /// 0 for a hit.
    miss_px: f64,
    depth: f64,
}

/// Returns the invocation whose output is at `position_px`. If there is none, it also considers each invocation's
/// input, so that one that emits nothing can be picked.
pub fn pick_invocation(
    renderer: &mut Renderer,
    world: &World,
    frame: &FrameParameters,
    position_px: DVec2,
) -> Result<Option<InvocationId>, CaptureError> {
    Ok(find_best_invocation(renderer, world, frame, position_px)?.map(|(_, id)| id))
}

/// Returns the object at `position_px`, and the invocation there if a geometry shader draws it.
pub(crate) fn pick_object(
    renderer: &mut Renderer,
    world: &World,
    frame: &FrameParameters,
    position_px: DVec2,
) -> Result<Option<(ObjectId, Option<InvocationId>)>, CaptureError> {
    let direction = frame.camera.unproject_pixel(position_px, frame.size);
    let hits = world.solids.iter().filter_map(|solid| {
        Some((solid.intersect_ray(frame.camera.eye, direction, frame.simulation.time.seconds)?, solid))
    });
    let solid_hit = hits.min_by(|a, b| a.0.total_cmp(&b.0));
    Ok(match find_best_invocation(renderer, world, frame, position_px)? {
        Some((score, id)) if solid_hit.is_none_or(|(depth, _)| score.miss_px == 0.0 && score.depth < depth) => {
            Some((id.object_id, Some(id)))
        }
        _ => solid_hit.map(|(_, solid)| (solid.id, None)),
    })
}

fn find_best_invocation(
    renderer: &mut Renderer,
    world: &World,
    frame: &FrameParameters,
    position_px: DVec2,
) -> Result<Option<(PickScore, InvocationId)>, CaptureError> {
    let frustum = compute_pick_frustum(world, frame, position_px);
    let objects = list_inspectable_objects(&renderer.passes, world);
    let mut recorder = FeedbackRecorder::new(&renderer.gl)?;
    let mut picker = Picker { frame, position_px, best: None };
    for debug_variant in [DebugVariant::None, DebugVariant::Inputs] {
        for object in &objects {
            let mut list =
                CaptureList::with_programs(renderer, world, frame, object, frustum, debug_variant, |descriptor| {
                    descriptor
                })?;
            list.records_sources = true;
            for batch in &list.batches {
                if picker.should_capture(batch) {
                    let captured = recorder.execute_capture(&list, batch)?;
                    picker.test_batch(object.descriptor.id, batch, &captured, debug_variant);
                }
            }
        }
        if picker.get_hit_depth().is_some() {
            break;
        }
    }
    Ok(picker.best)
}

/// Returns the part of the view within [`PICK_RADIUS_PX`] of the pointer.
fn compute_pick_frustum(world: &World, frame: &FrameParameters, position_px: DVec2) -> Frustum {
    let size = frame.size.as_dvec2();
    let pointer_ndc = DVec2::new(1.0, -1.0) * (2.0 * position_px / size - 1.0);
    let zoom = DMat4::from_scale((size / (2.0 * PICK_RADIUS_PX)).extend(1.0))
        * DMat4::from_translation(-pointer_ndc.extend(0.0));
    Frustum::new(zoom * frame.compute_clip_from_world(&frame.camera, world))
}

struct Picker<'a> {
    frame: &'a FrameParameters,
    position_px: DVec2,
    best: Option<(PickScore, InvocationId)>,
}

impl Picker<'_> {
    fn get_hit_depth(&self) -> Option<f64> {
        self.best.as_ref().filter(|(score, _)| score.miss_px == 0.0).map(|(score, _)| score.depth)
    }

    /// Returns false for a batch that lies entirely behind a hit.
    fn should_capture(&self, batch: &CaptureBatch) -> bool {
        match (batch.range.bounds, self.get_hit_depth()) {
            (Some(bounds), Some(depth)) => bounds.measure_distance(self.frame.camera.eye) < depth,
            _ => true,
        }
    }

    fn test_batch(
        &mut self,
        object_id: ObjectId,
        batch: &CaptureBatch,
        captured: &CaptureOutput,
        debug_variant: DebugVariant,
    ) {
        let CaptureBatch { input_primitive, first_primitive, .. } = *batch;
        let get_position = |vertex: &CapturedVertex| captured.origin + vertex.position.as_dvec3();
        let mut test_primitive = |index: usize, triangle: [DVec3; 3]| {
            if let Some(score) = self.score_triangle(triangle)
                && self.best.as_ref().is_none_or(|(best_score, _)| score < *best_score)
            {
                self.best = Some((score, batch.create_id(object_id, index)));
            }
        };
        if debug_variant != DebugVariant::Inputs {
            for vertices in captured.vertices.chunks(captured.primitive.get_vertex_count()) {
                let triangle = [0, 1, 2].map(|index| get_position(&vertices[index % vertices.len()]));
                test_primitive(vertices[0].primitive_index as usize, triangle);
            }
        } else if input_primitive == Primitive::LineStripAdjacency {
            // `inspect/inputs.geom` sets u to 1 where a span starts.
            for (index, window) in
                captured.vertices.array_windows().enumerate().filter(|(_, window)| window[0].uv.x > 0.0)
            {
                let span = CubicBezier(window.map(|vertex: CapturedVertex| vertex.position));
                let get_point = |step: u8| {
                    captured.origin + span.evaluate_point(f32::from(step) / f32::from(SPAN_SEGMENT_COUNT)).as_dvec3()
                };
                for step in 0..SPAN_SEGMENT_COUNT {
                    test_primitive(first_primitive + index, [step, step + 1, step].map(get_point));
                }
            }
        } else {
            for (index, vertex) in captured.vertices.iter().enumerate() {
                test_primitive(first_primitive + index / input_primitive.get_stride(), [get_position(vertex); 3]);
            }
        }
    }

    /// A point or a line is given as a degenerate triangle. Returns `None` if it is outside the pick radius.
    fn score_triangle(&self, triangle: [DVec3; 3]) -> Option<PickScore> {
        let FrameParameters { camera, size, .. } = self.frame;
        let project = |point| Some(camera.project_point(point, *size)? - self.position_px);
        let [a, b, c] = [project(triangle[0])?, project(triangle[1])?, project(triangle[2])?];
        let edges = [[a, b], [b, c], [c, a]];
        let sides = edges.map(|[start, end]| (end - start).perp_dot(start));
        let is_inside = sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0);
        let distance_px =
            if is_inside { 0.0 } else { edges.map(measure_segment_distance).into_iter().fold(f64::MAX, f64::min) };
        // Large triangles may cross, so the depth is that under the pointer. Its reciprocal is linear on screen.
        let weights = if is_inside { DVec3::new(sides[1], sides[2], sides[0]) } else { DVec3::ONE };
        let reciprocals = DVec3::from(triangle.map(|point| (point - camera.eye).dot(camera.get_forward()).recip()));
        let cosine = camera.unproject_pixel(self.position_px, *size).dot(camera.get_forward());
        let depth = weights.element_sum() / (weights.dot(reciprocals) * cosine);
        let score = PickScore { miss_px: (distance_px - HIT_TOLERANCE_PX).max(0.0), depth };
        (distance_px < PICK_RADIUS_PX).then_some(score)
    }
}

/// Returns the distance from the origin to a line segment.
fn measure_segment_distance([start, end]: [DVec2; 2]) -> f64 {
    let edge = end - start;
    let t = (-start.dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (start + t * edge).length()
}
