//! Bytes that wait on disk until a file's header, which must count them, has been written.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
};

/// A nameless file, which the system removes however the process ends.
pub(crate) struct Spool {
    file: BufWriter<File>,
    length: u64,
}

impl Spool {
    /// In the output's own folder, since the temporary one is often held in memory.
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self { file: BufWriter::with_capacity(1 << 16, tempfile::tempfile_in(folder)?), length: 0 })
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// Returns where the items went.
    pub fn append<T: bytemuck::Pod>(&mut self, items: &[T]) -> io::Result<Range<u64>> {
        let start = self.length;
        self.write_all(bytemuck::cast_slice(items))?;
        Ok(start..self.length)
    }

    /// Copies some of the bytes out. Nothing more may be appended afterwards.
    pub fn copy_to(&mut self, bytes: Range<u64>, output: &mut impl Write) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(bytes.start))?;
        io::copy(&mut self.file.get_ref().take(bytes.end - bytes.start), output).map(drop)
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.length += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
