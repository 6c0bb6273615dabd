//! Prefabs in their places, as the GPU draws them and as files hold them.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::{Facade, with_y};
use crate::{
    city::{Building, Car, Prefab, parabola},
    recipe::Color,
    shaders::draw::city_bent::Bent,
    shaders::draw::city_rigid::Rigid,
};

#[derive(Default)]
pub(crate) struct Instances {
    pub rigid: Vec<(Prefab, Rigid)>,
    pub bent: Vec<(Prefab, Bent)>,
    /// The walls that the window frames among `rigid` belong to, in the same order.
    pub facades: Vec<Facade>,
    /// Each with its parts among `rigid`.
    pub buildings: Vec<(Building, Range<usize>)>,
}

impl Instances {
    pub(super) fn add(&mut self, prefab: Prefab, at: DVec3, axis: DVec2, size: Vec3, color: Color) -> &mut Rigid {
        let anchor = at.xz().floor();
        let [r, g, b] = color.0;
        let offset = (at - with_y(anchor, 0.0)).as_vec3();
        &mut self
            .rigid
            .push_mut((
                prefab,
                Rigid {
                    anchor: anchor.as_ivec2(),
                    axis: axis.as_vec2(),
                    offset,
                    tint: u32::from_le_bytes([r, g, b, 0]),
                    size,
                    shape: 0,
                },
            ))
            .1
    }

    pub fn of_car(car: &Car) -> Self {
        let mut instances = Self::default();
        let [pitch, roll] = car.tilt.map(|slope| (slope * 256.0).round() as i8 as u8);
        instances.add(Prefab::Car, car.position, car.forward(), Vec3::ONE, Color::hex(0xd4382c)).shape =
            u32::from_le_bytes([0, 0, pitch, roll]);
        instances
    }

    /// Where a rigid prefab's vertex and its normal go, as `city_rigid.wgsl` puts them.
    pub fn place_rigid(instance: &Rigid, place: Vec3, normal: Vec3) -> (DVec3, Vec3) {
        let turn = |v: Vec3| instance.axis.rotate(v.xz()).extend(v.y).xzy();
        (
            with_y(instance.anchor.as_dvec2(), 0.0) + (instance.offset + turn(place * instance.size)).as_dvec3(),
            turn(normal / instance.size).normalize(),
        )
    }

    /// The same for a bent prefab, as `city_bent.wgsl` puts them.
    pub fn place_bent(lot: &Bent, place: Vec3, normal: Vec3) -> (DVec3, Vec3) {
        let points = [
            lot.point_0,
            lot.point_1,
            lot.point_2,
            lot.point_3,
            lot.point_4,
            lot.point_5,
            lot.point_6,
            lot.point_7,
            lot.point_8,
        ];
        let [x, z] = [place.x, place.z].map(|t| parabola(t.into()));
        let offset: DVec3 = (0..9).map(|i| points[i].as_dvec3() * x[i % 3] * z[i / 3]).sum();
        let normal = (points[5] - points[3]).normalize() * normal.x
            + Vec3::Y * normal.y
            + (points[7] - points[1]).normalize() * normal.z;
        (with_y(lot.anchor.as_dvec2(), place.y.into()) + offset, normal.normalize())
    }
}
