//! Writes still images and animations.

use super::{ExportError, get_lowercase_extension};
use crate::io::AtomicFile;
use image::codecs::gif::{GifEncoder, Repeat};
use image::codecs::openexr::OpenExrEncoder;

use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use image::{Delay, DynamicImage, Frame, ImageBuffer, ImageError, Pixel, RgbImage};
use std::io;
use std::iter::zip;
use std::path::Path;

#[derive(Clone, Copy)]
enum ImageFormat {
    Png,
    Ppm,
    Exr,
}

/// A destination for one image, verified to be writable and to have a supported extension.
pub(crate) struct ImageFile {
    format: ImageFormat,
    file: AtomicFile,
}

impl ImageFile {
    pub(crate) fn create(path: &Path) -> Result<Self, ExportError> {
        let format = match get_lowercase_extension(path).as_str() {
            "png" => ImageFormat::Png,
            "ppm" => ImageFormat::Ppm,
            "exr" => ImageFormat::Exr,
            _ => return Err(ExportError::UnknownExtension { path: path.into(), expected: ".png, .ppm or .exr" }),
        };
        Ok(Self { format, file: AtomicFile::create(path)? })
    }

    /// Fails if the image `has_alpha` and the format cannot store that.
    pub(crate) fn with_alpha(path: &Path, has_alpha: bool) -> Result<Self, ExportError> {
        if has_alpha && !matches!(get_lowercase_extension(path).as_str(), "png" | "exr") {
            return Err(ExportError::UnknownExtension { path: path.into(), expected: ".png or .exr, with --alpha" });
        }
        Self::create(path)
    }

    /// Returns true if the format stores linear radiance, and false if it stores sRGB.
    pub(crate) fn is_linear(&self) -> bool {
        matches!(self.format, ImageFormat::Exr)
    }

    pub(crate) fn write_image(self, image: &RgbImage) -> Result<(), ExportError> {
        self.write_pixels(image.clone().into(), None)
    }

    /// The colours of `image` are as [`ImageFile::is_linear`] says, and are not multiplied by `alphas`.
    pub(crate) fn write_pixels(self, image: DynamicImage, alphas: Option<Vec<f32>>) -> Result<(), ExportError> {
        Ok(self.file.commit_with(|writer| {
            let result = match (self.format, alphas) {
                (ImageFormat::Exr, None) => image.into_rgb32f().write_with_encoder(OpenExrEncoder::new(writer)),
                (ImageFormat::Exr, Some(alphas)) => {
                    // An EXR's colours are premultiplied.
                    let mut image = image.into_rgba32f();
                    zip(image.pixels_mut(), alphas)
                        .for_each(|(pixel, alpha)| pixel.0 = pixel.0.map(|value| value * alpha));
                    image.write_with_encoder(OpenExrEncoder::new(writer))
                }
                (ImageFormat::Png, None) => return encode_png(&image.into_rgb8(), writer),
                (ImageFormat::Png, Some(alphas)) => {
                    let mut image = image.into_rgba8();
                    zip(image.pixels_mut(), alphas).for_each(|(pixel, alpha)| pixel[3] = (255.0 * alpha + 0.5) as u8);
                    return encode_png(&image, writer);
                }
                (ImageFormat::Ppm, _) => image.into_rgb8().write_with_encoder(
                    PnmEncoder::new(writer).with_subtype(PnmSubtype::Pixmap(SampleEncoding::Binary)),
                ),
            };
            result.map_err(to_io_error)
        })?)
    }
}

/// A destination for a looping GIF animation.
pub(crate) struct GifFile {
    file: AtomicFile,
    fps: f64,
}

impl GifFile {
    /// Viewers replace a delay under 2 centiseconds with a much longer one, so `fps` is limited to 50.
    pub(crate) fn create(path: &Path, fps: f64) -> Result<Self, ExportError> {
        (fps <= 50.0).ok_or(ExportError::GifFrameRate)?;
        Ok(Self { file: AtomicFile::create(path)?, fps })
    }

    /// GIF delays are whole centiseconds, so they vary from frame to frame to average `fps`.
    /// An error from `frames` leaves the destination unchanged.
    pub(crate) fn write_frames<E: From<ExportError>>(
        mut self,
        frames: impl Iterator<Item = Result<RgbImage, E>>,
    ) -> Result<(), E> {
        let get_start_cs = |index: u32| (100.0 * f64::from(index) / self.fps).round() as u32;
        let mut frame_result = Ok(());
        let write_result = self.file.append_with(|writer| {
            let mut encoder = GifEncoder::new_with_speed(writer, 10);
            encoder.set_repeat(Repeat::Infinite).map_err(to_io_error)?;
            for (index, image) in (0..).zip(frames) {
                let Ok(image) = image.map_err(|error| frame_result = Err(error)) else { break };
                let delay_cs = get_start_cs(index + 1) - get_start_cs(index);
                let delay = Delay::from_numer_denom_ms(10 * delay_cs, 1);
                let frame = Frame::from_parts(DynamicImage::from(image).into_rgba8(), 0, 0, delay);
                encoder.encode_frame(frame).map_err(to_io_error)?;
            }
            Ok(())
        });
        frame_result?;
        Ok(write_result.and_then(|()| self.file.commit_with(|_| Ok(()))).map_err(ExportError::from)?)
    }
}

/// Writes 8-bit RGB or RGBA, with the chunk that marks it as sRGB.
pub(crate) fn encode_png<P: Pixel<Subpixel = u8>>(
    image: &ImageBuffer<P, Vec<u8>>,
    writer: impl io::Write,
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(writer, image.width(), image.height());
    encoder.set_color(if P::HAS_ALPHA { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image)?;
    Ok(writer.finish()?)
}

fn to_io_error(error: ImageError) -> io::Error {
    match error {
        ImageError::IoError(error) => error,
        error => io::Error::other(error),
    }
}
