//! Names an expression at a line of a shader.

use super::files::{SCENE_PREFIX, SourceFile};
use crate::diagnostic::{Diagnostic, reject};

/// An expression at a line of a shader. Parses from `FILE:LINE:EXPRESSION`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Watch {
    /// A file's path, or the last components of it.
    pub(crate) file_name: String,
    /// 1-based.
    pub(crate) line: usize,
    pub(crate) expression: String,
}

impl std::str::FromStr for Watch {
    type Err = Diagnostic;

    /// A Windows path and a conditional expression may both contain a colon.
    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let watch = text.match_indices(':').find_map(|(offset, _)| {
            let (line, expression) = text[offset + 1..].split_once(':')?;
            Some(Self {
                file_name: text[..offset].trim().into(),
                line: line.trim().parse().ok()?,
                expression: expression.trim().into(),
            })
        });
        let Some(watch) = watch.filter(|watch| !watch.expression.is_empty()) else {
            reject!("the watch `{text}` must have the form FILE:LINE:EXPRESSION, such as explode.geom:21:offset");
        };
        let is_invalid =
            |character: char| !character.is_ascii() || character.is_control() || ";{}#\\".contains(character);
        if watch.expression.contains(is_invalid) || watch.expression.contains("//") || watch.expression.contains("/*") {
            reject!("the watch `{text}` must end in one GLSL expression");
        }
        Ok(watch)
    }
}

impl Watch {
    /// `name` is a file's name within the shader directory, or its path.
    pub(crate) fn matches_name(&self, name: &str) -> bool {
        std::path::Path::new(name).ends_with(self.file_name.trim_prefix(SCENE_PREFIX))
    }

    pub(crate) fn matches_file(&self, file: &SourceFile) -> bool {
        self.matches_name(&file.name)
            || self.matches_name(&file.path)
            || same_file::is_same_file(&self.file_name, &file.path).unwrap_or(false)
    }
}
