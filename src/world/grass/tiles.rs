//! Divides the ground into square tiles, and culls them.

use super::lod::{BladeLod, GrassLod};
use super::mask::MaskCoverage;
use super::pattern::RootPattern;
use crate::geometry::{Bounds, Frustum, hash_u64};
use crate::scene::GrassSettings;
use crate::world::terrain::{HorizonMap, Terrain};
use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Range;

/// A group of roots that is culled, assigned a LOD and drawn as a unit.
#[derive(Clone, Debug)]
pub(crate) struct Tile {
    /// Identifies the tile within its layer.
    pub(crate) index: I64Vec2,
    /// Contains its roots.
    pub(crate) bounds: Bounds,
    pub(crate) seed: u32,
    /// At the corners -x-z, +x-z, -x+z and +x+z. Adjacent tiles share corners, so the LOD has no seams.
    pub(crate) corner_lods: [BladeLod; 4],
    /// The vertices to draw: the prefix of the tile's roots that is below the rank cutoff at some corner.
    pub(crate) roots: Range<usize>,
    /// The maximum segment count of its blades, before the limit of the `segments` setting.
    pub(crate) max_segments: u32,
    /// From the eye to `bounds`.
    pub(crate) distance: f64,
    /// The approximate fraction of the tile that is inside the field and within range.
    pub(crate) coverage_fraction: f64,
}

impl Tile {
    pub(super) fn new(
        index: I64Vec2,
        bounds: Bounds,
        corner_lods: [BladeLod; 4],
        roots: Range<usize>,
        eye: DVec3,
    ) -> Self {
        let find_max = |get_field: fn(&BladeLod) -> f32| corner_lods.iter().map(get_field).fold(0.0, f32::max);
        let drawn_count = (find_max(|lod| lod.rank_cutoff).min(1.0) * roots.len() as f32).round() as usize;
        Self {
            index,
            bounds,
            seed: 0,
            corner_lods,
            roots: roots.start..roots.start + drawn_count,
            max_segments: find_max(|lod| lod.segment_count).ceil() as u32,
            distance: bounds.measure_distance(eye),
            coverage_fraction: 1.0,
        }
    }
}

/// The culling criteria for tiles.
pub(super) struct TileQuery<'a> {
    pub(crate) lod: &'a GrassLod,
    pub(crate) frustum: &'a Frustum,
    pub(crate) max_distance: f64,
    pub(crate) plant_radius: f64,
    /// The range of y in which roots lie.
    pub(crate) altitude_range: [f64; 2],
    pub(crate) horizon: Option<HorizonMap<'a>>,
    /// With the size in metres that it covers around the origin.
    pub(crate) mask: Option<(&'a MaskCoverage, DVec2)>,
}

impl TileQuery<'_> {
    /// Returns false only if no plant with its root in `bounds` is visible.
    pub(crate) fn may_be_visible(&self, bounds: &Bounds) -> bool {
        let plant_bounds = bounds.add_margin(self.plant_radius);
        let is_bare = |(mask, size): (&MaskCoverage, DVec2)| {
            mask.is_bare(bounds.min.xz() / size + 0.5, bounds.max.xz() / size + 0.5)
        };
        bounds.measure_distance(self.lod.eye) <= self.max_distance
            && bounds.max.y >= self.altitude_range[0]
            && bounds.min.y <= self.altitude_range[1]
            && self.frustum.intersects_bounds(&plant_bounds)
            && !self.mask.is_some_and(is_bare)
            && !self.horizon.as_ref().is_some_and(|horizon| horizon.is_hidden(&plant_bounds))
    }
}

pub(super) struct GroundTiler<'a> {
    pub(crate) grass: &'a GrassSettings,
    pub(crate) terrain: &'a Terrain,
    pub(crate) pattern: &'a RootPattern,
}

impl GroundTiler<'_> {
    fn get_half_extent(&self) -> DVec2 {
        DVec2::splat(self.grass.extent.unwrap_or(f64::INFINITY) / 2.0)
    }

    /// Bisects rectangles of tiles until each is culled or is a single tile.
    pub(crate) fn find_tiles(&self, query: &TileQuery) -> Vec<Tile> {
        if self.pattern.points.is_empty() {
            return Vec::new();
        }
        let side = self.pattern.tile_side;
        let eye = query.lod.eye.xz();
        let min = ((eye - query.max_distance).max(-self.get_half_extent()) / side).floor().as_i64vec2();
        let max = ((eye + query.max_distance).min(self.get_half_extent()) / side).ceil().as_i64vec2();

        let mut tiles = Vec::new();
        let mut rectangles = vec![(min, max)];
        while let Some((min, max)) = rectangles.pop() {
            let size = max - min;
            if size.min_element() <= 0
                || !query.may_be_visible(&self.terrain.compute_bounds(min.as_dvec2() * side, max.as_dvec2() * side))
            {
                continue;
            }
            if size == I64Vec2::ONE {
                tiles.push(self.create_tile(min, min.as_dvec2() * side, query.lod));
            } else {
                let axis = if size.x > size.y { I64Vec2::X } else { I64Vec2::Y };
                rectangles.extend([(min, max - axis * (size - size / 2)), (min + axis * (size / 2), max)]);
            }
        }
        tiles
    }

    /// `corner` is the tile's minimum x and z.
    pub(crate) fn create_tile(&self, index: I64Vec2, corner: DVec2, lod: &GrassLod) -> Tile {
        let side = self.pattern.tile_side;
        let half_extent = self.get_half_extent();
        let field_overlap = ((corner + side).min(half_extent) - corner.max(-half_extent)) / side;
        let range_overlap = (0.5 + (lod.range - (corner + side / 2.0).distance(lod.eye.xz())) / side).clamp(0.0, 1.0);
        let corner_lods = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|offset| {
            let (point, normal) = self.terrain.sample_surface(corner + offset * side);
            lod.compute_blade_lod(point, normal, side * FRAC_1_SQRT_2)
        });
        let bounds = self.terrain.compute_bounds(corner, corner + side);
        Tile {
            seed: hash_u64(hash_u64(hash_u64(self.grass.seed.into()) ^ index.x as u64) ^ index.y as u64) as u32,
            coverage_fraction: field_overlap.element_product() * range_overlap,
            ..Tile::new(index, bounds, corner_lods, 0..self.pattern.points.len(), lod.eye)
        }
    }
}
