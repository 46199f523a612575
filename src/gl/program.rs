//! Compiles, links, reflects and binds programs.

use super::uniform_block::{BlockMember, bind_block, reflect_blocks};
use super::uniforms::{UniformValue, encode_components};
use super::{Buffer, Gl, GlslType, Primitive, UniformSet, unwrap_handle};
use glow::HasContext;
use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;
use std::rc::Rc;

const SAMPLER_TYPES: [RangeInclusive<u32>; 5] = [
    glow::SAMPLER_1D..=glow::SAMPLER_2D_RECT_SHADOW,
    glow::SAMPLER_1D_ARRAY..=glow::SAMPLER_CUBE_SHADOW,
    glow::INT_SAMPLER_1D..=glow::UNSIGNED_INT_SAMPLER_BUFFER,
    glow::SAMPLER_CUBE_MAP_ARRAY..=glow::UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY,
    glow::SAMPLER_2D_MULTISAMPLE..=glow::UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE_ARRAY,
];

/// A programmable pipeline stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub(crate) enum Stage {
    /// A `.vert` file.
    Vertex = glow::VERTEX_SHADER,
    /// A `.geom` file.
    Geometry = glow::GEOMETRY_SHADER,
    /// A `.frag` file.
    Fragment = glow::FRAGMENT_SHADER,
}

impl Stage {
    /// In pipeline order.
    pub(crate) const ALL: [Self; 3] = [Self::Vertex, Self::Geometry, Self::Fragment];
}

/// The `layout(...) in` of a geometry shader. Displays as GLSL spells it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::FromRepr)]
#[strum(serialize_all = "snake_case")]
#[repr(u32)]
pub(crate) enum InputPrimitive {
    #[default]
    Points = glow::POINTS,
    Lines = glow::LINES,
    LinesAdjacency = glow::LINES_ADJACENCY,
    Triangles = glow::TRIANGLES,
    TrianglesAdjacency = glow::TRIANGLES_ADJACENCY,
}

#[derive(Debug)]
pub(crate) struct LinkError {
    /// The first stage that failed to compile, or `None` if linking failed.
    pub(crate) stage: Option<Stage>,
    pub(crate) info_log: String,
}

/// The `layout` declarations of a geometry shader.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GeometryLayout {
    pub(crate) input: InputPrimitive,
    /// The primitive that its output strips consist of.
    pub(crate) output: Primitive,
    pub(crate) max_vertices: usize,
}

/// A uniform that the linker did not optimise out.
pub(crate) struct ActiveUniform {
    /// Such as `weights`, `lights[0].color` or `Block.member`.
    pub(crate) name: String,
    /// `None` for a type that the host never sets.
    pub(crate) uniform_type: Option<GlslType>,
    /// 1 if it is not an array.
    pub(crate) array_length: usize,
    /// Its components after linking: its initialiser, or zeros. Empty for a sampler or a member of a block.
    pub(crate) initial_value: Rc<[f64]>,
    /// `None` for a member of a uniform block.
    location: Option<glow::UniformLocation>,
    block_member: Option<BlockMember>,
    texture_unit: u32,
    is_modified: Cell<bool>,
}

impl ActiveUniform {
    /// Returns the declared identifier, without an index or a member.
    pub(crate) fn get_identifier(&self) -> &str {
        self.name.split(['[', '.']).next().unwrap_or_default()
    }
}

/// A vertex input that the linker did not optimise out.
pub(crate) struct ActiveAttribute {
    pub(crate) name: String,
    pub(crate) location: usize,
    /// `None` for a type that GLSL 330 lacks.
    pub(crate) glsl_type: Option<GlslType>,
    /// 1 if it is not an array.
    pub(crate) array_length: usize,
}

impl Gl {
    /// Compiles one stage without linking it, to find its errors.
    pub(crate) fn compile_stage(&self, stage: Stage, source: &str) -> Result<(), LinkError> {
        let api = &self.api;
        unsafe {
            let shader = unwrap_handle(api.create_shader(stage as u32));
            api.shader_source(shader, source);
            api.compile_shader(shader);
            let result = api
                .get_shader_compile_status(shader)
                .ok_or_else(|| LinkError { stage: Some(stage), info_log: api.get_shader_info_log(shader) });
            api.delete_shader(shader);
            result
        }
    }
}

/// A program that the driver may still be compiling.
pub(crate) struct PendingProgram {
    program: Option<Program>,
    shaders: Vec<(Stage, glow::Shader)>,
}

impl PendingProgram {
    /// `feedback_varyings` names the outputs that transform feedback records, in order.
    pub(crate) fn start_link(gl: &Gl, label: &str, sources: &[(Stage, &str)], feedback_varyings: &[String]) -> Self {
        let api = &gl.api;
        let handle = unwrap_handle(unsafe { api.create_program() });
        gl.set_object_label(glow::PROGRAM, handle.0, label);
        let mut shaders = Vec::new();
        unsafe {
            for &(stage, source) in sources {
                let shader = unwrap_handle(api.create_shader(stage as u32));
                api.shader_source(shader, source);
                api.compile_shader(shader);
                api.attach_shader(handle, shader);
                // An attached shader is deleted only with its program.
                api.delete_shader(shader);
                shaders.push((stage, shader));
            }
            if !feedback_varyings.is_empty() {
                let names: Vec<_> = feedback_varyings.iter().map(String::as_str).collect();
                api.transform_feedback_varyings(handle, &names, glow::INTERLEAVED_ATTRIBS);
            }
            api.link_program(handle);
        }
        Self {
            program: Some(Program {
                gl: gl.clone(),
                handle,
                _owner: Rc::new(ProgramOwner { gl: gl.clone(), handle }),
                uniforms: Rc::default(),
                attributes: Rc::default(),
                block_sizes: Vec::new(),
                block_buffers: Rc::default(),
                own_values: UniformSet::default(),
                geometry_layout: None,
                writes_point_size: false,
            }),
            shaders,
        }
    }

    /// Returns true if [`PendingProgram::finish_link`] would not block, or if the driver cannot tell.
    pub(crate) fn is_complete(&self) -> bool {
        self.program.as_ref().is_none_or(|Program { gl, handle, .. }| {
            !gl.has_parallel_compilation() || unsafe { gl.api.get_program_completion_status(*handle) }
        })
    }

    /// Blocks until the driver has finished.
    pub(crate) fn finish_link(&mut self) -> Result<Program, LinkError> {
        let mut program = self.program.take().expect("a link finishes once");
        let api = &program.gl.api;
        for &(stage, shader) in &self.shaders {
            if !unsafe { api.get_shader_compile_status(shader) } {
                let info_log = unsafe { api.get_shader_info_log(shader) };
                return Err(LinkError { stage: Some(stage), info_log });
            }
        }
        if !unsafe { api.get_program_link_status(program.handle) } {
            let info_log = unsafe { api.get_program_info_log(program.handle) };
            return Err(LinkError { stage: None, info_log });
        }
        program.uniforms = program.reflect_uniforms().into();
        program.attributes = program.reflect_attributes().into();
        program.block_sizes = reflect_blocks(&program.gl, program.handle);
        if self.shaders.iter().any(|&(stage, _)| stage == Stage::Geometry) {
            program.geometry_layout = Some(program.reflect_geometry_layout());
        }
        Ok(program)
    }
}

/// Deletes a program object when the last [`Program`] that uses it is dropped.
struct ProgramOwner {
    gl: Gl,
    handle: glow::Program,
}

/// A linked program object. Clones share it.
#[derive(Clone)]
pub(crate) struct Program {
    gl: Gl,
    handle: glow::Program,
    _owner: Rc<ProgramOwner>,
    pub(crate) uniforms: Rc<[ActiveUniform]>,
    /// In order of location, without the built-in inputs.
    pub(crate) attributes: Rc<[ActiveAttribute]>,
    /// In words.
    block_sizes: Vec<usize>,
    block_buffers: Rc<RefCell<Vec<Buffer>>>,
    /// The uniforms that this clone sets whenever it is bound.
    own_values: UniformSet,
    pub(crate) geometry_layout: Option<GeometryLayout>,
    /// GL cannot reflect this, so the owner sets it. Otherwise points are one pixel wide.
    pub(crate) writes_point_size: bool,
}

impl Program {
    /// Returns the same program object, with `values` for uniforms that no caller sets.
    pub(crate) fn with_values(&self, values: UniformSet) -> Self {
        Self { own_values: values, ..self.clone() }
    }

    /// Also assigns each sampler a texture unit.
    fn reflect_uniforms(&self) -> Vec<ActiveUniform> {
        let api = &self.gl.api;
        let mut uniforms = Vec::new();
        let mut texture_unit = 0;
        unsafe { api.use_program(Some(self.handle)) };
        for index in 0..unsafe { api.get_active_uniforms(self.handle) } {
            let Some(active) = (unsafe { api.get_active_uniform(self.handle, index) }) else { continue };
            let location = unsafe { api.get_uniform_location(self.handle, &active.name) };
            let uniform_type = GlslType::from_repr(active.utype);
            let name = active.name.trim_suffix("[0]").to_owned();
            let array_length = active.size as usize;
            let mut initial_value = Vec::new();
            if let Some(location) = &location {
                // Samplers of different types may not share a unit, even unused. Unit 0 is reserved for uploads.
                if SAMPLER_TYPES.iter().any(|types| types.contains(&active.utype)) {
                    texture_unit += 1;
                    unsafe {
                        api.uniform_1_i32_slice(Some(location), &vec![texture_unit as i32; active.size as usize])
                    };
                } else if let Some(shape) = uniform_type.and_then(GlslType::get_shape) {
                    let later = (1..array_length).filter_map(|index| unsafe {
                        api.get_uniform_location(self.handle, &format!("{name}[{index}]"))
                    });
                    for location in [*location].into_iter().chain(later) {
                        let mut components = [0.0; 16];
                        unsafe { api.get_uniform_f32(self.handle, &location, &mut components) };
                        initial_value.extend(
                            components[..shape.count_components()].iter().map(|&component| f64::from(component)),
                        );
                    }
                }
            }
            let is_modified = Cell::new(false);
            uniforms.push(ActiveUniform {
                name,
                uniform_type,
                array_length,
                initial_value: initial_value.into(),
                block_member: BlockMember::reflect_member(&self.gl, self.handle, index),
                location,
                texture_unit,
                is_modified,
            });
        }
        uniforms
    }

    fn reflect_geometry_layout(&self) -> GeometryLayout {
        let get_parameter = |name| unsafe { self.gl.api.get_program_parameter_i32(self.handle, name) as u32 };
        GeometryLayout {
            input: InputPrimitive::from_repr(get_parameter(glow::GEOMETRY_INPUT_TYPE)).unwrap_or_default(),
            output: match get_parameter(glow::GEOMETRY_OUTPUT_TYPE) {
                glow::POINTS => Primitive::Points,
                glow::LINE_STRIP => Primitive::Lines,
                _ => Primitive::Triangles,
            },
            max_vertices: get_parameter(glow::GEOMETRY_VERTICES_OUT) as usize,
        }
    }

    fn reflect_attributes(&self) -> Vec<ActiveAttribute> {
        let api = &self.gl.api;
        let reflect_attribute = |index| unsafe {
            let attribute = api.get_active_attribute(self.handle, index)?;
            let location = api.get_attrib_location(self.handle, &attribute.name)? as usize;
            Some(ActiveAttribute {
                location,
                glsl_type: GlslType::from_repr(attribute.atype),
                array_length: attribute.size as usize,
                name: attribute.name,
            })
        };
        let mut attributes: Vec<_> =
            (0..unsafe { api.get_active_attributes(self.handle) }).filter_map(reflect_attribute).collect();
        attributes.sort_by_key(|attribute| attribute.location);
        attributes
    }

    /// Returns false if `max_vertices` is too small for one primitive. Drawing with such a program crashes Mesa.
    pub(crate) fn can_emit_primitives(&self) -> bool {
        self.geometry_layout.is_none_or(|layout| layout.max_vertices >= layout.output.get_vertex_count())
    }

    pub(crate) fn is_uniform_active(&self, identifier: &str) -> bool {
        self.uniforms.iter().any(|uniform| uniform.get_identifier() == identifier)
    }

    /// Binds the program. Each uniform gets its value from the first of `sets` that has one, or else its initial value.
    pub(crate) fn bind_with_uniforms(&self, sets: &[&UniformSet]) {
        let api = &self.gl.api;
        unsafe {
            api.use_program(Some(self.handle));
            if self.writes_point_size {
                api.enable(glow::PROGRAM_POINT_SIZE)
            } else {
                api.disable(glow::PROGRAM_POINT_SIZE)
            }
        }
        let mut blocks: Vec<_> = self.block_sizes.iter().map(|&size| vec![0; size]).collect();
        for uniform in self.uniforms.iter() {
            let Some(uniform_type) = uniform.uniform_type else { continue };
            let value = sets.iter().chain([&&self.own_values]).find_map(|set| set.get_value(&uniform.name));
            if let Some(location) = &uniform.location {
                let was_modified = uniform.is_modified.replace(value.is_some());
                let initial_value =
                    (was_modified && value.is_none()).then(|| UniformValue::Untyped(uniform.initial_value.clone()));
                if let Some(value) = value.or(initial_value.as_ref()) {
                    value.upload_value(&self.gl, location, uniform_type, uniform.array_length, uniform.texture_unit);
                }
            } else if let (Some(member), Some(UniformValue::Untyped(numbers)), Some(shape)) =
                (&uniform.block_member, value, uniform_type.get_shape())
            {
                member.write_components(
                    &mut blocks[member.block_index],
                    shape,
                    &encode_components(numbers, shape, uniform.array_length),
                );
            }
        }
        self.block_buffers
            .replace(blocks.iter().enumerate().map(|(index, words)| bind_block(&self.gl, index, words)).collect());
        unsafe { self.gl.api.active_texture(glow::TEXTURE0) };
    }

    /// Changes one `int` uniform of this program, which must be bound. Transform feedback may be active.
    pub(crate) fn set_integer_uniform(&self, name: &str, value: i32) {
        let location = self.uniforms.iter().find(|uniform| uniform.name == name).and_then(|uniform| uniform.location);
        unsafe { self.gl.api.uniform_1_i32(location.as_ref(), value) };
    }
}

impl Drop for ProgramOwner {
    fn drop(&mut self) {
        unsafe { self.gl.api.delete_program(self.handle) }
    }
}
