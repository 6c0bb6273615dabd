//! The files of the formats that stream: which there are, their names and their bytes.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, SeekFrom, Write},
    path::Path,
    sync::Arc,
};

use npyz::WriterBuilder;

use super::{CheckedExport, ExportTile, Format, objects::GODOT_KEEP};
use crate::{
    field::Runoff,
    formats::{exr, file_safe, png, png::Pixel},
    offline::{band::Band, palette::Palette},
    recipe::{Blocks, MAX_LAYERS},
};

/// The alpha of Terrain3D's colour map that leaves the ground's roughness as it is.
const NEUTRAL_ROUGHNESS: u8 = 128;

/// One file of a tile.
#[derive(Clone, Copy)]
pub(super) enum Raster {
    NpyHeights,
    NpyBlocks,
    NpyLayers,
    NpyWater,
    NpyBiomes,
    /// Each sample's biome, as a grey.
    Biomes,
    /// One of drainage's channels, in its own units or as its bytes.
    NpyChannel(usize),
    Channel(usize),
    RawHeights(Surface),
    PngHeights(Surface),
    ExrHeights(Surface),
    /// White where there is water.
    WaterMask,
    Rivers,
    /// Four layers' weights, from this layer.
    Splat(usize),
    Weight(usize),
    Control,
    Color,
    Normals,
    /// White where the ground is left open for a tunnel's mouth.
    Holes,
    /// White where there is a road in the open.
    Roads,
    Objects,
    /// Tells Godot what to do with the objects' table.
    ObjectsImport,
    /// The water, the roads and the buildings, as meshes.
    Scenery,
}

/// What a heightmap is of.
#[derive(Clone, Copy)]
pub(super) enum Surface {
    Ground,
    /// Away from water it lies at the bottom of the export's range.
    Water,
}

impl Surface {
    fn stem(self) -> &'static str {
        match self {
            Self::Ground => "heights",
            Self::Water => "water_heights",
        }
    }
}

impl CheckedExport<'_> {
    pub(super) fn rasters(&self) -> Vec<Raster> {
        let scenery = Vec::from_iter(self.has_scenery().then_some(Raster::Scenery));
        [self.ground_rasters(), self.water_rasters(), self.biome_rasters(), scenery].concat()
    }

    pub(super) fn biome_rasters(&self) -> Vec<Raster> {
        match self.export.format {
            _ if self.world.climate().is_none() => Vec::new(),
            Format::Cells => Vec::new(),
            Format::Npy => vec![Raster::NpyBiomes],
            // Their weights hold layers, whose colours differ from biome to biome.
            Format::Unity | Format::Unreal => vec![Raster::Biomes, Raster::Color],
            _ => vec![Raster::Biomes],
        }
    }

    /// An engine's heightmap of some surface.
    pub(super) fn heightmap(&self, surface: Surface) -> Option<Raster> {
        match self.export.format {
            Format::Unity => Some(Raster::RawHeights(surface)),
            Format::Unreal => Some(Raster::PngHeights(surface)),
            Format::Godot => Some(Raster::ExrHeights(surface)),
            _ => None,
        }
    }

    fn water_rasters(&self) -> Vec<Raster> {
        let is_drained = self.world.is_drained();
        let channels = 0..if is_drained { Runoff::NAMES.len() } else { 0 };
        let masks: Vec<Raster> = match self.export.format {
            _ if !self.world.has_inland_water() => return Vec::new(),
            Format::Cells => return Vec::new(),
            Format::Npy => channels.map(Raster::NpyChannel).collect(),
            _ => {
                channels.map(Raster::Channel).chain([Raster::WaterMask]).chain(self.heightmap(Surface::Water)).collect()
            }
        };
        masks.into_iter().chain(is_drained.then_some(Raster::Rivers)).collect()
    }

    fn ground_rasters(&self) -> Vec<Raster> {
        let layers = 0..self.world.recipe().layers.len();
        let paint: Vec<Raster> = match self.export.format {
            Format::Unity => layers.step_by(4).map(Raster::Splat).collect(),
            Format::Unreal => layers.map(Raster::Weight).collect(),
            Format::Godot => vec![Raster::Control, Raster::Color],
            Format::Npy => return vec![Raster::NpyHeights, Raster::NpyBlocks, Raster::NpyLayers, Raster::NpyWater],
            _ => return Vec::new(),
        };
        let own: Vec<Raster> = self.heightmap(Surface::Ground).into_iter().chain(paint).collect();
        let masks = if self.world.structures().is_some() { vec![Raster::Holes, Raster::Roads] } else { Vec::new() };
        let sidecar = if self.export.format == Format::Godot { vec![Raster::ObjectsImport] } else { Vec::new() };
        // The sidecar comes before its table, which an open editor would otherwise import at once.
        [own, vec![Raster::Normals], masks, sidecar, vec![Raster::Objects]].concat()
    }

    pub(super) fn raster_name(&self, tile: &ExportTile, raster: Raster) -> String {
        let (stem, extension) = match raster {
            Raster::NpyHeights => ("heights".into(), "npy"),
            Raster::NpyBlocks => ("blocks".into(), "npy"),
            Raster::NpyLayers => ("layers".into(), "npy"),
            Raster::NpyWater => ("water".into(), "npy"),
            Raster::NpyBiomes => ("biomes".into(), "npy"),
            Raster::Biomes => ("biomes".into(), "png"),
            Raster::NpyChannel(channel) => (Runoff::NAMES[channel].into(), "npy"),
            Raster::Channel(channel) => (Runoff::NAMES[channel].into(), "png"),
            Raster::RawHeights(surface) => (surface.stem().into(), "raw"),
            Raster::PngHeights(surface) => (surface.stem().into(), "png"),
            Raster::ExrHeights(surface) => (surface.stem().into(), "exr"),
            Raster::WaterMask => ("water".into(), "png"),
            Raster::Rivers => ("rivers".into(), "json"),
            Raster::Splat(first) => (format!("splat_{}", first / 4), "png"),
            Raster::Weight(layer) => {
                (format!("weight_{layer}_{}", file_safe(&self.world.recipe().layers[layer].name)), "png")
            }
            Raster::Control => ("control".into(), "exr"),
            Raster::Color => ("color".into(), "png"),
            Raster::Normals => ("normals".into(), "png"),
            Raster::Holes => ("holes".into(), "png"),
            Raster::Roads => ("roads".into(), "png"),
            Raster::Objects => ("objects".into(), "csv"),
            Raster::ObjectsImport => ("objects".into(), "csv.import"),
            Raster::Scenery => ("scenery".into(), "glb"),
        };
        self.name(tile, &stem, extension)
    }

    pub(super) fn encode(
        &self,
        raster: Raster,
        tile: &ExportTile,
        folder: &Path,
        file: &mut BufWriter<File>,
        bands: impl Iterator<Item = Arc<Band>>,
    ) -> io::Result<()> {
        let size = tile.region.size;
        // Unity's textures are a power of two, one smaller than its heightmap.
        let painted = size.map(|side| side - u32::from(self.export.format == Format::Unity));
        let [low, high] = self.height_range;
        let code = |height: f32| ((f64::from(height) - low) * (65535.0 / (high - low)) + 0.5) as u16;
        let height = |surface: Surface, band: &Band, at: usize| match surface {
            Surface::Ground => band.heights[at],
            Surface::Water => band.water_sheet(at).unwrap_or(low as f32),
        };
        match raster {
            Raster::NpyWater => npy(file, size, bands.map(|band| band.map(size, |at| band.waters[at]))),
            Raster::NpyBiomes => npy(file, size, bands.map(|band| band.map(size, |at| band.biome(at)))),
            Raster::Biomes => {
                png::write(file, painted, Pixel::Grey, bands.map(|band| band.map(painted, |at| band.biome(at))))
            }
            Raster::NpyChannel(channel) => {
                let numbers: [f32; 256] =
                    std::array::from_fn(|byte| Runoff::from_bytes([byte as u8; 4]).to_array()[channel]);
                npy(file, size, bands.map(|band| band.map(size, |at| numbers[usize::from(band.channels(at)[channel])])))
            }
            Raster::Channel(channel) => png::write(
                file,
                painted,
                Pixel::Grey,
                bands.map(|band| self.mask(&band, painted, |at| band.channels(at)[channel])),
            ),
            Raster::WaterMask => png::write(
                file,
                painted,
                Pixel::Grey,
                bands.map(|band| self.mask(&band, painted, |at| 255 * u8::from(band.is_wet(at)))),
            ),
            Raster::Rivers => {
                bands.for_each(drop);
                self.write_rivers(tile, file)
            }
            Raster::NpyHeights => npy(file, size, bands.map(|band| band.map(size, |at| band.heights[at]))),
            Raster::NpyBlocks => {
                npy(file, size, bands.map(|band| band.map(size, |at| Blocks::whole_metres(band.heights[at].into()))))
            }
            Raster::NpyLayers => npy(file, size, bands.map(|band| band.map(size, |at| band.layer(at)))),
            Raster::RawHeights(surface) => { bands }.try_for_each(|band| {
                // Unity's first row is the southernmost.
                file.seek(SeekFrom::Start(u64::from(size[1] - band.first_row - band.rows()) * u64::from(size[0]) * 2))?;
                band.map(size, |at| code(height(surface, &band, at)).to_le_bytes())
                    .rchunks(size[0] as usize)
                    .try_for_each(|row| file.write_all(row.as_flattened()))
            }),
            Raster::PngHeights(surface) => png::write(
                file,
                size,
                Pixel::Grey16,
                bands.map(|band| band.map(size, |at| code(height(surface, &band, at)).to_be_bytes()).into_flattened()),
            ),
            Raster::ExrHeights(surface) => exr::write(
                file,
                size,
                &["B", "G", "R"],
                bands.map(|band| band.map(size, |at| height(surface, &band, at).to_bits())),
            ),
            Raster::Splat(first) => {
                let four =
                    |weights: [u8; MAX_LAYERS]| ((u64::from_le_bytes(weights) >> (8 * first)) as u32).to_le_bytes();
                png::write(
                    file,
                    painted,
                    Pixel::Rgba,
                    bands.map(|band| {
                        band.map_stretched(painted[0], |at, shares| four(band.blended_weights(at, shares)))
                            .into_flattened()
                    }),
                )
            }
            Raster::Weight(layer) => {
                png::write(file, size, Pixel::Grey, bands.map(|band| band.map(size, |at| band.weights(at)[layer])))
            }
            Raster::Control => exr::write(
                file,
                size,
                &["R"],
                bands.map(|band| band.map(size, |at| control_word(band.weights(at), band.clearance(at).is_hole()))),
            ),
            Raster::Color => {
                let palette = Palette::new(self.world.recipe());
                if self.export.format != Format::Godot {
                    let pixels = bands.map(|band| band.map(painted, |at| band.color(at, &palette)).into_flattened());
                    return png::write(file, painted, Pixel::Rgb, pixels);
                }
                let pixel = |[r, g, b]: [u8; 3]| [r, g, b, NEUTRAL_ROUGHNESS];
                let pixels = bands.map(|band| band.map(size, |at| pixel(band.color(at, &palette))).into_flattened());
                png::write(file, size, Pixel::Rgba, pixels)
            }
            Raster::Normals => png::write(file, painted, Pixel::Rgb, self.normal_rows(bands)),
            Raster::Holes => png::write(file, painted, Pixel::Grey, bands.map(|band| self.hole_mask(&band, painted))),
            Raster::Roads => png::write(
                file,
                painted,
                Pixel::Grey,
                bands.map(|band| self.mask(&band, painted, |at| band.clearance(at).paved)),
            ),
            Raster::Scenery => self.write_scenery(tile, folder, file, bands),
            Raster::Objects => self.write_objects(tile, file, bands),
            Raster::ObjectsImport => {
                bands.for_each(drop);
                file.write_all(GODOT_KEEP.as_bytes())
            }
        }
    }

    /// Whether the engine's mask of holes is set at a sample.
    pub(super) fn is_hole(&self, band: &Band, at: usize) -> bool {
        match self.export.format {
            // A texel is a cell.
            Format::Unity => band.clearance(at).cell_is_hole,
            // The mask is blended between samples, so a cell is open only if all its corners are.
            Format::Unreal => band.clearance(at).touches_hole,
            _ => band.clearance(at).is_hole(),
        }
    }

    fn hole_mask(&self, band: &Band, size: [u32; 2]) -> Vec<u8> {
        band.map(size, |at| if self.is_hole(band, at) { 255 } else { 0 })
    }

    /// A picture of a byte for each sample. Unity's texels lie between the samples.
    fn mask(&self, band: &Band, size: [u32; 2], byte: impl Fn(usize) -> u8) -> Vec<u8> {
        if self.export.format == Format::Unity {
            band.map_stretched(size[0], |at, shares| (shares.dot(at.map(&byte).map(f32::from).into()) + 0.5) as u8)
        } else {
            band.map(size, byte)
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
