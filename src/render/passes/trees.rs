//! The trees pass, with two objects for each `[[trees]]`: its leaves, which go in as `GL_POINTS`, and its branches,
//! which go in as `GL_LINE_STRIP_ADJACENCY`. Each tree is an instance that draws a prefix of both.

use super::grass::create_blade_material;
use super::{GroundCover, ObjectDescriptor, Pass, PassContext};
use crate::geometry::{LengthCoordinate, PlantParameters};
use crate::gl::AttributeFormat::Float;
use crate::gl::{
    Buffer, CullMode, Gl, InputPrimitive, InstanceData, Primitive, RESTART_INDEX, RasterState, StreamBuffer,
    UniformSet, VertexArray, VertexAttribute, VertexLayout,
};
use crate::render::gpu_cache::GpuCache;
use crate::render::variant::Effects;
use crate::render::{DrawCall, DrawId, DrawRange, ShaderVariant, uniforms};
use crate::scene::{MAX_TREE_RANGE, ObjectId};
use crate::shaders::{PassKind, ProgramDescriptor};
use crate::shading::MaterialKind;
use crate::world::World;
use crate::world::trees::{BranchPoint, LeafPoint, TreeInstance, TreeModel};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use std::mem::offset_of;
use std::rc::Rc;

/// For thick spans and then for thin ones: the minimum radius on screen in pixels, the sides, and the segments.
const BRANCH_LEVELS: [(f64, u32, u32); 2] = [(2.0, 8, 4), (0.4, 3, 1)];
/// The last leaves of a tree's prefix shrink to nothing over this fraction of it. `leaf.vert` has the same value.
const FADING_FRACTION: f64 = 0.3;
/// A shadow map gets half of a tree's leaves, up to this many, and branches as if it were at most this many pixels high.
const MAX_SHADOW_LEAF_COUNT: f64 = 5000.0;
const MAX_SHADOW_HEIGHT_PX: f64 = 50.0;
/// For an export. Grass has 1.
const TREE_STIFFNESS: f32 = 30.0;

impl VertexLayout for BranchPoint {
    const ATTRIBUTES: &[VertexAttribute] = &[
        VertexAttribute::new(offset_of!(Self, position), Float(4)),
        VertexAttribute::new(offset_of!(Self, is_start), Float(1)),
    ];
}

impl VertexLayout for LeafPoint {
    const ATTRIBUTES: &[VertexAttribute] = &[
        VertexAttribute::new(offset_of!(Self, position), Float(4)),
        VertexAttribute::new(offset_of!(Self, outward), Float(4)),
    ];
}

/// The per-instance input of `trees/tree.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TreeRecord {
    /// In local space.
    position: Vec3,
    height: f32,
    yaw: f32,
    leaf_count: f32,
}

impl VertexLayout for TreeRecord {
    const ATTRIBUTES: &[VertexAttribute] = &[
        VertexAttribute::new(offset_of!(Self, position), Float(4)),
        VertexAttribute::new(offset_of!(Self, yaw), Float(2)),
    ];
}

struct GpuTree {
    leaves: Rc<VertexArray>,
    /// The first point is padding, because its index restarts the strip.
    branches: Rc<VertexArray>,
    /// Draws only the windows that are spans.
    span_indices: Rc<Buffer>,
}

impl GpuTree {
    fn new(gl: &Gl, model: &TreeModel) -> Self {
        let indices = Vec::from_fn(model.spans.len(), |span| {
            let first = 4 * span as u32 + 1;
            [first, first + 1, first + 2, first + 3, RESTART_INDEX]
        });
        Self {
            leaves: VertexArray::new(gl, &model.leaves).into(),
            branches: VertexArray::new(gl, &[&[BranchPoint::zeroed()], model.spans.as_flattened()].concat()).into(),
            span_indices: Buffer::new(gl, &indices).into(),
        }
    }
}

#[derive(Default)]
pub(crate) struct TreesPass {
    models: Vec<GpuCache<TreeModel, GpuTree>>,
    records: StreamBuffer,
}

/// Returns the index of an object's `[[trees]]`, and whether it is the branches.
fn split_object_index(object_index: usize) -> (usize, bool) {
    (object_index / 2, object_index % 2 == 1)
}

impl Pass for TreesPass {
    fn describe_objects(&self, world: &World) -> Vec<ObjectDescriptor> {
        let scene = world.get_scene();
        Vec::from_fn(2 * scene.trees.len(), |object_index| {
            let (index, is_branches) = split_object_index(object_index);
            let id = if is_branches { ObjectId::Branches(index) } else { ObjectId::Tree(index) };
            let mut object = ObjectDescriptor::new(id, MaterialKind::Lambert);
            if !is_branches {
                object.material = create_blade_material();
            }
            let covers_ground = scene.terrain.is_some() || scene.trees[index].scatter.is_some();
            ObjectDescriptor {
                cost_settings: format!("`trees.{index}.scatter`, `trees.{index}.range` or the radius"),
                ground_cover: covers_ground
                    .then_some(GroundCover { triangles_per_square_metre: 0.0, max_range: MAX_TREE_RANGE }),
                caster_height: scene.trees[index].height,
                is_reflected: true,
                plants: Some(PlantParameters {
                    stiffness: TREE_STIFFNESS,
                    length_coordinate: LengthCoordinate::Distance(scene.trees[index].height as f32),
                }),
                ..object
            }
        })
    }

    fn describe_programs(&self, _: &World, object_index: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor> {
        // Only the far shadow map has trees.
        let variant =
            ShaderVariant { effects: Effects { has_shadows: false, has_mask: false, ..variant.effects }, ..variant };
        if !split_object_index(object_index).1 {
            return vec![variant.describe_program(&["trees/leaf"], InputPrimitive::Points, &[])];
        }
        let describe_level = |(_, side_count, _): &(_, u32, _)| {
            variant.describe_program(
                &["trees/branch"],
                InputPrimitive::LinesAdjacency,
                &[("MAX_VERTICES", 2 * side_count + 2)],
            )
        };
        BRANCH_LEVELS.iter().take(if variant.has_per_lod_programs { 2 } else { 1 }).map(describe_level).collect()
    }

    fn build_draw_calls(&mut self, context: &PassContext, object_index: usize) -> Vec<DrawCall> {
        let PassContext { gl, world, frame, variant, culling, .. } = *context;
        let (index, is_branches) = split_object_index(object_index);
        let is_shadow = variant.kind == PassKind::Shadow;
        if is_shadow && culling.grass_frustum.is_some() {
            return Vec::new();
        }
        let (settings, model) = (&world.get_scene().trees[index], &world.tree_models[index]);
        let mut trees = world.find_trees(index, &frame.get_lod_view(), &culling.frustum);
        for tree in trees.iter_mut().filter(|_| is_shadow) {
            tree.leaf_count = (0.5 * tree.leaf_count).min(MAX_SHADOW_LEAF_COUNT);
            tree.height_px = tree.height_px.min(MAX_SHADOW_HEIGHT_PX);
        }
        self.models.resize_with(world.tree_models.len(), GpuCache::default);
        let gpu_tree = self.models[index].get_or_upload(model, |model| GpuTree::new(gl, model));
        let create_record = |tree: &TreeInstance| TreeRecord {
            position: frame.to_local_point(tree.position),
            height: tree.height,
            yaw: tree.yaw,
            leaf_count: tree.leaf_count as f32,
        };
        let records = Vec::from_iter(trees.iter().map(create_record));
        // `get_vertices` gives each tree's range. Those that are empty are omitted.
        let list_ranges = |level: usize,
                           triangles_per_primitive: f32,
                           get_vertices: &dyn Fn(&TreeInstance) -> std::ops::Range<usize>| {
            let create_range = |(record_index, tree): (usize, &TreeInstance)| DrawRange {
                id: DrawId::from_key((level, tree.position.to_array().map(f64::to_bits))),
                vertices: get_vertices(tree),
                record_index,
                triangles_per_primitive,
                bounds: Some(tree.bounds),
            };
            Vec::from_iter(trees.iter().enumerate().map(create_range).filter(|range| !range.vertices.is_empty()))
        };
        let mut set = UniformSet::default();
        set.set_value(uniforms::TREE_COLOR, if is_branches { settings.bark_color } else { settings.color }.to_linear())
            .set_value(uniforms::IS_EXPORT, frame.lod_mode != crate::world::LodMode::ScreenSpace)
            .set_value(uniforms::LEAF_SIZE, Vec2::new(model.leaf_length, model.leaves.len() as f32));
        if trees.is_empty() {
            return Vec::new();
        }
        if !is_branches {
            let count_leaves = |tree: &TreeInstance| {
                ((tree.leaf_count * (1.0 + FADING_FRACTION)).ceil() as usize).min(model.leaves.len())
            };
            return vec![DrawCall {
                instance_data: Some(InstanceData::upload_records(gl, &mut self.records, &records, 1)),
                uniforms: set.into(),
                ..DrawCall::new(
                    gpu_tree.leaves.clone(),
                    Primitive::Points,
                    list_ranges(0, 3.0, &|tree| 0..count_leaves(tree)),
                )
            }];
        }

        let skips_empty_windows = variant.has_per_lod_programs && !context.has_user_geometry();
        let create_call = |(level, &(min_radius_px, side_count, segment_count)): (usize, &(f64, u32, u32))| {
            let get_vertices = |tree: &TreeInstance| {
                let count_spans = |min_radius_px| {
                    model.spans.partition_point(|span| f64::from(span[0].radius) * tree.height_px >= min_radius_px)
                };
                // Even the farthest tree has its trunk.
                let [start, end] = [
                    if level == 0 { 0 } else { count_spans(BRANCH_LEVELS[0].0) },
                    count_spans(min_radius_px).max(level),
                ];
                if skips_empty_windows { 5 * start..5 * end } else { 4 * start + 1..4 * end + 1 }
            };
            let primitive = if skips_empty_windows {
                Primitive::RestartedLineStripAdjacency
            } else {
                Primitive::LineStripAdjacency
            };
            let triangles_per_window =
                (2 * side_count * segment_count) as f32 / if skips_empty_windows { 1.0 } else { 4.0 };
            set.set_value(uniforms::SIDES, side_count as i32).set_value(uniforms::SEGMENTS, segment_count as i32);
            DrawCall {
                program_index: if variant.has_per_lod_programs { level } else { 0 },
                state: RasterState { cull_mode: CullMode::Back, ..RasterState::default() },
                indices: skips_empty_windows.then(|| gpu_tree.span_indices.clone()),
                instance_data: Some(InstanceData::upload_records(gl, &mut self.records, &records, segment_count)),
                uniforms: set.clone().into(),
                ..DrawCall::new(
                    gpu_tree.branches.clone(),
                    primitive,
                    list_ranges(level, triangles_per_window, &get_vertices),
                )
            }
        };
        BRANCH_LEVELS.iter().enumerate().map(create_call).collect()
    }
}
