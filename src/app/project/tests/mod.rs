//! Tests of a project's state, with no window.

mod examples;
mod model;
mod sandbox;
