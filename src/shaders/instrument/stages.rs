//! The changes to a program's stages that capture, the inspector and watches make.

use super::feedback::{FeedbackLayout, add_source_pass, offset_indices};
use super::outputs::remove_outputs;
use super::rewriter::Rewriter;
use super::value_log::{LogSchemas, convert_to_log, format_log_call};
use crate::diagnostic::{Diagnostic, reject};
use crate::gl::Stage;
use crate::shaders::source::parsed::{SourceLocation, StageSource, create_diagnostic_at};
use crate::shaders::source::watch::Watch;
use crate::shaders::syntax::declarations::Storage;

/// GL 3.3 guarantees this many output components for one invocation of a geometry shader.
const MAX_TOTAL_OUTPUT_COMPONENTS: usize = 1024;

/// What a program is changed to output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Instrumentation {
    #[default]
    None,
    /// The geometry stage logs its inputs, and its outputs at each `EmitVertex`.
    InterfaceLog,
    /// `stage` logs the values of a watch. An array needs other code, which only the compiler can tell.
    WatchLog { watch: Watch, stage: Stage, is_array: bool },
    /// `inspect/watch.frag` receives the latest value of a watch in `stage`.
    WatchColor { watch: Watch, stage: Stage },
}

/// Inserts the statement that `format_code` makes of the watch's expression, so that it runs with the watch's line.
fn insert_watch(
    rewriter: &mut Rewriter,
    watch: &Watch,
    format_code: impl Fn(&str) -> String,
) -> Result<(), Diagnostic> {
    let source = rewriter.source;
    let Some(file_index) = source.files.iter().position(|file| watch.matches_file(file)) else {
        reject!("the shaders no longer use {}", watch.file_name);
    };
    let location = SourceLocation { file_index, line: watch.line };
    let create_error = |message: &str| create_diagnostic_at(&source.files, location, message);
    let line = source.find_line_tokens(location);
    let is_in_file = (1..=source.files[file_index].text.lines().count()).contains(&watch.line);
    let expression = match &source.watched_expression {
        Some(expression) => expression,
        // An inactive line never runs.
        None if is_in_file => return Ok(()),
        None => return Err(create_error("this line is not within a function")),
    };
    let line = line.unwrap_or_default();
    let function = source.iter_functions().filter(|function| function.definition.overlaps_line(&line)).last();
    let function = function.ok_or_else(|| create_error("this line is not within a function"))?;
    if let Some(reason) = source.analyze_data_flow().find_side_effect(expression) {
        return Err(create_error(&format!("a watch may not have a side effect, and {reason}")));
    }
    let code = format_code(&rewriter.format_expression(expression));
    rewriter.insert_statement(function.definition.find_insertion_point(&source.code, &line), &code);
    Ok(())
}

impl Instrumentation {
    pub(crate) fn is_log(&self) -> bool {
        matches!(self, Self::InterfaceLog | Self::WatchLog { .. })
    }

    /// Returns the watch that `stage` evaluates.
    pub(crate) fn get_watch(&self, stage: Stage) -> Option<&Watch> {
        match self {
            Self::WatchLog { watch, stage: watched_stage, .. } | Self::WatchColor { watch, stage: watched_stage } => {
                (*watched_stage == stage).then_some(watch)
            }
            Self::None | Self::InterfaceLog => None,
        }
    }

    /// The stages after one that logs are not linked, but their declarations still determine the matrices.
    pub(crate) fn count_linked_stages(&self, stages: &[StageSource]) -> usize {
        if let Self::WatchLog { stage: Stage::Vertex, .. } = self { 1 } else { stages.len() }
    }

    /// `rewriters` are those of the linked `stages`. `layout` is given for a program that transform feedback records.
    pub(crate) fn instrument_stages(
        &self,
        stages: &[StageSource],
        rewriters: &mut [Rewriter],
        layout: Option<&FeedbackLayout>,
    ) -> Result<LogSchemas, Diagnostic> {
        if layout.is_some() {
            rewriters.iter_mut().for_each(offset_indices);
        }
        match self {
            Self::None if let Some(FeedbackLayout::Outputs(_)) = layout => {
                rewriters.iter_mut().zip(stages).for_each(|(rewriter, stage)| add_source_pass(rewriter, stage.stage));
            }
            Self::None => {}
            Self::InterfaceLog | Self::WatchLog { .. } => {
                let Some((rewriter, stage)) = rewriters.iter_mut().zip(stages).next_back() else {
                    return Ok(Vec::new());
                };
                if let Self::WatchLog { watch, is_array, .. } = self {
                    insert_watch(rewriter, watch, |expression| format_log_call(expression, *is_array))?;
                }
                let producer = (*self == Self::InterfaceLog).then(|| &*stages[0].source);
                return Ok(convert_to_log(rewriter, stage.stage, producer));
            }
            Self::WatchColor { watch, stage } => add_color_output(stages, rewriters, watch, *stage)?,
        }
        Ok(Vec::new())
    }
}

/// Fails if the geometry stage has no room for one more output, even without its own.
fn check_room_for_color(stage: &StageSource) -> Result<(), Diagnostic> {
    let source = &stage.source;
    let Some(layout) = source.interface.find_layout(&source.code, "max_vertices") else { return Ok(()) };
    let built_in_outputs = source
        .get_declarations()
        .iter()
        .filter(|output| output.storage == Storage::Out && output.name.starts_with("gl_"));
    let component_count = 4 + built_in_outputs.map(|output| output.component_count).sum::<usize>() + 1;
    let limit = MAX_TOTAL_OUTPUT_COMPONENTS / component_count;
    if layout.value.is_some_and(|max_vertices| max_vertices > limit) {
        let message =
            format!("a colour needs one more output, for which GL 3.3 has room only up to max_vertices = {limit}");
        return Err(source.locate_token(Some(layout.name_index), &message));
    }
    Ok(())
}

/// A value from the vertex stage passes through a geometry stage as the mean over its input vertices.
fn add_color_output(
    stages: &[StageSource],
    rewriters: &mut [Rewriter],
    watch: &Watch,
    watched_stage: Stage,
) -> Result<(), Diagnostic> {
    let has_geometry_stage = stages.len() > 2;
    let vertex_output = if has_geometry_stage { "sward_vertex_value" } else { "v_watched_value" };
    for (rewriter, stage) in rewriters.iter_mut().zip(stages) {
        if stage.stage == watched_stage {
            insert_watch(rewriter, watch, |expression| format!("sward_value = float({expression});"))?;
            rewriter.add_prologue("float sward_value = 0.0;");
        }
        if stage.stage == Stage::Vertex && watched_stage == Stage::Vertex {
            rewriter.add_epilogue(&format!("out float {vertex_output};"));
            rewriter.run_after_main(&format!("{vertex_output} = sward_value;"));
        }
        if stage.stage == Stage::Vertex && !has_geometry_stage {
            remove_outputs(rewriter);
        } else if stage.stage == Stage::Geometry {
            check_room_for_color(stage)?;
            remove_outputs(rewriter);
            rewriter.add_epilogue("out float v_watched_value;");
            if watched_stage == Stage::Vertex {
                rewriter.add_epilogue("in float sward_vertex_value[];");
                rewriter.replace_emit_vertex(
                    "float sum = 0.0; for (int i = 0; i < gl_in.length(); i++) sum += sward_vertex_value[i]; \
                     v_watched_value = sum / float(gl_in.length()); EmitVertex();",
                );
            } else {
                rewriter.replace_emit_vertex("v_watched_value = sward_value; EmitVertex();");
            }
        }
    }
    Ok(())
}
