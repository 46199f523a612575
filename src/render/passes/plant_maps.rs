//! The textures and definitions of `glsl/grass/maps.glsl`.

use super::PassContext;
use crate::geometry::Grid2d;
use crate::gl::{Texture, UniformSet};
use crate::render::frame_uniforms::upload_grid;
use crate::render::gpu_cache::GpuCache;
use crate::render::uniforms;
use crate::world::grass::{GrassLayer, PlantMaps, RootSource};
use glam::{UVec2, Vec3Swizzles, Vec4};
use std::rc::Rc;

/// The width of the texture that has a texel for each root.
const ROOTS_PER_ROW: usize = 4096;

#[derive(Default)]
pub(super) struct MapTextures {
    grayscale: [GpuCache<Grid2d<f32>, Rc<Texture>>; 2],
    colors: [GpuCache<Grid2d<[u8; 4]>, Rc<Texture>>; 2],
    root_surfaces: GpuCache<RootSource, Rc<Texture>>,
}

pub(super) fn has_surface_color(layer: &GrassLayer) -> bool {
    layer.settings.surface_color && !layer.roots.is_on_ground()
}

fn has_root_surfaces(layer: &GrassLayer) -> bool {
    has_surface_color(layer) || !layer.roots.is_on_ground() && !layer.maps.is_empty()
}

pub(super) fn list_map_features(layer: &GrassLayer) -> [(&'static str, bool); 6] {
    [
        ("HAS_KIND_MASK", layer.maps.own_mask.is_some()),
        ("HAS_HEIGHT_MAP", layer.maps.height.is_some()),
        ("HAS_COLOR_MAP", layer.maps.color.is_some()),
        ("HAS_DIRECTION_MAP", layer.maps.direction.is_some()),
        ("HAS_SURFACE_COLOR", has_surface_color(layer)),
        ("HAS_ROOT_SURFACES", has_root_surfaces(layer)),
    ]
}

impl MapTextures {
    pub(super) fn set_map_uniforms(&mut self, set: &mut UniformSet, context: &PassContext, maps: &PlantMaps) {
        for ((key, map), cache) in [(uniforms::KIND_MASK, &maps.own_mask), (uniforms::HEIGHT_MAP, &maps.height)]
            .into_iter()
            .zip(&mut self.grayscale)
        {
            if let Some(map) = map {
                set.set_value(key, cache.get_or_upload(map, |grid| upload_grid(context.gl, grid).into()).clone());
            }
        }
        for ((key, map), cache) in [(uniforms::COLOR_MAP, &maps.color), (uniforms::DIRECTION_MAP, &maps.direction)]
            .into_iter()
            .zip(&mut self.colors)
        {
            if let Some(map) = map {
                set.set_value(key, cache.get_or_upload(map, |grid| upload_grid(context.gl, grid).into()).clone());
            }
        }
        set.set_value(
            uniforms::MAP_TRANSFORM,
            (context.frame.get_local_origin().xz().extend(1.0) / context.world.get_scene().get_map_side()).as_vec3(),
        );
    }

    pub(super) fn set_layer_uniforms(&mut self, set: &mut UniformSet, context: &PassContext, layer: &GrassLayer) {
        self.set_map_uniforms(set, context, &layer.maps);
        if let RootSource::Mesh(mesh_roots) = &*layer.roots
            && has_root_surfaces(layer)
        {
            let upload_surfaces = |_: &_| {
                let mut texels = Vec::from_iter(mesh_roots.roots.iter().map(|root| Vec4::from(root.surface)));
                let size =
                    UVec2::new(ROOTS_PER_ROW as u32, (texels.len() / ROOTS_PER_ROW + 1).next_power_of_two() as u32);
                texels.resize(size.element_product() as usize, Vec4::ZERO);
                Texture::from_texels(context.gl, size, &texels, false).into()
            };
            set.set_value(
                uniforms::ROOT_SURFACES,
                self.root_surfaces.get_or_upload(&layer.roots, upload_surfaces).clone(),
            );
        }
    }
}
