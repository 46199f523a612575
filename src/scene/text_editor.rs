//! Applies changes to a scene's TOML text by replacing byte ranges, so that all other bytes stay as they are.

use super::Override;
use super::keys::{has_shader_names, split_key};
use crate::diagnostic::{Diagnostic, reject};
use std::ops::Range;
use toml_edit::{Document, Item, Key, Table, Value};

/// A byte range of the text, and its replacement.
type TextEdit = (Range<usize>, String);

/// Returns a scene's `text` with `overrides` applied.
pub fn apply_toml_overrides(text: &str, overrides: &[Override]) -> Result<String, Diagnostic> {
    let mut text = text.to_owned();
    for change in overrides {
        let mut path: Vec<_> = change.key.split('.').collect();
        // A name in a shader is one quoted key, unless the text already has it as nested ones.
        if let Some((section, name)) = split_key(&change.key).filter(|(section, _)| has_shader_names(section))
            && !edit_text(&mut text, |editor| editor.find_item(&path).map(|_| Vec::new()))?
        {
            path = vec![section, name];
        }
        let (name, parent_path) = path.split_last().expect("`split` yields at least one item");
        let section_path =
            if change.is_removal() { &parent_path[..parent_path.len().saturating_sub(1)] } else { parent_path };
        // A section's presence is itself a setting, so it must exist before the change and after it.
        let is_applied = insert_section(&mut text, section_path)?
            && edit_text(&mut text, |editor| match (editor.find_item(&path), &change.value) {
                (Some(Item::Value(old)), Some(new)) => Some(replace_value(old, new)),
                (Some(item), Some(new)) => {
                    let mut edits = editor.remove_item(parent_path, name, item)?;
                    edits.push(editor.insert_key(parent_path, name, &format_value(new))?);
                    Some(edits)
                }
                (None, Some(new)) => editor.insert_key(parent_path, name, &format_value(new)).map(|edit| vec![edit]),
                (Some(item), None) => editor.remove_item(parent_path, name, item),
                (None, None) if !change.is_removal() || parent_path.is_empty() => Some(Vec::new()),
                _ => None,
            })?
            && insert_section(&mut text, section_path)?;
        if !is_applied {
            reject!("cannot write `{change}`: the file has no such list item");
        }
    }
    Ok(text)
}

/// Applies the edits that `find_edits` returns. Returns false if it returns `None`.
fn edit_text(
    text: &mut String,
    find_edits: impl FnOnce(&TextEditor) -> Option<Vec<TextEdit>>,
) -> Result<bool, Diagnostic> {
    let document = Document::parse(text.as_str()).map_err(Diagnostic::from_message)?;
    let line_ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let Some(mut edits) = find_edits(&TextEditor { text, root: document.as_item(), line_ending }) else {
        return Ok(false);
    };
    edits.sort_by_key(|(range, _)| range.start);
    let mut edited = String::new();
    let mut offset = 0;
    for (range, replacement) in edits {
        edited.extend([&text[offset..range.start], &replacement]);
        offset = range.end;
    }
    *text = edited + &text[offset..];
    Ok(true)
}

/// Inserts the table or list item at `path`, and its ancestors, unless they exist.
fn insert_section(text: &mut String, path: &[&str]) -> Result<bool, Diagnostic> {
    let Some((name, parent_path)) = path.split_last() else { return Ok(true) };
    let Ok(index) = name.parse::<usize>() else {
        return edit_text(text, |editor| match editor.find_item(path) {
            Some(_) => Some(Vec::new()),
            None => Some(vec![editor.append_header(&format!("[{}]", path.join(".")))]),
        });
    };
    let (list_name, owner_path) = parent_path.split_last().unwrap_or((&"", &[]));
    Ok(insert_section(text, owner_path)?
        && edit_text(text, |editor| {
            let edit = match editor.find_item(parent_path) {
                _ if editor.find_item(path).is_some() => return Some(Vec::new()),
                Some(Item::Value(Value::Array(items))) if index == items.len() => {
                    insert_element(items.span()?, items.iter().last().and_then(Value::span), "{}")
                }
                None if index == 0 && editor.find_item(owner_path)?.is_value() => {
                    editor.insert_key(owner_path, list_name, "[{}]")?
                }
                list if index == list.and_then(Item::as_array_of_tables).map_or(0, |tables| tables.len()) => {
                    editor.append_header(&format!("[[{}]]", parent_path.join(".")))
                }
                _ => return None,
            };
            Some(vec![edit])
        })?)
}

fn format_value(value: &Value) -> String {
    value.clone().decorated("", "").to_string()
}

/// Replaces only the elements of an array that differ, so that its comments and line breaks remain.
fn replace_value(old: &Value, new: &Value) -> Vec<TextEdit> {
    let get_number = |value: &Value| value.as_float().or(value.as_integer().map(|integer| integer as f64));
    match (old, new) {
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).flat_map(|(old, new)| replace_value(old, new)).collect()
        }
        (Value::String(old), Value::String(new)) if old.value() == new.value() => Vec::new(),
        _ if get_number(old).is_some() && get_number(old) == get_number(new) => Vec::new(),
        _ => Vec::from_iter(old.span().map(|span| (span, format_value(new)))),
    }
}

/// Appends `element` to the inline table or array at `container`.
fn insert_element(container: Range<usize>, last_element: Option<Range<usize>>, element: &str) -> TextEdit {
    match last_element {
        Some(last) => (last.end..last.end, format!(", {element}")),
        None => (container.start + 1..container.start + 1, format!(" {element} ")),
    }
}

struct TextEditor<'a> {
    text: &'a str,
    root: &'a Item,
    line_ending: &'a str,
}

impl TextEditor<'_> {
    fn find_item(&self, path: &[&str]) -> Option<&Item> {
        path.iter().try_fold(self.root, |item, name| {
            name.parse::<usize>().map_or_else(|_| item.get(name), |index| item.get(index))
        })
    }

    fn find_line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// Returns the offset of the line's terminator.
    fn find_line_end(&self, offset: usize) -> usize {
        self.text[offset..].find(['\r', '\n']).map_or(self.text.len(), |length| offset + length)
    }

    fn append_header(&self, header: &str) -> TextEdit {
        let separator_count = if self.text.is_empty() { 0 } else { 2 - usize::from(self.text.ends_with('\n')) };
        (
            self.text.len()..self.text.len(),
            [&self.line_ending.repeat(separator_count), header, self.line_ending].concat(),
        )
    }

    /// Inserts `name = value` after the last key of the table at `path`, in the same syntax.
    fn insert_key(&self, path: &[&str], name: &str, value: &str) -> Option<TextEdit> {
        let item = self.find_item(path)?;
        let table = item.as_table_like()?;
        let pair = format!("{} = {value}", Key::new(name));
        let values = table.iter().filter_map(|(name, item)| Some((table.key(name)?.span()?, item.as_value()?.span()?)));
        let last = values.max_by_key(|(_, value)| value.end);
        let (prefix, offset) = match (item, last) {
            (Item::Value(inline), last) => {
                return Some(insert_element(inline.span()?, last.map(|(_, value)| value), &pair));
            }
            // The prefix is the indentation, and the table's part of a dotted key.
            (_, Some((key, value))) => (&self.text[self.find_line_start(key.start)..key.start], value.end),
            (Item::Table(table), None) if table.is_implicit() => {
                return Some(self.append_header(&format!("[{}]{}{pair}", path.join("."), self.line_ending)));
            }
            _ => ("", item.span()?.start),
        };
        let line_end = self.find_line_end(offset);
        Some((line_end..line_end, [self.line_ending, prefix, &pair].concat()))
    }

    /// Removes the key or list item `name` of the container at `path`. Comments remain.
    fn remove_item(&self, path: &[&str], name: &str, item: &Item) -> Option<Vec<TextEdit>> {
        let container = self.find_item(path)?;
        let key_span = container.as_table_like().and_then(|table| table.key(name)?.span());
        if let Item::Table(table) = item {
            let mut edits = Vec::new();
            self.remove_table(table, &mut edits)?;
            return Some(edits);
        }
        let span = item.span()?;
        let range = key_span.map_or(span.start, |key| key.start)..span.end;
        if !container.is_value() {
            return Some(vec![self.remove_statement(range)]);
        }
        // In an inline container, the following comma goes too. A comma before the last element is valid alone.
        let rest = &self.text[range.end..];
        let blank_length = rest.len() - rest.trim_start().len();
        Some(vec![match rest[blank_length..].strip_prefix(',') {
            Some(after_comma) => {
                (range.start..self.text.len() - after_comma.trim_start_matches(' ').len(), String::new())
            }
            None => match self.text[..range.start].trim_end_matches(' ').strip_suffix(',') {
                Some(before_comma) => (before_comma.len()..range.end, String::new()),
                None => (range, String::new()),
            },
        }])
    }

    /// Removes a table's header, its keys and its subtables.
    fn remove_table(&self, table: &Table, edits: &mut Vec<TextEdit>) -> Option<()> {
        if !table.is_dotted() && !table.is_implicit() {
            let start = table.span()?.start;
            let rest = self.text[start..].split_once(']')?.1.trim_prefix("]");
            edits.push(self.remove_statement(start..self.text.len() - rest.len()));
        }
        for (name, item) in table {
            match item {
                Item::Table(subtable) => self.remove_table(subtable, edits)?,
                _ => edits.push(self.remove_statement(table.key(name)?.span()?.start..item.span()?.end)),
            }
        }
        Some(())
    }

    /// Removes the lines that contain `range`, except for a trailing comment.
    fn remove_statement(&self, range: Range<usize>) -> TextEdit {
        let rest = self.text[range.end..].trim_start_matches([' ', '\t']);
        let rest = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest);
        (self.find_line_start(range.start)..self.text.len() - rest.len(), String::new())
    }
}
