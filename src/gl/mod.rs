//! OpenGL 3.3 objects that delete themselves on drop. All of the project's GL `unsafe` is in this module.
//!
//! Every call is sound for one reason: a [`Gl`] exists only while its context is current on this thread, and it is not
//! `Send`. A call that reads or writes through a pointer receives a slice of the required size.

mod buffer;
mod context;
mod debug;
mod feedback;
mod pipeline;
mod profile;
mod program;
mod query;
mod state;
mod target;
mod texture;
mod types;
mod uniform_block;
mod uniforms;
mod vertex_array;

pub(crate) use buffer::{Buffer, StreamBuffer};
pub(crate) use context::GlWindow;
pub use context::create_headless_context;
pub(crate) use feedback::record_feedback;
pub(crate) use pipeline::PipelineState;
pub use profile::DeviceProfile;
pub(crate) use profile::MipmapFilter;
pub(crate) use program::{ActiveAttribute, ActiveUniform, InputPrimitive, LinkError, PendingProgram, Program, Stage};
pub(crate) use query::Query;
pub(crate) use state::{BlendMode, CullMode, DepthMode, RasterState};
pub(crate) use target::{ColorFormat, PixelRect, RenderTarget, RenderTargetDescriptor, read_window};
pub(crate) use texture::{GpuTexel, Texture};
pub(crate) use types::{GlslType, ScalarType, ValueShape};
pub(crate) use uniforms::{ShadowMap, UniformDeclaration, UniformKey, UniformSet};
pub(crate) use vertex_array::{
    AttributeFormat, BufferLayout, DrawCommand, InstanceData, Primitive, RESTART_INDEX, VertexArray, VertexAttribute,
    VertexLayout,
};

use glam::UVec2;
use glow::HasContext;
use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

/// A failure of the OpenGL driver or of the window system.
#[derive(Debug, thiserror::Error)]
pub enum GlError {
    /// No OpenGL 3.3 core context is available.
    #[error(
        "cannot start OpenGL 3.3 core; install or update the graphics driver \
         (on Debian or Ubuntu, scripts/run installs Mesa, which needs no GPU): {0}"
    )]
    NoContext(Box<str>),
    /// `GL_OUT_OF_MEMORY`.
    #[error("OpenGL ran out of memory; lower the size or `render.samples`")]
    OutOfMemory,
    /// A framebuffer of this size is incomplete.
    #[error("the driver cannot create a framebuffer of {}x{} pixels; lower the size or `render.samples`", .0.x, .0.y)]
    IncompleteFramebuffer(UVec2),
    /// Any other error code, with the driver's message.
    #[error("OpenGL reported error {0:#06x}: {1}")]
    InvalidCall(u32, Box<str>),
    /// The buffer swap failed.
    #[error("cannot present the frame")]
    Present(#[source] glutin::error::Error),
}

/// The current OpenGL 3.3 core context. Each GL object holds a clone, so the context outlives them all.
/// A thread can have one context at a time.
#[derive(Clone)]
pub struct Gl {
    api: Arc<glow::Context>,
    last_error_message: debug::ErrorMessage,
    is_llvmpipe: bool,
    _context: Rc<dyn Any>,
}

impl Gl {
    /// For egui and for benchmarks, which make their own GL calls.
    pub fn get_api(&self) -> Arc<glow::Context> {
        self.api.clone()
    }

    /// Returns `GL_RENDERER`.
    pub(crate) fn get_renderer_name(&self) -> String {
        unsafe { self.api.get_parameter_string(glow::RENDERER) }
    }

    pub(crate) fn list_extension_names(&self) -> std::collections::HashSet<String> {
        self.api.supported_extensions().clone()
    }

    /// Returns true if the driver can report whether a link has finished.
    pub(crate) fn has_parallel_compilation(&self) -> bool {
        let extensions = self.api.supported_extensions();
        ["GL_KHR_parallel_shader_compile", "GL_ARB_parallel_shader_compile"]
            .iter()
            .any(|name| extensions.contains(*name))
    }

    /// Starts executing the queued commands.
    pub(crate) fn flush_commands(&self) {
        unsafe { self.api.flush() }
    }

    /// Waits until the queued commands have executed.
    pub(crate) fn finish_commands(&self) {
        unsafe { self.api.finish() }
    }

    fn get_limit(&self, name: u32) -> u32 {
        unsafe { self.api.get_parameter_i32(name) as u32 }
    }
}

/// `glGen*` and `glCreate*` fail only without a current context, which [`Gl`] rules out.
fn unwrap_handle<T>(handle: Result<T, String>) -> T {
    handle.expect("the context is current")
}
