//! Pictures in memory.

use std::{io, path::Path};

use crate::{atomic::write_whole, error::Result, formats::png};

/// An sRGB picture, three bytes a pixel, row after row from the top left.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// Its width and height.
    pub size: [u32; 2],
    /// Its red, green and blue.
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    /// Writes a PNG file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_whole(path.as_ref(), |file| self.write_png(file))
    }

    /// Writes the bytes of a PNG file.
    pub fn write_png(&self, output: impl io::Write) -> io::Result<()> {
        png::write(output, self.size, png::Pixel::Rgb, [self.pixels.as_flattened()])
    }
}
