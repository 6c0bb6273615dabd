// Turns the measured extremes of a finite map into the linear map that puts them at 0 and 1.

import package::shared::field::{FieldConstants, Range};
import package::shared::fixed::mul_wide;

@group(0) @binding(0) var<uniform> field: FieldConstants;
@group(0) @binding(1) var<storage> extremes: vec2i;
@group(0) @binding(2) var<storage, read_write> range: Range;

@compute @workgroup_size(1)
fn main() {
    let span = u32(max(extremes.y - extremes.x, 1));
    let lift = (countLeadingZeros(span) - 1u) & 31u;
    // 2^54 over the lifted span, by long division. The margin makes up for `mul_high`, so the top reaches 1.
    var rest = 1u << 29u;
    var quotient = 0u;
    for (var bit = 0u; bit < 25u; bit++) {
        rest <<= 1u;
        let fits = rest >= span << lift;
        rest -= select(0u, span << lift, fits);
        quotient = (quotient << 1u) | u32(fits);
    }
    let slope = mul_wide(quotient, u32(field.slope_per_scale)).y << min(lift, 7u);
    range = Range(extremes.x, extremes.y, lift, i32(quotient + 12u), 0, i32(slope), vec2(0u));
}
