//! Rejects combinations of settings that are each valid alone.

use super::{CameraSettings, CurveSettings, GrassSettings, PrimitiveSettings, RootPlacement, Scene};
use crate::conventions::list_semantic_names;
use crate::diagnostic::{Diagnostic, find_nearest_name};
use crate::geometry::{Basis, CurveStyle};
use glam::{DMat4, DVec4};
use std::f64::consts::PI;

/// The maximum number of blades within `grass.range`. The meadow has about 1% of this.
const MAX_BLADES: f64 = 1e9;
const MAX_GRID_ROOTS: f64 = 1e6;
pub(crate) const MAX_SCATTERED_INSTANCES: f64 = 1e6;
const MAX_SCATTERED_TREES: f64 = 2e5;
const MAX_LINE_WIDTH_PX: f64 = 1000.0;

/// Fails unless `is_valid`, with `message` after the name of `key`.
fn check_setting(is_valid: bool, key: &str, message: impl std::fmt::Display) -> Result<(), Diagnostic> {
    is_valid.ok_or_else(|| Diagnostic::from_message(format!("`{key}` {message}")).with_key(key))
}

impl Scene {
    /// An error has the key of the setting to change, and no location.
    pub(crate) fn validate_settings(&self) -> Result<(), Diagnostic> {
        validate_camera(&self.camera)?;
        let has_route = self.waypoints.iter().any(|waypoint| waypoint.eye != self.waypoints[0].eye);
        check_setting(has_route || !self.camera.tour, "camera.tour", "needs `[[waypoints]]` at two or more positions")?;
        for (path, grass) in self.list_grass_layers() {
            validate_grass(&grass, &path)?;
        }
        for (index, sphere) in self.spheres.iter().enumerate() {
            let is_valid = sphere.path.as_ref().is_none_or(|path| path.iter().any(|&point| point != path[0]));
            check_setting(is_valid, &format!("spheres.{index}.path"), "needs two or more distinct points")?;
        }
        for (index, curves) in self.curves.iter().enumerate() {
            validate_curves(curves, &format!("curves.{index}"))?;
        }
        for (index, mesh) in self.meshes.iter().enumerate() {
            check_setting(
                mesh.file.is_some() != mesh.shape.is_some(),
                &format!("meshes.{index}"),
                "needs a `file` or a `shape`, and not both",
            )?;
            check_setting(
                mesh.shape.is_none() || mesh.shaders.is_none(),
                &format!("meshes.{index}.shaders"),
                "needs a `file`",
            )?;
        }
        for (index, trees) in self.trees.iter().enumerate() {
            let candidate_count = trees.scatter.unwrap_or(0.0) * PI * trees.range.powi(2);
            let message = format!(
                "puts up to {candidate_count:.1e} trees within `range`, and the limit is {MAX_SCATTERED_TREES:.0e}; lower either"
            );
            check_setting(candidate_count <= MAX_SCATTERED_TREES, &format!("trees.{index}.scatter"), message)?;
        }
        for (index, primitives) in self.primitives.iter().enumerate() {
            validate_primitives(primitives, &format!("primitives.{index}"))?;
        }
        let names = list_semantic_names();
        for (name, semantic) in &self.bindings.0 {
            let nearest = find_nearest_name(semantic, names.iter().map(String::as_str));
            let message = format!("cannot be `{semantic}`; did you mean `{nearest}`? `sward bindings` lists the names");
            check_setting(names.contains(semantic), &format!("bindings.{name}"), message)?;
        }
        for (index, watch) in self.watches.iter().enumerate() {
            check_setting(
                watch.range[0] != watch.range[1],
                &format!("watches.{index}.range"),
                "needs two different values",
            )?;
        }
        if let Some(exercise) = &self.exercise {
            check_setting(!exercise.reference.is_empty(), "exercise", "needs a `reference`")?;
            check_setting(!exercise.times.is_empty(), "exercise.times", "is empty")?;
        }
        Ok(())
    }
}

fn validate_primitives(settings: &PrimitiveSettings, path: &str) -> Result<(), Diagnostic> {
    let has_file = settings.file.is_some();
    check_setting(!has_file || settings.count.is_none(), &format!("{path}.count"), "cannot be combined with `file`")?;
    let is_valid_define = |define: &String| {
        !define.is_empty() && define.chars().all(|character| character.is_ascii() && !character.is_control())
    };
    check_setting(
        settings.defines.iter().flatten().all(is_valid_define),
        &format!("{path}.defines"),
        "must each be one line of ASCII",
    )?;
    let mut expected = settings.count.map(|count| ("count", count as usize));
    for column in settings.attributes.0.iter() {
        let Some(count) = column.count_vertices() else { continue };
        let (other, expected_count) = *expected.get_or_insert((&column.name, count));
        let message =
            format!("has {count} values, but `{other}` gives {expected_count} vertices; give it one for each");
        check_setting(count == expected_count, &format!("{path}.attributes.{}", column.name), message)?;
    }
    let vertex_count = expected.map_or(0, |(_, count)| count);
    if let Some(indices) = &settings.indices {
        let key = format!("{path}.indices");
        check_setting(!has_file, &key, "cannot be combined with `file`")?;
        let max_index = indices.iter().copied().max().unwrap_or(0);
        check_setting(
            (max_index as usize) < vertex_count,
            &key,
            format!("reaches {max_index}, but there are {vertex_count} vertices, counted from 0"),
        )?;
    }
    Ok(())
}

fn validate_camera(camera: &CameraSettings) -> Result<(), Diagnostic> {
    let has_direction = camera.eye.is_none() || camera.eye != camera.target;
    check_setting(has_direction, "camera.target", "is at `camera.eye`; move one of them")?;
    let Some(matrix) = camera.to_world.as_ref().map(DMat4::from_cols_array) else { return Ok(()) };
    check_setting(
        camera.eye.or(camera.target).is_none(),
        "camera.to_world",
        "cannot be combined with `eye` or `target`",
    )?;
    check_setting(
        matrix.determinant() > 0.0 && matrix.row(3) == DVec4::W,
        "camera.to_world",
        "must read: right, 0, up, 0, back, 0, position, 1, with right-handed axes",
    )
}

fn validate_grass(grass: &GrassSettings, path: &str) -> Result<(), Diagnostic> {
    for (name, [min, max]) in
        [("height", grass.height), ("slope", grass.slope), ("altitude", grass.altitude.unwrap_or_default())]
    {
        check_setting(
            min <= max,
            &format!("{path}.{name}"),
            format!("must be in increasing order, but its minimum, {min}, exceeds its maximum, {max}"),
        )?;
    }
    if let Some(points) = &grass.path {
        check_setting(grass.on.is_none(), "grass.path", "cannot be combined with `on`")?;
        check_setting(
            points.iter().any(|point| point.with_y(0.0) != points[0].with_y(0.0)),
            "grass.path",
            "needs two or more distinct points",
        )?;
    }
    if grass.on.is_some() {
        let has_ground_layout = grass.extent.is_some() || grass.placement == RootPlacement::Grid;
        return check_setting(!has_ground_layout, "grass.on", "covers the whole mesh, so it takes no `extent` or grid");
    }
    let field_area = grass.extent.unwrap_or(f64::INFINITY).powi(2);
    if grass.placement == RootPlacement::Grid {
        let message = format!("is a grid, so it needs an `extent` that contains at most {MAX_GRID_ROOTS} roots");
        check_setting(grass.density * field_area <= MAX_GRID_ROOTS, "grass.placement", message)?;
    }
    let blade_count = grass.density * (PI * grass.range.powi(2)).min(field_area);
    let message = format!(
        "puts {blade_count:.1e} blades within range, and the limit is {MAX_BLADES:.0e}; \
         lower `{path}.density`, `{path}.range` or `grass.extent`"
    );
    check_setting(blade_count <= MAX_BLADES, &format!("{path}.density"), message)
}

fn validate_curves(curves: &CurveSettings, path: &str) -> Result<(), Diagnostic> {
    let format_key = |name| format!("{path}.{name}");
    let sources = [curves.points.is_some(), curves.file.is_some(), curves.shape.is_some()];
    let source_count = sources.into_iter().filter(|&is_given| is_given).count();
    check_setting(source_count == 1, path, "needs exactly one of `points`, `file` and `shape`")?;
    if let Some(points) = &curves.points {
        let basis = curves.basis.unwrap_or(Basis::Bezier);
        if let Err(error) = basis.validate_point_count(points.len(), curves.closed.unwrap_or(false)) {
            return check_setting(false, &format_key("points"), format!("do not fit the basis: {error}"));
        }
        let color_count = curves.colors.as_ref().map_or(points.len(), Vec::len);
        let message = format!("has {color_count} colours for {} points", points.len());
        check_setting(color_count == points.len(), &format_key("colors"), message)?;
    }
    check_setting(curves.colors.as_ref().is_none_or(|colors| !colors.is_empty()), &format_key("colors"), "is empty")?;

    let is_too_wide = curves.style == Some(CurveStyle::Line) && curves.width > Some(MAX_LINE_WIDTH_PX);
    let message = format!("is in pixels for a line, and the limit is {MAX_LINE_WIDTH_PX}");
    check_setting(!is_too_wide, &format_key("width"), message)?;

    let instance_count = curves.scatter.unwrap_or(0.0) * PI * curves.range.powi(2);
    let message = format!(
        "puts {instance_count:.1e} instances within `range`, and the limit is {MAX_SCATTERED_INSTANCES:.0e}; lower either"
    );
    check_setting(instance_count <= MAX_SCATTERED_INSTANCES, &format_key("scatter"), message)
}
