//! `farland verify`: the one check that runs on users' own drivers and processors.

use anyhow::{Result, bail, ensure};
use farland::{
    Gpu, Photographer, Quality, Recipe, Region, Sampler, Samples, Settings, Shot, Style, World,
    recipe::{Choice, FORMAT_VERSION},
};
use serde_json::json;

use crate::{
    adapter::{self, Description},
    console::Console,
};

/// The heights and layers of each preset in [`REGIONS`], and its city round the origin, in each format version from 1
/// that has it.
/// Saved worlds depend on those of a released version never changing.
const CHECKSUMS: &[(&str, [&str; FORMAT_VERSION as usize])] = &[
    ("hills", ["d24fa6112f41c1a2", "16ba0f8ccd6a3570"]),
    ("mountains", ["619b616bfcb6e821", "0f32d34d882aed92"]),
    ("island", ["9d2b800ecea004a7", "949ec78ee65695fb"]),
    ("city", ["c44d61ded3ac01af", "c44d61ded3ac01af"]),
    ("hill-city", ["54089df86bda8e0d", "ab89f13e3f555e23"]),
    ("plain", ["c8af2a7e0382d52a", "c8af2a7e0382d52a"]),
    ("unity-blocks", ["fcf10fc47115f75f", "fcf10fc47115f75f"]),
    ("unity-terrain", ["90c66f3cedfc1112", "90c66f3cedfc1112"]),
    ("grid-city", ["c44d61ded3ac01af", "c44d61ded3ac01af"]),
    ("wilds", ["", "6eeefe88309eb20f"]),
    ("wild-island", ["", "3a6aacfb021d103b"]),
    ("canyons", ["", "45ce4ca832a69172"]),
];

/// Both kernels, both sides of zero, and a million kilometres out.
const REGIONS: [Region; 4] = [
    Region { origin: [3.0, 5.0], size: [97, 65], step: 1.0 },
    Region { origin: [-40.5, -33.25], size: [65, 63], step: 1.25 },
    Region { origin: [-4000.0, -3000.0], size: [150, 120], step: 61.0 },
    Region { origin: [1e9, -1e9], size: [63, 41], step: 2.0 },
];

const DRAWN: [(&str, Style); 6] = [
    ("wilds", Style::Smooth),
    ("wilds", Style::Blocks),
    ("hills", Style::Blocks),
    ("hills", Style::Smooth),
    ("unity-blocks", Style::Cubes),
    ("hill-city", Style::Smooth),
];

pub fn run(console: &Console) -> Result<()> {
    let gpu = console.adapter.gpu_if_any()?;
    let gpu = gpu.as_ref();
    let mut checks = vec![("known answers of Unity's noise".to_owned(), known_answers(gpu))];
    checks.push(("a map's range agrees with single queries".into(), map_range(gpu)));
    checks.push(("stamps agree with single queries".into(), stamps(gpu)));
    for (name, checksums) in CHECKSUMS {
        let outcome = (1..)
            .zip(checksums)
            .filter(|(_, expected)| !expected.is_empty())
            .try_for_each(|(version, expected)| preset(gpu, name, version, expected));
        checks.push((format!("{name} equals single queries and its checksums"), outcome));
    }
    let description = Description::of(gpu);
    let mut text = description.text();
    if let Some(gpu) = gpu {
        let mut photographer = Photographer::new(gpu);
        for (name, style) in DRAWN {
            checks.push((
                format!("{name} draws as {} at every quality", style.name()),
                picture(&mut photographer, name, style),
            ));
        }
        let limits = gpu.device.limits();
        let buffer_mib = limits.max_storage_buffer_binding_size >> 20;
        text +=
            &format!("\nstorage buffers of {buffer_mib} MiB, textures of {} pixels", limits.max_texture_dimension_2d);
    }

    let failures = checks.iter().filter(|(_, outcome)| outcome.is_err()).count();
    let problem = |outcome: &Result<()>| outcome.as_ref().err().map(|error| format!("{error:#}"));
    text.extend(checks.iter().map(|(name, outcome)| {
        problem(outcome).map_or(format!("\nok      {name}"), |problem| format!("\nFAILED  {name}: {problem}"))
    }));
    let listed: Vec<_> = checks
        .iter()
        .map(|(name, outcome)| json!({ "name": name, "ok": outcome.is_ok(), "problem": problem(outcome) }))
        .collect();
    console.result(&text, json!({ "adapter": description.json(), "ok": failures == 0, "checks": listed }))?;
    ensure!(failures == 0, "{failures} of {} checks failed", checks.len());
    Ok(())
}

/// FNV-1a.
pub fn checksum(bytes: impl Iterator<Item = u8>) -> String {
    format!(
        "{:016x}",
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    )
}

fn sampler(gpu: Option<&Gpu>, name: &str, overrides: &[&str]) -> Result<(World, Sampler)> {
    let world = World::new(Recipe::open(name, overrides)?)?;
    let sampler = adapter::sampler(gpu, &world)?;
    Ok((world, sampler))
}

fn known_answers(gpu: Option<&Gpu>) -> Result<()> {
    for (seed, expected) in
        [("seed=1", [6, 7, 8, 8, 8, 7, 6, 5, 4, 4, 4, 4]), ("seed=10000000", [7, 7, 6, 5, 4, 3, 3, 2, 2, 2, 2, 2])]
    {
        let row = sampler(gpu, "unity-blocks", &[seed])?.1.sample(&Region::new([0.0, 3.0], [12, 1]))?.block_heights();
        ensure!(row == expected, "unity-blocks with {seed} gave {row:?}");
    }
    let mut terrain = sampler(gpu, "unity-terrain", &[])?.1;
    for (at, expected) in
        [([0, 0], 411.77), ([1000, 0], 437.93), ([0, 1000], 242.73), ([4095, 4095], 325.92), ([2048, 777], 378.06)]
    {
        let height = terrain.sample(&Region::new(at.map(f64::from), [1, 1]))?.heights()[0];
        ensure!((height - expected).abs() <= 0.06, "unity-terrain at {at:?} is {height} m high, not {expected}");
    }
    Ok(())
}

fn compare(samples: &Samples, world: &World) -> Result<()> {
    let Region { origin, size, step } = samples.region;
    for (index, found) in (0..).zip(samples.heights().into_iter().zip(samples.layers())) {
        let x = origin[0] + f64::from(index % size[0]) * step;
        let z = origin[1] + f64::from(index / size[0]) * step;
        let expected = (world.height_at(x, z), world.layer_at(x, z));
        ensure!(found == expected, "at {x}, {z} the region has {found:?} and a query {expected:?}");
    }
    Ok(())
}

fn map_range(gpu: Option<&Gpu>) -> Result<()> {
    let (world, mut sampler) = sampler(gpu, "unity-terrain", &["terrain.size=[301, 203]"])?;
    compare(&sampler.sample(&REGIONS[0])?, &world)
}

fn stamps(gpu: Option<&Gpu>) -> Result<()> {
    const STAMPS: &str = "stamps = [
        { kind = 'flatten', at = [20, 20], radius = 9, falloff = 30, height = 85 },
        { kind = 'raise', path = [[0, 60], [90, 10]], radius = 2, falloff = 20, height = 9000 },
        { kind = 'paint', at = [70, 40], radius = 12, falloff = 12, layer = 'rock' },
    ]";
    ["hills", "wilds"].into_iter().try_for_each(|name| {
        let (world, mut sampler) = sampler(gpu, name, &[STAMPS])?;
        REGIONS[..2].iter().try_for_each(|region| compare(&sampler.sample(region)?, &world))
    })
}

fn preset(gpu: Option<&Gpu>, name: &str, version: u32, expected: &str) -> Result<()> {
    let (world, mut sampler) = sampler(gpu, name, &[&format!("version={version}")])?;
    let mut bytes = Vec::new();
    for region in &REGIONS {
        let samples = sampler.sample(region)?;
        // A wider step reads a coarser level of drained land than a query does.
        if region.step <= 32.0 || !world.is_drained() {
            compare(&samples, &world)?;
        }
        bytes.extend(samples.heights().into_iter().flat_map(f32::to_le_bytes).chain(samples.layers()));
    }
    if let Some(city) = world.city() {
        for place in (-24..24).flat_map(|z| (-24..24).map(move |x| [x, z])) {
            let cell = city.cell(place.into());
            bytes.extend([cell.kind as u8, cell.variant, cell.structure as u8]);
            bytes.extend(cell.open_sides().map(|side| side as u8));
            for building in city.buildings(cell.place).iter() {
                bytes.extend([building.half.x, building.half.y, building.top].map(f64::to_le_bytes).as_flattened());
            }
        }
    }
    match checksum(bytes.into_iter()) {
        found if found == expected => Ok(()),
        found => bail!("in version {version} the checksum is {found}, not {expected}"),
    }
}

fn picture(photographer: &mut Photographer, name: &str, style: Style) -> Result<()> {
    let world = World::new(Recipe::preset(name)?)?;
    let camera = world.start_camera();
    for quality in [Quality::Low, Quality::Medium, Quality::High] {
        let settings = Settings::new(world.recipe()).with_style(style).with_quality(quality).with_sky(false);
        let image = photographer.take(&Shot::new(&world, camera, [96, 64], &settings))?;
        let covered = image.pixels.iter().filter(|pixel| **pixel != [0; 3]).count();
        ensure!(covered > image.pixels.len() / 10, "at {} quality only {covered} pixels were drawn", quality.name());
    }
    Ok(())
}
