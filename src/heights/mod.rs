//! Heightmap files, read into tiles at every level of detail.
//!
//! Each format's reader hands its lines to the builder, which cuts them into a pyramid of tiles. A small map's tiles
//! stay in memory, and a large one's go to a cache file. Voids are filled and 8-bit codes smoothed as tiles are used.

mod builder;
mod cache;
mod cursor;
mod earth;
mod exr_file;
mod filling;
mod geotiff;
mod grid;
mod npy_file;
mod png_file;
mod pyramid;
mod raw_file;
mod sample;
mod shelf;
mod source;
mod srtm_file;
#[cfg(test)]
mod tests;
mod tiff_file;

use std::{
    io,
    path::Path,
    sync::{Arc, OnceLock},
};

use builder::Built;
use cache::Cache;
pub(crate) use cursor::Cursor;
use grid::{Grid, Square};
use shelf::Shelf;
use source::Source;

use crate::workers::TileStore;

/// Enough for engines' maps of 2049 a side.
const MOST_SAMPLES_IN_MEMORY: u64 = 2100 * 2100;
const STORE_BYTES: usize = 64 << 20;

/// What a file does not say of itself. None means: assume, and say so in the notes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Reading {
    /// A RAW file's columns and rows.
    pub raw_size: Option<[u32; 2]>,
    /// A RAW file's byte order.
    pub big_endian: bool,
    pub south_first: Option<bool>,
    /// Whether to smooth an 8-bit source within half a code.
    pub smooth: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Numbers {
    /// Integers of a type whose least and greatest are these. A PNG of under 8 bits is expanded to 0..=255.
    Codes([f64; 2]),
    Floats,
}

/// A file's own numbers, exact at level 0 but for filled voids and smoothed 8-bit codes.
pub(crate) struct Heightmap {
    pub size: [u32; 2],
    /// A hash of the file's bytes, in hex.
    pub digest: String,
    pub numbers: Numbers,
    /// False for the 8- and 16-bit codes of a plain picture or a RAW file, which were scaled to fit.
    pub is_in_metres: bool,
    /// The least and greatest number that a cursor can give, on any level.
    pub range: [f32; 2],
    /// Metres between samples along x and z, where the file says.
    pub cell: Option<[f64; 2]>,
    /// What was assumed, filled or smoothed.
    pub notes: Vec<String>,
    grid: Grid,
    has_voids: bool,
    is_smoothed: bool,
    shelf: Shelf,
    store: TileStore,
    cache: Option<Cache>,
    /// The source read again, once a tile in the cache has proved damaged.
    rebuilt: OnceLock<Option<Shelf>>,
}

impl Heightmap {
    /// One of its numbers in metres. `heights` are what the lowest and highest possible codes mean, or the floats 0 and 1.
    pub fn metres(&self, number: f64, heights: Option<[f64; 2]>) -> f64 {
        let [least, most] = if let Numbers::Codes(codes) = self.numbers { codes } else { [0.0, 1.0] };
        heights.map_or(number, |[low, high]| low + (number - least) * ((high - low) / (most - least)))
    }

    /// `cache` is the folder in which a large file's tiles may be kept. An error does not name the file.
    pub fn open(path: &Path, reading: Reading, cache: &Path) -> Result<Self, String> {
        Self::open_with_limit(path, reading, cache, MOST_SAMPLES_IN_MEMORY)
    }

    fn open_with_limit(path: &Path, reading: Reading, folder: &Path, most_in_memory: u64) -> Result<Self, String> {
        let cache = Cache::new(path, reading, folder, most_in_memory)?;
        let built = cache.load().map_or_else(|| cache.rebuild(), Ok)?;
        Self::new(built, reading, Some(cache))
    }

    /// The same from bytes, with no disk. `name` gives the format and an SRTM tile's latitude.
    pub fn from_bytes(name: &Path, bytes: &[u8], reading: Reading) -> Result<Self, String> {
        let source = Source { name, length: bytes.len() as u64, reading, cache: None };
        Self::new(source.read(&mut io::Cursor::new(bytes))?, reading, None)
    }

    fn new(Built { facts, shelf }: Built, reading: Reading, cache: Option<Cache>) -> Result<Self, String> {
        let is_smoothed = reading.smooth && facts.sample.bytes() == 1;
        let mut notes = facts.notes;
        match facts.voids {
            0 => {}
            1 => notes.push("filled 1 no-data sample from its surroundings".into()),
            voids => notes.push(format!("filled {voids} no-data samples from their surroundings")),
        }
        if is_smoothed {
            notes.push("smoothed its 8-bit heights within half a code, as they would make terraces".into());
        }
        Ok(Self {
            size: facts.size,
            digest: facts.digest,
            numbers: facts.sample.numbers(),
            is_in_metres: facts.is_in_metres,
            range: facts.range.map(f32::from_bits),
            cell: facts.cell.map(|cell| cell.map(f64::from_bits)),
            notes,
            grid: Grid::new(facts.size.map(u64::from))?,
            has_voids: facts.voids > 0,
            is_smoothed,
            shelf,
            store: TileStore::new(STORE_BYTES),
            cache,
            rebuilt: OnceLock::new(),
        })
    }

    /// By its extension, in any letter case.
    pub fn is_heightmap_name(path: &Path) -> bool {
        source::reader_for(path).is_ok()
    }

    /// Level L has ceil(size / 2^L) samples a side, each the mean of up to 2 x 2 of level L - 1. The last is 1 x 1.
    pub fn levels(&self) -> u32 {
        self.grid.levels()
    }

    /// A level beyond the last is the last.
    pub fn cursor(&self, level: u32) -> Cursor<'_> {
        Cursor::new(self, level.min(self.levels() - 1))
    }

    /// The tile before any filling or smoothing.
    fn own_tile(&self, level: u32, place: [usize; 2]) -> Arc<Square> {
        let index = self.grid.index(level, place);
        match &self.shelf {
            Shelf::Memory(tiles) => tiles[index].clone(),
            // A cursor has no way to fail, so a tile that is lost for good becomes a void.
            Shelf::File(file) => self.store.get(filling::key(level, place), || {
                file.read(index).or_else(|| self.rebuilt_tile(index)).unwrap_or_else(|| Square::of(f32::NAN))
            }),
        }
    }

    fn rebuilt_tile(&self, index: usize) -> Option<Square> {
        let rebuild = || {
            let built = self.cache.as_ref()?.rebuild().ok()?;
            (built.facts.digest == self.digest).then_some(built.shelf)
        };
        match self.rebuilt.get_or_init(rebuild).as_ref()? {
            Shelf::File(file) => file.read(index),
            Shelf::Memory(tiles) => Some(Square(tiles[index].0.clone())),
        }
    }
}
