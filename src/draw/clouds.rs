//! A world's clouds: a map that repeats, and how much of it shows.

use glam::{DVec2, UVec2, Vec2};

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
    0.57 + 0.08 * (mix(recipe.seed.bits() ^ 0xc10d) % 256) as f32 / 255.0
}

/// The place in the map that is over a point, some seconds on.
pub(super) fn origin(point: DVec2, time: f64) -> Vec2 {
    ((point + WIND * time) / f64::from(CLOUD_PERIOD)).rem_euclid(DVec2::ONE).as_vec2()
}

/// Ten bits of density below ten of billows, for each texel.
pub(super) fn map(seed: u64) -> Vec<u32> {
    let salt = |number: u64| mix(seed ^ number) >> 40;
    let [broad, middling, fine, finest] = [11, 24, 47, 83].map(|cells| Puffs::new(cells, salt(cells.into())));
    let texel = |index: u32| {
        let at = UVec2::new(index % CLOUD_MAP_SIDE, index / CLOUD_MAP_SIDE).as_vec2() / CLOUD_MAP_SIDE as f32;
        let [middling, fine] = [middling.at(at), fine.at(at)];
        let weather = 0.2 * value_noise(at, [3; 2], salt(0)) + 0.44 * value_noise(at, [15; 2], salt(1));
        let density = weather + 0.25 * middling + 0.11 * fine;
        let billows = 0.34 * broad.at(at) + 0.3 * middling + 0.22 * fine + 0.14 * finest.at(at);
        (density * 1023.0) as u32 | ((billows * 1023.0) as u32) << 10
    };
    (0..CLOUD_MAP_SIDE * CLOUD_MAP_SIDE).map(texel).collect()
}

/// Round domes, one near each corner of a lattice that repeats.
struct Puffs {
    cells: u32,
    middles: Vec<Vec2>,
}

impl Puffs {
    fn new(cells: u32, seed: u64) -> Self {
        let middle = |index: u32| {
            let bits = mix(seed << 32 | u64::from(index));
            (Vec2::new(f32::from(bits as u8), f32::from((bits >> 8) as u8)) / 255.0 - 0.5) * 0.7
        };
        Self { cells, middles: (0..cells * cells).map(middle).collect() }
    }

    /// From 0 in a crease to 1 on a dome's top.
    fn at(&self, place: Vec2) -> f32 {
        let scaled = place * self.cells as f32;
        let cell = scaled.as_uvec2();
        let squared_distances = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| {
            let corner = (cell + step) % self.cells;
            scaled.distance_squared((cell + step).as_vec2() + self.middles[(corner.y * self.cells + corner.x) as usize])
        });
        (1.0 - 2.4 * squared_distances.into_iter().fold(1.0, f32::min)).max(0.0)
    }
}
