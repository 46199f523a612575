//! Particular shaders that are valid GLSL and unusual, or wrong in a way that is easy to miss.

use crate::plain::inspect_json;
use crate::support::{Workspace, list_files, write_file};
use serde_json::json;

const LAYOUT: &str = "layout(points) in;\nlayout(points, max_vertices = 8) out;\n";
const MAIN: &str = "void main() { gl_Position = vec4(0.25, 0, 0, 1); EmitVertex(); }\n";

fn create_shader(text: &str) -> Workspace {
    let workspace = Workspace::new();
    write_file(workspace.get_path("a.geom"), text);
    workspace
}

#[test]
fn every_valid_spelling_gives_the_same_vertex() {
    let plain = format!("#version 330 core\n{LAYOUT}{MAIN}");
    let declare = |declarations: &str| plain.replace("void main", &format!("{declarations}\nvoid main"));
    for text in [
        plain.replace('\n', "\r"),
        plain.replace("330 core", "320 es\nprecision highp float;"),
        plain.replace("core\n", "core\n#if __VERSION__ >= 400\n#extension GL_ARB_gpu_shader5 : enable\n#endif\n"),
        declare("#define HALF(x) (x /* a\nb */ / 2.0)").replace("0.25", "HALF(0.5)"),
        declare("#define JOIN(a, b) a##b\nconst float quarter = .25;").replace("0.25", "JOIN(quar, ter)"),
        declare("#ifdef GL_core_profile\n#define X .25\n#endif").replace("0.25", "X"),
        declare("#define X \\\n .25\n#undef Y\n#if Y + 1 == 2 >> 1\n#elif 1\n#error wrong\n#endif")
            .replace("0.25", "X"),
        declare("invariant out vec3 color;").replace("Emit", "color = vec3(1); Emit"),
        declare("const int max_vertices = 0; // größer"),
        declare("#line 100\nconst float x = __LINE__ / 100 * .25;").replace("0.25", "x"),
    ] {
        let report = inspect_json(&create_shader(&text), "a.geom --index 0");
        assert_eq!(report["vertices"][0]["gl_Position"], json!([0.25, 0.0, 0.0, 1.0]), "{text}");
        assert_eq!(report["problems"], json!([]), "{text}");
    }
}

#[test]
fn error_names_the_line_in_the_file() {
    for (declarations, expected) in [
        ("#line 100\nfloat x = typo;", "a.geom:5: "),
        ("#define F(a, b) a\nfloat x = F(1.0,\n2.0);\nfloat y = typo;", "a.geom:7: "),
        ("#define F(a, b) a\nfloat x = F(1.0);", "a.geom:5: "),
        ("#if 1", "a.geom:4: "),
        ("\n#endif", "a.geom:5: "),
        ("#error unfinished", "a.geom:4: "),
        ("#include \"a.geom\"", "a.geom:4: include cycle"),
    ] {
        let workspace = create_shader(&format!("#version 330 core\n{LAYOUT}{declarations}\n{MAIN}"));
        workspace.assert_failure("check a.geom", 1, expected);
    }
}

#[test]
fn watch_with_a_side_effect_is_refused() {
    let functions = "int total; int count() { return total++; } int wrap() { return count(); } \
        int set(out int n) { n = 1; return 1; } int emit() { EmitVertex(); return 1; } int twice(int n) { n *= 2; return n; }";
    let main = MAIN.replace("{", "{ int i = 3;");
    let workspace = create_shader(&format!("#version 330 core\n{LAYOUT}#define STEP --i\n{functions}\n{main}"));
    for expression in ["i++", "i=1", "i+=1", "STEP", "count()", "wrap()", "set(i)", "emit()"] {
        workspace.assert_failure(&format!("inspect a.geom --watch a.geom:6:{expression}"), 1, "side effect");
    }
    let report = inspect_json(&workspace, "a.geom --watch a.geom:6:twice(i)==6");
    assert_eq!(report["watches"]["a.geom:6:twice(i)==6"], json!([true]));
}

#[test]
fn endless_loop_is_found_wherever_its_counter_is_written() {
    for body in ["i = 0;", "restart(i);", "RESTART;"] {
        let declarations = "#define RESTART i = 0\nvoid restart(inout int n) { n = 0; }\n";
        let main = MAIN.replace("{", &format!("{{ float x; for (int i = 0; i < 4; i++) {{ {body} x += 1e-6; }}"));
        let workspace =
            create_shader(&format!("#version 330 core\n{LAYOUT}{declarations}{}", main.replace("0.25", "x")));
        workspace.assert_failure("check a.geom", 1, "a.geom:6: ");
    }
}

/// Mesa writes the text of each program that it links into `MESA_SHADER_CAPTURE_PATH`.
#[test]
fn no_variant_of_a_shader_at_the_output_limit_exceeds_it() {
    let main =
        "void main() {\nint i = 0;\nwhile (i++ < 256) { gl_Position = vec4(0.001 * i, 0, 0, 1); EmitVertex(); }\n}";
    let workspace = create_shader(&format!("#version 330 core\n{}{main}", LAYOUT.replace('8', "256")));
    let directory = workspace.get_path("programs");
    std::fs::create_dir(&directory).unwrap();
    let environment =
        [("MESA_SHADER_CAPTURE_PATH", directory.to_str().unwrap()), ("MESA_SHADER_CACHE_DISABLE", "true")];
    workspace.run_command("check a.geom", &environment);
    for path in list_files(&directory) {
        let text = std::fs::read_to_string(&path).unwrap();
        let Some((_, rest)) = text.split_once("[geometry shader]") else { continue };
        let stage = rest.split("[fragment shader]").next().unwrap();
        let has_output = stage.contains("out vec") || stage.contains("out float");
        assert!(!stage.replace(' ', "").contains("max_vertices=256") || !has_output, "{stage}");
    }
    let arguments = "render a.geom --size 8x8 -o a.png --set watches.0.at=a.geom:6:i --set watches.0.show=color";
    workspace.assert_warning(arguments, "GL 3.3 has room only up to max_vertices = 204");
}
