//! Bakes the cloud layer's opacity, shading and shadows from noise.

use crate::geometry::{Grid2d, smoothstep};
use crate::shading::Clouds;
use crate::world::perlin::{FractalNoise, bake_periodic_grid};
use glam::{IVec2, UVec2, Vec3, Vec3Swizzles, Vec4};
use std::sync::{Arc, LazyLock};

const GRID_SIDE: u32 = 1024;
/// The fraction of sunlight that the thickest cloud blocks.
const MAX_SHADOW_OPACITY: f64 = 0.8;

struct CloudNoise {
    /// The large shapes, at a quarter of the final resolution.
    base: Grid2d<f32>,
    /// The detail at their edges, which tiles four times across them.
    detail: Grid2d<f32>,
    billows: Arc<Grid2d<[u8; 4]>>,
    /// A sorted sample of `base`, which converts cloud cover to a threshold.
    sorted_base: Vec<f32>,
}

static NOISE: LazyLock<CloudNoise> = LazyLock::new(|| {
    let bake_noise = |noise: FractalNoise| bake_periodic_grid(GRID_SIDE / 4, |point| noise.sample_point(point));
    let base = bake_noise(FractalNoise::new(6, 8, &[0.6, 0.75, 0.45, 0.22]));
    let detail = bake_noise(FractalNoise::new(7, 16, &[0.2, 0.13, 0.08, 0.045]));
    let mut sorted_base = Vec::from_iter(base.texels.iter().step_by(13).copied());
    sorted_base.sort_by(f32::total_cmp);
    // Folding each octave gives round lumps with creases between them.
    let octaves =
        Vec::from_fn(4, |index| FractalNoise::new(20 + index as u64, 8 << index, &[0.52f64.powi(index as i32)]));
    let lumps = bake_periodic_grid(GRID_SIDE / 2, |point| {
        octaves.iter().map(|octave| octave.sample_point(point).abs()).sum::<f32>()
    });
    let billows = Grid2d::from_fn(lumps.size, true, |texel| {
        let [x, z] =
            IVec2::AXES.map(|axis| 0.5 + 1.6 * (lumps.get_texel(texel + 2 * axis) - lumps.get_texel(texel - 2 * axis)));
        [0.1 + 0.8 * lumps.get_texel(texel), x, z, 0.0].map(|channel| (255.0 * channel + 0.5) as u8)
    });
    CloudNoise { base, detail, billows: billows.into(), sorted_base }
});

pub(crate) fn bake_clouds(cover: f64, depth: f64, to_sun: Vec3, sunlight: Vec3, skylight: Vec3) -> Clouds {
    let CloudNoise { base, detail, billows, sorted_base } = &*NOISE;
    let threshold = sorted_base[((1.0 - cover) * (sorted_base.len() - 1) as f64) as usize] - 0.3 * cover.powi(8) as f32;
    let sun_heading = to_sun.xz().as_dvec2().normalize_or_zero();
    let detail_offset = (2.5 * sun_heading).round().as_ivec2();
    // x is the thickness, and y its decrease toward the sun.
    let coarse = Grid2d::from_fn(base.size, true, |texel| {
        let value = base.get_texel(texel);
        Vec4::new(value - threshold, value - base.sample_bilinear(texel.as_dvec2() + 2.0 * sun_heading).x, 0.0, 0.0)
    });
    let coverage_grid = Grid2d::from_fn(UVec2::splat(GRID_SIDE), true, |texel| {
        let base_value = coarse.sample_bilinear(texel.as_dvec2() / 4.0);
        let detail_value = detail.get_texel(texel);
        let thickness = f64::from(base_value.x + detail_value);
        let sun_slope = f64::from(0.9 * base_value.y + 0.8 * (detail_value - detail.get_texel(texel + detail_offset)));
        let brightness = 1.0 / (1.0 + 2.6 * thickness.max(0.0)) + sun_slope * (0.8 - 0.5 * cover);
        let sunward = coarse.sample_bilinear(texel.as_dvec2() / 4.0 + 2.0 * sun_heading).x;
        let [encoded, encoded_sunward] = [base_value.x.into(), sunward.into()].map(Clouds::encode_thickness);
        [smoothstep(-0.04, 0.3, thickness), brightness, encoded, encoded_sunward]
            .map(|channel| (255.0 * channel + 0.5) as u8)
    });
    let transmittance_grid = Grid2d::from_fn(coarse.size, true, |texel| {
        (1.0 - MAX_SHADOW_OPACITY * smoothstep(-0.02, 0.3, coarse.get_texel(texel).x.into())) as f32
    });
    let ambient = Vec3::splat(skylight.element_sum() / 3.0).lerp(skylight, 0.6);
    Clouds {
        coverage_grid,
        transmittance_grid,
        billow_grid: billows.clone(),
        depth: depth as f32,
        lit_radiance: 0.9 * ambient + 0.27 * sunlight,
        shaded_radiance: (0.4 - 0.38 * cover as f32) * ambient,
    }
}
