// The general height kernel: any frequency, every landform, and slopes. A thread makes four samples in a row.

import package::shared::field::{HEIGHT_THREADS, NORMALIZE_FIXED, advance, cell_gradients, empty_extent, extended, field, jobs, normalized, record_extent, samples};
import package::shared::fixed::{mul_high, rough_length};
import package::shared::landforms::{Surface, WARPED_OCTAVES, WARP_SECOND_CELLS, continent_share, curve_at, eroded, folded, island_share, unwarped_slope};
import package::shared::layers::{PAINT_SHIFT, WEIGHT_ONE, layer_fits, layer_matches};
import package::shared::perlin::{FRACTION_MASK, FRACTION_ROUNDING, Lattice, Octave, PHASE_BITS, blend, carried, fold, lattice, weight_slopes, weights};
import package::shared::sample::pack_samples;

// What goes into `extras` for each sample: nothing; the slope above the border noise, 16 bits each;
// or two words of layer weights.
const EXTRA_NONE: u32 = 0u;
const EXTRA_PAINT: u32 = 1u;
const EXTRA_WEIGHTS: u32 = 2u;
const MAX_SLOPE: i32 = (1i << 21u) - 1i;
const_assert EXTRA_NONE == 0u && NORMALIZE_FIXED == 0u && PHASE_BITS == 40u;

override UNITY: bool;
override SWAP_AXES: bool;
override NORMALIZE: u32;
override LAYERS: u32;
override MEASURE: bool;
override FOLD: bool;
override WARP: bool;
override ERODE: bool;
override CONTINENTS: bool;
override ISLAND: bool;
override CURVE: bool;
override SLOPE_LAYERS: bool;
override GRAIN: bool;
override EXTRA: u32;

@group(0) @binding(6) var<storage, read_write> extras: array<vec4u>;

const LANES = vec4u(0u, 1u, 2u, 3u);

// Four samples, and where the warp moves them.
struct Place {
    x: vec2u,
    z: vec2u,
    step: u32,
    warp_x: vec4i,
    warp_z: vec4i,
}

fn locate(place: Place, octave: Octave, warp: bool) -> array<Lattice, 2> {
    var x = lattice(octave, octave.offset_x, place.x, place.step, LANES);
    var z = lattice(octave, octave.offset_z, place.z, place.step, vec4(0u));
    if warp {
        x.fraction += bitcast<vec4u>(mul_high(place.warp_x, vec4(octave.warp_gain)));
        z.fraction += bitcast<vec4u>(mul_high(place.warp_z, vec4(octave.warp_gain)));
    }
    return array(carried(x), carried(z));
}

// Unity's noise is a mirror image below zero.
fn mirrored(at: Lattice, below: vec4<bool>) -> Lattice {
    let image = carried(Lattice(~at.cell, FRACTION_MASK + 2u * FRACTION_ROUNDING - at.fraction));
    return Lattice(select(at.cell, image.cell, below), select(at.fraction, image.fraction, below));
}

// One octave, Q31, and a quarter of its slope per cell.
fn noise(at: array<Lattice, 2>, mantissa: i32, unity: bool) -> Surface {
    let below_x = vec4(unity) & ((at[0].cell & vec4(0x800000u)) != vec4(0u));
    let below_z = vec4(unity) & ((at[1].cell & vec4(0x800000u)) != vec4(0u));
    let x = mirrored(at[0], below_x);
    let z = mirrored(at[1], below_z);
    let corners = cell_gradients(x.cell, z.cell, mantissa, unity, SWAP_AXES);
    let along_x = weights(x.fraction);
    let along_z = weights(z.fraction);
    let north = fold(corners[0], corners[1], along_x);
    let south = fold(corners[2], corners[3], along_x);
    let slopes_x = weight_slopes(x.fraction, along_x);
    let dx = blend(fold(corners[0], corners[1], slopes_x), fold(corners[2], corners[3], slopes_x), along_z);
    let dz = blend(north, south, weight_slopes(z.fraction, along_z));
    return Surface(blend(north, south, along_z), select(dx, -dx, below_x), select(dz, -dz, below_z));
}

struct Sum {
    ground: Surface,
    // The finer octaves with equal weights, which make the layers' borders ragged.
    grain: vec4i,
}

// The loop tests at its end because lavapipe runs a body once more, masked, when it tests at the start.
fn add_octaves(start: Sum, place: Place, first: u32, end: u32, warp: bool) -> Sum {
    var sum = start;
    var o = first;
    loop {
        let octave = field.octaves[o];
        var found = noise(locate(place, octave, warp), octave.mantissa, UNITY);
        sum.grain += select(vec4(0), found.value >> vec4(18u), GRAIN && o >= 2u);
        if FOLD {
            found = folded(found, octave);
        }
        sum.ground.value += found.value >> vec4(octave.shift & 31u);
        if ERODE || SLOPE_LAYERS {
            sum.ground.dx += ((found.dx >> vec4(15u)) * octave.slope_gain) >> vec4(12u);
            sum.ground.dz += ((found.dz >> vec4(15u)) * octave.slope_gain) >> vec4(12u);
        }
        continuing {
            o++;
            break if o >= end;
        }
    }
    return sum;
}

fn first_layer(value: i32, slope: i32) -> u32 {
    var layer = 7u;
    if LAYERS > 4u {
        let later = select(vec4(7u), LANES + 4u, layer_matches(field.layers.limits[1], value, slope));
        layer = min(min(later.x, later.y), min(later.z, later.w));
    }
    let early = select(vec4(layer), LANES, layer_matches(field.layers.limits[0], value, slope));
    return min(min(early.x, early.y), min(early.z, early.w));
}

// Eight bytes that sum to 255: each layer takes its share of what the earlier ones left.
fn layer_weights(value: i32, slope: i32) -> vec2u {
    let rules = field.layers;
    let early = shares_left(255, layer_fits(rules.limits[0], value, slope, rules.value_border, rules.slope_border));
    let late = shares_left(early.w, layer_fits(rules.limits[1], value, slope, rules.value_border, rules.slope_border));
    return vec2(dot(vec4u(vec4(255, early.xyz) - early), BYTES), dot(vec4u(vec4(early.w, late.xyz) - late), BYTES));
}

// Unsigned, because the top byte overflows a signed sum, which Metal leaves undefined.
const BYTES = vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u);

fn shares_left(start: i32, fits: vec4i) -> vec4i {
    let first = share_left(start, fits.x);
    let second = share_left(first, fits.y);
    let third = share_left(second, fits.z);
    return vec4(first, second, third, share_left(third, fits.w));
}

fn share_left(left: i32, fit: i32) -> i32 {
    return left - ((left * fit + WEIGHT_ONE / 2) >> 8u);
}

@compute @workgroup_size(HEIGHT_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = jobs[id.y];
    let across = (job.size.x + 3u) / 4u;
    let corner = vec2(id.x % across * 4u, id.x / across);
    if corner.y >= job.size.y {
        return;
    }
    var place = Place(advance(job.origin_x, corner.x, job.step), advance(job.origin_z, corner.y, job.step), job.step, vec4(0), vec4(0));
    var sum: Sum;
    if WARP {
        let at = locate(place, field.warp, false);
        let warp_x = noise(at, field.warp.mantissa, false);
        let warp_z = noise(array(Lattice(at[0].cell + WARP_SECOND_CELLS, at[0].fraction), at[1]), field.warp.mantissa, false);
        place.warp_x = warp_x.value;
        place.warp_z = warp_z.value;
        sum = add_octaves(sum, place, 0u, min(job.octaves, WARPED_OCTAVES), true);
        sum.ground = unwarped_slope(sum.ground, warp_x, warp_z);
    }
    let first = select(0u, WARPED_OCTAVES, WARP);
    if first < job.octaves {
        sum = add_octaves(sum, place, first, job.octaves, false);
    }
    var ground = sum.ground;
    if ERODE && job.gullies > 0u {
        var g = 0u;
        loop {
            let octave = field.gullies[g];
            let at = locate(place, octave, false);
            ground = eroded(ground, octave, at[0], at[1]);
            continuing {
                g++;
                break if g >= job.gullies;
            }
        }
    }
    if MEASURE {
        record_extent(extended(empty_extent(), ground.value, corner.x + LANES, corner.y, job.size));
        return;
    }

    let start = normalized(ground.value, NORMALIZE);
    var value = start.value;
    var slope = vec4(0);
    if SLOPE_LAYERS {
        slope = scaled_slope(rough_length(ground.dx, ground.dz), start.slope);
    }
    if CONTINENTS {
        let share = continent_share(noise(locate(place, field.continents, WARP), field.continents.mantissa, false).value);
        value = mul_high(value << vec4(2u), share);
        slope = mul_high(slope << vec4(2u), share);
    }
    if ISLAND {
        let share = island_share(place.x, place.z, vec4i(LANES * job.step));
        value = mul_high(value << vec4(2u), share);
        slope = mul_high(slope << vec4(2u), share);
    }
    if CURVE {
        let curved = array(curve_at(value.x), curve_at(value.y), curve_at(value.z), curve_at(value.w));
        value = vec4(curved[0].x, curved[1].x, curved[2].x, curved[3].x);
        slope = scaled_slope(slope, vec4(curved[0].y, curved[1].y, curved[2].y, curved[3].y));
    }

    var border = vec4(0);
    if GRAIN {
        border = clamp((clamp(sum.grain, vec4(-0x7fff), vec4(0x7fff)) * field.grain) >> vec4(11u), vec4(-0x7fff), vec4(0x7fff));
    }
    slope = select(vec4(0), max(slope, vec4(0)), SLOPE_LAYERS);
    let judged = value + (border << vec4(PAINT_SHIFT));
    let layer = vec4(first_layer(judged.x, slope.x), first_layer(judged.y, slope.y), first_layer(judged.z, slope.z), first_layer(judged.w, slope.w));
    let at = job.first + corner.y * job.stride + corner.x / 4u;
    samples[at] = pack_samples(value, layer);
    if EXTRA == EXTRA_PAINT {
        extras[at] = bitcast<vec4u>(((slope >> vec4(PAINT_SHIFT)) << vec4(16u)) | (border & vec4(0xffff)));
    }
    if EXTRA == EXTRA_WEIGHTS {
        extras[at * 2u] = vec4(layer_weights(judged.x, slope.x), layer_weights(judged.y, slope.y));
        extras[at * 2u + 1u] = vec4(layer_weights(judged.z, slope.z), layer_weights(judged.w, slope.w));
    }
}

// Times a Q16 factor, held where it would overflow.
fn scaled_slope(slope: vec4i, factor: vec4i) -> vec4i {
    return min(mul_high(min(slope, vec4(MAX_SLOPE)) << vec4(9u), min(factor, vec4(0xffffff)) << vec4(7u)), vec4(MAX_SLOPE));
}
