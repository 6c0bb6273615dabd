// Integer arithmetic that WGSL lacks. "Qn" means n fraction bits. A 64-bit number is (low, high).

const VALUE_BITS: u32 = 22u;
const VALUE_ONE: i32 = 1i << VALUE_BITS;

// a * b / 2^32, up to 2 too low: the smallest of the four partial products is left out.
fn mul_high(a: vec4i, b: vec4i) -> vec4i {
    let a_high = a >> vec4(16u);
    let b_high = b >> vec4(16u);
    return a_high * b_high + ((a_high * (b & vec4(0xffff))) >> vec4(16u)) + (((a & vec4(0xffff)) * b_high) >> vec4(16u));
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

fn mul_wide(a: u32, b: u32) -> vec2u {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return vec2(a * b, (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u));
}

fn mul_64(a: vec2u, b: vec2u) -> vec2u {
    return mul_wide(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x);
}

// The length of (x, z) to 1.3%, and never less than either part.
fn rough_length(x: vec4i, z: vec4i) -> vec4i {
    let long = max(abs(x), abs(z));
    let short = min(abs(x), abs(z));
    return max(long + ((short * 5) >> vec4(5u)), (long * 27 + short * 18) >> vec4(5u));
}

// 3t^2 - 2t^3, Q30 in and out.
fn ease(t: vec4i) -> vec4i {
    return mul_high(mul_high(t, t) << vec4(2u), vec4(0x60000000) - t) << vec4(3u);
}
