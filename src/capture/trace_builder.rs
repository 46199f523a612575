//! Builds the path tracer's scene from a view. It can run in time slices, so that a window stays responsive.

use super::{CaptureError, CaptureList, CaptureOutput, FeedbackRecorder, check_triangle_limit, list_captured_objects};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frustum, Mesh, Vertex, VertexWelder};
use crate::gl::Primitive;
use crate::render::{FrameParameters, Renderer};
use crate::shading::{Material, MaterialKind, Sky, Submesh};
use crate::trace::{Atmosphere, TraceObject, TraceSceneDescriptor};
use crate::world::World;
use glam::{Affine3A, DAffine3, DVec3, Vec3, Vec3Swizzles};
use std::time::Instant;

/// About 6 GB.
const MAX_TRIANGLES: usize = 40_000_000;
/// Points and lines have no area, so they are traced as quads of the width that GL draws.
const LINE_WIDTH_PX: f32 = 1.0;
/// The longest shadow for which grass outside the view is captured, in metres.
const MAX_SHADOW_LENGTH: f64 = 8.0;
/// The same for trees.
const MAX_TALL_SHADOW_LENGTH: f64 = 100.0;

/// Accumulates a [`TraceSceneDescriptor`].
pub struct TraceSceneBuilder {
    frame: FrameParameters,
    descriptor: TraceSceneDescriptor,
    recorder: Option<FeedbackRecorder>,
    /// The objects still to capture. The last is in progress, at `next_batch`.
    pending_lists: Vec<CaptureList>,
    next_batch: usize,
    triangle_count: usize,
    captured: CapturedMesh,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl TraceSceneBuilder {
    /// Starts with the world's meshes, spheres and atmosphere, which need no GL.
    pub fn new(world: &World, frame: &FrameParameters) -> Self {
        let time = frame.simulation.time;
        let is_orbited = world.find_orbit_pivot().is_some();
        let origin = if is_orbited { world.compute_rest_bounds().get_center() } else { frame.camera.eye };
        let settings = &world.get_scene().render;
        let atmosphere = Atmosphere {
            sky: Sky::clone(&world.sky),
            cloud_uv: world.compute_cloud_uv(origin.xz(), time),
            fog: world.get_fog(),
            background: settings.background.map(|color| color.to_encoded()),
            exposure: settings.exposure as f32,
            tone_curve: settings.tone,
        };
        let objects = world.solids.iter().filter(|solid| !solid.submeshes.is_empty()).map(|solid| TraceObject {
            mesh: solid.mesh.clone(),
            transform: (DAffine3::from_translation(-origin) * solid.compute_world_from_mesh(time.seconds))
                .as_affine3a(),
            submeshes: solid.submeshes.clone(),
            is_sphere: solid.sphere.is_some(),
        });
        Self {
            frame: frame.clone(),
            descriptor: TraceSceneDescriptor { origin, atmosphere, objects: objects.collect() },
            recorder: None,
            pending_lists: Vec::new(),
            next_batch: 0,
            triangle_count: 0,
            captured: CapturedMesh::default(),
            warnings: Vec::new(),
        }
    }

    /// Queues every object that shaders generate. Fails at once if their estimated triangles exceed the limit.
    pub fn queue_captured_objects(&mut self, renderer: &mut Renderer, world: &World) -> Result<(), CaptureError> {
        let frustum = compute_trace_frustum(world, &self.frame);
        let mut estimate = 0;
        for object in list_captured_objects(&renderer.passes, world) {
            let to_sun = world.sky.to_sun.as_dvec3();
            let frustum =
                frustum.sweep_along(to_sun * (object.descriptor.caster_height / to_sun.y).min(MAX_TALL_SHADOW_LENGTH));
            let list = CaptureList::new(renderer, world, &self.frame, &object, frustum)?;
            estimate += list.estimate_triangles();
            check_triangle_limit(&object.descriptor, estimate, MAX_TRIANGLES)?;
            self.pending_lists.push(list);
        }
        self.recorder = Some(FeedbackRecorder::new(&renderer.gl)?);
        Ok(())
    }

    /// Captures at least one batch, and continues until `deadline`. Returns true when the queue is empty.
    pub fn capture_batches(&mut self, deadline: Option<Instant>) -> Result<bool, CaptureError> {
        while let (Some(list), Some(recorder)) = (self.pending_lists.last(), &mut self.recorder) {
            let object = &list.object.descriptor;
            let material = object.create_traced_material.map_or_else(|| object.material.clone(), |create| create());
            for batch in &list.batches[self.next_batch..] {
                let mut captured = recorder.execute_capture(list, batch)?;
                captured.repair_vertices(object.id, &mut self.warnings);
                self.next_batch += 1;
                self.triangle_count += captured.vertices.len() / 3;
                check_triangle_limit(object, self.triangle_count, MAX_TRIANGLES)?;
                self.captured.add_batch(&captured, &material, &self.frame, self.descriptor.origin);
                if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    return Ok(false);
                }
            }
            self.pending_lists.pop();
            self.next_batch = 0;
        }
        Ok(true)
    }

    /// Returns the solids, followed by one object with all the triangles captured so far.
    pub fn into_descriptor(mut self) -> TraceSceneDescriptor {
        let CapturedMesh { mesh, submeshes, .. } = self.captured;
        self.descriptor.objects.push(TraceObject {
            mesh: mesh.into(),
            transform: Affine3A::IDENTITY,
            submeshes,
            is_sphere: false,
        });
        self.descriptor
    }
}

/// Grass outside the view shadows what is inside it, and a mirror or glass can show any of it.
fn compute_trace_frustum(world: &World, frame: &FrameParameters) -> Frustum {
    let mut submeshes = world.solids.iter().flat_map(|solid| &solid.submeshes);
    let has_specular =
        submeshes.any(|submesh| matches!(submesh.material.kind, MaterialKind::Mirror | MaterialKind::Glass));
    if has_specular || !world.get_scene().is_landscape() {
        return Frustum::UNBOUNDED;
    }
    let shadow_length = world.get_max_plant_height().unwrap_or(1.0) / f64::from(world.sky.to_sun.y);
    frame.compute_lod_frustum(world).add_margin(2.0 * shadow_length.min(MAX_SHADOW_LENGTH))
}

#[derive(Default)]
struct CapturedMesh {
    mesh: Mesh,
    submeshes: Vec<Submesh>,
    /// Keyed by the bits of a [`Vertex`].
    welder: VertexWelder<[u32; 11]>,
}

impl CapturedMesh {
    /// The mesh's positions are relative to `mesh_origin`.
    fn add_batch(&mut self, batch: &CaptureOutput, material: &Material, frame: &FrameParameters, mesh_origin: DVec3) {
        let offset = (batch.origin - mesh_origin).as_vec3();
        if batch.primitive == Primitive::Triangles {
            let triangles = batch.vertices.as_chunks().0.iter().map(|vertices| vertices.map(Vertex::from));
            self.add_triangles(triangles, offset, material);
        } else {
            let primitives = batch.vertices.chunks(batch.primitive.get_vertex_count());
            let quads = primitives.map(|ends| expand_line(frame, [ends[0].into(), ends[ends.len() - 1].into()]));
            self.add_triangles(quads.flatten(), offset, &Material::from_kind(MaterialKind::Unlit));
        }
    }

    /// Skips triangles that are not finite.
    fn add_triangles(&mut self, triangles: impl Iterator<Item = [Vertex; 3]>, offset: Vec3, material: &Material) {
        let Mesh { vertices, triangles: indices, .. } = &mut self.mesh;
        let first_triangle = indices.len();
        for triangle in triangles.filter(|triangle| triangle.iter().all(Vertex::is_finite)) {
            indices.push(triangle.map(|vertex| {
                let vertex = Vertex { position: vertex.position + offset, ..vertex };
                self.welder.get_or_insert_index(bytemuck::cast(vertex), || vertices.push(vertex))
            }));
        }
        self.welder.end_batch();
        match self.submeshes.last_mut().filter(|submesh| submesh.material == *material) {
            Some(submesh) => submesh.triangles.end = indices.len(),
            None => {
                self.submeshes.push(Submesh { triangles: first_triangle..indices.len(), material: material.clone() })
            }
        }
    }
}

/// Returns a camera-facing quad that extends half its width beyond each end of the line.
fn expand_line(frame: &FrameParameters, [start, end]: [Vertex; 2]) -> [[Vertex; 3]; 2] {
    let eye = frame.to_local_point(frame.camera.eye);
    let focal_length_px = frame.get_lod_view().focal_length_px as f32;
    // Parallel to the image plane, so that lines at one depth are coplanar.
    let normal = -frame.camera.get_forward().as_vec3();
    let side = (end.position - start.position).cross(normal).normalize_or(normal.any_orthonormal_vector());
    let create_corner = |vertex: Vertex, side_sign: f32, length_sign: f32| {
        let half_width = LINE_WIDTH_PX / 2.0 * (eye - vertex.position).length() / focal_length_px;
        Vertex {
            position: vertex.position + half_width * (side_sign * side + length_sign * normal.cross(side)),
            ..vertex
        }
    };
    let [a, b] = [-1.0, 1.0].map(|side_sign| create_corner(start, side_sign, -1.0));
    let [c, d] = [-1.0, 1.0].map(|side_sign| create_corner(end, side_sign, 1.0));
    [[a, b, c], [c, b, d]]
}
