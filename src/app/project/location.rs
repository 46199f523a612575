//! Gives each file of a project its path.

use crate::conventions::find_shader_stem;
use crate::formats::BUILT_IN_ASSETS;
use crate::io::encode_text;
use crate::scene::SceneFile;
use crate::shaders::{MAX_SHADER_BYTES, SCENE_PREFIX, ShaderSources, choose_shader_directory, get_embedded_source};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const MAX_ASSET_BYTES: u64 = 1 << 30;
/// A larger scene or asset is compared by its modification time and size.
const MAX_HASHED_ASSET_BYTES: u64 = 16 << 10;

/// The directories outside any project that the window uses.
#[derive(Clone)]
pub(crate) struct Environment {
    /// Receives new projects, and may have a `glsl` directory. An empty path is the process's working directory.
    pub(crate) working_directory: PathBuf,
    /// Holds the preferences and the recovery files. `None` if the user has no home directory.
    pub(crate) state_directory: Option<PathBuf>,
}

impl Environment {
    pub(crate) fn from_process() -> Self {
        let directories = directories::ProjectDirs::from("", "", "sward");
        let state_directory = directories.map(|paths| paths.state_dir().unwrap_or(paths.data_local_dir()).into());
        Self { working_directory: PathBuf::new(), state_directory }
    }
}

/// Identifies a file within a project. It stays valid when the first save gives the project a directory.
///
/// Files are written in this order, so a scene is written after the files that it names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum FileId {
    /// A model or an image, by its name in the scene.
    Asset(PathBuf),
    /// A shader, by its name in the shader directory.
    Shader(String),
    Scene,
}

impl FileId {
    pub(super) fn is_shader(&self) -> bool {
        matches!(self, Self::Shader(_))
    }

    /// Returns true for a shader in the shader directory, and false for one beside the scene.
    pub(super) fn is_in_shader_directory(&self) -> bool {
        matches!(self, Self::Shader(name) if !name.starts_with(SCENE_PREFIX))
    }

    pub(super) fn get_max_bytes(&self) -> u64 {
        if self.is_shader() { MAX_SHADER_BYTES } else { MAX_ASSET_BYTES }
    }

    pub(super) fn get_max_hashed_bytes(&self) -> u64 {
        if self.is_shader() { MAX_SHADER_BYTES } else { MAX_HASHED_ASSET_BYTES }
    }

    /// Returns the contents of a built-in shader, which apply while the project has no file of that name.
    pub(super) fn get_built_in_bytes(&self) -> Option<Vec<u8>> {
        let Self::Shader(name) = self else { return None };
        get_embedded_source(name).map(|text| encode_text(&text, &[]))
    }
}

/// What the user opened.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SceneKind {
    /// A `.toml` file. The other kinds have a generated scene, which gets a file at its first save.
    File,
    BuiltIn,
    Model,
    Shader,
}

/// Returns what opens `file` from any working directory: an absolute path, or a built-in name.
fn get_scene_id(file: &SceneFile) -> String {
    let path = file.assets.path.as_ref().and_then(|_| std::fs::canonicalize(&file.name).ok());
    path.map_or(file.name.clone(), |path| path.display().to_string())
}

/// The paths of one project.
#[derive(Clone)]
pub(crate) struct ProjectLocation {
    pub(super) environment: Environment,
    pub(super) kind: SceneKind,
    /// A built-in scene's name, or the path as the user gave it.
    pub(crate) name: String,
    /// See [`get_scene_id`].
    pub(crate) scene_id: String,
    /// `None` for a built-in scene.
    pub(crate) directory: Option<PathBuf>,
    pub(crate) scene_path: Option<PathBuf>,
    pub(crate) shader_directory: PathBuf,
    /// Whether `--shaders` named `shader_directory`.
    pub(super) has_shader_option: bool,
}

impl ProjectLocation {
    /// `shader_option` is the value of `--shaders`.
    pub(super) fn new(file: &SceneFile, shader_option: Option<PathBuf>, environment: Environment) -> Self {
        let kind = match (&file.path, &file.assets.path) {
            (Some(_), _) => SceneKind::File,
            (None, None) => SceneKind::BuiltIn,
            (None, Some(_)) if find_shader_stem(&file.name).is_some() => SceneKind::Shader,
            (None, Some(_)) => SceneKind::Model,
        };
        Self {
            kind,
            name: file.name.clone(),
            scene_id: get_scene_id(file),
            directory: file.assets.path.clone(),
            scene_path: file.path.clone(),
            has_shader_option: shader_option.is_some(),
            shader_directory: shader_option.unwrap_or_else(|| {
                choose_shader_directory(file.assets.path.as_deref(), &environment.working_directory)
            }),
            environment,
        }
    }

    /// Returns the location of the project whose scene is saved at `scene_path`, with the same shader directory.
    pub(super) fn with_scene_path(&self, scene_path: PathBuf) -> Self {
        let directory = scene_path.with_file_name("");
        let absolute_directory = Path::new(".").join(&directory).canonicalize().unwrap_or(directory.clone());
        Self {
            kind: SceneKind::File,
            name: scene_path.display().to_string(),
            scene_id: absolute_directory.join(scene_path.file_name().unwrap_or_default()).display().to_string(),
            directory: Some(directory),
            scene_path: Some(scene_path),
            ..self.clone()
        }
    }

    /// Returns true until the first save of a built-in scene or a model.
    pub(crate) fn needs_directory(&self) -> bool {
        matches!(self.kind, SceneKind::BuiltIn | SceneKind::Model)
    }

    pub(crate) fn create_shader_sources(&self) -> ShaderSources {
        ShaderSources {
            scene_directory: self.directory.clone(),
            ..ShaderSources::from_directory(self.shader_directory.clone())
        }
    }

    /// Returns the path that the file is read from. It is `None` for a generated scene or an embedded asset.
    pub(crate) fn resolve_path(&self, id: &FileId) -> Option<PathBuf> {
        match (id, &self.directory) {
            (FileId::Scene, _) => self.scene_path.clone(),
            (FileId::Shader(name), _) => self.create_shader_sources().resolve_path(name),
            (FileId::Asset(name), Some(directory)) => Some(directory.join(name)),
            (FileId::Asset(name), None) => (!BUILT_IN_ASSETS.contains(name)).then(|| name.clone()),
        }
    }

    /// Returns true if the file is saved to the path that it is read from, and false if a save copies it.
    pub(super) fn is_saved_in_place(&self, id: &FileId) -> bool {
        if id.is_in_shader_directory() {
            self.has_shader_option || !self.needs_directory() && self.has_own_shader_directory()
        } else {
            !self.needs_directory()
        }
    }

    /// Returns the path after which the file's backups are named. It is never in another project's directory.
    pub(super) fn choose_backup_stem(&self, id: &FileId) -> PathBuf {
        match self.resolve_path(id) {
            Some(path) if self.is_saved_in_place(id) => path,
            _ => self.get_external_backup_stem(id),
        }
    }

    /// Like [`ProjectLocation::choose_backup_stem`], for a backup that is kept with the recovery files.
    pub(super) fn get_external_backup_stem(&self, id: &FileId) -> PathBuf {
        let Environment { state_directory, working_directory } = &self.environment;
        let path = self.resolve_path(id).unwrap_or("scene.toml".into());
        state_directory.as_ref().unwrap_or(working_directory).join("backups").join(path.file_name().unwrap_or_default())
    }

    /// Returns the shader directory that the project would get if it were opened now.
    pub(super) fn choose_shader_directory(&self) -> PathBuf {
        if self.has_shader_option {
            return self.shader_directory.clone();
        }
        choose_shader_directory(self.directory.as_deref(), &self.environment.working_directory)
    }

    /// Returns the path of `glsl` beside the scene.
    pub(super) fn get_own_shader_directory(&self) -> PathBuf {
        self.directory.clone().unwrap_or_default().join("glsl")
    }

    pub(super) fn has_own_shader_directory(&self) -> bool {
        self.shader_directory == self.get_own_shader_directory()
    }
}
