//! The command line. Results go to stdout, and everything else to stderr.

mod bench;
mod check;
mod export;
mod headless;
mod info;
mod init;
mod inspect;
mod interrupt;
mod options;
mod render;
mod sequence;
mod trace;

use crate::app;
use anstream::eprintln;
use anyhow::Result;
use clap::{Parser, Subcommand};
use options::{SceneOptions, ViewOptions};
use std::io::Write;
use std::process::ExitCode;

const EXAMPLES: &str = "Examples:
  sward                                    fly through the meadow
  sward --set wind.strength=1              in a strong wind
  sward init mine && sward mine            copy its shaders to mine/glsl, and edit them while it runs
  sward lesson-1                           the first lesson; Page Down opens the next
  sward explode.geom                       run any geometry shader, and click it to inspect it
  sward model.hair                         view your own curves or mesh
  sward render -o meadow.png --time 2      an image, with no window
  sward trace curl -o curl.png             the same triangles, ray traced
  sward export tuft -o tuft.glb            a mesh for Blender";

/// A wind-blown meadow of Bézier grass, made by geometry shaders that you edit while it runs.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    view: ViewOptions,
}

#[derive(Subcommand)]
enum Command {
    Render(render::RenderCommand),
    Trace(trace::TraceCommand),
    Export(export::ExportCommand),
    Bench(bench::BenchCommand),
    Info(info::InfoCommand),
    Check(check::CheckCommand),
    Inspect(inspect::InspectCommand),
    Init(init::InitCommand),
    /// List every setting of a scene, with its default and range
    Settings,
    /// List the names by which the inputs of a plain shader are bound
    Bindings,
}

/// Runs the command that the process's arguments name.
pub fn run_command_line() -> ExitCode {
    let Arguments { command, scene, view } = Arguments::parse();
    if let Err(error) = interrupt::install_handler() {
        eprintln!("warning: Ctrl-C may leave a temporary file: {error}");
    }
    let result = match command {
        None => match open_window(&scene, &view) {
            Ok(()) if interrupt::is_interrupted() => return interrupt::INTERRUPTED_EXIT_CODE.into(),
            result => result,
        },
        Some(Command::Render(command)) => command.run_command(),
        Some(Command::Trace(command)) => command.run_command(),
        Some(Command::Export(command)) => command.run_command(),
        Some(Command::Bench(command)) => command.run_command(),
        Some(Command::Info(command)) => command.run_command(),
        Some(Command::Check(command)) => command.run_command(),
        Some(Command::Inspect(command)) => command.run_command(),
        Some(Command::Bindings) => print_result(crate::conventions::generate_bindings_page().trim_end()),
        Some(Command::Init(command)) => command.run_command(),
        Some(Command::Settings) => print_result(crate::scene::generate_settings_page().trim_end()),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    // There is no prefix, because editors expect `path:line:` at the start of a line.
    eprintln!("{error:#}");
    ExitCode::FAILURE
}

fn open_window(scene: &SceneOptions, view: &ViewOptions) -> Result<()> {
    let world = scene.load_scene()?.world;
    interrupt::defer_next_signal();
    let options =
        app::LaunchOptions { world, shader_option: scene.shaders.clone(), size: view.size, seconds: view.time };
    app::run_window(options, interrupt::is_interrupted)
}

/// Writes a line to stdout. A closed pipe, as `head` causes, is not an error.
fn print_result(line: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn print_warnings(warnings: Vec<crate::diagnostic::Diagnostic>) {
    for warning in warnings {
        eprintln!("{warning}");
    }
}
