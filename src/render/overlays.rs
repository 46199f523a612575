//! The programs that debugging adds to a frame: a watch that colours a draw, and an exercise's reference.

use super::draw_call::RenderQueue;
use super::executor::DrawList;
use super::{CullingVolume, DebugVariant, FrameParameters, Renderer, SceneObject, ShaderVariant, uniforms};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::gl::{BlendMode, DepthMode, RasterState, Stage};
use crate::scene::{WatchDisplay, WatchSettings};
use crate::shaders::{Instrumentation, LinkedProgram, ProgramDescriptor, Watch};
use crate::world::World;
use glam::DVec2;
use std::rc::Rc;

impl Watch {
    /// Returns those of the vertex and geometry stages that contain the watch's file.
    pub(crate) fn list_stages(&self, linked: &LinkedProgram) -> Vec<Stage> {
        let stages = linked.stages.iter().filter(|stage| stage.stage != Stage::Fragment);
        stages
            .filter(|stage| stage.source.files.iter().any(|file| self.matches_file(file)))
            .map(|stage| stage.stage)
            .collect()
    }

    /// Returns the first of `errors`, as the reason why the watch has no values.
    pub(crate) fn describe_failure(&self, Diagnostics(errors): &Diagnostics) -> Diagnostic {
        errors[0].clone().with_message(format!("cannot watch `{}` here: {}", self.expression, errors[0].message))
    }
}

impl Renderer {
    /// Changes the `lists` of the lit image.
    pub(super) fn apply_overlays(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        variant: ShaderVariant,
        culling: &CullingVolume,
        lists: &mut Vec<DrawList>,
    ) {
        let color_watches = world.get_scene().watches.iter().filter(|settings| settings.show == WatchDisplay::Color);
        let parse_watch = |settings: &WatchSettings| {
            let watch = settings
                .at
                .parse::<Watch>()
                .map_err(|error| self.watch_warnings.push(error.with_severity(Severity::Warning)));
            Some((watch.ok()?, settings.range))
        };
        let color_watches = Vec::from_iter(color_watches.filter_map(parse_watch));
        for object in self.passes.list_objects(world).iter().filter(|_| !color_watches.is_empty()) {
            let descriptors = self.passes.describe_object_programs(world, object, variant);
            let Some(linked) = descriptors.first().and_then(|descriptor| self.programs.find_program(descriptor)) else {
                continue;
            };
            for (watch, range) in &color_watches {
                let Some(&stage) = watch.list_stages(&linked).last() else { continue };
                let instrument_program = |descriptor: &ProgramDescriptor| ProgramDescriptor {
                    debug_stem: Some("inspect/watch".into()),
                    instrumentation: Instrumentation::WatchColor { watch: watch.clone(), stage },
                    ..descriptor.clone()
                };
                match self.build_overlay(world, frame, object, variant, culling, instrument_program) {
                    Ok(mut colored) => {
                        for (_, call) in colored.iter_mut().flat_map(|list| &mut list.calls) {
                            Rc::make_mut(&mut call.uniforms)
                                .set_value(uniforms::WATCH_RANGE, DVec2::from(*range).as_vec2());
                        }
                        lists.retain(|list| list.object_id != object.descriptor.id);
                        lists.extend(colored);
                        break;
                    }
                    Err(errors) => {
                        self.watch_warnings.push(watch.describe_failure(&errors).with_severity(Severity::Warning))
                    }
                }
            }
        }
        if frame.shows_reference
            && let Some(object) = self.find_exercise_object(world)
        {
            let reference_stem = world.get_scene().exercise.as_ref().map(|exercise| exercise.reference.clone());
            let to_reference = |descriptor: &ProgramDescriptor| ProgramDescriptor {
                debug_stem: Some("inspect/ghost".into()),
                reference_stem: reference_stem.clone(),
                ..descriptor.clone()
            };
            // Checking the exercise reports an error in its reference.
            for mut list in
                self.build_overlay(world, frame, &object, variant, culling, to_reference).unwrap_or_default()
            {
                for (_, call) in &mut list.calls {
                    call.state = RasterState {
                        blend_mode: BlendMode::Alpha,
                        depth_mode: DepthMode::TestOnly,
                        is_wireframe: true,
                        ..call.state
                    };
                }
                lists.push(DrawList {
                    label: "reference".into(),
                    queue: RenderQueue::from_blend_distance(0.0),
                    ..list
                });
            }
        }
        lists.sort_by_key(|list| list.queue);
    }

    /// Returns the draw lists of `object`, with each of its programs changed by `modify`.
    fn build_overlay(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        object: &SceneObject,
        variant: ShaderVariant,
        culling: &CullingVolume,
        modify: impl Fn(&ProgramDescriptor) -> ProgramDescriptor,
    ) -> Result<Vec<DrawList>, Diagnostics> {
        let descriptors =
            Vec::from_iter(self.passes.describe_object_programs(world, object, variant).iter().map(modify));
        let programs = Vec::from_iter(self.programs.link_programs(&descriptors)?.into_iter().map(Some));
        let calls = self.build_draw_calls(world, frame, object, variant, &programs, culling);
        Ok(DrawList::group_by_queue(object.descriptor.id, &programs, calls, false))
    }

    /// Returns the object whose shaders the scene's exercise is about.
    pub(crate) fn find_exercise_object(&self, world: &World) -> Option<SceneObject> {
        let exercise = world.get_scene().exercise.as_ref()?;
        let variant = ShaderVariant::for_capture(world, false, DebugVariant::None);
        self.passes.list_objects_in_variant(world, variant).into_iter().find(|object| match &exercise.object {
            Some(name) => object.descriptor.id.to_string() == *name,
            None => self
                .passes
                .describe_object_programs(world, object, variant)
                .iter()
                .any(|program| program.custom_stem.is_some() || program.is_plain()),
        })
    }
}
