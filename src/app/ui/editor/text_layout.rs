//! A highlighted and wrapped text, and the conversions between its bytes, lines and positions. It is rebuilt only when
//! the text or the width changes, so a long file costs little in other frames.

use super::syntax::{SyntaxToken, TokenKind, split_syntax};
use egui::text::{CCursor, CharIndex, LayoutJob, TextFormat};
use egui::{FontId, Galley, Rect, Ui};
use std::ops::Range;
use std::sync::Arc;

pub(super) const FONT: FontId = FontId::monospace(12.0);

pub(super) struct TextLayout {
    pub(super) galley: Arc<Galley>,
    pub(super) tokens: Vec<SyntaxToken>,
    /// For each line: its byte offset, its character offset, and the index of its first row in `galley`.
    line_starts: Vec<[usize; 3]>,
    /// The wrap width, the scale and how full the font atlas was. An atlas that is emptier has been replaced.
    conditions: [f32; 3],
}

impl TextLayout {
    /// Returns the layout in `slot`, after replacing it unless it is of `text`.
    pub(super) fn reuse_or_create<'a>(slot: &'a mut Option<Self>, ui: &Ui, text: &str, wrap_width: f32) -> &'a Self {
        let conditions = [wrap_width, ui.ctx().pixels_per_point(), ui.fonts(|fonts| fonts.font_atlas_fill_ratio())];
        slot.take_if(|layout| {
            layout.conditions[..2] != conditions[..2]
                || layout.conditions[2] > conditions[2]
                || layout.galley.text() != text
        });
        let layout = slot.get_or_insert_with(|| Self::new(ui, text, conditions));
        layout.conditions = conditions;
        layout
    }

    fn new(ui: &Ui, text: &str, conditions: [f32; 3]) -> Self {
        let tokens = split_syntax(text);
        let mut job = LayoutJob { keep_trailing_whitespace: true, ..Default::default() };
        job.wrap.max_width = conditions[0];
        let mut start = 0;
        for run in tokens.chunk_by(|a, b| a.kind.get_color() == b.kind.get_color()) {
            let SyntaxToken { range, kind } = &run[run.len() - 1];
            let mut format = TextFormat::simple(FONT, kind.get_color());
            if *kind == TokenKind::Path {
                job.append(&text[std::mem::replace(&mut start, range.start)..range.start], 0.0, format.clone());
                format.underline = (1.0, kind.get_color()).into();
            }
            job.append(&text[std::mem::replace(&mut start, range.end)..range.end], 0.0, format);
        }
        job.append(&text[start..], 0.0, TextFormat::simple(FONT, TokenKind::Variable.get_color()));
        let galley = ui.fonts_mut(|fonts| fonts.layout_job(job));
        let mut line_starts = vec![[0; 3]];
        let last_rows = galley.rows.iter().enumerate().filter(|(_, row)| row.ends_with_newline);
        for (line, (row_index, _)) in text.split_inclusive('\n').zip(last_rows) {
            let [byte_offset, char_offset, _] = line_starts[line_starts.len() - 1];
            line_starts.push([byte_offset + line.len(), char_offset + line.chars().count(), row_index + 1]);
        }
        Self { galley, tokens, line_starts, conditions }
    }

    /// Lines are 1-based.
    pub(super) fn find_line(&self, byte_offset: usize) -> usize {
        self.line_starts.partition_point(|start| start[0] <= byte_offset)
    }

    pub(super) fn get_line_bytes(&self, line: usize) -> Range<usize> {
        self.line_starts[line - 1][0]..self.line_starts.get(line).map_or(self.galley.text().len(), |start| start[0] - 1)
    }

    /// Returns the rectangle of all the line's rows, or `None` past the last line.
    pub(super) fn get_line_rect(&self, line: usize) -> Option<Rect> {
        let end = self.line_starts.get(line).map_or(self.galley.rows.len(), |start| start[2]);
        self.galley
            .rows
            .get(self.line_starts.get(line.checked_sub(1)?)?[2]..end)?
            .iter()
            .map(|row| row.rect())
            .reduce(|a, b| a.union(b))
    }

    /// Returns the lines that have a row within `y_range`.
    pub(super) fn find_visible_lines(&self, y_range: egui::Rangef) -> Range<usize> {
        let count_before = |y| {
            self.line_starts.partition_point(|start| self.galley.rows.get(start[2]).is_some_and(|row| row.pos.y < y))
        };
        count_before(y_range.min).max(1)..count_before(y_range.max) + 1
    }

    pub(super) fn to_cursor(&self, byte_offset: usize) -> CCursor {
        let [line_offset, char_offset, _] = self.line_starts[self.find_line(byte_offset) - 1];
        CCursor::new(CharIndex(char_offset + self.galley.text()[line_offset..byte_offset].chars().count()))
    }

    pub(super) fn to_byte_offset(&self, cursor: CCursor) -> usize {
        let [byte_offset, char_offset, _] =
            self.line_starts[self.line_starts.partition_point(|start| start[1] <= cursor.index.0) - 1];
        let rest = &self.galley.text()[byte_offset..];
        byte_offset + rest.char_indices().nth(cursor.index.0 - char_offset).map_or(rest.len(), |(offset, _)| offset)
    }

    /// Returns the rectangle of some bytes within one row.
    pub(super) fn get_text_rect(&self, bytes: &Range<usize>) -> Rect {
        let start = CCursor { prefer_next_row: true, ..self.to_cursor(bytes.start) };
        self.galley.pos_from_cursor(start).union(self.galley.pos_from_cursor(self.to_cursor(bytes.end)))
    }

    /// Returns the index and the rectangle of the token at `position`.
    pub(super) fn find_token(&self, position: egui::Pos2) -> Option<(usize, Rect)> {
        let offset = self.to_byte_offset(self.galley.cursor_from_pos(position.to_vec2()));
        let first = self.tokens.partition_point(|token| token.range.end < offset);
        let candidates =
            self.tokens.iter().enumerate().skip(first).take(2).filter(|(_, token)| token.kind != TokenKind::Comment);
        candidates
            .map(|(index, token)| (index, self.get_text_rect(&token.range)))
            .find(|(_, rect)| rect.contains(position))
    }
}
