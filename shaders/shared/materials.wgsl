// The smooth ground's materials, made of noise from the size of a pixel up.

import package::shared::frame::{DEBUG_LAYERS, frame};
import package::shared::light::{level_color, unpack_color};
import package::shared::looks::{
    MATERIAL_GRASS, MATERIAL_ROCK, MATERIAL_SAND, MATERIAL_SCREE, MATERIAL_SNOW, TEXTURED, material_of, texture_of,
    textured,
};
import package::shared::noise::{Stone, scatter, solid_noise, speckle, stones};
import package::shared::props::MAX_PROP_LEVEL;
import package::shared::surface::{Solid, matte};
import package::shared::terrain::terrain;
import package::shared::tiles::{Painting, Texel, paint_at, painting, texel_normal};

// Whether the debug views are compiled in.
override DEBUG: bool;

// The noise that stays the same at any distance, and so may move the layers' borders. Each fades before its cells
// shrink to a pixel.
struct Patches {
    small: vec4f,
    large: vec4f,
}

fn patches(relative: vec3f, pixel: f32) -> Patches {
    let small = solid_noise(relative, 2.0, 1.0) * saturate(0.8 / pixel - 0.4);
    return Patches(small, solid_noise(relative + small.xyz, 16.0, 1.0) * saturate(6.4 / pixel - 0.4));
}

fn mottling(patches: Patches) -> f32 {
    return patches.large.w + patches.small.w;
}

// The earlier layers, as grass and snow are, fill the hollows of the later.
fn hollowness(patches: Patches) -> f32 {
    return -(patches.large.w * 1.9 + patches.small.w * 1.3) * terrain.raggedness;
}

// Turf is yellower where it is dry and bluer where it is lush.
fn turf_tint(patches: Patches) -> vec3f {
    return 1.0 + patches.large.w * vec3(0.6, 0.3, 0.1) + patches.small.w * vec3(0.34, 0.24, 0.1);
}

// How much of each material a pixel has. Soil is the rest.
struct Shares {
    grass: f32,
    sand: f32,
    scree: f32,
    rock: f32,
    snow: f32,
}

fn share_of(material: u32, materials: vec2u, share: f32) -> f32 {
    return mix(f32(materials.y == material), f32(materials.x == material), share);
}

fn shares_of(first: vec4u, second: vec4u, share: f32) -> Shares {
    let both = vec2(material_of(first), material_of(second));
    return Shares(
        share_of(MATERIAL_GRASS, both, share),
        share_of(MATERIAL_SAND, both, share),
        share_of(MATERIAL_SCREE, both, share),
        share_of(MATERIAL_ROCK, both, share),
        share_of(MATERIAL_SNOW, both, share),
    );
}

// A paint's colour, or its texture. That is laid on from three sides, and from a second place where `swap` is 1.
fn color_of(paint: vec4u, relative: vec3f, normal: vec3f, pixel: f32, swap: f32) -> vec3f {
    if !TEXTURED {
        return unpack_color(paint.x);
    }
    let scale = bitcast<f32>(paint.w);
    let place = (relative + frame.eye) * scale;
    let squares = normal * normal * normal * normal;
    let sides = squares * squares / dot(squares, squares);
    let top = mix(
        textured(paint, place.xz, pixel * scale), textured(paint, place.xz + vec2(0.37, 0.61), pixel * scale), swap,
    );
    let east = textured(paint, vec2(place.z, -place.y), pixel * scale);
    let color = top * sides.y + east * sides.x + textured(paint, vec2(place.x, -place.y), pixel * scale) * sides.z;
    return select(unpack_color(paint.x), color, texture_of(paint) != 0u);
}

fn painted_color(
    paints: array<vec4u, 2>, chosen: Painting, relative: vec3f, normal: vec3f, pixel: f32, swap: f32,
) -> vec3f {
    let color = mix(
        color_of(paints[1], relative, normal, pixel, swap),
        color_of(paints[0], relative, normal, pixel, swap),
        chosen.share,
    );
    let of_layers = mix(level_color(chosen.layers.y), level_color(chosen.layers.x), chosen.share);
    return select(color, of_layers, DEBUG && frame.debug == DEBUG_LAYERS);
}

// How much of a pixel's look the user's textures give, in place of the materials.
fn textured_share(paints: array<vec4u, 2>, share: f32) -> f32 {
    return select(0.0, mix(f32(texture_of(paints[1]) != 0u), f32(texture_of(paints[0]) != 0u), share), TEXTURED);
}

fn bumped(normal: vec3f, gradient: vec3f) -> vec3f {
    return normalize(normal - gradient + normal * dot(gradient, normal));
}

// Ground just above the sea is wet.
fn dryness(relative: vec3f) -> f32 {
    return 1.0 - 0.35 * saturate(1.0 - (relative.y + frame.eye.y - frame.water_level) * 1.6);
}

fn openness(texel: Texel, normal: vec3f) -> f32 {
    return min(0.45 + texel.shape.z, 1.0) * (0.8 + 0.2 * normal.y);
}

// The ground at low quality.
fn plain_ground(texel: Texel, relative: vec3f) -> Solid {
    let pixel = length(relative) * frame.pixel_angle;
    let noise = patches(relative, pixel);
    let chosen = painting(texel, hollowness(noise), 0.8);
    let nudge = noise.large.xz * 0.7;
    let paints = array(paint_at(texel, chosen.layers.x, nudge), paint_at(texel, chosen.layers.y, nudge));
    let shares = shares_of(paints[0], paints[1], chosen.share);
    let stony = shares.rock + shares.scree;
    let normal = texel_normal(texel);
    let color = painted_color(paints, chosen, relative, normal, pixel, saturate(0.5 + mottling(noise) * 24.0));
    let tint = mix(turf_tint(noise), vec3(1.0 + 0.35 * mottling(noise)), stony);
    let gradient = noise.small.xyz * (0.1 + 0.3 * stony) + noise.large.xyz * (0.04 + 0.3 * stony);
    let albedo = color * mix(tint, vec3(1.0), 0.85 * shares.snow + 0.6 * shares.sand) * dryness(relative);
    return matte(albedo, bumped(normal, gradient), openness(texel, normal));
}

// Three sizes of noise, each four times the last, from just over a pixel up. With distance the finest fades out as the
// broadest fades in, so a pixel always has detail and never more than it can show.
struct Octaves {
    finest: f32,
    weights: vec3f,
}

fn octaves_for(pixel: f32) -> Octaves {
    let level = clamp(0.5 * log2(pixel * 5.0), -3.0, 5.0);
    let whole = floor(level);
    return Octaves(exp2(2.0 * whole), vec3(1.0 - (level - whole), 1.0, level - whole));
}

// Noise as it is, and folded into ribs with sharp crests. Each is a gradient and a value.
struct Grain {
    round: vec4f,
    ribbed: vec4f,
}

fn with_octave(grain: Grain, relative: vec3f, size: f32, weight: f32) -> Grain {
    // Water draws wide ribs out down a slope, while small ledges lie level.
    let found = solid_noise(relative, size, clamp(sqrt(size) * 0.55, 0.7, 2.4));
    let ribbed = vec4(found.xyz * -clamp(found.w * 14.0, -1.0, 1.0), 0.3 - 2.0 * abs(found.w));
    return Grain(grain.round + found * weight, grain.ribbed + ribbed * weight);
}

// What stones do to a surface.
struct Masonry {
    tilt: vec3f,
    tone: f32,
    // How much of it is a dark joint.
    joint: f32,
}

// A block of rock fills its cell, and adds to those under it. A loose stone has any size, and hides them.
fn with_stones(under: Masonry, stone: Stone, is_rock: bool, joint_width: f32, blur: f32, weight: f32) -> Masonry {
    let inset = stone.inset - select(max(0.12 + 0.4 * stone.dice.y, 0.02), 0.0, is_rock);
    let width = max(joint_width, blur);
    let joint = saturate(1.0 - abs(inset) / width) * joint_width / width * weight;
    let cover = select(saturate(inset / blur + 0.5), 1.0, is_rock) * weight;
    let kept = select(1.0 - cover, 1.0, is_rock);
    return Masonry(
        under.tilt * kept + stone.dice.xyz * cover,
        under.tone * kept + stone.dice.w * cover,
        max(under.joint * kept, joint),
    );
}

// Rock breaks into flat blocks, and scree is loose stones. Both have two sizes, which follow the pixel.
fn masonry(relative: vec3f, pixel: f32, is_rock: bool, noise: Patches, grain: Grain) -> Masonry {
    let least_level = select(-1.0, 0.0, is_rock);
    let level = clamp(0.5 * log2(pixel * 14.0), least_level, 4.0);
    let size = exp2(2.0 * floor(level)) * select(0.5, 1.0, is_rock);
    let tallness = select(1.0, 0.42, is_rock);
    // Only some joints in rock have opened.
    let joint = select(0.06, saturate(3.0 * mottling(noise) + 0.8 * grain.round.w) * 0.035 + 1e-4, is_rock);
    let warp = (noise.small.xyz * 0.22 + noise.large.xyz * 0.9) * f32(is_rock) + grain.round.w * 0.06 * min(size, 1.0);
    // A heap has no stone above two metres.
    let weights = vec2(1.0 - fract(level), 1.0) * select(saturate(1.5 - vec2(0.25, 1.0) * size), vec2(1.0), is_rock);
    // The larger size comes in as the smaller goes, but at the finest, where both stay.
    let larger = weights.y * select(fract(level), 1.0, level < least_level + 1.0);
    let small = stones(relative, size, tallness, warp / size);
    let smaller = with_stones(Masonry(vec3(0.0), 0.0, 0.0), small, is_rock, joint, pixel / size, weights.x);
    let large = stones(relative, size * 4.0, tallness, warp / (size * 4.0));
    return with_stones(smaller, large, is_rock, joint, pixel / (size * 4.0), larger);
}

// Beds of rock, from -0.5 to 0.5: they change with height alone, but for a gentle fold.
fn bedding(relative: vec3f, noise: Patches, pixel: f32) -> f32 {
    let height = relative.y + frame.eye.y + noise.large.w * 2.5;
    let thicknesses = vec4(0.45, 1.9, 7.3, 29.0);
    let phases = height / thicknesses;
    let beds = vec4u(vec4i(floor(phases)) + vec4(1 << 20u, 2 << 20u, 3 << 20u, 4 << 20u)) * 0x9e3779b1u;
    let tones = mix(scatter(beds), scatter(beds + 0x9e3779b1u), smoothstep(vec4(0.6), vec4(1.0), fract(phases)));
    return dot(tones, saturate(thicknesses / pixel * 0.4 - 0.4)) * 0.5;
}

// Wind ripples, as a gradient.
fn sand_ripples(relative: vec3f, noise: Patches, pixel: f32) -> vec3f {
    const ACROSS = vec3(3.0, 0.0, 2.0);
    let phase = fract(dot(relative + frame.eye, ACROSS) + noise.small.w * 4.5 + noise.large.w * 14.0);
    let strength = saturate(0.6 + 2.5 * noise.large.w) * saturate(1.0 - pixel * 10.0);
    return ACROSS * (cos(phase * 6.2832) * strength * 0.07);
}

fn detailed_ground(texel: Texel, relative: vec3f) -> Solid {
    let distance = length(relative);
    let smooth_normal = texel_normal(texel);
    // Ground that is seen at a slant crowds more into a pixel.
    let pixel = distance * frame.pixel_angle * inverseSqrt(max(abs(dot(smooth_normal, relative)) / distance, 0.28));
    let noise = patches(relative, pixel);
    let octaves = octaves_for(pixel);
    var grain = with_octave(Grain(vec4(0.0), vec4(0.0)), relative, octaves.finest * 16.0, octaves.weights.z);
    grain = with_octave(grain, relative, octaves.finest * 4.0, octaves.weights.y);
    grain = with_octave(grain, relative, octaves.finest, octaves.weights.x);

    let steepness = saturate((1.0 - smooth_normal.y) * 5.0);
    let gully = (0.5 - texel.shape.z) * 2.0;
    let fine_hollow = gully - mix(grain.round.w * 0.9, grain.ribbed.w * 1.5, steepness);
    let chosen = painting(texel, hollowness(noise) + fine_hollow * terrain.raggedness, 0.45);
    let nudge = vec2(grain.round.w + noise.large.w, grain.ribbed.w + noise.small.w);
    let paints = array(paint_at(texel, chosen.layers.x, nudge), paint_at(texel, chosen.layers.y, nudge));
    let shares = shares_of(paints[0], paints[1], chosen.share);
    let soil = 1.0 - shares.grass - shares.sand - shares.scree - shares.rock - shares.snow;
    let stony = shares.rock + shares.scree;
    let broken = masonry(relative, pixel, shares.rock > shares.scree, noise, grain);

    // From afar, soft ground shows only the ribs of its slopes.
    let near = saturate(1.0 - pixel * 1.5);
    let roundness = (shares.grass * 0.3 + soil * 0.36 + shares.sand * 0.13 + shares.snow * 0.07) * (0.3 + 0.7 * near)
        + shares.scree * 0.24;
    let ribbing = shares.rock * 0.42 + (1.0 - shares.rock) * steepness * (1.0 - near) * (0.16 - 0.08 * shares.snow);
    var gradient = grain.round.xyz * roundness + grain.ribbed.xyz * ribbing
        + broken.tilt * (shares.rock * 0.6 + shares.scree * 1.2);
    gradient += noise.small.xyz * (0.05 + 0.16 * shares.rock) + noise.large.xyz * (0.04 + 0.2 * shares.rock);
    gradient += sand_ripples(relative, noise, pixel) * shares.sand;

    let mottle = mottling(noise);
    let turf = turf_tint(noise) * (1.0 + grain.round.w * vec3(0.85, 0.62, 0.4) * (0.6 + 0.4 * near));
    let earth = 1.0 + mottle * vec3(0.35, 0.3, 0.2) + grain.round.w * vec3(0.62, 0.5, 0.4) * (0.5 + 0.5 * near);
    let beds = bedding(relative, noise, pixel) * steepness;
    let weathering = grain.ribbed.w * 0.42 + broken.tone * 0.2;
    let rock = (1.0 + beds * vec3(0.5, 0.44, 0.36) + noise.large.w * vec3(0.34, 0.28, 0.16) + weathering)
        * (1.0 - 0.55 * broken.joint);
    let scree = (1.0 + broken.tone * vec3(0.62, 0.58, 0.52) + grain.round.w * 0.35 + mottle * 0.2)
        * (1.04 - 0.45 * broken.joint);
    let sand = 1.0 + mottle * vec3(0.14, 0.17, 0.2) + grain.round.w * 0.24;
    let tint = turf * shares.grass + earth * soil + rock * shares.rock + scree * shares.scree + sand * shares.sand
        + 0.94 * shares.snow;

    let own_share = 1.0 - textured_share(paints, chosen.share);
    var albedo = painted_color(paints, chosen, relative, smooth_normal, pixel, saturate(0.5 + mottling(noise) * 24.0));
    albedo *= mix(vec3(1.0), max(tint, vec3(0.05)), own_share) * dryness(relative);
    gradient *= 0.3 + 0.7 * own_share;

    // The plants' colour takes over as they shrink to pixels and are no longer drawn.
    let last_plants = terrain.detail_distance * terrain.spacing * f32(2u << MAX_PROP_LEVEL);
    let remoteness = smoothstep(0.08, 0.75, distance / last_plants);
    let cover = mix(f32(paints[1].y >> 24u), f32(paints[0].y >> 24u), chosen.share) / 255.0;
    // Crowns and the gaps between them, or from further off, clumps.
    let crowns = speckle(relative, max(pixel * 1.6, 4.0)) * remoteness;
    let wooded = saturate(cover + (grain.round.w + noise.large.w + crowns * 0.5) * cover * (1.0 - cover) * 3.0);
    let canopy = wooded * remoteness * f32(!DEBUG);
    let leaves = mix(unpack_color(paints[1].y), unpack_color(paints[0].y), chosen.share)
        * (1.0 + grain.round.w * 0.7 + crowns * 1.1);
    albedo = mix(albedo, max(leaves, vec3(0.0)), canopy);
    gradient += grain.round.xyz * (0.3 * canopy);

    // Trees hide the sky from the ground under them.
    let open = openness(texel, smooth_normal) * (1.0 - 0.3 * (wooded - canopy)) * (1.0 - 0.5 * broken.joint * stony);
    var solid = matte(albedo, bumped(smooth_normal, gradient), open);
    solid.translucence = 0.45 * canopy + 0.16 * shares.grass * (1.0 - canopy);
    return solid;
}
