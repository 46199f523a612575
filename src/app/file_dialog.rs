//! The system's dialog for choosing a file. It is polled, so the window keeps drawing.

use super::actions::Action;
use super::object_actions::{NewObject, ObjectAction};
use super::session::Session;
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
}

impl Session {
    pub(super) fn poll_file_dialog(&mut self) {
        let Some(mut dialog) = self.file_dialog.take() else { return };
        match dialog.choice.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Pending => self.file_dialog = Some(dialog),
            Poll::Ready(Some(file)) if dialog.adds_to_scene => {
                self.run_action(Action::Object(ObjectAction::Add(NewObject::File(file.into()))))
            }
            Poll::Ready(Some(file)) => self.run_action(Action::OpenScene(file.into())),
            Poll::Ready(None) if dialog.start_time.elapsed() < MIN_DIALOG_DURATION => {
                self.overlays.is_picker_open = true;
                self.show_notification(
                    "This desktop has no file dialog (xdg-desktop-portal or zenity). Type the file's path instead.",
                );
            }
            Poll::Ready(None) => {}
        }
    }
}
