//! Tests of preprocessing and parsing that need no driver.

use super::files::{FileState, ShaderSources};
use super::parsed::ParsedSource;
use super::preprocessor::{PreprocessorOptions, preprocess_file};
use crate::diagnostic::Diagnostic;
use crate::shaders::syntax::declarations::Storage;
use proptest::prelude::*;

/// The first of `files` is the shader. The host defines `LEVEL` as 3.
fn preprocess_files(files: &[(&str, &str)]) -> Result<ParsedSource, Diagnostic> {
    let mut sources = ShaderSources::from_directory("shaders".into());
    sources.snapshot.extend(files.iter().map(|(name, text)| (name.to_string(), FileState::Text(text.to_string()))));
    let file = sources.find_file(files[0].0)?.unwrap();
    let options = PreprocessorOptions { defines: vec![("LEVEL".into(), "3".into())], is_plain: false, watch: None };
    preprocess_file(&mut sources, file, &options).map(|(source, _)| source)
}

fn preprocess_text(text: &str) -> Result<ParsedSource, Diagnostic> {
    preprocess_files(&[("main", &format!("#version 330\n{text}"))])
}

#[test]
fn macros_and_conditionals_follow_the_specification() {
    for (text, expected) in [
        ("#define A A + B\n#define B A\nA", "A + A"),
        ("#define F(x) x + x\nF(F(1))", "1 + 1 + 1 + 1"),
        ("#define F(x, y) y x\nF((1, 2),\n3) F", "3 ( 1 , 2 ) F"),
        ("#define F (x)\nF(1)", "( x ) ( 1 )"),
        ("#define F(x) x\n#define G F\nG(1)", "1"),
        ("#define J(a, b) a ## b\n#define N 1\nJ(x, N) J(, y) J(+, =)", "xN y +="),
        ("#define N -1\n-N", "- - 1"),
        ("#define N 1\nN\n#undef N\nN", "1 N"),
        ("#if LEVEL * 2 > 5 && !defined X\na\n#elif 1\nb\n#else\nc\n#endif", "a"),
        ("#if 0\n#if 1\na\n#else\nb\n#endif\n#unknown\n#elif 1 || 1 / 0\nc\n#endif", "c"),
        ("__VERSION__ __LINE__ GL_core_profile", "330 2 1"),
    ] {
        let code = preprocess_text(text).unwrap().code;
        assert_eq!(Vec::from_iter(code.iter_texts(code.get_indices())).join(" "), expected, "{text}");
    }
}

#[test]
fn each_token_maps_to_its_own_file_and_line() {
    let source = preprocess_files(&[
        ("a/main.vert", "// Bézier\r\n#version 330\r\n#include \"b.glsl\"\r\n#include \"c.glsl\"\r\nint last;"),
        ("a/b.glsl", "/* #include \"missing\"\n*/\n# include <../c.glsl> // comment\nint b;"),
        ("c.glsl", "\nint\u{a0}c;"),
    ])
    .unwrap();
    let locate_name = |name| {
        let diagnostic = source.locate_token(source.find_identifier(name), "");
        (diagnostic.path.replace('\\', "/"), diagnostic.line.unwrap())
    };
    assert!(source.code.text.is_ascii() && source.items.len() == 3);
    assert_eq!(locate_name("c"), ("shaders/c.glsl".into(), 2));
    assert_eq!(locate_name("b"), ("shaders/a/b.glsl".into(), 4));
    assert_eq!(locate_name("last"), ("shaders/a/main.vert".into(), 5));
}

#[test]
fn cycle_is_reported_at_the_include_that_closes_it() {
    let files = [("m", "#version 330\n#include \"a\""), ("a", "#include \"b\""), ("b", "\n#include \"./a\"")];
    let error = preprocess_files(&files).err().unwrap();
    assert!(error.path.ends_with('b') && error.line == Some(2) && error.message.contains("a -> b -> a"), "{error}");
}

#[test]
fn file_is_included_once_whether_or_not_an_earlier_include_was_active() {
    for condition in [0, 1] {
        let main = format!("#version 330\n#if {condition}\n#include \"a\"\n#endif\n#include \"a\"");
        assert_eq!(preprocess_files(&[("m", &main), ("a", "out float x;")]).unwrap().get_declarations().len(), 1);
    }
}

#[test]
fn non_ascii_character_is_reported_with_its_code_point() {
    let error = preprocess_text("float x = 1 – 2;").err().unwrap();
    assert!(error.line == Some(2) && error.message.contains("U+2013"), "{error}");
}

#[test]
fn every_form_of_declaration_is_counted() {
    let source = preprocess_text(
        "#define WIDE 1
        layout(triangle_strip, max_vertices = 8) out;
        const int N = 2 * (1 + WIDE), M = N - 1;
        struct Pair { vec2 a, b; };
        void helper(out vec4 not_an_output) { if (true) { not_an_output = vec4(0); } }
        vec3 declared_only(out float x);
        flat out ivec2 one, two[M];
        out Block { mat3 frame; Pair pair; } block;
        out Bare { float[N] weights; };
        out gl_PerVertex { vec4 gl_Position; };
        uniform vec3 tint = vec3(1, 2, 3);
        #if WIDE
        out mat2x4 wide;
        #else
        out float narrow;
        #endif",
    )
    .unwrap();
    let list_sizes = |storage| -> Vec<_> {
        let matching = source.get_declarations().iter().filter(|declaration| declaration.storage == storage);
        matching.map(|declaration| (declaration.name.as_str(), declaration.component_count)).collect()
    };
    assert_eq!(list_sizes(Storage::Out), [("one", 2), ("two", 6), ("block", 13), ("Bare", 4), ("wide", 8)]);
    assert_eq!(list_sizes(Storage::Uniform), [("tint", 3)]);
}

#[test]
fn extreme_sizes_and_depths_do_not_overflow() {
    let text = "const int N = 40000; struct A { mat4 a[N * N], b[N * N]; }; out A[N] c[N];";
    let source = preprocess_text(text).unwrap();
    assert!(source.get_declarations().iter().any(|output| output.name == "c" && output.component_count > 1024));
    for (start, repeated) in [("", "{"), ("", "int a = ("), ("void main() {", "if (a) "), ("void main() ", "{")] {
        if let Ok(source) = preprocess_text(&(start.to_owned() + &repeated.repeat(100_000))) {
            assert!(source.list_output_names().is_empty() && source.get_loop_analysis().loops.is_empty());
        }
    }
    let doubling_macros = String::from_iter((0..60).map(|index| format!("#define A{index} A{0} A{0}\n", index + 1)));
    let nested_calls = format!("#define F(x) x\n{}1{}", "F(".repeat(5000), ")".repeat(5000));
    for text in [doubling_macros + "A0", nested_calls, format!("#if {}", "(".repeat(100_000))] {
        assert!(preprocess_text(&text).is_err());
    }
}

proptest! {
    #![proptest_config(crate::create_seeded_config())]

    #[test]
    fn comments_and_continuations_preserve_line_numbers(text in "(/\\*[a\r\n]{0,4}\\*/|// é\n|#define A \\\\\n1\n|\n| ){0,9}") {
        let text = text.replace('#', "\n#") + "\nint last;";
        let source = preprocess_text(&text).unwrap();
        let expected = 2 + text.replace("\r\n", "\n").matches(['\r', '\n']).count();
        prop_assert_eq!(source.locate_token(source.find_identifier("last"), "").line, Some(expected));
    }
}
