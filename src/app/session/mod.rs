//! The state of the window, the actions that change it, and its update from one frame to the next.
//!
//! `state` holds the data. `frame` draws it, `files` opens and saves it, and `dispatch` routes each action.

mod dispatch;
mod files;
mod frame;
mod state;

pub(crate) use state::{LaunchOptions, Session};
