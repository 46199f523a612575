//! Identifies the invocations of a geometry shader.

use super::{CaptureError, CaptureList};
use crate::geometry::{Bounds, Frustum};
use crate::render::{DebugVariant, DrawId, FrameParameters, PassList, Renderer, SceneObject, ShaderVariant};
use crate::scene::ObjectId;
use crate::world::World;
use std::fmt;

/// Identifies one input primitive of a geometry shader, from frame to frame.
#[derive(Clone, Debug, PartialEq)]
pub struct InvocationId {
    pub(crate) object_id: ObjectId,
    pub(super) draw_id: DrawId,
    /// The bounds of its draw range.
    pub(super) bounds: Option<Bounds>,
    /// Its index within its draw range, counted through the instances of a plain object.
    pub(super) primitive_index: usize,
}

impl fmt::Display for InvocationId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let noun = if self.object_id.is_grass() { "root" } else { "primitive" };
        write!(f, "{}, {noun} {}", self.object_id, self.primitive_index)
    }
}

/// Returns the objects that a geometry shader draws, or can draw.
pub(crate) fn list_inspectable_objects(passes: &PassList, world: &World) -> Vec<SceneObject> {
    passes.list_objects_in_variant(world, ShaderVariant::for_capture(world, false, DebugVariant::InterfaceLog))
}

/// Numbers an object's invocations in drawing order, whether or not they are in view.
pub(crate) struct InvocationList(Vec<(InvocationId, usize)>);

impl InvocationList {
    pub(crate) fn new(
        renderer: &mut Renderer,
        world: &World,
        frame: &FrameParameters,
        object: &SceneObject,
    ) -> Result<Self, CaptureError> {
        let list = CaptureList::new(renderer, world, frame, object, Frustum::UNBOUNDED)?;
        let batches = list
            .batches
            .iter()
            .map(|batch| (batch.create_id(object.descriptor.id, batch.get_indices().start), batch.get_indices().len()));
        Ok(Self(batches.collect()))
    }

    pub(crate) fn count_invocations(&self) -> usize {
        self.0.iter().map(|(_, count)| count).sum()
    }

    pub(crate) fn get_id(&self, mut index: usize) -> Option<InvocationId> {
        for (first, count) in &self.0 {
            if index < *count {
                return Some(InvocationId { primitive_index: first.primitive_index + index, ..first.clone() });
            }
            index -= count;
        }
        None
    }

    pub(crate) fn find_index(&self, id: &InvocationId) -> Option<usize> {
        let mut start = 0;
        for (first, count) in &self.0 {
            if first.draw_id == id.draw_id
                && (first.primitive_index..first.primitive_index + count).contains(&id.primitive_index)
            {
                return Some(start + id.primitive_index - first.primitive_index);
            }
            start += count;
        }
        None
    }
}
