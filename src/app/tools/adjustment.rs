//! The changes to settings that single keys make.

use crate::formats::UpAxis;
use crate::geometry::CurveStyle;
use crate::scene::{DEFAULT_GRASS_COLOR, Override, ViewMode};
use crate::shading::Srgb;
use crate::world::World;
use crate::world::curves::Curve;
use strum::VariantArray;

const GRASS_COLORS: [Srgb; 5] = [
    Srgb::from_hex(0x9c9440),
    Srgb::from_hex(0xb07838),
    Srgb::from_hex(0x3f7a62),
    Srgb::from_hex(0x8a5f94),
    DEFAULT_GRASS_COLOR,
];
const MAX_LINE_WIDTH_PX: f64 = 500.0;

/// A step in one setting. A number is 1 to increase it and -1 to decrease it. The other variants cycle.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Adjustment {
    WindSpeed(f64),
    WindStrength(f64),
    GrassHeight(f64),
    GrassColor,
    CurveStyle,
    UpAxis,
    ViewMode,
}

impl Adjustment {
    /// Returns no overrides if the scene lacks the setting. `metres_per_px` converts the width of lines.
    pub(crate) fn create_overrides(self, world: &World, metres_per_px: f64) -> Vec<Override> {
        let round_to_thousandths = |number: f64| (number * 1e3).round() / 1e3;
        let scene = world.get_scene();
        let wind = scene.wind.clone().unwrap_or_default();
        match self {
            Self::ViewMode => {
                vec![Override::new("render.view", get_next_in_cycle(scene.render.view, ViewMode::VARIANTS))]
            }
            Self::WindSpeed(step) => {
                vec![Override::new("wind.speed", round_to_thousandths(wind.speed + step).max(0.0))]
            }
            Self::WindStrength(step) => {
                vec![Override::new("wind.strength", round_to_thousandths(wind.strength + 0.1 * step).clamp(0.0, 1.0))]
            }
            Self::GrassHeight(step) if let Some(grass) = &scene.grass => {
                vec![Override::new(
                    "grass.height",
                    grass.height.map(|height| round_to_thousandths(height * 1.15f64.powf(step))),
                )]
            }
            Self::GrassColor if let Some(grass) = &scene.grass => {
                vec![Override::new("grass.color", get_next_in_cycle(grass.color, &GRASS_COLORS))]
            }
            Self::GrassHeight(_) | Self::GrassColor => Vec::new(),
            Self::CurveStyle => world
                .curves
                .iter()
                .enumerate()
                .flat_map(|(index, curve)| cycle_curve_style(index, curve, metres_per_px))
                .collect(),
            Self::UpAxis => {
                let curves = scene.curves.iter().enumerate().filter(|(_, curve)| curve.file.is_some());
                let curves = curves.map(|(index, curve)| (format!("curves.{index}.up"), curve.transform.up));
                let meshes = scene
                    .meshes
                    .iter()
                    .enumerate()
                    .map(|(index, mesh)| (format!("meshes.{index}.up"), mesh.transform.up));
                curves
                    .chain(meshes)
                    .map(|(key, up)| Override::new(key, get_next_in_cycle(up, &[UpAxis::Y, UpAxis::Z, UpAxis::MinusY])))
                    .collect()
            }
        }
    }
}

/// Returns the first item if `current` is not in `cycle`.
pub(crate) fn get_next_in_cycle<T: PartialEq + Copy>(current: T, cycle: &[T]) -> T {
    cycle[cycle.iter().position(|&item| item == current).map_or(0, |index| index + 1) % cycle.len()]
}

/// A line's width is in pixels and the other styles' in metres, so the width is converted to look the same.
fn cycle_curve_style(index: usize, curve: &Curve, metres_per_px: f64) -> Vec<Override> {
    let style =
        get_next_in_cycle(curve.style, &[CurveStyle::Line, CurveStyle::Ribbon, CurveStyle::Tube, CurveStyle::Blade]);
    let units_per_px = metres_per_px / curve.settings.transform.scale;
    let width = curve.settings.width.and_then(|width| match (curve.style, style) {
        (CurveStyle::Line, _) => Some(width * units_per_px),
        (_, CurveStyle::Line) => Some((width / units_per_px).min(MAX_LINE_WIDTH_PX)),
        _ => None,
    });
    let mut overrides = vec![Override::new(format!("curves.{index}.style"), style)];
    overrides.extend(width.map(|width| Override::new(format!("curves.{index}.width"), width)));
    overrides
}
