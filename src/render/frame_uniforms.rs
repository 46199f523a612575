//! The uniforms and textures that every pass shares. `glsl/common/` declares and documents them.

use super::gpu_cache::GpuCache;
use super::image_cache::ImageCache;
use super::light::AggregateLight;
use super::{FrameParameters, uniforms};
use crate::geometry::{Grid2d, UNBOUNDED_DISTANCE};
use crate::gl::{DeviceProfile, Gl, GpuTexel, Texture, UniformSet};
use crate::shading::{Clouds, Material, Sky};
use crate::world::grass::GrassLod;
use crate::world::terrain::HeightField;
use crate::world::{Solid, World, textures};
use glam::{DVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, Vec4};
use std::f64::consts::TAU;
use std::rc::Rc;

/// The period of the flutter, in seconds. Its phase wraps, so it stays precise however long the program runs.
const FLUTTER_PERIOD: f64 = 16.0;
/// A fade range that no distance reaches.
pub(crate) const UNREACHED_FADE_RANGE: Vec2 = Vec2::new(UNBOUNDED_DISTANCE as f32, 2.0 * UNBOUNDED_DISTANCE as f32);

struct SkyTextures {
    radiance: Rc<Texture>,
    /// The clouds' coverage and transmittance.
    clouds: Option<[Rc<Texture>; 2]>,
}

#[derive(Default)]
pub(crate) struct FrameResources {
    height_field: GpuCache<HeightField, Rc<Texture>>,
    hill_shadows: GpuCache<Grid2d<f32>, Rc<Texture>>,
    mask: GpuCache<Grid2d<f32>, Rc<Texture>>,
    sky: GpuCache<Sky, SkyTextures>,
    wind: Option<Rc<Texture>>,
    pub(super) images: ImageCache,
    light: GpuCache<Vec<Solid>, AggregateLight>,
}

pub(crate) fn upload_grid<T: GpuTexel>(gl: &Gl, grid: &Grid2d<T>) -> Texture {
    Texture::from_texels(gl, grid.size, &grid.texels, grid.is_periodic)
}

impl FrameResources {
    pub(crate) fn build_uniforms(
        &mut self,
        gl: &Gl,
        profile: &DeviceProfile,
        world: &World,
        frame: &FrameParameters,
    ) -> UniformSet {
        let mut set = UniformSet::default();
        set_view_uniforms(&mut set, world, frame);
        set_canopy_uniforms(&mut set, world, frame);
        self.set_sky_uniforms(&mut set, gl, profile, world, frame);
        self.set_terrain_uniforms(&mut set, gl, world, frame);
        self.set_wind_uniforms(&mut set, gl, world, frame);
        let light = self.light.get_or_upload(&world.solids, |solids| AggregateLight::from_solids(solids));
        light.set_uniforms(&mut set, &world.solids, frame);
        for (name, value) in world
            .get_scene()
            .uniforms
            .0
            .iter()
            .filter(|(name, _)| uniforms::HOST_UNIFORMS.iter().all(|host| host.name != *name))
        {
            match world.uniform_images.get(name) {
                Some(image) => set.set_texture(name, self.images.get_texture(gl, profile, Some(image))),
                None => set.set_untyped_value(name, &value.list_components(true)),
            }
        }
        set
    }

    fn set_sky_uniforms(
        &mut self,
        set: &mut UniformSet,
        gl: &Gl,
        profile: &DeviceProfile,
        world: &World,
        frame: &FrameParameters,
    ) {
        let sky = &world.sky;
        let textures = self.sky.get_or_upload(sky, |sky| SkyTextures {
            radiance: upload_grid(gl, &sky.radiance_grid).into(),
            clouds: sky.clouds.as_ref().map(|clouds| {
                let coverage = upload_grid(gl, &clouds.coverage_grid).with_mipmaps(profile.mipmap_filter);
                [coverage.into(), upload_grid(gl, &clouds.transmittance_grid).into()]
            }),
        });
        if let (Some(clouds), Some([coverage, transmittance])) = (&sky.clouds, &textures.clouds) {
            let origin_uv = world.compute_cloud_uv(frame.get_local_origin().xz(), frame.simulation.time);
            set.set_value(uniforms::CLOUDS, coverage.clone())
                .set_value(uniforms::CLOUD_SHADOWS, transmittance.clone())
                .set_value(uniforms::CLOUD_ORIGIN, origin_uv.as_vec2())
                .set_value(uniforms::CLOUD_PERIOD, Clouds::PERIOD as f32)
                .set_value(uniforms::CLOUD_ALTITUDE, Clouds::ALTITUDE as f32)
                .set_value(uniforms::CLOUD_LIT, clouds.lit_radiance)
                .set_value(uniforms::CLOUD_SHADED, clouds.shaded_radiance);
        }
        let settings = &world.get_scene().render;
        let fog = world.get_fog();
        set.set_value(uniforms::SKY, textures.radiance.clone())
            .set_value(uniforms::TO_SUN, sky.to_sun)
            .set_value(uniforms::SUNLIGHT, sky.sunlight)
            .set_value(uniforms::GLARE_COLOR, (sky.sunlight / sky.sunlight.x.max(0.3)).powf(0.25))
            .set_value(uniforms::SKYLIGHT, sky.skylight)
            .set_value(uniforms::SKYLIGHT_GRADIENT_X, sky.skylight_gradient[0])
            .set_value(uniforms::SKYLIGHT_GRADIENT_Z, sky.skylight_gradient[1])
            .set_value(uniforms::GROUND_BOUNCE_LIGHT, compute_upward_radiance(world))
            .set_value(uniforms::EXPOSURE, settings.exposure as f32)
            .set_value(uniforms::BACKGROUND, settings.background.map_or_default(|color| color.to_encoded().extend(1.0)))
            .set_value(uniforms::FOG_DISTANCE, fog.distance)
            .set_value(uniforms::HORIZON, fog.horizon_distance);
    }

    fn set_terrain_uniforms(&mut self, set: &mut UniformSet, gl: &Gl, world: &World, frame: &FrameParameters) {
        let height_field = &world.terrain.height_field;
        let origin = frame.get_local_origin().xz();
        // The shaders compute `uv = xz * transform.xy + transform.zw`.
        let create_uv_transform =
            |extent: DVec2, origin_uv: DVec2| Vec4::from((extent.recip().as_vec2(), origin_uv.as_vec2()));
        if let Some(shadows) = &world.hill_shadows {
            let texture = self.hill_shadows.get_or_upload(shadows, |grid| upload_grid(gl, grid).into());
            set.set_value(uniforms::HILL_SHADOWS, texture.clone());
        }
        if let Some((mask, extent)) = world.get_ground_mask() {
            set.set_value(uniforms::MASK, self.mask.get_or_upload(mask, |grid| upload_grid(gl, grid).into()).clone())
                .set_value(uniforms::MASK_GRID, create_uv_transform(extent, origin / extent + 0.5));
        }
        let texture = self.height_field.get_or_upload(height_field, |field| upload_grid(gl, &field.grid).into());
        set.set_value(uniforms::TERRAIN, texture.clone())
            .set_value(
                uniforms::TERRAIN_GRID,
                create_uv_transform(height_field.extent, height_field.compute_uv(origin)),
            )
            .set_value(uniforms::TERRAIN_ORIGIN, origin.rem_euclid(DVec2::splat(HeightField::PERIOD)).as_vec2())
            .set_value(uniforms::HILLS_REPEAT, height_field.grid.is_periodic)
            .set_value(uniforms::WATER_LEVEL, world.get_scene().get_water_level().unwrap_or(-UNBOUNDED_DISTANCE) as f32)
            .set_value(uniforms::RELIEF, world.terrain.relief as f32);
    }

    pub(super) fn get_wind_texture(&mut self, gl: &Gl) -> Rc<Texture> {
        self.wind.get_or_insert_with(|| upload_grid(gl, &textures::WIND).into()).clone()
    }

    fn set_wind_uniforms(&mut self, set: &mut UniformSet, gl: &Gl, world: &World, frame: &FrameParameters) {
        let wind = world.get_scene().wind.as_ref();
        let time = frame.simulation.time;
        let direction = DVec2::from_angle(wind.map_or(0.0, |wind| wind.direction).to_radians());
        let origin = frame.get_local_origin().xz();
        let offset = DVec2::new(origin.dot(direction) - time.gust_distance, origin.dot(direction.perp()));
        set.set_value(uniforms::WIND, self.get_wind_texture(gl))
            .set_value(uniforms::WIND_DIRECTION, direction.as_vec2())
            .set_value(uniforms::WIND_STRENGTH, wind.map_or(0.0, |wind| wind.strength as f32))
            .set_value(uniforms::GUST_DISTANCE, time.gust_distance as f32)
            .set_value(uniforms::WIND_PERIOD, textures::WIND_PERIOD.as_vec2())
            .set_value(uniforms::WIND_OFFSET, (offset / textures::WIND_PERIOD).fract_gl().as_vec2())
            .set_value(uniforms::FLUTTER_PHASE, (TAU * (time.seconds / FLUTTER_PERIOD).rem_euclid(1.0)) as f32);
    }
}

/// Returns the radiance reflected by the ground, or with no terrain that of the sky below the horizon.
fn compute_upward_radiance(world: &World) -> Vec3 {
    let scene = world.get_scene();
    let sky = &world.sky;
    let Some(terrain) = &scene.terrain else { return sky.compute_horizon_radiance() };
    let albedo = scene.grass.as_ref().map_or(terrain.color, |grass| grass.color).to_linear();
    albedo * (sky.skylight + sky.sunlight * sky.to_sun.y)
}

fn set_view_uniforms(set: &mut UniformSet, world: &World, frame: &FrameParameters) {
    let FrameParameters { camera, detail_camera, .. } = frame;
    let compute_clip_from_local = |camera| frame.to_local_matrix(frame.compute_clip_from_world(camera, world));
    set.set_value(uniforms::CLIP_FROM_LOCAL, compute_clip_from_local(camera))
        .set_value(uniforms::EYE, frame.to_local_point(camera.eye))
        .set_value(uniforms::DETAIL_CLIP_FROM_LOCAL, compute_clip_from_local(detail_camera))
        .set_value(uniforms::DETAIL_EYE, frame.to_local_point(detail_camera.eye))
        .set_value(uniforms::DETAIL_RIGHT, detail_camera.orientation.as_quat() * Vec3::X)
        .set_value(uniforms::DETAIL_UP, detail_camera.orientation.as_quat() * Vec3::Y)
        .set_value(uniforms::FOCAL_PX, frame.get_lod_view().focal_length_px as f32)
        .set_value(uniforms::VIEWPORT_PX, frame.size.as_vec2())
        .set_value(uniforms::ORIGIN, frame.get_local_origin().as_vec3())
        .set_value(uniforms::TIME, frame.simulation.time.seconds as f32);
}

/// Returns the range of altitudes in which a plant grows, and the range of its ground's normal's y.
pub(super) fn compute_growth_limits(plant: &crate::scene::PlantSettings, world: &World) -> Vec4 {
    let [min_altitude, max_altitude] = plant.get_altitude_range(world.get_scene().get_water_level());
    // A limit at either end of the range must exclude nothing, although the shader softens it.
    let [max_y, min_y] =
        plant.slope.map(|degrees| degrees.to_radians().cos() * if degrees % 180.0 == 0.0 { 2.0 } else { 1.0 });
    glam::DVec4::new(min_altitude, max_altitude, min_y, max_y).as_vec4()
}

/// The canopy is the field as a whole. It shades both its blades and the ground.
fn set_canopy_uniforms(set: &mut UniformSet, world: &World, frame: &FrameParameters) {
    set.set_value(uniforms::TRANSMISSION_TINT, Material::LEAF_TRANSMISSION)
        .set_value(uniforms::OCCLUSION_LIMITS, UNREACHED_FADE_RANGE.xxy());
    let Some(grass) = &world.get_scene().grass else {
        set.set_value(uniforms::LEAF_AREA, 0.0)
            .set_value(uniforms::GRASS_COLOR, Vec3::ZERO)
            .set_value(uniforms::BLADE_LENGTH_RANGE, Vec2::ONE)
            .set_value(uniforms::LIGHTING_FADE_RANGE, UNREACHED_FADE_RANGE)
            .set_value(uniforms::GROUND_FADE_RANGE, Vec2::Y);
        return;
    };
    // Grass on a mesh leaves the ground bare, which an inverted rectangle represents.
    let half_extent =
        if grass.on.is_some() { -UNBOUNDED_DISTANCE } else { grass.extent.unwrap_or(UNBOUNDED_DISTANCE) / 2.0 };
    let lod = GrassLod::new(grass, &frame.get_lod_view());
    if lod.is_enabled && grass.on.is_none() && grass.is_uniform() {
        set.set_value(uniforms::OCCLUSION_LIMITS, lod.get_occlusion_limits(world).as_vec3());
    }
    let origin = frame.get_local_origin().xz();
    set.set_value(uniforms::GROWTH_LIMITS, compute_growth_limits(grass, world));
    set.set_value(uniforms::LEAF_AREA, grass.compute_leaf_area() as f32)
        .set_value(uniforms::BLADE_LENGTH_RANGE, DVec2::from(grass.height).as_vec2())
        .set_value(uniforms::GRASS_COLOR, grass.color.to_linear())
        .set_value(uniforms::GRASS_DRYNESS, grass.dryness as f32)
        .set_value(uniforms::FIELD_MIN, (-half_extent - origin).as_vec2())
        .set_value(uniforms::FIELD_MAX, (half_extent - origin).as_vec2())
        .set_value(uniforms::LIGHTING_FADE_RANGE, lod.lighting_fade_range.as_vec2())
        .set_value(uniforms::GROUND_FADE_RANGE, lod.ground_fade_range.as_vec2());
}
