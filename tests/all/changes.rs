//! What a change of world makes again.

use farland::{Photographer, Quality, Recipe, Shot, World};

use crate::support::*;

/// The chunks that the first world takes, and those that the change then takes. The picture must be a fresh start's.
fn chunks_made(preset: &str, detail: f64, start: &[&str], change: &[&str]) -> [u64; 2] {
    let before = world(preset, start);
    let after = world(preset, &[start, change].concat());
    let camera = before.start_camera();
    let take = |photographer: &mut Photographer, world: &World| {
        let settings = low(world).with_quality(Quality::Medium).with_detail(detail);
        let image = photographer.take(&Shot::new(world, camera, [160, 90], &settings)).unwrap();
        (image, photographer.stats().unwrap().chunks_uploaded)
    };
    let mut photographer = Photographer::new(&GPU);
    let (old_image, first) = take(&mut photographer, &before);
    let (new_image, both) = take(&mut photographer, &after);
    assert!(differing_pixels(&old_image, &new_image, 0) > 0, "{change:?} does not show");
    assert_eq!(differing_pixels(&new_image, &take(&mut Photographer::new(&GPU), &after).0, 0), 0, "{change:?}");
    [first, both - first]
}

#[test]
fn colours_and_the_time_make_nothing() {
    let change = ["layers.grass.color=#a04020", "layers.grass.material=rock", "water.color=#802020", "view.time=9"];
    for preset in ["hills", "hill-city"] {
        assert_eq!(chunks_made(preset, 4.0, &["view.distance=900"], &change)[1], 0, "{preset}");
    }
}

#[test]
fn a_local_change_makes_a_part_and_a_new_seed_makes_all() {
    let map = ["terrain.size=[700, 700]", "terrain.height=60"];
    let [whole, edge] = chunks_made("plain", 0.5, &map, &["terrain.size=[680, 700]"]);
    assert!(edge > 0 && edge < whole / 2, "{edge} of {whole}");
    let [whole, all] = chunks_made("plain", 0.5, &map, &["seed=99"]);
    assert!(all > whole * 2 / 3, "{all} of {whole}");
    let [whole, island] = chunks_made("island", 2.0, &["terrain.island=300"], &["terrain.island=280"]);
    assert!(island > 0 && island < whole * 3 / 4, "{island} of {whole}");
}

#[test]
fn a_large_map_is_measured_when_it_is_made_and_shows_in_the_first_frame() {
    let world = world("unity-terrain", &["terrain.size=[6000, 6000]"]);
    let settings = low(&world).with_sky(false);
    let mut photographer = Photographer::new(&GPU);
    photographer.frame(&Shot::new(&world, world.start_camera(), [64, 36], &settings)).unwrap();
    let covered = photographer.read().unwrap().pixels.iter().filter(|pixel| **pixel != [0; 3]).count();
    assert!(covered > 64 * 36 / 4, "{covered}");
}

#[test]
fn a_world_made_from_another_is_the_one_made_afresh() {
    for (preset, change) in [
        ("unity-terrain", "terrain.height=100"),
        ("unity-terrain", "terrain.gain=0.6"),
        ("hill-city", "layers.grass.max_slope=10"),
        ("hill-city", "water.level=0.18"),
        ("hill-city", "city.max_grade=4"),
    ] {
        let points: Vec<[f64; 2]> =
            (0..3000).map(|step| [f64::from(step % 60) * 13.0, f64::from(step) / 4.0]).collect();
        let ground = |world: &World| (world.heights_at(&points), world.layers_at(&points));
        let before = world(preset, &[]);
        let old_ground = ground(&before);
        let after = before.with_recipe(Recipe::open(preset, &[change]).unwrap()).unwrap();
        assert!(ground(&after) == ground(&world(preset, &[change])) && ground(&after) != old_ground, "{change}");
    }
}
