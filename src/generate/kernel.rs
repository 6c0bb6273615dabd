//! The stages' kernels: which one a job needs, and its pipeline.

use crate::{
    field::{Detail, Features, Field},
    gpu::{self, PipelineKey},
    recipe::Normalize,
    shaders::{
        generate::{classify, drain, edit, modify, pointwise, repaint, tiled},
        shared::{
            field::{NORMALIZE_FIXED, NORMALIZE_MAP, NORMALIZE_NONE},
            paint::{EXTRA_NONE, EXTRA_PAINT, EXTRA_WEIGHTS},
        },
    },
    space::Grid,
};

/// One `vec4` each way.
pub(super) const SMALLEST_TILE: u32 = 4;

/// What is written beside each sample.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Extra {
    None = EXTRA_NONE as isize,
    Paint = EXTRA_PAINT as isize,
    Weights = EXTRA_WEIGHTS as isize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    /// The base for plain octaves. A thread makes `side` x `side` samples, and `fine` says that some octaves have
    /// cells narrower than that.
    Tiled {
        features: Features,
        side: u32,
        fine: bool,
    },
    /// The base for anything.
    Pointwise {
        features: Features,
        extra: Extra,
    },
    /// `waters`, here and below, says that the samples are a chunk's, in a world with lakes or rivers.
    Drain {
        strata: bool,
        near_water: bool,
        four_rows: bool,
        waters: bool,
        judged_layers: u32,
        grain: bool,
    },
    Edit {
        drained: bool,
        waters: bool,
    },
    Repaint,
    Modify {
        drained: bool,
    },
    Classify {
        layers: u32,
        by_slope: bool,
        by_channels: bool,
        grain: bool,
        apart: bool,
        prejudged: bool,
        mixed: bool,
        waters: bool,
        extra: Extra,
    },
}

/// What the base stage is asked for.
#[derive(Clone, Copy)]
pub(super) struct Base {
    pub features: Features,
    pub extra: Extra,
    /// The largest tile that the output has room for.
    pub largest_tile: u32,
}

impl Base {
    /// The tiled kernel, with the largest tile that suits every grid, or else the pointwise one.
    pub fn kernel(self, field: &Field, grids: impl Iterator<Item = (Grid, Detail)> + Clone) -> Kernel {
        let may_be_mirrored = |(grid, detail)| field.may_be_mirrored(&grid, detail, self.largest_tile);
        if !self.is_plain() || grids.clone().any(may_be_mirrored) {
            return self.pointwise();
        }
        let is_broad = |side: u32| {
            grids.clone().all(|(grid, detail)| field.broad_octaves(grid.step, detail, side) == detail.octaves)
        };
        let side = if is_broad(self.largest_tile) { self.largest_tile } else { SMALLEST_TILE };
        Kernel::Tiled { features: self.features, side, fine: !is_broad(side) }
    }

    /// Every kernel that [`Self::kernel`] may give with the smallest tile.
    pub fn all_kernels(self) -> Vec<Kernel> {
        let tiled = [false, true].map(|fine| Kernel::Tiled { features: self.features, side: SMALLEST_TILE, fine });
        let mut kernels = if self.is_plain() { tiled.into() } else { Vec::new() };
        if !self.is_plain() || self.features.unity {
            kernels.push(self.pointwise());
        }
        kernels
    }

    fn is_plain(self) -> bool {
        self.features.is_plain() && self.extra == Extra::None
    }

    fn pointwise(self) -> Kernel {
        Kernel::Pointwise { features: self.features, extra: self.extra }
    }
}

impl Kernel {
    /// The columns and rows that one thread makes.
    pub fn thread_size(self) -> [u32; 2] {
        match self {
            Self::Tiled { side, .. } => [side; 2],
            Self::Classify { .. } => [SMALLEST_TILE, classify::CLASSIFY_ROWS],
            _ => [SMALLEST_TILE, 1],
        }
    }
}

impl PipelineKey for Kernel {
    type Pipeline = wgpu::ComputePipeline;

    fn compile(&self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        let (source, layout, constants) = match *self {
            Self::Tiled { features, side, fine } => {
                let constants = tiled::OverrideConstants {
                    TILE: side,
                    FINE: fine,
                    UNITY: features.unity,
                    SWAP_AXES: features.swap_axes,
                    NORMALIZE: normalize_mode(features.normalize),
                    LAYERS: features.layers,
                };
                // The pointwise kernel's bindings include these, so both take one bind group.
                (tiled::SOURCE, pointwise::create_pipeline_layout(device), constants.constants())
            }
            Self::Pointwise { features, extra } => {
                let constants = pointwise::OverrideConstants {
                    UNITY: features.unity,
                    SWAP_AXES: features.swap_axes,
                    NORMALIZE: normalize_mode(features.normalize),
                    LAYERS: features.layers,
                    FOLD: features.fold,
                    WARP: features.warp,
                    ERODE: features.erode,
                    CONTINENTS: features.continents,
                    ISLAND: features.island,
                    CURVE: features.curve,
                    BY_SLOPE: features.slope.is_some(),
                    GRAIN: features.grain,
                    EXTRA: extra as u32,
                };
                (pointwise::SOURCE, pointwise::create_pipeline_layout(device), constants.constants())
            }
            Self::Drain { strata, near_water, four_rows, waters, judged_layers, grain } => {
                let constants = drain::OverrideConstants {
                    STRATA: strata,
                    NEAR_WATER: near_water,
                    FOUR_ROWS: four_rows,
                    WATERS: waters,
                    JUDGED_LAYERS: judged_layers,
                    GRAIN: grain,
                };
                (drain::SOURCE, drain::create_pipeline_layout(device), constants.constants())
            }
            Self::Edit { drained, waters } => {
                let constants = edit::OverrideConstants { DRAINED: drained, WATERS: waters };
                (edit::SOURCE, edit::create_pipeline_layout(device), constants.constants())
            }
            Self::Repaint => (repaint::SOURCE, repaint::create_pipeline_layout(device), Vec::new()),
            Self::Modify { drained } => {
                let constants = modify::OverrideConstants { DRAINED: drained };
                (modify::SOURCE, modify::create_pipeline_layout(device), constants.constants())
            }
            Self::Classify { layers, by_slope, by_channels, grain, apart, prejudged, mixed, waters, extra } => {
                let constants = classify::OverrideConstants {
                    LAYERS: layers,
                    BY_SLOPE: by_slope,
                    GRAIN: grain,
                    BY_CHANNELS: by_channels,
                    APART: apart,
                    PREJUDGED: prejudged,
                    MIXED: mixed,
                    WATERS: waters,
                    EXTRA: extra as u32,
                };
                (classify::SOURCE, classify::create_pipeline_layout(device), constants.constants())
            }
        };
        gpu::compute_pipeline(device, &(gpu::shader_module(device, "stages", source), layout), "main", &constants)
    }
}

fn normalize_mode(normalize: Normalize) -> u32 {
    match normalize {
        Normalize::Fixed => NORMALIZE_FIXED,
        Normalize::Map => NORMALIZE_MAP,
        Normalize::None => NORMALIZE_NONE,
    }
}
