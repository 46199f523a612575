//! Vertex layouts, and the GL draw commands.

use super::{Buffer, Gl, InputPrimitive, StreamBuffer, unwrap_handle};
use bytemuck::Pod;
use glow::HasContext;
use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

/// GL's default restart index, which glow cannot change.
pub(crate) const RESTART_INDEX: u32 = 0;

const MAX_REPEATED_RECORDS: usize = 1 << 14;

/// A draw mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Points,
    Lines,
    /// Every window of four consecutive vertices.
    LineStripAdjacency,
    /// The same mode, with indices that restart the strip after each window.
    RestartedLineStripAdjacency,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
}

impl Primitive {
    pub(super) fn get_gl_mode(self) -> u32 {
        match self {
            Self::Points => glow::POINTS,
            Self::Lines => glow::LINES,
            Self::LineStripAdjacency | Self::RestartedLineStripAdjacency => glow::LINE_STRIP_ADJACENCY,
            Self::LinesAdjacency => glow::LINES_ADJACENCY,
            Self::Triangles => glow::TRIANGLES,
            Self::TrianglesAdjacency => glow::TRIANGLES_ADJACENCY,
        }
    }

    /// Returns the geometry shader input that accepts it.
    pub(crate) fn get_input(self) -> InputPrimitive {
        InputPrimitive::from_repr(self.get_gl_mode()).unwrap_or(InputPrimitive::LinesAdjacency)
    }

    /// Returns the mode in which each primitive has vertices of its own.
    pub(crate) fn from_input(input: InputPrimitive) -> Self {
        match input {
            InputPrimitive::Points => Self::Points,
            InputPrimitive::Lines => Self::Lines,
            InputPrimitive::LinesAdjacency => Self::LinesAdjacency,
            InputPrimitive::Triangles => Self::Triangles,
            InputPrimitive::TrianglesAdjacency => Self::TrianglesAdjacency,
        }
    }

    /// Returns the number of vertices in one primitive.
    pub(crate) fn get_vertex_count(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
            Self::LineStripAdjacency | Self::RestartedLineStripAdjacency | Self::LinesAdjacency => 4,
            Self::TrianglesAdjacency => 6,
        }
    }

    /// Returns the number of vertices from the start of one primitive to the start of the next.
    pub(crate) fn get_stride(self) -> usize {
        match self {
            Self::LineStripAdjacency => 1,
            Self::RestartedLineStripAdjacency => 5,
            _ => self.get_vertex_count(),
        }
    }

    pub(crate) fn count_primitives(self, vertex_count: usize) -> usize {
        (vertex_count + self.get_stride()).saturating_sub(self.get_vertex_count()) / self.get_stride()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AttributeFormat {
    /// This many `f32` components.
    Float(i32),
    /// Four `i16` components, which the shader reads as -1 to 1.
    Snorm16x4,
    /// This many `i32` components.
    Int(i32),
    /// This many `u32` components.
    Uint(i32),
    /// A location that no input has.
    Unused,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct VertexAttribute {
    /// In bytes from the start of the vertex.
    pub(crate) offset: usize,
    pub(crate) format: AttributeFormat,
}

impl AttributeFormat {
    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Int(_) | Self::Uint(_))
    }
}

impl VertexAttribute {
    pub(crate) const fn new(offset: usize, format: AttributeFormat) -> Self {
        Self { offset, format }
    }
}

/// A per-vertex or per-instance struct. Its attributes occupy consecutive locations.
pub(crate) trait VertexLayout: Pod {
    const ATTRIBUTES: &[VertexAttribute];
    const LAYOUT: BufferLayout =
        BufferLayout { attributes: Cow::Borrowed(Self::ATTRIBUTES), stride: size_of::<Self>() };
}

/// A [`VertexLayout`] as a value.
#[derive(Clone, PartialEq)]
pub(crate) struct BufferLayout {
    pub(crate) attributes: Cow<'static, [VertexAttribute]>,
    pub(crate) stride: usize,
}

/// Per-instance attributes. Their locations follow those of the vertex attributes.
#[derive(Clone)]
pub(crate) struct InstanceData {
    buffer: Rc<Buffer>,
    pub(crate) layout: BufferLayout,
    /// The number of GL instances that are drawn for each record.
    pub(crate) instances_per_record: usize,
    /// The number of GL instances for each entry of the buffer, which may repeat each record.
    pub(crate) divisor: usize,
}

impl InstanceData {
    pub(crate) fn upload_records<T: VertexLayout>(
        gl: &Gl,
        stream: &mut StreamBuffer,
        records: &[T],
        instances_per_record: u32,
    ) -> Self {
        let instances_per_record = instances_per_record as usize;
        // llvmpipe compiles a vertex shader again for each divisor, so a few records are repeated instead.
        let repeat_count =
            if records.len() * instances_per_record <= MAX_REPEATED_RECORDS { instances_per_record } else { 1 };
        let entries = Vec::from_iter(records.iter().flat_map(|&record| std::iter::repeat_n(record, repeat_count)));
        Self {
            buffer: stream.upload_items(gl, &entries),
            layout: T::LAYOUT,
            instances_per_record,
            divisor: instances_per_record / repeat_count,
        }
    }

    /// Has one record.
    pub(super) fn from_zeros(gl: &Gl, layout: BufferLayout, divisor: usize) -> Self {
        Self {
            buffer: Buffer::new(gl, &vec![0u8; layout.stride]).into(),
            layout,
            instances_per_record: divisor,
            divisor,
        }
    }
}

/// The arguments of one GL draw command.
pub(crate) struct DrawCommand<'a> {
    pub(crate) primitive: Primitive,
    /// A buffer of `u32`.
    pub(crate) indices: Option<&'a Buffer>,
    /// A range of `indices` if there are any, and otherwise of vertices.
    pub(crate) vertices: Range<usize>,
    pub(crate) instance_data: Option<&'a InstanceData>,
    /// The index in `instance_data` of the first instance's record.
    pub(crate) first_record: usize,
    pub(crate) instance_count: usize,
}

/// A vertex buffer and the vertex array object that describes it.
pub(crate) struct VertexArray {
    gl: Gl,
    handle: Cell<glow::VertexArray>,
    buffer: Buffer,
    pub(crate) layout: BufferLayout,
    pub(crate) vertex_count: usize,
}

impl VertexArray {
    pub(crate) fn new<T: VertexLayout>(gl: &Gl, vertices: &[T]) -> Self {
        Self::from_bytes(gl, T::LAYOUT, bytemuck::cast_slice(vertices), vertices.len())
    }

    /// Has no attributes, for a shader that uses only `gl_VertexID`.
    pub(crate) fn from_count(gl: &Gl, vertex_count: usize) -> Self {
        Self::from_bytes(gl, BufferLayout { attributes: Cow::Borrowed(&[]), stride: 0 }, &[], vertex_count)
    }

    /// `layout` may be empty.
    pub(crate) fn from_bytes(gl: &Gl, layout: BufferLayout, bytes: &[u8], vertex_count: usize) -> Self {
        assert_eq!(bytes.len(), vertex_count * layout.stride);
        let buffer = Buffer::new(gl, bytes);
        let handle = create_handle(gl, &buffer, &layout).into();
        Self { gl: gl.clone(), handle, buffer, layout, vertex_count }
    }

    /// Draws with the bound program and state.
    pub(crate) fn execute_command(&self, command: &DrawCommand) {
        let api = &self.gl.api;
        // Mesa gives a vertex array another internal layout once it has changed four times, and llvmpipe then compiles
        // the vertex shader again.
        if self.gl.is_llvmpipe && command.instance_data.is_some() {
            unsafe {
                api.delete_vertex_array(self.handle.replace(create_handle(&self.gl, &self.buffer, &self.layout)))
            };
        }
        unsafe { api.bind_vertex_array(Some(self.handle.get())) };
        if let Some(InstanceData {
            buffer,
            layout: BufferLayout { attributes, stride },
            instances_per_record,
            divisor,
        }) = command.instance_data
        {
            let first_entry = command.first_record * instances_per_record / divisor;
            assert!((first_entry + command.instance_count.div_ceil(*divisor)) * stride <= buffer.get_size_bytes());
            // GL 3.3 has no base instance, so the attribute pointers are offset instead.
            let binding = AttributeBinding {
                first_location: self.layout.attributes.len(),
                first_record: first_entry,
                stride: *stride,
                divisor: *divisor,
            };
            bind_attributes(&self.gl, buffer, attributes, binding);
        }
        let mode = command.primitive.get_gl_mode();
        let [first, count, instance_count] =
            [command.vertices.start, command.vertices.len(), command.instance_count].map(|value| value as i32);
        match command.indices {
            Some(indices) => unsafe {
                assert!(command.vertices.end * size_of::<u32>() <= indices.get_size_bytes());
                api.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(indices.handle));
                if command.primitive == Primitive::RestartedLineStripAdjacency {
                    api.enable(glow::PRIMITIVE_RESTART);
                }
                api.draw_elements_instanced(mode, count, glow::UNSIGNED_INT, 4 * first, instance_count);
                api.disable(glow::PRIMITIVE_RESTART);
            },
            None => unsafe {
                assert!(command.vertices.end <= self.vertex_count);
                api.draw_arrays_instanced(mode, first, count, instance_count);
            },
        }
    }
}

impl Drop for VertexArray {
    fn drop(&mut self) {
        unsafe { self.gl.api.delete_vertex_array(self.handle.get()) }
    }
}

fn create_handle(gl: &Gl, buffer: &Buffer, BufferLayout { attributes, stride }: &BufferLayout) -> glow::VertexArray {
    let handle = unwrap_handle(unsafe { gl.api.create_vertex_array() });
    unsafe { gl.api.bind_vertex_array(Some(handle)) };
    bind_attributes(gl, buffer, attributes, AttributeBinding { stride: *stride, ..Default::default() });
    handle
}

#[derive(Default)]
struct AttributeBinding {
    first_location: usize,
    first_record: usize,
    stride: usize,
    divisor: usize,
}

/// Points consecutive locations of the bound vertex array at `buffer`.
fn bind_attributes(gl: &Gl, buffer: &Buffer, attributes: &[VertexAttribute], binding: AttributeBinding) {
    let api = &gl.api;
    let stride = binding.stride as i32;
    unsafe {
        api.bind_buffer(glow::ARRAY_BUFFER, Some(buffer.handle));
        for (location, attribute) in (binding.first_location as u32..)
            .zip(attributes)
            .filter(|(_, attribute)| attribute.format != AttributeFormat::Unused)
        {
            let offset = (binding.first_record * binding.stride + attribute.offset) as i32;
            api.enable_vertex_attrib_array(location);
            api.vertex_attrib_divisor(location, binding.divisor as u32);
            match attribute.format {
                AttributeFormat::Float(count) => {
                    api.vertex_attrib_pointer_f32(location, count, glow::FLOAT, false, stride, offset);
                }
                AttributeFormat::Snorm16x4 => {
                    api.vertex_attrib_pointer_f32(location, 4, glow::SHORT, true, stride, offset)
                }
                AttributeFormat::Int(count) => {
                    api.vertex_attrib_pointer_i32(location, count, glow::INT, stride, offset)
                }
                AttributeFormat::Uint(count) => {
                    api.vertex_attrib_pointer_i32(location, count, glow::UNSIGNED_INT, stride, offset)
                }
                AttributeFormat::Unused => {}
            }
        }
    }
}
