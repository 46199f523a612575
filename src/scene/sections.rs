//! The settings of the scene as a whole. Their doc comments generate `docs/settings.md` and the panel's help.

use super::setting::{ANGLE_RANGE, COORDINATE_RANGE, SEED_RANGE, impl_enum_setting, section};
use crate::shading::{Srgb, ToneCurve};
use glam::DVec3;

/// What the rasteriser displays. The discriminant is the shaders' `VIEW` macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ViewMode {
    /// The lit image.
    Shaded,
    /// Triangle edges over the lit image.
    Wireframe,
    /// 0.5 + 0.5 n.
    Normals,
    /// A heat map of the segment count.
    Detail,
    /// A heat map of the wind's force.
    Wind,
}

impl_enum_setting!(ViewMode);
impl_enum_setting!(ToneCurve);

section! {
    /// The viewpoint. An eye below the terrain is raised to 1.6 m above it.
    CameraSettings {
        /// The camera's position. If unset, it frames the objects, or is [0, 1.6, 0] in a landscape.
        #[panel(Placement, "Position")]
        eye: Option<DVec3> = None, COORDINATE_RANGE, "m";
        /// The point that it looks at. If unset, it looks at the objects, or along -z in a landscape.
        #[panel(Placement, "Looks at")]
        target: Option<DVec3> = None, COORDINATE_RANGE, "m";
        /// The vertical field of view.
        #[panel(Common, "Field of view")]
        fov: f64 = 60.0, 1.0..=150.0, "°";
        /// The diameter of the lens. A wider one blurs more of what is out of focus, and 0 blurs nothing.
        #[panel(Appearance, "Aperture")]
        aperture: f64 = 0.0, 0.0..=1e4, "m";
        /// The distance that is in focus. If unset, it is that of `target`.
        #[panel(Appearance, "Focus distance")]
        focus: Option<f64> = None, 1e-6..=1e9, "m";
        /// A camera-to-world matrix as Maya prints it. Replaces `eye` and `target`.
        #[panel(Placement, "Camera matrix")]
        to_world: Option<[f64; 16]> = None, COORDINATE_RANGE, "";
        /// Whether it follows the `[[waypoints]]` over time.
        #[panel(Motion, "Follow the tour")]
        tour: bool = false;
        /// Its speed along the tour.
        #[panel(Motion, "Tour speed")]
        speed: f64 = 3.0, 1e-6..=1e4, "m/s";
        /// Whether the tour is a closed loop that repeats.
        #[panel(Motion, "Repeat the tour")]
        repeat: bool = false;
        /// Freezes culling and level of detail at this position, so that the result can be viewed from elsewhere.
        #[panel(Detail, "Frozen position")]
        frozen_eye: Option<DVec3> = None, COORDINATE_RANGE, "m";
        /// The point that the frozen camera looks at.
        #[panel(Detail, "Frozen target")]
        frozen_target: Option<DVec3> = None, COORDINATE_RANGE, "m";
    }
}

section! {
    /// A point on the camera's tour.
    Waypoint {
        /// The camera's position.
        #[panel(Common, "Position")]
        eye: DVec3 = DVec3::new(0.0, 1.6, 0.0), COORDINATE_RANGE, "m";
        /// The point that it looks at.
        #[panel(Common, "Looks at")]
        target: DVec3 = DVec3::new(0.0, 0.6, -4.0), COORDINATE_RANGE, "m";
    }
}

section! {
    /// Text that the window displays, which makes the scene a lesson.
    Lesson {
        /// The heading.
        #[panel(Common, "Title")]
        title: String = String::new();
        /// The explanation.
        #[panel(Common, "Explanation")]
        text: String = String::new();
        /// Something to try.
        #[panel(Common, "Task")]
        task: String = String::new();
        /// The scene that Page Down opens: a path, or a built-in name.
        #[panel(Common, "Next scene")]
        next: Option<String> = None;
        /// The scene that Page Up opens.
        #[panel(Common, "Previous scene")]
        previous: Option<String> = None;
    }
}

section! {
    /// Image quality and appearance.
    RenderSettings {
        /// MSAA samples per pixel, up to the driver's maximum. 1 is off.
        #[panel(Detail, "MSAA samples")]
        samples: u32 = 4, 1.0..=16.0, "";
        /// Whether hills, objects and the blades near the camera cast shadows. Distant grass gets its average shade.
        #[panel(Common, "Shadows")]
        shadows: bool = true;
        /// A flat colour that replaces the sky, with no tone mapping.
        #[panel(Common, "Background")]
        background: Option<Srgb> = None;
        /// Scales the size on screen that selects the level of detail. Higher is finer and slower.
        #[panel(Detail, "Detail")]
        detail: f64 = 1.0, 0.1..=8.0, "";
        /// Scales all light before tone mapping.
        #[panel(Common, "Exposure")]
        exposure: f64 = 1.0, 0.01..=100.0, "";
        /// The tone curve. Soft leaves dim colours unchanged, and filmic keeps detail in bright ones.
        #[panel(Appearance, "Tone curve")]
        tone: ToneCurve = ToneCurve::Soft;
        /// The strength of the glow around bright light. `trace` omits it.
        #[panel(Appearance, "Bloom")]
        bloom: f64 = 0.0, 0.0..=1.0, "";
        /// The strength of the shafts of light around the sun. `trace` omits them.
        #[panel(Appearance, "Sun shafts")]
        shafts: f64 = 0.0, 0.0..=1.0, "";
        /// Whether the first four mirror or glass objects show the meshes, ground and trees around them, and not only the sky.
        #[panel(Appearance, "Reflections")]
        reflections: bool = false;
        /// What to display. Detail goes from blue for 1 segment to red for 16, and wind from blue for still to red for a gale.
        #[panel(Common, "View")]
        view: ViewMode = ViewMode::Shaded;
    }
}

section! {
    /// The window's behaviour. Commands without a window ignore this.
    WindowSettings {
        /// Whether to lower quality on a slow machine, to maintain `fps`.
        #[panel(Common, "Adaptive quality")]
        adapt: bool = true;
        /// The frame rate below which quality is lowered. If unset, it is 60 on a GPU, and 30 on a software renderer.
        #[panel(Common, "Target frame rate")]
        fps: Option<f64> = None, 1.0..=240.0, "per s";
    }
}

section! {
    /// The sun, which determines the sky's colours.
    SunSettings {
        /// Its azimuth: 0 is toward +x, and 90 toward +z.
        #[panel(Common, "Direction")]
        direction: f64 = -150.0, ANGLE_RANGE, "°";
        /// Its angle above the horizon. Dusk ends at -10, and below that the moon is opposite it.
        #[panel(Common, "Elevation")]
        elevation: f64 = 35.0, -90.0..=90.0, "°";
        /// The time of day. Replaces `direction` and `elevation`. The sun rises at 6 toward +z and sets at 18 toward -z.
        #[panel(Common, "Time of day")]
        hour: Option<f64> = None, 0.0..=24.0, "h";
        /// Scales the sun and the sky together. 0 leaves only emissive surfaces.
        #[panel(Common, "Brightness")]
        strength: f64 = 1.0, 0.0..=10.0, "";
        /// Tints its light.
        #[panel(Common, "Colour")]
        color: Srgb = Srgb::from_hex(0xffffff);
    }
}

section! {
    /// The light from all around.
    SkySettings {
        /// An equirectangular .hdr or .exr image that replaces the sun and the sky. Its middle faces -z.
        #[panel(Common, "Environment map")]
        environment: Option<String> = None;
        /// Turns the environment about y, from +x toward +z.
        #[panel(Common, "Rotation")]
        rotation: f64 = 0.0, ANGLE_RANGE, "°";
        /// Scales the environment, or else the sky without the sun.
        #[panel(Common, "Brightness")]
        strength: f64 = 1.0, 0.0..=1e4, "";
    }
}

impl SunSettings {
    /// Returns the azimuth and the elevation, in degrees.
    pub(crate) fn compute_angles(&self) -> [f64; 2] {
        const NOON_ELEVATION: f64 = 62.0;
        let Some(hour) = self.hour else { return [self.direction, self.elevation] };
        let hour_angle = 15.0 * (hour - 6.0);
        [90.0 + hour_angle, 1.0 + (NOON_ELEVATION - 1.0) * hour_angle.to_radians().sin()]
    }
}

section! {
    /// Clouds, which drift with the wind and cast shadows. Without this section the sky is clear.
    CloudSettings {
        /// The fraction of the sky that they cover. Near 1 it is dark and overcast.
        #[panel(Common, "Cover")]
        cover: f64 = 0.35, 0.0..=1.0, "";
        /// The distance from their base to their highest tops. 0 is a flat layer, which is faster.
        #[panel(Common, "Depth")]
        depth: f64 = 0.0, 0.0..=300.0, "m";
        /// The random seed that selects the part of the cloud layer overhead.
        #[panel(Common, "Random seed")]
        seed: u32 = 1, SEED_RANGE, "";
    }
}

section! {
    /// Fog, in the colour of the horizon or the background.
    FogSettings {
        /// The distance at which fog is 63% opaque. If unset, a landscape has 1100, or less with a low sun, and other scenes have no fog.
        #[panel(Common, "Distance")]
        distance: Option<f64> = None, 0.001..=1e9, "m";
    }
}

section! {
    /// Infinite ground: procedural hills that pass through the origin, or a height map.
    TerrainSettings {
        /// The height of the hills, or of white in the height map. 0 is flat, at y = 0.
        #[panel(Common, "Hill height")]
        relief: f64 = 6.0, 0.0..=500.0, "m";
        /// A top-down image of heights, centred on the origin, with its top toward -z. Its edges extend infinitely.
        #[panel(Source, "Height map")]
        heightmap: Option<String> = None;
        /// The length of the height map's longer side.
        #[panel(Source, "Height map size")]
        size: f64 = 100.0, 1.0..=1e4, "m";
        /// The random seed of the hills, and of the lush and dry patches.
        #[panel(Common, "Random seed")]
        seed: u32 = 1, SEED_RANGE, "";
        /// The colour of the soil.
        #[panel(Common, "Soil colour")]
        color: Srgb = Srgb::from_hex(0x4d4128);
        /// Whether distant slopes show tufts and gusts in each pixel, which is slower.
        #[panel(Detail, "Distant detail")]
        detail: bool = false;
        /// False hides it, in every command.
        #[panel(Appearance, "Visible")]
        visible: bool = true;
    }
}

section! {
    /// Wind. Without this section the air is still.
    WindSettings {
        /// The direction in which it blows: 0 is toward +x, and 90 toward +z.
        #[panel(Common, "Direction")]
        direction: f64 = 0.0, ANGLE_RANGE, "°";
        /// 0 is still, and 1 is a gale.
        #[panel(Common, "Strength")]
        strength: f64 = 0.5, 0.0..=1.0, "";
        /// The speed at which gusts travel.
        #[panel(Common, "Gust speed")]
        speed: f64 = 3.0, 0.0..=50.0, "m/s";
    }
}
