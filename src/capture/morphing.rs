//! Bakes the wind into morph targets that loop.
//!
//! The wind does not repeat. So the first frames fade in from those that follow the last.

use super::{CaptureError, CaptureList, CaptureOutput, FeedbackRecorder};
use crate::geometry::{Frustum, smoothstep};
use crate::render::{FrameParameters, Renderer, SceneObject};
use crate::world::World;
use glam::Vec3;

/// Each frame adds 12 bytes to every vertex, and needs a temporary file.
pub(crate) const MAX_MORPH_FRAMES: usize = 120;
/// The fraction of the loop that fades.
const FADE_FRACTION: f64 = 0.35;

/// The frames of a loop, which starts at the export's time.
#[derive(Clone, Copy)]
pub(crate) struct MorphFrames {
    pub(crate) count: usize,
    pub(crate) frame_rate: f64,
}

/// For each frame, the draw calls whose weighted sum it is.
pub(super) struct MorphTargets(Vec<Vec<(f32, CaptureList)>>);

impl MorphTargets {
    pub(super) fn new(
        renderer: &mut Renderer,
        world: &World,
        frame: &FrameParameters,
        object: &SceneObject,
        frames: MorphFrames,
    ) -> Result<Self, CaptureError> {
        let mut targets = Vec::new();
        for index in 0..frames.count {
            let weight = smoothstep(0.0, FADE_FRACTION, index as f64 / frames.count as f64) as f32;
            let terms = targets.push_mut(Vec::new());
            for (weight, frame_index) in
                [(weight, index), (1.0 - weight, index + frames.count)].into_iter().filter(|&(weight, _)| weight > 0.0)
            {
                let mut frame = frame.clone();
                frame.simulation.time =
                    world.advance_time(frame.simulation.time, frame_index as f64 / frames.frame_rate);
                terms.push((weight, CaptureList::new(renderer, world, &frame, object, Frustum::UNBOUNDED)?));
            }
        }
        Ok(Self(targets))
    }

    /// Returns, for each frame, how far each vertex of a batch is from its position in `base`.
    pub(super) fn capture_offsets(
        &self,
        recorder: &mut FeedbackRecorder,
        batch_index: usize,
        base: &CaptureOutput,
    ) -> Result<Vec<Vec<Vec3>>, CaptureError> {
        let mut frames = Vec::new();
        for terms in &self.0 {
            let offsets = frames.push_mut(vec![Vec3::ZERO; base.vertices.len()]);
            for (weight, list) in terms {
                let captured =
                    list.batches.get(batch_index).map(|batch| recorder.execute_capture(list, batch)).transpose()?;
                let Some(captured) = captured.filter(|captured| captured.vertices.len() == offsets.len()) else {
                    return Err(CaptureError::ChangingTopology(list.object.descriptor.id.to_string()));
                };
                for ((offset, moved), original) in offsets.iter_mut().zip(&captured.vertices).zip(&base.vertices) {
                    *offset += *weight * (moved.position - original.position);
                }
            }
        }
        Ok(frames)
    }
}
