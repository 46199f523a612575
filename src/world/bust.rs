//! Generates a head and shoulders from a signed distance field. The cranium is the sphere that procedural hair grows on,
//! and the face is toward +z.

use crate::geometry::{Mesh, Vertex};
use glam::{Vec2, Vec3, vec3};
use rayon::prelude::*;
use std::f32::consts::PI;

const ROW_COUNT: u32 = 170;
const COLUMN_COUNT: u32 = 120;
/// The y of the top of the head, of the bottom of the face, and of the base.
const HEIGHTS: [f32; 3] = [0.1, -0.17, -0.45];
/// The z of the vertical axis from which the whole surface is visible.
const AXIS_Z: f32 = -0.01;

/// Each is a centre, the radii of an ellipsoid there, and the width of its blend with those before it. All are mirrored
/// in x, and a negative width carves.
const ELLIPSOIDS: &[([f32; 3], [f32; 3], f32)] = &[
    // The cranium, the face, the jaw, the chin and the cheek.
    ([0.0, 0.0, -0.002], [0.086, 0.1, 0.098], 0.001),
    ([0.0, -0.052, 0.032], [0.066, 0.088, 0.066], 0.02),
    ([0.022, -0.092, 0.03], [0.036, 0.04, 0.048], 0.018),
    ([0.0, -0.13, 0.074], [0.019, 0.017, 0.018], 0.022),
    ([0.04, -0.054, 0.066], [0.022, 0.02, 0.02], 0.02),
    // The brow, the eye's socket, and its closed lid.
    ([0.024, -0.004, 0.08], [0.024, 0.009, 0.012], 0.016),
    ([0.033, -0.023, 0.103], [0.022, 0.012, 0.016], -0.014),
    ([0.033, -0.025, 0.077], [0.018, 0.0095, 0.0125], 0.003),
    // The nose's bridge, tip and wing.
    ([0.0, -0.042, 0.097], [0.0055, 0.028, 0.012], 0.011),
    ([0.0, -0.062, 0.11], [0.008, 0.009, 0.0105], 0.011),
    ([0.01, -0.067, 0.1], [0.0065, 0.006, 0.008], 0.005),
    // The lips, and the line between them.
    ([0.005, -0.09, 0.0925], [0.018, 0.0055, 0.009], 0.006),
    ([0.0, -0.1, 0.09], [0.018, 0.006, 0.0095], 0.005),
    ([0.0, -0.095, 0.1], [0.027, 0.001, 0.008], -0.003),
    // The neck, the trapezius, the chest and the shoulder.
    ([0.0, -0.16, -0.014], [0.048, 0.13, 0.051], 0.014),
    ([0.0, -0.262, -0.025], [0.13, 0.06, 0.045], 0.04),
    ([0.0, -0.365, -0.01], [0.165, 0.135, 0.098], 0.035),
    ([0.155, -0.325, -0.02], [0.056, 0.075, 0.056], 0.035),
];

fn evaluate_distance(point: Vec3) -> f32 {
    let point = point.with_x(point.x.abs());
    let blend_ellipsoid = |distance: f32, &(center, radii, width): &([f32; 3], [f32; 3], f32)| {
        let scaled = (point - Vec3::from(center)) / Vec3::from(radii);
        let other = scaled.length() * (scaled.length() - 1.0) / (scaled / Vec3::from(radii)).length().max(1e-6);
        let distance = distance * width.signum();
        let overlap = (1.0 - (distance - other).abs() / width.abs()).max(0.0);
        (distance.min(other) - overlap * overlap * width.abs() / 4.0) * width.signum()
    };
    let distance = ELLIPSOIDS.iter().fold(1.0, blend_ellipsoid);
    // The base is cut off along a curve that rises toward the shoulders.
    distance.max(0.8 * (HEIGHTS[2] + 0.03 + 1.8 * point.x * point.x - point.y))
}

/// Finds the outermost surface along a horizontal ray toward the axis. Rows and columns are closest in the face.
fn create_vertex(row: u32, column: u32) -> Vertex {
    let uv = Vec2::new(column as f32 / COLUMN_COUNT as f32, 1.0 - row as f32 / ROW_COUNT as f32);
    let [top, middle, bottom] = HEIGHTS;
    let depth = (1.0 - uv.y) / 0.7;
    let y = if depth < 1.0 {
        top + (middle - top) * depth.powf(1.15)
    } else {
        middle + (bottom - middle) * (depth - 1.0) / (1.0 / 0.7 - 1.0)
    };
    let turn = 2.0 * uv.x - 1.0;
    let heading = Vec2::from_angle(PI * turn * (0.4 + 0.6 * turn * turn));
    let get_point = |radius: f32| vec3(radius * heading.y, y, AXIS_Z + radius * heading.x);
    let mut radius = 0.26;
    for _ in 0..120 {
        let distance = evaluate_distance(get_point(radius));
        radius = (radius - 0.7 * distance).max(0.0);
        if distance < 2e-5 || radius == 0.0 {
            break;
        }
    }
    let position = if radius > 0.0 { get_point(radius) } else { get_point(0.0).with_y(y.max(bottom + 0.03)) };
    let gradient = Vec3::from(
        Vec3::AXES.map(|axis| evaluate_distance(position + 7e-4 * axis) - evaluate_distance(position - 7e-4 * axis)),
    );
    let normal = gradient.normalize_or(Vec3::Y);
    // A crevice is nearer to other surfaces than a flat one would be, and is darker.
    let openness = (evaluate_distance(position + 0.008 * normal) / 0.008).clamp(0.0, 1.0);
    Vertex { position, normal, uv, albedo: Vec3::splat(0.55 + 0.45 * openness) }
}

pub(super) fn generate_bust() -> Mesh {
    let stride = COLUMN_COUNT + 1;
    let vertices = (0..(ROW_COUNT + 1) * stride)
        .into_par_iter()
        .map(|index| create_vertex(index / stride, index % stride))
        .collect();
    let corners = (0..ROW_COUNT).flat_map(|row| (0..COLUMN_COUNT).map(move |column| row * stride + column));
    let triangles =
        corners.flat_map(|index| [[index, index + stride, index + 1], [index + 1, index + stride, index + stride + 1]]);
    let mut mesh = Mesh { vertices, triangles: triangles.collect(), ..Mesh::default() };
    let has_area = |triangle: &usize| mesh.compute_area_vector(*triangle) != Vec3::ZERO;
    mesh.triangles = (0..mesh.triangles.len()).filter(has_area).map(|triangle| mesh.triangles[triangle]).collect();
    mesh
}
