//! The bent prefabs. Each fills a lot from -1 to 1 along x and z, with y in metres above the deck.
//! A street runs along z, a T is closed to the north, and a turn joins the south and the east.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    KERB, Side,
    land::COVER,
    mesh::{Finish, Mesh},
};
use crate::shaders::shared::city::{ASPHALT, ASPHALT_HALF, LAMP, LANES, LAWN, PAVING, PLAIN, ROAD_HALF};

pub(super) const ROADWAY: Finish = Finish(0x47484c, LANES);
const JUNCTION: Finish = Finish(ROADWAY.0, ASPHALT);
pub(super) const PAVEMENT: Finish = Finish(0xa8a49b, PAVING);
pub(super) const GRASS: Finish = Finish(0x66913f, LAWN);
pub(super) const PLAZA: Finish = Finish(0x9c9890, PAVING);
pub(super) const CONCRETE: Finish = Finish(0xb3b0a8, PLAIN);

/// The kerb's line, across the lot.
const EDGE: f32 = ASPHALT_HALF / ROAD_HALF;
const TOP: f32 = KERB as f32;
/// How far a deck's slab goes down, and how high a tunnel is inside, in metres.
const SLAB: f32 = 1.3;
const BORE: f32 = 6.0;
/// The pieces that a street or a quarter circle is made of.
const PIECES: usize = 8;

fn at(point: Vec2, y: f32) -> Vec3 {
    Vec3::new(point.x, y, point.y)
}

/// Sweeps a cross-section along a path. `path` maps a place across (-1..1) and along (0..1) onto the lot, and
/// each point of `section` says how the strip after it is finished. Strips face the left of their direction.
fn sweep(mesh: &mut Mesh, pieces: usize, path: impl Fn(f32, f32) -> Vec2, section: &[(f32, f32, Finish)]) {
    for (piece, strip) in (0..pieces).flat_map(|piece| section.windows(2).map(move |strip| (piece, strip))) {
        let [start, end] = [piece, piece + 1].map(|i| i as f32 / pieces as f32);
        let spots = [(strip[0], start), (strip[1], start), (strip[1], end), (strip[0], end)];
        let corners = spots.map(|((across, y, _), along)| at(path(across, along), y));
        let sideways = (path(1.0, start) - path(0.0, start)).normalize();
        let toward = at(sideways * (strip[0].1 - strip[1].1), strip[1].0 - strip[0].0);
        let pattern = |place: Vec3| {
            corners
                .iter()
                .position(|&corner| corner == place)
                .map_or(Vec2::ZERO, |i| Vec2::new(spots[i].0.0 * ROAD_HALF, spots[i].1 * 2.0 - 1.0))
        };
        mesh.polygon(&corners, toward, strip[0].2, pattern);
    }
}

fn straight(across: f32, along: f32) -> Vec2 {
    Vec2::new(across, along * 2.0 - 1.0)
}

/// Round the lot's south-east corner, which `across = 1` touches.
fn arc(across: f32, along: f32) -> Vec2 {
    Vec2::ONE - Vec2::from_angle((1.0 - along) * std::f32::consts::FRAC_PI_2) * (1.0 - across)
}

fn flat(mesh: &mut Mesh, corners: &[Vec2], y: f32, finish: Finish) {
    mesh.polygon(&corners.iter().map(|&corner| at(corner, y)).collect::<Vec<_>>(), Vec3::Y, finish, |place| {
        place.xz() * Vec2::new(ROAD_HALF, 1.0)
    });
}

/// A point of a prefab that is turned clockwise.
pub(super) fn turned(point: Vec2, turns: usize) -> Vec2 {
    Side::East.turned(turns).step().as_vec2().rotate(point)
}

fn roadway(mesh: &mut Mesh, pieces: usize, path: impl Fn(f32, f32) -> Vec2) {
    let section = [
        (-1.0, TOP, PAVEMENT),
        (-EDGE, TOP, CONCRETE),
        (-EDGE, 0.0, ROADWAY),
        (0.0, 0.0, ROADWAY),
        (EDGE, 0.0, CONCRETE),
        (EDGE, TOP, PAVEMENT),
        (1.0, TOP, PAVEMENT),
    ];
    sweep(mesh, pieces, path, &section);
}

/// The edge of the slab on one side. It also hides the seam with the next lot.
fn fascia(mesh: &mut Mesh, pieces: usize, side: Side) {
    sweep(
        mesh,
        pieces,
        |across, along| turned(straight(across, along), side as usize + 3),
        &[(1.0, TOP, CONCRETE), (1.0, -SLAB, CONCRETE)],
    );
}

/// Asphalt just below a piece's ends, where its neighbours' edges may round differently.
fn underlay(mesh: &mut Mesh, side: Side) {
    let path = |across: f32, along: f32| turned(Vec2::new(across, -0.98 - along * 0.04), side as usize);
    sweep(mesh, 1, path, &[(-1.0, -0.03, JUNCTION), (0.0, -0.03, JUNCTION), (1.0, -0.03, JUNCTION)]);
}

pub(super) fn street(mesh: &mut Mesh) {
    roadway(mesh, PIECES, straight);
    [Side::East, Side::West].into_iter().for_each(|side| fascia(mesh, PIECES, side));
    [Side::North, Side::South].into_iter().for_each(|side| underlay(mesh, side));
}

pub(super) fn turn(mesh: &mut Mesh) {
    roadway(mesh, PIECES, arc);
    for piece in 0..PIECES {
        let [a, b] = [piece, piece + 1].map(|i| arc(-1.0, i as f32 / PIECES as f32));
        flat(mesh, &[Vec2::NEG_ONE, a, b], TOP, PAVEMENT);
    }
    [Side::North, Side::West].into_iter().for_each(|side| fascia(mesh, 2, side));
}

/// A crossing, or with the north closed a T.
pub(super) fn junction(mesh: &mut Mesh, is_tee: bool) {
    sweep(mesh, 4, straight, &[-1.0, -EDGE, 0.0, EDGE, 1.0].map(|across| (across, 0.0, JUNCTION)));
    for turns in if is_tee { 0..2 } else { 0..4 } {
        sweep(
            mesh,
            4,
            |across, along| turned(arc(across, along), turns),
            &[(EDGE, 0.0, CONCRETE), (EDGE, TOP, PAVEMENT), (1.0, TOP, PAVEMENT)],
        );
    }
    if is_tee {
        sweep(
            mesh,
            2,
            |across, along| turned(straight(across, along), 3),
            &[(EDGE, 0.0, CONCRETE), (EDGE, TOP, PAVEMENT), (1.0, TOP, PAVEMENT)],
        );
        fascia(mesh, 2, Side::North);
    }
}

/// A whole lot in one finish. It laps a little over its neighbours, below them, so that no seam opens.
pub(super) fn sheet(mesh: &mut Mesh, pieces: usize, y: f32, finish: Finish) {
    let section: Vec<_> = (0..=pieces).map(|i| (i as f32 / pieces as f32 * 2.0 - 1.0, y, finish)).collect();
    sweep(mesh, pieces, |across, along| straight(across, along) * 1.004, &section);
}

pub(super) fn far_street(mesh: &mut Mesh, pieces: usize) {
    sweep(mesh, pieces, straight, &[(-1.0, 0.0, ROADWAY), (1.0, 0.0, ROADWAY)]);
}

pub(super) fn far_junction(mesh: &mut Mesh) {
    sheet(mesh, 1, -0.02, JUNCTION);
}

/// A low wall along the east side.
pub(super) fn parapet(mesh: &mut Mesh) {
    sweep(
        mesh,
        PIECES,
        straight,
        &[(0.96, TOP, CONCRETE), (0.96, 1.15, CONCRETE), (1.01, 1.15, CONCRETE), (1.01, -SLAB, CONCRETE)],
    );
}

pub(super) fn soffit(mesh: &mut Mesh) {
    sweep(mesh, PIECES, straight, &[(1.0, -SLAB, CONCRETE), (-1.0, -SLAB, CONCRETE)]);
}

/// A tunnel's wall along the east side, with its strip of lights.
pub(super) fn tunnel_wall(mesh: &mut Mesh) {
    let lights = Finish(0xffe2b0, LAMP);
    sweep(
        mesh,
        PIECES,
        straight,
        &[(0.9, TOP, CONCRETE), (0.9, 4.4, lights), (0.89, 4.6, CONCRETE), (0.7, BORE, CONCRETE)],
    );
}

/// The ceiling, and a roof that shades it where the ground is left open.
pub(super) fn tunnel_roof(mesh: &mut Mesh) {
    sweep(mesh, PIECES, straight, &[(1.0, BORE, CONCRETE), (-1.0, BORE, CONCRETE)]);
    sweep(mesh, 2, straight, &[(-1.0, BORE + 0.5, CONCRETE), (1.0, BORE + 0.5, CONCRETE)]);
}

/// The masonry round a tunnel's mouth: a rigid prefab in metres, with the road along z.
pub(super) fn portal(mesh: &mut Mesh) {
    let side = ROAD_HALF + 3.0;
    let top = COVER as f32 + 1.6;
    let deep = 3.6;
    let faces = &super::mesh::ALL_FACES;
    let stone = Finish(0x9f9a90, PLAIN);
    mesh.block([-side, BORE - 0.3, -deep], [side, top, deep], faces, stone);
    mesh.block([-side - 0.3, top, -deep - 0.3], [side + 0.3, top + 0.4, deep + 0.3], faces, CONCRETE);
    mesh.block([-side, -3.0, -deep], [-ROAD_HALF * 0.86, BORE - 0.3, deep], faces, stone);
    mesh.block([ROAD_HALF * 0.86, -3.0, -deep], [side, BORE - 0.3, deep], faces, stone);
}
