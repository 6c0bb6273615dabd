//! Group 0 of every drawing shader: the frame, its shadows, and the maps of the sky and the clouds.

use glam::Vec3;
use wgpu::{BindingResource, BindingType, SamplerBindingType, TextureSampleType, TextureUsages, TextureViewDimension};

use super::{
    Quality, Settings,
    clouds::{self, CLOUD_MAP_SIDE},
    daylight::Daylight,
    frame::pack_light,
};
use crate::{
    gpu::{self, Recorder},
    recipe::Color,
    shaders::shared::frame::{SKY_MAP_HEIGHT, SKY_MAP_WIDTH},
    world::World,
};

/// The bindings of `shaders/shared/frame.wgsl`. Each shader uses only some, so none's own layout would serve the others.
pub(super) fn frame_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let texture =
        |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled: false };
    let map = texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2);
    let types = [
        BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None },
        texture(TextureSampleType::Depth, TextureViewDimension::D2Array),
        BindingType::Sampler(SamplerBindingType::Comparison),
        map,
        map,
        BindingType::Sampler(SamplerBindingType::Filtering),
        BindingType::Sampler(SamplerBindingType::Filtering),
    ];
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
    let entries: Vec<_> = (0..)
        .zip(types)
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
        .collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("frame"), entries: &entries })
}

pub(crate) struct Ambience {
    sky_map: wgpu::TextureView,
    cloud_map: wgpu::TextureView,
    /// For shadows; then one that clamps, and one that repeats.
    samplers: [wgpu::Sampler; 3],
    /// What the sky map holds: the light of an hour, and the water that it is seen from, if any.
    daylight: Option<((f64, Option<Color>), Daylight)>,
    cloud_seed: Option<u64>,
}

impl Ambience {
    pub fn new(device: &wgpu::Device) -> Self {
        let map = |label, [width, height]: [u32; 2]| {
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
            gpu::texture(device, label, [width, height, 1], wgpu::TextureFormat::Rgb10a2Unorm, 1, usage)
                .create_view(&Default::default())
        };
        // Between mip levels it takes the nearest, which halves a software driver's work.
        let sampler = |address_mode, compare| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: address_mode,
                address_mode_v: address_mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare,
                ..Default::default()
            })
        };
        let samplers = [
            sampler(wgpu::AddressMode::ClampToEdge, Some(wgpu::CompareFunction::GreaterEqual)),
            sampler(wgpu::AddressMode::ClampToEdge, None),
            sampler(wgpu::AddressMode::Repeat, None),
        ];
        let sky_map = map("sky map", [SKY_MAP_WIDTH, SKY_MAP_HEIGHT]);
        Self { sky_map, cloud_map: map("cloud map", [CLOUD_MAP_SIDE; 2]), samplers, daylight: None, cloud_seed: None }
    }

    pub(super) fn bindings(
        &self,
        device: &wgpu::Device,
        frame: &wgpu::Buffer,
        shadow_map: &wgpu::TextureView,
    ) -> wgpu::BindGroup {
        let [comparing, clamping, repeating] = self.samplers.each_ref().map(BindingResource::Sampler);
        let [shadow_map, sky_map, cloud_map] =
            [shadow_map, &self.sky_map, &self.cloud_map].map(BindingResource::TextureView);
        let resources = [frame.as_entire_binding(), shadow_map, comparing, sky_map, cloud_map, clamping, repeating];
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("frame"),
            layout: &frame_layout(device),
            entries: &entries,
        })
    }

    /// Brings the maps up to date, and gives the light.
    pub(super) fn update(
        &mut self,
        recorder: &mut Recorder,
        world: &World,
        settings: &Settings,
        is_submerged: bool,
    ) -> &Daylight {
        let seed = world.recipe().seed.bits();
        if settings.quality != Quality::Low && self.cloud_seed.replace(seed) != Some(seed) {
            recorder.write_texture(self.cloud_map.texture(), 0, 0, bytemuck::cast_slice(&clouds::map(seed)));
        }
        let wanted = (settings.time_of_day, is_submerged.then_some(world.recipe().water.color));
        self.daylight.take_if(|(held, _)| *held != wanted);
        let (_, light) = self.daylight.get_or_insert_with(|| {
            let mut light = Daylight::at(wanted.0);
            if let Some(water) = wanted.1 {
                light = light.submerged(water.light());
            }
            let texels: Vec<u32> = light.sky.iter().map(|&color: &Vec3| pack_light(color)).collect();
            recorder.write_texture(self.sky_map.texture(), 0, 0, bytemuck::cast_slice(&texels));
            (wanted, light)
        });
        light
    }
}
