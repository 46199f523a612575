//! The Stanford polygon format, in ASCII or binary. Faces become a mesh. Edges become strands, and so do the vertices of
//! a file with neither.

mod header;

use super::model::{Model, choose_origin, validate_mesh_size, validate_number, validate_point_count};
use super::polygon::{MAX_FACE_CORNERS, triangulate_polygon};
use super::{Importer, ModelFile};
use crate::diagnostic::{Diagnostic, reject};
use crate::geometry::{Basis, ControlPoint, CurveStyle, Mesh, Strands, Vertex};
use crate::shading::{Material, MaterialKind, Srgb, Submesh};
use glam::{DVec3, Vec2, Vec3};
use header::{Element, ValueReader, read_header};

pub(super) const IMPORTER: Importer = Importer { extensions: &["ply"], check_header: None, read_model, empty_hint: "" };

const DEFAULT_COLOR: Vec3 = Vec3::splat(0.6);
const COLOR_NAMES: [&[&str]; 3] =
    [&["red", "r", "diffuse_red"], &["green", "g", "diffuse_green"], &["blue", "b", "diffuse_blue"]];
const UV_NAMES: [&[&str]; 2] = [&["s", "u", "texture_u", "texture_s"], &["t", "v", "texture_v", "texture_t"]];

/// One item of an element.
#[derive(Default)]
struct Row {
    /// By property. A list has 0 here.
    values: Vec<f64>,
    lists: Vec<Vec<f64>>,
}

impl Row {
    fn read_row(&mut self, element: &Element, reader: &mut ValueReader) -> Result<(), Diagnostic> {
        self.values.resize(element.properties.len(), 0.0);
        self.lists.resize(element.properties.len(), Vec::new());
        for ((property, value), list) in element.properties.iter().zip(&mut self.values).zip(&mut self.lists) {
            let Some(count_type) = property.count_type else {
                *value = reader.read_value(property.value_type)?;
                continue;
            };
            list.clear();
            for _ in 0..reader.read_value(count_type)? as usize {
                list.push(reader.read_value(property.value_type)?);
            }
        }
        Ok(())
    }

    /// Returns a linear colour from three sRGB properties.
    fn get_color(&self, element: &Element, properties: [usize; 3]) -> Vec3 {
        static FROM_BYTE: std::sync::LazyLock<[f32; 256]> =
            std::sync::LazyLock::new(|| std::array::from_fn(|byte| Srgb([byte as u8; 3]).to_linear().x));
        Vec3::from(properties.map(|index| {
            match (self.values[index], element.properties[index].value_type.get_full_scale()) {
                // Some programs write bytes as floats.
                (value, scale) if scale == 255.0 || scale == 1.0 && value > 1.5 => FROM_BYTE[usize::from(value as u8)],
                (value, scale) => {
                    Srgb::decode_channels(Vec3::splat((value / scale) as f32).max(Vec3::ZERO).min(Vec3::ONE)).x
                }
            }
        }))
    }
}

fn find_properties<const N: usize>(element: &Element, names: [&[&str]; N]) -> Option<[usize; N]> {
    let indices = names.map(|names| element.find_property(names));
    indices.iter().all(Option::is_some).then(|| indices.map(Option::unwrap_or_default))
}

#[derive(Default)]
struct ModelBuilder {
    mesh: Mesh,
    /// The number of the file's own vertices. Faces with attributes of their own get copies after those.
    vertex_count: usize,
    edges: Vec<[u32; 2]>,
    has_colors: bool,
}

impl ModelBuilder {
    fn convert_index(&self, value: f64) -> Result<u32, Diagnostic> {
        if !(0.0..self.vertex_count as f64).contains(&value) {
            reject!("the index {value} is not one of its {} vertices, counted from 0", self.vertex_count);
        }
        Ok(value as u32)
    }

    fn read_vertices(&mut self, element: &Element, reader: &mut ValueReader) -> Result<(), Diagnostic> {
        let Some(position) = find_properties(element, [&["x"], &["y"], &["z"]]) else {
            reject!("its vertices need the properties x, y and z")
        };
        let (normal, uv, color) = (
            find_properties(element, [&["nx"], &["ny"], &["nz"]]),
            find_properties(element, UV_NAMES),
            find_properties(element, COLOR_NAMES),
        );
        self.has_colors |= color.is_some();
        let mut row = Row::default();
        for _ in 0..element.count {
            row.read_row(element, reader)?;
            let [x, y, z] = position.map(|index| validate_number(row.values[index]));
            let position = DVec3::new(x?, y?, z?);
            if self.mesh.vertices.is_empty() {
                self.mesh.origin = choose_origin(position);
            }
            self.mesh.vertices.push(Vertex {
                position: (position - self.mesh.origin).as_vec3(),
                normal: normal.map_or_default(|indices| {
                    Vec3::from(indices.map(|index| row.values[index] as f32)).normalize_or_zero()
                }),
                uv: uv.map_or(Ok(Vec2::ZERO), |[u, v]| {
                    Ok::<_, Diagnostic>(Vec2::new(
                        validate_number(row.values[u])? as f32,
                        validate_number(row.values[v])? as f32,
                    ))
                })?,
                albedo: color.map_or(Vec3::ONE, |indices| row.get_color(element, indices)),
            });
        }
        Ok(())
    }

    fn read_faces(&mut self, element: &Element, reader: &mut ValueReader) -> Result<(), Diagnostic> {
        let Some(corners) = element.find_property(&["vertex_indices", "vertex_index"]) else {
            reject!("its faces need the list `vertex_indices`")
        };
        let (uvs, color) = (element.find_property(&["texcoord"]), find_properties(element, COLOR_NAMES));
        self.has_colors |= color.is_some();
        let (mut row, mut polygon) = (Row::default(), Vec::new());
        for _ in 0..element.count {
            row.read_row(element, reader)?;
            polygon.clear();
            for (corner, &value) in row.lists[corners].iter().enumerate() {
                let mut index = self.convert_index(value)?;
                if uvs.or(color.map(|_| 0)).is_some() {
                    let Some(&(mut vertex)) = self.mesh.vertices.get(index as usize) else {
                        reject!("its faces come before its vertices")
                    };
                    if let Some(&[u, v]) = uvs.and_then(|uvs| row.lists[uvs].as_chunks().0.get(corner)) {
                        vertex.uv = Vec2::new(validate_number(u)? as f32, validate_number(v)? as f32);
                    }
                    vertex.albedo = color.map_or(vertex.albedo, |indices| row.get_color(element, indices));
                    index = self.mesh.vertices.len() as u32;
                    self.mesh.vertices.push(vertex);
                }
                polygon.push(index);
            }
            let Mesh { vertices, triangles, .. } = &mut self.mesh;
            match polygon[..] {
                [a, b, c] => triangles.push([a, b, c]),
                [a, b] => self.edges.push([a, b]),
                _ if (4..=MAX_FACE_CORNERS).contains(&polygon.len()) => triangulate_polygon(
                    &polygon,
                    |index| vertices.get(index as usize).map_or_default(|vertex| vertex.position),
                    triangles,
                ),
                _ => reject!("a face needs from 3 to {MAX_FACE_CORNERS} corners, and this has {}", polygon.len()),
            }
            validate_mesh_size(vertices.len(), triangles.len())?;
        }
        Ok(())
    }

    fn read_element(&mut self, element: &Element, reader: &mut ValueReader) -> Result<(), Diagnostic> {
        match element.name.as_str() {
            _ if element.count == 0 => return Ok(()),
            "vertex" => return self.read_vertices(element, reader),
            "face" => return self.read_faces(element, reader),
            _ => {}
        }
        let ends = find_properties(element, [&["vertex1"], &["vertex2"]]).filter(|_| element.name == "edge");
        let mut row = Row::default();
        for _ in 0..element.count {
            row.read_row(element, reader)?;
            if let Some([start, end]) = ends {
                self.edges.push([self.convert_index(row.values[start])?, self.convert_index(row.values[end])?]);
            }
        }
        Ok(())
    }

    fn build_strands(&self) -> Result<Strands, Diagnostic> {
        let is_point_cloud = self.edges.is_empty() && self.mesh.triangles.is_empty();
        let dots = Vec::from_fn(if is_point_cloud { self.vertex_count } else { 0 }, |index| [index as u32; 2]);
        validate_point_count(2 * (dots.len() + self.edges.len()))?;
        let mut strands = Strands { origin: self.mesh.origin, has_colors: self.has_colors, ..Strands::default() };
        for edges in self.edges.chunk_by(|a, b| a[1] == b[0]).chain(dots.chunks(1)) {
            let vertices = [edges[0][0]]
                .into_iter()
                .chain(edges.iter().map(|edge| edge[1]))
                .map(|index| self.mesh.vertices[index as usize]);
            strands.points.extend(
                vertices.map(|vertex| ControlPoint {
                    color: vertex.albedo,
                    ..ControlPoint::from_position(vertex.position)
                }),
            );
            strands.end_strand(Basis::Linear, false);
        }
        Ok(strands)
    }
}

fn read_model(file: &ModelFile) -> Result<Model, Diagnostic> {
    let (header, mut reader) = read_header(file.bytes)?;
    let count_items =
        |name: &str| header.elements.iter().filter(|element| element.name == name).map(|element| element.count).sum();
    validate_mesh_size(count_items("vertex"), count_items("face"))?;
    let mut builder = ModelBuilder { vertex_count: count_items("vertex"), ..ModelBuilder::default() };
    let mut warnings = Vec::new();
    for element in &header.elements {
        builder
            .read_element(element, &mut reader)
            .map_err(|error| Diagnostic::from_message(format!("{}: {error}", reader.format_position())))?;
        if element.count > 0 && !["vertex", "face", "edge"].contains(&element.name.as_str()) {
            crate::diagnostic::push_unique(
                &mut warnings,
                Diagnostic::from_message(format!("the element `{}` is ignored", element.name.escape_debug())),
            );
        }
    }

    let load_texture =
        |name: &String| file.resolve_reference(name).and_then(|name| file.assets.load_texture(Some(&name), None));
    let texture =
        header.texture_names.first().and_then(|name| load_texture(name).map_err(|error| warnings.push(error)).ok());
    warnings.extend(
        (header.texture_names.len() > 1).then(|| Diagnostic::from_message("every face takes its first texture")),
    );
    let color = if builder.has_colors || texture.is_some() { Vec3::ONE } else { DEFAULT_COLOR };
    let material = Material { color, texture, ..Material::from_kind(MaterialKind::Lambert) };
    let triangles = 0..builder.mesh.triangles.len();
    Ok(Model {
        strands: builder.build_strands()?,
        default_style: if builder.edges.is_empty() { CurveStyle::Line } else { CurveStyle::Tube },
        mesh: if triangles.is_empty() { Mesh::default() } else { builder.mesh }.into(),
        submeshes: Vec::from_iter((!triangles.is_empty()).then_some(Submesh { triangles, material })),
        warnings,
        ..Model::default()
    })
}
