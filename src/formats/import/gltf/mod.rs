//! glTF 2.0, as `.glb` or `.gltf`. The default scene becomes one mesh and one set of strands, in world space.
//!
//! The `gltf` crate parses the container and the JSON. Its validation and its readers panic on some invalid files, so
//! every index and offset is checked here instead.

mod accessors;
mod materials;
mod nodes;
mod primitives;

use super::binary::peek_u32;
use super::model::{Model, choose_origin, validate_mesh_size, validate_point_count};
use super::{Importer, ModelFile};
use crate::diagnostic::{Diagnostic, push_unique, reject};
use crate::geometry::{CurveStyle, Mesh};
use crate::io::decode_text;
use crate::shading::Submesh;
use accessors::Document;
use glam::{DMat4, Vec3};
use gltf::json::mesh::Mode;
use materials::MaterialConverter;
use primitives::PrimitiveReader;
use serde_json::Value;
use std::borrow::Cow;

pub(super) const IMPORTER: Importer =
    Importer { extensions: &["glb", "gltf"], check_header: None, read_model, empty_hint: " in its default scene" };

const SUPPORTED_EXTENSIONS: [&str; 7] = [
    "EXT_mesh_gpu_instancing",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];
/// The colour of a primitive that has neither a material nor vertex colours.
const DEFAULT_COLOR: Vec3 = Vec3::splat(0.6);

type Chunk<'a> = Cow<'a, [u8]>;

/// Returns the JSON and the binary chunk.
fn split_container(bytes: &[u8]) -> Result<(Chunk<'_>, Option<Chunk<'_>>), Diagnostic> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.into(), None));
    }
    let length = peek_u32(bytes, 8) as usize;
    if !(12..=bytes.len()).contains(&length) {
        reject!("byte 8: the header gives a length of {length} bytes, and it has {}; is it truncated?", bytes.len());
    }
    let glb = gltf::Glb::from_slice(&bytes[..length])
        .map_err(|error| Diagnostic::from_message(format!("it is not a valid .glb: {error}")))?;
    Ok((glb.json, glb.bin))
}

/// Also warns of each part of the file that has no effect.
fn parse_json(bytes: &[u8], warnings: &mut Vec<Diagnostic>) -> Result<gltf::json::Root, Diagnostic> {
    let describe_error = |error| Diagnostic::from_message(format!("its JSON is not valid glTF: {error}"));
    let mut json: Value = serde_json::from_str(decode_text(bytes).trim_end_matches('\0')).map_err(describe_error)?;
    if !json["asset"]["version"].as_str().is_some_and(|version| version.starts_with('2')) {
        reject!("only glTF 2.0 is read, and its `asset.version` is {}", json["asset"]["version"]);
    }
    let list_unsupported = |key: &str| {
        let names = json[key].as_array().into_iter().flatten().filter_map(Value::as_str);
        Vec::from_iter(
            names.filter(|name| !SUPPORTED_EXTENSIONS.contains(name)).map(|name| name.escape_debug().to_string()),
        )
        .join(", ")
    };
    let [required, used] = ["extensionsRequired", "extensionsUsed"].map(list_unsupported);
    if !required.is_empty() {
        reject!("it requires {required}, which is not supported; export it without that");
    }
    let is_orthographic = |camera: &Value| camera["type"] == "orthographic";
    for (has_no_effect, message) in [
        (!used.is_empty(), format!("{used} is ignored")),
        (json["animations"][0].is_object(), "animations are ignored, so it is in its rest pose".into()),
        (json["scenes"][1].is_object(), "only its default scene is read".into()),
        (
            json["cameras"].as_array().is_some_and(|cameras| cameras.iter().any(is_orthographic)),
            "an orthographic camera is ignored".into(),
        ),
    ] {
        warnings.extend(has_no_effect.then(|| Diagnostic::from_message(message)));
    }
    // The crate rejects a scene with no nodes, and an animation that an extension defines, although both are valid.
    json["animations"] = Value::Array(Vec::new());
    for scene in
        json.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
    {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    serde_json::from_value(json).map_err(describe_error)
}

fn read_model(file: &ModelFile) -> Result<Model, Diagnostic> {
    let mut model = Model::default();
    let (json, binary_chunk) = split_container(file.bytes)?;
    let document = Document::new(parse_json(&json, &mut model.warnings)?, file, binary_chunk.as_deref());
    let world_transforms = document.compute_world_transforms()?;
    let mesh_nodes = document.list_mesh_nodes(&world_transforms)?;
    let first_transform = mesh_nodes.iter().flat_map(|mesh_node| &mesh_node.transforms).next();
    let origin = choose_origin(first_transform.map_or_default(|transform| transform.w_axis.truncate()));
    if !origin.abs().cmple(glam::DVec3::splat(1e9)).all() {
        reject!("a node's position is not a finite number within ±1e9");
    }

    // A small file can describe a huge scene, so it is measured before any of it is built.
    let mut converter = MaterialConverter::default();
    let mut parts = Vec::new();
    let [mut vertex_count, mut triangle_count, mut point_count] = [0usize; 3];
    for mesh_node in &mesh_nodes {
        let Some(mesh) = mesh_node.node.mesh.map(|index| document.get_item(index)).transpose()? else { continue };
        let weights = mesh_node.node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        for primitive in &mesh.primitives {
            let mut converted = converter.convert_material(&document, primitive.material)?;
            let Some(reader) = PrimitiveReader::new(&document, mesh_node, primitive, weights, &converted, origin)?
            else {
                continue;
            };
            let instance_count = mesh_node.transforms.len();
            vertex_count += instance_count * reader.count_vertices();
            if reader.has_faces() {
                triangle_count += instance_count * reader.count_triangles();
            } else {
                point_count +=
                    instance_count * reader.count_indices() * if reader.mode == Mode::Points { 2 } else { 1 };
                model.strands.has_colors |= reader.has_colors() || primitive.material.is_some();
            }
            validate_mesh_size(vertex_count, triangle_count).and(validate_point_count(point_count))?;
            if primitive.material.is_none() && !reader.has_colors() {
                converted.material.color = DEFAULT_COLOR;
            }
            parts.push((
                primitive.material.map(|index| index.value()),
                converted.material,
                reader,
                &mesh_node.transforms,
            ));
        }
    }

    // Each material becomes one submesh.
    parts.sort_by_key(|(material_index, ..)| *material_index);
    let mut mesh =
        Mesh { origin, vertices: Vec::with_capacity(vertex_count), triangles: Vec::with_capacity(triangle_count) };
    let has_only_points = parts.iter().all(|(_, _, reader, _)| reader.has_faces() || reader.mode == Mode::Points);
    let mut previous_key = None;
    for (material_index, material, reader, transforms) in parts {
        reader.check_indices()?;
        let start = mesh.triangles.len();
        for &transform in transforms {
            let transform = (DMat4::from_translation(-origin) * transform).as_mat4();
            if reader.has_faces() {
                reader.append_faces(transform, &mut mesh)?;
            } else {
                reader.append_strands(transform, material.color, &mut model.strands)?;
            }
        }
        if mesh.triangles.len() > start {
            let key = Some((material_index, material.color));
            match model.submeshes.last_mut().filter(|_| previous_key == key) {
                Some(submesh) => submesh.triangles.end = mesh.triangles.len(),
                None => model.submeshes.push(Submesh { triangles: start..mesh.triangles.len(), material }),
            }
            previous_key = key;
        }
    }
    converter.warnings.into_iter().for_each(|warning| _ = push_unique(&mut model.warnings, warning));
    model.strands.origin = origin;
    let default_style = if has_only_points { CurveStyle::Line } else { CurveStyle::Tube };
    Ok(Model { mesh: mesh.into(), camera: document.find_camera(&world_transforms), default_style, ..model })
}
