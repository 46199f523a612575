//! Parses the statements of a function, and finds the point among them at which a line's values can be read.

use super::tokens::TokenList;
use std::ops::Range;

/// The parser recurses once for each level.
const MAX_NESTING_DEPTH: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StatementKind {
    /// A declaration, an expression or a label.
    Simple,
    /// `return`, `break`, `continue` or `discard`.
    Jump,
    Block,
    /// `if` or `switch`.
    Branch,
    /// `for`, `while` or `do`.
    Loop,
    Function,
}

pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    pub(crate) tokens: Range<usize>,
    /// The tokens that belong to it and to no child: all of a simple statement, or the parentheses of a branch or a loop.
    pub(crate) header: Range<usize>,
    pub(crate) children: Vec<Self>,
    /// Whether it is the body of an `if` or a loop, so that code beside it needs braces.
    pub(crate) is_body: bool,
}

/// A point at which a statement can be added.
pub(crate) enum InsertionPoint<'a> {
    Before(&'a Statement),
    After(&'a Statement),
    /// Within a block, before the token with this index.
    AtToken(usize),
}

struct Parser<'a> {
    code: &'a TokenList,
    /// The index of the next token.
    index: usize,
}

impl Parser<'_> {
    fn peek_text(&self) -> &str {
        self.code.get_text(self.index)
    }

    fn consume_token(&mut self) {
        self.index = self.code.tokens.len().min(self.index + 1);
    }

    /// Consumes tokens through `terminator`, but not a `}` that closes an outer block. Returns their indices.
    fn consume_through(&mut self, terminator: &str) -> Range<usize> {
        let start = self.index;
        self.index = self.code.find_outside_brackets(start..self.code.tokens.len(), &[terminator]);
        if self.peek_text() != "}" {
            self.consume_token();
        }
        start..self.index
    }

    /// Consumes a keyword and the parentheses after it, and returns their indices.
    fn consume_header(&mut self) -> Range<usize> {
        let start = self.index;
        self.index = self.code.find_closing_bracket(start + 1);
        self.consume_token();
        start..self.index
    }

    fn parse_statement(&mut self, is_body: bool, depth: usize) -> Statement {
        let start = self.index;
        let mut children = Vec::new();
        let keyword = if depth < MAX_NESTING_DEPTH { self.code.get_text(start) } else { "" };
        let (kind, header) = match keyword {
            "{" => {
                self.consume_token();
                while !matches!(self.peek_text(), "}" | "") {
                    children.push(self.parse_statement(false, depth + 1));
                }
                self.consume_token();
                (StatementKind::Block, start..start)
            }
            "if" | "switch" | "for" | "while" => {
                let header = self.consume_header();
                children.push(self.parse_statement(true, depth + 1));
                if keyword == "if" && self.peek_text() == "else" {
                    self.consume_token();
                    children.push(self.parse_statement(true, depth + 1));
                }
                (if matches!(keyword, "if" | "switch") { StatementKind::Branch } else { StatementKind::Loop }, header)
            }
            "do" => {
                self.consume_token();
                children.push(self.parse_statement(true, depth + 1));
                (StatementKind::Loop, self.consume_through(";"))
            }
            "return" | "break" | "continue" | "discard" => (StatementKind::Jump, self.consume_through(";")),
            "case" | "default" => (StatementKind::Simple, self.consume_through(":")),
            _ => (StatementKind::Simple, self.consume_through(";")),
        };
        Statement { kind, tokens: start..self.index, header, children, is_body }
    }
}

/// Parses the definition whose first token is at `start`, and whose body opens at `brace_index`.
pub(super) fn parse_function(code: &TokenList, start: usize, brace_index: usize) -> Statement {
    let body = Parser { code, index: brace_index }.parse_statement(true, 0);
    let tokens = start..body.tokens.end;
    Statement {
        kind: StatementKind::Function,
        tokens,
        header: start..brace_index,
        children: vec![body],
        is_body: false,
    }
}

impl Statement {
    /// Returns it and every statement within it, each before its children.
    pub(crate) fn list_descendants(&self) -> Vec<&Self> {
        let mut descendants = Vec::new();
        let mut pending = vec![self];
        while let Some(statement) = pending.pop() {
            descendants.push(statement);
            pending.extend(statement.children.iter().rev());
        }
        descendants
    }

    /// `line` is the indices of a line's tokens. An empty line overlaps the statements that surround it.
    pub(crate) fn overlaps_line(&self, line: &Range<usize>) -> bool {
        self.tokens.start < line.end && line.start < self.tokens.end
    }

    fn find_start(&self) -> InsertionPoint<'_> {
        match self.kind {
            StatementKind::Block => InsertionPoint::AtToken(self.tokens.start + 1),
            _ => InsertionPoint::Before(self),
        }
    }

    /// Returns a point that runs each time that `line` does: after a simple statement, before a jump or a branch,
    /// and in each iteration of a loop. This statement must overlap `line`.
    pub(crate) fn find_insertion_point(&self, code: &TokenList, line: &Range<usize>) -> InsertionPoint<'_> {
        let starts_on_line = line.contains(&self.tokens.start);
        let overlapping = self.children.iter().rfind(|child| child.overlaps_line(line));
        let following = self.children.iter().find(|child| child.tokens.start >= line.end);
        // No statement may precede the first label of a `switch`.
        let precedes_labels = code.get_text(self.tokens.start) == "switch" && line.end <= self.header.end + 1;
        match (self.kind, overlapping, following) {
            (StatementKind::Simple, ..) => InsertionPoint::After(self),
            (StatementKind::Jump, ..) => InsertionPoint::Before(self),
            (StatementKind::Branch, ..) if starts_on_line || precedes_labels => {
                let has_jump = self.list_descendants().iter().any(|statement| statement.kind == StatementKind::Jump);
                if self.tokens.end <= line.end && !has_jump {
                    InsertionPoint::After(self)
                } else {
                    InsertionPoint::Before(self)
                }
            }
            (_, Some(child), _) => child.find_insertion_point(code, line),
            (StatementKind::Block, ..) if starts_on_line => self.find_start(),
            (StatementKind::Block, _, Some(child)) => InsertionPoint::Before(child),
            (StatementKind::Block, ..) => InsertionPoint::AtToken(self.tokens.end - 1),
            (_, _, Some(child)) => child.find_start(),
            _ => InsertionPoint::After(self),
        }
    }
}
