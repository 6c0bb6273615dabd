//! Files that appear whole or not at all.

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// Ends the names of files that are still being written.
pub(crate) const PARTIAL_SUFFIX: &str = ".farland-partial";

/// A hidden file beside its destination. It is deleted when dropped, unless it has been committed.
pub(crate) struct Pending {
    file: NamedTempFile,
    pub path: PathBuf,
}

impl Pending {
    pub fn new(path: &Path) -> Result<Self> {
        // Through a link, to the file that the user means.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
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

    /// A buffered handle. It must be flushed before the commit, since dropping it hides errors.
    pub fn writer(&self) -> Result<BufWriter<fs::File>> {
        Ok(BufWriter::with_capacity(1 << 18, self.file.as_file().try_clone().map_err(Error::writing(&self.path))?))
    }

    pub fn commit(self) -> Result<()> {
        self.file
            .as_file()
            .sync_all()
            .and_then(|()| Ok(self.file.persist(&self.path).map(drop)?))
            .map_err(Error::writing(&self.path))
    }
}

/// Writes a file through `write`. If anything fails, an older file of that name is left as it was.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut BufWriter<fs::File>) -> io::Result<()>) -> Result<()> {
    let pending = Pending::new(path)?;
    let mut writer = pending.writer()?;
    write(&mut writer).and_then(|()| writer.flush()).map_err(Error::writing(path))?;
    drop(writer);
    pending.commit()
}
