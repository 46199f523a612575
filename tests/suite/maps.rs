//! The maps that direct plants, a surface's colour, and child strands.

use crate::support::{Workspace, compute_block_error, compute_mean, open_world, write_file};
use glam::Vec3;
use image::RgbaImage;

const GROUND: &str = "[grass]\nextent = 4\ndensity = 60\nheight = [0.2, 0.2]\n";
const MESH: &str = "[grass]\non = 'floor.obj'\ndensity = 60\nheight = [0.2, 0.2]\n";
/// It lies where a map of the ground does. Its second face is wound the other way, so that its texture is mirrored.
const FLOOR: &str = "mtllib floor.mtl\nusemtl floor\nv -2 0 2\nv 2 0 2\nv 2 0 -2\nv -2 0 -2\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 1 0\nf 1/1/1 2/2/1 3/3/1\nf 1/1/1 4/4/1 3/3/1\n";
const WHITE: [u8; 4] = [255; 4];

struct Plant {
    root: Vec3,
    /// From the root to the tip.
    reach: Vec3,
    color: Vec3,
}

/// `map.png` has `texels[0]` in its top left quadrant, and `texels[1]` elsewhere.
fn create_workspace(scene: &str, texels: [[u8; 4]; 2]) -> Workspace {
    let workspace = Workspace::new();
    for (name, text) in [("a.toml", scene), ("floor.obj", FLOOR), ("floor.mtl", "newmtl floor\nmap_Kd map.png")] {
        write_file(workspace.get_path(name), text);
    }
    RgbaImage::from_fn(64, 64, |x, y| texels[usize::from(x.max(y) >= 32)].into())
        .save(workspace.get_path("map.png"))
        .unwrap();
    workspace
}

/// Returns the plants in the top left quadrant of the map, and those in the others, but for a margin.
fn export_plants(workspace: &Workspace, object: &str) -> [Vec<Plant>; 2] {
    workspace.assert_success(&format!("export a.toml -o b.hair --only {object}"));
    let strands = &workspace.load_model("b.hair").strands;
    let plants = strands.strands.iter().map(|strand| {
        let points = &strands.points[strand.points.clone()];
        Plant {
            root: points[0].position,
            reach: points[points.len() - 1].position - points[0].position,
            color: points[points.len() / 2].color,
        }
    });
    let is_clear = |plant: &Plant| [plant.root.x, plant.root.z].iter().all(|value| (0.1..1.9).contains(&value.abs()));
    plants.filter(is_clear).partition(|plant| plant.root.x < 0.0 && plant.root.z < 0.0).into()
}

#[test]
fn height_map_scales_length() {
    for scene in [GROUND, MESH] {
        let groups = export_plants(
            &create_workspace(&format!("{scene}height_map = 'map.png'"), [[64, 64, 64, 255], WHITE]),
            "grass",
        );
        let [short, long] = groups.map(|plants| compute_mean(plants.iter().map(|plant| plant.reach.length().into())));
        assert!((short / long - 0.25).abs() < 0.02, "{scene}: {short} {long}");
    }
}

#[test]
fn colour_map_replaces_the_colour_where_it_is_opaque() {
    for scene in [GROUND, MESH] {
        let [red, plain] = export_plants(
            &create_workspace(
                &format!("{scene}dryness = 0\ncolor_map = 'map.png'"),
                [[200, 0, 0, 255], [0, 0, 255, 0]],
            ),
            "grass",
        );
        assert!(
            red.len() > 100 && red.iter().all(|plant| plant.color.x > 0.3 && plant.color.y + plant.color.z < 1e-3),
            "{scene}"
        );
        assert!(plain.iter().all(|plant| plant.color.max_position() == 1), "{scene}");
    }
}

#[test]
fn direction_map_combs_rightward_and_upward_in_the_image() {
    for scene in [GROUND, MESH] {
        let groups = export_plants(
            &create_workspace(&format!("{scene}direction_map = 'map.png'"), [[255, 128, 0, 255], [128, 255, 0, 255]]),
            "grass",
        );
        for (plants, expected) in groups.iter().zip([Vec3::X, Vec3::NEG_Z]) {
            assert!(
                plants.len() > 100 && plants.iter().all(|plant| plant.reach.dot(expected) > 0.1),
                "{scene}: {expected}"
            );
        }
    }
}

#[test]
fn mask_of_a_kind_thins_only_that_kind() {
    for scene in [GROUND, MESH] {
        let workspace = create_workspace(
            &format!("{scene}[[grass.kinds]]\ndensity = 60\nmask = 'map.png'"),
            [[0, 0, 0, 255], WHITE],
        );
        let [grass, kind] =
            ["grass", "grass.kinds.0"].map(|object| export_plants(&workspace, object).map(|plants| plants.len()));
        assert!(grass[0] > 150 && kind[0] == 0 && kind[1] > 500, "{scene}: {grass:?} {kind:?}");
    }
}

#[test]
fn mask_on_a_mesh_moves_no_other_plant_and_combines_with_a_footpath_on_the_ground() {
    let [plain, masked] = ["", "mask = 'map.png'"]
        .map(|mask| export_plants(&create_workspace(&format!("{MESH}{mask}"), [[0; 4], WHITE]), "grass"));
    assert!(
        masked[0].is_empty() && masked[1].iter().map(|plant| plant.reach).eq(plain[1].iter().map(|plant| plant.reach))
    );

    let scene = format!("{GROUND}mask = 'map.png'\npath = [[1, 0, -9], [1, 0, 9]]\npath_width = 0.6");
    let [bare, rest] = export_plants(&create_workspace(&scene, [[0; 4], WHITE]), "grass");
    assert!(bare.is_empty() && rest.len() > 200 && rest.iter().all(|plant| (plant.root.x - 1.0).abs() > 0.1));
}

#[test]
fn fur_takes_the_colour_of_its_surface_in_both_renderers() {
    let scene = format!(
        "camera = {{ eye = [0, 5, 3], target = [0, 0, 0] }}\n{}surface_color = true",
        MESH.replace("60", "1500")
    );
    let workspace = create_workspace(&scene, [[200, 100, 0, 255], [128, 128, 128, 255]]);
    for (plants, expected) in
        export_plants(&workspace, "grass").iter().zip([Vec3::new(0.578, 0.127, 0.0), Vec3::splat(0.216)])
    {
        let mean = plants.iter().map(|plant| plant.color).sum::<Vec3>() / plants.len() as f32;
        assert!(mean.distance(expected) < 0.1 * expected.length(), "{mean}");
    }
    workspace.assert_success("render a.toml --size 160x96 -o a.png");
    workspace.assert_success("trace a.toml --size 160x96 --spp 4 -o b.png");
    let error = compute_block_error(&workspace.read_image("a.png"), &workspace.read_image("b.png"), 16);
    assert!(error < 6.0, "{error}");
}

#[test]
fn map_on_a_mesh_without_texture_coordinates_is_an_error() {
    let workspace = create_workspace(&format!("{MESH}color_map = 'map.png'"), [WHITE; 2]);
    write_file(workspace.get_path("floor.obj"), "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3");
    workspace.assert_failure("check a.toml", 1, "`grass.color_map` requires texture coordinates");
}

/// Returns the knots of each strand that grows around one upright guide, 1 m long.
fn list_children(overrides: &str) -> Vec<Vec<Vec3>> {
    let scene = "[[curves]]\npoints = [[0, 0, 0], [0, 1, 0]]\nbasis = 'linear'\nchildren = 50\nchild_radius = 0.1\nfrizz = 0\nclumping = 0";
    let chains = &open_world(scene, overrides).curves[0].chains;
    Vec::from_fn(chains.ends.len(), |index| {
        chains.get_chain(index).0.iter().step_by(3).map(|point| point.position + chains.origin.as_vec3()).collect()
    })
}

#[test]
fn children_clump_curl_and_frizz() {
    let measure_spread = |strands: &[Vec<Vec3>]| {
        compute_mean(strands.iter().map(|knots| knots[knots.len() - 1].distance(Vec3::Y).into()))
    };
    let parallel = list_children("");
    assert!(parallel.len() == 51 && parallel.iter().all(|knots| knots[0].length() <= 0.1 && knots[0].y.abs() < 1e-6));
    assert!((measure_spread(&parallel) - 0.065).abs() < 0.01);
    assert!(measure_spread(&list_children("curves.0.clumping=1")) < 1e-6);
    assert!(measure_spread(&list_children("curves.0.clumping=1 curves.0.frizz=1")) > 0.03);
    let guide = &list_children("curves.0.curl=3")[0];
    let angle: f32 = guide[1..].array_windows().map(|[a, b]| a.with_y(0.0).angle_between(b.with_y(0.0))).sum();
    assert!((angle / std::f32::consts::TAU - 2.8).abs() < 0.01, "{angle}");
}

#[test]
fn children_fill_the_surface_between_their_guides() {
    let workspace = Workspace::new();
    let rows = (0..25).flat_map(|index| {
        (0..4).map(move |step| format!("{index},{},{},{}\n", index % 5 + step, 0.1 * f64::from(step), index / 5))
    });
    write_file(workspace.get_path("guides.csv"), format!("strand,x,y,z\n{}", String::from_iter(rows)));
    let world = crate::support::open_world_in(&workspace, "[[curves]]\nfile = 'guides.csv'\nchildren = 100");
    let chains = &world.curves[0].chains;
    let roots =
        Vec::from_fn(chains.ends.len(), |index| chains.get_chain(index).0[0].position + chains.origin.as_vec3());
    assert!(roots.iter().all(|root| root.y == 0.0 && root.min_element() > -1e-5 && root.max_element() < 4.00001));
    let is_covered = |cell: i32| {
        roots.iter().any(|root| root.distance(Vec3::new((cell % 9) as f32, 0.0, (cell / 9) as f32) / 2.0) < 0.15)
    };
    assert!((0..81).all(is_covered));
    workspace.assert_failure(
        "check guides.csv --set curves.0.children=10000 --set curves.0.curl=30",
        1,
        "lower `children`",
    );
}
