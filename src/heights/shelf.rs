//! Where the tiles of a file's own numbers are kept.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    sync::Arc,
};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::grid::{Grid, SIDE, Square};

/// The room before the first tile.
pub(super) const HEADER_BYTES: usize = 4096;
const CHECKSUM_BYTES: usize = 8;

pub(super) enum Shelf {
    Memory(Vec<Arc<Square>>),
    File(TileFile),
}

impl Shelf {
    pub fn put(&mut self, index: usize, tile: Square) -> io::Result<()> {
        match self {
            Self::Memory(tiles) => tiles[index] = Arc::new(tile),
            Self::File(file) => file.write(index, &tile)?,
        }
        Ok(())
    }
}

/// A header and then each tile, all with checksums.
pub(super) struct TileFile {
    file: File,
    pub grid: Grid,
    /// Whether the finest level is held as 16-bit codes, which saves over a third of the file.
    pub is_packed: bool,
}

impl TileFile {
    pub fn new(file: File, grid: Grid, is_packed: bool) -> Self {
        Self { file, grid, is_packed }
    }

    fn packed_tiles(&self) -> usize {
        if self.is_packed { self.grid.tiles_before(1) } else { 0 }
    }

    fn offset(&self, index: usize) -> u64 {
        let packed = index.min(self.packed_tiles());
        let bytes =
            |tiles: usize, each_sample: usize| tiles as u64 * (SIDE * SIDE * each_sample + CHECKSUM_BYTES) as u64;
        HEADER_BYTES as u64 + bytes(packed, 2) + bytes(index - packed, 4)
    }

    pub fn is_whole(&self) -> bool {
        let end = self.offset(self.grid.tiles_before(self.grid.levels()));
        self.file.metadata().is_ok_and(|metadata| metadata.len() == end)
    }

    fn write(&self, index: usize, tile: &Square) -> io::Result<()> {
        let numbers = tile.0.as_flattened();
        let mut bytes = Vec::with_capacity(size_of_val(numbers) + CHECKSUM_BYTES);
        if index < self.packed_tiles() {
            // Adding 2^23 leaves a whole number in the low bits. Unlike a cast, this is vectorised.
            bytes.extend(numbers.iter().flat_map(|code| ((code + 8_388_608.0).to_bits() as u16).to_le_bytes()));
        } else {
            bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        }
        self.write_checked(self.offset(index), bytes)
    }

    /// None if it is damaged.
    pub fn read(&self, index: usize) -> Option<Square> {
        let offset = self.offset(index);
        let bytes = read_checked(&self.file, offset, (self.offset(index + 1) - offset) as usize)?;
        let mut tile = Square::of(0.0);
        let numbers = tile.0.as_flattened_mut().iter_mut();
        if index < self.packed_tiles() {
            numbers.zip(bytes.as_chunks().0).for_each(|(number, bytes)| *number = u16::from_le_bytes(*bytes).into());
        } else {
            numbers.zip(bytes.as_chunks().0).for_each(|(number, bytes)| *number = f32::from_le_bytes(*bytes));
        }
        Some(tile)
    }

    /// The text is padded with spaces.
    pub fn write_header(&self, mut text: Vec<u8>) -> io::Result<()> {
        text.resize(HEADER_BYTES - CHECKSUM_BYTES, b' ');
        self.write_checked(0, text)
    }

    pub fn read_header(file: &File) -> Option<Vec<u8>> {
        read_checked(file, 0, HEADER_BYTES)
    }

    fn write_checked(&self, offset: u64, mut bytes: Vec<u8>) -> io::Result<()> {
        bytes.extend(xxh3_64_with_seed(&bytes, offset).to_le_bytes());
        let mut file = &self.file;
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(&bytes)
    }
}

/// It names the offset in the read itself, since threads and forked children share the file's position.
fn read_checked(file: &File, offset: u64, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    #[cfg(unix)]
    std::os::unix::fs::FileExt::read_exact_at(file, &mut bytes, offset).ok()?;
    #[cfg(windows)]
    std::os::windows::fs::FileExt::seek_read(file, &mut bytes, offset).ok()?;
    let checksum = bytes.split_off(length - CHECKSUM_BYTES);
    (checksum == xxh3_64_with_seed(&bytes, offset).to_le_bytes()).then_some(bytes)
}
