//! OpenEXR, in scan lines or tiles.

use std::collections::BTreeMap;

use exr::{
    block::{self, UncompressedBlock, reader::ChunksReader},
    error::Error,
    meta::{attribute::SampleType, header::Header},
};

use super::{
    builder::Builder,
    grid::Grid,
    sample::{Pixels, Sample},
    source::{Input, Layout, Source, damaged},
};

/// More than any of its methods shrinks a flat image. The lossy ones go far beyond Deflate.
const MAX_RATIO: u64 = 1 << 16;
/// A block is decoded whole, with all its channels.
const MAX_BLOCK_BYTES: u64 = 1 << 29;

pub(super) fn read(input: &mut dyn Input, source: &Source) -> Result<Builder, String> {
    let reader = block::read(input, false).map_err(refusal)?;
    let mut parts = reader.headers().iter().enumerate().filter(|(_, header)| !header.deep);
    let (part, channel) = parts
        .find_map(|(part, header)| Some((part, height_channel(header)?)))
        .ok_or("it has no channel named R or Y, and more than one other; export the heights alone")?;
    let header = reader.headers()[part].clone();
    let grid = Grid::new([header.layer_size.0 as u64, header.layer_size.1 as u64])?;
    let [width, height] = grid.size(0);
    let pixel_bytes = header.channels.bytes_per_pixel as u64;
    source.check_holds(grid, grid.samples() * pixel_bytes, MAX_RATIO)?;
    // Each block of each part has an offset of eight bytes.
    source.check_holds(grid, reader.headers().iter().map(|header| header.chunk_count as u64 * 8).sum(), 1)?;
    let block_size = header.max_block_pixel_size();
    if (block_size.0 as u64 * block_size.1 as u64).saturating_mul(pixel_bytes) > MAX_BLOCK_BYTES {
        return Err("its blocks are too large; export it in scan lines, with fewer channels".into());
    }

    let sample = match header.channels.list[channel].sample_type {
        SampleType::U32 => Sample::U32,
        SampleType::F16 => Sample::F16,
        SampleType::F32 => Sample::F32,
    };
    let mut layout = Layout::new(grid, sample);
    if header.channels.list.len() > 1 {
        layout
            .notes
            .push(format!("took the heights from channel {:.64}", header.channels.list[channel].name.to_string()));
    }
    let mut builder = Builder::new(source, layout)?;

    let chunks = reader.filter_chunks(false, |_, _, block| block.layer == part && block.level == (0, 0).into());
    let mut blocks = chunks.map_err(refusal)?.sequential_decompressor(false);
    // Tiles wait here, by their top and then their left, until they span the width.
    let mut bands: BTreeMap<usize, BTreeMap<usize, Vec<u8>>> = BTreeMap::new();
    while let Some(block) = blocks.decompress_next_block() {
        let block = block.map_err(refusal)?;
        if block.index.layer != part || block.index.level != (0, 0).into() {
            return Err(damaged("a block is out of place"));
        }
        let (left, top) = block.index.pixel_position.into();
        let rows = block.index.pixel_size.1.min(height.saturating_sub(top));
        let band = bands.entry(top).or_default();
        band.insert(left, channel_bytes(&block, &header, channel)?);
        if band.len() < width.div_ceil(block_size.0) {
            continue;
        }
        for row in 0..rows {
            builder.put(top + row, |line| {
                for (&left, bytes) in &*band {
                    let row_bytes = bytes.len() / rows;
                    Pixels::native(sample, 1).decode(&bytes[row * row_bytes..][..row_bytes], &mut line[left..]);
                }
            })?;
        }
        bands.remove(&top);
    }
    Ok(builder)
}

/// R, else Y, else the only one. A name may follow its layer's, as in `terrain.R`.
fn height_channel(header: &Header) -> Option<usize> {
    let names: Vec<String> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let named = |wanted: &str| names.iter().position(|name| name == wanted);
    let ending = |wanted: &str| names.iter().position(|name| name.ends_with(wanted));
    named("R").or(named("Y")).or(ending(".R")).or(ending(".Y")).or((names.len() == 1).then_some(0))
}

fn channel_bytes(block: &UncompressedBlock, header: &Header, channel: usize) -> Result<Vec<u8>, String> {
    if block.data.len() != block.index.pixel_size.area() * header.channels.bytes_per_pixel {
        return Err(damaged("a block has the wrong length"));
    }
    let lines = block.lines(&header.channels).filter(|line| line.location.channel == channel);
    Ok(lines.map(|line| line.value).collect::<Vec<_>>().concat())
}

fn refusal(cause: Error) -> String {
    match cause {
        Error::NotSupported(what) => format!("it cannot be decoded ({what}); export it as a plain EXR with ZIP"),
        _ => damaged(cause),
    }
}
