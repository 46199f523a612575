//! Checks that the inspector and watches report what a shader computes, however it is written.

mod examples;
mod generated;
mod generator;
mod mutated;
