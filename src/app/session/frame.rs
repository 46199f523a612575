//! Advances the session by one frame, and draws it.

use super::state::Session;
use crate::app::jobs::sweep::SweepJob;
use crate::app::notifications::print_if_changed;
use crate::app::preferences::PanelTab;
use crate::app::quality::compute_frame_budget;
use crate::capture::measure_plain_objects;
use crate::render::{FrameParameters, PassProfiler};
use anyhow::Result;
use std::time::Instant;

/// After a slower frame, the user's shaders are checked again for a loop that has become infinite.
const REVALIDATION_SECONDS: f64 = 1.5;
const PLOTTED_FRAME_COUNT: usize = 120;

impl Session {
    /// Advances by `seconds` of real time. `refresh_interval` is the display's, in seconds.
    pub(crate) fn advance_time(&mut self, seconds: f64, refresh_interval: f64) {
        let open = &mut self.open;
        let world = open.project.get_world();
        if open.trace_job.is_none() && !open.sweep_job.as_ref().is_some_and(SweepJob::is_running) {
            let fps = world.get_scene().window.fps.unwrap_or(self.renderer.profile.default_frame_rate);
            open.view.quality_controller.add_frame(seconds, compute_frame_budget(seconds, fps, refresh_interval));
            if seconds > REVALIDATION_SECONDS {
                self.renderer.invalidate_programs();
            }
            let playback = &mut open.view.playback;
            if !playback.is_paused {
                playback.time = world.advance_time(playback.time, seconds * playback.time_scale);
            }
        }
        if open.view.move_camera(world, seconds) {
            self.notifications.show_message("tour stopped");
        }
        self.notifications.remove_expired();
    }

    pub(super) fn render_frame(&mut self, frame: &FrameParameters) -> Result<()> {
        let layout = &self.preferences.layout;
        let shows_readouts = layout.is_panel_open && !self.overlays.is_hidden && layout.panel_tab == PanelTab::Readouts;
        let mut profiler = shows_readouts.then(PassProfiler::default);
        let world = self.open.project.get_world();
        let start = Instant::now();
        self.statistics.root_count = self.renderer.render_frame(world, frame, profiler.as_mut())?.root_count;
        self.statistics.cpu_milliseconds = 1e3 * start.elapsed().as_secs_f64();
        self.statistics.passes.extend(profiler.map(PassProfiler::collect_statistics));
        self.statistics.passes.retain_back(PLOTTED_FRAME_COUNT);
        self.open.reloader.update_diagnostics(&self.renderer, world);
        Ok(self.renderer.gl.check_errors()?)
    }

    /// Renders the next frame. While a trace runs, it keeps the previous one instead.
    pub(crate) fn update_frame(&mut self) {
        self.follow_project();
        let eye = self.open.build_adaptive_frame().detail_camera.eye;
        self.open.view.camera_trail.record_position(eye, self.open.view.playback.time.seconds);
        let shows_reference = !self.overlays.is_hidden && self.open.exercise.shows_reference();
        let frame = FrameParameters { shows_reference, ..self.open.build_adaptive_frame() };
        measure_plain_objects(&mut self.renderer, self.open.project.get_world());
        self.update_exercise();
        if let Some(job) = self.open.sweep_job.as_mut().filter(|job| job.is_running()) {
            if let Err(error) = job.advance_sweep(&mut self.renderer, self.open.project.get_world()) {
                self.notifications.show_error(&error);
            }
            return;
        }
        if self.open.trace_job.is_none() {
            let error = self.render_frame(&frame).err();
            print_if_changed(&mut self.statistics.error, error);
            if let Some(target) = self.renderer.get_color_target() {
                self.preferences.save_pending_thumbnail(|| target.read_image());
            }
        }
        if let Err(error) = self.update_captures(&frame) {
            self.open.trace_job = None;
            self.open.inspection = None;
            self.notifications.show_error(&error);
        }
        if self.preferences.layout.is_editor_open {
            self.open.update_tab_list(&self.renderer);
        }
    }

    fn update_exercise(&mut self) {
        let revision = self.open.get_revision();
        if self.open.exercise.update_result(&mut self.renderer, self.open.project.get_world(), revision) {
            self.preferences.add_solved_lesson(&self.open.project.get_location().scene_id);
            self.notifications.show_message("the exercise is solved");
        }
    }

    fn update_captures(&mut self, frame: &FrameParameters) -> Result<()> {
        if let Some(job) = &mut self.open.trace_job {
            job.poll_job()?;
        } else if let Some(inspection) = &mut self.open.inspection {
            inspection.update_report(&mut self.renderer, self.open.project.get_world(), frame)?;
        }
        Ok(())
    }
}
