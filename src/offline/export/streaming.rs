//! Writes while more is made. The sampler makes bands of rows, and each file encodes them on a thread of its own.

use std::{
    io,
    sync::{Arc, mpsc},
    thread,
};

use super::{CheckedExport, ExportTile, Writer};
use crate::error::{Error, Result};

impl CheckedExport<'_> {
    pub(super) fn write_rasters(&self, tile: &ExportTile, writer: &mut Writer) -> Result<()> {
        let Writer { sampler, folder, advance, clipped } = writer;
        sampler.weights = self.export.format.has_objects() && self.world.recipe().terrain.blend > 0.0;
        let rasters = self.rasters();
        let files =
            rasters.iter().map(|&raster| folder.begin(&self.raster_name(tile, raster))).collect::<Result<Vec<_>>>()?;
        let path = &folder.path;
        thread::scope(|scope| {
            let mut senders = Vec::new();
            let mut encoders = Vec::new();
            for (&raster, file) in rasters.iter().zip(&files) {
                let (sender, bands) = mpsc::sync_channel(1);
                senders.push(sender);
                encoders.push(
                    scope.spawn(move || file.fill(|file| self.encode(raster, tile, path, file, bands.into_iter()))),
                );
            }
            let mut has_failed = false;
            let made = self.stream(sampler, &tile.region, |band| {
                *clipped += self.count_clipped(tile, &band);
                let band = Arc::new(band);
                has_failed = senders.iter().any(|sender| sender.send(band.clone()).is_err());
                if has_failed {
                    Err(Error::Cancelled)
                } else {
                    advance(u64::from(band.rows()) * u64::from(tile.region.size[0]))
                }
            });
            drop(senders);
            // Files that were cut short complain too, but only the first cause is news.
            let mut errors: Vec<Error> = encoders
                .into_iter()
                .filter_map(|encoder| encoder.join().expect("encoding does not panic").err())
                .collect();
            errors.sort_by_key(|error| !matches!(error, Error::Write { cause, .. } if cause.raw_os_error().is_some()));
            match errors.into_iter().next() {
                Some(error) if has_failed || made.is_ok() => Err(error),
                _ => made,
            }
        })?;
        files.into_iter().try_for_each(|file| folder.commit(file))
    }
}

/// `write` takes, on a thread of its own, what `make` hands over.
pub(super) fn overlapped<T: Send>(
    make: impl FnOnce(&mut dyn FnMut(T) -> Result<()>) -> Result<()>,
    write: impl FnOnce(mpsc::Receiver<T>) -> io::Result<()> + Send,
) -> io::Result<()> {
    thread::scope(|scope| {
        let (sender, made) = mpsc::sync_channel(1);
        let writing = scope.spawn(|| write(made));
        let mut is_refused = false;
        let making = make(&mut |item| {
            is_refused = sender.send(item).is_err();
            if is_refused { Err(Error::Cancelled) } else { Ok(()) }
        });
        drop(sender);
        let written = writing.join().expect("writing does not panic");
        // Whichever stops first makes the other fail too.
        if is_refused { written } else { making.map_err(io::Error::other).and(written) }
    })
}
