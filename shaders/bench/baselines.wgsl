// What the height kernels are measured against. Both write a word for each of 4096 x 4096 samples.

const SIDE = 4096u;

@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> groups: array<vec4u>;

fn corner(cell: vec2u, offset: vec2f) -> f32 {
    var bits = (cell.x * 0x9e3779b1u) ^ (cell.y * 0x85ebca77u);
    bits = (bits ^ (bits >> 15u)) * 0x7feb352du;
    return dot(vec2f(bitcast<vec2i>(vec2(bits, bits << 16u))), offset);
}

fn perlin(at: vec2f) -> f32 {
    let cell = vec2u(vec2i(at));
    let t = fract(at);
    let fade = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let north = mix(corner(cell, t), corner(cell + vec2(1u, 0u), t - vec2(1.0, 0.0)), fade.x);
    let south = mix(corner(cell + vec2(0u, 1u), t - vec2(0.0, 1.0)), corner(cell + 1u, t - 1.0), fade.x);
    return mix(north, south, fade.y) / 2147483648.0;
}

// The usual shader: floats, one sample a thread, the octaves unrolled.
@compute @workgroup_size(64)
fn plain(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2f(id.xy) * 0.003;
    let sum = perlin(at + 11.3) + perlin(at * 2.0 + 37.7) * 0.5 + perlin(at * 4.0 + 59.1) * 0.25
        + perlin(at * 8.0 + 83.9) * 0.125 + perlin(at * 16.0 + 7.5) * 0.0625 + perlin(at * 32.0 + 101.2) * 0.03125;
    let value = saturate(0.5 + sum * 0.79);
    let layer = u32(value > 0.35) + u32(value > 0.6) + u32(value > 0.78);
    words[id.y * SIDE + id.x] = max((u32(i32(value * 4194304.0)) << 3u) | layer, layer);
}

// The floor: the same bytes and no arithmetic, in the quickest layout found.
@compute @workgroup_size(64)
fn fill(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = group.x * 256u + thread;
    let value = vec4(first + 1u);
    groups[first] = value;
    groups[first + 64u] = value;
    groups[first + 128u] = value;
    groups[first + 192u] = value;
}
