//! Takes a file's lines as they are decoded, so that no more than a few bands of it are ever in memory.

use std::{
    io,
    sync::mpsc::{self, SyncSender},
    thread::{self, JoinHandle},
};

use serde::{Deserialize, Serialize};

use super::{
    cache::Draft,
    grid::Square,
    pyramid::{Band, Bands, Pyramid},
    sample::Sample,
    shelf::Shelf,
    source::{Layout, Source, damaged},
};

/// All that is known of a file but its tiles. Floats are held as bits, which a cache's header keeps exactly.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Facts {
    pub size: [u32; 2],
    pub digest: String,
    pub sample: Sample,
    pub is_in_metres: bool,
    pub range: [u32; 2],
    pub cell: Option<[u64; 2]>,
    pub voids: u64,
    pub notes: Vec<String>,
}

pub(super) struct Built {
    pub facts: Facts,
    pub shelf: Shelf,
}

pub(super) struct Builder {
    bands: Bands,
    lines_left: usize,
    /// The last line's index, if the order of the lines is to be reversed.
    reverse_from: Option<usize>,
    reverses_each_line: bool,
    cutter: Cutter,
}

/// What cuts the bands into tiles.
enum Cutter {
    InMemory(Box<Pyramid>),
    /// The draft is dropped last, once nothing writes to it.
    ToFile(Helper, Draft),
}

impl Builder {
    pub fn new(source: &Source, layout: Layout) -> Result<Self, String> {
        let south_first = source.reading.south_first.unwrap_or(layout.south_first);
        let [length, count] = layout.lines(0);
        let (grid, by_columns) = (layout.grid, layout.by_columns);
        let cutter = match source.cache.filter(|cache| grid.samples() > cache.most_in_memory) {
            None => {
                let tiles = vec![Square::of(0.0).into(); grid.tiles_before(grid.levels())];
                Cutter::InMemory(Box::new(Pyramid::new(layout, Shelf::Memory(tiles))))
            }
            Some(cache) => {
                let is_packed = layout.sample.is_picture_code() && layout.no_data.is_none();
                let (file, draft) = cache.draft(grid, is_packed).map_err(unwritable)?;
                Cutter::ToFile(Helper::start(Pyramid::new(layout, Shelf::File(file)))?, draft)
            }
        };
        Ok(Self {
            bands: Bands::new([length, count]),
            lines_left: count,
            reverse_from: (south_first && !by_columns).then_some(count - 1),
            reverses_each_line: south_first && by_columns,
            cutter,
        })
    }

    /// Takes the file's line of that index from `decode`. Lines may come in any order.
    pub fn put(&mut self, index: usize, decode: impl FnOnce(&mut [f32])) -> Result<(), String> {
        let index = self.reverse_from.map_or(index, |last| last.wrapping_sub(index));
        let line = self.bands.line(index).ok_or_else(|| damaged("a row is out of place"))?;
        decode(line);
        if self.reverses_each_line {
            line.reverse();
        }
        self.lines_left -= 1;
        match (self.bands.take_if_whole(index), &mut self.cutter) {
            (None, _) => Ok(()),
            (Some(band), Cutter::InMemory(pyramid)) => pyramid.add(band).map_err(unwritable),
            (Some(band), Cutter::ToFile(helper, _)) => helper.add(band).map_err(unwritable),
        }
    }

    pub fn finish(self, digest: u128) -> Result<Built, String> {
        if self.lines_left > 0 {
            return Err(damaged("rows are missing"));
        }
        let (pyramid, draft) = match self.cutter {
            Cutter::InMemory(pyramid) => (*pyramid, None),
            Cutter::ToFile(mut helper, draft) => (helper.finish().map_err(unwritable)?, Some(draft)),
        };
        let Pyramid { layout, shelf, range, voids, .. } = pyramid;
        if voids == layout.grid.samples() {
            return Err(ALL_VOID.into());
        }
        let facts = Facts {
            size: layout.grid.size(0).map(|side| side as u32),
            digest: format!("{digest:032x}"),
            sample: layout.sample,
            is_in_metres: layout.is_in_metres,
            range: range.map(f32::to_bits),
            cell: layout.cell.map(|cell| cell.map(f64::to_bits)),
            voids,
            notes: layout.notes,
        };
        if let (Some(draft), Shelf::File(file)) = (draft, &shelf) {
            draft.keep(file, &facts);
        }
        Ok(Built { facts, shelf })
    }
}

pub(super) const ALL_VOID: &str = "all of its samples are no-data; choose a file or an area that holds heights";

fn unwritable(cause: io::Error) -> String {
    format!("its tiles cannot be written to disk ({cause}); free some space, or use a smaller file")
}

/// A thread that cuts and writes one band while the next is decoded. It is not one of the workers, who may all be
/// waiting for this map.
struct Helper(Option<(SyncSender<Band>, JoinHandle<io::Result<Pyramid>>)>);

impl Helper {
    fn start(mut pyramid: Pyramid) -> Result<Self, String> {
        let (sender, bands) = mpsc::sync_channel(1);
        let work = move || bands.iter().try_for_each(|band| pyramid.add(band)).map(|()| pyramid);
        let thread = thread::Builder::new().name("farland-heights".into()).spawn(work);
        Ok(Self(Some((sender, thread.map_err(|cause| format!("no thread can be started to read it: {cause}"))?))))
    }

    fn add(&mut self, band: Band) -> io::Result<()> {
        match &self.0 {
            Some((sender, _)) if sender.send(band).is_ok() => Ok(()),
            _ => self.finish().map(drop),
        }
    }

    fn finish(&mut self) -> io::Result<Pyramid> {
        let stopped = || io::Error::other("the writer has stopped");
        let (sender, thread) = self.0.take().ok_or_else(stopped)?;
        drop(sender);
        thread.join().map_err(|_| stopped())?
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        drop(self.finish());
    }
}
