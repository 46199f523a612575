//! The compile-time options of the shaders, and the macros that they define.

use super::shadow::{needs_far_shadow_map, needs_shadow_map};
use super::{FrameParameters, ImageOutput};
use crate::gl::{DeviceProfile, InputPrimitive};
use crate::scene::ViewMode;
use crate::shaders::{Instrumentation, PassKind, ProgramDescriptor};
use crate::world::World;

/// A change to a program for a debug view or for the inspector.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DebugVariant {
    None,
    /// `inspect/view.frag` replaces the fragment shader.
    View(ViewMode),
    /// `inspect/inputs.geom` replaces the geometry shader, and emits its input vertices as points.
    Inputs,
    /// The geometry shader logs its inputs and its vertices.
    InterfaceLog,
    /// The same macros, for a stage that logs a watch.
    WatchLog,
}

/// Optional features, which a scene pays for only if it uses them. Each is a macro that is 0 or 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effects {
    pub(crate) has_shadows: bool,
    /// A second shadow map around the objects, where the first covers only the grass near the eye.
    pub(crate) has_far_shadows: bool,
    pub(crate) has_hill_shadows: bool,
    pub(crate) has_clouds: bool,
    pub(crate) has_mask: bool,
    pub(crate) has_trampling: bool,
    /// See [`Quality::has_effects`](super::Quality::has_effects).
    pub(crate) has_optional_effects: bool,
    /// Whether bloom or sun shafts follow, which need to know which pixels hold lit surfaces.
    pub(crate) has_glow: bool,
    /// Whether the far shadow map follows the eye, for the shadows of trees.
    pub(crate) has_tree_shadows: bool,
    pub(crate) has_environment: bool,
    pub(crate) is_filmic: bool,
    pub(crate) output: ImageOutput,
}

/// Selects one compilation of each object's shader files.
#[derive(Clone, Copy)]
pub struct ShaderVariant {
    pub(crate) kind: PassKind,
    pub(crate) debug_variant: DebugVariant,
    pub(crate) effects: Effects,
    /// See [`DeviceProfile::has_per_lod_programs`].
    pub(crate) has_per_lod_programs: bool,
}

impl ShaderVariant {
    fn from_world(world: &World, has_shadows: bool, has_camera_trail: bool, has_per_lod_programs: bool) -> Self {
        let scene = world.get_scene();
        let effects = Effects {
            has_shadows,
            has_far_shadows: has_shadows && needs_far_shadow_map(world),
            has_hill_shadows: world.hill_shadows.is_some(),
            has_clouds: world.sky.clouds.is_some(),
            has_mask: world.get_ground_mask().is_some(),
            has_trampling: world.can_be_trampled(has_camera_trail),
            has_optional_effects: true,
            has_glow: scene.render.bloom + scene.render.shafts > 0.0 && scene.render.view == ViewMode::Shaded,
            has_tree_shadows: has_shadows && !scene.trees.is_empty(),
            has_environment: world.sky.environment.is_some(),
            is_filmic: scene.render.tone == crate::shading::ToneCurve::Filmic,
            output: ImageOutput::default(),
        };
        Self { kind: PassKind::Color, debug_variant: DebugVariant::None, effects, has_per_lod_programs }
    }

    /// Returns the variant that draws the lit image of `frame`.
    pub(crate) fn from_frame(world: &World, frame: &FrameParameters, profile: &DeviceProfile) -> Self {
        let has_shadows = frame.quality.has_shadows && needs_shadow_map(world) && is_lit(world);
        let mut variant =
            Self::from_world(world, has_shadows, frame.simulation.camera_trail.is_some(), profile.has_per_lod_programs);
        variant.effects.has_optional_effects = frame.quality.has_effects;
        // A glow has no coverage.
        variant.effects.has_glow &= frame.quality.has_effects && !frame.output.has_alpha;
        variant.effects.output = frame.output;
        variant
    }

    pub(crate) fn for_capture(world: &World, simulation_has_trail: bool, debug_variant: DebugVariant) -> Self {
        let lit = Self {
            kind: PassKind::Capture,
            debug_variant,
            ..Self::from_world(world, false, simulation_has_trail, false)
        };
        if lit.is_log() { lit } else { Self { debug_variant, ..lit.to_unlit(PassKind::Capture) } }
    }

    /// Returns a variant with the outputs that every debug view adds.
    pub(crate) fn for_debug_view(world: &World) -> Self {
        Self { debug_variant: DebugVariant::View(ViewMode::Normals), ..Self::from_world(world, false, false, false) }
    }

    /// Returns the variants that rasterising `world` may need, on any device, at any quality and in a window.
    pub fn list_all_raster_variants(world: &World) -> Vec<Self> {
        let options = [(false, false), (true, false), (true, true)];
        let variants = options.map(|(has_shadows, has_trail)| Self::from_world(world, has_shadows, has_trail, true));
        variants.iter().flat_map(|variant| variant.list_raster_variants(world)).collect()
    }

    /// Returns the variants that capture and the inspector may need.
    pub fn list_all_capture_variants(world: &World) -> Vec<Self> {
        let debug_variants = [DebugVariant::None, DebugVariant::Inputs, DebugVariant::InterfaceLog];
        debug_variants.map(|debug_variant| Self::for_capture(world, false, debug_variant)).into()
    }

    /// Keeps only the effects that change geometry.
    pub(super) fn to_unlit(self, kind: PassKind) -> Self {
        let Effects { has_mask, has_trampling, .. } = self.effects;
        let effects = Effects { has_mask, has_trampling, ..Effects::default() };
        Self { kind, debug_variant: DebugVariant::None, effects, ..self }
    }

    /// Returns the variants that draw the scene's `render.view`, in order. Wireframe is drawn over the lit image.
    pub(super) fn list_view_variants(self, world: &World) -> Vec<Self> {
        let view = world.get_scene().render.view;
        let view_variant = Self {
            debug_variant: DebugVariant::View(view),
            effects: Effects {
                has_shadows: false,
                has_tree_shadows: false,
                has_optional_effects: false,
                ..self.effects
            },
            has_per_lod_programs: false,
            ..self
        };
        match view {
            ViewMode::Shaded => vec![self],
            ViewMode::Wireframe => vec![self, view_variant],
            _ => vec![view_variant],
        }
    }

    /// Returns the view variants, and the shadow variant if there are shadows.
    pub(super) fn list_raster_variants(self, world: &World) -> Vec<Self> {
        let mut variants = self.list_view_variants(world);
        if self.effects.has_shadows {
            variants.push(self.to_unlit(PassKind::Shadow));
        }
        variants
    }

    pub(super) fn is_wireframe(self) -> bool {
        self.debug_variant == DebugVariant::View(ViewMode::Wireframe)
    }

    pub(super) fn is_inspector(self) -> bool {
        self.debug_variant == DebugVariant::Inputs || self.is_log()
    }

    /// A log shows the values of the visible image, so it keeps the lighting that capture omits.
    fn is_log(self) -> bool {
        matches!(self.debug_variant, DebugVariant::InterfaceLog | DebugVariant::WatchLog)
    }

    /// Describes this variant of the files `stems`, with a pass's own macros `defines`.
    pub(crate) fn describe_program(
        self,
        stems: &[&str],
        input: InputPrimitive,
        defines: &[(&'static str, u32)],
    ) -> ProgramDescriptor {
        let mut descriptor = ProgramDescriptor { kind: self.kind, input, ..ProgramDescriptor::from_stems(stems) };
        let mut view = ViewMode::Shaded;
        match self.debug_variant {
            DebugVariant::None | DebugVariant::WatchLog => {}
            DebugVariant::View(mode) => {
                descriptor.debug_stem = Some("inspect/view".into());
                view = mode;
            }
            DebugVariant::Inputs => {
                descriptor.debug_stem = Some("inspect/inputs".into());
                descriptor.input = InputPrimitive::Points;
            }
            DebugVariant::InterfaceLog => descriptor.instrumentation = Instrumentation::InterfaceLog,
        }
        let inspect = u32::from(self.is_log()) + u32::from(self.debug_variant == DebugVariant::WatchLog);
        let flags = [
            ("SHADOW_PASS", self.kind == PassKind::Shadow),
            ("CAPTURE", self.kind == PassKind::Capture && !self.is_log()),
            ("SHADOWS", self.effects.has_shadows),
            ("FAR_SHADOWS", self.effects.has_far_shadows),
            ("HILL_SHADOWS", self.effects.has_hill_shadows),
            ("CLOUDS", self.effects.has_clouds),
            ("MASK", self.effects.has_mask),
            ("LIT_ALPHA", !self.effects.has_glow),
        ];
        let Effects { has_tree_shadows, has_environment, is_filmic, output, .. } = self.effects;
        let features = [
            ("HAS_TREE_SHADOWS", has_tree_shadows),
            ("HAS_ENVIRONMENT", has_environment),
            ("HAS_FILMIC_CURVE", is_filmic),
            ("HAS_LINEAR_OUTPUT", output.is_linear),
        ];
        descriptor.defines.extend(list_features(&features).into_iter().map(|(name, value)| (name, value.to_string())));
        let values = [
            defines,
            &[("VIEW", view as u32), ("INSPECT", inspect)],
            &flags.map(|(name, is_set)| (name, is_set.into())),
        ]
        .concat();
        descriptor.defines.extend(values.into_iter().map(|(name, value)| (name, value.to_string())));
        descriptor
    }
}

/// Returns the macros of the `features` that are present. The others stay undefined, so shaders test them with `#ifdef`.
pub(super) fn list_features(features: &[(&'static str, bool)]) -> Vec<(&'static str, u32)> {
    features.iter().filter(|(_, is_present)| *is_present).map(|&(name, _)| (name, 1)).collect()
}

fn is_lit(world: &World) -> bool {
    matches!(world.get_scene().render.view, ViewMode::Shaded | ViewMode::Wireframe)
}
