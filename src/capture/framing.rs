//! Measures what plain shaders emit, so that the camera can frame it.

use super::{CaptureError, CaptureList, FeedbackRecorder};
use crate::geometry::{Bounds, Frustum};
use crate::render::{FrameParameters, Renderer, SceneObject};
use crate::world::World;
use glam::UVec2;

/// An animated shape is measured at these times, in seconds.
const SAMPLE_TIMES: [f64; 2] = [0.0, 1.5];
const SAMPLE_SIZE: UVec2 = UVec2::new(1280, 720);
/// Of a larger object, only this many evenly spaced batches are measured.
const MAX_BATCH_COUNT: usize = 3;
/// A vertex beyond this multiple of the input's size, such as the far end of a shadow volume, is not framed.
const MAX_RELATIVE_DISTANCE: f64 = 1e4;

/// Sets the bounds of each plain object that has none yet. One whose shaders fail stays unmeasured.
pub fn measure_plain_objects(renderer: &mut Renderer, world: &World) {
    for plain_object in world.plain_objects.iter().filter(|object| object.emitted_bounds.get().is_none()) {
        let object =
            renderer.passes.list_objects(world).into_iter().find(|object| object.descriptor.id == plain_object.id);
        let measure = |object| measure_object(renderer, world, &object, plain_object.compute_input_bounds()).ok();
        plain_object.emitted_bounds.set(object.and_then(measure));
    }
}

fn measure_object(
    renderer: &mut Renderer,
    world: &World,
    object: &SceneObject,
    input_bounds: Bounds,
) -> Result<Bounds, CaptureError> {
    let mut recorder = FeedbackRecorder::new(&renderer.gl)?;
    let mut bounds = Bounds::EMPTY;
    for seconds in SAMPLE_TIMES {
        let list = CaptureList::new(
            renderer,
            world,
            &FrameParameters::from_time(world, SAMPLE_SIZE, seconds),
            object,
            Frustum::UNBOUNDED,
        )?;
        let batches = list.batches.iter().rev().step_by(list.batches.len().div_ceil(MAX_BATCH_COUNT).max(1));
        for batch in batches.chain(list.batches.first().filter(|_| list.batches.len() > MAX_BATCH_COUNT)) {
            if list.get_spaces(batch).is_screen_space {
                return Ok(input_bounds);
            }
            let output = recorder.execute_capture(&list, batch)?;
            let points = output.vertices.iter().map(|vertex| output.origin + vertex.position.as_dvec3());
            let is_near = |point: &glam::DVec3| {
                point.distance(input_bounds.get_center()) < MAX_RELATIVE_DISTANCE * input_bounds.get_diagonal()
            };
            bounds = bounds.union(Bounds::from_points(points.filter(is_near)));
        }
        if list.batches.len() > MAX_BATCH_COUNT {
            return Ok(bounds.union(input_bounds));
        }
    }
    Ok(if bounds.is_empty() || bounds.get_diagonal() == 0.0 { bounds.union(input_bounds) } else { bounds })
}
