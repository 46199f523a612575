//! Checks shaders against GL 3.3's minimum limits. Mesa accepts far more, and other drivers then reject the shader.

use crate::diagnostic::Diagnostic;
use crate::gl::{Gl, Program, Stage};
use crate::shaders::generated::GENERATED_PREFIX;
use crate::shaders::source::parsed::StageSource;
use crate::shaders::syntax::declarations::Storage;
use std::fmt;

const MAX_GEOMETRY_OUTPUT_VERTICES: usize = 256;
const MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS: usize = 1024;
const MAX_GEOMETRY_OUTPUT_COMPONENTS: usize = 128;
const MAX_VERTEX_OUTPUT_COMPONENTS: usize = 64;
const MAX_UNIFORM_COMPONENTS: usize = 1024;
const MAX_TEXTURE_IMAGE_UNITS: usize = 16;
const MAX_REPORTED_REQUIREMENTS: usize = 8;
/// Every vertex has a `gl_Position`.
const POSITION_COMPONENTS: usize = 4;

/// The output that one geometry shader invocation declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OutputBudget {
    pub(crate) max_vertices: usize,
    pub(crate) components_per_vertex: usize,
}

impl OutputBudget {
    fn get_vertex_limit(self) -> usize {
        MAX_GEOMETRY_OUTPUT_VERTICES.min(MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS / self.components_per_vertex)
    }

    pub(crate) fn is_exceeded(self) -> bool {
        self.max_vertices > self.get_vertex_limit()
    }
}

impl fmt::Display for OutputBudget {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { max_vertices, components_per_vertex: components } = self;
        let total = max_vertices * components;
        write!(
            f,
            "{max_vertices} vertices x {components} components = {total} of {MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS}"
        )
    }
}

/// Reports what keeps each stage of a newer GLSL version from GL 3.3, by compiling it as version 330.
pub(crate) fn find_version_requirements(gl: &Gl, stages: &[StageSource]) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for StageSource { stage, source } in stages {
        let version = source.version;
        if version <= 330 || source.files[0].name.starts_with(GENERATED_PREFIX) {
            continue;
        }
        let text = source.code.text.replacen(&version.to_string(), "330", 1);
        let Err(error) = gl.compile_stage(*stage, &text) else {
            let message =
                format!("GL 3.3 lacks GLSL {version}, and nothing else here needs it: write `#version 330 core`");
            diagnostics.push(source.create_diagnostic(Some(1), &message));
            continue;
        };
        let mut entries = super::log::parse_errors(&error.info_log);
        entries.dedup_by_key(|entry| entry.line);
        let describe_entry =
            |entry: &super::log::LogEntry| format!("this keeps the shader from GL 3.3. As GLSL 330: {}", entry.message);
        diagnostics.extend(
            entries
                .iter()
                .take(MAX_REPORTED_REQUIREMENTS)
                .map(|entry| source.create_diagnostic(entry.line, &describe_entry(entry))),
        );
    }
    diagnostics
}

/// Appends a diagnostic for each limit that one stage exceeds. Returns the budget of a geometry stage.
pub(crate) fn check_limits(
    program: &Program,
    StageSource { stage, source }: &StageSource,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<OutputBudget> {
    let mut report_excess = |token_index: Option<usize>, excess: String| {
        let message = format!("exceeds GL 3.3's minimum limits, so other drivers may reject it: {excess}");
        diagnostics.push(source.locate_token(token_index, &message));
    };
    let mut output_count = POSITION_COMPONENTS;
    let mut uniform_count = 0;
    let mut sampler_count = 0;
    for declaration in source.get_declarations() {
        match declaration.storage {
            Storage::Out => output_count += declaration.component_count,
            Storage::Uniform if !program.is_uniform_active(&declaration.name) => {}
            Storage::Uniform if declaration.is_sampler => sampler_count += declaration.component_count,
            Storage::Uniform => uniform_count += declaration.component_count,
            Storage::In | Storage::Other => {}
        }
    }
    let max_outputs =
        if *stage == Stage::Vertex { MAX_VERTEX_OUTPUT_COMPONENTS } else { MAX_GEOMETRY_OUTPUT_COMPONENTS };
    for (count, limit, description) in [
        (output_count, max_outputs, "output components per vertex"),
        (uniform_count, MAX_UNIFORM_COMPONENTS, "uniform components"),
        (sampler_count, MAX_TEXTURE_IMAGE_UNITS, "samplers"),
    ] {
        if count > limit {
            report_excess(None, format!("{count} {description}; use at most {limit}"));
        }
    }

    let layout = program.geometry_layout.filter(|_| *stage == Stage::Geometry)?;
    let budget = OutputBudget { max_vertices: layout.max_vertices, components_per_vertex: output_count };
    if budget.is_exceeded() {
        let limit = budget.get_vertex_limit();
        report_excess(
            source.find_layout_qualifier("max_vertices"),
            format!("{budget}; lower max_vertices to {limit}, or write fewer outputs"),
        );
    }
    Some(budget)
}
