//! The list of the scene's objects, and of its other sections.

use super::output::UiOutput;
use super::theme::WEAK_COLOR;
use crate::app::action::{Action, ObjectAction};
use crate::app::session::Session;
use crate::app::tools::additions::NewObject;
use crate::scene::{Scene, SectionPath};
use egui::{Button, RichText, Ui};

/// The sections that are objects, each with the noun for one.
const OBJECT_NOUNS: [(&str, &str); 11] = [
    ("terrain", "Terrain"),
    ("grass", "Grass"),
    ("grass.kinds", "Plant"),
    ("water", "Water"),
    ("trees", "Tree"),
    ("rocks", "Rocks"),
    ("particles", "Particles"),
    ("curves", "Curve"),
    ("meshes", "Mesh"),
    ("spheres", "Sphere"),
    ("primitives", "Shader"),
];
/// The settings whose value tells one object of a list from another.
const DESCRIPTIVE_KEYS: [&str; 6] = ["file", "shaders", "geometry_shader", "shape", "style", "material"];
const MAX_LIST_HEIGHT: f32 = 132.0;

fn find_noun(path: &str) -> Option<&'static str> {
    let name = path.trim_end_matches(|character: char| character.is_ascii_digit()).trim_suffix(".");
    OBJECT_NOUNS.iter().find(|(other, _)| *other == name).map(|&(_, noun)| noun)
}

/// Returns a name such as "Curve 0: tube".
pub(super) fn format_section_label(scene: &Scene, path: &str) -> String {
    let noun = find_noun(path)
        .map_or_else(|| path[..1].to_uppercase() + path[1..].split('.').next().unwrap_or_default(), String::from);
    let Some((_, index)) = path.rsplit_once('.') else { return noun };
    let detail = DESCRIPTIVE_KEYS
        .iter()
        .find_map(|key| Some(scene.get_section(path)?.get_value(key)?.as_str()?.rsplit('/').next()?.to_owned()));
    format!("{noun} {index}{}", detail.map_or_default(|detail| format!(": {detail}")))
}

pub(super) fn show_additions(ui: &mut Ui, session: &Session, output: &mut UiOutput) {
    let scene = session.get_scene();
    let add_object = |object| Action::Object(ObjectAction::Add(object));
    output.show_button(ui, "Curve, by clicking (J)", Action::ToggleCurveDrawing);
    output.show_button(ui, "Sphere", add_object(NewObject::Sphere));
    output.show_button(ui, "Model or shader from a file…", Action::ShowFileDialog { adds_to_scene: true });
    if scene.is_landscape() {
        for (label, list) in [("Tree", "trees"), ("Rocks", "rocks"), ("Particles", "particles")] {
            output.show_button(ui, label, add_object(NewObject::Scenery(list)));
        }
    }
    for (index, file) in scene
        .meshes
        .iter()
        .enumerate()
        .filter_map(|(index, mesh)| Some((index, mesh.file.as_ref()?)))
        .filter(|_| scene.grass.is_none())
        .take(8)
    {
        output.show_button(ui, &format!("Fur on {file}"), add_object(NewObject::Fur(index)));
    }
    if scene.grass.is_some() {
        output.show_button(ui, "Flowers", add_object(NewObject::Flowers));
    }
    for name in ["grass", "terrain", "wind", "clouds", "water", "mountains"]
        .into_iter()
        .filter(|name| scene.get_section(name).is_none())
    {
        output.show_button(ui, &format_section_label(scene, name), add_object(NewObject::Section(name)));
    }
}

pub(super) fn show_outline(ui: &mut Ui, session: &Session, output: &mut UiOutput) {
    let scene = session.get_scene();
    let paths = scene
        .list_section_paths()
        .into_iter()
        .filter(|section| section.is_present)
        .map(|SectionPath { path, .. }| path);
    let (objects, others): (Vec<_>, Vec<_>) = paths.partition(|path| find_noun(path).is_some());
    let selection = session.open.selection.path.as_deref().unwrap_or_default();
    let show_selector = |ui: &mut Ui, path: &String, output: &mut UiOutput| {
        let text = RichText::new(format_section_label(scene, path));
        let button =
            Button::selectable(path == selection, if scene.is_visible(path) { text } else { text.color(WEAK_COLOR) });
        if ui.add(if path.contains('.') { button.truncate() } else { button }).on_hover_text(path).clicked() {
            output.actions.push(Action::Object(ObjectAction::Select(path.clone())));
        }
    };
    let row_height = ui.spacing().interact_size.y;
    egui::ScrollArea::vertical().id_salt("outline").max_height(MAX_LIST_HEIGHT).auto_shrink([false, true]).show_rows(
        ui,
        row_height,
        objects.len(),
        |ui, rows| {
            for path in &objects[rows] {
                ui.horizontal(|ui| {
                    let response = ui.checkbox(&mut scene.is_visible(path), "").on_hover_text("Visible");
                    response
                        .widget_info(|| egui::WidgetInfo::labeled(egui::Role::CheckBox, true, format!("Show {path}")));
                    if response.changed() {
                        output.actions.push(Action::Object(ObjectAction::ToggleVisibility(Some(path.clone()))));
                    }
                    show_selector(ui, path, output);
                });
            }
        },
    );
    ui.horizontal(|ui| {
        ui.menu_button("Add…", |ui| show_additions(ui, session, output));
        ui.add_enabled_ui(selection.contains('.'), |ui| {
            output.show_button(ui, "Duplicate", Action::Object(ObjectAction::Duplicate))
        });
        let is_removable = scene.get_section(selection).is_some() && Scene::default().get_section(selection).is_none();
        ui.add_enabled_ui(is_removable, |ui| output.show_button(ui, "Delete", Action::Object(ObjectAction::Delete)));
    });
    ui.separator();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for path in
            others.iter().filter(|path| !path.contains('.') && !matches!(path.as_str(), "uniforms" | "bindings"))
        {
            show_selector(ui, path, output);
        }
    });
}
