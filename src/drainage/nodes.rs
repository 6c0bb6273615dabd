//! The nodes of one level of the pyramid.
//!
//! They are planned in model units: a finest cell is 32 model metres, and heights count up from the lowest outlet.

use std::ops::Range;

use glam::{I64Vec2, IVec2};

use super::numbers::{BLOCK, Columns, columns_at};
use crate::workers::Tile;

/// A model metre of height.
pub(super) const METRE: i32 = 1 << 12;
/// A cell of a node's own level, in its offsets and in its distance from a shore.
pub(super) const OFFSET_CELL: i32 = 128;
pub(super) const SHORE_CELL: i32 = 256;
pub(super) const FURTHEST_SHORE: i32 = 0x7fff;

/// The steps to a node's neighbours, clockwise on the map from the east.
pub(super) const STEPS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(1, 1),
    IVec2::new(0, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, 0),
    IVec2::new(-1, -1),
    IVec2::new(0, -1),
    IVec2::new(1, -1),
];
/// The receiver of a node that drains nowhere.
pub(super) const NOWHERE: i32 = 8;

pub(super) const fn opposite(direction: usize) -> usize {
    (direction + 4) % 8
}

/// The index in [`STEPS`] of a step to a neighbour.
pub(super) fn direction_of(step: IVec2) -> i32 {
    [5, 6, 7, 4, NOWHERE, 0, 3, 2, 1][(step.y * 3 + step.x + 4) as usize]
}

/// The catchment of one node of a level. A catchment counts finest cells.
pub(super) fn cell_area(level: u32) -> i32 {
    1 << (2 * level.min(10))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cover {
    Land,
    /// Water that a level has made, which finer levels inherit by the distance from its shore.
    Lake,
    /// Water where the guide lies under the sea.
    Sea,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Node {
    /// Of the ground, or of the water on it.
    pub height: i32,
    pub catchment: i32,
    /// The height that it aims for, or the floor of the sea.
    pub target: i32,
    /// How far inside a shore it lies, up to [`FURTHEST_SHORE`]. It is negative on land.
    pub shore: i32,
    /// The logarithm of the fall, in metres a kilometre, of a stream that drains one square kilometre.
    pub steepness: i32,
    /// From the middle of its cell. Each fits a byte, as do the next.
    pub offset: IVec2,
    /// Half of the way from where the parent's river ran to here.
    pub bend: IVec2,
    /// The neighbour that it drains to.
    pub receiver: i32,
    pub cover: Cover,
    /// Whether it lies on a river of the level above.
    pub is_inherited: bool,
    /// Its share of flood plain, up to 255.
    pub flatness: i32,
}

/// The words that a node is stored in.
const WORDS: usize = 6;

impl Node {
    pub const BLANK: Self = Self {
        height: 0,
        catchment: 0,
        target: 0,
        shore: -FURTHEST_SHORE,
        steepness: 0,
        offset: IVec2::ZERO,
        bend: IVec2::ZERO,
        receiver: NOWHERE,
        cover: Cover::Land,
        is_inherited: false,
        flatness: 0,
    };

    #[inline(always)]
    pub fn is_wet(&self) -> bool {
        self.cover != Cover::Land
    }

    /// The step to its receiver.
    #[inline(always)]
    pub fn outflow(&self) -> Option<IVec2> {
        STEPS.get(self.receiver as usize).copied()
    }

    #[inline(always)]
    fn to_words(self) -> [i32; WORDS] {
        let bytes = |a: i32, b: i32, c: i32, d: i32| a & 255 | (b & 255) << 8 | (c & 255) << 16 | d << 24;
        [
            self.height,
            self.catchment,
            self.target,
            self.shore & 0xffff | self.steepness << 16,
            bytes(self.offset.x, self.offset.y, self.bend.x, self.bend.y),
            bytes(self.receiver, self.cover as i32, self.is_inherited.into(), self.flatness),
        ]
    }

    #[inline(always)]
    fn from_words([height, catchment, target, halves, places, traits]: [i32; WORDS]) -> Self {
        let cover = traits >> 8 & 255;
        Self {
            height,
            catchment,
            target,
            shore: halves << 16 >> 16,
            steepness: halves >> 16,
            offset: IVec2::new(places << 24 >> 24, places << 16 >> 24),
            bend: IVec2::new(places << 8 >> 24, places >> 24),
            receiver: traits & 255,
            cover: if cover == Cover::Land as i32 {
                Cover::Land
            } else if cover == Cover::Lake as i32 {
                Cover::Lake
            } else {
                Cover::Sea
            },
            is_inherited: traits >> 16 & 1 != 0,
            flatness: traits >> 24 & 255,
        }
    }
}

/// Nodes that follow each other in a row. The compiler makes lanes of a loop over them that has no branch that matters.
#[derive(Clone, Copy, Default)]
pub(super) struct Run([Columns<i32>; WORDS]);

impl Run {
    #[inline(always)]
    pub fn at(&self, column: usize) -> Node {
        let [a, b, c, d, e, f] = &self.0;
        Node::from_words([a[column], b[column], c[column], d[column], e[column], f[column]])
    }

    #[inline(always)]
    pub fn set(&mut self, column: usize, node: Node) {
        let [a, b, c, d, e, f] = &mut self.0;
        [a[column], b[column], c[column], d[column], e[column], f[column]] = node.to_words();
    }

    #[inline(always)]
    pub fn has_water(&self) -> bool {
        (0..BLOCK).fold(false, |found, column| found | self.at(column).is_wet())
    }
}

/// A square of a level's grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Square {
    pub level: u32,
    /// The north-western node.
    pub first: I64Vec2,
    pub side: i32,
}

impl Square {
    pub fn count(&self) -> usize {
        (self.side * self.side) as usize
    }

    pub fn grown(self, margin: i32) -> Self {
        Self { first: self.first - i64::from(margin), side: self.side + 2 * margin, ..self }
    }

    /// Its corner and its side must be even.
    pub fn parents(self) -> Self {
        Self { level: self.level + 1, first: self.first >> 1, side: self.side / 2 }
    }

    pub fn children(self) -> Self {
        Self { level: self.level - 1, first: self.first * 2, side: self.side * 2 }
    }

    /// The node on the level's whole grid. The world's edge is within 2^30 of the finest cells that there can be.
    #[inline(always)]
    pub fn place(&self, at: IVec2) -> IVec2 {
        self.first.as_ivec2() + at
    }

    #[inline(always)]
    pub fn index(&self, at: IVec2) -> usize {
        (at.y * self.side + at.x) as usize
    }

    /// The columns, or rows, at least `inset` from its edge.
    pub fn inner(&self, inset: i32) -> Range<i32> {
        inset..self.side - inset
    }

    /// The nodes at least `inset` from its edge, row by row.
    pub fn within(self, inset: i32) -> impl Iterator<Item = IVec2> {
        self.inner(inset).flat_map(move |z| self.inner(inset).map(move |x| IVec2::new(x, z)))
    }
}

#[derive(Clone)]
pub(super) struct Nodes {
    pub square: Square,
    /// One word of every node, row after row, and then the next word. Each has room for a run to overhang.
    words: Vec<i32>,
}

impl Tile for Nodes {
    fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }
}

impl Nodes {
    /// Nodes that are still to be set.
    pub fn unset(square: Square) -> Self {
        Self { square, words: vec![0; WORDS * (square.count() + 2 * BLOCK)] }
    }

    pub fn from_fn(square: Square, node: impl Fn(IVec2) -> Node) -> Self {
        let mut nodes = Self::unset(square);
        square.within(0).for_each(|at| nodes.set(at, node(at)));
        nodes
    }

    /// Where each word of a node lies.
    #[inline(always)]
    fn indices(&self, at: IVec2) -> [usize; WORDS] {
        let first = self.square.index(at);
        let pitch = self.square.count() + 2 * BLOCK;
        [first, first + pitch, first + 2 * pitch, first + 3 * pitch, first + 4 * pitch, first + 5 * pitch]
    }

    #[inline(always)]
    pub fn get(&self, at: IVec2) -> Node {
        let [a, b, c, d, e, f] = self.indices(at);
        let words = &self.words[..=f];
        Node::from_words([words[a], words[b], words[c], words[d], words[e], words[f]])
    }

    #[inline(always)]
    pub fn set(&mut self, at: IVec2, node: Node) {
        for (index, word) in self.indices(at).into_iter().zip(node.to_words()) {
            self.words[index] = word;
        }
    }

    /// The nodes from one on. Past the end of a row they are those of the next.
    #[inline(always)]
    pub fn run(&self, first: IVec2) -> Run {
        let mut run = Run::default();
        for (columns, index) in run.0.iter_mut().zip(self.indices(first)) {
            *columns = columns_at(&self.words, index);
        }
        run
    }

    #[inline(always)]
    pub fn set_run(&mut self, first: IVec2, run: &Run) {
        for (columns, index) in run.0.iter().zip(self.indices(first)) {
            self.words[index..][..BLOCK].copy_from_slice(columns);
        }
    }

    /// Sets twice as many nodes, from each run in turn.
    #[inline(always)]
    pub fn interleave_runs(&mut self, first: IVec2, [even, odd]: &[Run; 2]) {
        for ((even, odd), index) in even.0.iter().zip(&odd.0).zip(self.indices(first)) {
            let both = &mut self.words[index..][..2 * BLOCK];
            for column in 0..BLOCK {
                both[2 * column] = even[column];
                both[2 * column + 1] = odd[column];
            }
        }
    }

    /// The nodes at least `inset` from the edge that `matches`, row by row. It takes no branch for each.
    #[inline(always)]
    pub fn find_all(&self, inset: i32, matches: impl Fn(&Node) -> bool) -> Vec<IVec2> {
        let mut found = vec![IVec2::ZERO; self.square.count()];
        let mut count = 0;
        for z in self.square.inner(inset) {
            for x in self.square.inner(inset) {
                found[count] = IVec2::new(x, z);
                count += usize::from(matches(&self.get(found[count])));
            }
        }
        found.truncate(count);
        found
    }

    /// Row after row, with room for a run to overhang.
    pub fn heights(&self) -> &[i32] {
        &self.words[..self.square.count() + 2 * BLOCK]
    }

    /// Whether any node has this cover.
    pub fn has(&self, cover: Cover) -> bool {
        let traits = &self.words[self.indices(IVec2::ZERO)[WORDS - 1]..][..self.square.count()];
        traits.iter().fold(false, |found, word| found | (word >> 8 & 255 == cover as i32))
    }

    /// Takes the nodes that both have.
    pub fn copy_from(&mut self, other: &Self) {
        let shift = (other.square.first - self.square.first).as_ivec2();
        let first = shift.max(IVec2::ZERO);
        let end = (shift + other.square.side).min(IVec2::splat(self.square.side));
        let count = (end.x - first.x) as usize;
        for start in (first.y..end.y).map(|z| first.with_y(z)) {
            for (to, from) in self.indices(start).into_iter().zip(other.indices(start - shift)) {
                self.words[to..][..count].copy_from_slice(&other.words[from..][..count]);
            }
        }
    }

    /// Without `margin` nodes on every side.
    pub fn trimmed(self, margin: i32) -> Self {
        if margin == 0 {
            return self;
        }
        let mut trimmed = Self::unset(self.square.grown(-margin));
        trimmed.copy_from(&self);
        trimmed
    }

    /// The neighbours that drain to a node.
    pub fn donors(&self, at: IVec2) -> impl Iterator<Item = IVec2> {
        let drains_here = move |&toward: &usize| self.get(at + STEPS[toward]).receiver == opposite(toward) as i32;
        (0..8).filter(drains_here).map(move |toward| at + STEPS[toward])
    }
}
