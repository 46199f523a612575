//! Path traces the window's view. Capture runs in time slices between frames, and tracing on other threads.

use super::revision::Revision;
use crate::app::view::View;
use crate::capture::{CaptureError, TraceSceneBuilder};
use crate::geometry::{Camera, Lens};
use crate::render::{FrameParameters, Renderer};
use crate::trace::{Film, ShadeMode, TraceObserver, TraceScene, TraceSettings, render_progressive};
use crate::world::World;
use anstream::eprintln;
use glam::UVec2;
use image::RgbImage;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const CAPTURE_TIME_SLICE: Duration = Duration::from_millis(30);
const TARGET_SAMPLE_COUNT: u32 = 4096;

pub(crate) struct TracedImage {
    pub(crate) image: RgbImage,
    pub(crate) sample_count: u32,
}

/// What the window shares with the tracing thread.
#[derive(Default)]
struct SharedState {
    is_cancelled: AtomicBool,
    latest_image: Mutex<Option<TracedImage>>,
}

impl TraceObserver for SharedState {
    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    fn report_pass(&self, film: &Film) {
        let image =
            TracedImage { image: film.clone().denoise_film().to_srgb_image(), sample_count: film.get_sample_count() };
        *self.latest_image.lock().expect("no thread panics with the lock") = Some(image);
    }
}

/// Dropping it cancels the trace.
pub(crate) struct TraceJob {
    pub(crate) revision: Revision,
    seconds: f64,
    camera: Camera,
    lens: Lens,
    size: UVec2,
    /// The fraction of the window's width, from the left, that shows the rasterised image.
    pub(crate) split_fraction: f32,
    pub(crate) result: Option<TracedImage>,
    /// `None` once capture is complete.
    builder: Option<TraceSceneBuilder>,
    shared: Arc<SharedState>,
}

impl TraceJob {
    pub(crate) fn new(
        renderer: &mut Renderer,
        world: &World,
        frame: &FrameParameters,
        revision: Revision,
    ) -> Result<Self, CaptureError> {
        let mut builder = TraceSceneBuilder::new(world, frame);
        builder.queue_captured_objects(renderer, world)?;
        let FrameParameters { camera, size, .. } = *frame;
        Ok(Self {
            revision,
            seconds: frame.simulation.time.seconds,
            camera,
            lens: world.compute_lens(&camera),
            size,
            split_fraction: 0.5,
            result: None,
            builder: Some(builder),
            shared: Arc::default(),
        })
    }

    /// Returns true if it traces what `view` shows of `revision`.
    pub(crate) fn is_current(&self, revision: Revision, view: &View) -> bool {
        self.revision == revision
            && self.camera == view.get_camera()
            && self.size == view.size
            && self.seconds == view.playback.time.seconds
    }

    /// Captures for one time slice, or else takes the latest image.
    pub(crate) fn poll_job(&mut self) -> Result<(), CaptureError> {
        let Some(builder) = &mut self.builder else {
            self.take_latest_image();
            return Ok(());
        };
        let is_complete = builder.capture_batches(Some(Instant::now() + CAPTURE_TIME_SLICE))?;
        if let Some(builder) = self.builder.take_if(|_| is_complete) {
            for warning in &builder.warnings {
                eprintln!("{warning}");
            }
            let descriptor = builder.into_descriptor();
            let Self { camera, lens, size, .. } = *self;
            let settings = TraceSettings {
                camera,
                lens,
                has_alpha: false,
                size,
                shade_mode: ShadeMode::Path,
                seed: 0,
                sample_count: TARGET_SAMPLE_COUNT,
            };
            let shared = self.shared.clone();
            std::thread::spawn(move || render_progressive(&TraceScene::new(descriptor), settings, &*shared));
        }
        Ok(())
    }

    /// Prints progress each time that the sample count passes a power of two.
    fn take_latest_image(&mut self) {
        let Some(latest) = self.shared.latest_image.lock().expect("no thread panics with the lock").take() else {
            return;
        };
        if self.result.as_ref().is_none_or(|previous| previous.sample_count.ilog2() < latest.sample_count.ilog2()) {
            eprintln!("traced {} samples per pixel", latest.sample_count);
        }
        self.result = Some(latest);
    }

    pub(crate) fn is_capturing(&self) -> bool {
        self.builder.is_some()
    }
}

impl Drop for TraceJob {
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }
}
