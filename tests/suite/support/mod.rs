//! Fixtures and helpers that the tests and the benchmarks share.

pub mod blade;
#[cfg(target_os = "linux")]
pub mod desktop;
mod workspace;

pub use workspace::Workspace;

use glam::UVec2;
use image::RgbImage;
use proptest::test_runner::{Config, RngSeed};
use std::path::Path;
use sward::capture::{CaptureList, CaptureOutput, FeedbackRecorder, list_captured_objects};
use sward::formats::import::find_importer;
use sward::formats::{AssetDirectory, Model};
use sward::geometry::Frustum;
use sward::gl::{DeviceProfile, create_headless_context};
use sward::render::{FrameParameters, Renderer};
use sward::scene::{Scene, SceneFile, list_built_in_scenes};
use sward::shaders::{FileState, ShaderSources, get_embedded_source};
use sward::world::World;

/// Makes property tests run the same cases every time.
pub fn create_seeded_config() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// `source` is a scene's text, or a built-in scene's name.
pub fn create_scene_file(source: &str) -> SceneFile {
    if list_built_in_scenes().any(|name| name == source) {
        return SceneFile::open(source.as_ref()).unwrap();
    }
    SceneFile { name: "scene.toml".into(), assets: Default::default(), path: None, text: source.into() }
}

pub fn parse_scene(source: &str) -> Result<Scene, String> {
    create_scene_file(source).parse_scene(&[]).map_err(|error| error.to_string())
}

/// `overrides` are `KEY=VALUE` pairs, separated by spaces.
pub fn open_world(source: &str, overrides: &str) -> World {
    let overrides: Vec<_> = overrides.split_whitespace().map(|pair| pair.parse().unwrap()).collect();
    World::open(&create_scene_file(source), &overrides).unwrap()
}

/// Opens a scene that references files in `workspace`.
pub fn open_world_in(workspace: &Workspace, text: &str) -> World {
    write_file(workspace.get_path("scene.toml"), text);
    World::open(&SceneFile::open(&workspace.get_path("scene.toml")).unwrap(), &[]).unwrap()
}

/// A renderer with its own GL context.
pub struct RenderFixture {
    pub renderer: Renderer,
}

impl RenderFixture {
    pub fn new() -> Self {
        Self::with_shaders(&[])
    }

    /// Replaces built-in shaders with the given names and texts, as a directory called `mine` would.
    pub fn with_shaders(files: &[(&str, &str)]) -> Self {
        let mut sources = ShaderSources::from_directory("mine".into());
        sources.snapshot.extend(files.iter().map(|&(name, text)| (name.into(), FileState::Text(text.into()))));
        let gl = create_headless_context().expect("these tests need OpenGL 3.3");
        Self { renderer: Renderer::new(&gl, DeviceProfile::from_context(&gl), sources) }
    }

    pub fn with_profile(profile: DeviceProfile) -> Self {
        let mut fixture = Self::new();
        fixture.renderer.profile = profile;
        fixture
    }

    /// Panics if a shader does not link.
    pub fn render_frame(&mut self, world: &World, frame: &FrameParameters) -> RgbImage {
        self.renderer.link_frame_programs(world, frame).unwrap_or_else(|errors| panic!("{errors}"));
        self.render_despite_errors(world, frame)
    }

    /// Renders with the last shaders that linked, as the window does.
    pub fn render_despite_errors(&mut self, world: &World, frame: &FrameParameters) -> RgbImage {
        let image = self.renderer.render_frame(world, frame, None).unwrap().target.read_image();
        self.renderer.gl.check_errors().unwrap();
        image
    }

    /// Renders the scene's own camera at time 0.
    pub fn render_world(&mut self, world: &World, size: [u32; 2]) -> RgbImage {
        self.render_frame(world, &FrameParameters::from_time(world, UVec2::from(size), 0.0))
    }

    /// Captures the objects whose names start with `prefix`.
    pub fn capture_batches(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        prefix: &str,
        frustum: Frustum,
    ) -> Vec<CaptureOutput> {
        let mut recorder = FeedbackRecorder::new(&self.renderer.gl).unwrap();
        let mut batches = Vec::new();
        for object in list_captured_objects(&self.renderer.passes, world) {
            if object.descriptor.id.to_string().starts_with(prefix) {
                let list = CaptureList::new(&mut self.renderer, world, frame, &object, frustum).unwrap();
                batches.extend(list.batches.iter().map(|batch| recorder.execute_capture(&list, batch).unwrap()));
            }
        }
        batches
    }
}

/// Returns the mean absolute difference, out of 255, between two images' means over square blocks.
pub fn compute_block_error(a: &RgbImage, b: &RgbImage, block_size: u32) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let column_count = a.width().div_ceil(block_size);
    let mut sums = vec![[0.0; 3]; (column_count * a.height().div_ceil(block_size)) as usize];
    for ((x, y, a), b) in a.enumerate_pixels().zip(b.pixels()) {
        let sum = &mut sums[(y / block_size * column_count + x / block_size) as usize];
        for channel in 0..3 {
            sum[channel] += f64::from(a[channel]) - f64::from(b[channel]);
        }
    }
    sums.as_flattened().iter().map(|sum| sum.abs()).sum::<f64>() / a.len() as f64
}

/// Returns the fraction of pixels that differ.
pub fn compute_changed_fraction(a: &RgbImage, b: &RgbImage) -> f64 {
    compute_mean(zip_exact(a.pixels(), b.pixels()).map(|(a, b)| f64::from(a != b)))
}

pub fn compute_mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// Like `zip`, but panics if the lengths differ or are 0.
#[track_caller]
pub fn zip_exact<A, B>(a: impl IntoIterator<Item = A>, b: impl IntoIterator<Item = B>) -> impl Iterator<Item = (A, B)> {
    let a = Vec::from_iter(a);
    let b = Vec::from_iter(b);
    assert!(a.len() == b.len() && !a.is_empty(), "the lengths are {} and {}", a.len(), b.len());
    a.into_iter().zip(b)
}

pub fn read_embedded_shader(name: &str) -> String {
    get_embedded_source(name).unwrap()
}

/// Returns a built-in shader with the first occurrence of `pattern` replaced.
pub fn edit_shader(name: &str, pattern: &str, replacement: &str) -> String {
    let text = read_embedded_shader(name);
    assert!(text.contains(pattern), "{name} has no `{pattern}`");
    text.replacen(pattern, replacement, 1)
}

/// Includes subdirectories.
pub fn list_files(directory: &Path) -> Vec<std::path::PathBuf> {
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

/// Parses `bytes` as the model file `name`.
pub fn import_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Result<Model, String> {
    let importer = find_importer(name.as_ref()).unwrap();
    importer
        .import_model(bytes.as_ref(), name.as_ref(), &AssetDirectory::from_path("".as_ref()))
        .map_err(|error| error.to_string())
}

pub fn list_positions(model: &Model) -> Vec<[f32; 3]> {
    model.strands.points.iter().map(|point| point.position.to_array()).collect()
}

pub fn format_warnings(model: &Model) -> String {
    model.warnings.iter().map(|warning| format!("{warning}\n")).collect()
}

/// Creates missing parent directories too.
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
}
