//! Work that takes more than a frame, or whose result must follow the project.

pub(super) mod exercise;
pub(super) mod inspection;
pub(super) mod reload;
pub(super) mod revision;
pub(super) mod sweep;
pub(super) mod trace;
