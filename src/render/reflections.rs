//! Renders what water, mirrors and glass show: the scene from below the water's surface, and from inside each object.

use super::executor::execute_raster;
use super::{CullingVolume, FrameParameters, PassProfiler, Renderer, ShaderVariant, profiler, uniforms};
use crate::geometry::Camera;
use crate::gl::{ColorFormat, GlError, PixelRect, RenderTarget, RenderTargetDescriptor, UniformSet};
use crate::shading::MaterialKind;
use crate::world::World;
use glam::{DQuat, DVec3, IVec2, UVec2, Vec2, Vec4};

/// A probe is a row of six square views, along these axes. `glsl/solid/probe.glsl` has the same order.
const PROBE_AXES: [DVec3; 6] = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
const PROBE_SIDE: u32 = 256;
const MAX_PROBE_COUNT: usize = 4;
/// The water's reflection has the frame's size divided by this.
const WATER_DIVISOR: u32 = 2;
/// Reflections have this fraction of the frame's level of detail.
const REFLECTION_DETAIL: f64 = 0.4;

/// Returns the indices of the solids that have a probe.
pub(super) fn list_probed_solids(world: &World) -> Vec<usize> {
    let is_specular = |&index: &usize| {
        world.solids[index]
            .submeshes
            .iter()
            .any(|submesh| matches!(submesh.material.kind, MaterialKind::Mirror | MaterialKind::Glass))
    };
    (0..world.solids.len())
        .filter(|_| world.get_scene().render.reflections)
        .filter(is_specular)
        .take(MAX_PROBE_COUNT)
        .collect()
}

fn build_reflected_frame(frame: &FrameParameters, camera: Camera, size: UVec2) -> FrameParameters {
    let mut frame = FrameParameters { camera, detail_camera: camera, size, ..frame.clone() };
    frame.quality.lod_scale *= REFLECTION_DETAIL;
    frame
}

fn build_probe_frame(world: &World, frame: &FrameParameters, solid_index: usize, axis: DVec3) -> FrameParameters {
    let center = world.solids[solid_index].compute_center(frame.simulation.time.seconds);
    FrameParameters {
        hidden_solid: Some(solid_index),
        ..build_reflected_frame(frame, Camera::look_at(center, center + axis, 90.0), UVec2::splat(PROBE_SIDE))
    }
}

/// Tells a solid's shader where its probe is. A row of -1 means that it has none.
pub(super) fn set_probe_uniforms(
    set: &mut UniformSet,
    world: &World,
    frame: &FrameParameters,
    probed_solids: &[usize],
    solid_index: usize,
) {
    let mut spheres = glam::Mat4::ZERO;
    for (column, solid) in
        probed_solids.iter().map(|&index| &world.solids[index]).filter(|solid| solid.sphere.is_some()).enumerate()
    {
        let transform = solid.compute_world_from_mesh(frame.simulation.time.seconds);
        let sign = if solid.submeshes[0].material.kind == MaterialKind::Glass { -1.0 } else { 1.0 };
        *spheres.col_mut(column) =
            frame.to_local_point(transform.translation).extend(sign * transform.x_axis.length() as f32);
    }
    set.set_value(uniforms::SHADOW_SPHERES, spheres);
    let Some(row) = probed_solids.iter().position(|&index| index == solid_index) else {
        set.set_value(uniforms::PROBE, Vec4::NEG_ONE);
        return;
    };
    let probe_frame = build_probe_frame(world, frame, solid_index, DVec3::X);
    set.set_value(uniforms::PROBE, frame.to_local_point(probe_frame.camera.eye).extend(row as f32))
        .set_value(uniforms::PROBE_DEPTH_TRANSFORM, probe_frame.compute_depth_transform(&probe_frame.camera, world));
}

impl Renderer {
    /// Returns the uniforms with which the visible image samples the reflections.
    pub(super) fn render_reflections(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        variant: ShaderVariant,
        mut profiler: Option<&mut PassProfiler>,
    ) -> Result<UniformSet, GlError> {
        let mut set = UniformSet::default();
        let describe_target = |size| RenderTargetDescriptor {
            size,
            sample_count: 1,
            color_format: Some(if frame.output.is_linear { ColorFormat::Rgba16F } else { ColorFormat::Rgba8 }),
        };
        let background = world.get_scene().render.background.map_or_default(|color| color.to_encoded());
        if let Some(water) = world.get_scene().water.as_ref().filter(|water| water.visible) {
            // Mirroring the camera in y would reverse every triangle, so its image is flipped vertically too.
            let Camera { eye, orientation, fov } = frame.camera;
            let orientation = DQuat::from_xyzw(-orientation.x, orientation.y, -orientation.z, orientation.w);
            let camera = Camera { eye: eye.with_y(2.0 * water.level - eye.y), orientation, fov };
            let mirrored = build_reflected_frame(frame, camera, (frame.size / WATER_DIVISOR).max(UVec2::ONE));
            let target = RenderTarget::reuse_or_create(
                &mut self.reflection_targets[0],
                &self.gl,
                describe_target(mirrored.size),
            )?;
            target.bind_and_clear(background);
            set.set_value(uniforms::WATER_REFLECTION, target.texture.clone()).set_value(
                uniforms::REFLECTION_FROM_LOCAL,
                frame.to_local_matrix(mirrored.compute_clip_from_world(&camera, world)),
            );
            self.draw_reflected_objects(world, &mirrored, variant, profiler.as_deref_mut());
        }

        let probed_solids = list_probed_solids(world);
        if probed_solids.is_empty() {
            return Ok(set);
        }
        let size = PROBE_SIDE * UVec2::new(PROBE_AXES.len() as u32, probed_solids.len() as u32);
        let mut slot = self.reflection_targets[1].take();
        let target = RenderTarget::reuse_or_create(&mut slot, &self.gl, describe_target(size))?;
        target.bind_and_clear(background);
        for (row, &solid_index) in (0..).zip(&probed_solids) {
            for (column, axis) in (0..).zip(PROBE_AXES) {
                let min = IVec2::new(column, row) * PROBE_SIDE as i32;
                target.set_viewport(PixelRect { min, max: min + PROBE_SIDE as i32 });
                self.draw_reflected_objects(
                    world,
                    &build_probe_frame(world, frame, solid_index, axis),
                    variant,
                    profiler.as_deref_mut(),
                );
            }
        }
        set.set_value(uniforms::PROBES, target.texture.clone())
            .set_value(uniforms::PROBE_DEPTHS, target.copy_depths())
            .set_value(uniforms::HAS_PROBES, true);
        self.reflection_targets[1] = slot;
        Ok(set)
    }

    fn draw_reflected_objects(
        &mut self,
        world: &World,
        frame: &FrameParameters,
        variant: ShaderVariant,
        profiler: Option<&mut PassProfiler>,
    ) {
        let mut frame_uniforms = self.build_frame_uniforms(world, frame);
        let mut set = self.build_shadow_uniforms(frame);
        // No blade is drawn, so the ground has their colour everywhere. No probe may be sampled while one is drawn.
        let placeholder = self.frame_resources.get_wind_texture(&self.gl);
        frame_uniforms.set_value(uniforms::GROUND_FADE_RANGE, Vec2::new(0.0, 1e-3));
        set.set_value(uniforms::HAS_PROBES, false)
            .set_value(uniforms::PROBES, placeholder.clone())
            .set_value(uniforms::PROBE_DEPTHS, placeholder);
        let culling = CullingVolume::from_frustum(frame.compute_lod_frustum(world));
        let lists = self.build_selected_lists(world, frame, variant, &culling, |object| object.is_reflected);
        profiler::run_pass(&self.gl, profiler, "reflections", || {
            lists.iter().map(|list| execute_raster(&self.gl, &self.profile, list, &[&set, &frame_uniforms])).sum()
        });
    }
}
