//! Keeps the scene's watches on their lines while a shader is edited.

use crate::scene::{Override, Scene};
use crate::shaders::Watch;

/// Returns the changes that move the watches in the shader `name`, after lines before them were added or removed.
pub(super) fn list_watch_moves(scene: &Scene, name: &str, old_text: &str, new_text: &str) -> Vec<Override> {
    let old_line_count = old_text.split('\n').count();
    let new_line_count = new_text.split('\n').count();
    let line_pairs = old_text.rsplit('\n').zip(new_text.rsplit('\n'));
    let common_suffix_count = line_pairs.take_while(|(old, new)| old.trim() == new.trim()).count();
    let mut changes = Vec::new();
    for (index, settings) in scene.watches.iter().enumerate() {
        if let Ok(watch) = settings.at.parse::<Watch>()
            && watch.matches_name(name)
            && watch.line + common_suffix_count > old_line_count
            && let Some(line) = (watch.line + new_line_count).checked_sub(old_line_count)
            && line != watch.line
        {
            let at = format!("{}:{line}:{}", watch.file_name, watch.expression);
            changes.push(Override::new(format!("watches.{index}.at"), at));
        }
    }
    changes
}
