//! Bakes the terrain's heights and slopes, from noise or from a height map.

use crate::diagnostic::Diagnostic;
use crate::formats::AssetDirectory;
use crate::geometry::Grid2d;
use crate::scene::Scene;
use crate::world::grayscale::{load_grayscale, normalize_size};
use crate::world::perlin::{FractalNoise, bake_periodic_grid};
use glam::{DVec2, IVec2, Vec4};
use std::cell::RefCell;
use std::rc::Rc;

const NOISE_GRID_SIDE: u32 = 512;
const MIN_HEIGHT_MAP_SIDE: u32 = 128;
/// Scales the noise so that the typical height from a valley to a hilltop is 1.
const NOISE_SCALE: f32 = 0.55;

/// The settings that determine a [`HeightField`].
#[derive(Clone, PartialEq)]
pub(crate) enum HeightFieldKey {
    Flat,
    Noise { seed: u32 },
    HeightMap { name: String, size: f64, seed: u32 },
}

impl HeightFieldKey {
    pub(crate) fn from_scene(scene: &Scene) -> Self {
        let terrain = scene.terrain.clone().unwrap_or_default();
        match terrain.heightmap {
            _ if !scene.is_landscape() => Self::Flat,
            Some(name) => Self::HeightMap { name, size: terrain.size, seed: terrain.seed },
            None => Self::Noise { seed: terrain.seed },
        }
    }

    pub(crate) fn build_height_field(&self, assets: &AssetDirectory) -> Result<Rc<HeightField>, Diagnostic> {
        Ok(match *self {
            Self::Flat => {
                let grid = bake_periodic_grid(1, |_| Vec4::ZERO);
                HeightField::new(grid, DVec2::splat(HeightField::PERIOD), DVec2::ZERO).into()
            }
            Self::Noise { seed } => get_or_bake_hills(seed),
            Self::HeightMap { ref name, size, seed } => {
                let heights = load_grayscale(assets, name, "terrain.heightmap", MIN_HEIGHT_MAP_SIDE)?;
                HeightField::from_height_map(&heights, size, seed).into()
            }
        })
    }
}

/// Most scenes have the default seed, so opening or reloading one reuses the hills of the previous one.
fn get_or_bake_hills(seed: u32) -> Rc<HeightField> {
    thread_local! {
        static LATEST: RefCell<Option<(u32, Rc<HeightField>)>> = const { RefCell::new(None) };
    }
    LATEST.with_borrow_mut(|latest| {
        latest.take_if(|(latest_seed, _)| *latest_seed != seed);
        latest.get_or_insert_with(|| (seed, HeightField::from_noise(seed).into())).1.clone()
    })
}

/// Terrain at a relief of 1.
pub(crate) struct HeightField {
    /// Height, slope along x, slope along z, and dryness in `-1..=1`.
    pub(crate) grid: Grid2d,
    /// The size that the grid covers, in metres.
    pub(crate) extent: DVec2,
    /// The texture coordinates of the world's origin.
    pub(super) origin_uv: DVec2,
    pub(super) max_slope: f64,
    /// The maximum distance between a bilinear cell and the two triangles through its corners.
    pub(super) max_cell_error: f64,
    /// The maximum height minus the minimum.
    pub(super) height_range: f64,
}

fn create_dryness_noise(seed: u32) -> impl Fn(DVec2) -> f32 {
    let noise = FractalNoise::new(2 * u64::from(seed) + 1, 32, &[0.8, 0.6, 0.45]);
    move |point| noise.sample_point(point).clamp(-1.0, 1.0)
}

impl HeightField {
    /// The period of procedural hills, in metres. Fog hides the repetition.
    pub(crate) const PERIOD: f64 = 1024.0;

    /// `longer_side` is in metres.
    fn from_height_map(heights: &Grid2d<f32>, longer_side: f64, seed: u32) -> Self {
        let sample_dryness = create_dryness_noise(seed);
        let extent = longer_side * normalize_size(heights.size);
        let grid = Grid2d::from_fn(heights.size, false, |texel| {
            let uv = texel.as_dvec2() / heights.size.as_dvec2();
            // Dryness fades out at the edges, where clamping would stretch it into stripes.
            let edge_fade = (20.0 * uv.min(1.0 - uv).min_element()).min(1.0) as f32;
            Vec4::new(heights.get_texel(texel), 0.0, 0.0, edge_fade * sample_dryness(uv * extent / Self::PERIOD))
        });
        Self::new(grid, extent, DVec2::splat(0.5))
    }

    /// The height at the world's origin is 0.
    pub(super) fn from_noise(seed: u32) -> Self {
        let noise = FractalNoise::new(2 * u64::from(seed), 4, &[1.0, 0.85, 0.36, 0.1]);
        let sample_dryness = create_dryness_noise(seed);
        let origin_height = noise.sample_point(DVec2::ZERO);
        let grid = bake_periodic_grid(NOISE_GRID_SIDE, |point| {
            Vec4::new((noise.sample_point(point) - origin_height) * NOISE_SCALE, 0.0, 0.0, sample_dryness(point))
        });
        Self::new(grid, DVec2::splat(Self::PERIOD), DVec2::splat(0.5 / f64::from(NOISE_GRID_SIDE)))
    }

    /// Computes the slopes of `heights`.
    fn new(heights: Grid2d, extent: DVec2, origin_uv: DVec2) -> Self {
        let spacing = (extent.x / f64::from(heights.size.x)) as f32;
        let compute_difference =
            |texel: IVec2, offset: IVec2| (heights.get_texel(texel + offset).x - heights.get_texel(texel).x) / spacing;
        // An 8-bit height map has terraces. A wider central difference smooths them.
        let stride = if heights.is_periodic { 1 } else { 3 };
        let last_texel = heights.size.as_ivec2() - 1;
        let grid = Grid2d::from_fn(heights.size, heights.is_periodic, |texel| {
            let [slope_x, slope_z] = IVec2::AXES.map(|axis| {
                // The ground beyond an edge is level along that axis.
                if !heights.is_periodic && [0, last_texel.dot(axis)].contains(&texel.dot(axis)) {
                    return 0.0;
                }
                (compute_difference(texel, stride * axis) - compute_difference(texel, -stride * axis))
                    / (2 * stride) as f32
            });
            heights.get_texel(texel).with_y(slope_x).with_z(slope_z)
        });
        let find_max = |measure_cell: &(dyn Fn(IVec2) -> f32 + Sync)| {
            f64::from(Grid2d::from_fn(heights.size, false, measure_cell).texels.into_iter().fold(0.0, f32::max))
        };
        let max_slope = find_max(&|texel| {
            let [slope_x, slope_z] = IVec2::AXES.map(|axis| {
                compute_difference(texel, axis).abs().max(compute_difference(texel + axis.perp().abs(), axis).abs())
            });
            slope_x.hypot(slope_z)
        });
        let max_cell_error = find_max(&|texel| {
            spacing / 4.0 * (compute_difference(texel + IVec2::Y, IVec2::X) - compute_difference(texel, IVec2::X)).abs()
        });
        let iter_heights = || grid.texels.iter().map(|texel| texel.x);
        let height_range = (iter_heights().fold(f32::MIN, f32::max) - iter_heights().fold(f32::MAX, f32::min)).into();
        Self { grid, extent, origin_uv, max_slope, max_cell_error, height_range }
    }

    pub(crate) fn compute_uv(&self, xz: DVec2) -> DVec2 {
        let uv = xz / self.extent + self.origin_uv;
        if self.grid.is_periodic { uv.fract_gl() } else { uv }
    }
}
