//! The glTF importer.

use crate::support::{Workspace, create_seeded_config, format_warnings, import_bytes, list_positions, write_file};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use proptest::prelude::*;
use serde_json::{Value, json};
use sward::formats::Model;

/// A unit square that faces +z. Its view 0 interleaves positions and texture coordinates, and view 1 has indices.
fn create_square() -> Value {
    let vertices =
        [[0.0f32, 0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0, 1.0], [1.0, 1.0, 0.0, 1.0, 0.0], [0.0, 1.0, 0.0, 0.0, 0.0]];
    let bytes = [bytemuck::cast_slice(vertices.as_flattened()), &[0, 1, 2, 0, 2, 3, 0, 0][..]].concat();
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "indices": 2 }] }],
        "buffers": [{ "byteLength": bytes.len(), "uri": format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes)) }],
        "bufferViews": [{ "buffer": 0, "byteLength": 80, "byteStride": 20 }, { "buffer": 0, "byteOffset": 80, "byteLength": 6 }, { "buffer": 0, "byteLength": 80 }],
        "accessors": [
            { "bufferView": 0, "count": 4, "type": "VEC3", "componentType": 5126 },
            { "bufferView": 0, "byteOffset": 12, "count": 4, "type": "VEC2", "componentType": 5126 },
            { "bufferView": 1, "count": 6, "type": "SCALAR", "componentType": 5121 },
        ],
    })
}

/// Each change is a JSON pointer, whose last part need not exist, and a value.
fn edit_square(changes: &[(&str, Value)]) -> String {
    let mut document = create_square();
    for (pointer, value) in changes {
        let (parent, name) = pointer.rsplit_once('/').unwrap();
        document.pointer_mut(parent).unwrap()[name] = value.clone();
    }
    document.to_string()
}

fn import_square(changes: &[(&str, Value)]) -> Result<Model, String> {
    import_bytes("a.gltf", edit_square(changes))
}

#[test]
fn node_transforms_compose_and_a_mirror_keeps_the_front_outside() {
    let nodes =
        json!([{ "translation": [10, 0, 0], "children": [1] }, { "mesh": 0, "scale": [-2, 1, 1] }, { "mesh": 0 }]);
    let mesh = import_square(&[("/nodes", nodes)]).unwrap().mesh;
    assert_eq!(mesh.compute_bounds().min.to_array(), [8.0, 0.0, 0.0]);
    assert_eq!([0, 1].map(|triangle| mesh.compute_area_vector(triangle)), [Vec3::Z; 2]);
    assert_eq!(mesh.triangles.len(), 2);
}

#[test]
fn every_mode_gives_faces_or_strands() {
    for (mode, triangle_count, point_counts) in
        [(0, 0, &[2, 2, 2, 2][..]), (1, 0, &[2, 2]), (2, 0, &[4]), (3, 0, &[4]), (4, 1, &[]), (5, 2, &[]), (6, 2, &[])]
    {
        let model =
            import_square(&[("/meshes/0/primitives", json!([{ "attributes": { "POSITION": 0 }, "mode": mode }]))])
                .unwrap();
        assert_eq!(model.mesh.triangles.len(), triangle_count, "{mode}");
        assert_eq!(
            Vec::from_iter(model.strands.strands.iter().map(|strand| strand.points.len())),
            point_counts,
            "{mode}"
        );
    }
    let loop_model = import_square(&[("/meshes/0/primitives/0/mode", json!(3))]).unwrap();
    assert_eq!(list_positions(&loop_model)[..3], [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0]]);
}

#[test]
fn sparse_accessors_instances_and_skins_move_vertices() {
    // This replaces vertex 1 by the floats at byte 16, which are 1, 1 and 0.
    let sparse = json!({ "count": 1, "indices": { "bufferView": 1, "byteOffset": 1, "componentType": 5121 }, "values": { "bufferView": 2, "byteOffset": 16 } });
    assert_eq!(
        import_square(&[("/accessors/0/sparse", sparse)]).unwrap().mesh.vertices[1].position,
        Vec3::new(1.0, 1.0, 0.0)
    );

    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let mesh = import_square(&[("/nodes/0/extensions", instancing)]).unwrap().mesh;
    assert_eq!((mesh.triangles.len(), mesh.compute_bounds().max.to_array()), (8, [2.0, 2.0, 0.0]));

    // Every joint index is 0. A skinned mesh follows its joint, and not its own node.
    let mut accessors = create_square()["accessors"].as_array().unwrap().clone();
    accessors.push(json!({ "count": 4, "type": "VEC4", "componentType": 5121 }));
    accessors.push(json!({ "bufferView": 0, "byteOffset": 4, "count": 4, "type": "VEC4", "componentType": 5126 }));
    let model = import_square(&[
        ("/accessors", accessors.into()),
        ("/meshes/0/primitives/0/attributes", json!({ "POSITION": 0, "JOINTS_0": 3, "WEIGHTS_0": 4 })),
        (
            "/nodes",
            json!([{ "mesh": 0, "skin": 0, "translation": [7, 0, 0], "children": [1] }, { "translation": [-7, 5, 0] }]),
        ),
        ("/skins", json!([{ "joints": [1] }])),
    ]);
    assert_eq!(model.unwrap().mesh.compute_bounds().min.to_array(), [0.0, 5.0, 0.0]);
}

#[test]
fn invalid_files_name_their_fault() {
    for (pointer, value, expected) in [
        ("/nodes/0/children", json!([0]), "cycle"),
        ("/nodes/0/mesh", json!(3), "refers to mesh 3"),
        ("/accessors/0/count", json!(3), "index 3"),
        ("/accessors/0/count", json!(5), "does not fit"),
        ("/accessors/2/count", json!(4_000_000_000u32), "limit"),
        ("/bufferViews/0/byteLength", json!(800), "truncated"),
        ("/buffers/0/uri", json!("lost%20file.bin"), "lost file.bin"),
        ("/buffers/0/uri", json!("https://example.invalid/a.bin"), "only local files"),
        ("/buffers/0/uri", json!("//host/share/a.bin"), "only local files"),
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "KHR_draco_mesh_compression"),
        ("/asset/version", json!("1.0"), "only glTF 2.0"),
    ] {
        let error = import_square(&[(pointer, value)]).expect_err(pointer);
        assert!(error.contains(expected), "{pointer}: {error}");
    }
}

fn list_texture_changes(transform: Value) -> Vec<(&'static str, Value)> {
    let texture = json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
    vec![
        ("/images", json!([{ "uri": "two%20colours.png" }])),
        ("/samplers", json!([{ "magFilter": 9728, "wrapS": 33648 }])),
        ("/textures", json!([{ "source": 0, "sampler": 0 }])),
        (
            "/materials",
            json!([{ "pbrMetallicRoughness": { "baseColorTexture": texture }, "extensions": { "KHR_materials_unlit": {} } }]),
        ),
        ("/meshes/0/primitives/0/material", json!(0)),
        ("/cameras", json!([{ "type": "perspective", "perspective": { "yfov": 0.9273, "znear": 0.1 } }])),
        ("/nodes", json!([{ "mesh": 0, "children": [1] }, { "camera": 0, "translation": [0.5, 0.5, 1] }])),
    ]
}

#[test]
fn missing_texture_is_one_warning() {
    let warnings = format_warnings(&import_square(&list_texture_changes(json!({}))).unwrap());
    assert_eq!(warnings.matches("two colours.png").count(), 1, "{warnings}");
}

#[test]
fn textures_keep_their_sampler_and_transform_in_both_renderers_and_in_an_export() {
    let workspace = Workspace::new();
    let [red, blue] = [[255, 0, 0], [0, 0, 255]];
    image::RgbImage::from_fn(2, 1, |x, _| [red, blue][x as usize].into())
        .save(workspace.get_path("two colours.png"))
        .unwrap();
    write_file(workspace.get_path("a.gltf"), edit_square(&list_texture_changes(json!({ "scale": [2, 1] }))));
    workspace.assert_success("export a.gltf -o b.glb");
    let camera = "--set camera.eye=[0.5,0.5,1] --set camera.target=[0.5,0.5,0] --set camera.fov=53";
    for command in ["render a.gltf", "trace a.gltf --spp 1", &format!("render b.glb {camera}")] {
        workspace.assert_success(&format!("{command} --size 40x40 -o out.png"));
        let image = workspace.read_image("out.png");
        assert_eq!([2, 8, 12, 28, 32].map(|x| image.get_pixel(x, 20).0), [red, red, blue, blue, red], "{command}");
    }
}

#[test]
fn back_of_a_single_sided_material_is_not_seen() {
    let workspace = Workspace::new();
    for is_double_sided in [false, true] {
        let material = json!([{ "doubleSided": is_double_sided, "emissiveFactor": [1, 1, 1] }]);
        write_file(
            workspace.get_path("a.gltf"),
            edit_square(&[("/materials", material), ("/meshes/0/primitives/0/material", json!(0))]),
        );
        for command in ["render", "trace --spp 1"] {
            workspace
                .assert_success(&format!("{command} a.gltf --size 16x16 --set camera.eye=[0.5,0.5,-1] -o out.png"));
            assert_eq!(workspace.read_image("out.png").get_pixel(8, 8)[0] > 200, is_double_sided, "{command}");
        }
    }
}

#[test]
fn every_truncation_of_a_glb_is_an_error() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("a.gltf"), edit_square(&[]));
    workspace.assert_success("export a.gltf -o b.glb");
    let bytes = workspace.read_bytes("b.glb");
    assert!(import_bytes("b.glb", &bytes).is_ok());
    assert!((0..bytes.len()).all(|length| import_bytes("b.glb", &bytes[..length]).is_err()));
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn any_number_gives_an_error_or_a_valid_mesh(position in 0usize..40, number in prop_oneof![0u64..8, 5120u64..5127, any::<u64>()]) {
        let text = edit_square(&[]);
        let starts = Vec::from_iter(text.match_indices(':').map(|(index, _)| index + 1).filter(|&index| text.as_bytes()[index].is_ascii_digit()));
        let (head, tail) = text.split_at(starts[position % starts.len()]);
        if let Ok(Model { mesh, .. }) = import_bytes("a.gltf", format!("{head}{number}{}", tail.trim_start_matches(|character: char| character.is_ascii_digit()))) {
            prop_assert!(mesh.triangles.as_flattened().iter().all(|&index| mesh.vertices[index as usize].is_finite()));
        }
    }
}
