//! PNG files, written row by row.

use std::io::{self, Write};

use png::{BitDepth, ColorType};

/// What a pixel is. Sixteen bits are big-endian.
#[derive(Clone, Copy)]
pub(crate) enum Pixel {
    Grey,
    Grey16,
    Rgb,
    Rgba,
}

/// `parts` are the picture's bytes from the top left, in pieces of any size.
pub(crate) fn write(
    file: impl Write,
    size: [u32; 2],
    pixel: Pixel,
    parts: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> io::Result<()> {
    write_with(file, size, pixel, |rows| parts.into_iter().try_for_each(|part| rows.write_all(part.as_ref())))
}

/// The same, with the bytes that `fill` writes.
pub(crate) fn write_with(
    file: impl Write,
    size: [u32; 2],
    pixel: Pixel,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(file, size[0], size[1]);
    encoder.set_color(match pixel {
        Pixel::Grey | Pixel::Grey16 => ColorType::Grayscale,
        Pixel::Rgb => ColorType::Rgb,
        Pixel::Rgba => ColorType::Rgba,
    });
    encoder.set_depth(if matches!(pixel, Pixel::Grey16) { BitDepth::Sixteen } else { BitDepth::Eight });
    // On terrain, trying every filter takes twice as long and saves little.
    encoder.set_compression(png::Compression::Fastest);
    let mut writer = encoder.write_header()?;
    let mut rows = writer.stream_writer_with_size(1 << 16)?;
    fill(&mut rows)?;
    rows.finish()?;
    Ok(writer.finish()?)
}
