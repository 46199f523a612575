//! Exports a world at full detail, streaming it to a mesh file one batch at a time.

use super::instancing::PlantInstancer;
use super::morphing::{MorphFrames, MorphTargets};
use super::{CaptureError, CaptureList, FeedbackRecorder, check_triangle_limit, list_captured_objects};
use crate::diagnostic::Diagnostic;
use crate::formats::export::{MeshFile, ShardAssignment, VertexExtras};
use crate::geometry::{Camera, Frustum, Vertex};
use crate::render::{FrameParameters, ObjectDescriptor, PassList, Renderer, SceneObject};
use crate::scene::ObjectId;
use crate::world::{LodMode, Solid, World};
use glam::{DVec2, Vec3Swizzles};
use std::f64::consts::{FRAC_1_SQRT_2, PI};

/// A .glb with this many is near the format's limit of 4 GiB.
const MAX_TRIANGLES: usize = 60_000_000;

/// The objects to export.
pub(crate) struct ExportSelection<'a> {
    /// Those that shaders generate. Without any, the export needs no GL.
    pub(crate) objects: Vec<SceneObject>,
    solids: Vec<&'a Solid>,
}

impl<'a> ExportSelection<'a> {
    /// Selects the objects whose dotted path is or starts with one of `prefixes`, or all if there are none.
    pub(crate) fn new(passes: &PassList, world: &'a World, prefixes: &[String]) -> Result<Self, CaptureError> {
        let has_prefix = |name: &str, prefix: &str| {
            name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let mut objects = list_captured_objects(passes, world);
        let solids = world.solids.iter().filter(|solid| !solid.submeshes.is_empty());
        let ids = objects.iter().map(|object| object.descriptor.id).chain(solids.clone().map(|solid| solid.id));
        let available = Vec::from_iter(ids.map(|id| id.to_string()));
        if let Some(prefix) = prefixes.iter().find(|prefix| !available.iter().any(|name| has_prefix(name, prefix))) {
            return Err(CaptureError::UnknownObject { requested: prefix.clone(), available });
        }
        let is_selected =
            |id: ObjectId| prefixes.is_empty() || prefixes.iter().any(|prefix| has_prefix(&id.to_string(), prefix));
        objects.retain(|object| is_selected(object.descriptor.id));
        Ok(Self { objects, solids: solids.filter(|solid| is_selected(solid.id)).collect() })
    }
}

/// The part of the ground that is exported.
#[derive(Clone, Copy)]
pub(crate) struct GroundRegion {
    pub(crate) center: DVec2,
    pub(crate) radius: f64,
    /// The maximum distance from the ground at `center` to a root, in three dimensions.
    range: f64,
    area: f64,
    /// True if the landscape is infinite, so that the region is only a part of it.
    is_partial: bool,
}

impl GroundRegion {
    /// Returns the whole of a finite field, or else a disc of `radius` under the camera.
    fn new(world: &World, camera: &Camera, radius: f64) -> Self {
        let Some(extent) = world.get_scene().grass.as_ref().and_then(|grass| grass.extent) else {
            return Self {
                center: camera.eye.xz(),
                radius,
                range: radius,
                area: PI * radius.powi(2),
                is_partial: true,
            };
        };
        let height = world.terrain.compute_bounds(DVec2::splat(-extent / 2.0), DVec2::splat(extent / 2.0)).get_size().y;
        let radius = extent * FRAC_1_SQRT_2;
        Self {
            center: DVec2::ZERO,
            radius,
            range: 1.0 + radius.hypot(height / 2.0),
            area: extent * extent,
            is_partial: false,
        }
    }

    fn check_limits(&self, object: &ObjectDescriptor) -> Result<(), CaptureError> {
        let Some(cover) = object.ground_cover else { return Ok(()) };
        check_triangle_limit(object, (self.area * cover.triangles_per_square_metre) as usize, MAX_TRIANGLES)?;
        (self.range <= cover.max_range).ok_or_else(|| CaptureError::RegionTooWide {
            name: object.id.to_string(),
            range: self.range,
            limit: cover.max_range,
        })
    }
}

/// What an export writes, besides the objects that it selects.
#[derive(Clone, Copy)]
pub(crate) struct ExportOptions {
    /// Limits an infinite landscape, in metres.
    pub(crate) radius: f64,
    /// See [`LodMode::Full`].
    pub(crate) level: u32,
    /// Whether each vertex of a plant has its root.
    pub(crate) has_roots: bool,
    /// Whether plants are replaced by instances of a few of them. It needs `has_roots`.
    pub(crate) is_instanced: bool,
    pub(crate) morph_frames: Option<MorphFrames>,
}

/// An export whose size has been checked.
pub(crate) struct ExportPlan<'a> {
    pub(crate) lists: Vec<CaptureList>,
    /// One for each of `lists`.
    morph_targets: Vec<Option<MorphTargets>>,
    /// The frame that each of `lists` was built for.
    pub(super) frames: Vec<FrameParameters>,
    options: ExportOptions,
    solids: Vec<&'a Solid>,
    seconds: f64,
    /// Assumes that the shaders emit as much as the built-in ones.
    pub(crate) triangle_estimate: usize,
    /// Set if only this part of an infinite landscape is exported.
    pub(crate) partial_region: Option<GroundRegion>,
    pub(super) recorder: Option<FeedbackRecorder>,
}

impl<'a> ExportPlan<'a> {
    /// `renderer` may be `None` only if `selection.objects` is empty.
    pub(crate) fn new(
        renderer: Option<&mut Renderer>,
        world: &World,
        frame: &FrameParameters,
        ExportSelection { objects, solids }: ExportSelection<'a>,
        options: ExportOptions,
    ) -> Result<Self, CaptureError> {
        let region = GroundRegion::new(world, &frame.camera, options.radius);
        let has_ground_cover = objects.iter().any(|object| object.descriptor.ground_cover.is_some());
        let mut plan = Self {
            lists: Vec::new(),
            morph_targets: Vec::new(),
            frames: Vec::new(),
            options,
            triangle_estimate: solids.iter().map(|solid| solid.mesh.triangles.len()).sum(),
            solids,
            seconds: frame.simulation.time.seconds,
            partial_region: (region.is_partial && has_ground_cover).then_some(region),
            recorder: None,
        };
        let Some(renderer) = renderer else { return Ok(plan) };
        for object in &objects {
            region.check_limits(&object.descriptor)?;
            if object.descriptor.id == ObjectId::Terrain {
                let [xs, zs] = world.terrain.list_grid_lines(region.center, region.radius);
                check_triangle_limit(&object.descriptor, 3 * xs.len() * zs.len() / 2, MAX_TRIANGLES)?;
            }
        }

        // Ribbons and lines face the scene's camera. What covers the ground is generated around the region's centre.
        let lod_mode = LodMode::Full { radius: region.radius, range: region.range, level: options.level };
        let scene_frame = FrameParameters { lod_mode, ..frame.clone() };
        let camera = Camera { eye: world.terrain.sample_surface(region.center).0, ..frame.camera };
        let ground_frame = FrameParameters { camera, detail_camera: camera, ..scene_frame.clone() };
        for object in &objects {
            let frame = if object.descriptor.ground_cover.is_some() { &ground_frame } else { &scene_frame };
            let list = CaptureList::new(renderer, world, frame, object, Frustum::UNBOUNDED)?;
            plan.triangle_estimate += list.estimate_triangles();
            check_triangle_limit(&object.descriptor, plan.triangle_estimate, MAX_TRIANGLES)?;
            let can_move = object.descriptor.plants.is_some() || object.descriptor.ground_cover.is_none();
            let morph_frames = options.morph_frames.filter(|_| can_move);
            plan.morph_targets.push(
                morph_frames.map(|frames| MorphTargets::new(renderer, world, frame, object, frames)).transpose()?,
            );
            plan.frames.push(frame.clone());
            plan.lists.push(list);
        }
        plan.recorder = Some(FeedbackRecorder::new(&renderer.gl)?);
        Ok(plan)
    }

    /// Calls `report_progress` with the number of primitives written so far.
    pub(crate) fn write_objects(
        mut self,
        file: &mut MeshFile,
        report_progress: impl Fn(usize),
    ) -> Result<ExportReport, CaptureError> {
        let mut report = ExportReport::default();
        for (list, morph_targets) in self.lists.iter().zip(&self.morph_targets) {
            let (object, recorder) =
                (&list.object.descriptor, self.recorder.as_mut().expect("a plan with lists has a recorder"));
            let plants = object.plants.filter(|_| self.options.has_roots);
            // A curve that is not scattered is one object, and not many plants.
            let is_repeated = object.ground_cover.is_some() || !matches!(object.id, ObjectId::Curve(_));
            let mut instancer = plants.filter(|_| self.options.is_instanced && is_repeated).map(PlantInstancer::new);
            if instancer.is_none() {
                file.begin_object(&object.id.to_string(), &object.material);
            }
            for (batch_index, batch) in list.batches.iter().enumerate() {
                let mut captured = recorder.execute_capture(list, batch)?;
                captured.repair_vertices(object.id, &mut report.warnings);
                let roots = plants.map(|_| recorder.capture_roots(list, batch)).transpose()?.unwrap_or_default();
                if let Some(instancer) = &mut instancer {
                    instancer.add_batch(&captured, &roots);
                    continue;
                }
                let offsets = morph_targets
                    .as_ref()
                    .map(|targets| targets.capture_offsets(recorder, batch_index, &captured))
                    .transpose()?
                    .unwrap_or_default();
                let frame_rate = self.options.morph_frames.map_or_default(|frames| frames.frame_rate);
                let extras = VertexExtras {
                    plants: plants.map(|parameters| (parameters, &roots[..])),
                    morph_offsets: &offsets,
                    frame_rate,
                };
                file.add_batch(
                    captured.origin,
                    captured.primitive.get_vertex_count(),
                    captured.vertices.into_iter().map(Vertex::from),
                    extras,
                )?;
                report_progress(file.primitive_count);
                check_triangle_limit(object, file.primitive_count, MAX_TRIANGLES)?;
            }
            report
                .notes
                .extend(instancer.map(|instancer| instancer.write_prototypes(file, object)).transpose()?.flatten());
        }
        self.solids.iter().try_for_each(|solid| write_solid(solid, self.seconds, file))?;
        Ok(report)
    }
}

/// What an export has to tell.
#[derive(Default)]
pub(crate) struct ExportReport {
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) notes: Vec<String>,
}

fn write_solid(solid: &Solid, seconds: f64, file: &mut MeshFile) -> Result<(), CaptureError> {
    let world_from_mesh = solid.compute_world_from_mesh(seconds);
    let linear_part = world_from_mesh.matrix3.as_mat3();
    let vertices = &solid.mesh.vertices;
    let get_vertex = |index: u32| {
        let vertex = vertices[index as usize];
        Vertex { position: linear_part * vertex.position, normal: linear_part * vertex.normal, ..vertex }
    };
    let positions = (0..vertices.len() as u32).map(|index| get_vertex(index).position);
    let shards = ShardAssignment::from_positions(positions);
    for submesh in &solid.submeshes {
        file.begin_object(format!("{} {}", solid.id, submesh.material.name).trim_end(), &submesh.material);
        let triangles = &solid.mesh.triangles[submesh.triangles.clone()];
        file.add_triangles(world_from_mesh.translation, triangles, &shards, get_vertex)?;
    }
    Ok(())
}
