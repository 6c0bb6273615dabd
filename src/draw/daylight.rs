//! The sun's place, and the sky's light through the day. Colours are squared sRGB, as in the shaders.

use std::f32::consts::PI;

use glam::Vec3;

use super::atmosphere::{Scattered, scattered, sunlight};
use crate::shaders::shared::frame::{HIGH_SUN, SKY_MAP_HEIGHT, SKY_MAP_WIDTH};

/// The sun's height at noon, in degrees.
const NOON_ELEVATION: f32 = 56.0;
/// The sun above the air. It is a little blue, which balances the noon's white.
const SUN: Vec3 = Vec3::new(1.36, 1.39, 1.44);
/// A picture shows the sky brighter against the land than it is, as the eye does.
const SKY_GAIN: f32 = 2.5;
const LOW_SUN_GLOW: f32 = 0.15;
const GROUND_ALBEDO: Vec3 = Vec3::new(0.19, 0.19, 0.13);
/// The eye adapts to this much light, by this power of what is missing, and by up to this many times.
const NOON_LIGHT: f32 = 0.72;
const ADAPTATION: f32 = 0.7;
const MOST_ADAPTED: f32 = 14.0;
/// The moon casts the shadows once the sine of the sun's elevation is under this.
const SUNSET: f32 = -0.02;
const MOON: Vec3 = Vec3::new(0.07, 0.10, 0.17);
const NIGHT_ZENITH: Vec3 = Vec3::new(0.003, 0.006, 0.022);
const NIGHT_HORIZON: Vec3 = Vec3::new(0.016, 0.026, 0.056);
const NIGHT_SKY_LIGHT: Vec3 = Vec3::new(0.03, 0.045, 0.09);
const WIDTH: usize = SKY_MAP_WIDTH as usize;
const HEIGHT: usize = SKY_MAP_HEIGHT as usize;

pub(super) struct Daylight {
    /// Towards the sun, or at night the moon.
    pub sun: Vec3,
    pub night: f32,
    pub sun_color: Vec3,
    pub high_sun_color: Vec3,
    /// The clear sky, row by row from the horizon, as the shaders' sky map has it.
    pub sky: Vec<Vec3>,
    /// That in three colours.
    pub zenith: Vec3,
    pub horizon: Vec3,
    pub glow: Vec3,
    pub sky_light: Vec3,
    pub ground_light: Vec3,
}

/// The sun rises in the east at 6, stands in the south at 12 and sets in the west at 18.
fn true_sun(hour: f64) -> Vec3 {
    let (rise, east) = ((hour as f32 - 6.0) / 12.0 * PI).sin_cos();
    let (up, south) = NOON_ELEVATION.to_radians().sin_cos();
    Vec3::new(east, rise * up, rise * south)
}

/// Towards whatever casts the shadows at this hour.
pub(crate) fn sun_direction(hour: f64) -> Vec3 {
    let sun = true_sun(hour);
    if sun.y < SUNSET { -sun } else { sun }
}

fn night(hour: f64) -> f32 {
    ((0.12 - true_sun(hour).y) / 0.22).clamp(0.0, 1.0)
}

/// Whether lamps may be lit at this hour.
pub(crate) fn is_dark(hour: f64) -> bool {
    night(hour) > 0.0
}

/// The ray of a texel of the sky map, where what casts the shadows lies towards +x.
fn ray_of(index: usize) -> Vec3 {
    let up = ((index / WIDTH) as f32 / (HEIGHT - 1) as f32).powi(2);
    let level = (1.0 - up * up).sqrt();
    let sunward = (1.0 - 2.0 * ((index % WIDTH) as f32 / (WIDTH - 1) as f32).powi(2)).clamp(-level, level);
    Vec3::new(sunward, up, (level * level - sunward * sunward).max(0.0).sqrt())
}

/// The mean of something over the sky, weighed by a power of the sine of the elevation.
fn sky_mean(power: i32, of_texel: impl Fn(usize) -> Vec3) -> Vec3 {
    const RINGS: usize = 8;
    const SPOKES: usize = 8;
    let mut sum = Vec3::ZERO;
    let mut weights = 0.0;
    for (ring, spoke) in (0..RINGS).flat_map(|ring| (0..SPOKES).map(move |spoke| (ring, spoke))) {
        let up = (ring as f32 + 0.5) / RINGS as f32;
        let sunward = (1.0 - up * up).sqrt() * ((spoke as f32 + 0.5) / SPOKES as f32 * PI).cos();
        let row = (up.sqrt() * (HEIGHT - 1) as f32).round() as usize;
        let column = ((0.5 - 0.5 * sunward).sqrt() * (WIDTH - 1) as f32).round() as usize;
        sum += of_texel(row * WIDTH + column) * up.powi(power);
        weights += up.powi(power);
    }
    sum / weights
}

fn brightness(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.25, 0.6, 0.15))
}

impl Daylight {
    pub fn at(hour: f64) -> Self {
        let sine = true_sun(hour).y;
        let is_night = sine < SUNSET;
        let sun = Vec3::new((1.0 - sine * sine).sqrt() * if is_night { -1.0 } else { 1.0 }, sine, 0.0);
        let rays: Vec<Scattered> = (0..WIDTH * HEIGHT).map(|index| scattered(ray_of(index), sun)).collect();
        // Light that has been scattered more than once comes from all round: half from the sky, half from the ground.
        let from_ground = GROUND_ALBEDO * sunlight(0.0, sine) * sine.max(0.0) / PI;
        let kept = sky_mean(0, |index| rays[index].of_ambient);
        let ambient = (sky_mean(0, |index| rays[index].once) * 1.6 + from_ground * 0.5) / (1.0 - kept * 0.75);
        let mut sky: Vec<Vec3> =
            rays.iter().map(|ray| (ray.once + ray.of_ambient * ambient) * SUN * (PI * SKY_GAIN)).collect();

        let from_above = sky_mean(1, |index| sky[index]);
        let setting = ((sine - SUNSET) * 30.0).clamp(0.0, 1.0);
        let [low_sun, high_sun] =
            [0.3, HIGH_SUN / 1000.0].map(|height| SUN * sunlight(height, sine.max(0.0)) * setting);
        let light = brightness(from_above + low_sun * (0.15 + 0.4 * sine.max(0.0)));
        let exposure = (NOON_LIGHT / light.max(1e-9)).powf(ADAPTATION).min(MOST_ADAPTED);
        let darkness = ((SUNSET - sine) / 0.18).clamp(0.0, 1.0);
        for (index, color) in sky.iter_mut().enumerate() {
            // The glare round a low sun is rolled off, and keeps its hue.
            let exposed = *color * exposure;
            *color = exposed * (1.0 + (exposed.max_element() / 1.3).powi(2)).powf(-0.5)
                + NIGHT_ZENITH.lerp(NIGHT_HORIZON, (1.0 - ray_of(index).y).powi(5)) * darkness;
        }
        // Clouds and the land whiten what comes from above.
        let sky_light =
            from_above.lerp(Vec3::splat(brightness(from_above)), 0.5) * exposure * 1.7 + NIGHT_SKY_LIGHT * darkness;
        let [sun_color, high_sun_color] =
            [low_sun, high_sun].map(|color| (color * exposure).clamp_length_max(2.1) + MOON * darkness);
        // Clouds and the glow round a low sun hand its colour on to the shade.
        let sky_light = sky_light + sun_color * (LOW_SUN_GLOW * (1.0 - sine * 3.0).clamp(0.0, 1.0));
        let horizon = (sky[2 * WIDTH + WIDTH / 2] + sky[3 * WIDTH - 1]) / 2.0;
        Self {
            sun: sun_direction(hour),
            night: night(hour),
            sun_color,
            high_sun_color,
            zenith: sky[(HEIGHT * 3 / 4) * WIDTH + WIDTH * 3 / 4],
            horizon,
            glow: (sky[4 * WIDTH] - horizon).max(Vec3::ZERO),
            sky_light,
            ground_light: GROUND_ALBEDO * (sun_color * (0.15 + 0.6 * sine.abs()) + sky_light),
            sky,
        }
    }

    /// The same light, seen from within water of this colour.
    pub fn submerged(self, water: Vec3) -> Self {
        let murk = water * (self.sky_light + self.sun_color * 0.6) * 1.6;
        let sun_color = self.sun_color * Vec3::new(0.3, 0.6, 0.7);
        Self {
            sky: (0..WIDTH * HEIGHT).map(|index| murk * (2.5 - 1.5 * (1.0 - ray_of(index).y).powi(5))).collect(),
            zenith: murk * 2.5,
            horizon: murk,
            glow: Vec3::ZERO,
            sun_color,
            high_sun_color: sun_color,
            ..self
        }
    }
}
