//! Binary PLY. It has no materials, so each vertex gets its material's colour and texel.

use super::mesh::{Corner, MeshEncoder, SidecarFile, VertexExtras, WeldKey};
use super::shards::ShardedWelder;
use super::spool::Spool;
use crate::shading::{Material, Srgb};
use glam::{DVec3, Vec3};
use std::io::{self, Write};

const FACE_BYTES: u64 = 13;
const EDGE_BYTES: u64 = 8;

#[derive(Default)]
pub(super) struct PlyEncoder {
    material: Option<Material>,
    welder: ShardedWelder<WeldKey>,
    vertex_count: u32,
    /// That of the latest object's first vertex.
    first_index: u32,
    vertices: Spool,
    faces: Spool,
    edges: Spool,
}

impl MeshEncoder for PlyEncoder {
    fn begin_object(&mut self, _: &str, material: &Material) {
        (self.material, self.welder, self.first_index) =
            (Some(material.clone()), ShardedWelder::default(), self.vertex_count);
    }

    fn write_primitive(
        &mut self,
        origin: DVec3,
        corners: &[Corner],
        _: &VertexExtras,
        _: &mut Vec<u8>,
    ) -> io::Result<()> {
        let material = self.material.as_ref().expect("`begin_object` precedes the first primitive");
        let mut indices = [[0; 4]; 3];
        for (Corner { vertex, shard_index, .. }, index_bytes) in corners.iter().zip(&mut indices) {
            let index = self.first_index + self.welder.get_or_insert_index(*shard_index, WeldKey::new(vertex), || {});
            *index_bytes = index.to_le_bytes();
            if index == self.vertex_count {
                self.vertex_count += 1;
                let position = (origin + vertex.position.as_dvec3()).as_vec3();
                let texel = material
                    .texture
                    .as_ref()
                    .map_or(Vec3::ONE, |texture| texture.sample_bilinear(vertex.uv).truncate());
                for floats in [&position.to_array()[..], &vertex.normal.to_array(), &vertex.uv.to_array()] {
                    self.vertices.append_bytes(bytemuck::cast_slice(floats))?;
                }
                self.vertices.append_bytes(&Srgb::from_linear(vertex.albedo * material.color * texel).0)?;
            }
        }
        match corners.len() {
            3 => self.faces.append_bytes(&[3]).and_then(|()| self.faces.append_bytes(indices.as_flattened())),
            count => self.edges.append_bytes([indices[0], indices[count - 1]].as_flattened()),
        }
    }

    fn end_batch(&mut self) {
        self.welder.end_batch();
    }

    fn free_shard(&mut self, shard_index: usize) {
        self.welder.free_shard(shard_index);
    }

    fn write_trailer(&mut self, writer: &mut dyn Write) -> io::Result<Vec<SidecarFile>> {
        writeln!(
            writer,
            "ply\nformat binary_little_endian 1.0\ncomment Exported by Sward\nelement vertex {}",
            self.vertex_count
        )?;
        for (type_name, names) in [("float", "x y z nx ny nz s t"), ("uchar", "red green blue")] {
            names.split(' ').try_for_each(|name| writeln!(writer, "property {type_name} {name}"))?;
        }
        writeln!(
            writer,
            "element face {}\nproperty list uchar uint vertex_indices",
            self.faces.byte_count / FACE_BYTES
        )?;
        if self.edges.byte_count > 0 {
            writeln!(
                writer,
                "element edge {}\nproperty int vertex1\nproperty int vertex2",
                self.edges.byte_count / EDGE_BYTES
            )?;
        }
        writeln!(writer, "end_header")?;
        [&mut self.vertices, &mut self.faces, &mut self.edges]
            .into_iter()
            .try_for_each(|spool| spool.copy_to(writer))?;
        Ok(Vec::new())
    }
}
