//! Classifies the tokens of GLSL text, for highlighting and for what the pointer can do with each.

use crate::gl::ValueShape;
use crate::shaders::{self, split_tokens};
use egui::Color32;
use std::ops::Range;

const KEYWORDS: &str = "break case centroid const continue default discard do else false flat for highp if in inout invariant \
                        layout lowp mediump noperspective out precision return smooth struct switch true uniform while";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TokenKind {
    Comment,
    Directive,
    /// The argument of an `#include`.
    Path,
    Keyword,
    Type,
    Number,
    Function,
    Variable,
    Punctuation,
}

impl TokenKind {
    pub(super) fn get_color(self) -> Color32 {
        match self {
            Self::Comment => Color32::from_rgb(128, 165, 120),
            Self::Directive | Self::Keyword => Color32::from_rgb(215, 150, 235),
            Self::Path => Color32::from_rgb(235, 170, 120),
            Self::Type => Color32::from_rgb(105, 205, 200),
            Self::Number => Color32::from_rgb(255, 200, 110),
            Self::Function => Color32::from_rgb(130, 185, 255),
            Self::Variable | Self::Punctuation => Color32::from_gray(225),
        }
    }
}

pub(super) struct SyntaxToken {
    /// In bytes.
    pub(super) range: Range<usize>,
    pub(super) kind: TokenKind,
}

/// `next_text` is the token that follows `word` on its line.
fn classify_word(word: &str, next_text: &str) -> TokenKind {
    if KEYWORDS.split(' ').any(|keyword| keyword == word) {
        TokenKind::Keyword
    } else if word == "void" || word.starts_with("sampler") || ValueShape::from_type_name(word).is_some() {
        TokenKind::Type
    } else if next_text == "(" {
        TokenKind::Function
    } else if next_text.starts_with(|first: char| first.is_ascii_alphabetic()) && word.contains(char::is_lowercase) {
        // Only a type precedes another name.
        TokenKind::Type
    } else {
        TokenKind::Variable
    }
}

pub(super) fn split_syntax(text: &str) -> Vec<SyntaxToken> {
    let mut tokens = Vec::new();
    let mut lexed = split_tokens(text).peekable();
    while let Some(token) = lexed.next() {
        let mut range = token.get_range();
        let kind = match token.kind {
            shaders::TokenKind::Newline => continue,
            shaders::TokenKind::Comment => TokenKind::Comment,
            _ if tokens.last().is_some_and(|last: &SyntaxToken| {
                &text[last.range.clone()] == "#include" && !text[last.range.end..range.start].contains('\n')
            }) =>
            {
                let is_path_part = |kind| !matches!(kind, shaders::TokenKind::Newline | shaders::TokenKind::Comment);
                while let Some(part) = lexed.next_if(|next| is_path_part(next.kind)) {
                    range.end = part.end;
                }
                TokenKind::Path
            }
            shaders::TokenKind::Number => TokenKind::Number,
            shaders::TokenKind::Identifier => {
                classify_word(&text[range.clone()], lexed.peek().map_or("", |next| &text[next.get_range()]))
            }
            shaders::TokenKind::Punctuation if &text[range.clone()] == "#" => {
                range.end = lexed
                    .next_if(|next| next.kind == shaders::TokenKind::Identifier)
                    .map_or(range.end, |name| name.end);
                TokenKind::Directive
            }
            shaders::TokenKind::Punctuation => TokenKind::Punctuation,
        };
        tokens.push(SyntaxToken { range, kind });
    }
    tokens
}

/// Returns the byte offset at which `text` defines the function or macro `name`.
pub(super) fn find_definition(text: &str, name: &str) -> Option<usize> {
    let tokens = if text.contains(name) { split_syntax(text) } else { Vec::new() };
    let is_definition = |[previous, token]: &&[SyntaxToken; 2]| {
        let previous_text = &text[previous.range.clone()];
        &text[token.range.clone()] == name
            && (previous.kind == TokenKind::Type || matches!(previous_text, "#define" | "struct"))
    };
    let has_body = |[_, token]: &&[SyntaxToken; 2]| {
        text[token.range.end..].split_once(')').is_some_and(|(_, rest)| !rest.trim_start().starts_with(';'))
    };
    let definitions = || tokens.array_windows().filter(is_definition);
    definitions().find(has_body).or(definitions().next()).map(|[_, token]| token.range.start)
}

/// Returns the expression that ends with the variable at `index`, such as `root.position` or `p[i].x`.
pub(super) fn find_expression<'a>(text: &'a str, tokens: &[SyntaxToken], index: usize) -> &'a str {
    let get_text = |index: usize| &text[tokens[index].range.clone()];
    let mut first = index;
    while first >= 2 && get_text(first - 1) == "." {
        first -= 2;
        let mut depth = 0;
        while first > 0 && (depth > 0 || matches!(get_text(first), "]" | ")")) {
            depth += i32::from(matches!(get_text(first), "]" | ")")) - i32::from(matches!(get_text(first), "[" | "("));
            first -= 1;
        }
    }
    &text[tokens[first].range.start..tokens[index].range.end]
}

/// Returns `literal` moved by `distance` points of dragging, with the same form. A negative result has parentheses, so
/// that it can follow a minus. Returns `None` unless it is a plain decimal.
pub(super) fn format_dragged_number(literal: &str, distance: f32) -> Option<String> {
    let digits = literal.trim_end_matches(['f', 'F', 'u', 'U']);
    let (value, suffix) = (digits.parse::<f64>().ok()?, &literal[digits.len()..]);
    let text = if digits.contains(['.', 'e', 'E']) {
        // A hundred points change it by about its own size.
        let step = 10f64.powf(if value == 0.0 { -2.0 } else { (value / 30.0).log10().floor() });
        let moved = value + (f64::from(distance) * value.max(30.0 * step) / 100.0 / step).round() * step;
        format!("{moved:.*}{suffix}", (-step.log10()).round().max(1.0) as usize)
    } else {
        let moved = value + (f64::from(distance) * (value / 100.0).max(0.08)).round();
        format!("{}{suffix}", if suffix.is_empty() { moved } else { moved.max(0.0) } + 0.0)
    };
    Some(if text.starts_with('-') { format!("({text})") } else { text })
}

#[test]
fn expressions_definitions_and_dragged_numbers_are_found() {
    let text = "float f(int a);\n// é f\nfloat f(int a) { return gl_in[a + 1].gl_Position.x - 1e-3; }";
    let tokens = split_syntax(text);
    let index = tokens.iter().position(|token| &text[token.range.clone()] == "gl_Position").unwrap();
    assert_eq!(find_expression(text, &tokens, index), "gl_in[a + 1].gl_Position");
    assert_eq!(find_definition(text, "f"), text.rfind("f("));
    assert_eq!(&text[tokens[tokens.len() - 3].range.clone()], "1e-3");
    for (literal, distance, expected) in [
        ("0.5", 100.0, "1.00"),
        ("0.016", -50.0, "0.0080"),
        ("2.0f", -200.0, "(-2.00f)"),
        ("8", 25.0, "10"),
        ("3u", -900.0, "0u"),
    ] {
        assert_eq!(format_dragged_number(literal, distance).unwrap(), expected);
    }
}
