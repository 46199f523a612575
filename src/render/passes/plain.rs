//! The pass for plain shaders. Each object is one GL draw command, whose inputs follow what its program declares.

use super::{ObjectDescriptor, Pass, PassContext};
use crate::diagnostic::{Diagnostic, Severity};
use crate::gl::{BlendMode, Buffer, CullMode, DepthMode, InputPrimitive, Primitive, RasterState, VertexArray};
use crate::render::bindings::{self, AttributeBinding, InputBinding, PlainTransforms};
use crate::render::draw_call::RenderQueue;
use crate::render::gpu_cache::GpuCache;
use crate::render::{DebugVariant, DrawCall, DrawRange, ShaderVariant, uniforms};
use crate::scene::{BlendSetting, CullSetting, DepthSetting, DrawMode, PrimitiveSettings};
use crate::shaders::{LinkedProgram, PassKind, PlainFiles, ProgramDescriptor};
use crate::shading::{Material, MaterialKind};
use crate::world::World;
use crate::world::plain::{PlainObject, VertexTable};
use glam::DMat4;
use std::rc::Rc;

/// The variants of a program may have different attribute locations, so each object keeps this many vertex arrays.
const MAX_VERTEX_ARRAYS: usize = 3;

/// One object's data in one draw mode.
struct AssembledInput {
    mode: DrawMode,
    table: Rc<VertexTable>,
    indices: Option<Rc<Buffer>>,
    index_count: usize,
    vertex_arrays: Vec<(Vec<AttributeBinding>, Rc<VertexArray>)>,
}

#[derive(Default)]
pub(crate) struct PlainPass(Vec<GpuCache<VertexTable, Option<AssembledInput>>>);

fn get_input_primitive(mode: DrawMode) -> InputPrimitive {
    match mode.count_vertices() {
        1 => InputPrimitive::Points,
        2 => InputPrimitive::Lines,
        3 => InputPrimitive::Triangles,
        4 => InputPrimitive::LinesAdjacency,
        _ => InputPrimitive::TrianglesAdjacency,
    }
}

fn select_mode(object: &PlainObject, linked: &LinkedProgram) -> DrawMode {
    object.settings.mode.unwrap_or(match linked.input {
        InputPrimitive::Points => DrawMode::Points,
        InputPrimitive::Lines => DrawMode::LineStrip,
        InputPrimitive::LinesAdjacency => DrawMode::LineStripAdjacency,
        InputPrimitive::Triangles => DrawMode::Triangles,
        InputPrimitive::TrianglesAdjacency => DrawMode::TrianglesAdjacency,
    })
}

fn select_table(object: &PlainObject, mode: DrawMode) -> Rc<VertexTable> {
    if object.vertices.vertex_count > 0 {
        object.vertices.clone()
    } else {
        VertexTable::from_sample(mode, &object.vertices.columns).into()
    }
}

fn get_raster_state(settings: &PrimitiveSettings) -> RasterState {
    RasterState {
        blend_mode: match settings.blend {
            BlendSetting::Off => BlendMode::Disabled,
            BlendSetting::Alpha => BlendMode::Alpha,
            BlendSetting::Add => BlendMode::Additive,
        },
        depth_mode: match settings.depth {
            DepthSetting::Write => DepthMode::TestAndWrite,
            DepthSetting::Test => DepthMode::TestOnly,
            DepthSetting::Off => DepthMode::Disabled,
        },
        cull_mode: match settings.cull {
            CullSetting::Off => CullMode::Disabled,
            CullSetting::Back => CullMode::Back,
            CullSetting::Front => CullMode::Front,
        },
        is_wireframe: false,
    }
}

impl Pass for PlainPass {
    fn describe_objects(&self, world: &World) -> Vec<ObjectDescriptor> {
        let describe_object = |object: &Rc<PlainObject>| ObjectDescriptor {
            cost_settings: "its vertices or its `instances`".into(),
            material: Material {
                color: object.settings.color.to_linear(),
                ..Material::from_kind(MaterialKind::Lambert)
            },
            ..ObjectDescriptor::new(object.id, MaterialKind::Lambert)
        };
        world.plain_objects.iter().map(describe_object).collect()
    }

    /// A plain shader is written for one camera, so it casts no shadow. Its input positions may be in any space.
    fn describe_programs(&self, world: &World, index: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor> {
        if variant.kind == PassKind::Shadow || variant.debug_variant == DebugVariant::Inputs {
            return Vec::new();
        }
        let PlainObject { settings, vertices, .. } = &*world.plain_objects[index];
        let file_names =
            [&settings.vertex_shader, &settings.geometry_shader, &settings.fragment_shader].map(Clone::clone);
        let input = get_input_primitive(settings.mode.unwrap_or(vertices.get_default_mode()));
        vec![ProgramDescriptor {
            custom_stem: settings.shaders.clone(),
            plain_files: Some(PlainFiles {
                file_names,
                defines: settings.defines.clone().unwrap_or_default(),
                mode_name: settings.mode.map(Into::into),
            }),
            ..variant.describe_program(&[], input, &[])
        }]
    }

    fn build_draw_calls(&mut self, context: &PassContext, index: usize) -> Vec<DrawCall> {
        let PassContext { gl, world, frame, .. } = *context;
        let [Some(linked)] = context.programs else { return Vec::new() };
        let object = &world.plain_objects[index];
        let mode = select_mode(object, linked);
        self.0.resize_with(world.plain_objects.len(), GpuCache::default);
        let slot = self.0[index].get_or_upload(&object.vertices, |_| None);
        slot.take_if(|input| input.mode != mode);
        let input = slot.get_or_insert_with(|| {
            let table = select_table(object, mode);
            let indices = table.build_indices(mode);
            let index_count = indices.as_ref().map_or(table.vertex_count, Vec::len);
            AssembledInput {
                mode,
                indices: indices.map(|indices| Buffer::new(gl, &indices).into()),
                index_count,
                table,
                vertex_arrays: Vec::new(),
            }
        });
        let attributes = bindings::bind_attributes(linked, &input.table, &world.get_scene().bindings);
        let vertex_array = match input.vertex_arrays.iter().find(|(other, _)| *other == attributes) {
            Some((_, vertex_array)) => vertex_array.clone(),
            None => {
                let vertex_array = Rc::new(bindings::build_vertex_array(gl, &input.table, &attributes));
                input.vertex_arrays.insert(0, (attributes, vertex_array.clone()));
                input.vertex_arrays.truncate(MAX_VERTEX_ARRAYS);
                vertex_array
            }
        };

        let world_from_object = DMat4::from(object.compute_world_from_object());
        let transforms = PlainTransforms::new(linked, world, frame, world_from_object);
        let mut set = bindings::build_plain_uniforms(context, linked, object, &transforms);
        set.set_value(
            uniforms::LOCAL_FROM_MESH,
            (DMat4::from_translation(-frame.get_local_origin()) * world_from_object).as_mat4(),
        );
        let state = get_raster_state(&object.settings);
        let is_opaque = state.blend_mode == BlendMode::Disabled && state.depth_mode == DepthMode::TestAndWrite;
        let range = DrawRange::from_vertices(0..input.index_count - input.index_count % mode.count_vertices());
        vec![DrawCall {
            state,
            // The others are drawn last, in the scene's order.
            queue: if is_opaque { RenderQueue::Objects } else { RenderQueue::from_blend_distance(0.0) },
            indices: input.indices.clone(),
            instance_count: object.settings.instances as usize,
            uniforms: set.into(),
            spaces: Some(transforms.spaces.into()),
            ..DrawCall::new(
                vertex_array,
                Primitive::from_input(get_input_primitive(mode)),
                Vec::from_iter((!range.vertices.is_empty()).then_some(range)),
            )
        }]
    }

    fn describe_inputs(&self, world: &World, index: usize, linked: &LinkedProgram) -> Vec<InputBinding> {
        let object = &world.plain_objects[index];
        let mode = select_mode(object, linked);
        let cached = self
            .0
            .get(index)
            .and_then(|cache| cache.get_current(&object.vertices)?.as_ref())
            .filter(|input| input.mode == mode);
        let table = cached.map_or_else(|| select_table(object, mode), |input| input.table.clone());
        let scene = world.get_scene();
        let mode_name = <&str>::from(mode);
        let unused_count = table.count_unused_vertices(mode);
        let message = format!(
            "in `{}`, {unused_count} of the vertices complete no primitive: one of {mode_name} takes {}",
            object.id,
            mode.count_vertices()
        );
        let warning = (unused_count > 0).then(|| {
            Diagnostic::from_message(message).with_key(&object.id.to_string()).with_severity(Severity::Warning)
        });
        let source = format!(
            "{} {}vertices",
            table.vertex_count,
            if object.vertices.vertex_count == 0 { "sample " } else { "" }
        );
        let key = format!("{}.attributes", object.id);
        let mut rows = vec![InputBinding { declaration: mode_name.into(), source, warning }];
        rows.extend(bindings::describe_attributes(
            linked,
            &table,
            &scene.bindings,
            &key,
            object.settings.attributes.0.len(),
        ));
        rows.extend(bindings::describe_uniforms(linked, scene));
        rows
    }
}
