//! A scene's meshes, spheres and rocks.

use super::sphere::SphereMotion;
use super::terrain::Terrain;
use crate::diagnostic::Diagnostic;
use crate::formats::AssetDirectory;
use crate::geometry::{Bounds, Mesh};
use crate::scene::{MaterialOverrides, MeshSettings, ObjectId, Scene, SphereSettings};
use crate::shading::{Material, MaterialKind, Submesh};
use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;
use std::path::Path;
use std::sync::{Arc, LazyLock};

static UNIT_SPHERE: LazyLock<Arc<Mesh>> = LazyLock::new(|| Arc::new(Mesh::from_unit_sphere(Mesh::MAX_SPHERE_ROWS)));

static BUST: LazyLock<Arc<Mesh>> = LazyLock::new(|| super::bust::generate_bust().into());

/// A mesh or a sphere: an object whose triangles are known on the CPU.
pub(crate) struct Solid {
    pub(crate) id: ObjectId,
    pub(crate) mesh: Arc<Mesh>,
    pub(crate) submeshes: Vec<Submesh>,
    /// Those that it would have if it were drawn. Grass can take their colours.
    pub(crate) surface_submeshes: Vec<Submesh>,
    world_from_mesh: DAffine3,
    /// Contains the solid at all times.
    pub(crate) bounds: Bounds,
    /// Set for a sphere, which the path tracer intersects analytically.
    pub(crate) sphere: Option<SphereMotion>,
}

pub(super) fn is_same_file(a: Option<&str>, b: Option<&str>) -> bool {
    let [a, b] = [a, b].map(|name| name.map(|name| Path::new(name.trim_start_matches("./"))));
    a.is_some() && a == b
}

/// Returns the scene's `[[meshes]]`, followed by the file in `grass.on` if it is not among them.
pub(super) fn list_meshes(scene: &Scene) -> Vec<MeshSettings> {
    let mut meshes = scene.meshes.clone();
    if let Some(host) = scene.grass.as_ref().and_then(|grass| grass.on.as_deref())
        && !meshes.iter().any(|mesh| is_same_file(mesh.file.as_deref(), Some(host)))
    {
        meshes.push(MeshSettings { file: Some(host.into()), ..Default::default() });
    }
    meshes
}

/// Returns one solid for each of [`list_meshes`], followed by one for each sphere and each group of rocks.
pub(super) fn build_solids(
    scene: &Scene,
    terrain: &Terrain,
    assets: &AssetDirectory,
) -> Result<Vec<Solid>, Diagnostic> {
    let mut solids = Vec::new();
    for (index, settings) in list_meshes(scene).iter().enumerate() {
        let is_listed = index < scene.meshes.len();
        let solid = Solid::from_mesh(settings, index, assets);
        solids.push(solid.map_err(|error| if is_listed { error } else { error.with_key("grass.on") })?);
    }
    for (index, settings) in scene.spheres.iter().enumerate() {
        solids.push(Solid::from_sphere(settings, index, terrain, assets)?);
    }
    for (index, settings) in scene.rocks.iter().enumerate() {
        let mesh = Arc::new(super::rocks::generate_rocks(settings, terrain));
        // A mesh's colour cannot exceed 1 in every format, so its vertices compensate for the texture's scale.
        let material = Material { color: Vec3::ONE, is_single_sided: true, ..super::textures::create_soil_material() };
        solids.push(Solid {
            id: ObjectId::Rocks(index),
            submeshes: Vec::from_iter(
                settings.visible.then(|| Submesh { triangles: 0..mesh.triangles.len(), material }),
            ),
            surface_submeshes: Vec::new(),
            world_from_mesh: DAffine3::from_translation(mesh.origin),
            bounds: mesh.compute_bounds(),
            mesh,
            sphere: None,
        });
    }
    Ok(solids)
}

impl Solid {
    fn from_mesh(settings: &MeshSettings, index: usize, assets: &AssetDirectory) -> Result<Self, Diagnostic> {
        let (mesh, submeshes) = if let Some(file) = &settings.file {
            let model = assets.load_model(file.as_ref())?;
            if model.submeshes.is_empty() {
                let message = "it has curves but no faces; list it under `[[curves]]`";
                return Err(Diagnostic::new(assets.format_path(file.as_ref()), message));
            }
            (model.mesh.clone(), model.submeshes.clone())
        } else {
            let material = Material { color: Vec3::splat(0.6), ..Material::from_kind(MaterialKind::Lambert) };
            (BUST.clone(), vec![Submesh { triangles: 0..BUST.triangles.len(), material }])
        };
        let world_from_mesh = settings.transform.compute_world_from_object() * DAffine3::from_translation(mesh.origin);
        let submeshes = apply_material_overrides(submeshes, &settings.material_overrides, assets)?;
        let positions = mesh.vertices.iter().map(|vertex| vertex.position.as_dvec3());
        Ok(Self {
            id: ObjectId::Mesh(index),
            mesh: mesh.clone(),
            // Grass can still grow on a mesh that is hidden, or that plain shaders draw.
            submeshes: if settings.shaders.is_some() || !settings.visible { Vec::new() } else { submeshes.clone() },
            surface_submeshes: submeshes,
            world_from_mesh,
            bounds: Bounds::from_points(positions.map(|position| world_from_mesh.transform_point3(position))),
            sphere: None,
        })
    }

    fn from_sphere(
        settings: &SphereSettings,
        index: usize,
        terrain: &Terrain,
        assets: &AssetDirectory,
    ) -> Result<Self, Diagnostic> {
        let motion = SphereMotion::new(settings, terrain);
        let material = Material { color: Vec3::splat(0.6), ..Material::from_kind(MaterialKind::Lambert) };
        let submeshes =
            Vec::from_iter(settings.visible.then(|| Submesh { triangles: 0..UNIT_SPHERE.triangles.len(), material }));
        Ok(Self {
            id: ObjectId::Sphere(index),
            mesh: UNIT_SPHERE.clone(),
            submeshes: apply_material_overrides(submeshes, &settings.material_overrides, assets)?,
            surface_submeshes: Vec::new(),
            world_from_mesh: motion.compute_world_from_sphere(0.0),
            bounds: motion.compute_swept_bounds(),
            sphere: Some(motion),
        })
    }

    pub(crate) fn compute_center(&self, seconds: f64) -> DVec3 {
        if self.sphere.is_some() { self.compute_world_from_mesh(seconds).translation } else { self.bounds.get_center() }
    }

    /// Returns the distance along a ray to the nearest triangle that is drawn. `direction` has unit length.
    pub(crate) fn intersect_ray(&self, origin: DVec3, direction: DVec3, seconds: f64) -> Option<f64> {
        self.submeshes
            .iter()
            .filter_map(|submesh| self.intersect_triangles(submesh.triangles.clone(), origin, direction, seconds))
            .min_by(f64::total_cmp)
    }

    pub(super) fn intersect_triangles(
        &self,
        triangles: std::ops::Range<usize>,
        origin: DVec3,
        direction: DVec3,
        seconds: f64,
    ) -> Option<f64> {
        let mesh = &*self.mesh;
        let mesh_from_world = self.compute_world_from_mesh(seconds).inverse();
        let [origin, direction] =
            [mesh_from_world.transform_point3(origin), mesh_from_world.transform_vector3(direction)];
        let intersect_triangle = |triangle| {
            let [a, b, c] = mesh.get_triangle_vertices(triangle).map(|vertex| vertex.position.as_dvec3() - origin);
            let sides = DVec3::from([a.cross(b), b.cross(c), c.cross(a)].map(|normal| normal.dot(direction)));
            let distance = a.cross(b).dot(c) / sides.element_sum();
            (sides.min_element() * sides.max_element() >= 0.0 && distance > 0.0).then_some(distance)
        };
        triangles.into_par_iter().with_min_len(8192).filter_map(intersect_triangle).min_by(f64::total_cmp)
    }

    /// Returns the transform of the mesh's vertices at a time. Its scale is uniform.
    pub(crate) fn compute_world_from_mesh(&self, seconds: f64) -> DAffine3 {
        self.sphere.as_ref().map_or(self.world_from_mesh, |sphere| sphere.compute_world_from_sphere(seconds))
    }
}

fn apply_material_overrides(
    mut submeshes: Vec<Submesh>,
    overrides: &MaterialOverrides,
    assets: &AssetDirectory,
) -> Result<Vec<Submesh>, Diagnostic> {
    let texture = overrides.texture.as_ref().map(|file| assets.load_texture(Some(file.as_ref()), None)).transpose()?;
    let is_specular = matches!(overrides.material, Some(MaterialKind::Mirror | MaterialKind::Glass));
    for Submesh { material, .. } in &mut submeshes {
        if let Some(kind) = overrides.material {
            let defaults = Material::from_kind(kind);
            material.kind = kind;
            material.is_single_sided &= kind != MaterialKind::Glass;
            material.roughness = defaults.roughness;
            material.transmission = defaults.transmission;
        }
        if texture.is_some() || is_specular || overrides.color.is_some() {
            material.color = overrides.color.map_or(Vec3::ONE, |color| color.to_linear());
            material.texture = texture.clone();
        }
        if let Some(strength) = overrides.emission {
            material.emission = strength as f32 * material.color;
            material.emission_texture = material.texture.clone();
        }
        material.roughness = overrides.roughness.map_or(material.roughness, |roughness| roughness as f32);
        material.ior = overrides.ior.map_or(material.ior, |ior| ior as f32);
    }
    Ok(submeshes)
}
