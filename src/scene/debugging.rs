//! The settings of watches and exercises.

use super::setting::{COORDINATE_RANGE, impl_enum_setting, section};

/// How a watch is displayed, besides the inspector's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum WatchDisplay {
    /// Only there.
    Table,
    /// Each value is a position.
    Point,
    /// Each value is a direction.
    Arrow,
    /// The value colours everything that the shader draws.
    Color,
}

/// A coordinate system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum CoordinateSpace {
    /// Before the object's transform.
    Object,
    /// In Sward's own shaders, this is local space.
    World,
    /// The camera looks along -z.
    View,
    /// That of `gl_Position`.
    Clip,
}

impl_enum_setting!(WatchDisplay);
impl_enum_setting!(CoordinateSpace);

section! {
    /// An expression whose values [the inspector](debugging.md) shows.
    WatchSettings {
        /// FILE:LINE:EXPRESSION, such as "explode.geom:21:offset".
        #[panel(Common, "Watch")]
        at: String = String::new();
        /// A vector can be drawn as a point or an arrow, and a number as the colour of the whole draw.
        #[panel(Common, "Show as")]
        show: WatchDisplay = WatchDisplay::Table;
        /// The values that are coloured blue and red.
        #[panel(Common, "Colour range")]
        range: [f64; 2] = [0.0, 1.0], COORDINATE_RANGE, "";
        /// The space of a point or an arrow. If unset, it is that of the geometry shader's input, or world if that is clip.
        #[panel(Common, "Space")]
        space: Option<CoordinateSpace> = None;
    }
}

section! {
    /// A [coding exercise](debugging.md#exercises): to make an object's shaders emit the geometry that others do.
    Exercise {
        /// The file stem of the solution. A stage that it lacks is the object's own.
        #[panel(Common, "Solution")]
        reference: String = String::new();
        /// What the student is asked to do.
        #[panel(Common, "Task")]
        text: String = String::new();
        /// The maximum distance between the two shapes.
        #[panel(Common, "Tolerance")]
        tolerance: f64 = 0.002, 0.0..=1e6, "m";
        /// The object, such as "primitives.1". If unset, it is the first that has `shaders`.
        #[panel(Common, "Object")]
        object: Option<String> = None;
        /// The times at which the shapes are compared.
        #[panel(Common, "Times")]
        times: Vec<f64> = vec![0.0, 0.9, 2.3], COORDINATE_RANGE, "s";
    }
}
