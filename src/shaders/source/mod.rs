//! Finds the files of one stage, preprocesses them, and parses the result.

pub(super) mod cache;
mod conditions;
pub(super) mod files;
mod macros;
pub(super) mod parsed;
pub(super) mod preprocessor;
#[cfg(test)]
mod tests;
pub(super) mod watch;
