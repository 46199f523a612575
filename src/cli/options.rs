//! The options that several commands share.

use super::print_warnings;
use crate::conventions::find_shader_stem;
use crate::formats::import::list_extensions;
use crate::scene::{Override, SceneFile};
use crate::shaders::{ShaderSources, choose_shader_directory};
use crate::world::World;
use anstream::eprintln;
use anyhow::{Result, ensure};
use clap::Args;
use glam::UVec2;
use std::path::{Path, PathBuf};

const MAX_IMAGE_SIDE: u64 = 16_384;
const MAX_PIXEL_COUNT: u64 = 8192 * 8192;
const MAX_SECONDS: f64 = 1e9;

#[derive(Args)]
pub(crate) struct SceneOptions {
    #[arg(default_value = "meadow")]
    #[arg(help = format!("A built-in scene's name, a .toml file, a .geom, .vert or .frag file, or a model file: {}", list_extensions()))]
    scene: PathBuf,
    /// Change a setting, such as grass.density=200. May be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<Override>,
    /// Move the camera along the scene's waypoints as time passes
    #[arg(long)]
    tour: bool,
    /// The directory whose files replace the built-in shaders [default: glsl beside the scene file, else ./glsl]
    #[arg(long, value_name = "DIR")]
    pub(crate) shaders: Option<PathBuf>,
}

pub(crate) struct LoadedScene {
    pub(crate) file: SceneFile,
    pub(crate) world: World,
    pub(crate) sources: ShaderSources,
}

impl SceneOptions {
    pub(crate) fn get_name(&self) -> String {
        self.scene.display().to_string()
    }

    pub(crate) fn list_overrides(&self) -> Vec<Override> {
        self.overrides.iter().cloned().chain(self.tour.then(|| Override::new("camera.tour", true))).collect()
    }

    pub(crate) fn load_scene(&self) -> Result<LoadedScene> {
        let file = SceneFile::open(&self.scene)?;
        let world = open_world(&file, &self.list_overrides())?;
        let sources = select_shader_sources(self.shaders.as_deref(), &file)?;
        Ok(LoadedScene { file, world, sources })
    }
}

/// Prints the warnings about the scene's files, also on failure, which they may explain.
pub(crate) fn open_world(file: &SceneFile, overrides: &[Override]) -> Result<World> {
    let result = World::open(file, overrides);
    print_warnings(file.assets.take_warnings());
    Ok(result?)
}

/// Chooses the shader directory, and prints the choice. `requested` is the value of `--shaders`.
pub(crate) fn select_shader_sources(requested: Option<&Path>, file: &SceneFile) -> Result<ShaderSources> {
    if let Some(path) = requested {
        ensure!(path.is_dir(), "--shaders {} is not a directory; `sward init DIR` creates DIR/glsl", path.display());
    }
    let directory =
        requested.map_or_else(|| choose_shader_directory(file.assets.path.as_deref(), "".as_ref()), PathBuf::from);
    if file.path.is_none() && find_shader_stem(&file.name).is_some() {
        // A shader that is opened as the scene names itself.
    } else if directory.is_dir() {
        eprintln!("shaders: {}, then the built-in ones", directory.display());
    } else {
        eprintln!("shaders: built in (`sward init DIR` writes a copy to edit)");
    }
    Ok(ShaderSources { scene_directory: file.assets.path.clone(), ..ShaderSources::from_directory(directory) })
}

#[derive(Args)]
pub(crate) struct ViewOptions {
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    pub(crate) size: UVec2,
    /// The time to start at
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = parse_seconds, allow_negative_numbers = true)]
    pub(crate) time: f64,
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let sides =
        text.split_once(['x', 'X', '×']).map(|(width, height)| [width, height].map(|side| side.trim().parse::<u64>()));
    let Some([Ok(width), Ok(height)]) = sides else { return Err("expected WIDTHxHEIGHT, such as 1280x720".into()) };
    let is_valid = |side| (1..=MAX_IMAGE_SIDE).contains(&side);
    if !is_valid(width) || !is_valid(height) || width * height > MAX_PIXEL_COUNT {
        return Err(format!("each side must be from 1 to {MAX_IMAGE_SIDE}, and the pixel count at most 8192x8192"));
    }
    Ok(UVec2::new(width as u32, height as u32))
}

fn parse_seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds: &f64| seconds.abs() <= MAX_SECONDS);
    seconds.ok_or(format!("expected a number of seconds, up to {MAX_SECONDS:e}"))
}
