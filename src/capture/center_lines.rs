//! Exports the centre lines of plants and strands.
//!
//! A plant's comes from what its shader emits, so it has the wind and any edit. Curves and branches have theirs on the
//! CPU, and are written at rest.

use super::instancing::group_by_root;
use super::{CaptureError, ExportPlan};
use crate::formats::export::StrandFile;
use crate::geometry::{ControlPoint, CubicBezier, Frustum, PlantParameters, Vertex, iter_spans};
use crate::scene::ObjectId;
use crate::world::World;
use glam::{DVec3, Quat, Vec3};

/// A span gets one more point for each such turn, in radians.
const MAX_TURN: f32 = 0.25;

/// Each row of vertices at one fraction of the length becomes a point, as wide as the row. A head is left out of its
/// stalk's last row, which is the two vertices that were emitted first.
fn find_center_line(vertices: &[Vertex], parameters: PlantParameters) -> Vec<ControlPoint> {
    let get_fraction = |vertex: &Vertex| parameters.get_length_fraction(vertex, Vec3::ZERO);
    let mut sorted = vertices.to_vec();
    sorted.sort_by(|a, b| get_fraction(a).total_cmp(&get_fraction(b)));
    let create_point = |row: &[Vertex]| {
        let other = row.iter().find(|vertex| vertex.position != row[0].position).unwrap_or(&row[0]);
        ControlPoint {
            position: row[0].position.midpoint(other.position),
            width: row[0].position.distance(other.position),
            color: row[0].albedo,
        }
    };
    sorted.chunk_by(|a, b| get_fraction(a) == get_fraction(b)).map(create_point).collect()
}

/// Returns points on a chain of spans, after `rotation` and `scale`. Its width falls by `taper` toward its end.
fn sample_chain(chain: &[ControlPoint], taper: f32, rotation: Quat, scale: f32) -> Vec<ControlPoint> {
    let sample_span = |span: CubicBezier<ControlPoint>| {
        let step_count = 1 + (span.to_path().estimate_turning_angle() / MAX_TURN) as u16;
        (1..=step_count).map(move |step| span.evaluate_point(f32::from(step) / f32::from(step_count)))
    };
    let mut points = Vec::from_iter(chain[..1].iter().copied().chain(iter_spans(chain).flat_map(sample_span)));
    let last_index = (points.len() - 1).max(1) as f32;
    for (index, point) in points.iter_mut().enumerate() {
        point.position = rotation * point.position * scale;
        point.width *= scale * (1.0 - taper * index as f32 / last_index);
    }
    points
}

impl ExportPlan<'_> {
    /// Objects that have no centre lines, such as the ground, are skipped.
    pub(crate) fn write_center_lines(mut self, world: &World, file: &mut StrandFile) -> Result<(), CaptureError> {
        for (list, frame) in self.lists.iter().zip(&self.frames) {
            let id = list.object.descriptor.id;
            let view = frame.get_lod_view();
            if let ObjectId::Curve(index) = id {
                let curve = &world.curves[index];
                for instance in curve.find_instances(world, &view, &Frustum::UNBOUNDED, f64::INFINITY) {
                    let rotation = Quat::from_rotation_y(instance.rotation);
                    let origin =
                        instance.translation + rotation.as_dquat() * curve.chains.origin * f64::from(instance.scale);
                    curve.chains.iter_chains().try_for_each(|chain| {
                        file.add_strand(
                            origin,
                            &sample_chain(chain, curve.settings.taper as f32, rotation, instance.scale),
                        )
                    })?;
                }
            } else if let ObjectId::Branches(index) = id {
                let color = world.get_scene().trees[index].bark_color.to_linear();
                for tree in world.find_trees(index, &view, &Frustum::UNBOUNDED) {
                    for span in &world.tree_models[index].spans {
                        let chain = span.map(|point| ControlPoint {
                            position: point.position,
                            width: 2.0 * point.radius,
                            color,
                        });
                        file.add_strand(
                            tree.position,
                            &sample_chain(&chain, 0.0, Quat::from_rotation_y(tree.yaw), tree.height),
                        )?;
                    }
                }
            } else if let (Some(parameters), Some(recorder)) =
                (list.object.descriptor.plants.filter(|_| id.is_grass()), &mut self.recorder)
            {
                for batch in &list.batches {
                    let captured = recorder.execute_capture(list, batch)?;
                    for (root, vertices) in group_by_root(&captured, &recorder.capture_roots(list, batch)?) {
                        file.add_strand(captured.origin + DVec3::from(root), &find_center_line(&vertices, parameters))?;
                    }
                }
            }
        }
        Ok(())
    }
}
