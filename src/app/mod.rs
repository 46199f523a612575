//! The window. Each module imports only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | `project` | The open project's files, undo and recovery, with no GL and no egui |
//! | `camera_controller`, `quality`, `view` | The camera, the time and the quality of the frames |
//! | `preferences`, `notifications` | What outlives a run, and what the window tells the user |
//! | `tools` | Selecting, drawing a curve and painting |
//! | `jobs` | Work that follows the project's revisions: compiling, tracing, inspecting and checking an exercise |
//! | `editor_tabs` | The shaders that the editor lists |
//! | `open_project` | All of the above that belongs to one project. Opening another replaces it |
//! | `action`, `key_bindings`, `file_dialog` | The requests that keys and controls make |
//! | `session` | Applies actions, and advances one frame |
//! | `ui` | Reads the session, and returns actions |
//! | `window` | Events and the frame loop |

mod action;
mod camera_controller;
mod editor_tabs;
mod file_dialog;
mod jobs;
mod key_bindings;
mod notifications;
mod open_project;
mod preferences;
mod project;
mod quality;
mod session;
mod tools;
mod ui;
mod view;
mod window;

pub(crate) use session::LaunchOptions;
pub(crate) use window::run_window;
