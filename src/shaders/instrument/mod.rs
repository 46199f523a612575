//! Rewrites a parsed stage. Nothing here changes what the stage computes, or the number of any of its lines.

pub(super) mod feedback;
pub(super) mod live_numbers;
pub(super) mod loop_guards;
mod outputs;
pub(super) mod rewriter;
pub(super) mod stages;
mod value_format;
pub(super) mod value_log;
