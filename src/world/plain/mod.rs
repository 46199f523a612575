//! The objects that plain shaders draw: each `[[primitives]]`, and each mesh that has `shaders`.

mod samples;
mod topology;
mod vertices;

pub(crate) use samples::create_test_image;
pub(crate) use vertices::VertexTable;
pub(super) use vertices::VertexTableKey;

use crate::diagnostic::Diagnostic;
use crate::geometry::Bounds;
use crate::scene::{DrawMode, MAX_PRIMITIVE_COUNT, MaterialOverrides, ObjectId, PrimitiveSettings, Scene};
use glam::{DAffine3, DVec3};
use std::cell::Cell;
use std::rc::Rc;

/// One draw with plain shaders.
pub(crate) struct PlainObject {
    pub(crate) id: ObjectId,
    pub(crate) settings: PrimitiveSettings,
    /// Empty if the object gets a sample input.
    pub(crate) vertices: Rc<VertexTable>,
    /// The bounds of what its shaders emit. Only capture can tell them, and sets them.
    pub(crate) emitted_bounds: Cell<Option<Bounds>>,
}

impl PlainObject {
    pub(super) fn new(
        id: ObjectId,
        settings: &PrimitiveSettings,
        vertices: Rc<VertexTable>,
    ) -> Result<Self, Diagnostic> {
        let vertex_count = if vertices.vertex_count == 0 {
            VertexTable::from_sample(settings.mode.unwrap_or(DrawMode::Triangles), &[]).vertex_count
        } else {
            vertices.vertex_count
        };
        let total_count = vertex_count as u64 * u64::from(settings.instances);
        if total_count > MAX_PRIMITIVE_COUNT.into() {
            let message = format!(
                "`{id}` has {total_count} vertices over its `instances`, and the limit is {MAX_PRIMITIVE_COUNT}"
            );
            return Err(Diagnostic::from_message(message).with_key(&id.to_string()));
        }
        Ok(Self { id, settings: settings.clone(), vertices, emitted_bounds: Cell::default() })
    }

    pub(crate) fn compute_world_from_object(&self) -> DAffine3 {
        self.settings.transform.compute_world_from_object() * DAffine3::from_translation(self.vertices.origin)
    }

    /// Returns the bounds of its positions, or those of the samples if it has none.
    pub(crate) fn compute_input_bounds(&self) -> Bounds {
        let bounds = Some(self.vertices.bounds).filter(|bounds| !bounds.is_empty() && bounds.get_diagonal() > 0.0);
        let corners = bounds
            .unwrap_or(Bounds::from_points([DVec3::ZERO]).add_margin(samples::SAMPLE_RADIUS.into()))
            .get_corners();
        Bounds::from_points(corners.map(|corner| self.compute_world_from_object().transform_point3(corner)))
    }

    pub(crate) fn get_bounds(&self) -> Bounds {
        self.emitted_bounds.get().unwrap_or_else(|| self.compute_input_bounds())
    }
}

fn describe_object(
    id: ObjectId,
    settings: PrimitiveSettings,
    overrides: &MaterialOverrides,
) -> (ObjectId, PrimitiveSettings, VertexTableKey) {
    let PrimitiveSettings { attributes, indices, file, count, .. } = settings.clone();
    (
        id,
        settings,
        VertexTableKey { attributes, indices, file, count, color: overrides.color, texture: overrides.texture.clone() },
    )
}

/// Returns the identifier, the settings and the source of vertices of each plain object.
pub(super) fn list_plain_settings(scene: &Scene) -> Vec<(ObjectId, PrimitiveSettings, VertexTableKey)> {
    let meshes = scene.meshes.iter().enumerate().filter(|(_, mesh)| mesh.shaders.is_some()).map(|(index, mesh)| {
        let defaults = PrimitiveSettings::default();
        let settings = PrimitiveSettings {
            shaders: mesh.shaders.clone(),
            file: mesh.file.clone(),
            color: mesh.material_overrides.color.unwrap_or(defaults.color),
            transform: mesh.transform.clone(),
            ..defaults
        };
        describe_object(ObjectId::Mesh(index), settings, &mesh.material_overrides)
    });
    let primitives = scene.primitives.iter().enumerate().map(|(index, settings)| {
        describe_object(ObjectId::Primitive(index), settings.clone(), &MaterialOverrides::default())
    });
    meshes.chain(primitives).collect()
}
