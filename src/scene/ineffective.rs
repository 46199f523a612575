//! Finds settings that differ from their defaults, but that another setting makes ineffective.

use super::{PlantShape, Scene, Section};
use crate::diagnostic::Diagnostic;
use crate::geometry::CurveStyle;
use crate::shading::MaterialKind;

const MIN_VISIBLE_LINE_WIDTH_PX: f64 = 0.25;

/// Space-separated setting names, whether they have an effect, and the condition under which they do.
type Rule = (&'static str, bool, &'static str);

fn check_rules<T: Section + Default>(warnings: &mut Vec<Diagnostic>, path: &str, section: &T, rules: &[Rule]) {
    let format_value = |section: &T, name| section.get_value(name).map(|value| value.to_string());
    for (names, _, condition) in rules.iter().filter(|(_, has_effect, _)| !has_effect) {
        for name in names.split(' ').filter(|name| format_value(section, name) != format_value(&T::default(), name)) {
            let key = format!("{path}.{name}");
            warnings.push(Diagnostic::from_message(format!("`{key}` has an effect only {condition}")).with_key(&key));
        }
    }
}

impl Scene {
    /// `get_curve_style` returns the style that a curve's settings and file resolve to.
    pub(crate) fn list_ineffective_settings(&self, get_curve_style: impl Fn(usize) -> CurveStyle) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        check_rules(
            &mut warnings,
            "sun",
            &self.sun,
            &[
                ("direction elevation", self.sun.hour.is_none(), "without `hour`"),
                ("direction elevation hour color", self.sky.environment.is_none(), "without `sky.environment`"),
            ],
        );
        check_rules(
            &mut warnings,
            "sky",
            &self.sky,
            &[("rotation", self.sky.environment.is_some(), "with an `environment`")],
        );
        check_rules(
            &mut warnings,
            "camera",
            &self.camera,
            &[("focus", self.camera.aperture > 0.0, "with an `aperture`")],
        );
        for (index, trees) in self.trees.iter().enumerate() {
            let rules = [
                ("position", trees.scatter.is_none(), "without `scatter`"),
                ("cover clearing range", trees.scatter.is_some(), "with `scatter`"),
            ];
            check_rules(&mut warnings, &format!("trees.{index}"), trees, &rules);
        }
        if let Some(terrain) = &self.terrain {
            check_rules(
                &mut warnings,
                "terrain",
                terrain,
                &[("size", terrain.heightmap.is_some(), "with a `heightmap`")],
            );
        }
        let list_plant_rules = |shape| {
            [
                ("head_size head_color", shape != PlantShape::Blade, "if `shape` is seed or flower"),
                ("surface_color", self.grass.as_ref().is_some_and(|grass| grass.on.is_some()), "with `grass.on`"),
                ("petals", shape == PlantShape::Flower, "if `shape` is flower"),
            ]
        };
        if let Some(grass) = &self.grass {
            check_rules(
                &mut warnings,
                "grass",
                grass,
                &[("align", grass.on.is_some(), "with `on`"), ("path_width", grass.path.is_some(), "with a `path`")],
            );
            check_rules(&mut warnings, "grass", grass, &list_plant_rules(grass.shape));
        }
        for (index, kind) in self.kinds.iter().enumerate() {
            check_rules(&mut warnings, &format!("grass.kinds.{index}"), kind, &list_plant_rules(kind.plant.shape));
        }
        for (index, curve) in self.curves.iter().enumerate() {
            let style = get_curve_style(index);
            let rules = [
                ("count", curve.shape.is_some(), "with a `shape`"),
                ("child_radius clumping curl frizz", curve.children > 0, "with `children`"),
                ("sides", style == CurveStyle::Tube, "if `style` is tube"),
                ("caps", style == CurveStyle::Line, "if `style` is line"),
                ("colors", curve.color.is_none(), "without `color`"),
                ("wind", self.wind.is_some(), "in a scene with a `[wind]`"),
                ("flex", curve.wind, "with `wind = true`"),
                ("range", curve.scatter.is_some(), "with `scatter`"),
            ];
            check_rules(&mut warnings, &format!("curves.{index}"), curve, &rules);
            if style == CurveStyle::Line && curve.width.is_some_and(|width| width < MIN_VISIBLE_LINE_WIDTH_PX) {
                let key = format!("curves.{index}.width");
                let message = format!("`{key}` is in pixels if `style` is line, so the line is almost invisible");
                warnings.push(Diagnostic::from_message(message).with_key(&key));
            }
        }
        for (index, sphere) in self.spheres.iter().enumerate() {
            let rules = [
                ("center", sphere.path.is_none(), "without a `path`"),
                ("speed", sphere.path.is_some(), "with a `path`"),
                ("ior", sphere.material_overrides.material == Some(MaterialKind::Glass), "if `material` is glass"),
            ];
            check_rules(&mut warnings, &format!("spheres.{index}"), sphere, &rules);
        }
        warnings
    }
}
