//! Identifies the things that a scene draws.

use std::fmt;

/// One object. It displays as its dotted path, which is how commands and scenes name it. An index is within its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "most variants are named after their section")]
pub enum ObjectId {
    Grass,
    GrassKind(usize),
    Terrain,
    Water,
    Sky,
    /// The full-screen effects.
    Effects,
    /// All meshes, spheres and rocks that one pass draws together.
    Solids,
    /// The leaves of a tree.
    Tree(usize),
    /// A tree's branches have shaders of their own, so they are a separate object.
    Branches(usize),
    Rocks(usize),
    Particles(usize),
    Curve(usize),
    Mesh(usize),
    Sphere(usize),
    Primitive(usize),
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Grass => write!(f, "grass"),
            Self::GrassKind(index) => write!(f, "grass.kinds.{index}"),
            Self::Terrain => write!(f, "terrain"),
            Self::Water => write!(f, "water"),
            Self::Sky => write!(f, "sky"),
            Self::Effects => write!(f, "effects"),
            Self::Solids => write!(f, "meshes"),
            Self::Tree(index) => write!(f, "trees.{index}"),
            Self::Branches(index) => write!(f, "trees.{index}.branches"),
            Self::Rocks(index) => write!(f, "rocks.{index}"),
            Self::Particles(index) => write!(f, "particles.{index}"),
            Self::Curve(index) => write!(f, "curves.{index}"),
            Self::Mesh(index) => write!(f, "meshes.{index}"),
            Self::Sphere(index) => write!(f, "spheres.{index}"),
            Self::Primitive(index) => write!(f, "primitives.{index}"),
        }
    }
}

impl ObjectId {
    /// Returns the object that a dotted `path` names, if it names one.
    pub(crate) fn from_path(path: &str) -> Option<Self> {
        use ObjectId::*;
        let index = path.split('.').find_map(|part| part.parse().ok()).unwrap_or(0);
        let items =
            [GrassKind, Tree, Branches, Rocks, Particles, Curve, Mesh, Sphere, Primitive].map(|create| create(index));
        [Grass, Terrain, Water, Sky, Effects, Solids].into_iter().chain(items).find(|id| id.to_string() == path)
    }

    /// Layer 0 is the grass, and the others are its kinds.
    pub(crate) fn from_grass_layer(layer_index: usize) -> Self {
        layer_index.checked_sub(1).map_or(Self::Grass, Self::GrassKind)
    }

    /// Returns the dotted path of the section that defines it.
    pub(crate) fn get_section_path(self) -> String {
        match self {
            Self::Branches(index) => Self::Tree(index).to_string(),
            id => id.to_string(),
        }
    }

    pub(crate) fn is_grass(self) -> bool {
        matches!(self, Self::Grass | Self::GrassKind(_))
    }
}

#[test]
fn path_names_an_object_only_as_it_is_displayed() {
    assert_eq!(ObjectId::from_path("trees.12.branches"), Some(ObjectId::Branches(12)));
    assert_eq!(ObjectId::from_path("grass.kinds.1"), Some(ObjectId::from_grass_layer(2)));
    assert_eq!(["wind", "curves", "curves.01", "trees.0.height"].map(ObjectId::from_path), [None; 4]);
}
