//! Writes a tile's rasters together. The GPU makes bands of rows, and each file encodes them on a thread of its own.

use std::{
    io::Write,
    sync::{Arc, mpsc},
    thread,
};

use super::{Format, Job, Tile, Writer, band::Band, rasters::Raster};
use crate::{
    error::{Error, Result},
    formats::Pending,
};

impl Job<'_> {
    pub(super) fn write_rasters(&self, tile: &Tile, Writer { sampler, folder, advance }: &mut Writer) -> Result<()> {
        sampler.weights = self.export.format != Format::Npy && self.world.recipe().terrain.blend > 0.0;
        let rasters = self.rasters();
        let files = rasters
            .iter()
            .map(|&raster| Pending::new(&folder.file(&self.raster_name(tile, raster))))
            .collect::<Result<Vec<_>>>()?;
        thread::scope(|scope| {
            let start = |(&raster, file): (&Raster, &'_ Pending)| {
                let (sender, bands) = mpsc::sync_channel(1);
                let (writer, path) = (file.writer(), file.path.clone());
                let encode = move || {
                    let mut writer = writer?;
                    let written = self.encode(raster, tile, &mut writer, bands.into_iter());
                    written
                        .and_then(|()| writer.flush())
                        .and_then(|()| writer.get_ref().sync_all())
                        .map_err(Error::writing(path))
                };
                (sender, scope.spawn(encode))
            };
            let (senders, encoders): (Vec<_>, Vec<_>) = rasters.iter().zip(&files).map(start).unzip();
            let (mut first_row, mut has_failed) = (0, false);
            let made = sampler.stream(sampler.bands(&tile.region, 1), |samples| {
                let band = Arc::new(Band::new(samples, first_row));
                first_row += band.rows();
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
        files.into_iter().try_for_each(Pending::commit)
    }
}
