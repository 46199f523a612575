//! Selects a curve's tessellation from its size on screen.

use super::{Curve, CurveInstance};
use crate::geometry::CurveStyle;
use crate::scene::MAX_SPAN_SEGMENTS;
use crate::world::{LodLevel, LodMode, LodView};
use glam::{DVec2, DVec3};
use std::f64::consts::PI;

/// The maximum distance from a segment to its span, and from a merged span to its strand.
const TOLERANCE_PX: f64 = 0.35;
/// Among thousands of strands, the error of one is much harder to see.
const HAIR_TOLERANCE_PX: f64 = 0.65;
/// The tolerance at full detail is the smaller of these fractions of the curve's diagonal and of its width.
const FULL_TOLERANCE_OF_DIAGONAL: f64 = 5e-4;
const FULL_TOLERANCE_OF_WIDTH: f64 = 0.25;
/// Shadows are blurred, so their tolerance is this many times larger.
const SHADOW_TOLERANCE_FACTOR: f64 = 3.0;
/// A curve with fewer spans is already cheap, and is not simplified.
const MIN_SPANS_TO_MERGE: usize = 200;
/// Strands are decimated and widened until they reach this width or this count.
const MIN_STRAND_WIDTH_PX: f64 = 0.7;
const MIN_DECIMATED_STRANDS: f64 = 40_000.0;
const MAX_AUTO_SIDES: f64 = 48.0;

/// The simplification of a curve's control points. Both values are powers of two, so that they seldom change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StripLod {
    /// The maximum error of a merged span, in metres. `None` merges no spans.
    pub merge_error: Option<f32>,
    /// One strand in this many is drawn, this many times as wide.
    pub decimation: usize,
}

impl StripLod {
    /// No simplification.
    pub const FULL: Self = Self { merge_error: None, decimation: 1 };
}

/// One curve's LOD parameters for one view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CurveLod {
    /// The maximum chord error is x + y × distance, in metres.
    pub(crate) tolerance: DVec2,
    /// The tolerance at the curve's nearest point.
    min_tolerance: f64,
    pub(crate) strip_lod: StripLod,
    /// `None` if each span selects its own count.
    pub(crate) fixed_segment_count: Option<u32>,
    /// 1 for every style but a tube.
    pub(crate) side_count: u32,
    pub(crate) max_width_px: f64,
}

impl Curve {
    /// Returns the levels that the curve's geometry shader is compiled for, coarsest first.
    pub(crate) fn list_lod_levels(&self, has_per_lod_programs: bool) -> Vec<LodLevel> {
        // A line emits up to three rows of two vertices at each joint, and 24 vertices for a cap.
        let (segment_counts, vertices_per_joint): (&[u32], _) =
            if self.style == CurveStyle::Line { (&[3, 7], 6) } else { (&[2, 4, 8, 16], 2) };
        let first_index = if has_per_lod_programs { 0 } else { segment_counts.len() - 1 };
        let create_level =
            |&count: &u32| LodLevel { max_segments: count, max_vertices: vertices_per_joint * (count + 1) };
        segment_counts[first_index..].iter().map(create_level).collect()
    }

    pub(crate) fn select_lod(&self, view: &LodView) -> CurveLod {
        match view.mode {
            LodMode::ScreenSpace => self.select_screen_space_lod(view),
            LodMode::Full { .. } => self.select_full_lod(view.mode.get_export_detail()),
        }
    }

    fn select_screen_space_lod(&self, view: &LodView) -> CurveLod {
        let distance = if self.is_scattered() { 0.0 } else { self.rest_bounds.measure_distance(view.eye) };
        let tolerance_px = if self.is_hair() { HAIR_TOLERANCE_PX } else { TOLERANCE_PX };
        let tolerance_per_metre = tolerance_px / (view.focal_length_px * view.scale);
        // Bounds the tessellation when the eye is among the strands.
        let distance_bias = 0.02 * self.rest_bounds.get_diagonal().max(1e-9);
        let min_tolerance = tolerance_per_metre * (distance_bias + distance);
        let is_line = self.style == CurveStyle::Line;
        let width_px = if is_line { self.max_width } else { self.max_width * view.focal_length_px / distance };

        let fixed_segment_count = self.settings.segments.0;
        let mut strip_lod = StripLod::FULL;
        if fixed_segment_count.is_none() && self.settings.handles && self.chains.count_spans() >= MIN_SPANS_TO_MERGE {
            let strand_count = self.chains.ends.len() as f64;
            let max_decimation =
                (MIN_STRAND_WIDTH_PX / width_px).min(strand_count / MIN_DECIMATED_STRANDS) / view.scale;
            strip_lod = StripLod {
                merge_error: Some(min_tolerance.log2().round().exp2() as f32),
                decimation: if is_line { 1 } else { 1 << (max_decimation as usize).max(1).ilog2() },
            };
        }
        CurveLod {
            tolerance: DVec2::new(tolerance_per_metre * distance_bias, tolerance_per_metre),
            min_tolerance,
            strip_lod,
            fixed_segment_count,
            side_count: self.count_sides(min_tolerance),
            max_width_px: width_px * strip_lod.decimation as f64,
        }
    }

    /// At a `detail` below 1, hair also has fewer and wider strands.
    fn select_full_lod(&self, detail: f64) -> CurveLod {
        let width = if self.style == CurveStyle::Line { f64::INFINITY } else { self.max_width };
        let diagonal = self.rest_bounds.get_diagonal();
        let tolerance =
            (FULL_TOLERANCE_OF_DIAGONAL * diagonal).min(FULL_TOLERANCE_OF_WIDTH * width).max(1e-12) / (detail * detail);
        CurveLod {
            tolerance: DVec2::new(tolerance, 0.0),
            min_tolerance: tolerance,
            strip_lod: StripLod {
                decimation: if self.is_hair() { detail.recip() as usize } else { 1 },
                ..StripLod::FULL
            },
            fixed_segment_count: self.settings.segments.0.map(|count| (f64::from(count) * detail).ceil() as u32),
            side_count: self.count_sides(tolerance),
            max_width_px: f64::INFINITY,
        }
    }

    /// The side of a regular n-gon deviates from its circle of radius r by about r (π / n)² / 2.
    fn count_sides(&self, tolerance: f64) -> u32 {
        let auto_count = (PI * (self.max_width / 4.0 / tolerance).sqrt()).ceil().clamp(3.0, MAX_AUTO_SIDES);
        if self.style == CurveStyle::Tube { self.settings.sides.0.unwrap_or(auto_count as u32) } else { 1 }
    }
}

impl CurveLod {
    /// Returns a coarser tessellation of the same control points.
    pub(crate) fn to_shadow_lod(self, curve: &Curve) -> Self {
        let min_tolerance = SHADOW_TOLERANCE_FACTOR * self.min_tolerance;
        let tolerance = SHADOW_TOLERANCE_FACTOR * self.tolerance;
        Self { tolerance, min_tolerance, side_count: curve.count_sides(min_tolerance), ..self }
    }

    /// Returns the LOD of one instance of a scattered curve, whose chord errors its scale multiplies.
    pub(crate) fn to_instance_lod(self, curve: &Curve, instance: &CurveInstance, eye: DVec3) -> Self {
        if !curve.is_scattered() {
            return self;
        }
        let scale = f64::from(instance.scale);
        let distance = (instance.translation.distance(eye) - scale * curve.get_swept_radius()).max(0.0);
        Self { min_tolerance: (self.tolerance.x + self.tolerance.y * distance) / scale, ..self }
    }

    /// Estimates the mean segment count per span. Rounding up adds half a segment on average.
    pub(crate) fn estimate_mean_segments(&self, mean_sqrt_chord_error: f32) -> f32 {
        let auto_count = mean_sqrt_chord_error / self.min_tolerance.sqrt() as f32 + 0.5;
        self.fixed_segment_count.map_or(auto_count.clamp(1.0, MAX_SPAN_SEGMENTS as f32), |count| count as f32)
    }

    /// Returns the maximum segment count that the shader selects for a span with this `chord_error`.
    pub(crate) fn count_max_segments(&self, chord_error: f32) -> u32 {
        let auto_count = (f64::from(chord_error) / self.min_tolerance).sqrt().ceil();
        self.fixed_segment_count.unwrap_or(auto_count.clamp(1.0, MAX_SPAN_SEGMENTS.into()) as u32)
    }
}
