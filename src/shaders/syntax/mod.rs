//! The structure of GLSL text. Everything but the lexer reads preprocessed tokens, and accepts invalid code without failing.

pub(super) mod data_flow;
pub(super) mod declarations;
pub(super) mod items;
pub(super) mod lexer;
pub(super) mod loops;
pub(super) mod statements;
pub(super) mod tokens;
