//! The ground pass: a disc around the eye, which the vertex shader displaces to the terrain.

use super::disc::{DiscMesh, DiscPatch, PATCHES_PER_BAND, RINGS_PER_BAND};
use super::ground_grid::create_grid_call;
use super::{GroundCover, ObjectDescriptor, Pass, PassContext};
use crate::geometry::Bounds;
use crate::gl::{CullMode, InputPrimitive, RasterState, Texture, UniformSet};
use crate::render::draw_call::RenderQueue;
use crate::render::frame_uniforms::{UNREACHED_FADE_RANGE, upload_grid};
use crate::render::variant::list_features;
use crate::render::{DrawCall, ShaderVariant, uniforms};
use crate::scene::ObjectId;
use crate::shaders::{PassKind, ProgramDescriptor};
use crate::shading::MaterialKind;
use crate::world::grass::PlantMaps;
use crate::world::terrain::rings::{MIN_RING_SPACING, list_ring_radii};
use crate::world::{LodMode, World, textures};
use glam::{Vec2, Vec3Swizzles};

use std::rc::Rc;

const SPOKES_PER_PATCH: usize = 5;
/// Rings that would be closer than this on screen are skipped.
const MIN_RING_SPACING_PX: f64 = 5.0;
/// Under dense grass, the soil's texture has faded by the first distance, and that of distant grass starts at the
/// second. Patches between them skip the texture lookup, which is expensive on a software rasteriser.
const UNTEXTURED_RANGE: Vec2 = Vec2::new(7.99 * MIN_RING_SPACING, 24.0);
const TEXTURED_PROGRAM: usize = 0;
const UNTEXTURED_PROGRAM: usize = 1;

#[derive(Default)]
pub(crate) struct GroundPass {
    disc: Option<DiscMesh>,
    grain: Option<Rc<Texture>>,
    maps: super::plant_maps::MapTextures,
}

/// The ground takes the colour of distant grass.
fn find_color_map(world: &World) -> PlantMaps {
    PlantMaps {
        color: world.iter_ground_layers().next().and_then(|layer| layer.maps.color.clone()),
        ..PlantMaps::default()
    }
}

fn is_soil_hidden(world: &World) -> bool {
    let grass = world.get_scene().grass.as_ref();
    grass.is_some_and(|grass| {
        grass.on.is_none()
            && grass.mask.is_none()
            && grass.path.is_none()
            && !grass.has_limits()
            && grass.height_map.is_none()
            && grass.compute_leaf_area() >= 0.5
    })
}

impl Pass for GroundPass {
    fn describe_objects(&self, world: &World) -> Vec<ObjectDescriptor> {
        if world.get_scene().terrain.is_none() {
            return Vec::new();
        }
        vec![ObjectDescriptor {
            create_traced_material: Some(textures::create_soil_material),
            is_reflected: true,
            cost_settings: "the radius".into(),
            ground_cover: Some(GroundCover { triangles_per_square_metre: 0.0, max_range: f64::INFINITY }),
            ..ObjectDescriptor::new(ObjectId::Terrain, MaterialKind::Lambert)
        }]
    }

    /// The hills' shadows are baked, and the ground has no geometry shader to inspect.
    fn describe_programs(&self, world: &World, _: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor> {
        let scene = world.get_scene();
        let features = list_features(&[
            ("HAS_SHORE", scene.get_water_level().is_some() && variant.kind == PassKind::Color),
            ("HAS_COLOR_MAP", !find_color_map(world).is_empty()),
            ("HAS_LIMITS", scene.grass.as_ref().is_some_and(|grass| grass.has_limits())),
            (
                "HAS_TUFTS",
                scene.terrain.as_ref().is_some_and(|terrain| terrain.detail) && variant.effects.has_optional_effects,
            ),
        ]);
        let describe_program = |is_textured: bool| {
            variant.describe_program(
                &["ground/ground"],
                InputPrimitive::Triangles,
                &[&[("GRAIN", is_textured.into())], &features[..]].concat(),
            )
        };
        match variant.kind {
            PassKind::Color if is_soil_hidden(world) => vec![describe_program(true), describe_program(false)],
            PassKind::Color | PassKind::Capture if !variant.is_inspector() => vec![describe_program(true)],
            _ => Vec::new(),
        }
    }

    fn build_draw_calls(&mut self, context: &PassContext, _: usize) -> Vec<DrawCall> {
        let PassContext { gl, profile, world, frame, .. } = *context;

        let upload_grain = || upload_grid(gl, &textures::GROUND_GRAIN).with_mipmaps(profile.mipmap_filter).into();
        let mut set = UniformSet::default();
        set.set_value(uniforms::SOIL_COLOR, world.get_scene().terrain.clone().unwrap_or_default().color.to_linear())
            .set_value(uniforms::GRAIN, self.grain.get_or_insert_with(upload_grain).clone())
            .set_value(uniforms::UNTEXTURED_GROUND_RANGE, UNTEXTURED_RANGE)
            .set_value(uniforms::SOIL_IS_HIDDEN, is_soil_hidden(world));
        self.maps.set_map_uniforms(&mut set, context, &find_color_map(world));
        if let LodMode::Full { radius, .. } = frame.lod_mode {
            // An export has bare soil, which does not take the colour of distant grass.
            set.set_value(uniforms::GROUND_FADE_RANGE, UNREACHED_FADE_RANGE);
            return vec![DrawCall {
                uniforms: set.into(),
                ..create_grid_call(gl, &world.terrain, frame.detail_camera.eye.xz(), radius)
            }];
        }
        let disc = self.disc.get_or_insert_with(|| DiscMesh::new(gl, &list_ring_radii(), SPOKES_PER_PATCH));
        let uniforms = Rc::new(set);

        let create_call = |(program_index, patches): (usize, Vec<_>)| DrawCall {
            program_index,
            queue: RenderQueue::Landscape,
            state: RasterState { cull_mode: CullMode::Back, ..RasterState::default() },
            uniforms: uniforms.clone(),
            ..disc.create_draw_call(patches)
        };
        select_patches(context, disc)
            .into_iter()
            .enumerate()
            .filter(|(_, patches)| !patches.is_empty())
            .map(create_call)
            .collect()
    }
}

/// Returns, for each program, the patches to draw and their ring counts.
fn select_patches<'a>(context: &PassContext, disc: &'a DiscMesh) -> [Vec<(&'a DiscPatch, usize)>; 2] {
    let mut selection = [Vec::new(), Vec::new()];
    // Capture takes the whole disc, because hills outside the view cast shadows in a trace.
    if context.variant.kind == PassKind::Capture {
        selection[TEXTURED_PROGRAM].extend(disc.patches.iter().map(|patch| (patch, RINGS_PER_BAND)));
        return selection;
    }
    let view = context.frame.get_lod_view();
    let compute_bounds = |patch: &DiscPatch| {
        context.world.terrain.compute_bounds(view.eye.xz() + patch.min.as_dvec2(), view.eye.xz() + patch.max.as_dvec2())
    };
    for band in disc.patches.chunks(PATCHES_PER_BAND) {
        let patches = band.iter().map(|patch| (patch, compute_bounds(patch)));
        let visible: Vec<_> = patches.filter(|(_, bounds)| context.culling.frustum.intersects_bounds(bounds)).collect();
        let angles = visible.iter().map(|(patch, bounds)| compute_subtended_angle(patch, bounds, view.eye.y));
        let height_px = angles.fold(0.0, f64::max) * view.focal_length_px * view.scale;
        let ring_count = (height_px / MIN_RING_SPACING_PX).min(RINGS_PER_BAND as f64 * view.scale).ceil() as usize;
        for (patch, bounds) in visible {
            let program_index =
                if is_untextured(context, patch, &bounds) { UNTEXTURED_PROGRAM } else { TEXTURED_PROGRAM };
            selection[program_index].push((patch, ring_count));
        }
    }
    selection
}

/// Returns an upper bound on the vertical angle that a patch subtends, in radians.
fn compute_subtended_angle(patch: &DiscPatch, bounds: &Bounds, eye_height: f64) -> f64 {
    let compute_elevations =
        |height: f64| [patch.radii.start, patch.radii.end].map(|radius| (height - eye_height).atan2(radius.into()));
    let [top_near, top_far] = compute_elevations(bounds.max.y);
    let [bottom_near, bottom_far] = compute_elevations(bounds.min.y);
    top_near.max(top_far) - bottom_near.min(bottom_far)
}

fn is_untextured(context: &PassContext, patch: &DiscPatch, bounds: &Bounds) -> bool {
    let half_extent =
        context.world.get_scene().grass.as_ref().and_then(|grass| grass.extent).unwrap_or(f64::INFINITY) / 2.0;
    (UNTEXTURED_RANGE.x..UNTEXTURED_RANGE.y).contains(&patch.radii.start)
        && is_soil_hidden(context.world)
        && bounds.get_corners().iter().all(|corner| {
            corner.distance(context.frame.detail_camera.eye) < UNTEXTURED_RANGE.y.into()
                && corner.xz().abs().max_element() < half_extent - 2.0
        })
}
