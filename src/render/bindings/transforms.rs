//! Works out, from the matrices that a plain program declares, which spaces it works in.

use super::uniforms::find_semantic;
use crate::conventions::UniformSemantic;
use crate::gl::Stage;
use crate::render::FrameParameters;
use crate::scene::{CoordinateSpace, Scene, find_by_shader_name};
use crate::shaders::{GENERATED_PREFIX, LinkedProgram};
use crate::world::World;
use glam::DMat4;

/// The spaces of a draw call's shaders.
#[derive(Clone, Copy)]
pub(crate) struct ShaderSpaces {
    /// What the shaders take for world space is local space, unless they are plain.
    pub(crate) world_from_shader_world: DMat4,
    pub(crate) world_from_object: DMat4,
    view_from_world: DMat4,
    clip_from_world: DMat4,
    /// The space of `gl_in[].gl_Position`.
    pub(crate) input_space: CoordinateSpace,
    /// True if no stage applies a projection, so that the output does not follow the camera.
    pub(crate) is_screen_space: bool,
}

impl ShaderSpaces {
    /// Returns the spaces of Sward's own shaders.
    pub(crate) fn from_frame(world: &World, frame: &FrameParameters) -> Self {
        let world_from_local = DMat4::from_translation(frame.get_local_origin());
        Self {
            world_from_shader_world: world_from_local,
            world_from_object: world_from_local,
            view_from_world: frame.camera.compute_view_from_world(),
            clip_from_world: frame.compute_clip_from_world(&frame.camera, world),
            input_space: CoordinateSpace::World,
            is_screen_space: false,
        }
    }

    pub(crate) fn compute_world_from(&self, space: CoordinateSpace) -> DMat4 {
        match space {
            CoordinateSpace::Object => self.world_from_object,
            CoordinateSpace::World => self.world_from_shader_world,
            CoordinateSpace::View => self.view_from_world.inverse(),
            CoordinateSpace::Clip => self.clip_from_world.inverse(),
        }
    }
}

/// Which of the three transforms from object space to clip space some stages apply.
#[derive(Clone, Copy, Default)]
struct AppliedTransforms {
    has_model: bool,
    has_view: bool,
    has_projection: bool,
    has_model_view: bool,
}

impl AppliedTransforms {
    /// It reads the declarations, because a variant of the program may optimise a matrix out.
    fn from_stages(linked: &LinkedProgram, scene: &Scene, stages: &[Stage]) -> Self {
        use UniformSemantic::*;
        let mut applied = Self::default();
        for uniform in
            linked.declared_uniforms.iter().filter(|uniform| uniform.is_referenced && stages.contains(&uniform.stage))
        {
            let is_set = find_by_shader_name(&scene.uniforms.0, &uniform.name).is_some();
            let semantic = find_semantic(&uniform.name, &uniform.type_name, scene)
                .filter(|_| uniform.type_name == "mat4" && !is_set);
            let semantic = if uniform.name == "u_clip_from_local" { Some(ViewProjection) } else { semantic };
            applied.has_model |= matches!(semantic, Some(Model | ModelView | ModelViewProjection));
            applied.has_view |= matches!(semantic, Some(View | ModelView | ViewProjection | ModelViewProjection));
            applied.has_projection |= matches!(semantic, Some(Projection | ViewProjection | ModelViewProjection));
            applied.has_model_view |= semantic == Some(ModelView);
        }
        applied
    }

    /// Returns the space that the first of them takes.
    fn get_first_space(self) -> CoordinateSpace {
        match self {
            Self { has_model: true, .. } => CoordinateSpace::Object,
            Self { has_view: true, .. } => CoordinateSpace::World,
            Self { has_projection: true, .. } => CoordinateSpace::View,
            _ => CoordinateSpace::Clip,
        }
    }
}

/// The matrices of one plain draw.
pub(crate) struct PlainTransforms {
    pub(crate) spaces: ShaderSpaces,
    pub(super) model: DMat4,
    pub(super) view: DMat4,
    pub(super) projection: DMat4,
    /// See [`crate::shaders::INPUT_TRANSFORM`].
    pub(super) input_transform: DMat4,
    pub(super) varying_transform: DMat4,
    pub(super) normal_transform: DMat4,
    /// From world space to the space of the normals.
    pub(super) lighting_from_world: DMat4,
}

impl PlainTransforms {
    pub(crate) fn new(
        linked: &LinkedProgram,
        world: &World,
        frame: &FrameParameters,
        world_from_object: DMat4,
    ) -> Self {
        let scene = world.get_scene();
        let applied = AppliedTransforms::from_stages(linked, scene, &[Stage::Vertex, Stage::Geometry]);
        let input_space = AppliedTransforms::from_stages(linked, scene, &[Stage::Geometry]).get_first_space();
        let is_generated = linked.stages[0].source.files[0].name.starts_with(GENERATED_PREFIX);
        let mut spaces = ShaderSpaces { world_from_object, input_space, ..ShaderSpaces::from_frame(world, frame) };
        if !linked
            .declared_uniforms
            .iter()
            .any(|uniform| uniform.name == "u_clip_from_local" && uniform.stage == Stage::Geometry)
        {
            spaces.world_from_shader_world = DMat4::IDENTITY;
        }
        spaces.is_screen_space = !is_generated && !applied.has_projection;

        let (model, mut view) = (world_from_object, spaces.view_from_world);
        let mut projection = spaces.clip_from_world * view.inverse();
        let is_lit_in_view_space = applied.has_model_view || !applied.has_model || input_space == CoordinateSpace::View;
        let lighting_from_world = if is_lit_in_view_space { view } else { DMat4::IDENTITY };
        // A generated vertex stage applies what the others do not. Otherwise a later matrix includes a missing one.
        if !is_generated && !applied.has_model {
            view *= model;
        }
        if !is_generated && !applied.has_view {
            projection *= view;
        }
        let varying_space = if input_space == CoordinateSpace::Clip { CoordinateSpace::World } else { input_space };
        let [input_transform, varying_transform] =
            [input_space, varying_space].map(|space| spaces.compute_world_from(space).inverse() * model);
        if is_generated && applied.has_model && !applied.has_view {
            projection *= view;
        }
        let normal_transform = (lighting_from_world * model).inverse().transpose();
        Self {
            spaces,
            model,
            view,
            projection,
            input_transform,
            varying_transform,
            normal_transform,
            lighting_from_world,
        }
    }
}
