//! Errors and warnings about a user's files and settings.

use std::fmt;

const MAX_QUOTED_CHARS: usize = 160;

/// Whether a [`Diagnostic`] stops the operation that found it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    /// The input is rejected.
    Error,
    /// The input is used, but part of it has no effect or is not portable.
    Warning,
}

/// Marks a [`Diagnostic`] that some caller treats specially, so that none has to match its message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DiagnosticKind {
    General,
    /// A table has columns that a curve does not use. A plain shader may still read them.
    IgnoredColumns,
}

/// A problem in a user's input. Displays as `path:line: message`, followed by the source line if it is known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) kind: DiagnosticKind,
    /// Empty until the caller that knows the file sets it.
    pub path: String,
    /// 1-based.
    pub line: Option<usize>,
    /// The dotted scene key that the problem concerns.
    pub(crate) key: Option<String>,
    pub(crate) message: String,
    source_line: Option<Box<str>>,
}

impl Diagnostic {
    /// Creates an error in the file at `path`.
    pub(crate) fn new(path: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self::from_message(message).with_path(path)
    }

    /// Creates an error with no location.
    #[cold]
    pub(crate) fn from_message(message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self {
            severity: Severity::Error,
            kind: DiagnosticKind::General,
            path: String::new(),
            line: None,
            key: None,
            message,
            source_line: None,
        }
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn with_kind(self, kind: DiagnosticKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn with_path(self, path: impl fmt::Display) -> Self {
        Self { path: path.to_string(), ..self }
    }

    pub(crate) fn with_message(self, message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), ..self }
    }

    pub(crate) fn with_key(self, key: &str) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Sets the 1-based `line`, and quotes that line of the file's `text`.
    pub(crate) fn with_source_line(self, text: &str, line: usize) -> Self {
        let source_line = text.lines().nth(line.saturating_sub(1));
        let source_line = source_line
            .map(|source| source.trim().replace(char::is_control, " ").chars().take(MAX_QUOTED_CHARS).collect());
        Self { line: Some(line), source_line, ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.severity == Severity::Warning {
            write!(f, "warning: ")?;
        }
        match self.line {
            Some(line) => write!(f, "{}:{line}: ", self.path)?,
            None if self.path.is_empty() => {}
            None => write!(f, "{}: ", self.path)?,
        }
        write!(f, "{}", self.message)?;
        if let Some(key) = &self.key
            && !self.message.contains(key)
        {
            write!(f, " (for `{key}`)")?;
        }
        if let (Some(line), Some(source_line)) = (self.line, &self.source_line) {
            write!(f, "\n{line:>5} | {source_line}")?;
        }
        Ok(())
    }
}

/// Several diagnostics, displayed one after another.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

/// Appends `diagnostic` unless one with the same path and message is present, or the list is long. Returns true if it did.
pub(crate) fn push_unique(diagnostics: &mut Vec<Diagnostic>, diagnostic: Diagnostic) -> bool {
    const MAX_COUNT: usize = 50;
    let is_new = diagnostics.len() < MAX_COUNT
        && !diagnostics.iter().any(|other| other.message == diagnostic.message && other.path == diagnostic.path);
    if is_new {
        diagnostics.push(diagnostic);
    }
    is_new
}

/// Returns an unlocated error, with a message in the syntax of `format!`.
macro_rules! reject {
    ($($format:tt)+) => {
        return Err($crate::diagnostic::Diagnostic::from_message(format_args!($($format)+)))
    };
}
pub(crate) use reject;

/// Returns the case-insensitive edit similarity of two names, from 0 to 1.
pub(crate) fn compute_name_similarity(name: &str, candidate: &str) -> f64 {
    strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &candidate.to_lowercase())
}

/// Returns the candidate most similar to `name`, for a "did you mean" hint.
pub(crate) fn find_nearest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> &'a str {
    let score = |candidate| compute_name_similarity(name, candidate);
    candidates.into_iter().max_by(|a, b| score(a).total_cmp(&score(b))).unwrap_or_default()
}
