//! What the editor draws around its text: line numbers, watches, errors, search matches and the selected vertex's line.

use super::state::{EditorView, GUTTER_WIDTH, is_in_file};
use super::syntax::{TokenKind, find_expression};
use super::text_layout::{FONT, TextLayout};
use crate::app::session::Session;
use crate::app::ui::invocation::get_watch_color;
use crate::app::ui::output::UiOutput;
use crate::app::ui::theme::{ACCENT_COLOR, ERROR_COLOR, WEAK_COLOR};
use crate::diagnostic::Severity;
use crate::scene::Override;
use crate::shaders::Watch;
use egui::{Color32, Rect, Shape, Ui, pos2};

const SELECTED_LINE_FILL: Color32 = Color32::from_rgb(84, 70, 28);
const ERROR_LINE_FILL: Color32 = Color32::from_rgb(66, 28, 30);
const MATCH_FILL: Color32 = Color32::from_rgb(70, 74, 96);

fn create_wavy_line(rect: Rect, color: Color32) -> Shape {
    let count = (rect.width() / 3.0) as usize + 1;
    Shape::line(
        Vec::from_fn(count + 1, |index| {
            pos2(rect.left() + 3.0 * index as f32, rect.bottom() - 2.0 * (index % 2) as f32)
        }),
        (1.0, color),
    )
}

impl EditorView {
    /// Returns the shapes that go behind the text. `offset` is the text's position.
    pub(super) fn paint_annotations(
        &self,
        ui: &Ui,
        session: &Session,
        layout: &TextLayout,
        offset: egui::Vec2,
    ) -> Shape {
        let mut shapes = Vec::new();
        let fill_line = |line, color| {
            layout.get_line_rect(line).map(|rect| {
                Shape::rect_filled(
                    Rect::from_x_y_ranges(ui.clip_rect().x_range(), rect.translate(offset).y_range()),
                    0,
                    color,
                )
            })
        };
        let selected_line = session
            .open
            .inspection
            .as_ref()
            .and_then(|inspection| inspection.find_selected_line())
            .filter(|(name, _)| *name == self.name);
        shapes.extend(selected_line.and_then(|(_, line)| fill_line(line, SELECTED_LINE_FILL)));
        for diagnostic in
            session.open.reloader.diagnostics.iter().filter(|diagnostic| is_in_file(diagnostic, &self.name, session))
        {
            let Some((line, rect)) = diagnostic.line.and_then(|line| Some((line, layout.get_line_rect(line)?))) else {
                continue;
            };
            let is_error = diagnostic.severity == Severity::Error;
            shapes.extend(fill_line(line, ERROR_LINE_FILL).filter(|_| is_error));
            shapes.push(create_wavy_line(rect.translate(offset), if is_error { ERROR_COLOR } else { ACCENT_COLOR }));
        }
        let lines = layout.find_visible_lines(ui.clip_rect().translate(-offset).y_range());
        for bytes in self.iter_matches().filter(|bytes| lines.contains(&layout.find_line(bytes.start))) {
            shapes.push(Shape::rect_filled(
                layout.get_text_rect(&bytes).translate(offset),
                2,
                if bytes == self.selected_bytes { SELECTED_LINE_FILL } else { MATCH_FILL },
            ));
        }
        Shape::Vec(shapes)
    }

    /// Returns the selection if it is on `line`, or else the variable that the line assigns, or else its first variable.
    fn choose_expression(&self, layout: &TextLayout, line: usize) -> Option<&str> {
        let bytes = layout.get_line_bytes(line);
        if !self.selected_bytes.is_empty()
            && bytes.start <= self.selected_bytes.start
            && self.selected_bytes.end <= bytes.end
        {
            return Some(&self.text[self.selected_bytes.clone()]);
        }
        let tokens = &layout.tokens;
        let indices = tokens.partition_point(|token| token.range.start < bytes.start)
            ..tokens.partition_point(|token| token.range.start < bytes.end);
        let mut variables = indices.filter(|&index| tokens[index].kind == TokenKind::Variable);
        let is_assigned = |&index: &usize| {
            let rest = self.text[tokens[index].range.end..].trim_start().trim_start_matches(['+', '-', '*', '/']);
            rest.starts_with('=') && !rest.starts_with("==")
        };
        variables.clone().find(is_assigned).or(variables.next()).map(|index| find_expression(&self.text, tokens, index))
    }

    /// A click on a line's number adds or removes a watch there.
    pub(super) fn show_gutter(
        &self,
        ui: &Ui,
        session: &Session,
        layout: &TextLayout,
        offset: egui::Vec2,
        output: &mut UiOutput,
    ) {
        let settings = &session.get_scene().watches;
        let watches = Vec::from_iter(
            settings
                .iter()
                .map(|settings| settings.at.parse::<Watch>().ok().filter(|watch| watch.matches_name(&self.name))),
        );
        for line in layout.find_visible_lines(ui.clip_rect().translate(-offset).y_range()) {
            let Some(rect) = layout.get_line_rect(line) else { continue };
            let rect =
                Rect::from_x_y_ranges(offset.x - GUTTER_WIDTH..=offset.x - 4.0, rect.translate(offset).y_range());
            let response = ui.interact(rect, egui::Id::unique(("gutter", line)), egui::Sense::CLICK);
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Line {line}")));
            let watch_index = watches.iter().position(|watch| watch.as_ref().is_some_and(|watch| watch.line == line));
            ui.painter().text(rect.right_top() - egui::vec2(2.0, 0.0), egui::Align2::RIGHT_TOP, line, FONT, WEAK_COLOR);
            if let Some(color) = watch_index.map(get_watch_color).or(response.hovered().then_some(WEAK_COLOR)) {
                ui.painter().circle_filled(rect.left_top() + egui::vec2(4.0, 7.0), 4.0, color);
            }
            let Some(expression) = response.hovered().then(|| self.choose_expression(layout, line)) else { continue };
            let (text, change) = match (watch_index, expression) {
                (Some(index), _) => (
                    format!("Click to remove {}", settings[index].at),
                    Override::from_reset(format!("watches.{index}")),
                ),
                (_, Some(expression)) => {
                    let at = format!("{}:{line}:{}", super::state::get_file_name(&self.name), expression.trim());
                    (
                        format!("Click to watch {expression}, or first select another expression"),
                        Override::new(format!("watches.{}.at", settings.len()), at),
                    )
                }
                _ => continue,
            };
            if response.on_hover_text(text).clicked() {
                output.change_setting(change);
            }
        }
    }
}
