//! Places the trees of one `[[trees]]`, and selects the level of detail of each.

use crate::geometry::Grid2d;
use crate::geometry::{Bounds, Frustum, Random, hash_u64, smoothstep};
use crate::scene::TreeShape;
use crate::world::perlin::{FractalNoise, bake_periodic_grid};
use crate::world::{LodMode, LodView, World};
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::sync::LazyLock;

/// The period of the pattern of woods, in metres.
const WOODLAND_PERIOD: f64 = 1900.0;
/// Cells are culled in square blocks with this many a side.
const CELLS_PER_BLOCK: i64 = 6;
const SCALE_RANGE: [f32; 2] = [0.65, 1.25];
/// Leaves are merged until they are this long on screen at this distance, with this focal length and `render.detail = 2`.
const LEAF_LENGTH_PX: f64 = 7.0;
const REFERENCE_DISTANCE: f64 = 200.0;
const REFERENCE_FOCAL_LENGTH_PX: f64 = 1040.0;
/// A tree that is placed by itself is looked at, and a bush is small, so their leaves are smaller by this factor.
const SINGLE_TREE_DETAIL: f64 = 2.1;
/// A tree deep in a wood is mostly hidden, so it gets this fraction of the leaves.
const INTERIOR_LEAF_FRACTION: f64 = 0.3;
/// An export's coarser levels have the branches that a tree has at this height on screen, times their detail.
const EXPORT_HEIGHT_PX: f64 = 400.0;
const MIN_LEAF_COUNT: f64 = 24.0;
/// Below this `render.detail`, which a slow window reaches, woods and twigs thin out faster.
const LOW_DETAIL: f64 = 0.8;

/// Noise that is uniformly distributed over `0..1`, so that a threshold is a fraction of the land.
static WOODLAND: LazyLock<Grid2d<f32>> = LazyLock::new(|| {
    let noise = FractalNoise::new(8, 8, &[1.0, 0.8, 0.4]);
    let mut grid = bake_periodic_grid(128, |point| noise.sample_point(point));
    let mut sorted = grid.texels.clone();
    sorted.sort_by(f32::total_cmp);
    grid.texels
        .iter_mut()
        .for_each(|value| *value = sorted.partition_point(|other| other < value) as f32 / sorted.len() as f32);
    grid
});

pub(crate) struct TreeInstance {
    pub(crate) position: DVec3,
    pub(crate) height: f32,
    /// About y, in radians. It also seeds the tree's colour and sway.
    pub(crate) yaw: f32,
    /// How many of the model's leaves are drawn, each enlarged to keep their total area. It is continuous in distance.
    pub(crate) leaf_count: f64,
    /// Its height on screen.
    pub(crate) height_px: f64,
    pub(crate) bounds: Bounds,
}

impl World {
    /// Returns the trees of `trees.INDEX` that may intersect `frustum`, the most detailed first.
    pub(crate) fn find_trees(&self, index: usize, view: &LodView, frustum: &Frustum) -> Vec<TreeInstance> {
        let (settings, model) = (&self.scene.trees[index], &self.tree_models[index]);
        let detail =
            if settings.scatter.is_some() && settings.shape != TreeShape::Bush { 1.0 } else { SINGLE_TREE_DETAIL };
        // Leaves follow the resolution and the quality less than in proportion, because a crown of a few is a blob.
        let focal_length_px = detail * (view.focal_length_px * REFERENCE_FOCAL_LENGTH_PX * view.scale / 2.0).sqrt();
        let low_detail_scale = (view.scale / LOW_DETAIL).clamp(0.3, 1.0);
        let leaf_scale = if settings.scatter.is_some() { low_detail_scale } else { 1.0 };
        let max_leaf_count = model.leaves.len() as f64;
        let create_instance = |position: DVec3, height: f64, yaw: f32, exposure: f64| {
            let radius = height * (f64::from(model.radius) + 0.25);
            let bounds = Bounds {
                min: position - DVec3::new(radius, 0.1 * height, radius),
                max: position + DVec3::new(radius, 1.2 * height, radius),
            };
            let distance = (position + 0.5 * height * DVec3::Y).distance(view.eye).max(1e-3);
            let leaf_length = LEAF_LENGTH_PX * (REFERENCE_DISTANCE / distance).powf(0.35) * distance / focal_length_px;
            // From nearby, any tree may be in full view.
            let exposure = exposure + (1.0 - exposure) * smoothstep(6.0 * height, 1.5 * height, distance);
            let fraction = exposure * (height * f64::from(model.leaf_length) / leaf_length).powi(2);
            let (leaf_count, height_px) = match view.mode {
                LodMode::ScreenSpace => (
                    leaf_scale * (fraction * max_leaf_count).clamp(MIN_LEAF_COUNT, max_leaf_count),
                    low_detail_scale * height * focal_length_px / distance,
                ),
                LodMode::Full { level: 0, .. } => (max_leaf_count, f64::INFINITY),
                LodMode::Full { .. } => (
                    (max_leaf_count * view.mode.get_export_detail().powi(2)).max(MIN_LEAF_COUNT),
                    EXPORT_HEIGHT_PX * view.mode.get_export_detail(),
                ),
            };
            frustum.intersects_bounds(&bounds).then_some(TreeInstance {
                position,
                height: height as f32,
                yaw,
                leaf_count,
                height_px,
                bounds,
            })
        };
        // An export has the trees of its region, at their full size.
        let (range, fade_end) = match view.mode {
            LodMode::ScreenSpace => (settings.range, settings.range),
            LodMode::Full { range, .. } => (range, 2.0 * range),
        };
        let Some(density) = settings.scatter else {
            let position = settings.position + self.terrain.sample_height(settings.position.xz()) * DVec3::Y;
            let is_included = view.mode == LodMode::ScreenSpace
                || self.scene.terrain.is_none()
                || position.distance(view.eye) <= range;
            return Vec::from_iter(
                create_instance(position, settings.height, settings.seed as f32 % 7.0, 1.0).filter(|_| is_included),
            );
        };

        let cell_side = density.sqrt().recip();
        let woodland_offset = Random::new(settings.seed.into()).next_dvec2();
        let create_scattered = |x: i64, z: i64| {
            let mut random =
                Random::new(hash_u64(hash_u64(settings.seed.into()) ^ x as u64) ^ hash_u64(z as u64).rotate_left(7));
            let xz = (DVec2::new(x as f64, z as f64) + 0.85 * random.next_dvec2()) * cell_side;
            let distance = xz.distance(view.eye.xz());
            if distance >= range || xz.length() < settings.clearing {
                return None;
            }
            // A wood's edge is ragged.
            let woodland = WOODLAND.sample_uv((xz / WOODLAND_PERIOD + woodland_offset).fract_gl()).x
                * random.next_in_range(0.7, 1.3);
            if settings.cover < 1.0 && f64::from(woodland) >= settings.cover {
                return None;
            }
            let exposure = 1.0
                - (1.0 - INTERIOR_LEAF_FRACTION) * smoothstep(settings.cover, 0.65 * settings.cover, woodland.into());
            let position = self.terrain.sample_surface(xz).0;
            let scale = f64::from(random.next_in_range(SCALE_RANGE[0], SCALE_RANGE[1]))
                * smoothstep(fade_end, 0.8 * fade_end, distance);
            create_instance(position, settings.height * scale, std::f32::consts::TAU * random.next_f32(), exposure)
                .filter(|_| self.can_grow_at(position))
        };
        let block_side = cell_side * CELLS_PER_BLOCK as f64;
        let [min, max] = [-range, range].map(|offset| ((view.eye.xz() + offset) / block_side).floor().as_i64vec2());
        let margin = settings.height * f64::from(SCALE_RANGE[1]) * (f64::from(model.radius) + 0.25).max(1.2);
        let is_block_visible = |&(x, z): &(i64, i64)| {
            let corner = DVec2::new(x as f64, z as f64) * block_side;
            frustum.intersects_bounds(&self.terrain.compute_bounds(corner, corner + block_side).add_margin(margin))
        };
        let mut instances = Vec::new();
        for (x, z) in (min.y..=max.y).flat_map(|z| (min.x..=max.x).map(move |x| (x, z))).filter(is_block_visible) {
            let create_in_block = |cell: i64| {
                create_scattered(
                    x * CELLS_PER_BLOCK + cell % CELLS_PER_BLOCK,
                    z * CELLS_PER_BLOCK + cell / CELLS_PER_BLOCK,
                )
            };
            instances.extend((0..CELLS_PER_BLOCK * CELLS_PER_BLOCK).filter_map(create_in_block));
        }
        instances.sort_by(|a, b| b.leaf_count.total_cmp(&a.leaf_count));
        instances
    }
}
