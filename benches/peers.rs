//! farland beside the fastest CPU libraries for the same work, each on all cores and used in its fastest way.
//! The two sides take turns, and the figures are medians. `--json` prints them as `farland bench` does.

use std::{sync::Mutex, thread, time::Instant};

use binary_greedy_meshing as greedy;
use farland::{Generator, Gpu, Mesher, Recipe, Region, SampleBuffer, Sampler, World};
use quick_noise::{Fbm, Grid, Perlin, Ridged, simd::dispatch_simd};
use serde_json::json;

const SIDE: usize = 4096;
const TILE: usize = 64;
const COLUMNS: usize = 1024;
/// The side of a binary-greedy-meshing chunk, which is a tile less its apron.
const CHUNK: usize = TILE - 2;
const RUNS: usize = 21;

type Tile = [f32; TILE * TILE];

/// Heights in metres, spread as farland's are.
#[dispatch_simd(A)]
fn noise_tile(x: f64, z: f64, heights: &mut Tile) {
    let grid = Grid::<2, A>::new(TILE, TILE).sample_position(x, z).seed(1);
    grid.builder::<Fbm, Perlin>()
        .octaves(6)
        .frequency(0.003)
        .lacunarity(2.0)
        .persistence(0.5)
        .amplitude(480.0)
        .fill(heights.as_mut_slice());
    heights.iter_mut().for_each(|height| *height += 300.0);
}

/// What people do for mountains: nine ridged octaves, warped by an octave along each axis.
#[dispatch_simd(A)]
fn ridged_tile(x: f64, z: f64, heights: &mut Tile) {
    let grid = Grid::<2, A>::new(TILE, TILE).sample_position(x, z).seed(1);
    let along_x = grid.builder::<Fbm, Perlin>().octaves(1).frequency(0.001).seed(2).into_iter();
    let along_z = grid.builder::<Fbm, Perlin>().octaves(1).frequency(0.001).seed(3).into_iter();
    grid.warp_builder::<Ridged, Perlin>(200.0, along_x, along_z)
        .octaves(9)
        .frequency(0.001)
        .amplitude(600.0)
        .fill(heights.as_mut_slice());
}

#[dispatch_simd(A)]
fn noise_band(make_tile: fn(f64, f64, &mut Tile), band: usize, heights: &mut [f32], layers: &mut [u8]) {
    let mut tile = [0.0; TILE * TILE];
    for x in (0..SIDE).step_by(TILE) {
        make_tile(x as f64, (band * TILE) as f64, &mut tile);
        for (z, row) in tile.as_chunks::<TILE>().0.iter().enumerate() {
            heights[z * SIDE + x..][..TILE].copy_from_slice(row);
            for (layer, &height) in layers[z * SIDE + x..][..TILE].iter_mut().zip(row) {
                *layer = u8::from(height > 210.0) + u8::from(height > 360.0) + u8::from(height > 468.0);
            }
        }
    }
}

fn fill_by_tiles(make_tile: fn(f64, f64, &mut Tile), heights: &mut [f32], layers: &mut [u8]) {
    let bands = heights.chunks_mut(SIDE * TILE).zip(layers.chunks_mut(SIDE * TILE)).enumerate();
    on_all_cores(bands, || |(band, (heights, layers))| (noise_band(make_tile, band, heights, layers), 0).1);
}

/// A `wilds` that holds only the plans of 256 m and up.
fn coarsely_planned() -> farland::Result<World> {
    let world = World::new(Recipe::preset("wilds")?)?;
    let region = Region { origin: [-32768.0; 2], size: [256; 2], step: 256.0 };
    world.fill(&region, &mut vec![0.0; region.count() as usize], &mut [])?;
    Ok(world)
}

/// Shares `jobs` among all cores, and sums what they return. `worker` makes each thread's own state.
fn on_all_cores<J: Send, W: FnMut(J) -> usize>(
    jobs: impl Iterator<Item = J> + Send,
    worker: impl Fn() -> W + Sync,
) -> usize {
    let jobs = Mutex::new(jobs);
    let work = || std::iter::from_fn(|| jobs.lock().unwrap().next()).map(worker()).sum::<usize>();
    thread::scope(|scope| {
        let threads: Vec<_> =
            (0..thread::available_parallelism().map_or(1, usize::from)).map(|_| scope.spawn(work)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    })
}

/// Meshes the chunks that the surface passes through, with one block type so that the most faces merge.
fn greedy_quads(heights_from: impl Fn(usize, usize, &mut Tile) + Sync) -> usize {
    let corners = (0..COLUMNS).step_by(CHUNK).flat_map(|z| (0..COLUMNS).step_by(CHUNK).map(move |x| (x, z)));
    on_all_cores(corners, || {
        let mut mesher = greedy::Mesher::<CHUNK>::new();
        let mut heights = [0.0; TILE * TILE];
        let mut voxels = vec![0u16; TILE * TILE * TILE];
        let mut opaque = vec![0u64; TILE * TILE];
        let clear = vec![0u64; TILE * TILE];
        let heights_from = &heights_from;
        move |(x, z)| {
            heights_from(x, z, &mut heights);
            let tops = heights.map(|height| height.round_ties_even() as i32);
            let low = *tops.iter().min().unwrap();
            let high = *tops.iter().max().unwrap();
            let mut quads = 0;
            for base in (low - 1..high).step_by(CHUNK) {
                // Up is the library's innermost axis, so that a column is one run and its mask one shift.
                for ((column, mask), top) in voxels.as_chunks_mut::<TILE>().0.iter_mut().zip(&mut opaque).zip(tops) {
                    let filled = (top - base + 1).clamp(0, TILE as i32) as usize;
                    column[..filled].fill(1);
                    column[filled..].fill(0);
                    *mask = ((1u128 << filled) - 1) as u64;
                }
                mesher.clear();
                mesher.fast_mesh(&voxels, &opaque, &clear);
                let is_inside = |quad: &&greedy::Quad| {
                    x + (quad.xyz()[0] as usize) < COLUMNS && z + (quad.xyz()[1] as usize) < COLUMNS
                };
                let is_at_edge = x + CHUNK > COLUMNS || z + CHUNK > COLUMNS;
                quads += mesher
                    .quads
                    .iter()
                    .map(|face| if is_at_edge { face.iter().filter(is_inside).count() } else { face.len() })
                    .sum::<usize>();
            }
            quads
        }
    })
}

fn medians<const N: usize>(mut sides: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..RUNS + 2 {
        for (side, times) in sides.iter_mut().zip(&mut times) {
            let start = Instant::now();
            side();
            times.push(start.elapsed().as_secs_f64() * 1000.0);
        }
    }
    times.map(|mut times| {
        times[2..].sort_by(f64::total_cmp);
        times[2 + RUNS / 2]
    })
}

fn main() -> farland::Result<()> {
    let gpu = Gpu::new()?;
    let world = World::new(Recipe::preset("plain")?)?;
    let mut generator = Generator::new(&gpu.device, &world);
    let target = SampleBuffer::new(&gpu.device, [SIDE as u32; 2])?;
    let mut heights = vec![0.0; SIDE * SIDE];
    let mut layers = vec![0; SIDE * SIDE];
    let region = Region::new([0.0; 2], [SIDE as u32; 2]);
    let mut own_heights = heights.clone();
    let mut own_layers = layers.clone();
    let [noise, noise_cpu, quick_noise] = medians([
        &mut || gpu.run(|encoder| generator.generate(encoder, &region, &target)).unwrap(),
        &mut || world.fill(&region, &mut own_heights, &mut own_layers).unwrap(),
        &mut || fill_by_tiles(noise_tile, &mut heights, &mut layers),
    ]);
    assert_eq!(own_heights[SIDE * SIDE - 1], world.height_at(4095.0, 4095.0));
    assert!((0..4).all(|layer| own_layers.contains(&layer)), "the CPU did not fill every layer");
    assert!((0..4).all(|layer| layers.contains(&layer)), "quick-noise did not fill every layer");
    let last = *gpu.read::<u32>(&target.buffer)?.last().unwrap();
    assert!(((last as i32 >> 3) as f32 * world.metres_per_unit() - world.height_at(4095.0, 4095.0)).abs() < 0.01);

    // Each run has a world of its own, and none is dropped while the clock runs.
    let all_wilds = (0..RUNS + 2).map(|_| coarsely_planned()).collect::<farland::Result<Vec<_>>>()?;
    let mut unused_wilds = all_wilds.iter();
    let [noise_wilds_cpu, quick_noise_ridged] = medians([
        &mut || unused_wilds.next().unwrap().fill(&region, &mut own_heights, &mut own_layers).unwrap(),
        &mut || fill_by_tiles(ridged_tile, &mut heights, &mut layers),
    ]);
    assert_eq!(own_heights[SIDE * SIDE - 1], all_wilds[0].height_at(4095.0, 4095.0));
    assert!(layers.iter().any(|&layer| layer != layers[0]), "quick-noise's ridges are flat");

    let mut mesher = Mesher::new(&gpu, &world)?;
    let chunks = COLUMNS as u16 / Mesher::CHUNK as u16;
    let mut quads = 0;
    let mut own_terrain_quads = 0;
    let [mesh, greedy] = medians([&mut || quads = mesher.mesh([0, 0], [chunks; 2]).unwrap(), &mut || {
        own_terrain_quads = greedy_quads(|x, z, tile| noise_tile(x as f64 - 1.0, z as f64 - 1.0, tile));
    }]);
    let side = COLUMNS + TILE;
    let ours = Sampler::new(&gpu, &world)?.sample(&Region::new([-1.0; 2], [side as u32; 2]))?.heights();
    let same_terrain_quads =
        greedy_quads(|x, z, tile| *tile = std::array::from_fn(|at| ours[(z + at / TILE) * side + x + at % TILE]));

    let adapter = gpu.adapter.get_info().name;
    let cores = thread::available_parallelism().map_or(1, usize::from);
    if std::env::args().any(|argument| argument == "--json") {
        let cases = json!([
            { "name": "noise", "median_ms": noise },
            { "name": "noise-cpu", "median_ms": noise_cpu },
            { "name": "quick-noise", "median_ms": quick_noise },
            { "name": "noise-wilds-cpu", "median_ms": noise_wilds_cpu },
            { "name": "quick-noise-ridged", "median_ms": quick_noise_ridged },
            { "name": "mesh", "median_ms": mesh, "quads": quads },
            { "name": "binary-greedy-meshing", "median_ms": greedy, "quads": same_terrain_quads },
        ]);
        println!("{:#}", json!({ "adapter": { "name": adapter }, "cores": cores, "cases": cases }));
        return Ok(());
    }
    println!("{adapter}, {cores} cores");
    for (name, ours) in [("noise    ", noise), ("noise-cpu", noise_cpu)] {
        println!(
            "{name} {ours:9.3} ms   quick-noise           {quick_noise:9.3} ms   {:.2}x its speed",
            quick_noise / ours
        );
    }
    println!(
        "wilds-cpu {noise_wilds_cpu:9.3} ms   quick-noise, ridged   {quick_noise_ridged:9.3} ms   {:.2}x its speed",
        quick_noise_ridged / noise_wilds_cpu
    );
    println!(
        "mesh      {mesh:9.3} ms   binary-greedy-meshing {greedy:9.3} ms   {:.2}x its speed ({own_terrain_quads} quads)",
        greedy / mesh
    );
    println!(
        "quads     {quads:9}      on the same heights   {same_terrain_quads:9}      {:.2}x as many",
        quads as f64 / same_terrain_quads as f64
    );
    Ok(())
}
