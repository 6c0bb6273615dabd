//! What the readers of all formats share.

use std::{
    fmt::Display,
    io::{self, BufRead, Read, Seek},
    panic::{self, AssertUnwindSafe},
    path::Path,
};

use xxhash_rust::xxh3::Xxh3Default;

use super::{
    Reading,
    builder::{Builder, Built},
    cache::Cache,
    exr_file,
    grid::Grid,
    npy_file, png_file, raw_file,
    sample::{Pixels, Sample},
    srtm_file, tiff_file,
};

/// The most that Deflate shrinks anything.
pub(super) const DEFLATE_RATIO: u64 = 1032;

pub(super) trait Input: BufRead + Seek {}
impl<T: BufRead + Seek> Input for T {}

type Reader = fn(&mut dyn Input, &Source) -> Result<Builder, String>;

const READERS: [(&str, Reader); 10] = [
    ("png", png_file::read),
    ("raw", raw_file::read_raw),
    ("r16", raw_file::read_r16),
    ("r32", raw_file::read_r32),
    ("exr", exr_file::read),
    ("tif", tiff_file::read),
    ("tiff", tiff_file::read),
    ("npy", npy_file::read),
    ("hgt", srtm_file::read),
    ("zip", srtm_file::read_zipped),
];

pub(super) fn reader_for(name: &Path) -> Result<Reader, String> {
    let extension = name.extension().unwrap_or_default();
    READERS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, reader)| *reader).ok_or_else(
        || {
            let known = READERS.map(|(known, _)| format!(".{known}")).join(", ");
            format!("its format is not known; use one of {known} (of an .hgt)")
        },
    )
}

/// A file that is to be read.
pub(super) struct Source<'a> {
    pub name: &'a Path,
    pub length: u64,
    pub reading: Reading,
    /// None keeps a map of any size in memory.
    pub cache: Option<&'a Cache>,
}

impl Source<'_> {
    pub fn read(&self, input: &mut dyn Input) -> Result<Built, String> {
        let reader = reader_for(self.name)?;
        if self.length == 0 {
            return Err("it is empty; export it again".into());
        }
        // The libraries do not promise to meet every damaged file without a panic.
        let builder = panic::catch_unwind(AssertUnwindSafe(|| reader(input, self)))
            .unwrap_or_else(|_| Err(damaged("its decoder gave up")))?;
        builder.finish(digest(input).map_err(unreadable)?)
    }

    /// Refuses a size whose bytes could not be in the file even if they had shrunk by `ratio`.
    pub fn check_holds(&self, grid: Grid, bytes: u64, ratio: u64) -> Result<(), String> {
        if bytes <= self.length.saturating_mul(ratio) {
            return Ok(());
        }
        let [width, height] = grid.size(0);
        Err(damaged(format!("{} bytes are too few for the {width} x {height} samples that it declares", self.length)))
    }
}

/// What a file says of its samples, or what its format implies.
pub(super) struct Layout {
    pub grid: Grid,
    pub sample: Sample,
    pub is_in_metres: bool,
    /// Whether its lines are columns, and not rows.
    pub by_columns: bool,
    pub south_first: bool,
    /// A number that marks no-data, besides the usual ones.
    pub no_data: Option<f32>,
    pub cell: Option<[f64; 2]>,
    pub notes: Vec<String>,
}

impl Layout {
    pub fn new(grid: Grid, sample: Sample) -> Self {
        Self {
            grid,
            sample,
            is_in_metres: !sample.is_picture_code(),
            by_columns: false,
            south_first: false,
            no_data: None,
            cell: None,
            notes: Vec::new(),
        }
    }

    /// The length of a level's lines, and how many it has.
    pub fn lines(&self, level: u32) -> [usize; 2] {
        let [width, height] = self.grid.size(level);
        if self.by_columns { [height, width] } else { [width, height] }
    }
}

/// Reads lines that lie one after another, with no padding.
pub(super) fn read_lines(
    input: &mut dyn Read,
    source: &Source,
    layout: Layout,
    big_endian: bool,
) -> Result<Builder, String> {
    let pixels = Pixels { sample: layout.sample, channels: 1, big_endian };
    let [length, count] = layout.lines(0);
    let mut builder = Builder::new(source, layout)?;
    let mut bytes = vec![0; length * pixels.bytes()];
    for index in 0..count {
        input.read_exact(&mut bytes).map_err(damaged)?;
        builder.put(index, |line| pixels.decode(&bytes, line))?;
    }
    Ok(builder)
}

fn digest(input: &mut dyn Input) -> io::Result<u128> {
    input.rewind()?;
    let mut hasher = Xxh3Default::new();
    while let bytes @ [_, ..] = input.fill_buf()? {
        hasher.update(bytes);
        let count = bytes.len();
        input.consume(count);
    }
    Ok(hasher.digest128())
}

pub(super) fn damaged(cause: impl Display) -> String {
    let cause = cause.to_string();
    format!("it is truncated or damaged ({}); copy or export it again", cause.trim_end_matches('.'))
}

pub(super) fn unreadable(cause: io::Error) -> String {
    format!("it cannot be read: {cause}")
}
