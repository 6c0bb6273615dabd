use exr::prelude::{Encoding, FlatSamples};
use tiff::{
    encoder::{Compression, colortype},
    tags::Tag,
};

use super::*;

fn one_of_each() -> Vec<(&'static str, Vec<u8>)> {
    let (size, heights) = ([20; 2], ground([20; 2]));
    let codes = files::bytes(&heights, |height| (height as u16).to_be_bytes());
    let doubles = &[(Tag::ModelPixelScaleTag, &[0.1; 3][..]), (Tag::ModelTiepointTag, &[9.0; 6])];
    let geo = files::Geo { doubles, keys: &[[1024, 2]], no_data: Some("7") };
    let exr = |encoding| files::exr(size, encoding, vec![("Y", FlatSamples::F32(heights.clone()))]);
    vec![
        ("a.png", files::grey_png(size, &heights)),
        ("a.png", files::interlaced_png(size, &heights)),
        ("a.npy", files::npy(">u2", "20, 20", true, &codes)),
        ("a.exr", exr(Encoding::SMALL_LOSSLESS)),
        ("a.exr", exr(Encoding::SMALL_FAST_LOSSLESS)),
        ("a.tif", files::tiff::<colortype::Gray32Float>(size, Compression::Lzw, &geo, &heights)),
        ("a.tif", files::tiled_tiff(size, 3, false, &heights)),
        ("a.zip", files::zip(&[("N43E007.hgt", &codes)])),
        ("a.hgt", codes.clone()),
        ("a.r16", codes),
    ]
}

#[test]
fn truncated_files_are_errors() {
    for (name, bytes) in one_of_each() {
        for length in (0..bytes.len() - 16).step_by(37) {
            let outcome = try_read(name, &bytes[..length], Reading::default());
            assert!(outcome.is_err_and(|problem| !problem.contains("gave up")), "{name} of {length} bytes");
        }
    }
}

#[test]
fn mutated_files_are_errors_or_maps() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, whole) in one_of_each() {
        for _ in 0..300 {
            let mut bytes = whole.clone();
            for _ in 0..random.usize(1..4) {
                let index = random.usize(..bytes.len());
                bytes[index] = [0, 255, random.u8(..)][random.usize(..3)];
            }
            match try_read(name, &bytes, Reading { smooth: true, ..Reading::default() }) {
                Ok(map) => assert!((map.range[0]..=map.range[1]).contains(&map.cursor(0).at(9, 9))),
                Err(problem) => assert!(!problem.contains("gave up"), "a decoder panicked on {name}"),
            }
        }
    }
}

#[test]
fn declared_sizes_are_checked() {
    assert_refused("a.png", &files::png_of_data([30_000; 2], false, &[0; 99]), "too few");
    assert_refused("a.png", &files::png_of_data([70_000, 1], true, &[0; 99]), "65,536");
    assert_refused("a.npy", &files::npy("<f4", "30000, 30000", true, &[0; 99]), "too few");
    assert_refused("a.npy", &files::npy("<f4", "60000, 60000", false, &[0; 99]), "2^30");
    assert_refused("a.npy", &files::npy("<f4", "0, 5", false, &[]), "no heights");
    assert_refused("a.npy", &files::npy("<f4", &"(".repeat(99), false, &[]), "not an array");
    assert_refused("a.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", "header");
}
