//! Draws one frame: the shadow maps, the reflections, the visible image, and then the full-screen effects.

use super::draw_call::RenderQueue;
use super::executor::{DrawList, execute_raster};
use super::frame_uniforms::FrameResources;
use super::post_processor::PostProcessor;
use super::precompiler::Precompiler;
use super::shadow::ShadowCamera;
use super::variant::Effects;
use super::{
    CullingVolume, DebugVariant, DrawCall, FrameParameters, InputBinding, PassContext, PassList, PassProfiler,
    SceneObject, ShaderVariant,
};
use super::{ImageOutput, ObjectDescriptor};
use super::{profiler, uniforms, validator};
use crate::diagnostic::{Diagnostic, Diagnostics, push_unique};
use crate::gl::{
    ColorFormat, DeviceProfile, Gl, GlError, RasterState, RenderTarget, RenderTargetDescriptor, UniformSet,
};
use crate::scene::{ObjectId, SceneUniforms};
use crate::shaders::{LinkedProgram, PassKind, ProgramCache, ShaderSources, collect_warnings};
use crate::shading::Srgb;
use crate::world::World;
use glam::{UVec2, Vec3};
use image::DynamicImage;
use std::rc::{Rc, Weak};

/// The result of [`Renderer::render_frame`].
pub struct RenderedFrame<'a> {
    /// Holds the image.
    pub target: &'a RenderTarget,
    /// The number of roots submitted for the visible image, excluding shadows.
    pub(crate) root_count: usize,
}

impl RenderedFrame<'_> {
    /// Returns the colours, which are linear if `output` is and otherwise sRGB, and the alphas if it has them.
    pub(crate) fn read_pixels(&self, output: ImageOutput) -> (DynamicImage, Option<Vec<f32>>) {
        if !output.is_linear && !output.has_alpha {
            return (self.target.read_image().into(), None);
        }
        let mut image = self.target.read_floats();
        let alphas = output.has_alpha.then(|| Vec::from_iter(image.pixels().map(|pixel| pixel[3].clamp(0.0, 1.0))));
        for pixel in image.pixels_mut() {
            let encoded = Vec3::from_slice(&pixel.0) / if output.has_alpha { pixel[3].clamp(1e-6, 1.0) } else { 1.0 };
            pixel.0 = if output.is_linear { Srgb::decode_channels(encoded) } else { encoded }.extend(1.0).to_array();
        }
        (image.into(), alphas)
    }
}

pub(super) fn describe_color_target(frame: &FrameParameters, variant: ShaderVariant) -> RenderTargetDescriptor {
    RenderTargetDescriptor {
        size: frame.size,
        sample_count: frame.quality.sample_count,
        color_format: Some(match variant.effects {
            Effects { output: ImageOutput { is_linear: true, .. }, .. } => ColorFormat::Rgba16F,
            Effects { has_glow: true, .. } => ColorFormat::Rgb10A2,
            _ => ColorFormat::Rgba8,
        }),
    }
}

/// Owns every GPU resource. The window, the commands and capture all use one.
pub struct Renderer {
    /// The context that it draws with.
    pub gl: Gl,
    /// The choices that depend on the device.
    pub profile: DeviceProfile,
    /// The linked shaders.
    pub programs: ProgramCache,
    /// The passes, in order.
    pub passes: PassList,
    pub(super) precompiler: Precompiler,
    pub(super) frame_resources: FrameResources,
    post_processor: PostProcessor,
    /// The water's reflection, and the probes.
    pub(super) reflection_targets: [Option<RenderTarget>; 2],
    /// The cameras of the latest frame's shadow maps.
    shadow_cameras: Vec<ShadowCamera>,
    color_target: Option<RenderTarget>,
    /// The main shadow map, and the far one.
    shadow_targets: [Option<RenderTarget>; 2],
    /// The users' programs that have passed validation, and the scene's uniforms with which they did.
    validated_programs: Vec<Weak<LinkedProgram>>,
    validated_uniforms: SceneUniforms,
    /// The variant of the latest frame's lit image.
    color_variant: Option<ShaderVariant>,
    /// The reasons why watches did not colour the latest frame.
    pub(crate) watch_warnings: Vec<Diagnostic>,
}

impl Renderer {
    /// Links and uploads nothing until it is needed.
    pub fn new(gl: &Gl, profile: DeviceProfile, sources: ShaderSources) -> Self {
        Self {
            gl: gl.clone(),
            profile,
            programs: ProgramCache::new(gl, sources, uniforms::HOST_UNIFORMS),
            passes: PassList::default(),
            precompiler: Precompiler::default(),
            frame_resources: FrameResources::default(),
            color_target: None,
            post_processor: PostProcessor::default(),
            reflection_targets: [None, None],
            shadow_cameras: Vec::new(),
            shadow_targets: [None, None],
            validated_programs: Vec::new(),
            validated_uniforms: SceneUniforms::default(),
            color_variant: None,
            watch_warnings: Vec::new(),
        }
    }

    /// Links and validates the programs that a frame needs. After an error, frames use the last version of the files that linked.
    pub fn link_frame_programs(&mut self, world: &World, frame: &FrameParameters) -> Result<(), Diagnostics> {
        let variants = self
            .color_variant
            .insert(ShaderVariant::from_frame(world, frame, &self.profile))
            .list_raster_variants(world);
        self.programs.set_raster_descriptors(self.passes.describe_programs(world, &variants));
        if self.validated_uniforms != world.get_scene().uniforms {
            self.validated_uniforms = world.get_scene().uniforms.clone();
            self.invalidate_programs();
            self.programs.clear_rejections();
        }
        // A rejection activates the previous version of the files, which may be invalid too.
        while let Some((program, error)) = self.find_invalid_program(world, frame) {
            self.programs.reject_program(&program, error.into());
        }
        self.programs.check_raster_set()
    }

    /// Returns each object that has plain shaders, with what sets each of their inputs.
    pub(crate) fn list_input_bindings(&self, world: &World) -> Vec<(ObjectId, Vec<InputBinding>)> {
        let describe_object = |object: SceneObject| {
            let descriptors =
                self.passes.describe_object_programs(world, &object, self.color_variant?.list_view_variants(world)[0]);
            let inputs =
                self.passes.describe_inputs(world, &object, &*self.programs.find_program(descriptors.first()?)?);
            (!inputs.is_empty()).then_some((object.descriptor.id, inputs))
        };
        self.passes
            .list_objects(world)
            .into_iter()
            .filter(|_| !world.plain_objects.is_empty())
            .filter_map(describe_object)
            .collect()
    }

    /// Returns the warnings about `programs`, about the inputs of plain shaders, and about watches.
    pub fn list_warnings(&self, world: &World, programs: &[Rc<LinkedProgram>]) -> Vec<Diagnostic> {
        let uniforms = &world.get_scene().uniforms.0;
        let mut warnings = collect_warnings(programs, |key| uniforms.contains_key(key.trim_prefix("uniforms.")));
        let inputs = self.list_input_bindings(world).into_iter().flat_map(|(_, inputs)| inputs);
        for warning in inputs.filter_map(|input| input.warning).chain(self.watch_warnings.iter().cloned()) {
            push_unique(&mut warnings, world.locate_key(warning));
        }
        warnings
    }

    /// Makes the next frame validate the users' programs again, with its own time and camera.
    pub(crate) fn invalidate_programs(&mut self) {
        self.validated_programs.clear();
    }

    fn find_invalid_program(
        &mut self,
        world: &World,
        frame: &FrameParameters,
    ) -> Option<(Rc<LinkedProgram>, Diagnostic)> {
        self.validated_programs.retain(|program| program.strong_count() > 0);
        let mut pending = self.programs.list_raster_programs();
        pending.retain(|program| {
            let is_validated = self.validated_programs.iter().any(|other| other.as_ptr() == Rc::as_ptr(program));
            program.has_user_code && program.descriptor.kind == PassKind::Color && !is_validated
        });
        if pending.is_empty() {
            return None;
        }
        let frame_uniforms = self.build_frame_uniforms(world, frame);
        let culling = CullingVolume::from_frustum(frame.compute_lod_frustum(world));
        let mut drawn = Vec::new();
        for variant in ShaderVariant::from_frame(world, frame, &self.profile).list_view_variants(world) {
            for (program, call) in
                self.build_draw_lists(world, frame, variant, &culling).into_iter().flat_map(|list| list.calls)
            {
                if pending.iter().any(|other| Rc::ptr_eq(other, &program)) {
                    // A GL error recurs in the frame itself, which reports it.
                    if let Ok(Some(error)) = self.validate_call(&program, &call, &frame_uniforms) {
                        return Some((program, error));
                    }
                    drawn.push(Rc::downgrade(&program));
                }
            }
        }
        // A program with loops stays pending until something in view uses it.
        self.validated_programs.extend(drawn);
        self.validated_programs
            .extend(pending.iter().filter(|program| program.loop_probes.is_empty()).map(Rc::downgrade));
        None
    }

    /// Returns the error, if any, that drawing `call` with a user's `program` would cause.
    pub(crate) fn validate_call(
        &self,
        program: &LinkedProgram,
        call: &DrawCall,
        frame_uniforms: &UniformSet,
    ) -> Result<Option<Diagnostic>, GlError> {
        if program.has_user_code { validator::validate_call(&self.gl, program, call, frame_uniforms) } else { Ok(None) }
    }

    /// Draws a frame. A shader error does not fail it: see [`Renderer::link_frame_programs`].
    pub fn render_frame(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        mut profiler: Option<&mut PassProfiler>,
    ) -> Result<RenderedFrame<'_>, GlError> {
        self.link_frame_programs(world, frame).ok();
        let variant = ShaderVariant::from_frame(world, frame, &self.profile);
        let frame_uniforms = self.build_frame_uniforms(world, frame);
        self.shadow_cameras.clear();
        if variant.effects.has_shadows {
            self.render_shadow_maps(world, frame, variant, &frame_uniforms, profiler.as_deref_mut())?;
        }
        let shadow_uniforms = self.build_shadow_uniforms(frame);
        let mut reflection_uniforms = UniformSet::default();
        if variant.list_view_variants(world)[0].effects.has_optional_effects {
            reflection_uniforms = self.render_reflections(world, frame, variant, profiler.as_deref_mut())?;
        }

        let descriptor = describe_color_target(frame, variant);
        let background = world.get_scene().render.background.map_or_default(|color| color.to_encoded()).extend(1.0);
        RenderTarget::reuse_or_create(&mut self.color_target, &self.gl, descriptor)?
            .bind_and_clear_rgba(background * f32::from(!frame.output.has_alpha));
        let mut effect_lists = Vec::new();
        let culling = CullingVolume::from_frustum(frame.compute_lod_frustum(world));
        let mut root_count = 0;
        self.watch_warnings.clear();
        for variant in variant.list_view_variants(world) {
            root_count = 0;
            let mut lists = self.build_draw_lists(world, frame, variant, &culling);
            if variant.debug_variant == DebugVariant::None {
                self.apply_overlays(world, frame, variant, &culling, &mut lists);
            }
            effect_lists.extend(lists.extract_if(.., |list| matches!(list.queue, RenderQueue::Effect(_))));
            for list in lists {
                let draw = || {
                    execute_raster(
                        &self.gl,
                        &self.profile,
                        &list,
                        &[&shadow_uniforms, &reflection_uniforms, &frame_uniforms],
                    )
                };
                root_count += profiler::run_pass(&self.gl, profiler.as_deref_mut(), &list.label, draw).root_count;
            }
        }
        let target = self.color_target.as_ref().expect("the target was created above");
        RasterState::default().apply_state(&self.gl);
        target.resolve_samples();
        self.post_processor.run_steps(&self.gl, target, &effect_lists, |list, inputs| {
            let draw = || execute_raster(&self.gl, &self.profile, list, &[inputs, &frame_uniforms]);
            profiler::run_pass(&self.gl, profiler.as_deref_mut(), &list.label, draw);
        })?;
        // The user interface is drawn next, and must not inherit any state.
        RasterState::default().apply_state(&self.gl);
        Ok(RenderedFrame { target: self.post_processor.get_output().unwrap_or(target), root_count })
    }

    /// Returns the target of the most recent frame.
    pub(crate) fn get_color_target(&self) -> Option<&RenderTarget> {
        self.post_processor.get_output().or(self.color_target.as_ref())
    }

    /// Returns the uniforms with which `frame` samples the latest shadow maps.
    pub(super) fn build_shadow_uniforms(&self, frame: &FrameParameters) -> UniformSet {
        let mut set = UniformSet::default();
        for (camera, target) in self.shadow_cameras.iter().zip(self.shadow_targets.iter().flatten()) {
            camera.set_lookup_uniforms(&mut set, frame, target.texture.clone());
        }
        set
    }

    fn render_shadow_maps(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        color_variant: ShaderVariant,
        frame_uniforms: &UniformSet,
        mut profiler: Option<&mut PassProfiler>,
    ) -> Result<(), GlError> {
        let variant = color_variant.to_unlit(PassKind::Shadow);
        for (index, camera) in ShadowCamera::list_cameras(world, frame).into_iter().enumerate() {
            let lists = self.build_draw_lists(world, frame, variant, &camera.culling);
            let size = UVec2::splat(camera.resolution);
            let descriptor = RenderTargetDescriptor { size, sample_count: 1, color_format: None };
            let target = RenderTarget::reuse_or_create(&mut self.shadow_targets[index], &self.gl, descriptor)?;
            target.bind_and_clear(Vec3::ZERO);
            let camera_uniforms = camera.build_draw_uniforms(frame);
            profiler::run_pass(&self.gl, profiler.as_deref_mut(), camera.get_label(), || {
                let uniforms = [&camera_uniforms, frame_uniforms];
                lists.iter().map(|list| execute_raster(&self.gl, &self.profile, list, &uniforms)).sum()
            });
            self.shadow_cameras.push(camera);
        }
        Ok(())
    }

    /// Returns every object's draw calls, grouped by object and render queue, in execution order.
    fn build_draw_lists(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        variant: ShaderVariant,
        culling: &CullingVolume,
    ) -> Vec<DrawList> {
        self.build_selected_lists(world, frame, variant, culling, |_| true)
    }

    pub(super) fn build_selected_lists(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        variant: ShaderVariant,
        culling: &CullingVolume,
        is_selected: fn(&ObjectDescriptor) -> bool,
    ) -> Vec<DrawList> {
        let mut lists = Vec::new();
        for object in self.passes.list_objects(world).into_iter().filter(|object| is_selected(&object.descriptor)) {
            let descriptors = self.passes.describe_object_programs(world, &object, variant);
            if descriptors.is_empty() {
                continue;
            }
            let programs: Vec<_> =
                descriptors.iter().map(|descriptor| self.programs.get_program(descriptor).cloned()).collect();
            let calls = self.build_draw_calls(world, frame, &object, variant, &programs, culling);
            lists.extend(DrawList::group_by_queue(object.descriptor.id, &programs, calls, variant.is_wireframe()));
        }
        lists.sort_by_key(|list| list.queue);
        lists
    }

    /// Returns the uniforms that are the same for every draw call of a frame.
    pub(crate) fn build_frame_uniforms(&mut self, world: &World, frame: &FrameParameters) -> UniformSet {
        self.frame_resources.build_uniforms(&self.gl, &self.profile, world, frame)
    }

    pub(crate) fn build_draw_calls(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        object: &SceneObject,
        variant: ShaderVariant,
        programs: &[Option<Rc<LinkedProgram>>],
        culling: &CullingVolume,
    ) -> Vec<DrawCall> {
        let images = &self.frame_resources.images;
        let context =
            PassContext { gl: &self.gl, profile: &self.profile, world, frame, variant, culling, images, programs };
        self.passes.build_draw_calls(&context, object)
    }
}
