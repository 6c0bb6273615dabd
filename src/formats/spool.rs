//! Bytes that wait until a file's header, which must count them, has been written.

use std::{
    io::{self, BufWriter, Seek, Write},
    path::Path,
};

use tempfile::SpooledTempFile;

const MOST_IN_MEMORY: usize = 1 << 22;

/// Memory, and beyond that a nameless file, which the system removes however the process ends.
pub(crate) struct Spool {
    file: BufWriter<SpooledTempFile>,
    length: u64,
}

impl Spool {
    /// In the output's own folder, since the temporary one is often held in memory.
    pub fn new(folder: &Path) -> Self {
        let file = tempfile::spooled_tempfile_in(MOST_IN_MEMORY, folder);
        Self { file: BufWriter::with_capacity(1 << 16, file), length: 0 }
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn copy_to(self, output: &mut impl Write) -> io::Result<()> {
        match self.file.into_inner()?.into_inner() {
            tempfile::SpooledData::InMemory(bytes) => output.write_all(bytes.get_ref()),
            tempfile::SpooledData::OnDisk(mut file) => {
                file.rewind()?;
                io::copy(&mut file, output).map(drop)
            }
        }
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.length += written as u64;
        Ok(written)
    }

    /// JSON comes a few bytes at a time, and the buffer has a quick way for those.
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.length += bytes.len() as u64;
        self.file.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
