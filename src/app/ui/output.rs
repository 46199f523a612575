//! What the controls return to the window.

use crate::app::action::Action;
use crate::scene::Override;
use egui::{Rect, Ui};

/// The results of laying out one frame's controls.
pub(crate) struct UiOutput {
    pub(crate) actions: Vec<Action>,
    /// Whether a text field has focus. A number field does not count.
    pub(crate) is_editing_text: bool,
    pub(crate) is_editor_focused: bool,
    pub(crate) editor_rect: Option<Rect>,
    /// The draggable areas that lie directly on the view.
    pub(crate) drag_handles: Vec<Rect>,
    /// They have no background of their own, and need [`DOCK_COLOR`] behind them.
    pub(crate) dock_rects: Vec<Rect>,
    pub(crate) view_rect: Rect,
}

impl Default for UiOutput {
    fn default() -> Self {
        Self {
            actions: Vec::new(),
            is_editing_text: false,
            is_editor_focused: false,
            editor_rect: None,
            drag_handles: Vec::new(),
            dock_rects: Vec::new(),
            view_rect: Rect::ZERO,
        }
    }
}

impl UiOutput {
    pub(super) fn change_setting(&mut self, change: Override) {
        self.actions.push(Action::ChangeSettings(vec![change]));
    }

    pub(super) fn show_button(&mut self, ui: &mut Ui, label: &str, action: Action) {
        if ui.button(label).clicked() {
            self.actions.push(action);
        }
    }
}
