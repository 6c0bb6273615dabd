//! What edits have laid on a sample: paint and plants.

use super::Blend;
use crate::{
    recipe::MAX_LAYERS,
    shaders::shared::edits::{
        FULL_PLANTS, HALF_PAINTED, NEXT_LAYER_SHIFT, PAINTED_SHIFT, TOP_LAYER_SHIFT, TOP_SHARE_SHIFT,
    },
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cover {
    /// Each layer's share. What they leave goes by the layers' own rules.
    shares: [f32; MAX_LAYERS],
    /// From -1 for none to 1 for a wood.
    plants: f32,
}

impl Cover {
    pub(super) fn paint(&mut self, taken: f64, added: impl IntoIterator<Item = (usize, f64)>) {
        self.shares = self.shares.map(|share| share * (1.0 - taken as f32));
        added.into_iter().for_each(|(layer, share)| self.shares[layer] += share.max(0.0) as f32);
    }

    pub(super) fn plant(&mut self, taken: f64, added: f64) {
        self.plants = Blend { taken, added }.apply(self.plants.into()).clamp(-1.0, 1.0) as f32;
    }

    /// From `-FULL_PLANTS` to `FULL_PLANTS`.
    pub fn plants(&self) -> i32 {
        (self.plants * FULL_PLANTS as f32).round() as i32
    }

    fn painted(&self) -> f32 {
        self.shares.iter().sum()
    }

    /// The layer with the greatest share, but for one that is left out.
    fn top_layer(&self, but: Option<usize>) -> usize {
        let layers = (0..MAX_LAYERS).rev().filter(|&layer| Some(layer) != but);
        layers.max_by(|&a, &b| self.shares[a].total_cmp(&self.shares[b])).expect("there are several")
    }

    /// The layer that a sample has in place of its own, if any.
    pub fn layer(&self) -> Option<u8> {
        (byte(self.painted()) >= HALF_PAINTED).then(|| self.top_layer(None) as u8)
    }

    /// The layers' weights under the paint. Rounding the running total, and not each weight, keeps the sum at 255.
    pub fn weights(&self, own: [u8; MAX_LAYERS]) -> [u8; MAX_LAYERS] {
        let painted = self.painted();
        let mut total = 0.0;
        let mut given = 0;
        std::array::from_fn(|layer| {
            total += f32::from(own[layer]) / 255.0 * (1.0 - painted).max(0.0) + self.shares[layer] / painted.max(1.0);
            let weight = byte(total) - given;
            given += weight;
            weight as u8
        })
    }

    /// As `shaders/shared/edits.wgsl` describes it.
    pub fn word(&self) -> u32 {
        let plants = u32::from(self.plants() as u8);
        let painted = self.painted();
        if painted == 0.0 {
            return plants;
        }
        let top = self.top_layer(None);
        let next = Some(self.top_layer(Some(top))).filter(|&next| self.shares[next] > 0.0).unwrap_or(top);
        let top_share = if next == top { 1.0 } else { self.shares[top] / (self.shares[top] + self.shares[next]) };
        plants
            | byte(painted) << PAINTED_SHIFT
            | byte(top_share.min(painted)) << TOP_SHARE_SHIFT
            | (top as u32) << TOP_LAYER_SHIFT
            | (next as u32) << NEXT_LAYER_SHIFT
    }
}

fn byte(share: f32) -> u32 {
    ((share * 255.0 + 0.5) as u32).min(255)
}
