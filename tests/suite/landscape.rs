//! Trees, rocks, water, the footpath, particles and the default tour.

use crate::support::{RenderFixture, Workspace, compute_block_error, compute_mean, open_world, write_file};
use glam::{DVec3, UVec2, Vec3Swizzles};
use sward::geometry::Frustum;
use sward::render::FrameParameters;
use sward::world::World;

const TREE: &str =
    "camera = { eye = [0, 5, 0], target = [0, 5, -25] }\nrender = { background = '#000000' }\n[[trees]]\nheight = 10";
const POND: &str =
    "camera = { eye = [0, 1, -30], target = [0, -7, -70] }\nterrain = { relief = 16, seed = 6 }\nwater.level = -7";

fn capture_positions(fixture: &mut RenderFixture, world: &World, prefix: &str, seconds: f64) -> Vec<DVec3> {
    let frame = FrameParameters::from_time(world, UVec2::new(640, 360), seconds);
    let batches = fixture.capture_batches(world, &frame, prefix, Frustum::UNBOUNDED);
    Vec::from_iter(
        batches.iter().flat_map(|batch| batch.vertices.iter().map(|vertex| batch.origin + vertex.position.as_dvec3())),
    )
}

#[test]
fn trees_have_their_height_and_sway_downwind_from_a_fixed_base() {
    let mut fixture = RenderFixture::new();
    for shape in ["broadleaf", "conifer", "bush"] {
        let [still, bent] = ["", "wind.strength=1"].map(|wind| {
            capture_positions(&mut fixture, &open_world(TREE, &format!("trees.0.shape={shape} {wind}")), "trees.0", 1.0)
        });
        let top = still.iter().map(|position| position.y).fold(0.0, f64::max);
        assert!((8.5..11.5).contains(&top), "{shape}: {top}");
        let measure_mean_x = |positions: &[DVec3], is_top: bool| {
            compute_mean(
                positions
                    .iter()
                    .filter(|position| {
                        if is_top {
                            position.y > 7.0
                        } else {
                            position.y < -0.2 && position.xz().distance([0.0, -25.0].into()) < 0.6
                        }
                    })
                    .map(|position| position.x),
            )
        };
        assert!(measure_mean_x(&bent, true) > measure_mean_x(&still, true) + 0.05, "{shape}");
        assert!((measure_mean_x(&bent, false) - measure_mean_x(&still, false)).abs() < 0.05, "{shape}");
    }
}

#[test]
fn crown_keeps_its_coverage_and_does_not_pop_as_the_detail_changes() {
    let mut fixture = RenderFixture::new();
    let images = Vec::from_fn(40, |step| {
        fixture
            .render_world(&open_world(TREE, &format!("render.detail={}", 0.5 * 1.03f64.powi(step as i32))), [160, 120])
    });
    let measure_coverage = |image: &image::RgbImage| compute_mean(image.pixels().map(|pixel| f64::from(pixel[1] > 20)));
    assert!(
        measure_coverage(&images[0]) > 0.04
            && (measure_coverage(&images[0]) / measure_coverage(&images[39]) - 1.0).abs() < 0.2
    );
    let steps = Vec::from_iter(images.array_windows().map(|[a, b]| compute_block_error(a, b, 1)));
    assert!(steps.iter().all(|&step| step < 2.5 * compute_mean(steps.iter().copied())), "{steps:?}");
}

#[test]
fn leaves_and_branches_are_inspected_and_exported() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("scene.toml"), TREE);
    for (object, input_count, watch) in [("trees.0", 1, "leaf.geom"), ("trees.0.branches", 4, "branch.geom")] {
        let line = 1 + crate::support::read_embedded_shader(&format!("trees/{watch}"))
            .lines()
            .position(|line| line.contains("        emit_vertex("))
            .unwrap();
        let report: serde_json::Value = serde_json::from_str(&workspace.assert_success(&format!(
            "inspect scene.toml --object {object} --index 0 --watch {watch}:{line}:t --json"
        )))
        .unwrap();
        assert_eq!(report["inputs"].as_array().unwrap().len(), input_count);
        assert_eq!(
            report["watches"][format!("{watch}:{line}:t")].as_array().unwrap().len(),
            report["vertices"].as_array().unwrap().len()
        );
    }
    workspace.assert_success("export scene.toml -o tree.obj");
    let info = workspace.query_info("tree.obj");
    assert!(info["triangles"].as_u64() > Some(60_000) && info["bounds"][1][1].as_f64() > Some(9.0), "{info}");
}

#[test]
fn tree_shades_the_ground_behind_it() {
    let scene = "camera = { eye = [0, 60, -25], target = [0, 0, -25] }\nsun = { direction = 180, elevation = 25 }\nterrain = { relief = 0, color = '#c0c0c0' }\n[[trees]]";
    let image = RenderFixture::new().render_world(&open_world(scene, ""), [128, 128]);
    let [shaded, lit] = [90, 38].map(|x| image.get_pixel(x, 64)[1]);
    assert!(shaded + 40 < lit, "{shaded} {lit}");
}

#[test]
fn plants_keep_out_of_water_and_the_footpath_and_within_their_limits() {
    let mut fixture = RenderFixture::new();
    let mut list_roots = |overrides: &str| {
        let world = open_world(
            POND,
            &format!("grass.density=1 grass.height=[0.01,0.01] grass.range=60 grass.lod=false {overrides}"),
        );
        let positions = capture_positions(&mut fixture, &world, "grass", 0.0);
        assert!(positions.len() > 1000, "{overrides}");
        (positions, world)
    };
    assert!(list_roots("").0.iter().all(|root| root.y > -7.02));
    assert!(list_roots("grass.altitude=[-8,-6]").0.iter().all(|root| (-8.02..-5.98).contains(&root.y)));
    let (roots, world) = list_roots("grass.slope=[0,5]");
    let measure_slope =
        |root: &DVec3| {
            glam::DVec2::from(glam::DVec2::AXES.map(|axis| {
                world.terrain.sample_height(root.xz() + axis) - world.terrain.sample_height(root.xz() - axis)
            }))
            .length()
                / 2.0
        };
    assert!(roots.iter().all(|root| measure_slope(root) < 0.1));
    let (roots, _) = list_roots("grass.path=[[-40,0,-20],[40,0,-20]] grass.path_width=4");
    let count_within =
        |distance: f64| roots.iter().filter(|root| root.x.abs() < 20.0 && (root.z + 20.0).abs() < distance).count();
    assert!(count_within(1.0) == 0 && count_within(6.0) > 1000);
}

#[test]
fn water_mirrors_an_object_where_the_trace_does() {
    let workspace = Workspace::new();
    let sphere = "[[spheres]]\ncenter = [8, -3, -85]\nradius = 3\ncolor = '#ff0000'\nemission = 3";
    write_file(workspace.get_path("scene.toml"), format!("{POND}\n{sphere}"));
    let [drawn, traced] = ["render", "trace --spp 4"].map(|command| {
        workspace.assert_success(&format!("{command} scene.toml --size 320x180 -o out.png"));
        let image = workspace.read_image("out.png");
        let red = Vec::from_iter(
            image
                .enumerate_pixels()
                .filter(|(.., pixel)| pixel[0] > pixel[2].saturating_add(90))
                .map(|(x, y, _)| [x, y]),
        );
        [
            red.iter().map(|point| point[0]).max().unwrap(),
            red.iter().map(|point| point[1]).min().unwrap(),
            red.iter().map(|point| point[1]).max().unwrap(),
        ]
    });
    assert!(
        traced[2] - traced[1] > 32 && (0..3).all(|index| drawn[index].abs_diff(traced[index]) <= 2),
        "{drawn:?} {traced:?}"
    );
}

#[test]
fn rain_falls_and_a_frame_depends_only_on_its_time() {
    let world = open_world(
        "terrain.relief = 0\nparticles = [{ shape = 'rain', count = 1, range = 100 }, { shape = 'leaf', count = 5000 }]",
        "",
    );
    let mut fixture = RenderFixture::new();
    let [before, after] = [0.0, 0.1].map(|seconds| capture_positions(&mut fixture, &world, "particles.0", seconds)[0]);
    assert!((0.7..1.1).contains(&(before.y - after.y)) && before.xz().distance(after.xz()) < 0.01, "{before} {after}");
    let [first, other, again] = [2.0, 9.0, 2.0]
        .map(|seconds| fixture.render_frame(&world, &FrameParameters::from_time(&world, UVec2::new(160, 90), seconds)));
    assert!(first == again && first != other);
}

#[test]
fn default_tour_stays_clear_of_trees_and_rocks() {
    let world = open_world("meadow", "");
    let tour = world.tour.as_ref().unwrap();
    let eyes = Vec::from_fn(400, |step| tour.compute_camera(tour.get_duration() * step as f64 / 400.0).eye);
    let mut obstacles = capture_positions(&mut RenderFixture::new(), &world, "trees", 0.0);
    let workspace = Workspace::new();
    workspace.assert_success("export meadow --only rocks -o rocks.obj");
    let rocks = crate::support::import_bytes("rocks.obj", workspace.read_text("rocks.obj")).unwrap();
    obstacles.extend(rocks.mesh.vertices.iter().map(|vertex| vertex.position.as_dvec3()));
    obstacles.retain(|position| position.xz().length() < 110.0);
    let clearance = eyes
        .iter()
        .flat_map(|eye| obstacles.iter().map(|position| position.distance_squared(*eye)))
        .fold(f64::MAX, f64::min)
        .sqrt();
    assert!((1.0..10.0).contains(&clearance), "{clearance}");
}
