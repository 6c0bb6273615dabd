//! Planned land in the form that is sampled: a whole tile's, or a part cut out for one grid.

use std::ops::RangeInclusive;

use glam::{I64Vec2, IVec2};

use super::reaches::Reach;
use crate::{
    shaders::shared::drainage::{CELL_BITS, Carving, DIRECTION_BITS, Knot, LIST_COUNT_BITS, NO_WATER, REACH, Segment},
    workers::Tile,
};

/// The water near the cell that lies to a knot's south-east.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Waters {
    /// The level of the nearest lake or sea.
    pub still: i32,
    /// Where its segments are listed, above their count.
    pub list: u32,
}

impl Waters {
    pub const NONE: Self = Self { still: NO_WATER, list: 0 };
}

/// The box round a segment's centre line, and how far beyond that it may shape the ground.
pub(super) struct Span {
    pub least: IVec2,
    pub most: IVec2,
    pub reach: i32,
}

impl Span {
    #[inline(always)]
    pub fn of(segment: &Segment, carving: &Carving) -> Self {
        let end = segment.start + ((segment.direction * segment.length) >> DIRECTION_BITS);
        // A 32nd more, for the errors of a rough length and of the direction.
        let reach = (segment.half_width + REACH + carving.wobble) * 33 / 32 + 16;
        Self { least: segment.start.min(end), most: segment.start.max(end), reach }
    }

    /// The z at which it may reach anything from one x to another.
    #[inline(always)]
    pub fn rows_reached(&self, [west, east]: [i32; 2]) -> Option<RangeInclusive<i32>> {
        let gap = (self.least.x - east).max(west - self.most.x).max(0);
        // A circle's chord is at most its tangent at 45 degrees: 1.42 x reach - gap.
        let beyond = self.reach.min(self.reach * 23 / 16 - gap);
        (gap < self.reach).then(|| self.least.y - beyond..=self.most.y + beyond)
    }
}

/// A cell needs the knots from one before it to two after it.
pub(super) const KNOTS_BEFORE: i32 = 1;
pub(super) const KNOTS_BEYOND: i32 = 3;

pub(crate) struct Sheet {
    /// The node that its first knot stands for. Its segments count from there.
    pub(super) first: I64Vec2,
    /// In knots.
    pub size: IVec2,
    pub knots: Vec<Knot>,
    pub waters: Vec<Waters>,
    /// Indices of segments.
    pub lists: Vec<u32>,
    pub segments: Vec<Segment>,
    /// The rivers that run through a tile's own nodes.
    pub(super) reaches: Vec<Reach>,
}

impl Tile for Sheet {
    fn bytes(&self) -> usize {
        let Self { knots, waters, lists, segments, reaches, .. } = self;
        size_of_val(&**knots)
            + size_of_val(&**waters)
            + size_of_val(&**lists)
            + size_of_val(&**segments)
            + size_of_val(&**reaches)
    }
}

impl Sheet {
    /// Room for the cells from `first` to `last`.
    pub(super) fn blank(first: I64Vec2, last: I64Vec2) -> Self {
        let size = (last - first).as_ivec2() + 1 + KNOTS_BEYOND;
        let count = size.element_product() as usize;
        Self {
            first: first - i64::from(KNOTS_BEFORE),
            size,
            knots: vec![bytemuck::Zeroable::zeroed(); count],
            waters: vec![Waters::NONE; count],
            lists: Vec::new(),
            segments: Vec::new(),
            reaches: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn index(&self, at: IVec2) -> usize {
        (at.y * self.size.x + at.x) as usize
    }

    /// The indices of the segments that may reach a cell.
    #[inline(always)]
    pub(super) fn listed(&self, waters: Waters) -> &[u32] {
        &self.lists[(waters.list >> LIST_COUNT_BITS) as usize..][..(waters.list % (1 << LIST_COUNT_BITS)) as usize]
    }

    /// How many segments may reach a cell, or `None` if no water of any kind is near it.
    pub fn segments_near_water(&self, cell: IVec2) -> Option<usize> {
        let waters = self.waters[self.index(cell)];
        let count = self.listed(waters).len();
        (count > 0 || waters.still != NO_WATER).then_some(count)
    }

    /// Takes the cells that both have, with their knots and their segments.
    pub(super) fn copy_from(&mut self, tile: &Self) {
        const NOT_TAKEN: u32 = u32::MAX;
        let shift = (tile.first - self.first).as_ivec2();
        let first = shift.max(IVec2::ZERO);
        let end = (shift + tile.size).min(self.size);
        if end.cmple(first).any() {
            return;
        }
        let count = (end.x - first.x) as usize;
        for start in (first.y..end.y).map(|z| first.with_y(z)) {
            let to = self.index(start);
            self.knots[to..][..count].copy_from_slice(&tile.knots[tile.index(start - shift)..][..count]);
        }
        let mut taken = vec![NOT_TAKEN; tile.segments.len()];
        let cells_end = end - (KNOTS_BEYOND - KNOTS_BEFORE);
        for z in first.y + KNOTS_BEFORE..cells_end.y {
            for x in first.x + KNOTS_BEFORE..cells_end.x {
                let at = IVec2::new(x, z);
                let waters = tile.waters[tile.index(at - shift)];
                let listed = tile.listed(waters);
                let index = self.index(at);
                self.waters[index] =
                    Waters { list: (self.lists.len() << LIST_COUNT_BITS | listed.len()) as u32, ..waters };
                for &source in listed {
                    if taken[source as usize] == NOT_TAKEN {
                        taken[source as usize] = self.segments.len() as u32;
                        let segment = tile.segments[source as usize];
                        self.segments.push(Segment { start: segment.start + (shift << CELL_BITS), ..segment });
                    }
                    self.lists.push(taken[source as usize]);
                }
            }
        }
    }
}
