//! Sunlight scattered by a round world's air: Rayleigh's by its molecules, Mie's by its dust, and what ozone absorbs.

use std::f32::consts::PI;

use glam::Vec3;

/// Lengths are kilometres.
const RADIUS: f32 = 6360.0;
const TOP: f32 = 60.0;
/// The heights in which air and dust thin by a factor of e, and what a kilometre of each does at the ground.
const AIR_HEIGHT: f32 = 8.0;
const DUST_HEIGHT: f32 = 1.2;
const AIR_SCATTERING: Vec3 = Vec3::new(0.0062, 0.0145, 0.0355);
const DUST_SCATTERING: f32 = 0.006;
/// The haze of morning and evening, as a multiple of the dust. It makes the golden glow round a low sun.
const LOW_SUN_HAZE: f32 = 7.0;
/// Spread as the air is. It is what keeps the zenith blue at dusk.
const OZONE_ABSORPTION: Vec3 = Vec3::new(0.0024, 0.0036, 0.0002);
/// How strongly dust scatters forward.
const ASYMMETRY: f32 = 0.68;
const EYE_HEIGHT: f32 = 0.5;
const STEPS: u32 = 16;

/// The share of the sun that reaches a height, where the sine of its elevation is `sine`.
pub(super) fn sunlight(height: f32, sine: f32) -> Vec3 {
    let air = column(AIR_HEIGHT, height, sine);
    (-(AIR_SCATTERING + OZONE_ABSORPTION) * air - DUST_SCATTERING * column(DUST_HEIGHT, height, sine)).exp()
}

/// The kilometres of ground-level matter along a ray to space: Schüler's approximation of Chapman's function.
fn column(thinning: f32, height: f32, sine: f32) -> f32 {
    let grazing = (PI / 2.0 * (RADIUS + height) / thinning).sqrt();
    let upward = grazing / ((grazing - 1.0) * sine.abs() + 1.0) * (-height / thinning).exp();
    if sine >= 0.0 {
        return thinning * upward;
    }
    // Twice the way from the ray's lowest point, less the way behind.
    let lowest = (RADIUS + height) * (1.0 - sine * sine).sqrt() - RADIUS;
    thinning * (2.0 * grazing * (-lowest / thinning).min(20.0).exp() - upward)
}

/// What comes along one ray of the sky, for a sun of 1.
pub(super) struct Scattered {
    /// Sunlight that has been scattered once.
    pub once: Vec3,
    /// The share of light from all round that is scattered along it.
    pub of_ambient: Vec3,
}

/// Both directions are unit vectors, with y up.
pub(super) fn scattered(ray: Vec3, sun: Vec3) -> Scattered {
    let eye = Vec3::Y * (RADIUS + EYE_HEIGHT);
    let rise = eye.y * ray.y;
    let length = (rise * rise + (RADIUS + TOP).powi(2) - eye.y * eye.y).sqrt() - rise;
    let cosine = ray.dot(sun);
    let air_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
    let dust_phase =
        (1.0 - ASYMMETRY.powi(2)) / (4.0 * PI * (1.0 + ASYMMETRY.powi(2) - 2.0 * ASYMMETRY * cosine).powf(1.5));
    let dust_scattering = DUST_SCATTERING * (1.0 + LOW_SUN_HAZE * (1.0 - sun.y * 3.0).clamp(0.0, 1.0));
    let mut found = Scattered { once: Vec3::ZERO, of_ambient: Vec3::ZERO };
    let mut clear = Vec3::ONE;
    for step in 0..STEPS {
        // Short steps where the air is thick.
        let [from, to] = [step, step + 1].map(|end| (end as f32 / STEPS as f32).powi(2) * length);
        let point = eye + ray * from.midpoint(to);
        let height = point.length() - RADIUS;
        let air = (-height / AIR_HEIGHT).exp();
        let dust = dust_scattering * (-height / DUST_HEIGHT).exp();
        let extinction = (AIR_SCATTERING + OZONE_ABSORPTION) * air + dust;
        let passing = (-extinction * (to - from)).exp();
        let seen = clear * (1.0 - passing) / extinction;
        let light = sunlight(height, point.dot(sun) / (RADIUS + height));
        found.once += seen * light * (AIR_SCATTERING * air * air_phase + dust * dust_phase);
        found.of_ambient += seen * (AIR_SCATTERING * air + dust);
        clear *= passing;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_of_air_is_near_its_integral() {
        for (height, sine) in [(0.0, 1.0), (0.0, 0.5), (0.0, 0.0), (3.0, 0.0), (20.0, -0.04)] {
            let start = Vec3::Y * (RADIUS + height);
            let ray = Vec3::new(f32::sqrt(1.0 - sine * sine), sine, 0.0);
            let density =
                |step: u32| (-((start + ray * (step as f32 + 0.5) * 0.25).length() - RADIUS) / AIR_HEIGHT).exp();
            let integral: f32 = (0..8000).map(density).sum::<f32>() * 0.25;
            assert!((column(AIR_HEIGHT, height, sine) / integral - 1.0).abs() < 0.06, "{height} {sine}");
        }
    }
}
