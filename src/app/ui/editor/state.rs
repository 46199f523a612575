//! The state of the editor's controls, and what its parts share.

use super::text_layout::TextLayout;
use crate::app::action::{Action, EditorAction};
use crate::app::project::FileId;
use crate::app::session::Session;
use crate::app::ui::output::UiOutput;
use crate::diagnostic::Diagnostic;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

/// A file's name, and a line number.
type SourceLine = (String, usize);

/// A number that is being dragged.
pub(super) struct NumberDrag {
    /// Of its current text.
    pub(super) bytes: Range<usize>,
    pub(super) original: String,
    pub(super) start_x: f32,
}

#[derive(Default)]
pub(super) struct PointerState {
    pub(super) drag: Option<NumberDrag>,
    /// The watch for the variable under the pointer, and since when that has been so.
    pub(super) hover: Option<(String, f64)>,
    /// The bytes of the name under the pointer, and the file and line that define it. The search is too slow to repeat in each frame.
    pub(super) definition: Option<(Range<usize>, Option<SourceLine>)>,
}

pub(super) const GUTTER_WIDTH: f32 = 38.0;

#[derive(Default)]
pub(crate) struct EditorView {
    /// The working copy of the active buffer, and the text that it was last equal to.
    pub(super) text: String,
    pub(super) source: Option<Rc<str>>,
    pub(super) name: String,
    pub(super) opened_names: std::collections::HashSet<String>,
    pub(super) layout: Option<TextLayout>,
    /// The selection, in bytes.
    pub(super) selected_bytes: Range<usize>,
    /// Set while the search bar is open.
    pub(super) query: Option<String>,
    /// Bytes to select and scroll to in the next frame.
    pub(super) pending_selection: Option<Range<usize>>,
    pub(super) scrolls_to_cursor: bool,
    /// The session's requests that have been acted on.
    pub(super) scroll_request: u64,
    pub(super) find_request: u64,
    /// Whether the text had focus before the pointer's button went down.
    pub(super) was_focused: bool,
    /// When the text was last typed in. Tooltips then wait for the pointer to move.
    pub(super) typing_time: f64,
    pub(super) pointer: PointerState,
}

pub(super) fn get_file_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

pub(super) fn create_open_action(name: &str, line: Option<usize>) -> Action {
    Action::Editor(EditorAction::Open { name: name.into(), line })
}

/// Returns true if `diagnostic` is about the file `name`.
pub(super) fn is_in_file(diagnostic: &Diagnostic, name: &str, session: &Session) -> bool {
    diagnostic.path.strip_prefix("<built-in>/") == Some(name) || get_shader_path(session, name) == diagnostic.path
}

pub(super) fn get_shader_path(session: &Session, name: &str) -> PathBuf {
    session.open.project.get_location().resolve_path(&FileId::Shader(name.into())).unwrap_or_default()
}

impl EditorView {
    /// Iterates over the matches of the search, which ignores ASCII case.
    pub(super) fn iter_matches(&self) -> impl Iterator<Item = Range<usize>> {
        let query = self.query.as_deref().unwrap_or_default().as_bytes();
        let windows = self.text.as_bytes().windows(query.len().max(1)).enumerate().take(if query.is_empty() {
            0
        } else {
            usize::MAX
        });
        windows
            .filter(move |(_, window)| window.eq_ignore_ascii_case(query))
            .map(move |(start, _)| start..start + query.len())
    }

    pub(super) fn submit_text(&mut self, is_typed: bool, output: &mut UiOutput) {
        let text = self.source.insert(self.text.as_str().into()).clone();
        output.actions.push(Action::Editor(EditorAction::SetText { name: self.name.clone(), text, is_typed }));
    }
}
