//! TIFF, in strips or tiles.

use tiff::{
    ColorType, TiffError,
    decoder::{ChunkType, Decoder, Limits},
    tags::Tag,
};

use super::{
    builder::{ALL_VOID, Builder},
    geotiff,
    grid::Grid,
    sample::{COLOUR, Pixels, Sample},
    source::{Input, Layout, Source, damaged},
};

/// More than LZW or Deflate shrinks anything.
const MAX_RATIO: u64 = 4096;

pub(super) type Tiff<'a> = Decoder<&'a mut dyn Input>;

pub(super) fn read(input: &mut dyn Input, source: &Source) -> Result<Builder, String> {
    let mut tiff = Decoder::new(input).map_err(refusal)?;
    let (width, height) = tiff.dimensions().map_err(refusal)?;
    let grid = Grid::new([width.into(), height.into()])?;
    let colour = tiff.colortype().map_err(refusal)?;
    let is_rgb = match colour {
        ColorType::Gray(_) | ColorType::GrayA(_) | ColorType::Multiband { .. } => false,
        ColorType::RGB(_) | ColorType::RGBA(_) => true,
        _ => return Err("it is a colour picture, not heights; export the heights as 16-bit grey".into()),
    };
    let family = match first_of(&mut tiff, Tag::SampleFormat)? {
        None | Some(1) => Sample::UNSIGNED,
        Some(2) => Sample::SIGNED,
        Some(3) => Sample::FLOATS,
        Some(_) => &[],
    };
    let sample = Sample::among(family, colour.bit_depth().into())
        .ok_or("its samples are not integers or floats of 8, 16, 32 or 64 bits; export it as 32-bit floats")?;
    let is_planar = first_of(&mut tiff, Tag::PlanarConfiguration)? == Some(2);
    let pixels = Pixels::native(sample, if is_planar { 1 } else { colour.num_samples().into() });

    let mut layout = Layout::new(grid, sample);
    geotiff::describe(&mut tiff, &mut layout)?;
    if !is_rgb && colour.num_samples() > 1 {
        layout.notes.push(format!("took the heights from the first of its {} bands", colour.num_samples()));
    }
    let chunks = Chunks::check(&mut tiff, source, grid, pixels)?;
    let mut tiff = tiff.with_limits(Limits::unlimited());
    let mut builder = Builder::new(source, layout)?;

    let [across, down] = chunks.count;
    for band in 0..down {
        let mut decoded = Vec::new();
        for index in band * across..(band + 1) * across {
            let chunk = chunks.decode(&mut tiff, index)?;
            if is_rgb && is_planar {
                for plane in 1..3 {
                    let other = chunks.decode(&mut tiff, plane * across * down + index)?;
                    if !other.starts_with(&chunk) {
                        return Err(COLOUR.into());
                    }
                }
            } else if is_rgb {
                pixels.check_grey(&chunk)?;
            }
            decoded.push(chunk);
        }
        let top = band * chunks.size[1];
        for row in 0..chunks.size[1].min(height as usize - top) {
            builder.put(top + row, |line| {
                for (part, chunk) in line.chunks_mut(chunks.size[0]).zip(&decoded) {
                    match chunk.chunks(part.len() * pixels.bytes()).nth(row) {
                        Some(bytes) => pixels.decode(bytes, part),
                        None => part.fill(f32::NAN),
                    }
                }
            })?;
        }
    }
    Ok(builder)
}

/// A file's strips or tiles.
struct Chunks {
    size: [usize; 2],
    /// Across and down one plane.
    count: [usize; 2],
    /// In the file. GDAL leaves out those that are all no-data, and gives them 0.
    lengths: Vec<u64>,
}

impl Chunks {
    /// Refuses any that lies beyond the file, or is too short for its size.
    fn check(tiff: &mut Tiff, source: &Source, grid: Grid, pixels: Pixels) -> Result<Self, String> {
        let tags = match tiff.get_chunk_type() {
            ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
            ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
        };
        let [offsets, lengths] = tags.map(|tag| tiff.get_tag_u64_vec(tag).map_err(refusal));
        let (offsets, lengths) = (offsets?, lengths?);
        let (width, height) = tiff.chunk_dimensions();
        let size = [width as usize, height as usize];
        let count = [0, 1].map(|axis| grid.size(0)[axis].div_ceil(size[axis]));
        let ratio = if matches!(first_of(tiff, Tag::Compression)?, None | Some(1)) { 1 } else { MAX_RATIO };
        for (index, (&offset, &length)) in offsets.iter().zip(&lengths).enumerate().filter(|(_, chunk)| *chunk.1 > 0) {
            let top = index / count[0] % count[1] * size[1];
            let rows = size[1].min(grid.size(0)[1] - top);
            let bytes = (size[0] as u64 * rows as u64).saturating_mul(pixels.bytes() as u64);
            source.check_holds(grid, offset.saturating_add(length), 1)?;
            if bytes > length.saturating_mul(ratio) {
                return Err(damaged(format!("{length} bytes are too few for a part of {width} x {rows} samples")));
            }
        }
        if lengths.iter().all(|&length| length == 0) {
            return Err(ALL_VOID.into());
        }
        // Parts that share their bytes could declare any size.
        source.check_holds(grid, lengths.iter().fold(0, |sum, &length| length.saturating_add(sum)), 1)?;
        Ok(Self { size, count, lengths })
    }

    /// It is empty if it was left out.
    fn decode(&self, tiff: &mut Tiff, index: usize) -> Result<Vec<u8>, String> {
        if self.lengths.get(index) == Some(&0) {
            return Ok(Vec::new());
        }
        let mut bytes = vec![0; tiff.image_chunk_buffer_layout(index as u32).map_err(refusal)?.len];
        tiff.read_chunk_bytes(index as u32, &mut bytes).map_err(refusal)?;
        Ok(bytes)
    }
}

fn first_of(tiff: &mut Tiff, tag: Tag) -> Result<Option<u16>, String> {
    Ok(tiff.find_tag_unsigned_vec(tag).map_err(refusal)?.and_then(|values| values.first().copied()))
}

pub(super) fn refusal(cause: TiffError) -> String {
    match cause {
        TiffError::UnsupportedError(what) => {
            format!("it cannot be decoded ({what}); export it as one grey band, with LZW or Deflate")
        }
        _ => damaged(cause),
    }
}
