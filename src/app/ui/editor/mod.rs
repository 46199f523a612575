//! The shader editor's dock: its tabs, its search bar, its text and its diagnostics.

mod annotations;
mod pointer;
mod syntax;
mod text_layout;

use super::{ACCENT_COLOR, Action, ERROR_COLOR, SUCCESS_COLOR, Session, UiOutput, WEAK_COLOR, help};
use crate::app::editor_actions::EditorAction;
use crate::app::shader_editor::ShaderBuffer;
use crate::diagnostic::{Diagnostic, Severity};
use egui::text::CCursorRange;
use egui::{Event, Key, RichText, TextEdit, Ui};
use std::ops::Range;
use std::rc::Rc;
use text_layout::TextLayout;

const GUTTER_WIDTH: f32 = 38.0;
const MIN_HEIGHT_FOR_LESSON_TEXT: f32 = 640.0;
const INDENT: &str = "    ";
const MAX_LISTED_DIAGNOSTICS: usize = 3;

#[derive(Default)]
pub(super) struct EditorView {
    /// The working copy of the active buffer, and the text that it was last equal to.
    text: String,
    source: Option<Rc<str>>,
    name: String,
    opened_names: std::collections::HashSet<String>,
    layout: Option<TextLayout>,
    /// The selection, in bytes.
    selected_bytes: Range<usize>,
    /// Set while the search bar is open.
    query: Option<String>,
    /// Bytes to select and scroll to in the next frame.
    pending_selection: Option<Range<usize>>,
    /// The session's requests that have been acted on.
    scroll_request: u64,
    find_request: u64,
    /// Whether the text had focus before the pointer's button went down.
    was_focused: bool,
    /// When the text was last typed in. Tooltips then wait for the pointer to move.
    typing_time: f64,
    pointer: pointer::PointerState,
}

fn get_file_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

fn create_open_action(name: &str, line: Option<usize>) -> Action {
    Action::Editor(EditorAction::Open { name: name.into(), line })
}

/// Returns true if `diagnostic` is about the file `name`.
fn is_in_file(diagnostic: &Diagnostic, name: &str, session: &Session) -> bool {
    diagnostic.path.strip_prefix("<built-in>/") == Some(name) || session.get_shader_path(name) == diagnostic.path
}

impl EditorView {
    pub(super) fn show_editor(&mut self, ui: &mut Ui, session: &Session, output: &mut UiOutput) {
        ui.take_available_space();
        if let Some(lesson) = &session.world.get_scene().lesson {
            egui::CollapsingHeader::new(RichText::new(&lesson.title).size(15.0))
                .id_salt("lesson")
                .default_open(ui.available_height() > MIN_HEIGHT_FOR_LESSON_TEXT)
                .show_unindented(ui, |ui| ui.label(format!("{}\n{}", lesson.text, lesson.task)));
            help::show_lesson(ui, lesson, session, output);
            ui.separator();
        } else {
            help::show_exercise(ui, session);
        }
        let Some(buffer) = session.editor.active_name.as_ref().and_then(|name| session.editor.find_buffer(name)) else {
            ui.label("This scene has no shader file to edit.");
            return;
        };
        if self.name != buffer.name || self.source.as_ref().is_none_or(|source| !Rc::ptr_eq(source, &buffer.text)) {
            (self.name, self.text, self.source) =
                (buffer.name.clone(), buffer.text.to_string(), Some(buffer.text.clone()));
        }
        show_tabs(ui, session, buffer, output);
        if buffer.has_conflict {
            ui.label(
                RichText::new(
                    "Another program has changed this file. Whichever text you keep, the other is saved beside it.",
                )
                .color(ACCENT_COLOR),
            );
            ui.horizontal(|ui| {
                output.show_button(ui, "Save mine", Action::Save { is_in_editor: true });
                output.show_button(ui, "Load theirs", Action::Editor(EditorAction::Reload(buffer.name.clone())));
            });
        }
        self.show_search_bar(ui, session, output);
        egui::Panel::bottom("diagnostics")
            .frame(egui::Frame::NONE.inner_margin(egui::Margin::symmetric(0, 3)))
            .resizable(false)
            .show(ui, |ui| show_status(ui, session, buffer, output));
        output.editor_rect = Some(ui.available_rect_before_wrap());
        egui::ScrollArea::vertical().id_salt(&buffer.name).auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            ui.horizontal_top(|ui| self.show_text(ui, session, output));
        });
    }

    /// Returns the centre of a character, relative to the text.
    #[cfg(test)]
    pub(super) fn locate_bytes(&self, offset: usize) -> egui::Pos2 {
        self.layout.as_ref().unwrap().get_text_rect(&(offset..offset + 1)).center()
    }

    fn get_text_id(&self) -> egui::Id {
        egui::Id::unique(("shader text", &self.name))
    }

    /// Iterates over the matches of the search, which ignores ASCII case.
    fn iter_matches(&self) -> impl Iterator<Item = Range<usize>> {
        let query = self.query.as_deref().unwrap_or_default().as_bytes();
        let windows = self.text.as_bytes().windows(query.len().max(1)).enumerate().take(if query.is_empty() {
            0
        } else {
            usize::MAX
        });
        windows
            .filter(move |(_, window)| window.eq_ignore_ascii_case(query))
            .map(move |(start, _)| start..start + query.len())
    }

    fn show_search_bar(&mut self, ui: &mut Ui, session: &Session, output: &mut UiOutput) {
        let is_requested =
            std::mem::replace(&mut self.find_request, session.editor.find_request) != session.editor.find_request;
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

    /// Makes Enter keep the line's indentation, and Tab insert spaces.
    fn translate_keys(&self, ui: &Ui) {
        let before = self.text.get(..self.selected_bytes.start).unwrap_or_default();
        let line = before.rsplit('\n').next().unwrap_or_default();
        let indent = format!(
            "\n{}{}",
            &line[..line.len() - line.trim_start().len()],
            if line.trim_end().ends_with('{') { INDENT } else { "" }
        );
        ui.input_mut(|input| {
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
        let (request, line) = session.editor.scroll_request;
        if std::mem::replace(&mut self.scroll_request, request) != request && layout.get_line_rect(line).is_some() {
            self.pending_selection = Some(layout.get_line_bytes(line).start..layout.get_line_bytes(line).start);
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

    fn submit_text(&mut self, is_typed: bool, output: &mut UiOutput) {
        let text = self.source.insert(self.text.as_str().into()).clone();
        output.actions.push(Action::Editor(EditorAction::SetText { name: self.name.clone(), text, is_typed }));
    }
}

fn show_tabs(ui: &mut Ui, session: &Session, active: &ShaderBuffer, output: &mut UiOutput) {
    let buffers = &session.editor.buffers;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let mut tabs = Vec::from_iter(buffers.iter().filter(|buffer| buffer.has_tab));
        tabs.sort_by_key(|buffer| buffer.name.ends_with(".glsl"));
        for buffer in tabs {
            let mut text = RichText::new(format!(
                "{}{}",
                get_file_name(&buffer.name),
                if buffer.is_modified() { " *" } else { "" }
            ));
            if session.shader_reloader.error.is_some()
                && session.shader_reloader.diagnostics.iter().any(|error| is_in_file(error, &buffer.name, session))
            {
                text = text.color(ERROR_COLOR);
            }
            if ui
                .selectable_label(buffer.name == active.name, text)
                .on_hover_text(session.get_shader_path(&buffer.name).display().to_string())
                .clicked()
            {
                output.actions.push(create_open_action(&buffer.name, None));
            }
        }
        let includes = Vec::from_iter(buffers.iter().filter(|buffer| buffer.is_used && !buffer.has_tab));
        if !includes.is_empty() {
            ui.menu_button("Includes…", |ui| {
                includes
                    .iter()
                    .for_each(|buffer| output.show_button(ui, &buffer.name, create_open_action(&buffer.name, None)))
            });
        }
    });
}

fn show_status(ui: &mut Ui, session: &Session, buffer: &ShaderBuffer, output: &mut UiOutput) {
    let reloader = &session.shader_reloader;
    for diagnostic in reloader.diagnostics.iter().take(MAX_LISTED_DIAGNOSTICS) {
        let color = if diagnostic.severity == Severity::Error { ERROR_COLOR } else { ACCENT_COLOR };
        let text = format!(
            "{}{}: {}",
            get_file_name(&diagnostic.path),
            diagnostic.line.map_or_default(|line| format!(":{line}")),
            diagnostic.message
        );
        if ui.add(egui::Label::new(RichText::new(text).color(color)).wrap().sense(egui::Sense::click())).clicked() {
            let buffer = session.editor.buffers.iter().find(|buffer| is_in_file(diagnostic, &buffer.name, session));
            output.actions.extend(buffer.map(|buffer| create_open_action(&buffer.name, diagnostic.line)));
        }
    }
    ui.horizontal(|ui| {
        ui.add_enabled_ui(session.editor.has_unsaved_text(), |ui| {
            output.show_button(ui, "Save", Action::Save { is_in_editor: true })
        });
        let saved_text = format!("Saved in {}", session.get_shader_path(&buffer.name).display());
        let (text, color) = match (reloader.is_compiling() || session.editor.has_uncompiled_text(), &reloader.error) {
            (true, _) => ("Compiling…", WEAK_COLOR),
            (_, Some(_)) => ("The last good version is running. Ctrl+Z undoes typing", ACCENT_COLOR),
            _ if buffer.is_modified() => ("Your edit is running", SUCCESS_COLOR),
            _ if buffer.has_been_saved => (saved_text.as_str(), SUCCESS_COLOR),
            _ => ("Type, or drag a number sideways. It runs at once", WEAK_COLOR),
        };
        ui.add(egui::Label::new(RichText::new(text).color(color)).truncate());
    });
}
