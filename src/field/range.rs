//! The range of a finite map, which `normalize = "map"` puts at 0 and 1.

use bytemuck::Zeroable;
use glam::I64Vec2;

use super::{BaseOutput, Channels, Field};
use crate::{
    shaders::shared::field::ValueLine,
    space::{COLUMN, Grid},
    workers::Workers,
};

impl Field {
    /// Whether both sum the same octaves over the same map, and so have the same range.
    pub(super) fn has_sums_of(&self, other: &Self) -> bool {
        let inputs = |field: &Self| {
            let features = field.features;
            let constants = &field.constants;
            let switches = [features.unity, features.swap_axes, features.warp];
            (
                field.size,
                field.full_detail,
                switches,
                constants.octaves,
                constants.gullies,
                constants.warps,
                constants.warp_slope,
            )
        };
        self.features.normalize == other.features.normalize && inputs(self) == inputs(other)
    }

    /// The lowest and the highest sum of a map.
    pub(super) fn measure_range(&self, size: [u32; 2], workers: &Workers) -> [i32; 2] {
        let widen = |a: [i32; 2], b: [i32; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let map = Grid { origin: I64Vec2::ZERO, size, step: COLUMN };
        let of_band = |(_, band): ([u32; 2], Grid)| {
            let of_strip = |(_, strip): ([u32; 2], Grid)| {
                let mut rows = self.base_rows(&strip, self.full_detail, BaseOutput::Sum);
                let mut sums = vec![0; strip.size[0] as usize];
                let of_row = |_| {
                    rows.next_row(Channels { value: &mut sums, ..Channels::default() });
                    Self::extremes(&sums)
                };
                (0..strip.size[1]).map(of_row).reduce(widen)
            };
            band.parts(Self::STRIP).filter_map(of_strip).reduce(widen)
        };
        // A few bands at a time, so that a large map does not keep the workers from other work for seconds.
        let bands: Vec<_> = map.parts([size[0], Self::STRIP[1]]).collect();
        let ranges = bands.chunks(2 * workers.count()).flat_map(|bands| workers.map(bands.iter().copied(), of_band));
        ranges.flatten().reduce(widen).expect("a map has a sample")
    }

    /// value = (sum - low) / (high - low).
    pub(super) fn line_through([low, high]: [i32; 2], fixed_scale: i32) -> ValueLine {
        let span = (high - low).max(1);
        let left_shift = span.leading_zeros() - 1;
        // 2^22 for a whole value, and 2^32 that `mul_high` drops.
        let scale = (1u64 << 54) / (span << left_shift) as u64;
        // Slopes are summed as if the line were that of `fixed`, so their gain is this scale over that one.
        // gain = 2^16 scale / fixed_scale, by way of 2^48 / fixed_scale. A map flatter than 2^-7 gains no more.
        let per_fixed_scale = ((1u64 << 48) as f64 / f64::from(fixed_scale)) as i32;
        let gain = ((scale * per_fixed_scale as u64) >> 32) << left_shift.min(7);
        // The margin makes up for what `mul_high` loses, so that the top reaches 1.
        ValueLine { low, high, left_shift, scale: scale as i32 + 12, gain: gain as i32, ..ValueLine::zeroed() }
    }
}
