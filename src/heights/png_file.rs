//! PNG of every colour type and depth. Gamma, profiles and alpha are ignored.

use png::{BitDepth, Decoder, Reader, Transformations};

use super::{
    builder::Builder,
    grid::Grid,
    sample::{Pixels, Sample},
    source::{DEFLATE_RATIO, Input, Layout, Source, damaged},
};

/// The first column and row, and the steps between them, of the passes that hold an interlaced file's even rows.
const EVEN_PASSES: [([usize; 2], [usize; 2]); 6] =
    [([0, 0], [8, 8]), ([4, 0], [8, 8]), ([0, 4], [4, 8]), ([2, 0], [4, 4]), ([0, 2], [2, 4]), ([1, 0], [2, 2])];

pub(super) fn read(input: &mut dyn Input, source: &Source) -> Result<Builder, String> {
    let mut decoder = Decoder::new(input);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let info = decoder.read_header_info().map_err(damaged)?;
    let grid = Grid::new([info.width.into(), info.height.into()])?;
    source.check_holds(grid, grid.samples() * info.bits_per_pixel() as u64 / 8, DEFLATE_RATIO)?;

    let reader = decoder.read_info().map_err(damaged)?;
    let (colour, depth) = reader.output_color_type();
    let sample = if depth == BitDepth::Sixteen { Sample::U16 } else { Sample::U8 };
    let mut rows = Rows { reader, pixels: Pixels { sample, channels: colour.samples(), big_endian: true } };
    let mut builder = Builder::new(source, Layout::new(grid, sample))?;
    let [width, height] = grid.size(0);
    let even_rows =
        if rows.reader.info().interlaced { Some(EvenRows::read(&mut rows, [width, height])?) } else { None };
    for z in 0..height {
        if let Some(even_rows) = even_rows.as_ref().filter(|_| z.is_multiple_of(2)) {
            builder.put(z, |line| even_rows.weave(z, line))?;
        } else {
            let (pixels, bytes) = rows.next(width)?;
            builder.put(z, |line| pixels.decode(bytes, line))?;
        }
    }
    // The last of the data's checksums comes after the last row.
    rows.reader.next_row().map_err(damaged)?;
    Ok(builder)
}

struct Rows<'a> {
    reader: Reader<&'a mut dyn Input>,
    pixels: Pixels,
}

impl Rows<'_> {
    fn next(&mut self, width: usize) -> Result<(Pixels, &[u8]), String> {
        let row = self.reader.next_row().map_err(damaged)?.map(|row| row.data());
        let bytes =
            row.filter(|row| row.len() == width * self.pixels.bytes()).ok_or_else(|| damaged("a row is missing"))?;
        self.pixels.check_grey(bytes)?;
        Ok((self.pixels, bytes))
    }
}

/// The rows of each pass but the last. That one has the odd rows whole, so only half of the map is ever held.
struct EvenRows([Vec<Box<[u16]>>; 6]);

impl EvenRows {
    fn read(rows: &mut Rows, size: [usize; 2]) -> Result<Self, String> {
        let mut passes = [const { Vec::new() }; 6];
        for (pass, (first, step)) in passes.iter_mut().zip(EVEN_PASSES) {
            let [width, height] = [0, 1].map(|axis| size[axis].saturating_sub(first[axis]).div_ceil(step[axis]));
            let mut codes = vec![0.0; width];
            for _ in 0..if width == 0 { 0 } else { height } {
                let (pixels, bytes) = rows.next(width)?;
                pixels.decode(bytes, &mut codes);
                pass.push(codes.iter().map(|&code| code as u16).collect());
            }
        }
        Ok(Self(passes))
    }

    fn weave(&self, z: usize, line: &mut [f32]) {
        for (pass, ([left, top], [across, down])) in self.0.iter().zip(EVEN_PASSES) {
            if let Some(codes) = pass.get(z / down).filter(|_| z % down == top) {
                line[left..].iter_mut().step_by(across).zip(codes).for_each(|(number, &code)| *number = code.into());
            }
        }
    }
}
