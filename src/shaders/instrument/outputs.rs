//! Frees a stage's output budget for instrumentation, so that no variant exceeds GL 3.3's limits unless its source does.

use super::rewriter::Rewriter;
use std::ops::Range;

const OUTPUT_QUALIFIERS: [&str; 7] = ["out", "flat", "smooth", "noperspective", "centroid", "sample", "invariant"];

/// Makes the declaration `tokens` one of ordinary global variables. A block becomes a struct, or else its members.
fn convert_to_variables(rewriter: &mut Rewriter, tokens: Range<usize>) {
    let code = &rewriter.source.code;
    let brace_index = code.find_outside_brackets(tokens.clone(), &["{"]);
    if brace_index < tokens.end && code.get_previous_text(brace_index - 1) != "struct" {
        let closing_index = code.find_closing_bracket(brace_index);
        if code.get_text(closing_index + 1) == ";" {
            rewriter.replace_tokens(brace_index - 1..brace_index + 1, "");
            rewriter.replace_tokens(closing_index..closing_index + 2, "");
        } else {
            rewriter.replace_token(brace_index - 1, format!("struct SwardOutput{brace_index}"));
        }
    }
    for index in tokens {
        match code.get_text(index) {
            "layout" => rewriter.replace_tokens(index..code.find_closing_bracket(index + 1) + 1, ""),
            text if OUTPUT_QUALIFIERS.contains(&text) && code.is_identifier(index + 1) => {
                rewriter.replace_token(index, "")
            }
            _ => {}
        }
    }
}

/// Turns each of the stage's own outputs into a global variable, which it can still write and read.
pub(super) fn remove_outputs(rewriter: &mut Rewriter) {
    let source = rewriter.source;
    let code = &source.code;
    for item in source.items.iter().filter(|item| item.function.is_none()) {
        let tokens = item.tokens.clone();
        if code.iter_texts(tokens.clone()).any(|text| text.starts_with("gl_")) {
            continue;
        }
        let out_index = code.find_outside_brackets(tokens.clone(), &["out"]);
        if out_index < tokens.end && code.get_text(out_index + 1) != ";" {
            convert_to_variables(rewriter, tokens);
        } else if code.get_text(tokens.start) == "invariant" && matches!(code.get_text(tokens.start + 2), ";" | ",") {
            rewriter.replace_tokens(tokens, "");
        }
    }
}

/// Makes a geometry stage's output one point, which only the instrumentation emits.
pub(super) fn replace_output_layout(rewriter: &mut Rewriter) {
    let source = rewriter.source;
    for qualifier in &source.interface.layout_qualifiers {
        match source.code.get_text(qualifier.name_index) {
            "max_vertices" => rewriter.replace_tokens(qualifier.value_tokens.clone(), "1"),
            "triangle_strip" | "line_strip" => rewriter.replace_token(qualifier.name_index, "points"),
            _ => {}
        }
    }
}
