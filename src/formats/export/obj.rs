//! OBJ with a colour after each position, as Blender and MeshLab read it. Materials go to an MTL file beside it.

use super::mesh::{Corner, MeshEncoder, SidecarFile, VertexExtras, quantize_values};
use super::mtl::{build_material_files, choose_library_stem};
use super::shards::ShardedWelder;
use crate::geometry::{Vertex, VertexWelder};
use crate::shading::{Material, Srgb};
use core::fmt::NumBuffer;
use glam::DVec3;
use std::io::{self, Write};
use std::path::Path;

/// Beyond this distance from the origin, in metres, an f32 has too few digits for a blade's width.
const MAX_F32_ORIGIN: f64 = 100.0;
const COLOR_SCALE: f32 = 1e3;
const UV_SCALE: f32 = 1e5;
const NORMAL_SCALE: f32 = 1e3;

#[derive(Default)]
pub(crate) struct ObjEncoder {
    /// Keyed by position and colour, which share a statement.
    positions: ShardedWelder<([u32; 3], [i32; 3])>,
    uvs: VertexWelder<[i32; 2]>,
    normals: VertexWelder<[i32; 3]>,
    /// The name of the MTL file, without its extension.
    stem: String,
    materials: Vec<(String, Material)>,
    pending_text: Vec<u8>,
}

/// Appends `prefix`, then each number after a space. `std::fmt` would take most of the export's time.
pub(super) fn append_numbers(text: &mut Vec<u8>, prefix: &str, numbers: impl IntoIterator<Item = impl zmij::Float>) {
    text.extend(prefix.as_bytes());
    for number in numbers {
        text.push(b' ');
        text.extend(zmij::Buffer::new().format_finite(number).as_bytes());
    }
}

fn append_quantized_line<const N: usize>(text: &mut Vec<u8>, prefix: &str, values: [i32; N], scale: f32) {
    append_numbers(text, prefix, values.map(|value| value as f32 / scale));
    text.push(b'\n');
}

pub(super) fn append_index(text: &mut Vec<u8>, separator: u8, index: u32) {
    text.push(separator);
    text.extend((index + 1).format_into(&mut NumBuffer::new()).as_bytes());
}

/// Replaces the characters that would end a name or start another statement.
fn sanitize_name(name: &str) -> String {
    name.replace(|c: char| c.is_control() || c.is_whitespace() || "#\\\"".contains(c), "_")
}

impl ObjEncoder {
    pub(crate) fn new(path: &Path) -> Self {
        let stem = sanitize_name(&path.file_stem().unwrap_or_default().to_string_lossy());
        // A leading hyphen would start a texture option.
        let stem = if stem.starts_with('-') { format!("_{stem}") } else { stem };
        let stem = choose_library_stem(path, &stem);
        Self { pending_text: format!("mtllib {stem}.mtl\n").into(), stem, ..Self::default() }
    }

    /// Returns the vertex's position index, and appends a `v` statement if the position is new.
    fn weld_position(&mut self, origin: DVec3, Corner { vertex, shard_index, .. }: &Corner) -> u32 {
        let text = &mut self.pending_text;
        // The square root makes the steps roughly perceptual, and is faster than the sRGB curve.
        let color_key = quantize_values(vertex.albedo.saturate().map(f32::sqrt).to_array(), 255.0);
        self.positions.get_or_insert_index(*shard_index, (bytemuck::cast(vertex.position), color_key), || {
            let position = origin + vertex.position.as_dvec3();
            if origin.abs().max_element() < MAX_F32_ORIGIN {
                append_numbers(text, "v", position.as_vec3().to_array());
            } else {
                append_numbers(text, "v", position.to_array());
            }
            let color = Srgb::from_linear(vertex.albedo).to_encoded();
            append_quantized_line(text, "", quantize_values(color.to_array(), COLOR_SCALE), COLOR_SCALE);
        })
    }

    /// Returns the vertex's UV and normal indices, and appends a statement for each that is new.
    fn weld_attributes(&mut self, vertex: &Vertex) -> [u32; 2] {
        let text = &mut self.pending_text;
        let uv = quantize_values(vertex.uv.to_array(), UV_SCALE);
        let normal = quantize_values(vertex.normal.to_array(), NORMAL_SCALE);
        [
            self.uvs.get_or_insert_index(uv, || append_quantized_line(text, "vt", uv, UV_SCALE)),
            self.normals.get_or_insert_index(normal, || append_quantized_line(text, "vn", normal, NORMAL_SCALE)),
        ]
    }
}

impl MeshEncoder for ObjEncoder {
    fn begin_object(&mut self, name: &str, material: &Material) {
        let name = sanitize_name(name);
        self.pending_text.extend(format!("o {name}\nusemtl {name}\n").bytes());
        self.materials.push((name, material.clone()));
        // A welder remembers two batches. Ending both keeps objects from sharing vertices.
        self.end_batch();
        self.end_batch();
    }

    fn write_primitive(
        &mut self,
        origin: DVec3,
        corners: &[Corner],
        _: &VertexExtras,
        bytes: &mut Vec<u8>,
    ) -> io::Result<()> {
        let is_face = corners.len() == 3;
        let mut indices = [(0, None); 3];
        for (corner, indices) in corners.iter().zip(&mut indices) {
            *indices = (self.weld_position(origin, corner), is_face.then(|| self.weld_attributes(&corner.vertex)));
        }
        let text = &mut self.pending_text;
        text.push(match corners.len() {
            1 => b'p',
            2 => b'l',
            _ => b'f',
        });
        for &(position_index, attribute_indices) in &indices[..corners.len()] {
            append_index(text, b' ', position_index);
            for index in attribute_indices.into_iter().flatten() {
                append_index(text, b'/', index);
            }
        }
        text.push(b'\n');
        bytes.append(text);
        Ok(())
    }

    fn end_batch(&mut self) {
        self.positions.end_batch();
        self.uvs.end_batch();
        self.normals.end_batch();
    }

    fn free_shard(&mut self, shard_index: usize) {
        self.positions.free_shard(shard_index);
    }

    fn write_trailer(&mut self, _: &mut dyn Write) -> io::Result<Vec<SidecarFile>> {
        build_material_files(&self.stem, &self.materials)
    }
}
