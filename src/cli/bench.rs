//! `sward bench`.

use super::headless::{create_renderer, link_raster_programs};
use super::options::{LoadedScene, SceneOptions, ViewOptions};
use super::{print_result, print_warnings};
use crate::formats::export::get_lowercase_extension;
use crate::frame_times::FrameTimeHistory;
use crate::io::AtomicFile;
use crate::render::{FrameParameters, PassProfiler, PassStatistics, Renderer};
use crate::scene::Override;
use crate::sweep_plot::SweepPlot;
use crate::world::World;
use anstream::eprintln;
use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

/// Drivers compile on first use, so the first frames are not timed.
const WARM_UP_FRAME_COUNT: usize = 2;
const SECONDS_PER_FRAME: f64 = 1.0 / 60.0;

/// Time frames, with no window
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sward bench --tour --frames 200 --json
  sward bench --set grass.lod=false --set grass.extent=30 --sweep grass.density=25,50,100 --csv
  sward bench --sweep grass.density=50,100,200 -o plot.svg")]
pub(crate) struct BenchCommand {
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    view: ViewOptions,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value = "60", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: u32,
    /// Time each of several values of a setting, and print a table
    #[arg(long, value_name = "KEY=A,B,C", value_parser = parse_sweep)]
    sweep: Option<Sweep>,
    /// Print JSON, one line for each value
    #[arg(long)]
    json: bool,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Also plot the sweep, as an .svg file
    #[arg(short, long, value_name = "FILE", requires = "sweep")]
    output: Option<PathBuf>,
}

/// At least one value of one setting.
#[derive(Clone)]
struct Sweep(Vec<Override>);

/// A comma within brackets is part of a value.
fn parse_sweep(text: &str) -> Result<Sweep> {
    let (key, values) = text.split_once('=').context("expected KEY=A,B,C, such as grass.density=50,100,200")?;
    let mut depth = 0;
    let values = values.split(|character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        character == ',' && depth == 0
    });
    Ok(Sweep(values.map(|value| format!("{key}={value}").parse()).collect::<Result<_, _>>()?))
}

struct Measurement {
    median_ms: f64,
    p99_ms: f64,
    /// The median time to cull and submit a frame.
    cpu_ms: f64,
    blade_count: usize,
    /// Of the first frame.
    passes: Vec<PassStatistics>,
}

fn format_pass(pass: &PassStatistics) -> serde_json::Value {
    serde_json::json!({
        "name": pass.label, "gpu_ms": pass.gpu_milliseconds, "invocations": pass.input.invocation_count,
        "declared_vertices": pass.input.declared_vertex_count, "triangles": pass.output_primitives,
    })
}

impl BenchCommand {
    pub(crate) fn run_command(self) -> Result<()> {
        let LoadedScene { mut world, sources, .. } = self.scene.load_scene()?;
        if let Some(path) = &self.output {
            ensure!(get_lowercase_extension(path) == "svg", "{}: a plot's file name must end in .svg", path.display());
        }
        let plot_file = self.output.as_deref().map(AtomicFile::create).transpose()?;
        let mut renderer = create_renderer(sources, &world)?;
        let renderer_name = renderer.gl.get_renderer_name();
        let heading = format!("{renderer_name}, {}x{}, {} frames", self.view.size.x, self.view.size.y, self.frames);
        let changes = self.sweep.as_ref().map_or(vec![None], |sweep| sweep.0.iter().map(Some).collect());
        let key = self.sweep.as_ref().map_or("", |sweep| &sweep.0[0].key);
        let mut plot = SweepPlot::new(world.get_scene(), key, format!("{} on {heading}", self.scene.get_name()));
        let is_table = !self.json && (self.csv || self.sweep.is_some());
        for (index, change) in changes.into_iter().enumerate() {
            if let Some(change) = change {
                world = world.with_overrides(std::slice::from_ref(change))?;
                crate::capture::measure_plain_objects(&mut renderer, &world);
                print_warnings(world.assets.take_warnings());
            }
            let Measurement { median_ms, p99_ms, cpu_ms, blade_count, passes } =
                self.measure_frames(&mut renderer, &world)?;
            let triangle_count: usize = passes.iter().map(|pass| pass.output_primitives).sum();
            let value = change.and_then(|change| change.value.as_ref());
            let value = value.map(|value| value.as_str().map_or(value.to_string(), Into::into));
            plot.add_point(value.clone().unwrap_or_default(), median_ms);
            if is_table {
                if index == 0 {
                    eprintln!("{heading}");
                    let key = change.map_or("scene", |change| &change.key);
                    self.print_row([key, "blades", "triangles", "frame_ms", "p99_ms", "fps"].map(String::from))?;
                }
                let [median, p99, fps] = [median_ms, p99_ms, 1e3 / median_ms].map(|number| format!("{number:.2}"));
                let label = value.unwrap_or(self.scene.get_name());
                self.print_row([label, blade_count.to_string(), triangle_count.to_string(), median, p99, fps])?;
            } else if self.json {
                print_result(serde_json::json!({
                    "renderer": renderer_name, "size": self.view.size.to_array(), "frames": self.frames, "value": value,
                    "frame_ms": median_ms, "p99_ms": p99_ms, "blades_drawn": blade_count, "triangles": triangle_count,
                    "cpu_ms": cpu_ms, "passes": Vec::from_iter(passes.iter().map(format_pass)),
                }))?;
            } else {
                print_result(format!(
                    "{heading}\n{median_ms:.2} ms a frame (median), {p99_ms:.2} ms (99th percentile)\n\
                     {blade_count} blades, {triangle_count} triangles"
                ))?;
            }
        }
        if let Some(file) = plot_file {
            file.commit_with(|writer| writer.write_all(plot.format_svg().as_bytes()))?;
        }
        Ok(())
    }

    fn print_row(&self, cells: [String; 6]) -> Result<()> {
        if !self.csv {
            return print_result(cells.map(|cell| format!("{cell:>14}")).concat());
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(cells)?;
        print_result(String::from_utf8(writer.into_inner()?)?.trim_end())
    }

    /// On a tour, the frames are spread over its whole duration.
    fn measure_frames(&self, renderer: &mut Renderer, world: &World) -> Result<Measurement> {
        let ViewOptions { size, time } = self.view;
        let tour = world.tour.as_ref().filter(|_| world.get_scene().camera.tour);
        let interval = tour.map_or(SECONDS_PER_FRAME, |tour| tour.get_duration() / f64::from(self.frames));
        let first_frame = FrameParameters::from_time(world, size, time);
        link_raster_programs(renderer, world, &first_frame)?;
        for _ in 0..WARM_UP_FRAME_COUNT {
            renderer.render_frame(world, &first_frame, None)?;
        }
        let mut profiler = PassProfiler::default();
        let blade_count = renderer.render_frame(world, &first_frame, Some(&mut profiler))?.root_count;
        let passes = profiler.collect_statistics();
        renderer.gl.finish_commands();

        let [mut history, mut cpu_history] = [FrameTimeHistory::default(), FrameTimeHistory::default()];
        for index in 0..self.frames {
            let start = Instant::now();
            renderer.render_frame(
                world,
                &FrameParameters::from_time(world, size, time + f64::from(index) * interval),
                None,
            )?;
            cpu_history.add_frame(start.elapsed().as_secs_f64());
            renderer.gl.check_errors()?;
            renderer.gl.finish_commands();
            history.add_frame(start.elapsed().as_secs_f64());
        }
        let [median_ms, p99_ms] = [0.5, 0.99].map(|fraction| history.get_percentile_ms(fraction));
        Ok(Measurement { median_ms, p99_ms, cpu_ms: cpu_history.get_percentile_ms(0.5), blade_count, passes })
    }
}
