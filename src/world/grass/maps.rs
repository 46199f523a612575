//! The images that direct a layer of plants. `glsl/grass/maps.glsl` reads them.

use crate::geometry::Grid2d;
use image::RgbaImage;
use rayon::prelude::*;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, strum::VariantArray)]
pub(crate) enum MapKind {
    #[default]
    Mask,
    Height,
    Color,
    Direction,
}

impl MapKind {
    pub(crate) fn get_setting_name(self) -> &'static str {
        ["mask", "height_map", "color_map", "direction_map"][self as usize]
    }

    /// Returns the sRGB texel that changes nothing.
    pub(crate) fn get_neutral_texel(self) -> [u8; 4] {
        match self {
            Self::Mask | Self::Height => [u8::MAX; 4],
            Self::Color => [0; 4],
            Self::Direction => [128, 128, 0, u8::MAX],
        }
    }
}

#[derive(Default)]
pub(crate) struct PlantMaps {
    /// A kind's mask on the ground. On a mesh, masks select the roots instead.
    pub(crate) own_mask: Option<Rc<Grid2d<f32>>>,
    pub(crate) height: Option<Rc<Grid2d<f32>>>,
    /// These two have premultiplied alpha.
    pub(crate) color: Option<Rc<Grid2d<[u8; 4]>>>,
    pub(crate) direction: Option<Rc<Grid2d<[u8; 4]>>>,
}

impl PlantMaps {
    pub(crate) fn is_empty(&self) -> bool {
        self.own_mask.is_none() && self.height.is_none() && self.color.is_none() && self.direction.is_none()
    }
}

/// Otherwise, filtering would mix in the colours of transparent texels.
pub(super) fn premultiply_alpha(image: &RgbaImage) -> Grid2d<[u8; 4]> {
    let premultiply_texel = |&[red, green, blue, alpha]: &[u8; 4]| {
        [red, green, blue, u8::MAX].map(|value| ((u16::from(value) * u16::from(alpha) + 127) / 255) as u8)
    };
    Grid2d {
        size: image.dimensions().into(),
        texels: image.as_raw().as_chunks().0.par_iter().map(premultiply_texel).collect(),
        is_periodic: false,
    }
}
