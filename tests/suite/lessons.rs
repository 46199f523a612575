//! Lessons, sliders, the inspector and tours, with no window.

use crate::support::{
    RenderFixture, Workspace, compute_block_error, edit_shader, open_world, read_embedded_shader, write_file,
};
use glam::{DVec3, UVec2};
use image::AnimationDecoder;
use sward::capture::{InvocationReport, inspect_invocation, pick_invocation};
use sward::render::FrameParameters;

const SMALL: &str = "--size 160x90";
const TRIANGLES: &str = "lessons/grass/2-triangles.geom";

/// Inspects the only root of a scene, drawn by `shader`.
fn inspect_shader(shader: &str) -> InvocationReport {
    let mut renderer = RenderFixture::with_shaders(&[(TRIANGLES, shader)]).renderer;
    let world = open_world("lesson-2", "grass.extent=1 grass.density=1 camera.eye=[0,0.5,2] camera.target=[0,0.01,0]");
    let frame = FrameParameters::from_time(&world, UVec2::new(400, 300), 0.0);
    assert_eq!(pick_invocation(&mut renderer, &world, &frame, [20.0, 20.0].into()).unwrap(), None);
    let id = pick_invocation(&mut renderer, &world, &frame, [200.0, 150.0].into()).unwrap().unwrap();
    inspect_invocation(&mut renderer, &world, &frame, &id).unwrap().unwrap()
}

#[test]
fn inspector_reports_vertices_and_problems() {
    let valid = inspect_shader(&read_embedded_shader(TRIANGLES));
    assert!(valid.list_problems().is_empty() && valid.inputs == [glam::Vec3::ZERO]);
    assert_eq!((valid.emit_calls.len(), &valid.emit_calls), (3, &valid.output_vertices));

    for (from, to, expected) in [
        ("void main() {", "void main() { if (u_time < 1.0) return;", "never called"),
        ("max_vertices = 3", "max_vertices = 2", "exceed max_vertices"),
        ("gl_in[0].gl_Position.xyz", "gl_in[0].gl_Position.xyz / u_time", "NaN"),
    ] {
        let report = inspect_shader(&edit_shader(TRIANGLES, from, to));
        assert!(report.list_problems().concat().contains(expected), "{expected}: {:?}", report.list_problems());
        assert_eq!(report.inputs, valid.inputs);
    }
}

#[test]
fn shader_with_too_few_vertices_draws_nothing() {
    let workspace = Workspace::new();
    workspace.assert_success(&format!(
        "render lesson-2 {SMALL} -o bare.png --set grass.density=0 --set terrain.color=#000000"
    ));
    write_file(
        workspace.get_path("glsl").join(TRIANGLES),
        edit_shader(TRIANGLES, "max_vertices = 3", "max_vertices = 2"),
    );
    workspace.assert_success(&format!("render lesson-2 {SMALL} -o cut.png --set terrain.color=#000000"));
    assert!(compute_block_error(&workspace.read_image("bare.png"), &workspace.read_image("cut.png"), 1) < 0.5);
}

#[test]
fn each_lesson_is_short_distinct_and_linked_to_the_next() {
    let mut fixture = RenderFixture::new();
    let mut name = Some("lesson-1".to_owned());
    let mut images = Vec::new();
    while let Some(current_name) = name.filter(|name| name != "meadow") {
        let world = open_world(&current_name, "");
        let scene = world.get_scene();
        let image = fixture.render_world(&world, [160, 90]);
        let curve_stems = scene.curves.iter().flat_map(|curves| &curves.shaders);
        let mut stems = scene.grass.iter().flat_map(|grass| &grass.shaders).chain(curve_stems);
        let stem = stems.next().cloned();
        let plain_stem = || {
            crate::support::create_scene_file(&current_name)
                .text
                .split("shaders = \"")
                .nth(1)
                .unwrap()
                .split('"')
                .next()
                .unwrap()
                .into()
        };
        let shader = read_embedded_shader(&format!("{}.geom", stem.clone().unwrap_or_else(plain_stem)));
        let is_self_contained =
            if stem.is_some() { shader.contains("The host supplies") } else { !shader.contains("#include") };
        assert!(shader.lines().count() <= 70 && is_self_contained, "{current_name}");
        assert!(
            fixture.renderer.list_warnings(&world, &fixture.renderer.programs.list_raster_programs()).is_empty()
                && !images.contains(&image),
            "{current_name}"
        );
        let frame = FrameParameters::from_time(&world, UVec2::new(160, 90), 0.0);
        let emitted = fixture.capture_batches(
            &world,
            &frame,
            if scene.grass.is_some() {
                "grass"
            } else if stem.is_some() {
                "curves"
            } else {
                "primitives"
            },
            sward::geometry::Frustum::UNBOUNDED,
        );
        assert!(emitted.iter().any(|batch| !batch.vertices.is_empty()), "{current_name}");
        images.push(image);
        name = scene.lesson.clone().unwrap().next;
    }
    assert_eq!(images.len(), 21);
}

#[test]
fn tunable_uniform_affects_every_command() {
    let workspace = Workspace::new();
    for (scene, shader) in [("blank", "lessons/grass/blank.geom"), ("blank-curve", "lessons/curves/blank.geom")] {
        workspace.assert_success(&format!("init {scene}-copy --from {scene}"));
        let lifted =
            "uniform float lift = 0.0; // 0..1\n#define emit_vertex(p, n, t, c) emit_vertex(p + lift * UP, n, t, c)";
        let text = edit_shader(shader, "void main", &format!("{lifted}\nvoid main"));
        write_file(workspace.get_path(&format!("{scene}-copy/glsl/{shader}")), text);
        for (command, file) in [("render", "a.png"), ("trace --shade normal", "a.png"), ("export", "a.obj")] {
            let [unset, zero, raised] = ["", "--set uniforms.lift=0", "--set uniforms.lift=0.5"].map(|set| {
                workspace.assert_success(&format!("{command} {scene}-copy {SMALL} -o {file} {set}"));
                std::fs::read(workspace.get_path(file)).unwrap()
            });
            assert!(unset == zero && unset != raised, "{command} {scene}");
        }
    }
    workspace.assert_failure("render blank-copy -o b.png --set uniforms.lfit=1", 1, "`lift`");
    workspace.assert_failure("render blank-copy -o b.png --set uniforms.lift=true", 1, "must be a number");
}

#[test]
fn debug_views_differ_and_frozen_culling_draws_nothing_behind() {
    let mut fixture = RenderFixture::new();
    let field = "render = { samples = 1, shadows = false }\n[grass]\n[wind]";
    let views = ["shaded", "wireframe", "normals", "detail", "wind"]
        .map(|view| fixture.render_world(&open_world(field, &format!("render.view={view}")), [320, 180]));
    assert!(
        views.iter().enumerate().all(|(index, a)| views[..index].iter().all(|b| compute_block_error(a, b, 1) > 1.0))
    );

    let behind = "camera.eye=[0,1.6,4] camera.target=[0,0.6,8]";
    let [bare, frozen] = ["grass.density=0", "camera.frozen_eye=[0,1.6,0]"]
        .map(|set| fixture.render_world(&open_world(field, &format!("{behind} {set}")), [320, 180]));
    assert!(bare == frozen);
}

#[test]
fn tour_passes_its_waypoints_at_constant_speed() {
    let world = open_world("meadow", "");
    let tour = world.tour.as_ref().unwrap();
    let eyes: Vec<DVec3> =
        (0..=4000).map(|step| tour.compute_camera(tour.get_duration() * f64::from(step) / 4000.0).eye).collect();
    for pair in eyes.windows(2) {
        let speed = pair[0].distance(pair[1]) * 4000.0 / tour.get_duration();
        assert!((speed / world.get_scene().camera.speed - 1.0).abs() < 0.02, "{speed}");
    }
    let step = eyes[0].distance(eyes[1]);
    assert!(
        world.get_scene().waypoints.iter().all(|waypoint| eyes.iter().any(|eye| eye.distance(waypoint.eye) < step))
    );
}

#[test]
fn frame_subrange_matches_the_sequence_and_a_gif_has_every_frame() {
    let workspace = Workspace::new();
    write_file(
        workspace.get_path("s.toml"),
        "camera.tour = true\nspheres = [{}]\nwaypoints = [{ eye = [0, 1, 3] }, { eye = [3, 1, 0] }]",
    );
    for command in ["render", "trace --spp 2"] {
        workspace.assert_success(&format!("{command} s.toml {SMALL} --fps 10 --frames 0..4 -o all/%d.png"));
        workspace.assert_success(&format!("{command} s.toml {SMALL} --fps 10 --frames 3..4 -o part/%d.png"));
        assert!(workspace.read_image("part/3.png") == workspace.read_image("all/3.png"));
        assert!(workspace.read_image("all/2.png") != workspace.read_image("all/3.png"));
    }
    workspace.assert_success(&format!("render s.toml {SMALL} --fps 10 --frames 0..4 -o all.gif"));
    let gif = std::io::Cursor::new(std::fs::read(workspace.get_path("all.gif")).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(gif).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!((frames.len(), frames[3].delay().numer_denom_ms()), (4, (100, 1)));
}

#[test]
fn sweep_has_a_row_for_each_value() {
    let table =
        Workspace::new().assert_success(&format!("bench lesson-2 {SMALL} --frames 1 --sweep grass.density=1,4 --csv"));
    let starts: Vec<_> = table.lines().map(|row| row.split(',').take(2).collect::<Vec<_>>()).collect();
    assert_eq!(starts, [["grass.density", "blades"], ["1", "81"], ["4", "324"]]);
}
