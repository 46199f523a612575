//! The CPU path tracer. It takes plain meshes, spheres and a sky, and needs no GL.

mod bsdf;
pub mod bvh;
mod denoiser;
mod descriptor;
mod film;
mod integrator;
mod lights;
mod sampler;
mod scene;

pub use descriptor::TraceSceneDescriptor;
pub(crate) use descriptor::{Atmosphere, TraceObject};
pub(crate) use film::TraceObserver;
pub use film::{Film, ShadeMode, TraceSettings, render_progressive};
pub(crate) use sampler::MAX_SAMPLE_COUNT;
pub use scene::TraceScene;
