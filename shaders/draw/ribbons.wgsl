// Rivers that are too narrow for the ground's cells, as ribbons along their centre lines. Each is at least a pixel
// wide, and fainter the less of that it fills.

import package::shared::frame::frame;
import package::shared::light::unpack_color;
import package::shared::terrain::{column_position, draws, morph_at, terrain, within_map};
import package::shared::water_light::{Water, drawn_water, whiteness};

struct RibbonEnd {
    // In columns from its chunk's corner.
    place: vec2f,
    // From where the parent chunk has it.
    moved: vec2f,
    heading: vec2f,
    y: f32,
    half_width: f32,
}

struct Ribbon {
    ends: array<RibbonEnd, 2>,
    draw: u32,
    pace: f32,
}

@group(1) @binding(2) var<storage> ribbons: array<Ribbon>;

const RIBBON_VERTICES: u32 = 6u;
// Coarse ground lacks the bottom of a narrow valley, so a ribbon is drawn this many cells nearer than it is.
const CELLS_NEARER: f32 = 2.5f;
// A river of this many pixels' width is as strong as one of any.
const FULL_PIXELS: f32 = 0.7f;

struct RibbonFragment {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) flow: vec3f,
    // In pixels: from the centre line, and half the width. Then the strength.
    @location(2) across: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> RibbonFragment {
    // Two triangles each, all in one instance: a software driver pays dearly for each of those.
    let index = vertex / RIBBON_VERTICES;
    let corner = vertex % 3u + vertex % RIBBON_VERTICES / 3u;
    let end = ribbons[index].ends[corner / 2u];
    let draw = draws[ribbons[index].draw];
    let y = end.y - terrain.eye.y;
    let own = column_position(draw.origin, 0u, end.place);
    let morph = max(morph_at(vec3(own.x, y, own.y), draw.level), draw.lateness);
    let place = within_map(own - end.moved * (morph * terrain.spacing));
    let middle = vec3(place.x, y, place.y);
    let distance = length(middle);
    let pixel = distance * frame.pixel_angle;

    let half_width = end.half_width * terrain.spacing;
    let aside = vec3(-end.heading.y, 0.0, end.heading.x);
    // Across it on the screen, where it is widened by a pixel.
    let across = normalize(cross(middle, vec3(end.heading.x, 0.0, end.heading.y)) + aside * 1e-3);
    let foreshortening = dot(aside, across);
    let half_pixels = half_width * abs(foreshortening) / pixel;
    let side = f32(corner % 2u) * 2.0 - 1.0;
    let relative = middle + (aside * half_width + across * (sign(foreshortening) * pixel)) * side;

    // It gives way to the water's own triangles where those are fine enough.
    let cell = distance / terrain.detail_distance;
    let is_needed = saturate(cell / max(half_width, 0.01) * 1.5 - 0.5) * saturate(cell - 1.0);
    let strength = is_needed * saturate(sqrt(2.0 * half_width / (pixel * FULL_PIXELS)) * 1.3 - 0.3);
    let nearer = 1.0 - min(CELLS_NEARER / terrain.detail_distance, 0.1);
    let pace = ribbons[index].pace;
    let flow = vec3(end.heading * (0.5 + 0.35 * pace), whiteness(pace));
    let pixels = vec3(side * (half_pixels + 1.0), half_pixels, strength);
    // It is drawn after anti-aliasing, and smooths its own edges.
    let clip = frame.clip_from_relative * vec4(relative * nearer, 1.0);
    return RibbonFragment(clip - vec4(frame.jitter * clip.w, 0.0, 0.0), relative, flow, pixels);
}

@fragment
fn fragment(ribbon: RibbonFragment) -> @location(0) vec4f {
    let color = drawn_water(Water(1.0, unpack_color(frame.water_color) + 0.1, ribbon.flow, 0.0), ribbon.relative, true);
    let cover = saturate(max(ribbon.across.y, 0.4) + 0.5 - abs(ribbon.across.x));
    return vec4(color.rgb, cover * ribbon.across.z);
}
