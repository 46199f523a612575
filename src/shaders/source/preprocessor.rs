//! Runs a shader's directives: those of GLSL 3.30, and `#include`. The driver receives only the result.

use super::conditions::evaluate_condition;
use super::files::{SCENE_PREFIX, ShaderSources, SourceFile};
use super::macros::{MacroError, MacroTable, SourceToken};
use super::parsed::{ParsedSource, SourceLocation, create_diagnostic_at};
use super::watch::Watch;
use crate::diagnostic::Diagnostic;
use crate::shaders::syntax::lexer::{Token, TokenKind};
use crate::shaders::syntax::tokens::TokenList;

const MAX_INCLUDE_DEPTH: usize = 64;
const MAX_TEXT_BYTES: usize = 4 << 20;
const MISSING_VERSION_MESSAGE: &str = "a shader must begin with `#version 330 core`";
/// What GLSL ES 3.10 has and GLSL 330 lacks, where a driver offers it.
const ES_EXTENSIONS: [&str; 2] = ["GL_ARB_separate_shader_objects", "GL_ARB_shading_language_420pack"];

/// What the host adds to a shader.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PreprocessorOptions {
    /// Macro names and their replacement texts.
    pub(crate) defines: Vec<(String, String)>,
    /// A plain shader may omit `#version`, and the quotes of an include.
    pub(crate) is_plain: bool,
    pub(crate) watch: Option<Watch>,
}

/// Each name that has been looked up, with the result.
pub(super) type FileLookups = Vec<(String, Option<SourceFile>)>;

/// An `#if` whose `#endif` has not been reached.
struct Conditional {
    line_index: usize,
    is_active: bool,
    /// Whether an earlier branch was taken, or the whole conditional is inactive.
    is_decided: bool,
    has_else: bool,
}

struct Preprocessor<'a> {
    sources: &'a mut ShaderSources,
    options: &'a PreprocessorOptions,
    table: MacroTable,
    files: Vec<SourceFile>,
    /// The indices of the files that have been expanded, and of those that are being expanded, outermost first.
    included_indices: Vec<usize>,
    include_stack: Vec<usize>,
    lookups: FileLookups,
    conditionals: Vec<Conditional>,
    version: Option<u32>,
    /// The directives for the driver, which must precede all code, each with the index of its line.
    header_lines: Vec<(String, usize)>,
    locations: Vec<SourceLocation>,
    /// The code since the last change of a macro. It waits, because the arguments of a macro may span lines.
    unexpanded_tokens: Vec<SourceToken>,
    tokens: Vec<SourceToken>,
    watched_expression: Option<String>,
}

/// Returns the parsed stage, and the files that were looked up for it. A file is included once, however often it is named.
pub(super) fn preprocess_file(
    sources: &mut ShaderSources,
    file: SourceFile,
    options: &PreprocessorOptions,
) -> Result<(ParsedSource, FileLookups), Diagnostic> {
    let mut preprocessor = Preprocessor {
        sources,
        options,
        table: MacroTable::default(),
        files: vec![file],
        included_indices: Vec::new(),
        include_stack: Vec::new(),
        lookups: Vec::new(),
        conditionals: Vec::new(),
        version: None,
        header_lines: Vec::new(),
        locations: Vec::new(),
        unexpanded_tokens: Vec::new(),
        tokens: Vec::new(),
        watched_expression: None,
    };
    preprocessor.expand_file(0)?;
    preprocessor.finish_source()
}

impl Preprocessor<'_> {
    fn locate_error(&self, (message, line_index): MacroError) -> Diagnostic {
        create_diagnostic_at(&self.files, self.locations[line_index], &message)
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.is_active)
    }

    fn expand_file(&mut self, file_index: usize) -> Result<(), Diagnostic> {
        self.included_indices.push(file_index);
        self.include_stack.push(file_index);
        let mut offset = self.table.buffer.len();
        let tokens = self.table.add_text(&self.files[file_index].text, 0);
        self.table.buffer.push('\n');
        let end = Token { kind: TokenKind::Newline, start: self.table.buffer.len() - 1, end: self.table.buffer.len() };

        let mut location = SourceLocation { file_index, line: 1 };
        let mut line_number_offset = 0;
        let mut line_tokens = Vec::new();
        self.add_line(location, line_number_offset)?;
        for token in tokens.into_iter().map(|token| token.token).chain([end]) {
            // A block comment or a backslash starts new lines without ending a directive.
            for _ in 0..self.table.buffer[offset..token.start].matches('\n').count() {
                location.line += 1;
                self.add_line(location, line_number_offset)?;
            }
            offset = token.start;
            match token.kind {
                TokenKind::Comment => {}
                TokenKind::Newline => {
                    if let Some(next_number) = self.process_line(&line_tokens)? {
                        line_number_offset = next_number.saturating_sub(location.line as i64 + 1);
                    }
                    line_tokens.clear();
                }
                _ => line_tokens.push(SourceToken::new(token, self.locations.len() - 1)),
            }
        }
        self.include_stack.pop();
        Ok(())
    }

    /// Starts a line of the output. `line_number_offset` is what `#line` has added to `__LINE__`.
    fn add_line(&mut self, location: SourceLocation, line_number_offset: i64) -> Result<(), Diagnostic> {
        let line_index = self.locations.len();
        self.locations.push(location);
        self.table.line_numbers.push(line_number_offset.saturating_add(location.line as i64));
        if let Some(watch) = &self.options.watch
            && watch.line == location.line
            && self.is_active()
            && self.files.iter().position(|file| watch.matches_file(file)) == Some(location.file_index)
        {
            let tokens = self.table.add_text(&watch.expression, line_index);
            let expanded = self.table.expand_tokens(&tokens).map_err(|error| self.locate_error(error))?;
            self.watched_expression = Some(self.table.join_texts(&expanded));
        }
        Ok(())
    }

    /// Returns the number that a `#line` directive gives the next line. It affects only `__LINE__`, and no message.
    fn process_line(&mut self, tokens: &[SourceToken]) -> Result<Option<i64>, Diagnostic> {
        let Some(first) = tokens.first() else { return Ok(None) };
        let line_index = first.line_index;
        let is_directive = self.table.get_text(first) == "#";
        let name = tokens.get(1).filter(|_| is_directive).map_or("", |name| self.table.get_text(name)).to_owned();
        let arguments = tokens.get(2..).unwrap_or_default();
        if self.version.is_none() {
            let has_version = name == "version";
            // Some hosts prepend the directive, so their shaders lack it.
            let text = if has_version { self.table.join_texts(arguments) } else { "330 core".into() };
            let result = (has_version || self.options.is_plain).ok_or(MISSING_VERSION_MESSAGE.to_owned());
            result
                .and_then(|()| self.set_version(&text, line_index))
                .map_err(|message| self.locate_error((message, line_index)))?;
            if has_version {
                return Ok(None);
            }
        }
        let result = match name.as_str() {
            "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" => {
                self.process_conditional(&name, arguments, line_index)
            }
            "include" => return self.process_include(arguments, line_index).map(|()| None),
            _ if !self.is_active() => Ok(()),
            _ if !is_directive => {
                self.unexpanded_tokens.extend(tokens);
                Ok(())
            }
            "line" => {
                return self
                    .parse_line_number(arguments)
                    .map(Some)
                    .map_err(|message| self.locate_error((message, line_index)));
            }
            _ => {
                self.expand_code()?;
                self.process_directive(&name, arguments, line_index)
            }
        };
        result.map(|()| None).map_err(|message| self.locate_error((message, line_index)))
    }

    /// Also defines the predefined macros and the host's. GLSL ES is compiled as GLSL 330, which accepts nearly all of it.
    fn set_version(&mut self, text: &str, line_index: usize) -> Result<(), String> {
        let (number, profile) = text.split_once(' ').unwrap_or((text, "core"));
        let number: u32 = number.parse().map_err(|_| MISSING_VERSION_MESSAGE)?;
        let is_es = profile == "es";
        self.version = Some(if is_es { 330 } else { number });
        self.header_lines.push((format!("#version {}", if is_es { "330 core" } else { text }), line_index));
        if is_es && number > 300 {
            self.header_lines.extend(ES_EXTENSIONS.map(|name| (format!("#extension {name} : enable"), line_index)));
        }
        let mut definitions =
            vec![format!("__VERSION__ {number}"), "__FILE__ 0".into(), "GL_FRAGMENT_PRECISION_HIGH 1".into()];
        definitions.push(if is_es { "GL_ES 1".into() } else { format!("GL_{profile}_profile 1") });
        definitions.extend(self.options.defines.iter().map(|(name, value)| format!("{name} {value}")));
        for definition in definitions {
            let mut tokens = self.table.add_text(&definition, line_index);
            tokens.retain(|token| !matches!(token.token.kind, TokenKind::Comment | TokenKind::Newline));
            self.table.define_macro(&tokens)?;
        }
        Ok(())
    }

    fn process_directive(&mut self, name: &str, arguments: &[SourceToken], line_index: usize) -> Result<(), String> {
        let text = self.table.join_texts(arguments);
        match (name, arguments) {
            ("", _) => {}
            ("define", _) => self.table.define_macro(arguments)?,
            ("undef", [name]) => self.table.remove_macro(name),
            ("undef", _) => return Err("`#undef` must be followed by one name".into()),
            // GLSL 330 has geometry shaders without these extensions of GLSL ES.
            ("extension", _)
                if text.starts_with("GL_EXT_geometry_shader ") || text.starts_with("GL_OES_geometry_shader ") => {}
            ("extension" | "pragma", _) if text.is_ascii() => {
                self.header_lines.push((format!("#{name} {text}"), line_index))
            }
            ("error", _) => return Err(format!("#error {}", self.get_raw_text(arguments))),
            // An include may have its own, for an editor that checks it alone.
            ("version", _) if self.include_stack.len() > 1 => {}
            ("version", _) => return Err(MISSING_VERSION_MESSAGE.into()),
            _ => return Err(format!("`#{name} {text}` is not a directive of GLSL")),
        }
        Ok(())
    }

    /// Returns the text from the first of `tokens` through the last, as it is in the file.
    fn get_raw_text(&self, tokens: &[SourceToken]) -> &str {
        tokens
            .first()
            .zip(tokens.last())
            .map_or("", |(first, last)| &self.table.buffer[first.token.start..last.token.end])
    }

    fn parse_line_number(&mut self, arguments: &[SourceToken]) -> Result<i64, String> {
        let expanded = self.table.expand_tokens(arguments).map_err(|(message, _)| message)?;
        let texts = Vec::from_iter(expanded.iter().map(|token| self.table.get_text(token)));
        // A source string number may follow.
        evaluate_condition(&texts).or_else(|_| evaluate_condition(&texts[..texts.len().min(1)]))
    }

    fn process_conditional(&mut self, name: &str, arguments: &[SourceToken], line_index: usize) -> Result<(), String> {
        let mut conditional = if name.starts_with("if") {
            Conditional { line_index, is_active: false, is_decided: !self.is_active(), has_else: false }
        } else {
            self.conditionals.pop().ok_or(format!("this `#{name}` has no `#if`"))?
        };
        if name == "endif" {
            return Ok(());
        }
        if std::mem::replace(&mut conditional.has_else, name == "else") {
            return Err(format!("this `#{name}` follows an `#else`"));
        }
        conditional.is_active = match (name, arguments) {
            _ if conditional.is_decided => false,
            ("else", _) => true,
            ("ifdef" | "ifndef", [macro_name, ..]) => self.is_defined(macro_name) == (name == "ifdef"),
            _ => self.evaluate_tokens(arguments)? != 0,
        };
        conditional.is_decided |= conditional.is_active;
        self.conditionals.push(conditional);
        Ok(())
    }

    fn is_defined(&self, name: &SourceToken) -> bool {
        let name = self.table.get_text(name);
        self.table.is_defined(name) || self.sources.extension_names.contains(name)
    }

    fn evaluate_tokens(&mut self, mut tokens: &[SourceToken]) -> Result<i64, String> {
        let mut resolved = Vec::new();
        while let Some(token) = tokens.split_off_first() {
            if self.table.get_text(token) != "defined" {
                resolved.push(*token);
                continue;
            }
            let has_parentheses = tokens.first().is_some_and(|next| self.table.get_text(next) == "(");
            let operand = tokens
                .split_off(..if has_parentheses { 3 } else { 1 })
                .ok_or("`defined` must be followed by a name")?;
            let value = if self.is_defined(&operand[usize::from(has_parentheses)]) { "1" } else { "0" };
            resolved.extend(self.table.add_text(value, token.line_index));
        }
        let expanded = self.table.expand_tokens(&resolved).map_err(|(message, _)| message)?;
        let texts = expanded.iter().map(|token| self.table.get_text(token));
        evaluate_condition(&Vec::from_iter(
            texts.map(|text| if self.sources.extension_names.contains(text) { "1" } else { text }),
        ))
    }

    fn expand_code(&mut self) -> Result<(), Diagnostic> {
        let tokens = std::mem::take(&mut self.unexpanded_tokens);
        let expanded = self.table.expand_tokens(&tokens).map_err(|error| self.locate_error(error))?;
        self.tokens.extend(expanded);
        Ok(())
    }

    /// An inactive include is listed among the files, because another variant may use it.
    fn process_include(&mut self, arguments: &[SourceToken], line_index: usize) -> Result<(), Diagnostic> {
        let argument = self.get_raw_text(arguments).to_owned();
        let file = match self.resolve_include(&argument, line_index) {
            Err(_) if !self.is_active() => return Ok(()),
            result => result?,
        };
        let file_index = self.files.iter().position(|other| other.name == file.name).unwrap_or(self.files.len());
        if file_index == self.files.len() {
            self.files.push(file);
        }
        if !self.is_active() {
            return Ok(());
        }
        if let Some(message) = self.find_limit_violation(file_index) {
            return Err(self.locate_error((message, line_index)));
        }
        if self.included_indices.contains(&file_index) { Ok(()) } else { self.expand_file(file_index) }
    }

    fn find_limit_violation(&self, file_index: usize) -> Option<String> {
        if let Some(start) = self.include_stack.iter().position(|&open| open == file_index) {
            let cycle = self.include_stack[start..].iter().chain([&file_index]);
            let names: Vec<_> = cycle.map(|&index| self.files[index].name.as_str()).collect();
            Some(format!("include cycle: {}; remove one of these includes", names.join(" -> ")))
        } else if self.include_stack.len() > MAX_INCLUDE_DEPTH {
            Some(format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep"))
        } else if self.table.buffer.len() > MAX_TEXT_BYTES {
            Some(format!("the shader and its includes exceed {} MiB", MAX_TEXT_BYTES >> 20))
        } else {
            None
        }
    }

    /// Searches the including file's directory, and then the root of the shader directory.
    fn resolve_include(&mut self, argument: &str, line_index: usize) -> Result<SourceFile, Diagnostic> {
        let quoted = argument.strip_circumfix(['"', '<'], ['"', '>']);
        let Some(requested) = quoted.or(self.options.is_plain.then_some(argument)) else {
            return Err(self.locate_error(("write an include as #include \"common/bezier.glsl\"".into(), line_index)));
        };
        let includer = &self.files[self.locations[line_index].file_index].name;
        let prefix = if includer.starts_with(SCENE_PREFIX) { SCENE_PREFIX } else { "" };
        let to_sibling = |path: &str| prefix.to_owned() + &normalize_name(&format!("{includer}/../{path}"));
        // A path in a host's own resources, such as `:system:lib/a.glsl`, matches by its last components.
        let tails = requested
            .match_indices([':', '/'])
            .filter(|_| requested.contains(':'))
            .map(|(offset, _)| to_sibling(&requested[offset + 1..]));
        for name in Vec::from_iter([to_sibling(requested), normalize_name(requested)].into_iter().chain(tails)) {
            let file = self.sources.find_file(&name)?;
            self.lookups.push((name, file.clone()));
            if let Some(file) = file {
                return Ok(file);
            }
        }
        let message = format!("cannot find `{requested}` in the shader directory or among the built-in shaders");
        Err(self.locate_error((message, line_index)))
    }

    fn finish_source(mut self) -> Result<(ParsedSource, FileLookups), Diagnostic> {
        if let Some(conditional) = self.conditionals.last() {
            return Err(self.locate_error(("this `#if` has no `#endif`".into(), conditional.line_index)));
        }
        if self.version.is_none() {
            let result = self.options.is_plain.ok_or(MISSING_VERSION_MESSAGE.to_owned());
            result.and_then(|()| self.set_version("330 core", 0)).map_err(|message| self.locate_error((message, 0)))?;
        }
        self.expand_code()?;

        let mut code = TokenList::default();
        let mut lines = Vec::new();
        for (text, line_index) in self.header_lines.iter().chain([&(String::new(), 0)]) {
            lines.push((code.text.len(), self.locations[*line_index]));
            code.text.extend([text, "\n"]);
        }
        let prologue_offset = code.text.len() - 1;
        let mut tokens = self.tokens.iter().peekable();
        for (line_index, &location) in self.locations.iter().enumerate() {
            lines.push((code.text.len(), location));
            while let Some(token) = tokens.next_if(|token| token.line_index <= line_index) {
                let text = self.table.get_text(token);
                if let Some(invalid) =
                    text.chars().next().filter(|&first| !first.is_ascii_graphic() || "#\\".contains(first))
                {
                    let message =
                        format!("GLSL has no character {invalid:?} (U+{:04X}) here; retype it", u32::from(invalid));
                    return Err(self.locate_error((message, line_index)));
                }
                code.tokens.push(Token { start: code.text.len(), end: code.text.len() + text.len(), ..token.token });
                code.text.extend([text, " "]);
            }
            code.text.push('\n');
        }
        let mut source = ParsedSource::new(code, prologue_offset, self.version.unwrap_or_default(), self.files, lines);
        source.watched_expression = self.watched_expression.map(TokenList::from_text);
        Ok((source, self.lookups))
    }
}

/// Returns a canonical name: with forward slashes, and with `.` and `..` resolved where possible.
fn normalize_name(name: &str) -> String {
    let mut components = Vec::new();
    for component in name.split(['/', '\\']).filter(|component| !matches!(*component, "" | ".")) {
        if component == ".." && components.last().is_some_and(|last| *last != "..") {
            components.pop();
        } else {
            components.push(component);
        }
    }
    components.join("/")
}
