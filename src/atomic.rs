//! Files that appear whole or not at all.

use std::{
    fs,
    io::{self, BufRead, BufReader, BufWriter, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// Ends the names of files that are still being written.
pub(crate) const PARTIAL_SUFFIX: &str = ".farland-partial";
const BUFFER_BYTES: usize = 1 << 18;

/// A hidden file beside its destination. It is deleted when dropped, unless it has been committed.
pub(crate) struct Pending {
    file: NamedTempFile,
    pub path: PathBuf,
}

impl Pending {
    pub fn new(path: &Path) -> Result<Self> {
        let path = path.to_owned();
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let create = || {
            let old = fs::metadata(&path).ok();
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                return Err(io::Error::other("it is not a regular file"));
            }
            fs::create_dir_all(folder)?;
            // Opened like any new file, so that it gets the usual permissions and not a secret's.
            let file = tempfile::Builder::new()
                .prefix(".")
                .suffix(PARTIAL_SUFFIX)
                .make_in(folder, |path| fs::File::create_new(path))?;
            old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions())).map(|()| file)
        };
        Ok(Self { file: create().map_err(Error::writing(&path))?, path })
    }

    /// Writes the contents through `write`, all the way to the disk.
    pub fn fill(&self, write: impl FnOnce(&mut BufWriter<fs::File>) -> io::Result<()>) -> Result<()> {
        let fill = || {
            let mut writer = BufWriter::with_capacity(BUFFER_BYTES, self.file.as_file().try_clone()?);
            write(&mut writer)?;
            writer.flush()?;
            writer.get_ref().sync_all()
        };
        fill().map_err(Error::writing(&self.path))
    }

    /// Whether the destination already holds the same bytes.
    pub fn equals_destination(&self) -> Result<bool> {
        let compare = || {
            let mut new = BufReader::with_capacity(BUFFER_BYTES, self.file.reopen()?);
            let mut old = BufReader::with_capacity(BUFFER_BYTES, fs::File::open(&self.path)?);
            loop {
                let new_bytes = new.fill_buf()?;
                let old_bytes = old.fill_buf()?;
                let length = new_bytes.len().min(old_bytes.len());
                if length == 0 || new_bytes[..length] != old_bytes[..length] {
                    return Ok(new_bytes.is_empty() && old_bytes.is_empty());
                }
                new.consume(length);
                old.consume(length);
            }
        };
        compare().map_err(Error::writing(&self.path))
    }

    pub fn commit(self) -> Result<()> {
        let mut partial = self.file.into_temp_path();
        // Not tempfile's `persist`, which on Windows cannot replace a file that an editor or an engine has open.
        fs::rename(&partial, &self.path).map_err(Error::writing(&self.path))?;
        partial.disable_cleanup(true);
        Ok(())
    }
}

/// Writes a file through `write`. If anything fails, an older file of that name is left as it was.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut BufWriter<fs::File>) -> io::Result<()>) -> Result<()> {
    // Through a link, to the file that the user means.
    let pending = Pending::new(&fs::canonicalize(path).unwrap_or_else(|_| path.into()))?;
    pending.fill(write)?;
    pending.commit()
}
