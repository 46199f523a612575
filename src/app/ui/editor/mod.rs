//! The shader editor's dock: its tabs, its search bar, its text and its diagnostics.

mod annotations;
mod bars;
mod pointer;
mod state;
mod syntax;
mod text_layout;
mod view;

pub(super) use state::EditorView;
