//! Samples with no header: `.raw`, `.r16` and `.r32`.

use std::io::{self, Read, SeekFrom};

use super::{
    builder::Builder,
    grid::Grid,
    sample::Sample,
    source::{Input, Layout, Source, read_lines, unreadable},
};

/// Unity's, whose rows run from the south.
pub(super) fn read_raw(input: &mut dyn Input, source: &Source) -> Result<Builder, String> {
    read(input, source, &[Sample::U16, Sample::U8, Sample::F32], true)
}

pub(super) fn read_r16(input: &mut dyn Input, source: &Source) -> Result<Builder, String> {
    read(input, source, &[Sample::U16], false)
}

pub(super) fn read_r32(input: &mut dyn Input, source: &Source) -> Result<Builder, String> {
    read(input, source, &[Sample::F32], false)
}

/// `samples` are the types that the file may hold, the usual one first.
fn read(input: &mut dyn Input, source: &Source, samples: &[Sample], south_first: bool) -> Result<Builder, String> {
    let (length, reading) = (source.length, source.reading);
    let probe = Probe::take(input, length).map_err(unreadable)?;
    let fit = |sample: Sample| {
        let count = length / sample.bytes() as u64;
        let size = reading.raw_size.map_or([count.isqrt(); 2], |size| size.map(u64::from));
        (size[0] * size[1] == count && length.is_multiple_of(sample.bytes() as u64)).then_some((sample, size))
    };
    // One length may be a square of bytes, a square of floats and an oblong of 16-bit codes. The bytes tell which.
    let is_likely = |sample: &Sample| reading.raw_size.is_some() || *sample == samples[0] || *sample == probe.sample();
    let (sample, size) = samples.iter().copied().filter(is_likely).find_map(fit).ok_or_else(|| {
        let kind = words(samples[0]);
        match reading.raw_size {
            None => format!("its {length} bytes are not a square of {kind}; give its size with --raw-size WxH"),
            Some([width, height]) => {
                format!("its {length} bytes are not {width} x {height} {kind}; correct --raw-size WxH")
            }
        }
    })?;

    let mut layout = Layout { south_first, ..Layout::new(Grid::new(size)?, sample) };
    let ([width, height], kind) = (size, words(sample));
    if reading.raw_size.is_none() {
        layout.notes.push(format!("assumed {width} x {height} {kind} from its length; --raw-size WxH changes that"));
    } else if samples.len() > 1 {
        layout.notes.push(format!("assumed {kind} from its length"));
    }
    if sample != Sample::U8 {
        let roughness = |big_endian| probe.roughness(sample.bytes(), big_endian);
        let other_is_smoother = roughness(!reading.big_endian) * 4.0 < roughness(reading.big_endian);
        let note = match (reading.big_endian, other_is_smoother) {
            (false, false) => Some("assumed little-endian; --big-endian changes that"),
            (false, true) => Some("assumed little-endian, but the other order is far smoother; try --big-endian"),
            (true, true) => Some("little-endian is far smoother; try it without --big-endian"),
            (true, false) => None,
        };
        layout.notes.extend(note.map(String::from));
    }
    if reading.south_first.is_none() {
        let [first, other] = if south_first { ["south", "north"] } else { ["north", "south"] };
        layout.notes.push(format!("assumed that rows run from the {first}; --rows {other} changes that"));
    }
    read_lines(input, source, layout, reading.big_endian)
}

fn words(sample: Sample) -> &'static str {
    match sample {
        Sample::U8 => "8-bit samples",
        Sample::F32 => "32-bit floats",
        _ => "16-bit samples",
    }
}

/// Runs of bytes from all over a file, each starting at a whole sample.
struct Probe(Vec<Vec<u8>>);

impl Probe {
    const RUNS: u64 = 61;
    const RUN_BYTES: u64 = 2048;

    fn take(input: &mut dyn Input, length: u64) -> io::Result<Self> {
        let step = (length / Self::RUNS).max(Self::RUN_BYTES).next_multiple_of(4);
        let mut runs = vec![Vec::new(); length.div_ceil(step) as usize];
        for (index, run) in (0..).zip(&mut runs) {
            input.seek(SeekFrom::Start(index * step))?;
            (&mut *input).take(Self::RUN_BYTES).read_to_end(run)?;
        }
        input.rewind().map(|()| Self(runs))
    }

    /// In terrain, a byte is most like the one that is a whole sample further on.
    fn sample(&self) -> Sample {
        let [one, two, four] = [1, 2, 4].map(|lag| {
            let fives = self.0.iter().flat_map(|run| run.windows(5));
            fives.map(|bytes| u64::from(bytes[0].abs_diff(bytes[lag]))).sum::<u64>()
        });
        let is_well_under = |small: u64, large: u64| small * 9 < large * 8;
        if is_well_under(four, one.min(two)) {
            Sample::F32
        } else if is_well_under(two, one) {
            Sample::U16
        } else {
            Sample::U8
        }
    }

    /// The steps between neighbours, as a share of the whole range. Floats count as their bits, which keep their order.
    fn roughness(&self, sample_bytes: usize, big_endian: bool) -> f64 {
        let append = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = |bytes: &[u8]| if big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
        let (mut steps, mut low, mut high) = (0, u64::MAX, 0);
        for run in &self.0 {
            let numbers: Vec<u64> = run.chunks_exact(sample_bytes).map(bits).collect();
            steps += numbers.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum::<u64>();
            (low, high) = numbers.iter().fold((low, high), |(low, high), &number| (low.min(number), high.max(number)));
        }
        steps as f64 / high.saturating_sub(low).max(1) as f64
    }
}
