//! The plants of a scene: where their roots are, and how much detail each gets.

mod cache;
mod levels;
mod lod;
mod maps;
mod mask;
mod mesh_roots;
mod painting;
mod pattern;
mod root_source;
mod tiles;
mod trails;

pub(super) use cache::GrassCache;
pub(crate) use levels::{PETALS_PER_INSTANCE, count_instances_per_plant, count_triangles_per_plant, list_lod_levels};
pub(crate) use lod::{BladeLod, FADING_FRACTION, GrassLod};
pub(crate) use maps::{MapKind, PlantMaps};
pub(super) use mask::MaskCoverage;
pub(crate) use mesh_roots::MeshRoot;
pub(crate) use painting::{BrushDab, Canvas};
pub(crate) use root_source::RootSource;
pub(crate) use tiles::Tile;
pub(crate) use trails::Stroke;

use super::World;
use super::grayscale::normalize_size;
use crate::geometry::Grid2d;
use crate::scene::GrassSettings;
use glam::DVec2;
use std::rc::Rc;

/// One kind of plant: `[grass]`, or one of `[[grass.kinds]]`.
pub(crate) struct GrassLayer {
    /// Its dotted path in the scene.
    pub(crate) path: String,
    pub(crate) settings: GrassSettings,
    pub(crate) roots: Rc<RootSource>,
    pub(crate) maps: PlantMaps,
}

impl World {
    /// Returns the maximum length of any plant, in metres.
    pub(crate) fn get_max_plant_height(&self) -> Option<f64> {
        self.grass_layers.iter().map(|layer| layer.settings.height[1]).reduce(f64::max)
    }

    pub(crate) fn iter_ground_layers(&self) -> impl Iterator<Item = &GrassLayer> {
        self.grass_layers.iter().filter(|layer| layer.roots.is_on_ground())
    }

    /// Returns how far plants extend from the mesh that they grow on, in metres.
    pub(super) fn get_mesh_grass_radius(&self) -> f64 {
        let layers = self.grass_layers.iter().filter(|layer| !layer.roots.is_on_ground());
        layers.map(|layer| layer.settings.get_bounding_radius()).fold(0.0, f64::max)
    }

    /// Returns the meshes that `grass.on` names.
    fn list_grass_hosts(&self) -> Vec<&super::Solid> {
        root_source::list_hosts(&self.scene, &self.solids)
    }

    /// Returns the fraction of plants that the mask lets grow, on average.
    pub(crate) fn get_mask_mean(&self) -> f64 {
        self.mask_coverage.as_ref().map_or(1.0, |coverage| coverage.mean)
    }

    /// Returns true where the ground is above the water, and the mask is not dark.
    pub(super) fn can_grow_at(&self, position: glam::DVec3) -> bool {
        let sample_mask =
            |(mask, size): (&Rc<Grid2d<f32>>, DVec2)| mask.sample_uv(DVec2::new(position.x, position.z) / size + 0.5).x;
        self.scene.get_water_level().is_none_or(|level| position.y > level)
            && self.get_ground_mask().map_or(1.0, sample_mask) > 0.5
    }

    /// Returns the mask if it applies to the ground, and the size in metres that it covers around the origin.
    pub(crate) fn get_ground_mask(&self) -> Option<(&Rc<Grid2d<f32>>, DVec2)> {
        let mask = self.grass_mask.as_ref()?;
        let grass = &self.iter_ground_layers().next()?.settings;
        let footpath = grass.path.as_ref().filter(|_| grass.mask.is_none());
        let longer_side =
            footpath.map_or(self.scene.get_map_side(), |points| mask::measure_footpath_side(points, grass.path_width));
        Some((mask, longer_side * normalize_size(mask.size)))
    }
}
