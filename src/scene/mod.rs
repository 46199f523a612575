//! A scene's settings: their declarations, parsing, validation and editing.

mod debugging;
mod difference;
mod edit;
mod file;
mod ineffective;
mod keys;
mod landscape;
mod object_id;
mod objects;
mod plants;
mod preview;
mod primitives;
mod reference;
mod sections;
mod setting;
mod text_editor;
mod uniforms;
mod validate;

pub(crate) use debugging::{CoordinateSpace, Exercise, WatchDisplay, WatchSettings};
pub use edit::Override;
pub use file::{SceneFile, list_built_in_scenes};
pub(crate) use keys::SectionPath;
pub(crate) use landscape::{
    MAX_TREE_RANGE, MountainSettings, ParticleSettings, ParticleShape, RockSettings, TreeSettings, TreeShape,
    WaterSettings,
};
pub use object_id::ObjectId;
pub use objects::CurveSettings;
pub(crate) use objects::{
    CapStyle, MAX_SCATTER_RANGE, MAX_SPAN_SEGMENTS, MaterialOverrides, MeshSettings, ProceduralShape, SphereSettings,
};
pub(crate) use plants::{
    DEFAULT_GRASS_COLOR, GrassSettings, MAX_BLADE_SEGMENTS, MAX_GRASS_RANGE, PlantKind, PlantSettings, PlantShape,
    RootPlacement,
};
pub(crate) use primitives::{
    AttributeColumn, AttributeTable, BlendSetting, CullSetting, DepthSetting, DrawMode, MAX_PRIMITIVE_COUNT,
    PrimitiveSettings,
};
pub use reference::generate_settings_page;
pub(crate) use sections::{
    CameraSettings, CloudSettings, FogSettings, Lesson, RenderSettings, SkySettings, SunSettings, TerrainSettings,
    ViewMode, Waypoint, WindSettings, WindowSettings,
};
pub(crate) use setting::{Section, Setting, SettingDescriptor, SettingGroup, ValueType};
pub use text_editor::apply_toml_overrides;
pub(crate) use uniforms::{SceneBindings, SceneUniform, SceneUniforms, find_by_shader_name};
pub(crate) use validate::MAX_SCATTERED_INSTANCES;

/// A scene's settings, with one field for each section of the file. A section that is omitted is `None`, or has its
/// defaults. [`Scene::apply_override`] is the only way in which it changes.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "each section's type documents it")]
pub struct Scene {
    pub camera: CameraSettings,
    pub(crate) render: RenderSettings,
    pub(crate) window: WindowSettings,
    pub(crate) sun: SunSettings,
    pub(crate) sky: SkySettings,
    pub(crate) mountains: Option<MountainSettings>,
    pub(crate) water: Option<WaterSettings>,
    pub(crate) trees: Vec<TreeSettings>,
    pub(crate) rocks: Vec<RockSettings>,
    pub(crate) particles: Vec<ParticleSettings>,
    pub(crate) clouds: Option<CloudSettings>,
    pub(crate) fog: FogSettings,
    pub terrain: Option<TerrainSettings>,
    pub grass: Option<GrassSettings>,
    pub(crate) kinds: Vec<PlantKind>,
    pub wind: Option<WindSettings>,
    pub curves: Vec<CurveSettings>,
    pub(crate) meshes: Vec<MeshSettings>,
    pub(crate) spheres: Vec<SphereSettings>,
    pub waypoints: Vec<Waypoint>,
    pub(crate) uniforms: SceneUniforms,
    pub(crate) bindings: SceneBindings,
    pub(crate) primitives: Vec<PrimitiveSettings>,
    pub(crate) watches: Vec<WatchSettings>,
    pub lesson: Option<Lesson>,
    pub(crate) exercise: Option<Exercise>,
}

impl Scene {
    /// Returns true if the scene has any of the effects that a slow machine omits first.
    pub(crate) fn has_optional_effects(&self) -> bool {
        self.render.bloom + self.render.shafts + self.camera.aperture > 0.0
            || self.render.reflections
            || self.water.is_some()
            || self.clouds.as_ref().is_some_and(|clouds| clouds.depth > 0.0)
            || self.terrain.as_ref().is_some_and(|terrain| terrain.detail)
            || self.grass.as_ref().is_some_and(|grass| grass.veins)
    }

    pub(crate) fn get_water_level(&self) -> Option<f64> {
        self.water.as_ref().map(|water| water.level)
    }

    /// Returns false if the object at the dotted `path` is hidden.
    pub(crate) fn is_visible(&self, path: &str) -> bool {
        self.get_section(path).and_then(|section| section.get_value("visible")?.as_bool()).unwrap_or(true)
    }

    /// Returns true if the scene has terrain, trees, water or grass on the ground, and therefore a horizon, fog and a scale in metres.
    pub(crate) fn is_landscape(&self) -> bool {
        self.terrain.is_some()
            || !self.trees.is_empty()
            || self.water.is_some()
            || self.grass.as_ref().is_some_and(|grass| grass.on.is_none())
    }
}
