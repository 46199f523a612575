//! `sward inspect`, watches and exercises.

use crate::plain::{FLAT_VERTEX, QUAD_GEOMETRY, QUADS, create_quads, create_workspace, inspect_json};
use crate::support::{RenderFixture, Workspace, open_world, read_embedded_shader, write_file};
use serde_json::json;
use sward::capture::check_exercise;

#[test]
fn report_has_every_input_output_and_iteration() {
    let workspace = create_quads("");
    let report = inspect_json(
        &workspace,
        "s.toml --object primitives.0 --index 1 --watch a.geom:9:offset --watch a.geom:8:i>1?i:-1 --watch a.vert:5:aPos",
    );
    assert_eq!(report["inputs"], json!([{ "gl_Position": [0.5, -0.5, 0.0, 1.0], "color": [0.0, 0.6, 1.0] }]));
    assert_eq!(report["vertices"][3], json!({ "gl_Position": [0.75, -0.25, 0.0, 1.0], "fColor": [0.0, 0.6, 1.0] }));
    let expected = json!({
        "a.geom:9:offset": [[-0.25, -0.25], [0.25, -0.25], [-0.25, 0.25], [0.25, 0.25]],
        "a.geom:8:i>1?i:-1": [-1, -1, 2, 3],
        "a.vert:5:aPos": [[0.5, -0.5]],
    });
    assert_eq!(report["watches"], expected);
    assert_eq!(inspect_json(&workspace, "s.toml --size 100x100 --pixel 75,75")["vertices"], report["vertices"]);
    assert!(workspace.assert_success("inspect s.toml").contains("3       (-0.25, 0.75, 0, 1)  (1, 0.2, 0)"));
    workspace.assert_failure("inspect s.toml --index 2", 1, "primitives.0 has 2 primitives");
}

#[test]
fn watch_shows_any_type_in_functions_and_includes() {
    let workspace = create_quads("");
    let include = "struct Pair { bool flag; uint counts[2]; };\nfloat halve(float x) {\nPair pair = Pair(true, uint[](1u, 4000000000u));\nmat2x3 m = mat2x3(x);\nreturn x / 2.0;\n}";
    write_file(workspace.get_path("lib/b.glsl"), include);
    let text =
        QUAD_GEOMETRY.replace("void main", "#include \"lib/b.glsl\"\nvoid main").replace("0.25", "halve(halve(1.0))");
    write_file(workspace.get_path("a.geom"), format!("#version 150\n{text}"));
    for (watch, expected) in [
        ("b.glsl:5:x", json!([1.0, 0.5])),
        ("lib/b.glsl:3:pair", json!(vec![json!({ "flag": true, "counts": [1, 4_000_000_000u32] }); 2])),
        ("b.glsl:3:pair.counts", json!([[1, 4_000_000_000u32], [1, 4_000_000_000u32]])),
        ("b.glsl:4:m", json!([[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [[0.5, 0.0, 0.0], [0.0, 0.5, 0.0]]])),
        ("a.geom:8:sqrt(gl_in[0].gl_Position.x)", json!(["NaN"])),
    ] {
        assert_eq!(inspect_json(&workspace, &format!("s.toml --watch {watch}"))["watches"][watch], expected, "{watch}");
    }
    workspace.assert_failure("inspect s.toml --watch a.geom:8:offset", 1, "a.geom:8: cannot watch `offset` here");
    workspace.assert_failure(
        "inspect s.toml --watch a.geom:2:radius",
        1,
        "a.geom:2: cannot watch `radius` here: this line is not within a function",
    );
    workspace.assert_failure("inspect s.toml --watch c.geom:2:radius", 1, "do not include this file");
}

#[test]
fn one_invocation_has_the_indices_that_it_has_in_the_whole_draw() {
    let vertex = "void main() { gl_Position = vec4(gl_VertexID, gl_InstanceID, 0, 1); }";
    let geometry = "layout(points) in; layout(points, max_vertices = 1) out;
        void main() { gl_Position = gl_in[0].gl_Position + vec4(0, 0, gl_PrimitiveIDIn, 0); EmitVertex(); }";
    let workspace = create_workspace(
        "[[primitives]]\nshaders = 'a'\ncount = 300000\ninstances = 4",
        &[("a.vert", vertex), ("a.geom", geometry)],
    );
    assert_eq!(
        inspect_json(&workspace, "s.toml --index 1199999")["vertices"][0]["gl_Position"],
        json!([299_999.0, 3.0, 299_999.0, 1.0])
    );

    let vertex = "void main() { gl_Position = vec4(0.5 * gl_VertexID - 0.5, 0.5 * gl_InstanceID - 0.5, 0, 1); }";
    let workspace = create_workspace("[[primitives]]\nshaders = 'a'\ncount = 3\ninstances = 3", &[("a.vert", vertex)]);
    assert_eq!(inspect_json(&workspace, "s.toml --size 100x100 --pixel 50,25")["index"], 7);
}

#[test]
fn built_in_shaders_and_raw_grass_shaders_can_be_watched() {
    let workspace = Workspace::new();
    let line =
        1 + read_embedded_shader("grass/blade.geom").lines().position(|line| line.contains("float t =")).unwrap();
    let report = inspect_json(
        &workspace,
        &format!(
            "meadow --size 320x180 --pixel 160,170 --set grass.kinds.2= --set grass.kinds.1= --set grass.kinds.0= --watch blade.geom:{line}:t"
        ),
    );
    let values = report["watches"].as_object().unwrap().values().next().unwrap().as_array().unwrap();
    assert!(
        values.len() > 1
            && values[2] == report["vertices"][2]["v_uv"][1]
            && report["vertices"][0]["v_sunlit"].is_array(),
        "{report}"
    );

    let raw = "#version 330 core\nlayout(points) in; layout(triangle_strip, max_vertices = 3) out; uniform mat4 u_clip_from_local; out vec3 v_albedo;
        void main() { for (int i = 0; i < 3; i++) { v_albedo = vec3(1); gl_Position = u_clip_from_local * (gl_in[0].gl_Position + vec4(i % 2, i / 2, 0, 0)); EmitVertex(); } }";
    write_file(workspace.get_path("glsl/lessons/grass/blank.geom"), raw);
    workspace.assert_success("export blank --only grass -o out.obj");
    let mesh = &workspace.load_model("out.obj").mesh;
    assert!((mesh.compute_area() / mesh.triangles.len() as f64 - 0.5).abs() < 1e-4);
}

#[test]
fn float_watch_colors_the_draw_and_a_bad_one_leaves_it_running() {
    let render_corners = |watch: &str| {
        let workspace = create_quads(&format!("watches = [{{ at = '{watch}', show = 'color', range = [-0.5, 0.5] }}]"));
        let output = workspace.run_command("render s.toml --size 64x64 -o out.png", &[]);
        let image = workspace.read_image("out.png");
        ([16, 48].map(|index| image.get_pixel(index, index).0), output.stderr)
    };
    for watch in ["a.geom:7:gl_in[0].gl_Position.x", "a.vert:5:aPos.x"] {
        let ([low, high], _) = render_corners(watch);
        assert!(low[2] > 200 && low[0] < 50 && high[0] > 200 && high[2] < 50, "{watch}: {low:?} {high:?}");
    }
    let (pixels, stderr) = render_corners("a.geom:7:nothing");
    assert!(pixels[0] == [255, 51, 0] && stderr.contains("warning: a.geom:7: cannot watch `nothing`"), "{stderr}");
}

#[test]
fn exercise_ignores_vertex_order_and_varies_time_and_uniforms() {
    let reference = QUAD_GEOMETRY.replace(
        "void main() {\n    float radius = 0.25;",
        "uniform float size = 0.25, time; void main() {\nfloat radius = size + 0.1 * time;",
    );
    let reordered = reference.replace("vec2(i % 2 * 2 - 1,", "vec2(1 - i % 2 * 2,");
    for (attempt, expected) in [
        (reordered, None),
        (
            reference.replace("0.1 * time", "0.0"),
            Some("at time 0.9, the reference's primitive 0 emits a point at (-0.840, 0.160, 0.000)"),
        ),
        (reference.replace("= size +", "= 0.25 +"), Some("with uniforms.size = 0.75")),
        (reference.replace("i < 4", "i < 3"), Some("the reference's primitive 0")),
        (reference.replace("0.1 * time", "0.1 * time + 0.1 * gl_PrimitiveIDIn"), Some("primitive 1 emits a point")),
        (
            reference.replace("triangle_strip", "line_strip"),
            Some("the shaders emit lines, and the reference emits triangles"),
        ),
    ] {
        let shaders = [("a.vert", FLAT_VERTEX), ("a.geom", &attempt), ("answer.geom", &reference)];
        let workspace = create_workspace(&format!("exercise.reference = 'answer'\n{QUADS}"), &shaders);
        match expected {
            Some(expected) => workspace.assert_failure("check s.toml", 1, expected),
            None => assert!(workspace.assert_success("check s.toml").contains("exercise: solved")),
        }
    }
}

#[test]
fn each_lesson_starts_unsolved_and_its_solution_draws() {
    let mut fixture = RenderFixture::new();
    for number in 1..=21 {
        let world = open_world(&format!("lesson-{number}"), "");
        let difference =
            check_exercise(&mut fixture.renderer, &world).unwrap().map(|difference| difference.to_string());
        assert!(difference.as_ref().is_some_and(|text| !text.contains("nothing")), "{number}: {difference:?}");
    }
    drop(fixture);
    let workspace = Workspace::new();
    assert!(workspace.assert_success("check lesson-16").contains("exercise: not attempted"));
    write_file(
        workspace.get_path("glsl/lessons/plain/16-explode.geom"),
        read_embedded_shader("lessons/solutions/16-explode.geom"),
    );
    assert!(workspace.assert_success("check lesson-16").contains("exercise: solved"));
}
