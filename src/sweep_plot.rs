//! The plot of frame time against one setting, which the window shows and `sward bench` writes.

use crate::scene::Scene;

const SIZE: [f64; 2] = [640.0, 400.0];
/// The left, top, right and bottom of the area within the axes.
const AREA: [f64; 4] = [70.0, 40.0, 610.0, 340.0];

pub(crate) struct SweepPlot {
    pub(crate) title: String,
    pub(crate) x_label: String,
    /// Each value as text, with its median frame time in milliseconds.
    points: Vec<(String, f64)>,
}

fn escape_xml(text: &str) -> String {
    text.replace(char::is_control, " ").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Returns about five round numbers whose range contains `min` and `max`.
fn choose_ticks(min: f64, max: f64) -> Vec<f64> {
    let span = if max > min { max - min } else { max.abs().max(1.0) };
    let power = 10f64.powf((span / 5.0).log10().floor());
    let step =
        [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power).into_iter().find(|step| span / step <= 6.0).unwrap_or(span);
    let first = (min / step).floor();
    let count = ((max / step).ceil() - first).max(1.0) as usize;
    Vec::from_fn(count + 1, |index| (first + index as f64) * step)
}

impl SweepPlot {
    pub(crate) const Y_LABEL: &str = "Frame time (ms)";

    pub(crate) fn new(scene: &Scene, key: &str, title: String) -> Self {
        let setting = key.rsplit_once('.').and_then(|(path, name)| {
            scene
                .clone()
                .get_or_insert_section(path)
                .ok()?
                .list_settings()
                .into_iter()
                .find(|setting| setting.name == name)
        });
        let unit =
            setting.filter(|setting| !setting.unit.is_empty()).map_or_default(|setting| format!(" ({})", setting.unit));
        Self { title, x_label: format!("{key}{unit}"), points: Vec::new() }
    }

    pub(crate) fn add_point(&mut self, value: String, milliseconds: f64) {
        self.points.push((value, milliseconds));
    }

    fn parse_values(&self) -> Option<Vec<f64>> {
        self.points.iter().map(|(value, _)| value.trim().parse().ok().filter(|value: &f64| value.is_finite())).collect()
    }

    /// Returns the points in order of x. That is a value's index, unless all of them are numbers.
    pub(crate) fn list_points(&self) -> Vec<[f64; 2]> {
        let xs = self.parse_values().unwrap_or_else(|| Vec::from_fn(self.points.len(), |index| index as f64));
        let mut points = Vec::from_iter(xs.into_iter().zip(&self.points).map(|(x, &(_, y))| [x, y]));
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        points
    }

    pub(crate) fn format_svg(&self) -> String {
        let ([width, height], [left, top, right, bottom]) = (SIZE, AREA);
        let points = self.list_points();
        let [first_x, last_x] = [points.first(), points.last()].map(|point| point.map_or(0.0, |point| point[0]));
        let label_ticks =
            |ticks: Vec<f64>| Vec::from_iter(ticks.into_iter().map(|tick| (tick, (tick as f32).to_string())));
        let y_ticks = label_ticks(choose_ticks(0.0, points.iter().map(|point| point[1]).fold(0.0, f64::max)));
        let x_ticks = match self.parse_values() {
            Some(_) => label_ticks(choose_ticks(first_x, last_x)),
            None => (-1..=self.points.len() as i32)
                .map(|index| (index.into(), self.points.get(index as usize).map_or_default(|point| point.0.clone())))
                .collect(),
        };
        let get_fraction =
            |ticks: &[(f64, String)], value: f64| (value - ticks[0].0) / (ticks[ticks.len() - 1].0 - ticks[0].0);
        let to_x = |x| left + (right - left) * get_fraction(&x_ticks, x);
        let to_y = |y| bottom + (top - bottom) * get_fraction(&y_ticks, y);
        let format_text = |x: f64, y: f64, attributes: &str, text: &str| {
            format!("<text x=\"{x:.1}\" y=\"{y:.1}\"{attributes}>{}</text>\n", escape_xml(text))
        };

        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"sans-serif\" font-size=\"13\" text-anchor=\"middle\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        );
        for (tick, label) in &x_ticks {
            svg += &format!(
                "<path d=\"M{:.1} {top}V{bottom}\" stroke=\"#ddd\"/>{}",
                to_x(*tick),
                format_text(to_x(*tick), bottom + 20.0, "", label)
            );
        }
        for (tick, label) in &y_ticks {
            let text = format_text(left - 8.0, to_y(*tick) + 4.0, " text-anchor=\"end\"", label);
            svg += &format!("<path d=\"M{left} {:.1}H{right}\" stroke=\"#ddd\"/>{text}", to_y(*tick));
        }
        let line = Vec::from_iter(points.iter().map(|&[x, y]| format!("{:.1},{:.1}", to_x(x), to_y(y)))).join(" ");
        svg += &format!("<path d=\"M{left} {top}V{bottom}H{right}\" fill=\"none\" stroke=\"black\"/>\n");
        svg += &format!("<polyline points=\"{line}\" fill=\"none\" stroke=\"#3a7d2c\" stroke-width=\"2\"/>\n");
        for &[x, y] in &points {
            svg += &format!(
                "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"4\" fill=\"#3a7d2c\"><title>{y:.2} ms</title></circle>\n",
                to_x(x),
                to_y(y)
            );
        }
        svg += &format_text(width / 2.0, 22.0, "", &self.title);
        svg += &format_text(left.midpoint(right), height - 15.0, "", &self.x_label);
        svg + &format_text(-top.midpoint(bottom), 20.0, " transform=\"rotate(-90)\"", Self::Y_LABEL) + "</svg>\n"
    }
}
