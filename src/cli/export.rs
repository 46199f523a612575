//! `sward export`.

use super::headless::create_capture_renderer;
use super::options::{LoadedScene, SceneOptions, ViewOptions};
use super::sequence::SequenceOptions;
use crate::capture::{ExportOptions, ExportPlan, ExportSelection, MAX_MORPH_FRAMES, MorphFrames};
use crate::formats::export::{MeshFile, StrandFile, get_lowercase_extension};
use crate::render::{FrameParameters, PassList};
use crate::world::World;
use anstream::eprintln;
use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use std::path::{Path, PathBuf};

const DEFAULT_RADIUS: f64 = 5.0;

/// Write what the shaders emit, at full detail and in world space, as a mesh
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sward export curl -o curl.obj
  sward export meadow -o patch.glb --radius 2 --only grass
  sward export meadow -o field.glb --radius 10 --instanced --lods 2
  sward export tuft -o swaying.glb --frames 0..48 --fps 12
  sward export fur -o fur.hair")]
pub(crate) struct ExportCommand {
    #[command(flatten)]
    scene: SceneOptions,
    /// The file to write: .glb, .obj or .ply, or .hair for the centre lines
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    view: ViewOptions,
    /// The objects to write, such as grass, terrain, curves, curves.0, meshes or spheres [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// How much of an infinite landscape to write, around the ground under the camera [default: 5]
    #[arg(long, value_name = "METRES", value_parser = parse_radius)]
    radius: Option<f64>,
    /// Write a few plants and many instances of them, in a .glb
    #[arg(long, conflicts_with = "lines")]
    instanced: bool,
    /// Also write this many coarser levels of detail, to files whose names end in _LOD1, _LOD2 and so on
    #[arg(long, value_name = "N", default_value = "0", value_parser = clap::value_parser!(u32).range(0..=6))]
    lods: u32,
    /// Write the centre lines of plants and curves, in an .obj
    #[arg(long)]
    lines: bool,
    #[command(flatten)]
    sequence: SequenceOptions,
}

fn parse_radius(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|radius| (1.0..=500.0).contains(radius)).ok_or("expected a number from 1 to 500")
}

/// A destination that has been checked before any slow work.
enum OutputFile {
    Mesh(MeshFile),
    Strands(StrandFile),
}

fn format_level_path(path: &Path, level: u32) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_LOD{level}."));
    name.push(path.extension().unwrap_or_default());
    if level == 0 { path.into() } else { path.with_file_name(name) }
}

impl ExportCommand {
    pub(crate) fn run_command(self) -> Result<()> {
        let Self { output, sequence, view, .. } = &self;
        let is_glb = get_lowercase_extension(output) == "glb";
        let mut indices = sequence.get_frame_indices();
        let morph_frames = (is_glb && sequence.shares_one_file(output))
            .then(|| MorphFrames { count: indices.len(), frame_rate: sequence.get_frame_rate() });
        if morph_frames.is_some() {
            ensure!(
                indices.len() <= MAX_MORPH_FRAMES,
                "one .glb holds at most {MAX_MORPH_FRAMES} frames; lower --fps, or write numbered files, such as out/%04d.glb"
            );
            ensure!(
                !self.instanced,
                "instances cannot move by themselves; write numbered files, such as out/%04d.glb, or omit --instanced"
            );
            indices.end = indices.start + 1;
        }
        ensure!(is_glb || !self.instanced, "--instanced needs a .glb");

        let LoadedScene { world, sources, .. } = self.scene.load_scene()?;
        let select_objects = || ExportSelection::new(&PassList::default(), &world, &self.only);
        let needs_gl = !select_objects()?.objects.is_empty();
        let format_path = |index, level| {
            anyhow::Ok(format_level_path(
                &if morph_frames.is_some() { output.clone() } else { sequence.format_path(output, index)? },
                level,
            ))
        };
        // Reports an unwritable path before any slow work.
        (0..=self.lods).try_for_each(|level| self.create_file(&format_path(indices.start, level)?).map(drop))?;
        let start_seconds = sequence.get_seconds(view.time, indices.start);
        let mut renderer =
            needs_gl.then(|| create_capture_renderer(sources, &world, view.size, start_seconds)).transpose()?;
        for (index, level) in indices.clone().flat_map(|index| (0..=self.lods).map(move |level| (index, level))) {
            let frame = FrameParameters::from_time(&world, view.size, sequence.get_seconds(view.time, index));
            let options = ExportOptions {
                radius: self.radius.unwrap_or(DEFAULT_RADIUS),
                level,
                has_roots: is_glb,
                is_instanced: self.instanced,
                morph_frames,
            };
            let plan = ExportPlan::new(renderer.as_mut(), &world, &frame, select_objects()?, options)?;
            if (index, level) == (indices.start, 0) {
                self.describe_region(&plan);
            }
            write_plan(plan, &world, self.create_file(&format_path(index, level)?)?)?;
        }
        (0..=self.lods).try_for_each(|level| super::print_result(format_level_path(output, level).display()))
    }

    fn create_file(&self, path: &Path) -> Result<OutputFile> {
        let has_lines = self.lines || get_lowercase_extension(path) == "hair";
        Ok(if has_lines {
            OutputFile::Strands(StrandFile::create(path)?)
        } else {
            OutputFile::Mesh(MeshFile::create(path)?)
        })
    }

    fn describe_region(&self, plan: &ExportPlan) {
        if let Some(region) = plan.partial_region {
            let [x, z] = region.center.to_array();
            eprintln!(
                "the landscape is infinite; exporting {} m around x = {x}, z = {z} (see --radius)",
                region.radius
            );
        } else if self.radius.is_some() {
            eprintln!("warning: --radius has an effect only on the ground and plants of an infinite landscape");
        }
    }
}

fn write_plan(plan: ExportPlan, world: &World, file: OutputFile) -> Result<()> {
    let mut file = match file {
        OutputFile::Mesh(file) => file,
        OutputFile::Strands(mut file) => {
            plan.write_center_lines(world, &mut file)?;
            let strand_count = file.strand_count;
            file.commit_file()?;
            eprintln!("wrote {strand_count} strands");
            return Ok(());
        }
    };
    let mut programs = plan.lists.iter().flat_map(|list| &list.programs);
    let has_custom_shaders =
        programs.any(|program| program.descriptor.custom_stem.is_some() || program.descriptor.is_plain());
    let caveat = if has_custom_shaders { ", if your shaders emit as many as the built-in ones" } else { "" };
    eprintln!("writing about {} triangles{caveat}", plan.triangle_estimate);
    let progress = ProgressBar::new(plan.triangle_estimate as u64);
    let report = plan.write_objects(&mut file, |primitive_count| progress.set_position(primitive_count as u64))?;
    progress.finish_and_clear();
    super::print_warnings(report.warnings);
    report.notes.iter().for_each(|note| eprintln!("{note}"));
    let primitive_count = file.primitive_count;
    file.commit_file()?;
    eprintln!("wrote {primitive_count}");
    Ok(())
}
