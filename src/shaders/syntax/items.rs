//! Splits a shader into its top-level declarations and functions, and finds those that `main` needs.

use super::statements::{Statement, parse_function};
use super::tokens::TokenList;
use rustc_hash::FxHashMap;
use std::ops::Range;

pub(crate) struct Function {
    pub(crate) name: String,
    /// The tokens of each parameter.
    pub(crate) parameters: Vec<Range<usize>>,
    /// The whole definition, whose only child is the body.
    pub(crate) definition: Statement,
}

/// One top-level declaration or function definition.
pub(crate) struct Item {
    pub(crate) tokens: Range<usize>,
    pub(crate) function: Option<Function>,
    /// False for a function or a constant that nothing on the way from `main` names.
    pub(crate) is_reachable: bool,
}

/// A variable that a declaration gives a value, as in `name = value`.
pub(crate) struct Initializer {
    pub(crate) name_index: usize,
    /// Empty if it has none.
    pub(crate) value: Range<usize>,
}

/// Returns the variables of the declaration `tokens`, which is of the form `QUALIFIERS TYPE a = 1, b[2] = ...;`.
pub(crate) fn list_initializers(code: &TokenList, tokens: Range<usize>) -> Vec<Initializer> {
    let mut initializers = Vec::new();
    let mut start = tokens.start;
    while start < tokens.end {
        let end = code.find_outside_brackets(start..tokens.end, &[",", ";"]);
        let equals = code.find_outside_brackets(start..end, &["="]);
        let is_name =
            |&index: &usize| code.is_identifier(index) && code.find_outside_brackets(index..equals, &[]) == equals;
        let name_index = (start..equals).rfind(is_name);
        initializers.extend(name_index.map(|name_index| Initializer { name_index, value: (equals + 1).min(end)..end }));
        start = end + 1;
    }
    initializers
}

fn parse_item(code: &TokenList, start: usize) -> Item {
    let token_count = code.tokens.len();
    let first_stop = code.find_outside_brackets(start..token_count, &[";", "{", "="]);
    if code.get_text(first_stop) == "{" && code.get_previous_text(first_stop) == ")" {
        let parenthesis = code.find_outside_brackets(start..first_stop, &["("]);
        let definition = parse_function(code, start, first_stop);
        let name = code.get_previous_text(parenthesis).into();
        return Item {
            tokens: definition.tokens.clone(),
            function: Some(Function { name, parameters: code.split_brackets(parenthesis, ","), definition }),
            is_reachable: false,
        };
    }
    let end = code.find_outside_brackets(first_stop..token_count, &[";"]);
    Item { tokens: start..token_count.min(end + 1), function: None, is_reachable: false }
}

impl Item {
    /// Returns the names that it defines, if the program is the same without it unless one of those is used.
    fn list_optional_names<'a>(&'a self, code: &'a TokenList) -> Option<Vec<&'a str>> {
        match &self.function {
            Some(function) if function.name == "main" => None,
            Some(function) => Some(vec![&function.name]),
            None if code.get_text(self.tokens.start) == "const" && code.get_text(self.tokens.start + 1) != "struct" => {
                let initializers = list_initializers(code, self.tokens.clone());
                Some(initializers.iter().map(|initializer| code.get_text(initializer.name_index)).collect())
            }
            None => None,
        }
    }
}

pub(crate) fn parse_items(code: &TokenList) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    while let start = items.last().map_or(0, |item| item.tokens.end)
        && start < code.tokens.len()
    {
        items.push(parse_item(code, start));
    }

    let mut pending_indices = Vec::new();
    let mut indices_by_name = FxHashMap::<_, Vec<_>>::default();
    for (index, item) in items.iter().enumerate() {
        match item.list_optional_names(code) {
            Some(names) => names.into_iter().for_each(|name| indices_by_name.entry(name).or_default().push(index)),
            None => pending_indices.push(index),
        }
    }
    let mut reachable_flags = vec![false; items.len()];
    while let Some(index) = pending_indices.pop() {
        if !std::mem::replace(&mut reachable_flags[index], true) {
            for (_, name) in code.iter_names(items[index].tokens.clone()) {
                pending_indices.extend(indices_by_name.remove(name).unwrap_or_default());
            }
        }
    }
    for (item, is_reachable) in items.iter_mut().zip(reachable_flags) {
        item.is_reachable = is_reachable;
    }
    items
}
