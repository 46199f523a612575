//! Lookups in the baked cloud layer. `world::sky` bakes the data.

use crate::geometry::{Grid2d, smoothstep};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

/// A periodic layer of cloud with baked shading.
pub struct Clouds {
    /// Red is opacity. Green interpolates from `shaded_radiance` to `lit_radiance`. Blue is the thickness, and alpha the
    /// thickness a step toward the sun, both encoded by [`Clouds::encode_thickness`].
    pub(crate) coverage_grid: Grid2d<[u8; 4]>,
    /// The fraction of sunlight that passes through the layer.
    pub(crate) transmittance_grid: Grid2d<f32>,
    /// The lumps on clouds that have depth. Red is their height, and green and blue are its slopes.
    pub(crate) billow_grid: std::sync::Arc<Grid2d<[u8; 4]>>,
    pub(crate) lit_radiance: Vec3,
    pub(crate) shaded_radiance: Vec3,
    /// The distance from the base to the highest tops, in metres. 0 is a flat layer.
    pub(crate) depth: f32,
}

impl Clouds {
    /// In metres. This and the altitude are smaller than in nature, so that shadows cross a meadow within seconds.
    pub(crate) const PERIOD: f64 = 3072.0;
    pub(crate) const ALTITUDE: f64 = 330.0;
    /// Added to a direction's y, which curves the layer down to the horizon.
    pub(crate) const CURVATURE: f32 = 0.12;
    /// The y of the direction below which clouds fade into the fog.
    pub(crate) const FADE_HEIGHT: f64 = 0.16;
    /// The fraction of the clear sky's radiance that is added to a cloud's.
    pub(crate) const SKY_FRACTION: f32 = 0.25;

    /// A layer with depth is sampled at this many heights.
    pub(crate) const SLICE_COUNT: u32 = 14;

    /// Maps a thickness from -0.5 to 1.5 to `0..=1`.
    pub(crate) fn encode_thickness(thickness: f64) -> f64 {
        0.25 + 0.5 * thickness
    }

    /// Returns the premultiplied radiance and the opacity of a layer with depth, as `glsl/sky/cumulus.glsl` does.
    fn march_slices(&self, origin_uv: DVec2, direction: Vec3, to_sun: Vec3) -> (Vec3, f32) {
        let compute_level = |height: f32| (0.3 + 0.5 * height) * height + 0.1 * (1.0 - height).powi(8);
        let integrate_density = |x: f32| if x < 0.2 { 2.5 * x.max(0.0).powi(2) } else { x - 0.1 };
        let step_uv = (Self::compute_uv(DVec2::ZERO, direction)) * f64::from(self.depth) / Self::ALTITUDE;
        let forward = 1.0 + 2.5 * direction.dot(to_sun).max(0.0).powi(8);
        let billow_uv = 3.0 * origin_uv + (0.5 * direction.xz() / (direction.y.max(0.0) + 0.45)).as_dvec2();
        let billow = self.billow_grid.sample_uv(billow_uv) + 0.45 * self.billow_grid.sample_uv(3.0 * billow_uv) - 0.725;
        let billow_light = 1.0 + 0.7 * billow.x + 0.9 * Vec2::new(billow.y, billow.z).dot(direction.xz());
        let (mut radiance, mut transmittance, mut previous) = (Vec3::ZERO, 1.0, 0.0);
        for slice in 0..=Self::SLICE_COUNT {
            let height = slice as f32 / Self::SLICE_COUNT as f32;
            let texel = 2.0
                * self.coverage_grid.sample_uv(Self::compute_uv(origin_uv, direction) + step_uv * f64::from(height))
                - 0.5;
            let inside = texel.z + (0.25 + 0.5 * height) * billow.x - compute_level(height);
            let start = if slice == 0 { inside } else { previous }.min(inside) - 1e-3;
            let end = if slice == 0 { inside } else { previous }.max(inside) + 1e-3;
            let opacity = 0.6 * (integrate_density(end) - integrate_density(start)) / (end - start);
            let occlusion = (texel.w - compute_level(height + 0.35 * to_sun.y)).max(0.0);
            let sun = billow_light * (0.35 + 1.1 * height.sqrt()) / (1.0 + 7.0 * occlusion + 2.0 * inside.max(0.0));
            radiance += transmittance
                * opacity
                * self.shaded_radiance.lerp(self.lit_radiance, sun * (1.0 + (forward - 1.0) * sun.min(1.0)));
            transmittance *= 1.0 - opacity;
            previous = inside;
        }
        (radiance, 1.0 - transmittance)
    }

    /// Returns where a ray meets the layer. `origin_uv` is the texture coordinate above the ray's origin.
    fn compute_uv(origin_uv: DVec2, direction: Vec3) -> DVec2 {
        let offset = direction.xz() / (direction.y.max(0.0) + Self::CURVATURE);
        origin_uv + offset.as_dvec2() * Self::ALTITUDE / Self::PERIOD
    }

    /// Composites the clouds over `background`, which is `sky_radiance` plus any stars, as `glsl/sky` does.
    pub(crate) fn composite_over_sky(
        &self,
        [background, sky_radiance]: [Vec3; 2],
        origin_uv: DVec2,
        direction: Vec3,
        to_sun: Vec3,
    ) -> Vec3 {
        let (radiance, opacity) = if self.depth > 0.0 {
            self.march_slices(origin_uv, direction, to_sun)
        } else {
            let texel = self.coverage_grid.sample_uv(Self::compute_uv(origin_uv, direction));
            (texel.x * self.shaded_radiance.lerp(self.lit_radiance, texel.y), texel.x)
        };
        let weight = smoothstep(0.0, Self::FADE_HEIGHT, direction.y.into()) as f32;
        background * (1.0 - weight * opacity) + weight * (radiance + opacity * Self::SKY_FRACTION * sky_radiance)
    }

    pub(crate) fn sample_sun_transmittance(&self, origin_uv: DVec2, to_sun: Vec3) -> f32 {
        self.transmittance_grid.sample_uv(Self::compute_uv(origin_uv, to_sun)).x
    }
}
