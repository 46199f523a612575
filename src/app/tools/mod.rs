//! The tools that edit the scene from the view.

pub(super) mod additions;
pub(super) mod adjustment;
pub(super) mod curve;
pub(super) mod paint;
pub(super) mod placement;
pub(super) mod select;

/// What the pointer does in the view.
#[derive(Default)]
pub(super) enum Tool {
    #[default]
    Select,
    DrawCurve(curve::CurveDrawing),
    /// It has a stroke while the button is held.
    Paint(Option<paint::BrushStroke>),
}

impl Tool {
    pub(super) fn is_paint(&self) -> bool {
        matches!(self, Self::Paint(_))
    }

    pub(super) fn has_stroke(&self) -> bool {
        matches!(self, Self::Paint(Some(_)))
    }
}
