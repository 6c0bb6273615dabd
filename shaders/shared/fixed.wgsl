// Integer arithmetic that WGSL lacks. "Qn" means n fraction bits. A 64-bit number is (low, high).

// The terrain's value is Q22, and is 1 at `terrain.height`.
const VALUE_BITS: u32 = 22u;
const VALUE_ONE: i32 = 1i << VALUE_BITS;
const Q30_ONE: i32 = 1i << 30u;

// a * b / 2^32, up to 2 too low: the smallest of the four partial products is left out.
fn mul_high(a: vec4i, b: vec4i) -> vec4i {
    let a_high = a >> vec4(16u);
    let b_high = b >> vec4(16u);
    let a_low = a & vec4(0xffff);
    let b_low = b & vec4(0xffff);
    return a_high * b_high + ((a_high * b_low) >> vec4(16u)) + ((a_low * b_high) >> vec4(16u));
}

fn least(four: vec4i) -> i32 {
    return min(min(four.x, four.y), min(four.z, four.w));
}

fn greatest(four: vec4i) -> i32 {
    return max(max(four.x, four.y), max(four.z, four.w));
}

fn add_64(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2(low, a.y + b.y + u32(low < a.x));
}

// All 64 bits of a * b, from the products of their 16-bit halves.
fn mul_wide(a: u32, b: u32) -> vec2u {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return vec2(a * b, (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u));
}

fn mul_64(a: vec2u, b: vec2u) -> vec2u {
    return mul_wide(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x);
}

// The length of (x, z) to 1.3%, and never less than either part: max(long + 5/32 short, 27/32 long + 18/32 short).
fn rough_length(x: vec4i, z: vec4i) -> vec4i {
    let long = max(abs(x), abs(z));
    let short = min(abs(x), abs(z));
    return max(long + ((short * 5) >> vec4(5u)), (long * 27 + short * 18) >> vec4(5u));
}

// 3t^2 - 2t^3 = 2 t^2 (3/2 - t), Q30 in and out.
fn ease(t: vec4i) -> vec4i {
    let square = mul_high(t, t) << vec4(2u);
    return mul_high(square, Q30_ONE / 2 * 3 - t) << vec4(3u);
}
