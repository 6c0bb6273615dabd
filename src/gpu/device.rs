//! Finding a GPU, and waiting for it.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Arc, OnceLock, RwLock},
    time::Duration,
};

use crate::error::{Error, Result};

/// Longer than any submit of ours takes on a software driver, shader compilation included.
const WAIT_LIMIT: Duration = Duration::from_secs(300);

/// A device for programs that have none of their own. It keeps the first error that wgpu reports.
#[derive(Clone)]
pub struct Gpu {
    /// The adapter that it was opened on.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    failure: Arc<OnceLock<Failure>>,
    /// Read while submitting, and written while a surface is configured.
    submitting: Arc<RwLock<()>>,
}

/// What wgpu has reported of a device.
enum Failure {
    OutOfMemory,
    Lost(String),
    Refused(String),
}

impl Gpu {
    /// Opens the fastest GPU.
    pub fn new() -> Result<Self> {
        Self::open(&Self::instance(), None, None)
    }

    /// A wgpu instance on Vulkan, Metal and DirectX 12. wgpu's environment variables, such as `WGPU_BACKEND`, apply.
    pub fn instance() -> wgpu::Instance {
        let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
        wgpu::Instance::new(wgpu::InstanceDescriptor { backends: wgpu::Backends::PRIMARY, ..defaults }.with_env())
    }

    /// Every adapter, the fastest kind first.
    pub fn adapters(instance: &wgpu::Instance) -> Result<Vec<wgpu::Adapter>> {
        use wgpu::DeviceType::*;
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
        adapters.sort_by_key(|adapter| {
            [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu]
                .iter()
                .position(|kind| *kind == adapter.get_info().device_type)
        });
        if adapters.is_empty() {
            return Err(Error::NoAdapter);
        }
        Ok(adapters)
    }

    /// Opens the first adapter whose name or backend contains `name`, and that can draw to `surface`.
    pub fn open(instance: &wgpu::Instance, name: Option<&str>, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let title = |adapter: &wgpu::Adapter| format!("{} ({})", adapter.get_info().name, adapter.get_info().backend);
        let mut adapters = Self::adapters(instance)?;
        if let Some(name) = name {
            let titles: Vec<String> = adapters.iter().map(title).collect();
            adapters.retain(|adapter| title(adapter).to_lowercase().contains(&name.to_lowercase()));
            if adapters.is_empty() {
                return Err(Error::Input(format!("no adapter is named `{name}`; there is: {}", titles.join(", "))));
            }
        }
        let adapter =
            adapters.into_iter().find(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        Self::on(
            adapter.ok_or_else(|| Error::Gpu("no GPU adapter can draw to this window".into()))?,
            wgpu::Limits::default(),
            true,
        )
    }

    /// Opens `adapter` with `limits`, or less where it has less. Timestamps are used if wanted and offered.
    pub fn on(adapter: wgpu::Adapter, limits: wgpu::Limits, timestamps: bool) -> Result<Self> {
        let optional = if timestamps { wgpu::Features::TIMESTAMP_QUERY } else { wgpu::Features::empty() };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("farland"),
            required_features: adapter.features() & optional,
            required_limits: limits.or_worse_values_from(&adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::Gpu(format!("cannot open {}: {error}", adapter.get_info().name)))?;
        let failure = Arc::new(OnceLock::new());
        let on_error = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => Failure::OutOfMemory,
                other => Failure::Refused(other.to_string()),
            });
        }));
        let on_loss = failure.clone();
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| Failure::Lost(if message.is_empty() { format!("{reason:?}") } else { message }));
        });
        Ok(Self { adapter, device, queue, failure, submitting: Arc::default() })
    }

    /// Whether the adapter is a software driver.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Fails once the device has been lost, has run out of memory or has refused a command.
    pub fn check(&self) -> Result<()> {
        match self.failure.get() {
            None => Ok(()),
            Some(Failure::OutOfMemory) => Err(Error::OutOfMemory),
            Some(Failure::Lost(reason)) => Err(Error::DeviceLost(reason.clone())),
            Some(Failure::Refused(cause)) => Err(Error::Gpu(format!("the GPU refused a command: {cause}"))),
        }
    }

    /// Runs `work`, and turns the panic with which wgpu answers some calls on a lost device into an error.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check()?;
        let outcome = panic::catch_unwind(AssertUnwindSafe(work));
        if outcome.is_err() {
            // wgpu names a loss only once it has been polled.
            let _ = panic::catch_unwind(AssertUnwindSafe(|| {
                self.device.poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(WAIT_LIMIT) })
            }));
        }
        self.check()?;
        outcome.unwrap_or_else(|cause| {
            let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
            Err(Error::Gpu(format!("the GPU work failed: {}", message.unwrap_or("no cause was given"))))
        })
    }

    /// Records commands with `record` and submits them.
    pub fn submit<T>(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<T>,
    ) -> Result<(T, wgpu::SubmissionIndex)> {
        self.guarded(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let recorded = record(&mut encoder)?;
            let commands = encoder.finish();
            let _submitting = self.submitting.read();
            Ok((recorded, self.queue.submit([commands])))
        })
    }

    /// Configures a surface for this device. Submits from other threads wait meanwhile, or wgpu would fail.
    pub fn configure(&self, surface: &wgpu::Surface, configuration: &wgpu::SurfaceConfiguration) {
        let _alone = self.submitting.write();
        surface.configure(&self.device, configuration);
    }

    /// Waits until the GPU has finished a submission.
    pub fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        self.guarded(|| {
            let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: Some(WAIT_LIMIT) };
            self.device.poll(wait).map(drop).map_err(|error| Error::Gpu(format!("the GPU did not finish: {error}")))
        })
    }

    /// Copies a buffer back, and waits for it.
    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let readback =
            self.run(|encoder| Ok(super::Readback::new(&self.device, buffer.size()).copy(encoder, buffer)))?;
        readback.read(<[T]>::to_vec)
    }

    /// Records commands with `record`, submits them and waits until the GPU has finished.
    pub fn run<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<T>) -> Result<T> {
        let (recorded, submission) = self.submit(record)?;
        self.wait(submission).map(|()| recorded)
    }
}
