//! Reads a glTF's buffers and accessors. Every offset and count is checked against its buffer before it is used.

use crate::diagnostic::{Diagnostic, reject};
use crate::formats::import::ModelFile;
use crate::formats::import::model::validate_mesh_size;
use glam::{DVec4, Mat4, Vec4};
use gltf::json::accessor::ComponentType;
use gltf::json::root::Get;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Root, buffer::View};
use std::borrow::Cow;
use std::cell::OnceCell;

/// A glTF's JSON, and its buffers, each of which is loaded when it is first needed.
pub(super) struct Document<'a> {
    pub(super) root: Root,
    pub(super) file: &'a ModelFile<'a>,
    binary_chunk: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Cow<'a, [u8]>>>,
}

/// The elements of an accessor.
pub(super) struct Elements<'a> {
    bytes: Cow<'a, [u8]>,
    pub(super) count: usize,
    stride: usize,
    pub(super) component_count: usize,
    component_type: ComponentType,
    is_normalized: bool,
}

impl Elements<'_> {
    #[inline]
    pub(super) fn get_component(&self, index: usize, component: usize) -> f64 {
        fn read_array<const N: usize>(element: &[u8], component: usize) -> [u8; N] {
            element.as_chunks().0[component]
        }
        let element = &self.bytes[index * self.stride..];
        let (value, max) = match self.component_type {
            ComponentType::F32 => return f32::from_le_bytes(read_array(element, component)).into(),
            ComponentType::U32 => return u32::from_le_bytes(read_array(element, component)).into(),
            ComponentType::U16 => (f64::from(u16::from_le_bytes(read_array(element, component))), 65535.0),
            ComponentType::I16 => (i16::from_le_bytes(read_array(element, component)).into(), 32767.0),
            ComponentType::U8 => (element[component].into(), 255.0),
            ComponentType::I8 => (element[component].cast_signed().into(), 127.0),
        };
        if self.is_normalized { (value / max).max(-1.0) } else { value }
    }

    #[inline]
    pub(super) fn get_integer(&self, index: usize) -> u32 {
        match self.component_type {
            ComponentType::U32 => u32::from_le_bytes(self.bytes[index * self.stride..].as_chunks().0[0]),
            _ => self.get_component(index, 0) as u32,
        }
    }

    /// Components that it lacks are 0.
    #[inline]
    pub(super) fn get_vector(&self, index: usize) -> Vec4 {
        if self.component_type == ComponentType::F32 {
            let words = self.bytes[index * self.stride..].as_chunks().0;
            return Vec4::from(std::array::from_fn(|axis| {
                if axis < self.component_count { f32::from_le_bytes(words[axis]) } else { 0.0 }
            }));
        }
        DVec4::from(std::array::from_fn(|axis| {
            if axis < self.component_count { self.get_component(index, axis) } else { 0.0 }
        }))
        .as_vec4()
    }

    pub(super) fn get_matrix(&self, index: usize) -> Mat4 {
        Mat4::from_cols_array(&std::array::from_fn(|component| self.get_component(index, component) as f32))
    }
}

impl<'a> Document<'a> {
    pub(super) fn new(root: Root, file: &'a ModelFile<'a>, binary_chunk: Option<&'a [u8]>) -> Self {
        Self { buffers: vec![OnceCell::new(); root.buffers.len()], root, file, binary_chunk }
    }

    pub(super) fn get_item<T>(&self, index: Index<T>) -> Result<&T, Diagnostic>
    where
        Root: Get<T>,
    {
        let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default().to_lowercase();
        self.root
            .get(index)
            .ok_or_else(|| Diagnostic::from_message(format!("it refers to {kind} {index}, which it does not have")))
    }

    /// Returns the contents of a data URI, or of a file beside the model.
    pub(super) fn read_uri(&self, uri: &str) -> Result<Cow<'static, [u8]>, Diagnostic> {
        if let Ok(url) = data_url::DataUrl::process(uri) {
            let (bytes, _) = url
                .decode_to_vec()
                .map_err(|error| Diagnostic::from_message(format!("a data URI is not valid: {error}")))?;
            return Ok(bytes.into());
        }
        self.file
            .assets
            .read_bytes(&self.file.resolve_reference(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())?)
    }

    pub(super) fn read_view(&self, index: Index<View>) -> Result<&[u8], Diagnostic> {
        let view = self.get_item(index)?;
        let buffer = self.get_item(view.buffer)?;
        let slot = &self.buffers[view.buffer.value()];
        let bytes = match (slot.get(), &buffer.uri, self.binary_chunk) {
            (Some(bytes), ..) => bytes,
            (_, Some(uri), _) => {
                let bytes = self.read_uri(uri)?;
                slot.get_or_init(|| bytes)
            }
            (.., Some(chunk)) if view.buffer.value() == 0 => slot.get_or_init(|| chunk.into()),
            _ => reject!("buffer {} has no URI and no binary chunk", view.buffer),
        };
        let start = view.byte_offset.map_or(0, |offset| offset.0 as usize);
        bytes.get(start..start.saturating_add(view.byte_length.0 as usize)).ok_or_else(|| {
            Diagnostic::from_message(format!(
                "view {index} ends beyond the {} bytes of buffer {}; is that truncated?",
                bytes.len(),
                view.buffer
            ))
        })
    }

    /// It must have at least `min_count` elements, of at least `min_component_count` components.
    pub(super) fn read_accessor(
        &self,
        index: Index<Accessor>,
        min_count: usize,
        min_component_count: usize,
    ) -> Result<Elements<'_>, Diagnostic> {
        let accessor = self.get_item(index)?;
        let (Valid(component_type), Valid(element_type)) = (accessor.component_type, accessor.type_) else {
            reject!("accessor {index} has an unknown type");
        };
        let (count, component_count) = (accessor.count.0 as usize, element_type.multiplicity());
        validate_mesh_size(0, count / 3)?;
        if count < min_count || component_count < min_component_count {
            reject!(
                "accessor {index} has {count} elements of {component_count} numbers, and needs {min_count} of {min_component_count}"
            );
        }
        let element_size = component_count * component_type.0.size();
        let select_bytes = |view, offset: u64, count: usize, stride: usize, size: usize| {
            let end = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
            let bytes = self
                .read_view(view)?
                .get(offset as usize..)
                .and_then(|bytes| bytes.get(..end))
                .filter(|_| stride >= size);
            bytes.ok_or_else(|| Diagnostic::from_message(format!("accessor {index} does not fit in view {view}")))
        };
        let mut elements = Elements {
            bytes: Cow::default(),
            count,
            stride: 0,
            component_count,
            component_type: component_type.0,
            is_normalized: accessor.normalized,
        };
        if let Some(view) = accessor.buffer_view {
            elements.stride = self.get_item(view)?.byte_stride.map_or(element_size, |stride| stride.0);
            elements.bytes = select_bytes(
                view,
                accessor.byte_offset.map_or(0, |offset| offset.0),
                count,
                elements.stride,
                element_size,
            )?
            .into();
        } else {
            // Every element is these zeros.
            elements.bytes = vec![0; element_size].into();
        }
        let Some(sparse) = &accessor.sparse else { return Ok(elements) };

        let Valid(index_type) = sparse.indices.component_type else { reject!("accessor {index} has an unknown type") };
        let (sparse_count, index_size) = (sparse.count.0 as usize, index_type.0.size());
        let bytes = select_bytes(
            sparse.indices.buffer_view,
            sparse.indices.byte_offset.0,
            sparse_count,
            index_size,
            index_size,
        )?
        .into();
        let indices = Elements {
            bytes,
            count: sparse_count,
            stride: index_size,
            component_count: 1,
            component_type: index_type.0,
            is_normalized: false,
        };
        let values = select_bytes(
            sparse.values.buffer_view,
            sparse.values.byte_offset.0,
            sparse_count,
            element_size,
            element_size,
        )?;
        validate_mesh_size(count * element_size / 16, 0)?;
        let mut dense = Vec::from_iter(
            (0..count).flat_map(|element| &elements.bytes[element * elements.stride..][..element_size]).copied(),
        );
        for (position, value) in values.chunks(element_size).enumerate() {
            let element = indices.get_integer(position) as usize;
            if element >= count {
                reject!("accessor {index} replaces element {element}, and has {count}");
            }
            dense[element * element_size..][..element_size].copy_from_slice(value);
        }
        Ok(Elements { bytes: dense.into(), stride: element_size, ..elements })
    }
}
