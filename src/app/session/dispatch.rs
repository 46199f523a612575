//! Applies each action to the part of the session that it concerns.

use super::state::Session;
use crate::app::action::{Action, BrushAction, EditorAction, ObjectAction};
use crate::app::file_dialog::FileDialog;
use crate::app::jobs::inspection::Inspection;
use crate::app::jobs::sweep::SweepJob;
use crate::app::jobs::trace::TraceJob;
use crate::app::project::{UndoDirection, UndoScope};
use crate::app::tools::additions::list_additions;
use crate::app::tools::adjustment::{Adjustment, get_next_in_cycle};
use crate::app::tools::curve::CurveDrawing;
use crate::app::tools::paint::{BrushStroke, build_world_with_map, find_painted_point};
use crate::app::tools::{Tool, select};
use crate::app::view::create_view_overrides;
use crate::capture::pick_object;
use crate::formats::export::ImageFile;
use crate::io::find_unused_path;
use crate::scene::list_built_in_scenes;
use crate::world::SimulationTime;
use anyhow::{Context, Result, ensure};
use glam::DVec2;
use image::RgbImage;
use std::io::Write;
use std::task::Poll;
use std::time::Instant;

const SECONDS_PER_STEP: f64 = 1.0 / 30.0;
const SPLIT_FRACTION_PER_STEP: f32 = 0.04;

impl Session {
    /// A failure changes nothing, and is shown as a notification.
    pub(crate) fn run_action(&mut self, action: Action) {
        let result = self.apply_action(action);
        self.follow_project();
        if let Err(error) = result {
            self.notifications.show_error(&error);
        }
    }

    /// Runs the action that the file dialog has chosen, if it has ended.
    pub(crate) fn poll_file_dialog(&mut self) {
        let Some(Poll::Ready(result)) = self.file_dialog.as_mut().map(FileDialog::poll_choice) else { return };
        self.file_dialog = None;
        match result {
            Ok(Some(action)) => self.run_action(action),
            Ok(None) => {}
            Err(error) => {
                self.overlays.is_picker_open = true;
                self.notifications.show_message(error.to_string());
            }
        }
    }

    fn apply_action(&mut self, action: Action) -> Result<()> {
        if !matches!(action, Action::Brush(BrushAction::Move(_))) {
            self.open.end_stroke()?;
        }
        let open = &mut self.open;
        let layout = &mut self.preferences.layout;
        match action {
            Action::Window(_) => unreachable!("the viewer handles window actions"),
            Action::ToggleHelp => {
                self.overlays.is_help_open[usize::from(open.project.get_scene().lesson.is_some())] ^= true;
                self.preferences.has_seen_hint = true;
            }
            Action::TogglePanel => layout.is_panel_open ^= true,
            Action::ToggleEditor => layout.is_editor_open ^= true,
            Action::ToggleOverlays => self.overlays.is_hidden ^= true,
            Action::TogglePicker => {
                self.overlays.is_picker_open ^= true;
                self.notifications.clear_message();
            }
            Action::DismissHint => self.preferences.has_seen_hint = true,
            Action::SelectTab(tab) => layout.panel_tab = tab,
            Action::SetLayout(new_layout) => *layout = new_layout,

            Action::ShowFileDialog { adds_to_scene } => self.file_dialog = Some(FileDialog::new(adds_to_scene)),
            Action::OpenScene(path) => self.open_scene_or_saved_lesson(&path)?,
            Action::OpenNextScene => self.open_next_scene()?,
            Action::OpenNextLesson => self.open_lesson(|lesson| lesson.next)?,
            Action::OpenPreviousLesson => self.open_lesson(|lesson| lesson.previous)?,
            Action::Save { is_in_editor } => self.save_project(is_in_editor),
            Action::RestoreRecovery => self.restore_recovery()?,
            Action::DiscardRecovery => self.discard_recovery()?,
            Action::CopyShaders => self.copy_shaders()?,
            Action::RestoreShader(name) => {
                open.project.reset_shader(&name)?;
                self.notifications.show_message(format!("restored {name}"));
            }

            Action::MoveInHistory(UndoDirection::Undo)
                if let Tool::DrawCurve(drawing) = &mut open.tool
                    && drawing.has_single_knot(&open.project) =>
            {
                drawing.first_knot = None;
            }
            Action::MoveInHistory(direction) => {
                let name = open.project.move_in_history(&UndoScope::Scene, direction)?;
                let verb = if direction == UndoDirection::Undo { "undid" } else { "redid" };
                self.notifications.show_message(format!("{verb} the change to {name}"));
            }
            Action::ChangeSettings(changes) => open.project.change_settings(&changes, true)?,
            Action::Adjust(adjustment) => self.apply_adjustment(adjustment)?,
            Action::Object(action) => self.apply_object_action(action)?,
            Action::Editor(action) => self.apply_editor_action(action)?,
            Action::Brush(action) => self.apply_brush_action(action)?,
            Action::ToggleCurveDrawing if matches!(open.tool, Tool::DrawCurve(_)) => open.set_tool(Tool::Select)?,
            Action::ToggleCurveDrawing => open.set_tool(Tool::DrawCurve(CurveDrawing::new(&open.project)))?,
            Action::Pick(position) => self.apply_click(position)?,
            Action::ToggleFrozenCulling => self.toggle_frozen_culling()?,
            Action::AddWaypoint => self.add_waypoint()?,

            Action::TogglePause => open.view.playback.is_paused ^= true,
            Action::StepTime(steps) if let Some(job) = &mut open.trace_job => {
                job.split_fraction = (job.split_fraction + SPLIT_FRACTION_PER_STEP * steps as f32).clamp(0.0, 1.0);
            }
            Action::StepTime(steps) => {
                open.view
                    .pause_at(open.project.get_world().advance_time(open.view.playback.time, steps * SECONDS_PER_STEP));
            }
            Action::SetTime(seconds) => {
                open.view.pause_at(open.project.get_world().advance_time(SimulationTime::default(), seconds));
            }
            Action::SetTimeScale(scale) => open.view.playback.time_scale = scale,
            Action::ToggleTour => self.toggle_tour()?,

            Action::ToggleTrace => self.toggle_trace()?,
            Action::SetTraceSplit(fraction) if let Some(job) = &mut open.trace_job => job.split_fraction = fraction,
            Action::SetVisibleVertexCount(count) if let Some(inspection) = &mut open.inspection => {
                inspection.visible_vertex_count = count;
                if let Some((name, line)) = inspection.find_selected_line() {
                    open.tabs.open_file(name, Some(line));
                }
            }
            Action::SetTraceSplit(_) | Action::SetVisibleVertexCount(_) => {}
            Action::StartSweep(key, values) => {
                let frame = open.build_full_quality_frame();
                open.sweep_job = Some(SweepJob::new(&self.renderer, open.project.get_world(), frame, key, values));
            }
            Action::SaveSweepPlot => {
                let path = open.sweep_job.as_ref().context("there is no sweep to save")?.save_plot()?;
                self.notifications.show_message(format!("saved {}", path.display()));
            }
            Action::ToggleBuiltInShaders => self.toggle_built_in_shaders(),
            Action::SaveScreenshot => self.save_screenshot()?,
            Action::PrintCamera => self.print_camera(),
            Action::CheckGl => {
                self.renderer.gl.check_errors()?;
                let object_count = self.renderer.gl.count_live_objects();
                self.notifications.show_message(format!("OpenGL reports no error, and holds {object_count} objects"));
            }
        }
        Ok(())
    }

    /// Returns false if nothing was open.
    pub(crate) fn close_top_overlay(&mut self) -> bool {
        use std::mem::take;
        let open = &mut self.open;
        if take(&mut self.overlays.is_hidden)
            || take(&mut self.overlays.is_picker_open)
            || open.trace_job.take().is_some()
        {
            return true;
        }
        match open.tool {
            Tool::DrawCurve(_) => self.run_action(Action::ToggleCurveDrawing),
            Tool::Paint(_) => self.run_action(Action::Brush(BrushAction::Toggle)),
            Tool::Select => {
                return open.sweep_job.take_if(|job| job.is_running()).is_some()
                    || open.inspection.take().inspect(|_| open.selection.is_picked = false).is_some()
                    || take(&mut self.preferences.layout.is_editor_open)
                    || take(&mut self.preferences.layout.is_panel_open)
                    || take(&mut open.selection.is_picked);
            }
        }
        true
    }

    fn open_next_scene(&mut self) -> Result<()> {
        let is_listed = |name: &&str| *name == "lesson-1" || !name.starts_with("lesson") && !name.starts_with("blank");
        let names = Vec::from_iter(list_built_in_scenes().filter(is_listed));
        let name = get_next_in_cycle(self.open.project.get_location().name.as_str(), &names).to_owned();
        self.open_scene(name.as_ref()).map(drop)
    }

    fn apply_editor_action(&mut self, action: EditorAction) -> Result<()> {
        let open = &mut self.open;
        match action {
            EditorAction::SetText { name, text, is_typed } => {
                self.preferences.has_seen_hint = true;
                open.set_shader_text(&name, &text, is_typed)?;
                if self.renderer.programs.get_sources().prefers_embedded {
                    self.toggle_built_in_shaders();
                }
            }
            EditorAction::MoveInHistory(direction) => {
                let name = open.tabs.active_name.clone().context("no shader is open")?;
                open.reloader.record_edit(true);
                open.project.move_in_history(&UndoScope::Shader(name), direction)?;
            }
            EditorAction::Open { name, line } => {
                open.tabs.open_file(&name, line);
                self.preferences.layout.is_editor_open = true;
            }
            EditorAction::Reload(name) => open.project.revert_shader(&name)?,
            EditorAction::Find => {
                open.tabs.find_request += 1;
                self.preferences.layout.is_editor_open = true;
            }
            EditorAction::Hover(watch) if let Some(inspection) = &mut open.inspection => {
                inspection.hovered_watch = watch
            }
            EditorAction::Hover(_) => {}
        }
        Ok(())
    }

    fn toggle_built_in_shaders(&mut self) {
        let prefers_embedded = !self.renderer.programs.get_sources().prefers_embedded;
        self.renderer.programs.set_prefers_embedded(prefers_embedded);
        self.open.reloader.revision += 1;
        let message =
            if prefers_embedded { "showing the original shaders; O goes back" } else { "showing your shaders" };
        self.notifications.show_message(message);
    }

    fn apply_object_action(&mut self, action: ObjectAction) -> Result<()> {
        let is_selection_shown = self.is_selection_shown();
        let open = &mut self.open;
        let world = open.project.get_world();
        let scene = world.get_scene();
        let (changes, selected_path) = match action {
            ObjectAction::Select(path) => (Vec::new(), path),
            ObjectAction::Add(object) => list_additions(object, world, &open.view)?,
            ObjectAction::Duplicate => {
                select::list_duplication(&open.selection.get_existing_path(scene)?, world, &open.view)?
            }
            ObjectAction::ToggleVisibility(path) => {
                let path = path.map_or_else(|| open.selection.get_existing_path(scene), Ok)?;
                return open.project.change_settings(&[select::create_visibility_toggle(&path, scene)], true);
            }
            ObjectAction::Delete => {
                // The key must not delete a default selection that nothing on screen shows.
                ensure!(is_selection_shown, "nothing is selected; click an object first");
                let path = open.selection.get_existing_path(scene)?;
                open.project.change_settings(&select::list_deletion(&path, scene), true)?;
                open.selection.path = None;
                open.inspection = None;
                self.notifications.show_message(format!("deleted {path}; Ctrl+Z brings it back"));
                return Ok(());
            }
        };
        open.project.change_settings(&changes, true)?;
        open.selection.path = Some(selected_path);
        Ok(())
    }

    fn apply_brush_action(&mut self, action: BrushAction) -> Result<()> {
        match action {
            BrushAction::Toggle if self.open.tool.is_paint() => self.open.set_tool(Tool::Select)?,
            BrushAction::Toggle => {
                ensure!(self.get_scene().grass.is_some(), "there is no grass or fur to paint; Edit, Add has both");
                self.open.set_tool(Tool::Paint(None))?;
                self.prepare_map_programs();
            }
            BrushAction::Change(brush) => {
                if std::mem::replace(&mut self.brush, brush).kind != brush.kind {
                    self.prepare_map_programs();
                }
            }
            BrushAction::Move(fractions) => self.move_brush(fractions)?,
            BrushAction::EndStroke => self.open.end_stroke()?,
        }
        Ok(())
    }

    /// Starts compiling the programs that read the brush's map, so that a first stroke does not wait for them.
    fn prepare_map_programs(&mut self) {
        let open = &self.open;
        // A stroke reports any error.
        if !open.reloader.is_compiling()
            && let Ok(world) = build_world_with_map(&open.project, open.selection.get_painted_layer(), self.brush.kind)
        {
            self.renderer.prepare_frame_programs(&world, &open.build_adaptive_frame(), &Default::default());
        }
    }

    fn move_brush(&mut self, fractions: DVec2) -> Result<()> {
        let open = &mut self.open;
        let Tool::Paint(slot) = &mut open.tool else { return Ok(()) };
        let Some(point) = find_painted_point(open.project.get_world(), &open.view, fractions) else { return Ok(()) };
        let stroke = match slot {
            Some(stroke) => stroke,
            None => slot.insert(BrushStroke::new(
                &open.project,
                open.selection.get_painted_layer(),
                self.brush.kind,
                point,
            )?),
        };
        if !stroke.extend_stroke(point, &self.brush, &open.view, &mut open.project)? {
            self.notifications.show_silently("that is outside the maps, whose size is `grass.mask_size`");
        }
        Ok(())
    }

    /// `position` is in fractions of the view's width and height.
    fn apply_click(&mut self, position: DVec2) -> Result<()> {
        let open = &mut self.open;
        match &mut open.tool {
            Tool::Select => self.pick_at(position)?,
            Tool::DrawCurve(drawing) => {
                if !drawing.add_knot(position, &open.view, &mut open.project, &mut open.selection)? {
                    open.set_tool(Tool::Select)?;
                }
            }
            Tool::Paint(_) => {}
        }
        Ok(())
    }

    fn pick_at(&mut self, position: DVec2) -> Result<()> {
        let start = Instant::now();
        let open = &mut self.open;
        let frame = open.build_adaptive_frame();
        let position_px = position * frame.size.as_dvec2();
        let (object_id, id) = pick_object(&mut self.renderer, open.project.get_world(), &frame, position_px)?.unzip();
        let id = id.flatten();
        let description =
            id.as_ref().map(ToString::to_string).or(object_id.map(|id| id.to_string())).unwrap_or("nothing".into());
        open.inspection = id.map(|id| Inspection::new(id, frame));
        open.trace_job = None;
        open.selection.is_picked = object_id.is_some();
        if let Some(object_id) = object_id {
            open.selection.path = Some(object_id.get_section_path());
        }
        self.notifications.show_message(format!("picked {description} in {} ms", start.elapsed().as_millis()));
        Ok(())
    }

    fn apply_adjustment(&mut self, adjustment: Adjustment) -> Result<()> {
        let view = &mut self.open.view;
        let project = &mut self.open.project;
        let metres_per_px = view.get_working_distance() / view.get_camera().get_focal_length_px(view.size.y);
        let changes = adjustment.create_overrides(project.get_world(), metres_per_px);
        let message = changes.first().context("this scene has no setting for that key to change")?.to_string();
        project.change_settings(&changes, false)?;
        if adjustment == Adjustment::UpAxis && view.camera_controller.orbit_distance.is_some() {
            view.reset_camera(project.get_world());
        }
        self.notifications.show_message(message);
        Ok(())
    }

    fn toggle_frozen_culling(&mut self) -> Result<()> {
        let pose = self.get_world().get_frozen_camera().is_none().then(|| self.open.view.get_eye_and_target());
        self.open.project.change_settings(&create_view_overrides("camera.frozen_", pose), false)?;
        self.notifications.show_message(match pose {
            Some(_) => "culling is frozen: move the camera to see what is drawn",
            None => "culling follows the camera",
        });
        Ok(())
    }

    fn add_waypoint(&mut self) -> Result<()> {
        let index = self.get_scene().waypoints.len();
        let changes = create_view_overrides(&format!("waypoints.{index}."), Some(self.open.view.get_eye_and_target()));
        self.open.project.change_settings(&changes, true)?;
        self.notifications.show_message(format!("waypoint {}", index + 1));
        Ok(())
    }

    fn toggle_tour(&mut self) -> Result<()> {
        ensure!(self.get_world().tour.is_some(), "a tour needs waypoints at two or more positions; K adds one");
        let view = &mut self.open.view;
        view.tour_start_seconds = view.tour_start_seconds.is_none().then_some(view.playback.time.seconds);
        view.playback.is_paused = false;
        self.notifications.show_message(match view.tour_start_seconds {
            Some(_) => "tour started; R or a movement key stops it",
            None => "tour stopped",
        });
        Ok(())
    }

    fn toggle_trace(&mut self) -> Result<()> {
        if self.open.trace_job.take().is_none() {
            // The rasterised image beside the trace is static, so it can have full quality.
            let frame = self.open.build_full_quality_frame();
            self.render_frame(&frame)?;
            let job =
                TraceJob::new(&mut self.renderer, self.open.project.get_world(), &frame, self.open.get_revision())?;
            self.open.trace_job = Some(job);
        }
        Ok(())
    }

    /// Prints TOML that can be pasted into a scene.
    fn print_camera(&mut self) {
        let [eye, target] = self.open.view.get_eye_and_target();
        let seconds = self.open.view.playback.time.seconds;
        let fov = self.get_scene().camera.fov;
        let text = format!("[camera] # at --time {seconds:.3}\neye = {eye}\ntarget = {target}\nfov = {fov}");
        writeln!(std::io::stdout(), "{text}").ok();
        self.notifications.show_silently(text);
    }

    /// Saves the traced image, or else a frame at full quality, without the overlays.
    fn save_screenshot(&mut self) -> Result<()> {
        let image = match self.open.trace_job.as_ref().and_then(|job| job.result.as_ref()) {
            Some(traced) => traced.image.clone(),
            None => {
                let frame = self.open.build_full_quality_frame();
                self.renderer.render_frame(self.open.project.get_world(), &frame, None)?.target.read_image()
            }
        };
        self.save_image(&image);
        Ok(())
    }

    /// Writes `image` as the next screenshot, and reports the result.
    pub(crate) fn save_image(&mut self, image: &RgbImage) {
        let path = find_unused_path(|number| format!("sward-{number:04}.png"));
        self.notifications.show_message(match ImageFile::create(&path).and_then(|file| file.write_image(image)) {
            Ok(()) => format!("saved {}", path.display()),
            Err(error) => format!("{:#}", anyhow::Error::from(error)),
        });
    }
}
