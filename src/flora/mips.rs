//! Ever smaller copies of a picture.

use image::{Rgba, RgbaImage};

/// A square picture, and its halves down to one texel. If it is `cut_out`, its alpha says where it has holes, and each
/// copy then covers as much as it does: plain means would thin a wood with distance.
pub(crate) fn mip_chain(picture: &RgbaImage, cut_out: bool) -> Vec<RgbaImage> {
    let mut levels = vec![picture.clone()];
    while let Some(last) = levels.last().filter(|last| last.width() > 1) {
        levels.push(halved(last, cut_out));
    }
    let cover = picture.pixels().filter(|texel| texel[3] >= 128).count() as f32 / picture.pixels().len() as f32;
    if cut_out && cover < 1.0 {
        levels[1..].iter_mut().for_each(|level| keep_cover(level, cover));
        // Filtering blends the holes' colours in, so each takes that of its surroundings.
        for index in (1..levels.len()).rev() {
            let [fine, coarse] = levels.get_disjoint_mut([index - 1, index]).expect("they differ");
            for (x, y, texel) in fine.enumerate_pixels_mut().filter(|(_, _, texel)| texel[3] == 0) {
                texel.0[..3].copy_from_slice(&coarse.get_pixel(x / 2, y / 2).0[..3]);
            }
        }
    }
    levels
}

fn halved(picture: &RgbaImage, cut_out: bool) -> RgbaImage {
    RgbaImage::from_fn(picture.width() / 2, picture.height() / 2, |x, y| {
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(right, down)| picture.get_pixel(2 * x + right, 2 * y + down).0.map(u32::from));
        let weights = four.map(|texel| if cut_out { texel[3] } else { 1 });
        let sum: u32 = weights.iter().sum();
        let mean = |part: usize| {
            (four.iter().zip(weights).map(|(texel, weight)| texel[part] * weight).sum::<u32>() + sum / 2) / sum.max(1)
        };
        Rgba(
            [mean(0), mean(1), mean(2), four.iter().map(|texel| texel[3]).sum::<u32>().div_ceil(4)]
                .map(|part| part as u8),
        )
    })
}

/// Scales the alphas so that `cover` of them are over a half.
fn keep_cover(level: &mut RgbaImage, cover: f32) {
    let mut alphas: Vec<u8> = level.pixels().map(|texel| texel[3]).collect();
    let holes = (((1.0 - cover) * alphas.len() as f32) as usize).min(alphas.len() - 1);
    let least_solid = u32::from(*alphas.select_nth_unstable(holes).1).clamp(16, 140);
    level.pixels_mut().for_each(|texel| texel[3] = (u32::from(texel[3]) * 140 / least_solid).min(255) as u8);
}
