//! `sward init`.

use super::options::{open_world, select_shader_sources};
use crate::project::{collect_scene_files, collect_shader_files, get_project_path, write_new_files};
use crate::scene::SceneFile;
use crate::shaders::list_embedded_names;
use anstream::eprintln;
use anyhow::Result;
use std::path::PathBuf;

/// Write a scene, its files and its shaders to a directory, to edit. Never overwrites
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sward init mine && sward mine/scene.toml")]
pub(crate) struct InitCommand {
    /// Receives scene.toml and glsl/
    #[arg(value_name = "DIR")]
    output_directory: PathBuf,
    /// The scene to start from. `blank` and `blank-curve` have the smallest geometry shaders that work
    #[arg(long, value_name = "SCENE", default_value = "meadow")]
    from: PathBuf,
    /// Write every built-in shader and include, and not only the stages that the scene uses
    #[arg(long)]
    all: bool,
}

impl InitCommand {
    pub(crate) fn run_command(self) -> Result<()> {
        let file = SceneFile::open(&self.from)?;
        let world = open_world(&file, &[])?;
        let sources = if file.assets.path.is_some() { select_shader_sources(None, &file)? } else { Default::default() };
        let extra_names = if self.all { list_embedded_names() } else { Vec::new() };
        let shaders = collect_shader_files(&world, sources, &extra_names)?;
        let mut files = collect_scene_files(&file.text, &world)?;
        files.extend(shaders.into_iter().map(|(name, bytes)| (get_project_path(&name), bytes)));
        write_new_files(&self.output_directory, &files)?;
        for name in files.keys() {
            super::print_result(self.output_directory.join(name).display())?;
        }
        let scene_path = self.output_directory.join("scene.toml");
        eprintln!("Now run `sward {}`, and edit the shaders while it runs.", scene_path.display());
        Ok(())
    }
}
