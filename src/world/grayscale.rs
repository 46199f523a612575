//! Loads height maps and masks: images that hold one value per pixel.

use crate::diagnostic::Diagnostic;
use crate::formats::AssetDirectory;
use crate::geometry::Grid2d;
use glam::{DVec2, UVec2, Vec3};
use image::{DynamicImage, GenericImageView};

/// A larger image is downsampled, with a warning. GPUs accept textures of 16,384 pixels a side, but a height field of
/// that size would take 4 GiB.
pub(super) const MAX_SIDE: u32 = 8193;

/// Returns luminance times alpha, with no transfer function: in `0..=1`, unless the image is floating-point.
/// `key` is the setting that names the file. An image whose longer side is under `min_side` is upsampled.
pub(crate) fn load_grayscale(
    assets: &AssetDirectory,
    name: &str,
    key: &str,
    min_side: u32,
) -> Result<Grid2d<f32>, Diagnostic> {
    let image = &assets.load_image(name.as_ref()).map_err(|error| error.with_key(key))?.pixels;
    let create_diagnostic = |message: &str| Diagnostic::new(assets.format_path(name.as_ref()), message).with_key(key);
    let texels: Vec<f32> = match image {
        DynamicImage::ImageRgba32F(image) => image
            .pixels()
            .map(|texel| Vec3::from_slice(&texel.0).dot(Vec3::new(0.2126, 0.7152, 0.0722)) * texel[3])
            .collect(),
        // A painted map takes this path at each step of a stroke.
        DynamicImage::ImageRgba8(image) => {
            let weigh_texel = |&[red, green, blue, alpha]: &[u8; 4]| {
                let luminance = 2126 * u32::from(red) + 7152 * u32::from(green) + 722 * u32::from(blue);
                (f64::from(luminance * u32::from(alpha)) * (1e-4 / 255.0 / 255.0)) as f32
            };
            image.as_raw().as_chunks().0.iter().map(weigh_texel).collect()
        }
        _ => image
            .to_luma_alpha16()
            .pixels()
            .map(|texel| f32::from(texel[0]) / 65535.0 * (f32::from(texel[1]) / 65535.0))
            .collect(),
    };
    if !texels.iter().all(|value| value.abs() <= 1e9) {
        return Err(create_diagnostic("a pixel is not a finite number within ±1e9"));
    }
    if texels.iter().all(|&value| value == 0.0) {
        assets.add_warning(create_diagnostic("every pixel is black or transparent, and both mean 0"));
    }
    let source = Grid2d { size: image.dimensions().into(), texels, is_periodic: false };
    let longer_side = source.size.max_element().clamp(min_side, MAX_SIDE);
    let size = (normalize_size(source.size) * f64::from(longer_side)).round().as_uvec2().max(UVec2::ONE);
    if size == source.size {
        return Ok(source);
    }
    if source.size.max_element() > MAX_SIDE {
        assets.add_warning(create_diagnostic(&format!("it is downsampled to the limit of {MAX_SIDE} pixels a side")));
    }
    Ok(Grid2d::from_fn(size, false, |texel| source.sample_uv((texel.as_dvec2() + 0.5) / size.as_dvec2()).x))
}

/// Divides both sides by the longer.
pub(crate) fn normalize_size(size: UVec2) -> DVec2 {
    size.as_dvec2() / f64::from(size.max_element())
}
