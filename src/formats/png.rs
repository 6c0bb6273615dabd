//! PNG files.

use std::io::{self, Write};

pub(crate) fn write_rgb(file: impl Write, size: [u32; 2], bytes: &[u8]) -> io::Result<()> {
    let mut encoder = png::Encoder::new(file, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(bytes)?;
    Ok(writer.finish()?)
}
