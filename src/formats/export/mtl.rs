//! The MTL file and textures that accompany an exported OBJ, in the dialect that Blender reads.

use super::image::encode_png;
use super::mesh::SidecarFile;
use crate::shading::{Material, MaterialKind, Srgb};
use glam::Vec3;
use std::io;
use std::path::Path;

/// Marks a material library that a later export may replace.
const HEADER: &str = "# Exported by Sward\n";

/// Returns `stem`, with a number appended if the library of that name beside `obj_path` came from another program.
pub(super) fn choose_library_stem(obj_path: &Path, stem: &str) -> String {
    let is_available = |stem: &String| {
        let path = obj_path.with_file_name(format!("{stem}.mtl"));
        !path.exists() || std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(HEADER.as_bytes()))
    };
    let numbered = (1..).map(|number| format!("{stem}-{number}"));
    std::iter::once(stem.into()).chain(numbered).find(is_available).unwrap_or_default()
}

/// Returns `{stem}.mtl`, and a PNG for each distinct texture. Each material has the name that it is paired with.
pub(super) fn build_material_files(stem: &str, materials: &[(String, Material)]) -> io::Result<Vec<SidecarFile>> {
    let mut files = Vec::new();
    let mut text = String::from(HEADER);
    for (index, (name, material)) in materials.iter().enumerate() {
        text += &format_material(name, material);
        if let Some(texture) = &material.texture {
            let has_same_image = |other: &Material| {
                other.color == material.color
                    && other.texture.as_ref().is_some_and(|other| std::sync::Arc::ptr_eq(other, texture))
            };
            let first_user = materials.iter().position(|(_, other)| has_same_image(other)).unwrap_or(index);
            let image_name = format!("{stem}.texture{first_user}.png");
            for (keyword, is_used) in [("map_Kd", true), ("map_d", material.has_cutout())] {
                if is_used {
                    text += &format!("{keyword} {image_name}\n");
                }
            }
            if first_user == index {
                // `map_Kd` replaces `Kd`, so the colour is multiplied into the image.
                let mut image = texture.image.clone();
                for texel in image.pixels_mut().filter(|_| material.color != Vec3::ONE) {
                    let color = Srgb([texel[0], texel[1], texel[2]]).to_linear() * material.color;
                    texel.0[..3].copy_from_slice(&Srgb::from_linear(color).0);
                }
                encode_png(&image, &mut files.push_mut(SidecarFile { name: image_name, bytes: Vec::new() }).bytes)?;
            }
        }
        if let Some(texture) = &material.emission_texture {
            let image_name = format!("{stem}.emission{index}.png");
            text += &format!("map_Ke {image_name}\n");
            encode_png(&texture.image, &mut files.push_mut(SidecarFile { name: image_name, bytes: Vec::new() }).bytes)?;
        }
        text += "\n";
    }
    files.push(SidecarFile { name: format!("{stem}.mtl"), bytes: text.into() });
    Ok(files)
}

fn format_material(name: &str, material: &Material) -> String {
    let Material { color, emission, roughness, ior, opacity, .. } = *material;
    let format_color = |color: Vec3| format!("{} {} {}", color.x, color.y, color.z);
    let model = match material.kind {
        MaterialKind::Unlit => "illum 0\nKs 0 0 0".into(),
        MaterialKind::Lambert => "illum 1\nKs 0 0 0".into(),
        MaterialKind::Glossy | MaterialKind::Leaf => "illum 2\nKs 0.5 0.5 0.5".into(),
        MaterialKind::Mirror => "illum 3\nKa 1 1 1\nKs 0.5 0.5 0.5".into(),
        MaterialKind::Glass => format!("illum 2\nKs 0.5 0.5 0.5\nTf 1 1 1\nPr {roughness}"),
    };
    let exponent = 1000.0 * (1.0 - roughness).powi(2);
    format!(
        "newmtl {name}\nKd {}\nKe {}\nNs {exponent}\nNi {ior}\nd {opacity}\n{model}\n",
        format_color(color),
        format_color(emission)
    )
}
