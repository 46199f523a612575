//! Selects the density, width and segment count of blades from their size on screen.
//!
//! A blade much thinner than a pixel only aliases, and costs as much as a visible one. So blades are widened to a
//! minimum width and thinned in proportion, which preserves their coverage. Farther still, they fade into the ground.
//! At a grazing angle most blades are behind others, and the shortest are left out.
//! Every quantity is continuous in the position and the eye, so nothing pops.

use crate::geometry::{UNBOUNDED_DISTANCE, smoothstep};
use crate::scene::{GrassSettings, MAX_BLADE_SEGMENTS, PlantShape, RootPlacement};
use crate::world::{LodMode, LodView, World};
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, FloatExt, Vec3Swizzles};

/// The minimum width of a blade. At a grazing angle blades occlude each other, so a few wide ones suffice,
/// and fewer still where many lie along each ray. From above, each one is seen against the soil.
const MIN_WIDTH_GRAZING_PX: f64 = 3.5;
const MIN_WIDTH_OCCLUDED_PX: f64 = 4.7;
const MIN_WIDTH_OVERHEAD_PX: f64 = 1.25;
/// No blade is widened beyond this, at any position on screen or orientation.
const MAX_WIDTH_PX: f64 = 4.9;
/// The fraction of the drawn blades that are narrowing to zero before they are dropped.
pub(crate) const FADING_FRACTION: f64 = 0.22;
/// Between these true widths, blades fade into the ground's colour.
const GROUND_FADE_WIDTHS_PX: [f64; 2] = [0.6, 0.12];
/// Between these true widths, a blade's own lighting fades into the field's average.
const LIGHTING_FADE_WIDTHS_PX: [f64; 2] = [2.0, 0.25];
/// Blades are turned toward the eye until at least this fraction of their width is visible.
const MIN_FACING: f32 = 0.45;
/// Blades also fade into the ground between these lengths.
const GROUND_FADE_LENGTHS_PX: [f64; 2] = [14.0, 4.0];
/// Along a view ray, plants beyond this optical depth are hidden. The shortest are omitted until the rest reach it.
const MAX_OPTICAL_DEPTH: f64 = 2.6;
/// Hidden plants are omitted gradually, between these fractions of [`GrassLod::unoccluded_distance`].
const OCCLUDER_PATH_RANGE: DVec2 = DVec2::new(0.1, 0.9);
const MIN_VISIBLE_FRACTION: f64 = 0.25;
const UNOCCLUDED_DISTANCE_IN_LENGTHS: f64 = 20.0;
/// A gale curves a blade this many times as much as a breeze does.
const MAX_WIND_CURVATURE: f64 = 1.35;
/// Up to this size, a seed head is one triangle and a flower one quad.
const SIMPLE_SEED_HEAD_PX: f64 = 8.0;
const SIMPLE_FLOWER_PX: f64 = 6.5;
/// Exceeds every segment count, even after `blade.vert` has reduced it for a short plant.
const FULL_DETAIL: f64 = 2.0 * MAX_BLADE_SEGMENTS as f64;

/// The LOD at one corner of a tile. `blade.vert` interpolates between the corners.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BladeLod {
    /// The roots of a tile have ranks from 0 to 1. Those of this rank or higher are not drawn.
    pub(crate) rank_cutoff: f32,
    /// The last blades sink into the ground, so that none stands alone against the sky.
    pub(crate) height_scale: f32,
    pub(crate) width_scale: f32,
    /// Before the limit of the `segments` setting. The fractional part is the length of a segment that is growing in.
    pub(crate) segment_count: f32,
}

/// One layer's LOD parameters for one view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GrassLod {
    pub(crate) eye: DVec3,
    /// A plant's width and length in pixels at a distance of 1 m, multiplied by the view's scale.
    width_px: f64,
    length_px: f64,
    /// A head's size at a distance of 1 m, as a multiple of the size up to which it is simple. 0 for a blade.
    head_size_ratio: f64,
    /// The leaf area of the plants that may hide this layer's, including its own, and of those that rise above them.
    occluding_leaf_areas: [f64; 2],
    /// With less of the field than this in front of them, plants are omitted only in part.
    unoccluded_distance: f64,
    omits_hidden: bool,
    min_overhead_width_px: f64,
    half_extent: f64,
    density_scale: f64,
    /// Set for an export's coarser levels: the fraction of plants that it keeps, and their segment count.
    export_lod: Option<(f32, f32)>,
    /// If false, every blade has full detail and its true width.
    pub(crate) is_enabled: bool,
    /// The maximum distance of a root on the ground.
    pub(crate) range: f64,
    /// The distances between which blades fade into the ground. None is drawn beyond the second.
    pub(crate) ground_fade_range: DVec2,
    /// The distances between which a blade's lighting fades into the field's average.
    pub(crate) lighting_fade_range: DVec2,
    pub(crate) max_width_px: f64,
    /// See [`MIN_FACING`]. 0 leaves blades as they grow.
    pub(crate) min_facing: f32,
    /// Whether a low camera tramples the plants.
    pub(crate) is_trampled_by_camera: bool,
}

impl GrassLod {
    pub(crate) fn new(grass: &GrassSettings, view: &LodView) -> Self {
        let (is_screen_space, range) = match view.mode {
            LodMode::ScreenSpace => (true, grass.range),
            LodMode::Full { range, .. } => (false, range),
        };
        let is_enabled = is_screen_space && grass.lod && grass.placement != RootPlacement::Grid;
        let is_on_ground = grass.on.is_none();
        let width_px = grass.get_apparent_width() * view.focal_length_px * view.scale;

        // A mesh has no ground shader to continue the colour, so its plants never fade out.
        let mut fade_limit = if is_on_ground { range } else { UNBOUNDED_DISTANCE };
        // For `scale` < 1, seed and flower layers multiply `range` by `scale` and density by sqrt(`scale`).
        // Blade layers keep both, because distant blades are cheap and the field is bare without them.
        let sqrt_scale = if is_enabled { view.scale.min(1.0).sqrt() } else { 1.0 };
        let mut density_scale = 1.0;
        if grass.shape != PlantShape::Blade {
            fade_limit = fade_limit * sqrt_scale * sqrt_scale;
            density_scale = sqrt_scale;
        }
        let length_px = grass.get_mean_length() * view.focal_length_px * view.scale;
        let [fade_start, fade_end] = [0, 1].map(|index| {
            let distance = (width_px / GROUND_FADE_WIDTHS_PX[index]).min(length_px / GROUND_FADE_LENGTHS_PX[index]);
            if is_enabled && is_on_ground { distance / sqrt_scale } else { f64::INFINITY }
        });
        let export_detail = view.mode.get_export_detail();
        let head_px = grass.head_size * view.focal_length_px * view.scale.sqrt();
        Self {
            eye: view.eye,
            width_px,
            length_px,
            head_size_ratio: match grass.shape {
                PlantShape::Blade => 0.0,
                PlantShape::Seed => head_px / SIMPLE_SEED_HEAD_PX,
                PlantShape::Flower => head_px / SIMPLE_FLOWER_PX,
            },
            occluding_leaf_areas: [0.0; 2],
            omits_hidden: false,
            // Blades much thinner than a pixel add nothing that can be seen, however high the detail is.
            min_overhead_width_px: MIN_WIDTH_OVERHEAD_PX * view.scale.max(1.0).powf(0.75),
            half_extent: grass.extent.unwrap_or(f64::INFINITY) / 2.0,
            unoccluded_distance: UNOCCLUDED_DISTANCE_IN_LENGTHS * grass.get_mean_length(),
            density_scale,
            export_lod: (export_detail < 1.0)
                .then(|| (export_detail as f32, (f64::from(grass.segments) * export_detail).max(1.0) as f32)),
            is_enabled,
            range,
            ground_fade_range: DVec2::new(fade_start.min(0.55 * fade_limit), fade_end.min(fade_limit)),
            lighting_fade_range: (width_px / DVec2::from(LIGHTING_FADE_WIDTHS_PX))
                .min(DVec2::new(0.2, 0.7) * fade_limit),
            max_width_px: if export_detail < 1.0 { 1e9 } else { MAX_WIDTH_PX / view.scale },
            min_facing: if is_screen_space { MIN_FACING } else { 0.0 },
            is_trampled_by_camera: is_screen_space && is_on_ground,
        }
    }

    /// Adapts the LOD to the wind, and to the plants that hide those of `grass`. With `omits_hidden`, it thins them too.
    pub(crate) fn with_surroundings(mut self, grass: &GrassSettings, world: &World, omits_hidden: bool) -> Self {
        let wind_strength = world.get_scene().wind.as_ref().map_or(0.0, |wind| wind.strength);
        self.length_px *= (2.0 * wind_strength / grass.stiffness).clamp(1.0, MAX_WIND_CURVATURE);
        self.omits_hidden = omits_hidden;
        let layers = world
            .iter_ground_layers()
            .filter(|layer| layer.maps.own_mask.is_none())
            .map(|layer| &layer.settings)
            .filter(|_| grass.on.is_none());
        for other in layers.filter(|other| other.is_uniform() && other.get_mean_length() >= grass.get_mean_length()) {
            let leaf_area = other.compute_leaf_area() * world.get_mask_mean();
            self.occluding_leaf_areas[0] += leaf_area;
            self.occluding_leaf_areas[1] += leaf_area * (1.0 - grass.height[1] / other.get_mean_length()).max(0.0);
        }
        self
    }

    /// Returns the limits of omission, for the lighting that compensates for it: the optical depth of an unmasked field,
    /// and the range of path lengths in metres.
    pub(crate) fn get_occlusion_limits(&self, world: &World) -> DVec3 {
        let path_range = OCCLUDER_PATH_RANGE * self.unoccluded_distance;
        DVec3::new(MAX_OPTICAL_DEPTH / world.get_mask_mean().max(1e-6), path_range.x, path_range.y)
    }

    /// Returns the LOD at a `point` on a surface. Its segment count also suits a blade `margin` metres away, across the
    /// line of sight.
    pub(crate) fn compute_blade_lod(&self, point: DVec3, normal: DVec3, margin: f64) -> BladeLod {
        if let Some((fraction, segment_count)) = self.export_lod {
            return BladeLod { rank_cutoff: fraction, height_scale: 1.0, width_scale: fraction.recip(), segment_count };
        }
        if !self.is_enabled {
            return BladeLod {
                rank_cutoff: 2.0,
                height_scale: 1.0,
                width_scale: 1.0,
                segment_count: FULL_DETAIL as f32,
            };
        }
        let distance = point.distance(self.eye).max(1e-3);
        let sine = (self.eye - point).dot(normal) / distance;
        // Randomly oriented leaves present half of their area.
        let [optical_depth, overhead_depth] = self.occluding_leaf_areas.map(|area| 0.5 * area / sine.max(1e-3));
        let grazing_width_px = MIN_WIDTH_GRAZING_PX.lerp(MIN_WIDTH_OCCLUDED_PX, smoothstep(3.0, 6.0, optical_depth));
        let min_width_px = grazing_width_px.lerp(self.min_overhead_width_px, smoothstep(0.05, 0.6, sine));
        let width_ratio = self.width_px / distance / min_width_px;
        let ground_fade = smoothstep(self.ground_fade_range.x, self.ground_fade_range.y, distance);
        let visible_fraction =
            (MAX_OPTICAL_DEPTH / optical_depth).clamp(MIN_VISIBLE_FRACTION, 1.0) / (1.0 + overhead_depth);
        // Near the eye or the field's edge, a ray meets few plants whatever its angle.
        let half_extent = DVec2::splat(self.half_extent);
        let [entry, exit] = [self.eye, point].map(|end| end.xz().clamp(-half_extent, half_extent));
        let relative_path = entry.distance(exit) / self.unoccluded_distance;
        let visible_fraction = if self.omits_hidden {
            visible_fraction.max(1.0 - smoothstep(OCCLUDER_PATH_RANGE.x, OCCLUDER_PATH_RANGE.y, relative_path))
        } else {
            1.0
        };
        let drawn_fraction = self.density_scale * width_ratio.min(1.5) * visible_fraction * (1.0 - ground_fade);

        // The chord error is proportional to the length divided by the square of the segment count.
        let nearest_distance = (distance * distance - margin * margin).max(1e-6).sqrt();
        let length_px = self.length_px / nearest_distance;
        let segment_count = if self.head_size_ratio > 0.0 {
            // A stalk bends little, so its head usually decides.
            ((length_px / 16.0).sqrt() - 2.7).max((self.head_size_ratio / nearest_distance).powf(0.7))
        } else {
            // In a dense field, only the top of each blade shows.
            (length_px / 4.0).sqrt()
                - 0.8
                - 2.6 * smoothstep(1.1, 2.4, optical_depth) * smoothstep(0.05, 0.45, relative_path)
        };
        BladeLod {
            rank_cutoff: (drawn_fraction / (1.0 - FADING_FRACTION / 2.0)) as f32,
            height_scale: (1.0 - ground_fade * ground_fade) as f32,
            width_scale: width_ratio.recip().max(1.0) as f32,
            segment_count: segment_count.clamp(1.0, FULL_DETAIL) as f32,
        }
    }
}
