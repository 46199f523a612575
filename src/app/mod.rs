//! The window.

mod actions;
mod adjustment;
mod brush;
mod camera_controller;
mod curve_drawing;
mod document;
mod editor_actions;
mod exercise;
mod file_dialog;
mod history;
mod hot_reload;
mod inspection;
mod key_bindings;
mod object_actions;
mod overlay;
mod preferences;
mod quality;
mod recovery;
mod scene_actions;
mod session;
mod shader_actions;
mod shader_editor;
mod sweep_job;
mod throttle;
mod trace_job;
mod ui;
mod viewer;

use crate::scene::{Override, SceneFile};
use crate::shaders::ShaderSources;
use crate::world::{World, textures};
use anstream::eprintln;
use anyhow::{Result, anyhow};
use glam::UVec2;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use viewer::Viewer;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

/// How often a window that is not drawing polls for changed files.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) struct LaunchOptions {
    pub(crate) file: SceneFile,
    /// From the command line. `world` has them applied.
    pub(crate) overrides: Vec<Override>,
    pub(crate) world: World,
    pub(crate) sources: ShaderSources,
    /// In logical pixels.
    pub(crate) size: UVec2,
    /// The initial simulation time.
    pub(crate) seconds: f64,
}

/// Opens the window, and returns when it is closed.
pub(crate) fn run_window(options: LaunchOptions) -> Result<()> {
    // Opening a window uses one core, so these are baked meanwhile.
    if options.world.get_scene().is_landscape() {
        std::thread::spawn(|| (LazyLock::force(&textures::WIND), LazyLock::force(&textures::GROUND_GRAIN)));
    }
    let mut builder = EventLoop::builder();
    // The default menu's Cmd+Q would end the process without the usual confirmation.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let event_loop = builder.build().map_err(|error| describe_display_error(&error.to_string()))?;
    let mut app = App { options: Some(options), viewer: None, result: Ok(()) };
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
        if let Some(viewer) = &mut self.viewer {
            viewer.schedule_frame();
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
