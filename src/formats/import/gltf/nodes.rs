//! Walks a glTF's scene, and finds where each mesh is drawn.

use super::accessors::Document;
use crate::diagnostic::{Diagnostic, reject};
use crate::formats::import::model::validate_mesh_size;
use crate::geometry::Camera;
use glam::{DMat4, DQuat, DVec3, Mat4, Quat, Vec3};
use gltf::json::{Index, Node};

/// A node that has a mesh.
pub(super) struct MeshNode<'a> {
    pub(super) node: &'a Node,
    /// One for each instance.
    pub(super) transforms: Vec<DMat4>,
    /// If it is skinned, these replace its transform.
    pub(super) joint_transforms: Vec<DMat4>,
}

fn get_local_transform(node: &Node) -> DMat4 {
    let rotation =
        node.rotation.map_or(DQuat::IDENTITY, |rotation| Quat::from_array(rotation.0).as_dquat().normalize());
    let [scale, translation] = [node.scale.unwrap_or([1.0; 3]), node.translation.unwrap_or_default()]
        .map(|vector| Vec3::from(vector).as_dvec3());
    node.matrix.map_or(DMat4::from_scale_rotation_translation(scale, rotation, translation), |matrix| {
        Mat4::from_cols_array(&matrix).as_dmat4()
    })
}

impl Document<'_> {
    /// Returns each node's transform to the world, or `None` if it is not in the default scene.
    pub(super) fn compute_world_transforms(&self) -> Result<Vec<Option<DMat4>>, Diagnostic> {
        let nodes = &self.root.nodes;
        let roots = match self.root.scene.or((!self.root.scenes.is_empty()).then_some(Index::new(0))) {
            Some(scene) => self.get_item(scene)?.nodes.clone(),
            None => {
                let children = std::collections::HashSet::<_>::from_iter(
                    nodes.iter().flat_map(|node| node.children.iter().flatten()),
                );
                (0..nodes.len() as u32).map(Index::new).filter(|index| !children.contains(index)).collect()
            }
        };
        let mut transforms = vec![None; nodes.len()];
        let mut pending = Vec::from_iter(roots.into_iter().map(|index| (index, DMat4::IDENTITY)));
        while let Some((index, parent)) = pending.pop() {
            let node = self.get_item(index)?;
            let transform = parent * get_local_transform(node);
            if transforms[index.value()].replace(transform).is_some() {
                reject!("node {index} is reached twice, so the nodes have a cycle or it has two parents");
            }
            pending.extend(node.children.iter().flatten().map(|&child| (child, transform)));
        }
        Ok(transforms)
    }

    pub(super) fn list_mesh_nodes(&self, world_transforms: &[Option<DMat4>]) -> Result<Vec<MeshNode<'_>>, Diagnostic> {
        let mut mesh_nodes = Vec::new();
        let mut transform_count = 0;
        for (node, transform) in self.root.nodes.iter().zip(world_transforms) {
            let Some(transform) = transform.filter(|_| node.mesh.is_some()) else { continue };
            let mut joint_transforms = Vec::new();
            if let Some(skin) = node.skin.map(|index| self.get_item(index)).transpose()? {
                let inverses = skin
                    .inverse_bind_matrices
                    .map(|index| self.read_accessor(index, skin.joints.len(), 16))
                    .transpose()?;
                joint_transforms.extend(skin.joints.iter().enumerate().map(|(index, joint)| {
                    let inverse =
                        inverses.as_ref().map_or(DMat4::IDENTITY, |inverses| inverses.get_matrix(index).as_dmat4());
                    world_transforms.get(joint.value()).copied().flatten().map_or(transform, |joint| joint * inverse)
                }));
            }
            let transforms = self.list_instances(node, transform)?;
            // A transform takes the memory of three vertices.
            transform_count += transforms.len() + joint_transforms.len();
            validate_mesh_size(3 * transform_count, transform_count)?;
            mesh_nodes.push(MeshNode { node, transforms, joint_transforms });
        }
        Ok(mesh_nodes)
    }

    fn list_instances(&self, node: &Node, transform: DMat4) -> Result<Vec<DMat4>, Diagnostic> {
        let Some(extension) =
            node.extensions.as_ref().and_then(|extensions| extensions.others.get("EXT_mesh_gpu_instancing"))
        else {
            return Ok(vec![transform]);
        };
        let indices = ["TRANSLATION", "ROTATION", "SCALE"].map(|name| {
            extension["attributes"][name].as_u64().map(|index| Index::<gltf::json::Accessor>::new(index as u32))
        });
        let count = indices
            .iter()
            .flatten()
            .next()
            .map_or(Ok(1), |&index| self.get_item(index).map(|accessor| accessor.count.0 as usize))?;
        validate_mesh_size(count.saturating_mul(3), count)?;
        let [translations, rotations, scales] =
            indices.map(|index| index.map(|index| self.read_accessor(index, count, 3)).transpose());
        let [translations, rotations, scales] = [translations?, rotations?, scales?];
        Ok(Vec::from_fn(count, |index| {
            let [translation, rotation, scale] = [&translations, &rotations, &scales]
                .map(|elements| elements.as_ref().map(|elements| elements.get_vector(index).as_dvec4()));
            let rotation = rotation.map_or(DQuat::IDENTITY, |rotation| DQuat::from_vec4(rotation).normalize());
            transform
                * DMat4::from_scale_rotation_translation(
                    scale.map_or(DVec3::ONE, |scale| scale.truncate()),
                    rotation,
                    translation.unwrap_or_default().truncate(),
                )
        }))
    }

    /// Returns the first perspective camera of the scene.
    pub(super) fn find_camera(&self, world_transforms: &[Option<DMat4>]) -> Option<Camera> {
        self.root.nodes.iter().zip(world_transforms).find_map(|(node, transform)| {
            let fov = f64::from(self.root.get(node.camera?)?.perspective.as_ref()?.yfov).to_degrees();
            let camera = Camera::from_matrix((*transform)?, fov);
            (camera.eye.abs().max_element() < 1e9 && camera.orientation.is_finite() && fov > 0.0).then_some(camera)
        })
    }
}
