//! One open window: its events and its frame loop.

use super::overlay::Overlay;
use super::throttle::ChangeThrottle;
use crate::app::action::{Action, BrushAction, EditorAction, WindowAction};
use crate::app::key_bindings::find_key_action;
use crate::app::project::{Environment, UndoDirection};
use crate::app::session::{LaunchOptions, Session};
use crate::frame_times::FrameTimeHistory;
use crate::gl::{GlWindow, read_window};
use crate::scene::Override;
use anyhow::Result;
use glam::DVec2;
use std::time::{Duration, Instant};
use winit::dpi::LogicalSize;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::PhysicalKey;
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;
use winit::window::{Fullscreen, Window};

/// A longer interval between frames, such as a system sleep, is clamped to this.
const MAX_FRAME_SECONDS: f64 = 2.0;
/// The minimum interval between frames while the path tracer uses all cores.
const TRACING_FRAME_INTERVAL: Duration = Duration::from_millis(90);
/// A press and release with less movement than this is a click.
const DRAG_THRESHOLD_PX: f64 = 4.0;
const SCROLL_PX_PER_NOTCH: f64 = 40.0;

pub(crate) struct Viewer {
    overlay: Overlay,
    session: Session,
    window: GlWindow,
    title: String,
    is_occluded: bool,
    /// Ctrl, or ⌘.
    is_command_pressed: bool,
    is_shift_pressed: bool,
    is_brush_pressed: bool,
    /// Set until the next frame has been saved with its overlays.
    needs_screenshot: bool,
    /// How far the pointer has moved since a button was pressed over the image.
    drag_distance_px: Option<f64>,
    cursor_px: Option<DVec2>,
    last_frame_start: Option<Instant>,
    /// The display's, in seconds.
    refresh_interval: f64,
    frame_times: FrameTimeHistory,
    /// The time that this thread spends on the user interface.
    ui_times: FrameTimeHistory,
    throttle: ChangeThrottle,
}

fn format_title(scene_name: &str) -> String {
    format!("sward: {scene_name}")
}

impl Viewer {
    pub(crate) fn open(event_loop: &ActiveEventLoop, options: LaunchOptions) -> Result<Self> {
        let title = format_title(&options.world.get_file().name);
        let size = LogicalSize::new(options.size.x, options.size.y);
        let window = GlWindow::open(event_loop, Window::default_attributes().with_title(&title).with_inner_size(size))?;
        let mut session = Session::new(&window.gl, options, Environment::from_process());
        session.announce_project(true);
        Ok(Self {
            overlay: Overlay::new(event_loop, &window),
            session,
            refresh_interval: window.get_refresh_interval(),
            window,
            title,
            is_occluded: false,
            is_command_pressed: false,
            is_shift_pressed: false,
            is_brush_pressed: false,
            needs_screenshot: false,
            ui_times: FrameTimeHistory::default(),
            drag_distance_px: None,
            cursor_px: None,
            last_frame_start: None,
            frame_times: FrameTimeHistory::default(),
            throttle: ChangeThrottle::default(),
        })
    }

    pub(crate) fn handle_event(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let is_over_overlay = self.overlay.contains_pixel(self.cursor_px.unwrap_or_default());
        self.overlay.handle_event(&self.window, event);
        if matches!(event, WindowEvent::CloseRequested | WindowEvent::DroppedFile(_)) {
            self.finish_input(event_loop);
        }
        match *event {
            WindowEvent::RedrawRequested if self.is_visible() => self.draw_frame(event_loop)?,
            WindowEvent::CloseRequested => self.dispatch_action(event_loop, Action::Window(WindowAction::Quit)),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(_) => self.window.resize_surface(),
            WindowEvent::Moved(_) => self.refresh_interval = self.window.get_refresh_interval(),
            WindowEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            WindowEvent::Focused(false) => {
                self.session.open.view.camera_controller.release_keys();
                self.drag_distance_px = None;
            }
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } if self.session.open.tool.is_paint() => {
                self.is_brush_pressed = state.is_pressed() && !is_over_overlay;
                self.advance_brush(event_loop);
            }
            WindowEvent::MouseInput { state, button: MouseButton::Left | MouseButton::Right, .. } => {
                let is_click = self.drag_distance_px.is_some_and(|distance| distance < DRAG_THRESHOLD_PX);
                self.drag_distance_px = (state.is_pressed() && !is_over_overlay).then_some(0.0);
                if self.drag_distance_px.is_some() {
                    self.overlay.release_focus();
                }
                if is_click && let Some(cursor_px) = self.cursor_px {
                    self.dispatch_action(event_loop, Action::Pick(self.overlay.to_view_fractions(cursor_px)));
                }
            }
            WindowEvent::CursorMoved { position, .. } => self.move_cursor(DVec2::new(position.x, position.y)),
            WindowEvent::MouseWheel { delta, .. } if !is_over_overlay => {
                self.session.open.view.camera_controller.apply_zoom(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                    MouseScrollDelta::PixelDelta(delta_px) => delta_px.y / SCROLL_PX_PER_NOTCH,
                });
            }
            WindowEvent::DroppedFile(ref path) => self.dispatch_action(event_loop, Action::OpenScene(path.clone())),
            WindowEvent::ModifiersChanged(modifiers) => {
                self.is_command_pressed = modifiers.state().control_key() || modifiers.state().super_key();
                self.is_shift_pressed = modifiers.state().shift_key();
            }
            // Synthetic presses are keys that were down when focus arrived, such as those that saved a shader.
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => self.handle_key(event_loop, event),
            _ => {}
        }
        Ok(())
    }

    /// Reloads changed files, and requests a frame if one is due.
    pub(crate) fn schedule_frame(&mut self) {
        self.session.poll_file_dialog();
        self.session.reload_changed_files();
        let title = format_title(&self.session.open.project.get_location().name);
        if title != self.title {
            self.window.get_window().set_title(&title);
            self.title = title;
        }
        let is_tracing = self.session.open.trace_job.as_ref().is_some_and(|job| !job.is_capturing());
        if !self.is_visible() {
            self.last_frame_start = None;
        } else if !is_tracing || self.last_frame_start.is_none_or(|start| start.elapsed() > TRACING_FRAME_INTERVAL) {
            self.window.get_window().request_redraw();
        }
    }

    /// Returns the frame rate and final quality, for printing at exit.
    pub(crate) fn format_summary(&self) -> String {
        let reductions = self.session.open.view.quality_controller.describe_reductions();
        let ui_ms = self.ui_times.get_percentile_ms(0.5);
        format!(
            "drew {}, with {ui_ms:.2} ms of user interface{}",
            self.frame_times,
            reductions.map_or_default(|text| format!(", ending with {text}"))
        )
    }

    /// Saves the preferences, and keeps every unsaved change in a recovery file.
    pub(crate) fn save_state(&mut self) {
        let pending = self.throttle.take_pending();
        self.apply_changes(pending);
        self.session.close_project();
        self.session.preferences.save_preferences();
    }

    /// Applies what has been typed since the latest frame, and the text of a field that has focus.
    /// Call it before anything that saves or leaves the project.
    pub(crate) fn finish_input(&mut self, event_loop: &ActiveEventLoop) {
        if self.overlay.has_focused_field() && self.is_visible() {
            // A GL error recurs in the next frame, which reports it.
            self.draw_frame(event_loop).ok();
            if !self.overlay.is_editor_focused() {
                self.overlay.release_focus();
                self.draw_frame(event_loop).ok();
            }
        }
    }

    fn is_visible(&self) -> bool {
        !self.is_occluded
            && self.window.get_size().min_element() > 0
            && self.window.get_window().is_minimized() != Some(true)
    }

    /// The user interface reports the pointer too, but only after a frame has been drawn. This shows a stroke in that frame.
    fn advance_brush(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(cursor_px) = self.cursor_px.filter(|_| self.is_brush_pressed) {
            self.dispatch_action(
                event_loop,
                Action::Brush(BrushAction::Move(self.overlay.to_view_fractions(cursor_px))),
            );
        }
    }

    fn move_cursor(&mut self, cursor_px: DVec2) {
        let delta_px = cursor_px - self.cursor_px.replace(cursor_px).unwrap_or(cursor_px);
        if let Some(distance_px) = &mut self.drag_distance_px {
            *distance_px += delta_px.length();
            if *distance_px >= DRAG_THRESHOLD_PX {
                self.session
                    .open
                    .view
                    .camera_controller
                    .apply_drag(delta_px / f64::from(self.session.open.view.size.y));
            }
        }
    }

    /// The movement keys stay active while a number field has focus, but not while a text field has.
    fn handle_key(&mut self, event_loop: &ActiveEventLoop, event: &KeyEvent) {
        let PhysicalKey::Code(key) = event.physical_key else { return };
        let is_pressed = event.state.is_pressed();
        let moves_camera = is_pressed && !self.is_command_pressed && !self.overlay.is_editing_text();
        self.session.open.view.camera_controller.set_key_state(key, moves_camera);
        if is_pressed
            && let Some(action) = find_key_action(key, &event.key_without_modifiers(), self.is_command_pressed)
            && (!event.repeat || action.is_repeatable())
        {
            let is_typing = self.overlay.has_focused_field();
            if matches!(
                action,
                Action::Save { .. }
                    | Action::RestoreRecovery
                    | Action::TogglePicker
                    | Action::Window(WindowAction::Quit)
            ) || matches!(action, Action::MoveInHistory(_)) && self.overlay.is_editor_focused()
            {
                self.finish_input(event_loop);
            }
            let action = match action {
                Action::MoveInHistory(_) if self.is_shift_pressed => Action::MoveInHistory(UndoDirection::Redo),
                action => action,
            };
            let action = match action {
                Action::Save { .. } => Action::Save { is_in_editor: self.overlay.is_editor_focused() },
                Action::MoveInHistory(direction) if self.overlay.is_editor_focused() => {
                    Action::Editor(EditorAction::MoveInHistory(direction))
                }
                Action::Editor(_)
                | Action::RestoreRecovery
                | Action::TogglePicker
                | Action::Window(WindowAction::Quit | WindowAction::SaveScreenshot | WindowAction::ScaleText(_)) => {
                    action
                }
                _ if is_typing || self.overlay.has_open_menu() => return,
                _ => action,
            };
            self.dispatch_action(event_loop, action);
        }
    }

    fn apply_changes(&mut self, changes: Option<Vec<Override>>) {
        let Some(changes) = changes else { return };
        let start = Instant::now();
        self.session.run_action(Action::ChangeSettings(changes));
        self.throttle.start_cooldown(start.elapsed());
    }

    fn dispatch_action(&mut self, event_loop: &ActiveEventLoop, action: Action) {
        if let Action::ChangeSettings(changes) = action {
            let displaced = self.throttle.replace_pending(changes);
            return self.apply_changes(displaced);
        }
        let pending = self.throttle.take_pending();
        self.apply_changes(pending);
        if self.overlay.is_pointer_released() {
            self.session.open.end_gesture();
        }
        let start = Instant::now();
        match action {
            Action::Window(action) => self.run_window_action(event_loop, action),
            action => self.session.run_action(action),
        }
        // A slow action, such as opening a scene, must not advance the camera or the simulation.
        self.last_frame_start = self.last_frame_start.map(|frame_start| frame_start + start.elapsed());
    }

    fn run_window_action(&mut self, event_loop: &ActiveEventLoop, action: WindowAction) {
        match action {
            WindowAction::CloseOrQuit if self.session.close_top_overlay() => {}
            WindowAction::CloseOrQuit | WindowAction::Quit => {
                if self.session.confirm_close() {
                    event_loop.exit();
                }
            }
            WindowAction::ToggleFullScreen => {
                let window = self.window.get_window();
                window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
            }
            WindowAction::ScaleText(factor) => {
                let scale = &mut self.session.preferences.layout.text_scale;
                *scale = (*scale * factor).clamp(0.5, 4.0);
            }
            WindowAction::SaveScreenshot => self.needs_screenshot = true,
        }
    }

    fn draw_frame(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.session.set_view_size(self.overlay.get_view_size(&self.window));
        if let Some(previous_start) = self.last_frame_start.replace(Instant::now()) {
            let seconds = previous_start.elapsed().as_secs_f64().min(MAX_FRAME_SECONDS);
            if self.session.open.trace_job.is_none() {
                self.frame_times.add_frame(seconds);
            }
            self.session.advance_time(seconds, self.refresh_interval);
        }
        if self.session.open.tool.has_stroke() {
            self.advance_brush(event_loop);
        }
        self.session.update_frame();
        let start = Instant::now();
        let actions = self.overlay.draw_window(&self.window, &self.session, self.frame_times.smoothed_seconds)?;
        self.ui_times.add_frame(start.elapsed().saturating_sub(self.overlay.view_copy_duration).as_secs_f64());
        if std::mem::take(&mut self.needs_screenshot) {
            self.session.save_image(&read_window(&self.window.gl, self.window.get_size()));
        }
        self.window.present_frame()?;
        for action in actions {
            self.dispatch_action(event_loop, action);
        }
        let due = self.throttle.take_if_due();
        self.apply_changes(due);
        if self.overlay.is_pointer_released() {
            let pending = self.throttle.take_pending();
            self.apply_changes(pending);
            self.session.open.end_gesture();
        }
        Ok(())
    }
}
