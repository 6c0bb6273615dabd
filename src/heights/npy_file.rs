//! NumPy arrays of two dimensions, the first of which runs south.

use std::io::Read;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{
    builder::Builder,
    grid::Grid,
    sample::Sample,
    source::{Input, Layout, Source, damaged, read_lines, unreadable},
};

/// That of an array of plain numbers takes 128 bytes.
const MAX_HEADER_BYTES: u32 = 4096;
const NOT_NUMBERS: &str = "it is not an array of integers or floats of up to 64 bits; save it with astype('float32')";

pub(super) fn read(input: &mut dyn Input, source: &Source) -> Result<Builder, String> {
    check_header(input)?;
    let header = NpyHeader::from_reader(&mut *input).map_err(damaged)?;
    let DType::Plain(kind) = header.dtype() else { return Err(NOT_NUMBERS.into()) };
    let family = match kind.type_char() {
        TypeChar::Uint => Sample::UNSIGNED,
        TypeChar::Int => Sample::SIGNED,
        TypeChar::Float => Sample::FLOATS,
        _ => &[],
    };
    let sample = Sample::among(family, kind.size_field().saturating_mul(8)).ok_or(NOT_NUMBERS)?;
    let (&[height, width] | &[height, width, 1] | &[1, height, width]) = header.shape() else {
        return Err(format!("its shape is {:?}; save an array of two dimensions", header.shape()));
    };
    let grid = Grid::new([width, height])?;
    source.check_holds(grid, grid.samples() * sample.bytes() as u64, 1)?;
    let layout =
        Layout { is_in_metres: true, by_columns: header.order() == Order::Fortran, ..Layout::new(grid, sample) };
    read_lines(input, source, layout, kind.endianness() == Endianness::Big)
}

/// npyz allocates whatever length a header declares, and its parser's time doubles with each level of brackets.
fn check_header(input: &mut dyn Input) -> Result<(), String> {
    let mut start = Vec::new();
    (&mut *input).take(MAX_HEADER_BYTES.into()).read_to_end(&mut start).map_err(unreadable)?;
    input.rewind().map_err(unreadable)?;
    let (length, rest) = match start.strip_prefix(b"\x93NUMPY") {
        Some(&[1, _, a, b, ref rest @ ..]) => (u32::from_le_bytes([a, b, 0, 0]), rest),
        Some(&[_, _, a, b, c, d, ref rest @ ..]) => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return Err(damaged("it does not begin as a NumPy file does")),
    };
    let text = rest.get(..length as usize).ok_or_else(|| damaged("its header is too long"))?;
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > 4 { Err(NOT_NUMBERS.into()) } else { Ok(()) }
}
