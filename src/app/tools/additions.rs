//! The settings of new objects.

use super::placement::{RELATIVE_SIZE, round_point};
use crate::app::view::View;
use crate::conventions::find_shader_stem;
use crate::formats::UpAxis;
use crate::scene::{Override, ParticleShape, PlantShape, Setting};
use crate::shading::Srgb;
use crate::world::World;
use anyhow::{Context, Result};
use glam::{DVec3, Vec3Swizzles};
use std::path::{Path, PathBuf};

const FUR_HAIR_COUNT: f64 = 50_000.0;
/// As a fraction of the square root of the mesh's area.
const FUR_LENGTH: f64 = 0.035;

#[derive(Clone)]
pub(crate) enum NewObject {
    /// An optional section, such as `wind`.
    Section(&'static str),
    Flowers,
    /// On the mesh with this index.
    Fur(usize),
    /// An item of the list `trees`, `rocks` or `particles`.
    Scenery(&'static str),
    Sphere,
    /// A model or a shader.
    File(PathBuf),
}

/// Returns `path` relative to the scene's directory if it is within that, and otherwise absolute.
fn format_relative_path(path: &Path, world: &World) -> Result<String> {
    let path = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
    let directory = Path::new(".").join(world.assets.path.clone().unwrap_or_default()).canonicalize()?;
    Ok(path.strip_prefix(directory).unwrap_or(&path).to_str().context("the path is not valid Unicode")?.into())
}

/// Returns the changes that add an object in front of the camera, and its dotted path.
pub(crate) fn list_additions(object: NewObject, world: &World, view: &View) -> Result<(Vec<Override>, String)> {
    let scene = world.get_scene();
    let camera = view.get_camera();
    let distance = view.get_working_distance();
    let mut position = camera.eye + distance * camera.get_forward();
    if scene.is_landscape() {
        position.y =
            position.y.max(world.terrain.sample_height(position.xz()) + world.get_max_plant_height().unwrap_or(0.0));
    }
    let format_item_path = |list: &str| format!("{list}.{}", scene.count_list_items(list));
    let round_number = |number: f64| round_point(DVec3::splat(number), 100.0 * number).x.to_toml();
    let (path, values) = match object {
        NewObject::Section(name) => {
            let mut with_section = scene.clone();
            with_section.get_or_insert_section(name)?;
            return Ok((scene.list_changes_to(&with_section), name.into()));
        }
        NewObject::Scenery("particles") => {
            (format_item_path("particles"), vec![("shape", ParticleShape::Leaf.to_toml())])
        }
        NewObject::Scenery(list) => {
            let distance = if list == "trees" { 8.0 } else { 2.0 } * distance;
            (
                format_item_path(list),
                vec![(
                    "position",
                    round_point((camera.eye + distance * camera.get_forward()).with_y(0.0), distance).to_toml(),
                )],
            )
        }
        NewObject::Flowers => (
            format_item_path("grass.kinds"),
            vec![
                ("shape", PlantShape::Flower.to_toml()),
                ("width", 0.005.to_toml()),
                ("height", [0.55, 0.8].to_toml()),
                ("head_color", Srgb::from_hex(0xf2c84b).to_toml()),
            ],
        ),
        NewObject::Fur(index) => {
            let host = &world.solids[index];
            let area = host.mesh.compute_area() * host.compute_world_from_mesh(0.0).x_axis.length_squared();
            let length = (FUR_LENGTH * area.sqrt()).clamp(0.002, 5.0);
            let round_length = |number: f64| round_point(DVec3::splat(number), 1000.0 * number).x;
            let values = vec![
                ("on", scene.meshes[index].file.to_toml()),
                ("surface_color", true.to_toml()),
                ("density", round_number((FUR_HAIR_COUNT / area).min(1e6))),
                ("height", [0.6 * length, length].map(round_length).to_toml()),
                ("width", round_number(0.07 * length)),
                ("clump", round_number(length)),
                ("segments", 3u32.to_toml()),
                ("touch", false.to_toml()),
            ];
            ("grass".into(), values)
        }
        NewObject::Sphere => (
            format_item_path("spheres"),
            vec![
                ("center", round_point(position, distance).to_toml()),
                ("radius", round_number(RELATIVE_SIZE * distance)),
            ],
        ),
        NewObject::File(file) => {
            let name = format_relative_path(&file, world)?;
            let (list, mut values, size, center) = match find_shader_stem(&name) {
                Some(stem) => ("primitives", vec![("shaders", format!("./{stem}").to_toml())], 2.0, DVec3::ZERO),
                None => {
                    let model = world.assets.load_model(name.as_ref())?;
                    let points =
                        model.strands.points.iter().map(|point| model.strands.origin + point.position.as_dvec3());
                    let bounds = model.mesh.compute_bounds().union(crate::geometry::Bounds::from_points(points));
                    let values = vec![
                        ("file", name.to_toml()),
                        ("up", Some(model.up_axis).filter(|&axis| axis != UpAxis::Y).to_toml()),
                    ];
                    let center = model.up_axis.get_rotation() * bounds.get_center();
                    (
                        if model.mesh.triangles.is_empty() { "curves" } else { "meshes" },
                        values,
                        bounds.get_diagonal(),
                        center,
                    )
                }
            };
            let scale = round_point(
                DVec3::splat(5.0 * RELATIVE_SIZE * distance / size.max(1e-9)),
                100.0 * distance / size.max(1e-9),
            )
            .x;
            values.extend([
                ("scale", scale.to_toml()),
                ("position", round_point(position - scale * center, distance).to_toml()),
            ]);
            (format_item_path(list), values)
        }
    };
    Ok((values.into_iter().map(|(name, value)| Override { key: format!("{path}.{name}"), value }).collect(), path))
}
