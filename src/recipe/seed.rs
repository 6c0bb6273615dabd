//! Seeds, and the hash that spreads them.

use std::fmt;

/// What a world grows from: a 64-bit integer, a decimal number or any text. `7`, `7.0` and `"7"` are one seed.
#[derive(Clone, Debug, PartialEq)]
pub enum Seed {
    /// A whole number, signed or unsigned.
    Integer(i128),
    /// A number with a fraction, as Unity scripts use.
    Decimal(f64),
    /// Anything else.
    Text(String),
}

impl Seed {
    /// 64 well-mixed bits, the same on every platform.
    pub(crate) fn bits(&self) -> u64 {
        match self {
            Self::Integer(number) => mix(*number as u64),
            Self::Decimal(number) => mix(mix(number.to_bits())),
            Self::Text(text) => text.bytes().fold(mix(text.len() as u64), |hash, byte| mix(hash ^ u64::from(byte))),
        }
    }
}

/// The SplitMix64 step: a bijection in which every bit depends on every other.
pub(crate) fn mix(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl From<&str> for Seed {
    fn from(text: &str) -> Self {
        let text = text.trim();
        match (text.parse::<i128>(), text.parse::<f64>()) {
            (Ok(number), _) if (i128::from(i64::MIN)..=i128::from(u64::MAX)).contains(&number) => Self::Integer(number),
            (Err(_), Ok(number)) if number.abs() < 1e15 && number.fract() == 0.0 => Self::Integer(number as i128),
            (Err(_), Ok(number)) if number.abs() < 1e15 => Self::Decimal(number),
            _ => Self::Text(text.into()),
        }
    }
}

impl From<i64> for Seed {
    fn from(number: i64) -> Self {
        Self::Integer(number.into())
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::Decimal(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}
