//! Builds the layers of plants, and reuses the roots, masks and maps that have not changed.

use super::maps::premultiply_alpha;
use super::mask::{self, MaskCoverage};
use super::root_source::{RootKey, list_hosts};
use super::{GrassLayer, MapKind, PlantMaps, RootSource};
use crate::diagnostic::Diagnostic;
use crate::formats::{AssetDirectory, DecodedImage};
use crate::geometry::Grid2d;
use crate::scene::Scene;
use crate::world::Solid;
use crate::world::cached::{Cached, Identity};
use crate::world::grayscale::{MAX_SIDE, load_grayscale};
use glam::{DVec3, UVec2, Vec2};
use std::rc::Rc;

type Mask = Rc<Grid2d<f32>>;
type MaskedRootKey = (Identity<RootSource>, Vec<Identity<Grid2d<f32>>>);
/// An image, and a footpath with its width and the mask's side.
type MaskKey = (Option<Identity<DecodedImage>>, Option<(Vec<DVec3>, f64, f64)>);

/// An image is a key by its identity, which changes when it is painted.
#[derive(Default)]
pub(crate) struct GrassCache {
    mask: Cached<MaskKey, Grid2d<f32>>,
    mask_coverage: Cached<Identity<Grid2d<f32>>, MaskCoverage>,
    grayscale_maps: Cached<Identity<DecodedImage>, Grid2d<f32>>,
    color_maps: Cached<Identity<DecodedImage>, Grid2d<[u8; 4]>>,
    roots: Cached<RootKey, RootSource>,
    masked_roots: Cached<MaskedRootKey, RootSource>,
}

fn identify_image(assets: &AssetDirectory, name: &str, key: &str) -> Result<Identity<DecodedImage>, Diagnostic> {
    assets.load_image(name.as_ref()).map(Identity).map_err(|error| error.with_key(key))
}

impl GrassCache {
    /// Returns the mask of every layer, from `grass.mask` and `grass.path`.
    pub(crate) fn rebuild_mask(
        &mut self,
        previous: &Self,
        scene: &Scene,
        assets: &AssetDirectory,
    ) -> Result<Option<(Mask, Rc<MaskCoverage>)>, Diagnostic> {
        let Some(grass) = scene.grass.as_ref().filter(|grass| grass.mask.is_some() || grass.path.is_some()) else {
            return Ok(None);
        };
        let image = grass.mask.as_ref().map(|name| identify_image(assets, name, "grass.mask")).transpose()?;
        let footpath = grass.path.clone().map(|points| {
            let side = if image.is_some() {
                scene.get_map_side()
            } else {
                mask::measure_footpath_side(&points, grass.path_width)
            };
            (points, grass.path_width, side)
        });
        let mask = self.mask.get_or_build(&previous.mask, (image, footpath), |(_, footpath)| {
            let resolution =
                footpath.as_ref().map_or(1, |&(_, width, side)| mask::choose_footpath_resolution(side, width));
            let mut grid = match &grass.mask {
                Some(name) => load_grayscale(assets, name, "grass.mask", resolution)?,
                None => Grid2d::from_fn(UVec2::splat(resolution), false, |_| 1.0),
            };
            if let Some((points, width, side)) = footpath {
                mask::stamp_footpath(&mut grid, *side, points, *width);
            }
            Ok(grid)
        })?;
        let coverage = self
            .mask_coverage
            .get_or_build(&previous.mask_coverage, Identity(mask.clone()), |_| Ok(MaskCoverage::new(&mask)))?;
        Ok(Some((mask, coverage)))
    }

    pub(crate) fn rebuild_layers(
        &mut self,
        previous: &Self,
        scene: &Scene,
        solids: &[Solid],
        mask: Option<&Mask>,
        assets: &AssetDirectory,
    ) -> Result<Vec<GrassLayer>, Diagnostic> {
        let hosts = list_hosts(scene, solids);
        let mut layers = Vec::new();
        for (path, settings) in scene.list_grass_layers() {
            let identify_map = |kind: MapKind, name: &str| {
                let key = format!("{path}.{}", kind.get_setting_name());
                if hosts.first().is_some_and(|host| host.mesh.vertices.iter().all(|vertex| vertex.uv == Vec2::ZERO)) {
                    return Err(Diagnostic::from_message(format!(
                        "`{key}` requires texture coordinates, but the mesh in `grass.on` has none"
                    ))
                    .with_key(&key));
                }
                identify_image(assets, name, &key).map(|image| (image, key))
            };
            let mut load_grayscale_map = |kind, name: &String| {
                let (image, key) = identify_map(kind, name)?;
                self.grayscale_maps
                    .get_or_build(&previous.grayscale_maps, image, |_| load_grayscale(assets, name, &key, 1))
            };
            let mut load_color_map = |kind, name: &String| {
                self.color_maps.get_or_build(&previous.color_maps, identify_map(kind, name)?.0, |Identity(image)| {
                    // A direction is data, which has no transfer function.
                    let pixels = if kind == MapKind::Color { image.to_srgb_image().0 } else { image.pixels.to_rgba8() };
                    let is_too_large = pixels.width().max(pixels.height()) > MAX_SIDE;
                    Ok(premultiply_alpha(&if is_too_large {
                        image::DynamicImage::from(pixels).thumbnail(MAX_SIDE, MAX_SIDE).into()
                    } else {
                        pixels
                    }))
                })
            };
            let mut maps = PlantMaps {
                own_mask: match &settings.mask {
                    Some(name) if layers.is_empty() => identify_map(MapKind::Mask, name).map(|_| None)?,
                    name => name.as_ref().map(|name| load_grayscale_map(MapKind::Mask, name)).transpose()?,
                },
                height: settings
                    .height_map
                    .as_ref()
                    .map(|name| load_grayscale_map(MapKind::Height, name))
                    .transpose()?,
                color: settings.color_map.as_ref().map(|name| load_color_map(MapKind::Color, name)).transpose()?,
                direction: settings
                    .direction_map
                    .as_ref()
                    .map(|name| load_color_map(MapKind::Direction, name))
                    .transpose()?,
            };
            let mut roots = self.roots.get_or_build(&previous.roots, RootKey::new(&settings, scene), |key| {
                key.build_roots(&path, &hosts, assets)
            })?;
            if let RootSource::Mesh(all_roots) = &*roots.clone()
                && (mask.is_some() || maps.own_mask.is_some())
            {
                let masks = mask.cloned().into_iter().chain(maps.own_mask.take()).map(Identity).collect();
                roots = self.masked_roots.get_or_build(
                    &previous.masked_roots,
                    (Identity(roots), masks),
                    |(_, masks)| {
                        Ok(RootSource::Mesh(all_roots.apply_masks(&Vec::from_iter(masks.iter().map(|mask| &*mask.0)))))
                    },
                )?;
            }
            layers.push(GrassLayer { path, settings, roots, maps });
        }
        Ok(layers)
    }
}
