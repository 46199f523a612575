//! Lowers quality to maintain the frame rate on a slow machine.

use crate::gl::DeviceProfile;
use crate::render::Quality;
use crate::scene::Scene;

const LOD_SCALE_STEP: f64 = 0.82;
const MIN_LOD_SCALE: f64 = 0.3;
const RESOLUTION_SCALES: [f64; 4] = [0.88, 0.77, 0.67, 0.58];
/// See [`DeviceProfile::starts_at_low_quality`].
const LOW_INITIAL_LOD_SCALE: f64 = 0.55;
/// A field with fewer roots starts at full quality on any device.
const MIN_ROOTS_FOR_LOW_START: f64 = 20_000.0;
/// Quality is lowered when frames take more than this fraction of their budget.
const MAX_LOAD: f64 = 0.92;
/// A higher level is tried when frames take less than this fraction of their budget.
const MIN_LOAD: f64 = 0.7;
/// Each decision uses the median of this many frames, so that one slow frame changes nothing.
const FRAMES_PER_DECISION: usize = 5;
/// Frame intervals vary around the display's by up to this factor.
const VSYNC_TOLERANCE: f64 = 1.06;
const MIN_REFRESH_RATE: f64 = 50.0;
const INITIAL_BACKOFF_SECONDS: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct QualityLevel {
    pub(crate) quality: Quality,
    /// The render target's width and height, as a fraction of the window's.
    pub(crate) resolution_scale: f64,
}

impl QualityLevel {
    fn get_next_lower(mut self) -> Option<Self> {
        if self.quality.has_effects {
            self.quality.has_effects = false;
        } else if self.quality.sample_count > 1 {
            self.quality.sample_count = 1;
        } else if self.quality.has_shadows {
            self.quality.has_shadows = false;
        } else if self.quality.lod_scale * LOD_SCALE_STEP >= MIN_LOD_SCALE {
            self.quality.lod_scale *= LOD_SCALE_STEP;
        } else {
            self.resolution_scale = RESOLUTION_SCALES.into_iter().find(|&scale| scale < self.resolution_scale)?;
        }
        Some(self)
    }
}

/// Returns the time that a frame of `seconds` should have taken at most, to hold `fps`.
pub(crate) fn compute_frame_budget(seconds: f64, fps: f64, refresh_interval: f64) -> f64 {
    // A frame that keeps up with the display may have spent most of its time waiting for it.
    if seconds < VSYNC_TOLERANCE * refresh_interval {
        return f64::INFINITY;
    }
    // An unknown refresh rate may equal `fps`, and then no frame is faster than that.
    let tolerance = if fps >= MIN_REFRESH_RATE { VSYNC_TOLERANCE / MAX_LOAD } else { 1.0 };
    tolerance * fps.recip().max(refresh_interval)
}

pub(crate) struct QualityController {
    /// In descending order, from the scene's own quality.
    levels: Vec<QualityLevel>,
    level_index: usize,
    /// Frame times as fractions of their budget, since the last decision.
    recent_loads: Vec<f64>,
    /// The delay between lowering quality and trying a higher level. It doubles each time that the trial fails.
    backoff_seconds: f64,
    remaining_backoff_seconds: f64,
    is_trial: bool,
}

impl QualityController {
    pub(crate) fn from_scene(scene: &Scene, profile: &DeviceProfile) -> Self {
        let root_count =
            scene.grass.as_ref().map_or(0.0, |grass| grass.density * grass.extent.unwrap_or(grass.range).powi(2));
        let starts_low = profile.starts_at_low_quality && root_count > MIN_ROOTS_FOR_LOW_START;
        Self::new(Quality::from_scene(scene), scene.window.adapt, starts_low)
    }

    fn new(quality: Quality, is_enabled: bool, starts_low: bool) -> Self {
        let highest = QualityLevel { quality, resolution_scale: 1.0 };
        let levels: Vec<_> =
            std::iter::successors(Some(highest), |level| level.get_next_lower().filter(|_| is_enabled)).collect();
        let is_low = |QualityLevel { quality, .. }: &QualityLevel| {
            quality.sample_count == 1 && !quality.has_shadows && quality.lod_scale <= LOW_INITIAL_LOD_SCALE
        };
        Self {
            level_index: levels.iter().position(is_low).filter(|_| starts_low).unwrap_or(0),
            levels,
            recent_loads: Vec::new(),
            backoff_seconds: INITIAL_BACKOFF_SECONDS,
            remaining_backoff_seconds: 0.0,
            is_trial: false,
        }
    }

    pub(crate) fn get_level(&self) -> QualityLevel {
        self.levels[self.level_index]
    }

    /// Records a frame that took `seconds`, and should have taken at most `budget_seconds`.
    pub(crate) fn add_frame(&mut self, seconds: f64, budget_seconds: f64) {
        self.remaining_backoff_seconds -= seconds;
        self.recent_loads.push(seconds / budget_seconds);
        if self.recent_loads.len() < FRAMES_PER_DECISION {
            return;
        }
        self.recent_loads.sort_by(f64::total_cmp);
        let load = std::mem::take(&mut self.recent_loads)[FRAMES_PER_DECISION / 2];
        let was_trial = std::mem::take(&mut self.is_trial);
        if load > MAX_LOAD {
            // A failed trial returns to the previous level. Otherwise a higher load skips more levels.
            let step_count = if was_trial { 1 } else { 1 + (load / MAX_LOAD).log(1.5) as usize };
            self.level_index = (self.level_index + step_count).min(self.levels.len() - 1);
            if was_trial {
                self.backoff_seconds *= 2.0;
            }
            self.remaining_backoff_seconds = self.backoff_seconds;
        } else if load < MIN_LOAD && self.level_index > 0 && self.remaining_backoff_seconds <= 0.0 {
            self.level_index -= 1;
            self.is_trial = true;
        }
    }

    /// Returns `None` at full quality.
    pub(crate) fn describe_reductions(&self) -> Option<String> {
        let highest = self.levels[0].quality;
        let QualityLevel { quality, resolution_scale } = self.get_level();
        let reductions = [
            (quality.has_effects != highest.has_effects).then(|| "no effects".into()),
            (quality.sample_count < highest.sample_count).then(|| "no MSAA".into()),
            (quality.has_shadows != highest.has_shadows).then(|| "no shadows".into()),
            (quality.lod_scale < highest.lod_scale)
                .then(|| format!("{:.0}% detail", 100.0 * quality.lod_scale / highest.lod_scale)),
            (resolution_scale < 1.0).then(|| format!("{:.0}% resolution", 100.0 * resolution_scale)),
        ];
        (self.level_index > 0).then(|| reductions.into_iter().flatten().collect::<Vec<String>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quality_is_lowered_only_to_hold_the_frame_rate() {
        let get_load =
            |rate: f64, refresh_interval| rate.recip() / compute_frame_budget(rate.recip(), 60.0, refresh_interval);
        assert!(get_load(60.0, 1.0 / 60.0) < MIN_LOAD && get_load(50.0, 1.0 / 60.0) > MAX_LOAD);
        assert!(get_load(62.0, 1.0 / 144.0) < MAX_LOAD && get_load(48.0, 1.0 / 144.0) > MAX_LOAD);
        assert!(get_load(60.0, 0.0) < MAX_LOAD && get_load(30.0, 1.0 / 30.0) < MIN_LOAD);
    }

    const HIGHEST: Quality = Quality { sample_count: 4, has_shadows: true, has_effects: false, lod_scale: 2.0 };
    const BUDGET_SECONDS: f64 = 0.05;

    /// Simulates a machine for one minute. Returns the fraction of its frames that exceeded the budget.
    fn simulate_machine(controller: &mut QualityController, seconds_per_cost: f64) -> f64 {
        let mut frame_times = Vec::new();
        let mut elapsed = 0.0;
        while elapsed < 60.0 {
            let QualityLevel { quality, resolution_scale } = controller.get_level();
            let effect_cost = f64::from(quality.sample_count).sqrt() * if quality.has_shadows { 2.0 } else { 1.0 };
            let seconds = seconds_per_cost * effect_cost * (quality.lod_scale + 0.5) * resolution_scale.powi(2);
            controller.add_frame(seconds, BUDGET_SECONDS);
            frame_times.push(seconds);
            elapsed += seconds;
        }
        frame_times.iter().filter(|&&seconds| seconds > BUDGET_SECONDS).count() as f64 / frame_times.len() as f64
    }

    #[test]
    fn converges_to_a_level_within_the_budget() {
        for seconds_per_cost in [0.008, 0.012, 0.03, 0.06, 0.1] {
            let mut controller = QualityController::new(HIGHEST, true, false);
            assert!(simulate_machine(&mut controller, seconds_per_cost) < 0.03, "{seconds_per_cost}");
            assert!(controller.describe_reductions().is_some_and(|text| text.starts_with("no MSAA")));
        }
    }

    #[test]
    fn stops_at_the_minimum_resolution_and_recovers_fully() {
        let mut controller = QualityController::new(HIGHEST, true, true);
        simulate_machine(&mut controller, 10.0);
        assert_eq!(controller.get_level().resolution_scale, 0.58);
        simulate_machine(&mut controller, 0.001);
        assert_eq!(controller.get_level(), QualityLevel { quality: HIGHEST, resolution_scale: 1.0 });
        assert_eq!(controller.describe_reductions(), None);
    }

    #[test]
    fn keeps_full_quality_when_disabled() {
        let mut controller = QualityController::new(HIGHEST, false, true);
        simulate_machine(&mut controller, 1.0);
        assert_eq!(controller.get_level().quality, HIGHEST);
    }
}
