//! The buffers behind uniform blocks. Their members get values by name, as other uniforms do.

use super::{Buffer, Gl, ValueShape};
use glow::HasContext;

/// The position of a uniform within its block, in 32-bit words.
pub(super) struct BlockMember {
    pub(super) block_index: usize,
    offset: usize,
    array_stride: usize,
    matrix_stride: usize,
    is_row_major: bool,
}

impl BlockMember {
    /// Returns `None` for a uniform outside any block.
    pub(super) fn reflect_member(gl: &Gl, program: glow::Program, uniform_index: u32) -> Option<Self> {
        let query = |name| {
            usize::try_from(unsafe { gl.api.get_active_uniforms_parameter(program, &[uniform_index], name) }[0]).ok()
        };
        Some(Self {
            block_index: query(glow::UNIFORM_BLOCK_INDEX)?,
            offset: query(glow::UNIFORM_OFFSET)? / 4,
            array_stride: query(glow::UNIFORM_ARRAY_STRIDE)? / 4,
            matrix_stride: query(glow::UNIFORM_MATRIX_STRIDE)? / 4,
            is_row_major: query(glow::UNIFORM_IS_ROW_MAJOR)? != 0,
        })
    }

    /// `components` holds each element in turn, column by column.
    pub(super) fn write_components(&self, block: &mut [u32], shape: ValueShape, components: &[u32]) {
        for (index, &component) in components.iter().enumerate() {
            let [column, row] = [index / shape.row_count % shape.column_count, index % shape.row_count];
            let [major, minor] =
                if self.is_row_major && shape.column_count > 1 { [row, column] } else { [column, row] };
            block[self.offset
                + index / shape.count_components() * self.array_stride
                + major * self.matrix_stride
                + minor] = component;
        }
    }
}

/// Binds each block of `program` to the binding point of its own index, and returns their sizes in words.
pub(super) fn reflect_blocks(gl: &Gl, program: glow::Program) -> Vec<usize> {
    let reflect_block = |index| unsafe {
        gl.api.uniform_block_binding(program, index, index);
        (gl.api.get_active_uniform_block_parameter_i32(program, index, glow::UNIFORM_BLOCK_DATA_SIZE) as usize)
            .div_ceil(4)
    };
    (0..unsafe { gl.api.get_program_parameter_i32(program, glow::ACTIVE_UNIFORM_BLOCKS) } as u32)
        .map(reflect_block)
        .collect()
}

/// The result must outlive the draw commands that read the block.
pub(super) fn bind_block(gl: &Gl, block_index: usize, words: &[u32]) -> Buffer {
    let buffer = Buffer::new(gl, words);
    unsafe { gl.api.bind_buffer_base(glow::UNIFORM_BUFFER, block_index as u32, Some(buffer.handle)) };
    buffer
}
