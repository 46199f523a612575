//! Runs shaders that were not written for Sward.

use crate::support::{Workspace, write_file};
use serde_json::{Value, json};

const SMALL: &str = "--size 64x64";
const BLACK: &str = "render = { background = '#000000', samples = 1 }\n";
pub const FLAT_VERTEX: &str = "layout(location = 0) in vec2 aPos;\nin vec3 aColor;\nout VS_OUT { vec3 color; } vs_out;
void main() { vs_out.color = aColor; gl_Position = vec4(aPos, 0, 1); }";
/// Its loop is on lines 8 to 12.
pub const QUAD_GEOMETRY: &str = "layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
in VS_OUT { vec3 color; } gs_in[];
out vec3 fColor;
void main() {
    float radius = 0.25;
    for (int i = 0; i < 4; i++) {
        vec2 offset = radius * vec2(i % 2 * 2 - 1, i / 2 * 2 - 1);
        gl_Position = gl_in[0].gl_Position + vec4(offset, 0, 0); fColor = gs_in[0].color;
        EmitVertex();
    }
}";
pub const QUADS: &str = "[[primitives]]\nshaders = 'a'
attributes = { aPos = [[-0.5, 0.5], [0.5, -0.5]], aColor = [[1, 0.2, 0], [0, 0.6, 1]] }\n";

/// Each shader gets a `#version` line, and the scene is `s.toml`.
pub fn create_workspace(scene: &str, shaders: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new();
    write_file(workspace.get_path("s.toml"), format!("{BLACK}{scene}"));
    for (name, text) in shaders {
        write_file(workspace.get_path(name), format!("#version 330 core\n{text}\n"));
    }
    workspace
}

pub fn create_quads(scene_prefix: &str) -> Workspace {
    create_workspace(&format!("{scene_prefix}\n{QUADS}"), &[("a.vert", FLAT_VERTEX), ("a.geom", QUAD_GEOMETRY)])
}

pub fn inspect_json(workspace: &Workspace, arguments: &str) -> Value {
    serde_json::from_str(&workspace.assert_success(&format!("inspect {arguments} --json"))).unwrap()
}

fn render_pixel(workspace: &Workspace, arguments: &str, [x, y]: [u32; 2]) -> [u8; 3] {
    workspace.assert_success(&format!("{arguments} {SMALL} -o out.png"));
    workspace.read_image("out.png").get_pixel(x, y).0
}

/// Returns a geometry shader that takes `input`, and emits its first vertex.
fn format_first_vertex_shader(input: &str) -> String {
    format!(
        "layout({input}) in; layout(points, max_vertices = 1) out; void main() {{ gl_Position = gl_in[0].gl_Position; EmitVertex(); }}"
    )
}

fn list_input_xs(workspace: &Workspace, index: usize) -> Vec<f64> {
    let report = inspect_json(workspace, &format!("s.toml --index {index}"));
    report["inputs"].as_array().unwrap().iter().map(|input| input["gl_Position"][0].as_f64().unwrap()).collect()
}

#[test]
fn colors_reach_the_screen_and_the_tracer_as_written() {
    let workspace = create_quads("");
    for command in ["render", "trace --spp 4"] {
        assert_eq!(render_pixel(&workspace, &format!("{command} s.toml"), [16, 16]), [255, 51, 0], "{command}");
        assert_eq!(render_pixel(&workspace, &format!("{command} s.toml"), [48, 48]), [0, 153, 255], "{command}");
    }
    assert_eq!(render_pixel(&workspace, "render s.toml --set primitives.0.cull=front", [16, 16]), [0; 3]);
    assert_eq!(
        render_pixel(&workspace, "render s.toml --set primitives.0.blend=add --set primitives.0.instances=2", [16, 16]),
        [255, 102, 0]
    );
    workspace.assert_success(&format!("render s.toml --set render.view=wireframe {SMALL} -o wire.png"));
    let dark_count = workspace.read_image("wire.png").pixels().filter(|pixel| pixel.0 == [5; 3]).count();
    assert!((100..220).contains(&dark_count), "{dark_count}");
}

#[test]
fn any_stage_opens_as_a_scene_in_any_spelling() {
    let fragment = "in vec3 fColor; out vec4 color; void main() { color = vec4(fColor.bgr, 1); }";
    let mut images = Vec::new();
    for names in
        [["a.vert", "a.geom", "a.frag"], ["a.vs", "a.gs", "a.fs"], ["a.vert.glsl", "a.geom.glsl", "a.frag.glsl"]]
    {
        let workspace =
            create_workspace("", &[(names[0], FLAT_VERTEX), (names[1], QUAD_GEOMETRY), (names[2], fragment)]);
        for name in names {
            workspace.assert_success(&format!("render {name} {SMALL} -o out.png"));
            images.push(workspace.read_image("out.png"));
        }
    }
    let combined = format!(
        "#if defined VERTEX_SHADER\n{FLAT_VERTEX}\n#elif defined GEOMETRY_SHADER\n{QUAD_GEOMETRY}\n#elif defined FRAGMENT_SHADER\n{fragment}\n#endif"
    );
    let workspace = create_workspace("", &[("a.glsl", &combined)]);
    workspace.assert_success(&format!("render a.glsl {SMALL} -o out.png"));
    assert!(
        images.iter().all(|image| *image == workspace.read_image("out.png"))
            && images[0].get_pixel(32, 32) != images[0].get_pixel(0, 0)
    );
}

#[test]
fn missing_stages_are_generated_and_the_result_is_framed() {
    let moved = "in vec3 position, normal; uniform mat4 MVP; out vec3 vNormal;
        void main() { vNormal = normal; gl_Position = MVP * vec4(40 * position + 300, 1); }";
    let fragment =
        "in vec2 texCoord; flat in int unused; out vec4 color; void main() { color = vec4(texCoord, 1, 1); }";
    for (name, text) in [("a.geom", QUAD_GEOMETRY), ("a.vert", moved), ("a.frag", fragment)] {
        let workspace = create_workspace("", &[(name, text)]);
        workspace.assert_success(&format!("check {name}"));
        workspace.assert_success(&format!("render {name} {SMALL} -o out.png"));
        let image = workspace.read_image("out.png");
        let covered_count = image.pixels().filter(|pixel| *pixel != image.get_pixel(0, 0)).count();
        assert!((200..3000).contains(&covered_count), "{name}: {covered_count}");
        assert!(inspect_json(&workspace, name)["vertices"].as_array().unwrap().len() >= 3, "{name}");
    }
}

#[test]
fn each_mode_assembles_primitives_as_gl_does() {
    for (mode, input, index, expected) in [
        ("points", "points", 2, &[2.0][..]),
        ("lines", "lines", 1, &[2.0, 3.0]),
        ("line_strip", "lines", 1, &[1.0, 2.0]),
        ("line_loop", "lines", 11, &[11.0, 0.0]),
        ("lines_adjacency", "lines_adjacency", 1, &[4.0, 5.0, 6.0, 7.0]),
        ("line_strip_adjacency", "lines_adjacency", 1, &[1.0, 2.0, 3.0, 4.0]),
        ("triangles", "triangles", 1, &[3.0, 4.0, 5.0]),
        ("triangle_strip", "triangles", 1, &[2.0, 1.0, 3.0]),
        ("triangles_adjacency", "triangles_adjacency", 1, &[6.0, 7.0, 8.0, 9.0, 10.0, 11.0]),
    ] {
        let shaders = [
            ("a.vert", "void main() { gl_Position = vec4(gl_VertexID, 0, 0, 1); }"),
            ("a.geom", &format_first_vertex_shader(input)),
        ];
        let workspace =
            create_workspace(&format!("[[primitives]]\nshaders = 'a'\ncount = 12\nmode = '{mode}'"), &shaders);
        assert_eq!(list_input_xs(&workspace, index), expected, "{mode}");
    }
}

#[test]
fn mesh_adjacency_crosses_creases_and_repeats_at_a_boundary() {
    let shaders = [
        ("a.vert", "in vec3 p; void main() { gl_Position = vec4(p, 1); }"),
        ("a.geom", &format_first_vertex_shader("triangles_adjacency")),
    ];
    let workspace = create_workspace("[[meshes]]\nfile = 'm.obj'\nshaders = 'a'", &shaders);
    write_file(workspace.get_path("m.obj"), "v 1 0 0\nv 2 0 0\nv 3 1 0\nv 4 1 1\nf 1 2 3\nf 3 2 4\n");
    assert_eq!(list_input_xs(&workspace, 0), [1.0, 3.0, 2.0, 4.0, 3.0, 2.0]);
}

#[test]
fn csv_columns_are_attributes() {
    let vertex = "in vec2 pos; in vec3 a_velocity; in int label; out vec4 data; void main() { data = vec4(a_velocity, label); gl_Position = vec4(pos, 0, 1); }";
    let workspace = create_workspace("[[primitives]]\nshaders = 'a'\nfile = 'p.csv'", &[("a.vert", vertex)]);
    write_file(
        workspace.get_path("p.csv"),
        "x;y;velocity_x;velocity_y;velocity_z;label\r\n0;0;1;2;3;4\r\n1;1;5,5;6;7;8\r\n",
    );
    assert_eq!(inspect_json(&workspace, "s.toml --index 1")["inputs"][0]["data"], json!([5.5, 6.0, 7.0, 8.0]));
    assert!(!workspace.run_command("check s.toml", &[]).stderr.contains("warning"));
}

#[test]
fn export_is_in_world_space_whichever_stage_applies_each_matrix() {
    let format_geometry = |declarations: &str, matrix: &str| {
        format!("layout(triangles) in; layout(triangle_strip, max_vertices = 3) out; {declarations}
        in vec3 vNormal[]; out vec3 gNormal;
        void main() {{ for (int i = 0; i < 3; i++) {{ gNormal = vNormal[i]; gl_Position = {matrix} gl_in[i].gl_Position; EmitVertex(); }} }}")
    };
    let format_vertex = |declarations: &str, matrix: &str, normal_matrix: &str| {
        Some(format!(
            "in vec3 aPos, aNormal; out vec3 vNormal; {declarations} void main() {{ vNormal = {normal_matrix} aNormal; gl_Position = {matrix} vec4(aPos, 1); }}"
        ))
    };
    let scene = "camera = { eye = [9, 4, 8], target = [5, 0, 0] }\nbindings.gWVP = 'model_view_projection'\n[[primitives]]\nshaders = 'a'
        position = [5, 0, 0]\nrotation = [0, 90, 0]\nscale = 2
        attributes = { position = [[0, 0, 0], [1, 0, 0], [0, 1, 0]], normal = [[0, 0, 1], [0, 0, 1], [0, 0, 1]] }";
    for (vertex, geometry) in [
        (format_vertex("uniform mat4 gWVP;", "gWVP *", ""), format_geometry("", "")),
        (
            format_vertex(
                "uniform mat4 modelViewMatrix; uniform mat3 normalMatrix;",
                "modelViewMatrix *",
                "normalMatrix *",
            ),
            format_geometry("uniform mat4 P;", "P *"),
        ),
        (
            format_vertex("uniform mat4 model;", "model *", "mat3(model) *"),
            format_geometry(
                "layout(std140) uniform Camera { mat4 projection; layout(row_major) mat4 view; } c;",
                "c.projection * c.view *",
            ),
        ),
        (format_vertex("uniform mat4 view, projection;", "projection * view *", ""), format_geometry("", "")),
        (format_vertex("uniform mat4 projection;", "projection *", ""), format_geometry("", "")),
        (None, format_geometry("", "")),
        (None, format_geometry("uniform mat4 projection;", "projection *")),
        (None, format_geometry("uniform mat4 u_viewProj;", "u_viewProj *")),
        (None, format_geometry("uniform mat4 MVP;", "MVP *")),
    ] {
        let shaders = Vec::from_iter(
            [("a.geom", geometry.as_str())].into_iter().chain(vertex.as_deref().map(|text| ("a.vert", text))),
        );
        let workspace = create_workspace(scene, &shaders);
        workspace.assert_success("export s.toml -o out.obj");
        let mesh = &workspace.load_model("out.obj").mesh;
        for (vertex, expected) in
            mesh.get_triangle_vertices(0).iter().zip([[5.0, 0.0, 0.0], [5.0, 0.0, -2.0], [5.0, 2.0, 0.0]])
        {
            assert!(
                vertex.position.abs_diff_eq(expected.into(), 1e-4) && vertex.normal.abs_diff_eq(glam::Vec3::X, 1e-3),
                "{shaders:?}: {vertex:?}"
            );
        }
    }
}

#[test]
fn scene_gives_matrices_arrays_members_and_images() {
    let fragment = "struct Light { float gain; }; uniform Light light; uniform mat2 matrix2; uniform vec2 table[2]; uniform sampler2D image;
        out vec4 color; void main() { color = vec4(light.gain * matrix2[0][1], table[1].x, texture(image, vec2(0.5, 0.75)).b, 1); }";
    let uniforms =
        "[uniforms]\nlight.gain = 0.1\nmatrix2 = [[1, 2], [3, 4]]\ntable = [[0, 0], [0.4, 0]]\nimage = 'i.png'\n";
    let workspace = create_workspace(
        &format!("{uniforms}{QUADS}"),
        &[("a.vert", FLAT_VERTEX), ("a.geom", QUAD_GEOMETRY), ("a.frag", fragment)],
    );
    workspace.assert_failure("render s.toml -o out.png", 1, "s.toml:6: `uniforms.image` must name an image");
    image::RgbImage::from_fn(1, 2, |_, y| [0, 0, 77 + 100 * y as u8].into()).save(workspace.get_path("i.png")).unwrap();
    assert_eq!(render_pixel(&workspace, "render s.toml", [16, 16]), [51, 102, 77]);
    assert_eq!(render_pixel(&workspace, "render s.toml --set uniforms.light.gain=0.2", [16, 16]), [102, 102, 77]);
    workspace.assert_failure(
        "check s.toml --set uniforms.matrix2=[1,2,3]",
        1,
        "`uniforms.matrix2` must be a list of 4 numbers",
    );

    write_file(
        workspace.get_path("glsl/lessons/grass/default.frag"),
        "#version 330 core\nuniform sampler2D image; out vec4 color; void main() { color = texture(image, vec2(0.75)); }",
    );
    workspace.assert_failure("check lesson-2", 1, "nothing sets the uniform `image`");
    workspace
        .assert_success("check lesson-2 --set uniforms.image=i.png --set exercise.reference=lessons/grass/2-triangles");
    workspace.assert_success(&format!(
        "render lesson-2 --set uniforms.image=i.png --set render.samples=1 {SMALL} -o out.png"
    ));
    assert!(workspace.read_image("out.png").pixels().any(|pixel| pixel.0 == [0, 0, 77]));
}

#[test]
fn mistakes_name_their_line_and_their_fix() {
    for (scene, vertex, geometry, expected) in [
        (
            format!("{QUADS}mode = 'lines'"),
            FLAT_VERTEX.into(),
            QUAD_GEOMETRY.into(),
            "a.geom:2: the scene's `mode` is lines, which this layout does not accept: set `mode = \"points\"`",
        ),
        (
            QUADS.replace(", [0, 0.6, 1]", ""),
            FLAT_VERTEX.into(),
            QUAD_GEOMETRY.into(),
            "s.toml:4: `primitives.0.attributes.aColor` has 1 values, but `aPos` gives 2",
        ),
        (
            QUADS.replace("aColor", "aCollor"),
            FLAT_VERTEX.into(),
            QUAD_GEOMETRY.into(),
            "s.toml:4: `primitives.0.attributes.aCollor` matches no input of the vertex shader; did you mean `aColor`?",
        ),
        (
            QUADS.into(),
            FLAT_VERTEX.replace("VS_OUT", "VS_OUTPUT"),
            QUAD_GEOMETRY.into(),
            "a.geom:4: the input `VS_OUT` is never written by a.vert; did you mean `VS_OUTPUT`?",
        ),
        (
            QUADS.into(),
            FLAT_VERTEX.into(),
            QUAD_GEOMETRY.replace("vec3", "vec4"),
            "a.geom:4: this input is `vec4 color`, but a.vert writes `vec3 color`",
        ),
        (
            QUADS.into(),
            FLAT_VERTEX.into(),
            QUAD_GEOMETRY.replace("void main() {\n    float radius = 0.25;", "uniform float radius; void main() {\n"),
            "a.geom:6: nothing sets the uniform `radius`, so it is 1",
        ),
        (
            QUADS.into(),
            FLAT_VERTEX.into(),
            QUAD_GEOMETRY.replace("i < 4", "i < 5"),
            "a.geom:3: it emits more vertices than max_vertices = 4",
        ),
        (QUADS.into(), FLAT_VERTEX.into(), QUAD_GEOMETRY.replace("i++", "i += 0"), "a.geom:8: this loop does not end"),
        (
            QUADS.into(),
            FLAT_VERTEX.into(),
            QUAD_GEOMETRY.replace("EmitVertex();", "i -= 1;"),
            "a.geom:8: this loop does not end",
        ),
        (
            format!("bindings.m = 'modelview'\n{QUADS}"),
            FLAT_VERTEX.into(),
            QUAD_GEOMETRY.into(),
            "s.toml:2: `bindings.m` cannot be `modelview`; did you mean `model_view`?",
        ),
        (
            format!("{QUADS}instances = 9000000\ncount = 2\nindices = [0, 2]"),
            FLAT_VERTEX.into(),
            QUAD_GEOMETRY.into(),
            "`primitives.0.indices` reaches 2",
        ),
    ] {
        let workspace =
            create_workspace(&scene, &[("a.vert", String::as_str(&vertex)), ("a.geom", String::as_str(&geometry))]);
        workspace.assert_failure("check s.toml", 1, expected);
    }
}

#[test]
fn newer_version_runs_and_check_says_what_needs_it() {
    let workspace = create_quads("");
    let text = QUAD_GEOMETRY.replace("(points)", "(points, invocations = 2)");
    write_file(workspace.get_path("a.geom"), format!("#version 400 core\n{text}"));
    let environment = [("MESA_GL_VERSION_OVERRIDE", "4.0"), ("MESA_GLSL_VERSION_OVERRIDE", "400")];
    let output = workspace.create_command("inspect s.toml --json").envs(environment).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((report["vertices"].as_array().unwrap().len(), &report["problems"]), (8, &json!([])));
    let stderr = workspace.run_command("check s.toml", &environment).stderr;
    assert!(stderr.contains("a.geom:2: this keeps the shader from GL 3.3"), "{stderr}");
}

#[test]
fn init_copies_a_shader_with_its_siblings() {
    let workspace = create_quads("");
    workspace.assert_success("init copy --from a.geom");
    assert_eq!(inspect_json(&workspace, "copy"), inspect_json(&workspace, "a.geom"));
    assert!(workspace.get_path("copy/a.vert").exists());
}
