//! Lookups in the baked sky, and fog. `world::sky` bakes the data.
//!
//! Radiance is linear, in units where a white diffuse surface that faces a light has that light's value.

use super::{Clouds, EnvironmentLight, EnvironmentMap, Mountains};
use crate::geometry::{Grid2d, UNBOUNDED_DISTANCE};
use glam::{DVec2, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use std::sync::Arc;

/// The sun's angular radius as the path tracer samples it, in radians. It sets the width of penumbrae.
pub(crate) const SUN_LIGHT_RADIUS: f32 = 0.008;
/// The angular radius of the disc that the rasteriser draws, in radians. It includes the start of the glare.
pub(crate) const SUN_DISC_RADIUS: f32 = 0.012;

pub(crate) const MOON_RADIUS: f32 = 0.02;
/// The number of cells across the stereographic projection of the sky, from the zenith to the horizon. Each has one star.
pub(crate) const STAR_CELL_COUNT: f32 = 64.0;

/// The sun and the sky's radiance in every direction.
#[derive(Clone)]
pub struct Sky {
    /// A unit vector. At night it points to the moon, and with an environment to its brightest part.
    pub to_sun: Vec3,
    /// The sun's irradiance, divided by π.
    pub sunlight: Vec3,
    /// The sky's irradiance on an upward-facing surface, divided by π.
    pub skylight: Vec3,
    /// Radiance without the sun's disc. x is the sine of half the azimuth from the sun, and y the square root of the
    /// direction's y. Both concentrate texels where the gradient is steepest. With an environment, it is equirectangular.
    pub radiance_grid: Grid2d,
    /// `None` for a clear sky.
    pub clouds: Option<Arc<Clouds>>,
    /// `None` for an empty horizon.
    pub mountains: Option<Mountains>,
    /// If set, the other fields are its approximation for the rasteriser.
    pub environment: Option<EnvironmentLight>,
    /// The radiance of the brightest stars.
    pub star_radiance: f32,
    /// Whether `to_sun` and `sunlight` are the moon's.
    pub is_moonlit: bool,
    /// The sky's irradiance over π increases by these on a surface that faces +x, and +z.
    pub skylight_gradient: [Vec3; 2],
}

impl Sky {
    /// Returns a sky with equal `radiance` in every direction and no sun.
    pub fn from_uniform_radiance(radiance: Vec3) -> Self {
        Self {
            to_sun: Vec3::Y,
            sunlight: Vec3::ZERO,
            skylight: radiance,
            radiance_grid: Grid2d { size: UVec2::ONE, texels: vec![radiance.extend(1.0)], is_periodic: false },
            clouds: None,
            mountains: None,
            environment: None,
            star_radiance: 0.0,
            is_moonlit: false,
            skylight_gradient: [Vec3::ZERO; 2],
        }
    }

    /// Returns the irradiance over π that an equirectangular `grid` gives a surface with a unit `normal`.
    pub(crate) fn integrate_irradiance(grid: &Grid2d, normal: Vec3) -> Vec3 {
        let weigh_texel = |(index, radiance): (u32, &Vec4)| {
            let texel = UVec2::new(index % grid.size.x, index / grid.size.x);
            let direction = EnvironmentMap::compute_direction((texel.as_vec2() + 0.5) / grid.size.as_vec2());
            radiance.truncate()
                * direction.dot(normal).max(0.0)
                * EnvironmentMap::compute_solid_angle(grid.size, texel.y as i32)
        };
        (0..).zip(&grid.texels).map(weigh_texel).sum::<Vec3>() / std::f32::consts::PI
    }

    /// Returns the clear sky's radiance in a unit `direction`.
    pub(crate) fn evaluate_sky_radiance(&self, direction: Vec3) -> Vec3 {
        if self.environment.is_some() {
            return EnvironmentMap::interpolate_grid(&self.radiance_grid, direction);
        }
        let cos_azimuth = direction.xz().normalize_or_zero().dot(self.to_sun.xz().normalize_or_zero());
        let uv = Vec2::new(0.5 - 0.5 * cos_azimuth, direction.y).saturate().map(f32::sqrt);
        self.radiance_grid.sample_bilinear((uv * (self.radiance_grid.size - 1).as_vec2()).as_dvec2()).truncate()
    }

    /// Returns the radiance of the stars and the moon in a unit `direction`, as `glsl/sky/night.glsl` does.
    pub(crate) fn evaluate_night_radiance(&self, direction: Vec3) -> Vec3 {
        let compute_random = |mut bits: u32| {
            bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
            bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
            (Vec4::from((bits ^ bits >> 16).to_le_bytes().map(f32::from)) + 0.5) / 256.0
        };
        let offset = (direction - self.to_sun) / MOON_RADIUS;
        if self.is_moonlit && offset.length_squared() < 1.0 {
            let maria =
                (4.0 * offset.x + 2.0 * (5.0 * offset.y).sin()).sin() * (3.0 * offset.y + 4.0 * offset.z + 1.0).sin();
            return Vec3::splat(self.sunlight.z * (6.0 - 3.5 * maria.max(0.0)));
        }
        let point = STAR_CELL_COUNT * (direction.xz() / (1.0 + direction.y.max(0.0)) + 1.0);
        let random = compute_random(point.x as u32 + 256 * point.y as u32);
        let distance = point.fract().distance(0.2 + 0.6 * Vec2::new(random.x, random.y));
        let color = Vec3::new(1.0, 0.85, 0.7).lerp(Vec3::new(0.75, 0.85, 1.0), random.w);
        color
            * self.star_radiance
            * random.z.powi(30)
            * (1.0 - distance / 0.075).max(0.0)
            * (5.0 * direction.y).clamp(0.0, 1.0)
    }

    /// Returns the radiance that lights a surface from below: that of the horizon, or of an environment's lower half.
    pub(crate) fn compute_horizon_radiance(&self) -> Vec3 {
        if self.environment.is_some() {
            return Self::integrate_irradiance(&self.radiance_grid, Vec3::NEG_Y);
        }
        let last_column = f64::from(self.radiance_grid.size.x - 1);
        let columns = (1..=8u8).map(|step| (f64::from(step) * std::f64::consts::FRAC_PI_2 / 8.0).sin() * last_column);
        columns.map(|column| self.radiance_grid.sample_bilinear(DVec2::new(column, 0.0)).truncate()).sum::<Vec3>() / 8.0
    }
}

/// Exponential fog between the eye and the first surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fog {
    /// The distance in metres at which transmittance is 1/e.
    pub(crate) distance: f32,
    /// The horizontal distance in metres at which transmittance reaches 0, which hides the terrain's edge.
    pub(crate) horizon_distance: f32,
}

impl Fog {
    /// A distance of `None` disables that term.
    pub(crate) fn new(distance: Option<f64>, horizon_distance: Option<f64>) -> Self {
        let to_f32 = |distance: Option<f64>| distance.unwrap_or(UNBOUNDED_DISTANCE) as f32;
        Self { distance: to_f32(distance), horizon_distance: to_f32(horizon_distance) }
    }

    /// Returns the fraction of a surface's radiance that reaches the eye.
    pub(crate) fn compute_fog_transmittance(self, distance: f32, horizontal_distance: f32) -> f32 {
        (-distance / self.distance).exp() * (3.0 - 3.0 * horizontal_distance / self.horizon_distance).clamp(0.0, 1.0)
    }
}
