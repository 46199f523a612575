//! Resolves an OBJ's material names and textures. A missing file is a warning, because the geometry is still usable.

use super::faces::MaterialRange;
use super::mtl::{MaterialDefinition, TextureMap, parse_library};
use crate::diagnostic::{Diagnostic, push_unique};
use crate::formats::AssetDirectory;
use crate::geometry::Mesh;
use crate::io::decode_text;
use crate::shading::{ColorTexture, Material, Submesh};
use glam::{Vec2, Vec3};
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const DEFAULT_DIFFUSE: Vec3 = Vec3::splat(0.6);

pub(crate) struct MaterialLibrary<'a> {
    assets: &'a AssetDirectory,
    model_name: &'a Path,
    has_vertex_colors: bool,
    /// By name, each with the name of its file.
    definitions: HashMap<String, (PathBuf, MaterialDefinition)>,
    has_unreadable_file: bool,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// Removes a trailing `#comment`, which is tried only if a name matches nothing as it stands.
fn strip_possible_comment(name: &str) -> &str {
    name.split_once(" #").map_or(name, |(name, _)| name.trim_end())
}

impl<'a> MaterialLibrary<'a> {
    pub(crate) fn new(assets: &'a AssetDirectory, model_name: &'a Path, has_vertex_colors: bool) -> Self {
        Self {
            assets,
            model_name,
            has_vertex_colors,
            definitions: HashMap::new(),
            has_unreadable_file: false,
            warnings: Vec::new(),
        }
    }

    /// Resolves a `reference` in `file`. Exporters write absolute paths from another machine, so the model's
    /// directory is searched as well.
    fn find_file(&self, file: &Path, reference: &str) -> PathBuf {
        let resolve_sibling = |file: &Path, name: &str| file.with_file_name("").join(name.trim_start_matches("./"));
        let mut candidates = Vec::new();
        for name in [reference, strip_possible_comment(reference)].map(|name| name.trim_matches('"').replace('\\', "/"))
        {
            // On Windows, such a path opens a network connection.
            if !name.starts_with("//") {
                candidates.push(resolve_sibling(file, &name));
            }
            candidates.push(resolve_sibling(self.model_name, name.rsplit('/').next().unwrap_or_default()));
        }
        candidates
            .iter()
            .find_map(|name| self.assets.find_ignoring_case(name))
            .unwrap_or_else(|| candidates.swap_remove(0))
    }

    /// One `mtllib` statement may name several files, and a name may contain spaces.
    pub(crate) fn load_files(&mut self, names: &str) {
        let mut start = 0;
        let lowercase = names.to_ascii_lowercase();
        for end in lowercase.match_indices(".mtl ").map(|(offset, _)| offset + 4).chain([names.len()]) {
            let name = names[start..end].trim();
            if start > 0 && name.starts_with('#') {
                break;
            }
            if let Err(error) = self.load_file(&self.find_file(self.model_name, name)) {
                self.has_unreadable_file = true;
                push_unique(&mut self.warnings, error);
            }
            start = end;
        }
    }

    fn load_file(&mut self, file: &Path) -> Result<(), Diagnostic> {
        let mut definitions = Vec::new();
        let warnings = parse_library(&decode_text(&self.assets.read_bytes(file)?), &mut definitions)?;
        for warning in warnings {
            push_unique(&mut self.warnings, warning.with_path(self.assets.format_path(file)));
        }
        for (name, definition) in definitions {
            for reference in &definition.map_file_names {
                self.assets
                    .resolve_path(&self.find_file(file, reference))
                    .inspect(|path| crate::io::protect_input(path));
            }
            let entry = (PathBuf::from(file), definition);
            self.definitions.entry(strip_possible_comment(&name).into()).or_insert_with(|| entry.clone());
            self.definitions.insert(name, entry);
        }
        Ok(())
    }

    /// `Material #2` must not match `Material #1`, so a numeric suffix is never taken as a comment.
    fn find_definition(&self, name: &str) -> Option<&(PathBuf, MaterialDefinition)> {
        let has_number = name.ends_with(|c: char| c.is_ascii_digit());
        self.definitions
            .get(name)
            .or_else(|| self.definitions.get(strip_possible_comment(name)).filter(|_| !has_number))
    }

    pub(crate) fn get_line_color(&self, name: &str) -> Option<Vec3> {
        Some(self.find_definition(name)?.1.get_color("kd")?.saturate())
    }

    fn add_warning(&mut self, message: String) {
        push_unique(&mut self.warnings, Diagnostic::from_message(message));
    }

    /// Also applies each material's texture transform to the UVs of `mesh`.
    pub(crate) fn build_submeshes(&mut self, ranges: Vec<MaterialRange>, mesh: &mut Mesh) -> Vec<Submesh> {
        let mut submeshes = Vec::new();
        for MaterialRange { material_name: name, triangles } in ranges {
            let entry = self.find_definition(&name).cloned();
            if entry.is_none() && !self.has_unreadable_file && !name.is_empty() {
                self.add_warning(format!("material `{name}` is not defined"));
            }
            let (file, definition) = entry.unwrap_or_default();
            let material = self.build_material(name, &file, &definition);
            if material.texture.is_some()
                && let Some(map) = definition.color_map.as_ref().or(definition.alpha_map.as_ref())
            {
                transform_uvs(mesh, triangles.clone(), map);
                let mut vertices = triangles.clone().flat_map(|triangle| mesh.get_triangle_vertices(triangle));
                if vertices.all(|vertex| vertex.uv == map.uv_offset) {
                    self.add_warning(format!(
                        "material `{}` has a texture, but its faces have no texture coordinates",
                        material.name
                    ));
                }
            }
            submeshes.push(Submesh { triangles, material });
        }
        submeshes
    }

    fn build_material(&mut self, name: String, file: &Path, definition: &MaterialDefinition) -> Material {
        let MaterialDefinition { color_map, alpha_map, emission_map, .. } = definition;
        let [color_name, alpha_name] =
            [color_map, alpha_map].map(|map| Some(self.find_file(file, &map.as_ref()?.file_name)));
        let color_texture = self.load_texture(color_name.as_deref(), None);
        let color_name = color_name.filter(|_| color_texture.is_some());
        let masked_texture =
            alpha_name.and_then(|alpha_name| self.load_texture(color_name.as_deref(), Some(&alpha_name)));
        if let (Some(color), Some(alpha)) = (color_map, alpha_map)
            && (color.uv_scale, color.uv_offset) != (alpha.uv_scale, alpha.uv_offset)
        {
            self.add_warning(format!("material `{name}`: `map_d` takes the scale and offset of `map_Kd`"));
        }
        let default_diffuse = if self.has_vertex_colors { Vec3::ONE } else { DEFAULT_DIFFUSE };
        let mut material = definition.build_material(color_texture.is_some(), default_diffuse);
        if let Some(map) = emission_map {
            material.emission_texture = self.load_texture(Some(&self.find_file(file, &map.file_name)), None);
            if material.emission_texture.is_some() && material.emission == Vec3::ZERO {
                material.emission = Vec3::ONE;
            }
            if color_map.as_ref().map_or((Vec2::ONE, Vec2::ZERO), |color| (color.uv_scale, color.uv_offset))
                != (map.uv_scale, map.uv_offset)
            {
                self.add_warning(format!("material `{name}`: `map_Ke` takes the scale and offset of `map_Kd`"));
            }
        }
        Material { name, texture: masked_texture.or(color_texture), ..material }
    }

    fn load_texture(&mut self, color_name: Option<&Path>, alpha_name: Option<&Path>) -> Option<Arc<ColorTexture>> {
        color_name.or(alpha_name)?;
        self.assets.load_texture(color_name, alpha_name).map_err(|error| push_unique(&mut self.warnings, error)).ok()
    }
}

/// Gives `triangles` their own copies of their vertices, which other materials may share.
fn transform_uvs(mesh: &mut Mesh, triangles: Range<usize>, map: &TextureMap) {
    if map.uv_scale == Vec2::ONE && map.uv_offset == Vec2::ZERO {
        return;
    }
    let mut copies = HashMap::new();
    for index in mesh.triangles[triangles].as_flattened_mut() {
        *index = *copies.entry(*index).or_insert_with(|| {
            let mut vertex = mesh.vertices[*index as usize];
            vertex.uv = vertex.uv * map.uv_scale + map.uv_offset;
            mesh.vertices.push(vertex);
            mesh.vertices.len() as u32 - 1
        });
    }
}
