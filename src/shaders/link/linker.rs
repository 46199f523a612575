//! Describes and validates a linked program, and maps the driver's errors back to the user's files.

use super::limits::{OutputBudget, check_limits};
use super::log::parse_errors;
use super::request::LinkRequest;
use super::tunables::{DeclaredUniform, TunableUniform, list_declared_uniforms, list_tunables};
use super::validation::{
    find_mismatched_inputs, find_unclosed_brace, find_unwritten_color, find_unwritten_inputs, validate_uniforms,
};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::gl::{InputPrimitive, LinkError, Program, Stage, UniformDeclaration, UniformSet};
use crate::shaders::descriptor::ProgramDescriptor;
use crate::shaders::instrument::feedback::FeedbackLayout;
use crate::shaders::instrument::loop_guards::MAX_LOOP_ITERATIONS;
use crate::shaders::instrument::value_log::LogSchemas;
use crate::shaders::source::parsed::{ParsedSource, StageSource};
use crate::shaders::syntax::declarations::Storage;
use std::rc::Rc;

/// Later errors are mostly consequences of the first few.
const MAX_REPORTED_ERRORS: usize = 4;

/// A linked program, with its sources and what validation found.
pub struct LinkedProgram {
    pub(crate) descriptor: ProgramDescriptor,
    pub(crate) program: Program,
    pub(crate) stages: Vec<StageSource>,
    /// `None` without a geometry stage.
    pub(crate) output_budget: Option<OutputBudget>,
    /// What the geometry stage takes. Without one, it is the descriptor's.
    pub(crate) input: InputPrimitive,
    /// In order of explicit location, and then of declaration.
    pub(crate) vertex_input_names: Vec<String>,
    pub(crate) tunables: Vec<TunableUniform>,
    pub(crate) declared_uniforms: Vec<DeclaredUniform>,
    /// `None` unless it is for capture.
    pub(crate) feedback_layout: Option<FeedbackLayout>,
    /// Problems that do not prevent drawing, and that make `sward check` fail.
    pub(crate) warnings: Vec<Diagnostic>,
    /// Whether the user has written or edited any of its files.
    pub(crate) has_user_code: bool,
    /// Whether that is so for its vertex or geometry stage.
    pub(crate) has_user_geometry: bool,
    pub(crate) loop_probes: Vec<LoopProbe>,
    pub(crate) log_schemas: LogSchemas,
}

/// A program that runs the stages up to `stage`, and outputs only the number of a loop there that does not end.
pub(crate) struct LoopProbe {
    pub(crate) stage: Stage,
    source: Rc<ParsedSource>,
    pub(crate) program: Program,
}

impl LoopProbe {
    /// `loop_number` is what the probe has output.
    pub(crate) fn describe_endless_loop(&self, loop_number: usize) -> Diagnostic {
        let found = self.source.get_loop_analysis().loops.get(loop_number.wrapping_sub(1));
        let message =
            format!("this loop does not end within the limit of {MAX_LOOP_ITERATIONS} iterations per invocation");
        self.source.locate_token(found.map(|found| found.keyword_index), &message)
    }
}

/// Returns the warnings of `programs`, once for each location. Of the variants that exceed a limit there, the one with
/// the most outputs is reported, so that its advice holds for all. `is_set` tells whether the scene sets a key, which
/// resolves a warning that has that key.
pub(crate) fn collect_warnings(programs: &[Rc<LinkedProgram>], is_set: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
    let mut warnings: Vec<Diagnostic> = Vec::new();
    let mut programs = Vec::from_iter(programs);
    programs.sort_by_key(|program| std::cmp::Reverse(program.output_budget.map(|budget| budget.components_per_vertex)));
    for warning in programs
        .iter()
        .flat_map(|program| &program.warnings)
        .filter(|warning| !warning.key.as_deref().is_some_and(&is_set))
    {
        if !warnings.iter().any(|other| other.path == warning.path && other.line == warning.line) {
            warnings.push(warning.clone());
        }
    }
    warnings
}

fn find_stage(stages: &[StageSource], stage: Option<Stage>) -> Option<&Rc<ParsedSource>> {
    stages.iter().find(|other| Some(other.stage) == stage).map(|other| &other.source)
}

impl LinkedProgram {
    /// `programs` are the results of linking each of the request's texts.
    pub(super) fn new(
        request: &LinkRequest,
        programs: &[Result<Program, LinkError>],
        host_uniforms: &[UniformDeclaration],
    ) -> Result<Self, Diagnostics> {
        let LinkRequest { descriptor, stages: all_stages, .. } = request;
        let stages = &all_stages[..request.texts[0].stages.len()];
        let mut live_numbers = UniformSet::default();
        for uniform in &request.live_uniforms {
            live_numbers.set_untyped_value(&uniform.name, &uniform.values);
        }
        let mut program =
            programs[0].as_ref().map_err(|error| locate_errors(stages, error))?.with_values(live_numbers.clone());
        check_input_primitive(descriptor, stages, &program)?;
        let mut geometry_stages = stages.iter().filter(|stage| stage.stage != Stage::Fragment);
        program.writes_point_size = geometry_stages
            .clone()
            .next_back()
            .is_some_and(|last| last.source.get_declarations().iter().any(|output| output.name == "gl_PointSize"));

        let is_edited = |stage: &StageSource| stage.source.has_user_file || descriptor.is_plain();
        let has_user_code = stages.iter().any(is_edited);
        let mut warnings = Vec::new();
        let output_budget = validate_stages(descriptor, stages, &program, host_uniforms, &mut warnings);
        if has_user_code && descriptor.debug_stem.as_deref() != Some("inspect/watch") {
            for [producer, consumer] in stages.array_windows() {
                warnings.extend(find_unwritten_inputs(&producer.source, &consumer.source));
            }
        }
        let mut loop_probes = Vec::new();
        for (text, result) in request.texts.iter().zip(programs).skip(1) {
            let (Some(stage), Some(source)) = (text.probed_stage, find_stage(stages, text.probed_stage)) else {
                continue;
            };
            match result {
                Ok(probe) => loop_probes.push(LoopProbe {
                    stage,
                    source: source.clone(),
                    program: probe.with_values(live_numbers.clone()),
                }),
                Err(error) => {
                    let reason = parse_errors(&error.info_log).first().map_or("", |entry| entry.message);
                    warnings.push(
                        source
                            .locate_token(None, &format!("its loops cannot be checked for an infinite one: {reason}")),
                    );
                }
            }
        }

        let mut vertex_inputs =
            Vec::from_iter(stages[0].source.get_declarations().iter().filter(|input| input.storage == Storage::In));
        vertex_inputs.sort_by_key(|input| input.location);
        Ok(Self {
            input: program.geometry_layout.map_or(descriptor.input, |layout| layout.input),
            vertex_input_names: vertex_inputs.iter().map(|input| input.name.clone()).collect(),
            tunables: list_tunables(&program, stages, host_uniforms, descriptor.is_plain()),
            declared_uniforms: list_declared_uniforms(all_stages),
            feedback_layout: descriptor.get_feedback_layout(stages),
            warnings: warnings.into_iter().map(|warning| warning.with_severity(Severity::Warning)).collect(),
            has_user_geometry: geometry_stages.any(is_edited),
            descriptor: descriptor.clone(),
            stages: stages.into(),
            log_schemas: request.log_schemas.clone(),
            program,
            output_budget,
            has_user_code,
            loop_probes,
        })
    }

    /// Returns the value of `layout(invocations = ...)`, which a GL 3.3 context cannot reflect.
    pub(crate) fn count_invocations(&self) -> usize {
        let source = find_stage(&self.stages, Some(Stage::Geometry));
        source.and_then(|source| source.interface.find_layout(&source.code, "invocations")?.value).unwrap_or(1)
    }
}

fn check_input_primitive(
    descriptor: &ProgramDescriptor,
    stages: &[StageSource],
    program: &Program,
) -> Result<(), Diagnostic> {
    let layout = program.geometry_layout.filter(|layout| !descriptor.accepts_input(layout.input));
    let (Some(layout), Some(source)) = (layout, find_stage(stages, Some(Stage::Geometry))) else { return Ok(()) };
    let expected = descriptor.input;
    let declared = layout.input.to_string();
    let message = match descriptor.plain_files.as_ref().and_then(|files| files.mode_name) {
        Some(mode) => format!(
            "the scene's `mode` is {mode}, which this layout does not accept: set `mode = \"{declared}\"`, or write `layout({expected}) in;`"
        ),
        None => format!("this pass draws {expected}, not {declared}: write `layout({expected}) in;`"),
    };
    Err(source.locate_token(source.find_layout_qualifier(&declared), &message))
}

/// Appends the warnings about each stage by itself. Returns the budget of a geometry stage.
fn validate_stages(
    descriptor: &ProgramDescriptor,
    stages: &[StageSource],
    program: &Program,
    host_uniforms: &[UniformDeclaration],
    warnings: &mut Vec<Diagnostic>,
) -> Option<OutputBudget> {
    let declarations = stages.iter().flat_map(|stage| stage.source.get_declarations());
    let initialized = declarations.filter(|declaration| declaration.has_initializer);
    let initialized_names = Vec::from_iter(initialized.map(|declaration| declaration.name.as_str()));
    let mut output_budget = None;
    for stage in stages {
        if stage.stage == Stage::Fragment {
            warnings.extend(find_unwritten_color(&stage.source));
        }
        output_budget = output_budget.or(check_limits(program, stage, warnings));
        if !descriptor.is_plain() {
            warnings.extend(validate_uniforms(program, &stage.source, &initialized_names, host_uniforms));
        }
    }
    output_budget
}

pub(super) fn locate_errors(stages: &[StageSource], error: &LinkError) -> Diagnostics {
    let mut entries = parse_errors(&error.info_log);
    entries.dedup_by(|a, b| a.line.is_some() && a.line == b.line);
    entries.truncate(MAX_REPORTED_ERRORS);
    if let Some(source) = find_stage(stages, error.stage) {
        if entries.is_empty() {
            return source.create_diagnostic(None, "does not compile, and the driver gives no reason").into();
        }
        let errors = entries.iter().map(|entry| source.create_diagnostic(entry.line, entry.message));
        return Diagnostics(find_unclosed_brace(source).into_iter().chain(errors).collect());
    }
    let mismatches = stages.array_windows().flat_map(|[producer, consumer]| {
        [find_unwritten_inputs, find_mismatched_inputs].map(|find| find(&producer.source, &consumer.source)).concat()
    });
    let mismatches = Vec::from_iter(mismatches.take(MAX_REPORTED_ERRORS));
    if !mismatches.is_empty() {
        return Diagnostics(mismatches);
    }
    let paths: Vec<_> = stages.iter().map(|stage| stage.source.files[0].path.as_str()).collect();
    let messages: Vec<_> = entries.iter().map(|entry| entry.message).collect();
    Diagnostic::new(paths.join(", "), format!("do not link: {}", messages.join("; "))).into()
}
