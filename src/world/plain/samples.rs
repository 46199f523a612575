//! The inputs of a plain shader that has none of its own. Each also fits a shader that applies no matrix.

use super::VertexTable;
use super::topology::Connectivity;
use super::vertices::create_column;
use crate::conventions::AttributeSemantic;
use crate::scene::{AttributeColumn, DrawMode};
use glam::{Quat, Vec2, Vec3};
use image::RgbaImage;
use std::f32::consts::TAU;

/// Every sample is within this distance of the origin on each axis.
pub(super) const SAMPLE_RADIUS: f32 = 0.8;
const SAMPLE_SIZE: f32 = 0.1;
/// With 3n + 1 points, the polyline is also a chain of cubic Béziers.
const POLYLINE_POINT_COUNT: u32 = 13;
const TORUS_RING_COUNT: u32 = 32;
const TORUS_SIDE_COUNT: u32 = 14;

struct SampleVertex {
    position: Vec3,
    normal: Vec3,
    tangent: Vec3,
    uv: Vec2,
}

fn create_grid() -> (Vec<SampleVertex>, Connectivity) {
    let create_vertex = |index: usize| {
        let uv = Vec2::new((index % 3) as f32, (index / 3) as f32) / 2.0;
        let position = (1.2 * uv - 0.6).extend(0.3 * (0.5 - uv.y));
        SampleVertex { position, normal: Vec3::Y, tangent: Vec3::X, uv }
    };
    (Vec::from_fn(9, create_vertex), Connectivity::Sequence(None))
}

fn create_polyline() -> (Vec<SampleVertex>, Connectivity) {
    let get_position = |t: f32| Vec3::new(1.5 * t - 0.75, 0.45 * (1.5 * TAU * t + 0.5).sin(), 0.2 * (TAU * t).cos());
    let create_vertex = |index: usize| {
        let t = index as f32 / (POLYLINE_POINT_COUNT - 1) as f32;
        let tangent = (get_position(t + 0.01) - get_position(t - 0.01)).normalize();
        SampleVertex {
            position: get_position(t),
            normal: Vec3::Z.cross(tangent).normalize(),
            tangent,
            uv: Vec2::new(t, 0.5),
        }
    };
    (
        Vec::from_fn(POLYLINE_POINT_COUNT as usize, create_vertex),
        Connectivity::Strips(vec![(0..POLYLINE_POINT_COUNT, false)]),
    )
}

fn create_torus() -> (Vec<SampleVertex>, Connectivity) {
    let tilt = Quat::from_rotation_x(-0.8);
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    for ring in 0..=TORUS_RING_COUNT {
        for side in 0..=TORUS_SIDE_COUNT {
            let uv = Vec2::new(ring as f32 / TORUS_RING_COUNT as f32, side as f32 / TORUS_SIDE_COUNT as f32);
            // The seams have identical positions, so that adjacency crosses them.
            let [around, across] = uv.to_array().map(|fraction| Vec2::from_angle(TAU * fraction.fract()));
            let normal = (across.x * around).extend(across.y);
            let position = 0.54 * around.extend(0.0) + 0.24 * normal;
            let index = vertices.len() as u32;
            vertices.push(SampleVertex {
                position: tilt * position,
                normal: tilt * normal,
                tangent: tilt * around.perp().extend(0.0),
                uv,
            });
            if ring < TORUS_RING_COUNT && side < TORUS_SIDE_COUNT {
                let next = index + TORUS_SIDE_COUNT + 1;
                triangles.extend([[index, next, next + 1], [index, next + 1, index + 1]]);
            }
        }
    }
    (vertices, Connectivity::Triangles(triangles))
}

impl VertexTable {
    /// Returns points, a polyline or a torus, whichever suits `mode`, with the scene's `constants`.
    pub(crate) fn from_sample(mode: DrawMode, constants: &[AttributeColumn]) -> Self {
        let (vertices, connectivity) = match mode.count_vertices() {
            1 => create_grid(),
            2 | 4 => create_polyline(),
            _ => create_torus(),
        };
        let create_vectors = |semantic, get_vector: fn(&SampleVertex) -> Vec3| {
            create_column(semantic, vertices.iter().map(|vertex| get_vector(vertex).to_array()))
        };
        let columns = [
            create_vectors(AttributeSemantic::Position, |vertex| vertex.position),
            create_vectors(AttributeSemantic::Normal, |vertex| vertex.normal),
            create_vectors(AttributeSemantic::Tangent, |vertex| vertex.tangent),
            create_vectors(AttributeSemantic::Bitangent, |vertex| vertex.normal.cross(vertex.tangent)),
            create_vectors(AttributeSemantic::Color, |vertex| {
                Vec3::new(
                    0.62 + 0.45 * vertex.position.x,
                    0.62 + 0.45 * vertex.position.y,
                    0.62 - 0.45 * vertex.position.x,
                )
            }),
            create_column(AttributeSemantic::Uv, vertices.iter().map(|vertex| vertex.uv.to_array())),
            AttributeColumn {
                name: AttributeSemantic::Size.to_string(),
                component_count: 0,
                values: vec![SAMPLE_SIZE],
            },
        ];
        Self::new([constants, &columns].concat(), connectivity)
    }
}

/// Returns a chequerboard in which red increases to the right, and green upward.
pub(crate) fn create_test_image() -> RgbaImage {
    RgbaImage::from_fn(128, 128, |x, y| {
        let scale = if (x / 16 + y / 16) % 2 == 0 { 1.0 } else { 0.7 };
        let [red, green, blue] = [127 + x, 255 - y, 170].map(|channel| (scale * channel as f32) as u8);
        [red, green, blue, u8::MAX].into()
    })
}
