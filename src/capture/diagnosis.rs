//! Finds mistakes in what a user's shaders emit, which the rasteriser would drop silently.

use super::{CaptureError, CaptureList, FeedbackRecorder, list_captured_objects};
use crate::diagnostic::{Diagnostic, Severity};
use crate::gl::Stage;
use crate::render::{DebugVariant, FrameParameters, Renderer, SceneObject, ShaderVariant};
use crate::world::World;

/// Only this many of each object's nearest batches are tried.
const MAX_BATCH_COUNT: usize = 4;

/// Returns warnings about non-finite vertices, and about vertices beyond `max_vertices`.
pub(crate) fn diagnose_output(renderer: &mut Renderer, world: &World, frame: &FrameParameters) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let variant = ShaderVariant::from_frame(world, frame, &renderer.profile);
    for object in list_captured_objects(&renderer.passes, world) {
        if renderer.programs.has_user_geometry(&renderer.passes.describe_object_programs(world, &object, variant)) {
            // The rasteriser reports the errors that matter to it.
            diagnose_object(renderer, world, frame, &object, &mut warnings).ok();
        }
    }
    warnings
}

fn diagnose_object(
    renderer: &mut Renderer,
    world: &World,
    frame: &FrameParameters,
    object: &SceneObject,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), CaptureError> {
    let frustum = frame.compute_lod_frustum(world);
    let mut recorder = FeedbackRecorder::new(&renderer.gl)?;
    let list = CaptureList::new(renderer, world, frame, object, frustum)?;
    for batch in list.batches.iter().take(MAX_BATCH_COUNT) {
        recorder.execute_capture(&list, batch)?.repair_vertices(object.descriptor.id, warnings);
    }

    let log_list = CaptureList::with_programs(
        renderer,
        world,
        frame,
        object,
        frustum,
        DebugVariant::InterfaceLog,
        |descriptor| descriptor,
    )?;
    for batch in list.batches.iter().take(MAX_BATCH_COUNT) {
        let Some(layout) = list.get_program(batch).program.geometry_layout else { break };
        if recorder
            .read_entries(&log_list, batch, 0..1, usize::MAX)?
            .iter()
            .any(|entry| entry.vertex_count as usize > layout.max_vertices)
            && let Some(stage) = list.get_program(batch).stages.iter().find(|stage| stage.stage == Stage::Geometry)
        {
            let message =
                format!("it emits more vertices than max_vertices = {}, and GL drops those", layout.max_vertices);
            let token_index = stage.source.find_layout_qualifier("max_vertices");
            warnings.push(stage.source.locate_token(token_index, &message).with_severity(Severity::Warning));
            break;
        }
    }
    Ok(())
}
