//! `sward inspect`.

use super::headless::{create_renderer, link_raster_programs};
use super::options::{LoadedScene, SceneOptions, ViewOptions};
use super::print_result;
use crate::capture::{
    CaptureError, InvocationId, InvocationList, evaluate_watch, inspect_invocation, list_inspectable_objects,
    pick_invocation,
};
use crate::render::{FrameParameters, Renderer};
use crate::shaders::{LoggedValue, Watch};
use crate::world::World;
use anstream::eprintln;
use anyhow::{Context, Result, bail, ensure};
use glam::DVec2;
use serde_json::{Map, Value, json};

/// Show the inputs, the vertices and any expression of one geometry shader invocation
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sward inspect explode.geom --index 3 --watch explode.geom:21:offset --json
  sward inspect lesson-3 --pixel 640,360")]
pub(crate) struct InspectCommand {
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    view: ViewOptions,
    /// The object, such as primitives.0 or grass. It may be omitted if there is only one
    #[arg(long, value_name = "NAME")]
    object: Option<String>,
    /// The input primitive, counted from 0 through every instance
    #[arg(long, value_name = "N", default_value = "0")]
    index: usize,
    /// Pick what is at this pixel instead, counted from the top left
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel, conflicts_with_all = ["object", "index"])]
    pixel: Option<DVec2>,
    /// Show an expression's value each time that a line runs. May be repeated
    #[arg(long = "watch", value_name = "FILE:LINE:EXPRESSION", value_parser = parse_watch)]
    watches: Vec<(String, Watch)>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn parse_pixel(text: &str) -> Result<DVec2, &'static str> {
    let coordinates = text.split_once(',').map(|(x, y)| [x, y].map(|coordinate| coordinate.trim().parse::<u16>()));
    let Some([Ok(x), Ok(y)]) = coordinates else { return Err("expected X,Y, such as 640,360") };
    Ok(DVec2::new(x.into(), y.into()) + 0.5)
}

fn parse_watch(text: &str) -> Result<(String, Watch)> {
    Ok((text.into(), text.parse()?))
}

impl InspectCommand {
    /// Returns the invocation, and its index in its object.
    fn select_invocation(
        &self,
        renderer: &mut Renderer,
        world: &World,
        frame: &FrameParameters,
    ) -> Result<(InvocationId, usize)> {
        let mut picked = None;
        if let Some(pixel) = self.pixel {
            ensure!(
                pixel.cmplt(frame.size.as_dvec2()).all(),
                "--pixel is outside the image, whose --size is {}x{}",
                frame.size.x,
                frame.size.y
            );
            picked = Some(
                pick_invocation(renderer, world, frame, pixel)?
                    .context("no geometry shader emits anything at or near that pixel")?,
            );
        }
        let objects = list_inspectable_objects(&renderer.passes, world);
        let available = Vec::from_iter(objects.iter().map(|object| object.descriptor.id.to_string()));
        let object = match (picked.as_ref().map(|id| id.object_id.to_string()).or(self.object.clone()), &objects[..]) {
            (_, []) => bail!("the scene has nothing that a geometry shader draws"),
            (None, [object]) => object,
            (None, _) => {
                bail!("give --object or --pixel, because the scene has several objects: {}", available.join(", "))
            }
            (Some(name), _) => (objects.iter().find(|object| object.descriptor.id.to_string() == name))
                .ok_or(CaptureError::UnknownObject { requested: name, available })?,
        };
        let invocations = InvocationList::new(renderer, world, frame, object)?;
        if let Some(id) = picked {
            let index = invocations.find_index(&id).context("the picked invocation is not among its object's")?;
            return Ok((id, index));
        }
        let id = invocations.get_id(self.index).with_context(|| {
            format!(
                "--index {} is out of range: {} has {} primitives, counted from 0",
                self.index,
                object.descriptor.id,
                invocations.count_invocations()
            )
        })?;
        Ok((id, self.index))
    }

    /// A watch that fails is reported after the rest, and makes the command fail.
    pub(crate) fn run_command(self) -> Result<()> {
        let LoadedScene { world, sources, .. } = self.scene.load_scene()?;
        let mut renderer = create_renderer(sources, &world)?;
        let frame = FrameParameters::from_time(&world, self.view.size, self.view.time);
        link_raster_programs(&mut renderer, &world, &frame)?;
        let (id, index) = self.select_invocation(&mut renderer, &world, &frame)?;
        let report = inspect_invocation(&mut renderer, &world, &frame, &id)?.context("that invocation is not drawn")?;

        let mut watches = self.watches.clone();
        for settings in &world.get_scene().watches {
            watches.push(parse_watch(&settings.at)?);
        }
        let mut logs = Vec::new();
        let mut errors = Vec::new();
        for (text, watch) in &watches {
            match evaluate_watch(&mut renderer, &world, &frame, (&id, &report), watch) {
                Ok(log) if log.is_truncated => {
                    eprintln!("warning: only the first {} values of {text} are shown", log.values.len());
                    logs.push((text, log.values));
                }
                Ok(log) => logs.push((text, log.values)),
                Err(error) => errors.push(error.to_string()),
            }
        }
        if self.json {
            let to_json = |values: &[LoggedValue]| Value::from_iter(values.iter().map(LoggedValue::to_json));
            print_result(json!({
                "object": id.object_id.to_string(),
                "index": index,
                "inputs": to_json(&report.input_records),
                "vertices": to_json(&report.vertex_records),
                "watches": Map::from_iter(logs.iter().map(|(text, values)| (text.to_string(), to_json(values)))),
                "problems": report.list_problems(),
            }))?;
        } else {
            let [inputs, vertices] = [("input", &report.input_records), ("vertex", &report.vertex_records)]
                .map(|(label, records)| LoggedValue::format_records(label, records).join("\n"));
            print_result(format!("{}, primitive {index}\n\n{inputs}\n\n{vertices}", id.object_id))?;
            for (text, values) in logs {
                let rows =
                    String::from_iter(values.iter().enumerate().map(|(index, value)| format!("\n{index:<6}  {value}")));
                print_result(format!("\n{text}{}", if values.is_empty() { "\nthe line did not run" } else { &rows }))?;
            }
            report.list_problems().iter().try_for_each(|problem| print_result(format!("\n{problem}")))?;
        }
        ensure!(errors.is_empty(), errors.join("\n"));
        Ok(())
    }
}
