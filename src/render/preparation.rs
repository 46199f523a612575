//! Chooses the programs that the precompiler prepares, and the state that each will be drawn with.

use super::renderer::describe_color_target;
use super::{CullingVolume, DebugVariant, FrameParameters, Renderer, ShaderVariant};
use crate::gl::{InputPrimitive, PipelineState, Primitive, RenderTargetDescriptor};
use crate::shaders::{FileSnapshot, MissingProgram, PassKind, ProgramDescriptor};
use crate::world::World;

impl Renderer {
    /// Starts compiling the programs that would draw `frame` after the files in `changes` were reloaded.
    pub(crate) fn prepare_frame_programs(&mut self, world: &World, frame: &FrameParameters, changes: &FileSnapshot) {
        let variants = ShaderVariant::from_frame(world, frame, &self.profile).list_raster_variants(world);
        self.prepare_variants(world, frame, &variants, changes);
    }

    /// Starts compiling the programs that the inspector and the path tracer capture with.
    pub(crate) fn prepare_capture_programs(&mut self, world: &World, frame: &FrameParameters) {
        let has_trail = frame.simulation.camera_trail.is_some();
        let variants = [DebugVariant::None, DebugVariant::Inputs, DebugVariant::InterfaceLog]
            .map(|debug_variant| ShaderVariant::for_capture(world, has_trail, debug_variant));
        self.prepare_variants(world, frame, &variants, &FileSnapshot::new());
    }

    /// Starts compiling the variants of the running programs in which a number can be edited without compilation.
    pub fn prepare_standby_programs(&mut self, world: &World, frame: &FrameParameters) {
        let requests = self.programs.take_standby_programs();
        if !requests.is_empty() {
            let variants = ShaderVariant::from_frame(world, frame, &self.profile).list_raster_variants(world);
            self.start_jobs(world, frame, &variants, requests);
        }
    }

    /// Continues the preparation for a part of a frame. Returns true when it is complete.
    pub(crate) fn poll_preparation(&mut self) -> bool {
        self.precompiler.poll_jobs(&self.gl, &mut self.programs)
    }

    /// Blocks until the preparation is complete.
    pub fn finish_preparation(&mut self) {
        self.precompiler.finish_jobs(&self.gl, &mut self.programs);
    }

    fn prepare_variants(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        variants: &[ShaderVariant],
        changes: &FileSnapshot,
    ) {
        self.precompiler.start_worker(&self.gl, &self.profile);
        let requests = self.programs.list_missing_programs(&self.passes.describe_programs(world, variants), changes);
        self.start_jobs(world, frame, variants, requests);
    }

    fn start_jobs(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        variants: &[ShaderVariant],
        requests: Vec<MissingProgram>,
    ) {
        let pipelines = if requests.is_empty() { Vec::new() } else { self.list_pipelines(world, frame, variants) };
        let mut jobs = Vec::from_iter(requests.into_iter().map(|missing| {
            let used = pipelines.iter().filter(|(descriptor, _)| *descriptor == missing.request.descriptor);
            let states: Vec<_> = used.map(|(_, state)| state.clone()).collect();
            (missing, states)
        }));
        // The programs in view come first.
        jobs.sort_by_key(|(_, states)| states.is_empty());
        for (_, states) in jobs.iter_mut().filter(|_| !self.profile.compiles_at_first_draw) {
            states.clear();
        }
        self.precompiler.replace_jobs(jobs);
    }

    /// Returns the distinct states of the draw calls in view.
    fn list_pipelines(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        variants: &[ShaderVariant],
    ) -> Vec<(ProgramDescriptor, PipelineState)> {
        let frame_textures = self.build_frame_uniforms(world, frame).describe_textures();
        let culling = CullingVolume::from_frustum(frame.compute_lod_frustum(world));
        let mut pipelines = Vec::new();
        for &variant in variants {
            let mut target = describe_color_target(frame, variant);
            if variant.kind != PassKind::Color {
                target = RenderTargetDescriptor { sample_count: 1, color_format: None, ..target };
            }
            for object in self.passes.list_objects_in_variant(world, variant) {
                let descriptors = self.passes.describe_object_programs(world, &object, variant);
                let programs =
                    Vec::from_iter(descriptors.iter().map(|descriptor| self.programs.find_program(descriptor)));
                for call in self.build_draw_calls(world, frame, &object, variant, &programs, &culling) {
                    let descriptor = descriptors[call.program_index].clone();
                    let state = PipelineState {
                        vertex_layout: call.vertex_array.layout.clone(),
                        instance_layout: call.instance_data.as_ref().map(|data| (data.layout.clone(), data.divisor)),
                        primitive: if descriptor.input == InputPrimitive::Points && !descriptor.is_plain() {
                            Primitive::Points
                        } else {
                            call.primitive
                        },
                        raster_state: call.state,
                        target,
                        textures: [call.uniforms.describe_textures(), frame_textures.clone()].concat(),
                    };
                    let pipeline = (descriptor, state);
                    if !pipelines.contains(&pipeline) {
                        pipelines.push(pipeline);
                    }
                }
            }
        }
        pipelines
    }
}
