//! File formats: importers, exporters, and the directory in which a scene's files are found.

mod assets;
pub(crate) mod export;
mod images;
pub mod import;

pub use assets::AssetDirectory;
pub(crate) use assets::BUILT_IN_ASSETS;
pub(crate) use export::encode_png;
pub(crate) use images::DecodedImage;
pub(crate) use import::validate_point_count;
pub use import::{Model, UpAxis};
