//! Paints a map. The brush is round in the world, so it crosses the seams of a mesh's texture.

use super::MapKind;
use super::mask::iter_cells;
use super::mesh_roots::compute_u_direction;
use crate::geometry::smoothstep;
use crate::world::{HORIZON_DISTANCE, Solid, World};
use glam::{DMat2, DVec2, DVec3, IVec2, UVec2, Vec3, Vec3Swizzles, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

/// The brush has its full strength within this fraction of its radius.
const HARDNESS: f64 = 0.5;
/// A triangle also paints this many texels around itself, which filtering reads.
const PADDING: f64 = 1.5;

/// One step of a stroke: a capsule in the world.
pub(crate) struct BrushDab {
    pub(crate) start: DVec3,
    pub(crate) end: DVec3,
    pub(crate) radius: f64,
    pub(crate) strength: f32,
    /// `None` combs along the dab.
    pub(crate) texel: Option<[u8; 4]>,
}

impl BrushDab {
    fn measure_distance(&self, position: DVec3) -> f64 {
        let axis = self.end - self.start;
        position.distance(
            self.start + axis * ((position - self.start).dot(axis) / (axis.length_squared() + 1e-300)).clamp(0.0, 1.0),
        )
    }

    /// `direction` is the dab's, rightward and upward in the map.
    fn get_texel(&self, direction: DVec2) -> Option<[u8; 4]> {
        self.texel.or_else(|| {
            let [red, green] = (127.5 + 127.5 * direction.try_normalize()?).round().to_array();
            Some([red as u8, green as u8, 0, u8::MAX])
        })
    }
}

/// A map during one stroke. Each texel has the greatest weight that the stroke has given it, so the result does not
/// depend on the frame rate.
pub(crate) struct Canvas {
    pub(crate) image: RgbaImage,
    original: RgbaImage,
    weights: Vec<u8>,
}

fn premultiply_texel(texel: [u8; 4]) -> Vec4 {
    let color = Vec4::from(texel.map(f32::from));
    (color.truncate() * color.w / 255.0).extend(color.w)
}

impl Canvas {
    /// Without an `image`, it changes nothing and is `side` texels across.
    pub(crate) fn new(image: Option<RgbaImage>, kind: MapKind, side: u32) -> Self {
        let mut image = image.unwrap_or_else(|| RgbaImage::from_pixel(side, side, kind.get_neutral_texel().into()));
        // A smaller image could not show a brush's shape.
        if image.width().max(image.height()) < side / 4 {
            image = image::DynamicImage::from(image).resize(side, side, image::imageops::FilterType::Triangle).into();
        }
        Self { weights: vec![0; image.pixels().len()], original: image.clone(), image }
    }

    fn get_size(&self) -> UVec2 {
        self.image.dimensions().into()
    }

    fn blend_texel(&mut self, texel: UVec2, value: [u8; 4], position: DVec3, dab: &BrushDab) {
        let weight = (255.0
            * dab.strength
            * smoothstep(1.0, HARDNESS, dab.measure_distance(position) / dab.radius) as f32) as u8;
        let previous = &mut self.weights[(texel.y * self.image.width() + texel.x) as usize];
        if weight > 0 && weight >= *previous {
            *previous = weight;
            let color = premultiply_texel(self.original[(texel.x, texel.y)].0)
                .lerp(premultiply_texel(value), f32::from(weight) / 255.0);
            self.image[(texel.x, texel.y)].0 = (color.truncate() * 255.0 / color.w.max(1e-3))
                .extend(color.w)
                .round()
                .to_array()
                .map(|value| value as u8);
        }
    }

    /// Returns false if the dab is outside the map.
    pub(crate) fn apply_dab(&mut self, world: &World, dab: BrushDab) -> bool {
        let hosts = world.list_grass_hosts();
        hosts.iter().for_each(|host| self.paint_mesh(host, &dab));
        !hosts.is_empty() || self.paint_ground(world.get_scene().get_map_side(), dab)
    }

    /// The edge stays as it is, because it extends to the horizon.
    fn paint_ground(&mut self, side: f64, dab: BrushDab) -> bool {
        let texel_size = side / f64::from(self.get_size().max_element());
        let dab = BrushDab {
            start: dab.start.with_y(0.0),
            end: dab.end.with_y(0.0),
            radius: dab.radius.max(texel_size),
            ..dab
        };
        let corner = -0.5 * texel_size * self.get_size().as_dvec2();
        let [min, max] = [dab.start.min(dab.end) - dab.radius, dab.start.max(dab.end) + dab.radius]
            .map(|position| ((position.xz() - corner) / texel_size).as_ivec2());
        let [min, max] = [min.max(IVec2::ONE), max.min(self.get_size().as_ivec2() - 2)];
        if let Some(value) = dab.get_texel((dab.end - dab.start).xz() * DVec2::new(1.0, -1.0)) {
            for texel in iter_cells(min, max) {
                let xz = corner + texel_size * (texel.as_dvec2() + 0.5);
                self.blend_texel(texel.as_uvec2(), value, DVec3::new(xz.x, 0.0, xz.y), &dab);
            }
        }
        min.cmple(max).all()
    }

    fn paint_mesh(&mut self, host: &Solid, dab: &BrushDab) {
        let mesh_from_world = host.compute_world_from_mesh(0.0).inverse();
        let [start, end] = [dab.start, dab.end].map(|point| mesh_from_world.transform_point3(point));
        let dab = BrushDab { start, end, radius: dab.radius * mesh_from_world.x_axis.length(), ..*dab };
        let (mesh, size) = (&*host.mesh, self.get_size());
        let is_near = |&triangle: &usize| {
            let [a, b, c] = mesh.get_triangle_vertices(triangle).map(|vertex| vertex.position);
            dab.measure_distance(a.as_dvec3()) < dab.radius + f64::from(a.distance(b).max(a.distance(c)))
        };
        let triangles: Vec<_> = (0..mesh.triangles.len()).into_par_iter().with_min_len(8192).filter(is_near).collect();
        for triangle in triangles {
            let vertices = mesh.get_triangle_vertices(triangle);
            let [a, b, c] =
                vertices.map(|vertex| (vertex.uv.as_dvec2() * DVec2::new(1.0, -1.0)) * size.as_dvec2() - 0.5);
            let [min, max] = [a.min(b).min(c) - PADDING, a.max(b).max(c) + PADDING];
            let weights_from_texel = DMat2::from_cols(b - a, c - a).inverse();
            let (u_direction, handedness) = compute_u_direction(vertices);
            let u_direction = u_direction.normalize_or_zero();
            let v_direction = handedness * mesh.compute_area_vector(triangle).normalize_or_zero().cross(u_direction);
            let value =
                dab.get_texel(DVec2::from([u_direction, v_direction].map(|axis| axis.as_dvec3().dot(end - start))));
            // Where a texture repeats many times over one triangle, painting it would change all of the map.
            let Some(value) =
                value.filter(|_| weights_from_texel.is_finite() && (max - min).cmplt(3.0 * size.as_dvec2()).all())
            else {
                continue;
            };
            let gradients = [
                weights_from_texel.row(0) + weights_from_texel.row(1),
                weights_from_texel.row(0),
                weights_from_texel.row(1),
            ];
            let min_weights = -PADDING * DVec3::from(gradients.map(DVec2::length));
            for texel in iter_cells(min.ceil().as_ivec2(), max.floor().as_ivec2()) {
                let [weight_b, weight_c] = (weights_from_texel * (texel.as_dvec2() - a)).to_array();
                let weights = DVec3::new(1.0 - weight_b - weight_c, weight_b, weight_c);
                if weights.cmpge(min_weights).all() {
                    let weights = weights.max(DVec3::ZERO).as_vec3();
                    let position = (0..3).map(|corner| weights[corner] * vertices[corner].position).sum::<Vec3>()
                        / weights.element_sum();
                    self.blend_texel(texel.rem_euclid(size.as_ivec2()).as_uvec2(), value, position.as_dvec3(), &dab);
                }
            }
        }
    }
}

impl World {
    /// Returns where a ray first meets the surface that the grass grows on. `direction` has unit length.
    pub(crate) fn intersect_grass_surface(&self, origin: DVec3, direction: DVec3) -> Option<DVec3> {
        let hosts = self.list_grass_hosts();
        if !hosts.is_empty() {
            let distances = hosts
                .iter()
                .filter_map(|host| host.intersect_triangles(0..host.mesh.triangles.len(), origin, direction, 0.0));
            return distances.min_by(f64::total_cmp).map(|distance| origin + distance * direction);
        }
        let distances = std::iter::successors(Some(1e-3), |distance| Some(1.002 * distance))
            .take_while(|&distance| distance < HORIZON_DISTANCE);
        distances
            .map(|distance| origin + distance * direction)
            .find(|point| point.y < self.terrain.sample_height(point.xz()))
    }
}
