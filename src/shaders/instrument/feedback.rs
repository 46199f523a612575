//! Prepares a program for transform feedback, and describes the records that it writes.

use super::rewriter::Rewriter;
use crate::conventions::{AttributeSemantic, Semantic};
use crate::gl::Stage;
use crate::shaders::source::parsed::StageSource;
use crate::shaders::syntax::declarations::Storage;

/// A command that draws part of a range restarts `gl_PrimitiveIDIn` and `gl_InstanceID`, so these are added to them.
pub(crate) const FIRST_PRIMITIVE: &str = "sward_first_primitive";
pub(crate) const FIRST_INSTANCE: &str = "sward_first_instance";
/// If set, `gl_Position` holds the indices of the primitive and the instance. An output of their own could exceed the
/// limit on a geometry shader's output.
pub(crate) const IS_SOURCE_PASS: &str = "sward_is_source_pass";
/// Each of those indices is two digits in this radix, because a float is exact only up to 2²⁴.
pub(crate) const SOURCE_RADIX: u32 = 1 << 16;
/// The outputs of `emit_vertex`, in the order of `CapturedVertex`'s fields.
const EMIT_VERTEX_VARYINGS: [&str; 5] = ["v_position", "v_normal", "v_uv", "v_albedo", "v_source"];

/// A recorded output of a geometry shader that calls `EmitVertex` itself.
#[derive(Clone)]
pub(crate) struct RecordedOutput {
    pub(crate) semantic: AttributeSemantic,
    /// Without the name of its block.
    pub(crate) name: String,
    /// As `glTransformFeedbackVaryings` takes it.
    varying_name: String,
    pub(crate) component_count: usize,
}

/// What transform feedback records of each vertex.
#[derive(Clone)]
pub(crate) enum FeedbackLayout {
    /// The arguments of `emit_vertex`, and the index of the input primitive.
    EmitVertex,
    /// `gl_Position`, followed by these.
    Outputs(Vec<RecordedOutput>),
}

impl FeedbackLayout {
    pub(crate) fn from_stages(stages: &[StageSource], is_plain: bool) -> Self {
        let Some(StageSource { source, .. }) = stages.iter().find(|source| source.stage == Stage::Geometry) else {
            return Self::EmitVertex;
        };
        let calls = source.code.get_indices().filter(|&index| source.code.get_text(index) == "EmitVertex");
        let mut emitting_files =
            calls.map(|index| &source.files[source.get_token_location(index).file_index]).peekable();
        if !is_plain && emitting_files.peek().is_some() && emitting_files.all(|file| file.name == "common/emit.glsl") {
            return Self::EmitVertex;
        }
        let mut outputs: Vec<RecordedOutput> = Vec::new();
        for declaration in source.get_declarations().iter().filter(|output| output.storage == Storage::Out) {
            for variable in declaration.list_variables().iter().filter(|variable| variable.is_referenced) {
                if let Some(semantic @ (AttributeSemantic::Normal | AttributeSemantic::Uv | AttributeSemantic::Color)) =
                    AttributeSemantic::from_name(&variable.name, Some(&variable.type_name))
                    && variable.array_length.or(declaration.array_length).is_none()
                    && outputs.iter().all(|output| output.semantic != semantic)
                {
                    let varying_name = declaration.get_reflected_name(variable);
                    outputs.push(RecordedOutput {
                        semantic,
                        name: variable.name.clone(),
                        varying_name,
                        component_count: variable.component_count,
                    });
                }
            }
        }
        Self::Outputs(outputs)
    }

    pub(crate) fn list_varyings(&self) -> Vec<String> {
        match self {
            Self::EmitVertex => EMIT_VERTEX_VARYINGS.map(String::from).into(),
            Self::Outputs(outputs) => ["gl_Position".into()]
                .into_iter()
                .chain(outputs.iter().map(|output| output.varying_name.clone()))
                .collect(),
        }
    }
}

/// Gives the built-in indices the values that they have when the whole range is drawn.
pub(super) fn offset_indices(rewriter: &mut Rewriter) {
    rewriter.rename_identifier("gl_PrimitiveIDIn", format!("(gl_PrimitiveIDIn + {FIRST_PRIMITIVE})"));
    rewriter.rename_identifier("gl_InstanceID", format!("(gl_InstanceID + {FIRST_INSTANCE})"));
    rewriter.add_prologue(&format!("uniform int {FIRST_PRIMITIVE}, {FIRST_INSTANCE};"));
}

/// Implements [`IS_SOURCE_PASS`].
pub(super) fn add_source_pass(rewriter: &mut Rewriter, stage: Stage) {
    if stage == Stage::Vertex {
        rewriter.add_epilogue("flat out int sward_instance;");
        rewriter.run_after_main(&format!("sward_instance = gl_InstanceID + {FIRST_INSTANCE};"));
    } else {
        let indices = format!("ivec2(gl_PrimitiveIDIn + {FIRST_PRIMITIVE}, sward_instance[0])");
        let digits = format!("vec4({indices} / {SOURCE_RADIX}, {indices} % {SOURCE_RADIX}).xzyw");
        rewriter.add_epilogue(&format!("flat in int sward_instance[]; uniform bool {IS_SOURCE_PASS};"));
        rewriter.replace_emit_vertex(&format!("if ({IS_SOURCE_PASS}) gl_Position = {digits}; EmitVertex();"));
    }
}
