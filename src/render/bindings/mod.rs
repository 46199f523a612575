//! Decides what sets each input of a user's shader, and reports the inputs that nothing does.

mod attributes;
mod transforms;
mod uniforms;

pub(super) use attributes::{AttributeBinding, bind_attributes, build_vertex_array, describe_attributes};
pub(super) use transforms::PlainTransforms;
pub(crate) use transforms::ShaderSpaces;
pub(crate) use uniforms::{UniformControl, list_uniform_controls, validate_scene_uniforms};
pub(super) use uniforms::{build_plain_uniforms, describe_uniforms};

use crate::diagnostic::Diagnostic;

/// One input of a plain program, for the panel and for `sward check`.
pub(crate) struct InputBinding {
    /// Such as `uniform mat4 MVP`.
    pub(crate) declaration: String,
    /// What sets it.
    pub(crate) source: String,
    pub(crate) warning: Option<Diagnostic>,
}
