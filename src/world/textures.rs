//! The periodic procedural textures of the wind and the ground.

use super::perlin::{FractalNoise, bake_periodic_grid};
use crate::geometry::{Grid2d, Random};
use crate::shading::{ColorTexture, Material, MaterialKind, Srgb};
use glam::{DVec2, IVec2, Vec2, Vec3, Vec4};
use image::RgbImage;
use std::sync::{Arc, LazyLock};

/// The wind's period along and across its direction, in metres. Gusts are fronts, wider than they are deep.
pub(crate) const WIND_PERIOD: DVec2 = DVec2::new(112.0, 192.0);
const GRAIN_SIDE: u32 = 512;
const STONE_COUNT: usize = 2600;
/// In texels.
const MAX_STONE_RADIUS: i32 = 7;

/// x is the gust strength in `0..=1`, and y the crosswind in `-1..=1`.
pub(crate) static WIND: LazyLock<Grid2d> = LazyLock::new(bake_wind);
/// The ground's detail texture. Its channels have a mean of 0.5: the brightness of soil, the brightness of distant
/// grass, and the soil's slopes along x and z.
pub(crate) static GROUND_GRAIN: LazyLock<Grid2d<[u8; 4]>> = LazyLock::new(bake_ground_grain);

fn bake_wind() -> Grid2d {
    let gusts = FractalNoise::new(1, 8, &[0.55, 0.55, 0.28, 0.14]);
    let crosswind = FractalNoise::new(2, 16, &[0.7, 0.5, 0.3]);
    bake_periodic_grid(256, |point| {
        Vec4::new((0.5 + 0.7 * gusts.sample_point(point)).clamp(0.0, 1.0), crosswind.sample_point(point), 0.0, 0.0)
    })
}

fn bake_ground_grain() -> Grid2d<[u8; 4]> {
    let soil_noise = FractalNoise::new(3, 16, &[0.8, 0.6, 0.45, 0.3, 0.2]);
    let grass_noise = FractalNoise::new(4, 16, &[0.3, 0.45, 0.6, 0.5]);
    // x is height in texels, and y is brightness.
    let mut soil =
        bake_periodic_grid(GRAIN_SIDE, |point| soil_noise.sample_point(point) * Vec4::new(2.6, 0.42, 0.0, 0.0));
    let mut random = Random::new(5);
    for _ in 0..STONE_COUNT {
        add_stone(&mut soil, &mut random);
    }
    Grid2d::from_fn(soil.size, true, |texel| {
        let compute_slope = |axis: IVec2| (soil.get_texel(texel + axis).x - soil.get_texel(texel - axis).x) / 2.0;
        let distant_grass = grass_noise.sample_point(texel.as_dvec2() / f64::from(GRAIN_SIDE));
        [soil.get_texel(texel).y, distant_grass, compute_slope(IVec2::X), compute_slope(IVec2::Y)]
            .map(|value| (127.5 + 110.0 * value) as u8)
    })
}

/// Adds a half ellipsoid at a random position.
fn add_stone(soil: &mut Grid2d, random: &mut Random) {
    let center = IVec2::from(std::array::from_fn(|_| random.next_in_range(0.0, GRAIN_SIDE as f32) as i32));
    let radius = 1.3 + 5.5 * random.next_f32().powi(7);
    let brightness = random.next_in_range(-0.3, 0.9);
    let minor_axis = Vec2::from_angle(7.0 * random.next_f32());
    for y in -MAX_STONE_RADIUS..=MAX_STONE_RADIUS {
        for x in -MAX_STONE_RADIUS..=MAX_STONE_RADIUS {
            let offset = IVec2::new(x, y).as_vec2();
            let height_squared = radius * radius - offset.length_squared() - offset.dot(minor_axis).powi(2);
            let wrapped = (center + IVec2::new(x, y)).rem_euclid(IVec2::splat(GRAIN_SIDE as i32));
            let texel = &mut soil.texels[(wrapped.y * GRAIN_SIDE as i32 + wrapped.x) as usize];
            texel.x += 0.7 * height_squared.max(0.0).sqrt();
            texel.y += (brightness - texel.y) * (height_squared / radius).clamp(0.0, 1.0);
        }
    }
}

/// Returns a matte material with the soil's texture. Its colour compensates for the texture's scale of 0.5.
pub(crate) fn create_soil_material() -> Material {
    static SOIL: LazyLock<Arc<ColorTexture>> =
        LazyLock::new(|| ColorTexture::new(image::DynamicImage::from(bake_soil_image()).into_rgba8()).into());
    Material { color: Vec3::splat(2.0), texture: Some(SOIL.clone()), ..Material::from_kind(MaterialKind::Lambert) }
}

/// The soil's brightness, scaled by 0.5 so that the brightest stones do not clip.
fn bake_soil_image() -> RgbImage {
    let grain = &*GROUND_GRAIN;
    RgbImage::from_fn(grain.size.x, grain.size.y, |x, y| {
        let brightness = f32::from(grain.get_texel(IVec2::new(x as i32, -1 - y as i32))[0]) / 255.0;
        image::Rgb(Srgb::from_linear(Vec3::splat(0.5 + 0.9 * (brightness - 0.5))).0)
    })
}
