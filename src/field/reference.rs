//! One sample at a time on the CPU, equal to the height kernels bit for bit. It answers queries and is the
//! tests' oracle; bulk work belongs on the GPU.

use std::thread;

use bytemuck::Zeroable;
use glam::I64Vec2;

use super::{
    Field,
    landforms::{continent_share, curve_at, eroded, folded, island_share, rough_length, unwarped_slope},
    layers,
    perlin::{Lattice, Surface, mul_high, noise},
};
use crate::{
    recipe::{MAX_LAYERS, Normalize},
    shaders::{
        generate::pointwise::MAX_SLOPE,
        shared::{
            field::Range,
            fixed::VALUE_ONE,
            landforms::{WARP_SECOND_CELLS, WARPED_OCTAVES},
            layers::PAINT_SHIFT,
            perlin::Octave,
        },
    },
    space::UNITS_PER_METRE,
};

/// How many octaves of noise and of gullies are summed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Detail {
    pub octaves: u32,
    pub gullies: u32,
}

/// A point of the field: its value, and what the layers judge it by.
pub(crate) struct Point {
    pub value: i32,
    judged: i32,
    slope: i32,
}

/// The sum of the octaves at a point, and what later steps need from making it.
struct Summed {
    ground: Surface,
    warp: [Surface; 2],
    grain: i32,
}

/// No warp.
const STILL: [Surface; 2] = [Surface { value: 0, dx: 0, dz: 0 }; 2];

fn locate(octave: &Octave, at: I64Vec2, warp: &[Surface; 2]) -> [Lattice; 2] {
    [
        Lattice::new(octave, octave.offset_x, at.x, warp[0].value),
        Lattice::new(octave, octave.offset_z, at.y, warp[1].value),
    ]
}

fn scaled_slope(slope: i32, factor: i32) -> i32 {
    mul_high(slope.min(MAX_SLOPE) << 9, factor.min(0xff_ffff) << 7).min(MAX_SLOPE)
}

impl Field {
    fn sum(&self, at: I64Vec2) -> Summed {
        if self.features.erode || self.features.slope_layers {
            self.sum_with::<true>(at)
        } else {
            self.sum_with::<false>(at)
        }
    }

    fn sum_with<const SLOPES: bool>(&self, at: I64Vec2) -> Summed {
        let (field, features) = (&*self.constants, self.features);
        let mut warp = STILL;
        if features.warp {
            let [x, z] = locate(&field.warp, at, &warp);
            warp = [x, Lattice { cell: x.cell + WARP_SECOND_CELLS, ..x }]
                .map(|x| noise([x, z], field.warp.mantissa, false, features.swap_axes));
        }
        let (mut ground, mut grain) = (Surface::default(), 0);
        for (o, octave) in field.octaves[..self.full_detail.octaves as usize].iter().enumerate() {
            let warped = (o as u32) < WARPED_OCTAVES;
            let mut found = noise(
                locate(octave, at, if warped { &warp } else { &STILL }),
                octave.mantissa,
                features.unity,
                features.swap_axes,
            );
            if o >= 2 {
                grain += found.value >> 18;
            }
            if features.fold {
                found = folded(found, octave);
            }
            ground.value += found.value >> octave.shift;
            if SLOPES {
                ground.dx += ((found.dx >> 15) * octave.slope_gain) >> 12;
                ground.dz += ((found.dz >> 15) * octave.slope_gain) >> 12;
            }
            if o as u32 + 1 == WARPED_OCTAVES.min(self.full_detail.octaves) {
                ground = unwarped_slope(field, ground, warp);
            }
        }
        for gully in &field.gullies[..self.full_detail.gullies as usize] {
            ground = eroded(ground, gully, locate(gully, at, &STILL));
        }
        Summed { ground, warp, grain }
    }

    /// The field at a position in 1/256 m.
    pub fn point(&self, at: I64Vec2) -> Point {
        let (field, features) = (&*self.constants, self.features);
        let Summed { ground, warp, grain } = self.sum(at);
        let (mut value, gain) = self.normalized(ground.value);
        let mut slope = scaled_slope(rough_length(ground.dx, ground.dz), gain);

        let continents = features.continents.then(|| {
            continent_share(
                field,
                noise(locate(&field.continents, at, &warp), field.continents.mantissa, false, features.swap_axes).value,
            )
        });
        for share in continents.into_iter().chain(features.island.then(|| island_share(&field.island, at))) {
            (value, slope) = (mul_high(value << 2, share), mul_high(slope << 2, share));
        }
        if features.curve {
            let (curved, gain) = curve_at(field, value);
            (value, slope) = (curved, scaled_slope(slope, gain));
        }
        let border = ((grain.clamp(-0x7fff, 0x7fff) * field.grain) >> 11).clamp(-0x7fff, 0x7fff);
        Point {
            value,
            judged: value + (border << PAINT_SHIFT),
            slope: if features.slope_layers { slope.max(0) } else { 0 },
        }
    }

    pub fn layer(&self, point: &Point) -> u8 {
        layers::first_layer(&self.constants.layers, point.judged, point.slope)
    }

    pub fn weights(&self, point: &Point) -> [u8; MAX_LAYERS] {
        layers::weights(&self.constants.layers, point.judged, point.slope)
    }

    pub(super) fn fixed_height(&self, value: i32) -> i32 {
        (mul_high(value << self.height_scale.lift, self.height_scale.factor) + 8) >> 4
    }

    /// The height of a value in metres. The conversion to `f32` is exact.
    pub fn height(&self, value: i32) -> f32 {
        self.fixed_height(value) as f32 * (1.0 / (1 << self.height_scale.bits) as f32)
    }

    /// The height of a value in whole metres, ties to even.
    pub fn block_height(&self, value: i32) -> i32 {
        let (height, bits) = (self.fixed_height(value), self.height_scale.bits);
        (height + (1 << (bits - 1)) - 1 + ((height >> bits) & 1)) >> bits
    }

    /// The value of a sum, and the derivative of that step.
    fn normalized(&self, sum: i32) -> (i32, i32) {
        let range = self.range.get_or_init(|| self.measure_range());
        match self.features.normalize {
            Normalize::Map => (
                mul_high((sum.clamp(range.low, range.high) - range.low) << range.lift, range.scale).min(VALUE_ONE),
                range.slope,
            ),
            Normalize::None => (mul_high(sum, range.scale) + range.bias, range.slope),
            Normalize::Fixed => {
                let line = mul_high(sum, range.scale);
                let beyond = (line.abs() - VALUE_ONE / 4).max(0);
                let knee = beyond.min(VALUE_ONE / 4);
                let excess = (((knee >> 5) * (knee >> 5)) >> 11) + beyond - knee;
                let eased = (line.abs() - excess + (excess >> 2)).min(VALUE_ONE / 2);
                (VALUE_ONE / 2 + eased * line.signum(), 0x10000 - (((knee >> 5) * 3) >> 1))
            }
        }
    }

    fn measure_range(&self) -> Range {
        let [width, depth] = self.size.expect("only a finite map is measured").map(i64::from);
        // Not on the shared pool, whose threads may be waiting for this very answer.
        let threads = thread::available_parallelism().map_or(1, usize::from);
        let widen = |a: (i32, i32), b: (i32, i32)| (a.0.min(b.0), a.1.max(b.1));
        let rows_from = |first: usize| {
            let points =
                (first as i64..depth).step_by(threads).flat_map(|z| (0..width).map(move |x| I64Vec2::new(x, z)));
            points
                .map(|at| self.sum(at * UNITS_PER_METRE as i64).ground.value)
                .map(|sum| (sum, sum))
                .fold((i32::MAX, i32::MIN), widen)
        };
        let (low, high) = thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|first| scope.spawn(move || rows_from(first))).collect();
            workers
                .into_iter()
                .map(|worker| worker.join().expect("the sum does not panic"))
                .fold((i32::MAX, i32::MIN), widen)
        });
        let span = (high - low).max(1);
        let lift = span.leading_zeros() - 1;
        let quotient = (1u64 << 54) / (span << lift) as u64;
        let slope = ((quotient * self.constants.slope_per_scale as u64) >> 32) << lift.min(7);
        Range { low, high, lift, scale: quotient as i32 + 12, slope: slope as i32, ..Range::zeroed() }
    }
}
