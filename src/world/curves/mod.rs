//! A scene's curves, from their settings to the control points that the GPU receives.

mod children;
mod instances;
mod lod;
mod occlusion;
mod procedural;
mod strip;

pub(crate) use instances::CurveInstance;
pub(crate) use lod::CurveLod;
pub use lod::StripLod;
pub use strip::Strip;
pub(crate) use strip::{ChordErrors, StripPoint, StripStrand, knot_flags};

use crate::diagnostic::Diagnostic;
use crate::formats::AssetDirectory;
use crate::geometry::{Basis, BezierChains, Bounds, ControlPoint, CurveStyle, Strands};
use crate::scene::{CurveSettings, DEFAULT_GRASS_COLOR, ProceduralShape};
use crate::shading::Srgb;
use glam::{DVec3, Vec3};
use occlusion::OcclusionGrid;

const DEFAULT_LINE_WIDTH_PX: f64 = 2.5;
/// Ribbons in a curve with at least this many strands get the default width of hair.
const MIN_HAIR_STRANDS: usize = 100;
const MIN_DENSE_HAIR_STRANDS: usize = 2000;
/// A tube thinner than this fraction of the model's diagonal is shadowed as hair.
const MAX_HAIR_WIDTH_FRACTION: f64 = 0.002;
/// The wind moves a point by less than this fraction of its distance from the root, at a `flex` of 1.
const MAX_WIND_DISPLACEMENT: f64 = 0.8;

/// One `[[curves]]` item in world space, with its style, widths and colours resolved.
pub struct Curve {
    pub(crate) settings: CurveSettings,
    pub(crate) style: CurveStyle,
    /// Widths exclude the taper. They are in pixels for a line, and otherwise in metres.
    pub chains: BezierChains,
    pub(crate) max_width: f64,
    /// Contains the curve without wind.
    pub(crate) rest_bounds: Bounds,
    /// Contains the curve in any wind.
    pub(crate) swept_bounds: Bounds,
    /// Whether the strands' shadows on each other are baked, because they are too fine for a shadow map.
    pub(crate) is_self_shadowed: bool,
    occlusion: Option<OcclusionGrid>,
    /// Whether the file has widths that were replaced by a default.
    has_oversized_widths: bool,
}

impl Curve {
    /// Loads or generates the strands of `settings`. `to_sun` is the direction of their baked shadows.
    pub fn new(settings: &CurveSettings, assets: &AssetDirectory, to_sun: Vec3) -> Result<Self, Diagnostic> {
        let Some(file) = &settings.file else {
            let (strands, default_style) = match (&settings.points, settings.shape) {
                (Some(points), _) => (create_strand(points, settings.colors.as_deref()), CurveStyle::Tube),
                (None, Some(ProceduralShape::Hair)) => (procedural::generate_hair(settings), CurveStyle::Ribbon),
                (None, _) => (procedural::generate_tuft(settings), CurveStyle::Blade),
            };
            return Self::from_strands(settings, &strands, default_style, to_sun);
        };
        let model = assets.load_model(file.as_ref())?;
        let path = assets.format_path(file.as_ref());
        if model.strands.strands.is_empty() {
            return Err(Diagnostic::new(path, "it has faces but no curves; list it under `[[meshes]]`"));
        }
        let curve = Self::from_strands(settings, &model.strands, model.default_style, to_sun)
            .map_err(|error| error.with_path(&path))?;
        if curve.has_oversized_widths {
            let message = "its widths are ignored, because they exceed its size; correct their unit, or set `width`";
            assets.add_warning(Diagnostic::new(path, message));
        }
        Ok(curve)
    }

    fn from_strands(
        settings: &CurveSettings,
        strands: &Strands,
        default_style: CurveStyle,
        to_sun: Vec3,
    ) -> Result<Self, Diagnostic> {
        let style = settings.style.unwrap_or(default_style);
        let mut chains = strands.to_chains(settings.basis, settings.closed)?;
        assign_colors(&mut chains, settings, strands.has_colors, style);
        apply_transform(&mut chains, settings);
        if settings.children > 0 {
            chains = children::generate_children(&chains, settings)?;
        }
        let (length, center_bounds) = chains.measure_length_and_bounds();
        let has_widths = strands.has_widths && style != CurveStyle::Line;
        // Some exporters write a default width that exceeds the model's size.
        let is_oversized = has_widths && find_max_width(&chains) >= measure_size(center_bounds);
        let max_width = assign_widths(&mut chains, settings, has_widths && !is_oversized, style, length, center_bounds);

        let rest_bounds = center_bounds.add_margin(if style == CurveStyle::Line { 0.0 } else { max_width / 2.0 });
        let wind_margin = if settings.wind {
            MAX_WIND_DISPLACEMENT * settings.flex * f64::from(find_max_radius(&chains))
        } else {
            0.0
        };
        let is_self_shadowed = style == CurveStyle::Ribbon
            || style == CurveStyle::Tube && max_width < MAX_HAIR_WIDTH_FRACTION * rest_bounds.get_diagonal();
        let occlusion = matches!(style, CurveStyle::Ribbon | CurveStyle::Tube).then(|| {
            OcclusionGrid::new(&chains, rest_bounds, settings.taper as f32, is_self_shadowed.then_some(to_sun))
        });
        Ok(Self {
            settings: settings.clone(),
            style,
            chains,
            max_width,
            rest_bounds,
            swept_bounds: rest_bounds.add_margin(wind_margin),
            is_self_shadowed,
            occlusion,
            has_oversized_widths: is_oversized && settings.width.is_none(),
        })
    }

    /// Returns true if it has so many fine strands that no single one stands out.
    pub(crate) fn is_hair(&self) -> bool {
        self.is_self_shadowed && self.chains.ends.len() >= MIN_DENSE_HAIR_STRANDS
    }

    /// Returns the radius around the world's origin that contains the curve in any wind.
    fn get_swept_radius(&self) -> f64 {
        self.swept_bounds.min.abs().max(self.swept_bounds.max.abs()).length()
    }

    pub(crate) fn is_scattered(&self) -> bool {
        self.settings.scatter.is_some()
    }
}

/// Returns the maximum distance of a control point from its strand's root.
fn find_max_radius(chains: &BezierChains) -> f32 {
    let radii =
        chains.iter_chains().flat_map(|chain| chain.iter().map(|point| point.position.distance(chain[0].position)));
    radii.fold(0.0, f32::max)
}

fn create_strand(positions: &[DVec3], colors: Option<&[Srgb]>) -> Strands {
    let origin = Bounds::from_points(positions.iter().copied()).get_center().round();
    let points = Vec::from_fn(positions.len(), |index| ControlPoint {
        color: colors.map_or(Vec3::ONE, |colors| colors[index].to_linear()),
        ..ControlPoint::from_position((positions[index] - origin).as_vec3())
    });
    let mut strands = Strands { origin, points, has_colors: colors.is_some(), ..Strands::default() };
    strands.end_strand(Basis::Bezier, false);
    strands
}

fn assign_colors(chains: &mut BezierChains, settings: &CurveSettings, has_colors: bool, style: CurveStyle) {
    let default_color = match style {
        CurveStyle::Line => Srgb::from_hex(0xffffff),
        CurveStyle::Ribbon => Srgb::from_hex(0xb58a5c),
        CurveStyle::Tube => Srgb::from_hex(0xd0704f),
        CurveStyle::Blade => DEFAULT_GRASS_COLOR,
    };
    let gradient: Vec<_> = match (settings.color, &settings.colors) {
        (Some(color), _) => vec![color.to_linear()],
        (_, Some(colors)) if settings.points.is_none() => colors.iter().map(|color| color.to_linear()).collect(),
        _ if has_colors => return,
        _ => vec![default_color.to_linear()],
    };
    let last_stop = gradient.len() - 1;
    let mut start = 0;
    for end in chains.ends.iter().map(|end| end.index) {
        let stops_per_point = last_stop as f32 / (end - start - 1) as f32;
        for (index, point) in chains.points[start..end].iter_mut().enumerate() {
            let stop = index as f32 * stops_per_point;
            let color = gradient[stop as usize].lerp(gradient[(stop as usize + 1).min(last_stop)], stop.fract());
            // A procedural strand has its own brightness, which the colour multiplies.
            point.color = if settings.shape.is_some() { point.color * color } else { color };
        }
        start = end;
    }
}

fn apply_transform(chains: &mut BezierChains, settings: &CurveSettings) {
    let world_from_object = settings.transform.compute_world_from_object();
    let linear_part = world_from_object.matrix3.as_mat3();
    chains.origin = world_from_object.transform_point3(chains.origin);
    for point in &mut chains.points {
        point.position = linear_part * point.position;
        point.width *= settings.transform.scale as f32;
    }
}

fn measure_size(bounds: Bounds) -> f64 {
    if bounds.get_diagonal() > 0.0 { bounds.get_diagonal() } else { 1.0 }
}

fn find_max_width(chains: &BezierChains) -> f64 {
    chains.points.iter().map(|point| point.width).fold(0.0, f32::max).into()
}

/// Returns the maximum width. `total_length` and `bounds` are those of the centre lines.
fn assign_widths(
    chains: &mut BezierChains,
    settings: &CurveSettings,
    has_widths: bool,
    style: CurveStyle,
    total_length: f64,
    bounds: Bounds,
) -> f64 {
    let size = measure_size(bounds);
    let max_input_width = find_max_width(chains);
    let uses_input_widths = has_widths && max_input_width > 0.0;
    // At this width the strands' projected area equals the square of the model's size.
    let covering_width = size * size / total_length.max(size);
    let max_width = match (style, settings.width) {
        (CurveStyle::Line, width) => width.unwrap_or(DEFAULT_LINE_WIDTH_PX),
        (_, Some(width)) => width * settings.transform.scale,
        _ if uses_input_widths => max_input_width,
        (CurveStyle::Ribbon, _) => {
            (2.5 * covering_width).min(size * if chains.ends.len() < MIN_HAIR_STRANDS { 0.015 } else { 0.003 })
        }
        _ => (1.1 * covering_width).min(0.02 * size),
    };
    for point in &mut chains.points {
        point.width =
            if uses_input_widths { point.width * (max_width / max_input_width) as f32 } else { max_width as f32 };
    }
    max_width
}
