//! Draws a curve by clicks, and adds and removes the knots of one.

use super::placement::round_point;
use super::select::Selection;
use crate::app::project::Project;
use crate::app::view::View;
use crate::geometry::{Basis, Camera, CurveStyle};
use crate::scene::{CurveSettings, Override};
use crate::shading::Srgb;
use crate::world::World;
use anyhow::Result;
use glam::{DVec2, DVec3};

/// A new tube's width, as a fraction of its distance.
const RELATIVE_WIDTH: f64 = 0.02;
/// A click within this angle of the previous knot ends the drawing.
const DOUBLE_CLICK_RADIANS: f64 = 0.005;
const NEW_CURVE_COLOR: Srgb = Srgb::from_hex(0xe8783c);

pub(crate) struct CurveDrawing {
    /// The curve's index. It exists from the second click.
    curve_index: usize,
    pub(crate) first_knot: Option<DVec3>,
    /// The number of undo steps before the drawing.
    step_count: usize,
}

/// Returns the Bézier chain of a Catmull-Rom spline through `knots`, with handles that do not overshoot a short span.
fn fit_chain(knots: &[DVec3]) -> Vec<DVec3> {
    let get_tangent =
        |index: usize| (knots[(index + 1).min(knots.len() - 1)] - knots[index.saturating_sub(1)]).normalize_or_zero();
    let spans = knots.array_windows().enumerate().flat_map(|(index, &[start, end])| {
        let length = start.distance(end) / 3.0;
        [start + length * get_tangent(index), end - length * get_tangent(index + 1), end]
    });
    knots[..1].iter().copied().chain(spans).collect()
}

/// The `points` of a curve in the scene, each with the index of the original point whose colour it has.
pub(crate) struct EditablePoints {
    pub(crate) points: Vec<DVec3>,
    source_indices: Vec<usize>,
    /// The number of points from one knot to the next.
    pub(crate) stride: usize,
}

impl EditablePoints {
    pub(crate) fn new(curve: &CurveSettings) -> Option<Self> {
        let points = curve.points.clone()?;
        let stride = if curve.basis.unwrap_or(Basis::Bezier) == Basis::Bezier { 3 } else { 1 };
        Some(Self { source_indices: (0..points.len()).collect(), points, stride })
    }

    /// A knot takes its handles along.
    pub(crate) fn move_point(&mut self, index: usize, position: DVec3) {
        let offset = position - self.points[index];
        let reach = usize::from(self.stride > 1 && index.is_multiple_of(self.stride));
        self.points
            .iter_mut()
            .take(index + reach + 1)
            .skip(index.saturating_sub(reach))
            .for_each(|point| *point += offset);
    }

    /// Returns the points that replace the inner ones of the span at `start`, to give it a knot in the middle.
    pub(crate) fn split_span(&self, start: usize) -> Option<Vec<DVec3>> {
        Some(match *self.points.get(start..=start + self.stride)? {
            [a, b, c, d] => {
                let [ab, bc, cd] = [a.midpoint(b), b.midpoint(c), c.midpoint(d)];
                vec![ab, ab.midpoint(bc), ab.midpoint(bc).midpoint(bc.midpoint(cd)), bc.midpoint(cd), cd]
            }
            [a, .., b] => vec![a.midpoint(b)],
            _ => return None,
        })
    }

    pub(crate) fn insert_knot(&mut self, start: usize) {
        let Some(points) = self.split_span(start) else { return };
        self.source_indices.splice(start + 1..start + self.stride, vec![start + 1; points.len()]);
        self.points.splice(start + 1..start + self.stride, points);
    }

    /// Removes a knot with its handles. A handle is retracted into its knot instead.
    pub(crate) fn remove_point(&mut self, index: usize) {
        if !index.is_multiple_of(self.stride) {
            self.points[index] = self.points[(index + 1) / self.stride * self.stride % self.points.len()];
        } else if self.points.len() > self.stride + 1 {
            let start = index.saturating_sub(self.stride / 2).min(self.points.len() - self.stride);
            self.points.drain(start..start + self.stride);
            self.source_indices.drain(start..start + self.stride);
        }
    }

    /// Returns the changes to the curve at `path`. `distance` sets the precision of the points that have moved.
    pub(crate) fn list_changes(&self, path: &str, curve: &CurveSettings, distance: f64) -> Vec<Override> {
        let round_moved = |point: &DVec3| {
            if curve.points.iter().flatten().any(|old| old == point) { *point } else { round_point(*point, distance) }
        };
        let mut changes =
            vec![Override::new(format!("{path}.points"), Vec::from_iter(self.points.iter().map(round_moved)))];
        if let Some(colors) = curve.colors.as_ref().filter(|colors| colors.len() != self.points.len()) {
            changes.push(Override::new(
                format!("{path}.colors"),
                Vec::from_iter(self.source_indices.iter().map(|&index| colors[index])),
            ));
        }
        changes
    }
}

/// Returns the point at `depth` along `direction`. A point in the grass or under the ground comes nearer, until it can be seen.
fn place_knot(world: &World, camera: &Camera, direction: DVec3, depth: f64) -> DVec3 {
    let knot = camera.eye + direction * depth / direction.dot(camera.get_forward());
    let clearance = 0.8 * world.get_max_plant_height().unwrap_or(0.0);
    let is_buried = |point: DVec3| {
        world.get_scene().is_landscape()
            && point.y < world.terrain.sample_height(DVec2::new(point.x, point.z)) + clearance
    };
    let mut candidates = (0..20).map(|step| knot.lerp(camera.eye, f64::from(step) / 30.0));
    candidates.find(|&point| !is_buried(point)).unwrap_or(knot)
}

impl CurveDrawing {
    pub(crate) fn new(project: &Project) -> Self {
        Self {
            curve_index: project.get_scene().curves.len(),
            first_knot: None,
            step_count: project.count_scene_steps(),
        }
    }

    /// A finished drawing is one undo step.
    pub(crate) fn finish_drawing(self, project: &mut Project) {
        project.join_scene_steps(self.step_count);
    }

    /// Returns true if the drawing has one knot, which is not in the scene yet.
    pub(crate) fn has_single_knot(&self, project: &Project) -> bool {
        self.first_knot.is_some() && project.count_scene_steps() <= self.step_count
    }

    /// Adds a knot under `position`, at the depth of the previous one. Returns false for a double click, which adds none.
    pub(crate) fn add_knot(
        &mut self,
        position: DVec2,
        view: &View,
        project: &mut Project,
        selection: &mut Selection,
    ) -> Result<bool> {
        let camera = view.get_camera();
        let existing = project.get_scene().curves.get(self.curve_index).and_then(|curve| curve.points.as_ref());
        let mut knots =
            existing.map_or(Vec::from_iter(self.first_knot), |points| points.iter().step_by(3).copied().collect());
        let last_depth = knots.last().map(|knot| (knot - camera.eye).dot(camera.get_forward()));
        let depth = last_depth.filter(|&depth| depth > 0.0).unwrap_or(view.get_working_distance());
        let direction = camera.unproject_pixel(position * view.size.as_dvec2(), view.size);
        if knots.last().is_some_and(|last| (last - camera.eye).angle_between(direction) < DOUBLE_CLICK_RADIANS) {
            return Ok(false);
        }
        knots.push(place_knot(project.get_world(), &camera, direction, depth));
        self.first_knot = Some(knots[0]);
        if knots.len() < 2 {
            return Ok(true);
        }
        let path = format!("curves.{}", self.curve_index);
        let points = Vec::from_iter(fit_chain(&knots).into_iter().map(|point| round_point(point, depth)));
        let mut changes = vec![Override::new(format!("{path}.points"), points)];
        if existing.is_none() {
            let width = round_point(DVec3::splat(RELATIVE_WIDTH * depth), 10.0 * depth).x;
            changes.extend([
                Override::new(format!("{path}.style"), CurveStyle::Tube),
                Override::new(format!("{path}.width"), width),
                Override::new(format!("{path}.color"), NEW_CURVE_COLOR),
            ]);
        }
        project.change_settings(&changes, true)?;
        *selection = Selection { path: Some(path), is_picked: true };
        Ok(true)
    }
}

#[test]
fn inserting_a_knot_keeps_the_shape_and_removing_one_keeps_a_chain() {
    let points = vec![DVec3::ZERO, DVec3::Y, DVec3::ONE, DVec3::X];
    let curve = CurveSettings { points: Some(points), colors: Some(vec![NEW_CURVE_COLOR; 4]), ..Default::default() };
    let mut editable = EditablePoints::new(&curve).unwrap();
    editable.insert_knot(0);
    assert_eq!((editable.points.len(), editable.points[3]), (7, DVec3::new(0.5, 0.75, 0.375)));
    assert_eq!(editable.list_changes("curves.0", &curve, 1.0)[1].value.as_ref().unwrap().as_array().unwrap().len(), 7);
    editable.remove_point(6);
    editable.remove_point(0);
    assert_eq!((editable.points.len(), editable.points[3]), (4, DVec3::new(0.5, 0.75, 0.375)));
}
