//! Finds what code writes and calls. It goes by names, so it may overestimate, but it misses nothing.

use super::items::{Function, Item};
use super::tokens::TokenList;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

const ASSIGNMENT_OPERATORS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="];
/// The built-in functions that have `out` parameters, with the index of each.
const BUILT_IN_OUTPUTS: [(&str, &[usize]); 6] = [
    ("modf", &[1]),
    ("frexp", &[1]),
    ("uaddCarry", &[2]),
    ("usubBorrow", &[2]),
    ("umulExtended", &[2, 3]),
    ("imulExtended", &[2, 3]),
];
const EMITTING_FUNCTIONS: [&str; 4] = ["EmitVertex", "EndPrimitive", "EmitStreamVertex", "EndStreamPrimitive"];

/// The functions of one stage, for questions about its data flow.
pub(crate) struct DataFlow<'a> {
    code: &'a TokenList,
    functions: Vec<&'a Function>,
    /// By function name, the indices of the `out` and `inout` parameters of any overload.
    output_indices: FxHashMap<&'a str, Vec<usize>>,
}

/// Returns the index of the variable that the expression before `end` names, as `a` in `a.b[i]` or `(a)`.
fn find_target_before(code: &TokenList, end: usize) -> Option<usize> {
    let mut depth = 0;
    for index in (0..end).rev() {
        match code.get_text(index) {
            ")" | "]" => depth += 1,
            "(" if depth == 1 => return find_target_after(code, index),
            "(" | "[" if depth > 0 => depth -= 1,
            ";" | "{" | "}" => return None,
            _ if depth > 0 => {}
            "." => {}
            _ if code.is_identifier(index) && code.get_previous_text(index) == "." => {}
            _ => return code.is_identifier(index).then_some(index),
        }
    }
    None
}

/// Returns the index of the variable that the expression at `start` names.
fn find_target_after(code: &TokenList, start: usize) -> Option<usize> {
    (start..).find(|&index| code.get_text(index) != "(").filter(|&index| code.is_identifier(index))
}

impl<'a> DataFlow<'a> {
    pub(crate) fn new(code: &'a TokenList, items: &'a [Item]) -> Self {
        let functions = Vec::from_iter(items.iter().filter_map(|item| item.function.as_ref()));
        let mut output_indices = FxHashMap::from_iter(BUILT_IN_OUTPUTS.map(|(name, indices)| (name, indices.to_vec())));
        for function in &functions {
            for (index, parameter) in function.parameters.iter().enumerate() {
                if code.iter_texts(parameter.clone()).any(|text| matches!(text, "out" | "inout")) {
                    output_indices.entry(&function.name).or_default().push(index);
                }
            }
        }
        Self { code, functions, output_indices }
    }

    /// Returns the token index of each variable that `tokens` of `code` assign, increment or pass as an `out` argument.
    pub(crate) fn list_writes(&self, code: &TokenList, tokens: Range<usize>) -> Vec<usize> {
        let mut targets = Vec::new();
        for index in tokens {
            match code.get_text(index) {
                "++" | "--" => targets.extend([find_target_before(code, index), find_target_after(code, index + 1)]),
                text if ASSIGNMENT_OPERATORS.contains(&text) => targets.push(find_target_before(code, index)),
                "(" if let Some(indices) = self.output_indices.get(code.get_previous_text(index)) => {
                    let arguments = code.split_brackets(index, ",");
                    let outputs = indices.iter().filter_map(|&index| arguments.get(index));
                    targets.extend(outputs.map(|argument| find_target_after(code, argument.start)));
                }
                _ => {}
            }
        }
        targets.into_iter().flatten().collect()
    }

    /// Returns `names`, and the names of the functions that call any of them, directly or through others.
    pub(crate) fn list_callers(&self, names: impl IntoIterator<Item = &'a str>) -> FxHashSet<&'a str> {
        let mut callers_by_name = FxHashMap::<_, Vec<_>>::default();
        for function in &self.functions {
            for (index, name) in self.code.iter_names(function.definition.children[0].tokens.clone()) {
                if self.code.get_text(index + 1) == "(" {
                    callers_by_name.entry(name).or_default().push(function.name.as_str());
                }
            }
        }
        let mut callers = FxHashSet::default();
        let mut pending = Vec::from_iter(names);
        while let Some(name) = pending.pop() {
            callers.insert(name);
            pending.extend(callers_by_name.remove(name).unwrap_or_default());
        }
        callers
    }

    /// Returns true if a parameter or a variable that is in scope at the token `index` of `function` has that token's name.
    pub(crate) fn is_local(&self, function: &Function, index: usize) -> bool {
        let code = self.code;
        let name = code.get_text(index);
        // A name follows another only in a declaration, or after one of these keywords.
        let follows_type = |index: usize| {
            let previous = code.get_previous_text(index);
            code.is_identifier(index.wrapping_sub(1)) && !matches!(previous, "return" | "else" | "do" | "case")
                || previous == "]"
        };
        let declares_name = |header: &Range<usize>| {
            let mut is_declaration = false;
            let mut depth = 0;
            header.clone().take_while(|&other| other <= index).any(|other| {
                depth += i32::from(matches!(code.get_text(other), "(" | "["))
                    - i32::from(matches!(code.get_text(other), ")" | "]"));
                is_declaration |= code.is_identifier(other) && follows_type(other);
                let follows_comma = is_declaration && depth == 0 && code.get_previous_text(other) == ",";
                code.get_text(other) == name && (follows_type(other) || follows_comma)
            })
        };
        let mut scope = Some(&function.definition);
        while let Some(statement) = scope {
            let earlier = statement.children.iter().filter(|child| child.children.is_empty() && !child.is_body);
            if declares_name(&statement.header) || earlier.into_iter().any(|child| declares_name(&child.header)) {
                return true;
            }
            scope = statement.children.iter().find(|child| child.tokens.contains(&index));
        }
        false
    }

    /// Returns the reason why evaluating `expression` could change what the stage computes, if it could.
    pub(crate) fn find_side_effect(&self, expression: &TokenList) -> Option<String> {
        if let Some(&index) = self.list_writes(expression, expression.get_indices()).first() {
            return Some(format!("it would change `{}`", expression.get_text(index)));
        }
        let find_call = |names: &FxHashSet<&str>| {
            let mut calls = expression.iter_names(expression.get_indices());
            calls
                .find(|&(index, name)| expression.get_text(index + 1) == "(" && names.contains(name))
                .map(|(_, name)| name)
        };
        if let Some(name) = find_call(&self.list_callers(EMITTING_FUNCTIONS)) {
            return Some(format!("`{name}` would change what the shader emits"));
        }
        self.functions.iter().find_map(|function| {
            let writes = self.list_writes(self.code, function.definition.children[0].tokens.clone());
            let index = writes.into_iter().find(|&index| !self.is_local(function, index))?;
            let name = find_call(&self.list_callers([function.name.as_str()]))?;
            Some(format!("`{name}` would change the global variable `{}`", self.code.get_text(index)))
        })
    }
}
