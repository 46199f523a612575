//! Checks the scene's exercise after each change.

use super::revision::Revision;
use crate::capture::check_exercise;
use crate::render::Renderer;
use crate::world::World;
use std::time::{Duration, Instant};

/// The check waits this long after a change, so that the change is seen first and a drag is not slowed.
const CHECK_DELAY: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(crate) struct ExerciseStatus {
    /// An error tells how the geometry differs. `None` without an exercise, and until the first check.
    pub(crate) result: Option<Result<(), String>>,
    /// The revision that has been checked, or that will be at `check_time`.
    revision: Option<Revision>,
    check_time: Option<Instant>,
}

impl ExerciseStatus {
    pub(crate) fn shows_reference(&self) -> bool {
        matches!(self.result, Some(Err(_)))
    }

    /// Runs the check if it is due. Returns true if the exercise has just been solved.
    pub(crate) fn update_result(&mut self, renderer: &mut Renderer, world: &World, revision: Revision) -> bool {
        if self.revision.replace(revision) != Some(revision) {
            self.check_time = Some(Instant::now() + CHECK_DELAY);
        }
        if self.check_time.take_if(|time| Instant::now() > *time).is_none() {
            return false;
        }
        let was_solved = matches!(self.result.take(), Some(Ok(())));
        if world.get_scene().exercise.is_none() {
            return false;
        }
        let result = self.result.insert(match check_exercise(renderer, world) {
            Ok(None) => Ok(()),
            Ok(Some(difference)) => Err(difference.message.trim_prefix("the exercise is not solved: ").into()),
            Err(error) => Err(error.to_string()),
        });
        result.is_ok() && !was_solved
    }
}
