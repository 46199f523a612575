//! Reads the values that an instrumented shader logs.

use super::list::CaptureBatch;
use super::{CaptureList, FeedbackRecorder};
use crate::gl::{GlError, Primitive};
use crate::shaders::{LogEntry, LoggedValue, SELECTED_ENTRY};

/// Each entry takes one draw command. The largest output that GL 3.3 guarantees needs about a tenth of this.
const MAX_ENTRY_COUNT: usize = 8192;

/// The values that one invocation logged, in order.
#[derive(Default)]
pub struct ValueLog {
    /// For a vertex stage, those of each input vertex in turn.
    pub values: Vec<LoggedValue>,
    /// Whether there were more than the limit.
    pub is_truncated: bool,
}

impl FeedbackRecorder {
    /// Returns the entries at each of `indices` in turn, for each run of the logging stage.
    pub(super) fn read_entries(
        &mut self,
        list: &CaptureList,
        batch: &CaptureBatch,
        indices: std::ops::Range<i32>,
        max_instance_count: usize,
    ) -> Result<Vec<LogEntry>, GlError> {
        let (call, program) = (list.get_call(batch), &list.get_program(batch).program);
        let mut command = list.create_command(batch);
        command.instance_count = command.instance_count.min(max_instance_count);
        if program.geometry_layout.is_none() {
            command.primitive = Primitive::Points;
        }
        list.bind_program(batch);
        self.record_items(Primitive::Points, 1, indices.len() * command.vertices.len(), || {
            for index in indices.clone() {
                program.set_integer_uniform(SELECTED_ENTRY, index);
                call.vertex_array.execute_command(&command);
            }
        })
    }

    /// `batch` must be one primitive. Only its first instance is drawn.
    pub(super) fn read_log(&mut self, list: &CaptureList, batch: &CaptureBatch) -> Result<ValueLog, GlError> {
        let counts =
            Vec::from_iter(self.read_entries(list, batch, 0..1, 1)?.iter().map(|entry| entry.entry_count as usize));
        let max_count = counts.iter().copied().max().unwrap_or(0);
        let entries = self.read_entries(list, batch, 0..max_count.min(MAX_ENTRY_COUNT) as i32, 1)?;
        let schemas = &list.get_program(batch).log_schemas;
        let mut values = Vec::new();
        for (run_index, &count) in counts.iter().enumerate() {
            let mut entries = entries.iter().copied().skip(run_index).step_by(counts.len()).take(count);
            values.extend(std::iter::from_fn(|| LoggedValue::decode_value(&mut entries, schemas)));
        }
        Ok(ValueLog { values, is_truncated: max_count > MAX_ENTRY_COUNT })
    }
}
