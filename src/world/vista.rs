//! Where the camera starts on drained land: over a lake or a river, with high ground beyond.

use glam::{DVec2, DVec3, I64Vec2, IVec2};

use super::World;
use crate::{
    drainage::Drainage,
    field::Runoff,
    shaders::shared::drainage::NO_WATER,
    space::{Camera, Grid, UNITS_PER_METRE, units},
    stages::Products,
};

/// The land is looked over in this many samples a side, round the origin. They are this many finest cells apart, and
/// no nearer than this many columns, so that they read a coarse level.
const SIDE: i32 = 112;
const CELLS_APART: f64 = 8.0;
const LEAST_STEP: f64 = 40.0;
/// The waters that are tried, and the directions that each is seen from.
const SUBJECTS: usize = 160;
const DIRECTIONS: u32 = 16;
/// In samples: how far back from its water the camera stands, and how far it looks.
const BACK: f64 = 5.0;
const SIGHT: u32 = 36;

/// Coarse samples round the origin. Heights count samples' widths, so that a ratio of the two is a slope.
struct Overview {
    heights: Vec<f64>,
    /// From 0 on dry land to 1 on a large river, and more on a lake.
    waters: Vec<f64>,
    /// That of `terrain.height`.
    highest: f64,
}

impl Overview {
    fn index(at: DVec2) -> usize {
        let at = (at.round().as_ivec2() + SIDE / 2).clamp(IVec2::ZERO, IVec2::splat(SIDE - 1));
        (at.y * SIDE + at.x) as usize
    }

    /// The eye's height for a view across `subject`, and how good that view is.
    fn view(&self, subject: DVec2, ahead: DVec2) -> (f64, f64) {
        let spot = subject - ahead * BACK;
        let water = self.heights[Self::index(subject)];
        // High enough to see the water over all that lies between.
        let needed =
            |back: f64| water + (self.heights[Self::index(subject - ahead * back)] + 0.25 - water) * BACK / back;
        let eye = (2..=BACK as u32).map(|back| needed(back.into())).fold(water + 0.8, f64::max);
        // Low valleys are green, and have the large rivers.
        let mut score = -4.0 * (eye - water) - 120.0 * water / self.highest;
        for turn in [-0.55, -0.25, 0.0, 0.25, 0.55] {
            let ray = ahead.rotate(DVec2::new(1.0, turn).normalize());
            let mut horizon = -0.5;
            let mut skyline = 0.0;
            let mut water_seen = 0.0;
            for distance in (1..=SIGHT).map(f64::from) {
                let index = Self::index(spot + ray * distance);
                let slope = (self.heights[index] - eye) / distance;
                if slope > horizon {
                    horizon = slope;
                    skyline = distance;
                    water_seen += self.waters[index] * (BACK / distance).min(1.0);
                }
            }
            // A high skyline is good if it is far. A wall in front of the eye is not.
            score += water_seen.min(3.5) + 45.0 * horizon.min(0.22) * (skyline / 16.0).min(1.0)
                - 40.0 * (horizon - 0.25).max(0.0);
        }
        // With the sun beside or behind, slopes have light and shade.
        (eye, score + 5.0 * ahead.x)
    }
}

impl World {
    pub(super) fn vista(&self, drainage: &Drainage) -> Camera {
        let recipe = self.recipe();
        let step = units((drainage.cell(0) * CELLS_APART).max(LEAST_STEP));
        let grid =
            Grid { origin: I64Vec2::splat(-step * i64::from(SIDE / 2)), size: [SIDE as u32; 2], step: step as u32 };
        let width = step as f64 / UNITS_PER_METRE;
        let overview = self.overview(&grid, width, drainage);

        let reach = SIDE / 2 - SIGHT as i32 / 2;
        let near_origin = (-reach..reach).flat_map(|z| (-reach..reach).map(move |x| IVec2::new(x, z).as_dvec2()));
        let mut subjects: Vec<DVec2> = near_origin.collect();
        subjects.sort_by(|a, b| overview.waters[Overview::index(*b)].total_cmp(&overview.waters[Overview::index(*a)]));
        let wet = subjects.partition_point(|&at| overview.waters[Overview::index(at)] > 0.3).max(SUBJECTS);
        let views = subjects[..wet].iter().step_by(wet / SUBJECTS).flat_map(|&subject| {
            let overview = &overview;
            (0..DIRECTIONS).map(move |turn| {
                let yaw = f64::from(turn * 360 / DIRECTIONS);
                let ahead = DVec2::new(yaw.to_radians().sin(), -yaw.to_radians().cos());
                (subject - ahead * BACK, yaw, overview.view(subject, ahead))
            })
        });
        let (spot, yaw, (eye, _)) = views.max_by(|a, b| a.2.1.total_cmp(&b.2.1)).expect("there are subjects");

        // The finest ground may stand higher than the coarse.
        let column = (spot * width).round();
        let around =
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|toward| column + toward * width / 4.0);
        let ground = self.column_heights(around).into_iter().fold(f32::MIN, f32::max);
        let y = (eye * width).max(f64::from(ground) + (width / 6.0).max(20.0)).round();
        let at = column * recipe.blocks.spacing;
        Camera { position: DVec3::new(at.x, y, at.y), yaw, pitch: -5.0, fov: recipe.view.fov }
    }

    fn overview(&self, grid: &Grid, width: f64, drainage: &Drainage) -> Overview {
        let mut heights = vec![0.0; grid.count()];
        let mut planned = vec![NO_WATER; grid.count()];
        let mut channels = vec![0; grid.count()];
        let products =
            Products { heights: &mut heights, waters: &mut planned, channels: &mut channels, ..Products::default() };
        self.stages().fill(grid, products);
        let flood = self.flooder();
        // In km2, a river that is worth looking at.
        let large = 300.0 * (width / 1000.0).powi(2);
        let sample = |((height, planned), bytes): ((f32, i32), i32)| {
            let surface = flood(height, planned);
            let water = if surface.is_nan() {
                (f64::from(Runoff::from_bytes(bytes.to_le_bytes()).flow) / large).sqrt().min(1.0)
            } else if planned > drainage.sea() {
                1.2
            } else {
                0.5
            };
            (f64::from(height.max(surface)) / width, water)
        };
        let (heights, waters) = heights.into_iter().zip(planned).zip(channels).map(sample).unzip();
        Overview { heights, waters, highest: self.recipe().terrain.height / width }
    }
}
