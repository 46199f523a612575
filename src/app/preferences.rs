//! What the window remembers from one run to the next. It is a convenience, so a file that cannot be read or written is ignored.

use super::project::ProjectLocation;
use crate::io::write_file;
use image::RgbImage;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const MAX_RECENT_FILES: usize = 8;
const THUMBNAIL_SIZE: [u32; 2] = [240, 135];

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumString, strum::VariantArray)]
pub(crate) enum PanelTab {
    #[default]
    Scene,
    Shaders,
    Time,
    Readouts,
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
    directory: Option<PathBuf>,
    pub(crate) layout: Layout,
    pub(crate) has_seen_hint: bool,
    /// Absolute paths, newest first.
    pub(crate) recent_files: Vec<String>,
    /// Built-in names and absolute paths.
    pub(crate) solved_lessons: BTreeSet<String>,
    /// For each built-in scene, model or shader that has been saved, the absolute path of its latest scene file.
    saved_copies: BTreeMap<String, String>,
    /// The recent file that gets the next frame as its thumbnail.
    pending_thumbnail_id: Option<String>,
}

impl Preferences {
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
            saved_copies: serde_json::from_value(saved["saved_copies"].clone()).unwrap_or_default(),
            pending_thumbnail_id: None,
        }
    }

    /// Keeps the progress that another window has saved meanwhile.
    pub(crate) fn save_preferences(&self) {
        let Some(directory) = &self.directory else { return };
        let Layout { is_editor_open, is_panel_open, panel_tab, dock_fractions, text_scale } = &self.layout;
        let mut on_disk = Self::from_directory(self.directory.clone());
        on_disk.saved_copies.retain(|_, copy_id| self.saved_copies.values().all(|other| other != copy_id));
        on_disk.saved_copies.extend(self.saved_copies.clone());
        let saved = json!({
            "is_editor_open": is_editor_open,
            "is_panel_open": is_panel_open,
            "panel_tab": panel_tab.to_string(),
            "dock_fractions": dock_fractions,
            "text_scale": text_scale,
            "has_seen_hint": self.has_seen_hint,
            "recent_files": self.recent_files,
            "solved_lessons": &self.solved_lessons | &on_disk.solved_lessons,
            "saved_copies": on_disk.saved_copies,
        });
        write_file(&directory.join("preferences.json"), format!("{saved:#}\n").as_bytes()).ok();
    }

    /// A saved copy of a lesson counts for that lesson too.
    pub(super) fn add_solved_lesson(&mut self, scene_id: &str) {
        let originals = self.saved_copies.iter().filter(|(_, copy_id)| *copy_id == scene_id);
        self.solved_lessons.extend(originals.map(|(original_id, _)| original_id.clone()));
        self.solved_lessons.insert(scene_id.into());
        self.save_preferences();
    }

    pub(super) fn add_saved_copy(&mut self, original_id: String, copy_id: String) {
        // The name of a deleted project is used again.
        self.saved_copies.retain(|_, other| *other != copy_id);
        self.saved_copies.insert(original_id, copy_id);
    }

    /// Returns the path at which the scene `original_id` was last saved, if that file still exists.
    pub(super) fn find_saved_copy(&self, original_id: &str) -> Option<&String> {
        self.saved_copies.get(original_id).filter(|path| Path::new(path).is_file())
    }

    /// A built-in scene is not listed.
    pub(super) fn add_recent_file(&mut self, location: &ProjectLocation) {
        self.pending_thumbnail_id = location.directory.as_ref().map(|_| location.scene_id.clone());
        let Some(id) = self.pending_thumbnail_id.clone() else { return };
        self.recent_files.retain(|other| *other != id);
        self.recent_files.insert(0, id);
        for dropped in self.recent_files.split_off(self.recent_files.len().min(MAX_RECENT_FILES)) {
            self.get_thumbnail_path(&dropped).map(std::fs::remove_file);
        }
        self.save_preferences();
    }

    pub(crate) fn get_thumbnail_path(&self, scene_id: &str) -> Option<PathBuf> {
        Some(self.directory.as_ref()?.join(format!("thumbnails/{:08x}.jpg", crc32fast::hash(scene_id.as_bytes()))))
    }

    /// Calls `read_image` only if a recent file is waiting for its thumbnail.
    pub(super) fn save_pending_thumbnail(&mut self, read_image: impl FnOnce() -> RgbImage) {
        let Some(scene_id) = self.pending_thumbnail_id.take() else { return };
        let [width, height] = THUMBNAIL_SIZE;
        let thumbnail = image::DynamicImage::from(read_image()).thumbnail(2 * width, 2 * width).resize_to_fill(
            width,
            height,
            image::imageops::Triangle,
        );
        let mut bytes = std::io::Cursor::new(Vec::new());
        if let (Some(path), Ok(())) =
            (self.get_thumbnail_path(&scene_id), thumbnail.write_to(&mut bytes, image::ImageFormat::Jpeg))
        {
            write_file(&path, bytes.get_ref()).ok();
        }
    }
}
