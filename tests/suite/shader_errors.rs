//! Mistakes in users' shaders that the driver accepts.

use crate::support::{Workspace, edit_shader, read_embedded_shader, write_file};

const SMALL: &str = "--size 160x90";
const BLANK_GEOM: &str = "lessons/grass/blank.geom";
const DEFAULT_FRAG: &str = "lessons/grass/default.frag";
const DEFAULT_VERT: &str = "lessons/grass/default.vert";

/// Returns a workspace with one edited shader, and the `file:line: ` of the edit.
fn edit_in_workspace(name: &str, pattern: &str, replacement: &str) -> (Workspace, String) {
    let workspace = Workspace::new();
    write_file(workspace.get_path("glsl").join(name), edit_shader(name, pattern, replacement));
    let line = 1 + read_embedded_shader(name).split(pattern).next().unwrap().matches('\n').count();
    (workspace, format!("{}:{line}: ", name.rsplit('/').next().unwrap()))
}

#[test]
fn infinite_loop_is_reported_at_its_line() {
    let loop_prefix = "void main() { float t = 0.0; while (t < 1.0 + ";
    for (scene, name, pattern, replacement) in [
        ("meadow", "grass/blade.geom", "vertex <= 2 * rows; vertex++", "vertex <= 2 * rows; ".into()),
        ("meadow", "grass/blade.geom", "vertex <= 2 * rows; vertex++", "vertex <= 2 * rows; vertex--".into()),
        ("meadow", "grass/blade.vert", "void main() {", format!("{loop_prefix}u_time) t = sin(t);")),
        ("curl", "curves/tube.geom", "rows > 0; rows--", "rows > 0; ".into()),
        ("blank", DEFAULT_FRAG, "void main() {", format!("{loop_prefix}v_albedo.x) t = sin(t + v_albedo.y);")),
    ] {
        let (workspace, location) = edit_in_workspace(name, pattern, &replacement);
        let expected = format!("{location}this loop does not end");
        workspace.assert_failure(&format!("check {scene}"), 1, &expected);
        workspace.assert_failure(&format!("render {scene} -o a.png"), 1, &expected);
        if name != DEFAULT_FRAG {
            workspace.assert_failure(&format!("export {scene} -o a.obj"), 1, &expected);
        }
    }
}

#[test]
fn finite_loops_are_unaffected() {
    let loops =
        "void main() { int n = 0; do n++; while (n < 50); for (;;) if (++n == 1000) break; if (n != 1000) return;";
    let (workspace, _) = edit_in_workspace(BLANK_GEOM, "void main() {", loops);
    workspace.assert_success(&format!("render blank {SMALL} -o edited.png"));
    std::fs::remove_dir_all(workspace.get_path("glsl")).unwrap();
    workspace.assert_success(&format!("render blank {SMALL} -o original.png"));
    assert!(workspace.read_image("edited.png") == workspace.read_image("original.png"));
}

#[test]
fn input_that_nothing_supplies_is_reported() {
    let (workspace, location) =
        edit_in_workspace(DEFAULT_FRAG, "in vec3 v_albedo;", "in vec3 v_albdeo;\n#define v_albedo v_albdeo");
    workspace.assert_failure("check blank", 1, &format!("{location}the input `v_albdeo` is never written"));
    workspace.assert_failure("check blank", 1, "did you mean `v_albedo`?");

    let (workspace, location) = edit_in_workspace(DEFAULT_VERT, "location = 1) in vec2", "location = 12) in vec2");
    workspace.assert_failure("check blank", 1, &format!("{location}the input `a_tile_corner` is at location 12"));

    let (workspace, _) = edit_in_workspace(BLANK_GEOM, "void main", "uniform float unused = 1.0;\nvoid main");
    workspace.assert_warning("check blank --set uniforms.unused=2", "`uniforms.unused` has no effect");
}

#[test]
fn geometry_shader_alone_has_its_colours() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("glsl/alone.geom"), read_embedded_shader(BLANK_GEOM));
    workspace.assert_success(&format!("render blank {SMALL} --set grass.shaders=alone -o a.png"));
    let image = workspace.read_image("a.png");
    assert!(image.pixels().filter(|pixel| pixel[1] > pixel[0].saturating_add(30) && pixel[1] > pixel[2]).count() > 300);
}

#[test]
fn lesson_shader_grows_on_a_mesh() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("m.obj"), "v 0 5 0\nv 0 5 1\nv 1 5 0\nf 1 2 3");
    write_file(workspace.get_path("s.toml"), "grass = { on = 'm.obj', shaders = 'lessons/grass/blank' }");
    workspace.assert_success("export s.toml --only grass -o a.obj");
    let bounds = workspace.load_model("a.obj").mesh.compute_bounds();
    assert!((bounds.min.y - 5.0).abs() < 1e-3 && bounds.max.x < 1.1);
}

#[test]
fn advised_vertex_limit_holds_for_every_variant() {
    let (workspace, _) = edit_in_workspace(BLANK_GEOM, "max_vertices = 3", "max_vertices = 100");
    workspace.assert_failure("check blank", 1, "lower max_vertices to 64");
    let (workspace, _) = edit_in_workspace(BLANK_GEOM, "max_vertices = 3", "max_vertices = 64");
    workspace.assert_success("check blank");
    let (workspace, _) = edit_in_workspace("lessons/grass/1-roots.geom", "max_vertices = 1", "max_vertices = 64");
    workspace.assert_failure("check lesson-1", 1, "17 components");
}

#[test]
fn nan_normal_keeps_its_triangle() {
    let (workspace, _) =
        edit_in_workspace(BLANK_GEOM, "normal = vec3(0.0, 0.0, 1.0)", "normal = normalize(vec3(root.y))");
    workspace.assert_warning("export blank --only grass -o a.obj", "a normal that is NaN");
    assert_eq!(workspace.query_info("a.obj")["triangles"], 900);
    workspace.assert_warning(&format!("trace blank {SMALL} --spp 1 -o a.png"), "a normal that is NaN");
}

#[test]
fn include_is_an_error_only_if_it_is_active() {
    let (workspace, _) =
        edit_in_workspace(BLANK_GEOM, "void main", "#if 0\n#include \"absent.glsl\"\nnaïve\n#endif\nvoid main");
    workspace.assert_success("check blank");
    let (workspace, _) =
        edit_in_workspace(BLANK_GEOM, "void main", "#if 1\n#include \"absent.glsl\"\n#endif\nvoid main");
    workspace.assert_failure("check blank", 1, "cannot find `absent.glsl`");
}

#[test]
fn output_that_gl_would_drop_is_reported() {
    for (name, pattern, replacement, expected) in [
        (BLANK_GEOM, "void main() {", "void main() { emit_vertex(UP, UP, vec2(0), UP);", "than max_vertices = 3"),
        (BLANK_GEOM, "normal = vec3(0.0, 0.0, 1.0)", "normal = normalize(vec3(root.y))", "a normal that is NaN"),
        (DEFAULT_FRAG, "    frag_color =", "vec4 frag_color =", "`frag_color` is never written"),
    ] {
        let (workspace, _) = edit_in_workspace(name, pattern, replacement);
        workspace.assert_failure("check blank", 1, expected);
        workspace.assert_warning(&format!("render blank {SMALL} -o a.png"), expected);
    }
}

#[test]
fn missing_brace_is_reported_in_its_own_file() {
    let (workspace, location) = edit_in_workspace("common/view.glsl", "float saturate", "void f() { float saturate");
    workspace.assert_failure("check blank", 1, &format!("{location}a `}}` is missing"));
}

#[test]
fn misnamed_file_is_reported() {
    for name in ["glsl/blank.geom", "glsl/lessons/grass/blank.geom.txt"] {
        let workspace = Workspace::new();
        write_file(workspace.get_path(name), read_embedded_shader(BLANK_GEOM));
        workspace.assert_warning("check blank", "this file is not used");
    }
}
