//! One stage after preprocessing and parsing. Everything that reads a shader reads this.

use super::files::{SourceFile, get_embedded_source};
use crate::diagnostic::Diagnostic;
use crate::gl::Stage;
use crate::shaders::syntax::data_flow::DataFlow;
use crate::shaders::syntax::declarations::{Declaration, Interface, Storage, parse_interface};
use crate::shaders::syntax::items::{Function, Item, parse_items};
use crate::shaders::syntax::loops::{LoopAnalysis, analyze_loops};
use crate::shaders::syntax::tokens::TokenList;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SourceLocation {
    /// An index into [`ParsedSource::files`].
    pub(crate) file_index: usize,
    /// 1-based.
    pub(crate) line: usize,
}

/// A shader without includes, macros, conditionals or comments.
pub struct ParsedSource {
    /// Its text begins with the directives that the driver needs. Then it has a line for each line of each file.
    pub code: TokenList,
    /// The offset of the empty line that follows those directives.
    pub(crate) prologue_offset: usize,
    pub(crate) version: u32,
    /// The shader itself, followed by its includes.
    pub files: Vec<SourceFile>,
    /// The offset and the origin of each line of the text. Drivers disagree about `#line`, so none is emitted.
    lines: Vec<(usize, SourceLocation)>,
    /// Whether the user has written or edited any of `files`.
    pub(crate) has_user_file: bool,
    pub(crate) items: Vec<Item>,
    pub(crate) interface: Interface,
    loop_analysis: OnceCell<LoopAnalysis>,
    /// The expression of a watch, with the macros of its line expanded. `None` if that line is in an inactive branch.
    pub(crate) watched_expression: Option<TokenList>,
}

/// One stage of a program.
#[derive(Clone)]
pub struct StageSource {
    pub(crate) stage: Stage,
    /// Its text and structure.
    pub source: Rc<ParsedSource>,
}

impl ParsedSource {
    pub(super) fn new(
        code: TokenList,
        prologue_offset: usize,
        version: u32,
        files: Vec<SourceFile>,
        lines: Vec<(usize, SourceLocation)>,
    ) -> Self {
        let items = parse_items(&code);
        Self {
            interface: parse_interface(&code, &items),
            has_user_file: files.iter().any(|file| !file.is_built_in()),
            items,
            code,
            prologue_offset,
            version,
            files,
            lines,
            loop_analysis: OnceCell::new(),
            watched_expression: None,
        }
    }

    pub(crate) fn get_declarations(&self) -> &[Declaration] {
        &self.interface.declarations
    }

    pub(crate) fn iter_functions(&self) -> impl Iterator<Item = &Function> {
        self.items.iter().filter_map(|item| item.function.as_ref())
    }

    pub(crate) fn analyze_data_flow(&self) -> DataFlow<'_> {
        DataFlow::new(&self.code, &self.items)
    }

    pub(crate) fn get_loop_analysis(&self) -> &LoopAnalysis {
        self.loop_analysis.get_or_init(|| analyze_loops(&self.code, &self.items))
    }

    /// Returns the names by which the next stage can read the outputs that this one writes.
    pub(crate) fn list_output_names(&self) -> Vec<&str> {
        let outputs =
            self.get_declarations().iter().filter(|output| output.storage == Storage::Out && output.is_referenced);
        outputs.map(Declaration::get_interface_name).collect()
    }

    /// Returns the inputs that this stage reads and that `producer`, the previous one, does not write.
    pub(crate) fn list_unwritten_inputs(&self, producer: &Self) -> Vec<&Declaration> {
        let output_names = producer.list_output_names();
        let is_unwritten = |input: &&Declaration| {
            let name = input.get_interface_name();
            input.is_referenced && !input.has_layout && !output_names.contains(&name) && !name.starts_with("gl_")
        };
        self.get_declarations().iter().filter(|input| input.storage == Storage::In).filter(is_unwritten).collect()
    }

    /// Returns true if it includes a file that has the name of a built-in one.
    pub(crate) fn has_built_in_include(&self) -> bool {
        self.files[1..].iter().any(|file| get_embedded_source(&file.name).is_some())
    }

    /// Returns the index of the first token that is `name`.
    pub(crate) fn find_identifier(&self, name: &str) -> Option<usize> {
        self.code.iter_texts(self.code.get_indices()).position(|text| text == name)
    }

    /// Returns the token index of a qualifier of `layout(...) in;` or `layout(...) out;`, such as `max_vertices`.
    pub(crate) fn find_layout_qualifier(&self, name: &str) -> Option<usize> {
        self.interface.find_layout(&self.code, name).map(|qualifier| qualifier.name_index)
    }

    /// Returns the indices of the tokens on a line of a file.
    pub(crate) fn find_line_tokens(&self, location: SourceLocation) -> Option<Range<usize>> {
        let index = self.lines.iter().rposition(|&(_, other)| other == location)?;
        let count_tokens_before = |offset| self.code.tokens.partition_point(|token| token.start < offset);
        let end = self.lines.get(index + 1).map_or(usize::MAX, |&(offset, _)| offset);
        Some(count_tokens_before(self.lines[index].0)..count_tokens_before(end))
    }

    pub(crate) fn get_token_location(&self, index: usize) -> SourceLocation {
        let offset = self.code.get_offset(index);
        self.lines[self.lines.partition_point(|&(start, _)| start <= offset) - 1].1
    }

    /// Creates an error at the line of the token `index`, or for the whole shader.
    pub(crate) fn locate_token(&self, index: Option<usize>, message: &str) -> Diagnostic {
        match index {
            Some(index) => create_diagnostic_at(&self.files, self.get_token_location(index), message),
            None => Diagnostic::new(&self.files[0].path, message),
        }
    }

    /// Creates an error at the origin of a 1-based `line` of the text, as a driver counts them, or for the whole shader.
    pub fn create_diagnostic(&self, line: Option<usize>, message: &str) -> Diagnostic {
        match line {
            // A driver may report an error at the end of the input on the line after the last.
            Some(line @ 1..) => {
                create_diagnostic_at(&self.files, self.lines[line.min(self.lines.len()) - 1].1, message)
            }
            _ => self.locate_token(None, message),
        }
    }
}

pub(crate) fn create_diagnostic_at(files: &[SourceFile], location: SourceLocation, message: &str) -> Diagnostic {
    let file = &files[location.file_index];
    Diagnostic::new(&file.path, message).with_source_line(&file.text, location.line)
}
