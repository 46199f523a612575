//! Links, validates and caches programs.

pub(super) mod cache;
mod compiler;
pub(super) mod limits;
pub(super) mod linker;
pub mod log;
pub(super) mod request;
pub(super) mod tunables;
pub(super) mod validation;
