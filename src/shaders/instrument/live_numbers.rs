//! Replaces a stage's floating-point literals with elements of a uniform array, so that editing one needs no compilation.
//!
//! A `const` of a floating-point type becomes a variable that is set at the start of `main`. A literal stays as it is
//! where GLSL requires a constant expression, and where the iteration count of a loop may depend on it.

use super::rewriter::Rewriter;
use crate::gl::{ScalarType, Stage, ValueShape};
use crate::shaders::source::parsed::ParsedSource;
use crate::shaders::syntax::declarations::Storage;
use crate::shaders::syntax::items::list_initializers;
use crate::shaders::syntax::lexer::parse_float_literal;
use crate::shaders::syntax::statements::StatementKind;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// GL 3.3 guarantees this many uniform components in each stage.
const MAX_UNIFORM_COMPONENTS: usize = 1024;

/// The uniform that holds one stage's literals.
#[derive(Clone)]
pub(crate) struct LiveUniform {
    pub(crate) name: String,
    pub(crate) values: Vec<f64>,
}

/// A declaration whose initialisers must be constant expressions: a global one, or a local `const`.
struct ConstantDeclaration {
    tokens: Range<usize>,
    is_global: bool,
}

impl ConstantDeclaration {
    fn is_floating_point(&self, source: &ParsedSource) -> bool {
        let mut texts = source.code.iter_texts(self.tokens.clone());
        let type_name = texts.find(|text| !matches!(*text, "const" | "highp" | "mediump" | "lowp")).unwrap_or_default();
        ValueShape::from_type_name(type_name).is_some_and(|shape| shape.scalar == ScalarType::Float)
    }

    /// Returns true if it can be declared without its initialisers, which an array of implicit size cannot.
    fn can_become_variable(&self, source: &ParsedSource) -> bool {
        let equals_index = source.code.find_outside_brackets(self.tokens.clone(), &["="]);
        let has_implicit_size = (self.tokens.start..equals_index)
            .any(|index| source.code.get_text(index) == "]" && source.code.get_previous_text(index) == "[");
        self.is_floating_point(source) && !(self.is_global && has_implicit_size)
    }
}

fn list_constant_declarations(source: &ParsedSource) -> Vec<ConstantDeclaration> {
    let mut declarations = Vec::new();
    for item in &source.items {
        let Some(function) = &item.function else {
            declarations.push(ConstantDeclaration { tokens: item.tokens.clone(), is_global: true });
            continue;
        };
        for statement in function.definition.list_descendants() {
            if statement.kind == StatementKind::Simple
                && matches!(source.code.get_text(statement.tokens.start), "const" | "case")
            {
                declarations.push(ConstantDeclaration { tokens: statement.tokens.clone(), is_global: false });
            }
        }
    }
    declarations
}

/// Returns the declarations that may become variables, and for each token whether it must stay constant.
fn split_constants(source: &ParsedSource) -> (Vec<ConstantDeclaration>, Vec<bool>) {
    let code = &source.code;
    let mut is_fixed = vec![false; code.tokens.len()];
    for item in source.items.iter().filter(|item| !item.is_reachable) {
        is_fixed[item.tokens.clone()].fill(true);
    }
    for tokens in &source.get_loop_analysis().dependencies {
        is_fixed[tokens.clone()].fill(true);
    }
    // A constant can use only earlier ones, so one pass from the end finds all that a fixed one needs.
    let mut fixed_names = FxHashSet::default();
    let mut variables = Vec::new();
    for declaration in list_constant_declarations(source).into_iter().rev() {
        let tokens = declaration.tokens.clone();
        let initializers = list_initializers(code, tokens.clone());
        let is_needed =
            initializers.iter().any(|initializer| fixed_names.contains(code.get_text(initializer.name_index)));
        if is_needed || !declaration.can_become_variable(source) {
            fixed_names.extend(code.iter_names(tokens.clone()).map(|(_, name)| name));
            is_fixed[tokens].fill(true);
        } else {
            variables.push(declaration);
        }
    }
    variables.reverse();
    (variables, is_fixed)
}

/// Returns `None`, and changes nothing, if the stage has no such literal or no room for more uniforms.
pub(crate) fn make_numbers_live(rewriter: &mut Rewriter, stage: Stage) -> Option<LiveUniform> {
    let source = rewriter.source;
    let code = &source.code;
    let (variables, is_fixed) = split_constants(source);
    let literals = code.get_indices().filter(|&index| !is_fixed[index]);
    let literals =
        Vec::from_iter(literals.filter_map(|index| Some((index, parse_float_literal(code.get_text(index))?))));
    // A driver may give each scalar a vector of its own.
    let uniforms =
        source.get_declarations().iter().filter(|uniform| uniform.storage == Storage::Uniform && uniform.is_referenced);
    let component_count: usize = uniforms.map(|uniform| uniform.component_count.next_multiple_of(4)).sum();
    if literals.is_empty() || component_count + literals.len().next_multiple_of(4) > MAX_UNIFORM_COMPONENTS {
        return None;
    }

    let name = format!("sward_{stage:?}_numbers").to_lowercase();
    let format_token = |index: usize| match literals.binary_search_by_key(&index, |&(index, _)| index) {
        Ok(position) => format!("{name}[{}].{}", position / 4, ['x', 'y', 'z', 'w'][position % 4]),
        Err(_) => code.get_text(index).to_owned(),
    };
    let mut moved_indices = FxHashSet::default();
    for declaration in variables {
        if code.get_text(declaration.tokens.start) == "const" {
            rewriter.replace_token(declaration.tokens.start, "");
        }
        let is_reachable =
            source.items[source.items.partition_point(|item| item.tokens.end <= declaration.tokens.start)].is_reachable;
        let initializers = if declaration.is_global { list_initializers(code, declaration.tokens) } else { Vec::new() };
        for initializer in initializers.into_iter().filter(|initializer| !initializer.value.is_empty()) {
            rewriter.replace_tokens(initializer.value.start - 1..initializer.value.end, "");
            moved_indices.extend(initializer.value.clone());
            if is_reachable {
                let value = Vec::from_iter(initializer.value.map(format_token)).join(" ");
                rewriter.run_before_main(&format!("{} = {value};", code.get_text(initializer.name_index)));
            }
        }
    }
    for &(index, _) in literals.iter().filter(|(index, _)| !moved_indices.contains(index)) {
        rewriter.replace_token(index, format_token(index));
    }
    rewriter.add_prologue(&format!("uniform vec4 {name}[{}];", literals.len().div_ceil(4)));
    let mut values = Vec::from_iter(literals.iter().map(|&(_, value)| f64::from(value)));
    values.resize(values.len().next_multiple_of(4), 0.0);
    Some(LiveUniform { name, values })
}
