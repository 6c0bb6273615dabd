//! OpenEXR files of 32-bit floats, written row by row with no compression, so that every bit survives.

use std::io::{self, Seek, Write};

use exr::{
    block::{BlockIndex, UncompressedBlock, writer::ChunksWriter},
    meta::{BlockDescription, header::Header},
    prelude::{ChannelDescription, Compression, Error, LineOrder, SampleType, Vec2},
};

/// Every channel, named in alphabetical order, gets the same values. `parts` are whole rows of their bits.
pub(crate) fn write(
    file: impl Write + Seek,
    size: [u32; 2],
    channels: &[&str],
    parts: impl Iterator<Item = Vec<u32>>,
) -> io::Result<()> {
    let [width, height] = size.map(|side| side as usize);
    let descriptions = channels.iter().map(|&name| ChannelDescription::named(name, SampleType::F32)).collect();
    let mut header = Header::new("".into(), (width, height), descriptions).with_encoding(
        Compression::Uncompressed,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;
    let written = exr::block::write(file, [header].into_iter().collect(), true, |meta, chunks| {
        let mut blocks = chunks.sequential_blocks_compressor(&meta);
        let mut y = 0;
        for part in parts {
            for row in part.chunks(width) {
                let index =
                    BlockIndex { layer: 0, pixel_position: Vec2(0, y), pixel_size: Vec2(width, 1), level: Vec2(0, 0) };
                blocks.compress_block(
                    y,
                    UncompressedBlock { index, data: bytemuck::cast_slice::<u32, u8>(row).repeat(channels.len()) },
                )?;
                y += 1;
            }
        }
        Ok(())
    });
    written.map_err(|error| if let Error::Io(cause) = error { cause } else { io::Error::other(error) })
}
