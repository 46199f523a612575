//! `sward render`.

use super::headless::{create_renderer, link_raster_programs};
use super::options::{LoadedScene, SceneOptions, ViewOptions};
use super::sequence::SequenceOptions;
use crate::formats::export::{GifFile, ImageFile, get_lowercase_extension};
use crate::render::{FrameParameters, ImageOutput};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressIterator};
use std::path::PathBuf;

/// Rasterise an image, with no window and no display
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sward render -o meadow.png --size 1920x1080
  sward render --tour --frames 0..90 -o out/%04d.png
  sward render tuft --frames 0..50 --fps 25 -o tuft.gif")]
pub(crate) struct RenderCommand {
    #[command(flatten)]
    scene: SceneOptions,
    /// The file to write: .png, .ppm or a linear .exr, or one .gif for all the frames
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    view: ViewOptions,
    #[command(flatten)]
    sequence: SequenceOptions,
    /// Make the sky and the background transparent, in a .png or an .exr
    #[arg(long)]
    alpha: bool,
}

impl RenderCommand {
    pub(crate) fn run_command(self) -> Result<()> {
        let Self { scene, sequence, view, output, alpha } = &self;
        let LoadedScene { world, sources, .. } = scene.load_scene()?;
        let indices = sequence.get_frame_indices();
        let gif_file = (get_lowercase_extension(output) == "gif" && !alpha)
            .then(|| GifFile::create(output, sequence.get_frame_rate()))
            .transpose()?;
        // Reports an unwritable path before any slow work.
        let is_linear = gif_file.is_none()
            && ImageFile::with_alpha(&sequence.format_path(output, indices.start)?, *alpha)?.is_linear();
        let build_frame = |index| FrameParameters {
            output: ImageOutput { is_linear, has_alpha: *alpha },
            ..FrameParameters::from_time(&world, view.size, sequence.get_seconds(view.time, index))
        };
        let mut renderer = create_renderer(sources, &world)?;
        link_raster_programs(&mut renderer, &world, &build_frame(indices.start))?;
        super::print_warnings(crate::capture::diagnose_output(&mut renderer, &world, &build_frame(indices.start)));
        let mut render_image = |index| -> Result<_> {
            // A loop may become infinite at any time.
            renderer.invalidate_programs();
            let frame = build_frame(index);
            renderer.link_frame_programs(&world, &frame)?;
            let image = renderer.render_frame(&world, &frame, None)?.read_pixels(frame.output);
            renderer.gl.check_errors()?;
            Ok(image)
        };

        let progress = if indices.len() > 1 { ProgressBar::new(indices.len() as u64) } else { ProgressBar::hidden() };
        let indices = indices.progress_with(progress);
        if let Some(gif_file) = gif_file {
            gif_file.write_frames(indices.map(|index| render_image(index).map(|(image, _)| image.into_rgb8())))?;
        } else {
            for index in indices {
                let (image, alphas) = render_image(index)?;
                ImageFile::create(&sequence.format_path(output, index)?)?.write_pixels(image, alphas)?;
            }
        }
        super::print_warnings(renderer.watch_warnings);
        super::print_result(output.display())
    }
}
