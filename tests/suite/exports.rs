//! `sward export`, checked by reading its files back.

use crate::support::{Workspace, compute_block_error, edit_shader, write_file};
use glam::Vec3;
use std::collections::HashSet;
use std::sync::Arc;
use sward::formats::AssetDirectory;
use sward::geometry::Mesh;

const PATCH: &str = "grass = { extent = 2, density = 50, segments = 3 }\ncamera = { eye = [0, 0.5, 3], target = [0, 0.5, 0] }\n[terrain]";

/// Exports to `out.obj`.
fn export_mesh(workspace: &Workspace, arguments: &str) -> Arc<Mesh> {
    workspace.assert_success(&format!("export {arguments} -o out.obj"));
    AssetDirectory::from_path(&workspace.get_path("")).load_model("out.obj".as_ref()).unwrap().mesh.clone()
}

fn read_glb_json(workspace: &Workspace, name: &str) -> serde_json::Value {
    serde_json::Deserializer::from_slice(&workspace.read_bytes(name)[20..]).into_iter().next().unwrap().unwrap()
}

#[test]
fn edited_shader_changes_the_trace_and_the_export() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("a.toml"), PATCH);
    let trace_and_export = || {
        workspace.assert_success("trace a.toml -o a.png --size 64x64 --spp 2");
        (workspace.read_image("a.png"), export_mesh(&workspace, "a.toml --only grass").compute_bounds().max.y)
    };
    let (image, top) = trace_and_export();
    let shader = edit_shader("grass/blade.geom", "emit_vertex(position,", "emit_vertex(position + UP,");
    write_file(workspace.get_path("glsl/grass/blade.geom"), shader);
    let (raised_image, raised_top) = trace_and_export();
    assert!(compute_block_error(&image, &raised_image, 8) > 3.0 && (raised_top - top - 1.0).abs() < 1e-4);
}

#[test]
fn export_is_complete_and_welded_for_any_camera() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("a.toml"), PATCH);
    let field = export_mesh(&workspace, "a.toml --only grass");
    assert!(field.triangles.len().abs_diff(200 * 5) < 80 && field.vertices.len() * 5 == field.triangles.len() * 7);
    assert_eq!(
        field,
        export_mesh(&workspace, "a.toml --only grass --set camera.eye=[9000,50,0] --set camera.target=[9999,0,0]")
    );

    let bounds =
        export_mesh(&workspace, "meadow --only grass --radius 1 --set camera.eye=[100000,900,0]").compute_bounds();
    assert!((bounds.get_center().x - 1e5).abs() < 0.6 && (2.0..3.6).contains(&bounds.get_size().x));

    // By Euler's formula, a closed surface of genus 0 has F / 2 + 2 vertices.
    let tube = export_mesh(&workspace, "curl");
    let text = workspace.read_text("out.obj");
    assert_eq!(text.lines().filter(|line| line.starts_with("v ")).count(), tube.triangles.len() / 2 + 2);

    workspace.assert_failure("export meadow -o out.obj --radius 400", 1, "lower `grass.density`");
    workspace.assert_failure("trace meadow -o out.png --set grass.lod=false", 1, "lower `grass.density`");
    workspace.assert_failure("export curl -o out.obj --only grass", 1, "it has: curves.0");
    assert_eq!(workspace.read_text("out.obj"), text);
}

#[test]
fn normals_are_on_the_side_that_the_winding_faces() {
    let workspace = Workspace::new();
    for arguments in ["tuft", "wheat --radius 1", "curl"] {
        let mesh = export_mesh(&workspace, arguments);
        let is_reversed = |&triangle: &usize| {
            mesh.get_triangle_vertices(triangle)
                .iter()
                .any(|vertex| vertex.normal.dot(mesh.compute_area_vector(triangle)) < 0.0)
        };
        // Rounding the positions tilts a few slivers.
        assert!((0..mesh.triangles.len()).filter(is_reversed).count() <= mesh.triangles.len() / 1000, "{arguments}");
    }
}

#[test]
fn obj_keeps_vertex_colours_and_textures() {
    let workspace = Workspace::from_case("obj-export-colors");
    let mesh = export_mesh(&workspace, "colors.obj");
    assert_eq!(
        [Vec3::X, Vec3::Z].map(|color| mesh.vertices.iter().filter(|vertex| vertex.albedo == color).count()),
        [3, 3]
    );
    assert_eq!(workspace.load_model("out.obj").submeshes[0].material.color, Vec3::ONE);
    export_mesh(&workspace, "textured.obj");
    let [original, exported] =
        ["textured.obj", "out.obj"].map(|name| workspace.load_model(name).submeshes[0].material.texture.clone());
    assert!(original.is_some() && original == exported);
}

#[test]
fn exports_keep_glass_emission_and_unlit_lines() {
    let workspace = Workspace::new();
    let scene = "spheres = [{ material = 'glass', ior = 1.3 }, { emission = 20, color = '#ffffff' }]\ncurves = [{ shape = 'tuft', style = 'line' }]";
    write_file(workspace.get_path("s.toml"), scene);
    workspace.assert_success("export s.toml -o a.glb");
    let json = read_glb_json(&workspace, "a.glb");
    let [line, glass, light] = [0, 1, 2].map(|index| &json["materials"][index]["extensions"]);
    assert!(
        line["KHR_materials_unlit"].is_object() && glass["KHR_materials_transmission"]["transmissionFactor"] == 1.0
    );
    assert!(
        glass["KHR_materials_ior"]["ior"] == 1.3f32
            && light["KHR_materials_emissive_strength"]["emissiveStrength"] == 20.0
    );

    export_mesh(&workspace, "s.toml --only spheres");
    let submeshes = &workspace.load_model("out.obj").submeshes;
    assert_eq!(
        (submeshes[0].material.kind, submeshes[1].material.emission.x),
        (sward::shading::MaterialKind::Glass, 20.0)
    );
}

#[test]
fn exported_points_can_be_opened() {
    let workspace = Workspace::new();
    workspace.assert_success("export lesson-1 --only grass -o a.obj");
    assert_eq!(workspace.query_info("a.obj")["strands"], 900);
    workspace.assert_success("render a.obj -o a.png --size 200x200");
    let image = workspace.read_image("a.png");
    assert!(image.pixels().filter(|pixel| *pixel != image.get_pixel(0, 0)).count() > 900);
}

#[test]
fn glb_layout_matches_its_json_and_names_are_escaped() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("a.obj"), "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 1 2 0\nusemtl \"a\\b\rf 1 1 1\nf 1 2 4 3\n");
    assert_eq!(export_mesh(&workspace, "a.obj").triangles.len(), 2);
    assert!(!workspace.read_text("out.obj").contains(['\r', '\\']));

    workspace.assert_success("export a.obj -o a.glb");
    let bytes = std::fs::read(workspace.get_path("a.glb")).unwrap();
    let read_u32 = |offset: usize| u32::from_le_bytes(bytes[offset..offset + 4].try_into().unwrap()) as usize;
    let json: serde_json::Value = serde_json::from_slice(&bytes[20..20 + read_u32(12)]).unwrap();
    let binary_offset = 28 + read_u32(12);
    assert_eq!([read_u32(8), read_u32(binary_offset - 8)], [bytes.len(), 4 * 44 + 6 * 4]);
    assert_eq!(json["nodes"][0]["name"], "meshes.0 \"a\\b\rf 1 1 1");
    assert_eq!(json["accessors"][0]["max"], serde_json::json!([1.0, 2.0, 0.0]));
    assert_eq!([0, 1, 2, 3, 4, 5].map(|index| read_u32(binary_offset + 4 * 44 + 4 * index)), [0, 1, 2, 0, 2, 3]);
}

#[test]
fn folded_line_repeats_no_triangle() {
    let mesh = export_mesh(&Workspace::new(), "curl --set curves.0.style=line");
    let get_sorted_positions = |triangle| {
        let mut positions =
            mesh.get_triangle_vertices(triangle).map(|vertex| vertex.position.to_array().map(f32::to_bits));
        positions.sort_unstable();
        positions
    };
    let distinct: HashSet<_> = (0..mesh.triangles.len()).map(get_sorted_positions).collect();
    assert_eq!(distinct.len(), mesh.triangles.len());
}

#[test]
fn shuffled_unindexed_mesh_is_welded() {
    const SIDE: usize = 60;
    let workspace = Workspace::new();
    // The multiplier is coprime to the number of quads, so it permutes them.
    let format_quad = |index: usize| {
        let quad = index * 1201 % (SIDE * SIDE);
        let [x, y] = [quad % SIDE, quad / SIDE];
        format!("v {x} {y} 0\nv {0} {y} 0\nv {0} {1} 0\nv {x} {1} 0\nf -4 -3 -2 -1\n", x + 1, y + 1)
    };
    write_file(workspace.get_path("a.obj"), (0..SIDE * SIDE).map(format_quad).collect::<String>());
    let mesh = export_mesh(&workspace, "a.obj");
    assert_eq!([mesh.vertices.len(), mesh.triangles.len()], [(SIDE + 1).pow(2), 2 * SIDE * SIDE]);

    workspace.assert_success("export a.obj -o a.glb");
    assert_eq!(read_glb_json(&workspace, "a.glb")["accessors"][0]["count"], (SIDE + 1).pow(2));
}
