//! Regions read back from the GPU, band by band.

use std::collections::VecDeque;

use super::Samples;
use crate::{
    error::{Error, Result},
    generate::{Generator, SampleBuffer},
    gpu::{self, Gpu, Readback},
    recipe::MAX_LAYERS,
    space::Region,
    world::World,
};

/// The most samples in one submit: 50 ms on a software driver with every landform on.
pub(super) const BAND_SAMPLES: u64 = 1 << 20;
/// How many parts the GPU works ahead of the caller.
const PARTS_IN_FLIGHT: usize = 3;
/// The most samples that are returned as arrays.
const MAX_ARRAY_SAMPLES: u64 = 1 << 30;
/// No sample has this value. It is written first, and finding it afterwards means that the work was lost.
const UNWRITTEN: u32 = 1 << 31;

/// Generates regions of a world on the GPU, and brings them back.
pub struct Sampler {
    gpu: Gpu,
    pub(super) world: World,
    generator: Generator,
    /// Whether to make the layers' weights too.
    pub weights: bool,
}

/// Buffers for one part on its way back.
struct Flight {
    size: [u32; 2],
    samples: SampleBuffer,
    weights: Option<wgpu::Buffer>,
    readback: Readback,
}

impl Sampler {
    /// A sampler for `world`. With `normalize = "map"`, this measures the map.
    pub fn new(gpu: &Gpu, world: &World) -> Result<Self> {
        let generator = gpu.guarded(|| Ok(Generator::new(&gpu.device, world)))?;
        let mut sampler = Self { gpu: gpu.clone(), world: world.clone(), generator, weights: false };
        sampler.measure().map(|()| sampler)
    }

    /// Changes the world, and keeps the compiled kernels.
    pub fn set_world(&mut self, world: &World) -> Result<()> {
        self.world = world.clone();
        self.gpu.guarded(|| {
            self.generator.set_world(world);
            Ok(())
        })?;
        self.measure()
    }

    fn measure(&mut self) -> Result<()> {
        while !self.gpu.run(|encoder| Ok(self.generator.measure(encoder)))? {}
        // Once more, to take in the result.
        self.gpu.run(|encoder| Ok(self.generator.measure(encoder)))?;
        if self.world.is_measured() { Ok(()) } else { Err(Error::dropped_work()) }
    }

    /// A whole region, of up to 2^30 samples.
    pub fn sample(&mut self, region: &Region) -> Result<Samples> {
        let region = self.world.checked_region(region)?;
        if region.count() > MAX_ARRAY_SAMPLES {
            return Err(Error::Input(format!(
                "{} samples are too many to hold at once; the most is {MAX_ARRAY_SAMPLES}",
                region.count()
            )));
        }
        let mut whole = Samples {
            region,
            world: self.world.clone(),
            words: Vec::with_capacity(region.count() as usize),
            weights: Vec::new(),
        };
        self.stream(self.bands(&region, 0), |band| {
            whole.words.extend(band.words);
            whole.weights.extend(band.weights);
            Ok(())
        })?;
        Ok(whole)
    }

    /// Whole rows of `region` in bands of a size to stream, each with `apron` more samples on every side.
    pub(crate) fn bands(&self, region: &Region, apron: u32) -> impl Iterator<Item = Region> + use<> {
        let rows = (BAND_SAMPLES / u64::from(region.size[0])).max(1) as u32;
        region
            .tiles([region.size[0], rows])
            .map(move |(_, band)| band.part([-i64::from(apron); 2], band.size.map(|side| side + 2 * apron)))
    }

    /// Hands each region's samples to `take`, in order, while the GPU works on those that follow.
    pub(crate) fn stream(
        &mut self,
        regions: impl Iterator<Item = Region>,
        mut take: impl FnMut(Samples) -> Result<()>,
    ) -> Result<()> {
        let limit = BAND_SAMPLES.min(gpu::max_storage_bytes(&self.gpu.device) / 32) as u32;
        // A band is one part, unless it is very wide or the device's buffers are very small.
        let mut parts = regions.flat_map(|region| {
            let width = region.size[0].min(limit / 8);
            let size = [width, region.size[1].min(limit * 2 / width.next_multiple_of(8))];
            region.tiles(size).map(move |(tile, part)| (region, [tile[0] * size[0], tile[1] * size[1]], part))
        });
        let (mut flying, mut spare) = (VecDeque::new(), None);
        let mut growing: Option<Samples> = None;
        loop {
            while flying.len() < PARTS_IN_FLIGHT
                && let Some((region, corner, part)) = parts.next()
            {
                flying.push_back((region, corner, part, self.launch(&part, spare.take())?));
            }
            let Some((region, corner, part, (flight, submission))) = flying.pop_front() else { return Ok(()) };
            self.gpu.wait(submission)?;
            let samples = growing.get_or_insert_with(|| {
                let count = region.count() as usize;
                Samples {
                    region,
                    world: self.world.clone(),
                    words: vec![0; count],
                    weights: vec![[0; MAX_LAYERS]; if self.weights { count } else { 0 }],
                }
            });
            flight.land(&part, corner, samples)?;
            spare = Some(flight);
            if let Some(samples) =
                growing.take_if(|_| (0..2).all(|axis| corner[axis] + part.size[axis] == region.size[axis]))
            {
                take(samples)?;
            }
        }
    }

    fn launch(&mut self, part: &Region, spare: Option<Flight>) -> Result<(Flight, wgpu::SubmissionIndex)> {
        let device = &self.gpu.device;
        self.gpu.submit(|encoder| {
            let mut flight = spare
                .filter(|flight| flight.size == part.size)
                .map_or_else(|| Flight::new(device, part.size, self.weights), Ok)?;
            let bytes = flight.samples.buffer.size();
            self.gpu.queue.write_buffer(
                &flight.samples.buffer,
                flight.last_sample() as u64 * 4,
                &UNWRITTEN.to_le_bytes(),
            );
            self.generator.generate_with_weights(encoder, part, &flight.samples, flight.weights.as_ref());
            encoder.copy_buffer_to_buffer(&flight.samples.buffer, 0, &flight.readback.buffer, 0, bytes);
            if let Some(weights) = &flight.weights {
                encoder.copy_buffer_to_buffer(weights, 0, &flight.readback.buffer, bytes, bytes * 2);
            }
            // A second mark, at the very end, shows that the copies ran too.
            let mark = gpu::buffer_with(device, "mark", &[UNWRITTEN], wgpu::BufferUsages::COPY_SRC);
            encoder.copy_buffer_to_buffer(&mark, 0, &flight.readback.buffer, flight.readback.buffer.size() - 4, 4);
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
    fn land(&self, part: &Region, corner: [u32; 2], whole: &mut Samples) -> Result<()> {
        let (stride, width) = (self.samples.stride as usize, part.size[0] as usize);
        self.readback.read(|words: &[u32]| {
            let (samples, rest) = words.split_at(self.samples.buffer.size() as usize / 4);
            let (mark, weights) = rest.split_last().expect("the buffer ends in a mark");
            if samples[self.last_sample()] == UNWRITTEN || *mark != UNWRITTEN {
                return Err(Error::dropped_work());
            }
            let weights: &[[u8; MAX_LAYERS]] = bytemuck::cast_slice(weights);
            for row in 0..part.size[1] as usize {
                let to = (corner[1] as usize + row) * whole.region.size[0] as usize + corner[0] as usize;
                whole.words[to..][..width].copy_from_slice(&samples[row * stride..][..width]);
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
        let (gpu, region) = (Gpu::new().unwrap(), Region::new([0.0; 2], [8; 2]));
        let mut flight = Flight::new(&gpu.device, region.size, false).unwrap();
        gpu.run(|encoder| {
            flight.readback.map_after(encoder);
            Ok(())
        })
        .unwrap();
        let mut samples =
            Samples { region, world: World::new(Default::default()).unwrap(), words: vec![0; 64], weights: Vec::new() };
        assert!(flight.land(&region, [0, 0], &mut samples).unwrap_err().to_string().contains("dropped work"));
    }
}
