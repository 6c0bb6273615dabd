// Draws the culled patches of the smooth surface, a batch to an instance. Corners slide to the parent chunk's
// surface with distance, so levels meet and change unseen. Each pixel applies the generator's layer rules.

import package::shared::chunk::{
    BOX, CORNERS_ACROSS, Corner, EAST, NORTH, PATCH_CELLS, PATCH_CORNERS, SLOPE_ONE, SOUTH, WEST, WaterCorner, unpack_item, wall_step,
};
import package::shared::field::FieldConstants;
import package::shared::frame::{DEBUG_LAYERS, DEBUG_LEVELS, DEBUG_WIREFRAME, frame};
import package::shared::layers::{CHANNEL_BORDER_WIDTH, PAINT_SHIFT, WEIGHT_ONE, layer_fits};
import package::shared::light::{QUALITY, hazed, level_color, lit_color, solid_noise, sunlit, to_target, unpack_color};
import package::shared::terrain::{PATCHES_PER_INSTANCE, Visible, column_position, draws, morph_at, terrain, within_map};

override DEBUG: bool;
override HOLES: bool;
override DRAINED: bool;

@group(1) @binding(2) var<storage> list: array<vec2u>;
@group(1) @binding(3) var<uniform> visible: Visible;
@group(1) @binding(4) var<storage> corners: array<Corner>;
@group(1) @binding(5) var<uniform> field: FieldConstants;
@group(1) @binding(6) var<storage> water_corners: array<WaterCorner>;

struct GroundFragment {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    // Along x and z, then the layers' border noise and slope.
    @location(1) slope_and_paint: vec4f,
    // For the debug views: the place in the chunk, and the level.
    @location(2) grid: vec3f,
    // Above 0 in every triangle that touches a tunnel's mouth.
    @location(3) hole: f32,
    // How far inside each layer's limits drainage's channels lie, in widths of a soft border.
    @location(4) early_fits: vec4f,
    @location(5) late_fits: vec4f,
}

fn unpack_fits(nibbles: u32) -> vec4f {
    return (vec4f((vec4(nibbles) >> vec4(0u, 4u, 8u, 12u)) & vec4(15u)) - 7.5) * (8.0 / f32(CHANNEL_BORDER_WIDTH));
}

fn unpack_corner(slopes: u32, paint: u32) -> vec4f {
    let signed = bitcast<vec3i>(vec3(slopes << 16u, slopes, paint << 16u)) >> vec3(16u);
    return vec4(vec2f(signed.xy) / f32(SLOPE_ONE), vec2(f32(signed.z), f32(paint >> 16u)) * f32(1u << PAINT_SHIFT));
}

@vertex
fn vertex(@builtin(instance_index) batch: u32, @builtin(vertex_index) vertex: u32) -> GroundFragment {
    let index = batch * PATCHES_PER_INSTANCE + vertex / PATCH_CORNERS;
    let item = unpack_item(list[min(index, visible.count - 1u)]);
    let origin = draws[item.draw].origin;
    let level = draws[item.draw].level;
    let grid = vec2(vertex % (PATCH_CELLS + 1u), vertex % PATCH_CORNERS / (PATCH_CELLS + 1u));
    // A wall is a patch whose first row follows the edge, and whose other rows lie at its foot.
    let is_wall = item.kind != BOX;
    let along = select(grid.x, PATCH_CELLS - grid.x, item.kind == EAST || item.kind == NORTH);
    let runs_along_z = item.kind == EAST || item.kind == WEST;
    let on_wall = select(vec2(along, u32(item.kind == SOUTH)), vec2(u32(item.kind == EAST), along), runs_along_z);
    let at = item.cell + select(grid, on_wall, is_wall);
    let corner_index = (draws[item.draw].slot * CORNERS_ACROSS + at.y) * CORNERS_ACROSS + at.x;
    let corner = corners[corner_index];

    let place = within_map(column_position(origin, level, vec2f(at)));
    let heights = vec2f(corner.heights) * terrain.metres_per_unit - terrain.eye.y;
    var morph = morph_at(vec3(place.x, heights.x, place.y), level);
    var early_fits = vec4(0.0);
    var late_fits = vec4(0.0);
    if DRAINED {
        morph = max(morph, draws[item.draw].lateness);
        let fits = water_corners[corner_index].fits;
        early_fits = mix(unpack_fits(fits.x), unpack_fits(fits.y), morph);
        late_fits = mix(unpack_fits(fits.x >> 16u), unpack_fits(fits.y >> 16u), morph);
    }
    var relative = vec3(place.x, mix(heights.x, heights.y, morph), place.y);
    let of_parent = unpack_corner(corner.slopes.y, corner.paint.y);
    var slope_and_paint = mix(unpack_corner(corner.slopes.x, corner.paint.x), of_parent, morph);
    slope_and_paint = vec4(slope_and_paint.xy / terrain.spacing, slope_and_paint.zw);
    if is_wall {
        // Tucked a little under the neighbour at the top, which closes the pixel gaps along the seam.
        let outward = vec2f(wall_step(item.kind));
        let skirt_top = relative.y + 0.1 * frame.pixel_angle * length(relative);
        relative.y = select(skirt_top, f32(item.y) - terrain.eye.y, grid.y > 0u);
        let edges = select(terrain.map.xy, terrain.map.zw, outward > vec2(0.0));
        if any((outward != vec2(0.0)) & (place == edges)) {
            slope_and_paint = vec4(outward * -8.0, slope_and_paint.zw);
        }
    }
    let clip = select(vec4(0.0), frame.clip_from_relative * vec4(relative, 1.0), index < visible.count);
    let for_debugging = select(vec3(0.0), vec3(vec2f(at), f32(level)), DEBUG);
    let hole = f32(HOLES && (corner.heights.x & 1) != 0);
    return GroundFragment(clip, relative, slope_and_paint, for_debugging, hole, early_fits, late_fits);
}

// Noise of one size, fading out before its cells shrink to a pixel.
fn detail(position: vec3f, size: f32, pixel: f32) -> vec4f {
    return solid_noise(position, size) * saturate(size / pixel * 0.3 - 0.4);
}

// A layer's colour and stoniness over what the later layers give.
fn over(under: vec4f, layer: u32, fit: f32) -> vec4f {
    let entry = terrain.palette[layer];
    let color = select(unpack_color(entry.x), level_color(layer), DEBUG && frame.debug == DEBUG_LAYERS);
    return mix(under, vec4(color, f32(entry.z) / 255.0), fit);
}

// No narrower than a pixel, or hard edges would crawl.
fn border(least: vec2i, per_pixel: f32) -> vec2i {
    let width = clamp(per_pixel * 1.5, f32(least.x), 1048576.0);
    let inverse = round(16777216.0 / width);
    return vec2(i32(16777216.0 / inverse + 0.5), i32(inverse));
}

@fragment
fn fragment(surface: GroundFragment) -> @location(0) vec4f {
    let position = surface.relative + frame.eye;
    let pixel = length(surface.relative) * frame.pixel_angle;
    // Skewed, so that the cells of different sizes do not line up.
    let skewed = position + position.yzx * vec3(0.0, 0.0, 1.0) + position.yyy * vec3(0.37, 0.0, 0.21);
    var fine = detail(position, 2.0, pixel);
    var broad = detail(skewed, 32.0, pixel);
    if QUALITY > 0u {
        fine += 0.6 * detail(skewed, 0.25, pixel);
        broad += 0.7 * detail(position.zyx, 8.0, pixel);
    }
    if QUALITY > 1u {
        broad += 0.8 * detail(position.zyx, 128.0, pixel);
    }

    let rules = field.layers;
    let ragged = broad.w + 0.7 * fine.w;
    let wander = ragged * f32(rules.value_border.x - 1);
    let value = position.y * terrain.values_per_metre + surface.slope_and_paint.z + wander;
    let steep = surface.slope_and_paint.w + ragged * 2.0 * f32(rules.slope_border.x - 1);
    let value_border = border(rules.value_border, fwidth(value));
    let slope_border = border(rules.slope_border, fwidth(steep));
    let early_fits = layer_fits(rules.limits[0], i32(value), i32(steep), value_border, slope_border);
    var early = vec4f(early_fits) / f32(WEIGHT_ONE);
    var late = vec4f(layer_fits(rules.limits[1], i32(value), i32(steep), value_border, slope_border)) / f32(WEIGHT_ONE);
    if DRAINED {
        early = min(early, saturate(surface.early_fits + (0.5 + ragged * 2.0)));
        late = min(late, saturate(surface.late_fits + (0.5 + ragged * 2.0)));
    }
    // Each layer takes its fit of what the earlier ones leave, as in `layer_weights`, but of colours.
    var paint = over(over(over(over(vec4(0.0), 7u, 1.0), 6u, late.z), 5u, late.y), 4u, late.x);
    paint = over(over(over(over(paint, 3u, early.w), 2u, early.z), 1u, early.y), 0u, early.x);

    let smooth_normal = normalize(vec3(-surface.slope_and_paint.x, 1.0, -surface.slope_and_paint.y));
    let stony = paint.w;
    let bumps = fine.xyz * (0.12 + 0.3 * stony) + broad.xyz * (0.05 + 0.33 * stony);
    let normal = normalize(smooth_normal - bumps + smooth_normal * dot(bumps, smooth_normal));
    let pale = saturate(paint.b * 1.5 - 0.4);
    let patch_tint = mix(vec3(0.55, 0.3, 0.15), vec3(0.4, 0.38, 0.35), stony);
    let mottle = (fine.w * 0.3 + broad.w * patch_tint) * (1.0 - 0.85 * pale);
    // Ground just above the water is wet.
    let wet = 1.0 - 0.3 * saturate(1.0 - (position.y - terrain.water_level) * 1.4);
    var albedo = paint.rgb * max(1.0 + mottle, vec3(0.0)) * wet;
    if DEBUG {
        let grid = vec3(surface.grid.xy, surface.grid.x - surface.grid.y);
        let wire = abs(fract(grid + 0.5) - 0.5) / fwidth(grid);
        albedo = select(albedo, level_color(u32(surface.grid.z + 0.5)), frame.debug == DEBUG_LEVELS);
        albedo *= select(1.0, saturate(min(wire.x, min(wire.y, wire.z))), frame.debug == DEBUG_WIREFRAME);
    }
    if HOLES && surface.hole > 0.0 {
        discard;
    }
    let open = 0.75 + 0.25 * smooth_normal.y + 0.25 * stony * broad.w;
    return to_target(hazed(lit_color(albedo, normal, open, sunlit(surface.relative, smooth_normal)), surface.relative));
}
