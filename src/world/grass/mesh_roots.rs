//! Roots on a mesh: distributed by area, and grouped into patches that are culled and thinned like tiles.

use super::tiles::{Tile, TileQuery};
use crate::diagnostic::{Diagnostic, reject};
use crate::geometry::{Bounds, Grid2d, Random, Vertex, hash_u64};
use crate::shading::{Srgb, Submesh};
use crate::world::Solid;
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, I64Vec2, Vec2, Vec3};
use rayon::prelude::*;
use std::ops::Range;

/// About 440 MB.
const MAX_ROOTS: f64 = 1e7;
const MAX_ROOTS_PER_PATCH: usize = 2048;
/// The increment of Roberts's R2 low-discrepancy sequence.
const R2_STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);

/// The per-vertex input of `glsl/grass/on_mesh.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MeshRoot {
    /// Relative to [`MeshRoots::origin`].
    pub(crate) position: Vec3,
    /// Its index in its patch, normalised to `0..1`.
    pub(crate) rank: f32,
    pub(crate) normal: Vec3,
    /// For `glsl/grass/maps.glsl`: its texture coordinates, the surface's colour, and the direction in which u increases.
    /// Each of the last two is three bytes as a whole number. The direction is negated where the texture is mirrored.
    pub(crate) surface: [f32; 4],
}

#[derive(Clone)]
struct Patch {
    roots: Range<usize>,
    /// The number of its roots before any mask.
    full_count: usize,
    bounds: Bounds,
}

pub(crate) struct MeshRoots {
    pub(crate) origin: DVec3,
    pub(crate) roots: Vec<MeshRoot>,
    patches: Vec<Patch>,
}

impl MeshRoots {
    /// `path` is the layer's dotted path, for error messages.
    pub(super) fn new(
        hosts: &[&Solid],
        density: f64,
        seed: u32,
        has_colors: bool,
        path: &str,
    ) -> Result<Self, Diagnostic> {
        let get_area_scale = |solid: &Solid| solid.compute_world_from_mesh(0.0).x_axis.length_squared();
        let area: f64 = hosts.iter().map(|solid| solid.mesh.compute_area() * get_area_scale(solid)).sum();
        let root_count = area * density;
        if area == 0.0 {
            reject!("`grass.on` requires a surface, but the mesh's faces have zero area");
        } else if root_count > MAX_ROOTS {
            reject!(
                "its {area:.0} m² would have {root_count:.1e} roots, and the limit is {MAX_ROOTS:.0e}; \
                 lower `{path}.density`"
            );
        }

        let origin = hosts[0].bounds.get_center();
        let mut roots = Vec::new();
        let mut random = Random::new(seed.into());
        // The fractional part of each triangle's root count carries over to the next, as in error diffusion.
        let mut pending_count = 0.5;
        for solid in hosts {
            let world_from_mesh = solid.compute_world_from_mesh(0.0);
            let area_scale = get_area_scale(solid);
            for triangle in 0..solid.mesh.triangles.len() {
                let area_vector = solid.mesh.compute_area_vector(triangle);
                let vertices = solid.mesh.get_triangle_vertices(triangle);
                pending_count += f64::from(area_vector.length()) * area_scale * density;
                let sequence_start = random.next_dvec2();
                let submeshes = &solid.surface_submeshes;
                let submesh = submeshes
                    .get(submeshes.partition_point(|submesh| submesh.triangles.end <= triangle))
                    .filter(|_| has_colors);
                let (u_direction, handedness) = compute_u_direction(vertices);
                let u_direction =
                    world_from_mesh.transform_vector3(u_direction.as_dvec3()).normalize_or_zero().as_vec3();
                for index in 0..pending_count as usize {
                    // Jitter hides the lattice of the R2 sequence.
                    let jitter = random.next_dvec2() * 0.5 / pending_count.sqrt();
                    let u = (sequence_start + jitter + index as f64 * R2_STEP).fract().as_vec2();
                    let Vertex { position, normal, uv, albedo } = sample_triangle(vertices, u);
                    let color = submesh.map_or_default(|Submesh { material, .. }| {
                        let texel = material
                            .texture
                            .as_ref()
                            .map_or(Vec3::ONE, |texture| texture.sample_bilinear(uv).truncate());
                        pack_bytes(Srgb::encode_channels((albedo * material.color * texel).saturate()))
                    });
                    let normal = normal.normalize_or(area_vector);
                    let signed_direction =
                        pack_bytes(0.5 + 0.5 * u_direction).copysign(handedness * normal.dot(area_vector));
                    roots.push(MeshRoot {
                        position: (world_from_mesh.transform_point3(position.as_dvec3()) - origin).as_vec3(),
                        rank: random.next_f32(),
                        normal: world_from_mesh.transform_vector3(normal.as_dvec3()).normalize_or(DVec3::Y).as_vec3(),
                        surface: [uv.x.rem_euclid(1.0), (-uv.y).rem_euclid(1.0), color, signed_direction],
                    });
                }
                pending_count = pending_count.fract();
            }
        }
        let patches = split_into_patches(&mut roots, 0, origin);
        Ok(Self { origin, roots, patches })
    }

    /// Returns the roots that every mask lets grow. They keep their ranks, so a change to a mask moves no other plant.
    pub(super) fn apply_masks(&self, masks: &[&Grid2d<f32>]) -> Self {
        let is_kept = |root: &&MeshRoot| {
            let [u, v, ..] = root.surface;
            let seed =
                u64::from(root.position.x.to_bits()) << 32 | u64::from(root.rank.to_bits() ^ root.position.z.to_bits());
            Random::new(seed).next_f32()
                < masks.iter().map(|mask| mask.sample_uv(Vec2::new(u, v).as_dvec2()).x).product()
        };
        let kept: Vec<Vec<MeshRoot>> = self
            .patches
            .par_iter()
            .map(|patch| self.roots[patch.roots.clone()].iter().filter(is_kept).copied().collect())
            .collect();
        let mut end = 0;
        let patches = self.patches.iter().zip(&kept).map(|(patch, roots)| {
            end += roots.len();
            Patch { roots: end - roots.len()..end, ..*patch }
        });
        Self { origin: self.origin, patches: patches.collect(), roots: kept.concat() }
    }

    /// A patch's LOD is evaluated at its minimum and maximum distance from the eye, as if seen from above.
    pub(super) fn find_tiles(&self, query: &TileQuery) -> Vec<Tile> {
        let lod = query.lod;
        let patches = self.patches.iter().enumerate().filter(|(_, patch)| query.may_be_visible(&patch.bounds));
        let create_tile = |(index, &Patch { ref roots, full_count, bounds }): (usize, &Patch)| {
            let min_distance = bounds.measure_distance(lod.eye);
            let [near, far] = [min_distance, min_distance + bounds.get_diagonal()]
                .map(|distance| lod.compute_blade_lod(lod.eye - distance * DVec3::Y, DVec3::Y, 0.0));
            let tile = Tile::new(I64Vec2::new(index as i64, 0), bounds, [near, far, near, far], 0..full_count, lod.eye);
            let drawn_count =
                self.roots[roots.clone()].partition_point(|root| root.rank < tile.roots.end as f32 / full_count as f32);
            Tile { seed: hash_u64(index as u64) as u32, roots: roots.start..roots.start + drawn_count, ..tile }
        };
        patches.map(create_tile).collect()
    }
}

/// Packs three values in `0..=1` into a whole number that an `f32` holds exactly.
fn pack_bytes(values: Vec3) -> f32 {
    (255.0 * values).round().dot(Vec3::new(1.0, 256.0, 65536.0))
}

/// Returns the direction in which u increases on a triangle, and a number that is negative if its texture is mirrored.
pub(super) fn compute_u_direction([a, b, c]: [Vertex; 3]) -> (Vec3, f32) {
    let handedness = (b.uv - a.uv).perp_dot(c.uv - a.uv).signum();
    (
        handedness * ((b.position - a.position) * (c.uv.y - a.uv.y) - (c.position - a.position) * (b.uv.y - a.uv.y)),
        handedness,
    )
}

/// Maps `u` in the unit square uniformly onto the triangle, and interpolates its vertices there.
fn sample_triangle([a, b, c]: [Vertex; 3], u: Vec2) -> Vertex {
    let sqrt_u = u.x.sqrt();
    let [wa, wb, wc] = [1.0 - sqrt_u, sqrt_u * (1.0 - u.y), sqrt_u * u.y];
    Vertex {
        position: wa * a.position + wb * b.position + wc * c.position,
        normal: wa * a.normal + wb * b.normal + wc * c.normal,
        uv: wa * a.uv + wb * b.uv + wc * c.uv,
        albedo: wa * a.albedo + wb * b.albedo + wc * c.albedo,
    }
}

/// Splits `roots` at the median of their longest axis until they fit in patches, then sorts each patch by its random
/// ranks. `first_index` is the index of `roots[0]` among all roots.
fn split_into_patches(roots: &mut [MeshRoot], first_index: usize, origin: DVec3) -> Vec<Patch> {
    let count = roots.len();
    if count == 0 {
        return Vec::new();
    }
    let bounds = Bounds::from_points(roots.iter().map(|root| origin + root.position.as_dvec3()));
    if count <= MAX_ROOTS_PER_PATCH {
        roots.sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank));
        for (index, root) in roots.iter_mut().enumerate() {
            root.rank = (index as f32 + 0.5) / count as f32;
        }
        return vec![Patch { roots: first_index..first_index + count, full_count: count, bounds }];
    }
    let axis = bounds.get_size().max_position();
    roots.select_nth_unstable_by(count / 2, |a, b| a.position[axis].total_cmp(&b.position[axis]));
    let (lower, upper) = roots.split_at_mut(count / 2);
    let (lower_patches, upper_patches) = rayon::join(
        || split_into_patches(lower, first_index, origin),
        || split_into_patches(upper, first_index + count / 2, origin),
    );
    [lower_patches, upper_patches].concat()
}
