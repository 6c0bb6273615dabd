//! Writes the files that the tests read.

use std::io::{Cursor, Write};

use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, FlatSamples, Image, Layer, LayerAttributes, Vec2, WritableImage,
};
use png::{BitDepth, ColorType};
use tiff::{
    encoder::{Compression, TiffEncoder, colortype},
    tags::Tag,
};

pub fn bytes<const N: usize>(heights: &[f32], encode: impl Fn(f32) -> [u8; N]) -> Vec<u8> {
    heights.iter().copied().flat_map(encode).collect()
}

pub fn png(size: [usize; 2], colour: ColorType, depth: BitDepth, palette: &[u8], data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0] as u32, size[1] as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_source_gamma(png::ScaledFloat::new(0.4));
    if !palette.is_empty() {
        encoder.set_palette(palette);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    file
}

pub fn grey_png(size: [usize; 2], heights: &[f32]) -> Vec<u8> {
    png(size, ColorType::Grayscale, BitDepth::Sixteen, &[], &bytes(heights, |height| (height as u16).to_be_bytes()))
}

/// The encoder does not interlace, so the rows go into one stored Deflate block here.
pub fn interlaced_png([width, height]: [usize; 2], heights: &[f32]) -> Vec<u8> {
    let mut rows = Vec::new();
    let passes = [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];
    for [left, top, across, down] in passes.into_iter().filter(|pass| pass[0] < width) {
        for z in (top..height).step_by(down) {
            rows.push(0);
            rows.extend((left..width).step_by(across).flat_map(|x| (heights[z * width + x] as u16).to_be_bytes()));
        }
    }
    let length = u16::try_from(rows.len()).unwrap();
    let adler =
        |(low, high): (u32, u32), &byte| ((low + u32::from(byte)) % 65521, (high + low + u32::from(byte)) % 65521);
    let (low, high) = rows.iter().fold((1, 0), adler);
    let checksum = (high << 16 | low).to_be_bytes();
    let data = [&[0x78, 1, 1][..], &length.to_le_bytes(), &(!length).to_le_bytes(), &rows, &checksum].concat();
    png_of_data([width as u32, height as u32], true, &data)
}

pub fn png_of_data([width, height]: [u32; 2], interlaced: bool, data: &[u8]) -> Vec<u8> {
    let mut info = png::Info::with_size(width, height);
    (info.bit_depth, info.interlaced) = (BitDepth::Sixteen, interlaced);
    let mut file = Vec::new();
    let encoder = png::Encoder::with_info(&mut file, info).unwrap();
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, data).unwrap();
    file
}

pub fn npy(kind: &str, shape: &str, is_fortran: bool, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

pub fn npy_floats([width, height]: [usize; 2], heights: &[f32]) -> Vec<u8> {
    npy("<f4", &format!("{height}, {width}"), false, &bytes(heights, f32::to_le_bytes))
}

/// Its data window does not start at the origin.
pub fn exr([width, height]: [usize; 2], encoding: Encoding, channels: Vec<(&str, FlatSamples)>) -> Vec<u8> {
    let channels = AnyChannels::sort(channels.into_iter().map(|(name, data)| AnyChannel::new(name, data)).collect());
    let attributes = LayerAttributes::default().with_position(Vec2(-5, 7));
    let mut file = Cursor::new(Vec::new());
    let image = Image::from_layer(Layer::new((width, height), attributes, encoding, channels));
    image.write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, data) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(data).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[derive(Default)]
pub struct Geo<'a> {
    pub doubles: &'a [(Tag, &'a [f64])],
    pub keys: &'a [[u16; 2]],
    pub no_data: Option<&'a str>,
}

pub fn tiff<C: colortype::ColorType>(size: [usize; 2], method: Compression, geo: &Geo, data: &[C::Inner]) -> Vec<u8>
where
    [C::Inner]: tiff::encoder::TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap().with_compression(method);
    let mut image = encoder.new_image::<C>(size[0] as u32, size[1] as u32).unwrap();
    image.rows_per_strip(7).unwrap();
    for (tag, values) in geo.doubles {
        image.encoder().write_tag::<&[f64]>(*tag, values).unwrap();
    }
    if !geo.keys.is_empty() {
        let mut keys = vec![1, 1, 0, geo.keys.len() as u16];
        keys.extend(geo.keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]));
        image.encoder().write_tag::<&[u16]>(Tag::GeoKeyDirectoryTag, &keys).unwrap();
    }
    if let Some(no_data) = geo.no_data {
        image.encoder().write_tag(Tag::GdalNodata, no_data).unwrap();
    }
    image.write_data(data).unwrap();
    file.into_inner()
}

/// Tiles of 16 x 16 bytes, with the same heights in each of one or three planes. The first tile may be left out.
pub fn tiled_tiff([width, height]: [usize; 2], planes: u16, is_sparse: bool, heights: &[f32]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut directory = encoder.image_directory().unwrap();
    let mut offsets = Vec::new();
    for top in (0..planes).flat_map(|_| (0..height).step_by(16)) {
        for left in (0..width).step_by(16) {
            let at =
                |index: usize| heights.get((top + index / 16) * width + left + index % 16).map_or(0, |&at| at as u8);
            offsets.push(directory.write_data(&(0..256).map(at).collect::<Vec<_>>()[..]).unwrap() as u32);
        }
    }
    let mut lengths = vec![256_u32; offsets.len()];
    if is_sparse {
        (offsets[0], lengths[0]) = (0, 0);
    }
    let colour = if planes == 1 { 1 } else { 2 };
    for (tag, value) in [
        (Tag::ImageWidth, width as u16),
        (Tag::ImageLength, height as u16),
        (Tag::BitsPerSample, 8),
        (Tag::SamplesPerPixel, planes),
        (Tag::PhotometricInterpretation, colour),
        (Tag::PlanarConfiguration, 2),
        (Tag::TileWidth, 16),
        (Tag::TileLength, 16),
    ] {
        directory.write_tag(tag, value).unwrap();
    }
    directory.write_tag(Tag::TileOffsets, &offsets[..]).unwrap();
    directory.write_tag(Tag::TileByteCounts, &lengths[..]).unwrap();
    directory.finish().unwrap();
    file.into_inner()
}
