// The fast kernel of the base stage, for plain octaves. A thread makes a tile of samples. Where cells are wider than
// the tile it hashes nine corners, and a sample costs three multiply-adds an octave; finer octaves share only weights.
// Nothing loops over the tile: software drivers leave such loops rolled, and their arrays out of registers.

import package::shared::field::{
    GridJob, HEIGHT_THREADS, advance, cell_gradients, field, gradient, jobs, normalized, samples,
};
import package::shared::layers::{Judged, first_layers};
import package::shared::perlin::{
    FRACTION_MASK, Gradient, Lattice, Line, Octave, Weights, blend, carried, fold, lattice, weights,
};
import package::shared::sample::{made_whole, pack_samples};

const MAX_TILE: u32 = 8u;

// The tile's side: 4 or 8.
override TILE: u32;
// Whether some octaves are finer than the tile, which must then be 4.
override FINE: bool;
override UNITY: bool;
override SWAP_AXES: bool;
override NORMALIZE: u32;
override LAYERS: u32;

const LANES = vec4u(0u, 1u, 2u, 3u);

// Four rows of four samples.
alias Square = array<vec4i, 4>;

// Four points on one axis. Their first corner is the tile's middle lattice line, whichever side they lie on.
struct Span {
    weights: Weights,
    past_middle: vec4<bool>,
}

fn span(fraction: vec4u) -> Span {
    let w = weights(fraction);
    let past = fraction > vec4(FRACTION_MASK);
    let outer_share = select(w.total - w.fade, w.fade, past);
    return Span(Weights(outer_share, w.total, select(w.second, w.first, past), select(w.first, w.second, past)), past);
}

fn fold_line(corners: Gradient, x: Span) -> Line {
    let outer_x = select(corners.x.xxxx, corners.x.zzzz, x.past_middle);
    let outer = Gradient(outer_x, select(corners.z.xxxx, corners.z.zzzz, x.past_middle));
    return fold(Gradient(corners.x.yyyy, corners.z.yyyy), outer, x.weights);
}

fn fold_lines(corners: array<Gradient, 3>, x: Span) -> array<Line, 3> {
    return array(fold_line(corners[0], x), fold_line(corners[1], x), fold_line(corners[2], x));
}

fn of_row(w: Weights, lane: u32) -> Weights {
    return Weights(vec4(w.fade[lane]), w.total, vec4(w.first[lane]), vec4(w.second[lane]));
}

fn row(lines: array<Line, 3>, z: Span, lane: u32, shift: u32) -> vec4i {
    let past = z.past_middle[lane];
    let outer = Line(select(lines[0].value, lines[2].value, past), select(lines[0].tilt, lines[2].tilt, past));
    return blend(lines[1], outer, of_row(z.weights, lane)) >> vec4(shift & 31u);
}

fn add_rows(sums: Square, lines: array<Line, 3>, z: Span, shift: u32) -> Square {
    return Square(
        sums[0] + row(lines, z, 0u, shift),
        sums[1] + row(lines, z, 1u, shift),
        sums[2] + row(lines, z, 2u, shift),
        sums[3] + row(lines, z, 3u, shift),
    );
}

fn fine_row(octave: Octave, x: Lattice, z: Lattice, lane: u32) -> vec4i {
    let corners = cell_gradients(x.cell, vec4(z.cell[lane]), octave.mantissa, UNITY, SWAP_AXES);
    let along = weights(x.fraction);
    let north = fold(corners[0], corners[1], along);
    let south = fold(corners[2], corners[3], along);
    return blend(north, south, of_row(weights(z.fraction), lane)) >> vec4(octave.shift & 31u);
}

fn add_fine_octaves(start: Square, job: GridJob, position_x: vec2u, position_z: vec2u) -> Square {
    var sums = start;
    var o = job.broad_octaves;
    loop {
        let octave = field.octaves[o];
        let x = carried(lattice(octave, octave.offset_x, position_x, job.step, LANES));
        let z = carried(lattice(octave, octave.offset_z, position_z, job.step, LANES));
        sums = Square(
            sums[0] + fine_row(octave, x, z, 0u),
            sums[1] + fine_row(octave, x, z, 1u),
            sums[2] + fine_row(octave, x, z, 2u),
            sums[3] + fine_row(octave, x, z, 3u),
        );
        continuing {
            o++;
            break if o >= job.octaves;
        }
    }
    return sums;
}

fn finish_row(sums: vec4i) -> vec4u {
    let value = normalized(sums, NORMALIZE).value;
    let layer = first_layers(field.layers, Judged(value, vec4(0), vec4(0u), vec4(0u), LAYERS, false, false));
    return made_whole(pack_samples(value, layer));
}

fn finish(sums: Square, job: GridJob, corner: vec2u) {
    let first = job.first + corner.y * job.stride + corner.x / 4u;
    samples[first] = finish_row(sums[0]);
    samples[first + job.stride] = finish_row(sums[1]);
    samples[first + job.stride * 2u] = finish_row(sums[2]);
    samples[first + job.stride * 3u] = finish_row(sums[3]);
}

@compute @workgroup_size(HEIGHT_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = jobs[id.y];
    let across = (job.size.x + TILE - 1u) / TILE;
    let corner = vec2(id.x % across, id.x / across) * TILE;
    if corner.y >= job.size.y {
        return;
    }
    let position_x = advance(job.origin_x, corner.x, job.step);
    let position_z = advance(job.origin_z, corner.y, job.step);

    var sums: array<Square, 4>;
    var o = 0u;
    loop {
        let octave = field.octaves[o];
        let x = lattice(octave, octave.offset_x, position_x, job.step, LANES);
        let z = lattice(octave, octave.offset_z, position_z, job.step, LANES);
        let corners = array(
            gradient(x.cell.x + LANES, z.cell.xxxx, octave.mantissa, UNITY, SWAP_AXES),
            gradient(x.cell.x + LANES, z.cell.xxxx + 1u, octave.mantissa, UNITY, SWAP_AXES),
            gradient(x.cell.x + LANES, z.cell.xxxx + 2u, octave.mantissa, UNITY, SWAP_AXES),
        );
        let north = span(z.fraction);
        let south = span(lattice(octave, octave.offset_z, position_z, job.step, LANES + 4u).fraction);
        let west = fold_lines(corners, span(x.fraction));
        sums[0] = add_rows(sums[0], west, north, octave.shift);
        if TILE == MAX_TILE {
            sums[2] = add_rows(sums[2], west, south, octave.shift);
            let eastern_x = lattice(octave, octave.offset_x, position_x, job.step, LANES + 4u);
            let east = fold_lines(corners, span(eastern_x.fraction));
            sums[1] = add_rows(sums[1], east, north, octave.shift);
            sums[3] = add_rows(sums[3], east, south, octave.shift);
        }
        continuing {
            o++;
            break if o >= job.broad_octaves;
        }
    }
    if FINE && job.broad_octaves == 0u {
        sums[0] = Square();
    }
    if FINE && job.broad_octaves < job.octaves {
        sums[0] = add_fine_octaves(sums[0], job, position_x, position_z);
    }

    finish(sums[0], job, corner);
    if TILE == MAX_TILE {
        finish(sums[1], job, corner + vec2(4u, 0u));
        finish(sums[2], job, corner + vec2(0u, 4u));
        finish(sums[3], job, corner + vec2(4u, 4u));
    }
}
