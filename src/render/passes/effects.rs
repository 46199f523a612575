//! The full-screen draws that follow the scene: depth of field, bloom and sun shafts.

use super::{ObjectDescriptor, Pass, PassContext};
use crate::gl::{DepthMode, InputPrimitive, Primitive, RasterState, UniformSet, VertexArray};
use crate::render::draw_call::{EffectStep, RenderQueue};
use crate::render::variant::Effects;
use crate::render::{DebugVariant, DrawCall, DrawRange, ShaderVariant, uniforms};
use crate::scene::{ObjectId, ViewMode};
use crate::shaders::{PassKind, ProgramDescriptor};
use crate::shading::MaterialKind;
use crate::world::World;
use glam::{DVec2, Vec2};
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct EffectsPass {
    triangle: Option<Rc<VertexArray>>,
}

fn list_steps(world: &World, variant: ShaderVariant) -> Vec<EffectStep> {
    let scene = world.get_scene();
    let mut steps = Vec::new();
    if variant.kind == PassKind::Color
        && variant.debug_variant == DebugVariant::None
        && scene.render.view == ViewMode::Shaded
    {
        steps.extend(
            (scene.camera.aperture > 0.0 && variant.effects.has_optional_effects).then_some(EffectStep::Defocus),
        );
        steps.extend(
            [EffectStep::Extract, EffectStep::Spread, EffectStep::Composite]
                .into_iter()
                .filter(|_| variant.effects.has_glow),
        );
    }
    steps
}

impl Pass for EffectsPass {
    fn describe_objects(&self, world: &World) -> Vec<ObjectDescriptor> {
        Vec::from_iter(
            world
                .get_scene()
                .has_optional_effects()
                .then(|| ObjectDescriptor::new(ObjectId::Effects, MaterialKind::Unlit)),
        )
    }

    fn describe_programs(&self, world: &World, _: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor> {
        let Effects { is_filmic, output, .. } = variant.effects;
        let describe_step = |step| {
            let stem = match step {
                EffectStep::Defocus => "effects/defocus",
                EffectStep::Extract => "effects/extract",
                EffectStep::Spread => "effects/spread",
                EffectStep::Composite => "effects/composite",
            };
            let variant = ShaderVariant { effects: Effects { is_filmic, output, ..Effects::default() }, ..variant };
            variant.describe_program(&[stem, "effects/screen"], InputPrimitive::Triangles, &[])
        };
        list_steps(world, variant).into_iter().map(describe_step).collect()
    }

    fn build_draw_calls(&mut self, context: &PassContext, _: usize) -> Vec<DrawCall> {
        let PassContext { gl, world, frame, variant, .. } = *context;
        let (settings, lens) = (&world.get_scene().render, world.compute_lens(&frame.camera));
        // The signed radius of a point's blur is linear in the reciprocal of its depth, as the depth buffer is.
        let scale_px = (lens.radius * frame.camera.get_focal_length_px(frame.size.y)) as f32;
        let focus = Vec2::new(0.0, lens.focus_distance.recip() as f32);
        let mut set = UniformSet::default();
        set.set_value(
            uniforms::DEFOCUS_TRANSFORM,
            scale_px * (focus - frame.compute_depth_transform(&frame.camera, world)),
        )
        .set_value(uniforms::GLOW_STRENGTHS, DVec2::new(settings.bloom, settings.shafts).as_vec2());
        let triangle = self.triangle.get_or_insert_with(|| VertexArray::from_count(gl, 3).into());
        let create_call = |(program_index, step)| DrawCall {
            program_index,
            queue: RenderQueue::Effect(step),
            state: RasterState { depth_mode: DepthMode::Disabled, ..RasterState::default() },
            uniforms: set.clone().into(),
            ..DrawCall::new(triangle.clone(), Primitive::Triangles, vec![DrawRange::from_vertices(0..3)])
        };
        list_steps(world, variant).into_iter().enumerate().map(create_call).collect()
    }
}
