//! Locks that keep exports into one folder apart. The system lets go of them when a process dies.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use same_file::Handle;

const TURN: &str = ".farland-turn";
const RUNNING: &str = ".farland-running";

fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

fn is_granted(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

/// The sole right to judge or change whose a folder is. It is held only for a moment.
pub(super) struct Turn {
    folder: PathBuf,
    _locked: Handle,
}

impl Turn {
    pub fn take(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let path = folder.join(TURN);
        loop {
            let file = open(&path)?;
            file.lock()?;
            // Whoever had the turn has removed the file, and a lock counts only on the one that is there now.
            let locked = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|present| present == locked) {
                return Ok(Self { folder: folder.into(), _locked: locked });
            }
        }
    }

    /// Whether no export is running in the folder.
    pub fn is_idle(&self) -> io::Result<bool> {
        Ok(self.start(false)?.is_some())
    }

    /// A file that shows an export to be running for as long as it is open. None if another export is in the way:
    /// only `shared` ones, which make a tile each, run side by side.
    pub fn start(&self, shared: bool) -> io::Result<Option<File>> {
        let file = open(&self.folder.join(RUNNING))?;
        let attempt = if shared { file.try_lock_shared() } else { file.try_lock() };
        Ok(is_granted(attempt)?.then_some(file))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // A lock file that stays behind does no harm.
        if self.is_idle().unwrap_or(false) {
            let _ = fs::remove_file(self.folder.join(RUNNING));
        }
        let _ = fs::remove_file(self.folder.join(TURN));
    }
}
