//! Finds a shader's text: in the user's shader directory, or else embedded in the binary.

use crate::diagnostic::{Diagnostic, Severity};
use crate::io::{decode_text, read_file};
use include_dir::{Dir, include_dir};
use std::collections::{BTreeMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

static EMBEDDED_SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/glsl");
/// Begins the name of a file that is beside the scene, and not in the shader directory.
pub(crate) const SCENE_PREFIX: &str = "./";
pub(crate) const MAX_SHADER_BYTES: u64 = 1 << 20;

pub(crate) fn list_embedded_names() -> Vec<&'static str> {
    let mut names = Vec::new();
    let mut directories = vec![&EMBEDDED_SHADERS];
    while let Some(directory) = directories.pop() {
        names.extend(directory.files().filter_map(|file| file.path().to_str()));
        directories.extend(directory.dirs());
    }
    names
}

/// Returns the text of a built-in shader, such as `grass/blade.geom`.
pub fn get_embedded_source(name: &str) -> Option<String> {
    EMBEDDED_SHADERS.get_file(name).map(|file| decode_text(file.contents()).into())
}

/// Returns `glsl` in `scene_directory`, unless only `glsl` in `working_directory` exists. A built-in scene has no directory.
pub(crate) fn choose_shader_directory(scene_directory: Option<&Path>, working_directory: &Path) -> PathBuf {
    let shared = working_directory.join("glsl");
    match scene_directory.map(|directory| directory.join("glsl")) {
        Some(own) if own.is_dir() || !shared.is_dir() => own,
        _ => shared,
    }
}

/// The result of reading a file in the shader directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileState {
    /// The file does not exist.
    Missing,
    /// The file's contents.
    Text(String),
    /// The I/O error's message.
    Unreadable(String),
}

impl FileState {
    pub(crate) fn from_path(path: &Path) -> Self {
        match read_file(path, MAX_SHADER_BYTES) {
            Ok(bytes) => Self::Text(decode_text(&bytes).into()),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Self::Missing,
            Err(error) => Self::Unreadable(error.to_string()),
        }
    }
}

/// File states by name within the shader directory, such as `grass/blade.geom`.
pub(crate) type FileSnapshot = BTreeMap<String, FileState>;

/// One shader file.
#[derive(Clone, PartialEq)]
pub struct SourceFile {
    /// Its name within the shader directory.
    pub name: String,
    /// The path that messages show.
    pub(crate) path: String,
    pub(crate) text: String,
}

impl SourceFile {
    /// Returns true if its text is that of the built-in shader of the same name.
    pub(crate) fn is_built_in(&self) -> bool {
        get_embedded_source(&self.name).is_some_and(|embedded| embedded.lines().eq(self.text.lines()))
    }
}

/// Reads each file once, so that all programs are built from the same version of it.
#[derive(Clone, Default)]
pub struct ShaderSources {
    pub(crate) directory: Option<PathBuf>,
    /// The directory of the names that begin with [`SCENE_PREFIX`].
    pub(crate) scene_directory: Option<PathBuf>,
    /// Every name that has been requested, whether or not it exists.
    pub snapshot: FileSnapshot,
    /// If true, a file that overrides a built-in shader is ignored.
    pub(crate) prefers_embedded: bool,
    /// The extensions of the driver, each of which is a predefined macro.
    pub(crate) extension_names: Rc<HashSet<String>>,
}

/// GLSL ends a line at a carriage return too, and `str::lines` does not.
fn replace_lone_carriage_returns(text: &str) -> String {
    Vec::from_iter(text.split("\r\n").map(|part| part.replace('\r', "\n"))).join("\r\n")
}

impl ShaderSources {
    /// Files in `directory` override the built-in shaders of the same name.
    pub fn from_directory(directory: PathBuf) -> Self {
        Self { directory: Some(directory), ..Self::default() }
    }

    /// Returns the names of the files read so far that differ from the built-in shaders that they override.
    pub(crate) fn list_edited_names(&self) -> Vec<&str> {
        let is_edited = |name, state: &FileState| match (state, get_embedded_source(name)) {
            (FileState::Text(text), Some(embedded)) => !embedded.lines().eq(text.lines()),
            _ => false,
        };
        self.snapshot.iter().filter(|(name, state)| is_edited(name, state)).map(|(name, _)| name.as_str()).collect()
    }

    /// Reports files that seem meant to replace a built-in shader that is in use, but whose paths differ from its name.
    pub(crate) fn list_misnamed_files(&self) -> Vec<Diagnostic> {
        let Some(directory) = &self.directory else { return Vec::new() };
        let mut warnings = Vec::new();
        for name in self.snapshot.keys().filter(|name| EMBEDDED_SHADERS.contains(name)) {
            let file_name = name.rsplit('/').next().unwrap_or_default();
            for other in [format!("{name}.txt"), file_name.into()] {
                let path = directory.join(&other);
                if !self.snapshot.contains_key(&other) && path.is_file() {
                    let message = format!(
                        "this file is not used; to replace the shader, name it {}",
                        directory.join(name).display()
                    );
                    warnings.push(Diagnostic::new(path.display(), message).with_severity(Severity::Warning));
                }
            }
        }
        warnings
    }

    /// Returns the path that the file `name` has, or would have.
    pub(crate) fn resolve_path(&self, name: &str) -> Option<PathBuf> {
        match name.strip_prefix(SCENE_PREFIX) {
            Some(name) => Some(self.scene_directory.clone().unwrap_or_default().join(name)),
            None => Some(self.directory.as_ref()?.join(name)),
        }
    }

    pub(crate) fn find_file(&mut self, name: &str) -> Result<Option<SourceFile>, Diagnostic> {
        if let Some(path) = self.resolve_path(name) {
            match self.snapshot.entry(name.into()).or_insert_with(|| FileState::from_path(&path)) {
                _ if self.prefers_embedded && EMBEDDED_SHADERS.contains(name) => {}
                FileState::Text(text) => {
                    return Ok(Some(SourceFile {
                        name: name.into(),
                        path: path.display().to_string(),
                        // A file from classic Mac OS has only carriage returns.
                        text: replace_lone_carriage_returns(text),
                    }));
                }
                FileState::Unreadable(cause) => {
                    return Err(Diagnostic::new(path.display(), format!("cannot read it: {cause}")));
                }
                FileState::Missing => {}
            }
        }
        Ok(get_embedded_source(name).map(|text| SourceFile {
            name: name.into(),
            path: format!("<built-in>/{name}"),
            text,
        }))
    }
}
