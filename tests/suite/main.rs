//! Tests of the whole program. They need OpenGL, Xvfb and xdotool, and fail without them: run `scripts/test`.

mod blades;
mod bvh;
mod commands;
mod csv;
mod curves;
mod data_loss;
mod docs;
mod engine_exports;
mod exports;
mod frames;
mod gltf;
mod golden;
mod ground;
mod importers;
mod imports;
mod instrumentation;
mod landscape;
mod lessons;
mod lighting;
#[cfg(unix)]
mod limits;
mod lines;
mod maps;
mod materials;
mod meadow;
#[cfg(target_os = "linux")]
mod panel;
mod plain;
mod ply;
mod portability;
#[cfg(target_os = "linux")]
mod projects;
#[cfg(target_os = "linux")]
mod recovery;
mod reloading;
mod scenes;
mod shader_errors;
mod support;
mod svg;
mod tracing;
mod watches;
#[cfg(target_os = "linux")]
mod window;
