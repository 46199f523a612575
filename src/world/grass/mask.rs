//! The mask of where plants grow on the ground.

use crate::geometry::{Grid2d, smoothstep};
use crate::world::route::Route;
use glam::{DVec2, DVec3, IVec2, UVec2, Vec3Swizzles};

/// The number of cells along each side of [`MaskCoverage`].
const CELL_COUNT: u32 = 64;
const MAX_FOOTPATH_SIDE: u32 = 2048;

/// A summary of a mask, for culling.
pub(crate) struct MaskCoverage {
    /// For each cell of a coarse grid, the maximum value that filtering can give there.
    maxima: Grid2d<f32>,
    pub(super) mean: f64,
}

impl MaskCoverage {
    pub(crate) fn new(mask: &Grid2d<f32>) -> Self {
        let maxima = Grid2d::from_fn(UVec2::splat(CELL_COUNT), false, |cell| {
            let [min, max] = [cell, cell + 1].map(|corner| corner * mask.size.as_ivec2() / CELL_COUNT as i32);
            iter_cells(min - 1, max + 1).map(|texel| mask.get_texel(texel)).fold(0.0, f32::max)
        });
        let sum: f64 = mask.texels.iter().map(|&value| f64::from(value.clamp(0.0, 1.0))).sum();
        Self { maxima, mean: sum / mask.texels.len() as f64 }
    }

    /// Returns true if no plant grows in a rectangle of texture coordinates.
    pub(super) fn is_bare(&self, min_uv: DVec2, max_uv: DVec2) -> bool {
        let find_cell = |uv: DVec2| (uv.clamp(DVec2::ZERO, DVec2::ONE) * f64::from(CELL_COUNT)).as_ivec2();
        iter_cells(find_cell(min_uv), find_cell(max_uv)).all(|cell| self.maxima.get_texel(cell) <= 0.0)
    }
}

/// Returns the side of the square around the origin that a footpath's mask covers. A spline overshoots its points.
pub(super) fn measure_footpath_side(points: &[DVec3], width: f64) -> f64 {
    2.3 * points.iter().map(|point| point.xz().abs().max_element()).fold(0.0, f64::max) + 6.0 * width
}

/// Returns the resolution that a mask `side` metres across needs, to show a footpath `width` metres wide.
pub(super) fn choose_footpath_resolution(side: f64, width: f64) -> u32 {
    ((5.0 * side / width) as u32).clamp(64, MAX_FOOTPATH_SIDE)
}

/// Makes `mask`, whose longer side is `side` metres, bare along a smooth curve through `points`. Its width varies, and
/// narrows at its ends.
pub(super) fn stamp_footpath(mask: &mut Grid2d<f32>, side: f64, points: &[DVec3], width: f64) {
    let (size, texel_size) = (mask.size, side / f64::from(mask.size.max_element()));
    let Some(route) = Route::new(&Vec::from_iter(points.iter().map(|point| point.with_y(0.0))), false) else { return };
    let step_length = texel_size.max(0.1 * width);
    for step in 0..=(route.get_length() / step_length) as u32 {
        let distance = f64::from(step) * step_length;
        let taper = (0.4 + distance.min(route.get_length() - distance) / (4.0 * width)).min(1.0);
        let radius = taper
            * (0.5 * width / texel_size).max(1.0)
            * (1.0 + 0.14 * (1.3 * distance / width).sin() + 0.1 * (3.1 * distance / width).sin());
        let center = route.evaluate_position(distance).xz() / texel_size + 0.5 * size.as_dvec2() - 0.5;
        // The edge of the mask stays as it is, because it extends to the horizon.
        let [min, max] = [-2.0, 2.0].map(|scale| (center + scale * radius).round().as_ivec2());
        for texel in iter_cells(min.max(IVec2::ONE), max.min(size.as_ivec2() - 2)) {
            let value = &mut mask.texels[(texel.y * size.x as i32 + texel.x) as usize];
            *value = value.min(smoothstep(0.7 * radius, 2.0 * radius, texel.as_dvec2().distance(center)) as f32);
        }
    }
}

pub(super) fn iter_cells(min: IVec2, max: IVec2) -> impl Iterator<Item = IVec2> {
    (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| IVec2::new(x, y)))
}
