//! The input of the path tracer, as plain data that can be sent to another thread.

use crate::geometry::Mesh;
use crate::shading::{Clouds, Fog, Sky, Submesh, ToneCurve};
use glam::{Affine3A, DVec2, DVec3, Vec3, Vec3A, Vec3Swizzles};
use std::sync::Arc;

/// Everything that [`TraceScene`](super::TraceScene) is built from.
pub struct TraceSceneDescriptor {
    /// The world position of the origin of the tracer's f32 coordinates.
    pub origin: DVec3,
    /// The sky, the fog and the exposure.
    pub atmosphere: Atmosphere,
    /// The surfaces.
    pub objects: Vec<TraceObject>,
}

/// A transformed mesh or sphere.
pub struct TraceObject {
    /// The geometry, in object space.
    pub mesh: Arc<Mesh>,
    /// From object space to the tracer's coordinates. Its scale is uniform.
    pub transform: Affine3A,
    /// The materials of `mesh`.
    pub submeshes: Vec<Submesh>,
    /// If true, the object is intersected as an exact unit sphere, and `mesh` is unused.
    pub(crate) is_sphere: bool,
}

impl TraceObject {
    #[inline]
    pub(crate) fn get_triangle_positions(&self, triangle: usize) -> [Vec3A; 3] {
        let get_position =
            |index: u32| self.transform.transform_point3a(self.mesh.vertices[index as usize].position.into());
        let [a, b, c] = self.mesh.triangles[triangle];
        [get_position(a), get_position(b), get_position(c)]
    }

    /// Returns the transformed unit sphere.
    pub(crate) fn get_sphere(&self) -> super::bvh::Sphere {
        super::bvh::Sphere { center: self.transform.translation, radius: self.transform.x_axis.length() }
    }
}

/// The lighting and the medium around the objects.
#[derive(Clone)]
pub struct Atmosphere {
    /// The sun, the sky and the clouds.
    pub sky: Sky,
    /// The cloud layer's texture coordinates above the origin.
    pub(crate) cloud_uv: DVec2,
    pub(crate) fog: Fog,
    /// An sRGB-encoded colour that camera rays see instead of the sky. The sky still lights the scene.
    pub(crate) background: Option<Vec3>,
    pub(crate) exposure: f32,
    pub(crate) tone_curve: ToneCurve,
}

impl Atmosphere {
    fn compute_cloud_uv(&self, position: Vec3A) -> DVec2 {
        self.cloud_uv + position.xz().as_dvec2() / Clouds::PERIOD
    }

    /// Returns the sky's radiance with all that is in it. Only camera and specular rays see that: lighting takes the clear sky.
    pub(crate) fn evaluate_visible_radiance(&self, position: Vec3A, direction: Vec3) -> Vec3 {
        let sky = &self.sky;
        if let Some(environment) = &sky.environment {
            return environment.interpolate_radiance(direction, false);
        }
        let clear_radiance = sky.evaluate_sky_radiance(direction);
        let mut radiance = clear_radiance;
        if sky.star_radiance > 0.0 {
            radiance += sky.evaluate_night_radiance(direction);
        }
        if let Some(clouds) = &sky.clouds {
            radiance = clouds.composite_over_sky(
                [radiance, clear_radiance],
                self.compute_cloud_uv(position),
                direction,
                sky.to_sun,
            );
        }
        let (mountain_radiance, coverage) =
            sky.mountains.as_ref().map_or_default(|mountains| mountains.evaluate_mountains(sky, direction));
        radiance.lerp(mountain_radiance, coverage)
    }

    /// Returns the sunlight that passes the clouds. An environment has its sun in its map.
    pub(crate) fn evaluate_sunlight(&self, position: Vec3A) -> Vec3 {
        let Sky { sunlight, to_sun, ref clouds, ref environment, .. } = self.sky;
        match clouds {
            _ if environment.is_some() => Vec3::ZERO,
            Some(clouds) => sunlight * clouds.sample_sun_transmittance(self.compute_cloud_uv(position), to_sun),
            None => sunlight,
        }
    }
}
