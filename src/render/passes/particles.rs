//! The particles pass, with one object for each `[[particles]]`. It draws points that have no attributes: the vertex
//! shader finds each position from its index and the time.

use super::{ObjectDescriptor, Pass, PassContext};
use crate::gl::{BlendMode, DepthMode, InputPrimitive, Primitive, RasterState, UniformSet, VertexArray};
use crate::render::draw_call::RenderQueue;
use crate::render::variant::Effects;
use crate::render::{DrawCall, DrawRange, ShaderVariant, uniforms};
use crate::scene::{ObjectId, ParticleShape};
use crate::shaders::{PassKind, ProgramDescriptor};
use crate::shading::{MaterialKind, Srgb};
use crate::world::{LodMode, World};
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::rc::Rc;

/// A particle's speed is this many times the drift's on average. Whole multiples keep the drift periodic.
const MEAN_SPEED_MULTIPLE: f64 = 6.0;

#[derive(Default)]
pub(crate) struct ParticlesPass {
    points: Option<Rc<VertexArray>>,
}

/// Returns a shape's default colour, its speed as a fraction of the gusts', and the speed at which it falls, in m/s.
fn get_shape_parameters(shape: ParticleShape) -> (u32, f64, f64) {
    match shape {
        ParticleShape::Seed => (0xf4efdc, 0.3, -0.05),
        ParticleShape::Leaf => (0xd9a62e, 0.45, 0.45),
        ParticleShape::Firefly => (0xd8ff5c, 0.02, -0.03),
        ParticleShape::Rain => (0xdfe8f2, 0.35, 9.0),
    }
}

impl Pass for ParticlesPass {
    fn describe_objects(&self, world: &World) -> Vec<ObjectDescriptor> {
        let particles = &world.get_scene().particles;
        Vec::from_fn(particles.len(), |index| {
            let kind =
                if particles[index].shape == ParticleShape::Firefly { MaterialKind::Unlit } else { MaterialKind::Leaf };
            ObjectDescriptor {
                cost_settings: format!("`particles.{index}.count`"),
                ..ObjectDescriptor::new(ObjectId::Particles(index), kind)
            }
        })
    }

    fn describe_programs(&self, _: &World, _: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor> {
        let variant =
            ShaderVariant { effects: Effects { has_shadows: false, has_mask: false, ..variant.effects }, ..variant };
        Vec::from_iter(
            (variant.kind != PassKind::Shadow)
                .then(|| variant.describe_program(&["air/particle"], InputPrimitive::Points, &[])),
        )
    }

    fn build_draw_calls(&mut self, context: &PassContext, index: usize) -> Vec<DrawCall> {
        let PassContext { gl, world, frame, .. } = *context;
        if frame.lod_mode != LodMode::ScreenSpace {
            return Vec::new();
        }
        let (scene, time) = (world.get_scene(), frame.simulation.time);
        let settings = &scene.particles[index];
        let (color, wind_fraction, fall_speed) = get_shape_parameters(settings.shape);
        let (direction, gust_speed) = scene
            .wind
            .as_ref()
            .map_or((DVec2::X, 0.0), |wind| (DVec2::from_angle(wind.direction.to_radians()), wind.speed));
        let compute_motion =
            |gusts: f64, seconds: f64| (direction * wind_fraction * gusts).extend(-fall_speed * seconds).xzy();
        // Positions repeat in a cube around the eye, so these are fractions of its side.
        let to_fractions = |position: DVec3| (position / (2.0 * settings.range)).fract_gl().as_vec3();
        let mut set = UniformSet::default();
        set.set_value(uniforms::PARTICLE_SHAPE, settings.shape as i32)
            .set_value(uniforms::PARTICLE_COLOR, settings.color.unwrap_or(Srgb::from_hex(color)).to_linear())
            .set_value(uniforms::PARTICLE_RANGE, settings.range as f32)
            .set_value(
                uniforms::PARTICLE_DRIFT,
                to_fractions(compute_motion(time.gust_distance, time.seconds) / MEAN_SPEED_MULTIPLE),
            )
            .set_value(uniforms::PARTICLE_EYE, to_fractions(frame.detail_camera.eye))
            .set_value(uniforms::PARTICLE_VELOCITY, compute_motion(gust_speed, 1.0).as_vec3())
            .set_value(uniforms::PARTICLE_SEED, index as u32);
        let count = settings.count as usize;
        self.points.take_if(|points| points.vertex_count < count);
        let points = self.points.get_or_insert_with(|| VertexArray::from_count(gl, count).into());
        let ranges = Vec::from_iter(
            (count > 0).then(|| DrawRange { triangles_per_primitive: 2.0, ..DrawRange::from_vertices(0..count) }),
        );
        vec![DrawCall {
            queue: RenderQueue::from_blend_distance(0.0),
            state: RasterState {
                blend_mode: BlendMode::Alpha,
                depth_mode: DepthMode::TestOnly,
                ..RasterState::default()
            },
            uniforms: set.into(),
            ..DrawCall::new(points.clone(), Primitive::Points, ranges)
        }]
    }
}
