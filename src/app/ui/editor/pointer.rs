//! What the pointer does on a token: it drags a number, shows a variable's values, or opens an include or a function.

use super::state::{EditorView, NumberDrag, create_open_action};
use super::syntax::{TokenKind, find_definition, find_expression, format_dragged_number};
use super::text_layout::TextLayout;
use crate::app::action::{Action, EditorAction};
use crate::app::session::Session;
use crate::app::ui::inspector;
use crate::app::ui::output::UiOutput;
use crate::app::ui::theme::WEAK_COLOR;
use egui::{CursorIcon, Rect, Response, RichText, Ui};

/// A variable is evaluated once the pointer has been on it for this many seconds.
const HOVER_DELAY: f64 = 0.25;
const MAX_TOOLTIP_VALUES: usize = 16;

fn show_tooltip(ui: &Ui, rect: Rect, add_contents: impl FnOnce(&mut Ui)) {
    egui::Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), egui::Id::unique("token tooltip"), rect)
        .show(add_contents);
}

impl EditorView {
    /// `response` is the text's, and `offset` its position.
    pub(super) fn handle_pointer(
        &mut self,
        ui: &Ui,
        session: &Session,
        layout: &TextLayout,
        offset: egui::Vec2,
        response: &Response,
        output: &mut UiOutput,
    ) {
        let (position, origin, is_down) =
            ui.input(|input| (input.pointer.hover_pos(), input.pointer.press_origin(), input.pointer.primary_down()));
        let find_token = |position: Option<egui::Pos2>| {
            layout.find_token(position.filter(|&position| ui.clip_rect().contains(position))? - offset)
        };
        if !is_down {
            self.pointer.drag = None;
        } else if response.drag_started()
            && let (Some((index, _)), Some(origin)) = (find_token(origin), origin)
            && let token = &layout.tokens[index]
            && token.kind == TokenKind::Number
            && !self.text[layout.get_line_bytes(layout.find_line(token.range.start))].contains("#version")
        {
            self.pointer.drag = Some(NumberDrag {
                bytes: token.range.clone(),
                original: self.text[token.range.clone()].into(),
                start_x: origin.x,
            });
        }
        if let Some(position) = position.filter(|_| self.pointer.drag.is_some()) {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
            return self.drag_number(position.x, output);
        }

        let has_moved =
            ui.input(|input| input.time - f64::from(input.pointer.time_since_last_movement()) > self.typing_time);
        let hovered = find_token(position)
            .filter(|_| response.contains_pointer() && (has_moved || response.clicked()))
            .map(|(index, rect)| (index, rect.translate(offset)));
        let watch = hovered.filter(|&(index, _)| layout.tokens[index].kind == TokenKind::Variable && !is_down).map(
            |(index, _)| {
                format!(
                    "{}:{}:{}",
                    self.name,
                    layout.find_line(layout.tokens[index].range.start),
                    find_expression(&self.text, &layout.tokens, index)
                )
            },
        );
        let time = ui.input(|input| input.time);
        if self.pointer.hover.as_ref().map(|(other, _)| other) != watch.as_ref() {
            self.pointer.hover = watch.map(|watch| (watch, time));
        }
        // While typing, the running shader has other lines than the text.
        let is_current =
            !session.open.reloader.is_behind(&session.open.project) && session.open.reloader.error.is_none();
        let due_watch = self
            .pointer
            .hover
            .clone()
            .filter(|(_, start)| time - start > HOVER_DELAY && is_current)
            .map(|(watch, _)| watch);
        if session.open.inspection.as_ref().is_some_and(|inspection| inspection.hovered_watch != due_watch) {
            output.actions.push(Action::Editor(EditorAction::Hover(due_watch.clone())));
        }

        self.pointer
            .definition
            .take_if(|(bytes, _)| hovered.is_none_or(|(index, _)| layout.tokens[index].range != *bytes));
        let Some((index, rect)) = hovered else { return };
        // egui would also select the neighbour of a short token.
        if response.double_clicked() {
            self.pending_selection = Some(layout.tokens[index].range.clone());
        }
        let token_text = &self.text[layout.tokens[index].range.clone()];
        match (layout.tokens[index].kind, &session.open.inspection) {
            (TokenKind::Number, _) => ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal),
            (TokenKind::Variable, Some(inspection)) => {
                let Some(result) =
                    inspection.hovered_result.as_ref().filter(|result| Some(&result.settings.at) == due_watch.as_ref())
                else {
                    return;
                };
                show_tooltip(ui, rect, |ui| {
                    ui.label(
                        RichText::new(find_expression(&self.text, &layout.tokens, index)).monospace().color(WEAK_COLOR),
                    );
                    inspector::show_watch_values(ui, result, inspection, MAX_TOOLTIP_VALUES);
                });
            }
            (TokenKind::Variable, None) if due_watch.is_some() && !response.has_focus() => {
                show_tooltip(ui, rect, |ui| _ = ui.label("To see its values, click something in the view"));
            }
            (TokenKind::Path, _) => {
                let path = token_text.trim_matches(['"', '<', '>']).trim_start_matches(['.', '/']);
                let buffer = session
                    .open
                    .tabs
                    .files
                    .iter()
                    .filter(|buffer| buffer.is_used)
                    .find(|buffer| std::path::Path::new(&buffer.name).ends_with(path));
                ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
                output
                    .actions
                    .extend(buffer.filter(|_| response.clicked()).map(|buffer| create_open_action(&buffer.name, None)));
            }
            (TokenKind::Function | TokenKind::Type, _) => {
                let buffers = session
                    .open
                    .tabs
                    .find_file(&self.name)
                    .into_iter()
                    .chain(session.open.tabs.files.iter().filter(|buffer| buffer.is_used));
                let mut definitions = buffers.filter_map(|buffer| {
                    let offset = find_definition(&buffer.text, token_text)?;
                    Some((buffer.name.clone(), 1 + buffer.text[..offset].matches('\n').count()))
                });
                let (_, definition) = self
                    .pointer
                    .definition
                    .get_or_insert_with(|| (layout.tokens[index].range.clone(), definitions.next()));
                let Some((buffer, line)) =
                    definition.as_ref().and_then(|(name, line)| Some((session.open.tabs.find_file(name)?, *line)))
                else {
                    return;
                };
                // While the text has focus, a plain click must place the cursor.
                let is_link = !self.was_focused || ui.input(|input| input.modifiers.command);
                if is_link {
                    ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
                }
                if response.clicked() && is_link {
                    output.actions.push(create_open_action(&buffer.name, Some(line)));
                } else if ui.input(|input| input.pointer.time_since_last_movement()) > HOVER_DELAY as f32 {
                    show_tooltip(ui, rect, |ui| {
                        ui.monospace(
                            buffer.text.split('\n').nth(line - 1).unwrap_or_default().trim_end_matches([' ', '{']),
                        );
                        ui.label(
                            RichText::new(format!(
                                "{} opens {}:{line}",
                                if is_link { "A click" } else { "Ctrl+click" },
                                buffer.name
                            ))
                            .color(WEAK_COLOR),
                        );
                    });
                }
            }
            _ => {}
        }
    }

    fn drag_number(&mut self, pointer_x: f32, output: &mut UiOutput) {
        let Some(NumberDrag { bytes, original, start_x }) = &mut self.pointer.drag else { return };
        let literal = format_dragged_number(original, pointer_x - *start_x)
            .filter(|literal| self.text.get(bytes.clone()).is_some_and(|text| text != literal));
        self.pending_selection = Some(bytes.start..bytes.start);
        if let Some(literal) = literal {
            self.text.replace_range(bytes.clone(), &literal);
            bytes.end = bytes.start + literal.len();
            self.submit_text(false, output);
        }
    }
}
