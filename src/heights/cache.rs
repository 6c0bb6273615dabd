//! The file that keeps a large map's tiles from one run to the next.

use std::{
    fs::{self, File, Metadata},
    io::{self, BufReader, Write},
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{
    Reading,
    builder::{Built, Facts},
    grid::Grid,
    shelf::{Shelf, TileFile},
    source::{Source, reader_for, unreadable},
};
use crate::atomic::{PARTIAL_SUFFIX, Pending};

/// Raise it whenever the same source would give other tiles or facts.
const FORMAT: u32 = 1;
/// A partial file that has not grown for this long was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    stamp: String,
    is_packed: bool,
    facts: Facts,
}

/// A source file as it was at one time, and the place for its tiles.
pub(super) struct Cache {
    source: PathBuf,
    reading: Reading,
    stamp: String,
    folder: PathBuf,
    path: PathBuf,
    /// A map of up to this many samples is not written.
    pub most_in_memory: u64,
}

impl Cache {
    pub fn new(source: &Path, reading: Reading, folder: &Path, most_in_memory: u64) -> Result<Self, String> {
        // Checked before it is opened, which for a pipe would wait for ever.
        let metadata = fs::metadata(source).map_err(unreadable)?;
        if !metadata.is_file() {
            let kind = if metadata.is_dir() { "a folder" } else { "a device or a pipe" };
            return Err(format!("it is {kind}; name a heightmap file"));
        }
        reader_for(source)?;
        let source = std::path::absolute(source).map_err(unreadable)?;
        // Without a trailing slash, which would hide that it is a link.
        let folder: PathBuf = std::path::absolute(folder).unwrap_or_else(|_| folder.into()).components().collect();

        // Smoothing leaves the kept tiles as they are, so it is no part of the name.
        let Reading { raw_size, big_endian, south_first, smooth: _ } = reading;
        let real_path = fs::canonicalize(&source).unwrap_or_else(|_| source.clone());
        let key = format!("{real_path:?} {:?} {raw_size:?} {big_endian} {south_first:?}", source.file_name());
        let path = folder.join(format!("{:032x}.tiles", xxh3_128(key.as_bytes())));
        Ok(Self { source, reading, stamp: stamp(&metadata), folder, path, most_in_memory })
    }

    fn has_real_folder(&self) -> bool {
        fs::symlink_metadata(&self.folder).is_ok_and(|metadata| metadata.is_dir())
    }

    /// None if it is missing, stale, short or has a damaged header. Tiles are checked as they are read.
    pub fn load(&self) -> Option<Built> {
        if !self.has_real_folder() || !fs::symlink_metadata(&self.path).ok()?.is_file() {
            return None;
        }
        let file = File::open(&self.path).ok()?;
        let Header { format, stamp, is_packed, facts } = serde_json::from_slice(&TileFile::read_header(&file)?).ok()?;
        let tiles = TileFile::new(file, Grid::new(facts.size.map(u64::from)).ok()?, is_packed);
        (format == FORMAT && stamp == self.stamp && tiles.is_whole())
            .then(|| Built { facts, shelf: Shelf::File(tiles) })
    }

    /// Reads the source, and replaces whatever was kept of it.
    pub fn rebuild(&self) -> Result<Built, String> {
        let file = File::open(&self.source).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        // Now, so that the disk need not hold two, and none is left of a map that has become small.
        if self.has_real_folder() {
            drop(fs::remove_file(&self.path));
        }
        let source = Source { name: &self.source, length, reading: self.reading, cache: Some(self) };
        source.read(&mut BufReader::with_capacity(1 << 16, file))
    }

    /// An empty file for the tiles: in the folder if it can be written, and otherwise one with no name.
    pub fn draft(&self, grid: Grid, is_packed: bool) -> io::Result<(TileFile, Draft)> {
        let (file, pending) = match self.begin_in_folder() {
            Some((file, pending)) => (file, Some(pending)),
            None => (tempfile::tempfile()?, None),
        };
        Ok((TileFile::new(file, grid, is_packed), Draft { pending, stamp: self.stamp.clone() }))
    }

    fn begin_in_folder(&self) -> Option<(File, Pending)> {
        if !self.folder.exists() {
            fs::create_dir_all(&self.folder).ok()?;
        }
        if !self.has_real_folder() {
            return None;
        }
        if let Ok(mut ignore) = File::create_new(self.folder.join(".gitignore")) {
            ignore.write_all(b"*\n").ok()?;
        }
        self.remove_abandoned();

        // The tiles go through a handle of their own, and so are never synced. That would take longer than all the
        // rest, and the checksums catch what a power cut loses.
        let pending = Pending::new(&self.path).ok()?;
        let mut file = None;
        pending.fill(|writer| writer.get_ref().try_clone().map(|handle| file = Some(handle))).ok()?;
        Some((file?, pending))
    }

    fn remove_abandoned(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if entry.file_name().to_string_lossy().ends_with(PARTIAL_SUFFIX) && age() > Some(ABANDONED_AFTER) {
                drop(fs::remove_file(entry.path()));
            }
        }
    }
}

/// A cache file that is being written. It is deleted when dropped, unless it has been kept.
pub(super) struct Draft {
    pending: Option<Pending>,
    stamp: String,
}

impl Draft {
    /// If this fails, the open file still serves, and the next run reads the source again.
    pub fn keep(self, tiles: &TileFile, facts: &Facts) {
        let header = Header { format: FORMAT, stamp: self.stamp, is_packed: tiles.is_packed, facts: facts.clone() };
        if let Some(pending) = self.pending
            && serde_json::to_vec(&header).is_ok_and(|text| tiles.write_header(text).is_ok())
        {
            drop(pending.commit());
        }
    }
}

/// It changes whenever the file does. A copy can keep the time of modification, but not that of the last change.
fn stamp(metadata: &Metadata) -> String {
    let modified =
        metadata.modified().ok().map(|time| time.duration_since(UNIX_EPOCH).map_err(|early| early.duration()));
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = metadata.created().ok();
    format!("{} {modified:?} {changed:?}", metadata.len())
}
