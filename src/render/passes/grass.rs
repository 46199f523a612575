//! The grass pass, with one object for each layer of plants. It draws roots as `GL_POINTS`.
//!
//! On the ground, one pattern of roots is instanced for each tile. On a mesh, each patch has its own range of roots.

use super::plant_maps::{MapTextures, has_surface_color, list_map_features};
use super::strokes::upload_strokes;
use super::{GroundCover, ObjectDescriptor, Pass, PassContext};
use crate::geometry::{LengthCoordinate, PlantParameters};
use crate::gl::AttributeFormat::{Float, Uint};
use crate::gl::{
    InputPrimitive, InstanceData, Primitive, StreamBuffer, UniformSet, VertexArray, VertexAttribute, VertexLayout,
};
use crate::render::draw_call::RenderQueue;
use crate::render::frame_uniforms::compute_growth_limits;
use crate::render::gpu_cache::GpuCache;
use crate::render::variant::list_features;
use crate::render::{DrawCall, DrawId, DrawRange, ShaderVariant, uniforms};
use crate::scene::{GrassSettings, MAX_GRASS_RANGE, ObjectId, PlantShape};
use crate::shaders::{PassKind, ProgramDescriptor};
use crate::shading::{Material, MaterialKind};
use crate::world::grass::{self, BladeLod, GrassLayer, GrassLod, MeshRoot, RootSource, Tile};
use crate::world::{LodLevel, World};
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2, Vec3Swizzles};
use std::cmp::Reverse;
use std::mem::offset_of;
use std::rc::Rc;

/// The fraction of a long blade's segment count that the shortest gets.
const SHORT_BLADE_DETAIL: f32 = 0.6;
/// How far the tip of a fully combed plant is from upright, in radians.
const COMBED_LEAN: f32 = 2.4;

/// The per-instance input of `blade.vert`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TileInstance {
    /// See [`RootSource::compute_tile_attribute`].
    corner_or_distance_range: Vec2,
    seed: u32,
    corner_lods: [BladeLod; 4],
    /// The index of the tile's first stroke, and its number of strokes.
    stroke_range: Vec2,
}

impl VertexLayout for TileInstance {
    const ATTRIBUTES: &[VertexAttribute] = &[
        VertexAttribute::new(offset_of!(Self, corner_or_distance_range), Float(2)),
        VertexAttribute::new(offset_of!(Self, seed), Uint(1)),
        // The four columns of a `mat4`.
        VertexAttribute::new(offset_of!(Self, corner_lods), Float(4)),
        VertexAttribute::new(offset_of!(Self, corner_lods) + size_of::<BladeLod>(), Float(4)),
        VertexAttribute::new(offset_of!(Self, corner_lods) + 2 * size_of::<BladeLod>(), Float(4)),
        VertexAttribute::new(offset_of!(Self, corner_lods) + 3 * size_of::<BladeLod>(), Float(4)),
        VertexAttribute::new(offset_of!(Self, stroke_range), Float(2)),
    ];
}

impl VertexLayout for Vec2 {
    const ATTRIBUTES: &[VertexAttribute] = &[VertexAttribute::new(0, Float(2))];
}

impl VertexLayout for MeshRoot {
    const ATTRIBUTES: &[VertexAttribute] = &[
        // `position` and `rank`.
        VertexAttribute::new(offset_of!(Self, position), Float(4)),
        VertexAttribute::new(offset_of!(Self, normal), Float(3)),
    ];
}

#[derive(Default)]
struct LayerResources {
    roots: GpuCache<RootSource, Rc<VertexArray>>,
    tile_records: StreamBuffer,
    maps: MapTextures,
}

#[derive(Default)]
pub(crate) struct GrassPass {
    layers: Vec<LayerResources>,
}

/// The material that matches `grass/blade.frag`.
pub(super) fn create_blade_material() -> Material {
    Material { roughness: 0.5, ..Material::from_kind(MaterialKind::Leaf) }
}

/// Light that has been through fur is not tinted as it is by a leaf.
fn create_layer_material(layer: &GrassLayer) -> Material {
    let material = create_blade_material();
    Material {
        transmission: if has_surface_color(layer) {
            glam::Vec3::splat(material.transmission.element_sum() / 3.0)
        } else {
            material.transmission
        },
        ..material
    }
}

impl Pass for GrassPass {
    fn describe_objects(&self, world: &World) -> Vec<ObjectDescriptor> {
        let describe_layer = |(index, layer @ GrassLayer { path, settings, roots, .. }): (usize, &GrassLayer)| {
            let triangles_per_plant = grass::count_triangles_per_plant(settings, settings.segments);
            let triangles_per_square_metre = settings.density * f64::from(triangles_per_plant);
            ObjectDescriptor {
                material: create_layer_material(layer),
                plants: Some(PlantParameters {
                    stiffness: settings.stiffness as f32,
                    length_coordinate: LengthCoordinate::V,
                }),
                cost_settings: format!("`{path}.density`, `{path}.segments`, `grass.extent` or its range"),
                ground_cover: roots
                    .is_on_ground()
                    .then_some(GroundCover { triangles_per_square_metre, max_range: MAX_GRASS_RANGE }),
                ..ObjectDescriptor::new(ObjectId::from_grass_layer(index), MaterialKind::Leaf)
            }
        };
        world.grass_layers.iter().enumerate().map(describe_layer).collect()
    }

    /// One program for each LOD level, coarsest first.
    fn describe_programs(&self, world: &World, layer_index: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor> {
        let GrassLayer { settings, roots, .. } = &world.grass_layers[layer_index];
        let stems: &[_] = match settings.shape {
            PlantShape::Blade => &["grass/blade"],
            PlantShape::Seed => &["grass/seed", "grass/blade"],
            PlantShape::Flower => &["grass/flower", "grass/blade"],
        };
        let describe_level = |level: LodLevel| {
            let defines = [
                ("MAX_SEGMENTS", level.max_segments),
                ("MAX_VERTICES", level.max_vertices),
                ("ON_MESH", (!roots.is_on_ground()).into()),
                ("PATCHY", (settings.patchy > 0.0).into()),
                ("TOUCH", variant.effects.has_trampling.into()),
                ("PETALS_PER_PART", grass::PETALS_PER_INSTANCE),
            ];
            let features = list_features(&[
                ("HAS_LIMITS", settings.has_limits() || world.get_scene().water.is_some()),
                (
                    "HAS_VEINS",
                    settings.veins && settings.shape == PlantShape::Blade && variant.effects.has_optional_effects,
                ),
            ]);
            let descriptor = variant.describe_program(
                stems,
                InputPrimitive::Points,
                &[&defines[..], &features, &list_features(&list_map_features(&world.grass_layers[layer_index]))]
                    .concat(),
            );
            ProgramDescriptor { custom_stem: settings.shaders.clone(), ..descriptor }
        };
        list_levels(settings, variant).into_iter().map(describe_level).collect()
    }

    /// One call for each LOD level in view, with one range for each tile.
    fn build_draw_calls(&mut self, context: &PassContext, layer_index: usize) -> Vec<DrawCall> {
        let PassContext { gl, world, frame, variant, .. } = *context;
        let layer = &world.grass_layers[layer_index];
        // Hidden plants still shade the others in a trace.
        let omits_hidden = variant.kind != PassKind::Capture;
        let lod = GrassLod::new(&layer.settings, &frame.get_lod_view()).with_surroundings(
            &layer.settings,
            world,
            omits_hidden,
        );
        let levels = list_levels(&layer.settings, variant);
        let max_segments = levels[levels.len() - 1].max_segments;
        // `stalk.glsl` simplifies a head at one segment, unless that is the plant's full detail.
        let has_unsimplified_head = layer.settings.shape != PlantShape::Blade && layer.settings.segments == 1;
        let count_segments = |tile: &Tile| {
            let count = if has_unsimplified_head { 2 } else { tile.max_segments.min(layer.settings.segments) };
            count.min(max_segments)
        };
        // Only the built-in shader is known to need a single instance for a simple flower.
        let count_instances = |tile: &Tile| {
            let segment_count = if context.has_user_geometry() { u32::MAX } else { count_segments(tile) };
            grass::count_instances_per_plant(&layer.settings, segment_count)
        };
        let find_batch = |tile: &Tile| {
            (levels.partition_point(|level| level.max_segments < count_segments(tile)), count_instances(tile))
        };
        let tiles = select_tiles(context, layer, &lod, find_batch);
        if tiles.is_empty() {
            return Vec::new();
        }

        let mut uniforms = build_uniforms(context, layer, &lod);
        uniforms.set_value(uniforms::IS_MAIN_LAYER, layer_index == 0);
        let mut records: Vec<_> = tiles.iter().map(|tile| create_record(context, layer, tile)).collect();
        if variant.effects.has_trampling {
            let stroke_ranges = upload_strokes(context, &layer.settings, &lod, &tiles, &mut uniforms);
            for (record, stroke_range) in records.iter_mut().zip(stroke_ranges) {
                record.stroke_range = stroke_range;
            }
        }
        self.layers.resize_with(world.grass_layers.len(), LayerResources::default);
        let resources = &mut self.layers[layer_index];
        resources.maps.set_layer_uniforms(&mut uniforms, context, layer);
        let vertex_array = resources.roots.get_or_upload(&layer.roots, |roots| match roots {
            RootSource::Ground(pattern) | RootSource::Grid(pattern) => VertexArray::new(gl, &pattern.points).into(),
            RootSource::Mesh(mesh_roots) => VertexArray::new(gl, &mesh_roots.roots).into(),
        });
        let mut remaining_records = &records[..];
        let create_call = |tiles: &[Tile]| {
            let (program_index, instance_count) = find_batch(&tiles[0]);
            uniforms.set_value(uniforms::INSTANCES_PER_PLANT, instance_count as i32);
            let records = remaining_records.split_off(..tiles.len()).unwrap_or_default();
            let ranges = tiles.iter().enumerate().map(|(record_index, tile)| {
                create_range(layer, tile, record_index, count_segments(tile), variant.kind)
            });
            DrawCall {
                program_index,
                queue: RenderQueue::Landscape,
                instance_data: Some(InstanceData::upload_records(
                    gl,
                    &mut resources.tile_records,
                    records,
                    instance_count,
                )),
                uniforms: uniforms.clone().into(),
                ..DrawCall::new(vertex_array.clone(), Primitive::Points, ranges.collect())
            }
        };
        tiles.chunk_by(|a, b| find_batch(a) == find_batch(b)).map(create_call).collect()
    }
}

fn list_levels(settings: &GrassSettings, variant: ShaderVariant) -> Vec<LodLevel> {
    grass::list_lod_levels(settings, variant.has_per_lod_programs, variant.kind == PassKind::Shadow)
}

/// Returns the tiles that pass culling, in drawing order. `find_batch` gives a tile's program and instance count.
fn select_tiles(
    context: &PassContext,
    layer: &GrassLayer,
    lod: &GrassLod,
    find_batch: impl Fn(&Tile) -> (usize, u32),
) -> Vec<Tile> {
    let Some(frustum) = &context.culling.grass_frustum else { return Vec::new() };
    let kind = context.variant.kind;
    let mut tiles =
        layer.find_tiles(context.world, lod, frustum, context.culling.max_distance, kind == PassKind::Color);
    // Tiles on the ground with similar root counts are batched into one command. Nearer tiles have more segments and
    // more roots, so this order is also roughly front to back.
    let is_batched = layer.roots.is_on_ground() && kind != PassKind::Capture;
    tiles.sort_by_cached_key(|tile| {
        let root_count = if is_batched { tile.roots.len() } else { 0 };
        (Reverse((find_batch(tile), root_count)), tile.distance.to_bits())
    });
    tiles
}

fn create_record(context: &PassContext, layer: &GrassLayer, tile: &Tile) -> TileInstance {
    TileInstance {
        corner_or_distance_range: layer.roots.compute_tile_attribute(tile, context.frame.get_local_origin()),
        seed: tile.seed,
        corner_lods: tile.corner_lods,
        stroke_range: Vec2::ZERO,
    }
}

fn create_range(layer: &GrassLayer, tile: &Tile, record_index: usize, segment_count: u32, kind: PassKind) -> DrawRange {
    // A root outside the field emits nothing, but still costs a geometry shader invocation when it is drawn.
    let coverage_fraction = if kind == PassKind::Capture { tile.coverage_fraction as f32 } else { 1.0 };
    DrawRange {
        id: DrawId::from_key(tile.index),
        vertices: tile.roots.clone(),
        record_index,
        triangles_per_primitive: coverage_fraction
            * grass::count_triangles_per_plant(&layer.settings, segment_count) as f32,
        bounds: Some(tile.bounds.add_margin(layer.settings.get_bounding_radius())),
    }
}

fn build_uniforms(context: &PassContext, layer: &GrassLayer, lod: &GrassLod) -> UniformSet {
    let GrassLayer { settings, roots, .. } = layer;
    let mut set = UniformSet::default();
    // The local origin, in units of clumps. Clumps on a mesh are relative to the mesh.
    let mut clump_origin = DVec2::ZERO;
    match &**roots {
        RootSource::Ground(pattern) | RootSource::Grid(pattern) => {
            clump_origin = context.frame.get_local_origin().xz() / settings.clump;
            set.set_value(uniforms::IN_GRID, matches!(**roots, RootSource::Grid(_)))
                .set_value(uniforms::TILE_SIZE, pattern.tile_side as f32)
                .set_value(uniforms::ROOTS_PER_TILE, pattern.points.len() as f32);
        }
        RootSource::Mesh(mesh_roots) => {
            set.set_value(uniforms::MESH_ROOTS_ORIGIN, context.frame.to_local_point(mesh_roots.origin));
        }
    }
    set.set_value(uniforms::GRASS_SEED, settings.seed)
        .set_value(uniforms::GROWTH_LIMITS, compute_growth_limits(settings, context.world))
        .set_value(uniforms::GRASS_RANGE, lod.range as f32)
        .set_value(uniforms::MIN_PROJECTED_WIDTH, lod.min_facing)
        .set_value(uniforms::FADING_FRACTION, grass::FADING_FRACTION as f32)
        .set_value(uniforms::MAX_WIDTH_PX, lod.max_width_px as f32)
        .set_value(uniforms::CLUMP_SIZE, settings.clump as f32)
        .set_value(uniforms::CLUMP_CELL, clump_origin.floor().as_i64vec2().as_ivec2())
        .set_value(uniforms::CLUMP_OFFSET, clump_origin.fract_gl().as_vec2())
        .set_value(uniforms::ALIGN, settings.align as f32)
        .set_value(uniforms::PLANT_LENGTH_RANGE, DVec2::from(settings.height).as_vec2())
        .set_value(uniforms::PLANT_WIDTH, settings.width as f32)
        .set_value(uniforms::PLANT_COLOR, settings.color.to_linear())
        .set_value(uniforms::PLANT_DRYNESS, settings.dryness as f32)
        .set_value(uniforms::PATCHINESS, settings.patchy as f32)
        .set_value(uniforms::INVERSE_STIFFNESS, settings.stiffness.recip() as f32)
        .set_value(uniforms::COMBED_LEAN, COMBED_LEAN * settings.stiffness as f32)
        .set_value(uniforms::TRANSMISSION_TINT, create_layer_material(layer).transmission)
        .set_value(uniforms::HEAD_SIZE, settings.head_size as f32)
        .set_value(uniforms::HEAD_COLOR, settings.head_color.to_linear())
        .set_value(uniforms::PETALS, settings.petals as i32)
        .set_value(uniforms::PLANT_SEGMENTS, settings.segments as f32)
        .set_value(
            uniforms::SHORT_PLANT_DETAIL,
            if settings.shape == PlantShape::Blade { SHORT_BLADE_DETAIL } else { 1.0 },
        );
    set
}
