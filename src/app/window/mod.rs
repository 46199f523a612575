//! The window's events and its frame loop.

mod event_loop;
mod overlay;
mod throttle;
mod viewer;

pub(crate) use event_loop::run_window;
