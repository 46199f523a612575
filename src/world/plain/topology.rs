//! Turns every draw mode into separate primitives, so that any one of them can be drawn alone.

use super::VertexTable;
use crate::geometry::VertexWelder;
use crate::scene::DrawMode;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// How the vertices of a table are connected.
pub(super) enum Connectivity {
    /// One sequence, in the given order or else in the table's. The draw mode alone connects it.
    Sequence(Option<Vec<u32>>),
    /// Several sequences, each with whether it is closed.
    Strips(Vec<(Range<u32>, bool)>),
    Triangles(Vec<[u32; 3]>),
}

/// Appends the primitives that GL would assemble from `sequence`.
fn assemble_primitives(sequence: &[u32], mode: DrawMode, indices: &mut Vec<u32>) {
    match mode {
        DrawMode::LineStrip | DrawMode::LineLoop => {
            indices.extend(sequence.array_windows::<2>().flatten());
            if let (DrawMode::LineLoop, [first, .., last]) = (mode, sequence) {
                indices.extend([last, first]);
            }
        }
        DrawMode::LineStripAdjacency => indices.extend(sequence.array_windows::<4>().flatten()),
        DrawMode::TriangleStrip => {
            let triangles = sequence.array_windows().enumerate();
            indices
                .extend(triangles.flat_map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] }));
        }
        _ => indices.extend(&sequence[..sequence.len() - sequence.len() % mode.count_vertices()]),
    }
}

impl DrawMode {
    /// Returns the number of vertices in one primitive.
    pub(crate) fn count_vertices(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines | Self::LineStrip | Self::LineLoop => 2,
            Self::Triangles | Self::TriangleStrip => 3,
            Self::LinesAdjacency | Self::LineStripAdjacency => 4,
            Self::TrianglesAdjacency => 6,
        }
    }

    fn has_shared_vertices(self) -> bool {
        matches!(self, Self::LineStrip | Self::LineLoop | Self::LineStripAdjacency | Self::TriangleStrip)
    }
}

impl VertexTable {
    /// Returns the mode for shaders that have no geometry stage to choose one.
    pub(crate) fn get_default_mode(&self) -> DrawMode {
        let is_mesh = self.vertex_count == 0 || matches!(self.connectivity, Connectivity::Triangles(_));
        if is_mesh { DrawMode::Triangles } else { DrawMode::Points }
    }

    /// Returns the number of vertices at the end of a sequence that complete no primitive.
    pub(crate) fn count_unused_vertices(&self, mode: DrawMode) -> usize {
        let Connectivity::Sequence(order) = &self.connectivity else { return 0 };
        let count = order.as_ref().map_or(self.vertex_count, Vec::len);
        if mode.has_shared_vertices() && count >= mode.count_vertices() { 0 } else { count % mode.count_vertices() }
    }

    /// Returns the vertices of each primitive in turn, or `None` if those are the table's own in order.
    /// A mesh gives a mode for points its vertices, and one for lines its edges.
    pub(crate) fn build_indices(&self, mode: DrawMode) -> Option<Vec<u32>> {
        let mut indices = Vec::new();
        match (&self.connectivity, mode.count_vertices()) {
            (Connectivity::Sequence(Some(order)), _) => assemble_primitives(order, mode, &mut indices),
            (_, 1) => return None,
            (Connectivity::Sequence(None), _) if !mode.has_shared_vertices() => return None,
            (Connectivity::Sequence(None), _) => {
                assemble_primitives(&Vec::from_iter(0..self.vertex_count as u32), mode, &mut indices)
            }
            (Connectivity::Strips(strips), _) => {
                for (range, is_closed) in strips {
                    let is_wrapped = *is_closed && matches!(mode, DrawMode::LineStrip | DrawMode::LineStripAdjacency);
                    let wrapped_count = if is_wrapped { mode.count_vertices() - 1 } else { 0 };
                    assemble_primitives(
                        &Vec::from_iter(range.clone().cycle().take(range.len() + wrapped_count)),
                        mode,
                        &mut indices,
                    );
                }
            }
            (Connectivity::Triangles(triangles), 3) => indices.extend(triangles.as_flattened()),
            (Connectivity::Triangles(triangles), 6) => indices = self.build_adjacency(triangles),
            (Connectivity::Triangles(triangles), vertex_count) => {
                let position_ids = self.weld_positions();
                let mut visited = FxHashSet::default();
                for [start, end] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
                    let [a, b] = [start, end].map(|index| position_ids[index as usize]);
                    if visited.insert([a.min(b), a.max(b)]) {
                        indices.extend(
                            [start, end].iter().flat_map(|&index| std::iter::repeat_n(index, vertex_count / 2)),
                        );
                    }
                }
            }
        }
        Some(indices)
    }

    /// Returns an id for each vertex, which is the same for those that a seam or a crease has split.
    fn weld_positions(&self) -> Vec<u32> {
        let mut welder = VertexWelder::default();
        self.iter_positions()
            .map(|position| welder.get_or_insert_index((position + 0.0).to_array().map(f32::to_bits), || {}))
            .collect()
    }

    /// An edge with no neighbour gets the triangle's own opposite vertex, which makes it a silhouette.
    fn build_adjacency(&self, triangles: &[[u32; 3]]) -> Vec<u32> {
        let position_ids = self.weld_positions();
        let get_edge = |start: u32, end: u32| [position_ids[start as usize], position_ids[end as usize]];
        let corners = || triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
        let opposite_by_edge: FxHashMap<_, _> =
            corners().map(|[start, end, opposite]| (get_edge(start, end), opposite)).collect();
        corners()
            .flat_map(|[start, end, opposite]| {
                [start, opposite_by_edge.get(&get_edge(end, start)).copied().unwrap_or(opposite)]
            })
            .collect()
    }
}
