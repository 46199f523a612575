//! Bakes a panorama of distant ridges, by marching outward over ridged noise in each column.

use crate::geometry::{Grid2d, smoothstep};
use crate::shading::EnvironmentMap;
use crate::world::perlin::{FractalNoise, bake_periodic_grid};
use glam::{DVec2, IVec2, UVec2, Vec2, Vec3Swizzles, Vec4};
use rayon::prelude::*;

const PANORAMA_SIZE: UVec2 = UVec2::new(8192, 192);
const NOISE_SIDE: u32 = 512;
const RANGE_COUNT: usize = 4;
const STEPS_PER_RANGE: usize = 64;
/// Each range is this many times as far away as the one before. The nearest is at this distance, in periods of the noise.
const RANGE_SPACING: f64 = 1.25;
const NEAREST_DISTANCE: f64 = 0.26;

/// x is the height from 0 to 1, and y and z are its slopes.
fn bake_ridges(seed: u32) -> Grid2d {
    let octaves =
        Vec::from_fn(6, |index| FractalNoise::new(1000 + 8 * u64::from(seed) + index as u64, 4 << index, &[1.0]));
    let heights = bake_periodic_grid(NOISE_SIDE, |point| {
        // Each octave is folded into ridges, and is weaker in the valleys of the one before.
        let (mut height, mut amplitude, mut weight) = (0.0, 0.52, 1.0);
        for octave in &octaves {
            let ridge = (1.0 - octave.sample_point(point).abs()).powi(2);
            height += amplitude * weight * ridge;
            (amplitude, weight) = (0.5 * amplitude, (0.3 + ridge).min(1.0));
        }
        0.22 + 0.78 * height
    });
    Grid2d::from_fn(heights.size, true, |texel| {
        let [x, z] = IVec2::AXES.map(|axis| 32.0 * (heights.get_texel(texel + axis) - heights.get_texel(texel - axis)));
        Vec4::new(heights.get_texel(texel), x, z, 0.0)
    })
}

/// See [`Mountains::panorama`](crate::shading::Mountains::panorama).
pub(crate) fn bake_panorama(seed: u32) -> Grid2d<[u8; 4]> {
    let ridges = bake_ridges(seed);
    let row_count = PANORAMA_SIZE.y as usize;
    // Each step's distance, the apparent height of a full ridge there, the air's transmittance, and its range's slope.
    let steps = Vec::from_fn(RANGE_COUNT * STEPS_PER_RANGE, |step| {
        let progress = step as f64 / STEPS_PER_RANGE as f64;
        let profile = (0.62 * std::f64::consts::PI * progress.fract()).sin();
        let height = profile * (0.42 + 0.56 * progress.floor() / (RANGE_COUNT - 1) as f64);
        (
            NEAREST_DISTANCE * RANGE_SPACING.powf(progress.floor() + 0.6 * progress.fract()),
            height as f32,
            0.6 * 0.66f32.powf(progress.floor() as f32),
        )
    });
    let bake_column = |column: u32| {
        let u = (column as f32 + 0.5) / PANORAMA_SIZE.x as f32;
        let heading = EnvironmentMap::compute_direction(Vec2::new(u, 0.5)).xz();
        let mut sums = vec![Vec4::ZERO; row_count];
        let mut top = 0.0;
        for &(distance, max_height, transmittance) in &steps {
            let sample = ridges.sample_uv(heading.as_dvec2() * distance + DVec2::splat(0.37));
            let height = (sample.x * max_height * row_count as f32).min(row_count as f32 - 1.0);
            let normal = (-Vec2::new(sample.y, sample.z) - 0.45 * heading).extend(1.0).normalize();
            // Mist lies in the valleys.
            let clarity =
                transmittance * smoothstep(0.0, 0.75, (sample.x * max_height / (1.25 - transmittance)).into()) as f32;
            let value = Vec4::new(0.5 + 0.5 * normal.x, 0.5 + 0.5 * normal.y, clarity, 1.0);
            while top < height {
                let end = height.min(top.floor() + 1.0);
                sums[top as usize] += (end - top) * value;
                top = end;
            }
        }
        // Texels above the ridge repeat its values, for filtering.
        let mut latest = Vec4::ZERO;
        Vec::from_iter(sums.into_iter().map(|sum| {
            latest = if sum.w > 0.0 { sum / sum.w } else { latest };
            latest.with_w(sum.w).to_array().map(|channel| (255.0 * channel + 0.5) as u8)
        }))
    };
    let columns: Vec<_> = (0..PANORAMA_SIZE.x).into_par_iter().map(bake_column).collect();
    Grid2d::from_fn(PANORAMA_SIZE, true, |texel| columns[texel.x as usize][texel.y as usize])
}
