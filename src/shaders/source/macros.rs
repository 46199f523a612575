//! Defines and expands macros, as section 3.3 of the GLSL 3.30 specification and the C++ preprocessor do.

use crate::shaders::syntax::lexer::{Token, TokenKind, split_tokens};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Limits the tokens that expansion handles in one stage, because a few macros can multiply them without bound.
const MAX_EXPANDED_TOKEN_COUNT: usize = 4 << 20;
/// Expansion recurses once for each level of macro calls within arguments.
const MAX_ARGUMENT_DEPTH: usize = 200;

/// A token of [`MacroTable::buffer`].
#[derive(Clone, Copy)]
pub(super) struct SourceToken {
    pub(super) token: Token,
    /// The index of its line in the output. A token from a macro has the line that uses the macro.
    pub(super) line_index: usize,
    /// Set on a macro's name within its own expansion, which is never expanded again.
    is_disabled: bool,
}

impl SourceToken {
    pub(super) fn new(token: Token, line_index: usize) -> Self {
        Self { token, line_index, is_disabled: false }
    }
}

/// A message, and the index of the line that it concerns.
pub(super) type MacroError = (String, usize);

struct Macro {
    /// `None` for a macro without parentheses.
    parameters: Option<Vec<String>>,
    body: Vec<SourceToken>,
}

/// An element of the input that has yet to be scanned.
enum Pending {
    Token(SourceToken),
    /// The end of the innermost expansion.
    EndOfMacro,
}

#[derive(Default)]
pub(super) struct MacroTable {
    /// The text of every file and pasted token.
    pub(super) buffer: String,
    macros: FxHashMap<String, Rc<Macro>>,
    /// The macros that are being expanded, outermost first.
    active_macros: Vec<Rc<Macro>>,
    expanded_token_count: usize,
    /// The value of `__LINE__` on each line of the output.
    pub(super) line_numbers: Vec<i64>,
}

impl MacroTable {
    pub(super) fn get_text(&self, token: &SourceToken) -> &str {
        &self.buffer[token.token.get_range()]
    }

    pub(super) fn join_texts(&self, tokens: &[SourceToken]) -> String {
        Vec::from_iter(tokens.iter().map(|token| self.get_text(token))).join(" ")
    }

    /// Appends `text` to the buffer, and returns its tokens.
    pub(super) fn add_text(&mut self, text: &str, line_index: usize) -> Vec<SourceToken> {
        let offset = self.buffer.len();
        self.buffer += text;
        let tokens =
            split_tokens(text).map(|token| Token { start: offset + token.start, end: offset + token.end, ..token });
        tokens.map(|token| SourceToken::new(token, line_index)).collect()
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name) || name == "__LINE__"
    }

    pub(super) fn remove_macro(&mut self, name: &SourceToken) {
        self.macros.remove(&self.buffer[name.token.get_range()]);
    }

    /// `tokens` are what follows `#define`.
    pub(super) fn define_macro(&mut self, tokens: &[SourceToken]) -> Result<(), String> {
        let Some((name, mut body)) = tokens.split_first().filter(|(name, _)| name.token.kind == TokenKind::Identifier)
        else {
            return Err("`#define` must be followed by a name".into());
        };
        let mut parameters = None;
        if body.first().is_some_and(|first| self.get_text(first) == "(" && first.token.start == name.token.end) {
            let length = body.iter().position(|token| self.get_text(token) == ")").unwrap_or(0);
            let is_expected = |(index, token): (usize, &SourceToken)| {
                if index % 2 == 0 { token.token.kind == TokenKind::Identifier } else { self.get_text(token) == "," }
            };
            if length == 0 || length > 1 && length % 2 == 1 || !body[1..length].iter().enumerate().all(is_expected) {
                return Err("the parameters of a macro must be names, separated by commas and followed by `)`".into());
            }
            parameters = Some(body[1..length].iter().step_by(2).map(|token| self.get_text(token).into()).collect());
            body = &body[length + 1..];
        }
        let name = self.get_text(name).to_owned();
        if [body.first(), body.last()].into_iter().flatten().any(|token| self.get_text(token) == "##") {
            return Err(format!("`##` needs a token on each side, in the macro `{name}`"));
        }
        if let Some(previous) = self.macros.get(&name)
            && (previous.parameters != parameters || self.join_texts(&previous.body) != self.join_texts(body))
        {
            return Err(format!(
                "the macro `{name}` is already defined as `{}`; `#undef` it first",
                self.join_texts(&previous.body)
            ));
        }
        self.macros.insert(name, Rc::new(Macro { parameters, body: body.into() }));
        Ok(())
    }

    pub(super) fn expand_tokens(&mut self, tokens: &[SourceToken]) -> Result<Vec<SourceToken>, MacroError> {
        self.active_macros.clear();
        self.expand_at_depth(tokens, 0)
    }

    fn expand_at_depth(&mut self, tokens: &[SourceToken], depth: usize) -> Result<Vec<SourceToken>, MacroError> {
        let mut output = Vec::with_capacity(tokens.len());
        // The next element is the last.
        let mut input = Vec::from_iter(tokens.iter().rev().map(|&token| Pending::Token(token)));
        while let Some(token) = self.take_token(&mut input) {
            let name = if token.token.kind == TokenKind::Identifier && !token.is_disabled {
                self.get_text(&token)
            } else {
                ""
            };
            match self.macros.get(name).cloned() {
                Some(definition) if self.active_macros.iter().any(|active| Rc::ptr_eq(active, &definition)) => {
                    output.push(SourceToken { is_disabled: true, ..token });
                }
                Some(definition) if definition.parameters.is_none() || self.has_arguments(&input) => {
                    let arguments = self.take_arguments(&token, &definition, &mut input)?;
                    let replacement = self.substitute_arguments(&token, &definition, &arguments, depth)?;
                    self.active_macros.push(definition);
                    input.push(Pending::EndOfMacro);
                    let located =
                        replacement.into_iter().map(|other| SourceToken { line_index: token.line_index, ..other });
                    input.extend(located.rev().map(Pending::Token));
                }
                None if name == "__LINE__" => {
                    output.extend(self.add_text(&self.line_numbers[token.line_index].to_string(), token.line_index));
                }
                _ => output.push(token),
            }
        }
        Ok(output)
    }

    fn take_token(&mut self, input: &mut Vec<Pending>) -> Option<SourceToken> {
        loop {
            match input.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::EndOfMacro => _ = self.active_macros.pop(),
            }
        }
    }

    fn has_arguments(&self, input: &[Pending]) -> bool {
        let next = input.iter().rfind(|pending| matches!(pending, Pending::Token(_)));
        matches!(next, Some(Pending::Token(token)) if self.get_text(token) == "(")
    }

    fn take_arguments(
        &mut self,
        name: &SourceToken,
        definition: &Macro,
        input: &mut Vec<Pending>,
    ) -> Result<Vec<Vec<SourceToken>>, MacroError> {
        let Some(parameters) = &definition.parameters else { return Ok(Vec::new()) };
        self.take_token(input);
        let mut arguments = Vec::new();
        let mut argument = Vec::new();
        let mut depth = 0;
        loop {
            let Some(token) = self.take_token(input) else {
                return Err((
                    format!("the arguments of the macro `{}` have no `)`", self.get_text(name)),
                    name.line_index,
                ));
            };
            match self.get_text(&token) {
                ")" if depth == 0 => break,
                "," if depth == 0 => arguments.push(std::mem::take(&mut argument)),
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    argument.push(token);
                }
            }
        }
        if !parameters.is_empty() || !argument.is_empty() || !arguments.is_empty() {
            arguments.push(argument);
        }
        if arguments.len() != parameters.len() {
            let message = format!(
                "the macro `{}` takes {} arguments, not {}",
                self.get_text(name),
                parameters.len(),
                arguments.len()
            );
            return Err((message, name.line_index));
        }
        Ok(arguments)
    }

    /// An argument is expanded first, unless it is an operand of `##`.
    fn substitute_arguments(
        &mut self,
        name: &SourceToken,
        definition: &Macro,
        arguments: &[Vec<SourceToken>],
        depth: usize,
    ) -> Result<Vec<SourceToken>, MacroError> {
        let body = &definition.body;
        let mut output: Vec<SourceToken> = Vec::new();
        let mut is_left_operand_empty = false;
        for (index, token) in body.iter().enumerate() {
            let is_paste = |index: usize| body.get(index).is_some_and(|token| self.get_text(token) == "##");
            if is_paste(index) {
                continue;
            }
            let follows_paste = is_paste(index.wrapping_sub(1));
            let mut tokens =
                match definition.parameters.iter().flatten().position(|other| other == self.get_text(token)) {
                    None => vec![*token],
                    Some(position) if follows_paste || is_paste(index + 1) => arguments[position].clone(),
                    Some(position) if depth < MAX_ARGUMENT_DEPTH => {
                        self.count_tokens(name, arguments[position].len())?;
                        self.expand_at_depth(&arguments[position], depth + 1)?
                    }
                    Some(_) => {
                        return Err((
                            format!("macro calls are nested more than {MAX_ARGUMENT_DEPTH} deep"),
                            name.line_index,
                        ));
                    }
                };
            self.count_tokens(name, tokens.len().max(1))?;
            let has_left_operand = follows_paste && !is_left_operand_empty;
            is_left_operand_empty = tokens.is_empty() && !has_left_operand;
            if has_left_operand
                && !tokens.is_empty()
                && let Some(left) = output.pop()
            {
                tokens[0] = self.paste_tokens(name, &left, &tokens[0])?;
            }
            output.extend(tokens);
        }
        Ok(output)
    }

    fn count_tokens(&mut self, name: &SourceToken, count: usize) -> Result<(), MacroError> {
        self.expanded_token_count += count;
        if self.expanded_token_count > MAX_EXPANDED_TOKEN_COUNT {
            return Err((format!("macros expand to more than {MAX_EXPANDED_TOKEN_COUNT} tokens"), name.line_index));
        }
        Ok(())
    }

    fn paste_tokens(
        &mut self,
        name: &SourceToken,
        left: &SourceToken,
        right: &SourceToken,
    ) -> Result<SourceToken, MacroError> {
        let text = [self.get_text(left), self.get_text(right)].concat();
        self.count_tokens(name, text.len())?;
        match self.add_text(&text, name.line_index)[..] {
            [token] if token.token.kind != TokenKind::Comment => Ok(token),
            _ => Err((format!("`##` makes `{text}`, which is not one token"), name.line_index)),
        }
    }
}
