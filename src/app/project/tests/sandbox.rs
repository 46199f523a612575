//! A directory of several projects, which windows without a display open.

use crate::app::project::{Environment, Project};
use crate::scene::{Override, SceneFile};
use crate::world::World;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub(super) const SCENE: &str =
    "# Mine\n[grass]\ndensity = 0.01\n\n[[spheres]] # first\nradius = 1\n\n[[spheres]] # second\nradius = 2\n";
/// A built-in shader that `a/glsl` overrides.
pub(super) const BUILT_IN_SHADER: &str = "lessons/grass/default.frag";
/// A shader beside the scenes in `a`, `b` and `shader`.
pub(super) const OWN_SHADER: &str = "./shape.geom";
pub(super) const MAP_NAME: &str = "grass.mask.png";

/// A white image. A decoder ignores what follows it, so tests append text to tell versions apart.
pub(super) static BLANK_MAP: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut bytes = Vec::new();
    crate::formats::encode_png(&image::RgbaImage::from_pixel(2, 2, [255; 4].into()), &mut bytes).unwrap();
    bytes
});

pub(super) struct Sandbox {
    pub(super) root: PathBuf,
}

fn collect_files(directory: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
    for entry in directory.read_dir().unwrap().map(Result::unwrap) {
        if entry.file_type().unwrap().is_dir() {
            collect_files(&entry.path(), files);
        } else {
            files.insert(entry.path(), std::fs::read(entry.path()).unwrap());
        }
    }
}

impl Sandbox {
    /// Replaces the contents of `directory`.
    pub(super) fn new(directory: &Path) -> Self {
        let sandbox = Self { root: directory.canonicalize().unwrap().join("sandbox") };
        std::fs::remove_dir_all(&sandbox.root).ok();
        sandbox.write_file("a/scene.toml", SCENE.replace("[grass]", &format!("[grass]\nmask = '{MAP_NAME}'")));
        sandbox.write_file(format!("a/{MAP_NAME}"), &*BLANK_MAP);
        sandbox.write_file(format!("a/glsl/{BUILT_IN_SHADER}"), "// a\r\n");
        sandbox.write_file("b/scene.toml", SCENE);
        for directory in ["a", "b", "shader"] {
            sandbox.write_file(format!("{directory}/shape.geom"), format!("// {directory}\n"));
        }
        sandbox.write_file("model/mesh.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
        sandbox
    }

    pub(super) fn get_environment(&self) -> Environment {
        Environment { working_directory: self.root.clone(), state_directory: Some(self.root.join("state")) }
    }

    pub(super) fn write_file(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub(super) fn read_text(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.root.join(name)).unwrap()).into()
    }

    pub(super) fn read_all_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = BTreeMap::new();
        collect_files(&self.root, &mut files);
        files
    }

    /// `name` is a path within the sandbox, or `blank`.
    pub(super) fn open_project(&self, name: &str, overrides: &[Override]) -> anyhow::Result<Project> {
        let path = if name == "blank" { name.into() } else { self.root.join(name) };
        let world = World::open(&SceneFile::open(&path)?, overrides)?;
        let mut project = Project::new(world, None, self.get_environment());
        // The compiler reads these.
        project.add_shaders(&[BUILT_IN_SHADER.into()]);
        if project.get_location().directory.is_some() {
            project.add_shaders(&[OWN_SHADER.into()]);
        }
        Ok(project)
    }
}
