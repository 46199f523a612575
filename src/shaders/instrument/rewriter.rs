//! Collects changes to a parsed stage, and writes the text for the driver.

use crate::shaders::source::parsed::ParsedSource;
use crate::shaders::syntax::statements::{InsertionPoint, Statement};
use crate::shaders::syntax::tokens::TokenList;
use std::ops::Range;

/// The changes refer to the tokens of the source, so each kind of instrumentation reads the same parse.
#[derive(Clone)]
pub(crate) struct Rewriter<'a> {
    pub(super) source: &'a ParsedSource,
    /// Byte ranges and their replacements. The ranges do not overlap, and insertions at one offset keep their order.
    edits: Vec<(Range<usize>, String)>,
    prologue: String,
    epilogue: String,
    /// Statements that run before the shader's own `main`, and after it.
    before_main: String,
    after_main: String,
    /// Identifiers that are replaced wherever the source has them. A macro cannot do that for a name that begins with `gl_`.
    renames: Vec<(&'static str, String)>,
}

impl<'a> Rewriter<'a> {
    pub(crate) fn new(source: &'a ParsedSource) -> Self {
        Self {
            source,
            edits: Vec::new(),
            prologue: String::new(),
            epilogue: String::new(),
            before_main: String::new(),
            after_main: String::new(),
            renames: Vec::new(),
        }
    }

    pub(super) fn replace_token(&mut self, index: usize, text: impl Into<String>) {
        self.edits.push((self.source.code.get_bytes(&(index..index + 1)), text.into()));
    }

    /// Replaces the first of `tokens` with `text`, and removes the others.
    pub(super) fn replace_tokens(&mut self, tokens: Range<usize>, text: &str) {
        for index in tokens.clone() {
            self.replace_token(index, if index == tokens.start { text } else { "" });
        }
    }

    pub(super) fn insert_before_token(&mut self, index: usize, code: &str) {
        let offset = self.source.code.get_offset(index);
        self.edits.push((offset..offset, format!(" {code} ")));
    }

    pub(super) fn insert_after_token(&mut self, index: usize, code: &str) {
        let offset = self.source.code.get_bytes(&(index..index + 1)).end;
        self.edits.push((offset..offset, format!(" {code} ")));
    }

    fn surround_statement(&mut self, statement: &Statement, before: &str, after: &str) {
        let [open, close] = if statement.is_body { ["{", "}"] } else { ["", ""] };
        self.insert_before_token(statement.tokens.start, &format!("{open} {before}"));
        self.insert_after_token(statement.tokens.end - 1, &format!("{after} {close}"));
    }

    pub(super) fn insert_statement(&mut self, point: InsertionPoint, code: &str) {
        match point {
            InsertionPoint::Before(statement) => self.surround_statement(statement, code, ""),
            InsertionPoint::After(statement) => self.surround_statement(statement, "", code),
            InsertionPoint::AtToken(index) => self.insert_before_token(index, code),
        }
    }

    /// Adds global declarations before the shader's code.
    pub(super) fn add_prologue(&mut self, code: &str) {
        self.prologue.extend([&code.replace('\n', " "), " "]);
    }

    /// Adds global declarations after the shader's code.
    pub(super) fn add_epilogue(&mut self, code: &str) {
        self.epilogue.extend([code, "\n"]);
    }

    pub(super) fn run_before_main(&mut self, code: &str) {
        self.before_main.extend([code, " "]);
    }

    pub(super) fn run_after_main(&mut self, code: &str) {
        self.after_main.extend([code, " "]);
    }

    pub(super) fn rename_identifier(&mut self, name: &'static str, replacement: impl Into<String>) {
        self.renames.push((name, replacement.into()));
    }

    /// Runs `code` instead of each `EmitVertex()`. It may use any global name of the shader.
    pub(super) fn replace_emit_vertex(&mut self, code: &str) {
        self.rename_identifier("EmitVertex", "sward_emit_vertex");
        self.add_prologue("void sward_emit_vertex();");
        self.add_epilogue(&format!("void sward_emit_vertex() {{ {code} }}"));
    }

    fn find_rename(&self, name: &str) -> Option<&str> {
        self.renames.iter().find(|(other, _)| *other == name).map(|(_, replacement)| replacement.as_str())
    }

    /// Returns `expression` with the renames so far, to insert it.
    pub(super) fn format_expression(&self, expression: &TokenList) -> String {
        let texts = expression.iter_texts(expression.get_indices());
        Vec::from_iter(texts.map(|text| self.find_rename(text).unwrap_or(text))).join(" ")
    }

    /// Returns the rewritten text. With `omits_unreachable`, it lacks the functions and constants that `main` does not need.
    pub(crate) fn format_text(&self, omits_unreachable: bool) -> String {
        let ParsedSource { code, prologue_offset, items, .. } = self.source;
        let wraps_main = !self.before_main.is_empty() || !self.after_main.is_empty();
        let mut edits = Vec::from_iter(self.edits.iter().map(|(range, text)| (range.clone(), text.as_str())));
        edits.push((*prologue_offset..*prologue_offset, &self.prologue));
        if wraps_main || !self.renames.is_empty() {
            for (index, name) in code.iter_names(code.get_indices()) {
                let replacement =
                    if wraps_main && name == "main" { Some("sward_user_main") } else { self.find_rename(name) };
                edits.extend(replacement.map(|text| (code.tokens[index].get_range(), text)));
            }
        }
        if omits_unreachable {
            edits.extend(items.iter().filter(|item| !item.is_reachable).map(|item| (code.get_bytes(&item.tokens), "")));
        }
        // At one offset, insertions come first, and then the longest replacement, which hides any edit within it.
        edits.sort_by_key(|(range, _)| (range.start, !range.is_empty(), std::cmp::Reverse(range.end)));
        let mut text = String::with_capacity(code.text.len() + self.epilogue.len());
        let mut offset = 0;
        for (range, replacement) in edits {
            if range.start >= offset {
                text.extend([&code.text[offset..range.start], replacement]);
                offset = range.end;
            }
        }
        text.extend([&code.text[offset..], &self.epilogue]);
        if wraps_main {
            text += &format!("void main() {{ {}sward_user_main(); {}}}\n", self.before_main, self.after_main);
        }
        text
    }
}
