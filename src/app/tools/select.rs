//! The selected object, and the changes that duplicate, hide and delete it.

use super::placement::{RELATIVE_SIZE, create_translation, find_object_center};
use crate::app::view::View;
use crate::render::Renderer;
use crate::scene::{ObjectId, Override, Scene};
use crate::world::World;
use anyhow::{Context, Result};
use glam::DVec3;

#[derive(Default)]
pub(crate) struct Selection {
    /// The dotted path of the selected object or section.
    pub(crate) path: Option<String>,
    /// Whether it is from a click in the view, so that it has a gizmo even if the panel is closed.
    pub(crate) is_picked: bool,
}

impl Selection {
    /// Selects the object that an exercise is about, or else the most prominent one.
    pub(crate) fn from_default(renderer: &Renderer, world: &World) -> Self {
        let exercise_path = renderer.find_exercise_object(world).map(|object| object.descriptor.id.get_section_path());
        let paths = ["grass", "primitives.0", "curves.0", "meshes.0", "spheres.0"];
        let prominent_path = paths.into_iter().find(|path| world.get_scene().get_section(path).is_some());
        Self { path: exercise_path.or(prominent_path.map(String::from)), is_picked: false }
    }

    /// Returns to the default if the selected list item no longer exists.
    pub(crate) fn follow_scene(&mut self, renderer: &Renderer, world: &World) {
        if self.path.as_ref().is_some_and(|path| path.contains('.') && world.get_scene().get_section(path).is_none()) {
            *self = Self::from_default(renderer, world);
        }
    }

    /// Fails unless the selection is a section that `scene` has.
    pub(crate) fn get_existing_path(&self, scene: &Scene) -> Result<String> {
        let path = self.path.clone().filter(|path| scene.get_section(path).is_some());
        path.context("nothing is selected; click an object first")
    }

    /// Returns `None` unless the selection is an object.
    pub(crate) fn get_object_id(&self) -> Option<ObjectId> {
        ObjectId::from_path(self.path.as_ref()?)
    }

    /// Returns the selected kind of plant, or else the grass.
    pub(crate) fn get_painted_layer(&self) -> ObjectId {
        self.get_object_id().filter(|id| id.is_grass()).unwrap_or(ObjectId::Grass)
    }
}

/// Returns the changes that copy the object at `path` to the right of it, and the dotted path of the copy.
pub(crate) fn list_duplication(path: &str, world: &World, view: &View) -> Result<(Vec<Override>, String)> {
    let scene = world.get_scene();
    let (list, _) = path.rsplit_once('.').with_context(|| format!("a scene has only one `{path}`"))?;
    let copy_path = format!("{list}.{}", scene.count_list_items(list));
    let mut changes = scene.list_changes_to_copy(&copy_path, scene, path);
    let camera = view.get_camera();
    let center = ObjectId::from_path(path).and_then(|id| find_object_center(world, id, view.playback.time.seconds));
    let distance = center.map_or(0.0, |center| center.distance(camera.eye));
    let offset = 2.0 * RELATIVE_SIZE * distance * (camera.orientation * DVec3::X);
    if let Some(change) = create_translation(scene, path, offset, distance) {
        changes.push(Override { key: change.key.replacen(path, &copy_path, 1), ..change });
    }
    Ok((changes, copy_path))
}

/// The grass takes its kinds with it.
pub(crate) fn list_deletion(path: &str, scene: &Scene) -> Vec<Override> {
    let kind_count = if path == "grass" { scene.kinds.len() } else { 0 };
    let kind_paths = (0..kind_count).rev().map(|index| format!("grass.kinds.{index}"));
    kind_paths.chain([path.into()]).map(Override::from_reset).collect()
}

pub(crate) fn create_visibility_toggle(path: &str, scene: &Scene) -> Override {
    Override::new(format!("{path}.visible"), scene.is_visible(path).then_some(false))
}
