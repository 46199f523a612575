//! Removes noise with an edge-avoiding à-trous wavelet filter (Dammertz et al. 2010), which each pixel's variance
//! guides (Schied et al. 2017).
//!
//! It filters only scattered light, divided by the albedo. So textures, emitters, the sky and fog stay as they are. A
//! thin blade differs from its neighbours in normal and depth, which keeps their light out of it.

use glam::{IVec2, UVec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

/// Each iteration doubles the distance between its nine taps.
const ITERATION_COUNT: u32 = 4;
/// The difference in light, in standard deviations, that lowers a tap's weight to about 1/e in the first iteration.
const LIGHT_TOLERANCE: f32 = 4.5;
/// How fast a tap's weight falls with its difference in normal, in albedo and in relative depth.
const NORMAL_FALLOFF: f32 = 5.0;
const ALBEDO_FALLOFF: f32 = 0.3;
const DEPTH_FALLOFF: f32 = 4.0;
const MIN_ALBEDO: f32 = 0.004;
const LUMINANCE_WEIGHTS: Vec3 = Vec3::new(0.3, 0.55, 0.15);

/// What the denoiser needs to know about one sample, or the sum of several.
#[derive(Clone, Copy, Default)]
pub(crate) struct DenoiserGuide {
    /// The radiance that has been scattered at least once.
    pub(super) scattered: Vec3,
    /// 1 for a sample that has such radiance, its luminance over the albedo, the square of that, and its own square.
    moments: Vec4,
    albedo: Vec3,
    normal: Vec3,
    /// The reciprocal of the distance, which is 0 for the sky.
    pub(super) inverse_depth: f32,
}

impl DenoiserGuide {
    pub(super) fn set_surface(&mut self, scattered: Vec3, albedo: Vec3, normal: Vec3) {
        let albedo = albedo + MIN_ALBEDO;
        let luminance = (scattered / albedo).dot(LUMINANCE_WEIGHTS);
        *self = Self {
            scattered,
            moments: Vec4::new(1.0, luminance, luminance * luminance, scattered.dot(LUMINANCE_WEIGHTS).powi(2)),
            albedo,
            normal,
            ..*self
        };
    }

    pub(super) fn add_guide(&mut self, other: &Self) {
        self.scattered += other.scattered;
        self.moments += other.moments;
        self.albedo += other.albedo;
        self.normal += other.normal;
        self.inverse_depth += other.inverse_depth;
    }
}

/// The means of a pixel's guides.
#[derive(Clone, Copy)]
struct Surface {
    albedo: Vec3A,
    normal: Vec3A,
    inverse_depth: f32,
    sample_count: f32,
}

/// A pixel's light, and the variance of that estimate's luminance.
#[derive(Clone, Copy)]
struct Estimate {
    light: Vec3,
    variance: f32,
}

/// Calls `visit` with the index and the weight of each pixel in a 3×3 binomial kernel whose taps are `step` apart.
#[inline(always)]
fn visit_taps(size: UVec2, index: usize, step: i32, mut visit: impl FnMut(usize, f32)) {
    let center = UVec2::new(index as u32 % size.x, index as u32 / size.x).as_ivec2();
    for y in -1..=1 {
        for x in -1..=1 {
            let tap = (center + step * IVec2::new(x, y)).as_uvec2();
            if tap.cmplt(size).all() {
                visit((tap.y * size.x + tap.x) as usize, ((2 - x * x) * (2 - y * y)) as f32);
            }
        }
    }
}

/// `get_guide` returns the sum of a pixel's guides. Returns each pixel's filtered sum of scattered radiance.
pub(super) fn denoise_image(size: UVec2, get_guide: impl Fn(usize) -> DenoiserGuide + Sync) -> Vec<Vec3> {
    let indices = || (0..size.element_product() as usize).into_par_iter().with_min_len(1024);
    let prepare_pixel = |index| {
        let sum = get_guide(index);
        let count = sum.moments.x.max(1.0);
        let estimate_variance = |total: f32, squares: f32| {
            if count > 1.0 { (squares - total * total / count).max(0.0) / (count * (count - 1.0)) } else { squares }
        };
        // A texture's edge inflates the second estimate, and a nearly black sample the first.
        let variance = estimate_variance(sum.moments.y, sum.moments.z).min(
            estimate_variance(sum.scattered.dot(LUMINANCE_WEIGHTS), sum.moments.w)
                / (sum.albedo.dot(LUMINANCE_WEIGHTS) / count + 1e-9).powi(2),
        );
        let surface = Surface {
            albedo: (sum.albedo / count).into(),
            normal: (sum.normal / count).into(),
            inverse_depth: sum.inverse_depth / count,
            sample_count: sum.moments.x,
        };
        (surface, Estimate { light: sum.scattered / (sum.albedo + 1e-20), variance })
    };
    let (surfaces, mut estimates): (Vec<_>, Vec<_>) = indices().map(prepare_pixel).unzip();
    for step in (0..ITERATION_COUNT).map(|iteration| 1 << iteration) {
        let filter_pixel = |index: usize| {
            let (surface, estimate): (Surface, Estimate) = (surfaces[index], estimates[index]);
            if surface.sample_count == 0.0 {
                return estimate;
            }
            let (mut variance, mut weight_sum) = (0.0, 0.0);
            visit_taps(size, index, 1, |tap, weight| {
                (variance, weight_sum) = (variance + weight * estimates[tap].variance, weight_sum + weight)
            });
            let tolerance = LIGHT_TOLERANCE * (variance / (weight_sum * step as f32)).sqrt() + 1e-6;
            let [light_scale, depth_scale] = [tolerance.recip(), DEPTH_FALLOFF / (surface.inverse_depth + 1e-20)];
            let (mut sum, mut weight_sum) = (Estimate { light: Vec3::ZERO, variance: 0.0 }, 0.0);
            visit_taps(size, index, step, |tap, kernel_weight| {
                let (other_surface, other) = (surfaces[tap], estimates[tap]);
                let distance = light_scale * (other.light - estimate.light).abs().dot(LUMINANCE_WEIGHTS)
                    + NORMAL_FALLOFF * other_surface.normal.distance_squared(surface.normal)
                    + ALBEDO_FALLOFF * (other_surface.albedo - surface.albedo).abs().element_sum()
                    + depth_scale * (other_surface.inverse_depth - surface.inverse_depth).abs();
                // This approximates exp(-distance).
                let weight = kernel_weight * other_surface.sample_count * (1.0 - distance / 4.0).max(0.0).powi(3);
                sum.light += weight * other.light;
                sum.variance += weight * weight * other.variance;
                weight_sum += weight;
            });
            Estimate { light: sum.light / weight_sum, variance: sum.variance / (weight_sum * weight_sum) }
        };
        estimates = indices().map(filter_pixel).collect();
    }
    indices().map(|index| estimates[index].light * get_guide(index).albedo).collect()
}
