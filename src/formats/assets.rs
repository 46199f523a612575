//! Resolves, loads and caches the files that a scene references.

use super::images::{DecodedImage, decode_image};
use super::import::{self, HEADER_BYTES, Model};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Severity};
use crate::io;
use crate::shading::ColorTexture;
use image::RgbaImage;
use include_dir::{Dir, include_dir};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub(crate) static BUILT_IN_ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/scenes");
const MAX_FILE_BYTES: u64 = 1 << 30;

/// The names of a texture's colour and alpha images.
type TextureKey = [Option<PathBuf>; 2];

/// A scene's directory. It caches decoded files, so that a change of settings reads nothing again.
#[derive(Clone, Default)]
pub struct AssetDirectory {
    /// `None` for the files embedded in the binary.
    pub(crate) path: Option<PathBuf>,
    models: RefCell<HashMap<PathBuf, Rc<Model>>>,
    images: RefCell<HashMap<PathBuf, Rc<DecodedImage>>>,
    textures: RefCell<HashMap<TextureKey, Arc<ColorTexture>>>,
    /// Contents that take precedence over the files on disk, such as painted maps.
    replaced_files: HashMap<PathBuf, Rc<[u8]>>,
    /// Clones share these two.
    requested_names: Rc<RefCell<BTreeSet<PathBuf>>>,
    warnings: Rc<RefCell<Vec<Diagnostic>>>,
}

impl AssetDirectory {
    /// Names are resolved relative to `path`.
    pub fn from_path(path: &Path) -> Self {
        Self { path: Some(path.into()), ..Self::default() }
    }

    /// Returns the same directory, with every file yet to be read.
    pub(crate) fn without_cache(&self) -> Self {
        Self { path: self.path.clone(), requested_names: self.requested_names.clone(), ..Self::default() }
    }

    /// Makes the file `name` hold `bytes`. With `None`, it is read from disk again.
    pub(crate) fn replace_file(&mut self, name: &Path, bytes: Option<Rc<[u8]>>) {
        if self.replaced_files.get(name) != bytes.as_ref() {
            self.images.get_mut().remove(name);
            self.replaced_files.remove(name);
            self.replaced_files.extend(bytes.map(|bytes| (name.into(), bytes)));
        }
    }

    /// Makes the file `name` decode to `image`.
    pub(crate) fn replace_image(&mut self, name: &Path, image: DecodedImage) {
        self.images.get_mut().insert(name.into(), Rc::new(image));
    }

    /// Returns the path that messages show for `name`.
    pub(crate) fn format_path(&self, name: &Path) -> String {
        self.resolve_path(name).unwrap_or_else(|| Path::new("<built-in>").join(name)).display().to_string()
    }

    /// Returns `None` for an embedded file. Other files of a built-in scene are relative to the working directory.
    pub(crate) fn resolve_path(&self, name: &Path) -> Option<PathBuf> {
        match &self.path {
            Some(directory) => Some(directory.join(name)),
            None if BUILT_IN_ASSETS.contains(name) => None,
            None => Some(name.into()),
        }
    }

    pub(crate) fn has_file(&self, name: &Path) -> bool {
        self.resolve_path(name).is_none_or(|path| path.is_file())
    }

    /// Returns every name that has been requested, whether or not it loaded.
    pub(crate) fn list_requested_names(&self) -> BTreeSet<PathBuf> {
        self.requested_names.borrow().clone()
    }

    pub(crate) fn add_warning(&self, warning: Diagnostic) {
        self.warnings.borrow_mut().push(warning.with_severity(Severity::Warning));
    }

    /// Returns the warnings about the files loaded since the previous call.
    pub(crate) fn take_warnings(&self) -> Vec<Diagnostic> {
        self.warnings.take()
    }

    pub(crate) fn read_bytes(&self, name: &Path) -> Result<Cow<'static, [u8]>, Diagnostic> {
        self.requested_names.borrow_mut().insert(name.into());
        if let Some(bytes) = self.replaced_files.get(name) {
            return Ok(bytes.to_vec().into());
        }
        let Some(path) = self.resolve_path(name) else {
            return Ok(BUILT_IN_ASSETS.get_file(name).map_or_default(|file| file.contents().into()));
        };
        match io::read_file(&path, MAX_FILE_BYTES) {
            Ok(bytes) => Ok(bytes.into()),
            Err(_) if name.to_string_lossy().contains(char::is_control) => Err(Diagnostic::new(
                path.to_string_lossy().escape_debug(),
                "in double quotes, a backslash begins an escape; write the path with forward slashes",
            )),
            Err(error) => Err(Diagnostic::new(path.display(), format!("cannot read it: {error}"))),
        }
    }

    /// Imports a curve or mesh file, in the format that its extension names.
    pub fn load_model(&self, name: &Path) -> Result<Rc<Model>, Diagnostic> {
        if let Some(model) = self.models.borrow().get(name) {
            return Ok(model.clone());
        }
        let Some(importer) = import::find_importer(name) else {
            let message = format!("the file extension must be one of {}", import::list_extensions());
            return Err(Diagnostic::new(self.format_path(name), message));
        };
        self.requested_names.borrow_mut().insert(name.into());
        if let Some(check_header) = importer.check_header
            && let Some(path) = self.resolve_path(name)
            && let Ok((header, file_size)) = io::read_file_prefix(&path, HEADER_BYTES)
        {
            check_header(&header, file_size).map_err(|error| error.with_path(path.display()))?;
        }
        let model = Rc::new(importer.import_model(&self.read_bytes(name)?, name, self)?);
        self.warnings.borrow_mut().extend(model.warnings.iter().cloned());
        self.models.borrow_mut().insert(name.into(), model.clone());
        Ok(model)
    }

    /// Like [`AssetDirectory::load_model`], for a caller that uses the model's `columns`.
    pub(crate) fn load_model_with_columns(&self, name: &Path) -> Result<Rc<Model>, Diagnostic> {
        let model = self.load_model(name)?;
        let path = self.format_path(name);
        self.warnings
            .borrow_mut()
            .retain(|warning| warning.path != path || warning.kind != DiagnosticKind::IgnoredColumns);
        Ok(model)
    }

    pub(crate) fn load_image(&self, name: &Path) -> Result<Rc<DecodedImage>, Diagnostic> {
        if let Some(image) = self.images.borrow().get(name) {
            return Ok(image.clone());
        }
        let image = Rc::new(
            decode_image(&self.read_bytes(name)?, name).map_err(|error| error.with_path(self.format_path(name)))?,
        );
        self.images.borrow_mut().insert(name.into(), image.clone());
        Ok(image)
    }

    /// Without `color_name` the texture is white. `alpha_name` replaces its alpha.
    pub(crate) fn load_texture(
        &self,
        color_name: Option<&Path>,
        alpha_name: Option<&Path>,
    ) -> Result<Arc<ColorTexture>, Diagnostic> {
        let key = [color_name, alpha_name].map(|name| name.map(PathBuf::from));
        if let Some(texture) = self.textures.borrow().get(&key) {
            return Ok(texture.clone());
        }
        let mut image = RgbaImage::from_pixel(1, 1, [u8::MAX; 4].into());
        if let Some(name) = color_name {
            let warning;
            (image, warning) = self.load_image(name)?.to_srgb_image();
            if let Some(message) = warning {
                self.add_warning(Diagnostic::new(self.format_path(name), message));
            }
        }
        if let Some(name) = alpha_name {
            self.load_image(name)?.copy_to_alpha(&mut image);
        }
        // Some programs write an unused alpha channel as zeros.
        if let Some(name) = alpha_name.or(color_name)
            && image.pixels().all(|texel| texel[3] == 0)
        {
            self.add_warning(Diagnostic::new(
                self.format_path(name),
                "its alpha is ignored, because it is 0 everywhere",
            ));
            image.pixels_mut().for_each(|texel| texel[3] = u8::MAX);
        }
        Ok(self.textures.borrow_mut().entry(key).or_insert(Arc::new(ColorTexture::new(image))).clone())
    }

    /// Returns the name of the existing file that `name` would open on Windows or macOS.
    pub(crate) fn find_ignoring_case(&self, name: &Path) -> Option<PathBuf> {
        let has_path = |name: &Path| self.resolve_path(name).is_none_or(|path| path.exists());
        let mut found = PathBuf::new();
        for component in name {
            if has_path(&found.join(component)) {
                found.push(component);
                continue;
            }
            let entries = Path::new(".").join(self.resolve_path(&found)?).read_dir().ok()?;
            let lowercase = component.to_string_lossy().to_lowercase();
            let names = entries.filter_map(|entry| Some(entry.ok()?.file_name()));
            found.push(names.filter(|name| name.to_string_lossy().to_lowercase() == lowercase).min()?);
        }
        Some(found)
    }
}
