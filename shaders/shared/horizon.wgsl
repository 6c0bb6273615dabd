// The horizon: a table over direction and distance of the steepest ray that the ground has blocked so far.

import package::shared::culling::culling;
import package::shared::terrain::Box;

const MAX_DIRECTIONS: u32 = 1024u;
const RINGS_PER_DOUBLING: u32 = 8u;
const RINGS: u32 = 19u * RINGS_PER_DOUBLING;

@group(0) @binding(4) var<storage, read_write> horizon: array<atomic<u32>>;

// A box as the horizon sees it: its least and greatest distance ahead, and the directions that it spans.
struct Footprint {
    ahead: vec2f,
    directions: vec2f,
}

fn footprint(bounds: Box) -> Footprint {
    let x = vec2(bounds.low.x, bounds.high.x).xyxy;
    let z = vec2(bounds.low.z, bounds.high.z).xxyy;
    let ahead = x * culling.forward.x + z * culling.forward.y;
    let aside = z * culling.forward.x - x * culling.forward.y;
    let direction = aside / max(ahead, vec4(1.0)) * culling.direction_scale + 0.5 * f32(culling.directions);
    return Footprint(extremes(ahead), extremes(direction));
}

fn extremes(four: vec4f) -> vec2f {
    return vec2(min(min(four.x, four.y), min(four.z, four.w)), max(max(four.x, four.y), max(four.z, four.w)));
}

fn ring(ahead: f32) -> u32 {
    // A float's bits grow with its logarithm.
    return min((bitcast<u32>(max(ahead, 1.0)) - 0x3f800000u) / (0x800000u / RINGS_PER_DOUBLING), RINGS - 1u);
}

// In order of slope, and above the 0 of an open horizon.
fn slope_code(slope: f32) -> u32 {
    return u32(clamp(slope, -30.0, 30.0) * 65536.0 + 2097152.0);
}

fn is_behind_horizon(bounds: Box) -> bool {
    let seen = footprint(bounds);
    let slope = max(bounds.high.y / seen.ahead.x, bounds.high.y / seen.ahead.y) + culling.margin;
    let span = seen.directions + vec2(-culling.margin, culling.margin) * culling.direction_scale;
    let is_narrow = span.x >= 0.0 && span.y < f32(culling.directions) && span.y - span.x < 32.0;
    var hidden = seen.ahead.x >= 1.0 && slope < 30.0 && is_narrow;
    if hidden {
        var at = ring(seen.ahead.x) * culling.directions + u32(span.x);
        let last = at + u32(span.y) - u32(span.x);
        loop {
            hidden = atomicLoad(&horizon[at]) > slope_code(slope) + 1u;
            continuing {
                at++;
                break if !hidden || at > last;
            }
        }
    }
    return hidden;
}
