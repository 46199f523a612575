//! The materials, colours and atmosphere that the rasteriser and the path tracer share.
//!
//! A function that also exists in `glsl/` has the same name there, except that `evaluate_sky_radiance` is `sky_light`.
//! A test in `capture` compares each pair.

mod clouds;
mod color;
mod environment;
mod material;
mod mountains;
mod sky;
mod texture;

pub use texture::ColorTexture;
pub(crate) use texture::{ALPHA_CUTOFF, TextureSampler, WrapMode};

pub(crate) use clouds::Clouds;
pub(crate) use color::{Srgb, ToneCurve};
pub(crate) use environment::{EnvironmentLight, EnvironmentMap};
pub use material::MaterialKind;
pub(crate) use material::{Material, Submesh, evaluate_fresnel};
pub(crate) use mountains::Mountains;
pub use sky::Sky;
pub(crate) use sky::{Fog, MOON_RADIUS, STAR_CELL_COUNT, SUN_DISC_RADIUS, SUN_LIGHT_RADIUS};
