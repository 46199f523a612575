use super::{ColorFormat, Gl, MipmapFilter, unwrap_handle};
use glam::{UVec2, Vec4};
use glow::{HasContext, PixelUnpackData};
use image::RgbaImage;

/// The `internalformat`, `format` and `type` arguments of `glTexImage2D`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TexelFormat([u32; 3]);

/// A CPU type with the same layout as a texel.
pub(crate) trait GpuTexel: bytemuck::Pod {
    const FORMAT: TexelFormat;
}

impl GpuTexel for Vec4 {
    const FORMAT: TexelFormat = TexelFormat([glow::RGBA32F, glow::RGBA, glow::FLOAT]);
}

impl GpuTexel for f32 {
    const FORMAT: TexelFormat = TexelFormat([glow::R32F, glow::RED, glow::FLOAT]);
}

impl GpuTexel for [u8; 4] {
    const FORMAT: TexelFormat = TexelFormat([glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE]);
}

/// All of a texture but its texels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TextureDescriptor {
    size: UVec2,
    format: TexelFormat,
    is_periodic: bool,
    mipmap_filter: Option<MipmapFilter>,
}

/// A 2D texture with linear filtering.
pub(crate) struct Texture {
    gl: Gl,
    pub(super) handle: glow::Texture,
    pub(super) descriptor: TextureDescriptor,
}

impl Texture {
    /// Coordinates wrap if `is_periodic`, and otherwise clamp to the edge.
    pub(crate) fn from_texels<T: GpuTexel>(gl: &Gl, size: UVec2, texels: &[T], is_periodic: bool) -> Self {
        assert_eq!(texels.len(), size.element_product() as usize);
        Self::new(gl, size, T::FORMAT, Some(bytemuck::cast_slice(texels)), is_periodic)
    }

    /// The texture repeats. The shader reads linear colours, with the top row at v = 0.
    pub(crate) fn from_srgb_image(gl: &Gl, image: &RgbaImage) -> Self {
        Self::from_image(gl, image, glow::SRGB8_ALPHA8)
    }

    /// The texture repeats. The shader reads the stored values, with the bottom row at v = 0.
    pub(crate) fn from_raw_image(gl: &Gl, image: &RgbaImage) -> Self {
        Self::from_image(gl, &image::imageops::flip_vertical(image), glow::RGBA8)
    }

    fn from_image(gl: &Gl, image: &RgbaImage, internal_format: u32) -> Self {
        let size = UVec2::from(image.dimensions());
        let max_side = gl.get_limit(glow::MAX_TEXTURE_SIZE);
        if size.max_element() > max_side {
            let thumbnail = image::imageops::thumbnail(image, size.x.min(max_side), size.y.min(max_side));
            return Self::from_image(gl, &thumbnail, internal_format);
        }
        Self::new(gl, size, TexelFormat([internal_format, glow::RGBA, glow::UNSIGNED_BYTE]), Some(image), true)
    }

    /// With no `color_format`, creates a depth texture for a `sampler2DShadow`.
    pub(super) fn from_attachment_format(gl: &Gl, size: UVec2, color_format: Option<ColorFormat>) -> Self {
        if let Some(format) = color_format {
            return Self::new(gl, size, TexelFormat([format as u32, glow::RGBA, glow::UNSIGNED_BYTE]), None, false);
        }
        let format = TexelFormat([glow::DEPTH_COMPONENT32F, glow::DEPTH_COMPONENT, glow::FLOAT]);
        let texture = Self::new(gl, size, format, None, false);
        texture.set_parameter(glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE);
        texture
    }

    /// Has the format of a colour target's depth buffer, and is read by a `sampler2D`.
    pub(super) fn for_depth_copy(gl: &Gl, size: UVec2) -> Self {
        Self::new(
            gl,
            size,
            TexelFormat([glow::DEPTH_COMPONENT24, glow::DEPTH_COMPONENT, glow::UNSIGNED_INT]),
            None,
            false,
        )
    }

    /// Creates a small texture that a driver would generate the same code to sample.
    pub(super) fn create_placeholder(gl: &Gl, descriptor: TextureDescriptor) -> Self {
        let size = descriptor.size.map(|side| if side.is_power_of_two() { side.min(4) } else { 3 });
        let texture = Self::new(gl, size, descriptor.format, None, descriptor.is_periodic);
        descriptor.mipmap_filter.into_iter().fold(texture, Self::with_mipmaps)
    }

    /// `wrap_modes` are GL's values, for s and t.
    pub(crate) fn with_sampler(self, wrap_modes: [u32; 2], is_nearest: bool) -> Self {
        self.set_parameter(glow::TEXTURE_WRAP_S, wrap_modes[0]);
        self.set_parameter(glow::TEXTURE_WRAP_T, wrap_modes[1]);
        self.set_parameter(glow::TEXTURE_MAG_FILTER, if is_nearest { glow::NEAREST } else { glow::LINEAR });
        self
    }

    pub(crate) fn with_mipmaps(mut self, filter: MipmapFilter) -> Self {
        self.descriptor.mipmap_filter = Some(filter);
        self.set_parameter(glow::TEXTURE_MIN_FILTER, filter as u32);
        unsafe { self.gl.api.generate_mipmap(glow::TEXTURE_2D) };
        self
    }

    fn new(gl: &Gl, size: UVec2, format: TexelFormat, bytes: Option<&[u8]>, is_periodic: bool) -> Self {
        let descriptor = TextureDescriptor { size, format, is_periodic, mipmap_filter: None };
        let texture = Self { gl: gl.clone(), handle: unwrap_handle(unsafe { gl.api.create_texture() }), descriptor };
        let wrap_mode = if is_periodic { glow::REPEAT } else { glow::CLAMP_TO_EDGE };
        texture.set_parameter(glow::TEXTURE_MIN_FILTER, glow::LINEAR);
        texture.set_parameter(glow::TEXTURE_WRAP_S, wrap_mode);
        texture.set_parameter(glow::TEXTURE_WRAP_T, wrap_mode);
        let TexelFormat([internal_format, format, data_type]) = format;
        let [width, height] = size.as_ivec2().to_array();
        let data = PixelUnpackData::Slice(bytes);
        unsafe {
            gl.api.tex_image_2d(glow::TEXTURE_2D, 0, internal_format as i32, width, height, 0, format, data_type, data)
        };
        texture
    }

    /// Leaves the texture bound to unit 0, which no program uses.
    fn set_parameter(&self, parameter: u32, value: u32) {
        unsafe {
            self.gl.api.bind_texture(glow::TEXTURE_2D, Some(self.handle));
            self.gl.api.tex_parameter_i32(glow::TEXTURE_2D, parameter, value as i32);
        }
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        unsafe { self.gl.api.delete_texture(self.handle) }
    }
}
