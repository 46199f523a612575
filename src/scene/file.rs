//! Locates a scene's text, and parses it and the command line's overrides into a [`Scene`].

use super::keys::{SECTIONS, describe_unknown_key, find_section, has_shader_names};
use super::{Override, Scene, preview};
use crate::conventions::find_shader_stem;
use crate::diagnostic::{Diagnostic, find_nearest_name};
use crate::formats::{AssetDirectory, BUILT_IN_ASSETS, import};
use crate::io::{decode_text, read_file};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use toml_edit::{Document, Item, TableLike, Value};

/// The newest scene format that this program reads.
const FORMAT_VERSION: i64 = 1;
const MAX_FILE_BYTES: u64 = 16 << 20;

/// A byte range in the scene's text.
type Span = Option<Range<usize>>;

/// Returns the names of the built-in scenes in alphabetical order, followed by the lessons in numerical order.
pub fn list_built_in_scenes() -> impl Iterator<Item = &'static str> {
    let mut names: Vec<_> =
        BUILT_IN_ASSETS.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml")).collect();
    names.sort_by_key(|name| (name.strip_prefix("lesson-").and_then(|number| number.parse::<u32>().ok()), *name));
    names.into_iter()
}

/// A scene's TOML text and its origin.
#[derive(Clone)]
pub struct SceneFile {
    /// A built-in scene's name, or the path as the user gave it.
    pub name: String,
    /// Resolves the paths in the scene.
    pub assets: Rc<AssetDirectory>,
    /// The TOML source.
    pub text: String,
    /// The `.toml` file that holds `text`. `None` for a built-in scene or a model file.
    pub path: Option<PathBuf>,
}

impl SceneFile {
    /// Opens a `.toml` file, a directory with a `scene.toml`, a curve, mesh or shader file, or else a built-in scene by name.
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let name = path.display().to_string();
        let is_on_disk = path.is_file() || path.join("scene.toml").is_file();
        if !is_on_disk && let Some(file) = BUILT_IN_ASSETS.get_file(format!("{name}.toml")) {
            return Ok(Self { name, assets: Rc::default(), path: None, text: decode_text(file.contents()).into() });
        }
        if path.is_dir() {
            return Self::open(&path.join("scene.toml"));
        }
        if path.extension().is_none() && !path.exists() {
            let nearest = find_nearest_name(&name, list_built_in_scenes());
            let names = list_built_in_scenes().collect::<Vec<_>>().join(", ");
            let message = format!("no such scene or file; did you mean `{nearest}`? The built-in scenes are: {names}");
            return Err(Diagnostic::new(name, message));
        }
        let assets = Rc::new(AssetDirectory::from_path(path.parent().unwrap_or(path)));
        if import::find_importer(path).is_some() {
            let Some(file_name) = path.file_name().and_then(|file_name| file_name.to_str()) else {
                return Err(Diagnostic::new(name, "the file name is not valid Unicode; rename the file"));
            };
            let text = preview::generate_scene_text(file_name, &*assets.load_model(file_name.as_ref())?);
            return Ok(Self { name, assets, path: None, text });
        }
        if let Some(file_name) = path.file_name().and_then(|file_name| file_name.to_str())
            && let Some(stem) = find_shader_stem(file_name)
        {
            path.metadata().map_err(|error| Diagnostic::new(&name, format!("cannot read it: {error}")))?;
            return Ok(Self { name, assets, path: None, text: preview::generate_shader_scene_text(stem) });
        }
        if path.is_file() && path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("toml")) {
            let message =
                format!("the file extension must be one of .toml, .vert, .geom, .frag, {}", import::list_extensions());
            return Err(Diagnostic::new(name, message));
        }
        match read_file(path, MAX_FILE_BYTES) {
            Ok(bytes) => Ok(Self { name, assets, path: Some(path.into()), text: decode_text(&bytes).into() }),
            Err(error) => Err(Diagnostic::new(name, format!("cannot read it: {error}"))),
        }
    }

    pub(crate) fn with_text(&self, text: String) -> Self {
        Self { name: self.name.clone(), assets: self.assets.clone(), path: self.path.clone(), text }
    }

    /// Parses the text, applies `overrides` and validates the result.
    pub fn parse_scene(&self, overrides: &[Override]) -> Result<Scene, Diagnostic> {
        let document = Document::parse(self.text.as_str())
            .map_err(|error| self.locate_error(Diagnostic::from_message(error.message()), error.span()))?;
        if let Some(version) = document.get("version")
            && version.as_integer() != Some(FORMAT_VERSION)
        {
            let message =
                format!("this program reads scenes of `version = {FORMAT_VERSION}`; a later one needs a newer Sward");
            return Err(self.locate_error(Diagnostic::from_message(message), version.span()));
        }

        let mut scene = Scene::default();
        for (name, item) in document.iter().filter(|(name, _)| *name != "version") {
            self.read_top_level_item(&mut scene, name, item, document.key(name).and_then(|key| key.span()))?;
        }
        for change in overrides {
            scene.apply_override(change).map_err(|error| error.with_path("--set"))?;
        }
        scene.validate_settings().map_err(|error| self.locate_key(error, overrides))?;
        Ok(scene)
    }

    /// Gives `diagnostic` the location that sets its key: one of `overrides`, or a line of the text.
    pub(crate) fn locate_key(&self, diagnostic: Diagnostic, overrides: &[Override]) -> Diagnostic {
        let key = diagnostic.key.clone().unwrap_or_default();
        if overrides.iter().any(|change| change.key == key) {
            return diagnostic.with_path("--set");
        }
        let span =
            Document::parse(self.text.as_str()).ok().and_then(|document| find_key_span(document.as_item(), &key));
        self.locate_error(diagnostic, span)
    }

    fn read_top_level_item(&self, scene: &mut Scene, name: &str, item: &Item, span: Span) -> Result<(), Diagnostic> {
        let error = match (find_section(name), item.as_table_like()) {
            (Some(section), _) if section.is_list => return self.read_list(scene, name, item, span),
            (_, Some(table)) => return self.read_section(scene, name, table, span),
            (Some(_), None) => {
                Diagnostic::from_message(format!("`{name}` is a section: write `[{name}]` above its keys"))
            }
            (None, None) if item.is_array_of_tables() => {
                let lists = SECTIONS.iter().filter(|section| section.is_list).map(|section| section.name);
                let nearest = find_nearest_name(name, lists);
                Diagnostic::from_message(format!("unknown list `{name}`; did you mean `{nearest}`?"))
            }
            (None, None) => describe_unknown_key(name),
        };
        Err(self.locate_error(error, span))
    }

    fn read_list(&self, scene: &mut Scene, path: &str, list: &Item, span: Span) -> Result<(), Diagnostic> {
        let tables: Option<Vec<(&dyn TableLike, Span)>> = match list {
            Item::ArrayOfTables(tables) => tables.iter().map(|table| Some((table as _, table.span()))).collect(),
            Item::Value(Value::Array(values)) => {
                values.iter().map(|value| Some((value.as_inline_table()? as _, value.span()))).collect()
            }
            _ => None,
        };
        let Some(tables) = tables else {
            let message = format!("`{path}` is a list: write `[[{path}]]` above each item");
            return Err(self.locate_error(Diagnostic::from_message(message), span));
        };
        for (index, (table, span)) in tables.into_iter().enumerate() {
            self.read_section(scene, &format!("{path}.{index}"), table, span)?;
        }
        Ok(())
    }

    fn read_section(&self, scene: &mut Scene, path: &str, table: &dyn TableLike, span: Span) -> Result<(), Diagnostic> {
        scene.get_or_insert_section(path).map_err(|error| self.locate_error(error, span))?;
        for (name, item) in table.iter() {
            let key = format!("{path}.{name}");
            let span = table.key(name).and_then(|key| key.span());
            if find_section(&key).is_some() {
                self.read_list(scene, &key, item, span)?;
            } else if let Some(members) = item.as_table_like().filter(|_| has_shader_names(path)) {
                self.read_members(scene, &key, members)?;
            } else {
                let value = item.clone().into_value().unwrap_or_else(|_| "".into());
                scene.set_value(&key, &value).map_err(|error| self.locate_error(error, span))?;
            }
        }
        Ok(())
    }

    /// Reads the members of a struct, as in `light.position = [0, 1, 0]`.
    fn read_members(&self, scene: &mut Scene, path: &str, table: &dyn TableLike) -> Result<(), Diagnostic> {
        for (name, item) in table.iter() {
            let key = format!("{path}.{name}");
            match item.as_table_like() {
                Some(members) => self.read_members(scene, &key, members)?,
                None => scene
                    .set_value(&key, item.as_value().unwrap_or(&"".into()))
                    .map_err(|error| self.locate_error(error, item.span()))?,
            }
        }
        Ok(())
    }

    fn locate_error(&self, error: Diagnostic, span: Span) -> Diagnostic {
        let error = error.with_path(&self.name);
        let Some(span) = span else { return error };
        let line = 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        error.with_source_line(&self.text, line)
    }
}

/// Returns the span of the longest prefix of the dotted `key` that is present in `item`.
fn find_key_span(item: &Item, key: &str) -> Span {
    let (name, rest) = key.split_once('.').filter(|_| item.get(key).is_none()).unwrap_or((key, ""));
    let child = name.parse::<usize>().map_or_else(|_| item.get(name), |index| item.get(index))?;
    find_key_span(child, rest).or(child.span())
}
