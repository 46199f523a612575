//! The colours, the style and the scale of the user interface.

use egui::Color32;
use glam::UVec2;

pub(crate) const TEXT_COLOR: Color32 = Color32::from_gray(235);
pub(crate) const WEAK_COLOR: Color32 = Color32::from_gray(150);
pub(crate) const ACCENT_COLOR: Color32 = Color32::from_rgb(255, 214, 120);
pub(crate) const ERROR_COLOR: Color32 = Color32::from_rgb(255, 110, 100);
pub(crate) const SUCCESS_COLOR: Color32 = Color32::from_rgb(130, 225, 130);
pub(crate) const DOCK_COLOR: Color32 = Color32::from_rgb(28, 30, 34);
pub(crate) const RESIZE_GRAB_RADIUS: f32 = 4.0;
/// In points. Everything fits a window of this size.
const MIN_WINDOW_SIZE: egui::Vec2 = egui::vec2(1024.0, 640.0);

pub(crate) fn apply_style(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.global_style_mut(|style| {
        // Shadows, fades and a blinking cursor would all draw many pixels again, which is slow on a software renderer.
        style.visuals.window_shadow = egui::Shadow::NONE;
        style.visuals.popup_shadow = egui::Shadow::NONE;
        style.visuals.text_cursor.blink = false;
        style.animation_time = 0.0;
        style.visuals.override_text_color = Some(TEXT_COLOR);
        style.visuals.window_fill = DOCK_COLOR;
        style.visuals.selection.bg_fill = Color32::from_rgb(58, 96, 52);
        style.visuals.selection.stroke.color = TEXT_COLOR;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.interaction.selectable_labels = false;
        style.interaction.resize_grab_radius_side = RESIZE_GRAB_RADIUS;
    });
}

/// Shrinks the interface to fit a window that is small for its `scale_factor`, but not below one pixel to a point.
pub(crate) fn choose_zoom_factor(window_size: UVec2, scale_factor: f32) -> f32 {
    let fitting_scale = (window_size.x as f32 / MIN_WINDOW_SIZE.x).min(window_size.y as f32 / MIN_WINDOW_SIZE.y);
    (fitting_scale.max(1.0) / scale_factor).min(1.0)
}
