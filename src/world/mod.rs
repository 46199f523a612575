//! Everything that is derived from a scene's settings on the CPU: terrain, sky, roots, curves and solids, and the
//! selection of their level of detail. No GL.

mod bust;
mod cached;
pub mod curves;
pub(crate) mod grass;
mod grayscale;
mod lod;
mod perlin;
pub(crate) mod plain;
mod rocks;
mod route;
mod simulation;
mod sky;
mod solids;
mod sphere;
pub(crate) mod terrain;
pub(crate) mod textures;
mod tour;
pub(crate) mod trees;
mod viewpoint;

pub(crate) use lod::{LodLevel, LodMode, LodView};
pub(crate) use simulation::{CameraTrail, SimulationState, SimulationTime};
pub(crate) use solids::Solid;
pub(crate) use tour::Tour;

use crate::diagnostic::Diagnostic;
use crate::formats::AssetDirectory;
use crate::geometry::{Bounds, Grid2d, Random};
use crate::scene::{
    CloudSettings, CurveSettings, MeshSettings, MountainSettings, ObjectId, Override, PrimitiveSettings, RockSettings,
    Scene, SceneFile, SceneUniform, SkySettings, SphereSettings, SunSettings, TreeShape,
};
use crate::shading::{Clouds, EnvironmentLight, EnvironmentMap, Fog, Mountains, Sky};
use cached::Cached;
use curves::Curve;
use glam::{DVec2, Quat, Vec3};
use grass::{GrassLayer, MaskCoverage};
use image::RgbaImage;
use plain::{PlainObject, VertexTable, VertexTableKey};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use terrain::{HeightField, HeightFieldKey, Terrain};

/// The radius of the ground around the eye, in metres.
pub(crate) const HORIZON_DISTANCE: f64 = 2500.0;
const DEFAULT_FOG_DISTANCE: f64 = 1100.0;
/// The speed of clouds, as a multiple of the speed of gusts.
const CLOUD_SPEED_FACTOR: f64 = 2.5;

/// A scene with its files loaded and its data baked.
pub struct World {
    scene: Scene,
    cache: WorldCache,
    /// Flat at y = 0 if the scene has no terrain.
    pub terrain: Terrain,
    pub(crate) sky: Rc<Sky>,
    /// See [`Terrain::bake_shadow_heights`]. `None` if hills cast no shadows.
    pub(crate) hill_shadows: Option<Rc<Grid2d<f32>>>,
    /// The grass, followed by its kinds.
    pub(crate) grass_layers: Vec<GrassLayer>,
    grass_mask: Option<Rc<Grid2d<f32>>>,
    mask_coverage: Option<Rc<MaskCoverage>>,
    /// One for each `[[curves]]`.
    pub curves: Vec<Rc<Curve>>,
    /// One for each `[[trees]]`.
    pub(crate) tree_models: Vec<Rc<trees::TreeModel>>,
    /// The meshes, followed by the spheres and the rocks.
    pub(crate) solids: Rc<Vec<Solid>>,
    /// The meshes that have shaders, followed by the `[[primitives]]`.
    pub(crate) plain_objects: Vec<Rc<PlainObject>>,
    /// The images of `[uniforms]`, by uniform name.
    pub(crate) uniform_images: BTreeMap<String, Rc<RgbaImage>>,
    /// The file and the command line's overrides, where diagnostics are located.
    origin: Rc<(SceneFile, Vec<Override>)>,
    pub(crate) assets: Rc<AssetDirectory>,
    /// `None` if the waypoints define no path.
    pub tour: Option<Tour>,
}

/// A terrain's height field and relief.
type TerrainKey = (HeightFieldKey, f64);
type SolidsKey = (TerrainKey, Vec<MeshSettings>, Vec<SphereSettings>, Vec<RockSettings>);

/// Each expensive part of a world, keyed by all the settings that it depends on.
#[derive(Default)]
struct WorldCache {
    height_field: Cached<HeightFieldKey, Rc<HeightField>>,
    sky: Cached<(SunSettings, SkySettings, Option<CloudSettings>, Option<MountainSettings>), Sky>,
    /// By file name.
    environment: Cached<String, Arc<EnvironmentMap>>,
    /// By seed.
    panorama: Cached<u32, Arc<Grid2d<[u8; 4]>>>,
    /// By shape and seed.
    tree_models: Cached<(TreeShape, u32), trees::TreeModel>,
    /// By terrain and sun direction.
    hill_shadows: Cached<(TerrainKey, Vec3), Grid2d<f32>>,
    solids: Cached<SolidsKey, Vec<Solid>>,
    grass: grass::GrassCache,
    vertex_tables: Cached<VertexTableKey, VertexTable>,
    /// By identifier, settings and vertices.
    plain_objects: Cached<(ObjectId, PrimitiveSettings, VertexTableKey), PlainObject>,
    /// By file name.
    images: Cached<String, RgbaImage>,
    /// By settings and sun direction.
    curves: Cached<(CurveSettings, Vec3), Curve>,
}

impl World {
    /// Parses `file` with `overrides`, and loads the files that it references.
    pub fn open(file: &SceneFile, overrides: &[Override]) -> Result<Self, Diagnostic> {
        Self::open_with_cache(file, overrides, &WorldCache::default())
    }

    /// Like [`World::open`]. Unless `has_changed_assets`, it shares the unchanged parts of this world.
    pub(crate) fn reopen(
        &self,
        file: &SceneFile,
        overrides: &[Override],
        has_changed_assets: bool,
    ) -> Result<Self, Diagnostic> {
        if has_changed_assets {
            Self::open(file, overrides)
        } else {
            Self::open_with_cache(file, overrides, &self.cache)
        }
    }

    fn open_with_cache(file: &SceneFile, overrides: &[Override], cache: &WorldCache) -> Result<Self, Diagnostic> {
        let world = rebuild_world(file.parse_scene(overrides)?, (file.clone(), overrides.into()).into(), cache)
            .map_err(|error| if error.path.is_empty() { file.locate_key(error, overrides) } else { error })?;
        for warning in world.scene.list_ineffective_settings(|index| world.curves[index].style) {
            file.assets.add_warning(file.locate_key(warning, overrides));
        }
        Ok(world)
    }

    /// Returns the settings that the world was built from.
    pub fn get_scene(&self) -> &Scene {
        &self.scene
    }

    /// Gives a diagnostic that has a key and no path the location that sets that key.
    pub(crate) fn locate_key(&self, diagnostic: Diagnostic) -> Diagnostic {
        if diagnostic.path.is_empty() { self.origin.0.locate_key(diagnostic, &self.origin.1) } else { diagnostic }
    }

    pub(crate) fn get_file(&self) -> &SceneFile {
        &self.origin.0
    }

    /// Returns the command line's overrides.
    pub(crate) fn get_overrides(&self) -> &[Override] {
        &self.origin.1
    }

    /// Returns a world with changed settings, which shares the unchanged parts of this one.
    pub(crate) fn with_overrides(&self, overrides: &[Override]) -> Result<Self, Diagnostic> {
        rebuild_world(self.scene.with_overrides(overrides)?, self.origin.clone(), &self.cache)
    }

    /// Like [`World::with_overrides`], for the `scene` that `file` and `overrides` parse to.
    pub(crate) fn with_source(
        &self,
        file: SceneFile,
        overrides: &[Override],
        scene: Scene,
    ) -> Result<Self, Diagnostic> {
        rebuild_world(scene, (file, overrides.into()).into(), &self.cache)
    }

    /// Returns the bounds of the solids, the plain objects and the unscattered curves, without wind.
    pub(crate) fn compute_rest_bounds(&self) -> Bounds {
        self.compute_object_bounds(|curve| curve.rest_bounds).union(self.compute_plain_bounds())
    }

    pub(crate) fn compute_plain_bounds(&self) -> Bounds {
        self.plain_objects.iter().map(|object| object.get_bounds()).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Returns the bounds of the solids and the unscattered curves, in any wind.
    pub(crate) fn compute_swept_bounds(&self) -> Bounds {
        self.compute_object_bounds(|curve| curve.swept_bounds)
    }

    fn compute_object_bounds(&self, get_curve_bounds: fn(&Curve) -> Bounds) -> Bounds {
        let curves = self.curves.iter().filter(|curve| !curve.is_scattered()).map(|curve| get_curve_bounds(curve));
        let solids = self.solids.iter().map(|solid| solid.bounds.add_margin(self.get_mesh_grass_radius()));
        curves.chain(solids).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Returns the cloud layer's texture coordinates above the world position `xz`.
    pub(crate) fn compute_cloud_uv(&self, xz: DVec2, time: SimulationTime) -> DVec2 {
        let wind_direction =
            DVec2::from_angle(self.scene.wind.as_ref().map_or(0.0, |wind| wind.direction.to_radians()));
        let start = Random::new(self.scene.clouds.as_ref().map_or(0, |clouds| clouds.seed.into())).next_dvec2();
        (start + (xz - CLOUD_SPEED_FACTOR * time.gust_distance * wind_direction) / Clouds::PERIOD).fract_gl()
    }

    /// Only a landscape has a horizon, and fog by default.
    pub(crate) fn get_fog(&self) -> Fog {
        let is_landscape = self.scene.is_landscape();
        // Fog is up to twice as dense at dawn and dusk.
        let default_distance = DEFAULT_FOG_DISTANCE * (0.5 + 2.0 * f64::from(self.sky.to_sun.y)).min(1.0);
        let distance = self.scene.fog.distance.or(is_landscape.then_some(default_distance));
        Fog::new(distance, is_landscape.then_some(HORIZON_DISTANCE))
    }

    /// Returns the time that is `seconds` after `time`, at the current wind speed.
    pub(crate) fn advance_time(&self, time: SimulationTime, seconds: f64) -> SimulationTime {
        let speed = self.scene.wind.as_ref().map_or(0.0, |wind| wind.speed);
        SimulationTime { seconds: time.seconds + seconds, gust_distance: time.gust_distance + speed * seconds }
    }
}

fn rebuild_sky(
    scene: &Scene,
    assets: &AssetDirectory,
    cache: &mut WorldCache,
    previous: &WorldCache,
) -> Result<Rc<Sky>, Diagnostic> {
    let load_map = |name: &String| Ok(sky::load_environment(assets, name)?.into());
    let map = scene
        .sky
        .environment
        .clone()
        .map(|name| cache.environment.get_or_build(&previous.environment, name, load_map))
        .transpose()?;
    let mut mountains = None;
    if let Some(&MountainSettings { height, seed }) = scene.mountains.as_ref() {
        let panorama =
            cache.panorama.get_or_build(&previous.panorama, seed, |&seed| Ok(sky::bake_panorama(seed).into()))?;
        mountains = Some(Mountains { panorama: Arc::clone(&panorama), max_slope: height.to_radians().tan() as f32 });
    }
    let key = (scene.sun.clone(), scene.sky.clone(), scene.clouds.clone(), scene.mountains.clone());
    cache.sky.get_or_build(&previous.sky, key, |(sun, settings, clouds, _)| {
        Ok(match map {
            Some(map) => sky::approximate_environment(EnvironmentLight {
                map: Arc::clone(&map),
                map_from_world: Quat::from_rotation_y(settings.rotation.to_radians() as f32),
                strength: (sun.strength * settings.strength) as f32,
            }),
            None => Sky { mountains, ..sky::bake_sky(sun, settings.strength, clouds.as_ref()) },
        })
    })
}

/// Builds a world, reusing each part of `previous` whose key is unchanged.
fn rebuild_world(
    scene: Scene,
    origin: Rc<(SceneFile, Vec<Override>)>,
    previous: &WorldCache,
) -> Result<World, Diagnostic> {
    let assets = origin.0.assets.clone();
    let mut cache = WorldCache::default();
    let relief = scene.terrain.as_ref().map_or(0.0, |terrain| terrain.relief);
    let terrain_key = (HeightFieldKey::from_scene(&scene), relief);
    let height_field = cache
        .height_field
        .get_or_build(&previous.height_field, terrain_key.0.clone(), |key| key.build_height_field(&assets))?;
    let terrain = Terrain { height_field: Rc::clone(&height_field), relief };

    let sky = rebuild_sky(&scene, &assets, &mut cache, previous)?;
    let mut hill_shadows = None;
    if scene.render.shadows && relief > 0.0 {
        let key = (terrain_key.clone(), sky.to_sun);
        let bake_shadows = |_: &_| Ok(terrain.bake_shadow_heights(sky.to_sun));
        hill_shadows = Some(cache.hill_shadows.get_or_build(&previous.hill_shadows, key, bake_shadows)?);
    }

    let solids_key = (terrain_key, solids::list_meshes(&scene), scene.spheres.clone(), scene.rocks.clone());
    let solids =
        cache.solids.get_or_build(&previous.solids, solids_key, |_| solids::build_solids(&scene, &terrain, &assets))?;
    let (grass_mask, mask_coverage) = cache.grass.rebuild_mask(&previous.grass, &scene, &assets)?.unzip();
    let grass_layers = cache.grass.rebuild_layers(&previous.grass, &scene, &solids, grass_mask.as_ref(), &assets)?;

    let mut tree_models = Vec::new();
    for settings in &scene.trees {
        let generate_model = |&(shape, seed): &_| Ok(trees::TreeModel::new(shape, seed));
        tree_models.push(cache.tree_models.get_or_build(
            &previous.tree_models,
            (settings.shape, settings.seed),
            generate_model,
        )?);
    }
    let mut curves = Vec::new();
    for settings in &scene.curves {
        let key = (settings.clone(), sky.to_sun);
        curves.push(cache.curves.get_or_build(&previous.curves, key, |_| Curve::new(settings, &assets, sky.to_sun))?);
    }
    let mut plain_objects = Vec::new();
    for (id, settings, key) in plain::list_plain_settings(&scene) {
        let vertices = cache
            .vertex_tables
            .get_or_build(&previous.vertex_tables, key.clone(), |key| VertexTable::load_table(key, &assets));
        let vertices = vertices.map_err(|error| error.with_key(&id.to_string()))?;
        let create_object =
            |(id, settings, _): &(ObjectId, PrimitiveSettings, _)| PlainObject::new(*id, settings, vertices);
        plain_objects.push(cache.plain_objects.get_or_build(
            &previous.plain_objects,
            (id, settings, key),
            create_object,
        )?);
    }
    let mut uniform_images = BTreeMap::new();
    for (name, value) in &scene.uniforms.0 {
        if let SceneUniform::Image(file) = value {
            let image = cache.images.get_or_build(&previous.images, file.clone(), |file| {
                Ok(assets.load_image(file.as_ref())?.pixels.to_rgba8())
            });
            let describe_error = |error| {
                let key = format!("uniforms.{name}");
                Diagnostic::from_message(format!(
                    "`{key}` must name an image, relative to the scene's directory: {error}"
                ))
                .with_key(&key)
            };
            uniform_images.insert(name.clone(), image.map_err(describe_error)?);
        }
    }

    let tour = Tour::new(&scene.waypoints, &scene.camera);
    Ok(World {
        scene,
        cache,
        terrain,
        sky,
        hill_shadows,
        grass_layers,
        grass_mask,
        mask_coverage,
        curves,
        tree_models,
        solids,
        plain_objects,
        uniform_images,
        origin,
        assets,
        tour,
    })
}
