//! Delimited text with one point per row. `docs/formats.md` lists the columns.

mod layout;

use super::model::{Model, choose_origin, validate_number, validate_point_count};
use super::{Importer, ModelFile};
use crate::diagnostic::{Diagnostic, DiagnosticKind, reject};
use crate::geometry::{Basis, ControlPoint, Strands};
use crate::io::decode_text;
use crate::shading::Srgb;
use glam::{DVec3, Vec3};
use layout::{Column, Layout, detect_layout, is_spreadsheet_error, parse_number, visit_rows};
use rustc_hash::FxHashMap;
use strum::VariantArray;

pub(super) const IMPORTER: Importer =
    Importer { extensions: &["csv", "tsv"], check_header: None, read_model, empty_hint: "" };

struct PendingStrand {
    points: Vec<ControlPoint>,
    /// For each point, its cell in each ignored column. NaN if that is not a number.
    extra_values: Vec<f32>,
    basis: Basis,
    is_closed: bool,
}

/// Groups rows into strands, in order of first appearance.
#[derive(Default)]
struct StrandBuilder {
    origin: Option<DVec3>,
    strands: Vec<PendingStrand>,
    index_by_label: FxHashMap<String, usize>,
    current_index: usize,
    separators: SeparatorUsage,
    /// Whether the first point's strand label starts with `#`, which then marks no comment.
    has_hash_labels: Option<bool>,
}

/// Decides whether the numbers' points or commas could be thousands separators.
#[derive(Default)]
struct SeparatorUsage {
    separator: Option<char>,
    /// The first number such as `1,500`.
    ambiguous_number: Option<String>,
    has_certain_decimal: bool,
    has_integer: bool,
}

impl SeparatorUsage {
    fn add_number(&mut self, number: &str) -> Result<(), Diagnostic> {
        let Some(offset) = number.find(['.', ',']) else {
            self.has_integer = true;
            return Ok(());
        };
        let separator = char::from(number.as_bytes()[offset]);
        if *self.separator.get_or_insert(separator) != separator {
            reject!("its numbers contain both points and commas; write them with no thousands separator");
        }
        let whole_part = number[..offset].trim_start_matches(['-', '−']);
        if number.len() - offset == 4 && (1..=3).contains(&whole_part.len()) && !whole_part.starts_with('0') {
            self.ambiguous_number.get_or_insert_with(|| number.into());
        } else {
            self.has_certain_decimal = true;
        }
        Ok(())
    }

    /// A semicolon as `delimiter` implies a locale with decimal commas, and any other implies decimal points.
    fn check_ambiguity(&self, delimiter: u8) -> Result<(), Diagnostic> {
        let may_group_digits = match self.separator {
            Some(',') => delimiter != b';',
            _ => delimiter == b';' && self.has_integer,
        };
        match &self.ambiguous_number {
            Some(number) if may_group_digits && !self.has_certain_decimal => reject!(
                "`{number}` is ambiguous, because its separator may mark thousands or decimals; \
                 remove thousands separators, or write `{number}0` for a decimal"
            ),
            _ => Ok(()),
        }
    }
}

impl StrandBuilder {
    /// A row that starts with `#` is a comment, unless that is part of a cell of an otherwise complete row.
    fn is_comment(&mut self, cells: &[&str], layout: &Layout) -> bool {
        let has_marker = cells[0].starts_with('#');
        let is_number = |cell: &str| parse_number(cell, layout.delimiter).is_some();
        let has_numbers = || cells[1..].iter().any(|cell| is_number(cell) || is_spreadsheet_error(cell));
        match layout.columns[0] {
            Column::Strand if !has_marker || cells.len() == layout.columns.len() && has_numbers() => {
                !*self.has_hash_labels.get_or_insert(has_marker) && has_marker
            }
            Column::Color if Srgb::parse_hex(cells[0]).is_some() => false,
            _ => has_marker && !(is_spreadsheet_error(cells[0]) && has_numbers()),
        }
    }

    fn add_row(&mut self, cells: &[&str], layout: &Layout) -> Result<(), Diagnostic> {
        let Layout { delimiter, columns, headings, unit_scales, .. } = layout;
        if self.is_comment(cells, layout) || cells == headings.as_slice() {
            return Ok(());
        }
        if cells.len() > columns.len() {
            let hint = if *delimiter == b',' { "; with decimal commas, separate the cells by semicolons" } else { "" };
            reject!("this row has {} cells, and the first has {}{hint}", cells.len(), columns.len());
        }
        let mut position = DVec3::ZERO;
        let mut point = ControlPoint::from_position(Vec3::ZERO);
        let mut basis = Basis::Bezier;
        let mut is_closed = false;
        for (index, column) in columns.iter().enumerate() {
            let cell = Cell { text: cells.get(index).copied().unwrap_or_default(), column_index: index };
            if column.is_numeric() {
                self.separators.add_number(cell.text)?;
            }
            let unit_scale = unit_scales[index];
            match *column {
                Column::Axis(axis) => position[axis] = unit_scale * cell.parse_number(*delimiter)?,
                Column::Channel(channel) => point.color[channel] = cell.parse_non_negative(*delimiter)?,
                Column::Width => point.width = unit_scale as f32 * cell.parse_non_negative(*delimiter)?,
                Column::Radius => point.width = 2.0 * unit_scale as f32 * cell.parse_non_negative(*delimiter)?,
                Column::Color => point.color = cell.parse_color()?.to_encoded(),
                _ if cell.text.is_empty() => {}
                Column::Strand => self.select_strand(cell.text),
                Column::Basis => basis = cell.parse_basis()?,
                Column::Closed => is_closed = cell.parse_bool()?,
                Column::RowIndex | Column::Ignored => {}
            }
        }
        point.position = (position - *self.origin.get_or_insert(choose_origin(position))).as_vec3();
        if self.current_index == self.strands.len() {
            self.strands.push(PendingStrand { points: Vec::new(), extra_values: Vec::new(), basis, is_closed });
        }
        let strand = &mut self.strands[self.current_index];
        strand.points.push(point);
        for index in (0..columns.len()).filter(|&index| columns[index] == Column::Ignored) {
            let number = cells.get(index).and_then(|cell| parse_number(cell, *delimiter));
            strand.extra_values.push(number.map_or(f32::NAN, |number| number as f32));
        }
        Ok(())
    }

    fn select_strand(&mut self, label: &str) {
        self.current_index = match self.index_by_label.get(label) {
            Some(&index) => index,
            None => *self.index_by_label.entry(label.into()).or_insert(self.strands.len()),
        };
    }
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    text: &'a str,
    column_index: usize,
}

impl Cell<'_> {
    fn describe_mismatch(self, expected: &str) -> Diagnostic {
        let column = self.column_index + 1;
        Diagnostic::from_message(match self.text {
            "" => format!("column {column} is empty; expected {expected}"),
            text => format!("`{text}` in column {column} is not {expected}"),
        })
    }

    fn parse_number(self, delimiter: u8) -> Result<f64, Diagnostic> {
        validate_number(parse_number(self.text, delimiter).ok_or_else(|| self.describe_mismatch("a number"))?)
    }

    fn parse_non_negative(self, delimiter: u8) -> Result<f32, Diagnostic> {
        let number = self.parse_number(delimiter)?;
        if number < 0.0 { Err(self.describe_mismatch("0 or more")) } else { Ok(number as f32) }
    }

    fn parse_color(self) -> Result<Srgb, Diagnostic> {
        Srgb::parse_hex(self.text).ok_or_else(|| self.describe_mismatch("a colour, #rrggbb"))
    }

    fn parse_basis(self) -> Result<Basis, Diagnostic> {
        let basis = Basis::VARIANTS.iter().find(|&basis| self.text.eq_ignore_ascii_case(basis.into()));
        basis.copied().ok_or_else(|| self.describe_mismatch("bezier, catmull-rom, bspline or linear"))
    }

    fn parse_bool(self) -> Result<bool, Diagnostic> {
        match self.text.to_lowercase().as_str() {
            "1" | "true" | "yes" => Ok(true),
            "0" | "false" | "no" => Ok(false),
            _ => Err(self.describe_mismatch("true or false")),
        }
    }
}

fn read_model(file: &ModelFile) -> Result<Model, Diagnostic> {
    let text = decode_text(file.bytes);
    let line_terminator = if text.contains('\n') { b'\n' } else { b'\r' };
    validate_point_count(memchr::memchr_iter(line_terminator, text.as_bytes()).count())?;
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");

    let layout = detect_layout(text)?;
    let Layout { columns, preamble_line_count, .. } = &layout;
    let body = text.splitn(preamble_line_count + 1, '\n').nth(*preamble_line_count).unwrap_or_default();
    let mut builder = StrandBuilder::default();
    visit_rows(body, layout.delimiter, |cells| builder.add_row(cells, &layout)).map_err(|error| {
        let line = preamble_line_count + error.line.unwrap_or(1);
        error.with_source_line(text, line)
    })?;

    builder.separators.check_ambiguity(layout.delimiter)?;

    let mut strands = Strands {
        origin: builder.origin.unwrap_or_default(),
        has_widths: columns.contains(&Column::Width) || columns.contains(&Column::Radius),
        has_colors: columns.contains(&Column::Color) || columns.contains(&Column::Channel(0)),
        ..Strands::default()
    };
    let mut extra_values = Vec::new();
    for strand in builder.strands {
        extra_values.extend(strand.extra_values);
        strands.points.extend(strand.points);
        strands.end_strand(strand.basis, strand.is_closed);
    }
    let channel_max = if strands.points.iter().any(|point| point.color.max_element() > 1.0) { 255.0 } else { 1.0 };
    for point in &mut strands.points {
        point.color = Srgb::decode_channels((point.color / channel_max).saturate());
    }
    let ignored = columns.iter().zip(&layout.headings).filter(|(column, _)| **column == Column::Ignored);
    let ignored_count = ignored.clone().count();
    let extra_columns = ignored.clone().enumerate().map(|(index, (_, heading))| {
        (heading.clone(), Vec::from_iter(extra_values.iter().skip(index).step_by(ignored_count).copied()))
    });
    let extra_columns = extra_columns.filter(|(_, values)| values.iter().all(|value| value.is_finite())).collect();
    let ignored: Vec<_> = ignored.map(|(_, heading)| format!("`{heading}`")).collect();
    let mut warnings = Vec::new();
    if !ignored.is_empty() {
        let message = format!(
            "these columns are ignored: {}. Those that are read are x, y, z, strand, width, radius, color, r, g, b, basis and closed",
            ignored.join(", ")
        );
        let warning = Diagnostic::from_message(message).with_source_line(text, *preamble_line_count);
        warnings.push(warning.with_kind(DiagnosticKind::IgnoredColumns));
    }
    let mut blocks = body.trim().split("\n\n").filter(|block| block.trim().contains('\n'));
    if !columns.contains(&Column::Strand) && blocks.nth(1).is_some() {
        warnings.push(Diagnostic::from_message(
            "its blank rows do not end a strand; to separate strands, add a `strand` column",
        ));
    }
    Ok(Model { strands, warnings, columns: extra_columns, ..Model::default() })
}
