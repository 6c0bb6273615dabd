//! Every prefab of the city, made by code. Each is uploaded once and instanced.

use glam::Vec3;

use super::{
    KERB,
    mesh::{ALL_FACES, Finish, Mesh, WALLS, WALLS_AND_TOP},
    roads::{self, CONCRETE, GRASS, PLAZA},
};
use crate::shaders::shared::city::{BAY, FACADE, GLASS, LAMP, LEAVES, MAX_BAYS, PLAIN, TINTED};

/// How far the deepest part of a window frame stands out, in metres.
pub(super) const FRAME_DEPTH: f32 = 0.2;
const WHITE: u32 = 0xffffff;
const STEEL: Finish = Finish(0x3c4146, PLAIN);
const ROOFING: Finish = Finish(0x74757a, PLAIN);
const PANE: Finish = Finish(0x2c3c4c, GLASS);

/// How a building's windows are set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Glazing {
    Punched,
    Ribbon,
    Curtain,
}

impl Glazing {
    pub const ALL: [Self; 3] = [Self::Punched, Self::Ribbon, Self::Curtain];

    /// The share of a bay that a window fills, across and up, in 255ths.
    pub fn shares(self) -> [u8; 2] {
        [[118, 132], [232, 118], [236, 208]][self as usize]
    }
}

/// The windows along a storey of a wall, from half its width, as `city_rigid.wgsl` counts them.
pub(super) fn bays_of(half_width: f32) -> u8 {
    (half_width * 2.0 / BAY + 0.5).floor().clamp(1.0, MAX_BAYS as f32) as u8
}

/// Declares the prefabs, and lists those that are drawn, so that a new one cannot be left out.
macro_rules! prefabs {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Prefab {
            $($(#[$doc])* $name,)+
            /// The frames of one storey's windows on a wall that faces +z, over this many bays.
            Frames(Glazing, u8),
        }

        impl Prefab {
            /// Those that are drawn.
            pub fn all() -> impl Iterator<Item = Self> {
                let bays = |glazing| (1..=MAX_BAYS as u8).map(move |bays| Self::Frames(glazing, bays));
                Glazing::ALL.into_iter().flat_map(bays).chain([$(Self::$name),+])
            }
        }
    };
}

prefabs! {
    /// Walls with windows and a flat roof. It and the next three fill -1..1 on the map and 0..1 in height.
    Storeys,
    Block,
    /// A low wall round a roof.
    Cornice,
    /// A pitched roof with its ridge along z.
    Gable,
    RoofGear,
    Mast,
    Tree,
    FarTree,
    Lamp,
    Signal,
    Shelter,
    Portal,
    Car,
    // The rest are bent.
    Street,
    Cross,
    Tee,
    Turn,
    FarStreet,
    FarCurve,
    FarJunction,
    Plaza,
    Lawn,
    Parapet,
    Soffit,
    TunnelWall,
    TunnelRoof,
}

impl Prefab {
    /// The size of its smallest parts, in metres. A shadow map with larger texels can leave it out.
    pub fn grain(self) -> f64 {
        match self {
            Self::Frames(..) => 0.06,
            Self::Lamp | Self::Signal | Self::Shelter | Self::Mast | Self::RoofGear | Self::Cornice => 0.4,
            Self::Plaza | Self::Lawn | Self::FarJunction => 0.0,
            Self::Tree | Self::FarTree | Self::Street | Self::Cross | Self::Tee | Self::Turn | Self::Parapet => 2.5,
            _ => f64::MAX,
        }
    }

    pub fn mesh(self) -> Mesh {
        let mut built = Mesh::default();
        let mesh = &mut built;
        match self {
            Self::Storeys => {
                mesh.block([-1.0, 0.0, -1.0], [1.0; 3], &WALLS, Finish(WHITE, FACADE));
                mesh.block([-1.0, 0.0, -1.0], [1.0; 3], &[Vec3::Y], ROOFING);
            }
            Self::Block => mesh.block([-1.0, 0.0, -1.0], [1.0; 3], &WALLS_AND_TOP, Finish(WHITE, TINTED)),
            Self::Cornice => {
                for (low, high) in [
                    ([-1.0, -1.0], [1.0, -0.94]),
                    ([-1.0, 0.94], [1.0, 1.0]),
                    ([-1.0, -0.94], [-0.94, 0.94]),
                    ([0.94, -0.94], [1.0, 0.94]),
                ] {
                    mesh.block([low[0], 0.0, low[1]], [high[0], 1.0, high[1]], &ALL_FACES, Finish(0xeeeeee, TINTED));
                }
            }
            Self::Gable => {
                mesh.prism(&[[-1.0, 0.0], [0.0, 1.0], [1.0, 0.0], [-1.0, 0.0]], 1.0, Finish(0xe4ddd0, PLAIN), |_| {
                    Finish(WHITE, TINTED)
                })
            }
            Self::RoofGear => {
                mesh.block([-2.6, 0.0, -1.8], [0.8, 2.8, 1.8], &WALLS_AND_TOP, Finish(0xd0d0d0, TINTED));
                mesh.block([1.6, 0.0, -2.4], [3.2, 1.2, -0.6], &WALLS_AND_TOP, CONCRETE);
                mesh.lathe(Vec3::new(2.4, 0.0, 1.4), &[[1.0, 0.0], [1.0, 2.2], [0.0, 2.8]], 7, Finish(0x7a6550, PLAIN));
            }
            Self::Mast => mesh.lathe(Vec3::ZERO, &[[0.5, 0.0], [0.05, 15.0]], 4, CONCRETE),
            Self::Frames(glazing, bays) => frames(mesh, glazing, bays),
            Self::Tree => {
                mesh.lathe(Vec3::ZERO, &[[0.24, -1.5], [0.15, 3.0]], 5, Finish(0x55422e, PLAIN));
                mesh.lathe(
                    Vec3::ZERO,
                    &[[0.0, 2.5], [1.8, 3.0], [2.5, 4.5], [2.1, 6.0], [1.1, 7.0], [0.0, 7.2]],
                    7,
                    Finish(WHITE, LEAVES),
                );
            }
            Self::FarTree => {
                mesh.lathe(Vec3::ZERO, &[[0.2, 0.0], [2.7, 4.2], [1.3, 6.9], [0.0, 7.2]], 4, Finish(WHITE, LEAVES))
            }
            Self::Lamp => {
                mesh.lathe(Vec3::ZERO, &[[0.11, 0.0], [0.06, 7.5]], 5, STEEL);
                mesh.block([0.0, 7.4, -0.05], [2.0, 7.5, 0.05], &ALL_FACES, STEEL);
                mesh.block([1.4, 7.28, -0.16], [2.2, 7.42, 0.16], &ALL_FACES, Finish(0xfff0cc, LAMP));
            }
            Self::Signal => {
                mesh.lathe(Vec3::ZERO, &[[0.08, 0.0], [0.07, 2.7]], 5, STEEL);
                mesh.block([-0.2, 2.6, -0.15], [0.2, 3.7, 0.15], &ALL_FACES, Finish(0x24272a, PLAIN));
                for (y, color) in [(3.38, 0xd93a2b), (3.04, 0x8a6a1c), (2.7, 0x2f9e55)] {
                    mesh.block([-0.11, y, -0.17], [0.11, y + 0.22, 0.17], &[Vec3::Z, Vec3::NEG_Z], Finish(color, LAMP));
                }
            }
            Self::Shelter => {
                mesh.block([-0.8, 2.4, -2.2], [0.8, 2.55, 2.2], &ALL_FACES, Finish(0xb23b30, PLAIN));
                mesh.block([-0.7, 0.0, -2.1], [-0.62, 2.4, 2.1], &WALLS, PANE);
                mesh.block([-0.55, 0.0, -1.4], [-0.1, 0.5, 1.4], &WALLS_AND_TOP, Finish(0x7a5a3a, PLAIN));
            }
            Self::Portal => roads::portal(mesh),
            Self::Car => car(mesh),
            Self::Street => roads::street(mesh),
            Self::Cross => roads::junction(mesh, false),
            Self::Tee => roads::junction(mesh, true),
            Self::Turn => roads::turn(mesh),
            Self::FarStreet => roads::far_street(mesh, 1),
            Self::FarCurve => roads::far_street(mesh, 3),
            Self::FarJunction => roads::far_junction(mesh),
            Self::Plaza => roads::sheet(mesh, 1, KERB as f32 - 0.02, PLAZA),
            Self::Lawn => roads::sheet(mesh, 1, KERB as f32 - 0.04, GRASS),
            Self::Parapet => roads::parapet(mesh),
            Self::Soffit => roads::soffit(mesh),
            Self::TunnelWall => roads::tunnel_wall(mesh),
            Self::TunnelRoof => roads::tunnel_roof(mesh),
        }
        built
    }
}

/// Each window's lower left and upper right corner, with x in -1..1 and y in 0..1.
fn windows(glazing: Glazing, bays: u8) -> impl Iterator<Item = ([f32; 2], [f32; 2])> {
    let [across, up] = glazing.shares().map(|share| f32::from(share) / 255.0);
    let bay = 2.0 / f32::from(bays);
    (0..bays)
        .map(move |i| (f32::from(i) + 0.5) * bay - 1.0)
        .map(move |x| ([x - across * bay / 2.0, 0.5 - up / 2.0], [x + across * bay / 2.0, 0.5 + up / 2.0]))
}

/// Sills, lintels and jambs, bay after bay, which give near walls their depth. Their z is in metres.
fn frames(mesh: &mut Mesh, glazing: Glazing, bays: u8) {
    let finish = if glazing == Glazing::Punched { Finish(0xe6e1d6, PLAIN) } else { Finish(0xe8e8e8, TINTED) };
    let jamb = 0.05 / f32::from(bays);
    for ([left, bottom], [right, top]) in windows(glazing, bays) {
        mesh.block(
            [left - jamb, bottom - 0.035, 0.0],
            [right + jamb, bottom, FRAME_DEPTH],
            &[Vec3::Z, Vec3::Y, Vec3::NEG_Y],
            finish,
        );
        mesh.block([left - jamb, top, 0.0], [right + jamb, top + 0.03, 0.13], &[Vec3::Z, Vec3::Y, Vec3::NEG_Y], finish);
        for x in [left - jamb, right] {
            mesh.block([x, bottom, 0.0], [x + jamb, top, 0.11], &[Vec3::Z, Vec3::X, Vec3::NEG_X], finish);
        }
    }
}

/// It faces +x.
fn car(mesh: &mut Mesh) {
    let paint = Finish(WHITE, TINTED);
    mesh.prism(
        &[[-2.1, 0.28], [-2.15, 0.72], [-2.0, 0.93], [1.0, 0.95], [2.0, 0.76], [2.15, 0.55], [2.1, 0.28]],
        0.9,
        paint,
        |_| paint,
    );
    mesh.prism(&[[-1.7, 0.93], [-1.1, 1.42], [0.3, 1.44], [1.05, 0.95]], 0.78, PANE, |edge| {
        if edge == 1 { paint } else { PANE }
    });
    mesh.block([-2.2, 0.26, -0.88], [2.2, 0.44, 0.88], &ALL_FACES, STEEL);
    for z in [-0.66, 0.66] {
        mesh.block([-2.17, 0.66, z - 0.2], [-2.0, 0.8, z + 0.2], &ALL_FACES, Finish(0xff3020, LAMP));
        mesh.block([2.0, 0.56, z - 0.18], [2.14, 0.7, z + 0.18], &ALL_FACES, Finish(0xfff6dc, LAMP));
    }
    let mut wheel = Mesh::default();
    let rim: Vec<[f32; 2]> =
        (0..=10).map(|i| (glam::Vec2::from_angle(i as f32 * std::f32::consts::TAU / 10.0) * 0.35).into()).collect();
    wheel.prism(&rim, 0.13, Finish(0x55585c, PLAIN), |_| Finish(0x1b1b1d, PLAIN));
    for hub in [(-1.3, -0.82), (-1.3, 0.82), (1.35, -0.82), (1.35, 0.82)].map(|(x, z)| Vec3::new(x, 0.35, z)) {
        mesh.indices.extend(wheel.indices.iter().map(|index| index + mesh.vertices.len() as u16));
        mesh.vertices.extend(
            wheel
                .vertices
                .iter()
                .map(|&vertex| crate::shaders::shared::city::PrefabVertex { place: vertex.place + hub, ..vertex }),
        );
    }
}
