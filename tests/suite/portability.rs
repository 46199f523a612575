//! Mesa accepts GLSL that other drivers reject, so the shaders are also checked with Khronos's reference compiler.

use crate::support::{Workspace, open_world, write_file};
use std::collections::BTreeSet;
use std::process::Command;
use sward::render::{PassList, ShaderVariant};
use sward::shaders::{LiveNumbers, ShaderSources};

#[test]
fn every_shader_passes_the_reference_compiler() {
    let scenes = sward::scene::list_built_in_scenes().map(|name| open_world(name, ""));
    let debug_views =
        ["wireframe", "normals", "detail", "wind"].map(|view| open_world("meadow", &format!("render.view={view}")));
    let mut stages = BTreeSet::new();
    for world in scenes.chain(debug_views) {
        let variants =
            [ShaderVariant::list_all_raster_variants(&world), ShaderVariant::list_all_capture_variants(&world)];
        for descriptor in PassList::default().describe_programs(&world, &variants.concat()) {
            for live_numbers in [LiveNumbers::Never, LiveNumbers::Always] {
                let texts = descriptor.list_driver_texts(&mut ShaderSources::default(), live_numbers).unwrap();
                stages.extend(texts.into_iter().map(|(name, text)| (name.replace('/', "-"), text)));
            }
        }
    }

    let workspace = Workspace::new();
    let mut paths = Vec::new();
    for (index, (name, text)) in stages.into_iter().enumerate() {
        write_file(paths.push_mut(workspace.get_path(&format!("{index}-{name}"))), text);
    }
    let output = Command::new("glslangValidator").args(&paths).output().expect("this test needs glslangValidator");
    let log = String::from_utf8_lossy(&output.stdout);
    assert!(paths.len() > 100 && output.status.success() && !log.contains("WARNING"), "{log}");
}
