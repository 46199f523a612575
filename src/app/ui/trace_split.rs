//! Shows the traced image to the right of a draggable divider.

use super::output::UiOutput;
use super::theme::TEXT_COLOR;
use crate::app::action::Action;
use crate::app::session::Session;
use egui::{Color32, Rect, TextureHandle, Ui, pos2};

const DIVIDER_HALF_WIDTH: f32 = 12.0;

#[derive(Default)]
pub(crate) struct TraceSplit {
    /// The uploaded image and its sample count.
    texture: Option<(TextureHandle, u32)>,
}

impl TraceSplit {
    pub(super) fn show_trace(&mut self, ui: &Ui, session: &Session, output: &mut UiOutput) {
        let traced = session.open.trace_job.as_ref().and_then(|job| job.result.as_ref());
        self.texture.take_if(|(_, sample_count)| traced.is_none_or(|traced| traced.sample_count != *sample_count));
        let (Some(job), Some(traced)) = (&session.open.trace_job, traced) else { return };
        let (texture, _) = self.texture.get_or_insert_with(|| {
            let image = egui::ColorImage::from_rgb(
                [traced.image.width() as usize, traced.image.height() as usize],
                &traced.image,
            );
            (ui.ctx().load_texture("traced", image, egui::TextureOptions::NEAREST), traced.sample_count)
        });
        let view_rect = output.view_rect;
        let x = view_rect.lerp_inside(egui::vec2(job.split_fraction, 0.0)).x;
        let uv_rect = Rect::from_min_max(pos2(job.split_fraction, 0.0), pos2(1.0, 1.0));
        ui.painter().image(texture.id(), view_rect.with_min_x(x), uv_rect, Color32::WHITE);
        ui.painter().vline(x, view_rect.y_range(), (1.5, TEXT_COLOR));

        let handle = *output
            .drag_handles
            .push_mut(view_rect.with_min_x(x - DIVIDER_HALF_WIDTH).with_max_x(x + DIVIDER_HALF_WIDTH));
        let response = ui.interact(handle, egui::Id::unique("trace split"), egui::Sense::drag());
        if let Some(pointer) = response.on_hover_cursor(egui::CursorIcon::ResizeHorizontal).interact_pointer_pos() {
            output
                .actions
                .push(Action::SetTraceSplit(((pointer.x - view_rect.left()) / view_rect.width()).clamp(0.0, 1.0)));
        }
    }
}
