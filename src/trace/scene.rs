//! Ray queries against a scene's acceleration structures, and the surface attributes at a hit.

use super::bvh::{Ray, Sphere, SphereBvh, TriangleBvh, TriangleHit};
use super::descriptor::{Atmosphere, TraceObject, TraceSceneDescriptor};
use super::lights::LightSampler;
use crate::geometry::{Mesh, hash_u64};
use crate::shading::{Material, MaterialKind};
use glam::{DVec3, Vec2, Vec3, Vec3A};
use std::iter::zip;

/// A spawned ray starts off the surface by this fraction of its coordinates, which exceeds their rounding error.
const RELATIVE_RAY_OFFSET: f32 = 12.0 * f32::EPSILON;

/// Lines within this fraction of each other's distance are coplanar, and the last is visible.
const COPLANAR_TOLERANCE: f32 = 1e-5;

/// A scene with its BVHs built.
pub struct TraceScene {
    pub(super) origin: DVec3,
    pub(super) atmosphere: Atmosphere,
    pub(super) lights: LightSampler,
    meshes: Vec<TraceObject>,
    /// The index in `triangle_bvh` of each mesh's first triangle.
    first_triangles: Vec<usize>,
    triangle_bvh: TriangleBvh,
    spheres: Vec<TraceObject>,
    sphere_bvh: Option<SphereBvh>,
    /// Whether any material is cut out or partly transparent.
    has_transparency: bool,
}

/// The surface at a ray's closest intersection.
pub(crate) struct SurfaceHit<'a> {
    pub(crate) distance: f32,
    pub(crate) position: Vec3A,
    /// Both normals point outward, whichever side was hit.
    pub(crate) geometric_normal: Vec3A,
    pub(crate) shading_normal: Vec3A,
    pub(crate) uv: Vec2,
    pub(crate) barycentric: Vec3,
    pub(crate) albedo: Vec3A,
    pub(crate) material: &'a Material,
    ray_offset: f32,
    /// From `position` to the smooth surface that the vertex normals imply.
    smooth_offset: Vec3A,
}

impl SurfaceHit<'_> {
    /// Starts on the smooth surface, so that a facet does not shadow its neighbours at the terminator (Hanika 2021).
    pub(crate) fn spawn_shadow_ray(&self, direction: Vec3A) -> Ray {
        if self.smooth_offset == Vec3A::ZERO || self.shading_normal.dot(direction) <= 0.0 {
            return self.spawn_ray(direction);
        }
        Ray::new(self.spawn_ray(self.shading_normal).origin + self.smooth_offset, direction)
    }

    /// Returns a ray that leaves the surface without intersecting it again.
    pub(crate) fn spawn_ray(&self, direction: Vec3A) -> Ray {
        let offset = self.ray_offset.copysign(self.geometric_normal.dot(direction));
        Ray::new(self.position + self.geometric_normal * offset, direction)
    }
}

impl TraceScene {
    /// Builds the BVHs, in parallel.
    pub fn new(TraceSceneDescriptor { origin, atmosphere, objects }: TraceSceneDescriptor) -> Self {
        let lights = LightSampler::new(&objects);
        let has_transparency =
            objects.iter().flat_map(|object| &object.submeshes).any(|submesh| !submesh.material.is_opaque());
        let (spheres, meshes): (Vec<_>, Vec<_>) = objects.into_iter().partition(|object| object.is_sphere);
        let mut first_triangles = Vec::new();
        let mut triangle_count = 0;
        for object in &meshes {
            first_triangles.push(triangle_count);
            triangle_count += object.mesh.triangles.len();
        }
        let triangle_bvh = TriangleBvh::new(triangle_count, |triangle| {
            let (mesh_index, triangle) = locate_triangle(&first_triangles, triangle);
            meshes[mesh_index].get_triangle_positions(triangle)
        });
        let sphere_bvh =
            (!spheres.is_empty()).then(|| SphereBvh::new(spheres.iter().map(TraceObject::get_sphere).collect()));
        Self {
            origin,
            atmosphere,
            lights,
            meshes,
            first_triangles,
            triangle_bvh,
            spheres,
            sphere_bvh,
            has_transparency,
        }
    }

    pub(crate) fn count_triangles(&self) -> usize {
        self.meshes.iter().map(|object| object.mesh.triangles.len()).sum()
    }

    /// Returns whether each ray hits any surface.
    pub(super) fn find_occlusions(&self, rays: &[Ray]) -> Vec<bool> {
        if self.has_transparency {
            return self.find_closest_hits(rays).map(|hit| hit.is_some()).collect();
        }
        let mut occlusions = self.triangle_bvh.find_occlusions(rays);
        if let Some(sphere_bvh) = &self.sphere_bvh {
            for (is_occluded, ray) in occlusions.iter_mut().zip(rays) {
                *is_occluded = *is_occluded || sphere_bvh.find_closest_hit(ray).is_some();
            }
        }
        occlusions
    }

    pub(super) fn find_closest_hits(&self, rays: &[Ray]) -> impl Iterator<Item = Option<SurfaceHit<'_>>> {
        zip(rays, self.triangle_bvh.find_closest_hits(rays)).map(|(ray, hit)| self.resolve_hit(ray, hit, false))
    }

    /// Like `find_closest_hits`, for camera rays in packet order. They pass through the backs of single-sided surfaces.
    pub(super) fn find_coherent_hits(&self, rays: &[Ray]) -> impl Iterator<Item = Option<SurfaceHit<'_>>> {
        zip(rays, self.triangle_bvh.find_coherent_hits(rays)).map(|(ray, hit)| self.resolve_hit(ray, hit, true))
    }

    /// Returns the visible surface, given the ray's closest triangle. It passes through cut-outs, and through a partly
    /// transparent surface at random.
    fn resolve_hit(&self, ray: &Ray, triangle_hit: Option<TriangleHit>, is_camera_ray: bool) -> Option<SurfaceHit<'_>> {
        let mut hit = self.find_closest_surface(ray, triangle_hit)?;
        while is_camera_ray && hit.material.is_single_sided && hit.geometric_normal.dot(ray.direction) > 0.0
            || self.has_transparency
                && hash_to_unit(hit.position, ray.direction) >= hit.material.evaluate_coverage(hit.uv)
        {
            let distance = hit.distance;
            let next_ray = Ray { t_max: ray.t_max - distance, ..hit.spawn_ray(ray.direction) };
            hit = self.find_closest_surface(&next_ray, self.triangle_bvh.find_closest_hit(&next_ray))?;
            hit.distance += distance;
        }
        let texel =
            hit.material.texture.as_ref().map_or(Vec3::ONE, |texture| texture.sample_bilinear(hit.uv).truncate());
        hit.albedo = (hit.albedo * Vec3A::from(hit.material.color * texel)).saturate();
        Some(hit)
    }

    fn find_closest_surface(&self, ray: &Ray, triangle_hit: Option<TriangleHit>) -> Option<SurfaceHit<'_>> {
        let clipped_ray = Ray { t_max: triangle_hit.map_or(ray.t_max, |hit| hit.distance), ..*ray };
        if let Some((sphere_index, distance)) =
            self.sphere_bvh.as_ref().and_then(|bvh| bvh.find_closest_hit(&clipped_ray))
        {
            return Some(interpolate_sphere(&self.spheres[sphere_index], ray, distance));
        }
        let hit = self.interpolate_hit(triangle_hit?);
        if hit.material.kind != MaterialKind::Unlit {
            return Some(hit);
        }
        // As in the rasteriser and in SVG, a later line covers an earlier one at the same depth.
        let last_hit =
            self.triangle_bvh.find_last_hit(&Ray { t_max: hit.distance * (1.0 + COPLANAR_TOLERANCE), ..*ray });
        Some(last_hit.map_or(hit, |hit| self.interpolate_hit(hit)))
    }

    fn interpolate_hit(&self, TriangleHit { distance, triangle, barycentric }: TriangleHit) -> SurfaceHit<'_> {
        let (mesh_index, triangle) = locate_triangle(&self.first_triangles, triangle as usize);
        interpolate_triangle(&self.meshes[mesh_index], triangle, barycentric, distance)
    }
}

/// Returns a number in `0..1` that depends only on the arguments, so that the image does not depend on threads.
fn hash_to_unit(position: Vec3A, direction: Vec3A) -> f32 {
    let bits = [position, direction].into_iter().flat_map(|vector| vector.to_array()).map(f32::to_bits);
    (bits.fold(0, |hash, bits| hash_u64(hash ^ u64::from(bits))) >> 40) as f32 / (1 << 24) as f32
}

/// Converts a scene-wide triangle index to a mesh index and an index within that mesh.
#[inline]
fn locate_triangle(first_triangles: &[usize], triangle: usize) -> (usize, usize) {
    let mesh_index = first_triangles.partition_point(|&first| first <= triangle) - 1;
    (mesh_index, triangle - first_triangles[mesh_index])
}

/// The position is interpolated from the barycentric coordinates, which is far more accurate than origin + t direction.
fn interpolate_triangle(object: &TraceObject, triangle: usize, [v, w]: [f32; 2], distance: f32) -> SurfaceHit<'_> {
    let [a, b, c] = object.get_triangle_positions(triangle);
    let [p, q, r] = object.mesh.get_triangle_vertices(triangle);
    let u = 1.0 - v - w;
    let geometric_normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or(DVec3::Y).as_vec3a();
    let normal = object.transform.transform_vector3a((u * p.normal + v * q.normal + w * r.normal).into());
    let submesh_index = object.submeshes.partition_point(|submesh| submesh.triangles.end <= triangle);
    let position = a + v * (b - a) + w * (c - a);
    let material = &object.submeshes[submesh_index].material;
    let mut smooth_offset = Vec3A::ZERO;
    // A leaf's normals only suggest a curvature, and it is lit from both sides.
    if material.kind != MaterialKind::Leaf {
        for (weight, vertex, normal) in [(u, a, p.normal), (v, b, q.normal), (w, c, r.normal)] {
            let normal = object.transform.transform_vector3a(normal.into()).normalize_or_zero();
            smooth_offset += weight * (vertex - position).dot(normal).max(0.0) * normal;
        }
    }
    SurfaceHit {
        distance,
        position,
        smooth_offset,
        geometric_normal,
        shading_normal: normal.normalize_or(geometric_normal),
        uv: u * p.uv + v * q.uv + w * r.uv,
        barycentric: Vec3::new(u, v, w),
        albedo: (u * p.albedo + v * q.albedo + w * r.albedo).into(),
        material,
        ray_offset: RELATIVE_RAY_OFFSET * a.abs().max(b.abs()).max(c.abs()).max_element(),
    }
}

fn interpolate_sphere<'a>(object: &'a TraceObject, ray: &Ray, distance: f32) -> SurfaceHit<'a> {
    let Sphere { center, radius } = object.get_sphere();
    let normal = (ray.origin - center + distance * ray.direction).normalize_or(Vec3A::Y);
    SurfaceHit {
        distance,
        position: center + radius * normal,
        geometric_normal: normal,
        shading_normal: normal,
        uv: Mesh::compute_sphere_uv((object.transform.matrix3.transpose() * normal / radius).into()),
        barycentric: Vec3::splat(1.0 / 3.0),
        albedo: Vec3A::ONE,
        smooth_offset: Vec3A::ZERO,
        material: &object.submeshes[0].material,
        ray_offset: RELATIVE_RAY_OFFSET * (center.abs().max_element() + radius),
    }
}
