//! Samples points on emissive surfaces, in proportion to their power.

use super::bvh::Sphere;
use super::descriptor::TraceObject;
use super::sampler::sample_uniform_sphere;
use crate::geometry::Mesh;
use crate::shading::Material;
use glam::{Vec2, Vec3, Vec3A};
use std::f64::consts::PI;
use std::sync::Arc;

enum LightShape {
    /// The positions and UVs of its vertices.
    Triangle([Vec3A; 3], [Vec2; 3]),
    /// With the rotation from the tracer's coordinates to its own.
    Sphere(Sphere, glam::Mat3A),
}

struct AreaLight {
    shape: LightShape,
    material: Arc<Material>,
    /// The total power of this light and all before it.
    cumulative_power: f64,
}

#[derive(Default)]
pub(crate) struct LightSampler {
    lights: Vec<AreaLight>,
    total_power: f64,
}

pub(crate) struct LightSample {
    pub(crate) position: Vec3A,
    pub(crate) geometric_normal: Vec3A,
    /// The material's, which determines the PDF.
    pub(crate) emission: Vec3,
    /// With the material's texture and coverage.
    pub(crate) radiance: Vec3,
}

impl LightSampler {
    pub(crate) fn new(objects: &[TraceObject]) -> Self {
        let mut sampler = Self::default();
        for object in objects {
            for submesh in object.submeshes.iter().filter(|submesh| submesh.material.emission != Vec3::ZERO) {
                let material = Arc::new(submesh.material.clone());
                if object.is_sphere {
                    let sphere = object.get_sphere();
                    sampler.add_light(
                        LightShape::Sphere(sphere, object.transform.matrix3.transpose() / sphere.radius),
                        &material,
                        4.0 * PI * f64::from(sphere.radius).powi(2),
                    );
                    continue;
                }
                for triangle in submesh.triangles.clone() {
                    let [a, b, c] = object.get_triangle_positions(triangle);
                    let uvs = object.mesh.get_triangle_vertices(triangle).map(|vertex| vertex.uv);
                    let area = (b - a).as_dvec3().cross((c - a).as_dvec3()).length() / 2.0;
                    sampler.add_light(LightShape::Triangle([a, b, c], uvs), &material, area);
                }
            }
        }
        sampler
    }

    fn add_light(&mut self, shape: LightShape, material: &Arc<Material>, area: f64) {
        self.total_power += area * f64::from(material.emission.element_sum());
        self.lights.push(AreaLight { shape, material: material.clone(), cumulative_power: self.total_power });
    }

    /// `u_light` selects a light, and `u` a point on it. Returns `None` if there are no lights.
    pub(crate) fn sample_point(&self, u_light: f32, u: Vec2) -> Option<LightSample> {
        let index =
            self.lights.partition_point(|light| light.cumulative_power <= f64::from(u_light) * self.total_power);
        let AreaLight { shape, material, .. } = self.lights.get(index)?;
        let (position, geometric_normal, uv) = match *shape {
            LightShape::Sphere(Sphere { center, radius }, rotation) => {
                let normal = sample_uniform_sphere(u);
                let uv = if material.texture.is_some() || material.emission_texture.is_some() {
                    Mesh::compute_sphere_uv((rotation * normal).into())
                } else {
                    Vec2::ZERO
                };
                (center + radius * normal, normal, uv)
            }
            LightShape::Triangle([a, b, c], [p, q, r]) => (
                a + u.x.sqrt() * ((b - a) + u.y * (c - b)),
                (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3a(),
                p + u.x.sqrt() * ((q - p) + u.y * (r - q)),
            ),
        };
        let radiance = material.evaluate_emission(uv) * material.evaluate_coverage(uv);
        Some(LightSample { position, geometric_normal, emission: material.emission, radiance })
    }

    /// Returns the solid-angle PDF of sampling a point with this `emission`, at `distance`, whose normal makes an angle
    /// of cosine `cos_light` with the ray.
    pub(crate) fn compute_pdf(&self, emission: Vec3, distance: f32, cos_light: f32) -> f32 {
        (f64::from(emission.element_sum()) * f64::from(distance).powi(2)
            / (self.total_power * f64::from(cos_light.abs().max(1e-6)))) as f32
    }
}
