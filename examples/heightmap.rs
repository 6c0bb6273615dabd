//! A square kilometre of mountains, as an array and as a map.

use farland::{Gpu, Recipe, Region, Sampler, World};

fn main() -> farland::Result<()> {
    let world = World::new(Recipe { seed: 42.into(), ..Recipe::preset("mountains")? })?;
    let (mut sampler, region) = (Sampler::new(&Gpu::new()?, &world)?, Region::new([-512.0, -512.0], [1024, 1024]));
    let heights: Vec<f32> = sampler.sample(&region)?.heights();
    sampler.map(&region)?.save("heightmap.png")?;
    println!("wrote heightmap.png; the middle is {} m high", heights[512 * 1024 + 512]);
    Ok(())
}
