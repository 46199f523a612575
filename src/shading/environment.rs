//! An equirectangular image of the radiance in every direction, and its importance sampling.

use crate::geometry::Grid2d;
use glam::{DVec2, IVec2, Quat, UVec2, Vec2, Vec3};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

/// The top row is the zenith, and the middle column faces -z.
pub(crate) struct EnvironmentMap {
    pub(crate) grid: Grid2d,
    /// The same power in far fewer texels.
    pub(crate) coarse_grid: Grid2d,
    /// For each texel, its probability plus that of all before it.
    cumulative_probabilities: Vec<f64>,
}

impl EnvironmentMap {
    pub(crate) fn new(grid: Grid2d, coarse_grid: Grid2d) -> Self {
        let mut total = 0.0;
        let mut cumulative_probabilities = Vec::from_fn(grid.texels.len(), |index| {
            let solid_angle = Self::compute_solid_angle(grid.size, (index as u32 / grid.size.x) as i32);
            total += f64::from(solid_angle) * (f64::from(grid.texels[index].truncate().element_sum()) + 1e-12);
            total
        });
        cumulative_probabilities.iter_mut().for_each(|sum| *sum /= total);
        Self { grid, coarse_grid, cumulative_probabilities }
    }

    /// Returns the solid angle of one texel in `row` of a grid of `size`.
    pub(crate) fn compute_solid_angle(size: UVec2, row: i32) -> f32 {
        let height = size.y as f32;
        2.0 * TAU / size.x as f32 * (PI * (row as f32 + 0.5) / height).sin() * (0.5 * PI / height).sin()
    }

    pub(crate) fn compute_direction(uv: Vec2) -> Vec3 {
        let [azimuth, polar] = [TAU * (uv.x - 0.5), PI * uv.y].map(Vec2::from_angle);
        Vec3::new(polar.y * azimuth.y, polar.x, -polar.y * azimuth.x)
    }

    pub(crate) fn compute_uv(direction: Vec3) -> Vec2 {
        Vec2::new(0.5 + direction.x.atan2(-direction.z) / TAU, direction.y.clamp(-1.0, 1.0).acos() / PI)
    }

    /// Interpolates a periodic `grid`, without wrapping at the poles.
    pub(crate) fn interpolate_grid(grid: &Grid2d, direction: Vec3) -> Vec3 {
        let point = Self::compute_uv(direction).as_dvec2() * grid.size.as_dvec2() - 0.5;
        grid.sample_bilinear(DVec2::new(point.x, point.y.clamp(0.0, f64::from(grid.size.y - 1)))).truncate()
    }
}

/// A map, as a scene has turned and scaled it.
#[derive(Clone)]
pub struct EnvironmentLight {
    pub(crate) map: Arc<EnvironmentMap>,
    pub(crate) map_from_world: Quat,
    pub(crate) strength: f32,
}

impl EnvironmentLight {
    /// Returns the radiance of the texel in a unit `direction`, and the solid-angle PDF of sampling that direction.
    pub(crate) fn evaluate_direction(&self, direction: Vec3) -> (Vec3, f32) {
        let size = self.map.grid.size;
        let texel =
            (EnvironmentMap::compute_uv(self.map_from_world * direction) * size.as_vec2()).as_uvec2().min(size - 1);
        self.evaluate_texel((texel.y * size.x + texel.x) as usize)
    }

    fn evaluate_texel(&self, index: usize) -> (Vec3, f32) {
        let EnvironmentMap { grid, cumulative_probabilities: sums, .. } = &*self.map;
        let probability = sums[index] - index.checked_sub(1).map_or(0.0, |previous| sums[previous]);
        let solid_angle = EnvironmentMap::compute_solid_angle(grid.size, (index as u32 / grid.size.x) as i32);
        (self.strength * grid.texels[index].truncate(), probability as f32 / solid_angle)
    }

    /// Returns a direction, its radiance and its PDF. `u_texel` selects a texel by its power, and `u` a point in it.
    pub(crate) fn sample_direction(&self, u_texel: f32, u: Vec2) -> (Vec3, Vec3, f32) {
        let (size, sums) = (self.map.grid.size, &self.map.cumulative_probabilities);
        let index = sums.partition_point(|&sum| sum <= f64::from(u_texel)).min(sums.len() - 1);
        let texel = IVec2::new((index as u32 % size.x) as i32, (index as u32 / size.x) as i32).as_vec2();
        // Uniform in y is uniform in solid angle.
        let [top, bottom] = [0.0, 1.0].map(|offset| (PI * (texel.y + offset) / size.y as f32).cos());
        let uv = Vec2::new((texel.x + u.x) / size.x as f32, (top + u.y * (bottom - top)).clamp(-1.0, 1.0).acos() / PI);
        let (radiance, pdf) = self.evaluate_texel(index);
        (self.map_from_world.inverse() * EnvironmentMap::compute_direction(uv), radiance, pdf)
    }

    /// Returns the interpolated radiance of the map, or of its coarse grid.
    pub(crate) fn interpolate_radiance(&self, direction: Vec3, is_coarse: bool) -> Vec3 {
        let grid = if is_coarse { &self.map.coarse_grid } else { &self.map.grid };
        self.strength * EnvironmentMap::interpolate_grid(grid, self.map_from_world * direction)
    }
}
