//! The scene picker: built-in scenes, lessons, recent files, and any other file.

use super::output::UiOutput;
use super::theme::{ACCENT_COLOR, SUCCESS_COLOR, WEAK_COLOR};
use super::widgets::show_text_editor;
use crate::app::action::Action;
use crate::app::session::Session;
use crate::conventions::find_shader_stem;
use crate::formats::import::find_importer;
use crate::scene::{SceneFile, list_built_in_scenes};
use egui::{Color32, RichText, TextureHandle, Ui};
use include_dir::{Dir, include_dir};
use std::path::{Path, PathBuf};

static THUMBNAILS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/thumbnails");
const THUMBNAIL_SIZE: egui::Vec2 = egui::vec2(152.0, 85.5);
const MAX_LISTED_FILES: usize = 60;

struct PickerEntry {
    /// What opens it.
    id: String,
    label: String,
    thumbnail: Option<TextureHandle>,
}

struct PickerContents {
    recent: Vec<PickerEntry>,
    showcase: Vec<PickerEntry>,
    lessons: Vec<PickerEntry>,
    /// In the working directory.
    files: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct ScenePicker {
    /// Loaded when the picker opens.
    contents: Option<PickerContents>,
}

fn load_contents(context: &egui::Context, session: &Session) -> PickerContents {
    let create_entry = |id: &str, label: String, bytes: &[u8]| {
        let thumbnail = image::load_from_memory(bytes).ok().map(|image| {
            let size = [image.width(), image.height()].map(|side| side as usize);
            context.load_texture(id, egui::ColorImage::from_rgb(size, &image.into_rgb8()), egui::TextureOptions::LINEAR)
        });
        PickerEntry { id: id.into(), label, thumbnail }
    };
    let create_built_in = |name: &str| {
        let lesson =
            SceneFile::open(name.as_ref()).and_then(|file| file.parse_scene(&[])).ok().and_then(|scene| scene.lesson);
        let label = lesson.filter(|_| name.starts_with("lesson")).map_or(name.into(), |lesson| lesson.title);
        create_entry(name, label, THUMBNAILS.get_file(format!("{name}.jpg")).map_or_default(|file| file.contents()))
    };
    let (lessons, mut showcase): (Vec<_>, Vec<_>) =
        list_built_in_scenes().map(create_built_in).partition(|entry| entry.id.starts_with("lesson"));
    showcase.sort_by_key(|entry| (entry.id != "meadow", entry.id.starts_with("blank")));
    let recent = session.preferences.recent_files.iter().filter(|id| Path::new(id).exists()).map(|id| {
        let path = Path::new(id);
        let named = if path.ends_with("scene.toml") { path.parent().unwrap_or(path) } else { path };
        let bytes = session.preferences.get_thumbnail_path(id).and_then(|path| std::fs::read(path).ok());
        create_entry(id, named.file_name().unwrap_or_default().to_string_lossy().into(), &bytes.unwrap_or_default())
    });
    let can_open = |path: &PathBuf| {
        let name = path.to_string_lossy();
        find_importer(path).is_some()
            || find_shader_stem(&name).is_some()
            || name.ends_with(".toml") && name != "Cargo.toml"
            || path.join("scene.toml").is_file()
    };
    let mut files = Vec::from_iter(
        Path::new(".")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().into())
            .filter(can_open)
            .take(MAX_LISTED_FILES),
    );
    files.sort();
    PickerContents { recent: recent.collect(), showcase, lessons, files }
}

fn show_entries(ui: &mut Ui, heading: &str, entries: &[PickerEntry], session: &Session, output: &mut UiOutput) {
    if entries.is_empty() {
        return;
    }
    ui.add_space(6.0);
    ui.label(RichText::new(heading).size(15.0).color(ACCENT_COLOR));
    ui.horizontal_wrapped(|ui| {
        for PickerEntry { id, label, thumbnail } in entries {
            let (rect, response) = ui.allocate_exact_size(THUMBNAIL_SIZE + egui::vec2(0.0, 22.0), egui::Sense::click());
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, label));
            let image_rect = egui::Rect::from_min_size(rect.min, THUMBNAIL_SIZE);
            match thumbnail {
                Some(texture) => egui::Image::new(texture).paint_at(ui, image_rect),
                None => _ = ui.painter().rect_filled(image_rect, 0, Color32::from_gray(50)),
            }
            if response.hovered() {
                ui.painter().rect_stroke(image_rect, 0, (2.0, ACCENT_COLOR), egui::StrokeKind::Inside);
            }
            let text = if session.preferences.solved_lessons.contains(id) {
                RichText::new(format!("✔ {label}")).color(SUCCESS_COLOR)
            } else {
                label.into()
            };
            let galley = egui::WidgetText::from(text).into_galley(
                ui,
                Some(egui::TextWrapMode::Truncate),
                THUMBNAIL_SIZE.x,
                egui::TextStyle::Body,
            );
            ui.painter().galley(image_rect.left_bottom() + egui::vec2(0.0, 2.0), galley, super::theme::TEXT_COLOR);
            if response.on_hover_text(id).clicked() {
                output.actions.push(Action::OpenScene(id.into()));
            }
        }
    });
}

impl ScenePicker {
    pub(super) fn forget_files(&mut self) {
        self.contents = None;
    }

    pub(super) fn show_picker(&mut self, ui: &mut Ui, session: &Session, output: &mut UiOutput) {
        let PickerContents { recent, showcase, lessons, files } =
            self.contents.get_or_insert_with(|| load_contents(ui.ctx(), session));
        ui.horizontal(|ui| {
            output.show_button(ui, "Back (Esc)", Action::TogglePicker);
            output.show_button(ui, "Open a file…", Action::ShowFileDialog { adds_to_scene: false });
            ui.spacing_mut().text_edit_width = 360.0;
            let path = show_text_editor(ui, "", "or type the path of a scene, a model or a shader", output);
            output.actions.extend(path.map(|path| Action::OpenScene(path.trim().trim_matches(['"', '\'']).into())));
        });
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if !files.is_empty() {
                ui.horizontal_wrapped(|ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                    ui.label(RichText::new("In this directory").color(WEAK_COLOR));
                    files.iter().for_each(|path| {
                        output.show_button(ui, &path.to_string_lossy(), Action::OpenScene(path.clone()))
                    });
                });
            }
            show_entries(ui, "Recent files", recent, session, output);
            show_entries(ui, "Scenes", showcase, session, output);
            let solved_count =
                lessons.iter().filter(|lesson| session.preferences.solved_lessons.contains(&lesson.id)).count();
            show_entries(ui, &format!("Lessons: {solved_count} of {} solved", lessons.len()), lessons, session, output);
        });
    }
}

#[test]
fn every_built_in_scene_has_a_thumbnail() {
    assert_eq!(
        list_built_in_scenes().find(|name| !THUMBNAILS.contains(format!("{name}.jpg"))),
        None,
        "run scripts/pictures"
    );
}
