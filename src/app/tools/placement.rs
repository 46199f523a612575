//! Finds and changes the positions of objects.

use crate::scene::{Override, Scene, Setting};
use crate::world::World;
use glam::{DVec3, Vec3Swizzles};

/// A new sphere's radius, and a duplicate's offset, as a fraction of their distance.
pub(crate) const RELATIVE_SIZE: f64 = 0.08;

/// Keeps about four significant digits of `distance`.
pub(crate) fn round_point(point: DVec3, distance: f64) -> DVec3 {
    let scale = 10f64.powi(4 - distance.max(1e-9).log10().floor() as i32);
    (point * scale).round() / scale + 0.0
}

/// Returns the change that moves the object at `path` of `scene` by `offset`, or `None` if it has no position.
pub(crate) fn create_translation(scene: &Scene, path: &str, offset: DVec3, distance: f64) -> Option<Override> {
    let section = scene.get_section(path)?;
    let move_point = |point: DVec3| round_point(point + offset, distance);
    let range = f64::MIN..=f64::MAX;
    if let Some(points) = section.get_value("path").and_then(|value| Vec::<DVec3>::from_toml(&value, &range)) {
        return Some(Override::new(format!("{path}.path"), Vec::from_iter(points.into_iter().map(move_point))));
    }
    ["position", "center"].into_iter().find_map(|name| {
        Some(Override::new(format!("{path}.{name}"), move_point(DVec3::from_toml(&section.get_value(name)?, &range)?)))
    })
}

/// Returns the centre of the movable object at `path`.
pub(crate) fn find_object_center(world: &World, path: &str, seconds: f64) -> Option<DVec3> {
    if let Some(object) = world.plain_objects.iter().find(|object| object.name == path) {
        return Some(object.compute_input_bounds().get_center());
    }
    if let Some(solid) = world.solids.iter().find(|solid| solid.name == path) {
        return Some(solid.compute_center(seconds));
    }
    if let Some(index) = path.strip_prefix("trees.") {
        let tree = world.get_scene().trees.get(index.parse::<usize>().ok()?).filter(|tree| tree.scatter.is_none())?;
        return Some(tree.position + (world.terrain.sample_height(tree.position.xz()) + 0.15 * tree.height) * DVec3::Y);
    }
    let curve = world.curves.get(path.strip_prefix("curves.")?.parse::<usize>().ok()?)?;
    (!curve.is_scattered()).then(|| curve.rest_bounds.get_center())
}
