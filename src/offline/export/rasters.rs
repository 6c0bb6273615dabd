//! The formats that stream. The GPU makes bands of rows, and each file encodes them on a thread of its own.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, SeekFrom, Write},
    sync::{Arc, mpsc},
    thread,
};

use npyz::WriterBuilder;

use super::{Advance, Folder, Format, Job, Tile};
use crate::{
    error::{Error, Result},
    formats::{Pending, exr, png, png::Pixel},
    offline::{Sampler, Samples},
    recipe::MAX_LAYERS,
};

/// One file of a tile.
#[derive(Clone, Copy)]
pub(super) enum Raster {
    NpyHeights,
    NpyBlocks,
    NpyLayers,
    RawHeights,
    PngHeights,
    ExrHeights,
    /// Four layers' weights, from this layer.
    Splat(usize),
    Weight(usize),
    Control,
    Color,
    Normals,
    Objects,
}

/// Whole rows of a tile, with one more sample on every side.
pub(super) struct Band {
    pub samples: Samples,
    pub heights: Vec<f32>,
    layers: Vec<u8>,
    /// Its first row's number in the tile.
    pub first_row: u32,
}

impl Band {
    pub fn new(samples: Samples, first_row: u32) -> Self {
        Self { heights: samples.heights(), layers: samples.layers(), samples, first_row }
    }

    pub fn stride(&self) -> usize {
        self.samples.region.size[0] as usize
    }

    pub fn rows(&self) -> u32 {
        self.samples.region.size[1] - 2
    }

    /// A value for each sample that lies within the tile's first `size` columns and rows, given its index.
    pub fn map<T>(&self, size: [u32; 2], value: impl Fn(usize) -> T) -> Vec<T> {
        let rows = self.rows().min(size[1].saturating_sub(self.first_row)) as usize;
        let mut values = Vec::with_capacity(rows * size[0] as usize);
        for start in (1..=rows).map(|row| row * self.stride() + 1) {
            values.extend((start..start + size[0] as usize).map(&value));
        }
        values
    }

    pub fn layer(&self, at: usize) -> u8 {
        self.layers[at]
    }

    fn weights(&self, at: usize) -> [u8; MAX_LAYERS] {
        self.samples.weights().get(at).copied().unwrap_or_else(|| (255u64 << (8 * self.layers[at])).to_le_bytes())
    }

    pub fn color(&self, at: usize, palette: &[[u8; 3]]) -> [u8; 3] {
        let weights = self.weights(at);
        [0, 1, 2].map(|part| {
            ((palette
                .iter()
                .zip(weights)
                .map(|(color, weight)| u32::from(color[part]) * u32::from(weight))
                .sum::<u32>()
                + 127)
                / 255) as u8
        })
    }

    /// The unit normal, from the neighbours `spacing` metres away.
    pub fn normal(&self, at: usize, spacing: f32) -> glam::Vec3 {
        let (heights, stride) = (&self.heights, self.stride());
        normal(heights[at - 1] - heights[at + 1], heights[at - stride] - heights[at + stride], spacing).into()
    }

    /// A normal map: red to the east, green to the north times `north`, and blue up.
    fn normal_map(&self, size: [u32; 2], spacing: f32, north: f32) -> Vec<u8> {
        let (width, stride) = (size[0] as usize, self.stride());
        let mut bytes = vec![[0; 3]; self.rows().min(size[1].saturating_sub(self.first_row)) as usize * width];
        for (row, bytes) in bytes.chunks_mut(width).enumerate() {
            // Whole rows, so that the compiler can work on many samples at once.
            let [above, left, right, below] =
                [1, stride, stride + 2, 2 * stride + 1].map(|shift| &self.heights[row * stride + shift..][..width]);
            for (i, bytes) in bytes.iter_mut().enumerate() {
                let [x, y, z] = normal(left[i] - right[i], above[i] - below[i], spacing);
                // Adding 2^23 leaves the rounded number in the low bits.
                *bytes = [x, -z * north, y].map(|part| (part * 127.5 + 127.5 + 8_388_608.0).to_bits() as u8);
            }
        }
        bytes.into_flattened()
    }
}

fn normal(fall_east: f32, fall_south: f32, spacing: f32) -> [f32; 3] {
    let run = 2.0 * spacing;
    let scale = 1.0 / (fall_east * fall_east + fall_south * fall_south + run * run).sqrt();
    [fall_east * scale, run * scale, fall_south * scale]
}

impl Job<'_> {
    pub(super) fn rasters(&self) -> Vec<Raster> {
        let layers = 0..self.world.recipe().layers.len();
        let own: Vec<Raster> = match self.export.format {
            Format::Unity => [Raster::RawHeights].into_iter().chain(layers.step_by(4).map(Raster::Splat)).collect(),
            Format::Unreal => [Raster::PngHeights].into_iter().chain(layers.map(Raster::Weight)).collect(),
            Format::Godot => vec![Raster::ExrHeights, Raster::Control, Raster::Color],
            _ => return vec![Raster::NpyHeights, Raster::NpyBlocks, Raster::NpyLayers],
        };
        [own, vec![Raster::Normals, Raster::Objects]].concat()
    }

    pub(super) fn raster_name(&self, tile: &Tile, raster: Raster) -> String {
        let (stem, extension) = match raster {
            Raster::NpyHeights => ("heights".into(), "npy"),
            Raster::NpyBlocks => ("blocks".into(), "npy"),
            Raster::NpyLayers => ("layers".into(), "npy"),
            Raster::RawHeights => ("heights".into(), "raw"),
            Raster::PngHeights => ("heights".into(), "png"),
            Raster::ExrHeights => ("heights".into(), "exr"),
            Raster::Splat(first) => (format!("splat_{}", first / 4), "png"),
            Raster::Weight(layer) => {
                (format!("weight_{layer}_{}", file_safe(&self.world.recipe().layers[layer].name)), "png")
            }
            Raster::Control => ("control".into(), "exr"),
            Raster::Color => ("color".into(), "png"),
            Raster::Normals => ("normals".into(), "png"),
            Raster::Objects => ("objects".into(), "csv"),
        };
        self.name(tile, &stem, extension)
    }

    pub(super) fn palette(&self) -> Vec<[u8; 3]> {
        self.world.recipe().layers.iter().map(|layer| layer.color.0).collect()
    }

    pub(super) fn write_rasters(
        &self,
        sampler: &mut Sampler,
        tile: &Tile,
        folder: &Folder,
        advance: Advance,
    ) -> Result<()> {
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

    fn encode(
        &self,
        raster: Raster,
        tile: &Tile,
        file: &mut BufWriter<File>,
        bands: impl Iterator<Item = Arc<Band>>,
    ) -> io::Result<()> {
        let size = tile.region.size;
        // Unity's textures are a power of two, and so leave out the row and column that tiles share.
        let painted = size.map(|side| side - self.export.overlap());
        let [low, high] = self.height_range();
        let code = |height: f32| ((f64::from(height) - low) * (65535.0 / (high - low)) + 0.5) as u16;
        match raster {
            Raster::NpyHeights => npy(file, size, bands.map(|band| band.map(size, |at| band.heights[at]))),
            Raster::NpyBlocks => {
                npy(file, size, bands.map(|band| band.map(size, |at| band.heights[at].round_ties_even() as i32)))
            }
            Raster::NpyLayers => npy(file, size, bands.map(|band| band.map(size, |at| band.layers[at]))),
            Raster::RawHeights => { bands }.try_for_each(|band| {
                // Unity's first row is the southernmost.
                file.seek(SeekFrom::Start(u64::from(size[1] - band.first_row - band.rows()) * u64::from(size[0]) * 2))?;
                band.map(size, |at| code(band.heights[at]).to_le_bytes())
                    .rchunks(size[0] as usize)
                    .try_for_each(|row| file.write_all(row.as_flattened()))
            }),
            Raster::PngHeights => png::write(
                file,
                size,
                Pixel::Grey16,
                bands.map(|band| band.map(size, |at| code(band.heights[at]).to_be_bytes()).into_flattened()),
            ),
            Raster::ExrHeights => exr::write(
                file,
                size,
                &["B", "G", "R"],
                bands.map(|band| band.map(size, |at| band.heights[at].to_bits())),
            ),
            Raster::Splat(first) => {
                let four =
                    |weights: [u8; MAX_LAYERS]| ((u64::from_le_bytes(weights) >> (8 * first)) as u32).to_le_bytes();
                png::write(
                    file,
                    painted,
                    Pixel::Rgba,
                    bands.map(|band| band.map(painted, |at| four(band.weights(at))).into_flattened()),
                )
            }
            Raster::Weight(layer) => {
                png::write(file, size, Pixel::Grey, bands.map(|band| band.map(size, |at| band.weights(at)[layer])))
            }
            Raster::Control => exr::write(
                file,
                size,
                &["R"],
                bands.map(|band| band.map(size, |at| control_word(band.weights(at), band.samples.is_hole(at)))),
            ),
            Raster::Color => {
                let palette = self.palette();
                png::write(
                    file,
                    size,
                    Pixel::Rgb,
                    bands.map(|band| band.map(size, |at| band.color(at, &palette)).into_flattened()),
                )
            }
            Raster::Normals => {
                let north = if self.export.format == Format::Unreal { -1.0 } else { 1.0 };
                png::write(
                    file,
                    painted,
                    Pixel::Rgb,
                    bands.map(|band| band.normal_map(painted, self.spacing() as f32, north)),
                )
            }
            Raster::Objects => self.write_objects(tile, file, bands),
        }
    }
}

fn npy<T: npyz::AutoSerialize>(
    file: impl Write,
    [width, depth]: [u32; 2],
    parts: impl Iterator<Item = Vec<T>>,
) -> io::Result<()> {
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(&[depth.into(), width.into()]).writer(file).begin_nd()?;
    { parts }.try_for_each(|part| writer.extend(part))?;
    writer.finish()
}

/// Terrain3D's word: the strongest layer as the base, the next as the overlay, and the overlay's share.
fn control_word(weights: [u8; MAX_LAYERS], is_hole: bool) -> u32 {
    let strongest = |except: usize| {
        (0..MAX_LAYERS).rev().filter(|&layer| layer != except && weights[layer] > 0).max_by_key(|&layer| weights[layer])
    };
    let base = strongest(MAX_LAYERS).unwrap_or(0);
    let (overlay, blend) = strongest(base).map_or((base, 0), |overlay| {
        (overlay, u32::from(weights[overlay]) * 255 / u32::from(weights[base] + weights[overlay]))
    });
    (base as u32) << 27 | (overlay as u32) << 22 | blend << 14 | u32::from(is_hole) << 2
}

/// Letters and digits of any script stay. Unreal would take `x2` or `v2` for a tile index, so those are parted.
fn file_safe(name: &str) -> String {
    let mut safe = String::new();
    for letter in name.chars().take(40) {
        if letter.is_ascii_digit() && safe.ends_with(['u', 'v', 'x', 'y', 'U', 'V', 'X', 'Y']) {
            safe.push('_');
        }
        safe.push(if letter.is_alphanumeric() { letter } else { '_' });
    }
    safe
}
