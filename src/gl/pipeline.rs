//! The state that a software renderer compiles into a program's machine code, as plain data.

use super::texture::TextureDescriptor;
use super::vertex_array::BufferLayout;
use super::{
    DrawCommand, Gl, GlError, GlslType, InstanceData, Primitive, Program, RasterState, RenderTarget,
    RenderTargetDescriptor, Texture, UniformSet, VertexArray,
};
use glam::{UVec2, Vec3};
use std::rc::Rc;

/// The formats of one draw call, without its data. It can be sent to another thread's context.
#[derive(Clone, PartialEq)]
pub(crate) struct PipelineState {
    pub(crate) vertex_layout: BufferLayout,
    /// With its divisor.
    pub(crate) instance_layout: Option<(BufferLayout, usize)>,
    pub(crate) primitive: Primitive,
    pub(crate) raster_state: RasterState,
    pub(crate) target: RenderTargetDescriptor,
    /// By uniform name.
    pub(crate) textures: Vec<(String, TextureDescriptor)>,
}

impl PipelineState {
    /// Draws one primitive of zeros, which makes the driver generate the code of `program` for this state.
    pub(crate) fn draw_once(&self, gl: &Gl, program: &Program) -> Result<(), GlError> {
        if !program.can_emit_primitives()
            || program.geometry_layout.is_some_and(|layout| layout.input != self.primitive.get_input())
        {
            return Ok(());
        }
        let mut uniforms = UniformSet::default();
        for uniform in program.uniforms.iter() {
            let texture = if uniform.uniform_type == Some(GlslType::Sampler2dShadow) {
                Texture::from_attachment_format(gl, UVec2::splat(4), None)
            } else if let Some((_, descriptor)) = self.textures.iter().find(|(name, _)| *name == uniform.name) {
                Texture::create_placeholder(gl, *descriptor)
            } else {
                continue;
            };
            uniforms.set_texture(&uniform.name, Rc::new(texture));
        }
        let target = RenderTarget::new(gl, RenderTargetDescriptor { size: UVec2::ONE, ..self.target })?;
        target.bind_and_clear(Vec3::ZERO);
        self.raster_state.apply_state(gl);
        program.bind_with_uniforms(&[&uniforms]);
        let vertex_count = self.primitive.get_vertex_count();
        let instance_data =
            self.instance_layout.clone().map(|(layout, divisor)| InstanceData::from_zeros(gl, layout, divisor));
        VertexArray::from_bytes(
            gl,
            self.vertex_layout.clone(),
            &vec![0; vertex_count * self.vertex_layout.stride],
            vertex_count,
        )
        .execute_command(&DrawCommand {
            primitive: self.primitive,
            indices: None,
            vertices: 0..vertex_count,
            instance_data: instance_data.as_ref(),
            first_record: 0,
            instance_count: 1,
        });
        RasterState::default().apply_state(gl);
        gl.check_errors()
    }
}
