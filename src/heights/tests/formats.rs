use exr::prelude::{Blocks, Encoding, FlatSamples, LineOrder, Vec2, f16};
use png::{BitDepth, ColorType};
use tiff::{
    encoder::{Compression, DeflateLevel, colortype},
    tags::Tag,
};

use super::{
    files::{self, Geo, bytes},
    *,
};
use crate::heights::Numbers;

const SIZE: [usize; 2] = [139, 133];

#[track_caller]
fn assert_holds(map: &Heightmap, size: [usize; 2], heights: &[f32]) {
    assert_eq!(size_at(map, 0), size);
    assert!(numbers(map, 0) == heights);
    assert_eq!(map.range, [f32::min, f32::max].map(|end| heights.iter().copied().reduce(end).unwrap()));
}

#[test]
fn png_of_each_colour_type_and_depth() {
    use ColorType::*;
    let heights = ground(SIZE);
    let wide: Vec<f32> = heights.iter().map(|height| height * 259.0).collect();
    for (colour, greys, alphas) in [(Grayscale, 1, 0), (GrayscaleAlpha, 1, 1), (Rgb, 3, 0), (Rgba, 3, 1)] {
        for (depth, length, heights) in [(BitDepth::Eight, 1, &heights), (BitDepth::Sixteen, 2, &wide)] {
            let pixel = |&height| [(height as u16).to_be_bytes()[2 - length..].repeat(greys), vec![9; alphas * length]];
            let data: Vec<u8> = heights.iter().flat_map(pixel).flatten().collect();
            let map = read("a.png", &files::png(SIZE, colour, depth, &[], &data));
            assert_holds(&map, SIZE, heights);
            assert_eq!(map.numbers, Numbers::Codes([0.0, [255.0, 65535.0][length - 1]]));
            assert!(!map.is_in_metres && map.notes.is_empty());
        }
    }
    let two_bits = |colour, palette: &[u8]| files::png([4, 1], colour, BitDepth::Two, palette, &[0b00_01_10_11]);
    assert_holds(&read("a.png", &two_bits(Grayscale, &[])), [4, 1], &[0.0, 85.0, 170.0, 255.0]);
    let mut palette = [[9; 3], [7; 3], [5; 3], [3; 3]].concat();
    assert_holds(&read("a.png", &two_bits(Indexed, &palette)), [4, 1], &[9.0, 7.0, 5.0, 3.0]);
    palette[11] = 4;
    assert_refused("a.png", &two_bits(Indexed, &palette), "colour picture");
}

#[test]
fn interlaced_png() {
    for size in [[1, 1], [1, 9], [9, 1], [2, 2], [4, 5], [5, 4], SIZE] {
        assert_holds(&read("a.png", &files::interlaced_png(size, &ground(size))), size, &ground(size));
    }
}

#[test]
fn raw_takes_its_type_and_size_from_its_length() {
    let (size, heights) = ([130; 2], ground([130; 2]));
    let codes = bytes(&heights, |height| (height as u16).to_le_bytes());
    let floats = bytes(&heights, f32::to_le_bytes);
    for data in [&codes, &floats, &bytes(&heights, |height| [height as u8])] {
        let map = read("a.raw", data);
        assert_holds(&map, size, &flipped(&heights, 130));
        assert!(has_note(&map, "130 x 130") && has_note(&map, "--rows north") && !has_note(&map, "smoother"));
    }
    assert_holds(&read("a.r16", &codes), size, &heights);
    assert_holds(&read("a.r32", &floats), size, &heights);

    // It is as long as a square of bytes.
    let half = &codes[..codes.len() / 2];
    assert_refused("a.raw", half, "--raw-size WxH");
    let reading = Reading { raw_size: Some([130, 65]), south_first: Some(false), ..Reading::default() };
    assert_holds(&try_read("a.raw", half, reading).unwrap(), [130, 65], &heights[..130 * 65]);
    assert!(try_read("a.r16", &codes, reading).is_err());
}

#[test]
fn raw_names_the_smoother_byte_order() {
    let heights: Vec<f32> = ground([130; 2]).iter().map(|height| height * 77.0).collect();
    let codes = bytes(&heights, |height| (height as u16).to_be_bytes());
    for (name, data) in [("a.r16", codes), ("a.r32", bytes(&heights, f32::to_be_bytes))] {
        assert!(has_note(&read(name, &data), "try --big-endian"), "{name}");
        let map = try_read(name, &data, Reading { big_endian: true, ..Reading::default() }).unwrap();
        assert_holds(&map, [130; 2], &heights);
        assert!(!has_note(&map, "endian"));
    }
}

#[test]
fn npy_of_each_type_and_order() {
    let heights: Vec<f32> = ground(SIZE).iter().map(|height| (height / 2.0).floor()).collect();
    for (kind, data) in [
        ("|u1", bytes(&heights, |height| [height as u8])),
        ("|i1", bytes(&heights, |height| [height as u8])),
        (">u2", bytes(&heights, |height| (height as u16).to_be_bytes())),
        ("<i2", bytes(&heights, |height| (height as i16).to_le_bytes())),
        ("<u4", bytes(&heights, |height| (height as u32).to_le_bytes())),
        (">i4", bytes(&heights, |height| (height as i32).to_be_bytes())),
        ("<u8", bytes(&heights, |height| (height as u64).to_le_bytes())),
        ("<i8", bytes(&heights, |height| (height as i64).to_le_bytes())),
        ("<f2", bytes(&heights, |height| f16::from_f32(height).to_le_bytes())),
        (">f8", bytes(&heights, |height| f64::from(height).to_be_bytes())),
    ] {
        let map = read("a.npy", &files::npy(kind, "133, 139", false, &data));
        assert_holds(&map, SIZE, &heights);
        assert!(map.is_in_metres);
    }

    let columns: Vec<f32> = (0..139).flat_map(|x| heights[x..].iter().step_by(139)).copied().collect();
    let fortran = files::npy("<f4", "133, 139, 1", true, &bytes(&columns, f32::to_le_bytes));
    for (south_first, heights) in [(true, flipped(&heights, 139)), (false, heights.clone())] {
        let reading = Reading { south_first: Some(south_first), ..Reading::default() };
        let plain = read("a.npy", &files::npy_floats(SIZE, &heights));
        assert!(all_levels(&try_read("a.npy", &fortran, reading).unwrap()) == all_levels(&plain));
    }
    assert_refused("a.npy", &files::npy("<c8", "1, 1", false, &[0; 8]), "integers or floats");
    assert_refused("a.npy", &files::npy("|u1", "8,", false, &[0; 8]), "two dimensions");
}

#[test]
fn exr_in_lines_and_tiles() {
    let heights = ground(SIZE);
    let floats = || FlatSamples::F32(heights.clone());
    let halves = || FlatSamples::F16(heights.iter().copied().map(f16::from_f32).collect());
    let other = || FlatSamples::F16(vec![f16::ONE; heights.len()]);
    let upwards = Encoding { line_order: LineOrder::Decreasing, ..Encoding::UNCOMPRESSED };
    let tiled = Encoding { blocks: Blocks::Tiles(Vec2(48, 50)), ..Encoding::FAST_LOSSLESS };
    for (encoding, channels) in [
        (Encoding::SMALL_LOSSLESS, vec![("A", other()), ("R", floats()), ("Y", other())]),
        (upwards, vec![("A", other()), ("Y", halves())]),
        (tiled, vec![("height", floats())]),
    ] {
        let map = read("a.exr", &files::exr(SIZE, encoding, channels));
        assert_holds(&map, SIZE, &heights);
        assert_eq!(map.numbers, Numbers::Floats);
    }
    assert_refused("a.exr", &files::exr(SIZE, tiled, vec![("U", other()), ("V", other())]), "R or Y");
}

#[test]
fn tiff_in_strips_and_tiles() {
    let (heights, plain) = (ground(SIZE), Geo::default());
    let codes: Vec<u16> = heights.iter().map(|&height| height as u16).collect();
    let mut greys: Vec<u8> = heights.iter().flat_map(|&height| [height as u8; 3]).collect();
    for (file, is_in_metres) in [
        (files::tiff::<colortype::Gray16>(SIZE, Compression::Lzw, &plain, &codes), false),
        (files::tiff::<colortype::Gray32Float>(SIZE, Compression::Deflate(DeflateLevel::Fast), &plain, &heights), true),
        (files::tiff::<colortype::RGB8>(SIZE, Compression::Uncompressed, &plain, &greys), false),
        (files::tiled_tiff(SIZE, 1, false, &heights), false),
        (files::tiled_tiff(SIZE, 3, false, &heights), false),
    ] {
        let map = read("a.tif", &file);
        assert_holds(&map, SIZE, &heights);
        assert_eq!((map.is_in_metres, map.cell), (is_in_metres, None));
    }
    assert!(has_note(&read("a.tif", &files::tiled_tiff(SIZE, 1, true, &heights)), "filled 256 "));
    greys[100] += 1;
    assert_refused("a.tif", &files::tiff::<colortype::RGB8>(SIZE, Compression::Lzw, &plain, &greys), "colour picture");
}

#[test]
fn geotiff_gives_cells_and_no_data() {
    let open = |geo| read("a.tif", &files::tiff::<colortype::Gray16>([1, 2], Compression::Lzw, &geo, &[5, 65535]));
    let doubles =
        &[(Tag::ModelPixelScaleTag, &[0.5, 0.5, 0.0][..]), (Tag::ModelTiepointTag, &[0., 0., 0., 7., 60.5, 0.])];
    let map = open(Geo { doubles, keys: &[[1024, 2]], no_data: Some("65535") });
    // At 60 degrees, a degree is 55,800 m by 111,412 m.
    assert_eq!(map.cell.unwrap().map(f64::round), [27_900.0, 55_706.0]);
    assert!(map.is_in_metres && has_note(&map, "filled 1 "));
    assert_holds(&map, [1, 2], &[5.0; 2]);
    assert_eq!(open(Geo { doubles, keys: &[[1024, 1], [3076, 9002]], no_data: None }).cell, Some([0.1524; 2]));

    let matrix = [30., 0., 0., 9., 0., 20., 0., 9., 0., 0., 0., 0., 0., 0., 0., 1.];
    let map = open(Geo { doubles: &[(Tag::ModelTransformationTag, &matrix)], ..Geo::default() });
    assert_eq!(map.cell, Some([30.0, 20.0]));
    assert_holds(&map, [1, 2], &[65535.0, 5.0]);
}

#[test]
fn srtm_zipped_or_not() {
    let heights: Vec<f32> = ground([121; 2]).iter().map(|height| height - 11.0).collect();
    let tile = bytes(&heights, |height| (height as i16).to_be_bytes());
    let zip = files::zip(&[("__MACOSX/._N43E007.hgt", b"twin"), ("tiles/N43E007.hgt", &tile)]);
    for map in [read("N43E007.hgt", &tile), read("s44w070.HGT", &tile), read("a.zip", &zip)] {
        assert_holds(&map, [121; 2], &heights);
        assert_eq!(map.cell.unwrap().map(f64::round), [674.0, 926.0]);
        assert_eq!((map.numbers, map.is_in_metres), (Numbers::Codes([-32768.0, 32767.0]), true));
    }
    assert!(has_note(&read("a.hgt", &tile), "equator"));
    assert_refused("a.zip", &files::zip(&[("a.png", b"picture")]), "0 .hgt files");
}
