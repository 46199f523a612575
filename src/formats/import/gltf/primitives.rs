//! Transforms a glTF's primitives into one mesh and one set of strands.

use super::accessors::{Document, Elements};
use super::materials::ConvertedMaterial;
use super::nodes::MeshNode;
use crate::diagnostic::{Diagnostic, reject};
use crate::geometry::{Basis, ControlPoint, Mesh, Strands, Vertex};
use glam::{Affine2, DMat4, DVec3, Mat3A, Mat4, Vec2, Vec3, Vec4Swizzles};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use rayon::prelude::*;

/// Smaller primitives are read on one thread.
const MIN_PARALLEL_COUNT: usize = 8192;
const MAX_COORDINATE: f32 = 1e9;

/// The accessors of one primitive of one node.
pub(super) struct PrimitiveReader<'a> {
    pub(super) mode: Mode,
    positions: Elements<'a>,
    normals: Option<Elements<'a>>,
    uvs: Option<Elements<'a>>,
    uv_transform: Affine2,
    colors: Option<Elements<'a>>,
    indices: Option<Elements<'a>>,
    /// The offsets of each morph target that has a default weight, and that weight.
    targets: Vec<(Elements<'a>, f32)>,
    /// The indices of each vertex's joints, and their weights.
    skin: Option<[Elements<'a>; 2]>,
    joint_transforms: Vec<Mat4>,
}

fn compute_normal_transform(transform: Mat4) -> Mat3A {
    // The cofactors exist even where the inverse does not.
    let Mat3A { x_axis, y_axis, z_axis } = Mat3A::from_mat4(transform);
    Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis))
        * transform.determinant().signum()
}

impl<'a> PrimitiveReader<'a> {
    /// Returns `None` for a primitive with no positions. Its output will be relative to `origin`.
    pub(super) fn new(
        document: &'a Document,
        mesh_node: &MeshNode,
        primitive: &Primitive,
        weights: &[f32],
        material: &ConvertedMaterial,
        origin: DVec3,
    ) -> Result<Option<Self>, Diagnostic> {
        let read_attribute = |semantic, min_count, component_count| {
            primitive
                .attributes
                .get(&Valid(semantic))
                .map(|&index| document.read_accessor(index, min_count, component_count))
                .transpose()
        };
        let Some(positions) = read_attribute(Semantic::Positions, 0, 3)? else { return Ok(None) };
        let Valid(mode) = primitive.mode else { reject!("a primitive has an unknown mode") };
        let count = positions.count;
        let mut targets = Vec::new();
        for (target, &weight) in primitive.targets.iter().flatten().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            targets.extend(
                target
                    .positions
                    .map(|index| document.read_accessor(index, count, 3))
                    .transpose()?
                    .map(|offsets| (offsets, weight)),
            );
        }
        let skin = read_attribute(Semantic::Joints(0), count, 4)?.zip(read_attribute(Semantic::Weights(0), count, 4)?);
        Ok(Some(Self {
            mode,
            positions,
            normals: read_attribute(Semantic::Normals, count, 3)?,
            uvs: read_attribute(Semantic::TexCoords(material.uv_set), count, 2)?,
            uv_transform: material.uv_transform,
            colors: read_attribute(Semantic::Colors(0), count, 3)?,
            indices: primitive.indices.map(|index| document.read_accessor(index, 0, 1)).transpose()?,
            targets,
            skin: skin.filter(|_| !mesh_node.joint_transforms.is_empty()).map(Into::into),
            joint_transforms: mesh_node
                .joint_transforms
                .iter()
                .map(|&joint| (DMat4::from_translation(-origin) * joint).as_mat4())
                .collect(),
        }))
    }

    pub(super) fn has_colors(&self) -> bool {
        self.colors.is_some()
    }

    pub(super) fn has_faces(&self) -> bool {
        matches!(self.mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
    }

    pub(super) fn count_vertices(&self) -> usize {
        self.positions.count
    }

    pub(super) fn count_indices(&self) -> usize {
        self.indices.as_ref().map_or(self.positions.count, |indices| indices.count)
    }

    pub(super) fn count_triangles(&self) -> usize {
        if self.mode == Mode::Triangles { self.count_indices() / 3 } else { self.count_indices().saturating_sub(2) }
    }

    #[inline]
    fn get_index(&self, position: usize) -> u32 {
        self.indices.as_ref().map_or(position as u32, |indices| indices.get_integer(position))
    }

    #[inline]
    fn read_vertex(&self, index: usize, mut transforms: (Mat4, Mat3A)) -> Vertex {
        if let Some([joints, weights]) = &self.skin {
            let [joints, weights] = [joints, weights].map(|elements| elements.get_vector(index));
            let weigh_joint = |slot: usize| {
                self.joint_transforms
                    .get(joints[slot] as usize)
                    .map_or(Mat4::ZERO, |&joint| joint * (weights[slot] / weights.element_sum()))
            };
            if weights.element_sum() > 0.0 {
                let blended = (0..4).map(weigh_joint).sum();
                transforms = (blended, compute_normal_transform(blended));
            }
        }
        let position = self
            .targets
            .iter()
            .fold(self.positions.get_vector(index), |sum, (offsets, weight)| sum + *weight * offsets.get_vector(index));
        let uv = self.uvs.as_ref().map(|uvs| self.uv_transform.transform_point2(uvs.get_vector(index).xy()));
        Vertex {
            position: (transforms.0 * position.with_w(1.0)).truncate(),
            normal: self.normals.as_ref().map_or_default(|normals| {
                (transforms.1 * glam::Vec3A::from_vec4(normals.get_vector(index))).normalize_or_zero().into()
            }),
            uv: uv.map_or_default(|uv| Vec2::new(uv.x, 1.0 - uv.y)),
            albedo: self.colors.as_ref().map_or(Vec3::ONE, |colors| colors.get_vector(index).saturate().truncate()),
        }
    }

    fn append_vertices(&self, transform: Mat4, vertices: &mut Vec<Vertex>) -> Result<(), Diagnostic> {
        let transforms = (transform, compute_normal_transform(transform));
        let is_valid = std::sync::atomic::AtomicBool::new(true);
        let read_checked = |index| {
            let vertex = self.read_vertex(index, transforms);
            if !(vertex.position.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
                && vertex.uv.is_finite()
                && vertex.albedo.is_finite())
            {
                is_valid.store(false, std::sync::atomic::Ordering::Relaxed);
            }
            vertex
        };
        vertices
            .par_extend((0..self.positions.count).into_par_iter().with_min_len(MIN_PARALLEL_COUNT).map(read_checked));
        if !is_valid.into_inner() {
            reject!("a vertex has a value that is not a finite number within ±{MAX_COORDINATE:e}");
        }
        Ok(())
    }

    pub(super) fn check_indices(&self) -> Result<(), Diagnostic> {
        let Some(indices) = &self.indices else { return Ok(()) };
        let max_index = (0..indices.count)
            .into_par_iter()
            .with_min_len(MIN_PARALLEL_COUNT)
            .map(|position| indices.get_integer(position))
            .max();
        match max_index {
            Some(index) if index as usize >= self.positions.count => {
                reject!("a primitive has the index {index}, and only {} vertices", self.positions.count)
            }
            _ => Ok(()),
        }
    }

    /// A `transform` that mirrors also reverses the winding, so that the front stays outside.
    pub(super) fn append_faces(&self, transform: Mat4, mesh: &mut Mesh) -> Result<(), Diagnostic> {
        let first_vertex = mesh.vertices.len() as u32;
        self.append_vertices(transform, &mut mesh.vertices)?;
        let is_mirrored = self.skin.as_ref().map_or(transform, |_| self.joint_transforms[0]).determinant() < 0.0;
        let read_triangle = |index: usize| {
            let positions = match self.mode {
                Mode::TriangleStrip => [index, index + 1 + index % 2, index + 2 - index % 2],
                Mode::TriangleFan => [index + 1, index + 2, 0],
                _ => [3 * index, 3 * index + 1, 3 * index + 2],
            };
            let [a, b, c] = positions.map(|position| first_vertex + self.get_index(position));
            if is_mirrored { [a, c, b] } else { [a, b, c] }
        };
        mesh.triangles.par_extend(
            (0..self.count_triangles()).into_par_iter().with_min_len(MIN_PARALLEL_COUNT).map(read_triangle),
        );
        Ok(())
    }

    /// A point is a strand of length 0. Lines that share an end are joined.
    pub(super) fn append_strands(&self, transform: Mat4, color: Vec3, strands: &mut Strands) -> Result<(), Diagnostic> {
        let mut vertices = Vec::new();
        self.append_vertices(transform, &mut vertices)?;
        let indices = Vec::from_fn(self.count_indices(), |position| self.get_index(position));
        let mut add_strand = |indices: &mut dyn Iterator<Item = u32>| {
            let points = indices.map(|index| vertices[index as usize]).map(|vertex| ControlPoint {
                color: color * vertex.albedo,
                ..ControlPoint::from_position(vertex.position)
            });
            strands.points.extend(points);
            strands.end_strand(Basis::Linear, self.mode == Mode::LineLoop);
        };
        match self.mode {
            Mode::Points => indices.iter().for_each(|&index| add_strand(&mut [index; 2].into_iter())),
            Mode::Lines => {
                for lines in indices.as_chunks::<2>().0.chunk_by(|a, b| a[1] == b[0]) {
                    add_strand(&mut [lines[0][0]].into_iter().chain(lines.iter().map(|line| line[1])));
                }
            }
            _ if indices.len() > 1 => add_strand(&mut indices.iter().copied()),
            _ => {}
        }
        Ok(())
    }
}
