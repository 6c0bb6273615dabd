//! The plants and rocks of smooth worlds.

use glam::{Vec2, Vec3};

use super::{
    SharedSkin,
    builder::{Builder, Cover, Crown, ROOT_DEPTH},
    heading, own_color,
};
use crate::{assets::Model, field::ObjectKind};

const BARK: Cover = Cover { skin: SharedSkin::Bark, color: Vec3::new(0.3, 0.235, 0.155), is_tinted: false };
const BIRCH_BARK: Cover = Cover { skin: SharedSkin::BirchBark, color: Vec3::new(0.74, 0.71, 0.64), is_tinted: false };

pub(super) fn model(kind: ObjectKind, variant: u32) -> Model {
    let mut builder = Builder::new(u64::from(variant) + 1);
    let cover = |skin| Cover { skin, color: own_color(kind), is_tinted: true };
    let size = variant as f32;
    match kind {
        ObjectKind::Conifer => conifer(&mut builder, cover(SharedSkin::Bough), 13.0 + 2.5 * size),
        ObjectKind::Broadleaf => {
            let crown = Crown {
                middle: Vec3::Y * (6.8 + size),
                radii: Vec3::new(4.3 - 0.25 * size, 3.5 + 0.7 * size, 4.3 - 0.25 * size),
            };
            crowned(
                &mut builder,
                [BARK, cover(SharedSkin::Leaves)],
                crown,
                Build { trunk: 0.33, lobes: 9, sprays: 13, spray: 2.5 },
            );
        }
        ObjectKind::Birch => {
            let crown = Crown { middle: Vec3::Y * (7.6 + 1.5 * size), radii: Vec3::new(2.4, 4.4 + 0.6 * size, 2.4) };
            crowned(
                &mut builder,
                [BIRCH_BARK, cover(SharedSkin::FineLeaves)],
                crown,
                Build { trunk: 0.17, lobes: 9, sprays: 11, spray: 2.0 },
            );
        }
        ObjectKind::Acacia => {
            let crown =
                Crown { middle: Vec3::Y * (6.2 + size), radii: Vec3::new(5.0 + 0.6 * size, 0.9, 5.0 + 0.6 * size) };
            crowned(
                &mut builder,
                [BARK, cover(SharedSkin::FineLeaves)],
                crown,
                Build { trunk: 0.26, lobes: 8, sprays: 14, spray: 2.4 },
            );
        }
        ObjectKind::Shrub => {
            let crown = Crown { middle: Vec3::Y * 0.45, radii: Vec3::new(1.1, 0.85 + 0.35 * size, 1.1) };
            builder.foliage(cover(SharedSkin::FineLeaves), [crown; 2], 32, 1.15);
        }
        ObjectKind::Palm => palm(&mut builder, cover(SharedSkin::Frond), 8.5 + 3.0 * size),
        ObjectKind::Cactus => cactus(&mut builder, cover(SharedSkin::Ribs), 3.4 + 1.2 * size, 2 + variant),
        ObjectKind::Reeds => reeds(&mut builder, cover(SharedSkin::Reeds)),
        ObjectKind::Rock | ObjectKind::Model(_) => boulder(&mut builder, cover(SharedSkin::Stone)),
    }
    builder.model
}

/// Whorls of drooping boughs round a straight trunk.
fn conifer(builder: &mut Builder, needles: Cover, height: f32) {
    const WHORLS: u32 = 12;
    builder.tube(BARK, 5, &[(Vec3::Y * -ROOT_DEPTH, 0.34), (Vec3::Y * 0.8, 0.24), (Vec3::Y * height * 0.92, 0.03)]);
    let widest = 1.7 + height * 0.1;
    let shade = |position: Vec3| {
        let level = position.with_y(0.0);
        let reach = widest * (1.05 - position.y / height).max(0.1);
        (level.normalize_or_zero() + Vec3::Y * 0.65, (0.3 + 0.8 * level.length() / reach).min(1.1))
    };
    for whorl in 0..WHORLS {
        let share = whorl as f32 / WHORLS as f32;
        let boughs = if share < 0.6 { 6 } else { 4 };
        for bough in 0..boughs {
            let outward =
                heading((bough as f32 + builder.dice.between(-0.25, 0.25)) / boughs as f32 + whorl as f32 * 0.382);
            let length = (widest * (1.0 - share) + 0.35) * builder.dice.between(0.78, 1.12);
            let foot = Vec3::Y * height * (0.2 + 0.79 * share.powf(0.9) + builder.dice.between(-0.02, 0.02));
            let tip = foot + (outward + Vec3::Y * (0.55 * share - 0.52)) * length;
            // Two cards, like the roof of a tent, so that it shows from every side.
            for lean in [-0.75, 0.75] {
                builder.card(needles, [foot, tip], (outward.cross(Vec3::Y) + Vec3::Y * lean) * length * 0.3, shade);
            }
        }
    }
    for aside in [Vec3::X, Vec3::Z] {
        builder.card(needles, [Vec3::Y * height * 0.86, Vec3::Y * height * 1.04], aside * 0.45, shade);
    }
}

struct Build {
    /// The trunk's radius.
    trunk: f32,
    lobes: u32,
    /// How many sprays of leaves each lobe has, and their size.
    sprays: u32,
    spray: f32,
}

/// A trunk that forks into limbs, each with a lobe of the crown at its end.
fn crowned(builder: &mut Builder, [bark, leaves]: [Cover; 2], crown: Crown, build: Build) {
    let lean = heading(builder.dice.between(0.0, 1.0)) * 0.25;
    let is_flat = crown.radii.y < 1.5;
    let fork = lean + Vec3::Y * if is_flat { crown.middle.y * 0.38 } else { crown.middle.y - crown.radii.y };
    let top = crown.middle - lean;
    let radius = build.trunk;
    let trunk = [
        (Vec3::Y * -ROOT_DEPTH, radius * 1.7),
        (Vec3::Y * 0.6, radius * 1.05),
        (fork, radius * 0.85),
        (top, radius * 0.25),
    ];
    builder.tube(bark, 6, &trunk[..if is_flat { 3 } else { 4 }]);
    for lobe in 0..build.lobes {
        // A spiral from the top down, which spaces them evenly.
        let y = 1.0 - 1.65 * lobe as f32 / (build.lobes - 1) as f32;
        let outward = heading(lobe as f32 * 0.382) * (1.0 - y * y).sqrt() + Vec3::Y * y;
        let middle = crown.middle + outward * crown.radii * builder.dice.between(0.5, 0.72);
        let radii = Vec3::splat(crown.radii.x * builder.dice.between(0.42, 0.56)).min(crown.radii * 0.7);
        let start = if is_flat { fork } else { fork.lerp(top, ((y + 0.65) * 0.5).min(0.9)) };
        let elbow = start.lerp(middle, 0.5) + Vec3::Y * if is_flat { 0.5 } else { -0.3 };
        builder.tube(bark, 3, &[(start, radius * 0.5), (elbow, radius * 0.33), (middle, radius * 0.12)]);
        builder.foliage(leaves, [Crown { middle, radii }, crown], build.sprays, build.spray);
    }
}

/// A bent trunk under a head of arching fronds.
fn palm(builder: &mut Builder, frond: Cover, height: f32) {
    const FRONDS: u32 = 17;
    const PIECES: u32 = 4;
    let along_trunk = |share: f32| Vec3::new(1.3 * share * share, height * share, 0.0);
    let trunk = [
        (Vec3::Y * -ROOT_DEPTH, 0.36),
        (along_trunk(0.06), 0.24),
        (along_trunk(0.4), 0.17),
        (along_trunk(0.7), 0.15),
        (along_trunk(1.0), 0.16),
    ];
    builder.tube(Cover { color: Vec3::new(0.42, 0.33, 0.23), ..BARK }, 6, &trunk);
    let head = along_trunk(1.0);
    for index in 0..FRONDS {
        let outward = heading(index as f32 * 0.382);
        let lift = 1.5 - 1.9 * index as f32 / FRONDS as f32;
        let length = builder.dice.between(3.4, 4.2);
        let rib = |share: f32| {
            head + ((outward + Vec3::Y * lift).normalize() * share - Vec3::Y * 0.5 * share * share) * length
        };
        for (piece, side) in (0..PIECES).flat_map(|piece| [(piece, -1.0), (piece, 1.0)]) {
            let [from, to] = [piece, piece + 1].map(|end| end as f32 / PIECES as f32);
            let aside = outward.cross(Vec3::Y) * side * 0.7 - Vec3::Y * 0.36;
            let edge = 0.5 + 0.5 * side;
            let uvs = [(0.5, from), (edge, from), (edge, to), (0.5, to)].map(|(u, share)| Vec2::new(u, 1.0 - share));
            builder.quad(frond, [rib(from), rib(from) + aside, rib(to) + aside, rib(to)], uvs, |position| {
                (
                    (position - head).normalize_or_zero() + Vec3::Y * 0.9,
                    (0.5 + 0.22 * position.distance(head)).min(1.0) * (0.9 + 0.12 * lift),
                )
            });
        }
    }
}

/// A ribbed column with arms that turn upward.
fn cactus(builder: &mut Builder, ribs: Cover, height: f32, arms: u32) {
    let rounded = |top: Vec3, radius: f32| {
        [(top - Vec3::Y * radius, radius), (top - Vec3::Y * radius * 0.3, radius * 0.7), (top, 0.0)]
    };
    builder.tube(ribs, 7, &[&[(Vec3::Y * -ROOT_DEPTH, 0.24)], &rounded(Vec3::Y * height, 0.27)[..]].concat());
    for arm in 0..arms {
        let outward = heading(arm as f32 * 0.43);
        let shoulder = Vec3::Y * height * builder.dice.between(0.3, 0.55);
        let elbow = shoulder + outward * 0.75;
        let top = elbow + Vec3::Y * height * builder.dice.between(0.26, 0.4);
        let bend = [(shoulder, 0.13), (elbow - outward * 0.2 + Vec3::Y * 0.05, 0.16), (elbow + Vec3::Y * 0.3, 0.18)];
        builder.tube(ribs, 6, &[bend, rounded(top, 0.18)].concat());
    }
}

fn reeds(builder: &mut Builder, stems: Cover) {
    for index in 0..16 {
        let foot = heading(index as f32 * 0.382) * (index as f32 / 16.0).sqrt() * 1.5 - Vec3::Y * 0.3;
        let tip = foot * 1.2 + builder.dice.direction() * 0.25 + Vec3::Y * builder.dice.between(1.8, 2.6);
        let aside = heading(builder.dice.between(0.0, 1.0)) * 0.65;
        builder.card(stems, [foot, tip], aside, |position| (position.with_y(2.2), (0.5 + 0.3 * position.y).min(1.05)));
    }
}

/// A ball with flats knocked off it, partly sunk.
fn boulder(builder: &mut Builder, stone: Cover) {
    const ACROSS: u32 = 3;
    let flats: Vec<(Vec3, f32)> =
        (0..14).map(|_| (builder.dice.direction(), builder.dice.between(0.55, 0.9))).collect();
    let stretch = Vec3::new(builder.dice.between(0.95, 1.3), builder.dice.between(0.7, 0.95), 0.95);
    let surface = |on_cube: Vec3| {
        let cut =
            |point: Vec3, &(normal, distance): &(Vec3, f32)| point - normal * (point.dot(normal) - distance).max(0.0);
        let point = flats.iter().fold(on_cube.normalize(), cut) * stretch;
        // It reaches deep, or it would stick out of a steep slope.
        point.with_y(point.y * if point.y < 0.0 { 2.4 } else { 1.0 } + 0.05)
    };
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let across = Vec3::new(normal.y, normal.z, normal.x);
        for cell in (0..ACROSS * ACROSS).map(|index| Vec2::new((index % ACROSS) as f32, (index / ACROSS) as f32)) {
            let uvs = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| (cell + corner) / ACROSS as f32);
            let [a, b, c, d] =
                uvs.map(|uv| surface(normal + across * (uv.x * 2.0 - 1.0) + normal.cross(across) * (uv.y * 2.0 - 1.0)));
            let facet = (c - a).cross(d - b).normalize();
            builder.quad(stone, [a, b, c, d], uvs, |position| {
                (facet + position * 0.35, (0.95 + 0.6 * position.y).clamp(0.6, 1.25))
            });
        }
    }
}
