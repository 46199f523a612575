//! The invocation that the inspector shows, and the values of the scene's watches in it.

use crate::capture::{CaptureError, InvocationId, InvocationReport, ValueLog, evaluate_watch, inspect_invocation};
use crate::render::{FrameParameters, Renderer};
use crate::scene::WatchSettings;
use crate::shaders::{LoggedValue, RecordKind, Watch};
use crate::world::World;
use anstream::eprintln;
use std::time::Instant;

/// One watch in the selected invocation.
pub(crate) struct WatchResult {
    pub(crate) settings: WatchSettings,
    /// Its values, or the reason why it has none.
    pub(crate) log: Result<ValueLog, String>,
}

pub(crate) struct Inspection {
    pub(crate) id: InvocationId,
    /// The frame in which it was picked. A later frame may omit it, for example because a dock has made the view smaller.
    picked_frame: FrameParameters,
    /// `None` if it is no longer drawn.
    pub(crate) report: Option<InvocationReport>,
    /// One for each of the scene's watches.
    pub(crate) watches: Vec<WatchResult>,
    /// The watch for the variable under the pointer in the editor, and its result.
    pub(crate) hovered_watch: Option<String>,
    pub(crate) hovered_result: Option<WatchResult>,
    /// The last of these is the selected vertex. `None` shows every vertex.
    pub(crate) visible_vertex_count: Option<usize>,
}

impl Inspection {
    pub(crate) fn new(id: InvocationId, picked_frame: FrameParameters) -> Self {
        Self {
            id,
            picked_frame,
            report: None,
            watches: Vec::new(),
            hovered_watch: None,
            hovered_result: None,
            visible_vertex_count: None,
        }
    }

    /// Returns the name of the geometry shader, and the line there that emitted the selected vertex.
    pub(crate) fn find_selected_line(&self) -> Option<(&str, usize)> {
        let report = self.report.as_ref()?;
        let LoggedValue::Record(RecordKind::Vertex { line, .. }, _) =
            report.vertex_records.get(self.visible_vertex_count?.checked_sub(1)?)?
        else {
            return None;
        };
        Some((&report.program.stages.last()?.source.files[0].name, *line))
    }

    /// Prints the result of each watch that is new, or whose error is.
    pub(crate) fn update_report(
        &mut self,
        renderer: &mut Renderer,
        world: &World,
        frame: &FrameParameters,
    ) -> Result<(), CaptureError> {
        self.picked_frame.simulation = frame.simulation.clone();
        self.report = inspect_invocation(renderer, world, frame, &self.id)?;
        let is_omitted = self.report.as_ref().is_none_or(|report| report.emit_calls.is_empty());
        let frame = if is_omitted { &self.picked_frame } else { frame };
        if is_omitted {
            self.report = inspect_invocation(renderer, world, frame, &self.id)?;
        }
        let previous_watches = std::mem::take(&mut self.watches);
        let Some(report) = &self.report else { return Ok(()) };
        let mut evaluate_text = |text: &str| {
            let watch = text.parse::<Watch>().map_err(|error| error.to_string())?;
            evaluate_watch(renderer, world, frame, (&self.id, report), &watch).map_err(|error| error.to_string())
        };
        self.hovered_result = self
            .hovered_watch
            .clone()
            .map(|at| WatchResult { log: evaluate_text(&at), settings: WatchSettings { at, ..Default::default() } });
        for settings in &world.get_scene().watches {
            let start = Instant::now();
            let log = evaluate_text(&settings.at);
            let is_known = |previous: &WatchResult| {
                previous.settings.at == settings.at && previous.log.as_ref().err() == log.as_ref().err()
            };
            match &log {
                _ if previous_watches.iter().any(is_known) => {}
                Ok(log) => eprintln!(
                    "watching {}: {} values in {} ms",
                    settings.at,
                    log.values.len(),
                    start.elapsed().as_millis()
                ),
                Err(error) => eprintln!("{error}"),
            }
            self.watches.push(WatchResult { settings: settings.clone(), log });
        }
        Ok(())
    }
}
