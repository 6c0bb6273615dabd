//! Degrees as metres, on the WGS 84 ellipsoid.

const EQUATOR_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

/// The lengths of steps in longitude and latitude.
pub(super) fn metres_of_degrees([east, south]: [f64; 2], latitude: f64) -> [f64; 2] {
    let cosine = cosine(latitude.to_radians());
    let flattening = 1.0 - ECCENTRICITY_SQUARED * (1.0 - cosine * cosine);
    let radius_across = EQUATOR_RADIUS / flattening.sqrt();
    let radius_along = radius_across * (1.0 - ECCENTRICITY_SQUARED) / flattening;
    [east.to_radians() * radius_across * cosine, south.to_radians() * radius_along]
}

/// Up to a right angle. It is a series because each platform's own cosine rounds in its own way.
fn cosine(angle: f64) -> f64 {
    (1..=10).rev().fold(1.0, |rest, term| 1.0 - rest * angle * angle / f64::from(2 * term * (2 * term - 1)))
}
