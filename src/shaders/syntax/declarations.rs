//! Parses a shader's global variables and their sizes. GL 3.3 cannot reflect the outputs of a stage.

use super::items::Item;
use super::lexer::parse_integer_literal;
use super::tokens::TokenList;
use crate::gl::ValueShape;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// These count as outputs of a stage that mentions them.
const OPTIONAL_BUILT_IN_OUTPUTS: [&str; 3] = ["gl_PointSize", "gl_PrimitiveID", "gl_Layer"];
/// The parser recurses once for each level of brackets.
const MAX_NESTING_DEPTH: usize = 256;
/// Sizes saturate at this, which exceeds every limit, so that their sums and products cannot overflow.
const MAX_COMPONENT_COUNT: usize = 1 << 15;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Storage {
    In,
    Out,
    Uniform,
    #[default]
    Other,
}

/// A global variable, or an interface block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Declaration {
    pub(crate) storage: Storage,
    pub(crate) name: String,
    /// The index of its name among the tokens.
    pub(crate) token_index: usize,
    /// The total number of scalars. A sampler counts as one.
    pub(crate) component_count: usize,
    pub(crate) is_sampler: bool,
    pub(crate) has_initializer: bool,
    pub(crate) has_layout: bool,
    /// Whether its name occurs again. An interface block always counts as referenced.
    pub(crate) is_referenced: bool,
    /// The name of its type, struct or block. Empty for a built-in output.
    pub(crate) type_name: String,
    /// 0 if it is unsized, as the inputs of a geometry shader are.
    pub(crate) array_length: Option<usize>,
    /// Its interpolation qualifiers and `invariant`, each followed by a space.
    pub(crate) interpolation: String,
    /// The value of `layout(location = ...)`.
    pub(crate) location: Option<usize>,
    /// Those of a block or of a struct definition. Without an instance name, `name` equals `type_name`.
    pub(crate) members: Vec<Declaration>,
}

impl Declaration {
    /// Returns the name by which stages match it.
    pub(crate) fn get_interface_name(&self) -> &str {
        if self.members.is_empty() { &self.name } else { &self.type_name }
    }

    /// Returns true if GL's reflection may begin one of its names with `identifier`.
    pub(crate) fn declares_name(&self, identifier: &str) -> bool {
        self.name == identifier
            || self.get_interface_name() == identifier
            || self.name == self.type_name && self.members.iter().any(|member| member.name == identifier)
    }

    /// Returns the name that GL gives one of [`Self::list_variables`].
    pub(crate) fn get_reflected_name(&self, variable: &Self) -> String {
        if self.members.is_empty() || self.name == self.type_name {
            variable.name.clone()
        } else {
            format!("{}.{}", self.type_name, variable.name)
        }
    }

    pub(crate) fn is_struct_definition(&self) -> bool {
        self.storage == Storage::Other && self.name == self.type_name && !self.members.is_empty()
    }

    /// Returns the members of a block, or else the variable itself.
    pub(crate) fn list_variables(&self) -> &[Self] {
        if self.members.is_empty() { std::slice::from_ref(self) } else { &self.members }
    }

    /// Returns the GLSL expression for one of [`Self::list_variables`]. `subscript` follows the declared name.
    pub(crate) fn format_access(&self, variable: &Self, subscript: &str) -> String {
        if self.members.is_empty() || self.name == self.type_name {
            format!("{}{subscript}", variable.name)
        } else {
            format!("{}{subscript}.{}", self.name, variable.name)
        }
    }
}

/// One qualifier of `layout(...) in;` or `layout(...) out;`.
pub(crate) struct LayoutQualifier {
    pub(crate) name_index: usize,
    /// The tokens after `=`, if it has any, and their value if that is known.
    pub(crate) value_tokens: Range<usize>,
    pub(crate) value: Option<usize>,
}

/// What a stage declares outside its functions.
#[derive(Default)]
pub(crate) struct Interface {
    pub(crate) declarations: Vec<Declaration>,
    pub(crate) layout_qualifiers: Vec<LayoutQualifier>,
}

impl Interface {
    pub(crate) fn find_layout(&self, code: &TokenList, name: &str) -> Option<&LayoutQualifier> {
        self.layout_qualifiers.iter().find(|qualifier| code.get_text(qualifier.name_index) == name)
    }
}

pub(crate) fn parse_interface(code: &TokenList, items: &[Item]) -> Interface {
    let mut parser = Parser {
        code,
        tokens: 0..0,
        depth: 0,
        struct_sizes: FxHashMap::default(),
        constants: FxHashMap::default(),
        layout_qualifiers: Vec::new(),
    };
    let mut declarations = Vec::new();
    for item in items.iter().filter(|item| item.function.is_none()) {
        parser.tokens = item.tokens.clone();
        parser.parse_statement(&mut declarations);
    }
    let occurrences = count_global_occurrences(code);
    for declaration in &mut declarations {
        declaration.is_referenced =
            !declaration.members.is_empty() || occurrences.get(declaration.name.as_str()) > Some(&1);
        for member in &mut declaration.members {
            member.is_referenced = occurrences.get(member.name.as_str()) > Some(&1);
        }
    }
    for name in OPTIONAL_BUILT_IN_OUTPUTS.into_iter().filter(|name| occurrences.contains_key(name)) {
        declarations.push(Declaration {
            storage: Storage::Out,
            name: name.into(),
            component_count: 1,
            ..Declaration::default()
        });
    }
    Interface { declarations, layout_qualifiers: parser.layout_qualifiers }
}

/// Counts each identifier, except where a local variable of that name hides the global one.
fn count_global_occurrences(code: &TokenList) -> FxHashMap<&str, usize> {
    let mut occurrences = FxHashMap::default();
    let mut scopes: Vec<Vec<&str>> = Vec::new();
    let mut local_counts = FxHashMap::<&str, usize>::default();
    for index in code.get_indices() {
        let type_name = code.get_previous_text(index);
        match (code.get_text(index), scopes.last_mut()) {
            ("{", _) => scopes.push(Vec::new()),
            ("}", _) => scopes.pop().into_iter().flatten().for_each(|name| *local_counts.entry(name).or_insert(1) -= 1),
            _ if !code.is_identifier(index) => {}
            (name, Some(locals))
                if code.get_text(index + 1) == "=" && (type_name.contains("vec") || type_name == "float") =>
            {
                locals.push(name);
                *local_counts.entry(name).or_insert(0) += 1;
            }
            (name, _) => *occurrences.entry(name).or_insert(0) += usize::from(local_counts.get(name) <= Some(&0)),
        }
    }
    occurrences
}

struct Parser<'a> {
    code: &'a TokenList,
    /// The rest of the current item.
    tokens: Range<usize>,
    /// The number of open brackets.
    depth: usize,
    struct_sizes: FxHashMap<&'a str, usize>,
    constants: FxHashMap<&'a str, usize>,
    layout_qualifiers: Vec<LayoutQualifier>,
}

impl<'a> Parser<'a> {
    fn peek_text(&self) -> &'a str {
        if self.tokens.is_empty() { "" } else { self.code.get_text(self.tokens.start) }
    }

    fn consume_text(&mut self, text: &str) -> bool {
        self.peek_text() == text && self.tokens.next().is_some()
    }

    /// Stops before the first of `terminators` that is not inside brackets, or before a bracket that closes an outer one.
    fn skip_until(&mut self, terminators: &[&str]) {
        self.tokens.start = self.code.find_outside_brackets(self.tokens.clone(), terminators);
    }

    /// Parses declarations through a closing brace.
    fn parse_members(&mut self) -> Vec<Declaration> {
        let mut members = Vec::new();
        self.depth += 1;
        while self.depth < MAX_NESTING_DEPTH && !self.tokens.is_empty() && !self.consume_text("}") {
            self.parse_statement(&mut members);
        }
        self.depth -= 1;
        members
    }

    /// Parses the parentheses after `layout`. Returns the value of `location`.
    fn parse_layout(&mut self, layout_index: usize) -> Option<usize> {
        let mut qualifiers = Vec::new();
        for part in self.code.split_brackets(layout_index + 1, ",") {
            let value_tokens = part.end.min(part.start + 2)..part.end;
            let value = self.evaluate_constant(value_tokens.clone());
            qualifiers.push(LayoutQualifier { name_index: part.start, value_tokens, value });
        }
        self.tokens.start = self.tokens.end.min(self.code.find_closing_bracket(layout_index + 1) + 1);
        let location = qualifiers.iter().find(|qualifier| self.code.get_text(qualifier.name_index) == "location");
        let location = location.and_then(|qualifier| qualifier.value);
        if self.code.get_text(self.tokens.start + 1) == ";" || self.peek_text() == "layout" {
            self.layout_qualifiers.extend(qualifiers);
        }
        location
    }

    /// Parses the braces of a struct or a block, whose name is `template.type_name`. Returns its size.
    fn parse_aggregate(
        &mut self,
        template: &mut Declaration,
        is_struct: bool,
        declarations: &mut Vec<Declaration>,
    ) -> usize {
        let name = self.code.get_text(template.token_index);
        let members = self.parse_members();
        let size = members.iter().map(|member| member.component_count).sum::<usize>().min(MAX_COMPONENT_COUNT);
        self.struct_sizes.insert(name, size);
        if is_struct {
            // Its variables have only its name as their type, as if they were declared later.
            declarations.push(Declaration { name: name.into(), storage: Storage::Other, members, ..template.clone() });
            return size;
        }
        template.members = members;
        if self.peek_text() == ";" && name != "gl_PerVertex" {
            declarations.push(Declaration { name: name.into(), component_count: size, ..template.clone() });
        }
        size
    }

    /// Parses qualifiers and a type into `template`. Returns the type's size, or `None` if the statement has no type.
    fn parse_type(&mut self, template: &mut Declaration, declarations: &mut Vec<Declaration>) -> Option<usize> {
        let mut is_struct = false;
        while let Some(index) = self.tokens.next() {
            let text = self.code.get_text(index);
            match text {
                ";" => break,
                "{" => return Some(self.parse_aggregate(template, is_struct, declarations)),
                "layout" => {
                    template.has_layout = true;
                    template.location = template.location.or(self.parse_layout(index));
                }
                "in" | "attribute" => template.storage = Storage::In,
                "out" => template.storage = Storage::Out,
                "uniform" => template.storage = Storage::Uniform,
                "struct" => is_struct = true,
                "flat" | "smooth" | "noperspective" | "centroid" | "invariant" => {
                    template.interpolation += &format!("{text} ")
                }
                _ => {
                    template.token_index = index;
                    template.is_sampler = text.contains("sampler");
                    template.type_name = text.into();
                    // A block may have the same name in the input and in the output.
                    if let Some(size) = self.get_type_size(text).filter(|_| self.peek_text() != "{") {
                        template.array_length = self.parse_array_suffix();
                        return Some(size);
                    }
                }
            }
        }
        None
    }

    /// Parses qualifiers, a type, and the declarators that follow it.
    fn parse_statement(&mut self, declarations: &mut Vec<Declaration>) {
        let mut template = Declaration::default();
        let Some(size) = self.parse_type(&mut template, declarations) else { return };
        while let Some(token_index) = self.tokens.next().filter(|&index| self.code.get_text(index) != ";") {
            if !self.code.is_identifier(token_index) {
                continue;
            }
            // A function's prototype.
            if self.peek_text() == "(" {
                return self.skip_until(&[";"]);
            }
            let name = self.code.get_text(token_index);
            let array_length = self.parse_array_suffix().or(template.array_length);
            let component_count = size.saturating_mul(array_length.unwrap_or(1).max(1)).min(MAX_COMPONENT_COUNT);
            let has_initializer = self.consume_text("=");
            if has_initializer {
                let value = self.evaluate_constant(self.tokens.clone());
                self.constants.extend(value.map(|value| (name, value)));
                self.skip_until(&[",", ";"]);
            }
            let name = name.into();
            declarations.push(Declaration {
                name,
                token_index,
                array_length,
                component_count,
                has_initializer,
                ..template.clone()
            });
        }
    }

    /// Returns `None` if `identifier` is not a type.
    fn get_type_size(&self, identifier: &str) -> Option<usize> {
        match ValueShape::from_type_name(identifier) {
            Some(shape) => Some(shape.count_components()),
            None if identifier == "void" || identifier.trim_prefix(['i', 'u']).starts_with("sampler") => Some(1),
            None => self.struct_sizes.get(identifier).copied(),
        }
    }

    /// Parses an optional `[length]`. The result is 0 if the length is absent or unknown.
    fn parse_array_suffix(&mut self) -> Option<usize> {
        self.consume_text("[").then(|| {
            let length = self.evaluate_constant(self.tokens.clone());
            self.skip_until(&[]);
            self.tokens.next();
            length.unwrap_or(0).min(MAX_COMPONENT_COUNT)
        })
    }

    /// Evaluates the integer constant expression that begins `tokens`, without consuming it.
    fn evaluate_constant(&mut self, tokens: Range<usize>) -> Option<usize> {
        let saved_tokens = std::mem::replace(&mut self.tokens, tokens);
        let value = self.parse_sum(0);
        self.tokens = saved_tokens;
        value
    }

    fn parse_sum(&mut self, depth: usize) -> Option<usize> {
        let mut value = self.parse_product(depth)?;
        loop {
            if self.consume_text("+") {
                value = value.checked_add(self.parse_product(depth)?)?;
            } else if self.consume_text("-") {
                value = value.checked_sub(self.parse_product(depth)?)?;
            } else {
                return Some(value);
            }
        }
    }

    fn parse_product(&mut self, depth: usize) -> Option<usize> {
        let mut value = self.parse_factor(depth)?;
        loop {
            if self.consume_text("*") {
                value = value.checked_mul(self.parse_factor(depth)?)?;
            } else if self.consume_text("/") {
                value = value.checked_div(self.parse_factor(depth)?)?;
            } else {
                return Some(value);
            }
        }
    }

    fn parse_factor(&mut self, depth: usize) -> Option<usize> {
        match self.code.get_text(self.tokens.next()?) {
            "(" if depth < MAX_NESTING_DEPTH => self.parse_sum(depth + 1).filter(|_| self.consume_text(")")),
            text => parse_integer_literal(text).map(|value| value as usize).or(self.constants.get(text).copied()),
        }
    }
}
