//! The pictures that the code-made plants share. They hold tones, which the plants' colours are multiplied by.

use std::sync::LazyLock;

use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};

use super::{
    Dice,
    faces::{speckle, value_noise},
};
use crate::assets::SKIN_SIDE;

#[derive(Clone, Copy)]
pub(crate) enum SharedSkin {
    Bark = 1,
    BirchBark,
    Ribs,
    Stone,
    BlockLeaves,
    BlockBark,
    BlockStone,
    Leaves,
    FineLeaves,
    Bough,
    Frond,
    Reeds,
    /// A tuft's green is the tone of its blades, and its red that of its petals. One with flowers follows each.
    Tuft,
    BlockTuft = Self::Tuft as isize + 2,
}

/// A white one, and then each [`SharedSkin`].
pub(crate) fn shared_skins() -> &'static [RgbaImage] {
    static SKINS: LazyLock<Vec<RgbaImage>> = LazyLock::new(|| {
        let texel = |at: Vec2| (at * 16.0).as_uvec2();
        vec![
            tones(|_| 1.0),
            tones(|at| {
                0.42 + 0.7
                    * (value_noise(at, [18, 4], 1) - 0.5).abs().sqrt()
                    * (0.75 + 0.4 * value_noise(at, [60, 30], 2))
            }),
            tones(
                |at| if value_noise(at, [5, 30], 3) + 0.3 * value_noise(at, [20, 60], 4) > 0.92 { 0.3 } else { 0.96 },
            ),
            tones(|at| 0.72 + 0.28 * ((at.x * 14.0).fract() * 2.0 - 1.0).abs()),
            tones(|at| {
                0.68 + 0.14 * value_noise(at, [5, 7], 5)
                    + 0.1 * value_noise(at, [19, 23], 6)
                    + 0.1 * value_noise(at, [70, 70], 7)
            }),
            tones(|at| [0.48, 0.72, 0.86, 0.86, 1.0][(speckle(texel(at), 8) * 5.0) as usize]),
            tones(|at| 0.66 + 0.26 * speckle(texel(at) / UVec2::new(1, 6), 9) + 0.08 * speckle(texel(at), 10)),
            tones(|at| 0.76 + 0.16 * speckle(texel(at) / UVec2::new(3, 2), 11) + 0.08 * speckle(texel(at), 12)),
            spray(130, 0.105),
            spray(300, 0.058),
            bough(),
            frond(),
            reeds(),
            tuft(false),
            tuft(true),
            pixelated(block_tuft(false)),
            pixelated(block_tuft(true)),
        ]
    });
    &SKINS
}

fn tones(tone: impl Fn(Vec2) -> f32) -> RgbaImage {
    RgbaImage::from_fn(SKIN_SIDE, SKIN_SIDE, |x, y| opaque([tone(Vec2::new(x as f32, y as f32) / SKIN_SIDE as f32); 3]))
}

fn opaque(color: [f32; 3]) -> Rgba<u8> {
    let [red, green, blue] = color.map(|part| (part * 255.0) as u8);
    Rgba([red, green, blue, 255])
}

/// A clear picture, whose places run from 0 to 1, with y upward.
struct Canvas {
    picture: RgbaImage,
    dice: Dice,
}

impl Canvas {
    fn new() -> Self {
        Self { picture: RgbaImage::new(SKIN_SIDE, SKIN_SIDE), dice: Dice(0) }
    }

    /// A stroke whose half width and colour depend on how far along it is, from 0 to 1.
    fn stroke(&mut self, [from, to]: [Vec2; 2], half_width: impl Fn(f32) -> f32, color: impl Fn(f32) -> [f32; 3]) {
        let side = SKIN_SIDE as f32;
        let margin = half_width(0.0).max(half_width(0.4)).max(half_width(1.0)) * 1.2;
        // The outermost texels stay clear, or the skin would bleed round as it repeats.
        let [first, last] = [from.min(to) - margin, from.max(to) + margin]
            .map(|at| (at * side).clamp(Vec2::ONE, Vec2::splat(side - 2.0)).as_uvec2());
        let along = (to - from) / from.distance_squared(to);
        let across = (to - from).normalize().perp();
        for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
            let offset = (Vec2::new(x as f32, y as f32) + 0.5) / side - from;
            let share = offset.dot(along);
            if (0.0..=1.0).contains(&share) && offset.dot(across).abs() < half_width(share) {
                self.picture.put_pixel(x, SKIN_SIDE - 1 - y, opaque(color(share)));
            }
        }
    }

    /// A pointed oval, lighter towards its tip.
    fn leaf(&mut self, ends: [Vec2; 2], half_width: f32, tone: f32) {
        self.stroke(
            ends,
            |share| half_width * 2.6 * share.sqrt() * (1.0 - share),
            |share| [tone * (0.86 + 0.14 * share); 3],
        );
    }

    fn twig(&mut self, ends: [Vec2; 2], half_width: f32) {
        self.stroke(ends, |share| half_width * (1.0 - 0.6 * share), |_| [0.62, 0.46, 0.5]);
    }

    /// A blade that bends over as it rises from the bottom edge. Returns its tip.
    fn blade(&mut self, foot: f32, height: f32, half_width: f32, color: impl Fn(f32) -> [f32; 3]) -> Vec2 {
        const PIECES: u32 = 4;
        let bend = ((foot - 0.5) * 0.5 + self.dice.between(-0.16, 0.16)).clamp(0.03 - foot, 0.97 - foot);
        let at = |share: f32| Vec2::new(foot + bend * share * share, height * share);
        for piece in 0..PIECES {
            let whole = |share: f32| (piece as f32 + share) / PIECES as f32;
            self.stroke(
                [at(whole(-0.03)), at(whole(1.0))],
                |share| half_width * (1.02 - whole(share).powi(2)),
                |share| color(whole(share)),
            );
        }
        at(1.0)
    }
}

/// Leaves of some length on twigs that fan out from the bottom.
fn spray(leaves: u32, length: f32) -> RgbaImage {
    const TWIGS: u32 = 11;
    let mut canvas = Canvas::new();
    let twigs: Vec<[Vec2; 2]> = (0..TWIGS)
        .map(|twig| {
            let angle = (twig as f32 / (TWIGS - 1) as f32 - 0.5) * 4.4;
            let tip = 0.5 + Vec2::new(angle.sin(), angle.cos()) * (0.5 - length) * canvas.dice.between(0.72, 1.0);
            [Vec2::new(0.5, 0.08 + 0.4 * tip.y), tip]
        })
        .collect();
    canvas.twig([Vec2::new(0.5, 0.1), Vec2::splat(0.5)], 0.007);
    twigs.iter().for_each(|&twig| canvas.twig(twig, 0.005));
    for index in 0..leaves {
        let [from, to] = twigs[(index % TWIGS) as usize];
        let stalk = from.lerp(to, canvas.dice.between(0.02, 1.0).sqrt());
        let towards = Vec2::from_angle(canvas.dice.between(-1.5, 1.5)).rotate((to - from).normalize());
        // Those that are painted later lie on top, in the light.
        let tone = 0.72 + 0.18 * index as f32 / leaves as f32 + canvas.dice.between(0.0, 0.1);
        canvas.leaf([stalk, stalk + towards * length], length * 0.31, tone);
    }
    canvas.picture
}

/// A spruce's bough: shoots on both sides of a stem, each thick with needles.
fn bough() -> RgbaImage {
    const SHOOTS: u32 = 15;
    let mut canvas = Canvas::new();
    canvas.twig([Vec2::new(0.5, 0.0), Vec2::new(0.5, 0.9)], 0.014);
    let shoots = (0..SHOOTS).flat_map(|shoot| [(shoot, -1.0), (shoot, 1.0)]);
    for (shoot, side) in shoots.chain([(SHOOTS - 1, 0.0)]) {
        let share = (shoot as f32 + canvas.dice.between(0.0, 0.8)) / SHOOTS as f32;
        let from = Vec2::new(0.5, 0.04 + 0.78 * share);
        let reach =
            0.47 * (share * 4.0 + 0.35).min(1.0) * (1.15 - share).min(1.0).sqrt() * canvas.dice.between(0.7, 1.0);
        let to = from + Vec2::new(side * reach, 0.15 + 0.1 * (1.0 - share));
        canvas.leaf([from, to], 0.02, 0.72);
        for needle in 0..36 {
            let along = needle as f32 / 36.0;
            let towards = Vec2::from_angle(if needle % 2 == 0 { 0.75 } else { -0.75 }).rotate((to - from).normalize());
            let tone = 0.7 + 0.22 * along + canvas.dice.between(0.0, 0.08);
            canvas.leaf([from.lerp(to, along), from.lerp(to, along) + towards * 0.045], 0.0055, tone);
        }
    }
    canvas.picture
}

fn frond() -> RgbaImage {
    const LEAFLETS: u32 = 30;
    let mut canvas = Canvas::new();
    for (leaflet, side) in (2..LEAFLETS).flat_map(|leaflet| [(leaflet, -1.0), (leaflet, 1.0)]) {
        let share = leaflet as f32 / LEAFLETS as f32;
        let from = Vec2::new(0.5, share * 0.9);
        let reach = 0.5 * (share * 3.0 + 0.3).min(1.0) * (2.4 - 2.2 * share).min(1.0);
        let tone = canvas.dice.between(0.8, 1.0);
        canvas.leaf([from, from + Vec2::new(side * reach, 0.11)], 0.014, tone);
    }
    canvas.stroke([Vec2::new(0.5, 0.0), Vec2::new(0.5, 0.95)], |share| 0.03 * (1.1 - share), |_| [1.0, 0.95, 0.9]);
    canvas.picture
}

fn reeds() -> RgbaImage {
    let mut canvas = Canvas::new();
    for index in 0..30 {
        let [foot, height, tone] =
            [(0.12, 0.88), (0.55, 0.92), (0.7, 1.0)].map(|(least, most)| canvas.dice.between(least, most));
        let tip = canvas.blade(foot, height, 0.011, |share| [tone * (0.8 + 0.2 * share); 3]);
        if index % 4 == 0 {
            canvas.stroke([tip - Vec2::Y * 0.05, tip + Vec2::Y * 0.05], |_| 0.013, |_| [0.72, 0.45, 0.6]);
        }
    }
    canvas.picture
}

fn tuft(has_flowers: bool) -> RgbaImage {
    let mut canvas = Canvas::new();
    for _ in 0..if has_flowers { 24 } else { 46 } {
        let [foot, height, tone] =
            [(0.1, 0.9), (0.35, 0.98), (0.6, 1.0)].map(|(least, most)| canvas.dice.between(least, most));
        let height = height * if has_flowers { 0.7 } else { 1.0 };
        // Its foot has the ground's own tone, or the card's lower edge would show.
        canvas.blade(foot, height, 0.009, |share| [0.0, 0.74 + (tone - 0.74) * share.sqrt(), 0.0]);
    }
    for flower in 0..if has_flowers { 5 } else { 0 } {
        let height = canvas.dice.between(0.6, 0.9);
        let tip = canvas.blade(0.25 + 0.12 * flower as f32, height, 0.007, |_| [0.0, 0.75, 0.0]);
        for petal in 0..6 {
            let end = tip + Vec2::from_angle(petal as f32 * 1.047 + flower as f32) * 0.05;
            canvas.stroke(
                [tip, end],
                |share| 0.05 * share.sqrt() * (1.0 - share) + 0.004,
                |share| [0.8 + 0.2 * share, 0.0, 0.0],
            );
        }
    }
    canvas.picture
}

/// Sixteen texels a side.
fn block_tuft(has_flowers: bool) -> RgbaImage {
    let height_of = |x: u32| {
        if x % 3 == 2 { 2 } else { 4 + (speckle(UVec2::new(x, 0), 13) * if has_flowers { 4.0 } else { 11.0 }) as u32 }
    };
    RgbaImage::from_fn(16, 16, |x, y| {
        let up = 15 - y;
        let from_bloom = x.abs_diff(7) + up.abs_diff(12);
        if has_flowers && from_bloom <= 2 {
            opaque([1.0 - 0.1 * from_bloom as f32, 0.0, 0.0])
        } else if (1..15).contains(&x) && up < height_of(x) || has_flowers && x == 7 && up < 12 {
            opaque([0.0, 0.6 + 0.012 * up as f32 + 0.14 * speckle(UVec2::new(x, y / 2), 14), 0.0])
        } else {
            Rgba([0; 4])
        }
    })
}

fn pixelated(small: RgbaImage) -> RgbaImage {
    RgbaImage::from_fn(SKIN_SIDE, SKIN_SIDE, |x, y| *small.get_pixel(x * 16 / SKIN_SIDE, y * 16 / SKIN_SIDE))
}
