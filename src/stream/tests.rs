//! The terrain streamer, against a stand-in for the GPU that only remembers what each slot was given.

use std::collections::{HashMap, HashSet};

use glam::{DVec2, DVec3};

use super::{ChunkKey, ChunkLayout, ChunkTree, Readiness, Request, Summary, TerrainStreamer, Viewpoint};
use crate::space::Camera;

const LAYOUT: ChunkLayout =
    ChunkLayout { spacing: 1.0, overhang: 0.0, size: None, heights: [0.0, 100.0], fades_from: None };
const VIEW_DISTANCE: f64 = 4000.0;
const WORK: usize = 24;

struct Rig {
    streamer: TerrainStreamer,
    slots: HashMap<u32, ChunkKey>,
    /// The last frame's requests, which are reported on a frame late.
    pending: Vec<Request>,
}

fn viewpoint(position: DVec3, yaw: f64) -> Viewpoint {
    let frustum = Camera { position, yaw, pitch: -15.0, fov: 60.0 }.frustum([640, 360]);
    Viewpoint { frustum, view_distance: VIEW_DISTANCE, detail_distance: 80.0 }
}

fn home() -> Viewpoint {
    viewpoint(DVec3::new(10.0, 60.0, 10.0), 0.0)
}

/// Every leaf, seen or not.
fn leaves(tree: &ChunkTree) -> HashSet<ChunkKey> {
    tree.leaves(DVec3::ZERO, f64::MAX, None, 0, 0.0).iter().map(|leaf| leaf.key).collect()
}

impl Rig {
    fn new(slots: usize) -> Self {
        Self { streamer: TerrainStreamer::new(LAYOUT, slots), slots: HashMap::new(), pending: Vec::new() }
    }

    fn frame(&mut self, view: &Viewpoint, is_planned: bool) -> ChunkTree {
        for request in self.pending.drain(..) {
            self.streamer.report(&request, Summary { heights: [40.0, 50.0], items: 1, waters: 0 });
        }
        let (tree, requests) =
            self.streamer.update(view, WORK, &mut |_| if is_planned { Readiness::All } else { Readiness::Ground });
        for request in &requests {
            self.slots.insert(request.slot, request.key);
            let parent = self.slots[&request.ancestors[0]];
            assert!(parent == request.key || (0..4).any(|quadrant| parent.child(quadrant) == request.key));
        }
        for leaf in tree.leaves(DVec3::ZERO, f64::MAX, None, 0, 0.0) {
            assert_eq!(self.slots[&leaf.slot], leaf.key, "a chunk is drawn from another's slot");
        }
        self.pending = requests;
        tree
    }

    /// The tree at rest, and the chunks that were made on the way.
    fn settle(&mut self, view: &Viewpoint) -> (ChunkTree, Vec<ChunkKey>) {
        let mut made = Vec::new();
        for _ in 0..500 {
            let tree = self.frame(view, true);
            made.extend(self.pending.iter().map(|request| request.key));
            if tree.settled {
                return (tree, made);
            }
        }
        panic!("it never settled");
    }
}

#[test]
fn every_frame_of_a_wild_flight_covers_the_ground_once_within_its_work_and_its_slots() {
    let mut random = fastrand::Rng::with_seed(1);
    for slots in [TerrainStreamer::MIN_SLOTS, 300, 5000] {
        let mut rig = Rig::new(slots);
        let mut position = DVec3::new(0.0, 60.0, 0.0);
        for frame in 0..200 {
            let stride = if frame % 25 == 0 { 1e6 } else { 40.0 };
            position += DVec3::new(random.f64() - 0.5, 0.0, random.f64() - 0.5) * stride;
            let tree = rig.frame(&viewpoint(position, random.f64() * 360.0), true);
            let leaves = leaves(&tree);
            for _ in 0..40 {
                let offset = DVec2::from_angle(random.f64() * 6.3) * random.f64().powi(3) * VIEW_DISTANCE;
                let point = position + DVec3::new(offset.x, 0.0, offset.y);
                let under = leaves.iter().filter(|&&key| LAYOUT.bounds(key, [0.0; 2]).ground_distance(point) == 0.0);
                assert_eq!(under.count(), 1, "at {point} in frame {frame} with {slots} slots");
            }
            // Beyond its work, a frame makes the nine roots, and the paths down to the ground under the camera.
            let levels = LAYOUT.root_level(VIEW_DISTANCE) as usize;
            assert!(rig.pending.len() <= WORK + 3 + 9 + 2 * 4 * levels, "{} in frame {frame}", rig.pending.len());
            assert!(rig.streamer.resident() <= slots);
        }
    }
}

#[test]
fn at_rest_the_chunks_are_fine_enough_and_do_not_depend_on_the_way_there() {
    let (direct, _) = Rig::new(5000).settle(&home());
    let Viewpoint { frustum, detail_distance, .. } = home();
    for leaf in direct.leaves(frustum.eye, VIEW_DISTANCE, Some(&frustum), 0, 0.0) {
        let distance = LAYOUT.bounds(leaf.key, [40.0, 50.0]).offset_from(frustum.eye).length();
        assert!(leaf.key.level == 0 || f64::from(1 << leaf.key.level) * detail_distance <= distance, "{:?}", leaf.key);
    }

    let mut rig = Rig::new(5000);
    for step in (0..60).rev() {
        rig.frame(&viewpoint(DVec3::new(10.0 + f64::from(step) * 9.0, 60.0, 10.0), f64::from(step) * 7.0), true);
    }
    assert!(leaves(&rig.settle(&home()).0) == leaves(&direct));
    assert!(rig.settle(&home()).1.is_empty());
}

#[test]
fn chunks_made_before_their_plans_are_made_again_and_planned_ground_waits_for_planned_ground() {
    let mut rig = Rig::new(5000);
    for _ in 0..100 {
        assert!(!rig.frame(&home(), false).is_complete);
    }
    assert!(rig.pending.is_empty(), "chunks are made over and over while their plans are missing");
    let (tree, made) = rig.settle(&home());
    assert!(leaves(&tree).iter().all(|key| made.contains(key)));

    let turned = viewpoint(home().frustum.eye, 180.0);
    assert!(!rig.frame(&turned, false).is_complete && rig.pending.is_empty());
    assert!(!rig.settle(&turned).1.is_empty());
}

#[test]
fn a_local_change_makes_the_chunks_that_it_touches_and_no_others() {
    let mut rig = Rig::new(5000);
    let (before, all) = rig.settle(&home());
    let area = [DVec2::new(40.0, -130.0), DVec2::new(70.0, -110.0)];
    rig.streamer.forget(LAYOUT, &[area]);
    let (after, made) = rig.settle(&home());
    assert!(leaves(&after) == leaves(&before));
    // In the chunk's own cells.
    let gap = |key: &ChunkKey| {
        let first = key.first_column().as_dvec2();
        (first - area[1]).max(area[0] - first - key.side() as f64).max_element() / f64::from(1 << key.level)
    };
    assert!(leaves(&after).iter().filter(|key| gap(key) <= 1.0).all(|key| made.contains(key)));
    assert!(made.iter().all(|key| gap(key) <= 4.0) && made.len() < all.len() / 5, "{} of {}", made.len(), all.len());
}

#[test]
fn a_late_report_on_a_chunk_that_has_changed_since_is_ignored() {
    let mut rig = Rig::new(5000);
    rig.frame(&home(), true);
    let stale = std::mem::take(&mut rig.pending);
    rig.streamer.reset(LAYOUT, 5000);
    rig.frame(&home(), true);
    rig.pending = stale;
    let tree = rig.frame(&home(), true);
    assert!(tree.leaves(DVec3::ZERO, f64::MAX, None, 0, 0.0).iter().all(|leaf| leaf.summary.is_none()));
}

#[test]
fn ground_that_is_planned_late_fades_in_from_its_parent() {
    let mut streamer = TerrainStreamer::new(ChunkLayout { fades_from: Some(0), ..LAYOUT }, 4000);
    let mut latest = |view: &Viewpoint, readiness: Readiness| {
        let (tree, _) = streamer.update(view, 4000, &mut |_| readiness);
        tree.leaves(DVec3::ZERO, f64::MAX, None, 0, 0.0).iter().map(|leaf| leaf.lateness).fold(0.0, f32::max)
    };
    assert_eq!(latest(&home(), Readiness::All), 0.0, "a first view has nothing to fade from");
    let further = viewpoint(DVec3::new(10.0, 60.0, -90.0), 0.0);
    assert_eq!(latest(&further, Readiness::Nothing), 0.0);
    let fade: Vec<f32> = (0..7).map(|_| latest(&further, Readiness::All)).collect();
    assert!(fade[0] > 0.8 && fade.is_sorted_by(|a, b| a > b) && fade[6] < 0.2, "{fade:?}");
}
