//! Decodes image files, and converts them to colour textures.

use crate::diagnostic::{Diagnostic, reject};
use crate::shading::Srgb;
use exr::prelude::{ReadChannels, ReadLayers};
use glam::Vec3;
use image::imageops::{FilterType, resize};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Rgba, Rgba32FImage, RgbaImage};
use std::io::Cursor;
use std::path::Path;

const MAX_IMAGE_SIDE: u32 = 16_384;
const MAX_DECODED_BYTES: u64 = 512 << 20;

pub(crate) struct DecodedImage {
    /// Upright. Floating-point pixels are linear.
    pub(crate) pixels: DynamicImage,
    /// Whether it has an ICC profile that does not name sRGB.
    has_other_color_space: bool,
}

fn describe_error(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::from_message(format!("cannot decode the image: {error}"))
}

fn describe_limit() -> Diagnostic {
    describe_error(format_args!(
        "the limit is {MAX_IMAGE_SIDE} pixels a side, and {} MiB decoded",
        MAX_DECODED_BYTES >> 20
    ))
}

/// The signature in `bytes` identifies the format. TGA has none, so the extension of `name` is the fallback.
pub(super) fn decode_image(bytes: &[u8], name: &Path) -> Result<DecodedImage, Diagnostic> {
    let format = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(name)).map_err(describe_error)?;
    if format == ImageFormat::OpenExr {
        return Ok(DecodedImage { pixels: decode_exr(bytes)?.into(), has_other_color_space: false });
    }
    decode_with_metadata(bytes, format).map_err(|error| match error {
        ImageError::Limits(_) => describe_limit(),
        error => describe_error(error),
    })
}

fn decode_with_metadata(bytes: &[u8], format: ImageFormat) -> Result<DecodedImage, ImageError> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_IMAGE_SIDE);
    limits.max_image_height = Some(MAX_IMAGE_SIDE);
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits.clone());
    let mut decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    // The profile's description is ASCII or UTF-16.
    let is_srgb = |profile: Vec<u8>| {
        [&b"sRGB"[..], b"s\0R\0G\0B"].iter().any(|name| memchr::memmem::find(&profile, name).is_some())
    };
    let has_other_color_space =
        decoder.color_type().has_color() && decoder.icc_profile()?.is_some_and(|profile| !is_srgb(profile));
    let mut pixels = DynamicImage::from_decoder(decoder)?;
    if format == ImageFormat::Hdr {
        pixels = pixels.into_rgba32f().into();
    }
    pixels.apply_orientation(orientation);
    Ok(DecodedImage { pixels, has_other_color_space })
}

/// The `image` crate reads only RGB, but terrain tools write one channel of any name.
fn decode_exr(bytes: &[u8]) -> Result<Rgba32FImage, Diagnostic> {
    let metadata = exr::meta::MetaData::read_from_buffered(bytes, false).map_err(describe_error)?;
    for header in &metadata.headers {
        let byte_count = (header.layer_size.area() * header.channels.list.len() * size_of::<f32>()) as u64;
        if header.layer_size.0.max(header.layer_size.1) > MAX_IMAGE_SIDE as usize || byte_count > MAX_DECODED_BYTES {
            return Err(describe_limit());
        }
    }
    let reader = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels()
        .first_valid_layer()
        .all_attributes();
    let layer = reader.from_buffered(Cursor::new(bytes)).map_err(describe_error)?.layer_data;
    let (alpha, channels): (Vec<_>, Vec<_>) = layer.channel_data.list.iter().partition(|channel| channel.name == *"A");
    let find_channel =
        |name: &str| channels.iter().find(|channel| channel.name.to_string().rsplit('.').next() == Some(name));
    let colors = match (["R", "G", "B"].map(find_channel), &channels[..]) {
        ([Some(red), Some(green), Some(blue)], _) => [red, green, blue],
        (_, [gray]) => [gray; 3],
        _ => reject!("cannot decode the image: an EXR needs the channels R, G and B, or exactly one channel besides A"),
    };
    let [width, height] = [layer.size.0, layer.size.1].map(|side| side as u32);
    Ok(Rgba32FImage::from_fn(width, height, |x, y| {
        let index = (y * width + x) as usize;
        let [red, green, blue] = colors.map(|channel| channel.sample_data.value_by_flat_index(index).to_f32());
        Rgba([
            red,
            green,
            blue,
            alpha.first().map_or(1.0, |alpha| alpha.sample_data.value_by_flat_index(index).to_f32()),
        ])
    }))
}

impl DecodedImage {
    pub(crate) fn from_srgb_image(image: RgbaImage) -> Self {
        Self { pixels: image.into(), has_other_color_space: false }
    }

    /// Returns 8-bit sRGB, and a warning if that changes the colours.
    pub(crate) fn to_srgb_image(&self) -> (RgbaImage, Option<&'static str>) {
        let DynamicImage::ImageRgba32F(linear) = &self.pixels else {
            let warning = "its colour profile is ignored, and its values are read as sRGB";
            return (self.pixels.to_rgba8(), self.has_other_color_space.then_some(warning));
        };
        let image = RgbaImage::from_fn(linear.width(), linear.height(), |x, y| {
            let texel = linear.get_pixel(x, y).0;
            let [red, green, blue] = Srgb::from_linear(Vec3::from_slice(&texel)).0;
            Rgba([red, green, blue, (255.0 * texel[3] + 0.5) as u8])
        });
        (image, linear.iter().any(|&value| value > 1.001).then_some("as a texture, its values above 1 are clamped"))
    }

    /// Replaces the alpha of `image` with this image's alpha if it has any transparency, or else with its luminance.
    pub(super) fn copy_to_alpha(&self, image: &mut RgbaImage) {
        let mut mask = self.pixels.to_luma_alpha8();
        let channel = usize::from(mask.pixels().any(|texel| texel[1] < u8::MAX));
        let [width, height] = [image.width().max(mask.width()), image.height().max(mask.height())];
        if image.dimensions() != (width, height) {
            *image = resize(image, width, height, FilterType::Triangle);
        }
        if mask.dimensions() != (width, height) {
            mask = resize(&mask, width, height, FilterType::Triangle);
        }
        for (texel, mask_texel) in image.pixels_mut().zip(mask.pixels()) {
            texel[3] = mask_texel[channel];
        }
    }
}
