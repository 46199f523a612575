//! Splits any text into GLSL tokens. The preprocessor and the editor both use it.

use std::ops::Range;

/// Each precedes any other that it begins with.
const LONG_OPERATORS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// A name or a keyword.
    Identifier,
    Number,
    /// An operator, a bracket, or any other character.
    Punctuation,
    Comment,
    /// The end of a line that no backslash continues.
    Newline,
}

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    /// Byte offsets.
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Token {
    pub(crate) fn get_range(self) -> Range<usize> {
        self.start..self.end
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// A sign belongs to a number only after the `e` of a decimal exponent.
fn measure_number(bytes: &[u8]) -> usize {
    let is_decimal = !matches!(bytes, [b'0', b'x' | b'X', ..]);
    let continues_number = |&&[previous, byte]: &&[u8; 2]| {
        is_word_byte(byte) || byte == b'.' || is_decimal && b"+-".contains(&byte) && b"eE".contains(&previous)
    };
    1 + bytes.array_windows().take_while(continues_number).count()
}

/// Returns the length of what begins `rest`, and its kind unless it is white space.
fn measure_token(rest: &str) -> (usize, Option<TokenKind>) {
    let bytes = rest.as_bytes();
    match bytes {
        [b' ', ..] => (bytes.iter().take_while(|&&byte| byte == b' ').count(), None),
        [b'\n', ..] => (1, Some(TokenKind::Newline)),
        [b'/', b'/', ..] => (rest.find('\n').unwrap_or(rest.len()), Some(TokenKind::Comment)),
        [b'/', b'*', ..] => (rest[2..].find("*/").map_or(rest.len(), |offset| offset + 4), Some(TokenKind::Comment)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (measure_number(bytes), Some(TokenKind::Number)),
        &[first, ..] if is_word_byte(first) => {
            (bytes.iter().take_while(|&&byte| is_word_byte(byte)).count(), Some(TokenKind::Identifier))
        }
        // GLSL 330 has no line continuation, but most drivers accept it.
        [b'\\', ..] if let Some(after) = rest[1..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n') => {
            (rest.len() - after.len(), None)
        }
        [_, b'<' | b'>' | b'=' | b'+' | b'-' | b'&' | b'|' | b'^' | b'#', ..]
            if let Some(operator) = LONG_OPERATORS.iter().find(|operator| rest.starts_with(**operator)) =>
        {
            (operator.len(), Some(TokenKind::Punctuation))
        }
        _ => {
            let character = rest.chars().next().unwrap_or_default();
            (character.len_utf8(), (!character.is_whitespace()).then_some(TokenKind::Punctuation))
        }
    }
}

pub(crate) fn split_tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        while offset < text.len() {
            let start = offset;
            let (length, kind) = measure_token(&text[start..]);
            offset += length;
            if let Some(kind) = kind {
                return Some(Token { kind, start, end: offset });
            }
        }
        None
    })
}

/// Returns the value of a `float` literal, such as `1.5e-3` or `2.f`.
pub(crate) fn parse_float_literal(text: &str) -> Option<f32> {
    let is_number = text.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    if !is_number || !text.contains(['.', 'e', 'E']) {
        return None;
    }
    text.trim_suffix(['f', 'F']).parse().ok().filter(|value: &f32| value.is_finite())
}

/// Returns the value of a decimal, octal or hexadecimal literal.
pub(crate) fn parse_integer_literal(text: &str) -> Option<i64> {
    let digits = text.trim_suffix(['u', 'U']);
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => i64::from_str_radix(&digits[2..], 16).ok(),
        [b'0', ..] => i64::from_str_radix(digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}
