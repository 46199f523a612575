//! `sward trace`.

use super::headless::create_capture_renderer;
use super::options::{LoadedScene, SceneOptions, ViewOptions};
use super::sequence::SequenceOptions;
use crate::capture::{TraceSceneBuilder, list_captured_objects};
use crate::formats::export::ImageFile;
use crate::render::{FrameParameters, PassList};
use crate::trace::{MAX_SAMPLE_COUNT, ShadeMode, TraceObserver, TraceScene, TraceSettings, render_progressive};
use anstream::eprintln;
use anyhow::{Result, ensure};
use clap::builder::PossibleValue;
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;

use std::time::Instant;
use strum::{EnumMessage, VariantArray};

const DEFAULT_SAMPLE_COUNT: u32 = 64;

/// Ray trace an image on the CPU, from the triangles that the shaders emit
#[derive(clap::Args)]
#[command(after_help = "Ctrl-C stops, and keeps the partial image.

Examples:
  sward trace cornell -o cornell.png --spp 256
  sward trace model.obj -o normals.png --shade normal")]
pub(crate) struct TraceCommand {
    #[command(flatten)]
    scene: SceneOptions,
    /// The file to write: .png, .ppm or .exr
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    view: ViewOptions,
    #[command(flatten)]
    sequence: SequenceOptions,
    /// The quantity to show
    #[arg(long, default_value = "path")]
    shade: ShadeMode,
    /// Samples per pixel [default: 64 for path; otherwise 1, through the pixel's centre]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SAMPLE_COUNT)))]
    spp: Option<u32>,
    /// Remove noise from an .exr too. A path-traced .png or .ppm has it removed by default
    #[arg(long, overrides_with = "no_denoise")]
    denoise: bool,
    /// Keep the noise, so that the image is unbiased
    #[arg(long)]
    no_denoise: bool,
    /// Make the sky and the background transparent, in a .png or an .exr
    #[arg(long)]
    alpha: bool,
    /// Selects the noise. The same seed gives the same image on any number of threads
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl clap::ValueEnum for ShadeMode {
    fn value_variants<'a>() -> &'a [Self] {
        Self::VARIANTS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(<&str>::from(self)).help(self.get_documentation()))
    }
}

impl TraceObserver for ProgressBar {
    fn is_cancelled(&self) -> bool {
        super::interrupt::is_interrupted()
    }

    fn report_row(&self, sample_count: u32) {
        self.inc(sample_count.into());
    }
}

impl TraceCommand {
    pub(crate) fn run_command(self) -> Result<()> {
        let Self { sequence, view, output, .. } = &self;
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).build_global()?;
        let LoadedScene { world, sources, .. } = self.scene.load_scene()?;
        let indices = sequence.get_frame_indices();
        // Reports an unwritable path before any slow work.
        let is_linear = ImageFile::with_alpha(&sequence.format_path(output, indices.start)?, self.alpha)?.is_linear();
        let removes_noise = self.shade == ShadeMode::Path && !self.no_denoise && (self.denoise || !is_linear);
        let build_frame = |index| FrameParameters::from_time(&world, view.size, sequence.get_seconds(view.time, index));
        let needs_gl = !list_captured_objects(&PassList::default(), &world).is_empty();
        let mut renderer = needs_gl
            .then(|| {
                create_capture_renderer(sources, &world, view.size, sequence.get_seconds(view.time, indices.start))
            })
            .transpose()?;

        let sample_count = self.spp.unwrap_or(if self.shade == ShadeMode::Path { DEFAULT_SAMPLE_COUNT } else { 1 });
        let progress = ProgressBar::new(indices.len() as u64 * u64::from(sample_count) * u64::from(view.size.y));
        progress.set_style(ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")?);
        for index in indices.clone() {
            let start = Instant::now();
            let frame = build_frame(index);
            let mut builder = TraceSceneBuilder::new(&world, &frame);
            if let Some(renderer) = &mut renderer {
                builder.queue_captured_objects(renderer, &world)?;
                builder.capture_batches(None)?;
            }
            if index == indices.start {
                super::print_warnings(std::mem::take(&mut builder.warnings));
            }
            let scene = TraceScene::new(builder.into_descriptor());
            if index == indices.start {
                super::interrupt::defer_next_signal();
                eprintln!(
                    "tracing {} triangles, ready in {:.2} s",
                    scene.count_triangles(),
                    start.elapsed().as_secs_f64()
                );
            }
            let settings = TraceSettings {
                camera: frame.camera,
                lens: world.compute_lens(&frame.camera),
                has_alpha: self.alpha,
                size: frame.size,
                shade_mode: self.shade,
                seed: self.seed,
                sample_count,
            };
            let start = Instant::now();
            let mut film = render_progressive(&scene, settings, &progress);
            if removes_noise {
                let trace_seconds = start.elapsed().as_secs_f64();
                film = film.denoise_film();
                if indices.len() == 1 {
                    progress.suspend(|| {
                        eprintln!(
                            "traced in {trace_seconds:.2} s, and denoised in {:.3} s",
                            start.elapsed().as_secs_f64() - trace_seconds
                        )
                    });
                }
            }
            let path = sequence.format_path(output, index)?;
            let image = if is_linear { film.to_linear_image().into() } else { film.to_srgb_image().into() };
            ImageFile::create(&path)?.write_pixels(image, film.list_alphas())?;
            ensure!(
                !progress.is_cancelled(),
                "stopped {} after {} of {sample_count} samples per pixel; the partial image is kept",
                path.display(),
                film.get_sample_count()
            );
        }
        progress.finish_and_clear();
        super::print_result(output.display())
    }
}
