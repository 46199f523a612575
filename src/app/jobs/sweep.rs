//! Times frames at several values of one setting. It draws one frame at a time, so the window stays responsive.

use crate::frame_times::FrameTimeHistory;
use crate::io::{AtomicFile, find_unused_path};
use crate::render::{FrameParameters, Quality, Renderer};
use crate::scene::Override;
use crate::sweep_plot::SweepPlot;
use crate::world::World;
use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

/// The first frame at each value compiles and uploads, and is not timed.
const TIMED_FRAME_COUNT: usize = 5;

pub(crate) struct SweepJob {
    pub(crate) plot: SweepPlot,
    key: String,
    /// In reverse order. The last is being timed.
    remaining_values: Vec<f64>,
    frame: FrameParameters,
    world: Option<World>,
    frame_times: FrameTimeHistory,
    frame_count: usize,
}

impl SweepJob {
    /// Times `frame` at each of `values` of the setting `key`.
    pub(crate) fn new(
        renderer: &Renderer,
        world: &World,
        frame: FrameParameters,
        key: String,
        mut values: Vec<f64>,
    ) -> Self {
        let title = format!(
            "{} on {}, {}x{}",
            world.get_file().name,
            renderer.gl.get_renderer_name(),
            frame.size.x,
            frame.size.y
        );
        values.reverse();
        Self {
            plot: SweepPlot::new(world.get_scene(), &key, title),
            key,
            remaining_values: values,
            frame,
            world: None,
            frame_times: FrameTimeHistory::default(),
            frame_count: 0,
        }
    }

    pub(crate) fn is_running(&self) -> bool {
        !self.remaining_values.is_empty()
    }

    /// Draws the sweep's next frame. An error ends the sweep, and keeps its points so far.
    pub(crate) fn advance_sweep(&mut self, renderer: &mut Renderer, world: &World) -> Result<()> {
        self.time_frame(renderer, world).inspect_err(|_| self.remaining_values.clear())
    }

    fn time_frame(&mut self, renderer: &mut Renderer, base_world: &World) -> Result<()> {
        let &value = self.remaining_values.last().context("the sweep has ended")?;
        let world = match self.world.take() {
            Some(world) => world,
            None => base_world.with_overrides(&[Override::new(&self.key, value)])?,
        };
        let frame = FrameParameters { quality: Quality::from_scene(world.get_scene()), ..self.frame.clone() };
        renderer.gl.finish_commands();
        let start = Instant::now();
        renderer.render_frame(&world, &frame, None)?;
        renderer.gl.finish_commands();
        if self.frame_count > 0 {
            self.frame_times.add_frame(start.elapsed().as_secs_f64());
        }
        self.frame_count += 1;
        if self.frame_count <= TIMED_FRAME_COUNT {
            self.world = Some(world);
            return Ok(());
        }
        self.plot.add_point(value.to_string(), std::mem::take(&mut self.frame_times).get_percentile_ms(0.5));
        self.remaining_values.pop();
        self.frame_count = 0;
        Ok(())
    }

    /// Writes the plot to a new file, and returns its path.
    pub(crate) fn save_plot(&self) -> Result<PathBuf> {
        let path = find_unused_path(|number| format!("sward-plot-{number}.svg"));
        AtomicFile::create(&path)?.commit_with(|writer| writer.write_all(self.plot.format_svg().as_bytes()))?;
        Ok(path)
    }
}
