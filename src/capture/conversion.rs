//! Converts the outputs of a shader that calls `EmitVertex` itself to positions, normals and colours in the world.

use super::CapturedVertex;
use crate::conventions::AttributeSemantic;
use crate::render::ShaderSpaces;
use crate::scene::CoordinateSpace;
use crate::shaders::RecordedOutput;
use crate::shading::Srgb;
use glam::{DMat3, DMat4, DVec3, DVec4, Mat3, Vec2, Vec3, Vec4};

const MAX_SAMPLED_TRIANGLES: usize = 200;

/// Converts clip space to a space whose origin is `origin` in the world.
#[derive(Clone, Copy)]
pub(super) struct OutputConverter {
    local_from_clip: DMat4,
    /// Solves for a position from x, y and w alone, which keep their precision at any distance, and which a depth bias does not change.
    local_from_xyw: Option<DMat4>,
}

impl OutputConverter {
    pub(super) fn new(spaces: &ShaderSpaces, origin: DVec3) -> Self {
        let local_from_clip = DMat4::from_translation(-origin) * spaces.compute_world_from(CoordinateSpace::Clip);
        let rows = local_from_clip.inverse().transpose();
        Self {
            local_from_clip,
            local_from_xyw: Some(
                DMat4::from_cols(rows.x_axis, rows.y_axis, rows.w_axis, DVec4::W).transpose().inverse(),
            ),
        }
    }

    /// Takes normalised device coordinates as the position.
    pub(super) const IDENTITY: Self = Self { local_from_clip: DMat4::IDENTITY, local_from_xyw: None };

    pub(super) fn convert_position(&self, clip: Vec4) -> Vec3 {
        // With w = 1, the shader has divided by w itself, and only z tells the distance.
        match self.local_from_xyw.filter(|_| clip.w != 1.0) {
            Some(matrix) => matrix.transform_point3(Vec3::new(clip.x, clip.y, clip.w).as_dvec3()),
            None => {
                let local = self.local_from_clip * clip.as_dvec4();
                local.truncate() / local.w
            }
        }
        .as_vec3()
    }

    /// `record` holds `gl_Position`, and then each of `outputs`. The normal stays in the shader's own space.
    pub(super) fn convert_vertex(&self, outputs: &[RecordedOutput], record: &[f32]) -> CapturedVertex {
        let position = self.convert_position(Vec4::from_slice(record));
        let mut vertex =
            CapturedVertex { position, normal: Vec3::ZERO, uv: Vec2::ZERO, albedo: Vec3::ONE, primitive_index: 0 };
        let mut rest = &record[4..];
        for output in outputs {
            match output.semantic {
                AttributeSemantic::Normal => vertex.normal = Vec3::from_slice(rest),
                AttributeSemantic::Uv => vertex.uv = Vec2::from_slice(rest),
                _ if output.name.to_lowercase().contains("albedo") => vertex.albedo = Vec3::from_slice(rest),
                _ => vertex.albedo = Srgb::decode_channels(Vec3::from_slice(rest).saturate()),
            }
            rest = &rest[output.component_count..];
        }
        vertex
    }
}

/// A shader does not declare the space of its normals. Returns the transform to world space, of those from world, view
/// and object space, that brings them nearest to the normals of `triangles`.
pub(super) fn infer_normal_transform(spaces: &ShaderSpaces, triangles: &[[CapturedVertex; 3]]) -> Mat3 {
    let measure_agreement = |transform: &Mat3| -> f32 {
        let samples = triangles.iter().step_by(1 + triangles.len() / MAX_SAMPLED_TRIANGLES);
        let measure_triangle = |[a, b, c]: &[CapturedVertex; 3]| {
            let face_normal = (b.position - a.position).cross(c.position - a.position).normalize_or_zero();
            face_normal.dot((transform * (a.normal + b.normal + c.normal)).normalize_or_zero()).abs()
        };
        samples.map(measure_triangle).sum()
    };
    let transforms = [CoordinateSpace::Object, CoordinateSpace::View, CoordinateSpace::World].map(|space| {
        let matrix = DMat3::from_mat4(spaces.compute_world_from(space));
        (matrix * matrix.x_axis.length().recip()).as_mat3()
    });
    transforms.into_iter().max_by(|a, b| measure_agreement(a).total_cmp(&measure_agreement(b))).unwrap_or_default()
}
