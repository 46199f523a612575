//! The brush that paints the maps of the selected plants.
//!
//! A painted map is named after its setting. Any other image is copied at the first stroke, and so never overwritten.

use crate::app::project::Project;
use crate::app::view::View;
use crate::formats::{DecodedImage, encode_png};
use crate::scene::{ObjectId, Override};
use crate::shading::Srgb;
use crate::world::World;
use crate::world::grass::{BrushDab, Canvas, MapKind};
use anyhow::{Context, Result};
use glam::{DVec2, DVec3, Vec3Swizzles};

const NEW_MAP_SIDE: u32 = 1024;
/// The first map of an infinite field reaches at least this far beyond the first stroke and any footpath, in metres.
const MAP_MARGIN: f64 = 25.0;
/// If the surface under the pointer jumps by more than this many radii, as at a silhouette, the gap is not painted.
const MAX_DAB_LENGTH: f64 = 12.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Brush {
    pub(crate) kind: MapKind,
    /// As a fraction of the view's height.
    pub(crate) radius: f64,
    pub(crate) strength: f32,
    pub(crate) density: f32,
    pub(crate) length: f32,
    pub(crate) color: Srgb,
    pub(crate) is_eraser: bool,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            kind: MapKind::Mask,
            radius: 0.06,
            strength: 1.0,
            density: 0.0,
            length: 0.3,
            color: Srgb::from_hex(0xc8452c),
            is_eraser: false,
        }
    }
}

impl Brush {
    /// Returns `None` for the comb.
    fn get_texel(&self) -> Option<[u8; 4]> {
        let [red, green, blue] = match self.kind {
            _ if self.is_eraser => return Some(self.kind.get_neutral_texel()),
            MapKind::Mask => [(255.0 * self.density).round() as u8; 3],
            MapKind::Height => [(255.0 * self.length).round() as u8; 3],
            MapKind::Color => self.color.0,
            MapKind::Direction => return None,
        };
        Some([red, green, blue, u8::MAX])
    }
}

/// Returns the change that lays the first map of an infinite field where it will be painted.
fn choose_map_size(world: &World, position: DVec3) -> Option<Override> {
    let scene = world.get_scene();
    let grass = scene.grass.as_ref()?;
    let has_layout = grass.mask_size.or(grass.extent).is_some()
        || grass.on.is_some()
        || grass.mask.is_some()
        || scene.terrain.as_ref().is_some_and(|terrain| terrain.heightmap.is_some())
        || world.grass_layers.iter().any(|layer| !layer.maps.is_empty());
    let points = grass.path.iter().flatten().chain([&position]);
    let max_coordinate = points.map(|point| point.xz().abs().max_element()).fold(0.0, f64::max);
    (!has_layout).then(|| Override::new("grass.mask_size", 10.0 * (0.2 * (max_coordinate + MAP_MARGIN)).ceil()))
}

/// One map of one layer of plants, ready to be painted.
struct PaintedMap {
    file_name: String,
    canvas: Canvas,
    /// The changes that make the scene use `file_name`.
    changes: Vec<Override>,
}

impl PaintedMap {
    fn new(project: &Project, layer: ObjectId, kind: MapKind) -> Result<Self> {
        let key = format!("{layer}.{}", kind.get_setting_name());
        let used_names = project.get_scene().list_text_settings();
        let old_name = used_names.iter().find(|(other, _)| *other == key).map(|(_, name)| name);
        let image = old_name.map(|name| project.get_world().assets.load_image(name.as_ref())).transpose()?;
        let image =
            image.map(|image| if kind == MapKind::Color { image.to_srgb_image().0 } else { image.pixels.to_rgba8() });
        let canvas = Canvas::new(image, kind, NEW_MAP_SIDE);

        let count_uses = |name: &String| used_names.iter().filter(|(_, other)| other == name).count();
        if let Some(name) =
            old_name.filter(|name| name.starts_with(&key) && name.ends_with(".png") && count_uses(name) == 1)
        {
            return Ok(Self { file_name: name.clone(), canvas, changes: Vec::new() });
        }
        let mut new_names =
            (1..10_000).map(|number| if number == 1 { format!("{key}.png") } else { format!("{key}.{number}.png") });
        let file_name = new_names.find(|name| count_uses(name) == 0 && !project.has_asset(name.as_ref()));
        let file_name = file_name.context("there is no unused file name")?;
        Ok(Self { changes: vec![Override::new(key, file_name.clone())], file_name, canvas })
    }

    fn build_preview(&self, project: &Project) -> Result<World> {
        let image = DecodedImage::from_srgb_image(self.canvas.image.clone());
        project.build_preview(&self.changes, self.file_name.as_ref(), image)
    }
}

/// Returns the world as a first stroke of `kind` would make it, so that its programs can be compiled in advance.
pub(crate) fn build_world_with_map(project: &Project, layer: ObjectId, kind: MapKind) -> Result<World> {
    PaintedMap::new(project, layer, kind)?.build_preview(project)
}

/// Returns the point of the grass's surface at `fractions` of the view's width and height.
pub(crate) fn find_painted_point(world: &World, view: &View, fractions: DVec2) -> Option<DVec3> {
    let camera = view.get_camera();
    let direction = camera.unproject_pixel(fractions * view.size.as_dvec2(), view.size).normalize();
    world.intersect_grass_surface(camera.eye, direction)
}

/// One drag of the brush. The window previews it, and it becomes part of the project when it ends.
pub(crate) struct BrushStroke {
    map: PaintedMap,
    last_position: Option<DVec3>,
}

impl BrushStroke {
    pub(crate) fn new(project: &Project, layer: ObjectId, kind: MapKind, position: DVec3) -> Result<Self> {
        let mut map = PaintedMap::new(project, layer, kind)?;
        if !map.changes.is_empty() {
            map.changes.extend(choose_map_size(project.get_world(), position));
        }
        Ok(Self { map, last_position: None })
    }

    /// Paints up to `end`. Returns false if that is outside the map.
    pub(crate) fn extend_stroke(
        &mut self,
        end: DVec3,
        brush: &Brush,
        view: &View,
        project: &mut Project,
    ) -> Result<bool> {
        match self.last_position {
            Some(position) if position == end => return Ok(true),
            Some(_) => {}
            None if self.map.changes.is_empty() => {}
            // The first dab needs the layout of a new map.
            None => project.set_preview(Some(self.map.build_preview(project)?)),
        }
        let camera = view.get_camera();
        let radius = brush.radius * camera.eye.distance(end) / camera.get_focal_length_px(1);
        let start = self.last_position.replace(end).filter(|start| start.distance(end) < MAX_DAB_LENGTH * radius);
        let dab =
            BrushDab { start: start.unwrap_or(end), end, radius, strength: brush.strength, texel: brush.get_texel() };
        let is_inside = self.map.canvas.apply_dab(project.get_world(), dab);
        project.set_preview(Some(self.map.build_preview(project)?));
        Ok(is_inside)
    }

    /// Makes the painted image an unsaved file, as one undo step.
    pub(crate) fn commit_stroke(self, project: &mut Project) -> Result<()> {
        project.set_preview(None);
        let mut bytes = Vec::new();
        encode_png(&self.map.canvas.image, &mut bytes)?;
        project.paint_map(&self.map.changes, self.map.file_name.as_ref(), bytes)
    }
}
