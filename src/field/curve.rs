//! Bakes the height curve and the terraces into a table of parabolas that join smoothly.

use glam::IVec4;

use crate::shaders::shared::{field::CURVE_BITS, fixed::VALUE_ONE};

const PIECES: usize = 1 << CURVE_BITS;

pub(super) fn compile(points: &[[f64; 2]], terraces: i32) -> [IVec4; PIECES] {
    // In halves, so that the coefficients below are whole numbers.
    let at = |value: f64| (terraced(through(points, value), f64::from(terraces)) * f64::from(VALUE_ONE / 2)) as i32;
    let middle = |piece: usize| at((piece as f64 + 0.5) / PIECES as f64);
    std::array::from_fn(|piece| {
        let here = middle(piece);
        let before = if piece == 0 { 2 * at(0.0) - here } else { middle(piece - 1) };
        let after = if piece + 1 == PIECES { 2 * at(1.0) - here } else { middle(piece + 1) };
        IVec4::new(before + here, 2 * (here - before), after - 2 * here + before, 0)
    })
}

/// A cubic through the points that never overshoots them, level beyond the first and the last.
fn through(points: &[[f64; 2]], value: f64) -> f64 {
    let Some(last) = points.len().checked_sub(1) else { return value };
    let chord = |i: usize| (points[i + 1][1] - points[i][1]) / (points[i + 1][0] - points[i][0]).max(1e-9);
    let tangent = |i: usize| match (chord(i.saturating_sub(1)), chord(i.min(last - 1))) {
        (before, after) if before * after > 0.0 => 2.0 * before * after / (before + after),
        _ => 0.0,
    };
    let i = points[1..last].partition_point(|point| point[0] <= value);
    let [x0, y0] = points[i];
    let [x1, y1] = points[i + 1];
    let t = ((value - x0) / (x1 - x0)).clamp(0.0, 1.0);
    let ends = (x1 - x0) * t * (1.0 - t) * (tangent(i) * (1.0 - t) - tangent(i + 1) * t);
    (y0 + (y1 - y0) * t * t * (3.0 - 2.0 * t) + ends).clamp(0.0, 1.0)
}

fn terraced(value: f64, terraces: f64) -> f64 {
    if terraces == 0.0 {
        return value;
    }
    let fourth = |t: f64| t * t * t * t;
    let t = (value * terraces).fract();
    // Treads keep a little of their slope, or they would read as flooded.
    ((value * terraces).floor() + 0.15 * t + 0.85 * fourth(t) / (fourth(t) + fourth(1.0 - t))) / terraces
}
