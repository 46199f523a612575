//! The instances of a curve: one, or many scattered over the ground.

use super::Curve;
use crate::geometry::{Bounds, CurveStyle, Frustum, Random, hash_u64, smoothstep};
use crate::world::{LodMode, LodView, World};
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::f32::consts::TAU;

const MIN_SCALE: f64 = 0.7;
const MAX_SCALE: f64 = 1.15;
/// Instances form clusters: each square of this many cells a side has its own density.
const CLUSTER_CELLS: i64 = 4;

/// A transform that is applied to a curve's world-space control points.
pub(crate) struct CurveInstance {
    pub(crate) translation: DVec3,
    /// About y, in radians.
    pub(crate) rotation: f32,
    pub(crate) scale: f32,
}

impl Curve {
    /// Returns the instances that may intersect `frustum`, nearest first. `max_distance` limits scattered ones.
    pub(crate) fn find_instances(
        &self,
        world: &World,
        view: &LodView,
        frustum: &Frustum,
        max_distance: f64,
    ) -> Vec<CurveInstance> {
        let Some(density) = self.settings.scatter else {
            // A line's width is in pixels, so its bounds do not contain it.
            let is_visible = self.style == CurveStyle::Line || frustum.intersects_bounds(&self.swept_bounds);
            let identity = CurveInstance { translation: DVec3::ZERO, rotation: 0.0, scale: 1.0 };
            return if is_visible { vec![identity] } else { Vec::new() };
        };
        // Instances shrink to nothing at `fade_end`, which in an export lies beyond the range.
        let (range, fade_end) = match view.mode {
            LodMode::ScreenSpace => {
                (self.settings.range * view.scale.min(1.0), self.settings.range * view.scale.min(1.0))
            }
            LodMode::Full { range, .. } => (range, 2.0 * range),
        };
        let max_distance = max_distance.min(range);
        // Each cell of a grid has one candidate, and half of the candidates are accepted.
        let cell_side = (2.0 * density).sqrt().recip();
        let half_extent =
            world.get_scene().grass.as_ref().and_then(|grass| grass.extent).unwrap_or(f64::INFINITY) / 2.0;
        let radius = MAX_SCALE * self.get_swept_radius();
        let create_random = |x: i64, z: i64, salt: u64| {
            Random::new(hash_u64(hash_u64(u64::from(self.settings.seed) + salt) ^ x as u64) ^ hash_u64(z as u64))
        };
        let create_instance = |x: i64, z: i64| {
            let mut random = create_random(x, z, 0);
            let probability =
                create_random(x.div_euclid(CLUSTER_CELLS), z.div_euclid(CLUSTER_CELLS), 1 << 32).next_f32();
            let xz = (DVec2::new(x as f64, z as f64) + random.next_dvec2()) * cell_side;
            if random.next_f32() >= probability || xz.abs().max_element() > half_extent {
                return None;
            }
            let translation = world.terrain.sample_surface(xz).0;
            let distance = translation.distance(view.eye);
            let fade = 1.0 - smoothstep(0.6 * fade_end, fade_end, distance);
            let scale = fade as f32 * random.next_in_range(MIN_SCALE as f32, MAX_SCALE as f32);
            let bounds = Bounds::from_points([translation]).add_margin(radius);
            let is_visible = scale > 0.0
                && world.can_grow_at(translation)
                && distance < max_distance
                && frustum.intersects_bounds(&bounds);
            is_visible.then(|| CurveInstance { translation, rotation: TAU * random.next_f32(), scale })
        };

        let [min_cell, max_cell] =
            [-max_distance, max_distance].map(|offset| ((view.eye.xz() + offset) / cell_side).floor().as_i64vec2());
        let mut instances = Vec::new();
        for z in min_cell.y..=max_cell.y {
            instances.extend((min_cell.x..=max_cell.x).filter_map(|x| create_instance(x, z)));
        }
        instances.sort_by_key(|instance| instance.translation.distance_squared(view.eye).to_bits());
        instances
    }
}
