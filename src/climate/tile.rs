//! The broad climate: the weather's slow noise, changed by the lie of the land.

use glam::{I64Vec2, IVec2};

use super::Climate;
use crate::{
    drainage::Relief,
    field::{
        Channels, sine_and_cosine,
        weather::{CHART, DEGREE},
    },
    recipe::Recipe,
    shaders::shared::fixed::VALUE_ONE,
    space::{COLUMN, Grid},
    workers::{Tile, TileKey},
};

/// The lattice's points are 2^this columns apart.
pub(super) const CELL_BITS: u32 = 10;
/// The cells along a tile's side. The origin lies in the middle of one.
pub(super) const TILE: i32 = 64;
/// In cells: where the ground upwind is looked at, and how far heights and the sea are blurred.
const UPWIND: [f64; 3] = [4.0, 8.0, 13.0];
const BLUR: usize = 2;
const MARGIN: i32 = 13 + 2 * BLUR as i32;
const WORK: i32 = TILE + 1 + 2 * MARGIN;
/// A river starts to wet the land round it at the first of these catchments, in km2, and does its most from the second.
const RIVERS: [i32; 2] = [60, 1500];

/// The temperature and the moisture at each point of the lattice, row by row, with the next tiles' first points.
pub(crate) struct ClimateTile(pub(super) Vec<[i16; 2]>);

impl Tile for ClimateTile {
    fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

/// `[climate]` in steps of the chart.
pub(super) struct Influences {
    /// For each kilometre of height.
    lapse: i32,
    rain_shadow: i32,
    water: i32,
    upwind: [IVec2; 3],
    /// The value that heights count from, and whether ground below it is sea.
    base: i32,
    has_sea: bool,
    /// Q32.
    metres_per_value: i64,
}

impl Influences {
    pub fn new(recipe: &Recipe) -> Self {
        let climate = &recipe.climate;
        let [sine, cosine] = sine_and_cosine(climate.wind);
        let towards = [sine, -cosine];
        Self {
            lapse: (climate.lapse * DEGREE) as i32,
            rain_shadow: (climate.rain_shadow * f64::from(CHART)) as i32,
            water: (climate.water * f64::from(CHART)) as i32,
            upwind: UPWIND.map(|cells| towards.map(|part| (part * cells).round() as i32).into()),
            base: (recipe.water.level.unwrap_or(0.0) * f64::from(VALUE_ONE)) as i32,
            has_sea: recipe.water.level.is_some(),
            metres_per_value: (recipe.terrain.height * 1024.0) as i64,
        }
    }
}

impl Climate {
    pub(super) fn make_tile(&self, key: TileKey) -> ClimateTile {
        let rules = &self.influences;
        let step = COLUMN << CELL_BITS;
        let first: I64Vec2 = key.place * i64::from(TILE) - i64::from(TILE / 2);
        let own = Grid { origin: first * i64::from(step), size: [TILE as u32 + 1; 2], step };
        let work = Grid { origin: own.position([(-MARGIN).into(); 2]), size: [WORK as u32; 2], step };
        let relief = self.relief(&work);
        let each = |number: &dyn Fn(&Relief) -> i32| relief.iter().map(number).collect::<Vec<i32>>();
        let heights = each(&|point| {
            ((i64::from(point.value - rules.base) * rules.metres_per_value) >> 32).clamp(0, 30_000) as i32
        });
        let broad_heights = blurred(&heights, BLUR);
        let seas = blurred(&each(&|point| 256 * i32::from(rules.has_sea && point.value <= rules.base)), BLUR);
        let rivers =
            each(&|point| (point.catchment.clamp(RIVERS[0], RIVERS[1]) - RIVERS[0]) * 65_536 / (RIVERS[1] - RIVERS[0]));
        let rivers: Vec<i32> = rivers.into_iter().map(i32::isqrt).collect();
        let valleys = blurred(&rivers, 1);

        let [temperatures, moistures] = self.weather.at_sea_level(&own);
        let places = (0..=TILE).flat_map(|z| (0..=TILE).map(move |x| IVec2::new(x, z) + MARGIN));
        let index = |at: IVec2| (at.y * WORK + at.x) as usize;
        let point = |((at, temperature), moisture): ((IVec2, i32), i32)| {
            let here = index(at);
            let upwind = rules.upwind.map(|offset| index(at + offset));
            let [near, middle, far] = upwind.map(|there| broad_heights[there] - broad_heights[here]);
            let shelter = near.max(middle).max(far).clamp(0, 1500);
            let climb = (-(near + middle) / 2).clamp(0, 1000);
            let sea = seas[here].max(upwind.iter().map(|&there| seas[there]).sum::<i32>() / 5);
            let water = (sea + rivers[here] / 2 + valleys[here] * 3 / 2).min(320);
            let warmth = temperature - heights[here] * rules.lapse / 1000;
            let wetness = moisture + water * rules.water / 256 + (climb / 2 - shelter) * rules.rain_shadow / 1000;
            [warmth, wetness].map(|number| number.clamp(-CHART, 2 * CHART) as i16)
        };
        ClimateTile(places.zip(temperatures).zip(moistures).map(point).collect())
    }

    /// The ground before any modifier, as coarse as the lattice.
    fn relief(&self, grid: &Grid) -> Vec<Relief> {
        if let Some(drainage) = &self.drainage {
            return drainage.relief(grid);
        }
        let mut values = vec![0; grid.count()];
        self.ground.base_of_grid(
            grid,
            self.ground.detail_at(grid.step),
            Channels { value: &mut values, ..Channels::default() },
        );
        self.guides.iter().for_each(|guides| guides.shape(grid, &mut values));
        values.into_iter().map(|value| Relief { value, catchment: 0 }).collect()
    }
}

/// A tent twice `radius` each way. The points nearer than that to the edge are of no use.
fn blurred(numbers: &[i32], radius: usize) -> Vec<i32> {
    let mut numbers = numbers.to_vec();
    let taps = 2 * radius + 1;
    for stride in [1, WORK as usize, 1, WORK as usize] {
        let mut sums = vec![0; numbers.len()];
        for tap in 0..taps {
            sums[radius * stride..].iter_mut().zip(&numbers[tap * stride..]).for_each(|(sum, number)| *sum += number);
        }
        // The mean, by the inverse in Q12.
        numbers = sums.into_iter().map(|sum| (sum * (4096 / taps as i32)) >> 12).collect();
    }
    numbers
}
