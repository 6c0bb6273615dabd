//! World files of released format versions give the worlds that they gave when they were released.
//!
//! `tests/released/1` holds what commit 9941d98 wrote and generated. Nothing there is ever recorded again.

use std::{fs, path::Path};

use farland::{Recipe, Region, Sampler, World, glam::IVec2};
use serde_json::{Map, Value, json};

use crate::support::*;

/// Close up across the origin, at an odd step, over several kilometres, and a million kilometres out.
const REGIONS: [Region; 4] = [
    Region { origin: [-30.0, -20.0], size: [130, 90], step: 1.0 },
    Region { origin: [410.5, -633.25], size: [65, 63], step: 2.75 },
    Region { origin: [-4000.0, -3000.0], size: [150, 120], step: 53.0 },
    Region { origin: [1e9, -1e9], size: [63, 41], step: 9.0 },
];

/// FNV-1a.
fn digest(bytes: impl IntoIterator<Item = u8>) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, step))
}

fn objects(world: &World) -> String {
    let corners = (0..64).map(|i| [i % 8 * 700 - 2500, i / 8 * 700 - 2500]).chain([[1_000_000_000, -999_999_000]]);
    let objects = corners.flat_map(|corner| world.objects(corner, [90, 70]));
    digest(objects.flat_map(|object| {
        let numbers = [object.height, object.scale, object.yaw].map(f32::to_bits);
        format!("{:?} {:?} {numbers:?}\n", object.kind, object.column).into_bytes()
    }))
}

fn roads(world: &World) -> String {
    let mut text = String::new();
    for (i, city) in (0..80 * 80).zip(world.city().iter().cycle()) {
        let cell = city.cell(IVec2::new(i % 80 - 40, i / 80 - 40));
        text += &format!("{:?} {} {:?}", cell.kind, cell.variant, cell.structure);
        for side in cell.open_sides() {
            let (deck, run) = city.road_end(&cell, side);
            text += &format!(" {} {} {}", side.letter(), deck.to_bits(), run.to_bits());
        }
        for building in city.buildings(cell.place) {
            let numbers = [building.centre.x, building.centre.y, building.half.x, building.half.y, building.top];
            text += &format!(" {:?} {}", numbers.map(f64::to_bits), building.color);
        }
    }
    digest(text.into_bytes())
}

fn digests(world: &World) -> Value {
    let mut sampler = Sampler::new(&GPU, world).unwrap();
    sampler.weights = true;
    let samples = REGIONS.map(|region| sampler.sample(&region).unwrap());
    samples.iter().for_each(|samples| assert_equals_queries(samples, world));
    json!({
        "heights": digest(samples.iter().flat_map(|samples| samples.heights()).flat_map(f32::to_le_bytes)),
        "layers": digest(samples.iter().flat_map(|samples| samples.layers())),
        "weights": digest(samples.iter().flat_map(|samples| samples.weights().concat())),
        "objects": objects(world),
        "roads": roads(world),
    })
}

#[test]
fn version_1_files_give_the_worlds_that_they_always_gave() {
    let folder = Path::new(ROOT).join("tests/released/1");
    let recorded: Map<String, Value> = serde_json::from_slice(&fs::read(folder.join("digests.json")).unwrap()).unwrap();
    assert_eq!(recorded.len(), 12);
    for (name, expected) in &recorded {
        for file in [format!("{name}.toml"), format!("{name}.short.toml")] {
            let world = World::new(Recipe::open(folder.join(&file), &[""; 0]).unwrap()).unwrap();
            assert_eq!(&digests(&world), expected, "{file}");
        }
    }
}
