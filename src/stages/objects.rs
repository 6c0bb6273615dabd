//! Runs the scatter stage on the CPU.

use glam::I64Vec2;

use super::{Products, Stages};
use crate::{
    edits::{Sampling, point_grid},
    field::{Field, Object, weather::Mix},
    shaders::shared::sample::CLEARED,
    space::COLUMN,
};

/// The sites that are looked at together.
const BATCH: usize = 2048;

impl Stages {
    /// The objects from `start` up to `end`, row by row, on one site of every `thin` x `thin`. They stand on one
    /// `level` of drainage. `known` may give a position's value and layer, to spare working them out.
    pub fn objects(
        &self,
        [start, end]: [I64Vec2; 2],
        thin: u32,
        level: u32,
        known: impl Fn(I64Vec2) -> Option<(i32, u8)>,
    ) -> impl Iterator<Item = Object> {
        let pitch = Field::SITE * i64::from(COLUMN) * i64::from(thin);
        let squares = move |axis: usize| start[axis].div_euclid(pitch)..=end[axis].div_euclid(pitch);
        let rows = self.field.scatter.is_some().then(|| squares(1)).into_iter().flatten();
        let mut places = rows.flat_map(move |z| squares(0).map(move |x| Field::kept_site(I64Vec2::new(x, z), thin)));
        let batches = std::iter::from_fn(move || {
            let batch: Vec<I64Vec2> = places.by_ref().take(BATCH).collect();
            (!batch.is_empty()).then(|| self.objects_on(&batch, [start, end], level, &known))
        });
        batches.flatten()
    }

    fn objects_on(
        &self,
        places: &[I64Vec2],
        [start, end]: [I64Vec2; 2],
        level: u32,
        known: impl Fn(I64Vec2) -> Option<(i32, u8)>,
    ) -> Vec<Object> {
        let mut sites = self.field.sites(places);
        sites.retain(|site| site.position().cmpge(start).all() && site.position().cmplt(end).all());
        let grounds: Vec<Option<(i32, u8)>> = sites.iter().map(|site| known(site.position())).collect();

        let unknown = sites.iter().zip(&grounds).filter(|(_, ground)| ground.is_none());
        let unknown: Vec<I64Vec2> = unknown.map(|(site, _)| site.position()).collect();
        let mut values = vec![0; unknown.len()];
        let mut layers = vec![0; unknown.len()];
        self.sample_level(
            &unknown,
            level,
            Products { values: &mut values, layers: &mut layers, ..Products::default() },
        );

        let positions: Vec<I64Vec2> = sites.iter().map(|site| site.position()).collect();
        let mixes =
            self.climate.as_ref().map_or_else(|| vec![Mix::default(); sites.len()], |climate| climate.at(&positions));
        let mut worked_out = values.into_iter().zip(layers);
        let standing = sites.iter().zip(grounds).zip(mixes).filter_map(|((site, ground), mix)| {
            let (value, layer) = ground.or_else(|| worked_out.next())?;
            let is_cleared = value & self.marks() & CLEARED != 0;
            let covers =
                self.covering_edits().and_then(|edits| edits.covers(&point_grid(site.position()), Sampling::Exact));
            let plants = covers.map_or(0, |covers| covers[0].plants());
            self.field.object_on(site, value, layer, mix, plants).filter(|_| !is_cleared)
        });
        standing.collect()
    }
}
