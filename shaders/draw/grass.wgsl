// Draws grass and flowers near the eye. An instance is the tufts on one patch of a finest chunk.

import package::shared::chunk::{
    CHUNK_CELLS, CORNERS_ACROSS, EMPTY, PATCH_CELLS, SHAPE_PATCHES, exact_column_top, has_mark, sample_index,
};
import package::shared::frame::{clamping, frame};
import package::shared::light::unpack_color;
import package::shared::looks::{MATERIAL_GRASS, material_of, palette, texture_of};
import package::shared::materials::{hollowness, patches, turf_tint};
import package::shared::noise::scatter;
import package::shared::sample::CLEARED;
import package::shared::surface::{matte, record_solid};
import package::shared::terrain::{FACES_PER_INSTANCE, SHAPE, column_position, terrain, within_map};
import package::shared::tiles::{paint_at, painting, texel_normal, tile_texel};

struct Lawn {
    // Its chunk's, as a `Draw` has them.
    origin: vec2f,
    // Its first cell in that.
    cell: vec2u,
    slot: u32,
    // Random for each patch of the world.
    dice: u32,
    // No tuft stands further from the eye.
    reach: f32,
    // The skin of a tuft. That of flowers follows it.
    skin: u32,
}

@group(1) @binding(2) var<storage> lawns: array<Lawn>;
@group(1) @binding(3) var<storage> samples: array<u32>;
// Blocks' cells, or the smooth surface's corners.
@group(1) @binding(4) var<storage> cells: array<vec2u>;
@group(1) @binding(5) var tuft_skins: texture_2d_array<f32>;

struct Blade {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec3f,
    @location(2) @interpolate(flat) petals: vec3f,
    @location(3) @interpolate(flat) normal: vec3f,
    @location(4) @interpolate(flat) skin: u32,
}

// The ground under a tuft.
struct Root {
    y: f32,
    paint: vec4u,
    normal: vec3f,
    // From 0 where none can grow to 1.
    vigour: f32,
}

fn corner_height(lawn: Lawn, corner: vec2u) -> f32 {
    return f32(bitcast<i32>(cells[(lawn.slot * CORNERS_ACROSS + corner.y) * CORNERS_ACROSS + corner.x].x))
        * terrain.metres_per_unit;
}

fn smooth_root(lawn: Lawn, at: vec2f, place: vec2f) -> Root {
    let cell = vec2u(at);
    let t = fract(at);
    // On the cell's two triangles, as drawn.
    let first = corner_height(lawn, cell);
    let beside = corner_height(lawn, cell + select(vec2(0u, 1u), vec2(1u, 0u), t.x > t.y));
    let y = first + (beside - first) * max(t.x, t.y) + (corner_height(lawn, cell + 1u) - beside) * min(t.x, t.y);
    let texel = tile_texel(lawn.slot, at / f32(CHUNK_CELLS));
    let chosen = painting(texel, hollowness(patches(vec3(place.x, y - terrain.eye.y, place.y), 0.01)), 0.45);
    let paint = paint_at(texel, select(chosen.layers.y, chosen.layers.x, chosen.share > 0.5), vec2(0.0));
    let normal = texel_normal(texel);
    // It thins out at a border, so that no rounding decides a whole tuft.
    return Root(y, paint, normal, saturate(normal.y * 5.0 - 2.6) * saturate(abs(chosen.share - 0.5) * 3.0));
}

fn block_root(lawn: Lawn, cell: vec2u, word: u32) -> Root {
    let paint = palette.paints[cells[(lawn.slot * CHUNK_CELLS + cell.y) * CHUNK_CELLS + cell.x].x & 255u];
    let y = exact_column_top(terrain.ground, word, 0u, terrain.metres_per_unit);
    return Root(y, paint, vec3(0.0, 1.0, 0.0), f32(y > f32(EMPTY)));
}

fn petal_color(die: f32) -> vec3f {
    let warm = select(vec3(0.85, 0.62, 0.04), vec3(0.7, 0.07, 0.04), die > 0.38);
    return select(select(vec3(0.28, 0.2, 0.75), vec3(0.85, 0.85, 0.8), die > -0.22), warm, die > 0.05);
}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @builtin(vertex_index) vertex: u32) -> Blade {
    let lawn = lawns[instance];
    let is_smooth = SHAPE == SHAPE_PATCHES;
    let tuft = vertex / 4u;
    let dice = scatter((lawn.dice + tuft) * vec4(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du, 0x27d4eb2fu));
    // However few of the first are taken, they lie evenly.
    let at = vec2f(lawn.cell) + fract(f32(tuft) * vec2(0.7548777, 0.5698403) + dice.xy * 0.09 + 1.0)
        * (f32(PATCH_CELLS) - 0.001);
    let word = samples[sample_index(lawn.slot, vec2i(at + select(0.0, 0.5, is_smooth)))];
    // On a block it keeps clear of the edges.
    let place = column_position(lawn.origin, 0u, select(floor(at), at, is_smooth))
        + select((fract(at) - 0.5) * 0.5, vec2(0.0), is_smooth);
    var root: Root;
    if is_smooth {
        root = smooth_root(lawn, at, place);
    } else {
        root = block_root(lawn, vec2u(at), word);
    }
    let foot = vec3(place.x, root.y - terrain.eye.y, place.y);
    let noise = patches(foot, 0.01);
    let is_grass = material_of(root.paint) == MATERIAL_GRASS && texture_of(root.paint) == 0u;
    let is_clear = !has_mark(terrain.ground, word, CLEARED) && root.y > frame.water_level + 0.4
        && all(place == within_map(place));

    // The later tufts sink into the ground first, and those that stay grow wider.
    let remoteness = length(foot) / lawn.reach;
    let kept = min(0.09 / (remoteness * remoteness), 1.2) * saturate(3.0 - 3.0 * remoteness)
        * select(0.07, 1.0, is_smooth);
    let growth = saturate((1.0 - (f32(tuft) + 0.5) / f32(FACES_PER_INSTANCE) / max(kept, 1e-6)) * 4.0) * root.vigour
        * f32(is_grass && is_clear);
    let is_flower = fract(dice.z * 91.0) < f32(root.paint.z & 255u) / 255.0
        * saturate(0.1 + noise.small.w * 1.2 + noise.large.w * 0.6) * select(4.0, 1.0, is_smooth);
    let height = select(0.62, 0.4 + 0.2 * dice.z + 0.3 * noise.small.w + 0.08 * f32(is_flower), is_smooth) * growth;
    let half_width = select(0.34, 0.3 + 0.5 * remoteness * f32(!is_flower), is_smooth) * f32(growth > 0.0);

    let corner = vec2f(vec2((vertex + 1u) >> 1u, vertex >> 1u) & vec2(1u));
    let heading = vec2(cos(dice.w * 6.2832), sin(dice.w * 6.2832));
    // Gusts run over it. A whole number of them fits the periods of the time and of the place.
    let gust = sin((frame.time * 0.25 + dot(foot.xz + frame.eye.xz, vec2(0.125, 0.0625))) * 6.2831853
        + noise.small.w * 4.0);
    let lean = select(vec2(0.0), vec2(-heading.y, heading.x) * 0.45, is_smooth) + vec2(0.1, 0.05) * gust;
    let aside = heading * ((corner.x * 2.0 - 1.0) * half_width);
    let level = aside + lean * (corner.y * height);
    let relative = foot + vec3(level.x, corner.y * height - 0.03
        - dot(root.normal.xz, level) / max(root.normal.y, 0.5), level.y);
    let color = unpack_color(root.paint.x) * select(vec3(1.0), turf_tint(noise), is_smooth)
        * (1.0 + dice.x * vec3(0.5, 0.3, 0.2));
    let petals = petal_color(clamp(noise.large.x * 0.6 + dice.y * 0.5, -0.5, 0.5));
    let normal = root.normal + vec3(dice.z, 0.0, dice.y) * 0.5;
    let uv = vec2(corner.x, 1.0 - corner.y);
    return Blade(frame.clip_from_relative * vec4(relative, 1.0), uv, color, petals, normal, lawn.skin + u32(is_flower));
}

@fragment
fn record(blade: Blade) -> @location(0) vec4u {
    // Its green is the tone of a blade, and its red that of a petal.
    let texel = textureSample(tuft_skins, clamping, blade.uv, blade.skin);
    if texel.a < 0.5 {
        discard;
    }
    let albedo = blade.color * (texel.g * texel.g * 1.75) + blade.petals * texel.r * texel.r;
    var solid = matte(albedo, normalize(blade.normal), 0.9);
    solid.translucence = 0.28;
    solid.shadow_offset.x = 0.05;
    return record_solid(solid);
}
