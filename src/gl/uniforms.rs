//! Typed uniform names and values.

use super::texture::TextureDescriptor;
use super::{Gl, GlslType, ScalarType, Texture, ValueShape};
use glam::{IVec2, Mat4, Vec2, Vec3, Vec4};
use glow::{HasContext, UniformLocation};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::marker::PhantomData;
use std::rc::Rc;

/// A depth texture, as the value of a `sampler2DShadow`.
#[derive(Clone)]
pub(crate) struct ShadowMap(pub(crate) Rc<Texture>);

/// A Rust type that corresponds to one GLSL type.
pub(crate) trait UniformData {
    const TYPE: GlslType;
    fn into_value(self) -> UniformValue;
}

macro_rules! declare_uniform_values {
    ($($variant:ident($type:ty),)+) => {
        #[derive(Clone)]
        pub(crate) enum UniformValue {
            $($variant($type),)+
            /// Components that are converted to whichever type the shader declares: each element of an array in turn,
            /// and a matrix column by column.
            Untyped(Rc<[f64]>),
        }

        $(impl UniformData for $type {
            const TYPE: GlslType = GlslType::$variant;
            fn into_value(self) -> UniformValue {
                UniformValue::$variant(self)
            }
        })+
    };
}

declare_uniform_values! {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
    Ivec2(IVec2),
    Vec2(Vec2),
    Vec3(Vec3),
    Vec4(Vec4),
    Mat4(Mat4),
    Sampler2d(Rc<Texture>),
    Sampler2dShadow(ShadowMap),
}

impl UniformValue {
    /// Sets a uniform of the bound program. A texture is bound to `texture_unit`.
    /// A value of another type is skipped: `validate_uniforms` has reported it.
    pub(super) fn upload_value(
        &self,
        gl: &Gl,
        location: &UniformLocation,
        declared_type: GlslType,
        array_length: usize,
        texture_unit: u32,
    ) {
        use GlslType as Type;
        let api = &gl.api;
        let location = Some(location);
        unsafe {
            match (self, declared_type) {
                (&Self::Bool(x), Type::Bool | Type::Int) => api.uniform_1_i32(location, x.into()),
                (&Self::Int(x), Type::Int | Type::Bool) => api.uniform_1_i32(location, x),
                (&Self::Uint(x), Type::Uint) => api.uniform_1_u32(location, x),
                (Self::Ivec2(v), Type::Ivec2) => api.uniform_2_i32(location, v.x, v.y),
                (&Self::Float(x), Type::Float) => api.uniform_1_f32(location, x),
                (Self::Vec2(v), Type::Vec2) => api.uniform_2_f32(location, v.x, v.y),
                (Self::Vec3(v), Type::Vec3) => api.uniform_3_f32(location, v.x, v.y, v.z),
                (Self::Vec4(v), Type::Vec4) => api.uniform_4_f32(location, v.x, v.y, v.z, v.w),
                (Self::Mat4(m), Type::Mat4) => api.uniform_matrix_4_f32_slice(location, false, &m.to_cols_array()),
                (Self::Sampler2d(texture) | Self::Sampler2dShadow(ShadowMap(texture)), _)
                    if declared_type.get_shape().is_none() =>
                {
                    api.active_texture(glow::TEXTURE0 + texture_unit);
                    api.bind_texture(glow::TEXTURE_2D, Some(texture.handle));
                }
                (Self::Untyped(numbers), _) if let Some(shape) = declared_type.get_shape() => {
                    upload_components(gl, location, shape, &encode_components(numbers, shape, array_length));
                }
                _ => {}
            }
        }
    }
}

/// Converts `numbers` to whole elements of `shape`, from 1 to `array_length` of them.
pub(super) fn encode_components(numbers: &[f64], shape: ValueShape, array_length: usize) -> Vec<u32> {
    let element_count = (numbers.len() / shape.count_components()).clamp(1, array_length);
    let encode_component = |index| shape.scalar.encode_number(numbers.get(index).copied().unwrap_or(0.0));
    Vec::from_fn(element_count * shape.count_components(), encode_component)
}

fn upload_components(gl: &Gl, location: Option<&UniformLocation>, shape: ValueShape, words: &[u32]) {
    use ScalarType::{Float, Uint};
    let api = &gl.api;
    let (floats, integers) = (bytemuck::cast_slice(words), bytemuck::cast_slice(words));
    unsafe {
        match (shape.scalar, shape.column_count, shape.row_count) {
            (Float, 1, 1) => api.uniform_1_f32_slice(location, floats),
            (Float, 1, 2) => api.uniform_2_f32_slice(location, floats),
            (Float, 1, 3) => api.uniform_3_f32_slice(location, floats),
            (Float, 1, _) => api.uniform_4_f32_slice(location, floats),
            (Float, 2, 2) => api.uniform_matrix_2_f32_slice(location, false, floats),
            (Float, 2, 3) => api.uniform_matrix_2x3_f32_slice(location, false, floats),
            (Float, 2, _) => api.uniform_matrix_2x4_f32_slice(location, false, floats),
            (Float, 3, 2) => api.uniform_matrix_3x2_f32_slice(location, false, floats),
            (Float, 3, 3) => api.uniform_matrix_3_f32_slice(location, false, floats),
            (Float, 3, _) => api.uniform_matrix_3x4_f32_slice(location, false, floats),
            (Float, _, 2) => api.uniform_matrix_4x2_f32_slice(location, false, floats),
            (Float, _, 3) => api.uniform_matrix_4x3_f32_slice(location, false, floats),
            (Float, ..) => api.uniform_matrix_4_f32_slice(location, false, floats),
            (Uint, _, 1) => api.uniform_1_u32_slice(location, words),
            (Uint, _, 2) => api.uniform_2_u32_slice(location, words),
            (Uint, _, 3) => api.uniform_3_u32_slice(location, words),
            (Uint, ..) => api.uniform_4_u32_slice(location, words),
            (_, _, 1) => api.uniform_1_i32_slice(location, integers),
            (_, _, 2) => api.uniform_2_i32_slice(location, integers),
            (_, _, 3) => api.uniform_3_i32_slice(location, integers),
            _ => api.uniform_4_i32_slice(location, integers),
        }
    }
}

/// The name and type of a uniform that the host supplies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UniformDeclaration {
    pub(crate) name: &'static str,
    pub(crate) uniform_type: GlslType,
}

/// The name of a uniform whose values have type `T`.
pub(crate) struct UniformKey<T> {
    pub(crate) declaration: UniformDeclaration,
    value_type: PhantomData<fn(T)>,
}

impl<T: UniformData> UniformKey<T> {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self { declaration: UniformDeclaration { name, uniform_type: T::TYPE }, value_type: PhantomData }
    }
}

/// Uniform values by name. A program reads only those that it declares, so an edit may add or remove any of them.
#[derive(Clone, Default)]
pub(crate) struct UniformSet(FxHashMap<Cow<'static, str>, UniformValue>);

impl UniformSet {
    pub(crate) fn set_value<T: UniformData>(&mut self, key: UniformKey<T>, value: T) -> &mut Self {
        self.0.insert(key.declaration.name.into(), value.into_value());
        self
    }

    /// Sets a uniform that a user's shader declares, and whose type is known only after linking.
    pub(crate) fn set_untyped_value(&mut self, name: &str, components: &[f64]) {
        self.0.insert(name.to_owned().into(), UniformValue::Untyped(components.into()));
    }

    pub(crate) fn set_texture(&mut self, name: &str, texture: Rc<Texture>) {
        self.0.insert(name.to_owned().into(), UniformValue::Sampler2d(texture));
    }

    /// Returns the name and the format of each `sampler2D`.
    pub(crate) fn describe_textures(&self) -> Vec<(String, TextureDescriptor)> {
        let describe_texture = |(name, value): (&Cow<str>, &UniformValue)| match value {
            UniformValue::Sampler2d(texture) => Some((name.to_string(), texture.descriptor)),
            _ => None,
        };
        self.0.iter().filter_map(describe_texture).collect()
    }

    pub(super) fn get_value(&self, name: &str) -> Option<&UniformValue> {
        self.0.get(name)
    }
}
