//! A world's clouds: a map that repeats, and how much of it shows.

use glam::{DVec2, Vec2};

use crate::{
    flora::value_noise,
    recipe::{Recipe, mix},
    shaders::shared::frame::CLOUD_PERIOD,
};

pub(super) const CLOUD_MAP_SIDE: u32 = 256;
/// In metres a second. It carries them a whole period in a whole number of the time's.
const WIND: DVec2 = DVec2::new(-16.0, 0.0);

/// The density at which a world's clouds start: from a few puffs to a sky half full.
pub(super) fn threshold(recipe: &Recipe) -> f32 {
    0.52 + 0.1 * (mix(recipe.seed.bits() ^ 0xc10d) % 256) as f32 / 255.0
}

/// The place in the map that is over a point, some seconds on.
pub(super) fn origin(point: DVec2, time: f64) -> Vec2 {
    ((point + WIND * time) / f64::from(CLOUD_PERIOD)).rem_euclid(DVec2::ONE).as_vec2()
}

/// Ten bits of density below ten of billows, for each texel.
pub(super) fn map(seed: u64) -> Vec<u32> {
    let texel = |index: u32| {
        let at = Vec2::new((index % CLOUD_MAP_SIDE) as f32, (index / CLOUD_MAP_SIDE) as f32) / CLOUD_MAP_SIDE as f32;
        // Each octave is sheared another way, which hides their lattices and still repeats.
        let octave = |number: u32, cells: u32| {
            let sheared =
                if number % 2 == 0 { Vec2::new(at.x + at.y, at.y) } else { Vec2::new(at.x, 1.0 + at.y - at.x) };
            value_noise(sheared.fract(), [cells; 2], mix(seed ^ u64::from(number)) >> 40)
        };
        let density = 0.22 * octave(0, 3) + 0.36 * octave(1, 13) + 0.28 * octave(2, 27) + 0.14 * octave(3, 59);
        let billows = 0.55 * (octave(4, 23) * 2.0 - 1.0).abs() + 0.45 * (octave(5, 53) * 2.0 - 1.0).abs() + 0.14;
        (density * 1023.0) as u32 | ((billows.min(1.0) * 1023.0) as u32) << 10
    };
    (0..CLOUD_MAP_SIDE * CLOUD_MAP_SIDE).map(texel).collect()
}
