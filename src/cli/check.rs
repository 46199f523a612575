//! `sward check`.

use super::headless::{check_scene_uniforms, create_renderer};
use super::options::{LoadedScene, SceneOptions};
use super::print_result;
use crate::diagnostic::{Diagnostics, Severity};
use crate::render::{DebugVariant, FrameParameters, ShaderVariant};
use crate::shaders::{PassKind, find_version_requirements};
use anstream::eprintln;
use anyhow::Result;
use std::collections::BTreeMap;

const CHECK_SIZE: glam::UVec2 = glam::UVec2::new(1280, 720);

/// Validate a scene, compile its shaders, and check their inputs, GL 3.3's minimum limits and any exercise
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sward check mine/scene.toml")]
pub(crate) struct CheckCommand {
    #[command(flatten)]
    scene: SceneOptions,
}

impl CheckCommand {
    pub(crate) fn run_command(self) -> Result<()> {
        let LoadedScene { file, world, sources } = self.scene.load_scene()?;
        let mut renderer = create_renderer(sources, &world)?;
        let descriptors = renderer.passes.describe_programs(&world, &ShaderVariant::list_all_raster_variants(&world));
        let programs = renderer.programs.link_programs(&descriptors)?;
        let frame = FrameParameters::from_time(&world, CHECK_SIZE, 0.0);
        renderer.link_frame_programs(&world, &frame)?;
        super::print_warnings(renderer.programs.get_sources().list_misnamed_files());
        // A shader that draws is valid, even if the outputs that these variants add keep it from linking.
        let mut link_variant =
            |variant| renderer.programs.link_programs(&renderer.passes.describe_programs(&world, &[variant]));
        let capture_programs = link_variant(ShaderVariant::for_capture(&world, false, DebugVariant::None));
        let view_programs = link_variant(ShaderVariant::for_debug_view(&world));
        let optional_programs = [&capture_programs, &view_programs].into_iter().flatten().flatten();
        let with_outputs =
            optional_programs.filter(|program| program.output_budget.is_some_and(|budget| budget.is_exceeded()));
        let mut warnings =
            renderer.list_warnings(&world, &Vec::from_iter(programs.iter().chain(with_outputs).cloned()));
        warnings.extend(crate::capture::diagnose_output(&mut renderer, &world, &frame));
        for program in programs.iter().filter(|program| program.has_user_code) {
            for requirement in find_version_requirements(&renderer.gl, &program.stages) {
                crate::diagnostic::push_unique(&mut warnings, requirement);
            }
        }
        for (object_id, inputs) in renderer.list_input_bindings(&world) {
            let rows = inputs.iter().map(|input| format!("\n  {:40} <- {}", input.declaration, input.source));
            print_result(format!("{object_id}:{}", String::from_iter(rows)))?;
        }
        if !warnings.is_empty() {
            let errors = warnings.into_iter().map(|warning| warning.with_severity(Severity::Error));
            return Err(Diagnostics(errors.collect()).into());
        }
        check_scene_uniforms(&world, &programs)?;

        let mut budgets_by_name = BTreeMap::<_, Vec<_>>::new();
        for program in programs.iter().filter(|program| program.descriptor.kind == PassKind::Color) {
            budgets_by_name.entry(program.descriptor.get_name()).or_default().extend(program.output_budget);
        }
        for (name, budgets) in budgets_by_name {
            let largest = budgets.into_iter().max_by_key(|budget| budget.max_vertices);
            let suffix = largest.map_or_default(|budget| format!(", geometry output at most {budget}"));
            print_result(format!("{name}: ok{suffix}"))?;
        }
        if let Err(reason) = capture_programs {
            eprintln!("note: {reason}");
        }
        // A built-in lesson that nobody has edited is valid as it is.
        let is_attempted =
            file.assets.path.is_some() || !renderer.programs.get_sources().list_edited_names().is_empty();
        match crate::capture::check_exercise(&mut renderer, &world)? {
            Some(difference) if is_attempted => return Err(difference.into()),
            Some(_) => print_result("exercise: not attempted")?,
            None if world.get_scene().exercise.is_some() => print_result("exercise: solved")?,
            None => {}
        }
        print_result(format!("{}: ok on {}", self.scene.get_name(), renderer.gl.get_renderer_name()))
    }
}
