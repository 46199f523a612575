use super::ColorTexture;
use glam::Vec3;
use std::ops::Range;
use std::sync::Arc;

/// The reflectance model of a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum MaterialKind {
    /// Ideal diffuse.
    Lambert,
    /// Diffuse under a clear coat.
    Glossy,
    /// A conductor.
    Mirror,
    /// A smooth dielectric.
    Glass,
    /// A thin, glossy surface with diffuse transmission.
    Leaf,
    /// Displays its colour without lighting, as a line does.
    Unlit,
}

/// The optical properties of a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// The name in the source file, or empty.
    pub(crate) name: String,
    /// The reflectance model.
    pub kind: MaterialKind,
    /// Linear base colour.
    pub color: Vec3,
    /// Multiplies `color`.
    pub texture: Option<Arc<ColorTexture>>,
    /// The fraction of rays that hit the surface, where the texture does not cut it out.
    pub opacity: f32,
    /// Linear emitted radiance.
    pub emission: Vec3,
    /// Multiplies `emission`.
    pub(crate) emission_texture: Option<Arc<ColorTexture>>,
    /// Whether the camera sees through its back faces. They still cast shadows.
    pub(crate) is_single_sided: bool,
    /// Perceptual roughness: the square root of GGX's alpha.
    pub roughness: f32,
    /// The index of refraction of glass.
    pub(crate) ior: f32,
    /// A leaf's transmittance, as a multiple of its reflectance.
    pub transmission: Vec3,
}

impl Material {
    /// Light transmitted through a leaf is yellower than light reflected from it.
    pub(crate) const LEAF_TRANSMISSION: Vec3 = Vec3::new(1.15, 1.05, 0.4);

    pub(crate) fn has_cutout(&self) -> bool {
        self.texture.as_ref().is_some_and(|texture| texture.has_cutout)
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.opacity >= 1.0 && !self.has_cutout()
    }

    /// Returns the emitted radiance at `uv`.
    pub(crate) fn evaluate_emission(&self, uv: glam::Vec2) -> Vec3 {
        let texture = self.emission_texture.as_ref();
        self.emission * texture.map_or(Vec3::ONE, |texture| texture.sample_bilinear(uv).truncate())
    }

    /// Returns the probability that a ray hits the surface at `uv`.
    pub(crate) fn evaluate_coverage(&self, uv: glam::Vec2) -> f32 {
        let is_cut_out = self
            .texture
            .as_ref()
            .is_some_and(|texture| texture.has_cutout && texture.sample_bilinear(uv).w < super::ALPHA_CUTOFF);
        if is_cut_out { 0.0 } else { self.opacity }
    }

    /// Returns a white material with the default parameters of `kind`.
    pub(crate) fn from_kind(kind: MaterialKind) -> Self {
        Self {
            name: String::new(),
            kind,
            color: Vec3::ONE,
            texture: None,
            opacity: 1.0,
            emission_texture: None,
            is_single_sided: false,
            emission: Vec3::ZERO,
            roughness: if matches!(kind, MaterialKind::Mirror | MaterialKind::Glass) { 0.0 } else { 0.35 },
            ior: 1.5,
            transmission: if kind == MaterialKind::Leaf { Self::LEAF_TRANSMISSION } else { Vec3::ZERO },
        }
    }
}

/// A range of a mesh's triangles that share one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Submesh {
    /// Indices into the mesh's triangles.
    pub(crate) triangles: Range<usize>,
    /// The material of those triangles.
    pub material: Material,
}

/// Schlick's approximation for a clear coat with F0 = 0.04. Roughness reduces the increase at grazing angles.
pub(crate) fn evaluate_fresnel(cos_theta: f32, roughness: f32) -> f32 {
    0.04 + 0.96 * ((1.0 - roughness) * (1.0 - cos_theta)).powi(5)
}
