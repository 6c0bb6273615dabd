//! The modifiers' stage. A modifier plans on the CPU, and says what it does to each sample as two limits. So the
//! GPU and the twin only clamp, and no modifier is written twice.

use std::sync::Arc;

use glam::I64Vec2;

use super::Stages;
use crate::{
    shaders::shared::sample::MARKS,
    space::{Grid, UNITS_PER_METRE},
    workers::{Tile, TileKey},
};

/// Ground that is drawn more coarsely than this, in metres, is left as it is.
const COARSEST_DRAWN: f64 = 16.0;

/// Something that reshapes or marks the base ground.
pub(crate) trait Modifier: Send + Sync {
    /// Gives the limits at one position after another, quickest when they lie near each other. Ground that is drawn
    /// from samples further apart than a metre, by `coarseness` metres, may need more room.
    fn limits(&self, coarseness: f64) -> Box<dyn FnMut(I64Vec2) -> Limits + '_>;

    /// The lowest and highest that it can move the ground to, in metres, unless that is nothing to allow for.
    fn heights(&self) -> Option<[f64; 2]>;

    /// The furthest apart, in metres, that a region's samples can be planned for in good time.
    fn longest_step(&self) -> f64;
}

/// The values that one sample is held between. The lowest bits of `low` carry its marks.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Limits {
    pub low: i32,
    pub high: i32,
}

impl Limits {
    pub const NONE: Self = Self { low: -(1 << 28), high: (1 << 28) - 1 };

    /// The value between them, with their marks in place of its own.
    pub fn apply(self, value: i32) -> i32 {
        value.max(self.low).min(self.high) & !MARKS | self.low & MARKS
    }

    /// The limits that do what these and then `next` do, and keep the marks of both.
    fn then(self, next: Self) -> Self {
        Self { low: next.apply(self.low) | self.low & MARKS, high: next.apply(self.high) }
    }
}

/// The limits of a grid that is drawn, row after row.
pub(crate) struct GridLimits(pub Vec<Limits>);

impl Tile for GridLimits {
    fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

impl Stages {
    /// Gives what all the modifiers together do at one position after another. It keeps their recent plans at hand.
    pub fn limiter(&self, coarseness: f64) -> impl FnMut(I64Vec2) -> Limits {
        let mut modifiers: Vec<_> = self.modifiers.iter().map(|modifier| modifier.limits(coarseness)).collect();
        move |at| modifiers.iter_mut().map(|limits| limits(at)).reduce(Limits::then).unwrap_or(Limits::NONE)
    }

    /// Whether the modifiers show in a grid that is drawn.
    pub fn modifies_drawn(&self, grid: &Grid) -> bool {
        self.has_modifiers() && f64::from(grid.step) / UNITS_PER_METRE <= COARSEST_DRAWN
    }

    /// The limits of a chunk's grid, if they have been planned.
    pub fn find_drawn_limits(&self, grid: &Grid) -> Option<Arc<GridLimits>> {
        self.tiles.find(key_of(grid))
    }

    /// The same, planned on this thread if need be.
    pub fn drawn_limits(&self, grid: &Grid) -> Arc<GridLimits> {
        let coarseness = f64::from(grid.step) / UNITS_PER_METRE - 1.0;
        self.tiles.get(key_of(grid), || GridLimits(grid.positions().map(self.limiter(coarseness)).collect()))
    }
}

/// All chunks have as many samples, and their steps are powers of two.
fn key_of(grid: &Grid) -> TileKey {
    TileKey { level: grid.step.ilog2(), place: grid.origin }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_limits_made_one_do_what_they_do_in_turn() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let [first, second] = [(); 2].map(|()| Limits { low: random.i32(-99..99), high: random.i32(-99..99) });
            let value = random.i32(-150..150);
            assert_eq!(first.then(second).apply(value), second.apply(first.apply(value)) | first.low & MARKS);
        }
    }
}
