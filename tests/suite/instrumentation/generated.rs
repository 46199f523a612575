//! Compares the inspector and watches with an interpreter, on random shaders.

use super::generator::{GeneratedShader, generate_statements};
use crate::plain::{create_workspace, inspect_json};
use crate::support::{RenderFixture, create_seeded_config, open_world, write_file};
use glam::{DVec2, UVec2};
use proptest::test_runner::{Config, TestRunner};
use serde_json::json;
use std::cell::RefCell;
use sward::capture::{CapturedVertex, evaluate_watch, inspect_invocation, pick_invocation};
use sward::render::FrameParameters;
use sward::shaders::{FileState, LiveNumbers};

const SCENE: &str = "[[primitives]]\nshaders = 'a'\ncount = 1\n";
const VERTEX_SHADER: &str = "void main() { gl_Position = vec4(0, 0, 0, 1); }";
/// The shaders declare this `max_vertices`.
const MAX_VERTICES: usize = 64;

fn check_generated_shaders(case_count: u32, check_shader: impl Fn(&GeneratedShader)) {
    let config = Config { cases: case_count, max_shrink_iters: 100, ..create_seeded_config() };
    let result = TestRunner::new(config).run(&generate_statements(), |statements| {
        let shader = GeneratedShader::new(&statements);
        proptest::prop_assume!(shader.vertex_xs.len() <= MAX_VERTICES);
        check_shader(&shader);
        Ok(())
    });
    result.unwrap();
}

/// `SWARD_GENERATED_SHADERS` sets the number of shaders.
#[test]
fn instrumented_shader_computes_what_the_interpreter_does() {
    let case_count = std::env::var("SWARD_GENERATED_SHADERS").map_or(60, |count| count.parse().unwrap());
    let world = open_world(&format!("render.samples = 1\n{SCENE}"), "");
    let frame = FrameParameters::from_time(&world, UVec2::splat(9), 0.0);
    let vertex_shader = format!("#version 330 core\n{VERTEX_SHADER}");
    let fixture = RefCell::new(RenderFixture::with_shaders(&[("a.vert", &vertex_shader)]));
    fixture.borrow_mut().renderer.programs.live_numbers = LiveNumbers::Always;
    check_generated_shaders(case_count, |GeneratedShader { text, vertex_xs, assignments }| {
        let renderer = &mut fixture.borrow_mut().renderer;
        renderer.programs.reload_files([("a.geom".into(), FileState::Text(text.clone()))].into()).expect(text);
        renderer.link_frame_programs(&world, &frame).expect(text);
        let id = pick_invocation(renderer, &world, &frame, DVec2::splat(4.5)).unwrap().expect(text);
        let report = inspect_invocation(renderer, &world, &frame, &id).unwrap().unwrap();
        let read_x = |record: &sward::shaders::LoggedValue| record.get_fields()[0].1.get_floats()[0];
        assert_eq!(&Vec::from_iter(report.vertex_records.iter().map(read_x)), vertex_xs, "{text}");
        // These come from the variant that logs nothing.
        let list_positions =
            |vertices: &[CapturedVertex]| Vec::from_iter(vertices.iter().map(|vertex| vertex.position));
        assert_eq!(list_positions(&report.output_vertices), list_positions(&report.emit_calls), "{text}");
        for (line, sums) in assignments {
            let watch = format!("a.geom:{line}:sum").parse().unwrap();
            let log = evaluate_watch(renderer, &world, &frame, (&id, &report), &watch).expect(text);
            let values = Vec::from_iter(log.values.iter().map(|value| value.to_string().parse::<i32>().unwrap()));
            assert_eq!(&values, sums, "line {line} of\n{text}");
        }
    });
}

#[test]
fn inspect_command_reports_what_the_interpreter_computes() {
    let workspace = create_workspace(SCENE, &[("a.vert", VERTEX_SHADER)]);
    check_generated_shaders(12, |GeneratedShader { text, vertex_xs, assignments }| {
        write_file(workspace.get_path("a.geom"), text);
        let options = String::from_iter(assignments.iter().map(|(line, _)| format!(" --watch a.geom:{line}:sum")));
        let report = inspect_json(&workspace, &format!("s.toml{options}"));
        let vertices = Vec::from_iter(vertex_xs.iter().map(|x| json!({ "gl_Position": [x, 0.0, 0.0, 1.0] })));
        assert_eq!(report["vertices"], json!(vertices), "{text}");
        for (line, sums) in assignments {
            assert_eq!(report["watches"][format!("a.geom:{line}:sum")], json!(sums), "line {line} of\n{text}");
        }
    });
}
