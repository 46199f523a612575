//! The curves pass, with one object for each `[[curves]]`. It draws control points as `GL_LINE_STRIP_ADJACENCY`, with
//! all of a curve's strands in one strip.

use super::curve_strip::GpuStrip;
use super::grass::create_blade_material;
use super::solids::set_material_uniforms;
use super::{GroundCover, ObjectDescriptor, Pass, PassContext};
use crate::geometry::{CurveStyle, LengthCoordinate, PlantParameters};
use crate::gl::AttributeFormat::Float;
use crate::gl::{
    BlendMode, CullMode, DepthMode, Gl, InputPrimitive, InstanceData, RasterState, StreamBuffer, UniformSet,
    VertexAttribute, VertexLayout,
};
use crate::render::draw_call::RenderQueue;
use crate::render::gpu_cache::GpuCache;
use crate::render::{DebugVariant, DrawCall, DrawId, DrawRange, ShaderVariant, uniforms};
use crate::scene::{CapStyle, MAX_SCATTER_RANGE, MAX_SCATTERED_INSTANCES, ObjectId};
use crate::shaders::{PassKind, ProgramDescriptor};
use crate::shading::{Material, MaterialKind};
use crate::world::curves::{ChordErrors, Curve, CurveInstance, CurveLod, StripLod};
use crate::world::{LodLevel, World};
use bytemuck::{Pod, Zeroable};
use glam::{DQuat, Vec3};
use std::cmp::Reverse;
use std::mem::offset_of;

/// This many levels of detail are kept for each curve, so that zooming back and forth rebuilds none.
const MAX_CACHED_STRIPS: usize = 3;
/// `walk.glsl` turns a corner in at most this many segments.
const MAX_CORNER_SEGMENTS: u32 = 7;
/// Hair is sorted, so it needs no core until that would be this wide.
const MIN_HAIR_CORE_PX: f64 = 1.5;
/// An export gives this to a strand that the wind does not bend.
const RIGID_STIFFNESS: f32 = 1000.0;
const SLABS_PER_DIAGONAL: f32 = 400.0;
/// MSAA samples lie up to this far from the pixel's centre, where coverage is evaluated.
const MSAA_SAMPLE_OFFSET_PX: f32 = 0.45;
/// With this many sides a tube is wide on screen, and its back faces can be seen at a cusp or from inside.
const MIN_UNCULLED_SIDES: u32 = 8;

/// The per-instance input of `curve.vert`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct InstanceRecord {
    /// In local space.
    translation: Vec3,
    scale: f32,
    rotation: f32,
}

impl VertexLayout for InstanceRecord {
    const ATTRIBUTES: &[VertexAttribute] = &[
        // `translation` and `scale`.
        VertexAttribute::new(offset_of!(Self, translation), Float(4)),
        VertexAttribute::new(offset_of!(Self, rotation), Float(1)),
    ];
}

#[derive(Default)]
struct CurveResources {
    /// The most recently used is last.
    strips: GpuCache<Curve, Vec<GpuStrip>>,
    instance_records: StreamBuffer,
}

#[derive(Default)]
pub(crate) struct CurvesPass {
    curves: Vec<CurveResources>,
}

impl Pass for CurvesPass {
    fn describe_objects(&self, world: &World) -> Vec<ObjectDescriptor> {
        Vec::from_fn(world.curves.len(), |index| {
            let curve = &world.curves[index];
            let material = match curve.style {
                CurveStyle::Line => Material::from_kind(MaterialKind::Unlit),
                CurveStyle::Ribbon => {
                    Material { transmission: Vec3::splat(0.7), ..Material::from_kind(MaterialKind::Leaf) }
                }
                CurveStyle::Tube => Material::from_kind(MaterialKind::Glossy),
                CurveStyle::Blade => create_blade_material(),
            };
            let ground_cover = curve.settings.scatter.map(|density| GroundCover {
                triangles_per_square_metre: 0.0,
                max_range: (MAX_SCATTERED_INSTANCES / (density * std::f64::consts::PI)).sqrt().min(MAX_SCATTER_RANGE),
            });
            let id = ObjectId::Curve(index);
            let cost_settings = format!("`{id}.segments`, `{id}.sides` or `render.detail`");
            let plants = (curve.style != CurveStyle::Line).then(|| PlantParameters {
                stiffness: (if curve.settings.wind { curve.settings.flex as f32 } else { 0.0 })
                    .max(RIGID_STIFFNESS.recip())
                    .recip(),
                length_coordinate: if curve.style == CurveStyle::Blade {
                    LengthCoordinate::V
                } else {
                    LengthCoordinate::U
                },
            });
            ObjectDescriptor {
                plants,
                material,
                cost_settings,
                ground_cover,
                ..ObjectDescriptor::new(id, MaterialKind::Lambert)
            }
        })
    }

    fn describe_programs(&self, world: &World, curve_index: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor> {
        let curve = &world.curves[curve_index];
        let stems: &[_] = match curve.style {
            CurveStyle::Line if variant.kind == PassKind::Shadow => return Vec::new(),
            CurveStyle::Line => &["curves/line", "curves/curve"],
            CurveStyle::Ribbon => &["curves/ribbon", "curves/curve"],
            CurveStyle::Tube => &["curves/tube", "curves/curve", "solid/solid"],
            CurveStyle::Blade => &["curves/blade", "curves/curve", "grass/blade"],
        };
        let describe_level = |level: LodLevel| {
            let defines = [("MAX_SEGMENTS", level.max_segments), ("MAX_VERTICES", level.max_vertices)];
            let descriptor = variant.describe_program(stems, InputPrimitive::LinesAdjacency, &defines);
            ProgramDescriptor { custom_stem: curve.settings.shaders.clone(), ..descriptor }
        };
        curve.list_lod_levels(variant.has_per_lod_programs).into_iter().map(describe_level).collect()
    }

    /// Each call has one range for each instance of the curve that is at its LOD level.
    fn build_draw_calls(&mut self, context: &PassContext, curve_index: usize) -> Vec<DrawCall> {
        let PassContext { gl, world, frame, variant, culling, .. } = *context;
        let curve = &world.curves[curve_index];
        let view = frame.get_lod_view();
        let mut instances = curve.find_instances(world, &view, &culling.frustum, culling.max_distance);
        if instances.is_empty() {
            return Vec::new();
        }
        let mut lod = curve.select_lod(&view);
        if variant.kind == PassKind::Shadow {
            lod = lod.to_shadow_lod(curve);
        }
        self.curves.resize_with(world.curves.len(), CurveResources::default);
        let CurveResources { strips, instance_records } = &mut self.curves[curve_index];
        let strip = get_or_upload_strip(gl, strips.get_or_upload(curve, |_| Vec::new()), curve, lod.strip_lod);

        // A span with more segments than one invocation can emit is drawn in pieces, as is each side of a tube.
        let levels = curve.list_lod_levels(variant.has_per_lod_programs);
        let max_chord_error = strip.chord_errors.max;
        let min_level_segments = if strip.has_corners { MAX_CORNER_SEGMENTS } else { 1 };
        let find_level_and_piece_count = |instance: &CurveInstance| {
            let segment_count = lod.to_instance_lod(curve, instance, view.eye).count_max_segments(max_chord_error);
            let index = levels.partition_point(|level| level.max_segments < segment_count.max(min_level_segments));
            let index = index.min(levels.len() - 1);
            (index, segment_count.div_ceil(levels[index].max_segments))
        };
        instances.sort_by_cached_key(|instance| Reverse(find_level_and_piece_count(instance)));

        // A user's shader may draw something for any window.
        let skips_empty_windows =
            variant.has_per_lod_programs && curve.settings.handles && !context.has_user_geometry();
        let template = strip.create_call(gl, skips_empty_windows);

        let mut calls = Vec::new();
        for group in instances.chunk_by(|a, b| find_level_and_piece_count(a) == find_level_and_piece_count(b)) {
            let (program_index, piece_count) = find_level_and_piece_count(&group[0]);
            let records: Vec<_> = group.iter().map(|instance| create_record(context, curve, instance)).collect();
            let ranges = group.iter().zip(0..);
            let call = DrawCall {
                program_index,
                instance_data: Some(InstanceData::upload_records(
                    gl,
                    instance_records,
                    &records,
                    piece_count * lod.side_count,
                )),
                uniforms: build_uniforms(curve, &lod, piece_count).into(),
                ranges: ranges.map(|(instance, index)| create_range(strip, &template, &lod, instance, index)).collect(),
                ..template.clone()
            };
            calls.extend(apply_style(context, curve, &lod, strip, call));
        }
        calls
    }
}

/// Returns the calls that draw `call` with the raster state of the curve's style.
fn apply_style(
    context: &PassContext,
    curve: &Curve,
    lod: &CurveLod,
    strip: &mut GpuStrip,
    call: DrawCall,
) -> Vec<DrawCall> {
    let PassContext { gl, world, frame, variant, .. } = *context;
    let create_call = |fringe_px: f32, state| {
        let mut set = UniformSet::clone(&call.uniforms);
        set.set_value(uniforms::FRINGE_PX, fringe_px);
        DrawCall { state, uniforms: set.into(), ..call.clone() }
    };
    let is_antialiased = matches!(curve.style, CurveStyle::Line | CurveStyle::Ribbon)
        && variant.kind == PassKind::Color
        && variant.debug_variant == DebugVariant::None;
    if !is_antialiased {
        let culls_back_faces = curve.style == CurveStyle::Tube && lod.side_count < MIN_UNCULLED_SIDES;
        let cull_mode = if culls_back_faces { CullMode::Back } else { CullMode::Disabled };
        return vec![create_call(0.0, RasterState { cull_mode, ..Default::default() })];
    }

    // Lines and ribbons are drawn twice: an opaque core, and then a wider strip that is blended by its coverage.
    // See `glsl/curves/coverage.glsl`.
    let sample_offset_px = if frame.quality.sample_count > 1 { MSAA_SAMPLE_OFFSET_PX } else { 0.0 };
    let core_inset_px = 0.5 + sample_offset_px / 2.0;
    let min_core_px = if curve.is_hair() { MIN_HAIR_CORE_PX } else { 0.0 };
    let mut calls = Vec::new();
    if lod.max_width_px - 2.0 * f64::from(core_inset_px) > min_core_px {
        calls.push(create_call(-core_inset_px, RasterState::default()));
    }
    let eye = frame.camera.eye;
    let blend_state =
        RasterState { depth_mode: DepthMode::TestOnly, blend_mode: BlendMode::Alpha, ..Default::default() };
    let queue = RenderQueue::from_blend_distance(curve.rest_bounds.get_center().distance(eye));
    let call = DrawCall { queue, ..create_call(0.5 + sample_offset_px, blend_state) };
    if curve.style == CurveStyle::Line {
        calls.push(call);
        return calls;
    }
    let local_eye = (eye - curve.chains.origin).as_vec3();
    let call = DrawCall { indices: Some(strip.sort_strands(gl, local_eye, call.primitive)), ..call };
    match compute_slab_thickness(world).filter(|_| !curve.is_scattered()) {
        Some(thickness) => calls.extend(strip.split_into_slabs(&call, local_eye, thickness)),
        None => calls.push(call),
    }
    calls
}

/// Several ribbon objects may interleave, so they are blended in slabs of equal distance from the eye.
fn compute_slab_thickness(world: &World) -> Option<f32> {
    let ribbons = world.curves.iter().filter(|curve| curve.style == CurveStyle::Ribbon && !curve.is_scattered());
    let diagonals: Vec<_> = ribbons.map(|curve| curve.rest_bounds.get_diagonal() as f32).collect();
    (diagonals.len() > 1).then(|| diagonals.into_iter().fold(f32::MIN_POSITIVE, f32::max) / SLABS_PER_DIAGONAL)
}

fn get_or_upload_strip<'a>(gl: &Gl, strips: &'a mut Vec<GpuStrip>, curve: &Curve, lod: StripLod) -> &'a mut GpuStrip {
    let cached = strips.iter().position(|strip| strip.lod == lod).map(|index| strips.remove(index));
    strips.drain(..strips.len().saturating_sub(MAX_CACHED_STRIPS - 1));
    strips.push_mut(cached.unwrap_or_else(|| GpuStrip::new(gl, curve, lod)))
}

fn create_record(context: &PassContext, curve: &Curve, instance: &CurveInstance) -> InstanceRecord {
    let CurveInstance { translation, rotation, scale } = *instance;
    let origin = translation + f64::from(scale) * (DQuat::from_rotation_y(rotation.into()) * curve.chains.origin);
    InstanceRecord { translation: context.frame.to_local_point(origin), scale, rotation }
}

/// `template` draws the strip once.
fn create_range(
    strip: &GpuStrip,
    template: &DrawCall,
    lod: &CurveLod,
    instance: &CurveInstance,
    record_index: usize,
) -> DrawRange {
    let vertices = template.ranges[0].vertices.clone();
    let window_count = template.primitive.count_primitives(vertices.len());
    let ChordErrors { span_count, mean_sqrt, .. } = strip.chord_errors;
    let triangles_per_span = 2.0 * lod.side_count as f32 * lod.estimate_mean_segments(mean_sqrt);
    DrawRange {
        // A window's index is meaningful only within one simplification of the strip.
        id: DrawId::from_key((vertices.len(), instance.translation.to_array().map(f64::to_bits))),
        vertices,
        record_index,
        triangles_per_primitive: triangles_per_span * span_count as f32 / window_count as f32,
        bounds: None,
    }
}

fn build_uniforms(curve: &Curve, lod: &CurveLod, piece_count: u32) -> UniformSet {
    let mut set = UniformSet::default();
    set_material_uniforms(&mut set, &Material::from_kind(MaterialKind::Glossy));
    set.set_value(uniforms::SEGMENTS, lod.fixed_segment_count.unwrap_or(0) as i32)
        .set_value(uniforms::INSTANCES_PER_SPAN, piece_count as i32)
        .set_value(uniforms::SIDES, lod.side_count as i32)
        .set_value(uniforms::MAX_CHORD_ERROR, lod.tolerance.as_vec2())
        .set_value(uniforms::FLEXIBILITY, if curve.settings.wind { curve.settings.flex as f32 } else { 0.0 })
        .set_value(uniforms::ROUND_CAPS, curve.settings.caps == CapStyle::Round);
    set
}
