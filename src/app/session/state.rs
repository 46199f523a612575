//! The state of the window.

use crate::app::file_dialog::FileDialog;
use crate::app::notifications::Notifications;
use crate::app::open_project::OpenProject;
use crate::app::preferences::Preferences;
use crate::app::project::{Environment, Project};
use crate::app::tools::paint::Brush;
use crate::app::view::Playback;
use crate::gl::{DeviceProfile, Gl};
use crate::render::{PassStatistics, Renderer};
use crate::scene::Scene;
use crate::shaders::LiveNumbers;
use crate::world::{SimulationTime, World};
use glam::UVec2;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

pub(crate) struct LaunchOptions {
    /// It has the command line's overrides.
    pub(crate) world: World,
    /// The value of `--shaders`.
    pub(crate) shader_option: Option<PathBuf>,
    /// In logical pixels.
    pub(crate) size: UVec2,
    /// The initial simulation time.
    pub(crate) seconds: f64,
}

#[derive(Default)]
pub(crate) struct OverlayState {
    /// Outside a lesson, and in one. A lesson has its text in the help's corner.
    pub(crate) is_help_open: [bool; 2],
    pub(crate) is_picker_open: bool,
    /// Hides every overlay without closing it.
    pub(crate) is_hidden: bool,
}

/// What the latest frames have cost.
#[derive(Default)]
pub(crate) struct FrameStatistics {
    /// The passes of the latest frames that were drawn with the Readouts tab open, oldest first.
    pub(crate) passes: VecDeque<Vec<PassStatistics>>,
    /// The time that the last frame took to cull and submit.
    pub(crate) cpu_milliseconds: f64,
    pub(crate) root_count: usize,
    /// The OpenGL error of the last frame.
    pub(crate) error: Option<String>,
}

pub(crate) struct Session {
    pub(crate) renderer: Renderer,
    pub(crate) open: OpenProject,
    pub(super) environment: Environment,
    pub(crate) preferences: Preferences,
    pub(crate) overlays: OverlayState,
    pub(crate) notifications: Notifications,
    pub(crate) statistics: FrameStatistics,
    pub(crate) brush: Brush,
    pub(super) file_dialog: Option<FileDialog>,
    /// When the user was last asked to confirm leaving unsaved changes.
    pub(super) confirmation_time: Option<Instant>,
    /// The recovery file that the user was last told about. No other may be discarded.
    pub(super) offered_recovery_path: Option<PathBuf>,
}

impl Session {
    pub(crate) fn new(gl: &Gl, options: LaunchOptions, environment: Environment) -> Self {
        let LaunchOptions { world, shader_option, size, seconds } = options;
        let time = world.advance_time(SimulationTime::default(), seconds);
        let mut renderer = Renderer::new(gl, DeviceProfile::from_context(gl), Default::default());
        renderer.programs.live_numbers = LiveNumbers::OnDemand;
        let project = Project::new(world, shader_option, environment.clone());
        let mut open =
            OpenProject::new(project, &mut renderer, size, Playback { time, is_paused: false, time_scale: 1.0 });
        // As in `render`, `--time` is a time along the tour.
        open.view.tour_start_seconds = open.view.tour_start_seconds.map(|_| 0.0);
        Self {
            renderer,
            open,
            preferences: Preferences::from_directory(environment.state_directory.clone()),
            environment,
            overlays: OverlayState::default(),
            notifications: Notifications::default(),
            statistics: FrameStatistics::default(),
            brush: Brush::default(),
            file_dialog: None,
            confirmation_time: None,
            offered_recovery_path: None,
        }
    }

    pub(crate) fn get_world(&self) -> &World {
        self.open.project.get_world()
    }

    pub(crate) fn get_scene(&self) -> &Scene {
        self.open.project.get_scene()
    }

    pub(crate) fn is_help_open(&self) -> bool {
        self.overlays.is_help_open[usize::from(self.get_scene().lesson.is_some())]
    }

    /// Returns true if something on screen shows which object is selected.
    pub(crate) fn is_selection_shown(&self) -> bool {
        self.open.selection.is_picked || self.preferences.layout.is_panel_open
    }

    pub(crate) fn set_view_size(&mut self, size: UVec2) {
        self.open.view.set_size(size, self.open.project.get_scene());
    }

    /// Call it after anything that may have changed the project.
    pub(super) fn follow_project(&mut self) {
        self.open.follow_project(&self.renderer);
        self.open.update_journal();
        self.notifications.show_backups(self.open.project.take_backup_messages());
    }
}
