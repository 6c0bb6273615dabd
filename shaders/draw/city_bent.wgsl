// Draws the city's bent prefabs: roads, bridges, tunnels and the ground of lots. An instance is nine points,
// and the prefab is stretched through them, so one prefab fits every curve and grade. Markings are a pattern
// in the road's own coordinates, and so follow it.

import package::shared::city::{
    ASPHALT, ASPHALT_HALF, LAMP, LANES, LAWN, NIGHT, PAVING, PrefabVertex, ROAD_HALF, city_solid, from_anchor,
    stripe_cover, stripes_cover,
};
import package::shared::frame::frame;
import package::shared::light::unpack_color;
import package::shared::noise::random;
import package::shared::surface::{Solid, drawn_solid, record_solid};

// An instance's marks.
const CROSSWALK_BEFORE: u32 = 1u;
const CROSSWALK_AFTER: u32 = 2u;
const BUS_LANES: u32 = 4u;
const STREET_LAMPS: u32 = 8u;
const INDOORS: u32 = 16u;
// Metres between street lamps.
const LAMP_SPACING: f32 = 20.0f;
// The markings, which `city/materials.rs` paints for files too: the middle of each in metres from the road's middle or
// its end, and half its width.
const CENTRE_LINE: f32 = 0.16f;
const DASHED_LINE: f32 = 3.0f;
const EDGE_LINE: f32 = 5.6f;
const LINE_HALF: f32 = 0.07f;
const BUS_LANE: f32 = 4.3f;
const BUS_LANE_HALF: f32 = 1.2f;
const CROSSING: f32 = 2.3f;
const CROSSING_HALF: f32 = 1.6f;
const STOP_LINE: f32 = 5.2f;
const STOP_LINE_HALF: f32 = 0.2f;
// The lines end this far before a crossing's end of the road.
const LINES_END: f32 = 5.5f;
// Metres between dashes. Half of a dash, and of a zebra's stripe, as shares of what lies between them.
const DASH_PITCH: f32 = 6.0f;
const DASH_HALF: f32 = 0.22f;
const ZEBRA_HALF: f32 = 0.27f;
const_assert ROAD_HALF > ASPHALT_HALF && ASPHALT > LANES;

struct Bent {
    @location(4) anchor: vec2i,
    // Half the road's length in metres.
    @location(5) half_length: f32,
    @location(6) marks: u32,
    // Row after row, from the prefab's (-1, -1).
    @location(7) point_0: vec3f,
    @location(8) point_1: vec3f,
    @location(9) point_2: vec3f,
    @location(10) point_3: vec3f,
    @location(11) point_4: vec3f,
    @location(12) point_5: vec3f,
    @location(13) point_6: vec3f,
    @location(14) point_7: vec3f,
    @location(15) point_8: vec3f,
}

struct Road {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    // Metres across and along, from the middle.
    @location(1) pattern: vec2f,
    @location(2) normal: vec3f,
    // The colour, and half the road's length.
    @location(3) @interpolate(flat) color: vec4f,
    // The material and the marks.
    @location(4) @interpolate(flat) key: u32,
}

fn parabola(t: f32) -> vec3f {
    return vec3(0.5 * t * (t - 1.0), 1.0 - t * t, 0.5 * t * (t + 1.0));
}

@vertex
fn vertex(corner: PrefabVertex, lot: Bent) -> Road {
    let x = parabola(corner.place.x);
    let rows = mat3x3(
        mat3x3(lot.point_0, lot.point_1, lot.point_2) * x,
        mat3x3(lot.point_3, lot.point_4, lot.point_5) * x,
        mat3x3(lot.point_6, lot.point_7, lot.point_8) * x,
    );
    let relative = from_anchor(lot.anchor, rows * parabola(corner.place.z) + vec3(0.0, corner.place.y, 0.0));
    let x_axis = normalize(lot.point_5 - lot.point_3);
    let z_axis = normalize(lot.point_7 - lot.point_1);
    let normal = x_axis * corner.normal.x + vec3(0.0, corner.normal.y, 0.0) + z_axis * corner.normal.z;
    let pattern = corner.pattern * vec2(1.0, lot.half_length);
    let key = (corner.surface >> 24u) | (lot.marks << 8u);
    let clip = frame.clip_from_relative * vec4(relative, 1.0);
    return Road(clip, relative, pattern, normalize(normal), vec4(unpack_color(corner.surface), lot.half_length), key);
}

fn solid_of(road: Road) -> Solid {
    let material = road.key & 255u;
    let marks = road.key >> 8u;
    let across = abs(road.pattern.x);
    let along = road.pattern.y;
    let blur = max(fwidth(road.pattern), vec2(1e-3));
    let has_lanes = material == LANES;

    let to_end = road.color.w - abs(along);
    let crossed = (marks & select(CROSSWALK_BEFORE, CROSSWALK_AFTER, along > 0.0)) != 0u;
    let clear = select(1.0, saturate((to_end - LINES_END) / blur.y), crossed);
    let crossing = stripe_cover(to_end - CROSSING, CROSSING_HALF, blur.y);
    let zebra = crossing * stripes_cover(across, ZEBRA_HALF, blur.x) * f32(across < ASPHALT_HALF);
    let is_inbound = road.pattern.x * along < 0.0 && across < ASPHALT_HALF;
    let stop = stripe_cover(to_end - STOP_LINE, STOP_LINE_HALF, blur.y) * f32(is_inbound);
    let dashes = stripe_cover(across - DASHED_LINE, LINE_HALF, blur.x)
        * stripes_cover(along / DASH_PITCH, DASH_HALF, blur.y / DASH_PITCH);
    let edge = stripe_cover(across - EDGE_LINE, LINE_HALF, blur.x);
    let white = select(0.0, zebra + stop, crossed) + (dashes + edge) * clear;
    let yellow = stripe_cover(across - CENTRE_LINE, LINE_HALF, blur.x) * clear;
    let bus = stripe_cover(across - BUS_LANE, BUS_LANE_HALF, blur.x) * clear * f32((marks & BUS_LANES) != 0u);
    var lanes = mix(road.color.rgb, vec3(0.2, 0.06, 0.045), bus);
    lanes = mix(mix(lanes, vec3(0.72), saturate(white)), vec3(0.75, 0.5, 0.06), yellow);
    // A distant street is one flat strip, with its pavements painted on.
    lanes = mix(lanes, vec3(0.4, 0.39, 0.36), saturate((across - ASPHALT_HALF) / blur.x));

    let position = road.relative + frame.eye;
    let pixel = max(blur.x, blur.y);
    let slabs_across = stripes_cover(road.pattern.x * 0.5, 0.485, blur.x * 0.5);
    let slabs = slabs_across * stripes_cover(along * 0.5, 0.485, blur.y * 0.5);
    let grit = random(vec3i(floor(position * vec3(16.0, 0.0, 16.0)))) * saturate(1.0 - pixel * 9.0);
    let patches = random(vec3(vec2i(floor(road.pattern * 0.5)), 7)) * saturate(1.0 - pixel);
    let worn_paving = grit * 0.1 + patches * 0.12 + (slabs - 1.0) * 0.45;
    let worn_lawn = grit * 0.5 + patches * 0.1;
    let worn = select(select(grit * 0.22, worn_lawn, material == LAWN), worn_paving, material == PAVING);
    let albedo = select(road.color.rgb, lanes, has_lanes) * (1.0 + select(0.0, worn, material >= LANES));

    let to_lamp = vec2(across - 4.5, (fract(along / LAMP_SPACING + 0.5) - 0.5) * LAMP_SPACING);
    let lamps_are_on = NIGHT && (marks & STREET_LAMPS) != 0u;
    let pool = select(0.0, frame.night * 2.2 / (1.0 + dot(to_lamp, to_lamp) * 0.06), lamps_are_on);
    let indoors = f32((marks & INDOORS) != 0u);
    let glow = albedo * vec3(1.0, 0.74, 0.42) * (pool + indoors * 0.55) + road.color.rgb * 2.0 * f32(material == LAMP);
    return city_solid(albedo * (1.0 - 0.88 * indoors), normalize(road.normal), 0.9, glow);
}

@fragment
fn fragment(road: Road) -> @location(0) vec4f {
    return drawn_solid(solid_of(road), road.relative);
}

@fragment
fn record(road: Road) -> @location(0) vec4u {
    return record_solid(solid_of(road));
}
