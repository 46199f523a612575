//! What an engine's wind shader needs to know about a plant, besides its root.

use super::Vertex;
use glam::Vec3;

/// Where a vertex has its position along its plant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LengthCoordinate {
    U,
    V,
    /// Its distance from the root, as a fraction of this many metres.
    Distance(f32),
}

/// The same for every plant of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PlantParameters {
    /// 1 bends as grass does by default.
    pub(crate) stiffness: f32,
    pub(crate) length_coordinate: LengthCoordinate,
}

impl PlantParameters {
    /// Returns 0 at the root, and 1 at the tip.
    pub(crate) fn get_length_fraction(self, vertex: &Vertex, root: Vec3) -> f32 {
        match self.length_coordinate {
            LengthCoordinate::U => vertex.uv.x,
            LengthCoordinate::V => vertex.uv.y,
            LengthCoordinate::Distance(length) => vertex.position.distance(root) / length,
        }
        .clamp(0.0, 1.0)
    }
}
