//! Binary glTF 2.0. The JSON chunk precedes the binary chunk, so the geometry is spooled to temporary files.

use super::gltf_document::DocumentBuilder;
use super::mesh::{Corner, InstanceTransform, MeshEncoder, SidecarFile, VertexExtras, WeldKey};
use super::shards::ShardedWelder;
use super::spool::Spool;
use crate::geometry::{Vertex, hash_u64};
use crate::shading::Material;
use glam::{DVec3, Vec2, Vec3};
use std::io::{self, Write};

/// A node's translation is a multiple of this, in metres, so that distant vertices keep their f32 precision.
const TRANSLATION_STEP: f64 = 1024.0;
/// The GLB header and the two chunk headers.
const HEADER_BYTES: u64 = 28;

/// `TEXCOORD_1` to `TEXCOORD_3`: the root's x and z; its y and the fraction of the length; stiffness and a random value.
pub(super) type WindAttributes = [[f32; 2]; 3];

pub(super) struct GlbObject {
    pub(super) name: String,
    pub(super) material: Material,
    pub(super) translation: Option<DVec3>,
    pub(super) vertices_per_primitive: usize,
    pub(super) vertex_count: u32,
    pub(super) index_count: u64,
    /// The minimum and maximum of the positions, and then of each morph target's offsets.
    pub(super) bounds: Vec<[Vec3; 2]>,
    pub(super) has_wind_attributes: bool,
    pub(super) instances: Vec<InstanceTransform>,
}

/// The geometry of all objects, in the order that the binary chunk has it.
#[derive(Default)]
pub(super) struct GeometrySpools {
    pub(super) vertices: Spool,
    pub(super) indices: Spool,
    pub(super) wind_attributes: Spool,
    pub(super) morph_targets: Vec<Spool>,
}

#[derive(Default)]
pub(crate) struct GlbEncoder {
    objects: Vec<GlbObject>,
    welder: ShardedWelder<WeldKey>,
    spools: GeometrySpools,
    frame_rate: f64,
}

impl GlbObject {
    /// `offset` moves the batch's positions to the object's space.
    fn write_vertex(
        &mut self,
        &Corner { vertex, source_index, .. }: &Corner,
        offset: Vec3,
        extras: &VertexExtras,
        spools: &mut GeometrySpools,
    ) -> io::Result<()> {
        let position = vertex.position + offset;
        spools.vertices.append_bytes(bytemuck::bytes_of(&Vertex {
            position,
            uv: Vec2::new(vertex.uv.x, 1.0 - vertex.uv.y),
            albedo: vertex.albedo.saturate(),
            ..vertex
        }))?;
        self.vertex_count += 1;
        if let Some((parameters, roots)) = extras.plants {
            let root = Some(roots[source_index as usize]).filter(|root| root.is_finite()).unwrap_or(vertex.position);
            let Vec3 { x, y, z } = root + offset;
            let random = (hash_u64(u64::from(x.to_bits()) << 32 | u64::from(z.to_bits() ^ y.to_bits().rotate_left(16)))
                >> 40) as f32
                / (1 << 24) as f32;
            let attributes: WindAttributes =
                [[x, z], [y, parameters.get_length_fraction(&vertex, root)], [parameters.stiffness, random]];
            spools.wind_attributes.append_bytes(bytemuck::bytes_of(&attributes))?;
        }
        for (index, [min, max]) in self.bounds.iter_mut().enumerate() {
            let mut value = position;
            if let Some(target) = index.checked_sub(1) {
                value = Some(extras.morph_offsets[target][source_index as usize])
                    .filter(|offset| offset.is_finite())
                    .unwrap_or_default();
                spools.morph_targets[target].append_bytes(bytemuck::bytes_of(&value))?;
            }
            (*min, *max) = (min.min(value), max.max(value));
        }
        Ok(())
    }
}

impl MeshEncoder for GlbEncoder {
    fn begin_object(&mut self, name: &str, material: &Material) {
        self.objects.push(GlbObject {
            name: name.into(),
            material: material.clone(),
            translation: None,
            vertices_per_primitive: 3,
            vertex_count: 0,
            index_count: 0,
            bounds: Vec::new(),
            has_wind_attributes: false,
            instances: Vec::new(),
        });
        self.welder = ShardedWelder::default();
    }

    fn write_primitive(
        &mut self,
        origin: DVec3,
        corners: &[Corner],
        extras: &VertexExtras,
        _: &mut Vec<u8>,
    ) -> io::Result<()> {
        let object = self.objects.last_mut().expect("`begin_object` precedes the first primitive");
        if object.index_count == 0 {
            let target_count = extras.morph_offsets.len();
            (object.vertices_per_primitive, object.has_wind_attributes) = (corners.len(), extras.plants.is_some());
            object.bounds = vec![[Vec3::MAX, Vec3::MIN]; 1 + target_count];
            self.spools.morph_targets.resize_with(target_count.max(self.spools.morph_targets.len()), Spool::default);
            self.frame_rate = self.frame_rate.max(extras.frame_rate);
        }
        let translation = *object.translation.get_or_insert((origin / TRANSLATION_STEP).round() * TRANSLATION_STEP);
        for corner in corners {
            let index = self.welder.get_or_insert_index(corner.shard_index, WeldKey::new(&corner.vertex), || {});
            if index == object.vertex_count {
                object.write_vertex(corner, (origin - translation).as_vec3(), extras, &mut self.spools)?;
            }
            self.spools.indices.append_bytes(&index.to_le_bytes())?;
        }
        object.index_count += corners.len() as u64;
        Ok(())
    }

    fn set_instances(&mut self, instances: Vec<InstanceTransform>) {
        if let Some(object) = self.objects.last_mut() {
            object.translation =
                instances.first().map(|first| (first.translation / TRANSLATION_STEP).round() * TRANSLATION_STEP);
            object.instances = instances;
        }
    }

    fn end_batch(&mut self) {
        self.welder.end_batch();
    }

    fn free_shard(&mut self, shard_index: usize) {
        self.welder.free_shard(shard_index);
    }

    fn write_trailer(&mut self, writer: &mut dyn Write) -> io::Result<Vec<SidecarFile>> {
        self.objects.retain(|object| object.index_count > 0);
        let document = DocumentBuilder::from_objects(&self.objects, &self.spools, self.frame_rate)?;
        let mut json = serde_json::to_vec(&document.json)?;
        json.resize(json.len().next_multiple_of(4), b' ');
        let binary_length = document.binary_length;
        let Ok(file_length) = u32::try_from(HEADER_BYTES + json.len() as u64 + binary_length) else {
            return Err(io::Error::other("a .glb holds at most 4 GiB; export less, or an .obj"));
        };
        let json_length = json.len() as u32;
        let header = [*b"glTF", 2u32.to_le_bytes(), file_length.to_le_bytes(), json_length.to_le_bytes(), *b"JSON"];
        for bytes in [header.as_flattened(), &json, &(binary_length as u32).to_le_bytes(), b"BIN\0"] {
            writer.write_all(bytes)?;
        }
        let GeometrySpools { vertices, indices, wind_attributes, morph_targets } = &mut self.spools;
        [vertices, indices, wind_attributes]
            .into_iter()
            .chain(morph_targets)
            .try_for_each(|spool| spool.copy_to(writer))?;
        writer.write_all(&document.trailing_bytes)?;
        Ok(Vec::new())
    }
}
