//! Bakes the sky's radiance with a single-scattering model of air (Rayleigh) and dust (Mie).

mod clouds;
mod environment;
mod mountains;

pub(super) use environment::{approximate_environment, load_environment};
pub(super) use mountains::bake_panorama;

use crate::geometry::{Grid2d, smoothstep};
use crate::scene::{CloudSettings, SunSettings};
use crate::shading::Sky;
use glam::{DVec2, UVec2, Vec3, Vec3Swizzles};
use std::sync::Arc;

/// Optical depths at the zenith, for red, green and blue.
const RAYLEIGH_DEPTH: Vec3 = Vec3::new(0.04, 0.092, 0.225);
const MIE_DEPTH: f32 = 0.009;
/// Ozone absorbs green, without which the sky at dusk would be green.
const OZONE_DEPTH: Vec3 = Vec3::new(0.004, 0.02, 0.0);
/// The g of the Henyey-Greenstein phase function.
const MIE_ASYMMETRY: f32 = 0.84;
const EXTRATERRESTRIAL_SUNLIGHT: Vec3 = Vec3::new(3.3, 3.3, 3.25);
const SKY_BRIGHTNESS: f32 = 1.15;
/// All light is scaled by up to this factor for a low sun, which models the eye's adaptation.
const MAX_ADAPTATION: f32 = 1.9;
/// The sky's radiance, and the factor on the sunlight that reaches clouds, at full cloud cover.
const OVERCAST_RADIANCE: Vec3 = Vec3::new(0.3, 0.335, 0.39);
const OVERCAST_SUN_FACTOR: f32 = 0.2;
const GRID_SIZE: UVec2 = UVec2::new(64, 32);

/// The clear sky's radiance overhead at night, and the moon's light. Both are far brighter than in nature, which models
/// the eye's adaptation too.
const NIGHT_RADIANCE: Vec3 = Vec3::new(0.011, 0.02, 0.05);
const MOONLIGHT: Vec3 = Vec3::new(0.2, 0.27, 0.66);
/// The sun's elevation at which twilight ends and the moon takes its place, in degrees.
const NIGHT_ELEVATION: f64 = -10.0;

/// `sky_strength` scales the sky and not the sun.
pub(crate) fn bake_sky(sun: &SunSettings, sky_strength: f64, cloud_settings: Option<&CloudSettings>) -> Sky {
    let cloud_cover = cloud_settings.map_or(0.0, |clouds| clouds.cover);
    let [sun_azimuth, sun_elevation] = sun.compute_angles();
    let is_moonlit = sun_elevation < NIGHT_ELEVATION;
    let angles = if is_moonlit {
        [sun_azimuth + 180.0, 8.0 - 0.4 * sun_elevation]
    } else {
        [sun_azimuth, sun_elevation.max(1.0)]
    };
    let [azimuth, elevation] = angles.map(|degrees| DVec2::from_angle(degrees.to_radians()));
    let to_sun = (azimuth * elevation.x).extend(elevation.y).xzy().as_vec3();
    let ramp = |start, end| smoothstep(start, end, sun_elevation) as f32;
    let adaptation = 1.0 + (MAX_ADAPTATION - 1.0) * (1.0 - to_sun.y / 0.35).max(0.0).powi(2);
    let strength = sun.strength as f32 * if is_moonlit { 1.0 } else { adaptation };
    // The glow of sunset sinks toward the horizon as it fades.
    let twilight = ((1.0 - sun_elevation) / (1.0 - NIGHT_ELEVATION)).clamp(0.0, 1.0) as f32;
    let moonlight = MOONLIGHT * ramp(NIGHT_ELEVATION, NIGHT_ELEVATION - 5.0);
    let overcast_weight = smoothstep(0.4, 0.95, cloud_cover) as f32;
    let overcast_radiance = OVERCAST_RADIANCE * (0.4 + 0.8 * to_sun.y.sqrt());

    let mut radiance_grid = Grid2d { size: GRID_SIZE, texels: Vec::new(), is_periodic: false };
    let mut weighted_sum = Vec3::ZERO;
    let mut total_weight = 0.0;
    for row in 0..GRID_SIZE.y {
        for column in 0..GRID_SIZE.x {
            let [u, v] = (UVec2::new(column, row).as_vec2() / (GRID_SIZE - 1).as_vec2()).to_array();
            let y = v * v;
            let cos_azimuth = 1.0 - 2.0 * u * u;
            let cos_to_sun = y * to_sun.y + (1.0 - y * y).sqrt() * elevation.x as f32 * cos_azimuth;
            let clear_radiance = compute_scattered_radiance(y, to_sun.y, cos_to_sun);
            let afterglow = (1.0 - twilight).powf(1.4 + 0.8 * y.sqrt() + u) * (1.0 + 4.0 * twilight);
            let day_radiance = strength * afterglow * clear_radiance.lerp(overcast_radiance, 0.9 * overcast_weight);
            let halo = moonlight * 0.1 / (1.0 + 60.0 * (1.0 - cos_to_sun));
            let night_radiance = twilight * (NIGHT_RADIANCE * (1.0 + 1.6 * (1.0 - y).powi(5)) + halo);
            let radiance = sky_strength as f32 * (day_radiance + sun.strength as f32 * night_radiance);
            radiance_grid.texels.push(radiance.extend(1.0));
            // Lambert's cosine times the texel's solid angle.
            let weight = y * v / (1.01 - u * u).sqrt();
            weighted_sum += weight * radiance;
            total_weight += weight;
        }
    }
    let daylight = EXTRATERRESTRIAL_SUNLIGHT * compute_transmittance(compute_air_mass(to_sun.y));
    let tint = strength * sun.color.to_linear();
    let sunlight = tint * (daylight * ramp(-2.0, 1.0) + moonlight);
    let skylight = weighted_sum / total_weight;
    // Clouds are high enough to be lit after sunset.
    let cloud_sunlight =
        tint * (daylight * ramp(-8.0, 1.0) + 0.6 * moonlight) * (1.0 - (1.0 - OVERCAST_SUN_FACTOR) * overcast_weight);
    let clouds = cloud_settings.filter(|clouds| clouds.cover > 0.0);
    Sky {
        to_sun,
        sunlight,
        skylight,
        radiance_grid,
        clouds: clouds.map(|settings| {
            Arc::new(clouds::bake_clouds(cloud_cover, settings.depth, to_sun, cloud_sunlight, skylight))
        }),
        star_radiance: 1.8 * (sun.strength * sky_strength) as f32 * ramp(-3.0, -14.0),
        is_moonlit,
        ..Sky::from_uniform_radiance(Vec3::ZERO)
    }
}

/// Returns the path length through the atmosphere of a direction with this `y`, relative to the zenith's.
fn compute_air_mass(y: f32) -> f32 {
    1.06 / (y + 0.06)
}

fn compute_transmittance(air_mass: f32) -> Vec3 {
    (-(RAYLEIGH_DEPTH + MIE_DEPTH) * air_mass).exp()
}

/// Returns the clear sky's radiance in a direction with this `y`, at an angle from the sun of cosine `cos_to_sun`.
fn compute_scattered_radiance(y: f32, sun_y: f32, cos_to_sun: f32) -> Vec3 {
    let g = MIE_ASYMMETRY;
    let sun_air_mass = compute_air_mass(sun_y);
    let rayleigh_phase = 0.9 + 0.2 * cos_to_sun * cos_to_sun;
    // The aureole has the sun's own colour.
    let henyey_greenstein = (1.0 - g * g) / (1.0 + g * g - 2.0 * g * cos_to_sun).powf(1.5);
    let mie_phase = 0.5 + 0.5 * henyey_greenstein * compute_transmittance(1.6 * sun_air_mass);

    // Sunlight crosses the most air before it reaches the sky near the horizon, so that reddens first, most on the
    // sun's side. At dusk the effect extends higher.
    let dusk_weight = (1.0 - sun_y / 0.28).max(0.0);
    let horizon_weight = (1.0 - y).powf(5.0 - 3.2 * dusk_weight) * (0.7 + 0.3 * cos_to_sun);
    let incident_air_mass =
        sun_air_mass * (0.03 + 0.45 * horizon_weight + 0.5 * horizon_weight * dusk_weight) - 0.6 * horizon_weight;
    let ozone_transmittance = (-OZONE_DEPTH * (sun_air_mass - 3.0).max(0.0)).exp();
    let incident = compute_transmittance(incident_air_mass) * (0.6 + 0.4 * sun_y.sqrt()) * ozone_transmittance;

    let scattered_fraction = 1.0 - compute_transmittance(1.35 * compute_air_mass(y));
    SKY_BRIGHTNESS * incident * scattered_fraction * (RAYLEIGH_DEPTH * rayleigh_phase + MIE_DEPTH * mie_phase)
        / (RAYLEIGH_DEPTH + MIE_DEPTH)
}
