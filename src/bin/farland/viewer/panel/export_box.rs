//! The export's region as a box on the map, and the regions that dragging it gives.

use farland::{Export, Format, Region, World, glam::DVec2};

use super::numbers::kilometres;

/// The part of the box that is held.
#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Grip {
    Whole,
    /// Whether it is on the east side, and whether on the south.
    Corner([bool; 2]),
}

/// A drag, from its start until now.
#[derive(Clone, Copy)]
pub struct Drag {
    pub grip: Grip,
    /// In metres.
    pub moved: DVec2,
}

/// The metres in one of a region's units.
pub fn unit(export: &Export, world: &World) -> f64 {
    let city = world.city().filter(|_| export.format == Format::Cells);
    city.map_or(world.recipe().blocks.spacing, |city| city.cell_size())
}

/// The steps that a region spans. An engine's heightmap has a sample on each edge.
fn steps(export: &Export) -> DVec2 {
    DVec2::from(export.region.size.map(f64::from)) - f64::from(export.format.has_height_codes())
}

/// The north-west and south-east corners, in metres.
pub fn corners(export: &Export, world: &World) -> [DVec2; 2] {
    let Region { origin, step, .. } = export.region;
    [DVec2::ZERO, steps(export) * step].map(|corner| (corner + DVec2::from(origin)) * unit(export, world))
}

pub fn size_text([first, last]: [DVec2; 2]) -> String {
    format!("{} × {} km", kilometres(last.x - first.x), kilometres(last.y - first.y))
}

impl Drag {
    /// The region that it makes of `start`'s. Where the format refuses that, the drag stops short.
    pub fn region(self, start: &Export, world: &World) -> Region {
        const HALVINGS: u32 = 5;
        let is_valid = |region: &Region| start.with_region(*region).check(world).is_ok();
        let options = |share: f64| self.options(start, self.moved * share / unit(start, world));
        let valid = |share: f64| options(share).into_iter().find(is_valid);
        if let Some(region) = valid(1.0) {
            return region;
        }
        if !is_valid(&start.region) {
            return options(1.0)[0];
        }
        let mut best = (0.0, start.region);
        for halving in 1..=HALVINGS {
            let share = best.0 + 0.5_f64.powi(halving as i32);
            best = valid(share).map_or(best, |region| (share, region));
        }
        best.1
    }

    /// Regions that follow a drag by `moved` of their units, the best first.
    fn options(self, start: &Export, moved: DVec2) -> Vec<Region> {
        let Region { origin, size, step } = start.region;
        let origin = DVec2::from(origin);
        let Grip::Corner(sides) = self.grip else {
            let grain = step.max(1.0);
            return vec![Region { origin: (origin + (moved / grain).round() * grain).into(), size, step }];
        };
        let is_far = DVec2::from(sides.map(f64::from));
        let span = steps(start) * step;
        let wanted = (span + moved * (2.0 * is_far - 1.0)).max(span / 16.0);
        // The opposite corner stays where it is.
        let placed = |size: [u32; 2], step: f64| {
            let new_span = steps(&start.with_region(Region { size, ..start.region })) * step;
            Region { origin: (origin + (span - new_span) * (1.0 - is_far)).into(), size, step }
        };
        // Engines take few sizes, so there the step changes. Elsewhere it changes only if the file would be too large.
        if matches!(start.format, Format::Unity | Format::Unreal | Format::Godot) {
            return vec![placed(size, round_step((wanted / steps(start).max(DVec2::ONE)).max_element()))];
        }
        let longer_steps = (0..5).map(|doublings| step * f64::from(1 << doublings));
        longer_steps
            .map(|step| placed((wanted / step).round().max(DVec2::splat(2.0)).as_uvec2().into(), step))
            .collect()
    }
}

/// The nearest of eight steps to each doubling. The generator takes these as they are.
fn round_step(step: f64) -> f64 {
    let grain = (step.log2().floor().exp2() / 8.0).max(*Region::STEP.start());
    (step / grain).round().max(1.0) * grain
}
