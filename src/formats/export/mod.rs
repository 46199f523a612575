//! Writers of image and mesh files.

mod glb;
mod gltf_document;
mod image;
mod mesh;
mod mtl;
mod obj;
mod ply;
mod shards;
mod spool;
mod strands;

pub(crate) use self::image::{GifFile, ImageFile, encode_png};
pub(crate) use mesh::{InstanceTransform, MeshFile, VertexExtras};
pub(crate) use shards::ShardAssignment;
pub(crate) use strands::StrandFile;

use crate::io::WriteError;
use std::path::{Path, PathBuf};

/// A failure to write an image or a mesh.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("cannot determine the format of {}; the extension must be {expected}", path.display())]
    UnknownExtension { path: PathBuf, expected: &'static str },
    #[error("a GIF plays at most 50 frames per second; lower --fps, or write numbered images")]
    GifFrameRate,
    #[error("there is nothing to export")]
    Empty,
    #[error(transparent)]
    Write(#[from] WriteError),
}

pub(crate) fn get_lowercase_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
