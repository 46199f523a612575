//! Finds the loops that may not end, and the code that their iteration counts depend on.

use super::data_flow::DataFlow;
use super::items::{Function, Item, list_initializers};
use super::lexer::parse_integer_literal;
use super::statements::{Statement, StatementKind};
use super::tokens::TokenList;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

const MAX_SHORT_LOOP_ITERATIONS: i64 = 32;

/// A loop that `main` can reach, and that is not known to be short.
pub(crate) struct Loop {
    /// The token index of its `for` or `while`.
    pub(crate) keyword_index: usize,
    /// The tokens of the expression that it tests. They are empty in `for (;;)`.
    pub(crate) condition: Range<usize>,
    /// Whether its header increments or decrements a counter.
    pub(crate) has_counter: bool,
}

#[derive(Default)]
pub(crate) struct LoopAnalysis {
    pub(crate) loops: Vec<Loop>,
    /// The tokens of those loops' headers, and of each statement and constant that a header's variables depend on, in order.
    pub(crate) dependencies: Vec<Range<usize>>,
}

/// Returns true for `for (int i = 0; i < N; i++)` with a small literal `N`, if its body does not write `i`.
fn is_short_loop(code: &TokenList, flow: &DataFlow, statement: &Statement) -> bool {
    let header = Vec::from_iter(code.iter_texts(statement.header.clone()));
    let ["for", "(", "int", counter, "=", "0", ";", tested, "<" | "<=", bound, ";", first, second, ")"] = header[..]
    else {
        return false;
    };
    tested == counter
        && ([first, second] == [counter, "++"] || [first, second] == ["++", counter])
        && parse_integer_literal(bound).is_some_and(|bound| bound <= MAX_SHORT_LOOP_ITERATIONS)
        && flow
            .list_writes(code, statement.children[0].tokens.clone())
            .iter()
            .all(|&index| code.get_text(index) != counter)
}

fn parse_loop(code: &TokenList, statement: &Statement) -> Option<Loop> {
    let keyword_index = statement.header.start;
    let (mut condition, step) = match &code.split_brackets(keyword_index + 1, ";")[..] {
        [condition] => (condition.clone(), 0..0),
        [_, condition, step] => (condition.clone(), step.clone()),
        _ => return None,
    };
    // A condition may declare a variable, as in `while (bool is_open = ...)`.
    if code.get_text(condition.start) == "bool" && code.get_text(condition.start + 2) == "=" {
        condition.start += 3;
    }
    Some(Loop { keyword_index, condition, has_counter: code.iter_texts(step).any(|text| matches!(text, "++" | "--")) })
}

/// A variable, with the function that declares it, or a function's result. Functions are identified by their first token.
type ValueKey<'a> = (Option<usize>, &'a str);

/// Tokens that give a value, and the headers of the branches and loops around them.
#[derive(Clone)]
struct Assignment<'a> {
    function: Option<&'a Function>,
    ranges: Vec<Range<usize>>,
}

/// For each value, the code that may set it.
struct AssignmentIndex<'a> {
    code: &'a TokenList,
    flow: &'a DataFlow<'a>,
    assignments: FxHashMap<ValueKey<'a>, Vec<Assignment<'a>>>,
}

impl<'a> AssignmentIndex<'a> {
    /// Returns the keys of the value that the token `index` names. A parameter also stands for its function's arguments.
    fn list_keys(&self, function: Option<&'a Function>, index: usize) -> Vec<ValueKey<'a>> {
        let name = self.code.get_text(index);
        let Some(function) = function.filter(|function| self.flow.is_local(function, index)) else {
            return vec![(None, name)];
        };
        let mut keys = vec![(Some(function.definition.tokens.start), name)];
        if self.code.iter_texts(function.definition.header.clone()).any(|text| text == name) {
            keys.push((Some(usize::MAX), &function.name));
        }
        keys
    }

    fn add_statement(&mut self, function: &'a Function, statement: &'a Statement, ranges: &mut Vec<Range<usize>>) {
        let code = self.code;
        ranges.push(statement.header.clone());
        let mut keys = Vec::new();
        for index in self.flow.list_writes(code, statement.header.clone()) {
            keys.push(self.list_keys(Some(function), index)[0]);
        }
        let calls = code.iter_names(statement.header.clone()).filter(|&(index, _)| code.get_text(index + 1) == "(");
        keys.extend(calls.map(|(_, name)| (Some(usize::MAX), name)));
        let has_outputs =
            code.iter_texts(function.definition.header.clone()).any(|text| matches!(text, "out" | "inout"));
        if has_outputs || code.get_text(statement.header.start) == "return" {
            keys.push((None, &function.name));
        }
        for key in keys {
            self.assignments
                .entry(key)
                .or_default()
                .push(Assignment { function: Some(function), ranges: ranges.clone() });
        }
        for child in &statement.children {
            self.add_statement(function, child, ranges);
        }
        ranges.pop();
    }

    fn add_item(&mut self, item: &'a Item) {
        match &item.function {
            Some(function) => self.add_statement(function, &function.definition.children[0], &mut Vec::new()),
            None => {
                for initializer in list_initializers(self.code, item.tokens.clone()) {
                    let ranges = Vec::from_iter(std::iter::once(initializer.name_index..initializer.value.end));
                    let key = (None, self.code.get_text(initializer.name_index));
                    self.assignments.entry(key).or_default().push(Assignment { function: None, ranges });
                }
            }
        }
    }

    /// Returns the ranges of `pending`, and those of every assignment that they depend on.
    fn collect_dependencies(mut self, mut pending: Vec<Assignment<'a>>) -> Vec<Range<usize>> {
        let mut ranges = FxHashSet::default();
        while let Some(assignment) = pending.pop() {
            for range in assignment.ranges.into_iter().filter(|range| !range.is_empty() && ranges.insert(range.clone()))
            {
                for (index, _) in self.code.iter_names(range) {
                    for key in self.list_keys(assignment.function, index) {
                        pending.extend(self.assignments.remove(&key).unwrap_or_default());
                    }
                }
            }
        }
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_by_key(|range| range.start);
        ranges
    }
}

pub(crate) fn analyze_loops(code: &TokenList, items: &[Item]) -> LoopAnalysis {
    let flow = DataFlow::new(code, items);
    let reachable_items = items.iter().filter(|item| item.is_reachable);
    let mut loops = Vec::new();
    let mut headers = Vec::new();
    for function in reachable_items.clone().filter_map(|item| item.function.as_ref()) {
        for statement in function.definition.list_descendants() {
            if statement.kind == StatementKind::Loop && !is_short_loop(code, &flow, statement) {
                loops.extend(parse_loop(code, statement));
                headers.push(Assignment { function: Some(function), ranges: Vec::from([statement.header.clone()]) });
            }
        }
    }
    if loops.is_empty() {
        return LoopAnalysis::default();
    }
    let mut index = AssignmentIndex { code, flow: &flow, assignments: FxHashMap::default() };
    reachable_items.for_each(|item| index.add_item(item));
    LoopAnalysis { loops, dependencies: index.collect_dependencies(headers) }
}
