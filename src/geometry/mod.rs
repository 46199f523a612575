//! Curves, meshes, cameras and random numbers. No file access and no GL.

mod basis;
mod bezier;
mod bounds;
mod camera;
mod chains;
pub(crate) mod frames;
mod frustum;
mod grid;
mod mesh;
pub(crate) mod nurbs;
mod plant;
mod random;
pub(crate) mod simplify;
mod weld;

pub use basis::{Basis, CurveStyle};
pub(crate) use basis::{Strand, Strands};
pub(crate) use bezier::CubicBezier;
pub use bezier::iter_spans;
pub(crate) use bounds::Bounds;
pub(crate) use camera::{Camera, Lens};
pub(crate) use chains::{BezierChains, ChainEnd, ControlPoint};
pub use frustum::Frustum;
pub(crate) use grid::{Grid2d, Texel};
pub use mesh::Mesh;
pub(crate) use mesh::Vertex;
pub(crate) use plant::{LengthCoordinate, PlantParameters};
pub use random::{Random, hash_u64};
pub(crate) use weld::VertexWelder;

/// A distance in metres that exceeds any in a scene. Unlike infinity, it is safe in shader arithmetic.
pub(crate) const UNBOUNDED_DISTANCE: f64 = 1e20;

/// GLSL's `smoothstep`: 0 at `start`, 1 at `end`, with zero slope at both.
pub(crate) fn smoothstep(start: f64, end: f64, x: f64) -> f64 {
    let t = ((x - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
