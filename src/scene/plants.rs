//! The settings of the grass, and of the other plants that grow in it.

use super::Scene;
use super::setting::{NumberRange, SEED_RANGE, impl_enum_setting, section};
use crate::geometry::{UNBOUNDED_DISTANCE, hash_u64};
use crate::shading::Srgb;
use glam::DVec3;

pub(crate) const DEFAULT_GRASS_COLOR: Srgb = Srgb::from_hex(0x587f2e);
pub(crate) const MAX_BLADE_SEGMENTS: u32 = 16;
pub(crate) const MAX_GRASS_RANGE: f64 = 2000.0;
const DENSITY_RANGE: NumberRange = 0.0..=1e6;

/// The distribution of roots on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum RootPlacement {
    /// Blue noise.
    Scattered,
    /// A regular square grid.
    Grid,
}

/// Selects a plant's geometry shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum PlantShape {
    /// `grass/blade.geom`.
    Blade,
    /// `grass/seed.geom`.
    Seed,
    /// `grass/flower.geom`.
    Flower,
}

impl_enum_setting!(RootPlacement);
impl_enum_setting!(PlantShape);

section! {
    /// A plant's shape and colour.
    PlantSettings {
        /// A plain blade, a stalk with a seed head, or a flower.
        #[panel(Shape, "Plant type")]
        shape: PlantShape = PlantShape::Blade;
        /// The minimum and maximum length.
        #[panel(Common, "Height range")]
        height: [f64; 2] = [0.4, 0.7], 0.0005..=5.0, "m";
        /// The width of a blade or a stalk at its root.
        #[panel(Common, "Blade width")]
        width: f64 = 0.016, 0.00001..=0.5, "m";
        /// The colour of a healthy plant at half its height.
        #[panel(Common, "Colour")]
        color: Srgb = DEFAULT_GRASS_COLOR;
        /// The fraction that has turned to straw.
        #[panel(Common, "Dryness")]
        dryness: f64 = 0.25, 0.0..=1.0, "";
        /// On a mesh, takes the colour of its texture, vertices and material instead of `color`.
        #[panel(Appearance, "Surface's colour")]
        surface_color: bool = false;
        /// An image of the plants' colour, laid like `mask`. Where it is transparent, they keep their own.
        #[panel(Appearance, "Colour map")]
        color_map: Option<String> = None;
        /// An image that scales their length, laid like `mask`. White is full length, and black is none.
        #[panel(Shape, "Height map")]
        height_map: Option<String> = None;
        /// An image that combs them, laid like `mask`. Red is rightward in it and green upward, each from -1 to 1.
        #[panel(Shape, "Direction map")]
        direction_map: Option<String> = None;
        /// The size of a clump, whose plants have similar height, lean and colour.
        #[panel(Placement, "Clump size")]
        clump: f64 = 0.6, 0.002..=20.0, "m";
        /// 0 grows everywhere, and 1 only in a few patches.
        #[panel(Placement, "Patchiness")]
        patchy: f64 = 0.0, 0.0..=1.0, "";
        /// The lowest and the highest y at which it grows. If unset, it grows anywhere above the water.
        #[panel(Placement, "Altitude range")]
        altitude: Option<[f64; 2]> = None, -1e6..=1e6, "m";
        /// The least and the greatest slope on which it grows. 0 faces up, and 180 faces down.
        #[panel(Placement, "Slope range")]
        slope: [f64; 2] = [0.0, 180.0], 0.0..=180.0, "°";
        /// A stiffer plant leans and sways less. It recovers from trampling in 6 s divided by this.
        #[panel(Motion, "Stiffness")]
        stiffness: f64 = 1.0, 0.1..=10.0, "";
        /// The length of a seed head, or the diameter of a flower.
        #[panel(Shape, "Head size")]
        head_size: f64 = 0.07, 0.001..=1.0, "m";
        /// The colour of the seeds or the petals.
        #[panel(Appearance, "Head colour")]
        head_color: Srgb = Srgb::from_hex(0xd9c98f);
        /// The number of petals of a flower.
        #[panel(Shape, "Petal count")]
        petals: u32 = 8, 3.0..=24.0, "";
        /// The random seed.
        #[panel(Placement, "Random seed")]
        seed: u32 = 1, SEED_RANGE, "";
        /// Segments per blade at full detail. A blade has twice as many vertices, plus one.
        #[panel(Detail, "Segments a blade")]
        segments: u32 = 7, 1.0..=MAX_BLADE_SEGMENTS as f64, "";
        /// A file stem in the shader directory, such as "mine/blade". Missing stages are `default` beside it, or else the built-in ones.
        #[panel(Shaders, "Shader files")]
        shaders: Option<String> = None;
    }
}

section! {
    /// A field of blades. Without terrain it grows on y = 0.
    GrassSettings {
        /// The number of plants per unit area.
        #[panel(Common, "Density")]
        density: f64 = 100.0, DENSITY_RANGE, "per m²";
        /// The side of a square field centred on the origin. If unset, the field is infinite.
        #[panel(Placement, "Field size")]
        extent: Option<f64> = None, 0.01..=1e6, "m";
        /// The distribution of the roots. A grid needs an `extent`, and is always drawn at full detail.
        #[panel(Placement, "Root pattern")]
        placement: RootPlacement = RootPlacement::Scattered;
        /// A model file to grow on instead of the ground. List it under `[[meshes]]` too, to set its transform or material.
        #[panel(Placement, "Grow on mesh")]
        on: Option<String> = None;
        /// On a mesh, 0 grows upright and 1 along the normals.
        #[panel(Placement, "Follow normals")]
        align: f64 = 1.0, 0.0..=1.0, "";
        /// An image of where plants grow. Black or transparent is bare. It is mapped like a height map, or by a mesh's UVs.
        #[panel(Placement, "Mask image")]
        mask: Option<String> = None;
        /// The length of the longer side of each mask and map. If unset, it is `extent`, or else `terrain.size`.
        #[panel(Placement, "Mask size")]
        mask_size: Option<f64> = None, 0.01..=1e6, "m";
        /// Points that a bare footpath passes through. Their y has no effect.
        #[panel(Placement, "Footpath")]
        path: Option<Vec<DVec3>> = None, -500.0..=500.0, "m";
        /// The width of the footpath.
        #[panel(Placement, "Footpath width")]
        path_width: f64 = 1.5, 0.1..=50.0, "m";
        /// Whether near blades show a fold, a midrib, veins and dry tips in each pixel, which is slower. `trace` omits them.
        #[panel(Appearance, "Veins")]
        veins: bool = false;
        /// Whether spheres, and the camera when it is low, trample plants and leave trails.
        #[panel(Motion, "Can be trampled")]
        touch: bool = true;
        /// False draws every blade in view and within `range` at full detail and true width.
        #[panel(Detail, "Level of detail")]
        lod: bool = true;
        /// The maximum distance at which blades on the ground are drawn. Beyond it the ground has their colour.
        #[panel(Detail, "Draw distance")]
        range: f64 = 100.0, 1.0..=MAX_GRASS_RANGE, "m";
        /// False hides it, in every command.
        #[panel(Appearance, "Visible")]
        visible: bool = true;
    } + plant: PlantSettings
}

section! {
    /// Another plant that grows wherever the grass does.
    PlantKind {
        /// The number of plants per unit area.
        #[panel(Common, "Density")]
        density: f64 = 4.0, DENSITY_RANGE, "per m²";
        /// An image of where this kind grows, within `grass.mask` and laid like it.
        #[panel(Placement, "Mask image")]
        mask: Option<String> = None;
        /// The maximum distance at which it is drawn, up to `grass.range`.
        #[panel(Detail, "Draw distance")]
        range: f64 = 60.0, 1.0..=MAX_GRASS_RANGE, "m";
        /// False hides it, in every command.
        #[panel(Appearance, "Visible")]
        visible: bool = true;
    } + plant: PlantSettings
}

impl std::ops::Deref for GrassSettings {
    type Target = PlantSettings;

    fn deref(&self) -> &PlantSettings {
        &self.plant
    }
}

impl GrassSettings {
    /// Returns the leaf area index: square metres of leaf per square metre of ground.
    pub(crate) fn compute_leaf_area(&self) -> f64 {
        self.density * self.width.midpoint(self.get_apparent_width()) * self.get_mean_length() / 1.5
    }
}

impl PlantSettings {
    /// Returns true if it grows evenly wherever the mask and the water let it.
    pub(crate) fn is_uniform(&self) -> bool {
        self.patchy == 0.0 && !self.has_limits() && self.height_map.is_none()
    }

    pub(crate) fn has_limits(&self) -> bool {
        self.altitude.is_some() || self.slope != Self::default().slope
    }

    /// Returns the range of y in which its roots lie.
    pub(crate) fn get_altitude_range(&self, water_level: Option<f64>) -> [f64; 2] {
        self.altitude.unwrap_or([water_level.unwrap_or(-UNBOUNDED_DISTANCE), UNBOUNDED_DISTANCE])
    }

    pub(crate) fn get_mean_length(&self) -> f64 {
        self.height[0].midpoint(self.height[1])
    }

    /// Returns the width of the plant's silhouette from a distance, in metres.
    pub(crate) fn get_apparent_width(&self) -> f64 {
        self.width.max(match self.shape {
            PlantShape::Blade => 0.0,
            PlantShape::Seed => self.head_size / 6.0,
            PlantShape::Flower => self.head_size / 2.0,
        })
    }

    /// Returns the radius around its root that contains the plant in any wind, in metres.
    pub(crate) fn get_bounding_radius(&self) -> f64 {
        self.height[1] + self.width + if self.shape == PlantShape::Blade { 0.0 } else { 2.0 * self.head_size }
    }

    pub(crate) fn get_recovery_seconds(&self) -> f64 {
        6.0 / self.stiffness
    }
}

impl Scene {
    /// Returns the length on the ground of the longer side of each mask and map, in metres.
    pub(crate) fn get_map_side(&self) -> f64 {
        let side = self.grass.as_ref().and_then(|grass| grass.mask_size.or(grass.extent));
        side.unwrap_or(self.terrain.clone().unwrap_or_default().size)
    }

    /// Returns the dotted path and the complete settings of the grass, and then of each of its kinds.
    /// A kind's `mask` is its own, which applies on top of that of the grass.
    pub(crate) fn list_grass_layers(&self) -> Vec<(String, GrassSettings)> {
        let Some(grass) = &self.grass else { return Vec::new() };
        let mut layers = vec![("grass".into(), grass.clone())];
        for (index, kind) in self.kinds.iter().enumerate() {
            let seed = kind.plant.seed.wrapping_add(hash_u64(index as u64) as u32);
            let settings = GrassSettings {
                density: kind.density,
                range: kind.range.min(grass.range),
                plant: PlantSettings { seed, ..kind.plant.clone() },
                placement: RootPlacement::Scattered,
                mask: kind.mask.clone(),
                visible: kind.visible,
                ..grass.clone()
            };
            layers.push((format!("grass.kinds.{index}"), settings));
        }
        layers
    }
}
