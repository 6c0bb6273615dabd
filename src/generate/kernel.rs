//! Which height kernel a job needs, and its pipeline.

use crate::{
    field::{Features, Field},
    gpu::{self, PipelineKey},
    recipe::Normalize,
    shaders::{
        generate::{pointwise, tiled},
        shared::field::{Job, NORMALIZE_FIXED, NORMALIZE_MAP, NORMALIZE_NONE},
    },
};

/// One `vec4` each way.
pub(super) const SMALLEST_TILE: u32 = 4;

/// What the general kernel writes beside each sample.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Extra {
    None = pointwise::EXTRA_NONE as isize,
    Paint = pointwise::EXTRA_PAINT as isize,
    Weights = pointwise::EXTRA_WEIGHTS as isize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Kernel {
    features: Features,
    /// The side of a thread's tile in the fast kernel, or none for the general one.
    pub tile: Option<u32>,
    /// Whether some octaves have cells narrower than the tile.
    fine: bool,
    measure: bool,
    extra: Extra,
}

impl Kernel {
    /// The fast kernel, with the largest tile that suits every job, or else the general one.
    pub fn choose(field: &Field, jobs: &[Job], largest_tile: u32, measure: bool, extra: Extra) -> Self {
        let features = field.features;
        let is_plain = features.has_plain_sum() && (measure || features.has_plain_finish()) && extra == Extra::None;
        if !is_plain || jobs.iter().any(|job| field.may_be_mirrored(job, largest_tile)) {
            return Self::general(features, measure, extra);
        }
        let is_broad = |side: u32| jobs.iter().all(|job| field.broad_octaves(job, side) == job.octaves);
        let side = if is_broad(largest_tile) { largest_tile } else { SMALLEST_TILE };
        Self { features, tile: Some(side), fine: !is_broad(side), measure, extra }
    }

    fn general(features: Features, measure: bool, extra: Extra) -> Self {
        // It takes layers in fours, so one pipeline serves four counts.
        let features = Features { layers: features.layers.next_multiple_of(4), ..features };
        Self { features, tile: None, fine: false, measure, extra }
    }

    /// Every kernel that [`Self::choose`] may give for chunks.
    pub fn all_for_chunks(field: &Field, extra: Extra) -> Vec<Self> {
        let usual = Self::choose(field, &[], SMALLEST_TILE, false, extra);
        let mut kernels = vec![usual];
        if usual.tile.is_some() {
            kernels.push(Self { fine: true, ..usual });
            kernels.extend(field.features.unity.then(|| Self::general(field.features, false, extra)));
        }
        kernels
    }
}

impl PipelineKey for Kernel {
    type Pipeline = wgpu::ComputePipeline;

    fn compile(&self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        let Features {
            unity,
            swap_axes,
            normalize,
            layers,
            fold,
            warp,
            erode,
            continents,
            island,
            curve,
            slope_layers,
            grain,
        } = self.features;
        let normalize = match normalize {
            Normalize::Fixed => NORMALIZE_FIXED,
            Normalize::Map => NORMALIZE_MAP,
            Normalize::None => NORMALIZE_NONE,
        };
        let (source, constants) = match self.tile {
            Some(side) => {
                let constants = tiled::OverrideConstants {
                    TILE: side,
                    FINE: self.fine,
                    UNITY: unity,
                    SWAP_AXES: swap_axes,
                    NORMALIZE: normalize,
                    LAYERS: layers,
                    MEASURE: self.measure,
                };
                (tiled::SOURCE, constants.constants())
            }
            None => {
                let constants = pointwise::OverrideConstants {
                    UNITY: unity,
                    SWAP_AXES: swap_axes,
                    NORMALIZE: normalize,
                    LAYERS: layers,
                    MEASURE: self.measure,
                    FOLD: fold,
                    WARP: warp,
                    ERODE: erode,
                    CONTINENTS: continents,
                    ISLAND: island,
                    CURVE: curve,
                    SLOPE_LAYERS: slope_layers,
                    GRAIN: grain,
                    EXTRA: self.extra as u32,
                };
                (pointwise::SOURCE, constants.constants())
            }
        };
        // The general kernel's bindings include the fast one's.
        let shader = (gpu::shader_module(device, "heights", source), pointwise::create_pipeline_layout(device));
        gpu::compute_pipeline(device, &shader, "main", &constants)
    }
}
