//! A game server with no GPU asks about the very ground that its clients draw.

use farland::{Recipe, Style, World, glam::DVec3};

fn main() -> farland::Result<()> {
    let world = World::new(Recipe::parse("preset = 'hills'\nseed = 'shard 12'")?)?;
    let (x, z) = (1_000_000.5, -250.0);
    let ground = world.ground_at(x, z, Style::Blocks).expect("the world is endless");
    let layer = &world.recipe().layers[usize::from(world.layer_at(x, z))].name;
    println!("a player at {x}, {z} stands at y = {ground} on {layer}, whose normal is {:.2}", world.normal_at(x, z));

    let (eye, aim) = (DVec3::new(x, ground + 1.7, z), DVec3::new(1.0, -0.6, 0.2));
    match world.cast_ray(eye, aim, 500.0, Style::Blocks) {
        Some(hit) => println!("their arrow hit the ground {:.2} m away, at {:.2}", hit.distance, hit.position),
        None => println!("their arrow flew on"),
    }
    Ok(())
}
