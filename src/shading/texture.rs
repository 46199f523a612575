//! Colour textures, as the path tracer samples them.

use super::Srgb;
use glam::{UVec2, Vec2, Vec3, Vec4};
use image::RgbaImage;
use std::sync::LazyLock;

/// A surface is cut out where its texture's alpha is below this.
pub(crate) const ALPHA_CUTOFF: f32 = 0.5;

static SRGB_TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| Srgb([byte as u8; 3]).to_linear().x));

/// What a texture shows outside `0..1` along one axis. The discriminant is that of GL and of glTF.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum WrapMode {
    #[default]
    Repeat = 10497,
    Clamp = 33071,
    Mirror = 33648,
}

impl WrapMode {
    fn wrap_index(self, index: i32, count: i32) -> u32 {
        (match self {
            Self::Repeat => index.rem_euclid(count),
            Self::Clamp => index.clamp(0, count - 1),
            Self::Mirror => index.rem_euclid(2 * count).min((-1 - index).rem_euclid(2 * count)),
        }) as u32
    }
}

/// How a texture is addressed and magnified.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TextureSampler {
    pub(crate) wrap_modes: [WrapMode; 2],
    /// Whether texels are sharp squares.
    pub(crate) is_nearest: bool,
}

/// An image that multiplies a material's colour.
#[derive(Debug, PartialEq)]
pub struct ColorTexture {
    /// sRGB, with straight alpha.
    pub image: RgbaImage,
    /// Whether any alpha is below [`ALPHA_CUTOFF`].
    pub(crate) has_cutout: bool,
    pub(crate) sampler: TextureSampler,
}

impl ColorTexture {
    /// Gives transparent texels the mean visible colour, because filtering mixes them into the edges of a cut-out.
    pub(crate) fn new(mut image: RgbaImage) -> Self {
        let has_cutout = image.pixels().any(|texel| f32::from(texel[3]) < 255.0 * ALPHA_CUTOFF);
        if has_cutout {
            let visible = image.pixels().filter(|texel| texel[3] > 0);
            let sum: glam::U64Vec4 = visible.map(|texel| glam::U64Vec4::from(texel.0.map(u64::from)).with_w(1)).sum();
            let mean = (sum / sum.w.max(1)).with_w(0).to_array().map(|channel| channel as u8);
            for texel in image.pixels_mut().filter(|texel| texel[3] == 0) {
                texel.0 = mean;
            }
        }
        Self { image, has_cutout, sampler: TextureSampler::default() }
    }

    /// Returns a linear colour and alpha, as its sampler filters and wraps. v increases upward.
    pub(crate) fn sample_bilinear(&self, uv: Vec2) -> Vec4 {
        let size = UVec2::from(self.image.dimensions());
        let point = (Vec2::new(uv.x, 1.0 - uv.y) * size.as_vec2() - 0.5).clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        let point = if self.sampler.is_nearest { point.round() } else { point };
        let fetch_weighted = |offset: Vec2| {
            let [x, y] = [0, 1].map(|axis| {
                self.sampler.wrap_modes[axis].wrap_index((point.floor() + offset)[axis] as i32, size[axis] as i32)
            });
            let weight = (1.0 - (point.fract_gl() - offset).abs()).element_product();
            let [red, green, blue, alpha] = self.image.get_pixel(x, y).0;
            weight
                * Vec3::from([red, green, blue].map(|byte| SRGB_TO_LINEAR[usize::from(byte)]))
                    .extend(f32::from(alpha) / 255.0)
        };
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(fetch_weighted).iter().sum()
    }
}
