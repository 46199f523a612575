//! Connects the user interface to the window: its events, and its drawing around and over the view.
//!
//! Text is many small triangles, which take a software renderer milliseconds. So each dock is drawn into a texture, and
//! drawn again only when its triangles change.

use crate::app::action::Action;
use crate::app::session::Session;
use crate::app::ui::{self, UiOutput, Workbench};
use crate::gl::{ColorFormat, Gl, GlError, GlWindow, PixelRect, RenderTarget, RenderTargetDescriptor};
use egui::epaint::Primitive;
use egui::{ClippedPrimitive, Rect, pos2};
use glam::{DVec2, IVec2, UVec2};
use std::time::{Duration, Instant};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

pub(crate) struct Overlay {
    egui: egui_glow::EguiGlow,
    workbench: Workbench,
    /// Of the latest frame.
    output: UiOutput,
    window_size: UVec2,
    dock_target: Option<RenderTarget>,
    /// What `dock_target` shows.
    drawn_docks: Vec<(Rect, Vec<ClippedPrimitive>)>,
    /// The part of the latest frame that went to copying images to the window, which it takes with no user interface too.
    pub(super) view_copy_duration: Duration,
    /// Keeps the context alive until egui has freed its objects.
    _gl: Gl,
}

fn are_primitives_equal(a: &[ClippedPrimitive], b: &[ClippedPrimitive]) -> bool {
    let is_equal = |(a, b): (&ClippedPrimitive, &ClippedPrimitive)| {
        a.clip_rect == b.clip_rect
            && matches!((&a.primitive, &b.primitive), (Primitive::Mesh(a), Primitive::Mesh(b)) if a == b)
    };
    a.len() == b.len() && a.iter().zip(b).all(is_equal)
}

impl Overlay {
    pub(crate) fn new(event_loop: &ActiveEventLoop, window: &GlWindow) -> Self {
        let scale_factor = window.get_window().scale_factor() as f32;
        let egui = egui_glow::EguiGlow::new(event_loop, window.gl.get_api(), None, Some(scale_factor), false);
        ui::apply_style(&egui.egui_ctx);
        Self {
            egui,
            workbench: Workbench::default(),
            output: UiOutput::default(),
            window_size: UVec2::ZERO,
            dock_target: None,
            drawn_docks: Vec::new(),
            view_copy_duration: Duration::ZERO,
            _gl: window.gl.clone(),
        }
    }

    /// Passes key presses to egui only while a field has focus or a menu is open, and letters only to a text field.
    pub(crate) fn handle_event(&mut self, window: &GlWindow, event: &WindowEvent) {
        if let WindowEvent::KeyboardInput { event: key, .. } = event {
            let is_letter = key.logical_key.to_text().is_some_and(|text| text.chars().all(char::is_alphabetic));
            if key.state.is_pressed()
                && (!self.has_focused_field() && !self.has_open_menu() || is_letter && !self.is_editing_text())
            {
                return;
            }
        }
        _ = self.egui.on_window_event(window.get_window(), event);
    }

    /// A click gives focus only in the next frame, and keys that are typed before it must not act as shortcuts.
    pub(crate) fn has_focused_field(&self) -> bool {
        self.egui.egui_ctx.text_edit_focused() || self.has_pending_text_click()
    }

    pub(crate) fn is_editing_text(&self) -> bool {
        self.output.is_editing_text || self.has_pending_text_click()
    }

    fn has_pending_text_click(&self) -> bool {
        let is_text_click = |event: &egui::Event| matches!(event, egui::Event::PointerButton { pos, .. } if self.output.editor_rect.is_some_and(|rect| rect.contains(*pos)));
        self.egui.egui_winit.egui_input().events.iter().any(is_text_click)
    }

    pub(crate) fn is_editor_focused(&self) -> bool {
        self.output.is_editor_focused
    }

    pub(crate) fn has_open_menu(&self) -> bool {
        egui::Popup::is_any_open(&self.egui.egui_ctx)
    }

    pub(crate) fn is_pointer_released(&self) -> bool {
        self.egui.egui_ctx.input(|input| !input.pointer.any_down())
    }

    pub(crate) fn release_focus(&mut self) {
        self.egui.egui_ctx.memory_mut(egui::Memory::stop_text_input);
        self.output.is_editing_text = false;
    }

    fn to_points(&self, position_px: DVec2) -> egui::Pos2 {
        pos2(position_px.x as f32, position_px.y as f32) / self.egui.egui_ctx.pixels_per_point()
    }

    /// Returns true unless `position_px` is over the bare view.
    pub(crate) fn contains_pixel(&self, position_px: DVec2) -> bool {
        let position = self.to_points(position_px);
        self.has_open_menu()
            || self.output.dock_rects.iter().any(|rect| rect.expand(ui::RESIZE_GRAB_RADIUS).contains(position))
            || self.egui.egui_ctx.layer_id_at(position).is_some_and(|layer| layer.order != egui::Order::Background)
            || self.output.drag_handles.iter().any(|handle| handle.contains(position))
    }

    pub(crate) fn to_view_fractions(&self, position_px: DVec2) -> DVec2 {
        let fractions = (self.to_points(position_px) - self.output.view_rect.min) / self.output.view_rect.size();
        DVec2::new(fractions.x.into(), fractions.y.into())
    }

    fn to_pixel_rect(&self, rect: Rect) -> PixelRect {
        let rect = rect * self.egui.egui_ctx.pixels_per_point();
        let to_pixel = |x: f32, y: f32| IVec2::new(x.round() as i32, self.window_size.y as i32 - y.round() as i32);
        PixelRect { min: to_pixel(rect.min.x, rect.max.y), max: to_pixel(rect.max.x, rect.min.y) }
    }

    /// The docks are those of the previous frame.
    pub(crate) fn get_view_size(&self, window: &GlWindow) -> UVec2 {
        if self.output.dock_rects.is_empty() {
            return window.get_size();
        }
        let PixelRect { min, max } = self.to_pixel_rect(self.output.view_rect);
        (max - min).max(IVec2::ONE).as_uvec2()
    }

    /// Draws the session's latest frame, and the user interface.
    pub(crate) fn draw_window(
        &mut self,
        window: &GlWindow,
        session: &Session,
        frame_seconds: f64,
    ) -> Result<Vec<Action>, GlError> {
        self.window_size = window.get_size();
        let context = self.egui.egui_ctx.clone();
        let zoom = ui::choose_zoom_factor(self.window_size, window.get_window().scale_factor() as f32);
        context.set_zoom_factor(zoom * session.preferences.layout.text_scale);
        let input = self.egui.egui_winit.take_egui_input(window.get_window());
        let mut actions = Vec::new();
        let mut result = context.run_ui(input, |ui| {
            self.output = self.workbench.show_workbench(ui, session, frame_seconds);
            actions.append(&mut self.output.actions);
        });
        self.egui.egui_winit.handle_platform_output(window.get_window(), result.platform_output);
        for (id, deltas) in result.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.egui.painter.set_texture(id, delta));
            self.drawn_docks.clear();
        }

        let scale = result.pixels_per_point;
        let mut floating = context.tessellate(result.shapes, scale);
        let docks = Vec::from_iter(self.output.dock_rects.iter().map(|&rect| {
            (
                rect,
                Vec::from_iter(
                    floating.extract_if(.., |primitive| rect.expand(1.0).contains_rect(primitive.clip_rect)),
                ),
            )
        }));
        self.update_dock_target(&window.gl, docks, scale)?;
        let start = Instant::now();
        if let Some(target) = session.renderer.get_color_target() {
            target.blit_to_window(
                PixelRect::from_size(target.descriptor.size),
                self.to_pixel_rect(self.output.view_rect),
            );
        }
        for (target, &(rect, _)) in self.dock_target.iter().cycle().zip(&self.drawn_docks) {
            target.blit_to_window(self.to_pixel_rect(rect), self.to_pixel_rect(rect));
        }
        self.view_copy_duration = start.elapsed();
        self.egui.painter.paint_primitives(self.window_size.into(), scale, &floating);
        result.textures_delta.free.drain().for_each(|id| self.egui.painter.free_texture(id));
        Ok(actions)
    }

    fn update_dock_target(
        &mut self,
        gl: &Gl,
        docks: Vec<(Rect, Vec<ClippedPrimitive>)>,
        scale: f32,
    ) -> Result<(), GlError> {
        let descriptor =
            RenderTargetDescriptor { size: self.window_size, sample_count: 1, color_format: Some(ColorFormat::Rgba8) };
        if self.dock_target.as_ref().is_none_or(|target| target.descriptor != descriptor) {
            self.drawn_docks.clear();
        }
        for (rect, primitives) in &docks {
            if !self
                .drawn_docks
                .iter()
                .any(|(drawn_rect, drawn)| drawn_rect == rect && are_primitives_equal(drawn, primitives))
            {
                let pixel_rect = self.to_pixel_rect(*rect);
                RenderTarget::reuse_or_create(&mut self.dock_target, gl, descriptor)?
                    .bind_and_clear_rect(pixel_rect, ui::DOCK_COLOR.to_normalized_gamma_f32());
                self.egui.painter.paint_primitives(self.window_size.into(), scale, primitives);
            }
        }
        self.drawn_docks = docks;
        Ok(())
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        self.egui.destroy();
    }
}
