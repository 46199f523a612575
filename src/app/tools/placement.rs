//! Finds and changes the positions of objects.

use crate::scene::{ObjectId, Override, Scene, Setting};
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

/// Returns the centre of the object `id`, if it can be moved.
pub(crate) fn find_object_center(world: &World, id: ObjectId, seconds: f64) -> Option<DVec3> {
    if let Some(object) = world.plain_objects.iter().find(|object| object.id == id) {
        return Some(object.compute_input_bounds().get_center());
    }
    match id {
        ObjectId::Tree(index) => {
            let tree = world.get_scene().trees.get(index).filter(|tree| tree.scatter.is_none())?;
            Some(tree.position + (world.terrain.sample_height(tree.position.xz()) + 0.15 * tree.height) * DVec3::Y)
        }
        ObjectId::Curve(index) => {
            let curve = world.curves.get(index).filter(|curve| !curve.is_scattered())?;
            Some(curve.rest_bounds.get_center())
        }
        _ => world.solids.iter().find(|solid| solid.id == id).map(|solid| solid.compute_center(seconds)),
    }
}
