//! Rendering and capture without a window.

use super::print_warnings;
use crate::capture::measure_plain_objects;
use crate::gl::{DeviceProfile, create_headless_context};
use crate::render::{DebugVariant, FrameParameters, Renderer, ShaderVariant, validate_scene_uniforms};
use crate::shaders::{LinkedProgram, ShaderSources};
use crate::world::World;
use anyhow::Result;
use std::rc::Rc;

/// Call it before building a frame, because it measures what the camera frames.
pub(crate) fn create_renderer(sources: ShaderSources, world: &World) -> Result<Renderer> {
    let gl = create_headless_context()?;
    let mut renderer = Renderer::new(&gl, DeviceProfile::from_context(&gl), sources);
    measure_plain_objects(&mut renderer, world);
    Ok(renderer)
}

/// Fails on an error in `[uniforms]`, and prints its warnings.
pub(crate) fn check_scene_uniforms(world: &World, programs: &[Rc<LinkedProgram>]) -> Result<()> {
    let warnings = validate_scene_uniforms(world.get_scene(), programs).map_err(|error| world.locate_key(error))?;
    print_warnings(warnings.into_iter().map(|warning| world.locate_key(warning)).collect());
    Ok(())
}

/// Links the programs that draw `frame`, and prints their warnings. Fails on an error in them or in `[uniforms]`.
pub(crate) fn link_raster_programs(renderer: &mut Renderer, world: &World, frame: &FrameParameters) -> Result<()> {
    renderer.link_frame_programs(world, frame)?;
    let programs = renderer.programs.list_raster_programs();
    check_scene_uniforms(world, &programs)?;
    print_warnings(renderer.list_warnings(world, &programs));
    print_warnings(renderer.programs.get_sources().list_misnamed_files());
    Ok(())
}

/// Returns a renderer with the programs that capture `world` at `size` and `seconds`, and prints their warnings.
pub(crate) fn create_capture_renderer(
    sources: ShaderSources,
    world: &World,
    size: glam::UVec2,
    seconds: f64,
) -> Result<Renderer> {
    let mut renderer = create_renderer(sources, world)?;
    // The scene may set a uniform that only a fragment shader declares, and capture links none.
    let has_scene_inputs = !world.get_scene().uniforms.0.is_empty() || !world.plain_objects.is_empty();
    if has_scene_inputs {
        link_raster_programs(&mut renderer, world, &FrameParameters::from_time(world, size, seconds))?;
    }
    let variant = ShaderVariant::for_capture(world, false, DebugVariant::None);
    let programs = renderer.programs.link_programs(&renderer.passes.describe_programs(world, &[variant]))?;
    if !has_scene_inputs {
        print_warnings(renderer.list_warnings(world, &programs));
        print_warnings(renderer.programs.get_sources().list_misnamed_files());
    }
    Ok(renderer)
}
