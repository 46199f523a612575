//! The inputs that every kind of object uses to select its level of detail (LOD).

use glam::DVec3;

/// How the level of detail is selected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LodMode {
    /// From each object's size on screen.
    ScreenSpace,
    /// Full detail and true width everywhere, for export.
    Full {
        /// The horizontal radius of the terrain around the eye, in metres.
        radius: f64,
        /// Replaces the `range` setting of grass and scattered curves, in metres.
        range: f64,
        /// Each level after 0 is coarser than the one before.
        level: u32,
    },
}

/// The viewpoint for which detail is selected.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LodView {
    pub(crate) mode: LodMode,
    pub(crate) eye: DVec3,
    pub(crate) focal_length_px: f64,
    /// Multiplies sizes on screen: the `render.detail` setting, or less on a slow machine.
    pub(crate) scale: f64,
}

/// The output bounds that one variant of a geometry shader is compiled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LodLevel {
    pub(crate) max_segments: u32,
    pub(crate) max_vertices: u32,
}

impl LodMode {
    /// Returns the fraction of full detail that an export's level has. It is 1 on screen.
    pub(crate) fn get_export_detail(self) -> f64 {
        match self {
            Self::ScreenSpace => 1.0,
            Self::Full { level, .. } => 0.5f64.powi(level as i32),
        }
    }
}
