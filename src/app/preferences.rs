//! What the window remembers from one run to the next. It is a convenience, so a file that cannot be read or written is ignored.

use super::recovery::get_scene_id;
use super::session::PanelTab;
use crate::io::write_file;
use crate::scene::SceneFile;
use image::RgbImage;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::PathBuf;

const MAX_RECENT_FILES: usize = 8;
const THUMBNAIL_SIZE: [u32; 2] = [240, 135];

fn get_state_directory() -> Option<PathBuf> {
    let directories = directories::ProjectDirs::from("", "", "sward")?;
    Some(directories.state_dir().unwrap_or(directories.data_local_dir()).into())
}

/// Which docks are open, and their sizes as fractions of the window's.
#[derive(Clone, PartialEq)]
pub(crate) struct Layout {
    pub(crate) is_editor_open: bool,
    pub(crate) is_panel_open: bool,
    pub(crate) panel_tab: PanelTab,
    /// Of the editor, the panel and the inspector. 0 is the default.
    pub(crate) dock_fractions: [f32; 3],
    pub(crate) text_scale: f32,
}

pub(crate) struct Preferences {
    /// `None` keeps them in memory.
    pub(super) directory: Option<PathBuf>,
    pub(crate) layout: Layout,
    pub(crate) has_seen_hint: bool,
    /// Absolute paths, newest first.
    pub(crate) recent_files: Vec<String>,
    /// See [`get_scene_id`].
    pub(crate) solved_lessons: BTreeSet<String>,
}

impl Preferences {
    pub(crate) fn load_preferences() -> Self {
        Self::from_directory(get_state_directory())
    }

    pub(super) fn from_directory(directory: Option<PathBuf>) -> Self {
        let bytes = directory.as_ref().and_then(|directory| std::fs::read(directory.join("preferences.json")).ok());
        let saved: Value = serde_json::from_slice(&bytes.unwrap_or_default()).unwrap_or_default();
        let layout = Layout {
            is_editor_open: saved["is_editor_open"] == true,
            is_panel_open: saved["is_panel_open"] == true,
            panel_tab: saved["panel_tab"].as_str().and_then(|name| name.parse().ok()).unwrap_or_default(),
            dock_fractions: serde_json::from_value(saved["dock_fractions"].clone()).unwrap_or_default(),
            text_scale: saved["text_scale"].as_f64().unwrap_or(1.0).clamp(0.5, 4.0) as f32,
        };
        Self {
            directory,
            layout,
            has_seen_hint: saved["has_seen_hint"] == true,
            recent_files: serde_json::from_value(saved["recent_files"].clone()).unwrap_or_default(),
            solved_lessons: serde_json::from_value(saved["solved_lessons"].clone()).unwrap_or_default(),
        }
    }

    /// Keeps the progress that another window has saved meanwhile.
    pub(crate) fn save_preferences(&self) {
        let Some(directory) = &self.directory else { return };
        let Layout { is_editor_open, is_panel_open, panel_tab, dock_fractions, text_scale } = &self.layout;
        let saved = json!({
            "is_editor_open": is_editor_open,
            "is_panel_open": is_panel_open,
            "panel_tab": panel_tab.to_string(),
            "dock_fractions": dock_fractions,
            "text_scale": text_scale,
            "has_seen_hint": self.has_seen_hint,
            "recent_files": self.recent_files,
            "solved_lessons": &self.solved_lessons | &Self::from_directory(self.directory.clone()).solved_lessons,
        });
        write_file(&directory.join("preferences.json"), format!("{saved:#}\n").as_bytes()).ok();
    }

    pub(super) fn add_solved_lesson(&mut self, file: &SceneFile) {
        self.solved_lessons.insert(get_scene_id(file));
        self.save_preferences();
    }

    /// Returns false for a built-in scene, which is not listed.
    pub(super) fn add_recent_file(&mut self, file: &SceneFile) -> bool {
        if file.assets.path.is_none() {
            return false;
        }
        let id = get_scene_id(file);
        self.recent_files.retain(|other| *other != id);
        self.recent_files.insert(0, id);
        for dropped in self.recent_files.split_off(self.recent_files.len().min(MAX_RECENT_FILES)) {
            self.get_thumbnail_path(&dropped).map(std::fs::remove_file);
        }
        self.save_preferences();
        true
    }

    pub(crate) fn get_thumbnail_path(&self, scene_id: &str) -> Option<PathBuf> {
        Some(self.directory.as_ref()?.join(format!("thumbnails/{:08x}.jpg", crc32fast::hash(scene_id.as_bytes()))))
    }

    pub(super) fn save_thumbnail(&self, file: &SceneFile, image: &RgbImage) {
        let [width, height] = THUMBNAIL_SIZE;
        let thumbnail = image::DynamicImage::from(image.clone()).thumbnail(2 * width, 2 * width).resize_to_fill(
            width,
            height,
            image::imageops::Triangle,
        );
        let mut bytes = std::io::Cursor::new(Vec::new());
        if let (Some(path), Ok(())) =
            (self.get_thumbnail_path(&get_scene_id(file)), thumbnail.write_to(&mut bytes, image::ImageFormat::Jpeg))
        {
            write_file(&path, bytes.get_ref()).ok();
        }
    }
}
