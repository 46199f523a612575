//! Named vertex attributes, from a scene's text or from a model file.

use super::topology::Connectivity;
use crate::conventions::{AttributeSemantic, Semantic};
use crate::diagnostic::{Diagnostic, reject};
use crate::formats::{AssetDirectory, Model};
use crate::geometry::{Bounds, Vertex};
use crate::scene::{AttributeColumn, AttributeTable};
use crate::shading::{Srgb, Submesh};
use glam::{DVec3, Vec3};
use image::RgbaImage;
use std::rc::Rc;

/// The input of a plain object.
pub(crate) struct VertexTable {
    /// Those of the scene come first.
    pub(crate) columns: Vec<AttributeColumn>,
    pub(crate) vertex_count: usize,
    pub(super) connectivity: Connectivity,
    /// Positions are relative to this.
    pub(super) origin: DVec3,
    pub(super) bounds: Bounds,
    /// The first texture of a mesh's materials.
    pub(crate) texture: Option<Rc<RgbaImage>>,
}

/// The settings that a [`VertexTable`] depends on.
#[derive(Clone, PartialEq)]
pub(crate) struct VertexTableKey {
    pub(crate) attributes: AttributeTable,
    pub(crate) indices: Option<Vec<u32>>,
    pub(crate) file: Option<String>,
    pub(crate) count: Option<u32>,
    /// These replace the file's materials.
    pub(crate) color: Option<Srgb>,
    pub(crate) texture: Option<String>,
}

pub(super) fn create_column<const N: usize>(
    semantic: AttributeSemantic,
    rows: impl Iterator<Item = [f32; N]>,
) -> AttributeColumn {
    AttributeColumn { name: semantic.to_string(), component_count: N, values: rows.flatten().collect() }
}

impl VertexTable {
    pub(super) fn new(columns: Vec<AttributeColumn>, connectivity: Connectivity) -> Self {
        let vertex_count = columns.iter().find_map(AttributeColumn::count_vertices).unwrap_or(0);
        let mut table =
            Self { columns, vertex_count, connectivity, origin: DVec3::ZERO, bounds: Bounds::EMPTY, texture: None };
        table.bounds = Bounds::from_points(table.iter_positions().map(Vec3::as_dvec3));
        table
    }

    /// An error has no location, unless it is in the file.
    pub(crate) fn load_table(key: &VertexTableKey, assets: &AssetDirectory) -> Result<Self, Diagnostic> {
        let Some(file) = &key.file else {
            let mut table = Self::new(key.attributes.0.to_vec(), Connectivity::Sequence(key.indices.clone()));
            table.vertex_count = key.count.map_or(table.vertex_count, |count| count as usize);
            return Ok(table);
        };
        let model = assets.load_model_with_columns(file.as_ref())?;
        let mut table = if model.mesh.triangles.is_empty() {
            Self::from_strands(&model)
        } else {
            Self::from_mesh(&model, key.color)
        };
        if let Some(name) = &key.texture {
            table.texture = Some(assets.load_image(name.as_ref())?.pixels.to_rgba8().into());
        }
        if let Some(column) = key
            .attributes
            .0
            .iter()
            .find(|column| column.count_vertices().is_some_and(|count| count != table.vertex_count))
        {
            reject!(
                "`{}` must have one number, or a value for each of the {} vertices of {file}",
                column.name,
                table.vertex_count
            );
        }
        table.columns.splice(..0, key.attributes.0.iter().cloned());
        Ok(table)
    }

    pub(crate) fn find_column(&self, semantic: AttributeSemantic) -> Option<usize> {
        self.columns.iter().position(|column| AttributeSemantic::from_name(&column.name, None) == Some(semantic))
    }

    pub(super) fn iter_positions(&self) -> impl Iterator<Item = Vec3> {
        let column = self
            .find_column(AttributeSemantic::Position)
            .map(|index| &self.columns[index])
            .filter(|column| column.component_count > 0);
        let rows = column.into_iter().flat_map(|column| column.values.chunks(column.component_count));
        rows.map(|row| Vec3::from(std::array::from_fn(|axis| row.get(axis).copied().unwrap_or(0.0))))
    }

    fn from_strands(Model { strands, columns: extra_columns, .. }: &Model) -> Self {
        let points = || strands.points.iter();
        let mut columns =
            vec![create_column(AttributeSemantic::Position, points().map(|point| point.position.to_array()))];
        if strands.has_colors {
            columns.push(create_column(
                AttributeSemantic::Color,
                points().map(|point| Srgb::encode_channels(point.color).to_array()),
            ));
        }
        if strands.has_widths {
            columns.push(create_column(AttributeSemantic::Size, points().map(|point| [point.width])));
        }
        // Consecutive columns such as nx, ny and nz are also one vector.
        let mut rest = &extra_columns[..];
        while let [(name, _), ..] = rest {
            let name = name.to_lowercase();
            let (stem, letters) = if name == "u" { ("", "uv") } else { (name.trim_suffix("x"), "xyzw") };
            let is_component =
                |((other, _), letter): &(&(String, _), char)| other.to_lowercase() == format!("{stem}{letter}");
            let (group, later) =
                rest.split_at(rest.iter().zip(letters.chars()).take_while(is_component).count().max(1));
            if group.len() > 1 {
                let values = (0..strands.points.len())
                    .flat_map(|index| group.iter().map(move |(_, values)| values[index]))
                    .collect();
                let name = if stem.is_empty() {
                    letters
                } else {
                    stem.trim_end_matches(|character: char| !character.is_alphanumeric())
                };
                columns.push(AttributeColumn { name: name.into(), component_count: group.len(), values });
            } else {
                columns.push(AttributeColumn {
                    name: group[0].0.clone(),
                    component_count: 1,
                    values: group[0].1.clone(),
                });
            }
            rest = later;
        }
        let strips = strands
            .strands
            .iter()
            .map(|strand| (strand.points.start as u32..strand.points.end as u32, strand.is_closed));
        Self { origin: strands.origin, ..Self::new(columns, Connectivity::Strips(strips.collect())) }
    }

    /// `color` replaces the colours of the materials.
    fn from_mesh(Model { mesh, submeshes, .. }: &Model, color: Option<Srgb>) -> Self {
        let mut vertices = mesh.vertices.clone();
        let mut triangles = mesh.triangles.clone();
        let mut is_used = vec![false; vertices.len()];
        for Submesh { triangles: range, material } in submeshes {
            let color = color.map_or(material.color, Srgb::to_linear);
            for triangle in range.clone() {
                let face_normal = mesh.compute_area_vector(triangle).normalize_or(Vec3::Y);
                for index in &mut triangles[triangle] {
                    let original = mesh.vertices[*index as usize];
                    let normal = if original.normal == Vec3::ZERO { face_normal } else { original.normal };
                    let vertex = Vertex { normal, albedo: original.albedo * color, ..original };
                    // A vertex that faces with different normals or materials share is split.
                    if !std::mem::replace(&mut is_used[*index as usize], true) {
                        vertices[*index as usize] = vertex;
                    } else if vertices[*index as usize] != vertex {
                        *index = vertices.len() as u32;
                        vertices.push(vertex);
                    }
                }
            }
        }
        let columns = vec![
            create_column(AttributeSemantic::Position, vertices.iter().map(|vertex| vertex.position.to_array())),
            create_column(AttributeSemantic::Normal, vertices.iter().map(|vertex| vertex.normal.to_array())),
            create_column(AttributeSemantic::Uv, vertices.iter().map(|vertex| vertex.uv.to_array())),
            create_column(
                AttributeSemantic::Color,
                vertices.iter().map(|vertex| Srgb::encode_channels(vertex.albedo).to_array()),
            ),
        ];
        let texture = submeshes
            .iter()
            .find_map(|submesh| submesh.material.texture.as_ref())
            .map(|texture| texture.image.clone().into());
        Self { origin: mesh.origin, texture, ..Self::new(columns, Connectivity::Triangles(triangles)) }
    }
}
