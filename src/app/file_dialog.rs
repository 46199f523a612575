//! The system's dialog for choosing a file. It is polled, so the window keeps drawing.

use super::action::{Action, ObjectAction};
use super::tools::additions::NewObject;
use anyhow::{Result, anyhow};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

/// Nobody cancels a dialog sooner than this, so one that ends sooner was never shown.
const MIN_DIALOG_DURATION: Duration = Duration::from_millis(400);

pub(crate) struct FileDialog {
    choice: Pin<Box<dyn Future<Output = Option<rfd::FileHandle>>>>,
    adds_to_scene: bool,
    start_time: Instant,
}

impl FileDialog {
    pub(super) fn new(adds_to_scene: bool) -> Self {
        let title = if adds_to_scene { "Add a model or a shader" } else { "Open a scene, a model or a shader" };
        let dialog =
            rfd::AsyncFileDialog::new().set_title(title).set_directory(std::env::current_dir().unwrap_or_default());
        Self { choice: Box::pin(dialog.pick_file()), adds_to_scene, start_time: Instant::now() }
    }

    /// Returns the action for the chosen file, or `None` if the user has cancelled.
    pub(super) fn poll_choice(&mut self) -> Poll<Result<Option<Action>>> {
        self.choice.as_mut().poll(&mut Context::from_waker(Waker::noop())).map(|choice| match choice {
            Some(file) if self.adds_to_scene => {
                Ok(Some(Action::Object(ObjectAction::Add(NewObject::File(file.into())))))
            }
            Some(file) => Ok(Some(Action::OpenScene(file.into()))),
            None if self.start_time.elapsed() < MIN_DIALOG_DURATION => Err(anyhow!(
                "This desktop has no file dialog (xdg-desktop-portal or zenity). Type the file's path instead."
            )),
            None => Ok(None),
        })
    }
}
