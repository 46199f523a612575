//! Runs winit's event loop until the window closes or a signal arrives.

use super::viewer::Viewer;
use crate::app::session::LaunchOptions;
use crate::world::textures;
use anstream::eprintln;
use anyhow::{Result, anyhow};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

/// How often a window that is not drawing polls for changed files.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Opens the window, and returns when it is closed or when `is_interrupted` returns true.
pub(crate) fn run_window(options: LaunchOptions, is_interrupted: fn() -> bool) -> Result<()> {
    // Opening a window uses one core, so these are baked meanwhile.
    if options.world.get_scene().is_landscape() {
        std::thread::spawn(|| (LazyLock::force(&textures::WIND), LazyLock::force(&textures::GROUND_GRAIN)));
    }
    let mut builder = EventLoop::builder();
    // The default menu's Cmd+Q would end the process without the usual confirmation.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let event_loop = builder.build().map_err(|error| describe_display_error(&error.to_string()))?;
    let mut app = App { options: Some(options), viewer: None, is_interrupted, result: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.result
}

fn describe_display_error(message: &str) -> anyhow::Error {
    // winit's message starts with a location in its own source.
    let cause =
        message.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(message, |(_, cause)| cause);
    anyhow!(
        "cannot open a window: {}. With no display, `sward render -o meadow.png` writes an image",
        cause.trim_end_matches('.')
    )
}

struct App {
    /// Taken when the window opens.
    options: Option<LaunchOptions>,
    viewer: Option<Viewer>,
    is_interrupted: fn() -> bool,
    result: Result<()>,
}

impl App {
    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.result = result;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(options) = self.options.take() {
            let result = Viewer::open(event_loop, options).map(|viewer| self.viewer = Some(viewer));
            self.exit_on_error(event_loop, result);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(viewer) = &mut self.viewer {
            let result = viewer.handle_event(event_loop, &event);
            self.exit_on_error(event_loop, result);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match &mut self.viewer {
            Some(viewer) if (self.is_interrupted)() => {
                viewer.finish_input(event_loop);
                event_loop.exit();
            }
            Some(viewer) => viewer.schedule_frame(),
            None => {}
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(Instant::now() + IDLE_POLL_INTERVAL));
    }

    /// GL objects must be dropped while the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(mut viewer) = self.viewer.take() {
            viewer.save_state();
            eprintln!("{}", viewer.format_summary());
        }
    }
}
