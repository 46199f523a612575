//! The three ways in which a layer's roots are distributed.

use super::mesh_roots::MeshRoots;
use super::pattern::RootPattern;
use super::tiles::{GroundTiler, Tile, TileQuery};
use super::{GrassLayer, GrassLod};
use crate::diagnostic::Diagnostic;
use crate::formats::AssetDirectory;
use crate::geometry::Frustum;
use crate::scene::{GrassSettings, MeshSettings, RootPlacement, Scene};
use crate::world::solids::{is_same_file, list_meshes};
use crate::world::terrain::HorizonMap;
use crate::world::{Solid, World};
use glam::{DVec2, DVec3, I64Vec2, Vec2, Vec3Swizzles};

/// The roots of one layer.
pub(crate) enum RootSource {
    /// One pattern, instanced for each square tile of the ground.
    Ground(RootPattern),
    /// A single tile of regularly spaced roots, centred on the origin.
    Grid(RootPattern),
    /// Individual roots on a mesh, grouped into patches that act as tiles.
    Mesh(MeshRoots),
}

/// The settings that determine a [`RootSource`].
#[derive(PartialEq)]
pub(crate) enum RootKey {
    Ground { density: f64 },
    Grid { density: f64, extent: f64 },
    Mesh { density: f64, seed: u32, file: String, has_colors: bool, meshes: Vec<MeshSettings> },
}

/// Returns those of `solids` that `grass.on` names.
pub(super) fn list_hosts<'a>(scene: &Scene, solids: &'a [Solid]) -> Vec<&'a Solid> {
    let file = scene.grass.as_ref().and_then(|grass| grass.on.as_deref());
    list_meshes(scene)
        .iter()
        .zip(solids)
        .filter(|(mesh, _)| is_same_file(mesh.file.as_deref(), file))
        .map(|(_, solid)| solid)
        .collect()
}

impl RootKey {
    pub(crate) fn new(grass: &GrassSettings, scene: &Scene) -> Self {
        let density = grass.density;
        match (grass.on.clone(), grass.extent) {
            (Some(file), _) => Self::Mesh {
                density,
                seed: grass.seed,
                file,
                has_colors: grass.surface_color,
                meshes: list_meshes(scene),
            },
            (None, Some(extent)) if grass.placement == RootPlacement::Grid => Self::Grid { density, extent },
            (None, _) => Self::Ground { density },
        }
    }

    /// `path` is the layer's dotted path, for error messages.
    pub(crate) fn build_roots(
        &self,
        path: &str,
        hosts: &[&Solid],
        assets: &AssetDirectory,
    ) -> Result<RootSource, Diagnostic> {
        Ok(match *self {
            Self::Ground { density } => RootSource::Ground(RootPattern::from_density(density)),
            Self::Grid { density, extent } => RootSource::Grid(RootPattern::from_grid(density, extent)),
            Self::Mesh { density, seed, ref file, has_colors, .. } => {
                let roots = MeshRoots::new(hosts, density, seed, has_colors, path);
                RootSource::Mesh(roots.map_err(|error| error.with_path(assets.format_path(file.as_ref())))?)
            }
        })
    }
}

impl RootSource {
    pub(crate) fn is_on_ground(&self) -> bool {
        !matches!(self, Self::Mesh(_))
    }

    /// Returns the first per-instance attribute of `blade.vert`. On the ground it is the tile's corner relative to
    /// `origin`. On a mesh it is the patch's minimum distance from the eye, and its diameter.
    pub(crate) fn compute_tile_attribute(&self, tile: &Tile, origin: DVec3) -> Vec2 {
        match self {
            Self::Ground(_) | Self::Grid(_) => (tile.bounds.min - origin).as_vec3().xz(),
            Self::Mesh(_) => DVec2::new(tile.distance, tile.bounds.get_diagonal()).as_vec2(),
        }
    }
}

impl GrassLayer {
    /// Returns the non-empty tiles within `max_distance` of the eye whose plants may intersect `frustum`.
    /// With `culls_hidden`, tiles that hills hide from the eye are omitted too.
    pub(crate) fn find_tiles(
        &self,
        world: &World,
        lod: &GrassLod,
        frustum: &Frustum,
        max_distance: f64,
        culls_hidden: bool,
    ) -> Vec<Tile> {
        let terrain = &world.terrain;
        let max_distance = max_distance.min(lod.ground_fade_range.y);
        let has_horizon = culls_hidden && lod.is_enabled && self.roots.is_on_ground();
        let query = TileQuery {
            lod,
            frustum,
            max_distance,
            horizon: has_horizon.then(|| HorizonMap::new(terrain, lod.eye, max_distance)).flatten(),
            mask: world.mask_coverage.as_deref().zip(world.get_ground_mask().map(|(_, size)| size)),
            altitude_range: self.settings.get_altitude_range(world.get_scene().get_water_level()),
            plant_radius: self.settings.get_bounding_radius(),
        };
        let create_tiler = |pattern| GroundTiler { grass: &self.settings, terrain, pattern };
        let mut tiles = match &*self.roots {
            RootSource::Ground(pattern) => create_tiler(pattern).find_tiles(&query),
            RootSource::Grid(pattern) => {
                vec![create_tiler(pattern).create_tile(I64Vec2::ZERO, DVec2::splat(-0.5 * pattern.tile_side), lod)]
            }
            RootSource::Mesh(roots) => roots.find_tiles(&query),
        };
        tiles.retain(|tile| !tile.roots.is_empty());
        tiles
    }
}
