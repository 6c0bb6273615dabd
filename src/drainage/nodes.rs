//! The nodes of one level of the pyramid.
//!
//! They are planned in model units: a finest cell is 32 model metres, and heights count up from the lowest outlet.

use std::ops::{Index, IndexMut, Range};

use glam::{I64Vec2, IVec2};

/// A model metre of height.
pub(super) const METRE: i32 = 1 << 12;
/// A cell of a node's own level, in its offsets and in its distance from a shore.
pub(super) const OFFSET_CELL: i32 = 128;
pub(super) const SHORE_CELL: i32 = 256;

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
pub(super) const NOWHERE: u8 = 8;

pub(super) const fn opposite(direction: usize) -> usize {
    (direction + 4) % 8
}

/// The index in [`STEPS`] of a step to a neighbour.
pub(super) fn direction_of(step: IVec2) -> u8 {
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
    /// How far inside a shore it lies. It is negative on land.
    pub shore: i16,
    /// The logarithm of the fall, in metres a kilometre, of a stream that drains one square kilometre.
    pub steepness: i16,
    /// From the middle of its cell.
    pub offset: [i8; 2],
    /// Half of the way from where the parent's river ran to here.
    pub bend: [i8; 2],
    /// The neighbour that it drains to.
    pub receiver: u8,
    pub cover: Cover,
    /// Whether it lies on a river of the level above.
    pub is_inherited: bool,
    /// Its share of flood plain.
    pub flatness: u8,
}

impl Node {
    pub const BLANK: Self = Self {
        height: 0,
        catchment: 0,
        target: 0,
        shore: i16::MIN,
        steepness: 0,
        offset: [0; 2],
        bend: [0; 2],
        receiver: NOWHERE,
        cover: Cover::Land,
        is_inherited: false,
        flatness: 0,
    };

    pub fn is_wet(&self) -> bool {
        self.cover != Cover::Land
    }

    pub fn offset(&self) -> IVec2 {
        IVec2::new(self.offset[0].into(), self.offset[1].into())
    }

    /// The step to its receiver.
    pub fn outflow(&self) -> Option<IVec2> {
        STEPS.get(usize::from(self.receiver)).copied()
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

    /// The node on the level's whole grid.
    #[inline(always)]
    pub fn place(&self, at: IVec2) -> I64Vec2 {
        self.first + at.as_i64vec2()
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

pub(super) struct Nodes {
    pub square: Square,
    /// Row after row.
    pub all: Vec<Node>,
}

impl Nodes {
    pub fn blank(square: Square) -> Self {
        Self { square, all: vec![Node::BLANK; square.count()] }
    }

    /// Takes the nodes that both have.
    pub fn copy_from(&mut self, other: &Self) {
        let shift = (other.square.first - self.square.first).as_ivec2();
        let first = shift.max(IVec2::ZERO);
        let end = (shift + other.square.side).min(IVec2::splat(self.square.side));
        let count = (end.x - first.x) as usize;
        for start in (first.y..end.y).map(|z| first.with_y(z)) {
            let from = &other.all[other.square.index(start - shift)..][..count];
            self.all[self.square.index(start)..][..count].copy_from_slice(from);
        }
    }

    /// Without `margin` nodes on every side.
    pub fn trimmed(mut self, margin: i32) -> Self {
        let square = self.square.grown(-margin);
        for row in 0..square.side {
            let start = self.square.index(IVec2::new(margin, margin + row));
            self.all.copy_within(start..start + square.side as usize, (row * square.side) as usize);
        }
        self.all.truncate(square.count());
        self.all.shrink_to_fit();
        Self { square, all: self.all }
    }

    /// The neighbours that drain to a node.
    pub fn donors(&self, at: IVec2) -> impl Iterator<Item = IVec2> {
        (0..8)
            .filter(move |&toward| usize::from(self[at + STEPS[toward]].receiver) == opposite(toward))
            .map(move |toward| at + STEPS[toward])
    }
}

impl Index<IVec2> for Nodes {
    type Output = Node;

    #[inline(always)]
    fn index(&self, at: IVec2) -> &Node {
        &self.all[self.square.index(at)]
    }
}

impl IndexMut<IVec2> for Nodes {
    #[inline(always)]
    fn index_mut(&mut self, at: IVec2) -> &mut Node {
        &mut self.all[self.square.index(at)]
    }
}
