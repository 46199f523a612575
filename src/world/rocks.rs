//! Generates rocks. Each is a sphere that random planes have cut.

use super::terrain::Terrain;
use crate::geometry::{Mesh, Random, Vertex};
use crate::scene::RockSettings;
use glam::{DVec2, Mat3, Vec3, Vec3Swizzles};
use noise::{NoiseFn, Perlin};
use std::f32::consts::TAU;

const PLANE_COUNT: usize = 20;
/// The exponent of the norm that blends the planes. A higher one gives sharper edges.
const EDGE_SHARPNESS: i32 = 28;
/// The rows of the largest rock's sphere.
const MAX_ROW_COUNT: f64 = 26.0;
/// A group of smaller rocks has fewer rows, in metres.
const DETAILED_SIZE: f64 = 3.0;
const MOSS_COLOR: Vec3 = Vec3::new(0.13, 0.15, 0.05);
/// The size that the texture covers, in metres.
const TEXTURE_PERIOD: f32 = 2.5;

/// Returns one mesh with all the rocks of a group.
pub(super) fn generate_rocks(settings: &RockSettings, terrain: &Terrain) -> Mesh {
    let mut random = Random::new(settings.seed.into());
    let perlin = Perlin::new(settings.seed);
    let mut mesh = Mesh { origin: settings.position, ..Mesh::default() };
    for index in 0..settings.count {
        let [along, scale] = random.next_dvec2().to_array();
        let (offset, scale) = match index {
            _ if settings.ring => (
                DVec2::from_angle(std::f64::consts::TAU * (f64::from(index) + 0.3 * along) / f64::from(settings.count)),
                0.7 + 0.3 * scale,
            ),
            0 => (DVec2::ZERO, 1.0),
            _ => (DVec2::from_angle(2.4 * f64::from(index)) * (0.3 + 0.7 * along), 0.25 + 0.5 * scale * scale),
        };
        let offset = offset * settings.spread;
        // The planes cut the unit sphere to about two thirds.
        let radius = (0.72 * settings.size * scale) as f32;
        let ground_height = terrain.sample_height(settings.position.xz() + offset);
        let center = offset.extend(ground_height).xzy().as_vec3() + 0.3 * radius * settings.stretch as f32 * Vec3::Y;
        let transform = Mat3::from_rotation_y(TAU * random.next_f32())
            * Mat3::from_rotation_x(random.next_in_range(-0.12, 0.12))
            * Mat3::from_diagonal(radius * Vec3::new(1.0, settings.stretch as f32, random.next_in_range(0.6, 0.95)));
        let mut planes = Vec::from_fn(PLANE_COUNT, |_| {
            Vec3::from(std::array::from_fn(|_| random.next_in_range(-1.0, 1.0))).normalize_or(Vec3::Y)
                / random.next_in_range(0.55, 0.85)
        });
        // A plane across the top keeps it from ending in a point.
        planes[0] = Vec3::new(0.2, 1.5, 0.1);
        let sample_noise = |point: Vec3| perlin.get((point + 7.0 * index as f32).as_dvec3().to_array()) as f32;
        let find_surface = |direction: Vec3| {
            let norm = (1.0
                + planes.iter().map(|plane| plane.dot(direction).max(0.0).powi(EDGE_SHARPNESS)).sum::<f32>())
            .powf(1.0 / EDGE_SHARPNESS as f32);
            transform * direction * (1.0 + 0.05 * sample_noise(2.5 * direction) + 0.02 * sample_noise(6.0 * direction))
                / norm
        };
        let sphere = Mesh::from_unit_sphere(
            (MAX_ROW_COUNT * (scale * (settings.size / DETAILED_SIZE).clamp(0.5, 1.0)).sqrt()) as u32,
        );
        let first_index = mesh.vertices.len() as u32;
        mesh.triangles.extend(sphere.triangles.iter().map(|triangle| triangle.map(|index| first_index + index)));
        mesh.vertices.extend(sphere.vertices.iter().map(|vertex| {
            let (tangent, bitangent) = vertex.position.normalize().any_orthonormal_pair();
            let [along, across] = [tangent, bitangent].map(|axis| {
                find_surface((vertex.position + 0.04 * axis).normalize())
                    - find_surface((vertex.position - 0.04 * axis).normalize())
            });
            let (position, normal) = (find_surface(vertex.position), along.cross(across).normalize_or(Vec3::Y));
            let moss = (1.6 * sample_noise(3.0 * position / radius) + 0.7 * normal.y - 0.45).clamp(0.0, 0.8);
            let stone = settings.color.to_linear()
                * (0.85 + 0.3 * sample_noise(5.0 * position / radius) + 0.25 * vertex.position.y);
            let uv =
                vertex.uv * radius / TEXTURE_PERIOD * glam::Vec2::new(4.4, 2.2 * (settings.stretch as f32).max(1.0));
            Vertex {
                position: center + position,
                normal,
                uv,
                albedo: (2.0 * stone.lerp(MOSS_COLOR, moss)).min(Vec3::ONE),
            }
        }));
    }
    mesh
}
