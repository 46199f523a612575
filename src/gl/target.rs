//! Offscreen framebuffers.

use super::{Gl, GlError, RasterState, Texture, unwrap_handle};
use glam::{IVec2, UVec2, Vec3, Vec4};
use glow::HasContext;
use image::{RgbImage, Rgba32FImage};
use std::cell::OnceCell;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum ColorFormat {
    /// The shaders write sRGB-encoded values to it, because drivers disagree about sRGB framebuffers.
    Rgba8 = glow::RGBA8,
    /// The same size, and precise enough near white to invert the tone curve.
    Rgb10A2 = glow::RGB10_A2,
    Rgba16F = glow::RGBA16F,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RenderTargetDescriptor {
    pub(crate) size: UVec2,
    /// 1 disables MSAA. Clamped to the driver's maximum.
    pub(crate) sample_count: u32,
    /// `None` for a depth-only target, which has no MSAA.
    pub(crate) color_format: Option<ColorFormat>,
}

/// In pixels from the bottom left.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PixelRect {
    pub(crate) min: IVec2,
    pub(crate) max: IVec2,
}

impl PixelRect {
    pub(crate) fn from_size(size: UVec2) -> Self {
        Self { min: IVec2::ZERO, max: size.as_ivec2() }
    }
}

/// A framebuffer whose result is a texture: resolved colour, or depth if it has no colour.
pub struct RenderTarget {
    pub(crate) descriptor: RenderTargetDescriptor,
    pub(crate) texture: Rc<Texture>,
    /// The framebuffer that has `texture` attached.
    resolve_framebuffer: Framebuffer,
    msaa_framebuffer: Option<Framebuffer>,
    /// Created when the depth is first copied.
    depth_copy: OnceCell<(Framebuffer, Rc<Texture>)>,
}

impl RenderTarget {
    pub(crate) fn new(gl: &Gl, descriptor: RenderTargetDescriptor) -> Result<Self, GlError> {
        let RenderTargetDescriptor { size, color_format, .. } = descriptor;
        let sample_count = descriptor.sample_count.min(gl.get_limit(glow::MAX_SAMPLES));
        let texture = Rc::new(Texture::from_attachment_format(gl, size, color_format));
        let mut resolve_framebuffer = Framebuffer::new(gl, size);
        resolve_framebuffer.attach_texture(&texture, color_format.is_some());
        if color_format.is_some() && sample_count <= 1 {
            resolve_framebuffer.attach_renderbuffer(glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24, 0);
        }
        resolve_framebuffer.check_completeness()?;

        let mut msaa_framebuffer = None;
        if let Some(color_format) = color_format.filter(|_| sample_count > 1) {
            let framebuffer = msaa_framebuffer.insert(Framebuffer::new(gl, size));
            framebuffer.attach_renderbuffer(glow::COLOR_ATTACHMENT0, color_format as u32, sample_count);
            framebuffer.attach_renderbuffer(glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24, sample_count);
            framebuffer.check_completeness()?;
        }
        Ok(Self { descriptor, texture, resolve_framebuffer, msaa_framebuffer, depth_copy: OnceCell::new() })
    }

    /// Returns the target in `slot`, replacing it first unless it matches `descriptor`.
    pub(crate) fn reuse_or_create<'a>(
        slot: &'a mut Option<Self>,
        gl: &Gl,
        descriptor: RenderTargetDescriptor,
    ) -> Result<&'a Self, GlError> {
        match slot.take().filter(|target| target.descriptor == descriptor) {
            Some(target) => Ok(slot.insert(target)),
            None => Ok(slot.insert(Self::new(gl, descriptor)?)),
        }
    }

    pub(crate) fn bind_and_clear(&self, color: Vec3) {
        self.bind_and_clear_rgba(color.extend(1.0));
    }

    /// Restricts drawing to a part of the bound target.
    pub(crate) fn set_viewport(&self, PixelRect { min, max }: PixelRect) {
        unsafe { self.resolve_framebuffer.gl.api.viewport(min.x, min.y, max.x - min.x, max.y - min.y) };
    }

    /// Returns a texture with the depths of a colour target. Bind a target before drawing again.
    pub(crate) fn copy_depths(&self) -> Rc<Texture> {
        let Framebuffer { gl, handle, size, .. } = self.msaa_framebuffer.as_ref().unwrap_or(&self.resolve_framebuffer);
        let (framebuffer, texture) = self.depth_copy.get_or_init(|| {
            let (texture, framebuffer) = (Texture::for_depth_copy(gl, *size), Framebuffer::new(gl, *size));
            framebuffer.attach_texture(&texture, false);
            (framebuffer, texture.into())
        });
        let [width, height] = size.as_ivec2().to_array();
        unsafe {
            gl.api.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(framebuffer.handle));
            gl.api.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(*handle));
            gl.api.blit_framebuffer(0, 0, width, height, 0, 0, width, height, glow::DEPTH_BUFFER_BIT, glow::NEAREST);
        }
        texture.clone()
    }

    /// Reads the resolved image back with its alpha and its full precision, waiting for the GPU.
    pub(crate) fn read_floats(&self) -> Rgba32FImage {
        let Framebuffer { gl, handle, size, .. } = &self.resolve_framebuffer;
        let mut image = Rgba32FImage::new(size.x, size.y);
        let destination = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut image)));
        unsafe {
            gl.api.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(*handle));
            gl.api.read_pixels(0, 0, size.x as i32, size.y as i32, glow::RGBA, glow::FLOAT, destination);
        }
        image::imageops::flip_vertical_in_place(&mut image);
        image
    }

    pub(crate) fn bind_and_clear_rgba(&self, color: Vec4) {
        let Framebuffer { gl, handle, size, .. } = self.msaa_framebuffer.as_ref().unwrap_or(&self.resolve_framebuffer);
        RasterState::default().apply_state(gl);
        unsafe {
            gl.api.bind_framebuffer(glow::FRAMEBUFFER, Some(*handle));
            gl.api.viewport(0, 0, size.x as i32, size.y as i32);
            gl.api.clear_color(color.x, color.y, color.z, color.w);
            gl.api.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
    }

    /// Averages the MSAA samples into the texture. Call it after the last draw call.
    pub(crate) fn resolve_samples(&self) {
        if let Some(framebuffer) = &self.msaa_framebuffer {
            let rect = PixelRect::from_size(self.descriptor.size);
            framebuffer.blit_color(rect, Some(self.resolve_framebuffer.handle), rect);
        }
    }

    /// Scales a part of the resolved image to a part of the window, and leaves the window's framebuffer bound.
    pub(crate) fn blit_to_window(&self, source: PixelRect, destination: PixelRect) {
        self.resolve_framebuffer.blit_color(source, None, destination);
    }

    /// Binds a target that has no MSAA, and fills `rect` with `color`.
    pub(crate) fn bind_and_clear_rect(&self, rect: PixelRect, [red, green, blue, alpha]: [f32; 4]) {
        let Framebuffer { gl, handle, .. } = &self.resolve_framebuffer;
        let size = rect.max - rect.min;
        unsafe {
            gl.api.bind_framebuffer(glow::FRAMEBUFFER, Some(*handle));
            gl.api.enable(glow::SCISSOR_TEST);
            gl.api.scissor(rect.min.x, rect.min.y, size.x, size.y);
            gl.api.clear_color(red, green, blue, alpha);
            gl.api.clear(glow::COLOR_BUFFER_BIT);
            gl.api.disable(glow::SCISSOR_TEST);
        }
    }

    /// Reads back a target that has no colour, waiting for the GPU.
    pub(crate) fn read_depths(&self) -> Vec<f32> {
        let Framebuffer { gl, handle, size, .. } = &self.resolve_framebuffer;
        let mut depths = vec![0.0; size.x as usize * size.y as usize];
        let destination = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut depths)));
        unsafe {
            gl.api.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(*handle));
            gl.api.read_pixels(0, 0, size.x as i32, size.y as i32, glow::DEPTH_COMPONENT, glow::FLOAT, destination);
        }
        depths
    }

    /// Reads the resolved image back, waiting for the GPU.
    pub fn read_image(&self) -> RgbImage {
        let Framebuffer { gl, handle, size, .. } = &self.resolve_framebuffer;
        read_framebuffer(gl, Some(*handle), *size)
    }
}

/// Reads the frame that has been drawn and not yet presented.
pub(crate) fn read_window(gl: &Gl, size: UVec2) -> RgbImage {
    read_framebuffer(gl, None, size)
}

fn read_framebuffer(gl: &Gl, handle: Option<glow::Framebuffer>, size: UVec2) -> RgbImage {
    let mut pixels = vec![[0u8; 4]; size.x as usize * size.y as usize];
    let destination = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
    unsafe {
        gl.api.bind_framebuffer(glow::READ_FRAMEBUFFER, handle);
        gl.api.read_pixels(0, 0, size.x as i32, size.y as i32, glow::RGBA, glow::UNSIGNED_BYTE, destination);
    }
    // GL's first row is the bottom one.
    let mut image = RgbImage::new(size.x, size.y);
    for (row, source_row) in image.rows_mut().zip(pixels.chunks(size.x as usize).rev()) {
        for (pixel, &[red, green, blue, _]) in row.zip(source_row) {
            pixel.0 = [red, green, blue];
        }
    }
    image
}

struct Framebuffer {
    gl: Gl,
    handle: glow::Framebuffer,
    renderbuffers: Vec<glow::Renderbuffer>,
    size: UVec2,
}

impl Framebuffer {
    /// Leaves the framebuffer bound, which the `attach_*` and `check_*` methods require.
    fn new(gl: &Gl, size: UVec2) -> Self {
        let handle = unwrap_handle(unsafe { gl.api.create_framebuffer() });
        unsafe { gl.api.bind_framebuffer(glow::FRAMEBUFFER, Some(handle)) };
        Self { gl: gl.clone(), handle, renderbuffers: Vec::new(), size }
    }

    fn attach_texture(&self, texture: &Texture, is_color: bool) {
        let attachment = if is_color { glow::COLOR_ATTACHMENT0 } else { glow::DEPTH_ATTACHMENT };
        let color_buffer = if is_color { glow::COLOR_ATTACHMENT0 } else { glow::NONE };
        unsafe {
            self.gl.api.framebuffer_texture(glow::FRAMEBUFFER, attachment, Some(texture.handle), 0);
            self.gl.api.draw_buffer(color_buffer);
            self.gl.api.read_buffer(color_buffer);
        }
    }

    /// A `sample_count` of 0 disables MSAA.
    fn attach_renderbuffer(&mut self, attachment: u32, format: u32, sample_count: u32) {
        let api = &self.gl.api;
        let [width, height] = self.size.as_ivec2().to_array();
        unsafe {
            let renderbuffer = *self.renderbuffers.push_mut(unwrap_handle(api.create_renderbuffer()));
            api.bind_renderbuffer(glow::RENDERBUFFER, Some(renderbuffer));
            api.renderbuffer_storage_multisample(glow::RENDERBUFFER, sample_count as i32, format, width, height);
            api.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, Some(renderbuffer));
        }
    }

    fn check_completeness(&self) -> Result<(), GlError> {
        let status = unsafe { self.gl.api.check_framebuffer_status(glow::FRAMEBUFFER) };
        let is_complete = self.gl.check_errors().is_ok() && status == glow::FRAMEBUFFER_COMPLETE;
        is_complete.ok_or(GlError::IncompleteFramebuffer(self.size))
    }

    /// Copies to `destination`, or to the window if it is `None`, and leaves that bound for drawing.
    fn blit_color(&self, from: PixelRect, destination: Option<glow::Framebuffer>, to: PixelRect) {
        let filter = if from.max - from.min == to.max - to.min { glow::NEAREST } else { glow::LINEAR };
        unsafe {
            self.gl.api.bind_framebuffer(glow::FRAMEBUFFER, destination);
            self.gl.api.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.handle));
            self.gl.api.blit_framebuffer(
                from.min.x,
                from.min.y,
                from.max.x,
                from.max.y,
                to.min.x,
                to.min.y,
                to.max.x,
                to.max.y,
                glow::COLOR_BUFFER_BIT,
                filter,
            );
        }
    }
}

impl Drop for Framebuffer {
    fn drop(&mut self) {
        unsafe {
            self.gl.api.delete_framebuffer(self.handle);
            for &renderbuffer in &self.renderbuffers {
                self.gl.api.delete_renderbuffer(renderbuffer);
            }
        }
    }
}
