//! A unidirectional path tracer with next-event estimation, multiple importance sampling and Russian roulette.
//!
//! Many paths advance together, one bounce at a time, because the BVH traces a batch of rays faster than single rays.

use super::bsdf::Bsdf;
use super::bvh::Ray;
use super::denoiser::DenoiserGuide;
use super::sampler::{Sampler, build_orthonormal_basis, sample_spherical_cap, sample_uniform_sphere};
use super::scene::{SurfaceHit, TraceScene};
use crate::shading::{MaterialKind, SUN_LIGHT_RADIUS, Srgb};
use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles};
use std::f32::consts::PI;
use std::iter::zip;

const MAX_BOUNCES: u32 = 256;
/// Russian roulette starts at this bounce.
const ROULETTE_START_BOUNCE: u32 = 2;
/// In radians. Next-event estimation cannot sample the sun through a delta BSDF, so caustics use a larger sun.
const CAUSTIC_SUN_RADIUS: f32 = 0.16;
/// Only the first hit samples the sky. It is so uniform that BSDF sampling suffices afterwards.
const SKY_PDF: f32 = 1.0 / (4.0 * PI);
/// A shadow ray stops at this fraction of the distance to an area light, so that it does not hit the light.
const SHADOW_RAY_FRACTION: f32 = 0.9995;

/// The result of one camera ray, or the sum of several.
#[derive(Clone, Copy, Default)]
pub(crate) struct PathSample {
    /// Linear radiance, to be tone mapped.
    pub(crate) radiance: Vec3,
    /// A colour that bypasses tone mapping, such as the background or a line, premultiplied by `display_weight`.
    pub(crate) display_color: Vec3,
    /// The fraction of the sample that is `display_color`.
    pub(crate) display_weight: f32,
    /// The fraction of the sample that hit a surface.
    pub(crate) coverage: f32,
    pub(crate) guide: DenoiserGuide,
}

impl PathSample {
    pub(crate) fn add_display_color(&mut self, color: Vec3, weight: f32) {
        self.display_color += weight * color;
        self.display_weight += weight;
    }

    pub(crate) fn add_sample(&mut self, other: &Self) {
        self.radiance += other.radiance;
        self.display_color += other.display_color;
        self.display_weight += other.display_weight;
        self.coverage += other.coverage;
        self.guide.add_guide(&other.guide);
    }
}

/// The state of a path between two bounces.
struct Path {
    sampler: Sampler,
    radiance: Vec3A,
    throughput: Vec3A,
    /// The fraction of `radiance` that passes through the fog to the eye.
    transmittance: f32,
    /// The PDF with which the current ray was sampled. `None` for a camera ray or a delta BSDF.
    bsdf_pdf: Option<f32>,
    has_non_delta_bounce: bool,
    /// The part of `radiance` that the camera ray itself found, which has no noise.
    direct_radiance: Vec3A,
    /// Of the first surface that is not a mirror or glass.
    albedo: Vec3A,
    normal: Vec3A,
}

/// Rays to trace together, and a value for each.
struct RayQueue<T> {
    rays: Vec<Ray>,
    values: Vec<T>,
}

impl<T> RayQueue<T> {
    fn with_capacity(capacity: usize) -> Self {
        Self { rays: Vec::with_capacity(capacity), values: Vec::with_capacity(capacity) }
    }

    fn push_ray(&mut self, ray: Ray, value: T) {
        self.rays.push(ray);
        self.values.push(value);
    }
}

/// Traces one path for each of a set of camera rays.
pub(crate) struct PathIntegrator<'a> {
    scene: &'a TraceScene,
    /// Whether a camera ray that hits nothing adds nothing.
    has_alpha: bool,
    paths: Vec<Path>,
    /// The next ray of each unfinished path, with the path's index.
    bounce_queue: RayQueue<usize>,
    /// Each has a path's index, and the radiance that the path gains unless the ray is occluded.
    shadow_queue: RayQueue<(usize, Vec3A)>,
}

impl<'a> PathIntegrator<'a> {
    /// Returns the sample of each camera ray, which does not depend on the other rays.
    pub(crate) fn trace_camera_rays(
        scene: &'a TraceScene,
        rays: &[Ray],
        samplers: Vec<Sampler>,
        has_alpha: bool,
    ) -> Vec<PathSample> {
        let create_path = |sampler| Path {
            sampler,
            radiance: Vec3A::ZERO,
            throughput: Vec3A::ONE,
            transmittance: 1.0,
            bsdf_pdf: None,
            has_non_delta_bounce: false,
            direct_radiance: Vec3A::ZERO,
            albedo: Vec3A::ZERO,
            normal: Vec3A::ZERO,
        };
        let mut integrator = Self {
            scene,
            has_alpha,
            paths: samplers.into_iter().map(create_path).collect(),
            bounce_queue: RayQueue::with_capacity(rays.len()),
            shadow_queue: RayQueue::with_capacity(2 * rays.len()),
        };
        let mut samples: Vec<_> = zip(rays, scene.find_coherent_hits(rays))
            .enumerate()
            .map(|(path_index, (ray, hit))| integrator.start_path(path_index, ray, hit))
            .collect();
        integrator.finish_paths();
        for (sample, path) in zip(&mut samples, &integrator.paths) {
            if path.radiance.is_finite() {
                sample.radiance += path.transmittance * Vec3::from(path.radiance);
            }
            if path.radiance.is_finite() && path.normal != Vec3A::ZERO {
                let scattered = path.transmittance * Vec3::from(path.radiance - path.direct_radiance);
                sample.guide.set_surface(scattered, path.transmittance * Vec3::from(path.albedo), path.normal.into());
            }
        }
        samples
    }

    /// Returns the fog, background and unlit colour of a camera ray. Fog applies only up to the first hit.
    fn start_path(&mut self, path_index: usize, ray: &Ray, hit: Option<SurfaceHit>) -> PathSample {
        let atmosphere = &self.scene.atmosphere;
        let mut sum = PathSample::default();
        match &hit {
            Some(hit) => (sum.coverage, sum.guide.inverse_depth) = (1.0, hit.distance.max(1e-12).recip()),
            None if self.has_alpha => return sum,
            None => {}
        }
        let transmittance = match &hit {
            Some(SurfaceHit { distance, .. }) => {
                atmosphere.fog.compute_fog_transmittance(*distance, distance * ray.direction.xz().length())
            }
            None if atmosphere.background.is_some() => 0.0,
            None => 1.0,
        };
        match atmosphere.background {
            Some(color) => sum.add_display_color(color, 1.0 - transmittance),
            None if transmittance < 1.0 => {
                sum.radiance += (1.0 - transmittance) * atmosphere.sky.evaluate_sky_radiance(ray.direction.into());
            }
            None => {}
        }
        if let Some(hit) = &hit
            && hit.material.kind == MaterialKind::Unlit
        {
            sum.add_display_color(Srgb::from_linear(hit.albedo.into()).to_encoded(), transmittance);
        } else if transmittance != 0.0 {
            self.paths[path_index].transmittance = transmittance;
            self.extend_path(path_index, 0, ray, hit);
        }
        sum
    }

    /// Traces the queued rays, and those that they spawn, until every path has ended.
    fn finish_paths(&mut self) {
        let scene = self.scene;
        for bounce in 1.. {
            let occlusions = scene.find_occlusions(&self.shadow_queue.rays);
            self.shadow_queue.rays.clear();
            for ((path_index, radiance), is_occluded) in zip(self.shadow_queue.values.drain(..), occlusions) {
                self.paths[path_index].radiance += if is_occluded { Vec3A::ZERO } else { radiance };
            }
            let ray_count = self.bounce_queue.rays.len();
            if ray_count == 0 || bounce == MAX_BOUNCES {
                break;
            }
            let RayQueue { rays, values } =
                std::mem::replace(&mut self.bounce_queue, RayQueue::with_capacity(ray_count));
            for ((path_index, ray), hit) in zip(values, &rays).zip(scene.find_closest_hits(&rays)) {
                self.extend_path(path_index, bounce, ray, hit);
            }
        }
    }

    /// Adds the light that `ray` finds at `hit` to its path, and queues the rays that leave the surface.
    fn extend_path(&mut self, path_index: usize, bounce: u32, ray: &Ray, hit: Option<SurfaceHit>) {
        let path = &mut self.paths[path_index];
        let Some(hit) = hit else {
            path.radiance += path.throughput * evaluate_miss(self.scene, path, bounce, ray);
            if bounce == 0 {
                path.direct_radiance = path.radiance;
            } else if !path.has_non_delta_bounce {
                path.albedo = path.radiance.clamp(Vec3A::splat(0.2), Vec3A::ONE);
            }
            return;
        };
        // What a mirror shows is fogged too.
        let atmosphere = &self.scene.atmosphere;
        if bounce > 0 && !path.has_non_delta_bounce && atmosphere.background.is_none() {
            let transmittance =
                atmosphere.fog.compute_fog_transmittance(hit.distance, hit.distance * ray.direction.xz().length());
            path.radiance += path.throughput
                * (1.0 - transmittance)
                * Vec3A::from(atmosphere.sky.evaluate_sky_radiance(ray.direction.into()));
            path.throughput *= transmittance;
        }
        if hit.material.kind == MaterialKind::Unlit {
            path.radiance += path.throughput * hit.albedo;
            return;
        }
        let emission = hit.material.emission;
        if emission != Vec3::ZERO {
            let cos_light = hit.geometric_normal.dot(ray.direction);
            let light_pdf = self.scene.lights.compute_pdf(emission, hit.distance, cos_light);
            let mis_weight = path.bsdf_pdf.map_or(1.0, |pdf| compute_mis_weight(pdf, light_pdf));
            path.radiance += path.throughput * mis_weight * Vec3A::from(hit.material.evaluate_emission(hit.uv));
        }

        if bounce == 0 {
            path.direct_radiance = path.radiance;
        }
        if !path.has_non_delta_bounce {
            // A clear coat reflects light even over black.
            let has_coat = matches!(hit.material.kind, MaterialKind::Glossy | MaterialKind::Leaf);
            path.albedo = path.throughput * (hit.albedo + if has_coat { 0.04 } else { 0.0 });
            path.normal = hit.shading_normal * -hit.shading_normal.dot(ray.direction).signum();
        }

        let bsdf = Bsdf::new(&hit, -ray.direction);
        let u = path.sampler.sample_4d();
        if !bsdf.is_delta() {
            sample_direct_light(self.scene, &hit, &bsdf, bounce == 0, path.sampler.sample_4d(), |ray, radiance| {
                self.shadow_queue.push_ray(ray, (path_index, path.throughput * radiance));
            });
            path.has_non_delta_bounce = true;
        }
        let sample = bsdf.sample_direction(u.z, u.xy());
        path.throughput *= sample.weight;
        let survival_probability =
            if bounce + 1 < ROULETTE_START_BOUNCE { 1.0 } else { (2.0 * path.throughput.max_element()).min(1.0) };
        if u.w < survival_probability && path.throughput != Vec3A::ZERO {
            path.throughput /= survival_probability;
            path.bsdf_pdf = sample.pdf;
            self.bounce_queue.push_ray(hit.spawn_ray(sample.direction), path_index);
        }
    }
}

/// Returns the radiance of the sky and the sun along a ray that hits nothing.
fn evaluate_miss(TraceScene { atmosphere, .. }: &TraceScene, path: &Path, bounce: u32, ray: &Ray) -> Vec3A {
    if let Some(environment) = &atmosphere.sky.environment {
        let direction = ray.direction.into();
        let Some(bsdf_pdf) = path.bsdf_pdf else {
            // As with the sun, a caustic uses a blurred light.
            return environment.interpolate_radiance(direction, path.has_non_delta_bounce).into();
        };
        let (radiance, light_pdf) = environment.evaluate_direction(direction);
        return (radiance * compute_mis_weight(bsdf_pdf, light_pdf)).into();
    }
    let mis_weight = path.bsdf_pdf.filter(|_| bounce == 1).map_or(1.0, |pdf| compute_mis_weight(pdf, SKY_PDF));
    let (sky_radiance, sun_radius) = if path.has_non_delta_bounce {
        (atmosphere.sky.evaluate_sky_radiance(ray.direction.into()), CAUSTIC_SUN_RADIUS)
    } else {
        (atmosphere.evaluate_visible_radiance(ray.origin, ray.direction.into()), SUN_LIGHT_RADIUS)
    };
    let mut radiance = mis_weight * sky_radiance;
    let is_hidden =
        || {
            atmosphere.sky.is_moonlit
                || atmosphere.sky.mountains.as_ref().is_some_and(|mountains| {
                    mountains.evaluate_mountains(&atmosphere.sky, ray.direction.into()).1 > 0.5
                })
        };
    if path.bsdf_pdf.is_none()
        && ray.direction.distance(atmosphere.sky.to_sun.into()) < sun_radius
        && (path.has_non_delta_bounce || !is_hidden())
    {
        radiance += atmosphere.evaluate_sunlight(ray.origin) / (sun_radius * sun_radius);
    }
    radiance.into()
}

/// Next-event estimation: one shadow ray each toward the sun, the sky and an emissive surface.
/// `queue_shadow_ray` receives each with its unoccluded contribution.
fn sample_direct_light(
    scene: &TraceScene,
    hit: &SurfaceHit,
    bsdf: &Bsdf,
    should_sample_sky: bool,
    u: Vec4,
    mut queue_shadow_ray: impl FnMut(Ray, Vec3A),
) {
    let TraceScene { atmosphere, lights, .. } = scene;
    // `light_pdf` is `None` for a light that BSDF sampling never finds, which needs no MIS weight.
    let mut estimate_contribution = |shadow_ray: Ray, incident: Vec3, light_pdf: Option<f32>| {
        let (value, bsdf_pdf) = bsdf.evaluate_direction(shadow_ray.direction);
        let weight = light_pdf.map_or(1.0, |pdf| compute_mis_weight(pdf, bsdf_pdf) / pdf);
        let radiance = value * Vec3A::from(incident) * weight;
        if radiance.max_element() > 0.0 {
            queue_shadow_ray(shadow_ray, radiance);
        }
    };

    let sun_cap_height = SUN_LIGHT_RADIUS * SUN_LIGHT_RADIUS / 2.0;
    let to_sun = build_orthonormal_basis(atmosphere.sky.to_sun.into()) * sample_spherical_cap(u.xy(), sun_cap_height);
    let sun_irradiance = PI * atmosphere.evaluate_sunlight(hit.position);
    estimate_contribution(hit.spawn_shadow_ray(to_sun), sun_irradiance, None);
    if let Some(environment) = &atmosphere.sky.environment {
        let (direction, radiance, pdf) = environment.sample_direction(u.w, u.xy());
        estimate_contribution(hit.spawn_shadow_ray(direction.into()), radiance, Some(pdf.max(1e-20)));
    } else if should_sample_sky {
        let direction = sample_uniform_sphere(Vec2::new(u.w, u.z));
        let sky_radiance = atmosphere.sky.evaluate_sky_radiance(direction.into());
        estimate_contribution(hit.spawn_ray(direction), sky_radiance, Some(SKY_PDF));
    }
    if let Some(light) = lights.sample_point(u.z, u.xy()) {
        let origin = hit.spawn_shadow_ray(light.position - hit.position).origin;
        let (direction, distance) = (light.position - origin).normalize_and_length();
        let pdf = lights.compute_pdf(light.emission, distance, light.geometric_normal.dot(direction));
        let shadow_ray = Ray { origin, direction, t_max: SHADOW_RAY_FRACTION * distance };
        estimate_contribution(shadow_ray, light.radiance, Some(pdf));
    }
}

/// Veach's power heuristic, with an exponent of 2.
fn compute_mis_weight(pdf: f32, other_pdf: f32) -> f32 {
    1.0 / (1.0 + (other_pdf / pdf.max(1e-30)).powi(2))
}
