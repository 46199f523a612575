//! A sequence of tokens, addressed by index.

use super::lexer::{Token, TokenKind, split_tokens};
use std::ops::Range;

/// Text without comments or macros, and its tokens.
#[derive(Default)]
pub struct TokenList {
    /// The text that the tokens are ranges of.
    pub text: String,
    pub(crate) tokens: Vec<Token>,
}

impl TokenList {
    pub(crate) fn from_text(text: String) -> Self {
        let is_code = |token: &Token| !matches!(token.kind, TokenKind::Comment | TokenKind::Newline);
        Self { tokens: split_tokens(&text).filter(is_code).collect(), text }
    }

    pub(crate) fn get_indices(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// Returns an empty string for an index past either end.
    pub(crate) fn get_text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &self.text[token.get_range()])
    }

    pub(crate) fn get_previous_text(&self, index: usize) -> &str {
        self.get_text(index.wrapping_sub(1))
    }

    pub(crate) fn iter_texts(&self, indices: Range<usize>) -> impl Iterator<Item = &str> + Clone {
        indices.map(|index| self.get_text(index))
    }

    pub(crate) fn is_identifier(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == TokenKind::Identifier)
    }

    /// Iterates over the identifiers in `indices`, except for the names of fields and swizzles.
    pub(crate) fn iter_names(&self, indices: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
        let indices = indices.filter(|&index| self.is_identifier(index) && self.get_previous_text(index) != ".");
        indices.map(|index| (index, self.get_text(index)))
    }

    /// Returns the offset at which the token `index` starts, or the end of the text.
    pub(crate) fn get_offset(&self, index: usize) -> usize {
        self.tokens.get(index).map_or(self.text.len(), |token| token.start)
    }

    /// Returns the bytes from the first of `indices` through the last.
    pub(crate) fn get_bytes(&self, indices: &Range<usize>) -> Range<usize> {
        let start = self.get_offset(indices.start);
        start..self.tokens.get(indices.clone()).and_then(<[Token]>::last).map_or(start, |last| last.end)
    }

    /// Returns the index of the first of `terminators` that is outside any brackets, or of a bracket that closes an
    /// outer one, or else the end of `indices`.
    pub(crate) fn find_outside_brackets(&self, indices: Range<usize>, terminators: &[&str]) -> usize {
        let mut depth = 0usize;
        for index in indices.clone() {
            match self.get_text(index) {
                text if depth == 0 && terminators.contains(&text) => return index,
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth == 0 => return index,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
        }
        indices.end
    }

    /// Returns the index of the bracket that closes the one at `index`, or else the number of tokens.
    pub(crate) fn find_closing_bracket(&self, index: usize) -> usize {
        self.find_outside_brackets(index + 1..self.tokens.len(), &[])
    }

    /// Splits the contents of the brackets that open at `index` at each `separator`.
    pub(crate) fn split_brackets(&self, index: usize, separator: &str) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut start = index + 1;
        loop {
            let end = self.find_outside_brackets(start..self.tokens.len(), &[separator]);
            parts.push(start.min(end)..end);
            if self.get_text(end) != separator {
                return parts;
            }
            start = end + 1;
        }
    }
}
