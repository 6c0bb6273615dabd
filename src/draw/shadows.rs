//! Cascaded shadow maps: nested squares seen from the sun, from the camera's feet to the view distance.
//!
//! All share one basis and one depth range, so a pixel picks its cascade without looking up a matrix.

use glam::Vec3Swizzles;

use super::{
    Quality, Scene, View,
    cascades::{Cascade, Schedule},
    pipeline::SHADOW_FORMAT,
};
use crate::shaders::shared::{
    frame::CASCADES,
    light::{HIGH_SHADOW_TEXELS, MEDIUM_SHADOW_TEXELS},
};

pub(crate) struct Shadows {
    map: wgpu::Texture,
    /// Bound while the real map is being drawn to.
    blank: wgpu::Texture,
    sampler: wgpu::Sampler,
    /// To be replaced whenever the world or the settings change.
    pub schedule: Schedule,
}

impl Shadows {
    pub fn new(device: &wgpu::Device) -> Self {
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        let compare = Some(wgpu::CompareFunction::GreaterEqual);
        let sampler =
            device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, compare, ..Default::default() });
        Self { map: texture(device, 1), blank: texture(device, 1), sampler, schedule: Schedule::default() }
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.map.width()).pow(2) * u64::from(CASCADES) * 4
    }

    /// Fits the cascades to things within `distances`, tells the camera's view where they lie, and returns those to
    /// draw. `casters` gives a fingerprint of the things in each view whose shadows must not lag.
    pub fn cascades(
        &mut self,
        device: &wgpu::Device,
        camera: &mut View,
        distances: [f64; 2],
        casters: impl FnOnce(&[View; CASCADES as usize]) -> [u64; CASCADES as usize],
    ) -> Vec<View> {
        let size = match camera.look.quality {
            Quality::Low => 1,
            Quality::Medium => MEDIUM_SHADOW_TEXELS,
            Quality::High => HIGH_SHADOW_TEXELS,
        };
        if self.map.width() != size {
            self.map = texture(device, size);
        }
        if size == 1 {
            return Vec::new();
        }
        let [forward, sun] = [camera.frame.ray_forward, camera.frame.sun].map(|axis| axis.as_dvec3().normalize());
        let eye = camera.frustum.eye;
        let wanted = Cascade::fit(eye, forward, sun, distances, size);
        let views = std::array::from_fn(|index| {
            camera.of_cascade(index, wanted[index].clip_from_relative(eye), 2.0 * wanted[index].reach / f64::from(size))
        });
        let used = self.schedule.choose(wanted, casters(&views));

        let frame = &mut camera.frame;
        (frame.sun_right, frame.shadow_depth_scale) = (wanted[0].axes[0].xz().as_vec2(), 0.5 / wanted[0].depth as f32);
        for (placed, (cascade, _)) in frame.cascades.iter_mut().zip(used) {
            *placed = cascade.offset_from(eye).extend(0.5 / cascade.reach).as_vec4();
        }
        views.into_iter().zip(used).filter(|(_, (_, is_new))| *is_new).map(|(view, _)| view).collect()
    }

    /// An empty scene for a view. Only the camera's reads the shadows.
    pub fn scene(&self, device: &wgpu::Device, view: &View) -> Scene {
        let map = if view.texel.is_some() { &self.blank } else { &self.map };
        Scene::new(device, &view.frame, &map.create_view(&Default::default()), &self.sampler)
    }

    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder, view: &View, scene: &Scene) {
        let layer = self.map.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: view.index as u32 - 1,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store });
        scene.record(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &layer,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        }));
    }
}

fn texture(device: &wgpu::Device, size: u32) -> wgpu::Texture {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    crate::gpu::texture(device, "shadow map", [size, size, CASCADES], SHADOW_FORMAT, 1, usage)
}
