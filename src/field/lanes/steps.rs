//! The steps of the base stage: the twin of `shaders/generate/pointwise.wgsl`, up to the choice of a layer.
//!
//! Each step runs over a short run of samples before the next starts, so the processor always has independent work.

use fearless_simd::{Simd, prelude::*};
use fearless_simd_macros::simd;

use super::{
    Lanes,
    fixed::{mul_high, rough_length},
    landforms::{continent_share, curve_at, eroded, folded, island_share, normalized, scaled_slope, unwarped_slope},
    perlin::{Lattice, OctaveNoise, Surface},
    places::{OCTAVES_AT_ONCE, Places},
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
};

/// Each kind's first [`OctaveNoise::index`]. The octaves of the sum come first.
const GULLIES: usize = MAX_OCTAVES as usize;
const WARPS: usize = GULLIES + MAX_GULLIES as usize;
const CONTINENTS: usize = WARPS + 2;
pub(super) const NOISES: usize = CONTINENTS + 1;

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
pub(super) struct GroupState<S: Simd> {
    ground: Surface<S>,
    grain: Lanes<S>,
    warp: [Surface<S>; 2],
    /// The estimate.
    slope: Lanes<S>,
}

impl<S: Simd> GroupState<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = splat(simd, 0);
        Self { ground: Surface::zero(simd), grain: zero, warp: [Surface::zero(simd); 2], slope: zero }
    }

    #[inline(always)]
    fn warped(&self, octave: &Octave, [x, z]: [Lattice<S>; 2]) -> [Lattice<S>; 2] {
        [x.warped(octave, self.warp[0].value), z.warped(octave, self.warp[1].value)]
    }

    /// Leaves 0, for the next run's sum.
    #[inline(always)]
    fn take_value(&mut self) -> Lanes<S> {
        let zero = splat(self.ground.value.token(), 0);
        std::mem::replace(&mut self.ground.value, zero)
    }

    /// `share` is Q30.
    #[inline(always)]
    fn scale<const SLOPES: bool>(&mut self, share: Lanes<S>) {
        self.ground.value = mul_high(self.ground.value << 2, share);
        if SLOPES {
            self.slope = mul_high(self.slope << 2, share);
        }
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
pub(super) struct BaseRun<'a> {
    pub field: &'a Field,
    pub detail: Detail,
    pub product: BaseOutput,
}

#[simd]
pub(super) fn all_steps<S: Simd>(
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
    let features = run.field.features;
    let line = run.field.constants.value_line;
    let is_reshaped = features.continents || features.island || features.curve;
    if run.product == BaseOutput::Sum {
        store_each(states, channels.value, GroupState::take_value);
    } else if !channels.slope.is_empty() {
        normalize::<S, true>(simd, run.field, states);
        reshape::<S, true>(simd, run, places, states);
        store_each(states, channels.value, GroupState::take_value);
    } else if is_reshaped {
        normalize::<S, false>(simd, run.field, states);
        reshape::<S, false>(simd, run, places, states);
        store_each(states, channels.value, GroupState::take_value);
    } else {
        store_each(
            states,
            channels.value,
            #[inline(always)]
            |state| normalized::<S>(&line, features.normalize, state.take_value()).value,
        );
    }
    let grain = run.field.constants.grain;
    store_each(
        states,
        channels.slope,
        #[inline(always)]
        |state| state.slope.max(0),
    );
    store_each(
        states,
        channels.border,
        #[inline(always)]
        |state| ((state.grain.clamp(-MAX_BORDER, MAX_BORDER) * grain) >> 11).clamp(-MAX_BORDER, MAX_BORDER),
    );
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
    if SLOPES || wants_grain {
        for state in states.iter_mut() {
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

#[simd]
fn normalize<S: Simd, const SLOPES: bool>(_: S, field: &Field, states: &mut [GroupState<S>]) {
    let line = field.constants.value_line;
    let mode = field.features.normalize;
    for state in states {
        let start = normalized::<S>(&line, mode, state.ground.value);
        state.ground.value = start.value;
        if SLOPES {
            state.slope = scaled_slope::<S>(rough_length::<S>(state.ground.dx, state.ground.dz), start.gain);
        }
    }
}

/// Continents, the island and the curve. With no warp, the states' warps are 0.
#[simd]
fn reshape<S: Simd, const SLOPES: bool>(
    _: S,
    run: &BaseRun,
    places: &mut impl Places<S>,
    states: &mut [GroupState<S>],
) {
    let Field { constants, features, .. } = run.field;
    if features.continents {
        let noise = run.noise(CONTINENTS, &constants.continents);
        places.each_lattice(
            &noise,
            states,
            #[inline(always)]
            |state, at| {
                state.scale::<SLOPES>(continent_share::<S>(constants, noise.at(state.warped(noise.octave, at)).value));
            },
        );
    }
    if features.island {
        for (group, state) in states.iter_mut().enumerate() {
            state.scale::<SLOPES>(island_share::<S>(&constants.island, places.positions(group)));
        }
    }
    if features.curve {
        for state in states {
            let curved = curve_at::<S>(constants, state.ground.value);
            state.ground.value = curved.value;
            if SLOPES {
                state.slope = scaled_slope::<S>(state.slope, curved.gain);
            }
        }
    }
}

/// Stores `lanes` of each state, unless the channel is empty.
#[inline(always)]
fn store_each<S: Simd>(
    states: &mut [GroupState<S>],
    channel: &mut [i32],
    lanes: impl Fn(&mut GroupState<S>) -> Lanes<S>,
) {
    if channel.is_empty() {
        return;
    }
    let (last, whole) = states.split_last_mut().expect("a run has a sample");
    for (state, numbers) in whole.iter_mut().zip(channel.chunks_exact_mut(Lanes::<S>::LEN)) {
        lanes(state).store_slice(numbers);
    }
    store(lanes(last), channel, whole.len() * Lanes::<S>::LEN);
}
