//! The settings of the objects that a scene lists: curves, meshes and spheres.

use super::setting::{ANGLE_RANGE, AutoCount, COORDINATE_RANGE, NumberRange, SEED_RANGE, impl_enum_setting, section};
use crate::formats::UpAxis;
use crate::geometry::{Basis, CurveStyle};
use crate::shading::{MaterialKind, Srgb};
use glam::{DAffine3, DQuat, DVec3, EulerRot};

/// The maximum number of segments into which one span is tessellated.
pub(crate) const MAX_SPAN_SEGMENTS: u32 = 64;
pub(crate) const MAX_SCATTER_RANGE: f64 = 500.0;
const SIZE_RANGE: NumberRange = 1e-9..=1e9;

/// The shape of a line's ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum CapStyle {
    /// A half disc.
    Round,
    /// Perpendicular to the line, through its endpoint.
    Flat,
}

/// A set of strands that the program generates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum ProceduralShape {
    /// Long hair on a sphere.
    Hair,
    /// A clump of tall grass.
    Tuft,
}

/// A mesh that the program generates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum MeshShape {
    /// A head and shoulders.
    Bust,
}

impl_enum_setting!(MeshShape);
impl_enum_setting!(Basis);
impl_enum_setting!(CapStyle);
impl_enum_setting!(CurveStyle);
impl_enum_setting!(ProceduralShape);
impl_enum_setting!(UpAxis);
impl_enum_setting!(MaterialKind, [Self::Lambert, Self::Glossy, Self::Mirror, Self::Glass, Self::Leaf]);

section! {
    /// An object's transform.
    Transform {
        /// The object's axis that points up. This rotation is applied first.
        #[panel(Transform, "Up axis")]
        up: UpAxis = UpAxis::Y;
        /// Uniform scale about the object's origin. It also scales widths.
        #[panel(Transform, "Scale")]
        scale: f64 = 1.0, SIZE_RANGE, "";
        /// Rotation about x, then y, then z.
        #[panel(Transform, "Rotation")]
        rotation: DVec3 = DVec3::ZERO, ANGLE_RANGE, "°";
        /// The position of the object's origin.
        #[panel(Transform, "Position")]
        position: DVec3 = DVec3::ZERO, COORDINATE_RANGE, "m";
    }
}

impl Transform {
    pub(crate) fn compute_world_from_object(&self) -> DAffine3 {
        let [x, y, z] = self.rotation.to_array().map(f64::to_radians);
        let rotation = DQuat::from_euler(EulerRot::ZYX, z, y, x) * self.up.get_rotation();
        DAffine3::from_scale_rotation_translation(DVec3::splat(self.scale), rotation, self.position)
    }
}

section! {
    /// Settings that replace those of a file's materials.
    MaterialOverrides {
        /// The reflectance model. If unset, this and the next five keys come from the file's materials.
        #[panel(Common, "Material")]
        material: Option<MaterialKind> = None;
        /// The base colour.
        #[panel(Common, "Colour")]
        color: Option<Srgb> = None;
        /// An image, mapped by the object's UVs. It is cut out where its alpha is below 0.5.
        #[panel(Appearance, "Texture")]
        texture: Option<String> = None;
        /// Emitted radiance, as a multiple of the base colour. 1 is the screen's white.
        #[panel(Appearance, "Glow")]
        emission: Option<f64> = None, 0.0..=1e4, "";
        /// The blur of reflections.
        #[panel(Appearance, "Roughness")]
        roughness: Option<f64> = None, 0.0..=1.0, "";
        /// The refractive index of glass.
        #[panel(Appearance, "Refractive index")]
        ior: Option<f64> = None, 1.0..=4.0, "";
    }
}

section! {
    /// A set of strands. Give one of `points`, `file` and `shape`.
    CurveSettings {
        /// The control points of one strand.
        #[panel(Source, "Control points")]
        points: Option<Vec<DVec3>> = None, COORDINATE_RANGE, "m";
        /// A curve file, in any format that `sward info` reads.
        #[panel(Source, "File")]
        file: Option<String> = None;
        /// Generated strands: hair for a sphere of radius 0.1, or a tuft about 1 tall.
        #[panel(Source, "Generated shape")]
        shape: Option<ProceduralShape> = None;
        /// The number of strands in the `shape`.
        #[panel(Source, "Strand count")]
        count: u32 = 30, 1.0..=1e6, "";
        /// The random seed of the `shape`, the children and the scattered instances.
        #[panel(Source, "Random seed")]
        seed: u32 = 1, SEED_RANGE, "";
        /// The number of strands that grow around each of its own, which then act as guides.
        #[panel(Shape, "Children a guide")]
        children: u32 = 0, 0.0..=10000.0, "";
        /// How far a child's root is from its guide's. If unset, the roots fill the space between neighbouring guides.
        #[panel(Shape, "Child radius")]
        child_radius: Option<f64> = None, SIZE_RANGE, "m";
        /// 0 keeps children parallel to their guide, and 1 brings their tips to its tip.
        #[panel(Shape, "Clumping")]
        clumping: f64 = 0.5, 0.0..=1.0, "";
        /// The number of turns that a guide and its children coil through.
        #[panel(Shape, "Curl")]
        curl: f64 = 0.0, 0.0..=30.0, "turns";
        /// How far each child strays at random.
        #[panel(Shape, "Frizz")]
        frizz: f64 = 0.1, 0.0..=1.0, "";
        /// The spline basis of the points. If unset, it is the file's, or else bezier.
        #[panel(Shape, "Spline basis")]
        basis: Option<Basis> = None;
        /// Whether each strand is a loop. If unset, the file decides.
        #[panel(Shape, "Closed loop")]
        closed: Option<bool> = None;
        /// How it is drawn. If unset: ribbon for hair, line for SVG, blade for a tuft, and otherwise tube.
        #[panel(Common, "Style")]
        style: Option<CurveStyle> = None;
        /// The maximum full width. If unset, it is the file's, or is derived from the model's size.
        #[panel(Common, "Width")]
        width: Option<f64> = None, SIZE_RANGE, "m, or pixels for a line";
        /// 0 keeps the width, and 1 narrows to a point, linearly in arc length.
        #[panel(Common, "Taper")]
        taper: f64 = 0.0, 0.0..=1.0, "";
        /// Segments per span. Auto follows curvature and size on screen, and merges spans that one cubic approximates.
        #[panel(Detail, "Segments a span")]
        segments: AutoCount = AutoCount(None), 1.0..=MAX_SPAN_SEGMENTS as f64, "";
        /// The number of sides of a tube.
        #[panel(Detail, "Tube sides")]
        sides: AutoCount = AutoCount(None), 3.0..=64.0, "";
        /// The shape of a line's ends.
        #[panel(Shape, "Line ends")]
        caps: CapStyle = CapStyle::Round;
        /// One colour for all strands. If unset, it is the file's, or the style's default.
        #[panel(Common, "Colour")]
        color: Option<Srgb> = None;
        /// A colour for each of `points`. With a `file` or a `shape`, a gradient from root to tip.
        #[panel(Appearance, "Point colours")]
        colors: Option<Vec<Srgb>> = None;
        /// Whether the wind bends open strands.
        #[panel(Motion, "Bends in wind")]
        wind: bool = false;
        /// Scales the wind's bend. 1 bends as far as grass.
        #[panel(Motion, "Flexibility")]
        flex: f64 = 1.0, 0.0..=2.0, "";
        /// The density of instances scattered over the ground, each with a random rotation and scale.
        #[panel(Placement, "Scatter density")]
        scatter: Option<f64> = None, 1e-4..=50.0, "per m²";
        /// The maximum distance at which a scattered instance is drawn.
        #[panel(Placement, "Scatter range")]
        range: f64 = 40.0, 1.0..=MAX_SCATTER_RANGE, "m";
        /// False sends only the knots, with each end repeated, for custom shaders that draw polylines.
        #[panel(Shaders, "Send handles")]
        handles: bool = true;
        /// A file stem in the shader directory, such as "mine/tube". Missing stages are the style's.
        #[panel(Shaders, "Shader files")]
        shaders: Option<String> = None;
        /// False hides it, in every command.
        #[panel(Appearance, "Visible")]
        visible: bool = true;
    } + transform: Transform
}

section! {
    /// The faces of a mesh file.
    MeshSettings {
        /// A model file: .glb, .gltf, .obj or .ply.
        #[panel(Source, "File")]
        file: Option<String> = None;
        /// A generated mesh, in place of a file. The bust fits the hair of `curves.shape`.
        #[panel(Source, "Generated shape")]
        shape: Option<MeshShape> = None;
        /// The file stem of [plain shaders](plain.md) that draw it instead, with adjacency if they ask for it.
        #[panel(Shaders, "Shader files")]
        shaders: Option<String> = None;
        /// False hides it, in every command.
        #[panel(Appearance, "Visible")]
        visible: bool = true;
    } + transform: Transform + material_overrides: MaterialOverrides
}

section! {
    /// A sphere.
    SphereSettings {
        /// The position of its centre.
        #[panel(Common, "Centre")]
        center: DVec3 = DVec3::ZERO, COORDINATE_RANGE, "m";
        /// Its radius.
        #[panel(Common, "Radius")]
        radius: f64 = 0.5, SIZE_RANGE, "m";
        /// Points that it rolls through in a smooth loop. Replaces `center`.
        #[panel(Motion, "Path")]
        path: Option<Vec<DVec3>> = None, COORDINATE_RANGE, "m";
        /// Its speed along `path`.
        #[panel(Motion, "Speed")]
        speed: f64 = 1.0, 0.0..=100.0, "m/s";
        /// Whether it rests on the ground. If so, y is its clearance above the ground.
        #[panel(Motion, "On the ground")]
        grounded: bool = false;
        /// False hides it, in every command.
        #[panel(Appearance, "Visible")]
        visible: bool = true;
    } + material_overrides: MaterialOverrides
}
