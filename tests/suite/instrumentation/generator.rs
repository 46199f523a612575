//! Makes random geometry shaders, and interprets them to know the values that they compute.

use proptest::prelude::*;
use std::collections::BTreeMap;

const HEADER: &str = "#version 330 core
layout(points) in;
layout(points, max_vertices = 64) out;
#define POSITION(x) vec4(0.5 * float(x), 0, 0, 1)
#define EMIT_BLOCK(x) { gl_Position = POSITION(x); EmitVertex(); }
#define EMIT_PAIR(x) gl_Position = POSITION(x); EmitVertex()
#define JOIN(a, b) a##b
#define FOR(i, n) for (int i = 0; i < n; i++)
#define LEVEL 2";
const MODULUS: i32 = 997;

#[derive(Clone, Copy, Debug)]
pub enum LoopForm {
    For,
    Macro,
    While,
    DoWhile,
}

/// Each statement reads or writes one variable, `sum`.
#[derive(Clone, Debug)]
pub enum Statement {
    /// `sum = (3 * sum + addend) % MODULUS`, in one of several spellings.
    Assign {
        addend: i32,
        spelling: u8,
    },
    Emit {
        spelling: u8,
    },
    /// Returns from the function if `sum` is a multiple of `divisor`.
    Return {
        divisor: i32,
    },
    /// It has no braces if its body is one plain statement.
    Loop {
        form: LoopForm,
        count: i32,
        body: Vec<Self>,
    },
    /// Runs the first branch if `sum` is even.
    Branch {
        is_switch: bool,
        branches: [Vec<Self>; 2],
    },
    /// `#if` and `#else`, with one statement in each.
    Conditional {
        is_true: bool,
        branches: [Box<Self>; 2],
    },
    Call {
        body: Vec<Self>,
    },
}

pub fn generate_statements() -> impl Strategy<Value = Vec<Statement>> {
    let leaf = prop_oneof![
        6 => (1..99, 0..3u8).prop_map(|(addend, spelling)| Statement::Assign { addend, spelling }),
        4 => (0..3u8).prop_map(|spelling| Statement::Emit { spelling }),
        1 => (3..9).prop_map(|divisor| Statement::Return { divisor }),
    ];
    let statement = leaf.prop_recursive(3, 10, 2, |inner| {
        let body = || prop::collection::vec(inner.clone(), 1..3);
        let forms = vec![LoopForm::For, LoopForm::Macro, LoopForm::While, LoopForm::DoWhile];
        prop_oneof![
            3 => (prop::sample::select(forms), 1..4, body())
                .prop_map(|(form, count, body)| Statement::Loop { form, count, body }),
            2 => (prop::bool::weighted(0.25), [body(), body()])
                .prop_map(|(is_switch, branches)| Statement::Branch { is_switch, branches }),
            2 => (any::<bool>(), [inner.clone(), inner.clone()])
                .prop_map(|(is_true, branches)| Statement::Conditional { is_true, branches: branches.map(Box::new) }),
            1 => body().prop_map(|body| Statement::Call { body }),
        ]
    });
    prop::collection::vec(statement, 1..4)
}

/// Identifies an assignment by its address, which the formatter and the interpreter both see.
type StatementId = *const Statement;

/// A line of the shader, and the assignment on it.
type Line = (String, Option<StatementId>);

#[derive(Default)]
struct Formatter {
    /// Each function precedes its callers.
    function_lines: Vec<Line>,
    name_count: usize,
}

fn create_line(text: impl Into<String>) -> Vec<Line> {
    vec![(text.into(), None)]
}

/// Returns true if `statement` is one GLSL statement that no `else` can attach to.
fn is_plain(statement: &Statement) -> bool {
    match statement {
        Statement::Assign { .. } | Statement::Call { .. } => true,
        Statement::Emit { spelling } => *spelling == 0,
        Statement::Conditional { branches, .. } => branches.iter().all(|branch| is_plain(branch)),
        _ => false,
    }
}

impl Formatter {
    fn format_list(&mut self, statements: &[Statement]) -> Vec<Line> {
        statements.iter().flat_map(|statement| self.format_statement(statement)).collect()
    }

    fn format_body(&mut self, header: &str, body: &[Statement]) -> Vec<Line> {
        match body {
            [statement] if is_plain(statement) => [create_line(header), self.format_list(body)].concat(),
            _ => [create_line(format!("{header} {{")), self.format_list(body), create_line("}")].concat(),
        }
    }

    fn format_statement(&mut self, statement: &Statement) -> Vec<Line> {
        self.name_count += 1;
        let name = format!("name_{}", self.name_count);
        match statement {
            Statement::Assign { addend, spelling } => {
                let target = ["sum", "JOIN(s, um)", "/* { ; */ sum"][usize::from(*spelling)];
                vec![(format!("{target} = (3 * sum + {addend}) % {MODULUS};"), Some(statement))]
            }
            Statement::Emit { spelling } => create_line(
                ["EMIT_BLOCK(sum)", "EMIT_PAIR(sum);", "gl_Position = POSITION(sum); EmitVertex();"]
                    [usize::from(*spelling)],
            ),
            Statement::Return { divisor } => create_line(format!("if (sum % {divisor} == 0) return;")),
            Statement::Loop { form, count, body } => match form {
                LoopForm::For => self.format_body(&format!("for (int {name} = 0; {name} < {count}; {name}++)"), body),
                LoopForm::Macro => self.format_body(&format!("FOR({name}, {count})"), body),
                LoopForm::While => self.format_body(&format!("int {name} = 0; while ({name}++ < {count})"), body),
                LoopForm::DoWhile => {
                    let start = self.format_body(&format!("int {name} = 0; do"), body);
                    [start, create_line(format!("while (++{name} < {count});"))].concat()
                }
            },
            Statement::Branch { is_switch: false, branches: [even, odd] } => {
                [self.format_body("if (sum % 2 == 0)", even), self.format_body("else", odd)].concat()
            }
            Statement::Branch { is_switch: true, branches: [even, odd] } => [
                self.format_body("switch (sum % 2) { case 0:", even),
                self.format_body("break; default:", odd),
                create_line("}"),
            ]
            .concat(),
            Statement::Conditional { is_true, branches: [first, second] } => [
                create_line(if *is_true { "#if defined(LEVEL) && LEVEL > 1" } else { "#ifdef MISSING" }),
                self.format_statement(first),
                create_line("#else"),
                self.format_statement(second),
                create_line("#endif"),
            ]
            .concat(),
            Statement::Call { body } => {
                let lines = self.format_list(body);
                let header = create_line(format!("void {name}(inout int sum) {{"));
                self.function_lines.extend([header, lines, create_line("}")].concat());
                create_line(format!("{name}(sum);"))
            }
        }
    }
}

#[derive(Default)]
struct Interpreter {
    sum: i32,
    emitted_sums: Vec<i32>,
    assigned_sums: BTreeMap<StatementId, Vec<i32>>,
}

impl Interpreter {
    /// Returns `None` if the function has returned.
    fn run_list(&mut self, statements: &[Statement]) -> Option<()> {
        statements.iter().try_for_each(|statement| self.run_statement(statement))
    }

    fn run_statement(&mut self, statement: &Statement) -> Option<()> {
        match statement {
            Statement::Assign { addend, .. } => {
                self.sum = (3 * self.sum + addend) % MODULUS;
                self.assigned_sums.entry(statement).or_default().push(self.sum);
            }
            Statement::Emit { .. } => self.emitted_sums.push(self.sum),
            Statement::Return { divisor } => (self.sum % divisor != 0).then_some(())?,
            Statement::Loop { count, body, .. } => (0..*count).try_for_each(|_| self.run_list(body))?,
            Statement::Branch { branches, .. } => self.run_list(&branches[self.sum as usize % 2])?,
            Statement::Conditional { is_true, branches } => self.run_statement(&branches[usize::from(!is_true)])?,
            Statement::Call { body } => _ = self.run_list(body),
        }
        Some(())
    }
}

/// A shader, with what it must compute.
pub struct GeneratedShader {
    pub text: String,
    /// The x of each vertex. The first is 0, so that a click in the middle of the image picks the shader.
    pub vertex_xs: Vec<f32>,
    /// The 1-based line of each assignment, with each value that it assigns.
    pub assignments: Vec<(usize, Vec<i32>)>,
}

impl GeneratedShader {
    pub fn new(statements: &[Statement]) -> Self {
        let mut formatter = Formatter::default();
        let body = formatter.format_list(statements);
        let main_header = create_line("void main() { EMIT_BLOCK(0) int sum = 1;");
        let header = HEADER.lines().flat_map(create_line).collect();
        let lines = [header, formatter.function_lines, main_header, body, create_line("}")].concat();

        let mut interpreter = Interpreter { sum: 1, emitted_sums: vec![0], ..Default::default() };
        interpreter.run_list(statements);
        let describe_assignment = |(index, (_, id)): (usize, &Line)| {
            Some((index + 1, interpreter.assigned_sums.get(&(*id)?).cloned().unwrap_or_default()))
        };
        Self {
            text: lines.iter().map(|(text, _)| format!("{text}\n")).collect(),
            vertex_xs: interpreter.emitted_sums.iter().map(|&sum| 0.5 * sum as f32).collect(),
            assignments: lines.iter().enumerate().filter_map(describe_assignment).collect(),
        }
    }
}
