//! The pass for meshes and spheres. Their triangles are on the CPU already, so they are not captured.

use super::{ObjectDescriptor, Pass, PassContext};
use crate::geometry::{Mesh, Vertex};
use crate::gl::AttributeFormat::Float;
use crate::gl::{BlendMode, CullMode, DepthMode};
use crate::gl::{
    Buffer, Gl, InputPrimitive, Primitive, RasterState, Texture, UniformSet, VertexArray, VertexAttribute, VertexLayout,
};
use crate::render::draw_call::RenderQueue;
use crate::render::gpu_cache::GpuCache;
use crate::render::reflections::{list_probed_solids, set_probe_uniforms};
use crate::render::variant::list_features;
use crate::render::{DrawCall, DrawRange, ShaderVariant, uniforms};
use crate::scene::ObjectId;
use crate::shaders::{PassKind, ProgramDescriptor};
use crate::shading::ColorTexture;
use crate::shading::{Material, MaterialKind};
use crate::world::{Solid, World};
use glam::{DMat4, Vec3};
use std::collections::HashMap;
use std::mem::offset_of;
use std::rc::Rc;
use std::sync::Arc;

impl VertexLayout for Vertex {
    const ATTRIBUTES: &[VertexAttribute] = &[
        VertexAttribute::new(offset_of!(Self, position), Float(3)),
        VertexAttribute::new(offset_of!(Self, normal), Float(3)),
        VertexAttribute::new(offset_of!(Self, uv), Float(2)),
        VertexAttribute::new(offset_of!(Self, albedo), Float(3)),
    ];
}

struct GpuMesh {
    vertex_array: Rc<VertexArray>,
    indices: Rc<Buffer>,
    triangle_count: usize,
    /// See [`Mesh::estimate_facet_error`].
    facet_error: f32,
}

impl GpuMesh {
    fn new(gl: &Gl, mesh: &Mesh) -> Self {
        Self {
            vertex_array: VertexArray::new(gl, &mesh.vertices).into(),
            indices: Buffer::new(gl, &mesh.triangles).into(),
            triangle_count: mesh.triangles.len(),
            facet_error: mesh.estimate_facet_error(),
        }
    }
}

/// Meshes and textures are keyed by address, so that one that several solids share is uploaded once.
#[derive(Default)]
struct SolidResources {
    meshes: HashMap<*const Mesh, GpuMesh>,
    textures: HashMap<*const ColorTexture, Rc<Texture>>,
    spheres_by_row_count: HashMap<u32, GpuMesh>,
}

#[derive(Default)]
pub(crate) struct SolidsPass(GpuCache<Vec<Solid>, SolidResources>);

impl Pass for SolidsPass {
    fn describe_objects(&self, world: &World) -> Vec<ObjectDescriptor> {
        if world.solids.iter().all(|solid| solid.submeshes.is_empty()) {
            Vec::new()
        } else {
            vec![ObjectDescriptor {
                is_reflected: true,
                ..ObjectDescriptor::new(ObjectId::Solids, MaterialKind::Lambert)
            }]
        }
    }

    fn describe_programs(&self, world: &World, _: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor> {
        if variant.kind == PassKind::Capture {
            return Vec::new();
        }
        let features = list_features(&[
            (
                "HAS_EMISSION_TEXTURE",
                world
                    .solids
                    .iter()
                    .flat_map(|solid| &solid.submeshes)
                    .any(|submesh| submesh.material.emission_texture.is_some()),
            ),
            ("HAS_HAIR_SHADOWS", world.curves.iter().any(|curve| curve.is_hair())),
            ("HAS_PROBES", variant.effects.has_optional_effects && !list_probed_solids(world).is_empty()),
        ]);
        let describe_program = |has_alpha: bool| ProgramDescriptor {
            depth_stem: has_alpha.then_some("solid/depth"),
            ..variant.describe_program(
                &["solid/solid"],
                InputPrimitive::Triangles,
                &[&[("HAS_ALPHA", has_alpha.into())], &features[..]].concat(),
            )
        };
        // `discard` disables early depth testing, so opaque materials have a program without it.
        let is_opaque =
            world.solids.iter().flat_map(|solid| &solid.submeshes).all(|submesh| submesh.material.is_opaque());
        [describe_program(false)].into_iter().chain((!is_opaque).then(|| describe_program(true))).collect()
    }

    /// One call for each submesh in view.
    fn build_draw_calls(&mut self, context: &PassContext, _: usize) -> Vec<DrawCall> {
        let PassContext { gl, profile, world, frame, culling, .. } = *context;
        let resources = self.0.get_or_upload(&world.solids, |_| SolidResources::default());
        let view = frame.get_lod_view();
        let mut calls = Vec::new();
        let probed_solids = list_probed_solids(world);
        for (index, solid) in world.solids.iter().enumerate() {
            if solid.submeshes.is_empty()
                || frame.hidden_solid == Some(index)
                || !culling.frustum.intersects_bounds(&solid.bounds)
            {
                continue;
            }
            let world_from_mesh = solid.compute_world_from_mesh(frame.simulation.time.seconds);
            let local_from_mesh = (DMat4::from_translation(-frame.get_local_origin()) * world_from_mesh).as_mat4();
            let mut state = RasterState::default();
            let mesh = if let Some(sphere) = &solid.sphere {
                let center = world_from_mesh.translation;
                let radius = sphere.settings.radius;
                if center.distance(frame.camera.eye) > radius {
                    state.cull_mode = CullMode::Back;
                }
                let row_count = count_sphere_rows(view.focal_length_px * radius / center.distance(view.eye));
                let upload_sphere = || GpuMesh::new(gl, &Mesh::from_unit_sphere(row_count));
                resources.spheres_by_row_count.entry(row_count).or_insert_with(upload_sphere)
            } else {
                resources.meshes.entry(Arc::as_ptr(&solid.mesh)).or_insert_with(|| GpuMesh::new(gl, &solid.mesh))
            };

            for submesh in &solid.submeshes {
                let mut set = UniformSet::default();
                set.set_value(uniforms::LOCAL_FROM_MESH, local_from_mesh)
                    .set_value(uniforms::MAX_FACET_ERROR, mesh.facet_error * local_from_mesh.x_axis.length());
                set_material_uniforms(&mut set, &submesh.material);
                set_probe_uniforms(&mut set, world, frame, &probed_solids, index);
                for (key, image) in [
                    (uniforms::TEXTURE, &submesh.material.texture),
                    (uniforms::EMISSION_TEXTURE, &submesh.material.emission_texture),
                ] {
                    let Some(image) = image else { continue };
                    let upload_image = || {
                        let texture = Texture::from_srgb_image(gl, &image.image).with_mipmaps(profile.mipmap_filter);
                        texture
                            .with_sampler(image.sampler.wrap_modes.map(|mode| mode as u32), image.sampler.is_nearest)
                            .into()
                    };
                    set.set_value(
                        key,
                        resources.textures.entry(Arc::as_ptr(image)).or_insert_with(upload_image).clone(),
                    );
                }
                // A sphere's GPU mesh may have fewer triangles than its submesh.
                let indices = 3 * submesh.triangles.start..3 * submesh.triangles.end.min(mesh.triangle_count);
                let mut state = state;
                if submesh.material.is_single_sided && context.variant.kind == PassKind::Color {
                    state.cull_mode = CullMode::Back;
                }
                let mut queue = RenderQueue::Objects;
                if submesh.material.opacity < 1.0 && context.variant.kind == PassKind::Color {
                    state = RasterState { blend_mode: BlendMode::Alpha, depth_mode: DepthMode::TestOnly, ..state };
                    let vertices =
                        solid.mesh.get_triangle_vertices(submesh.triangles.start + submesh.triangles.len() / 2);
                    let position = world_from_mesh.transform_point3(vertices[0].position.as_dvec3());
                    queue = RenderQueue::from_blend_distance(position.distance(frame.camera.eye));
                }
                calls.push(DrawCall {
                    state,
                    queue,
                    program_index: (!submesh.material.is_opaque()).into(),
                    indices: Some(mesh.indices.clone()),
                    uniforms: set.into(),
                    ..DrawCall::new(
                        mesh.vertex_array.clone(),
                        Primitive::Triangles,
                        vec![DrawRange::from_vertices(indices)],
                    )
                });
            }
        }
        calls
    }
}

/// Returns enough rows to keep the silhouette within 0.2 pixels of a circle.
fn count_sphere_rows(radius_px: f64) -> u32 {
    ((2.5 * radius_px.sqrt()).min(1e3) as u32).next_multiple_of(8).clamp(8, Mesh::MAX_SPHERE_ROWS)
}

/// Sets the material uniforms of `solid.frag`.
pub(super) fn set_material_uniforms(set: &mut UniformSet, material: &Material) {
    // The weights of the clear coat, the mirror and the glass terms.
    let lobe_weights = match material.kind {
        MaterialKind::Glossy => Vec3::X,
        MaterialKind::Mirror => Vec3::Y,
        MaterialKind::Glass => Vec3::X + Vec3::Z,
        _ => Vec3::ZERO,
    };
    set.set_value(uniforms::COLOR, material.color)
        .set_value(uniforms::TEXTURED, material.texture.is_some())
        .set_value(uniforms::EMISSION, material.emission)
        .set_value(uniforms::MATERIAL_WEIGHTS, lobe_weights)
        .set_value(uniforms::IOR, material.ior)
        .set_value(uniforms::OPACITY, material.opacity)
        .set_value(uniforms::IS_EMISSION_TEXTURED, material.emission_texture.is_some())
        .set_value(uniforms::IS_UNLIT, material.kind == MaterialKind::Unlit)
        .set_value(uniforms::ROUGHNESS, material.roughness);
}
