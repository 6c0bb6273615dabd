//! Runs the twin over the rows of a grid, or over scattered points.

use std::{ops::RangeInclusive, sync::Arc};

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{I64Vec2, IVec2};

use super::{
    Cutting, Drainage,
    numbers::{BLOCK, Columns},
    pyramid::tile_of,
    sheet::{Sheet, Span},
    twin::{self, Blend, Land, Rivers, Taps},
};
use crate::{
    field::level,
    shaders::shared::drainage::{CELL_BITS, Carving, NO_WATER, PLACE_BITS},
    workers::TileKey,
};

/// Where the drainage stage writes, a number for each sample. It skips an empty slice.
#[derive(Default)]
pub(crate) struct Drained<'a> {
    /// It holds the detail noise beforehand.
    pub value: &'a mut [i32],
    pub border: &'a mut [i32],
    pub channels: &'a mut [i32],
    pub water: &'a mut [i32],
}

/// The spline along one row of knots, at a block's columns.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line {
    height: Columns<i32>,
    shore: Columns<i32>,
    finish: Columns<u32>,
    even: Columns<u32>,
    odd: Columns<u32>,
}

impl Line {
    #[inline(always)]
    fn at(&self, column: usize) -> Blend {
        Blend {
            height: self.height[column],
            shore: self.shore[column],
            finish: self.finish[column],
            even: self.even[column],
            odd: self.odd[column],
        }
    }

    #[inline(always)]
    fn set(&mut self, column: usize, blend: Blend) {
        self.height[column] = blend.height;
        self.shore[column] = blend.shore;
        self.finish[column] = blend.finish;
        self.even[column] = blend.even;
        self.odd[column] = blend.odd;
    }
}

/// What the rivers make of a block's samples.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct BlockRivers {
    lowest: Columns<i32>,
    own: Columns<i32>,
    nearest: Columns<i32>,
    depth: Columns<i32>,
    flow: Columns<i32>,
    bar: Columns<i32>,
}

impl BlockRivers {
    const NONE: Self = {
        let Rivers { lowest, own, nearest, depth, flow, bar } = Rivers::NONE;
        Self {
            lowest: [lowest; _],
            own: [own; _],
            nearest: [nearest; _],
            depth: [depth; _],
            flow: [flow; _],
            bar: [bar; _],
        }
    };

    #[inline(always)]
    fn at(&self, column: usize) -> Rivers {
        Rivers {
            lowest: self.lowest[column],
            own: self.own[column],
            nearest: self.nearest[column],
            depth: self.depth[column],
            flow: self.flow[column],
            bar: self.bar[column],
        }
    }

    #[inline(always)]
    fn set(&mut self, column: usize, rivers: Rivers) {
        self.lowest[column] = rivers.lowest;
        self.own[column] = rivers.own;
        self.nearest[column] = rivers.nearest;
        self.depth[column] = rivers.depth;
        self.flow[column] = rivers.flow;
        self.bar[column] = rivers.bar;
    }
}

/// What a block's columns share while their rows lie in one row of cells.
#[derive(Clone, Default)]
struct Block {
    /// The row of knots `r` is at `r % 4`.
    lines: [Line; 4],
    places: Columns<i32>,
    still: Columns<i32>,
    has_still: bool,
    /// The segments that may reach any of them, each with the places of the rows that it may reach.
    segments: Vec<(u32, RangeInclusive<i32>)>,
}

/// Drains a grid, one row at a time.
pub(crate) struct DrainedRows {
    cutting: Cutting,
    blocks: Vec<Block>,
    row: usize,
    /// The row of cells that the blocks are for.
    cell_row: Option<i32>,
    /// Room for one block's lists, and for each segment the last turn that took it.
    listed: Vec<u32>,
    turns: Vec<u32>,
    turn: u32,
}

impl DrainedRows {
    pub fn new(cutting: Cutting) -> Self {
        let block = |places: &[i32]| Block {
            places: std::array::from_fn(|column| places[column.min(places.len() - 1)]),
            ..Block::default()
        };
        let blocks = cutting.columns.chunks(BLOCK).map(block).collect();
        let turns = vec![0; cutting.sheet.segments.len()];
        Self { cutting, blocks, row: 0, cell_row: None, listed: Vec::new(), turns, turn: 0 }
    }

    pub fn next_row(&mut self, drained: Drained) {
        dispatch!(level(), simd => {
            enter_cell_row(simd, self);
            if twin::has_strata(&self.cutting.carving) {
                drain_row::<_, true>(simd, self, drained);
            } else {
                drain_row::<_, false>(simd, self, drained);
            }
        });
        self.row += 1;
    }
}

#[simd]
fn enter_cell_row<S: Simd>(_: S, rows: &mut DrainedRows) {
    let sheet = &rows.cutting.sheet;
    let cell_row = rows.cutting.rows[rows.row] >> PLACE_BITS;
    let first_new = match rows.cell_row.replace(cell_row) {
        Some(last) if last == cell_row => return,
        Some(last) => (last + 3).max(cell_row - 1),
        None => cell_row - 1,
    };
    for block in &mut rows.blocks {
        for knot_row in first_new..cell_row + 3 {
            let knots = &sheet.knots[sheet.index(IVec2::new(0, knot_row))..];
            // Gathered first, so that the blending is a loop of its own over whole lanes.
            let mut four = [Line::default(); 4];
            for (column, place) in block.places.into_iter().enumerate() {
                let knots = &knots[(place >> PLACE_BITS) as usize - 1..][..4];
                for (line, knot) in four.iter_mut().zip(knots) {
                    line.set(column, knot.into());
                }
            }
            let [a, b, c, d] = &four;
            let line = &mut block.lines[knot_row as usize % 4];
            for (column, &place) in block.places.iter().enumerate() {
                line.set(column, Taps::at(place).blend([a.at(column), b.at(column), c.at(column), d.at(column)]));
            }
        }
        rows.listed.clear();
        let mut last_cell = None;
        for (still, place) in block.still.iter_mut().zip(block.places) {
            let cell = place >> PLACE_BITS;
            let waters = sheet.waters[sheet.index(IVec2::new(cell, cell_row))];
            *still = waters.still;
            if last_cell.replace(cell) != Some(cell) {
                rows.listed.extend_from_slice(sheet.listed(waters));
            }
        }
        block.has_still = block.still != [NO_WATER; BLOCK];
        block.segments.clear();
        // Neighbouring cells list the same segments. Each is taken once, and marked with this block's turn.
        rows.turn += 1;
        let columns = [block.places[0], block.places[BLOCK - 1]].map(|place| place >> (PLACE_BITS - CELL_BITS));
        for &index in &rows.listed {
            if std::mem::replace(&mut rows.turns[index as usize], rows.turn) != rows.turn {
                let reached = Span::of(&sheet.segments[index as usize], &rows.cutting.carving).rows_reached(columns);
                block.segments.extend(reached.map(|reached| (index, reached)));
            }
        }
    }
}

#[simd]
fn drain_row<S: Simd, const STRATA: bool>(_: S, rows: &DrainedRows, drained: Drained) {
    let sheet = &rows.cutting.sheet;
    // Copies, here and below, which the compiler can keep in registers.
    let carving = &{ rows.cutting.carving };
    let z = rows.cutting.rows[rows.row];
    let taps = Taps::at(z);
    let first_line = (z >> PLACE_BITS) as usize + 3;
    for (block, first) in rows.blocks.iter().zip((0..).step_by(BLOCK)) {
        let mut noise = read(drained.value, first);
        for noise in &mut noise {
            *noise = twin::centred_noise(*noise);
        }
        let line = |number: usize| &block.lines[(first_line + number) % 4];
        let [a, b, c, d] = [line(0), line(1), line(2), line(3)];
        let mut rivers = BlockRivers::NONE;
        let mut has_water = block.has_still;
        for (segment, _) in block.segments.iter().filter(|(_, rows)| rows.contains(&(z >> (PLACE_BITS - CELL_BITS)))) {
            has_water = true;
            let segment = &{ sheet.segments[*segment as usize] };
            for (column, &noise) in noise.iter().enumerate() {
                let place = IVec2::new(block.places[column], z);
                rivers.set(column, rivers.at(column).with_segment(carving, segment, place, noise));
            }
        }
        let mut lands = Lands::default();
        // Most blocks have no water near. The compiler drops all that carves from their copy of the twin.
        if has_water {
            for (column, &noise) in noise.iter().enumerate() {
                let spline = taps.blend([a.at(column), b.at(column), c.at(column), d.at(column)]);
                lands.set(column, twin::carved(carving, spline, block.still[column], rivers.at(column), noise, STRATA));
            }
        } else {
            for (column, &noise) in noise.iter().enumerate() {
                let spline = taps.blend([a.at(column), b.at(column), c.at(column), d.at(column)]);
                lands.set(column, twin::carved(carving, spline, NO_WATER, Rivers::NONE, noise, STRATA));
            }
        }
        write(lands.value, drained.value, first);
        write(lands.border, drained.border, first);
        write(lands.channels, drained.channels, first);
        write(lands.water, drained.water, first);
    }
}

#[derive(Default)]
struct Lands {
    value: Columns<i32>,
    border: Columns<i32>,
    channels: Columns<i32>,
    water: Columns<i32>,
}

impl Lands {
    #[inline(always)]
    fn set(&mut self, column: usize, land: Land) {
        self.value[column] = land.value;
        self.border[column] = land.border;
        self.channels[column] = land.channels;
        self.water[column] = land.water;
    }
}

#[inline(always)]
fn read(numbers: &[i32], first: usize) -> Columns<i32> {
    let rest = &numbers[first..];
    rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|column| rest[column.min(rest.len() - 1)]))
}

/// As far as the slice goes.
#[inline(always)]
fn write(columns: Columns<i32>, numbers: &mut [i32], first: usize) {
    let rest = numbers.get_mut(first..).unwrap_or_default();
    if let Some(whole) = rest.first_chunk_mut() {
        *whole = columns;
    } else if !rest.is_empty() {
        rest.copy_from_slice(&columns[..rest.len()]);
    }
}

impl Drainage {
    /// The value at each position, and the level of the water that stands there.
    pub fn ground_at(&self, positions: &[I64Vec2], level: u32) -> [Vec<i32>; 2] {
        let mut value = self.detail.base_values(positions);
        let mut water = vec![0; positions.len()];
        self.drain_points(positions, level, Drained { value: &mut value, water: &mut water, ..Drained::default() });
        [value, water]
    }

    /// Drains scattered points. It is quickest when those of one tile follow each other.
    pub fn drain_points(&self, positions: &[I64Vec2], level: u32, drained: Drained) {
        let carving = self.units.carving(level);
        let mut held: Option<(I64Vec2, Arc<Sheet>)> = None;
        for (index, position) in positions.iter().enumerate() {
            let place = position.map(|along| self.place(along, level));
            let tile = tile_of(place >> PLACE_BITS);
            held.take_if(|(known, _)| *known != tile);
            let (_, sheet) = held.get_or_insert_with(|| (tile, self.sheet(TileKey { level, place: tile })));
            let within = (place - (sheet.first << PLACE_BITS)).as_ivec2();
            let land = land_at(sheet, &carving, within, twin::centred_noise(drained.value[index]));
            drained.value[index] = land.value;
            let others = [&mut *drained.border, &mut *drained.channels, &mut *drained.water];
            for (numbers, number) in others.into_iter().zip([land.border, land.channels, land.water]) {
                if let Some(slot) = numbers.get_mut(index) {
                    *slot = number;
                }
            }
        }
    }
}

fn land_at(sheet: &Sheet, carving: &Carving, place: IVec2, noise: i32) -> Land {
    let cell = place >> PLACE_BITS;
    let along_x = Taps::at(place.x);
    let lines = [-1, 0, 1, 2].map(|row| along_x.line(&sheet.knots[sheet.index(cell + IVec2::new(-1, row))..]));
    let waters = sheet.waters[sheet.index(cell)];
    let segments = sheet.listed(waters).iter().map(|&segment| &sheet.segments[segment as usize]);
    let rivers = segments.fold(Rivers::NONE, |rivers, segment| rivers.with_segment(carving, segment, place, noise));
    twin::carved(carving, Taps::at(place.y).blend(lines), waters.still, rivers, noise, twin::has_strata(carving))
}
