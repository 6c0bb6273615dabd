//! Regions read back from the GPU, part by part.

use std::collections::VecDeque;

use super::{Samples, sampler::BAND_SAMPLES};
use crate::{
    error::{Error, Result},
    generate::{Generator, SampleBuffer},
    gpu::{self, Gpu, Readback},
    recipe::MAX_LAYERS,
    shaders::shared::sample::LAYER_BITS,
    space::{Grid, Region},
    world::World,
};

/// How many parts the GPU works ahead of the caller.
const PARTS_IN_FLIGHT: usize = 3;
/// No sample has this value. It is written first, and finding it afterwards means that the work was lost.
const UNWRITTEN: u32 = 1 << 31;

pub(super) struct GpuSampler {
    gpu: Gpu,
    generator: Generator,
    /// Holds [`UNWRITTEN`].
    mark: wgpu::Buffer,
}

/// Buffers for one part on its way back.
struct Flight {
    size: [u32; 2],
    samples: SampleBuffer,
    weights: Option<wgpu::Buffer>,
    readback: Readback,
}

/// What one submit makes of a region.
struct Submission {
    whole: Region,
    /// Its first sample's column and row in that.
    first: [u32; 2],
    grid: Grid,
}

impl GpuSampler {
    pub fn new(gpu: &Gpu, world: &World) -> Result<Self> {
        gpu.guarded(|| {
            let mark = gpu::buffer_with(&gpu.device, "sampler: mark", &[UNWRITTEN], wgpu::BufferUsages::COPY_SRC);
            Ok(Self { gpu: gpu.clone(), generator: Generator::new(&gpu.device, world), mark })
        })
    }

    pub fn set_world(&mut self, world: &World) -> Result<()> {
        self.gpu.guarded(|| {
            self.generator.set_world(world);
            Ok(())
        })
    }

    /// Fills in what `blank` gives for each region, and hands it to `take`.
    pub fn stream(
        &mut self,
        regions: impl Iterator<Item = Region>,
        weights: bool,
        blank: impl Fn(Region) -> Samples,
        mut take: impl FnMut(Samples) -> Result<()>,
    ) -> Result<()> {
        let limit = BAND_SAMPLES.min(gpu::max_storage_bytes(&self.gpu.device) / 32) as u32;
        // A band with its margins is one part, unless it is very wide or the device's buffers are very small.
        let mut parts = regions.flat_map(|whole| {
            let width = whole.size[0].min(limit / 8);
            let depth = whole.size[1].min(limit * 5 / 4 / width.next_multiple_of(8));
            whole.grid().parts([width, depth]).map(move |(first, grid)| Submission { whole, first, grid })
        });
        let mut flying = VecDeque::new();
        let mut spare = None;
        let mut growing: Option<Samples> = None;
        loop {
            while flying.len() < PARTS_IN_FLIGHT
                && let Some(part) = parts.next()
            {
                flying.push_back((self.launch(&part.grid, weights, spare.take())?, part));
            }
            let Some(((flight, submission), part)) = flying.pop_front() else { return Ok(()) };
            self.gpu.wait(submission)?;
            flight.land(part.first, growing.get_or_insert_with(|| blank(part.whole)))?;
            spare = Some(flight);
            let is_last = (0..2).all(|axis| part.first[axis] + part.grid.size[axis] == part.whole.size[axis]);
            if let Some(samples) = growing.take_if(|_| is_last) {
                take(samples)?;
            }
        }
    }

    fn launch(&mut self, grid: &Grid, weights: bool, spare: Option<Flight>) -> Result<(Flight, wgpu::SubmissionIndex)> {
        self.gpu.submit(|encoder| {
            let spare = spare.filter(|flight| flight.size == grid.size);
            let mut flight = spare.map_or_else(|| Flight::new(&self.gpu.device, grid.size, weights), Ok)?;
            let samples = &flight.samples.buffer;
            let readback = &flight.readback.buffer;
            encoder.copy_buffer_to_buffer(&self.mark, 0, samples, flight.last_sample() as u64 * 4, 4);
            self.generator.generate_with_weights(encoder, grid, &flight.samples, flight.weights.as_ref());
            encoder.copy_buffer_to_buffer(samples, 0, readback, 0, samples.size());
            if let Some(weights) = &flight.weights {
                encoder.copy_buffer_to_buffer(weights, 0, readback, samples.size(), weights.size());
            }
            // A second mark, at the very end, shows that the copies ran too.
            encoder.copy_buffer_to_buffer(&self.mark, 0, readback, readback.size() - 4, 4);
            flight.readback.map_after(encoder);
            Ok(flight)
        })
    }
}

impl Flight {
    fn new(device: &wgpu::Device, size: [u32; 2], weights: bool) -> Result<Self> {
        let samples = SampleBuffer::new(device, size)?;
        let bytes = samples.buffer.size();
        let weights = weights.then(|| {
            gpu::buffer(device, "weights", bytes * 2, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)
        });
        let readback = Readback::new(device, bytes + weights.as_ref().map_or(0, wgpu::Buffer::size) + 4);
        Ok(Self { size, samples, weights, readback })
    }

    fn last_sample(&self) -> usize {
        ((self.size[1] - 1) * self.samples.stride + self.size[0] - 1) as usize
    }

    /// Copies the part's rows to their place in `whole`.
    fn land(&self, corner: [u32; 2], whole: &mut Samples) -> Result<()> {
        let stride = self.samples.stride as usize;
        let width = self.size[0] as usize;
        self.readback.read(|words: &[u32]| {
            let (samples, rest) = words.split_at(self.samples.buffer.size() as usize / 4);
            let (mark, weights) = rest.split_last().expect("the buffer ends in a mark");
            if samples[self.last_sample()] == UNWRITTEN || *mark != UNWRITTEN {
                return Err(Error::dropped_work());
            }
            let weights: &[[u8; MAX_LAYERS]] = bytemuck::cast_slice(weights);
            for row in 0..self.size[1] as usize {
                let to = (corner[1] as usize + row) * whole.region.size[0] as usize + corner[0] as usize;
                let words = &samples[row * stride..][..width];
                for ((&word, value), layer) in words.iter().zip(&mut whole.values[to..]).zip(&mut whole.layers[to..]) {
                    *value = word as i32 >> LAYER_BITS;
                    *layer = word as u8 % MAX_LAYERS as u8;
                }
                if !weights.is_empty() {
                    whole.weights[to..][..width].copy_from_slice(&weights[row * stride..][..width]);
                }
            }
            Ok(())
        })?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_never_ran_is_an_error_and_not_zeros() {
        let gpu = Gpu::new().unwrap();
        let region = Region::new([0.0; 2], [8; 2]);
        let mut flight = Flight::new(&gpu.device, region.size, false).unwrap();
        gpu.run(|encoder| {
            flight.readback.map_after(encoder);
            Ok(())
        })
        .unwrap();
        let mut samples = Samples::blank(&World::new(Default::default()).unwrap(), region, false, false);
        assert!(flight.land([0, 0], &mut samples).unwrap_err().to_string().contains("dropped work"));
    }
}
