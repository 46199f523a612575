//! A temporary file for a part of a format whose header needs to know the size of that part.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};

/// The default size of a buffer would make system calls a large part of the time.
const BUFFER_BYTES: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Spool {
    /// Created by the first write.
    file: Option<BufWriter<File>>,
    pub(super) byte_count: u64,
}

impl Spool {
    #[inline]
    pub(super) fn append_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile()?)),
        };
        self.byte_count += bytes.len() as u64;
        file.write_all(bytes)
    }

    pub(super) fn copy_to(&mut self, writer: &mut dyn Write) -> io::Result<()> {
        if let Some(file) = &mut self.file {
            file.rewind()?;
            io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, file.get_mut()), writer)?;
        }
        Ok(())
    }
}
