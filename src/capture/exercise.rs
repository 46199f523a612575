//! Compares what an object's shaders emit with what an exercise's reference does.

use super::shape_distance::{Shape, find_distant_point};
use super::{CaptureError, CaptureList, FeedbackRecorder, check_triangle_limit};
use crate::diagnostic::Diagnostic;
use crate::render::{DebugVariant, FrameParameters, Renderer, SceneObject, UniformControl, list_uniform_controls};
use crate::scene::{Override, Setting, ValueType};
use crate::shaders::{LinkedProgram, ProgramDescriptor};
use crate::world::World;
use glam::UVec2;
use std::rc::Rc;

const FRAME_SIZE: UVec2 = UVec2::new(1280, 720);
const MAX_VARIED_UNIFORMS: usize = 8;
const MAX_PRIMITIVE_COUNT: usize = 2_000_000;

/// Returns a value of `control` that is well away from its default.
fn vary_uniform(UniformControl { name, value_type, default, .. }: &UniformControl) -> Option<Override> {
    let key = format!("uniforms.{name}");
    let (ValueType::Number(range) | ValueType::Integer(range)) = value_type else {
        return Some(Override::new(key, !default.as_ref()?.as_bool()?));
    };
    let default = f64::from_toml(default.as_ref()?, &(f64::MIN..=f64::MAX))?;
    let fraction = if default > range.start().midpoint(*range.end()) { 0.25 } else { 0.75 };
    let value = range.start() + fraction * (range.end() - range.start());
    Some(Override::new(
        key,
        if matches!(value_type, ValueType::Integer(_)) { value.round() } else { (value * 1e6).round() / 1e6 },
    ))
}

fn capture_shape(
    renderer: &mut Renderer,
    world: &World,
    seconds: f64,
    object: &SceneObject,
    reference_stem: Option<&String>,
) -> Result<(Shape, Vec<Rc<LinkedProgram>>), CaptureError> {
    let frame = FrameParameters::from_time(world, FRAME_SIZE, seconds);
    let modify = |descriptor| ProgramDescriptor { reference_stem: reference_stem.cloned(), ..descriptor };
    let mut list = CaptureList::with_programs(
        renderer,
        world,
        &frame,
        object,
        frame.compute_lod_frustum(world),
        DebugVariant::None,
        modify,
    )?;
    list.validate_calls(renderer)?;
    list.records_sources = true;
    list.flattens_screen_space = true;
    let mut recorder = FeedbackRecorder::new(&renderer.gl)?;
    let mut shape = Shape::default();
    for batch in &list.batches {
        shape.add_output(&recorder.execute_capture(&list, batch)?);
        check_triangle_limit(&object.descriptor, shape.count_primitives(), MAX_PRIMITIVE_COUNT)?;
    }
    Ok((shape, list.programs))
}

fn describe_difference(shape: &Shape, reference: &Shape, tolerance: f64) -> Option<String> {
    if shape.get_noun() != reference.get_noun() {
        return Some(format!(
            "the shaders emit {}, and the reference emits {}",
            shape.get_noun(),
            reference.get_noun()
        ));
    }
    let format_point = |point: glam::DVec3| format!("({:.3}, {:.3}, {:.3})", point.x, point.y, point.z);
    if let Some((point, source, distance)) = find_distant_point(shape, reference, tolerance) {
        return Some(format!(
            "primitive {source} emits a point at {}, which is {distance:.4} from the reference",
            format_point(point)
        ));
    }
    let (point, source, distance) = find_distant_point(reference, shape, tolerance)?;
    Some(format!(
        "the reference's primitive {source} emits a point at {}, and the nearest of yours is {distance:.4} away",
        format_point(point)
    ))
}

/// Returns where the geometry first differs from the reference's, or `None` if they agree or there is no exercise.
/// They are compared at each of the exercise's times, and then with each uniform of the reference changed in turn.
pub fn check_exercise(renderer: &mut Renderer, world: &World) -> Result<Option<Diagnostic>, CaptureError> {
    let Some(exercise) = &world.get_scene().exercise else { return Ok(None) };
    let object = renderer.find_exercise_object(world).ok_or_else(|| {
        let error = Diagnostic::from_message(
            "`exercise` needs an object that has `shaders`, and `exercise.object` must name one",
        );
        CaptureError::Shader(world.locate_key(error.with_key("exercise")).into())
    })?;
    let mut trials = Vec::from_iter(exercise.times.iter().map(|&seconds| (seconds, None)));
    let mut trial_index = 0;
    while let Some((seconds, change)) = trials.get(trial_index).cloned() {
        let varied = change.as_ref().map(|change| world.with_overrides(std::slice::from_ref(change))).transpose();
        let varied = varied.map_err(|error| CaptureError::Shader(error.into()))?;
        let world = varied.as_ref().unwrap_or(world);
        let (reference, reference_programs) =
            capture_shape(renderer, world, seconds, &object, Some(&exercise.reference))?;
        let (shape, programs) = capture_shape(renderer, world, seconds, &object, None)?;
        if let Some(difference) = describe_difference(&shape, &reference, exercise.tolerance) {
            let condition = change.map_or_default(|change: Override| format!(" with {change}"));
            let message = format!(
                "the exercise is not solved: at time {seconds}{condition}, {difference}. The tolerance is {}",
                exercise.tolerance
            );
            let path = programs[0].stages.last().map_or("", |stage| &stage.source.files[0].path);
            return Ok(Some(Diagnostic::new(path, message)));
        }
        if trial_index == 0 {
            let changes = list_uniform_controls(&reference_programs, world.get_scene())
                .into_iter()
                .filter_map(|control| vary_uniform(&control));
            trials.extend(
                changes
                    .take(MAX_VARIED_UNIFORMS)
                    .zip(exercise.times.iter().rev().cycle())
                    .map(|(change, &seconds)| (seconds, Some(change))),
            );
        }
        trial_index += 1;
    }
    Ok(None)
}
