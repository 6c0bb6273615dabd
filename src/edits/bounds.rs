//! How low and how high edits can take the ground. It goes by their settings, and measures nothing.

use rustc_hash::FxHashMap;

use super::stamps::StampIndex;
use crate::{
    error::{Error, Result},
    field::MAX_HEIGHT,
    recipe::{MAX_VALUE, Strokes, strokes::Channel},
};

/// The bounds in metres, given those `before` any edit. Ground that would pass what a sample holds is refused.
pub(super) fn after_edits(stamps: &StampIndex, strokes: &Strokes, before: [f64; 2], height: f64) -> Result<[f64; 2]> {
    let mut bounds = before;
    let mut of_stamps = FxHashMap::default();
    for placed in &stamps.all {
        // Two bounds hold. The first is tight for a stack of stamps, and the second for one stamp over many that lie apart.
        let under = stamps.under(placed);
        let stacked = under.iter().fold(before, |heights, under| under.heights_after(heights));
        let apart = under.iter().filter_map(|under| of_stamps.get(&under.index).copied()).fold(before, joined);
        let apart = placed.heights_after(apart);
        let own = [stacked[0].max(apart[0]), stacked[1].min(apart[1])];
        of_stamps.insert(placed.index, own);
        check(own, height, || format!("stamps.{}", placed.index))?;
        bounds = if placed.covers_the_world() { placed.heights_after(bounds) } else { joined(bounds, own) };
    }
    let patches: Vec<_> = strokes.patches().iter().filter(|(key, _)| key.channel == Channel::Height).collect();
    for level in patches.chunk_by(|a, b| a.0.level == b.0.level) {
        let [low, high] = bounds.map(|metres| metres as f32);
        for (taken, (_, added)) in
            level.iter().flat_map(|(_, patch)| patch.added.iter().map(|added| (&patch.taken, added)))
        {
            let after = |before: f32| taken.iter().zip(added).map(move |(taken, added)| added - before * taken);
            let moves = [after(low).fold(0.0, f32::min), after(high).fold(0.0, f32::max)];
            bounds = joined(bounds, [f64::from(low + moves[0]), f64::from(high + moves[1])]);
        }
    }
    check(bounds, height, || "strokes".into()).map(|()| bounds)
}

fn joined(own: [f64; 2], other: [f64; 2]) -> [f64; 2] {
    [own[0].min(other[0]), own[1].max(other[1])]
}

fn check([low, high]: [f64; 2], height: f64, key: impl Fn() -> String) -> Result<()> {
    let furthest = if -low > high { low } else { high };
    let problem = match furthest.abs() {
        metres if metres > MAX_HEIGHT => format!("the limit is {MAX_HEIGHT} m"),
        metres if metres > MAX_VALUE * height => {
            format!("that is over {MAX_VALUE} times terrain.height; raise it to {}", (metres / MAX_VALUE).ceil())
        }
        _ => return Ok(()),
    };
    Err(Error::setting(key(), format!("the ground could reach {furthest:.0} m, and {problem}")))
}
