//! An export's folder, which never holds parts of two exports, and never loses a file that its user has changed.
//!
//! `meta.json` says whose files they are. It is written last; until then a hidden copy stands in for it, so
//! that an unfinished export does not look finished and can still be resumed. A forced replacement is built in
//! a hidden folder and moved in at the end, so that a failure leaves the old export whole.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use serde_json::Value;

use super::lock::Turn;
use crate::{
    atomic::{PARTIAL_SUFFIX, Pending, write_whole},
    error::{Error, Remedy, Result},
    recipe::FORMAT_VERSION,
};

pub(super) const META: &str = "meta.json";
const UNFINISHED: &str = ".farland-unfinished.json";
const STAGING: &str = ".farland-staging";
/// Between two looks at a folder in which the same export is running.
const PAUSE: Duration = Duration::from_millis(25);

/// What an export asks of its folder.
#[derive(Clone, Copy)]
pub(super) struct Claim<'a> {
    pub path: &'a Path,
    pub meta: &'a Value,
    pub force: bool,
    /// Whether other processes may write other tiles of the same export there meanwhile.
    pub shared: bool,
}

pub(super) struct Folder<'a> {
    claim: Claim<'a>,
    /// Where files are written: the folder itself, or the hidden one within it.
    pub path: PathBuf,
    /// The lock that shows the export to be running.
    running: Option<File>,
    /// The files that were left as they are because they differ from what the export makes.
    changed: Vec<PathBuf>,
}

/// The export that a folder's files belong to. A `meta.json` that is not ours reads as null.
fn owner(folder: &Path) -> Option<Value> {
    let bytes = fs::read(folder.join(UNFINISHED)).or_else(|_| fs::read(folder.join(META))).ok()?;
    Some(serde_json::from_slice(&bytes).unwrap_or_default())
}

/// The names that a `meta.json` lists, and never one that leads out of its folder.
fn listed(meta: &Value) -> impl Iterator<Item = &str> {
    let files = meta["files"].as_array().filter(|_| meta["generator"] == "farland");
    let names = files.into_iter().flatten().filter_map(Value::as_str);
    names.filter(|name| Path::new(name).file_name().is_some_and(|last| last == *name))
}

fn unless_missing(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}

fn remove(path: &Path) -> Result<()> {
    unless_missing(fs::remove_file(path)).map_err(Error::writing(path))
}

fn remove_partial_files(folder: &Path) -> Result<()> {
    let entries = fs::read_dir(folder).map_err(Error::writing(folder))?.flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().ends_with(PARTIAL_SUFFIX))
        .try_for_each(|entry| remove(&entry.path()))
}

impl<'a> Claim<'a> {
    /// Takes the folder. While the same export is running there, it calls `wait`, whose error ends the wait.
    pub fn take(self, mut wait: impl FnMut() -> Result<()>) -> Result<Folder<'a>> {
        loop {
            if let Some(folder) = self.try_take()? {
                return Ok(folder);
            }
            wait()?;
            thread::sleep(PAUSE);
        }
    }

    fn try_take(self) -> Result<Option<Folder<'a>>> {
        let turn = Turn::take(self.path).map_err(Error::writing(self.path))?;
        let is_idle = turn.is_idle().map_err(Error::writing(self.path))?;
        let staging = self.path.join(STAGING);
        let path = match self.obstacle() {
            None => self.path.to_owned(),
            Some(_) if !is_idle && self.owns(&staging) => return Ok(None),
            Some(_) if !is_idle => {
                let problem = format!("a different export is running in {}", self.path.display());
                return Err(Error::refused(problem, &[Remedy::OtherFolder, Remedy::Wait]));
            }
            Some(_) if self.force && !self.shared => staging.clone(),
            Some(obstacle) => {
                let problem = format!("{} holds {obstacle}", self.path.display());
                return Err(if self.shared {
                    Error::refused(problem + ", which a single tile cannot replace", &[Remedy::OtherFolder])
                } else {
                    Error::refused(problem, &[Remedy::OtherFolder, Remedy::Force])
                });
            }
        };
        let Some(running) = turn.start(self.shared).map_err(Error::writing(self.path))? else { return Ok(None) };
        if is_idle {
            // What exports that were killed have left behind.
            if path != staging || !self.owns(&staging) {
                unless_missing(fs::remove_dir_all(&staging)).map_err(Error::writing(&staging))?;
            }
            remove_partial_files(self.path)?;
        }
        if let Err(error) = self.write_meta(&path.join(UNFINISHED)) {
            let _ = fs::remove_dir(&staging);
            return Err(error);
        }
        Ok(Some(Folder { claim: self, path, running: Some(running), changed: Vec::new() }))
    }

    fn owns(&self, folder: &Path) -> bool {
        // Parsing may round the last digit of a number, so both sides go through it.
        owner(folder)
            .is_some_and(|other| serde_json::from_str(&self.meta.to_string()).is_ok_and(|own: Value| own == other))
    }

    /// What the folder holds that the export would have to replace.
    fn obstacle(&self) -> Option<String> {
        if self.owns(self.path) {
            return None;
        }
        let other = owner(self.path).unwrap_or_default();
        if let Some(version) = other["version"].as_u64().filter(|&version| version > FORMAT_VERSION.into()) {
            return Some(format!("an export in format version {version}, which is newer than this farland"));
        }
        let is_export = other["generator"] == "farland";
        let exported: HashSet<&str> = listed(&other).chain(is_export.then_some(META)).collect();
        let is_users = |name: &&str| !exported.contains(name) && self.path.join(name).symlink_metadata().is_ok();
        match (is_export, listed(self.meta).chain([META]).find(is_users)) {
            (true, Some(name)) => Some(format!("a different export, and a file named {name} that is not part of it")),
            (true, None) => Some("a different export".into()),
            (false, name) => name.map(|name| format!("a file named {name}")),
        }
    }

    fn write_meta(&self, path: &Path) -> Result<()> {
        write_whole(path, |file| writeln!(file, "{:#}", self.meta))
    }
}

impl Folder<'_> {
    fn is_staging(&self) -> bool {
        self.path != self.claim.path
    }

    /// Whether these files need not be made again. Forcing a finished export makes all of it again.
    pub fn holds(&self, names: &[String]) -> bool {
        let is_remade = self.claim.force && self.path.join(META).exists();
        !is_remade && names.iter().all(|name| self.path.join(name).is_file())
    }

    pub fn begin(&self, name: &str) -> Result<Pending> {
        Pending::new(&self.path.join(name))
    }

    /// Puts a file in its place. An export always makes the same bytes, so any other there are the user's.
    pub fn commit(&mut self, file: Pending) -> Result<()> {
        if self.claim.force || !file.path.exists() {
            return file.commit();
        }
        if !file.equals_destination()? {
            self.changed.push(file.path);
        }
        Ok(())
    }

    pub fn write(&mut self, name: &str, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
        let file = self.begin(name)?;
        file.fill(write)?;
        self.commit(file)
    }

    pub fn finish(&self) -> Result<()> {
        let home = self.claim.path;
        let _turn = Turn::take(home).map_err(Error::writing(home))?;
        if self.is_staging() {
            self.move_in()?;
        }
        self.claim.write_meta(&home.join(META))?;
        remove(&home.join(UNFINISHED))?;
        if self.changed.is_empty() {
            return Ok(());
        }
        let names: Vec<_> =
            self.changed.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()).collect();
        let problem = format!(
            "{} holds files that have changed since they were exported, and they were left as they are: {}",
            home.display(),
            names.join(", ")
        );
        Err(Error::refused(problem, &[Remedy::OtherFolder, Remedy::Force]))
    }

    /// Replaces the old export's files with those of the hidden folder.
    fn move_in(&self) -> Result<()> {
        let Claim { path: home, meta, .. } = self.claim;
        let old = owner(home).unwrap_or_default();
        // The old meta.json stops vouching for its files first, and owns them until they are gone.
        if home.join(META).exists() {
            fs::rename(home.join(META), home.join(UNFINISHED)).map_err(Error::writing(home))?;
        }
        listed(&old).chain(listed(meta)).try_for_each(|name| remove(&home.join(name)))?;
        self.claim.write_meta(&home.join(UNFINISHED))?;
        listed(meta)
            .try_for_each(|name| fs::rename(self.path.join(name), home.join(name)))
            .and_then(|()| fs::remove_dir_all(&self.path))
            .map_err(Error::writing(home))
    }
}

impl Drop for Folder<'_> {
    /// An attempt that finished no file leaves nothing behind, and nothing in the way of the next.
    fn drop(&mut self) {
        let Ok(turn) = Turn::take(self.claim.path) else { return };
        self.running = None;
        let is_finished = self.path.join(META).exists();
        let is_empty = || !listed(self.claim.meta).any(|name| self.path.join(name).exists());
        if turn.is_idle().unwrap_or(false) && (is_finished || is_empty()) {
            let _ = remove(&self.path.join(UNFINISHED));
            let _ = fs::remove_dir(self.claim.path.join(STAGING));
        }
    }
}
