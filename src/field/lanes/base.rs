//! The base stage: the twin of `shaders/generate/pointwise.wgsl`, up to the choice of a layer.
//!
//! Each step runs over a short run of samples before the next starts, so the processor always has independent work.

use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::I64Vec2;

use super::{
    Lanes,
    fixed::{mul_high, rough_length},
    landforms::{continent_share, curve_at, eroded, folded, island_share, normalized, scaled_slope, unwarped_slope},
    level,
    perlin::{Lattice, OctaveNoise, Surface},
    places::{OCTAVES_AT_ONCE, Places, Scattered, positions_of},
    rows::Rows,
    splat, store,
};
use crate::{
    field::{Detail, Field},
    shaders::shared::{
        field::{MAX_GULLIES, MAX_OCTAVES},
        landforms::{FIRST_GRAIN_OCTAVE, WARPED_OCTAVES},
        layers::MAX_BORDER,
        perlin::Octave,
    },
    space::Grid,
};

/// Each kind's first [`OctaveNoise::index`]. The octaves of the sum come first.
const GULLIES: usize = MAX_OCTAVES as usize;
const WARPS: usize = GULLIES + MAX_GULLIES as usize;
const CONTINENTS: usize = WARPS + 2;
/// The groups of scattered points that go through a step together.
const GROUPS_AT_ONCE: usize = 4;

/// Where the base stage writes, a number for each sample. It skips an empty slice.
#[derive(Default)]
pub(crate) struct Channels<'a> {
    pub value: &'a mut [i32],
    /// The noise that makes the layers' borders ragged.
    pub border: &'a mut [i32],
    /// The slope as `terrain.slope = "estimated"` has it.
    pub slope: &'a mut [i32],
}

/// What the base stage puts in the value channel.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BaseOutput {
    Value,
    /// The bare sum of the octaves, which a finite map's range is measured on.
    Sum,
}

/// What is known of a group of samples so far.
#[derive(Clone, Copy)]
struct GroupState<S: Simd> {
    ground: Surface<S>,
    grain: Lanes<S>,
    warp: [Surface<S>; 2],
    continent_share: Lanes<S>,
}

impl<S: Simd> GroupState<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = splat(simd, 0);
        Self { ground: Surface::zero(simd), grain: zero, warp: [Surface::zero(simd); 2], continent_share: zero }
    }

    #[inline(always)]
    fn warped(&self, octave: &Octave, [x, z]: [Lattice<S>; 2]) -> [Lattice<S>; 2] {
        [x.warped(octave, self.warp[0].value), z.warped(octave, self.warp[1].value)]
    }

    #[inline(always)]
    fn add<const SLOPES: bool>(&mut self, octave: &Octave, has_grain: bool, noise: Surface<S>) {
        if has_grain {
            self.grain += noise.value >> 18;
        }
        let noise = if octave.fold == 0 { noise } else { folded(noise, octave) };
        self.ground.value += noise.value >> octave.shift;
        if SLOPES {
            self.ground.dx += ((noise.dx >> 15) * octave.slope_gain) >> 12;
            self.ground.dz += ((noise.dz >> 15) * octave.slope_gain) >> 12;
        }
    }
}

/// One call's work.
struct BaseRun<'a> {
    field: &'a Field,
    detail: Detail,
    product: BaseOutput,
}

/// Makes the base ground of a grid, one row at a time, so that the later stages find each row in the cache.
pub(crate) trait BaseRows {
    fn next_row(&mut self, channels: Channels);
}

struct GridRun<'a, S: Simd> {
    simd: S,
    run: BaseRun<'a>,
    rows: Rows<S>,
    states: Vec<GroupState<S>>,
}

impl<'a, S: Simd> GridRun<'a, S> {
    #[inline(always)]
    fn start(simd: S, run: BaseRun<'a>, grid: &Grid) -> Box<dyn BaseRows + 'a> {
        let states = vec![GroupState::new(simd); (grid.size[0] as usize).div_ceil(Lanes::<S>::LEN)];
        Box::new(Self { simd, run, rows: Rows::new(simd, grid, CONTINENTS + 1), states })
    }
}

impl<S: Simd> BaseRows for GridRun<'_, S> {
    fn next_row(&mut self, channels: Channels) {
        all_steps(self.simd, &self.run, &mut self.rows, &mut self.states, channels);
        self.rows.row += 1;
    }
}

impl Field {
    /// It is quickest for a grid no larger than [`Self::STRIP`].
    pub fn base_rows(&self, grid: &Grid, detail: Detail, product: BaseOutput) -> Box<dyn BaseRows + '_> {
        let run = BaseRun { field: self, detail, product };
        dispatch!(level(), simd => GridRun::start(simd, run, grid))
    }

    /// The base ground of a whole grid, row after row.
    #[cfg(test)]
    pub fn base_of_grid(&self, grid: &Grid, detail: Detail, mut channels: Channels) {
        let mut rows = self.base_rows(grid, detail, BaseOutput::Value);
        for _ in 0..grid.size[1] {
            rows.next_row(channels.split_off(grid.size[0] as usize));
        }
    }

    /// The base ground at points, in the generator's units.
    pub fn base_at(&self, points: &[I64Vec2], mut channels: Channels) {
        let run = BaseRun { field: self, detail: self.full_detail, product: BaseOutput::Value };
        dispatch!(level(), simd => at_points(simd, &run, points, &mut channels));
    }
}

impl Channels<'_> {
    /// The next `count` samples, which are then no longer part of it.
    fn split_off(&mut self, count: usize) -> Self {
        let [value, border, slope] = [&mut self.value, &mut self.border, &mut self.slope]
            .map(|channel| channel.split_off_mut(..count).unwrap_or_default());
        Self { value, border, slope }
    }
}

#[inline(always)]
fn at_points<S: Simd>(simd: S, run: &BaseRun, points: &[I64Vec2], channels: &mut Channels) {
    let mut positions = [[[S::u64s::splat(simd, 0); 2]; 2]; GROUPS_AT_ONCE];
    let mut states = [GroupState::new(simd); GROUPS_AT_ONCE];
    for points in points.chunks(GROUPS_AT_ONCE * Lanes::<S>::LEN) {
        for (positions, group) in positions.iter_mut().zip(points.chunks(Lanes::<S>::LEN)) {
            *positions = positions_of(simd, group);
        }
        let groups = points.len().div_ceil(Lanes::<S>::LEN);
        let mut places = Scattered(&positions[..groups]);
        all_steps(simd, run, &mut places, &mut states[..groups], channels.split_off(points.len()));
    }
}

#[simd]
fn all_steps<S: Simd>(
    simd: S,
    run: &BaseRun,
    places: &mut impl Places<S>,
    states: &mut [GroupState<S>],
    channels: Channels,
) {
    if run.detail.gullies > 0 || !channels.slope.is_empty() {
        sum_octaves::<S, true>(simd, run, !channels.border.is_empty(), places, states);
        cut_gullies(simd, run, places, states);
    } else {
        sum_octaves::<S, false>(simd, run, !channels.border.is_empty(), places, states);
    }
    if run.product == BaseOutput::Sum {
        for (group, state) in states.iter().enumerate() {
            store(state.ground.value, channels.value, group * Lanes::<S>::LEN);
        }
        return;
    }
    if run.field.features.continents {
        find_continents(simd, run, places, states);
    }
    finish(simd, run.field, places, states, channels);
}

impl BaseRun<'_> {
    /// One octave of the sum.
    #[inline(always)]
    fn octave<'a>(&self, index: usize, octave: &'a Octave) -> OctaveNoise<'a> {
        OctaveNoise { is_unity: self.field.features.unity, ..self.noise(index, octave) }
    }

    /// A hashed octave. Only those of the sum can be Unity's.
    #[inline(always)]
    fn noise<'a>(&self, index: usize, octave: &'a Octave) -> OctaveNoise<'a> {
        OctaveNoise { index, octave, is_unity: false, swap_axes: self.field.features.swap_axes }
    }
}

#[simd]
fn sum_octaves<S: Simd, const SLOPES: bool>(
    simd: S,
    run: &BaseRun,
    wants_grain: bool,
    places: &mut impl Places<S>,
    states: &mut [GroupState<S>],
) {
    let Field { constants, features, .. } = run.field;
    for state in states.iter_mut() {
        state.ground.value = splat(simd, 0);
        if SLOPES || wants_grain {
            state.ground = Surface::zero(simd);
            state.grain = splat(simd, 0);
        }
    }
    let warped_octaves = if features.warp { run.detail.octaves.min(WARPED_OCTAVES) as usize } else { 0 };
    let warps: &[Octave] = if features.warp { &constants.warps } else { &[] };
    for (axis, octave) in warps.iter().enumerate() {
        let noise = run.noise(WARPS + axis, octave);
        places.each_noise::<SLOPES, _>(
            &noise,
            states,
            #[inline(always)]
            |state, found| {
                state.warp[axis] = if SLOPES { found } else { Surface { value: found.value, ..Surface::zero(simd) } };
            },
        );
    }
    let mut octaves = &constants.octaves[..run.detail.octaves as usize];
    // Octaves that only add a value go several to a pass. The order of an integer sum does not matter.
    while let Some((rest, last)) = octaves.split_last_chunk::<OCTAVES_AT_ONCE>()
        && !SLOPES
        && !wants_grain
        && rest.len() >= warped_octaves
        && last[0].fold == 0
    {
        let noises = std::array::from_fn(|index| run.octave(rest.len() + index, &last[index]));
        if !places.add_values(&noises, states, |state| &mut state.ground.value) {
            break;
        }
        octaves = rest;
    }
    for (index, octave) in octaves.iter().enumerate() {
        // A copy, which the compiler can keep in registers while the states are written.
        let octave = &{ *octave };
        let noise = run.octave(index, octave);
        let has_grain = wants_grain && index >= FIRST_GRAIN_OCTAVE as usize;
        if index < warped_octaves {
            places.each_lattice(
                &noise,
                states,
                #[inline(always)]
                |state, at| {
                    state.add::<SLOPES>(octave, has_grain, noise.at(state.warped(octave, at)));
                },
            );
        } else {
            places.each_noise::<SLOPES, _>(
                &noise,
                states,
                #[inline(always)]
                |state, found| state.add::<SLOPES>(octave, has_grain, found),
            );
        }
        if SLOPES && index + 1 == warped_octaves {
            for state in states.iter_mut() {
                state.ground = unwarped_slope(constants, state.ground, state.warp);
            }
        }
    }
}

#[simd]
fn cut_gullies<S: Simd>(_: S, run: &BaseRun, places: &mut impl Places<S>, states: &mut [GroupState<S>]) {
    for (index, &octave) in run.field.constants.gullies[..run.detail.gullies as usize].iter().enumerate() {
        places.each_lattice(
            &run.noise(GULLIES + index, &octave),
            states,
            #[inline(always)]
            |state, at| {
                state.ground = eroded(state.ground, &octave, at);
            },
        );
    }
}

/// With no warp, the states' warps are 0.
#[simd]
fn find_continents<S: Simd>(_: S, run: &BaseRun, places: &mut impl Places<S>, states: &mut [GroupState<S>]) {
    let constants = &*run.field.constants;
    let noise = run.noise(CONTINENTS, &constants.continents);
    places.each_lattice(
        &noise,
        states,
        #[inline(always)]
        |state, at| {
            state.continent_share = continent_share::<S>(constants, noise.at(state.warped(noise.octave, at)).value);
        },
    );
}

#[simd]
fn finish<S: Simd>(simd: S, field: &Field, places: &impl Places<S>, states: &[GroupState<S>], channels: Channels) {
    let constants = &*field.constants;
    let features = field.features;
    let line = constants.value_line;
    let wants_slope = !channels.slope.is_empty();
    for (group, state) in states.iter().enumerate() {
        let first = group * Lanes::<S>::LEN;
        let start = normalized::<S>(&line, features.normalize, state.ground.value);
        let mut value = start.value;
        let mut slope = splat(simd, 0);
        if wants_slope {
            slope = scaled_slope::<S>(rough_length::<S>(state.ground.dx, state.ground.dz), start.gain);
        }
        if features.continents {
            value = mul_high(value << 2, state.continent_share);
            slope = mul_high(slope << 2, state.continent_share);
        }
        if features.island {
            let share = island_share::<S>(&constants.island, places.positions(group));
            value = mul_high(value << 2, share);
            slope = mul_high(slope << 2, share);
        }
        if features.curve {
            let curved = curve_at::<S>(constants, value);
            value = curved.value;
            slope = scaled_slope::<S>(slope, curved.gain);
        }
        store(value, channels.value, first);
        if wants_slope {
            store(slope.max(0), channels.slope, first);
        }
        if !channels.border.is_empty() {
            let border = (state.grain.clamp(-MAX_BORDER, MAX_BORDER) * constants.grain) >> 11;
            store(border.clamp(-MAX_BORDER, MAX_BORDER), channels.border, first);
        }
    }
}
