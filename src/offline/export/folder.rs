//! An export's folder, which never holds parts of two exports.
//!
//! `meta.json` says whose files they are. It is written last; until then a hidden copy stands in for it, so
//! that an unfinished export does not look finished and can still be resumed. A forced replacement is built in
//! a hidden folder and moved in at the end, so that a failure leaves the old export whole.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::{
    error::{Error, Result},
    formats::{PARTIAL_SUFFIX, write_whole},
};

pub(super) const META: &str = "meta.json";
const UNFINISHED: &str = ".farland-unfinished.json";
const STAGING: &str = ".farland-staging";

pub(super) struct Folder<'a> {
    /// Where files are written.
    path: PathBuf,
    /// Where they go in the end, if that holds something to replace.
    replaces: Option<PathBuf>,
    meta: &'a Value,
}

/// The export that a folder's files belong to. A `meta.json` that is not ours reads as null.
fn owner(folder: &Path) -> Option<Value> {
    // In this order, since another job may finish in between.
    let bytes = fs::read(folder.join(UNFINISHED)).or_else(|_| fs::read(folder.join(META))).ok()?;
    Some(serde_json::from_slice(&bytes).unwrap_or_default())
}

/// The names that a `meta.json` lists, and never one that leads out of its folder.
fn listed(meta: &Value) -> impl Iterator<Item = &str> {
    let names = meta["files"]
        .as_array()
        .filter(|_| meta["generator"] == "farland")
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    names.filter(|name| Path::new(name).file_name().is_some_and(|last| last == *name))
}

fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path)
        .or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) })
        .map_err(Error::writing(path))
}

impl<'a> Folder<'a> {
    /// With `shared`, other processes may be writing other tiles of the same export here.
    pub fn claim(path: &Path, meta: &'a Value, force: bool, shared: bool) -> Result<Self> {
        // Files first: whoever made one had claimed the folder before that.
        let existing = listed(meta).find(|name| path.join(name).symlink_metadata().is_ok());
        let obstacle = match owner(path) {
            // Parsing may round the last digit of a number, so both sides go through it.
            Some(other) if serde_json::from_str::<Value>(&meta.to_string()).is_ok_and(|own| own == other) => None,
            Some(other) => Some(
                match other["version"].as_u64().filter(|&version| version > crate::recipe::FORMAT_VERSION.into()) {
                    Some(version) => format!("an export in format version {version}, which is newer than this farland"),
                    None => "a different export".into(),
                },
            ),
            None => existing.map(|name| format!("a file named {name}")),
        };
        let folder = match obstacle {
            None => Self { path: path.into(), replaces: None, meta },
            Some(obstacle) if !force || shared => {
                let advice = if shared {
                    "a single tile cannot replace it, so use another folder"
                } else {
                    "use another folder, or add --force to replace it"
                };
                return Err(Error::Input(format!("{} holds {obstacle}; {advice}", path.display())));
            }
            Some(_) => {
                let staging = path.join(STAGING);
                let mut folder = Self::claim(&staging, meta, false, false)
                    .or_else(|error| if error.is_input() { Self::claim_afresh(&staging, meta) } else { Err(error) })?;
                folder.replaces = Some(path.into());
                return Ok(folder);
            }
        };
        folder.write_meta(&folder.path.join(UNFINISHED))?;
        if !shared {
            let entries = fs::read_dir(path).map_err(Error::writing(path))?.flatten();
            entries
                .filter(|entry| entry.file_name().to_string_lossy().ends_with(PARTIAL_SUFFIX))
                .try_for_each(|entry| remove(&entry.path()))?;
        }
        Ok(folder)
    }

    fn claim_afresh(staging: &Path, meta: &'a Value) -> Result<Self> {
        fs::remove_dir_all(staging).map_err(Error::writing(staging))?;
        Self::claim(staging, meta, false, false)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn holds(&self, names: &[String]) -> bool {
        names.iter().all(|name| self.file(name).is_file())
    }

    fn write_meta(&self, path: &Path) -> Result<()> {
        write_whole(path, |file| writeln!(file, "{:#}", self.meta))
    }

    pub fn finish(&self) -> Result<()> {
        let home = self.replaces.as_ref().unwrap_or(&self.path);
        if self.replaces.is_some() {
            let old = owner(home).unwrap_or_default();
            // The old meta.json stops vouching for its files first, and owns them until they are gone.
            if home.join(META).exists() {
                fs::rename(home.join(META), home.join(UNFINISHED)).map_err(Error::writing(home))?;
            }
            listed(&old).chain(listed(self.meta)).try_for_each(|name| remove(&home.join(name)))?;
            self.write_meta(&home.join(UNFINISHED))?;
            listed(self.meta)
                .try_for_each(|name| fs::rename(self.file(name), home.join(name)))
                .and_then(|()| fs::remove_dir_all(&self.path))
                .map_err(Error::writing(home))?;
        }
        self.write_meta(&home.join(META))?;
        remove(&home.join(UNFINISHED))
    }
}

impl Drop for Folder<'_> {
    /// An attempt that finished no file leaves nothing behind, and nothing in the way of the next.
    fn drop(&mut self) {
        let is_alone = fs::read_dir(&self.path).is_ok_and(|entries| {
            entries.flatten().all(|entry| !entry.file_name().to_string_lossy().ends_with(PARTIAL_SUFFIX))
        });
        let is_finished = self.file(META).exists();
        if is_alone
            && (is_finished || !listed(self.meta).any(|name| self.file(name).exists()))
            && remove(&self.file(UNFINISHED)).is_ok()
            && self.replaces.is_some()
        {
            let _ = fs::remove_dir(&self.path);
        }
    }
}
