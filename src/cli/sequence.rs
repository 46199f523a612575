//! The options of the commands that can write a sequence of numbered files.

use anyhow::{Context, Result};
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(crate) struct SequenceOptions {
    /// Write frames A up to but not including B. The file name needs a placeholder for the number, such as %04d, unless it is a .gif or a .glb, which loops
    #[arg(long, value_name = "A..B", value_parser = parse_frame_range)]
    frames: Option<Range<u32>>,
    /// Frames per second, for --frames [default: 30]
    #[arg(long, value_name = "N", value_parser = parse_frame_rate)]
    fps: Option<f64>,
}

impl SequenceOptions {
    pub(crate) fn get_frame_rate(&self) -> f64 {
        self.fps.unwrap_or(30.0)
    }

    pub(crate) fn get_frame_indices(&self) -> Range<u32> {
        if self.fps.is_some() && self.frames.is_none() {
            anstream::eprintln!("warning: --fps has an effect only with --frames");
        }
        self.frames.clone().unwrap_or(0..1)
    }

    /// Returns true if `--frames` is given, and `pattern` has no placeholder for the frame's number.
    pub(crate) fn shares_one_file(&self, pattern: &Path) -> bool {
        self.frames.is_some() && substitute_index(pattern, 0).is_none()
    }

    /// Depends only on `index`, so that any subrange gives the same frames as the whole sequence.
    pub(crate) fn get_seconds(&self, start_seconds: f64, index: u32) -> f64 {
        start_seconds + f64::from(index) / self.get_frame_rate()
    }

    /// With `--frames`, substitutes `index` for the `%d` or `%04d` in `pattern`.
    pub(crate) fn format_path(&self, pattern: &Path, index: u32) -> Result<PathBuf> {
        if self.frames.is_none() {
            return Ok(pattern.into());
        }
        substitute_index(pattern, index).with_context(|| {
            format!(
                "{} has no placeholder for the frame number; expected a name like out/%04d.{}",
                pattern.display(),
                pattern.extension().unwrap_or("png".as_ref()).display()
            )
        })
    }
}

fn substitute_index(pattern: &Path, index: u32) -> Option<PathBuf> {
    let (prefix, rest) = pattern.to_str()?.rsplit_once('%')?;
    let (digits, suffix) = rest.split_once('d')?;
    let width = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()?.into() };
    Some(format!("{prefix}{index:0width$}{suffix}").into())
}

fn parse_frame_range(text: &str) -> Result<Range<u32>, &'static str> {
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range.filter(|range| !range.is_empty()).ok_or("expected A..B with A less than B, such as 0..90")
}

fn parse_frame_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.001..=10_000.0).contains(rate)).ok_or("expected a number from 0.001 to 10000")
}
