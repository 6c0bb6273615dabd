//! What `--adapter` chooses: a GPU by its name, or the CPU.

use anyhow::Result;
use farland::{Error, Gpu, Sampler, World};
use serde_json::{Value, json};

use crate::console::Console;

const CPU: &str = "cpu";

#[derive(Clone)]
pub enum Adapter {
    Default,
    Cpu,
    /// Part of a GPU's or a software driver's name.
    Named(String),
}

impl Adapter {
    pub fn new(name: Option<String>) -> Self {
        match name {
            None => Self::Default,
            Some(name) if name.trim().eq_ignore_ascii_case(CPU) => Self::Cpu,
            Some(name) => Self::Named(name),
        }
    }

    /// The name to open a GPU by, for a command that draws.
    pub fn gpu_name(&self) -> farland::Result<Option<&str>> {
        match self {
            Self::Default => Ok(None),
            Self::Named(name) => Ok(Some(name)),
            Self::Cpu => Err(Error::Input(
                "--adapter cpu makes maps and exports, but cannot draw; leave it out, or name a software driver".into(),
            )),
        }
    }

    pub fn gpu(&self) -> farland::Result<Gpu> {
        Gpu::open(&Gpu::instance(), self.gpu_name()?, None)
    }

    /// The same, or none if the CPU is chosen or no driver is installed.
    pub fn gpu_if_any(&self) -> farland::Result<Option<Gpu>> {
        match self {
            Self::Cpu => Ok(None),
            Self::Named(_) => self.gpu().map(Some),
            Self::Default => match self.gpu() {
                Err(Error::NoAdapter) => Ok(None),
                opened => opened.map(Some),
            },
        }
    }

    /// The GPU that maps and exports are generated on, if any. A software driver is slower than the CPU itself.
    pub fn generating_gpu(&self) -> farland::Result<Option<Gpu>> {
        let is_hardware = |info: &wgpu::AdapterInfo| info.device_type != wgpu::DeviceType::Cpu;
        if matches!(self, Self::Default) && !installed().iter().any(is_hardware) {
            return Ok(None);
        }
        self.gpu_if_any()
    }
}

/// A sampler on `gpu`, or with none on the CPU.
pub fn sampler(gpu: Option<&Gpu>, world: &World) -> farland::Result<Sampler> {
    gpu.map_or_else(|| Ok(Sampler::on_cpu(world)), |gpu| Sampler::new(gpu, world))
}

fn installed() -> Vec<wgpu::AdapterInfo> {
    Gpu::adapters(&Gpu::instance()).unwrap_or_default().iter().map(wgpu::Adapter::get_info).collect()
}

/// `farland adapters`.
pub fn list(console: &Console) -> Result<()> {
    let all: Vec<Description> = installed().into_iter().map(Some).chain([None]).map(Description).collect();
    let lines: Vec<String> = all.iter().map(Description::text).collect();
    console.result(&lines.join("\n"), json!({ "adapters": all.iter().map(Description::json).collect::<Vec<_>>() }))
}

/// An adapter as reports name it. None stands for the CPU.
pub struct Description(Option<wgpu::AdapterInfo>);

impl Description {
    pub fn of(gpu: Option<&Gpu>) -> Self {
        Self(gpu.map(|gpu| gpu.adapter.get_info()))
    }

    pub fn text(&self) -> String {
        self.0.as_ref().map_or(format!("{CPU} (no driver; for maps and exports)"), |info| {
            format!("{} ({}, {:?}, {} {})", info.name, info.backend, info.device_type, info.driver, info.driver_info)
        })
    }

    pub fn json(&self) -> Value {
        let Some(info) = &self.0 else { return json!({ "name": CPU, "backend": "none", "type": "Cpu", "driver": "" }) };
        json!({
            "name": info.name,
            "backend": info.backend.to_string(),
            "type": format!("{:?}", info.device_type),
            "driver": format!("{} {}", info.driver, info.driver_info).trim(),
        })
    }
}
