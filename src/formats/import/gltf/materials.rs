//! Converts glTF's materials to the nearest of Sward's. A texture that cannot be read is a warning.

use super::accessors::Document;
use crate::diagnostic::{Diagnostic, push_unique, reject};
use crate::formats::images::decode_image;
use crate::shading::{ColorTexture, Material, MaterialKind, TextureSampler, WrapMode};
use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use image::RgbaImage;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

/// A dielectric that is rougher than this has no visible highlight.
const MAX_GLOSSY_ROUGHNESS: f32 = 0.85;

/// A material, and the texture coordinates that all its textures use.
#[derive(Clone)]
pub(super) struct ConvertedMaterial {
    pub(super) material: Material,
    pub(super) uv_set: u32,
    /// It applies to glTF's coordinates, whose v increases downward.
    pub(super) uv_transform: Affine2,
}

#[derive(Default)]
pub(super) struct MaterialConverter {
    materials: HashMap<Option<usize>, ConvertedMaterial>,
    images: HashMap<usize, Option<Rc<RgbaImage>>>,
    /// By index, and by the bits of the alpha at which it is cut out.
    textures: HashMap<(usize, u32), Arc<ColorTexture>>,
    pub(super) warnings: Vec<Diagnostic>,
}

fn get_uv_mapping(info: &Info) -> (u32, Affine2) {
    match info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref()) {
        Some(transform) => (
            transform.tex_coord.unwrap_or(info.tex_coord),
            Affine2::from_scale_angle_translation(
                Vec2::from(transform.scale.0),
                -transform.rotation.0,
                Vec2::from(transform.offset.0),
            ),
        ),
        None => (info.tex_coord, Affine2::IDENTITY),
    }
}

impl MaterialConverter {
    fn add_warning(&mut self, message: &str) {
        push_unique(&mut self.warnings, Diagnostic::from_message(message));
    }

    /// `index` is `None` for a primitive that has no material.
    pub(super) fn convert_material(
        &mut self,
        document: &Document,
        index: Option<Index<json::Material>>,
    ) -> Result<ConvertedMaterial, Diagnostic> {
        let key = index.map(|index| index.value());
        if !self.materials.contains_key(&key) {
            let converted = match index {
                Some(index) => self.build_material(document, document.get_item(index)?, index.value()),
                None => ConvertedMaterial {
                    material: Material::from_kind(MaterialKind::Lambert),
                    uv_set: 0,
                    uv_transform: Affine2::IDENTITY,
                },
            };
            self.materials.insert(key, converted);
        }
        Ok(self.materials[&key].clone())
    }

    fn build_material(&mut self, document: &Document, source: &json::Material, index: usize) -> ConvertedMaterial {
        let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.clone().unwrap_or_default());
        let color = Vec4::from(pbr.base_color_factor.0).saturate();
        let [mut metalness, mut roughness] = [pbr.metallic_factor.0, pbr.roughness_factor.0];
        if let Some(image) = pbr.metallic_roughness_texture.as_ref().and_then(|info| self.load_image(document, info)) {
            let mean = image
                .pixels()
                .map(|texel| Vec4::from(texel.0.map(f32::from)).as_dvec4())
                .sum::<glam::DVec4>()
                .as_vec4()
                / (255.0 * image.pixels().len() as f32);
            (roughness, metalness) = (roughness * mean.y, metalness * mean.z);
            self.add_warning("a metallic-roughness texture is replaced by its mean");
        }
        if source.normal_texture.is_some() || source.occlusion_texture.is_some() {
            self.add_warning("normal and occlusion textures are ignored");
        }
        let kind = match () {
            () if extensions.unlit.is_some() => MaterialKind::Unlit,
            () if extensions.transmission.is_some_and(|transmission| transmission.transmission_factor.0 > 0.5) => {
                MaterialKind::Glass
            }
            // A fully rough metal looks matte. It is what a file gets that states neither factor.
            () if roughness > MAX_GLOSSY_ROUGHNESS => MaterialKind::Lambert,
            () if metalness > 0.5 => MaterialKind::Mirror,
            () => MaterialKind::Glossy,
        };
        let (opacity, cutoff) = match source.alpha_mode {
            Valid(AlphaMode::Blend) => (color.w, 0.5),
            Valid(AlphaMode::Mask) => {
                let cutoff = source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0);
                (f32::from(color.w >= cutoff), cutoff / color.w.max(1e-6))
            }
            _ => (1.0, 0.0),
        };
        let texture = pbr.base_color_texture.as_ref().and_then(|info| self.load_texture(document, info, cutoff));
        if source.alpha_mode == Valid(AlphaMode::Blend)
            && texture.as_ref().is_some_and(|texture| texture.image.pixels().any(|texel| (16..240).contains(&texel[3])))
        {
            self.add_warning("a blended texture is cut out where its alpha is below 0.5, and is otherwise opaque");
        }
        let emission_texture = source.emissive_texture.as_ref().and_then(|info| self.load_texture(document, info, 0.0));
        let has_lost_emission = source.emissive_texture.is_some() && emission_texture.is_none();
        let strength = if has_lost_emission {
            0.0
        } else {
            extensions.emissive_strength.map_or(1.0, |extension| extension.emissive_strength.0)
        };
        let mappings = Vec::from_iter(
            [&pbr.base_color_texture, &source.emissive_texture].into_iter().flatten().map(get_uv_mapping),
        );
        if mappings.first() != mappings.last() {
            self.add_warning("an emissive texture takes the texture coordinates of the base colour");
        }
        let (uv_set, uv_transform) = mappings.first().copied().unwrap_or((0, Affine2::IDENTITY));
        let material = Material {
            name: source.name.clone().unwrap_or_else(|| format!("material{index}")),
            color: color.truncate(),
            texture,
            opacity,
            emission: (Vec3::from(source.emissive_factor.0) * strength).clamp(Vec3::ZERO, Vec3::splat(1e9)),
            emission_texture,
            is_single_sided: !source.double_sided && kind != MaterialKind::Glass,
            roughness: roughness.clamp(0.0, 1.0),
            ior: extensions.ior.map_or(1.5, |extension| extension.ior.0.clamp(1.0, 4.0)),
            ..Material::from_kind(kind)
        };
        ConvertedMaterial { material, uv_set, uv_transform }
    }

    fn load_image(&mut self, document: &Document, info: &Info) -> Option<Rc<RgbaImage>> {
        let read_image = |texture: &json::Texture| {
            let image = document.get_item(texture.source)?;
            let bytes = match (image.buffer_view, &image.uri) {
                (Some(view), _) => document.read_view(view)?.into(),
                (_, Some(uri)) => document.read_uri(uri)?,
                _ => reject!("image {} has no data", texture.source),
            };
            let decoded = decode_image(&bytes, "".as_ref());
            Ok(Rc::new(
                decoded
                    .map_err(|error| Diagnostic::from_message(format!("image {}: {error}", texture.source)))?
                    .to_srgb_image()
                    .0,
            ))
        };
        let mut report_error = |error| _ = push_unique(&mut self.warnings, error);
        let texture = document.get_item(info.index).map_err(&mut report_error).ok()?;
        self.images
            .entry(texture.source.value())
            .or_insert_with(|| read_image(texture).map_err(report_error).ok())
            .clone()
    }

    /// The texture is cut out where its alpha is below `cutoff`.
    fn load_texture(&mut self, document: &Document, info: &Info, cutoff: f32) -> Option<Arc<ColorTexture>> {
        let image = self.load_image(document, info)?;
        let create_texture = || {
            let mut image = RgbaImage::clone(&image);
            // This moves the cutoff to the middle of the range, where both renderers have it.
            let alphas: [u8; 256] = std::array::from_fn(|alpha| {
                if cutoff <= 0.0 { u8::MAX } else { (127.99 * (alpha as f32 + 0.5) / (255.0 * cutoff)) as u8 }
            });
            image.pixels_mut().for_each(|texel| texel[3] = alphas[usize::from(texel[3])]);
            let convert_mode = |mode| match mode {
                Valid(WrappingMode::ClampToEdge) => WrapMode::Clamp,
                Valid(WrappingMode::MirroredRepeat) => WrapMode::Mirror,
                _ => WrapMode::Repeat,
            };
            let sampler = document.root.get(info.index).and_then(|texture| document.root.get(texture.sampler?));
            let sampler = sampler.map_or_default(|sampler| TextureSampler {
                wrap_modes: [sampler.wrap_s, sampler.wrap_t].map(convert_mode),
                is_nearest: sampler.mag_filter == Some(Valid(MagFilter::Nearest)),
            });
            Arc::new(ColorTexture { sampler, ..ColorTexture::new(image) })
        };
        Some(self.textures.entry((info.index.value(), cutoff.to_bits())).or_insert_with(create_texture).clone())
    }
}
