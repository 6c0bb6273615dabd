//! The ground by its formulas, in `f64`, for the tests. The twin and the shaders share their arithmetic, so neither
//! proves the other right. This shares only the lattices: their hash, rounded frequencies and offsets.

use glam::{DVec2, I64Vec2};

use super::{Field, join, unity};
use crate::{
    recipe::{Fold, Noise, Terrain},
    shaders::shared::perlin::{HASH_MIX, HASH_SECOND, HASH_X, HASH_Z, Octave},
};

/// One octave of the hashed noise has this standard deviation, and this root-mean-square slope per cell.
const SPREAD: f64 = 0.176;
const SLOPE_PER_CELL: f64 = SPREAD * 4.2;

fn hash(i: u32, j: u32) -> u32 {
    let mixed = (i & 0xff_ffff).wrapping_mul(HASH_X) ^ (j & 0xff_ffff).wrapping_mul(HASH_Z);
    (mixed ^ mixed >> 15).wrapping_mul(HASH_MIX)
}

/// The cell of a position that is moved by `shift` cells, and its place within that.
fn locate(octave: &Octave, at: I64Vec2, shift: DVec2, noise: Noise) -> ([u32; 2], DVec2) {
    let [(i, u), (j, v)] = [0, 1].map(|axis| {
        let offset = join([octave.offset_x, octave.offset_z][axis]);
        // The offset carries half a rounding step, which the model has no need of.
        let phase = (at[axis] as u64).wrapping_mul(join(octave.frequency)).wrapping_add(offset).wrapping_sub(1 << 23);
        let phase = phase.wrapping_add((shift[axis] * 2f64.powi(40)) as i64 as u64);
        let phase = if noise == Noise::Unity { (phase as i64).unsigned_abs() } else { phase };
        ((phase >> 40) as u32, (phase & ((1 << 40) - 1)) as f64 / 2f64.powi(40))
    });
    ([i, j], DVec2::new(u, v))
}

/// Blends what `corner` gives for each corner of a cell and the offset from it.
fn blend(cell: [u32; 2], within: DVec2, fade: fn(f64) -> f64, corner: impl Fn(u32, u32, DVec2) -> f64) -> f64 {
    let at = |m: u32, n: u32| corner(cell[0] + m, cell[1] + n, within - DVec2::new(m.into(), n.into()));
    let lerp = |a: f64, b: f64, t: f64| a + (b - a) * fade(t);
    lerp(lerp(at(0, 0), at(1, 0), within.x), lerp(at(0, 1), at(1, 1), within.x), within.y)
}

fn perlin(octave: &Octave, at: I64Vec2, shift: DVec2, noise: Noise) -> f64 {
    let (cell, within) = locate(octave, at, shift, noise);
    let gradient = |i, j| match noise {
        Noise::Unity => unity::gradient(i, j).map(f64::from),
        Noise::Perlin => {
            [1, HASH_SECOND].map(|factor| f64::from(hash(i, j).wrapping_mul(factor) as i32 >> 16) / 32768.0)
        }
    };
    blend(cell, within, |t| t * t * t * (t * (t * 6.0 - 15.0) + 10.0), |i, j, offset| offset.dot(gradient(i, j).into()))
}

/// The value under `normalize = "none"`, from the octaves that samples `step` metres apart can show, or from all.
pub(super) fn value(field: &Field, terrain: &Terrain, at: I64Vec2, step: Option<f64>) -> f64 {
    let constants = &field.constants;
    let shows =
        |frequency: f64, samples_per_cell: f64| step.is_none_or(|step| frequency * step * samples_per_cell <= 1.0);
    // In metres, for the point that is `nudge` metres from `at`.
    let warp = |nudge: DVec2| {
        let noise = constants.warps.map(|octave| perlin(&octave, at, nudge * terrain.scale, Noise::Perlin));
        DVec2::from(noise) * 2.0 * terrain.warp / terrain.scale
    };
    let mut sum = 0.0;
    let mut slope = DVec2::ZERO;
    let mut typical_slope = 0.0_f64;
    let mut largest = 0.0_f64;
    for (index, octave) in (0..terrain.octaves).zip(&constants.octaves) {
        let frequency = terrain.scale * terrain.lacunarity.powi(index);
        let amplitude = 0.5 * terrain.gain.powi(index);
        let fold = match terrain.fold {
            Fold::Ridged if index < terrain.fold_octaves => -1.0,
            Fold::Billow if index < terrain.fold_octaves => 1.0,
            _ => 0.0,
        };
        let weight = if fold == 0.0 { amplitude } else { amplitude * 1.7 };
        typical_slope = typical_slope.hypot(SLOPE_PER_CELL * amplitude * frequency);
        largest = largest.max(weight);
        if index > 0 && !shows(frequency, 2.0) {
            continue;
        }
        let noise = |nudge: DVec2| {
            let moved = if index < 3 { nudge + warp(nudge) } else { nudge };
            perlin(octave, at, moved * frequency, terrain.noise)
        };
        let here = noise(DVec2::ZERO);
        let reach = 1e-3 / frequency;
        let rise = DVec2::from(DVec2::AXES.map(|axis| noise(axis * reach) - noise(-axis * reach))) / (2.0 * reach);
        if terrain.noise == Noise::Unity {
            sum += amplitude * ((here + 0.69) / 1.483 - 0.5);
        } else if fold == 0.0 {
            sum += weight * here;
            slope += weight * rise;
        } else {
            sum += weight * fold * (here.abs() - 0.81 * SPREAD);
            slope += weight * fold * rise * (here * 24.0 * f64::from(octave.mantissa) / 32768.0).clamp(-1.0, 1.0);
        }
    }

    slope /= typical_slope;
    for (index, octave) in (0..terrain.erosion_octaves).zip(&constants.gullies).filter(|_| terrain.erosion > 0.0) {
        let frequency = terrain.scale / terrain.erosion_size * 2f64.powi(index);
        if !shows(frequency, 4.0) {
            break;
        }
        let [long, short] = [slope.abs().max_element(), slope.abs().min_element()];
        let steepness = (long + short * 5.0 / 32.0).max((long * 27.0 + short * 18.0) / 32.0);
        let across = slope.perp() / (steepness + 3000.0 / 65536.0);
        let depth = (terrain.erosion * 0.15 * typical_slope / frequency).min(largest / 4.0) * steepness.min(1.0);
        let (cell, within) = locate(octave, at, DVec2::ZERO, Noise::Perlin);
        // Each corner's stripes, as a function of t, which runs from -1 to 1 over one stripe.
        let stripes = |of_t: fn(f64) -> f64| {
            blend(
                cell,
                within,
                |t| t * t * (3.0 - 2.0 * t),
                |i, j, offset| {
                    let turns = f64::from(hash(i, j)) / 2f64.powi(32) + across.dot(offset);
                    of_t(2.0 * (turns - turns.round()))
                },
            )
        };
        let wave = stripes(|t| 4.0 * t * (1.0 - t.abs()));
        let wave_per_turn = stripes(|t| 8.0 * (1.0 - 2.0 * t.abs()));
        sum += depth * (13_500.0 / 32768.0 - wave.abs());
        slope -= depth * frequency / typical_slope * wave_per_turn * (wave * 6.0).clamp(-1.0, 1.0) * across;
    }
    0.5 + 2.0 * sum
}
