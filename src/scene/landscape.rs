//! The settings of what stands in a landscape or drifts over it: trees, rocks, water, mountains and particles.

use super::setting::{COORDINATE_RANGE, SEED_RANGE, impl_enum_setting, section};
use crate::shading::Srgb;
use glam::DVec3;

pub(crate) const MAX_TREE_RANGE: f64 = 1500.0;

/// The outline of a tree's crown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum TreeShape {
    /// A wide crown on a forking trunk.
    Broadleaf,
    /// A cone on a straight trunk.
    Conifer,
    /// A dome on the ground.
    Bush,
}

/// The discriminant is the shaders' `u_particle_shape`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ParticleShape {
    Seed,
    Leaf,
    Firefly,
    Rain,
}

impl_enum_setting!(TreeShape);
impl_enum_setting!(ParticleShape);

section! {
    /// One tree or bush, or many that are scattered over the ground. They keep out of water and off the grass's bare parts.
    TreeSettings {
        /// The outline of the crown.
        #[panel(Common, "Tree type")]
        shape: TreeShape = TreeShape::Broadleaf;
        /// The base of the trunk. Its y is measured from the ground. It has no effect with `scatter`.
        #[panel(Common, "Position")]
        position: DVec3 = DVec3::new(0.0, 0.0, -25.0), COORDINATE_RANGE, "m";
        /// Its height. Scattered trees vary around this.
        #[panel(Common, "Height")]
        height: f64 = 11.0, 0.1..=100.0, "m";
        /// The colour of the leaves.
        #[panel(Common, "Leaf colour")]
        color: Srgb = Srgb::from_hex(0x4c7028);
        /// The colour of the bark.
        #[panel(Appearance, "Bark colour")]
        bark_color: Srgb = Srgb::from_hex(0x7d6c58);
        /// The density of trees within a wood. If unset, there is one tree.
        #[panel(Placement, "Scatter density")]
        scatter: Option<f64> = None, 1e-6..=1.0, "per m²";
        /// The fraction of the land that woods cover.
        #[panel(Placement, "Woodland cover")]
        cover: f64 = 0.2, 0.0..=1.0, "";
        /// The radius around the origin that has no scattered trees.
        #[panel(Placement, "Clearing radius")]
        clearing: f64 = 20.0, 0.0..=1e4, "m";
        /// The maximum distance at which a scattered tree is drawn.
        #[panel(Detail, "Draw distance")]
        range: f64 = 500.0, 1.0..=MAX_TREE_RANGE, "m";
        /// The random seed of the branches, and of the trees' positions.
        #[panel(Shape, "Random seed")]
        seed: u32 = 1, SEED_RANGE, "";
        /// False hides it, in every command.
        #[panel(Appearance, "Visible")]
        visible: bool = true;
    }
}

section! {
    /// A group of rocks, which are partly buried in the ground.
    RockSettings {
        /// The centre of the group. Its y is measured from the ground.
        #[panel(Common, "Position")]
        position: DVec3 = DVec3::new(0.0, 0.0, -6.0), COORDINATE_RANGE, "m";
        /// The number of rocks.
        #[panel(Common, "Count")]
        count: u32 = 1, 1.0..=500.0, "";
        /// The width of the largest.
        #[panel(Common, "Size")]
        size: f64 = 2.0, 0.01..=200.0, "m";
        /// A rock's height, divided by its width.
        #[panel(Shape, "Proportion")]
        stretch: f64 = 0.7, 0.1..=8.0, "";
        /// The radius of the group.
        #[panel(Placement, "Group radius")]
        spread: f64 = 4.0, 0.0..=1000.0, "m";
        /// Whether rocks of similar size stand evenly around that circle.
        #[panel(Placement, "In a ring")]
        ring: bool = false;
        /// The colour of the stone.
        #[panel(Common, "Colour")]
        color: Srgb = Srgb::from_hex(0xaaa292);
        /// The random seed.
        #[panel(Shape, "Random seed")]
        seed: u32 = 1, SEED_RANGE, "";
        /// False hides it, in every command.
        #[panel(Appearance, "Visible")]
        visible: bool = true;
    }
}

section! {
    /// Still water, which fills every hollow of the terrain below its level.
    WaterSettings {
        /// The y of its surface.
        #[panel(Common, "Level")]
        level: f64 = -1.0, -1e4..=1e4, "m";
        /// Its colour from above.
        #[panel(Common, "Colour")]
        color: Srgb = Srgb::from_hex(0x24382e);
        /// False hides it, in every command.
        #[panel(Appearance, "Visible")]
        visible: bool = true;
    }
}

section! {
    /// Ranges of mountains around the horizon. They are a part of the sky, and cannot be reached.
    MountainSettings {
        /// The elevation of the highest possible peak.
        #[panel(Common, "Height")]
        height: f64 = 7.0, 1.0..=20.0, "°";
        /// The random seed.
        #[panel(Common, "Random seed")]
        seed: u32 = 1, SEED_RANGE, "";
    }
}

section! {
    /// Small things in the air around the camera, which drift with the wind. `export` omits them.
    ParticleSettings {
        /// What they are.
        #[panel(Common, "Particle type")]
        shape: ParticleShape = ParticleShape::Seed;
        /// The number within `range`.
        #[panel(Common, "Count")]
        count: u32 = 400, 0.0..=1e6, "";
        /// The distance from the camera at which they have faded out.
        #[panel(Common, "Draw distance")]
        range: f64 = 16.0, 0.5..=200.0, "m";
        /// Their colour. If unset, it suits the shape.
        #[panel(Common, "Colour")]
        color: Option<Srgb> = None;
        /// False hides it, in every command.
        #[panel(Appearance, "Visible")]
        visible: bool = true;
    }
}
