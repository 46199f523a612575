//! Finds where one set of primitives departs from another, whatever their order and their triangulation.

use super::CaptureOutput;
use crate::gl::Primitive;
use glam::DVec3;

/// The other diagonal of a twisted quad moves a triangle's centre, so that may be off by this fraction of its inradius.
const CENTER_SLACK: f64 = 0.5;

/// Primitives in world space. A point or a line is a degenerate triangle.
#[derive(Default)]
pub(super) struct Shape {
    primitive: Option<Primitive>,
    /// Each with the index of the input primitive that emitted it.
    triangles: Vec<([DVec3; 3], u32)>,
}

impl Shape {
    /// Omits the primitives that are not finite, as the rasteriser does.
    pub(super) fn add_output(&mut self, output: &CaptureOutput) {
        for vertices in output.vertices.chunks(output.primitive.get_vertex_count()) {
            let corners =
                [0, 1, 2].map(|index| output.origin + vertices[index.min(vertices.len() - 1)].position.as_dvec3());
            if corners.iter().all(|corner| corner.is_finite()) {
                self.primitive = Some(output.primitive);
                self.triangles.push((corners, vertices[0].primitive_index));
            }
        }
    }

    pub(super) fn count_primitives(&self) -> usize {
        self.triangles.len()
    }

    pub(super) fn get_noun(&self) -> &'static str {
        match self.primitive {
            None => "nothing",
            Some(Primitive::Points) => "points",
            Some(Primitive::Lines) => "lines",
            Some(_) => "triangles",
        }
    }
}

fn measure_distance(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let edges = [[a, b], [b, c], [c, a]];
    if let Some(normal) = (b - a).cross(c - a).try_normalize()
        && edges.iter().all(|&[start, end]| (end - start).cross(point - start).dot(normal) >= 0.0)
    {
        return (point - a).dot(normal).abs();
    }
    let measure_edge = |[start, end]: [DVec3; 2]| {
        let t = (point - start).dot(end - start) / start.distance_squared(end).max(f64::MIN_POSITIVE);
        point.distance(start.lerp(end, t.clamp(0.0, 1.0)))
    };
    edges.map(measure_edge).into_iter().fold(f64::INFINITY, f64::min)
}

/// Returns a vertex or a centre of `shape` that is further than `tolerance` from `other`, its source, and that distance.
pub(super) fn find_distant_point(shape: &Shape, other: &Shape, tolerance: f64) -> Option<(DVec3, u32, f64)> {
    // Both shapes are in the order of their inputs, so the search goes outward from the previous match.
    let mut previous_index = 0usize;
    for &([a, b, c], source) in &shape.triangles {
        let inradius =
            (b - a).cross(c - a).length() / (a.distance(b) + b.distance(c) + c.distance(a)).max(f64::MIN_POSITIVE);
        for (point, slack) in [(a, 0.0), (b, 0.0), (c, 0.0), ((a + b + c) / 3.0, CENTER_SLACK * inradius)] {
            let count = other.triangles.len();
            let mut indices = (0..count).map(|step| if step % 2 == 0 { previous_index + step / 2 } else { previous_index + count - 1 - step / 2 } % count);
            match indices.find(|&index| measure_distance(point, other.triangles[index].0) <= tolerance + slack) {
                Some(index) => previous_index = index,
                None => {
                    let distances = other.triangles.iter().map(|&(triangle, _)| measure_distance(point, triangle));
                    return Some((point, source, distances.fold(f64::INFINITY, f64::min)));
                }
            }
        }
    }
    None
}
