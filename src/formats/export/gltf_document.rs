//! Builds the JSON of a `.glb`, and the data that follows its geometry: images, instances and an animation.

use super::glb::{GeometrySpools, GlbObject, WindAttributes};
use super::image::encode_png;
use super::spool::Spool;
use crate::geometry::Vertex;
use crate::shading::{ColorTexture, Material, MaterialKind, TextureSampler};
use glam::Vec3;
use serde_json::{Value, json};
use std::io;
use std::mem::offset_of;
use std::sync::Arc;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// By the number of components, less one.
const ELEMENT_TYPES: [&str; 4] = ["SCALAR", "VEC2", "VEC3", "VEC4"];

/// A buffer view, and the offset in it of the next object's data.
#[derive(Clone, Copy)]
struct ViewCursor {
    view: usize,
    offset: u64,
}

pub(super) struct DocumentBuilder {
    pub(super) json: Value,
    pub(super) binary_length: u64,
    /// They follow the spools in the binary chunk.
    pub(super) trailing_bytes: Vec<u8>,
    textures: Vec<Arc<ColorTexture>>,
}

impl DocumentBuilder {
    pub(super) fn from_objects(objects: &[GlbObject], spools: &GeometrySpools, frame_rate: f64) -> io::Result<Self> {
        let json = json!({ "asset": { "version": "2.0", "generator": "Sward" }, "scene": 0, "scenes": [{ "nodes": Vec::from_iter(0..objects.len()) }] });
        let mut builder = Self { json, binary_length: 0, trailing_bytes: Vec::new(), textures: Vec::new() };
        let mut vertices = builder.add_spool(&spools.vertices, Some(size_of::<Vertex>()));
        let mut indices = builder.add_spool(&spools.indices, None);
        let mut wind_attributes = builder.add_spool(&spools.wind_attributes, Some(size_of::<WindAttributes>()));
        let mut targets =
            Vec::from_iter(spools.morph_targets.iter().map(|spool| builder.add_spool(spool, Some(size_of::<Vec3>()))));
        for object in objects {
            let count = u64::from(object.vertex_count);
            let mut attributes = json!({
                "POSITION": builder.add_positions(vertices, count, object.bounds[0]),
                "NORMAL": builder.add_accessor(vertices, offset_of!(Vertex, normal), count, 3, FLOAT),
                "TEXCOORD_0": builder.add_accessor(vertices, offset_of!(Vertex, uv), count, 2, FLOAT),
                "COLOR_0": builder.add_accessor(vertices, offset_of!(Vertex, albedo), count, 3, FLOAT),
            });
            vertices.offset += count * size_of::<Vertex>() as u64;
            if object.has_wind_attributes {
                for set in 0..3 {
                    attributes[format!("TEXCOORD_{}", set + 1)] =
                        builder.add_accessor(wind_attributes, set * size_of::<[f32; 2]>(), count, 2, FLOAT).into();
                }
                wind_attributes.offset += count * size_of::<WindAttributes>() as u64;
            }
            let mut primitive = json!({
                "attributes": attributes,
                "indices": builder.add_accessor(indices, 0, object.index_count, 1, UNSIGNED_INT),
                "material": builder.add_material(&object.name, &object.material)?,
                "mode": ([0, 1, 4][object.vertices_per_primitive - 1]),
            });
            indices.offset += object.index_count * size_of::<u32>() as u64;
            for (target, &bounds) in targets.iter_mut().zip(&object.bounds[1..]) {
                push_item(
                    &mut primitive["targets"],
                    json!({ "POSITION": builder.add_positions(*target, count, bounds) }),
                );
                target.offset += count * size_of::<Vec3>() as u64;
            }
            let mesh = builder.add_item("meshes", json!({ "name": object.name, "primitives": [primitive] }));
            builder.add_node(object, mesh);
        }
        if !targets.is_empty() {
            builder.add_animation(objects, targets.len(), frame_rate);
        }
        builder.json["buffers"] = json!([{ "byteLength": builder.binary_length }]);
        Ok(builder)
    }

    fn add_item(&mut self, list: &str, item: Value) -> usize {
        push_item(&mut self.json[list], item)
    }

    fn declare_extension(&mut self, list: &str, name: &str) {
        if !self.json[list].as_array().is_some_and(|names| names.iter().any(|other| other == name)) {
            self.add_item(list, name.into());
        }
    }

    fn add_view(&mut self, byte_count: u64) -> ViewCursor {
        let view = self.add_item(
            "bufferViews",
            json!({ "buffer": 0, "byteOffset": self.binary_length, "byteLength": byte_count }),
        );
        self.binary_length += byte_count.next_multiple_of(4);
        ViewCursor { view, offset: 0 }
    }

    /// Without a `stride`, it holds indices. An empty spool gets no view, because no accessor uses it.
    fn add_spool(&mut self, spool: &Spool, stride: Option<usize>) -> ViewCursor {
        if spool.byte_count == 0 {
            return ViewCursor { view: 0, offset: 0 };
        }
        let cursor = self.add_view(spool.byte_count);
        let view = &mut self.json["bufferViews"][cursor.view];
        view["target"] = stride.map_or(ELEMENT_ARRAY_BUFFER, |_| ARRAY_BUFFER).into();
        stride.into_iter().for_each(|stride| view["byteStride"] = stride.into());
        cursor
    }

    fn add_bytes(&mut self, bytes: &[u8]) -> ViewCursor {
        self.trailing_bytes.extend(bytes);
        self.trailing_bytes.resize(self.trailing_bytes.len().next_multiple_of(4), 0);
        self.add_view(bytes.len() as u64)
    }

    fn add_accessor(
        &mut self,
        cursor: ViewCursor,
        field_offset: usize,
        count: u64,
        component_count: usize,
        component_type: u32,
    ) -> usize {
        let (offset, element_type) = (cursor.offset + field_offset as u64, ELEMENT_TYPES[component_count - 1]);
        self.add_item("accessors", json!({ "bufferView": cursor.view, "byteOffset": offset, "count": count, "type": element_type, "componentType": component_type }))
    }

    fn set_bounds(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        self.json["accessors"][accessor]["min"] = min.into();
        self.json["accessors"][accessor]["max"] = max.into();
    }

    fn add_positions(&mut self, cursor: ViewCursor, count: u64, [min, max]: [Vec3; 2]) -> usize {
        let accessor = self.add_accessor(cursor, 0, count, 3, FLOAT);
        self.set_bounds(accessor, min.as_ref(), max.as_ref());
        accessor
    }

    fn add_floats<const N: usize>(&mut self, elements: impl Iterator<Item = [f32; N]>) -> usize {
        let elements = Vec::from_iter(elements);
        let cursor = self.add_bytes(bytemuck::cast_slice(elements.as_flattened()));
        self.add_accessor(cursor, 0, elements.len() as u64, N, FLOAT)
    }

    fn add_node(&mut self, object: &GlbObject, mesh: usize) {
        let translation = object.translation.unwrap_or_default();
        let mut node = json!({ "name": object.name, "mesh": mesh, "translation": translation.to_array() });
        if !object.instances.is_empty() {
            let instances = || object.instances.iter();
            node["extensions"][INSTANCING]["attributes"] = json!({
                "TRANSLATION": self.add_floats(instances().map(|instance| (instance.translation - translation).as_vec3().to_array())),
                "ROTATION": self.add_floats(instances().map(|instance| instance.rotation.to_array())),
                "SCALE": self.add_floats(instances().map(|instance| [instance.scale; 3])),
            });
            self.declare_extension("extensionsUsed", INSTANCING);
            self.declare_extension("extensionsRequired", INSTANCING);
        }
        self.add_item("nodes", node);
    }

    /// Each key gives one target its full weight. The last repeats the first, so that the animation loops.
    fn add_animation(&mut self, objects: &[GlbObject], target_count: usize, frame_rate: f64) {
        let get_seconds = |key: usize| (key as f64 / frame_rate) as f32;
        let input = self.add_floats((0..=target_count).map(|key| [get_seconds(key)]));
        self.set_bounds(input, &[0.0], &[get_seconds(target_count)]);
        let output = self.add_floats(
            (0..=target_count)
                .flat_map(|key| (0..target_count).map(move |target| [f32::from(target == key % target_count)])),
        );
        let nodes = (0..objects.len()).filter(|&node| objects[node].bounds.len() > 1);
        let channels =
            Vec::from_iter(nodes.map(|node| json!({ "sampler": 0, "target": { "node": node, "path": "weights" } })));
        self.add_item(
            "animations",
            json!({ "name": "wind", "samplers": [{ "input": input, "output": output }], "channels": channels }),
        );
    }

    fn add_material(&mut self, name: &str, material: &Material) -> io::Result<usize> {
        let emissive_strength = material.emission.max_element().max(1.0);
        let mut json = json!({
            "name": name,
            "pbrMetallicRoughness": {
                "baseColorFactor": material.color.extend(material.opacity).to_array(),
                "metallicFactor": f32::from(material.kind == MaterialKind::Mirror),
                "roughnessFactor": if material.kind == MaterialKind::Lambert { 1.0 } else { material.roughness },
            },
            "emissiveFactor": (material.emission / emissive_strength).to_array(),
            "alphaMode": if material.opacity < 1.0 { "BLEND" } else if material.has_cutout() { "MASK" } else { "OPAQUE" },
            "doubleSided": !material.is_single_sided,
        });
        if let Some(texture) = &material.texture {
            json["pbrMetallicRoughness"]["baseColorTexture"]["index"] = self.add_texture(texture)?.into();
        }
        if let Some(texture) = &material.emission_texture {
            json["emissiveTexture"]["index"] = self.add_texture(texture)?.into();
        }
        let is_glass = material.kind == MaterialKind::Glass;
        for (is_used, name, extension) in [
            (material.kind == MaterialKind::Unlit, "KHR_materials_unlit", json!({})),
            (is_glass, "KHR_materials_transmission", json!({ "transmissionFactor": 1.0 })),
            (is_glass, "KHR_materials_ior", json!({ "ior": material.ior })),
            (
                emissive_strength > 1.0,
                "KHR_materials_emissive_strength",
                json!({ "emissiveStrength": emissive_strength }),
            ),
        ] {
            if is_used {
                json["extensions"][name] = extension;
                self.declare_extension("extensionsUsed", name);
            }
        }
        Ok(self.add_item("materials", json))
    }

    /// Each distinct texture is embedded once.
    fn add_texture(&mut self, texture: &Arc<ColorTexture>) -> io::Result<usize> {
        if let Some(index) = self.textures.iter().position(|other| Arc::ptr_eq(other, texture)) {
            return Ok(index);
        }
        self.textures.push(texture.clone());
        let mut bytes = Vec::new();
        encode_png(&texture.image, &mut bytes)?;
        let view = self.add_bytes(&bytes).view;
        let source = self.add_item("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        let TextureSampler { wrap_modes: [s, t], is_nearest } = texture.sampler;
        let sampler = self.add_item(
            "samplers",
            json!({ "wrapS": s as u32, "wrapT": t as u32, "magFilter": if is_nearest { NEAREST } else { LINEAR } }),
        );
        Ok(self.add_item("textures", json!({ "source": source, "sampler": sampler })))
    }
}

/// Appends to `list`, which is created if it is null. Returns the item's index.
fn push_item(list: &mut Value, item: Value) -> usize {
    let mut items = if let Value::Array(items) = list.take() { items } else { Vec::new() };
    items.push(item);
    let index = items.len() - 1;
    *list = Value::Array(items);
    index
}
