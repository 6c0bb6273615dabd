//! The pixels of `normals.png`: red to the east, green to the north or the south, and blue up.

use super::{CheckedExport, Format};
use crate::offline::band::{Band, normal};

/// How far the ground falls to the east and to the south across each sample of a row.
struct Falls {
    east: Vec<f32>,
    south: Vec<f32>,
}

impl Falls {
    /// Works on whole rows, so that the compiler can take many samples at once.
    fn of_row(band: &Band, row: u32) -> Self {
        let width = band.stride() - 2;
        let across = |from: usize, to: usize| {
            band.heights[from..][..width].iter().zip(&band.heights[to..]).map(|(from, to)| from - to).collect()
        };
        let first = band.index(0, row as i32);
        Self { east: across(first - 1, first + 1), south: across(first - band.stride(), first + band.stride()) }
    }

    /// The falls at the texels of a row of [`Band::map_stretched`], which lies `share` of the way to `next`.
    fn stretched(&self, next: &Self, share: f32) -> Self {
        let last_texel = (self.east.len() - 2) as f32;
        // In this form the ends are exact, so tiles agree along their edges.
        let mix = |from: f32, to: f32, share: f32| from * (1.0 - share) + to * share;
        let blend = |upper: &[f32], lower: &[f32]| {
            let row: Vec<f32> = upper.iter().zip(lower).map(|(&upper, &lower)| mix(upper, lower, share)).collect();
            (0..).zip(row.windows(2)).map(|(texel, pair)| mix(pair[0], pair[1], texel as f32 / last_texel)).collect()
        };
        Self { east: blend(&self.east, &next.east), south: blend(&self.south, &next.south) }
    }
}

impl CheckedExport<'_> {
    /// The rows of the map, band by band.
    pub(super) fn normal_rows<B: AsRef<Band>>(&self, bands: impl Iterator<Item = B>) -> impl Iterator<Item = Vec<u8>> {
        let spacing = self.spacing() as f32;
        let green_per_south = if self.export.format == Format::Unreal { 1.0 } else { -1.0 };
        let pixels = move |falls: &Falls| {
            let pixel = |(&east, &south): (&f32, &f32)| {
                let [x, y, z] = normal(east, south, spacing);
                // Adding 2^23 leaves the rounded number in the low bits.
                [x, z * green_per_south, y].map(|part| (part * 127.5 + 127.5 + 8_388_608.0).to_bits() as u8)
            };
            falls.east.iter().zip(&falls.south).map(pixel).collect::<Vec<_>>().into_flattened()
        };
        let rows = bands.flat_map(|band| {
            let first = band.as_ref().first_row;
            (first..first + band.as_ref().rows()).map(move |row| (row, Falls::of_row(band.as_ref(), row)))
        });
        let is_stretched = self.export.format == Format::Unity;
        let mut above: Option<Falls> = None;
        rows.filter_map(move |(row, falls)| {
            if !is_stretched {
                return Some(pixels(&falls));
            }
            let last_texel = (falls.east.len() - 2) as f32;
            let between = above.as_ref().map(|above| pixels(&above.stretched(&falls, (row - 1) as f32 / last_texel)));
            above = Some(falls);
            between
        })
    }
}
