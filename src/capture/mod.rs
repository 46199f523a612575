//! Reads back what the shaders emit, by transform feedback: for the inspector, the path tracer and export.

mod center_lines;
mod conversion;
mod diagnosis;
mod executor;
mod exercise;
mod export;
mod framing;
mod inspection;
mod instancing;
mod invocations;
mod list;
mod logging;
mod morphing;
mod picking;
mod shape_distance;
#[cfg(test)]
mod tests;
mod trace_builder;

pub(crate) use diagnosis::diagnose_output;
pub use executor::{CaptureOutput, CapturedVertex, FeedbackRecorder};
pub use exercise::check_exercise;
pub(crate) use export::{ExportOptions, ExportPlan, ExportSelection};
pub use framing::measure_plain_objects;
pub use inspection::{InvocationReport, evaluate_watch, inspect_invocation};
pub(crate) use invocations::{InvocationId, InvocationList, list_inspectable_objects};
pub use list::{CaptureList, list_captured_objects};
pub use logging::ValueLog;
pub(crate) use morphing::{MAX_MORPH_FRAMES, MorphFrames};
pub use picking::pick_invocation;
pub(crate) use picking::pick_object;
pub use trace_builder::TraceSceneBuilder;

use crate::diagnostic::Diagnostics;
use crate::formats::export::ExportError;
use crate::gl::GlError;
use crate::render::ObjectDescriptor;

/// A failure to capture, trace or export a scene.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum CaptureError {
    #[error(transparent)]
    Shader(#[from] Diagnostics),
    #[error(transparent)]
    Gl(#[from] GlError),
    #[error(transparent)]
    Export(#[from] ExportError),
    #[error("with {name} there would be {count} triangles, and the limit is {limit}; lower {cost_settings}")]
    TooManyTriangles { name: String, count: usize, limit: usize, cost_settings: String },
    #[error(
        "the field is too wide to export: {name} would need a range of {range:.0} m, and the limit is {limit:.0} m"
    )]
    RegionTooWide { name: String, range: f64, limit: f64 },
    #[error(
        "{0} does not emit the same vertices in every frame, so it cannot have morph targets; write numbered files, such as out/%04d.glb"
    )]
    ChangingTopology(String),
    #[error("the scene has no `{requested}`; it has: {}", available.join(", "))]
    UnknownObject { requested: String, available: Vec<String> },
}

/// `count` is the total after adding `object`.
fn check_triangle_limit(object: &ObjectDescriptor, count: usize, limit: usize) -> Result<(), CaptureError> {
    (count <= limit).ok_or_else(|| CaptureError::TooManyTriangles {
        name: object.id.to_string(),
        count,
        limit,
        cost_settings: object.cost_settings.clone(),
    })
}
