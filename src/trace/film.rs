//! Generates camera rays, accumulates their samples per pixel, and resolves the sums to an image.

use super::bvh::{PACKET_SIZE, PACKET_WIDTH, Ray, get_packet_pixel};
use super::integrator::{PathIntegrator, PathSample};
use super::sampler::Sampler;
use super::scene::{SurfaceHit, TraceScene};
use crate::geometry::{Camera, Lens, hash_u64};
use crate::shading::{Srgb, ToneCurve};
use glam::{DVec2, UVec2, Vec2, Vec3, Vec4Swizzles};
use image::{ImageBuffer, Rgb, Rgb32FImage, RgbImage};
use rayon::prelude::*;
use std::iter::zip;
use std::ops::Range;

/// The samples of one block traverse the same BVH nodes, so taking several together is faster.
const MAX_SAMPLES_PER_PASS: u32 = 8;
/// The pixels whose paths are traced together. Later bounces have few rays, so this is several batches.
const BLOCK_SIZE: usize = 16 * PACKET_SIZE;

/// The quantity that an image shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray, strum::EnumMessage)]
#[strum(serialize_all = "lowercase")]
pub enum ShadeMode {
    /// Radiance, with all bounces
    Path,
    /// 0.5 + 0.5 n, in world space
    Normal,
    /// The texture coordinates, repeating
    Uv,
    /// The weights of the triangle's three vertices
    Barycentric,
    /// The absolute cosine between the normal and the view direction
    Facing,
    /// Distance from the eye. The farthest is white, except in an EXR, which stores metres
    Depth,
}

/// The parameters of one traced image.
#[derive(Clone, Copy)]
pub struct TraceSettings {
    /// The viewpoint.
    pub camera: Camera,
    /// Its depth of field.
    pub lens: Lens,
    /// Whether the sky and the background are transparent.
    pub has_alpha: bool,
    /// In pixels.
    pub size: UVec2,
    /// What the image shows.
    pub shade_mode: ShadeMode,
    /// Selects the noise pattern.
    pub seed: u64,
    /// Samples per pixel. A single sample passes through the pixel's centre, and more are jittered.
    pub sample_count: u32,
}

/// Receives the progress of [`render_progressive`], and can cancel it.
pub trait TraceObserver: Sync {
    /// Polled before each strip of rows, except during the first pass, so that every pixel gets a sample.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// Called on a worker thread after `sample_count` samples are added to each pixel of a row.
    fn report_row(&self, _sample_count: u32) {}

    /// Called after each pass over the image.
    fn report_pass(&self, _film: &Film) {}
}

impl TraceObserver for () {}

/// Traces an image on all cores, in passes of increasing size. The result does not depend on the number of threads.
pub fn render_progressive(scene: &TraceScene, settings: TraceSettings, observer: &impl TraceObserver) -> Film {
    let pixels = vec![Pixel::default(); settings.size.element_product() as usize];
    let mut film =
        Film { settings, exposure: scene.atmosphere.exposure, tone_curve: scene.atmosphere.tone_curve, pixels };
    let mut completed = 0;
    while completed < settings.sample_count && (completed == 0 || !observer.is_cancelled()) {
        let sample_count = completed.clamp(1, MAX_SAMPLES_PER_PASS).min(settings.sample_count - completed);
        let width = settings.size.x as usize;
        let strips = film.pixels.par_chunks_mut(PACKET_WIDTH as usize * width).with_max_len(1).enumerate();
        strips.for_each(|(strip_index, strip)| {
            if completed == 0 || !observer.is_cancelled() {
                let first_row = strip_index as u32 * PACKET_WIDTH;
                accumulate_strip(scene, &settings, strip, first_row, completed..completed + sample_count);
                strip.chunks(width).for_each(|_| observer.report_row(sample_count));
            }
        });
        completed += sample_count;
        observer.report_pass(&film);
    }
    film
}

/// Adds the samples with `sample_indices` to `strip`, which is at most `PACKET_WIDTH` rows from `first_row`.
fn accumulate_strip(
    scene: &TraceScene,
    settings: &TraceSettings,
    strip: &mut [Pixel],
    first_row: u32,
    sample_indices: Range<u32>,
) {
    let size = settings.size;
    let positions: Vec<_> = (0..size.x)
        .step_by(PACKET_WIDTH as usize)
        .flat_map(|x| (0..PACKET_SIZE as u32).map(move |index| UVec2::new(x, first_row) + get_packet_pixel(index)))
        .filter(|position| position.cmplt(size).all())
        .collect();
    let mut sums = vec![PathSample::default(); positions.len()];
    positions.par_chunks(BLOCK_SIZE).zip(sums.par_chunks_mut(BLOCK_SIZE)).for_each(|(positions, sums)| {
        for sample_index in sample_indices.clone() {
            for (sum, sample) in zip(&mut *sums, trace_block(scene, settings, positions, sample_index)) {
                sum.add_sample(&sample);
            }
        }
    });
    for (position, sum) in zip(positions, sums) {
        let pixel = &mut strip[((position.y - first_row) * size.x + position.x) as usize];
        pixel.sum.add_sample(&sum);
        pixel.sample_count = sample_indices.end;
    }
}

/// Returns one sample of the pixel at each of `positions`.
fn trace_block(
    scene: &TraceScene,
    settings: &TraceSettings,
    positions: &[UVec2],
    sample_index: u32,
) -> Vec<PathSample> {
    let TraceSettings { camera, lens, size, shade_mode, has_alpha, .. } = *settings;
    let eye = (camera.eye - scene.origin).as_vec3a();
    let create_ray = |position: &UVec2| {
        let pixel_seed = hash_u64(hash_u64(settings.seed) ^ u64::from(position.y) << 32 ^ u64::from(position.x));
        let mut sampler = Sampler::new(pixel_seed, sample_index);
        let jitter = if settings.sample_count == 1 { Vec2::splat(0.5) } else { sampler.sample_4d().xy() };
        let direction = camera.unproject_pixel((position.as_vec2() + jitter).as_dvec2(), size);
        if lens.radius == 0.0 || settings.sample_count == 1 {
            return (Ray::new(eye, direction.as_vec3a()), sampler);
        }
        let u = sampler.sample_4d().as_dvec4();
        let offset = camera.orientation
            * (lens.radius * u.x.sqrt() * DVec2::from_angle(std::f64::consts::TAU * u.y)).extend(0.0);
        let focus = direction * lens.focus_distance / direction.dot(camera.get_forward());
        (Ray::new(eye + offset.as_vec3a(), (focus - offset).normalize().as_vec3a()), sampler)
    };
    let (rays, samplers): (Vec<_>, Vec<_>) = positions.iter().map(create_ray).unzip();
    if shade_mode == ShadeMode::Path {
        return PathIntegrator::trace_camera_rays(scene, &rays, samplers, has_alpha);
    }
    let shade_hit = |(ray, hit): (_, Option<_>)| {
        let mut sample = PathSample { coverage: hit.is_some().into(), ..Default::default() };
        sample.add_display_color(
            shade_attribute(scene, ray, hit, shade_mode),
            if has_alpha { sample.coverage } else { 1.0 },
        );
        sample
    };
    zip(&rays, scene.find_coherent_hits(&rays)).map(shade_hit).collect()
}

/// Returns the attribute that `shade_mode` selects at the ray's closest hit.
fn shade_attribute(scene: &TraceScene, ray: &Ray, hit: Option<SurfaceHit>, shade_mode: ShadeMode) -> Vec3 {
    let Some(hit) = hit else {
        return scene.atmosphere.background.filter(|_| shade_mode != ShadeMode::Depth).unwrap_or_default();
    };
    match shade_mode {
        ShadeMode::Normal => 0.5 + 0.5 * Vec3::from(hit.shading_normal),
        ShadeMode::Uv => hit.uv.map(|value| if value == 1.0 { value } else { value.rem_euclid(1.0) }).extend(0.0),
        ShadeMode::Barycentric => hit.barycentric,
        ShadeMode::Facing => Vec3::splat(hit.shading_normal.dot(ray.direction).abs()),
        ShadeMode::Depth | ShadeMode::Path => Vec3::splat(hit.distance),
    }
}

#[derive(Clone, Copy, Default)]
struct Pixel {
    sum: PathSample,
    sample_count: u32,
}

/// The means of a pixel's samples.
struct ResolvedPixel {
    /// Over the samples that had radiance, with exposure applied.
    radiance: Vec3,
    /// Over the samples that had a display colour.
    display_color: Vec3,
    display_fraction: f32,
}

/// The accumulated samples of an image.
#[derive(Clone)]
pub struct Film {
    settings: TraceSettings,
    exposure: f32,
    tone_curve: ToneCurve,
    pixels: Vec<Pixel>,
}

impl Film {
    /// Returns the minimum number of samples in any pixel.
    pub(crate) fn get_sample_count(&self) -> u32 {
        self.pixels.iter().step_by(self.settings.size.x as usize).map(|pixel| pixel.sample_count).min().unwrap_or(0)
    }

    /// Returns the film with most of its noise removed. It is no longer unbiased.
    pub fn denoise_film(mut self) -> Self {
        let pixels = &self.pixels;
        let filtered = super::denoiser::denoise_image(self.settings.size, |index| pixels[index].sum.guide);
        for (Pixel { sum, .. }, scattered) in zip(&mut self.pixels, filtered) {
            sum.radiance = (sum.radiance + scattered - sum.guide.scattered).max(Vec3::ZERO);
        }
        self
    }

    /// Returns each pixel's coverage, if the settings ask for it. The images' colours are not multiplied by it.
    pub(crate) fn list_alphas(&self) -> Option<Vec<f32>> {
        self.settings.has_alpha.then(|| {
            Vec::from_iter(self.pixels.iter().map(|pixel| pixel.sum.coverage / pixel.sample_count.max(1) as f32))
        })
    }

    /// Applies the same tone curve as the shaders.
    pub fn to_srgb_image(&self) -> RgbImage {
        let white = if self.settings.shade_mode == ShadeMode::Depth {
            self.pixels.iter().map(|pixel| self.resolve_pixel(pixel).display_color.x).fold(f32::MIN_POSITIVE, f32::max)
        } else {
            1.0
        };
        self.resolve_image(|pixel| {
            let tone_mapped = Srgb::from_linear(self.tone_curve.apply_tone_curve(pixel.radiance)).to_encoded();
            let color = tone_mapped.lerp(pixel.display_color / white, pixel.display_fraction);
            Rgb(color.to_array().map(|channel| (255.0 * channel + 0.5) as u8))
        })
    }

    /// Returns linear radiance, or the raw values of an attribute.
    pub fn to_linear_image(&self) -> Rgb32FImage {
        let is_color = self.settings.shade_mode == ShadeMode::Path;
        self.resolve_image(|ResolvedPixel { radiance, display_color, display_fraction }| {
            let display_value = if is_color { Srgb::decode_channels(display_color) } else { display_color };
            Rgb(radiance.lerp(display_value, display_fraction).to_array())
        })
    }

    fn resolve_pixel(&self, &Pixel { sum, sample_count }: &Pixel) -> ResolvedPixel {
        let total_weight = if self.settings.has_alpha { sum.coverage } else { sample_count as f32 };
        let radiance_weight = total_weight - sum.display_weight;
        ResolvedPixel {
            radiance: self.exposure * (sum.radiance / radiance_weight.max(1e-6)),
            display_color: sum.display_color / sum.display_weight.max(1e-6),
            display_fraction: sum.display_weight / total_weight.max(1.0),
        }
    }

    fn resolve_image<P>(&self, encode_pixel: impl Fn(ResolvedPixel) -> P + Sync) -> ImageBuffer<P, Vec<P::Subpixel>>
    where
        P: image::Pixel + Send,
    {
        let UVec2 { x: width, y: height } = self.settings.size;
        let colors: Vec<_> = self.pixels.par_iter().map(|pixel| encode_pixel(self.resolve_pixel(pixel))).collect();
        ImageBuffer::from_fn(width, height, |x, y| colors[(y * width + x) as usize])
    }
}
