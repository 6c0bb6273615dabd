//! Colours as world files write them.

use std::{fmt, str::FromStr};

use glam::Vec3;

/// An sRGB colour, written `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 3]);

impl Color {
    pub(crate) const WHITE: Self = Self([255; 3]);

    /// The light that the shaders take it for: its square.
    pub(crate) fn light(self) -> Vec3 {
        Vec3::from(self.0.map(|part| (f32::from(part) / 255.0).powi(2)))
    }

    pub(crate) fn of_light(light: Vec3) -> Self {
        Self(light.to_array().map(|part| (part.sqrt() * 255.0 + 0.5) as u8))
    }

    pub(crate) fn opaque(self) -> [u8; 4] {
        let [red, green, blue] = self.0;
        [red, green, blue, 255]
    }

    /// The colour `0xrrggbb`.
    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8])
    }
}

impl FromStr for Color {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits: Option<Vec<u8>> =
            text.trim().trim_start_matches('#').chars().map(|c| c.to_digit(16).map(|d| d as u8)).collect();
        match digits.as_deref() {
            Some(&[r, g, b]) => Ok(Self([r * 17, g * 17, b * 17])),
            Some(&[r1, r0, g1, g0, b1, b0]) => Ok(Self([r1 * 16 + r0, g1 * 16 + g0, b1 * 16 + b0])),
            _ => Err(format!("`{text}` is not a colour; write it like \"#c9b98a\"")),
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}
