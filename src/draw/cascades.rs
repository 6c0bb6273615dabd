//! Where the shadow cascades lie, and which of them a frame redraws.
//!
//! The world stands still, so a cascade stays true while the camera moves a little. Each is kept until the camera
//! has left it behind or the ground's detail has changed, and a frame redraws about one of the four.

use glam::{DVec3, Mat4, Vec4};

use crate::shaders::shared::frame::CASCADES;

const COUNT: usize = CASCADES as usize;
/// The half width of the finest cascade when the ground is near.
const NEAREST_REACH: f64 = 32.0;
/// How far along the sun's rays casters are looked for, beyond the shadowed distance.
const CASTER_DEPTH: f64 = 4000.0;
/// How far a kept cascade may lie from where it is wanted, as a share of its half width.
pub(crate) const MAX_DRIFT: f64 = 1.0 / 16.0;
/// A cascade is due after this many frames of movement, or once this share of the chunks is new.
const MAX_AGE: f64 = 12.0;
const MAX_STREAMED: f64 = 0.1;
/// One that is due waits for a frame that redraws no other, until it is this worn.
const PATIENT_WEAR: f64 = 1.5;

/// A square seen from the sun. All of a frame's share their axes and their depth.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cascade {
    /// To the right, up, and towards the sun.
    pub axes: [DVec3; 3],
    /// Its middle in the world and the eye that it was fitted to, along those axes.
    centre: DVec3,
    eye: DVec3,
    /// Half its width, and half its depth.
    pub reach: f64,
    pub depth: f64,
}

impl Cascade {
    /// Nested squares of `texels` a side, for things from `near` to `far` metres away.
    pub fn fit(eye: DVec3, forward: DVec3, sun: DVec3, [near, far]: [f64; 2], texels: u32) -> [Self; COUNT] {
        // In whole doublings, so that the texels keep their size while the camera moves.
        let doubled = |metres: f64| metres.max(NEAREST_REACH).log2().ceil().exp2();
        let last = doubled(far);
        let first = doubled(near.min(far / 2.0) * 1.5);
        let right = DVec3::Y.cross(sun).normalize();
        let axes = [right, sun.cross(right), sun];
        std::array::from_fn(|index| {
            let reach = 0.75 * first * (last / first).powf(index as f64 / (COUNT - 1) as f64);
            let middle = eye + forward * reach * 0.6;
            let texel = 2.0 * reach / f64::from(texels);
            // Snapped to texels in the world, or edges would crawl.
            let [x, y] = [0, 1].map(|axis| (middle.dot(axes[axis]) / texel).round() * texel);
            let eye = DVec3::from(axes.map(|axis| eye.dot(axis)));
            Self { axes, centre: DVec3::new(x, y, eye.z), eye, reach, depth: last + CASTER_DEPTH }
        })
    }

    /// From `eye` to its middle, along its axes.
    pub fn offset_from(&self, eye: DVec3) -> DVec3 {
        self.centre - DVec3::from(self.axes.map(|axis| eye.dot(axis)))
    }

    pub fn clip_from_relative(&self, eye: DVec3) -> Mat4 {
        let offset = self.offset_from(eye);
        let scale = [1.0 / self.reach, 1.0 / self.reach, 0.5 / self.depth];
        let [x, y, z] = [0, 1, 2].map(|axis| (self.axes[axis].extend(-offset[axis]) * scale[axis]).as_vec4());
        Mat4::from_cols(x, y, z + Vec4::W * 0.5, Vec4::W).transpose()
    }

    /// Its size may be off by a doubling, or a camera that skims over hills would redraw three at once at each.
    fn stands_in_for(&self, wanted: &Self) -> bool {
        let scale = self.reach / wanted.reach;
        let wanted_at_its_size = wanted.eye.lerp(wanted.centre, scale);
        (self.axes, self.depth) == (wanted.axes, wanted.depth)
            && (0.5..=2.0).contains(&scale)
            && (self.centre - wanted_at_its_size).abs().max_element() <= MAX_DRIFT * self.reach
    }
}

/// What one frame's streaming has changed.
#[derive(Clone, Copy)]
pub(crate) struct FrameChange {
    pub camera_moved: bool,
    /// The share of the chunks that is new.
    pub streamed: f64,
    /// Whether the chunks now depend on the camera alone.
    pub settled: bool,
}

/// What a layer of the shadow map holds.
#[derive(Clone, Copy)]
struct Drawn {
    cascade: Cascade,
    casters: u64,
    /// 0 while it is just what would be drawn now, and 1 when it is due.
    wear: f64,
}

#[derive(Default)]
pub(crate) struct Schedule {
    layers: [Option<Drawn>; COUNT],
    settled: bool,
}

impl Schedule {
    /// Drops the cascades that are overdue, or at rest all that are not exact.
    pub fn age(&mut self, change: FrameChange) {
        let is_at_rest = change.settled && !change.camera_moved;
        let (added, limit) =
            if is_at_rest { (0.0, 0.0) } else { (1.0 / MAX_AGE + change.streamed / MAX_STREAMED, 2.0) };
        for layer in &mut self.layers {
            *layer = layer.map(|drawn| Drawn { wear: drawn.wear + added, ..drawn }).filter(|drawn| drawn.wear <= limit);
        }
        self.settled = change.settled;
    }

    /// Whether the shadows are just what would be drawn afresh.
    pub fn is_exact(&self) -> bool {
        self.layers.iter().flatten().all(|drawn| drawn.wear == 0.0)
    }

    /// For each wanted cascade, the one to use and whether to draw it. `casters` holds a fingerprint of what
    /// must never be out of date in each.
    pub(super) fn choose(&mut self, wanted: [Cascade; COUNT], casters: [u64; COUNT]) -> [(Cascade, bool); COUNT] {
        for (index, layer) in self.layers.iter_mut().enumerate() {
            layer.take_if(|drawn| drawn.casters != casters[index] || !drawn.cascade.stands_in_for(&wanted[index]));
        }
        // Those that are only due take turns, so that no frame is much longer than the others.
        let wear = |layer: &Option<Drawn>| layer.map_or(0.0, |drawn| drawn.wear);
        let due = if self.layers.iter().any(Option::is_none) { PATIENT_WEAR } else { 1.0 };
        let most_worn = self.layers.iter_mut().max_by(|a, b| wear(a).total_cmp(&wear(b)));
        most_worn.and_then(|layer| layer.take_if(|drawn| drawn.wear >= due));
        let wear = if self.settled { 0.0 } else { f64::EPSILON };
        std::array::from_fn(|index| {
            let is_new = self.layers[index].is_none();
            let fresh = Drawn { cascade: wanted[index], casters: casters[index], wear };
            (self.layers[index].get_or_insert(fresh).cascade, is_new)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOVING: FrameChange = FrameChange { camera_moved: true, streamed: 0.0, settled: false };
    const AT_REST: FrameChange = FrameChange { camera_moved: false, streamed: 0.0, settled: true };

    fn redrawn(schedule: &mut Schedule, x: f64, casters: [u64; COUNT], change: FrameChange) -> [bool; COUNT] {
        let wanted = Cascade::fit(DVec3::X * x, DVec3::X, DVec3::ONE.normalize(), [30.0, 32768.0], 2048);
        schedule.age(change);
        schedule.choose(wanted, casters).map(|(_, is_new)| is_new)
    }

    #[test]
    fn a_flight_redraws_few_cascades_a_frame_and_each_of_them_often() {
        let mut schedule = Schedule::default();
        let frames: Vec<_> = (0..100).map(|x| redrawn(&mut schedule, x.into(), [0; 4], MOVING)).collect();
        assert_eq!(frames[0], [true; 4]);
        assert!(frames[1..].iter().all(|frame| frame.iter().filter(|&&is_new| is_new).count() <= 2));
        assert!(frames.windows(16).all(|frames| (0..4).all(|index| frames.iter().any(|frame| frame[index]))));
    }

    #[test]
    fn skimming_over_hills_resizes_one_cascade_at_a_time_and_rest_gives_each_its_size() {
        let fit = |near| Cascade::fit(DVec3::ZERO, DVec3::X, DVec3::ONE.normalize(), [near, 32768.0], 2048);
        let mut schedule = Schedule::default();
        schedule.choose(fit(30.0), [0; 4]);
        for frame in 0..60 {
            schedule.age(MOVING);
            let used = schedule.choose(fit([10.0, 30.0][frame / 5 % 2]), [0; 4]);
            assert!(used.iter().filter(|(_, is_new)| *is_new).count() <= 1, "frame {frame}");
        }
        schedule.age(AT_REST);
        assert!(schedule.choose(fit(10.0), [0; 4]).map(|(cascade, _)| cascade) == fit(10.0));
    }

    #[test]
    fn rest_redraws_once_and_then_only_for_a_change() {
        let mut schedule = Schedule::default();
        redrawn(&mut schedule, 0.0, [0; 4], MOVING);
        assert!(!schedule.is_exact());
        assert_eq!(redrawn(&mut schedule, 0.0, [0; 4], AT_REST), [true; 4]);
        assert_eq!(redrawn(&mut schedule, 0.0, [0; 4], AT_REST), [false; 4]);
        assert!(schedule.is_exact());
        assert_eq!(redrawn(&mut schedule, 0.0, [0, 1, 0, 0], AT_REST), [false, true, false, false]);
        assert_eq!(redrawn(&mut schedule, 0.0, [0, 1, 0, 0], FrameChange { streamed: 0.5, ..MOVING }), [true; 4]);
        assert_eq!(redrawn(&mut schedule, 1e4, [0, 1, 0, 0], MOVING), [true; 4]);
    }
}
