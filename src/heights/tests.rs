mod caching;
mod damage;
mod files;
mod filling;
mod formats;

use std::path::Path;

use super::{Heightmap, Reading};

/// Rough ground from 0 to 250, row by row, in whole numbers that every type can hold.
fn ground([width, height]: [usize; 2]) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(width as u64);
    let at = |index: usize| (index % width * 140 / width + index / width * 100 / height) as f32;
    (0..width * height).map(|index| at(index) + f32::from(random.u8(..3))).collect()
}

fn try_read(name: &str, bytes: &[u8], reading: Reading) -> Result<Heightmap, String> {
    Heightmap::from_bytes(Path::new(name), bytes, reading)
}

#[track_caller]
fn read(name: &str, bytes: &[u8]) -> Heightmap {
    try_read(name, bytes, Reading::default()).unwrap()
}

#[track_caller]
fn assert_refused(name: &str, bytes: &[u8], words: &str) {
    let problem = try_read(name, bytes, Reading::default()).err().expect("it was read");
    assert!(problem.contains(words), "{problem}");
}

fn size_at(map: &Heightmap, level: u32) -> [usize; 2] {
    map.size.map(|side| side.div_ceil(1 << level) as usize)
}

fn numbers(map: &Heightmap, level: u32) -> Vec<f32> {
    let [width, height] = size_at(map, level);
    let mut cursor = map.cursor(level);
    (0..width * height).map(|index| cursor.at((index % width) as i64, (index / width) as i64)).collect()
}

fn all_levels(map: &Heightmap) -> Vec<Vec<f32>> {
    (0..map.levels()).map(|level| numbers(map, level)).collect()
}

fn flipped(heights: &[f32], width: usize) -> Vec<f32> {
    heights.chunks(width).rev().flatten().copied().collect()
}

fn has_note(map: &Heightmap, words: &str) -> bool {
    map.notes.iter().any(|note| note.contains(words))
}

#[test]
fn each_level_is_the_mean_of_the_one_before() {
    for size in [[1, 1], [1, 300], [257, 1], [128, 256], [301, 263]] {
        let map = read("a.npy", &files::npy_floats(size, &ground(size)));
        assert_eq!(size_at(&map, map.levels() - 1), [1, 1]);
        for level in 1..map.levels() {
            assert_ne!(size_at(&map, level - 1), [1, 1]);
            let (width, mut finer) = (size_at(&map, level)[0], map.cursor(level - 1));
            for (index, mean) in numbers(&map, level).into_iter().enumerate() {
                let [x, z] = [index % width, index / width].map(|along| 2 * along as i64);
                let sum = finer.at(x, z) + finer.at(x + 1, z) + finer.at(x, z + 1) + finer.at(x + 1, z + 1);
                assert!((mean - sum / 4.0).abs() < 1e-4 && (map.range[0]..=map.range[1]).contains(&mean));
            }
        }
    }
}

#[test]
fn a_cursor_holds_to_the_edges_and_crosses_tiles() {
    let (size, heights) = ([700, 131], ground([700, 131]));
    let map = read("a.npy", &files::npy_floats(size, &heights));
    let expected = |x: i64, z: i64| heights[(z.clamp(0, 130) * 700 + x.clamp(0, 699)) as usize];
    let mut cursor = map.cursor(0);
    for z in (-3..4).chain(123..135) {
        for x in -3..704 {
            let block = [-1, 0, 1, 2].map(|down| [-1, 0, 1, 2].map(|across| expected(x + across, z + down)));
            assert_eq!(cursor.around(x, z), block);
        }
    }
    assert_eq!(cursor.around(i64::MAX, i64::MIN), [[heights[699]; 4]; 4]);
}

#[test]
fn names_are_known_in_any_case() {
    assert!(["a.PNG", "b/N43E007.hgt.zip", "a.Tiff"].iter().all(|name| Heightmap::is_heightmap_name(Path::new(name))));
    assert!(!["a.toml", "png", ""].iter().any(|name| Heightmap::is_heightmap_name(Path::new(name))));
    assert_refused("a.jpg", b"picture", ".png, .raw");
}
