//! Owns the targets of the full-screen effects, and gives each step the results of those before it.

use super::draw_call::{EffectStep, RenderQueue};
use super::executor::DrawList;
use super::uniforms;
use crate::gl::{ColorFormat, Gl, GlError, RenderTarget, RenderTargetDescriptor, UniformSet};
use glam::{UVec2, Vec3};

/// The glow has this many rows at any resolution, so it covers the same part of the image.
const GLOW_ROW_COUNT: u32 = 160;
const MAX_GLOW_COLUMN_COUNT: u32 = 1024;

#[derive(Default)]
pub(super) struct PostProcessor {
    /// By [`EffectStep`].
    targets: [Option<RenderTarget>; 4],
    /// The step that wrote the latest frame's final image.
    last_step: Option<EffectStep>,
}

impl PostProcessor {
    /// Returns the target of the latest frame's final image, unless that is the scene's own.
    pub(super) fn get_output(&self) -> Option<&RenderTarget> {
        self.targets[self.last_step? as usize].as_ref()
    }

    /// Binds a target for each of `lists`, and calls `draw` with the uniforms that hold its input.
    pub(super) fn run_steps(
        &mut self,
        gl: &Gl,
        scene: &RenderTarget,
        lists: &[DrawList],
        mut draw: impl FnMut(&DrawList, &UniformSet),
    ) -> Result<(), GlError> {
        self.last_step = None;
        let mut inputs = UniformSet::default();
        inputs.set_value(uniforms::EFFECT_IMAGE, scene.texture.clone());
        let full = RenderTargetDescriptor { sample_count: 1, ..scene.descriptor };
        let size =
            UVec2::new((GLOW_ROW_COUNT * full.size.x / full.size.y).clamp(1, MAX_GLOW_COLUMN_COUNT), GLOW_ROW_COUNT);
        let glow = RenderTargetDescriptor { size, sample_count: 1, color_format: Some(ColorFormat::Rgba16F) };
        for list in lists {
            let RenderQueue::Effect(step) = list.queue else { continue };
            let descriptor = match step {
                EffectStep::Defocus => {
                    inputs.set_value(uniforms::EFFECT_DEPTH, scene.copy_depths());
                    full
                }
                EffectStep::Extract | EffectStep::Spread => glow,
                EffectStep::Composite if full.color_format == Some(ColorFormat::Rgb10A2) => {
                    RenderTargetDescriptor { color_format: Some(ColorFormat::Rgba8), ..full }
                }
                EffectStep::Composite => full,
            };
            let target = RenderTarget::reuse_or_create(&mut self.targets[step as usize], gl, descriptor)?;
            target.bind_and_clear(Vec3::ZERO);
            draw(list, &inputs);
            if matches!(step, EffectStep::Extract | EffectStep::Spread) {
                inputs.set_value(uniforms::EFFECT_GLOW, target.texture.clone());
            } else {
                inputs.set_value(uniforms::EFFECT_IMAGE, target.texture.clone());
                self.last_step = Some(step);
            }
        }
        Ok(())
    }
}
