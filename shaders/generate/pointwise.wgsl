// The general kernel of the base stage: any frequency, and every landform. A thread makes four samples in a row.

import package::shared::field::{HEIGHT_THREADS, NORMALIZE_FIXED, advance, cell_gradients, field, jobs, normalized};
import package::shared::fixed::{mul_high, rough_length};
import package::shared::landforms::{
    FIRST_GRAIN_OCTAVE, Surface, WARPED_OCTAVES, WARP_SECOND_CELLS, continent_share, curve_at, eroded, folded,
    island_share, scaled_slope, unwarped_slope,
};
import package::shared::layers::MAX_BORDER;
import package::shared::paint::{BY_SLOPE, write_samples};
import package::shared::perlin::{
    CELL_SIGN, FRACTION_MASK, FRACTION_ROUNDING, Lattice, Octave, PHASE_BITS, blend, carried, fold, lattice,
    weight_slopes, weights,
};

const_assert NORMALIZE_FIXED == 0u && PHASE_BITS == 40u;

override UNITY: bool;
override SWAP_AXES: bool;
override NORMALIZE: u32;
override FOLD: bool;
override WARP: bool;
override ERODE: bool;
override CONTINENTS: bool;
override ISLAND: bool;
override CURVE: bool;
override GRAIN: bool;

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
    let below_x = vec4(unity) & ((at[0].cell & vec4(CELL_SIGN)) != vec4(0u));
    let below_z = vec4(unity) & ((at[1].cell & vec4(CELL_SIGN)) != vec4(0u));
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
    grain: vec4i,
}

// The loop tests at its end because lavapipe runs a body once more, masked, when it tests at the start.
fn add_octaves(start: Sum, place: Place, first: u32, end: u32, warp: bool) -> Sum {
    var sum = start;
    var o = first;
    loop {
        let octave = field.octaves[o];
        var found = noise(locate(place, octave, warp), octave.mantissa, UNITY);
        // Q31 to Q13.
        sum.grain += select(vec4(0), found.value >> vec4(18u), GRAIN && o >= FIRST_GRAIN_OCTAVE);
        if FOLD {
            found = folded(found, octave);
        }
        sum.ground.value += found.value >> vec4(octave.shift & 31u);
        if ERODE || BY_SLOPE {
            // slope (Q16) += derivative (Q31, cut to Q16) x slope_gain (Q12)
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

@compute @workgroup_size(HEIGHT_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = jobs[id.y];
    let across = (job.size.x + 3u) / 4u;
    let corner = vec2(id.x % across * 4u, id.x / across);
    if corner.y >= job.size.y {
        return;
    }
    let position_x = advance(job.origin_x, corner.x, job.step);
    let position_z = advance(job.origin_z, corner.y, job.step);
    var place = Place(position_x, position_z, job.step, vec4(0), vec4(0));
    var sum: Sum;
    if WARP {
        // The second warp lies whole cells from the first, so they share their weights.
        let at = locate(place, field.warps[0], false);
        let second_x = Lattice(at[0].cell + WARP_SECOND_CELLS, at[0].fraction);
        let warp_x = noise(at, field.warps[0].mantissa, false);
        let warp_z = noise(array(second_x, at[1]), field.warps[0].mantissa, false);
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

    let start = normalized(ground.value, NORMALIZE);
    var value = start.value;
    // An estimate, from the derivatives. The classify stage measures the true one.
    var slope = scaled_slope(rough_length(ground.dx, ground.dz), start.gain);
    // Each share is Q30: `mul_high` drops 32 bits, and the shift gives two back.
    if CONTINENTS {
        let at = locate(place, field.continents, WARP);
        let share = continent_share(noise(at, field.continents.mantissa, false).value);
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
        let grain = clamp(sum.grain, vec4(-MAX_BORDER), vec4(MAX_BORDER));
        border = clamp((grain * field.grain) >> vec4(11u), vec4(-MAX_BORDER), vec4(MAX_BORDER));
    }
    slope = select(vec4(0), max(slope, vec4(0)), BY_SLOPE);
    write_samples(job.first + corner.y * job.stride + corner.x / 4u, value, border, slope, vec4(0u), false);
}
