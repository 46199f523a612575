//! Converts `f` statements to indexed triangles.

use super::VertexData;
use super::syntax::{Tokens, create_warning, parse_index};
use crate::diagnostic::{Diagnostic, reject};
use crate::formats::import::polygon::{MAX_FACE_CORNERS, triangulate_polygon};
use crate::geometry::{Mesh, Vertex};
use glam::Vec3;
use rustc_hash::FxHashMap;
use std::ops::Range;

const NO_INDEX: u32 = u32::MAX;
/// A corner with no normal stores this plus its smoothing group. Group 0 is flat.
const SMOOTHING_GROUP_BASE: u32 = 1 << 31;

/// The indices of one face corner into [`VertexData`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: u32,
    uv: u32,
    normal: u32,
}

/// The triangles that use one material name.
pub(crate) struct MaterialRange {
    pub(crate) material_name: String,
    pub(crate) triangles: Range<usize>,
}

struct MaterialGroup {
    material_name: String,
    triangles: Vec<[u32; 3]>,
}

#[derive(Default)]
pub(crate) struct MeshBuilder {
    /// One per vertex of the mesh.
    corners: Vec<Corner>,
    /// The first vertex of each position. Most positions have only one, so this avoids a hash lookup.
    first_vertices: Vec<u32>,
    other_vertices: FxHashMap<Corner, u32>,
    /// In order of first use.
    groups: Vec<MaterialGroup>,
    group_indices: FxHashMap<String, usize>,
    current_group: usize,
    smoothing_group: u32,
    /// A scratch buffer for the current face's vertex indices.
    polygon: Vec<u32>,
}

impl MeshBuilder {
    pub(crate) fn set_smoothing_group(&mut self, argument: &str) {
        self.smoothing_group = argument.parse().unwrap_or(u32::from(argument == "on")) % SMOOTHING_GROUP_BASE;
    }

    pub(crate) fn select_material(&mut self, name: &str) {
        self.current_group = *self.group_indices.entry(name.into()).or_insert(self.groups.len());
        if self.current_group == self.groups.len() {
            self.groups.push(MaterialGroup { material_name: name.into(), triangles: Vec::new() });
        }
    }

    pub(crate) fn add_face(&mut self, tokens: Tokens, vertices: &VertexData) -> Result<(), Diagnostic> {
        self.first_vertices.resize(vertices.positions.len(), NO_INDEX);
        self.polygon.clear();
        let mut has_zero_index = false;
        for token in tokens {
            let corner = self.parse_corner(token, vertices, &mut has_zero_index)?;
            let vertex = self.get_or_insert_vertex(corner);
            self.polygon.push(vertex);
        }
        if self.groups.is_empty() {
            self.select_material("");
        }
        let triangles = &mut self.groups[self.current_group].triangles;
        let get_position = |vertex: u32| vertices.positions[self.corners[vertex as usize].position as usize];
        match self.polygon.len() {
            3 => triangles.push([self.polygon[0], self.polygon[1], self.polygon[2]]),
            4..=MAX_FACE_CORNERS => triangulate_polygon(&self.polygon, get_position, triangles),
            count => reject!("a face needs from 3 to {MAX_FACE_CORNERS} corners, and this has {count}"),
        }
        (!has_zero_index).ok_or_else(|| create_warning("a normal or texture index of 0 is read as absent"))
    }

    fn parse_corner(
        &self,
        token: &str,
        vertices: &VertexData,
        has_zero_index: &mut bool,
    ) -> Result<Corner, Diagnostic> {
        let (position, rest) = split_at_slash(token);
        let (uv, normal) = split_at_slash(rest);
        // Some exporters write indices for an attribute that they omit entirely.
        let mut parse_optional = |token: &str, count: usize, element_name: &str, default: u32| {
            *has_zero_index |= token == "0" && count > 0;
            if token.is_empty() || token == "0" || count == 0 {
                return Ok(default);
            }
            parse_index(token, count, element_name).map(|index| index as u32)
        };
        let smoothing_index = SMOOTHING_GROUP_BASE + self.smoothing_group;
        let position = parse_index(position, vertices.positions.len(), "vertices")? as u32;
        let uv = parse_optional(uv, vertices.uvs.len(), "texture coordinates", NO_INDEX)?;
        let normal = parse_optional(normal, vertices.normals.len(), "normals", smoothing_index)?;
        let is_normal_zero = vertices.normals.get(normal as usize) == Some(&Vec3::ZERO);
        Ok(Corner { position, uv, normal: if is_normal_zero { smoothing_index } else { normal } })
    }

    fn get_or_insert_vertex(&mut self, corner: Corner) -> u32 {
        let next_vertex = self.corners.len() as u32;
        let first_vertex = &mut self.first_vertices[corner.position as usize];
        let vertex = if *first_vertex == NO_INDEX {
            *first_vertex = next_vertex;
            next_vertex
        } else if self.corners[*first_vertex as usize] == corner {
            *first_vertex
        } else {
            *self.other_vertices.entry(corner).or_insert(next_vertex)
        };
        if vertex == next_vertex {
            self.corners.push(corner);
        }
        vertex
    }

    pub(crate) fn build_mesh(self, data: &VertexData) -> (Mesh, Vec<MaterialRange>) {
        let vertices = self.corners.iter().map(|corner| Vertex {
            position: data.positions[corner.position as usize],
            normal: data.normals.get(corner.normal as usize).copied().unwrap_or_default(),
            uv: data.uvs.get(corner.uv as usize).copied().unwrap_or_default(),
            albedo: data.get_color(corner.position as usize),
        });
        let mut mesh = Mesh { origin: data.origin, vertices: vertices.collect(), triangles: Vec::new() };
        let mut ranges = Vec::new();
        for group in self.groups.into_iter().filter(|group| !group.triangles.is_empty()) {
            let start = mesh.triangles.len();
            mesh.triangles.extend(group.triangles);
            ranges.push(MaterialRange { material_name: group.material_name, triangles: start..mesh.triangles.len() });
        }
        compute_smooth_normals(&mut mesh, &self.corners);
        (mesh, ranges)
    }
}

/// Faster than `split_once` on tokens of a few bytes.
#[inline]
fn split_at_slash(token: &str) -> (&str, &str) {
    match token.bytes().position(|byte| byte == b'/') {
        Some(offset) => (&token[..offset], &token[offset + 1..]),
        None => (token, ""),
    }
}

/// Within each smoothing group, gives each position the area-weighted mean normal of its faces.
fn compute_smooth_normals(mesh: &mut Mesh, corners: &[Corner]) {
    let mut slots = FxHashMap::default();
    let assign_slot = |corner: &Corner| {
        let next_slot = slots.len();
        let is_smooth = corner.normal > SMOOTHING_GROUP_BASE;
        is_smooth.then(|| *slots.entry((corner.position, corner.normal)).or_insert(next_slot))
    };
    let vertex_slots: Vec<_> = corners.iter().map(assign_slot).collect();
    if slots.is_empty() {
        return;
    }
    let mut sums = vec![Vec3::ZERO; slots.len()];
    for (triangle, indices) in mesh.triangles.iter().enumerate() {
        let area_vector = mesh.compute_area_vector(triangle);
        for slot in indices.iter().filter_map(|&index| vertex_slots[index as usize]) {
            sums[slot] += area_vector;
        }
    }
    for (vertex, slot) in mesh.vertices.iter_mut().zip(vertex_slots) {
        if let Some(slot) = slot {
            vertex.normal = sums[slot].as_dvec3().normalize_or_zero().as_vec3();
        }
    }
}
