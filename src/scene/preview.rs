//! The scene generated for a curve, mesh or shader file that is opened directly: upright, framed and lit.

use crate::formats::{Model, UpAxis};
use crate::shading::Srgb;
use toml_edit::Value;

const DEFAULT_BACKGROUND: Srgb = Srgb::from_hex(0x2b2f36);

fn format_studio(background: Srgb) -> String {
    format!(
        "version = 1\n\n[camera]\nfov = 35\n\n[render]\nbackground = \"{background}\"\n\n\
         [sun]\ndirection = 115\nelevation = 42\nstrength = 0.7\n"
    )
}

/// `stem` is that of shaders in the scene's directory.
pub(crate) fn generate_shader_scene_text(stem: &str) -> String {
    format!("{}\n[[primitives]]\nshaders = {}\n", format_studio(DEFAULT_BACKGROUND), Value::from(format!("./{stem}")))
}

/// `file_name` is the model's name within the scene's directory.
pub(crate) fn generate_scene_text(file_name: &str, model: &Model) -> String {
    let mut text = format_studio(model.background.unwrap_or(DEFAULT_BACKGROUND));
    if let Some(camera) = model.camera {
        let matrix = glam::DMat4::from_rotation_translation(camera.orientation, camera.eye).to_cols_array();
        text = text.replacen("fov = 35", &format!("fov = {}\nto_world = {matrix:?}", camera.fov.clamp(1.0, 150.0)), 1);
    }
    for (list, count) in [("curves", model.strands.strands.len()), ("meshes", model.mesh.triangles.len())] {
        if count == 0 {
            continue;
        }
        text += &format!("\n[[{list}]]\nfile = {}\n", Value::from(file_name));
        if model.up_axis != UpAxis::Y {
            text += &format!("up = \"{}\"\n", <&str>::from(model.up_axis));
        }
    }
    text
}
