//! Lays out the editor: the lesson, the search bar and the text.

use super::bars::{show_status, show_tabs};
use super::state::{EditorView, GUTTER_WIDTH};
use super::syntax;
use super::text_layout::{self, TextLayout};
use crate::app::action::{Action, EditorAction};
use crate::app::editor_tabs::EditorFile;
use crate::app::project::FileId;
use crate::app::session::Session;
use crate::app::ui::help;
use crate::app::ui::output::UiOutput;
use crate::app::ui::theme::{ACCENT_COLOR, WEAK_COLOR};
use egui::text::{CCursor, CCursorRange};
use egui::{Event, Key, RichText, TextEdit, Ui};
use std::rc::Rc;

const MIN_HEIGHT_FOR_LESSON_TEXT: f32 = 640.0;
const INDENT: &str = "    ";

/// Returns the offset in `new_text` after which it is equal to the end of `old_text`.
fn find_end_of_change(old_text: &str, new_text: &str) -> usize {
    let prefix_length = old_text.bytes().zip(new_text.bytes()).take_while(|(old, new)| old == new).count();
    let suffixes =
        old_text.as_bytes()[prefix_length..].iter().rev().zip(new_text.as_bytes()[prefix_length..].iter().rev());
    new_text.ceil_char_boundary(new_text.len() - suffixes.take_while(|(old, new)| old == new).count())
}

impl EditorView {
    pub(crate) fn show_editor(&mut self, ui: &mut Ui, session: &Session, output: &mut UiOutput) {
        ui.take_available_space();
        if let Some(lesson) = &session.get_scene().lesson {
            egui::CollapsingHeader::new(RichText::new(&lesson.title).size(15.0))
                .id_salt("lesson")
                .default_open(ui.available_height() > MIN_HEIGHT_FOR_LESSON_TEXT)
                .show_unindented(ui, |ui| ui.label(format!("{}\n{}", lesson.text, lesson.task)));
            help::show_lesson(ui, lesson, session, output);
            ui.separator();
        } else {
            help::show_exercise(ui, session);
        }
        let Some(file) = session.open.tabs.active_name.as_ref().and_then(|name| session.open.tabs.find_file(name))
        else {
            ui.label("This scene has no shader file to edit.");
            return;
        };
        self.follow_file(ui, file);
        show_tabs(ui, session, file, output);
        if session.open.project.has_conflict(&FileId::Shader(file.name.clone())) {
            ui.label(
                RichText::new(
                    "The file on disk has changes that this text lacks. Whichever you keep, the other becomes a backup.",
                )
                .color(ACCENT_COLOR),
            );
            ui.horizontal(|ui| {
                output.show_button(ui, "Save mine", Action::Save { is_in_editor: true });
                output.show_button(ui, "Load theirs", Action::Editor(EditorAction::Reload(file.name.clone())));
            });
        }
        self.show_search_bar(ui, session, output);
        egui::Panel::bottom("diagnostics")
            .frame(egui::Frame::NONE.inner_margin(egui::Margin::symmetric(0, 3)))
            .resizable(false)
            .show(ui, |ui| show_status(ui, session, file, output));
        output.editor_rect = Some(ui.available_rect_before_wrap());
        egui::ScrollArea::vertical().id_salt(&file.name).auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            ui.horizontal_top(|ui| self.show_text(ui, session, output));
        });
    }

    /// Takes the text of `file`. If an undo or a reload has changed it, the cursor moves to the end of the change.
    fn follow_file(&mut self, ui: &Ui, file: &EditorFile) {
        if self.name == file.name && self.source.as_ref().is_some_and(|source| Rc::ptr_eq(source, &file.text)) {
            return;
        }
        if self.name == file.name && self.text != *file.text {
            let char_count = file.text[..find_end_of_change(&self.text, &file.text)].chars().count();
            let mut state = TextEdit::load_state(ui.ctx(), self.get_text_id()).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(char_count))));
            state.store(ui.ctx(), self.get_text_id());
            self.scrolls_to_cursor = true;
        }
        self.name.clone_from(&file.name);
        self.text = file.text.to_string();
        self.source = Some(file.text.clone());
    }

    /// Returns the centre of a character, relative to the text.
    #[cfg(test)]
    pub(crate) fn locate_bytes(&self, offset: usize) -> egui::Pos2 {
        self.layout.as_ref().unwrap().get_text_rect(&(offset..offset + 1)).center()
    }

    fn get_text_id(&self) -> egui::Id {
        egui::Id::unique(("shader text", &self.name))
    }

    fn show_search_bar(&mut self, ui: &mut Ui, session: &Session, output: &mut UiOutput) {
        let is_requested =
            std::mem::replace(&mut self.find_request, session.open.tabs.find_request) != session.open.tabs.find_request;
        if is_requested {
            self.query = Some(
                self.text
                    .get(self.selected_bytes.clone())
                    .filter(|text| !text.contains('\n'))
                    .unwrap_or_default()
                    .into(),
            );
        }
        let Some(mut query) = self.query.take() else { return };
        ui.horizontal(|ui| {
            let mut field = TextEdit::singleline(&mut query).hint_text("Find").desired_width(150.0).show(ui);
            let response = field.response.clone();
            if is_requested {
                field.state.cursor.set_char_range(Some(CCursorRange::select_all(&field.galley)));
                field.state.store(ui.ctx(), response.id);
            }
            let [is_entered, is_cancelled] =
                [Key::Enter, Key::Escape].map(|key| response.lost_focus() && ui.input(|input| input.key_pressed(key)));
            if is_requested || is_entered {
                response.request_focus();
            }
            output.is_editing_text |= response.has_focus();
            self.query = Some(query);
            let matches = Vec::from_iter(self.iter_matches());
            let is_previous = ui.button("Previous").clicked() || is_entered && ui.input(|input| input.modifiers.shift);
            let is_next = ui.button("Next").clicked() || is_entered;
            let start = self.selected_bytes.start;
            if is_previous {
                self.pending_selection = matches.iter().rfind(|range| range.start < start).or(matches.last()).cloned();
            } else if is_next || response.changed() {
                self.pending_selection = matches
                    .iter()
                    .find(|range| range.start >= start + usize::from(is_next))
                    .or(matches.first())
                    .cloned();
            }
            let position = matches.iter().position(|range| range.start == start).map_or(0, |index| index + 1);
            ui.label(RichText::new(format!("{position} of {}", matches.len())).color(WEAK_COLOR));
            if ui.button("×").on_hover_text("Close the search").clicked() || is_cancelled {
                self.query = None;
                self.pending_selection = Some(self.selected_bytes.clone());
                ui.memory_mut(|memory| memory.request_focus(self.get_text_id()));
            }
        });
    }

    /// Makes Enter keep the line's indentation, and Tab insert spaces. The project has the undo history, so egui's is off.
    fn translate_keys(&self, ui: &Ui) {
        let before = self.text.get(..self.selected_bytes.start).unwrap_or_default();
        let line = before.rsplit('\n').next().unwrap_or_default();
        let indent = format!(
            "\n{}{}",
            &line[..line.len() - line.trim_start().len()],
            if line.trim_end().ends_with('{') { INDENT } else { "" }
        );
        ui.input_mut(|input| {
            input.events.retain(|event| !matches!(event, Event::Key { key: Key::Z | Key::Y, .. }));
            for event in &mut input.events {
                match event {
                    Event::Key { key: Key::Enter, pressed: true, .. } => *event = Event::Paste(indent.clone()),
                    Event::Key { key: Key::Tab, pressed: true, modifiers, .. } if modifiers.is_none() => {
                        *event = Event::Paste(INDENT.into())
                    }
                    _ => {}
                }
            }
        });
    }

    fn show_text(&mut self, ui: &mut Ui, session: &Session, output: &mut UiOutput) {
        let id = self.get_text_id();
        if ui.memory(|memory| memory.has_focus(id)) {
            self.translate_keys(ui);
        }
        if ui.input(|input| !input.pointer.any_down() && !input.pointer.any_released()) {
            self.was_focused = ui.memory(|memory| memory.has_focus(id));
        }
        ui.add_space(GUTTER_WIDTH);
        let background = ui.painter().add(egui::Shape::Noop);
        let (slot, width) = (&mut self.layout, ui.available_width() - 4.0);
        let mut create_galley = |ui: &Ui, text: &dyn egui::TextBuffer, _| {
            TextLayout::reuse_or_create(slot, ui, text.as_str(), width).galley.clone()
        };
        let editor = TextEdit::multiline(&mut self.text)
            .id(id)
            .font(text_layout::FONT)
            .lock_focus(true)
            .frame(egui::Frame::NONE)
            .margin(0);
        let mut result = editor
            .desired_width(width)
            .min_size(egui::vec2(width, ui.clip_rect().height() - 8.0))
            .layouter(&mut create_galley)
            .show(ui);
        result.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::MultilineTextInput, true, "Shader text"));
        if result.response.changed() {
            self.typing_time = ui.input(|input| input.time);
            self.submit_text(true, output);
        }
        output.is_editor_focused = result.response.has_focus();
        output.is_editing_text |= output.is_editor_focused;

        TextLayout::reuse_or_create(&mut self.layout, ui, &self.text, width);
        let Some(layout) = self.layout.take() else { return };
        let offset = result.galley_pos.to_vec2();
        let (request, line) = session.open.tabs.scroll_request;
        if std::mem::replace(&mut self.scroll_request, request) != request && layout.get_line_rect(line).is_some() {
            self.pending_selection = Some(layout.get_line_bytes(line).start..layout.get_line_bytes(line).start);
        }
        if std::mem::take(&mut self.scrolls_to_cursor)
            && let Some(range) = result.state.cursor.char_range()
        {
            let offset = layout.to_byte_offset(range.primary);
            self.pending_selection = Some(offset..offset);
        }
        // A file first opens at its `main`, which is where a change is most easily seen.
        let is_new_file = self.opened_names.insert(self.name.clone()) && self.pending_selection.is_none();
        if let Some(start) = is_new_file.then(|| syntax::find_definition(&self.text, "main")).flatten() {
            let rect = layout.get_text_rect(&(start..start)).translate(offset - egui::vec2(0.0, 30.0));
            ui.scroll_to_rect_animation(rect, Some(egui::Align::TOP), egui::style::ScrollAnimation::none());
        }
        // Without focus, egui drops the selection, but the search still needs it.
        let has_selection = result.response.has_focus() || self.pending_selection.is_some();
        if let Some(bytes) = self.pending_selection.take().filter(|bytes| self.text.get(bytes.clone()).is_some()) {
            result
                .state
                .cursor
                .set_char_range(Some(CCursorRange::two(layout.to_cursor(bytes.start), layout.to_cursor(bytes.end))));
            result.state.clone().store(ui.ctx(), id);
            let rect = layout.get_text_rect(&bytes).translate(offset);
            if !ui.clip_rect().contains_rect(rect) {
                ui.scroll_to_rect_animation(rect, Some(egui::Align::Center), egui::style::ScrollAnimation::none());
            }
        }
        let [start, end] = result
            .state
            .cursor
            .char_range()
            .unwrap_or_default()
            .sorted_cursors()
            .map(|cursor| layout.to_byte_offset(cursor));
        if has_selection || self.text.get(self.selected_bytes.clone()).is_none() {
            self.selected_bytes = start..end;
        }
        ui.painter().set(background, self.paint_annotations(ui, session, &layout, offset));
        self.show_gutter(ui, session, &layout, offset, output);
        self.handle_pointer(ui, session, &layout, offset, &result.response, output);
        self.layout = Some(layout);
    }
}
