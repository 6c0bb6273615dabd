//! Dresses town cells: their ground, trees and buildings.

use glam::{DVec2, Vec2, Vec3};

use super::{Builder, Facade, LEAVES, Refinement, STONE, with_y};
use crate::{
    city::{
        Building, Cell, Dice, Prefab, Salt,
        cell::{Deck, Town},
        prefabs::{Glazing, bays_of},
        roads::turned,
    },
    recipe::Color,
    shaders::shared::city::STOREY,
};

const ROOF_TILES: &[u32] = &[0xa2513a, 0x8a4634, 0x5b5f66, 0x6d5446, 0xb46a48];

impl Builder<'_> {
    pub(super) fn town(&mut self, cell: &Cell, town: Town) {
        if self.city.land.is_none() {
            self.bend(
                if matches!(town, Town::Houses | Town::Park) { Prefab::Lawn } else { Prefab::Plaza },
                cell,
                &Deck::default(),
                0,
                0,
            );
        }
        let plots = self.city.plots(cell, &mut self.surveyor);
        for building in plots.buildings {
            let first = self.out.rigid.len();
            self.building(&building);
            self.out.buildings.push((building, first..self.out.rigid.len()));
        }
        let is_far = self.refinement == Refinement::Far;
        let mut dice = self.city.dice(Salt::Palette, cell.place);
        for (i, grid) in plots.trees.into_iter().enumerate() {
            let size = dice.between(0.8, 1.35) as f32;
            let leaves = Color::hex(dice.pick(LEAVES));
            let turn = DVec2::new(dice.between(-1.0, 1.0), 0.5).normalize();
            if is_far && (town != Town::Park || i % 2 == 1) {
                continue;
            }
            let at = self.city.to_world(grid);
            let ground = self.surveyor.ground(at);
            if !ground.is_wet() {
                self.out.add(
                    if is_far { Prefab::FarTree } else { Prefab::Tree },
                    with_y(at, ground.height),
                    turn,
                    Vec3::splat(size),
                    leaves,
                );
            }
        }
    }

    fn building(&mut self, building: &Building) {
        let Building { centre, axis, foot, floor, top, color, town, .. } = *building;
        let mut dice = Dice(building.seed);
        let size = |half: DVec2, height: f64| Vec3::new(half.x as f32, height as f32, half.y as f32);
        let glazing = dice.pick(match town {
            Town::Towers => &[Glazing::Curtain, Glazing::Curtain, Glazing::Ribbon, Glazing::Punched],
            Town::MidRises => &[Glazing::Punched, Glazing::Punched, Glazing::Ribbon][..],
            _ => &[Glazing::Punched],
        });
        if self.city.land.is_some() {
            self.out.add(Prefab::Block, with_y(centre, foot), axis, size(building.half + 0.2, floor - foot), STONE);
        }
        let storeys = ((top - floor) / f64::from(STOREY)).round();
        // A tall tower may step back, once or twice.
        let steps: &[f64] =
            if storeys > 14.0 { dice.pick(&[&[1.0][..], &[0.22, 1.0], &[0.7, 1.0], &[0.5, 0.8, 1.0]]) } else { &[1.0] };
        let mut half = building.half / 0.8;
        let mut below = 0.0;
        let rooms = (dice.roll() * 256.0) as u32;
        for share in steps {
            half *= 0.8;
            let y = floor + below * f64::from(STOREY);
            let count = (storeys * share).round() - below;
            let walls =
                self.out.add(Prefab::Storeys, with_y(centre, y), axis, size(half, count * f64::from(STOREY)), color);
            walls.shape = u16::from_le_bytes(glazing.shares()).into();
            walls.tint |= rooms << 24;
            self.windows(building, half, y, count as u32, glazing);
            below += count;
            if self.refinement > Refinement::Far && town != Town::Houses {
                self.out.add(
                    Prefab::Cornice,
                    with_y(centre, floor + below * f64::from(STOREY) - 0.15),
                    axis,
                    size(half + 0.25, 0.95),
                    color,
                );
            }
        }
        let roof = with_y(centre, top);
        let turn = dice.pick(&[axis, axis.perp(), -axis]);
        let roll = dice.roll();
        if town == Town::Houses {
            let (ridge, half) = if half.x < half.y { (axis, half) } else { (axis.perp(), DVec2::new(half.y, half.x)) };
            self.out.add(
                Prefab::Gable,
                roof,
                ridge,
                size(half + 0.45, half.x * 0.65),
                Color::hex(dice.pick(ROOF_TILES)),
            );
        } else if storeys > 28.0 && roll < 0.5 {
            self.out.add(Prefab::Mast, roof, axis, Vec3::ONE, color);
        } else if self.refinement > Refinement::Far && half.min_element() > 4.5 {
            self.out.add(
                Prefab::RoofGear,
                roof,
                turn,
                Vec3::splat((half.min_element() / 8.0).clamp(0.8, 1.6) as f32),
                color,
            );
        }
    }

    fn windows(&mut self, building: &Building, half: DVec2, floor: f64, storeys: u32, glazing: Glazing) {
        if self.refinement != Refinement::Near {
            return;
        }
        for turns in 0..4 {
            let axis = building.axis.rotate(turned(Vec2::X, turns).as_dvec2());
            let width = half[turns % 2] as f32;
            let depth = half[(turns + 1) % 2];
            let bays = bays_of(width);
            let prefab = Prefab::Frames(glazing, bays);
            let foot = with_y(building.centre + axis.perp() * depth, floor);
            for storey in 0..storeys {
                let at = foot.with_y(floor + f64::from(storey as f32 * STOREY));
                self.out.add(prefab, at, axis, Vec3::new(width, STOREY, 1.0), building.color);
            }
            let bays = bays.into();
            let half_width = width.into();
            let building = *building;
            self.out.facades.push(Facade { prefab, bays, storeys, foot, axis, half_width, building });
        }
    }
}
