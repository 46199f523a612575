//! Classifies the tokens of GLSL text, for highlighting and for what the pointer can do with each.

use crate::gl::ValueShape;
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

/// Returns the length and the kind of the token that begins `rest`.
fn classify_token(rest: &str, follows_include: bool) -> (usize, TokenKind) {
    let line = rest.split('\n').next().unwrap_or_default();
    let measure_word = |text: &str| {
        text.find(|character: char| !character.is_ascii_alphanumeric() && character != '_').unwrap_or(text.len())
    };
    match rest.as_bytes() {
        [b'/', b'/', ..] => (line.len(), TokenKind::Comment),
        [b'/', b'*', ..] => (rest[2..].find("*/").map_or(rest.len(), |offset| offset + 4), TokenKind::Comment),
        _ if follows_include => (line.split("//").next().unwrap_or(line).trim_end().len(), TokenKind::Path),
        [b'#', ..] => (1 + measure_word(&rest[1..]), TokenKind::Directive),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let is_part = |&[previous, byte]: &[u8; 2]| {
                byte.is_ascii_alphanumeric() || byte == b'.' || b"+-".contains(&byte) && b"eE".contains(&previous)
            };
            (1 + rest.as_bytes().array_windows().take_while(|pair| is_part(pair)).count(), TokenKind::Number)
        }
        _ => match &rest[..measure_word(rest)] {
            "" => (rest.chars().next().map_or(1, char::len_utf8), TokenKind::Punctuation),
            word if KEYWORDS.split(' ').any(|keyword| keyword == word) => (word.len(), TokenKind::Keyword),
            word if word == "void" || word.starts_with("sampler") || ValueShape::from_type_name(word).is_some() => {
                (word.len(), TokenKind::Type)
            }
            word => match line[word.len()..].trim_start().bytes().next() {
                Some(b'(') => (word.len(), TokenKind::Function),
                // Only a type precedes another name.
                Some(next) if next.is_ascii_alphabetic() && word.contains(char::is_lowercase) => {
                    (word.len(), TokenKind::Type)
                }
                _ => (word.len(), TokenKind::Variable),
            },
        },
    }
}

pub(super) fn split_syntax(text: &str) -> Vec<SyntaxToken> {
    let mut tokens: Vec<SyntaxToken> = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let start = text.len() - rest.len();
        let follows_include = tokens
            .last()
            .is_some_and(|last| &text[last.range.clone()] == "#include" && !text[last.range.end..start].contains('\n'));
        let (length, kind) = classify_token(rest, follows_include);
        tokens.push(SyntaxToken { range: start..start + length, kind });
        rest = rest[length..].trim_start();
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
