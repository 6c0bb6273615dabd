//! The sun's place and the sky's colours through the day. Colours are squared sRGB, as in the shaders.

use std::f32::consts::PI;

use glam::Vec3;

/// The sun's height at noon, in degrees.
const NOON_ELEVATION: f32 = 56.0;

#[derive(Clone, Copy)]
pub(super) struct Daylight {
    /// Towards the sun, or at night the moon.
    pub sun: Vec3,
    pub night: f32,
    pub sun_color: Vec3,
    pub zenith: Vec3,
    pub horizon: Vec3,
    pub glow: Vec3,
    pub sky_light: Vec3,
    pub ground_light: Vec3,
}

/// The sine of the sun's elevation, and then the colours in the order of [`Daylight`]'s fields.
#[rustfmt::skip]
const KEYS: [(f32, [[f32; 3]; 6]); 5] = [
    (-0.20, [[0.07, 0.10, 0.17], [0.003, 0.006, 0.022], [0.016, 0.026, 0.056], [0.01, 0.015, 0.03], [0.030, 0.045, 0.090], [0.010, 0.013, 0.022]]),
    (-0.02, [[0.00, 0.00, 0.00], [0.035, 0.060, 0.170], [0.300, 0.200, 0.230], [0.75, 0.220, 0.04], [0.130, 0.130, 0.220], [0.050, 0.040, 0.045]]),
    ( 0.10, [[1.50, 0.72, 0.30], [0.100, 0.190, 0.440], [0.660, 0.510, 0.440], [0.95, 0.400, 0.10], [0.240, 0.260, 0.390], [0.150, 0.115, 0.090]]),
    ( 0.35, [[1.38, 1.12, 0.78], [0.100, 0.280, 0.760], [0.640, 0.770, 0.950], [0.50, 0.340, 0.15], [0.270, 0.360, 0.550], [0.210, 0.200, 0.160]]),
    ( 0.85, [[1.12, 1.03, 0.84], [0.090, 0.270, 0.780], [0.600, 0.770, 0.990], [0.30, 0.250, 0.15], [0.270, 0.360, 0.540], [0.230, 0.230, 0.180]]),
];

impl Daylight {
    /// The sun rises in the east at 6, stands in the south at 12 and sets in the west at 18.
    pub fn at(hour: f64) -> Self {
        let (rise, east) = ((hour as f32 - 6.0) / 12.0 * PI).sin_cos();
        let (up, south) = NOON_ELEVATION.to_radians().sin_cos();
        let sun = Vec3::new(east, rise * up, rise * south);
        let next = KEYS[1..KEYS.len() - 1].partition_point(|(height, _)| *height < sun.y) + 1;
        let (low, before) = KEYS[next - 1];
        let (high, after) = KEYS[next];
        let t = ((sun.y - low) / (high - low)).clamp(0.0, 1.0);
        let [sun_color, zenith, horizon, mut glow, sky_light, ground_light] =
            std::array::from_fn(|i| Vec3::from(before[i]).lerp(after[i].into(), t));
        let is_night = sun.y < KEYS[1].0;
        if is_night {
            glow = before[3].into();
        }
        let night = ((0.12 - sun.y) / 0.22).clamp(0.0, 1.0);
        Self {
            sun: if is_night { -sun } else { sun },
            night,
            sun_color,
            zenith,
            horizon,
            glow,
            sky_light,
            ground_light,
        }
    }

    /// The same light, seen from within water of this colour.
    pub fn submerged(self, water: Vec3) -> Self {
        let murk = water * (self.sky_light + self.sun_color * 0.6) * 1.6;
        Self {
            zenith: murk * 2.5,
            horizon: murk,
            glow: Vec3::ZERO,
            sun_color: self.sun_color * Vec3::new(0.3, 0.6, 0.7),
            ..self
        }
    }
}

/// Towards whatever casts the shadows at this hour.
pub(crate) fn sun_direction(hour: f64) -> Vec3 {
    Daylight::at(hour).sun
}

/// Whether lamps may be lit at this hour.
pub(crate) fn is_dark(hour: f64) -> bool {
    Daylight::at(hour).night > 0.0
}
