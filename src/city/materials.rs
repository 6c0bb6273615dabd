//! The city's materials in files and engines, which have pictures where the shaders have patterns.

use std::sync::{Arc, LazyLock, OnceLock};

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};
use rustc_hash::FxHashMap;

use super::{
    prefabs::Glazing,
    roads::{PAVEMENT, ROADWAY},
};
use crate::{
    meshes::{Material, Picture},
    recipe::Color,
    shaders::{
        draw::city_bent::*,
        shared::city::{ASPHALT_HALF, ROAD_HALF},
    },
};

/// The texels across a road and along it, and along a side of one bay of one storey.
const LANES_SIZE: [u32; 2] = [512, 256];
const BAY_SIDE: u32 = 128;
const MARKINGS: u32 = CROSSWALK_BEFORE | CROSSWALK_AFTER | BUS_LANES;
/// Lighter than a pane's own colour: it stands for the sky in it, and the wall's colour will darken it.
const WINDOW: Color = Color::hex(0x62788f);
const WINDOW_FRAME: Color = Color::hex(0xb8b8b8);
const GLASS_ROUGHNESS: f32 = 0.15;

/// Those that are white, and take their colours from the vertices.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Plain {
    Roof,
    Trim,
    Stone,
    Concrete,
    Glass,
    Lamp,
    Leaves,
    Asphalt,
    Paving,
    Lawn,
}

impl Plain {
    const NAMES: [&str; 10] =
        ["roof", "trim", "stone", "concrete", "glass", "lamp", "leaves", "asphalt", "paving", "lawn"];

    pub fn material(self) -> &'static Arc<Material> {
        static ALL: LazyLock<[Arc<Material>; 10]> = LazyLock::new(|| {
            let mut all = Plain::NAMES.map(|name| Material::matte(name, Color::WHITE));
            all[Plain::Glass as usize].roughness = GLASS_ROUGHNESS;
            all.map(Arc::new)
        });
        &ALL[self as usize]
    }
}

/// A wall with windows. Its UVs count bays and storeys.
pub(super) fn wall(glazing: Glazing) -> &'static Arc<Material> {
    static WALLS: LazyLock<[Arc<Material>; 3]> = LazyLock::new(|| Glazing::ALL.map(new_wall));
    &WALLS[glazing as usize]
}

fn new_wall(glazing: Glazing) -> Arc<Material> {
    let name = format!("wall {glazing:?}").to_lowercase();
    let half_window = Vec2::from(glazing.shares().map(f32::from)) / 255.0 * BAY_SIDE as f32 / 2.0;
    let picture = |name: String, [window, frame, wall]: [Color; 3]| {
        let texel = |x: u32, y: u32| {
            let from_middle = (Vec2::new(x as f32, y as f32) + 0.5 - BAY_SIDE as f32 / 2.0).abs();
            let beyond = (from_middle - half_window).max_element();
            Rgba(
                if beyond < 0.0 {
                    window
                } else if beyond < 2.5 {
                    frame
                } else {
                    wall
                }
                .opaque(),
            )
        };
        Some(Picture::new(name, vec![RgbaImage::from_fn(BAY_SIDE, BAY_SIDE, texel)]))
    };
    let glossy = Color([(GLASS_ROUGHNESS * 255.0) as u8; 3]);
    Arc::new(Material {
        picture: picture(name.clone(), [WINDOW, WINDOW_FRAME, Color::WHITE]),
        roughness_map: picture(format!("{name} roughness"), [glossy, Color::WHITE, Color::WHITE]),
        ..Material::matte(name, Color::WHITE)
    })
}

/// A city's marked roadways: the long ones by their marks, and then the short one.
#[derive(Default)]
pub(super) struct Lanes([OnceLock<Arc<Material>>; MARKINGS as usize + 2]);

impl Lanes {
    /// Its UVs run from 0 to 1 across a lot and along it.
    pub fn of(&self, lot: &Bent) -> &Arc<Material> {
        let marks = lot.marks & MARKINGS;
        let is_long = lot.half_length > ROAD_HALF;
        self.0[if is_long { marks } else { MARKINGS + 1 } as usize].get_or_init(|| {
            let words = [(CROSSWALK_BEFORE, " crossing-in"), (CROSSWALK_AFTER, " crossing-out"), (BUS_LANES, " bus")];
            let words: String = words.iter().filter(|(bit, _)| marks & bit != 0).map(|&(_, word)| word).collect();
            let name = format!("asphalt lanes{}", if is_long { &words } else { " short" });
            let picture = Picture::new(name.clone(), vec![markings(lot.half_length, marks)]);
            Arc::new(Material { picture: Some(picture), ..Material::matte(name, Color::WHITE) })
        })
    }
}

/// How much of a texel, `blur` wide, a stripe `half` wide each side of 0 covers.
fn stripe(at: f32, half: f32, blur: f32) -> f32 {
    ((at + blur / 2.0).min(half) - (at - blur / 2.0).max(-half)).max(0.0) / blur
}

/// What `city_bent.wgsl` paints on a road.
fn markings(half_length: f32, marks: u32) -> RgbaImage {
    let [width, length] = LANES_SIZE;
    let blur = Vec2::new(2.0 * ROAD_HALF / width as f32, 2.0 * half_length / length as f32);
    let [asphalt, pavement] = [ROADWAY, PAVEMENT].map(|finish| Vec3::from(Color::hex(finish.0).0.map(f32::from)));
    let [red, white, yellow] =
        [0x723e36, 0xd8d8d8, 0xddb43e].map(|paint| Vec3::from(Color::hex(paint).0.map(f32::from)));
    // Most rows are like some other.
    let mut rows: FxHashMap<[u32; 4], Vec<u8>> = FxHashMap::default();
    let mut texels = Vec::new();
    for y in 0..length {
        let along = (y as f32 + 0.5) * blur.y - half_length;
        let to_end = half_length - along.abs();
        let is_crossed = marks & if along > 0.0 { CROSSWALK_AFTER } else { CROSSWALK_BEFORE } != 0;
        let clear = f32::from(!is_crossed || to_end > LINES_END);
        let [crossing, stop] = [(CROSSING, CROSSING_HALF), (STOP_LINE, STOP_LINE_HALF)]
            .map(|(middle, half)| stripe(to_end - middle, half, blur.y) * f32::from(is_crossed));
        let dash = stripe((along / DASH_PITCH).rem_euclid(1.0) - 0.5, DASH_HALF, blur.y / DASH_PITCH);
        let texel = |x: u32| {
            let rightward = (x as f32 + 0.5) * blur.x - ROAD_HALF;
            let across = rightward.abs();
            let line = |middle: f32| stripe(across - middle, LINE_HALF, blur.x) * clear;
            let zebra = crossing * stripe(across - (across as u32) as f32 - 0.5, ZEBRA_HALF, blur.x);
            let lines = line(DASHED_LINE) * dash + line(EDGE_LINE) + zebra + stop * f32::from(rightward * along < 0.0);
            let is_bus_lane = marks & BUS_LANES != 0 && (across - BUS_LANE).abs() < BUS_LANE_HALF;
            let road = asphalt.lerp(red, clear * f32::from(is_bus_lane));
            let road = road.lerp(white, lines.min(1.0)).lerp(yellow, line(CENTRE_LINE));
            // A distant street is one flat strip, with its pavements painted on.
            let color = if across > ASPHALT_HALF + blur.x { pavement } else { road };
            color.extend(255.0).as_u8vec4().to_array()
        };
        let kind = [clear, crossing, stop.copysign(along), dash].map(f32::to_bits);
        texels.extend(&*rows.entry(kind).or_insert_with(|| (0..width).flat_map(texel).collect()));
    }
    RgbaImage::from_raw(width, length, texels).expect("every row is there")
}
