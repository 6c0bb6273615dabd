//! The types of number that files hold.

use exr::prelude::f16;
use serde::{Deserialize, Serialize};

use super::Numbers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Sample {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

impl Sample {
    pub const UNSIGNED: &[Self] = &[Self::U8, Self::U16, Self::U32, Self::U64];
    pub const SIGNED: &[Self] = &[Self::I8, Self::I16, Self::I32, Self::I64];
    pub const FLOATS: &[Self] = &[Self::F16, Self::F32, Self::F64];

    pub fn among(family: &[Self], bits: u64) -> Option<Self> {
        family.iter().copied().find(|sample| sample.bytes() as u64 * 8 == bits)
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// Whether it is a type in which programs save heights scaled to fit.
    pub fn is_picture_code(self) -> bool {
        matches!(self, Self::U8 | Self::U16)
    }

    pub fn numbers(self) -> Numbers {
        let count = 1_i128 << (8 * self.bytes());
        if Self::UNSIGNED.contains(&self) {
            Numbers::Codes([0.0, (count - 1) as f64])
        } else if Self::SIGNED.contains(&self) {
            Numbers::Codes([(-count / 2) as f64, (count / 2 - 1) as f64])
        } else {
            Numbers::Floats
        }
    }
}

/// How a line's pixels lie in its bytes.
#[derive(Clone, Copy)]
pub(super) struct Pixels {
    pub sample: Sample,
    pub channels: usize,
    pub big_endian: bool,
}

impl Pixels {
    pub fn native(sample: Sample, channels: usize) -> Self {
        Self { sample, channels, big_endian: cfg!(target_endian = "big") }
    }

    pub fn bytes(self) -> usize {
        self.sample.bytes() * self.channels
    }

    /// Takes each pixel's first channel.
    pub fn decode(self, bytes: &[u8], numbers: &mut [f32]) {
        match self.sample {
            Sample::U8 => self.convert(bytes, numbers, |bytes| u8::from_le_bytes(bytes).into()),
            Sample::U16 => self.convert(bytes, numbers, |bytes| u16::from_le_bytes(bytes).into()),
            Sample::U32 => self.convert(bytes, numbers, |bytes| u32::from_le_bytes(bytes) as f32),
            Sample::U64 => self.convert(bytes, numbers, |bytes| u64::from_le_bytes(bytes) as f32),
            Sample::I8 => self.convert(bytes, numbers, |bytes| i8::from_le_bytes(bytes).into()),
            Sample::I16 => self.convert(bytes, numbers, |bytes| i16::from_le_bytes(bytes).into()),
            Sample::I32 => self.convert(bytes, numbers, |bytes| i32::from_le_bytes(bytes) as f32),
            Sample::I64 => self.convert(bytes, numbers, |bytes| i64::from_le_bytes(bytes) as f32),
            Sample::F16 => self.convert(bytes, numbers, |bytes| f16::from_le_bytes(bytes).to_f32()),
            Sample::F32 => self.convert(bytes, numbers, f32::from_le_bytes),
            Sample::F64 => self.convert(bytes, numbers, |bytes| f64::from_le_bytes(bytes) as f32),
        }
    }

    fn convert<const N: usize>(self, bytes: &[u8], numbers: &mut [f32], little: impl Fn([u8; N]) -> f32) {
        let big = |mut bytes: [u8; N]| {
            bytes.reverse();
            little(bytes)
        };
        let samples = bytes.as_chunks::<N>().0.iter().copied();
        let numbers = numbers.iter_mut();
        // A loop for each case, since only those without a step are vectorised.
        match (self.channels, self.big_endian) {
            (1, false) => numbers.zip(samples).for_each(|(number, sample)| *number = little(sample)),
            (1, true) => numbers.zip(samples).for_each(|(number, sample)| *number = big(sample)),
            (step, false) => numbers.zip(samples.step_by(step)).for_each(|(number, sample)| *number = little(sample)),
            (step, true) => numbers.zip(samples.step_by(step)).for_each(|(number, sample)| *number = big(sample)),
        }
    }

    /// Refuses red, green and blue that differ.
    pub fn check_grey(self, bytes: &[u8]) -> Result<(), String> {
        let size = self.sample.bytes();
        let is_grey = |pixel: &[u8]| (0..2 * size).all(|at| pixel[at] == pixel[at + size]);
        if self.channels < 3 || bytes.chunks_exact(self.bytes()).all(is_grey) { Ok(()) } else { Err(COLOUR.into()) }
    }
}

pub(super) const COLOUR: &str =
    "its red, green and blue differ, so it is a colour picture, not heights; export the heights as 16-bit grey";
