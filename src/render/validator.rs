//! Checks a user's program against its real draw calls before they run: for unsupplied vertex attributes, and for
//! loops that would freeze the program or reset the GPU.

use super::DrawCall;
use crate::diagnostic::Diagnostic;
use crate::gl::{
    Buffer, Gl, GlError, GlslType, PipelineState, Primitive, RenderTarget, RenderTargetDescriptor, ScalarType, Stage,
    UniformSet, record_feedback,
};
use crate::shaders::{LinkedProgram, LoopProbe, PROBE_DEPTH_SCALE};
use glam::{UVec2, Vec3};

/// Fragment stages are probed at this resolution, which bounds the time that an infinite loop takes.
const PROBE_TARGET: RenderTargetDescriptor =
    RenderTargetDescriptor { size: UVec2::new(48, 32), sample_count: 1, color_format: None };
/// The number of input primitives in each probing command, for the same reason.
const PRIMITIVES_PER_PROBE: usize = 512;
const INSTANCES_PER_PROBE: usize = 64;

/// Returns the state with which a call's `probed_stage` is probed, or with `None` the call's own.
pub(super) fn to_probe_pipeline(pipeline: &PipelineState, probed_stage: Option<Stage>) -> PipelineState {
    let Some(stage) = probed_stage else { return pipeline.clone() };
    let primitive = if stage == Stage::Vertex { Primitive::Points } else { pipeline.primitive };
    PipelineState { primitive, raster_state: Default::default(), target: PROBE_TARGET, ..pipeline.clone() }
}

/// Returns the first error in drawing `call` with `linked`.
pub(super) fn validate_call(
    gl: &Gl,
    linked: &LinkedProgram,
    call: &DrawCall,
    frame_uniforms: &UniformSet,
) -> Result<Option<Diagnostic>, GlError> {
    if let Some(error) = find_attribute_error(linked, call) {
        return Ok(Some(error));
    }
    for probe in &linked.loop_probes {
        if let Some(loop_number) = run_probe(gl, probe, call, frame_uniforms)? {
            return Ok(Some(probe.describe_endless_loop(loop_number)));
        }
    }
    Ok(None)
}

fn find_attribute_error(linked: &LinkedProgram, call: &DrawCall) -> Option<Diagnostic> {
    let layout = [
        &call.vertex_array.layout.attributes[..],
        call.instance_data.as_ref().map_or(&[], |data| &data.layout.attributes),
    ]
    .concat();
    linked.program.attributes.iter().find_map(|attribute| {
        let is_integer =
            attribute.glsl_type.and_then(GlslType::get_shape).is_some_and(|shape| shape.scalar != ScalarType::Float);
        let problem = match layout.get(attribute.location) {
            None => format!("this pass supplies only locations 0 to {}", layout.len() - 1),
            Some(supplied) if supplied.format.is_integer() == is_integer => return None,
            Some(supplied) => {
                format!("this pass supplies {} there", if supplied.format.is_integer() { "a uint" } else { "floats" })
            }
        };
        let source = &linked.stages[0].source;
        let message = format!("the input `{}` is at location {}, but {problem}", attribute.name, attribute.location);
        Some(source.locate_token(source.find_identifier(&attribute.name), &message))
    })
}

/// Returns the number of a loop that exceeds the limit.
fn run_probe(
    gl: &Gl,
    probe: &LoopProbe,
    call: &DrawCall,
    frame_uniforms: &UniformSet,
) -> Result<Option<usize>, GlError> {
    let target = RenderTarget::new(gl, PROBE_TARGET)?;
    target.bind_and_clear(Vec3::ZERO);
    let mut buffer = Buffer::new(gl, &[0u32; 4 * PRIMITIVES_PER_PROBE]);
    probe.program.bind_with_uniforms(&[&call.uniforms, frame_uniforms]);
    for range in &call.ranges {
        let primitive_count = call.primitive.count_primitives(range.vertices.len());
        // Without a geometry shader, larger commands are still fast.
        let step =
            if probe.program.geometry_layout.is_some() { PRIMITIVES_PER_PROBE } else { 2 * PRIMITIVES_PER_PROBE };
        for start in (0..primitive_count).step_by(step) {
            let part = range.select_primitives(call.primitive, start..primitive_count.min(start + step));
            let mut command = call.create_command(&part, 1);
            command.instance_count = command.instance_count.min(INSTANCES_PER_PROBE);
            let loop_number = if probe.stage == Stage::Fragment {
                call.vertex_array.execute_command(&command);
                let depth = target.read_depths().into_iter().find(|&depth| depth < 1.0);
                depth.map(|depth| (depth * PROBE_DEPTH_SCALE).round() as u32)
            } else {
                if probe.stage == Stage::Vertex {
                    command.primitive = Primitive::Points;
                    command.instance_count = 1;
                }
                let count =
                    record_feedback(gl, &mut buffer, Primitive::Points, || call.vertex_array.execute_command(&command));
                buffer
                    .read_buffer::<u32>(count.min(4 * PRIMITIVES_PER_PROBE))
                    .into_iter()
                    .find(|&loop_number| loop_number > 0)
            };
            if let Some(loop_number) = loop_number {
                return Ok(Some(loop_number as usize));
            }
        }
    }
    Ok(None)
}
