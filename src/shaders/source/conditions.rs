//! Evaluates the integer expression of an `#if`, after its macros have been expanded.

use crate::shaders::syntax::lexer::parse_integer_literal;

/// The binary operators, from the lowest precedence to the highest.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
/// The parser recurses for each parenthesis and each unary operator.
const MAX_TOKEN_COUNT: usize = 1000;

/// The result is `None` for a division by zero.
fn apply_operator(operator: &str, left: i64, right: i64) -> Option<i64> {
    Some(match operator {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        _ => left.checked_rem(right)?,
    })
}

fn describe_unexpected(token: Option<&&str>) -> String {
    match token {
        Some(text) => format!("the condition must be an integer expression, and cannot have `{text}` there"),
        None => "the condition is incomplete".into(),
    }
}

/// A value is `None` after a division by zero, which is an error only if the result depends on it.
fn parse_operand(tokens: &mut &[&str]) -> Result<Option<i64>, String> {
    let token = tokens.split_off_first();
    Ok(match token.copied().unwrap_or_default() {
        "+" => parse_operand(tokens)?,
        "-" => parse_operand(tokens)?.map(i64::wrapping_neg),
        "~" => parse_operand(tokens)?.map(|value| !value),
        "!" => parse_operand(tokens)?.map(|value| (value == 0).into()),
        "(" => {
            let value = parse_expression(tokens, 0)?;
            match tokens.split_off_first() {
                Some(&")") => value,
                other => return Err(describe_unexpected(other)),
            }
        }
        // The specification makes an undefined name an error, but desktop drivers read it as 0, and shaders rely on that.
        text if text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') => Some(0),
        text => Some(parse_integer_literal(text).ok_or_else(|| describe_unexpected(token))?),
    })
}

fn parse_expression(tokens: &mut &[&str], min_precedence: usize) -> Result<Option<i64>, String> {
    let mut value = parse_operand(tokens)?;
    while let Some(&operator) = tokens.first()
        && let Some(precedence) = OPERATORS.iter().position(|operators| operators.contains(&operator))
        && precedence >= min_precedence
    {
        tokens.split_off_first();
        let right = parse_expression(tokens, precedence + 1)?;
        value = match (operator, value) {
            ("&&", Some(0)) => Some(0),
            ("||", Some(left)) if left != 0 => Some(1),
            _ => value.zip(right).and_then(|(left, right)| apply_operator(operator, left, right)),
        };
    }
    Ok(value)
}

pub(super) fn evaluate_condition(mut tokens: &[&str]) -> Result<i64, String> {
    if tokens.len() > MAX_TOKEN_COUNT {
        return Err(format!("the condition has more than {MAX_TOKEN_COUNT} tokens"));
    }
    let value = parse_expression(&mut tokens, 0)?;
    if !tokens.is_empty() {
        return Err(describe_unexpected(tokens.first()));
    }
    value.ok_or_else(|| "the condition divides by zero".into())
}
