//! The cases that time frames: a still block map, and flights.

use anyhow::Result;
use farland::{
    Camera, Gpu, Quality, Recipe, Style, World,
    glam::DVec3,
    recipe::{Stamp, StampKind},
};

use super::{
    Case, Group,
    frames::{FRAME_SECONDS, Frames, settings, size},
    world,
};

const FAR: f64 = 32768.0;
const FLIGHT_FRAMES: usize = 600;

pub const FRAME: Group = &[
    ("frame", |rig| block_map(rig.gpu()?, Style::Blocks)),
    ("frame-cubes", |rig| block_map(rig.gpu()?, Style::Cubes)),
];

pub const FLIGHTS: Group = &[
    ("fly-2km", |rig| flight(rig.gpu()?, "hills", Style::Blocks, FAR / 16.0, Quality::Low, size(rig.gpu()?))),
    ("fly-32km", |rig| flight(rig.gpu()?, "hills", Style::Blocks, FAR, Quality::Low, size(rig.gpu()?))),
    ("fly-32km-stamped", |rig| flight_over(rig.gpu()?, stamped()?, Style::Blocks, FAR, Quality::Low, size(rig.gpu()?))),
];

pub const SMOOTH_FLIGHTS: Group = &[
    ("fly-smooth-2km", |rig| flight(rig.gpu()?, "hills", Style::Smooth, FAR / 16.0, Quality::Low, size(rig.gpu()?))),
    ("fly-smooth-32km", |rig| flight(rig.gpu()?, "hills", Style::Smooth, FAR, Quality::Low, size(rig.gpu()?))),
    ("fly-wilds", |rig| flight(rig.gpu()?, "wilds", Style::Smooth, FAR, Quality::Low, size(rig.gpu()?))),
];

pub const OTHER_FLIGHTS: Group = &[
    ("fly-2km-360p", |rig| flight(rig.gpu()?, "hills", Style::Blocks, FAR / 16.0, Quality::Low, [640, 360])),
    ("fly-32km-high", |rig| flight(rig.gpu()?, "hills", Style::Blocks, FAR, Quality::High, size(rig.gpu()?))),
    ("fly-smooth-32km-high", |rig| flight(rig.gpu()?, "hills", Style::Smooth, FAR, Quality::High, size(rig.gpu()?))),
    ("fly-wilds-high", |rig| flight(rig.gpu()?, "wilds", Style::Smooth, FAR, Quality::High, size(rig.gpu()?))),
];

fn block_map(gpu: &Gpu, style: Style) -> Result<Box<dyn Case>> {
    let world = world("unity-blocks", &["terrain.size=[256, 256]"])?;
    let camera = Camera::looking_at(DVec3::new(-50.0, 160.0, -50.0), DVec3::new(88.0, 0.0, 88.0), 60.0);
    // So fine that no block is coarsened.
    let settings = settings(gpu, &world, Quality::Low).with_style(style).with_detail(1.0);
    Frames::new(gpu, vec![(camera, world); 15], settings, size(gpu)).warmed()
}

/// `hills` with 10,000 stamps of five kinds, on a square of 10 km that starts 8 km east of the origin.
fn stamped() -> Result<World> {
    use StampKind::*;
    let mut recipe = Recipe::preset("hills")?;
    let stamp = |index: u32| {
        let at = [8000.0 + f64::from(index % 100) * 100.0, f64::from(index / 100) * 100.0];
        let mut stamp = Stamp::disc([Flatten, Raise, Paint, Clear, Lake][index as usize % 5], at, 25.0, 20.0);
        match stamp.kind {
            Flatten | Lake => stamp.height = Some(300.0),
            Raise => stamp.height = Some(10.0),
            Paint => stamp.layer = recipe.layers[0].name.clone(),
            _ => {}
        }
        stamp
    };
    recipe.stamps = (0..10_000).map(stamp).collect();
    Ok(World::new(recipe)?)
}

fn flight(
    gpu: &Gpu,
    preset: &str,
    style: Style,
    view_distance: f64,
    quality: Quality,
    size: [u32; 2],
) -> Result<Box<dyn Case>> {
    flight_over(gpu, world(preset, &[])?, style, view_distance, quality, size)
}

/// 100 m/s, 30 m above the ground, looking level and turning through 180 degrees.
fn flight_over(
    gpu: &Gpu,
    world: World,
    style: Style,
    view_distance: f64,
    quality: Quality,
    size: [u32; 2],
) -> Result<Box<dyn Case>> {
    // Finding the path plans its land, which the flight must do for itself.
    let flown = World::new(world.recipe().clone())?;
    let mut camera = Camera { pitch: 0.0, fov: 60.0, ..world.start_camera() };
    let path = (0..FLIGHT_FRAMES).map(|_| {
        camera.yaw += 180.0 / FLIGHT_FRAMES as f64;
        camera.position += camera.axes()[2] * 100.0 * FRAME_SECONDS;
        let DVec3 { x, z, .. } = camera.position;
        camera.position.y = f64::from(world.water_at(x, z).unwrap_or(world.height_at(x, z))) + 30.0;
        (camera, flown.clone())
    });
    Frames::new(
        gpu,
        path.collect(),
        settings(gpu, &world, quality).with_style(style).with_view_distance(view_distance),
        size,
    )
    .warmed()
}
