//! Cascaded shadow maps: nested squares seen from the sun, from the camera's feet to the view distance.
//!
//! All share one basis and one depth range, so a pixel picks its cascade without looking up a matrix.

use super::{
    Ambience, Quality, Scene, Vantage,
    cascades::{Cascade, Schedule},
    pipeline::DEPTH_FORMAT,
};
use crate::{
    gpu::{self, Recorder},
    shaders::shared::{
        frame::{CASCADES, Frame},
        light::{HIGH_SHADOW_TEXELS, MEDIUM_SHADOW_TEXELS},
    },
};

pub(crate) struct Shadows {
    map: ShadowMap,
    /// To be replaced whenever the world's shape or the settings change.
    pub schedule: Schedule,
}

/// The texture, and all that refers to it.
struct ShadowMap {
    texels: u32,
    layers: [wgpu::TextureView; CASCADES as usize],
    /// Each vantage's uniforms, and the bind group that has them.
    frames: [(wgpu::Buffer, wgpu::BindGroup); Vantage::COUNT],
}

impl ShadowMap {
    fn new(device: &wgpu::Device, ambience: &Ambience, texels: u32) -> Self {
        let map = texture(device, texels);
        // Only the camera reads the shadows. A cascade cannot, while it is being drawn to.
        let blank = texture(device, 1);
        let frames = std::array::from_fn(|vantage| {
            let frame = gpu::uniform::<Frame>(device, "shadows: frame");
            let shadow_map = &if vantage == 0 { &map } else { &blank }.create_view(&Default::default());
            let bindings = ambience.bindings(device, &frame, shadow_map);
            (frame, bindings)
        });
        let layers = std::array::from_fn(|cascade| {
            map.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: cascade as u32,
                array_layer_count: Some(1),
                ..Default::default()
            })
        });
        Self { texels, layers, frames }
    }
}

impl Shadows {
    pub fn new(device: &wgpu::Device, ambience: &Ambience) -> Self {
        Self { map: ShadowMap::new(device, ambience, 1), schedule: Schedule::default() }
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.map.texels).pow(2) * u64::from(CASCADES) * 4
    }

    /// Fits the cascades to things within `distances`, tells the camera's vantage where they lie, and returns those to
    /// draw. `casters` gives a fingerprint of the things in each vantage whose shadows must not lag.
    pub fn cascades(
        &mut self,
        device: &wgpu::Device,
        ambience: &Ambience,
        camera: &mut Vantage,
        distances: [f64; 2],
        casters: impl FnOnce(&[Vantage; CASCADES as usize]) -> [u64; CASCADES as usize],
    ) -> Vec<Vantage> {
        let size = match camera.effects.quality {
            Quality::Low => 1,
            Quality::Medium => MEDIUM_SHADOW_TEXELS,
            Quality::High => HIGH_SHADOW_TEXELS,
        };
        if self.map.texels != size {
            self.map = ShadowMap::new(device, ambience, size);
        }
        if size == 1 {
            return Vec::new();
        }
        // The rays to the edges have no jitter, which would move the cascades from frame to frame.
        let forward = camera.frame.ray_up.cross(camera.frame.ray_right);
        let [forward, sun] = [forward, camera.frame.sun].map(|axis| axis.as_dvec3().normalize());
        let eye = camera.frustum.eye;
        let wanted = Cascade::fit(eye, forward, sun, distances, size);
        let vantages = std::array::from_fn(|index| {
            camera.of_cascade(index, wanted[index].clip_from_relative(eye), 2.0 * wanted[index].reach / f64::from(size))
        });
        let used = self.schedule.choose(wanted, casters(&vantages));

        let frame = &mut camera.frame;
        frame.shadow_depth_scale = 0.5 / wanted[0].depth as f32;
        for (placed, (cascade, _)) in frame.cascades.iter_mut().zip(used) {
            *placed = cascade.offset_from(eye).extend(0.5 / cascade.reach).as_vec4();
        }
        vantages.into_iter().zip(used).filter(|(_, (_, is_new))| *is_new).map(|(vantage, _)| vantage).collect()
    }

    /// An empty scene for a vantage.
    pub fn scene(&self, recorder: &mut Recorder, vantage: &Vantage) -> Scene {
        let (uniform, bindings) = &self.map.frames[vantage.index()];
        recorder.write(uniform, std::slice::from_ref(&vantage.frame));
        Scene { frame: bindings.clone(), calls: Vec::new() }
    }

    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder, vantage: &Vantage, scene: &Scene) {
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store });
        scene.record(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.map.layers[vantage.index() - 1],
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        }));
    }
}

fn texture(device: &wgpu::Device, size: u32) -> wgpu::Texture {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    gpu::texture(device, "shadow map", [size, size, CASCADES], DEPTH_FORMAT, 1, usage)
}
