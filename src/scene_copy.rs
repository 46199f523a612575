//! Copies of a scene, its assets and its shaders in another directory.

use crate::diagnostic::Diagnostic;
use crate::formats::AssetDirectory;
use crate::io::{WriteError, write_file};
use crate::render::{PassList, SceneObject, ShaderVariant};
use crate::scene::{ObjectId, Override, SceneFile, apply_toml_overrides};
use crate::shaders::{
    GENERATED_PREFIX, PassKind, ProgramDescriptor, SCENE_PREFIX, ShaderSources, SourceFile, list_embedded_names,
};
use crate::world::World;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

/// File contents, by path relative to a directory.
pub(crate) type CopiedFiles = BTreeMap<PathBuf, Vec<u8>>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum CopyError {
    #[error("{} is outside the scene's directory; move it inside, so that it can be copied", .0.display())]
    OutsideDirectory(PathBuf),
    #[error("{} exists already, so nothing was written; choose another directory", .0.display())]
    AlreadyExists(PathBuf),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// The names that a scene's assets have in a copy of it.
///
/// If any asset is above the scene's directory, all move into subdirectories that keep their relative positions.
pub(crate) struct AssetCopy {
    names: Vec<PathBuf>,
    /// The subdirectory that stands for the scene's directory.
    prefix: PathBuf,
}

impl AssetCopy {
    /// It has each file that `assets` has been asked for by a relative name, if `is_included` accepts that name.
    pub(crate) fn new(assets: &AssetDirectory, is_included: impl Fn(&Path) -> bool) -> Self {
        let mut names = Vec::from_iter(assets.list_requested_names());
        names.retain(|name| name.is_relative() && is_included(name) && assets.has_file(name));
        let count_ascents =
            |name: &PathBuf| normalize_path(name).components().take_while(|&part| part == Component::ParentDir).count();
        let ascent_count = names.iter().map(count_ascents).max().unwrap_or(0);
        let directory = Path::new(".").join(assets.path.clone().unwrap_or_default()).canonicalize().unwrap_or_default();
        let skipped_count = directory.iter().count().saturating_sub(ascent_count).max(1);
        Self { names, prefix: directory.iter().skip(skipped_count).collect() }
    }

    fn get_new_name(&self, name: &Path) -> PathBuf {
        normalize_path(&self.prefix.join(name))
    }

    pub(crate) fn read_files(&self, assets: &AssetDirectory) -> Result<CopiedFiles, Diagnostic> {
        self.names.iter().map(|name| Ok((self.get_new_name(name), assets.read_bytes(name)?.into()))).collect()
    }

    /// Returns the text of `file` with the new names.
    pub(crate) fn rename_assets(&self, file: &SceneFile) -> Result<String, Diagnostic> {
        if self.prefix.is_empty() {
            return Ok(file.text.clone());
        }
        let mut changes = Vec::new();
        for (key, value) in file.parse_scene(&[])?.list_text_settings() {
            if self.names.iter().any(|name| *name == value) {
                changes
                    .push(Override::new(key, self.get_new_name(value.as_ref()).to_string_lossy().replace('\\', "/")));
            }
        }
        apply_toml_overrides(&file.text, &changes)
    }
}

/// Resolves `.` and `..` without consulting the file system.
fn normalize_path(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normalized.file_name().is_some() => _ = normalized.pop(),
            _ => normalized.push(component),
        }
    }
    normalized
}

/// Which unedited built-in shaders a copy gets. It always gets those that the user has written or edited.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BuiltInSelection {
    /// The stages of the grass, the curves and the plain objects.
    SubjectStages,
    /// Those of the scenery too, such as the sky and the ground.
    AllStages,
    /// Every shader and include, whether or not the scene uses it.
    AllFiles,
}

/// Returns the programs of `object` in every view, and the solution if the scene has an exercise about them.
fn list_object_programs(passes: &PassList, world: &World, object: &SceneObject) -> Vec<ProgramDescriptor> {
    let mut descriptors = Vec::new();
    for variant in ShaderVariant::list_all_raster_variants(world) {
        for descriptor in passes.describe_object_programs(world, object, variant) {
            if let Some(exercise) = &world.get_scene().exercise
                && descriptor.custom_stem.is_some()
            {
                descriptors
                    .push(ProgramDescriptor { reference_stem: Some(exercise.reference.clone()), ..descriptor.clone() });
            }
            descriptors.push(descriptor);
        }
    }
    descriptors
}

/// Returns the name of every shader file that drawing `world` reads or looks for, even if some have errors.
pub(crate) fn list_shader_names(world: &World, mut sources: ShaderSources) -> Vec<String> {
    sources.prefers_embedded = false;
    let passes = PassList::default();
    for object in passes.list_all_objects(world) {
        for descriptor in list_object_programs(&passes, world, &object) {
            descriptor.preprocess_stages(&mut sources).ok();
        }
    }
    sources.snapshot.into_keys().collect()
}

/// Returns the shader files for a copy of `world`.
pub(crate) fn collect_shader_files(
    world: &World,
    mut sources: ShaderSources,
    selection: BuiltInSelection,
) -> Result<Vec<SourceFile>, Diagnostic> {
    sources.prefers_embedded = false;
    let passes = PassList::default();
    let mut files = Vec::new();
    for object in passes.list_all_objects(world) {
        let is_subject = matches!(object.descriptor.id, ObjectId::Grass | ObjectId::GrassKind(_) | ObjectId::Curve(_));
        for descriptor in list_object_programs(&passes, world, &object) {
            // A built-in solution is not copied, and a teacher's is.
            let copies_stages = descriptor.kind == PassKind::Color
                && descriptor.reference_stem.is_none()
                && (is_subject || descriptor.is_plain() || selection != BuiltInSelection::SubjectStages);
            let stages = match descriptor.preprocess_stages(&mut sources) {
                Err(_) if !world.get_scene().is_visible(&object.descriptor.id.get_section_path()) => continue,
                result => result?,
            };
            for stage in stages {
                let is_copied =
                    |(index, file): &(usize, SourceFile)| *index == 0 && copies_stages || !file.is_built_in();
                files.extend(stage.source.files.iter().cloned().enumerate().filter(is_copied).map(|(_, file)| file));
            }
        }
    }
    if selection == BuiltInSelection::AllFiles {
        for name in list_embedded_names() {
            files.extend(sources.find_file(name)?);
        }
    }
    files.retain(|file| !file.name.starts_with(GENERATED_PREFIX));
    Ok(files)
}

/// Returns the path, relative to a project's directory, of the shader `name`.
pub(crate) fn get_project_path(name: &Path) -> PathBuf {
    name.strip_prefix(SCENE_PREFIX).map_or_else(|_| Path::new("glsl").join(name), PathBuf::from)
}

/// Fails unless `name` is within the directory that it is relative to.
pub(crate) fn check_relative_path(name: &Path) -> Result<(), CopyError> {
    let is_inside = name.components().all(|component| matches!(component, Component::Normal(_) | Component::CurDir));
    is_inside.ok_or_else(|| CopyError::OutsideDirectory(name.into()))
}

/// Writes `files` into `directory`. Writes nothing if any of them exists.
pub(crate) fn write_new_files(directory: &Path, files: &CopiedFiles) -> Result<(), CopyError> {
    for name in files.keys() {
        check_relative_path(name)?;
        let path = directory.join(name);
        if path.symlink_metadata().is_ok() {
            return Err(CopyError::AlreadyExists(path));
        }
    }
    for (name, bytes) in files {
        write_file(&directory.join(name), bytes)?;
    }
    Ok(())
}
