//! Writes centre lines, as a `.hair` file or as the lines of an `.obj`.

use super::obj::{append_index, append_numbers};
use super::spool::Spool;
use super::{ExportError, get_lowercase_extension};
use crate::geometry::ControlPoint;
use crate::io::AtomicFile;
use crate::shading::Srgb;
use glam::DVec3;
use std::io::{self, Write};
use std::path::Path;

/// It has arrays of segment counts, points, thicknesses and colours.
const HAIR_FLAGS: u32 = 1 | 2 | 4 | 16;
const MAX_HAIR_SEGMENTS: usize = u16::MAX as usize;

/// A curve file that is being written.
pub(crate) struct StrandFile {
    file: AtomicFile,
    /// Set for a `.hair`: the arrays that [`HAIR_FLAGS`] names.
    hair_arrays: Option<[Spool; 4]>,
    pub(crate) strand_count: u32,
    point_count: u32,
}

impl StrandFile {
    pub(crate) fn create(path: &Path) -> Result<Self, ExportError> {
        let hair_arrays = match get_lowercase_extension(path).as_str() {
            "hair" => Some(Default::default()),
            "obj" => None,
            _ => {
                return Err(ExportError::UnknownExtension {
                    path: path.into(),
                    expected: ".hair or .obj, with --lines",
                });
            }
        };
        Ok(Self { file: AtomicFile::create(path)?, hair_arrays, strand_count: 0, point_count: 0 })
    }

    /// `points` lie on the strand, and are relative to `origin`. Fewer than two are skipped.
    pub(crate) fn add_strand(&mut self, origin: DVec3, points: &[ControlPoint]) -> Result<(), ExportError> {
        let Self { file, hair_arrays, strand_count, point_count } = self;
        let mut write_part = |writer: &mut dyn Write, points: &[ControlPoint]| -> io::Result<()> {
            let mut text = Vec::new();
            for point in points {
                let (position, color) =
                    (origin + point.position.as_dvec3(), Srgb::encode_channels(point.color.saturate()));
                if let Some([_, positions, widths, colors]) = hair_arrays {
                    positions.append_bytes(bytemuck::bytes_of(&position.as_vec3()))?;
                    widths.append_bytes(&point.width.to_le_bytes())?;
                    colors.append_bytes(bytemuck::bytes_of(&color))?;
                } else {
                    append_numbers(&mut text, "v", position.to_array().map(|value| (value * 1e7).round() / 1e7));
                    append_numbers(&mut text, "", color.to_array().map(|value| (value * 1e3).round() / 1e3));
                    text.push(b'\n');
                }
            }
            if let Some([segment_counts, ..]) = hair_arrays {
                segment_counts.append_bytes(&(points.len() as u16 - 1).to_le_bytes())?;
            } else {
                text.push(b'l');
                (0..points.len() as u32).for_each(|offset| append_index(&mut text, b' ', *point_count + offset));
                text.push(b'\n');
            }
            (*strand_count, *point_count) = (*strand_count + 1, *point_count + points.len() as u32);
            writer.write_all(&text)
        };
        let mut starts = (0..points.len().saturating_sub(1)).step_by(MAX_HAIR_SEGMENTS - 1);
        Ok(file.append_with(|writer| {
            starts.try_for_each(|start| write_part(writer, &points[start..points.len().min(start + MAX_HAIR_SEGMENTS)]))
        })?)
    }

    pub(crate) fn commit_file(self) -> Result<(), ExportError> {
        (self.strand_count > 0).ok_or(ExportError::Empty)?;
        Ok(self.file.commit_with(|writer| {
            let Some(mut arrays) = self.hair_arrays else { return Ok(()) };
            let mut header = [0; 128];
            header[..16].copy_from_slice(
                [*b"HAIR", self.strand_count.to_le_bytes(), self.point_count.to_le_bytes(), HAIR_FLAGS.to_le_bytes()]
                    .as_flattened(),
            );
            header[40..57].copy_from_slice(b"Exported by Sward");
            writer.write_all(&header)?;
            arrays.iter_mut().try_for_each(|spool| spool.copy_to(writer))
        })?)
    }
}
