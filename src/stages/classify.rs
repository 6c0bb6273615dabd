//! Chooses a run of samples' layers and weights, each by its own biome's rules.

use super::{Products, Stages};
use crate::{climate::RowMixes, field::Judged, recipe::MAX_LAYERS};

impl Stages {
    /// `mixes` is None in a world with no biome.
    pub(super) fn paint(&self, judged: Judged, mixes: Option<RowMixes>, mut products: Products) {
        let Some(mixes) = mixes else { return self.paint_by(0, judged, &mut products) };
        if !products.mixes.is_empty() {
            mixes.each().for_each(|(samples, mix)| products.mixes[samples].fill(mix));
        }
        let mut other_weights = Vec::new();
        for run in mixes.runs() {
            let samples = run.samples();
            let [nearest, second] = run.sites[0].biomes();
            let judged = judged.part(samples.clone());
            self.paint_by(nearest, judged, &mut products.part(samples.start, samples.len()));
            if second != nearest && !products.weights.is_empty() {
                other_weights.resize(samples.len(), [0; MAX_LAYERS]);
                self.field.weigh_layers(second, judged, &mut other_weights);
                for (site, mix) in run.each() {
                    for at in site {
                        products.weights[at] =
                            blended(products.weights[at], other_weights[at - samples.start], mix.share());
                    }
                }
            }
        }
    }

    fn paint_by(&self, biome: u8, judged: Judged, products: &mut Products) {
        if !products.layers.is_empty() {
            self.field.choose_layers(biome, judged, products.layers);
        }
        if !products.weights.is_empty() {
            self.field.weigh_layers(biome, judged, products.weights);
        }
    }
}

/// `share` is the second's, in 256ths. Rounding the running total, and not each weight, keeps the sum at 255.
fn blended(first: [u8; MAX_LAYERS], second: [u8; MAX_LAYERS], share: u32) -> [u8; MAX_LAYERS] {
    if first == second {
        return first;
    }
    let mut total = 128;
    let mut given = 0;
    std::array::from_fn(|layer| {
        total += u32::from(first[layer]) * (256 - share) + u32::from(second[layer]) * share;
        let weight = (total >> 8) as u8 - given;
        given += weight;
        weight
    })
}
