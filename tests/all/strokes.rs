//! Brush strokes, and the file that keeps them.

use std::{fs, path::Path, process::Stdio, time::Duration};

use farland::{Brush, Dab, Photographer, Recipe, Region, Shot, Style, World};

use crate::support::*;

/// A chunk's corner, and a patch's.
const CORNER: [f64; 2] = [-1024.0, -512.0];

fn dab(brush: Brush, radius: f64) -> Dab {
    Dab::new(brush, CORNER, radius)
}

fn height(world: &World, east: f64) -> f64 {
    world.height_at(CORNER[0] + east, CORNER[1]).into()
}

#[test]
fn each_brush_does_its_work_within_its_ring_and_nothing_beyond() {
    let bare = world("mountains", &[]);
    let after = |dab: Dab| brushed(&bare, &[dab]);
    let [raised, lowered, level] =
        [Brush::Raise, Brush::Lower, Brush::Flatten].map(|brush| after(dab(brush, 40.0).with_height(12.0)));
    for east in [-15.0, -0.5, 0.0, 15.0] {
        let found = [
            height(&raised, east) - height(&bare, east),
            height(&lowered, east) - height(&bare, east),
            height(&level, east),
        ];
        assert!(
            found.iter().zip([12.0, -12.0, 12.0]).all(|(found, expected)| (found - expected).abs() < 0.002),
            "{found:?}"
        );
    }
    assert!([-44.0, 44.0].iter().all(|&east| height(&level, east) == height(&bare, east)));

    let roughness = |world: &World| {
        (-30..30)
            .map(|x| f64::from(x) * 3.0)
            .map(|x| (height(world, x - 3.0) + height(world, x + 3.0) - 2.0 * height(world, x)).abs())
            .sum::<f64>()
    };
    assert!(roughness(&after(dab(Brush::Smooth, 200.0))) < roughness(&bare) / 3.0);
    let other = (bare.layer_at(CORNER[0], CORNER[1]) + 1) % 3;
    assert_eq!(after(dab(Brush::Paint, 40.0).with_layer(other.into())).layer_at(CORNER[0], CORNER[1]), other);
    let trees = |world: &World| world.objects([-1064, -552], [80, 80]).count();
    let planted = after(dab(Brush::Plant, 130.0));
    assert!(trees(&planted) > 150 && trees(&brushed(&planted, &[dab(Brush::Clear, 130.0)])) == 0);
}

#[test]
fn a_later_stroke_wins_whatever_the_sizes_of_the_brushes() {
    let bare = world("hills", &[]);
    for [first, second] in [[6.0, 900.0], [900.0, 30.0], [50.0, 50.0]] {
        let spike = dab(Brush::Flatten, first).with_height(500.0);
        let level = brushed(&bare, &[spike, dab(Brush::Flatten, second).with_height(70.0)]);
        assert!((-8..8).all(|east| (height(&level, east.into()) - 70.0).abs() < 0.002), "{first} {second}");
        let raised = brushed(&bare, &[spike, dab(Brush::Raise, second).with_height(9.0)]);
        assert!((height(&raised, 0.0) - 509.0).abs() < 0.002, "{first} {second}");
        let painted =
            brushed(&bare, &[dab(Brush::Paint, first).with_layer(1), dab(Brush::Paint, second).with_layer(2)]);
        assert_eq!(painted.weights_at(CORNER[0], CORNER[1])[2], 255);
    }
}

#[test]
fn strokes_have_no_seam_and_outlast_a_new_seed_a_new_height_and_moved_layers() {
    let bare = world("hills", &[]);
    let edited = brushed(
        &bare,
        &[dab(Brush::Raise, 70.0).with_height(30.0).with_hardness(0.0), dab(Brush::Paint, 9.0).with_layer(1)],
    );
    // The steepest part of the soft edge climbs 1.5 x 30 m in 70.
    let rise = |east: f64| height(&edited, east) - height(&bare, east);
    assert!(
        (-320..320).map(|step| f64::from(step) / 4.0).all(|east| (rise(east + 0.25) - rise(east)).abs() < 0.25 * 0.66)
    );

    let mut recipe = Recipe::open("hills", &["seed=77", "terrain.height=90"]).unwrap();
    let other = World::new(recipe.clone()).unwrap();
    let [first, second] = [1, 2].map(|index| recipe.layers[index].name.clone());
    (recipe.layers[1].name, recipe.layers[2].name) = (second, first);
    recipe.strokes = edited.recipe().strokes.clone();
    let moved = edited.with_recipe(recipe).unwrap();
    assert!((height(&moved, 20.0) - height(&other, 20.0) - rise(20.0)).abs() < 0.002);
    assert_eq!(moved.layer_at(CORNER[0], CORNER[1]), 2);
}

#[test]
fn a_stroke_shows_from_thirty_kilometres() {
    let bare = world("hills", &[]);
    let edited = brushed(&bare, &[dab(Brush::Raise, 1500.0).with_height(2500.0)]);
    for style in [Style::Blocks, Style::Smooth] {
        let settings = low(&bare).with_style(style).with_sky(false);
        let eye = camera([CORNER[0], 900.0, CORNER[1] + 30_000.0], 0.0, 0.0);
        let [before, after] = [&bare, &edited]
            .map(|world| Photographer::new(&GPU).take(&Shot::new(world, eye, [320, 180], &settings)).unwrap());
        assert!(differing_pixels(&before, &after, 10) > 50, "{style:?}");
    }
}

fn save(world: &World, path: &Path) {
    world.recipe().save(path, &world.recipe().to_toml()).unwrap();
}

fn open(path: &Path) -> farland::Result<Recipe> {
    Recipe::open(path, &[""; 0])
}

fn stroke_files(folder: &Path) -> Vec<String> {
    contents(folder).into_keys().filter(|name| name.ends_with(".strokes")).collect()
}

#[test]
fn strokes_are_saved_sparsely_and_only_unused_files_go() {
    let folder = tempfile::tempdir().unwrap();
    let [path, copy] = ["w.toml", "copy.toml"].map(|name| folder.path().join(name));
    let first = brushed(
        &world("hills", &[]),
        &[dab(Brush::Raise, 30.0).with_height(4.0), Dab::new(Brush::Paint, [1e9, 1e9], 30.0)],
    );
    save(&first, &path);
    assert!(open(&path).unwrap() == *first.recipe());
    assert!(contents(folder.path()).values().map(Vec::len).sum::<usize>() < 40_000);

    fs::copy(&path, &copy).unwrap();
    let second = brushed(&first, &[dab(Brush::Smooth, 30.0)]);
    save(&second, &path);
    assert!(open(&copy).unwrap() == *first.recipe() && stroke_files(folder.path()).len() == 2);
    save(&brushed(&second, &[dab(Brush::Clear, 30.0)]), &path);
    Recipe::remove_saved(&copy).unwrap();
    assert_eq!(stroke_files(folder.path()).len(), 1);

    run(folder.path(), "new w.toml -o moved/w.toml");
    let region = Region::new([-1050.0, -540.0], [50, 50]);
    let heights =
        |path: &Path| sample(&World::new(open(path).unwrap()).unwrap(), region.origin, region.size, 1.0).heights();
    let expected = heights(&path);
    Recipe::remove_saved(&path).unwrap();
    assert!(heights(&folder.path().join("moved/w.toml")) == expected);
}

#[test]
fn a_damaged_missing_or_newer_file_of_strokes_is_an_error_that_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.toml");
    save(&brushed(&world("plain", &[]), &[dab(Brush::Paint, 9.0), dab(Brush::Raise, 9.0).with_height(1.0)]), &path);
    let saved = open(&path).unwrap();
    let name = &stroke_files(folder.path())[0];
    let whole = fs::read(folder.path().join(name)).unwrap();
    let error_for = |bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        open(&path).err().map(|error| error.to_string()).inspect(|error| assert!(error.contains(name), "{error}"))
    };
    assert!(error_for(&[&whole[..16], &[2, 0, 0, 0], &whole[20..]].concat()).unwrap().contains("upgrade farland"));
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        assert!(error_for(&whole[..random.usize(..whole.len())]).is_some());
        let mut changed = whole.clone();
        changed[random.usize(..whole.len())] ^= 1 << random.u32(..8);
        // Some bits of a gzip file mean nothing.
        assert!(error_for(&changed).is_some() || open(&path).unwrap() == saved);
    }
    fs::remove_file(folder.path().join(name)).unwrap();
    assert!(refusal(folder.path(), "map w.toml -o m.png").contains(name));
}

#[test]
fn saving_writes_nowhere_but_beside_the_world_file() {
    let root = tempfile::tempdir().unwrap();
    let [inner, outer] = ["inner", "outer"].map(|name| root.path().join(name));
    let edited = brushed(&world("plain", &[]), &[dab(Brush::Raise, 9.0).with_height(1.0)]);
    save(&edited, &outer.join("theirs.toml"));
    let theirs = contents(&outer);
    fs::create_dir(&inner).unwrap();
    let text = format!("preset = 'plain'\nstrokes = '../outer/{}'\n", stroke_files(&outer)[0]);
    fs::write(inner.join("w.toml"), &text).unwrap();

    let changed = brushed(&World::new(open(&inner.join("w.toml")).unwrap()).unwrap(), &[dab(Brush::Clear, 9.0)]);
    // A link waits under the name that the new strokes will have.
    #[cfg(unix)]
    std::os::unix::fs::symlink(outer.join("theirs.toml"), inner.join(changed.recipe().strokes.file_name().unwrap()))
        .unwrap();
    changed.recipe().save(&inner.join("w.toml"), &changed.recipe().update_toml(&text).unwrap()).unwrap();
    assert!(contents(&outer) == theirs && open(&inner.join("w.toml")).unwrap() == *changed.recipe());
}

/// The test program starts itself as one that saves for ever, and kills that.
#[test]
fn a_kill_during_a_save_leaves_the_old_world_or_the_new() {
    let versions = [1.0, 2.0, 3.0].map(|metres| {
        let dabs = [dab(Brush::Raise, 20.0).with_height(metres)];
        brushed(&world("plain", &[&format!("seed={metres}")]), &dabs)
    });
    if let Some(path) = std::env::var_os("FARLAND_SAVE_FOR_EVER") {
        loop {
            versions.iter().for_each(|version| save(version, path.as_ref()));
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.toml");
    save(&versions[0], &path);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..25 {
        let before = fs::read(&path).unwrap();
        let mut saver = std::process::Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "strokes::a_kill_during_a_save_leaves_the_old_world_or_the_new"])
            .env("FARLAND_SAVE_FOR_EVER", &path)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while fs::read(&path).unwrap() == before {
            assert!(saver.try_wait().unwrap().is_none());
        }
        std::thread::sleep(Duration::from_micros(random.u64(..8000)));
        saver.kill().and_then(|()| saver.wait()).unwrap();
        let found = open(&path).unwrap();
        assert!(versions.iter().any(|version| *version.recipe() == found));
    }
}
