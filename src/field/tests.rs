//! The fixed point against textbook Perlin noise in `f64`, which shares only the lattice and the rounded frequencies.

use glam::I64Vec2;

use super::{Field, join, perlin::hash, unity};
use crate::{
    recipe::{Noise, Normalize, Recipe},
    shaders::shared::perlin::{HASH_SECOND, Octave},
};

fn textbook_noise(octave: &Octave, at: I64Vec2, noise: Noise) -> f64 {
    let [(i, u), (j, v)] = [(at.x, octave.offset_x), (at.y, octave.offset_z)].map(|(position, offset)| {
        // The offset carries half a rounding step, which the model has no need of.
        let phase =
            (position as u64).wrapping_mul(join(octave.frequency)).wrapping_add(join(offset)).wrapping_sub(1 << 23);
        let phase = if noise == Noise::Unity { (phase as i64).unsigned_abs() } else { phase };
        ((phase >> 40) as u32, (phase & ((1 << 40) - 1)) as f64 / (1u64 << 40) as f64)
    });
    let corner = |m: u32, n: u32| {
        let [x, z] = match noise {
            Noise::Unity => unity::gradient(i + m, j + n).map(f64::from),
            Noise::Perlin => {
                [1, HASH_SECOND].map(|factor| f64::from(hash(i + m, j + n).wrapping_mul(factor) as i32 >> 16) / 32768.0)
            }
        };
        x * (u - f64::from(m)) + z * (v - f64::from(n))
    };
    let lerp = |a: f64, b: f64, t: f64| a + (b - a) * t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    lerp(lerp(corner(0, 0), corner(1, 0), u), lerp(corner(0, 1), corner(1, 1), u), v)
}

#[test]
fn the_corners_of_the_ranges_agree_with_a_float_model() {
    let (mut random, mut compared) = (fastrand::Rng::with_seed(1), 0);
    for corner in 0..1 << 7 {
        let pick = |bit: u32, low: f64, high: f64| if corner >> bit & 1 == 0 { low } else { high };
        let mut recipe = Recipe::preset("plain").unwrap();
        let terrain = &mut recipe.terrain;
        (terrain.noise, terrain.normalize) =
            (if corner & 1 == 0 { Noise::Perlin } else { Noise::Unity }, Normalize::None);
        (terrain.scale, terrain.octaves, terrain.lacunarity) =
            (pick(1, 1e-6, 100.0), pick(2, 1.0, 16.0) as i32, pick(3, 0.01, 16.0));
        (terrain.gain, terrain.height, terrain.offset) =
            (pick(4, 0.0, 1.1), pick(5, 0.01, 700.0), [pick(6, -1e9, 1e9), 0.37]);
        let (field, terrain) = (Field::new(&recipe).unwrap(), &recipe.terrain);
        let amplitudes: Vec<f64> = (0..terrain.octaves).map(|o| 0.5 * terrain.gain.powi(o)).collect();
        for _ in 0..200 {
            let at = I64Vec2::new(random.i64(-512_000_000_000..512_000_000_000), random.i64(-2_000_000..2_000_000));
            let signed = |r: f64| if terrain.noise == Noise::Unity { 2.0 * (r + 0.69) / 1.483 - 1.0 } else { 2.0 * r };
            let sum: f64 = amplitudes
                .iter()
                .zip(&field.constants.octaves)
                .map(|(amplitude, octave)| amplitude * signed(textbook_noise(octave, at, terrain.noise)))
                .sum();
            let error = (f64::from(field.height(field.point(at).value)) / terrain.height - 0.5 - sum).abs();
            let allowed =
                if terrain.noise == Noise::Unity { 4e-5 } else { 6e-5 } * 2.0 * amplitudes.iter().sum::<f64>();
            assert!(error < allowed, "off by {error} at {at} with {terrain:?}");
            compared += 1;
        }
    }
    assert_eq!(compared, 128 * 200);
}

/// Test builds panic on overflow, and the reference wraps only where it means to.
#[test]
fn every_landform_at_its_limits_stays_within_the_bounds() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..1500 {
        let mut recipe = Recipe::preset("mountains").unwrap();
        for setting in recipe.terrain.settings() {
            let end = if random.bool() { *setting.range.start() } else { *setting.range.end() };
            match setting.slot {
                _ if random.u8(..3) == 0 => {}
                crate::recipe::Slot::Number(number) => *number = end,
                crate::recipe::Slot::MaybeNumber(number) => *number = Some(end),
                crate::recipe::Slot::Whole(number) => *number = end as i32,
                crate::recipe::Slot::Curve(points) => *points = vec![[0.5, 1.0 - end], [0.500001, end]],
                crate::recipe::Slot::Choice(choice) => choice
                    .choose(
                        random
                            .choice(choice.names().iter().filter(|name| **name != "map").collect::<Vec<_>>())
                            .unwrap(),
                    )
                    .unwrap(),
                _ => {}
            }
        }
        let Ok(field) = Field::new(&recipe) else {
            assert_eq!(recipe.terrain.normalize, Normalize::None);
            continue;
        };
        for reach in [1 << 10, 1 << 24, 512_000_000_000].repeat(20) {
            let point = field.point(I64Vec2::new(random.i64(-reach..reach), random.i64(-reach..reach)));
            let value = f64::from(field.height(point.value)) / recipe.terrain.height;
            assert!(
                value > field.value_bounds[0] - 2e-3 && value < field.value_bounds[1] + 2e-3,
                "{value} with {:?}",
                recipe.terrain
            );
            assert_eq!(field.weights(&point).iter().map(|&weight| u32::from(weight)).sum::<u32>(), 255);
        }
    }
}
