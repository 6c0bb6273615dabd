use super::*;

const SIZE: [usize; 2] = [400, 300];

fn field(height: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    (0..SIZE[0] * SIZE[1]).map(|index| height((index % SIZE[0]) as f32, (index / SIZE[0]) as f32)).collect()
}

fn steepest_step(heights: &[f32]) -> f32 {
    let across = heights.chunks(SIZE[0]).flat_map(|row| row.windows(2).map(|pair| pair[0] - pair[1]));
    let down = heights.iter().zip(&heights[SIZE[0]..]).map(|(north, south)| north - south);
    across.chain(down).fold(0.0, |steepest, step| step.abs().max(steepest))
}

fn smoothed(heights: &[f32]) -> Heightmap {
    let codes = files::bytes(heights, |height| [height.round() as u8]);
    let file = files::png(SIZE, png::ColorType::Grayscale, png::BitDepth::Eight, &[], &codes);
    try_read("a.png", &file, Reading { smooth: true, ..Reading::default() }).unwrap()
}

#[test]
fn voids_are_filled_without_steps_and_counted() {
    let truth = field(|x, z| 100.0 + 0.5 * x + 0.25 * z);
    let mut heights = truth.clone();
    // A hole across four tiles, and a speck of each kind.
    heights.chunks_mut(SIZE[0]).take(170).skip(90).for_each(|row| row[200..300].fill(f32::NAN));
    for (index, void) in [f32::INFINITY, f32::NEG_INFINITY, -9999.0, -32768.0, f32::MIN].into_iter().enumerate() {
        heights[20 * SIZE[0] + 20 + index * 9] = void;
    }
    let map = read("a.npy", &files::npy_floats(SIZE, &heights));
    assert!(has_note(&map, "filled 8005 "));
    assert_eq!(map.range, [truth[0], truth[truth.len() - 1]]);
    let filled = numbers(&map, 0);
    for ((filled, own), truth) in filled.iter().zip(&heights).zip(&truth) {
        assert!((filled - truth).abs() <= if own == truth { 0.0 } else { 2.0 }, "{filled} for {truth}");
    }
    assert!(steepest_step(&filled) < 0.8, "{}", steepest_step(&filled));
    assert!(all_levels(&map).concat().iter().all(|number| (map.range[0]..=map.range[1]).contains(number)));
}

#[test]
fn one_height_fills_a_map_and_none_is_an_error() {
    let mut heights = field(|_, _| f32::NAN);
    assert_refused("a.npy", &files::npy_floats(SIZE, &heights), "no-data");
    heights[777] = 3.3;
    assert!(numbers(&read("a.npy", &files::npy_floats(SIZE, &heights)), 0).iter().all(|&number| number == 3.3));
}

#[test]
fn smoothing_turns_terraces_into_ramps_within_half_a_code() {
    let gentle = field(|x, z| 20.0 + x / 40.0 + z / 90.0);
    let hills = field(|x, z| 100.0 + 9.0 * (x / 50.0).sin() * (z / 60.0).cos());
    let steep = field(|x, z| 128.0 + 40.0 * (x / 20.0).sin() * (z / 25.0).cos());
    for (truth, most_slope_error) in [(gentle, 0.01), (hills, 0.03), (steep, 0.08)] {
        let map = smoothed(&truth);
        assert!(has_note(&map, "smoothed"));
        let heights = numbers(&map, 0);
        assert!(heights.iter().zip(&truth).all(|(height, truth)| (height - truth.round()).abs() < 0.5));
        assert!(all_levels(&map).concat().iter().all(|number| (map.range[0]..=map.range[1]).contains(number)));
        let errors: Vec<f32> = heights.iter().zip(&truth).map(|(height, truth)| height - truth).collect();
        let slope_errors: Vec<f32> =
            errors.iter().zip(&errors[SIZE[0]..]).map(|(north, south)| north - south).collect();
        let rms = |errors: &[f32]| (errors.iter().map(|error| error * error).sum::<f32>() / errors.len() as f32).sqrt();
        // The codes themselves are out by 0.29, and by a whole code at each terrace's edge.
        assert!(rms(&errors) < 0.2 && rms(&slope_errors) < most_slope_error);
    }
}

#[test]
fn smoothing_leaves_wide_flats_and_other_depths_alone() {
    let heights = numbers(&smoothed(&field(|x, _| if x < 50.0 { 4.0 * x } else { 77.0 })), 0);
    assert!(heights.chunks(SIZE[0]).all(|row| row[200..].iter().all(|height| (height - 77.0).abs() < 0.01)));

    let file = files::grey_png(SIZE, &ground(SIZE));
    let map = try_read("a.png", &file, Reading { smooth: true, ..Reading::default() }).unwrap();
    assert!(numbers(&map, 0) == ground(SIZE) && map.notes.is_empty());
}
