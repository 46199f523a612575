//! Lookups in the baked panorama of distant mountains. `world::sky` bakes it.

use super::{EnvironmentMap, Sky};
use crate::geometry::Grid2d;
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use std::sync::Arc;

/// Ridges that are too far away to move as the camera does.
#[derive(Clone)]
pub struct Mountains {
    /// By azimuth, and by slope from 0 to `max_slope`. Red and green are the normal's x and z, blue is the air's
    /// transmittance, and alpha is coverage.
    pub(crate) panorama: Arc<Grid2d<[u8; 4]>>,
    /// The tangent of the elevation of the panorama's top.
    pub(crate) max_slope: f32,
}

impl Mountains {
    pub(crate) const ALBEDO: Vec3 = Vec3::new(0.075, 0.1, 0.115);

    /// Returns the mountains' radiance and coverage in a unit `direction`, as `glsl/sky/mountains.glsl` does.
    pub(crate) fn evaluate_mountains(&self, sky: &Sky, direction: Vec3) -> (Vec3, f32) {
        let half_texel = 0.5 / self.panorama.size.y as f32;
        let v = (direction.y / (direction.xz().length() * self.max_slope + 1e-9)).clamp(half_texel, 1.0 - half_texel);
        let texel = self.panorama.sample_uv(DVec2::new(EnvironmentMap::compute_uv(direction).x.into(), v.into()));
        let horizontal = 2.0 * Vec2::new(texel.x, texel.y) - 1.0;
        let normal = horizontal.extend((1.0 - horizontal.length_squared()).max(0.0).sqrt()).xzy();
        let surface = Self::ALBEDO * (sky.sunlight * normal.dot(sky.to_sun).max(0.0) + sky.skylight);
        // The air in front of them is bluer than the horizon, whose light has crossed much more of it.
        let air = sky.evaluate_sky_radiance(direction).lerp(1.5 * sky.skylight, (2.0 * texel.z).min(1.0) * 0.6);
        (air.lerp(surface, texel.z), texel.w)
    }
}
