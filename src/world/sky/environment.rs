//! Loads an environment map, and approximates it by a sun and a dim sky for the rasteriser.

use crate::diagnostic::Diagnostic;
use crate::formats::AssetDirectory;
use crate::geometry::Grid2d;
use crate::shading::{EnvironmentLight, EnvironmentMap, Sky, Srgb};
use glam::{IVec2, UVec2, Vec3, Vec4};
use image::DynamicImage;

/// A wider image is averaged down.
const MAX_WIDTH: u32 = 4096;
const COARSE_SIZE: UVec2 = UVec2::new(64, 32);
/// The sun is the radiance above this multiple of the mean, within the angle of this cosine from the brightest texel.
const SUN_THRESHOLD: f32 = 4.0;
const SUN_MIN_COSINE: f32 = 0.94;
/// Shadows would be infinitely long with a lower sun.
const MIN_SUN_Y: f32 = 0.02;

/// Returns a grid of `size`. Each texel is the mean, by solid angle, of those that it covers in a grid of `source_size`.
fn resample_grid(source_size: UVec2, size: UVec2, get_texel: impl Fn(UVec2) -> Vec3 + Sync) -> Grid2d {
    let scale = source_size.as_dvec2() / size.as_dvec2();
    Grid2d::from_fn(size, true, |texel| {
        let [start, end] = [texel, texel + 1].map(|corner| corner.as_dvec2() * scale);
        let mut sum = Vec4::ZERO;
        for y in start.y as u32..(end.y.ceil() as u32).min(source_size.y) {
            let solid_angle = EnvironmentMap::compute_solid_angle(source_size, y as i32);
            for x in start.x as u32..(end.x.ceil() as u32).min(source_size.x) {
                let corner = UVec2::new(x, y).as_dvec2();
                let overlap = (end.min(corner + 1.0) - start.max(corner)).element_product() as f32;
                sum += overlap * solid_angle * get_texel(UVec2::new(x, y)).extend(1.0);
            }
        }
        sum / sum.w
    })
}

pub(crate) fn load_environment(assets: &AssetDirectory, name: &str) -> Result<EnvironmentMap, Diagnostic> {
    const KEY: &str = "sky.environment";
    let image = assets.load_image(name.as_ref()).map_err(|error| error.with_key(KEY))?;
    let is_linear = matches!(image.pixels, DynamicImage::ImageRgba32F(_));
    let pixels = image.pixels.to_rgb32f();
    let source_size = UVec2::from(pixels.dimensions());
    if source_size.x.abs_diff(2 * source_size.y) > source_size.x / 50 {
        let message = format!(
            "`{KEY}` is read as equirectangular, so it should be twice as wide as high, not {} by {}",
            source_size.x, source_size.y
        );
        assets.add_warning(Diagnostic::new(assets.format_path(name.as_ref()), message));
    }
    let grid = resample_grid(source_size, (source_size / source_size.x.div_ceil(MAX_WIDTH)).max(UVec2::ONE), |texel| {
        let color = Vec3::from(pixels.get_pixel(texel.x, texel.y).0);
        // `max` replaces NaN, and an overflowed half float is infinite.
        if is_linear {
            color.map(|value| if value == f32::INFINITY { 65504.0 } else { value.max(0.0) })
        } else {
            Srgb::decode_channels(color)
        }
    });
    let coarse_grid = resample_grid(grid.size, COARSE_SIZE, |texel| grid.get_texel(texel.as_ivec2()).truncate());
    Ok(EnvironmentMap::new(grid, coarse_grid))
}

/// The sun and the sky together give a surface that faces the sun, or faces up, about the irradiance that the map does.
pub(crate) fn approximate_environment(light: EnvironmentLight) -> Sky {
    let get_direction =
        |texel: IVec2| EnvironmentMap::compute_direction((texel.as_vec2() + 0.5) / COARSE_SIZE.as_vec2());
    let get_solid_angle = |texel: IVec2| EnvironmentMap::compute_solid_angle(COARSE_SIZE, texel.y);
    let mut grid =
        Grid2d::from_fn(COARSE_SIZE, true, |texel| light.interpolate_radiance(get_direction(texel), true).extend(1.0));
    let texels = Vec::from_fn(grid.texels.len(), |index| {
        IVec2::new(index as i32 % COARSE_SIZE.x as i32, index as i32 / COARSE_SIZE.x as i32)
    });
    let get_brightness = |texel: &IVec2| grid.get_texel(*texel).truncate().element_sum();
    let mean = texels.iter().map(|texel| get_brightness(texel) * get_solid_angle(*texel)).sum::<f32>()
        / (4.0 * std::f32::consts::PI);
    let upper_texels = &texels[..texels.len() / 2];
    let brightest = upper_texels.iter().max_by(|a, b| get_brightness(a).total_cmp(&get_brightness(b)));
    let peak_direction = brightest.map_or(Vec3::Y, |&texel| get_direction(texel));

    let (mut sunlight, mut direction_sum) = (Vec3::ZERO, Vec3::ZERO);
    for (&texel, radiance) in upper_texels
        .iter()
        .zip(&mut grid.texels)
        .filter(|(texel, _)| get_direction(**texel).dot(peak_direction) > SUN_MIN_COSINE)
    {
        let excess =
            radiance.truncate() * (1.0 - SUN_THRESHOLD * mean / (radiance.truncate().element_sum() + 1e-20)).max(0.0);
        *radiance -= excess.extend(0.0);
        sunlight += excess * get_solid_angle(texel) / std::f32::consts::PI;
        direction_sum += excess.element_sum() * get_solid_angle(texel) * get_direction(texel);
    }
    let to_sun = direction_sum.normalize_or(peak_direction);
    let integrate_irradiance = |normal| Sky::integrate_irradiance(&grid, normal);
    Sky {
        to_sun: to_sun.with_y(to_sun.y.max(MIN_SUN_Y)).normalize(),
        sunlight,
        skylight: integrate_irradiance(Vec3::Y),
        skylight_gradient: [Vec3::X, Vec3::Z]
            .map(|axis| (integrate_irradiance(axis) - integrate_irradiance(-axis)) / 2.0),
        radiance_grid: grid,
        environment: Some(light),
        ..Sky::from_uniform_radiance(Vec3::ZERO)
    }
}
