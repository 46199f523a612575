//! Readers of curve and mesh files. A new format is one module and one entry in [`IMPORTERS`].

mod bcc;
mod binary;
mod csv;
mod gltf;
mod hair;
mod model;
mod obj;
mod ply;
mod polygon;
mod svg;

pub(crate) use model::validate_point_count;
pub use model::{Model, UpAxis};

use super::AssetDirectory;
use crate::diagnostic::{Diagnostic, Severity};
use std::path::Path;

const IMPORTERS: &[Importer] =
    &[hair::IMPORTER, bcc::IMPORTER, obj::IMPORTER, gltf::IMPORTER, ply::IMPORTER, svg::IMPORTER, csv::IMPORTER];

/// The number of bytes that a [`HeaderCheck`] receives.
pub(crate) const HEADER_BYTES: u64 = 128;

/// Rejects an oversized model from its header and its file size, before the rest is read.
pub(crate) type HeaderCheck = fn(header: &[u8], file_size: u64) -> Result<(), Diagnostic>;

/// The reader of one file format.
pub struct Importer {
    /// Lowercase, without the dot.
    extensions: &'static [&'static str],
    pub(crate) check_header: Option<HeaderCheck>,
    /// An error with no path is attributed to the model's file.
    read_model: fn(&ModelFile) -> Result<Model, Diagnostic>,
    /// Appended to the error for a file with no geometry.
    empty_hint: &'static str,
}

/// The input of an importer.
struct ModelFile<'a> {
    bytes: &'a [u8],
    /// The file's name within `assets`, against which its references to other files are resolved.
    name: &'a Path,
    assets: &'a AssetDirectory,
}

impl ModelFile<'_> {
    /// Returns the name within `assets` of a file that the model refers to. It must be a relative path.
    fn resolve_reference(&self, reference: &str) -> Result<std::path::PathBuf, Diagnostic> {
        let reference = reference.replace('\\', "/");
        if reference.starts_with('/') || reference.split('/').next().is_some_and(|first| first.contains(':')) {
            crate::diagnostic::reject!(
                "`{}` is not a relative path, and only local files are read",
                reference.escape_debug()
            );
        }
        let name = self.name.with_file_name("").join(reference.trim_start_matches("./"));
        Ok(self.assets.find_ignoring_case(&name).unwrap_or(name))
    }
}

/// Returns the importer for the extension of `path`, ignoring case.
pub fn find_importer(path: &Path) -> Option<&'static Importer> {
    let extension = path.extension()?;
    IMPORTERS.iter().find(|importer| importer.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Returns the supported extensions as text: `.hair, .bcc, ...`.
pub(crate) fn list_extensions() -> String {
    let extensions = IMPORTERS.iter().flat_map(|importer| importer.extensions);
    extensions.map(|extension| format!(".{extension}")).collect::<Vec<_>>().join(", ")
}

impl Importer {
    /// Parses `bytes`, the contents of the file `name` in `assets`.
    pub fn import_model(&self, bytes: &[u8], name: &Path, assets: &AssetDirectory) -> Result<Model, Diagnostic> {
        let path = assets.format_path(name);
        match (self.read_model)(&ModelFile { bytes, name, assets }) {
            Ok(model) if model.strands.strands.is_empty() && model.mesh.triangles.is_empty() => {
                Err(Diagnostic::new(path, format!("the file contains nothing to draw{}", self.empty_hint)))
            }
            Err(error) if error.path.is_empty() => Err(error.with_path(path)),
            Err(error) => Err(error),
            Ok(mut model) => {
                for warning in &mut model.warnings {
                    warning.severity = Severity::Warning;
                    if warning.path.is_empty() {
                        warning.path.clone_from(&path);
                    }
                }
                Ok(model)
            }
        }
    }
}
