//! Golden images. `scripts/bless` replaces them; look at each new one beside the old first.

use std::{fs, path::Path};

use farland::{
    Camera, Image, Photographer, Quality, Region, Sampler, Shot, World,
    city::{Car, CellKind, Structure},
    glam::{DVec2, DVec3, IVec2},
};

use crate::{readers, support::*};

const SIZE: [u32; 2] = [384, 216];
/// The limits are a little over the worst differences between lavapipe 22, lavapipe 26, SwiftShader and an H200.
const MAX_MEAN_FLIP: f32 = 0.021;
const MAX_WRONG_PIXELS: usize = 60;
const WRONG_FLIP: f32 = 0.35;
/// In codes. It sees a small change of light or colour everywhere, which the other two let pass.
const MAX_MEAN_SHIFT: f32 = 0.3;

/// Why a picture is not its golden image, if it is not.
fn fault(name: &str, image: &Image) -> Option<String> {
    let path = Path::new(ROOT).join(format!("tests/golden/{name}.png"));
    let Ok(bytes) = fs::read(&path) else { return Some(format!("{} is missing; run scripts/bless", path.display())) };
    let (size, golden) = readers::png(&bytes);
    if size != image.size {
        return Some(format!("{name} is {:?}, and its golden image {size:?}", image.size));
    }
    let pixels = image.pixels.as_flattened();
    let [reference, test] =
        [&golden[..], pixels].map(|bytes| nv_flip::FlipImageRgb8::with_data(size[0], size[1], bytes));
    let errors = nv_flip::flip(reference, test, nv_flip::DEFAULT_PIXELS_PER_DEGREE).to_vec();
    let mean = errors.iter().sum::<f32>() / errors.len() as f32;
    let wrong = errors.iter().filter(|&&error| error > WRONG_FLIP).count();
    let shift_of = |channel: usize| {
        pixels
            .iter()
            .zip(&golden)
            .skip(channel)
            .step_by(3)
            .map(|(&a, &b)| f32::from(a) - f32::from(b))
            .sum::<f32>()
            .abs()
            / errors.len() as f32
    };
    let shift = (0..3).map(shift_of).fold(0.0, f32::max);
    let report = format!(
        "{name}: mean FLIP {mean:.4}, {wrong} wrong pixels, mean shift {shift:.3}, on {}",
        GPU.adapter.get_info().name
    );
    println!("{report}");
    (mean > MAX_MEAN_FLIP || wrong > MAX_WRONG_PIXELS || shift > MAX_MEAN_SHIFT).then(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        image.save(folder.join(format!("{name}.actual.png"))).unwrap();
        Image { size, pixels: errors.iter().map(|error| [(error * 255.0) as u8; 3]).collect() }
            .save(folder.join(format!("{name}.error.png")))
            .unwrap();
        format!("{report}; see {}", folder.display())
    })
}

fn check(pictures: Vec<(&str, Image)>) {
    if std::env::var_os("FARLAND_BLESS").is_some() {
        pictures
            .iter()
            .for_each(|(name, image)| image.save(Path::new(ROOT).join(format!("tests/golden/{name}.png"))).unwrap());
    }
    let faults: Vec<String> = pictures.iter().filter_map(|(name, image)| fault(name, image)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn picture(world: &World, camera: Camera, quality: Quality, car: Option<&Car>) -> Image {
    Photographer::new(&GPU)
        .take(&Shot::new(world, camera, SIZE, &low(world).with_quality(quality)).with_car(car))
        .unwrap()
}

fn from_start(preset: &str, overrides: &[&str], quality: Quality) -> Image {
    let world = world(preset, overrides);
    picture(&world, world.start_camera(), quality, None)
}

#[test]
fn terrain() {
    let close = world("unity-blocks", &[]);
    check(vec![
        ("hills-low", from_start("hills", &[], Quality::Low)),
        ("hills-high", from_start("hills", &[], Quality::High)),
        ("mountains", from_start("mountains", &[], Quality::High)),
        ("island-evening", from_start("island", &["view.time=17.5"], Quality::Medium)),
        ("unity-terrain", from_start("unity-terrain", &[], Quality::Low)),
        ("blocks-close", picture(&close, camera([22.3, 11.2, 31.4], 40.0, -30.0), Quality::Low, None)),
        (
            "blocks-spaced",
            from_start(
                "unity-blocks",
                &["terrain.size=[24, 24]", "blocks.spacing=1.6", "blocks.round=false"],
                Quality::Medium,
            ),
        ),
    ]);
}

#[test]
fn drained_land() {
    let bank = |style: &str| {
        let world = world("wild-island", &["seed=1", style]);
        picture(&world, camera([780.9, 52.6, -616.4], -153.0, -3.0), Quality::Medium, None)
    };
    check(vec![
        ("wilds", from_start("wilds", &[], Quality::Medium)),
        ("wild-island", from_start("wild-island", &[], Quality::Low)),
        ("canyons", from_start("canyons", &[], Quality::Medium)),
        ("river-bank", bank("view.style=smooth")),
        ("river-blocks", bank("view.style=blocks")),
    ]);
}

#[test]
fn maps() {
    let map = |preset: &str, step: f64| {
        Sampler::new(&GPU, &world(preset, &[]))
            .unwrap()
            .map(&Region { origin: [-192.0 * step, -108.0 * step], size: SIZE, step })
            .unwrap()
    };
    check(vec![
        ("map-hills", map("hills", 32.0)),
        ("map-wilds", map("wilds", 128.0)),
        ("map-city", map("city", 2.0)),
        ("map-hill-city", map("hill-city", 6.0)),
    ]);
}

#[test]
fn city() {
    let grid = world("grid-city", &[]);
    let car = Car::near(grid.city().unwrap(), DVec2::ZERO);
    check(vec![
        ("city", from_start("city", &[], Quality::High)),
        ("city-night", from_start("city", &["view.time=22"], Quality::Low)),
        ("grid-city", picture(&grid, car.chase_camera(45.0), Quality::Medium, Some(&car))),
    ]);
}

/// A look at the nearest cell of a kind that an ordinary road leads to, from `back` metres along that road.
fn approach(world: &World, back: f64, up: f64, aside: f64, is_wanted: impl Fn(&farland::city::Cell) -> bool) -> Image {
    let city = world.city().unwrap();
    let mut places: Vec<IVec2> = crate::city::square(IVec2::splat(-70), 140).collect();
    places.sort_by_key(|place| place.length_squared());
    let leads_in = |cell: &farland::city::Cell| {
        cell.open_sides()
            .find(|side| (1..3).all(|i| city.cell(cell.place + side.step() * i).structure == Structure::Ground))
    };
    let (cell, side) = places
        .iter()
        .map(|&place| city.cell(place))
        .filter(is_wanted)
        .find_map(|cell| Some((cell, leads_in(&cell)?)))
        .unwrap();
    let centre = (cell.place.as_dvec2() + 0.5) * city.cell_size();
    let outward = side.step().as_dvec2();
    let [target, from] = [centre, centre + outward * back + outward.perp() * aside].map(|grid| city.to_world(grid));
    let y = city.road_height(target, -1e6).unwrap();
    picture(
        world,
        Camera::looking_at(DVec3::new(from.x, y + up, from.y), DVec3::new(target.x, y + 2.0, target.y), 55.0),
        Quality::High,
        None,
    )
}

#[test]
fn hill_city() {
    let smooth = world("hill-city", &[]);
    let blocks = world("hill-city", &["view.style=blocks"]);
    check(vec![
        ("hill-city-curve", approach(&smooth, 42.0, 16.0, 0.0, |cell| cell.kind == CellKind::Turn)),
        ("hill-city-bridge", approach(&smooth, 45.0, 16.0, 55.0, |cell| cell.structure == Structure::Bridge)),
        ("hill-city-tunnel", approach(&smooth, 62.0, 5.0, -2.0, |cell| cell.structure == Structure::Tunnel)),
        ("hill-city-tunnel-blocks", approach(&blocks, 62.0, 5.0, -2.0, |cell| cell.structure == Structure::Tunnel)),
        ("hill-city-underpass", approach(&smooth, 48.0, 5.0, -2.0, |cell| cell.structure == Structure::Underpass)),
    ]);
}

#[test]
fn small_real_changes_fail_the_comparison() {
    let whole = from_start("hills", &[], Quality::Low);
    assert_eq!(fault("hills-low", &whole), None, "with no golden image to match, any change would fail");
    for change in ["layers.grass.color=#7aa94c", "layers.grass.up_to=0.22", "view.time=15.6", "terrain.gain=0.43"] {
        assert!(fault("hills-low", &from_start("hills", &[change], Quality::Low)).is_some(), "{change} went unnoticed");
    }
    let mut holed = whole.clone();
    (150..162).flat_map(|y| (200..216).map(move |x| y * 384 + x)).for_each(|at| holed.pixels[at] = whole.pixels[0]);
    assert!(fault("hills-low", &holed).is_some(), "a missing chunk went unnoticed");
}
