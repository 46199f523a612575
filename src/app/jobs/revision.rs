//! Tells a job whether what it was computed from has changed.

/// Identifies what the window draws. Each number increases whenever that part changes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Revision {
    /// The scene's settings and assets.
    pub(crate) scene: u64,
    /// The shaders that are running.
    pub(crate) shaders: u64,
}
