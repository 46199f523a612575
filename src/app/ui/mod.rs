//! The user interface: docks around the view, and cards and handles over it. It only reads the session, and returns actions.

mod brush;
mod cards;
mod curve_handles;
mod editor;
mod gizmo;
mod help;
mod inspector;
mod invocation;
mod menu;
mod outline;
mod output;
mod panel;
mod picker;
mod plots;
mod projection;
mod settings;
#[cfg(test)]
mod tests;
mod theme;
mod trace_split;
mod widgets;
mod workbench;

pub(super) use output::UiOutput;
pub(super) use theme::{DOCK_COLOR, RESIZE_GRAB_RADIUS, apply_style, choose_zoom_factor};
pub(super) use workbench::Workbench;
