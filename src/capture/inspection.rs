//! Reports the input and output of one geometry shader invocation, and the values of watches in it.

use super::list::CaptureBatch;
use super::{CaptureError, CaptureList, CapturedVertex, FeedbackRecorder, InvocationId, ValueLog};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frustum, Vertex};
use crate::gl::{Primitive, Stage};
use crate::render::{DebugVariant, FrameParameters, Renderer, SceneObject, ShaderSpaces};
use crate::scene::CoordinateSpace;
use crate::shaders::{FeedbackLayout, Instrumentation, LoggedValue, ProgramDescriptor, RecordKind, Watch};
use crate::world::World;
use glam::{DVec3, Vec2, Vec3, Vec4};
use std::rc::Rc;

/// What one invocation received and emitted.
pub struct InvocationReport {
    /// All positions are relative to this.
    pub(crate) origin: DVec3,
    /// The position of each input vertex.
    pub inputs: Vec<Vec3>,
    /// The points passed to `show_control_point`, or else the inputs.
    pub(crate) control_points: Vec<Vec3>,
    /// Each call of `EmitVertex`, including those beyond `max_vertices`. Of several instances that share one input, it
    /// covers the first.
    pub emit_calls: Vec<CapturedVertex>,
    /// For each input vertex, `gl_Position` and every input by name.
    pub input_records: Vec<LoggedValue>,
    /// For each of `emit_calls`, `gl_Position` and every output by name.
    pub vertex_records: Vec<LoggedValue>,
    /// Whether those two lack values, because there were too many.
    is_truncated: bool,
    pub(crate) max_vertices: usize,
    pub(crate) output_primitive: Primitive,
    /// The primitives that resulted.
    pub output_vertices: Vec<CapturedVertex>,
    pub(crate) spaces: ShaderSpaces,
    /// The program that was captured.
    pub(crate) program: Rc<crate::shaders::LinkedProgram>,
}

impl InvocationReport {
    /// Returns a message for each likely mistake in the shader.
    pub fn list_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        if self.emit_calls.is_empty() {
            problems.push("no output: EmitVertex() was never called".into());
        } else if self.output_vertices.is_empty() {
            problems.push("no output: too few vertices before EndPrimitive() to form a primitive".into());
        }
        if let Some(index) = self.emit_calls.iter().position(|&vertex| !Vertex::from(vertex).is_finite()) {
            problems.push(format!("NaN or infinity in vertex {index}"));
        }
        let (count, max_vertices) = (self.emit_calls.len(), self.max_vertices);
        if self.is_truncated {
            problems.push(format!("only the first {count} vertices are shown, and max_vertices is {max_vertices}"));
        } else if count > max_vertices * self.program.count_invocations() {
            problems.push(format!("{count} vertices exceed max_vertices = {max_vertices}, which GL leaves undefined"));
        }
        problems
    }
}

/// Pads the components of a field with zeros.
fn read_vector(record: &LoggedValue, name: &str) -> Vec4 {
    let floats =
        record.get_fields().iter().find(|(other, _)| other == name).map_or_default(|(_, value)| value.get_floats());
    Vec4::from(std::array::from_fn(|index| floats.get(index).copied().unwrap_or(0.0)))
}

/// The draw calls that contain one invocation.
struct InvocationSearch<'a> {
    world: &'a World,
    frame: &'a FrameParameters,
    object: SceneObject,
    id: &'a InvocationId,
}

impl<'a> InvocationSearch<'a> {
    fn new(renderer: &Renderer, world: &'a World, frame: &'a FrameParameters, id: &'a InvocationId) -> Option<Self> {
        let object =
            renderer.passes.list_objects(world).into_iter().find(|object| object.descriptor.id == id.object_id)?;
        Some(Self { world, frame, object, id })
    }

    /// Returns a list, and a batch of it that draws only the invocation.
    fn find_batch(
        &self,
        renderer: &mut Renderer,
        debug_variant: DebugVariant,
        modify: impl Fn(ProgramDescriptor) -> ProgramDescriptor,
    ) -> Result<Option<(CaptureList, CaptureBatch)>, CaptureError> {
        let frustum = self.id.bounds.map_or(Frustum::UNBOUNDED, Frustum::from_bounds);
        let list =
            CaptureList::with_programs(renderer, self.world, self.frame, &self.object, frustum, debug_variant, modify)?;
        let mut batches = list.batches.iter().filter(|batch| batch.range.id == self.id.draw_id);
        let batch = batches.find_map(|batch| batch.select_invocation(self.id.primitive_index));
        Ok(batch.map(|batch| (list, batch)))
    }
}

/// Returns `None` if the invocation is no longer drawn.
pub fn inspect_invocation(
    renderer: &mut Renderer,
    world: &World,
    frame: &FrameParameters,
    id: &InvocationId,
) -> Result<Option<InvocationReport>, CaptureError> {
    let Some(search) = InvocationSearch::new(renderer, world, frame, id) else { return Ok(None) };
    let mut recorder = FeedbackRecorder::new(&renderer.gl)?;
    let Some((list, batch)) = search.find_batch(renderer, DebugVariant::None, |descriptor| descriptor)? else {
        return Ok(None);
    };
    let output = recorder.execute_capture(&list, &batch)?;
    let program = list.programs[list.get_call(&batch).program_index].clone();
    let (spaces, converter) = (list.get_spaces(&batch), list.create_converter(&batch));
    drop(list);

    let Some((list, batch)) = search.find_batch(renderer, DebugVariant::InterfaceLog, |descriptor| descriptor)? else {
        return Ok(None);
    };
    let ValueLog { values, is_truncated } = recorder.read_log(&list, &batch)?;
    let (mut input_records, mut vertex_records, mut control_points) = (Vec::new(), Vec::new(), Vec::new());
    for value in values {
        match value {
            LoggedValue::Record(RecordKind::Input, _) => input_records.push(value),
            LoggedValue::Record(..) => vertex_records.push(value),
            _ => control_points.push(Vec3::from_slice(value.get_floats())),
        }
    }
    // With `layout(invocations = N)`, each run logs the same inputs.
    input_records.truncate(batch.input_primitive.get_vertex_count());

    let locate_input = |record| match (read_vector(record, "gl_Position"), spaces.input_space) {
        (position, CoordinateSpace::Clip) => converter.convert_position(position),
        (position, space) => (spaces.compute_world_from(space).transform_point3(position.truncate().as_dvec3())
            - output.origin)
            .as_vec3(),
    };
    let inputs = Vec::from_iter(input_records.iter().map(locate_input));
    let convert_record = |record| match &program.feedback_layout {
        Some(FeedbackLayout::Outputs(outputs)) => {
            let components = outputs.iter().flat_map(|output| {
                read_vector(record, &output.name).to_array().into_iter().take(output.component_count)
            });
            let vertex = converter.convert_vertex(
                outputs,
                &Vec::from_iter(read_vector(record, "gl_Position").to_array().into_iter().chain(components)),
            );
            CapturedVertex { normal: output.normal_transform * vertex.normal, ..vertex }
        }
        _ => {
            let [position, normal, uv, albedo] =
                ["v_position", "v_normal", "v_uv", "v_albedo"].map(|name| read_vector(record, name).truncate());
            CapturedVertex {
                position,
                normal,
                uv: Vec2::new(uv.x, uv.y),
                albedo,
                primitive_index: id.primitive_index as u32,
            }
        }
    };
    Ok(Some(InvocationReport {
        origin: output.origin,
        control_points: if control_points.is_empty() { inputs.clone() } else { control_points },
        inputs,
        emit_calls: vertex_records.iter().map(convert_record).collect(),
        input_records,
        vertex_records,
        is_truncated,
        max_vertices: program.program.geometry_layout.map_or(0, |layout| layout.max_vertices),
        output_primitive: output.primitive,
        output_vertices: output.vertices,
        spaces,
        program,
    }))
}

/// Returns the value of `watch` each time that its line runs in the invocation of `report`: first in the vertex stage,
/// and then in the geometry stage. A watch that does not compile is a [`CaptureError::Shader`].
pub fn evaluate_watch(
    renderer: &mut Renderer,
    world: &World,
    frame: &FrameParameters,
    (id, report): (&InvocationId, &InvocationReport),
    watch: &Watch,
) -> Result<ValueLog, CaptureError> {
    let stages = watch.list_stages(&report.program);
    if stages.is_empty() {
        let names = Vec::from_iter(report.program.stages.iter().map(|stage| stage.source.files[0].path.as_str()));
        let message = format!(
            "cannot watch `{}`: the vertex and geometry stages of {} are {}, and do not include this file",
            watch.expression,
            id.object_id,
            names.join(" and ")
        );
        return Err(CaptureError::Shader(Diagnostic::new(&watch.file_name, message).into()));
    }
    let mut log = ValueLog::default();
    let Some(search) = InvocationSearch::new(renderer, world, frame, id) else { return Ok(log) };
    let mut recorder = FeedbackRecorder::new(&renderer.gl)?;
    for stage in stages {
        let mut find_batch = |is_array| {
            let instrumentation = Instrumentation::WatchLog { watch: watch.clone(), stage, is_array };
            let input = if stage == Stage::Vertex { Some(report.program.input) } else { None };
            search.find_batch(renderer, DebugVariant::WatchLog, |descriptor| ProgramDescriptor {
                instrumentation: instrumentation.clone(),
                input: input.unwrap_or(descriptor.input),
                ..descriptor
            })
        };
        let found = find_batch(false).or_else(|error| match error {
            CaptureError::Shader(errors) => {
                find_batch(true).map_err(|_| CaptureError::Shader(watch.describe_failure(&errors).into()))
            }
            error => Err(error),
        })?;
        if let Some((list, batch)) = found {
            let ValueLog { values, is_truncated } = recorder.read_log(&list, &batch)?;
            log.values.extend(values);
            log.is_truncated |= is_truncated;
        }
    }
    Ok(log)
}
