//! The format-independent contents of a curve or mesh file, and the limits that every importer applies.

use crate::diagnostic::{Diagnostic, reject};
use crate::geometry::{Camera, CurveStyle, Mesh, Strands};
use crate::shading::{Srgb, Submesh};
use glam::{DQuat, DVec3};
use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

/// The maximum number of curve points in a file. A million strands of hair have about half as many.
pub(crate) const MAX_POINT_COUNT: usize = 1 << 25;
/// Products of larger numbers would overflow an f32.
const MAX_MAGNITUDE: f64 = 1e9;
const ORIGIN_GRID_SPACING: f64 = 4096.0;

/// The axis of a file that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum UpAxis {
    /// As in Sward's world space.
    #[default]
    Y,
    /// As in Blender and most CAD programs.
    Z,
    /// A .bcc file can state it.
    X,
    /// As in SVG.
    #[strum(serialize = "-y")]
    MinusY,
}

impl UpAxis {
    /// Returns the rotation that takes it to +y.
    pub(crate) fn get_rotation(self) -> DQuat {
        match self {
            Self::Y => DQuat::IDENTITY,
            Self::Z => DQuat::from_rotation_x(-FRAC_PI_2),
            Self::X => DQuat::from_rotation_z(FRAC_PI_2),
            Self::MinusY => DQuat::from_rotation_x(PI),
        }
    }
}

/// The curves and faces of an imported file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// Its curves.
    pub strands: Strands,
    /// The other numeric columns of a table, each with its heading and a value for each point of `strands`.
    pub(crate) columns: Vec<(String, Vec<f32>)>,
    /// Its faces.
    pub mesh: Arc<Mesh>,
    /// The materials of `mesh`.
    pub submeshes: Vec<Submesh>,
    /// The up axis that the file states or that its format implies.
    pub up_axis: UpAxis,
    /// The style of `strands` if the scene specifies none.
    pub(crate) default_style: CurveStyle,
    /// The background if the file is opened without a scene. `None` selects the default.
    pub(crate) background: Option<Srgb>,
    /// The view if the file is opened without a scene.
    pub(crate) camera: Option<Camera>,
    /// Content that was ignored.
    pub warnings: Vec<Diagnostic>,
}

pub(crate) fn validate_point_count(count: usize) -> Result<(), Diagnostic> {
    if count > MAX_POINT_COUNT {
        reject!("its curves have more points than the limit of {MAX_POINT_COUNT}");
    }
    Ok(())
}

/// The maximum number of a mesh's vertices, and of its triangles, where a small file could describe more.
const MAX_MESH_ELEMENT_COUNT: usize = 1 << 26;

pub(crate) fn validate_mesh_size(vertex_count: usize, triangle_count: usize) -> Result<(), Diagnostic> {
    if vertex_count.max(triangle_count) > MAX_MESH_ELEMENT_COUNT {
        reject!(
            "it has {vertex_count} vertices and {triangle_count} triangles, and the limit of each is {MAX_MESH_ELEMENT_COUNT}"
        );
    }
    Ok(())
}

/// Returns `number` if it is finite and within ±10⁹.
#[inline]
pub(crate) fn validate_number(number: f64) -> Result<f64, Diagnostic> {
    if number.abs() <= MAX_MAGNITUDE {
        return Ok(number);
    }
    reject!("{number:e} is not a finite number within ±{MAX_MAGNITUDE:e}")
}

/// Returns the origin to which a file's positions are made relative. Near zero it is zero, which loses no precision.
pub(crate) fn choose_origin(first_position: DVec3) -> DVec3 {
    (first_position / ORIGIN_GRID_SPACING).round() * ORIGIN_GRID_SPACING
}
