//! What an export gives an engine: wind attributes, instances, levels of detail, animation and centre lines.

use crate::support::{Workspace, compute_mean, write_file, zip_exact};
use glam::{DVec3, Vec3};
use sward::geometry::Mesh;

const FIELD: &str = "grass = { extent = 4, density = 200, stiffness = 2, dryness = 0 }\n[wind]\nstrength = 1";

fn create_workspace(scene: &str) -> Workspace {
    let workspace = Workspace::new();
    write_file(workspace.get_path("a.toml"), scene);
    workspace
}

fn compute_mean_albedo(mesh: &Mesh) -> Vec3 {
    mesh.triangles
        .as_flattened()
        .iter()
        .map(|&index| mesh.vertices[index as usize].albedo.as_dvec3())
        .sum::<DVec3>()
        .as_vec3()
        / (3 * mesh.triangles.len()) as f32
}

#[test]
fn every_mesh_format_reopens_with_the_same_triangles_and_colours() {
    let workspace = create_workspace(FIELD);
    let [glb, obj, ply] = ["glb", "obj", "ply"].map(|extension| {
        workspace.assert_success(&format!("export a.toml -o b.{extension}"));
        workspace.load_model(&format!("b.{extension}")).mesh.clone()
    });
    assert!(glb.triangles.len() > 30_000);
    for other in [obj, ply] {
        assert_eq!(other.triangles.len(), glb.triangles.len());
        for triangle in 0..glb.triangles.len() {
            for (a, b) in zip_exact(glb.get_triangle_vertices(triangle), other.get_triangle_vertices(triangle)) {
                assert!(
                    a.position.distance(b.position) < 1e-5
                        && a.albedo.distance(b.albedo) < 0.01
                        && a.uv.distance(b.uv) < 1e-4,
                    "{a:?} {b:?}"
                );
            }
        }
    }
}

#[test]
fn glb_has_what_a_wind_shader_needs() {
    let workspace = create_workspace(FIELD);
    workspace.assert_success("export a.toml -o b.glb");
    let (document, buffers, _) = gltf::import(workspace.get_path("b.glb")).unwrap();
    let primitive = document.meshes().next().unwrap().primitives().next().unwrap();
    let reader = primitive.reader(|_| Some(&buffers[0]));
    let [roots, heights, parameters] =
        [1, 2, 3].map(|set| Vec::from_iter(reader.read_tex_coords(set).unwrap().into_f32()));
    for (index, position) in reader.read_positions().unwrap().enumerate() {
        let [y, fraction] = heights[index];
        let distance = Vec3::from(position).distance(Vec3::new(roots[index][0], y, roots[index][1]));
        assert!(y == 0.0 && (0.2 * fraction..0.01 + 0.8 * fraction).contains(&distance), "{fraction} {distance}");
        assert_eq!(parameters[index][0], 2.0);
        assert!(index == 0 || (roots[index] == roots[index - 1]) == (parameters[index] == parameters[index - 1]));
    }
    assert!((compute_mean(parameters.iter().map(|pair| pair[1].into())) - 0.5).abs() < 0.03);
}

#[test]
fn instances_take_a_tenth_of_the_size_and_stray_as_far_as_is_reported() {
    let workspace = create_workspace(FIELD);
    workspace.assert_success("export a.toml -o full.glb");
    let report = workspace.run_command("export a.toml -o instanced.glb --instanced", &[]).stderr;
    assert!(10 * workspace.read_bytes("instanced.glb").len() < workspace.read_bytes("full.glb").len());
    let [full, instanced] = ["full.glb", "instanced.glb"].map(|name| workspace.load_model(name).mesh.clone());
    assert_eq!(full.triangles.len(), instanced.triangles.len());
    let area_ratio = instanced.compute_area() / full.compute_area();
    assert!((area_ratio - 1.0).abs() < 0.1, "{area_ratio}");
    assert!(compute_mean_albedo(&full).distance(compute_mean_albedo(&instanced)) < 0.01);

    let max_error: f32 = report.split(" m at most").next().unwrap().rsplit(' ').next().unwrap().parse().expect(&report);
    let measure_error =
        |position: Vec3| full.vertices.iter().map(|other| other.position.distance(position)).fold(f32::MAX, f32::min);
    assert!(
        max_error < 0.15
            && instanced.vertices.iter().step_by(101).all(|vertex| measure_error(vertex.position) <= max_error),
        "{report}"
    );
}

#[test]
fn each_level_of_detail_is_coarser_and_covers_as_much() {
    let workspace = create_workspace(&format!("{FIELD}\n[[trees]]\n[[curves]]\nshape = 'tuft'"));
    for object in ["grass", "trees.0", "curves.0"] {
        workspace.assert_success(&format!("export a.toml -o b.glb --lods 2 --only {object}"));
        let meshes = ["b.glb", "b_LOD1.glb", "b_LOD2.glb"].map(|name| workspace.load_model(name).mesh.clone());
        for [fine, coarse] in meshes.array_windows() {
            assert!(
                3 * coarse.triangles.len() < 2 * fine.triangles.len(),
                "{object}: {} {}",
                fine.triangles.len(),
                coarse.triangles.len()
            );
            assert!(
                (coarse.compute_area() / fine.compute_area() - 1.0).abs() < 0.3,
                "{object}: {} {}",
                fine.compute_area(),
                coarse.compute_area()
            );
        }
    }
}

#[test]
fn morph_targets_follow_the_numbered_frames_and_loop() {
    let workspace = create_workspace(&format!("{}\n[[trees]]\nheight = 3", FIELD.replace("200", "5")));
    workspace.assert_success("export a.toml -o loop.glb --frames 0..12 --fps 12");
    workspace.assert_success("export a.toml -o %02d.glb --frames 8..9 --fps 12 --only grass");
    let (document, buffers, _) = gltf::import(workspace.get_path("loop.glb")).unwrap();
    let primitive = document.meshes().find(|mesh| mesh.name() == Some("grass")).unwrap().primitives().next().unwrap();
    let reader = primitive.reader(|_| Some(&buffers[0]));
    let targets = Vec::from_iter(
        reader.read_morph_targets().map(|(offsets, ..)| Vec::from_iter(offsets.unwrap().map(Vec3::from))),
    );
    let frame = workspace.load_model("08.glb").mesh.clone();
    for ((position, offset), expected) in
        zip_exact(zip_exact(reader.read_positions().unwrap(), &targets[8]), &frame.vertices)
    {
        assert!((Vec3::from(position) + offset).distance(expected.position) < 1e-5);
    }
    let steps: [f64; 12] = std::array::from_fn(|index| {
        compute_mean(zip_exact(&targets[index], &targets[(index + 1) % 12]).map(|(a, b)| a.distance(*b).into()))
    });
    assert!(steps[11] > 1e-4 && steps[11] < 1.5 * steps[10], "{steps:?}");
    assert_eq!(document.animations().next().unwrap().channels().count(), 3);
    workspace.assert_failure("export a.toml -o b.obj --frames 0..2", 1, "%04d.obj");
    workspace.assert_failure("export a.toml -o b.glb --frames 0..500", 1, "at most 120 frames");
}

#[test]
fn centre_lines_of_grass_and_curves_reopen() {
    let workspace =
        create_workspace(&format!("{FIELD}\n[[curves]]\npoints = [[0, 0, 0], [0, 1, 0], [1, 1, 0], [1, 0, 0]]"));
    for (name, option) in [("b.hair", ""), ("b.obj", "--lines")] {
        workspace.assert_success(&format!("export a.toml -o {name} {option} --only grass"));
        let info = workspace.query_info(name);
        let strand_count = info["strands"].as_f64().unwrap();
        assert!(
            (strand_count - 3200.0).abs() < 60.0
                && (0.45..0.65).contains(&(info["length"].as_f64().unwrap() / strand_count)),
            "{info}"
        );
        workspace.assert_success(&format!("export a.toml -o {name} {option} --only curves.0"));
        assert!((workspace.query_info(name)["length"].as_f64().unwrap() - 2.0).abs() < 0.02);
    }
}
