//! Replaces an object's plants by instances of a few of them.
//!
//! It sees only triangles and roots, so it suits any shader. Each plant is turned and scaled into a standard pose, and
//! takes the most similar prototype that has as many vertices. If none is similar enough, it becomes one.

use super::{CaptureError, CaptureOutput};
use crate::formats::export::{InstanceTransform, MeshFile, VertexExtras};
use crate::geometry::{PlantParameters, Vertex, hash_u64};
use crate::render::ObjectDescriptor;
use glam::{DVec3, Mat3, Quat, Vec3};
use rustc_hash::FxHashMap;

const MAX_PROTOTYPE_COUNT: usize = 48;
/// Prototypes stop being added when they have this many vertices in all, which a few trees reach.
const MAX_PROTOTYPE_VERTICES: usize = 400_000;
/// A plant is similar enough if its vertices are within about this fraction of its size, and its colours within a similar fraction.
const MAX_DISTANCE: f32 = 0.08;
/// Plants are compared at this many of their vertices.
const SAMPLE_COUNT: usize = 12;

/// Returns each plant's root, and its vertices relative to that, in the order that they were emitted.
pub(super) fn group_by_root(batch: &CaptureOutput, roots: &[Vec3]) -> Vec<(Vec3, Vec<Vertex>)> {
    let mut indices = FxHashMap::default();
    let mut plants: Vec<(Vec3, Vec<Vertex>)> = Vec::new();
    let count = batch.primitive.get_vertex_count();
    for (vertices, roots) in batch.vertices.chunks(count).zip(roots.chunks(count)) {
        if roots[0].is_finite() && vertices.iter().all(|&vertex| Vertex::from(vertex).is_finite()) {
            let index = *indices.entry(roots[0].to_array().map(f32::to_bits)).or_insert(plants.len());
            if index == plants.len() {
                plants.push((roots[0], Vec::new()));
            }
            plants[index].1.extend(
                vertices.iter().map(|&vertex| Vertex { position: vertex.position - roots[0], ..vertex.into() }),
            );
        }
    }
    plants
}

/// A plant's orientation and size, and its shape and colour without them.
struct Pose {
    rotation: Quat,
    size: f32,
    samples: [[Vec3; 2]; SAMPLE_COUNT],
}

impl Pose {
    /// The first axis points to the plant's centroid, and the second toward its last vertex, which is a blade's tip.
    fn new(vertices: &[Vertex]) -> Self {
        let centroid = vertices.iter().map(|vertex| vertex.position).sum::<Vec3>() / vertices.len() as f32;
        let size = (vertices.iter().map(|vertex| vertex.position.length_squared()).sum::<f32>()
            / vertices.len() as f32)
            .sqrt()
            .max(1e-12);
        let axis = centroid.normalize_or(Vec3::Y);
        let side = vertices[vertices.len() - 1]
            .position
            .reject_from_normalized(axis)
            .try_normalize()
            .filter(|side| side.dot(axis).abs() < 1e-3)
            .unwrap_or(axis.any_orthonormal_vector());
        let rotation = Quat::from_mat3(&Mat3::from_cols(axis, side, axis.cross(side))).normalize();
        let samples = std::array::from_fn(|index| {
            let vertex = vertices[index * (vertices.len() - 1) / (SAMPLE_COUNT - 1)];
            [rotation.inverse() * vertex.position / size, vertex.albedo.max(Vec3::ZERO).map(f32::sqrt)]
        });
        Self { rotation, size, samples }
    }

    fn measure_distance(&self, other: &Self) -> f32 {
        let pairs = self.samples.as_flattened().iter().zip(other.samples.as_flattened());
        (pairs.map(|(a, b)| a.distance_squared(*b)).sum::<f32>() / SAMPLE_COUNT as f32).sqrt()
    }
}

struct Prototype {
    vertices: Vec<Vertex>,
    vertices_per_primitive: usize,
    pose: Pose,
    instances: Vec<InstanceTransform>,
}

pub(super) struct PlantInstancer {
    parameters: PlantParameters,
    prototypes: Vec<Prototype>,
    /// The sum and the maximum, over plants, of the greatest distance by which a vertex has moved.
    error_sum: f64,
    max_error: f32,
}

impl PlantInstancer {
    pub(super) fn new(parameters: PlantParameters) -> Self {
        Self { parameters, prototypes: Vec::new(), error_sum: 0.0, max_error: 0.0 }
    }

    pub(super) fn add_batch(&mut self, batch: &CaptureOutput, roots: &[Vec3]) {
        // The first plants become the prototypes, and a batch begins with its longest.
        let mut plants = group_by_root(batch, roots);
        plants.sort_by_cached_key(|(root, _)| hash_u64(root.element_sum().to_bits().into()));
        for (root, vertices) in plants {
            let pose = Pose::new(&vertices);
            let translation = batch.origin + root.as_dvec3();
            let is_full = self.prototypes.len() >= MAX_PROTOTYPE_COUNT
                || self.prototypes.iter().map(|prototype| prototype.vertices.len()).sum::<usize>()
                    > MAX_PROTOTYPE_VERTICES;
            let candidates = self.prototypes.iter_mut().filter(|prototype| prototype.vertices.len() == vertices.len());
            let nearest = candidates
                .map(|prototype| (prototype.pose.measure_distance(&pose), prototype))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, prototype)) = nearest.filter(|&(distance, _)| is_full || distance < MAX_DISTANCE) else {
                let instances = vec![InstanceTransform { translation, rotation: Quat::IDENTITY, scale: 1.0 }];
                self.prototypes.push(Prototype {
                    vertices,
                    vertices_per_primitive: batch.primitive.get_vertex_count(),
                    pose,
                    instances,
                });
                continue;
            };
            let (rotation, scale) =
                ((pose.rotation * prototype.pose.rotation.inverse()).normalize(), pose.size / prototype.pose.size);
            prototype.instances.push(InstanceTransform { translation, rotation, scale });
            let transform = Mat3::from_quat(rotation) * scale;
            let error = prototype
                .vertices
                .iter()
                .zip(&vertices)
                .map(|(copy, original)| original.position.distance_squared(transform * copy.position))
                .fold(0.0, f32::max)
                .sqrt();
            (self.error_sum, self.max_error) = (self.error_sum + f64::from(error), self.max_error.max(error));
        }
    }

    /// Returns a line that tells how far the shapes stray, unless there were no plants.
    pub(super) fn write_prototypes(
        self,
        file: &mut MeshFile,
        object: &ObjectDescriptor,
    ) -> Result<Option<String>, CaptureError> {
        let (mesh_count, plant_count) =
            (self.prototypes.len(), self.prototypes.iter().map(|prototype| prototype.instances.len()).sum::<usize>());
        for (index, Prototype { vertices, vertices_per_primitive, instances, .. }) in
            self.prototypes.into_iter().enumerate()
        {
            file.begin_object(&format!("{} {index}", object.id), &object.material);
            let roots = vec![Vec3::ZERO; vertices.len()];
            file.add_batch(
                DVec3::ZERO,
                vertices_per_primitive,
                vertices.into_iter(),
                VertexExtras { plants: Some((self.parameters, &roots)), ..VertexExtras::default() },
            )?;
            file.set_instances(instances);
        }
        Ok((plant_count > 0).then(|| {
            let mean_error = self.error_sum / plant_count as f64;
            format!("{}: {plant_count} instances of {mesh_count} meshes; a plant strays by {mean_error:.3} m on average, and by {:.3} m at most", object.id, self.max_error)
        }))
    }
}
