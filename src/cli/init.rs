//! `sward init`.

use super::options::{open_world, select_shader_sources};
use crate::io::encode_text;
use crate::scene::SceneFile;
use crate::scene_copy::{AssetCopy, BuiltInSelection, collect_shader_files, get_project_path, write_new_files};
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
    /// Write every built-in shader and include, and not only the stages of the scene's grass, curves and plain objects
    #[arg(long)]
    all: bool,
}

impl InitCommand {
    pub(crate) fn run_command(self) -> Result<()> {
        let file = SceneFile::open(&self.from)?;
        let world = open_world(&file, &[])?;
        let sources = if file.assets.path.is_some() { select_shader_sources(None, &file)? } else { Default::default() };
        let selection = if self.all { BuiltInSelection::AllFiles } else { BuiltInSelection::SubjectStages };
        let asset_copy = AssetCopy::new(&world.assets, |_| true);
        let mut files = asset_copy.read_files(&world.assets)?;
        files.insert("scene.toml".into(), encode_text(&asset_copy.rename_assets(&file)?, &[]));
        for shader in collect_shader_files(&world, sources, selection)? {
            files.insert(get_project_path(shader.name.as_ref()), encode_text(&shader.text, &[]));
        }
        write_new_files(&self.output_directory, &files)?;
        for name in files.keys() {
            super::print_result(self.output_directory.join(name).display())?;
        }
        let scene_path = self.output_directory.join("scene.toml");
        eprintln!("Now run `sward {}`, and edit the shaders while it runs.", scene_path.display());
        Ok(())
    }
}
