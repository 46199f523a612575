//! Rasterises a world. Each pass builds a list of draw calls, which this module executes and `capture` records.

mod bindings;
mod constants;
mod draw_call;
mod executor;
mod frame;
mod frame_uniforms;
mod gpu_cache;
mod image_cache;
mod light;
mod overlays;
mod passes;
mod post_processor;
mod precompiler;
mod preparation;
mod profiler;
mod reflections;
mod renderer;
mod shadow;
pub(crate) mod uniforms;
mod validator;
mod variant;

pub(crate) use draw_call::{DrawCall, DrawId, DrawRange};
pub use frame::FrameParameters;
pub(crate) use frame::{ImageOutput, Quality};
#[cfg(test)]
pub(crate) use passes::Pass;
pub use passes::PassList;
pub(crate) use passes::{CullingVolume, ObjectDescriptor, PassContext, SceneObject};
pub(crate) use profiler::{PassProfiler, PassStatistics};

pub(crate) use bindings::{InputBinding, ShaderSpaces, UniformControl, list_uniform_controls, validate_scene_uniforms};
pub use renderer::Renderer;
pub(crate) use variant::DebugVariant;
pub use variant::ShaderVariant;
