//! GPU time between marks in a frame.

use super::Readback;
use crate::error::Result;

const MAX_MARKS: u32 = 8;

/// Times the parts of a frame on the GPU. The figures arrive a frame or two later.
pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Does nothing. Metal gives a pass with no work in it a timestamp of 0.
    idle: wgpu::ComputePipeline,
    milliseconds_per_tick: f64,
    names: Vec<&'static str>,
    waiting: Option<(Vec<&'static str>, Readback)>,
    spare: Option<Readback>,
    times: Vec<(&'static str, f64)>,
}

impl Timer {
    /// None unless the device has `TIMESTAMP_QUERY`.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Option<Self> {
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("timer"),
                ty: wgpu::QueryType::Timestamp,
                count: MAX_MARKS,
            }),
            resolved: super::buffer(
                device,
                "timer",
                u64::from(MAX_MARKS) * 8,
                wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
            ),
            idle: idle_pipeline(device),
            milliseconds_per_tick: f64::from(queue.get_timestamp_period()) / 1e6,
            names: Vec::new(),
            waiting: None,
            spare: None,
            times: Vec::new(),
        })
    }

    /// Ends the part that was running, if any, and starts one called `name`.
    pub fn mark(&mut self, encoder: &mut wgpu::CommandEncoder, name: &'static str) {
        if self.names.len() < MAX_MARKS as usize {
            // In a pass of its own, because a mark between passes needs a further optional feature.
            let writes = wgpu::ComputePassTimestampWrites {
                query_set: &self.queries,
                beginning_of_pass_write_index: None,
                end_of_pass_write_index: Some(self.names.len() as u32),
            };
            let mut pass = encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes: Some(writes) });
            pass.set_pipeline(&self.idle);
            pass.dispatch_workgroups(1, 1, 1);
            self.names.push(name);
        }
    }

    /// Ends the frame's last part.
    pub fn finish(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        if let Some((names, readback)) = self.waiting.take_if(|(_, readback)| readback.has_arrived()) {
            let ticks = readback.read(<[u64]>::to_vec)?;
            self.spare = Some(readback);
            // Some drivers leave a mark at 0, or out of order.
            let spans = ticks[..names.len()].windows(2);
            let parts = names.into_iter().zip(spans).filter(|(_, ticks)| ticks[0] > 0 && ticks[1] >= ticks[0]);
            self.times =
                parts.map(|(name, ticks)| (name, (ticks[1] - ticks[0]) as f64 * self.milliseconds_per_tick)).collect();
        }
        self.mark(encoder, "end");
        let names = std::mem::take(&mut self.names);
        if self.waiting.is_none() {
            encoder.resolve_query_set(&self.queries, 0..names.len() as u32, &self.resolved, 0);
            let readback = self.spare.take().unwrap_or_else(|| Readback::new(device, self.resolved.size()));
            self.waiting = Some((names, readback.copy(encoder, &self.resolved)));
        }
        Ok(())
    }

    /// Each part's milliseconds in a recent frame.
    pub fn times(&self) -> &[(&'static str, f64)] {
        &self.times
    }
}

fn idle_pipeline(device: &wgpu::Device) -> wgpu::ComputePipeline {
    let module = super::shader_module(device, "timer", "@compute @workgroup_size(1) fn main() {}");
    super::compute_pipeline(device, &(module, device.create_pipeline_layout(&Default::default())), "main", &[])
}
