//! Cascaded shadow maps: nested squares seen from the sun, from the camera's feet to the view distance.
//!
//! All share one basis and one depth range, so a pixel picks its cascade without looking up a matrix.

use glam::{DVec3, Mat4, Vec3, Vec4};

use super::{Quality, Scene, View, pipeline::SHADOW_FORMAT};
use crate::shaders::shared::frame::CASCADES;

/// The half width of the finest cascade when the ground is near.
const NEAREST_REACH: f64 = 32.0;
/// How far along the sun's rays casters are looked for, beyond the shadowed distance.
const CASTER_DEPTH: f64 = 4000.0;

pub(crate) struct Shadows {
    map: wgpu::Texture,
    /// Bound while the real map is being drawn to.
    blank: wgpu::Texture,
    sampler: wgpu::Sampler,
}

impl Shadows {
    pub fn new(device: &wgpu::Device) -> Self {
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        let compare = Some(wgpu::CompareFunction::GreaterEqual);
        let sampler =
            device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, compare, ..Default::default() });
        Self { map: texture(device, 1), blank: texture(device, 1), sampler }
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.map.width()).pow(2) * u64::from(CASCADES) * 4
    }

    /// Fits the cascades to things from `near` to `far` metres away, and tells the camera's view where they lie.
    pub fn cascades(&mut self, device: &wgpu::Device, camera: &mut View, [near, far]: [f64; 2]) -> Vec<View> {
        let size = match camera.look.quality {
            Quality::Low => 1,
            Quality::Medium => 1024,
            Quality::High => 2048.min(device.limits().max_texture_dimension_2d),
        };
        if self.map.width() != size {
            self.map = texture(device, size);
        }
        if size == 1 {
            return Vec::new();
        }
        // In whole doublings, so that the texels keep their size while the camera moves.
        let doubled = |metres: f64| metres.max(NEAREST_REACH).log2().ceil().exp2();
        let (last, first) = (doubled(far), doubled(near.min(far / 2.0) * 1.5));
        let sun = camera.frame.sun.as_dvec3().normalize();
        let right = DVec3::Y.cross(sun).normalize();
        let up = sun.cross(right);
        let row = |axis: DVec3, shift: f64| axis.extend(shift).as_vec4();
        let depth = row(sun * 0.5 / (last + CASTER_DEPTH), 0.5);
        camera.frame.sun_from_relative = Mat4::from_cols(row(right, 0.0), row(up, 0.0), depth, Vec4::W).transpose();
        camera.frame.shadow_size = size as f32;

        let (eye, forward) = (camera.frustum.eye, Vec3::normalize(camera.frame.ray_forward).as_dvec3());
        (0..CASCADES as usize)
            .map(|cascade| {
                let reach = 0.75 * first * (last / first).powf(cascade as f64 / f64::from(CASCADES - 1));
                let texel = 2.0 * reach / f64::from(size);
                // Snapped to texels in the world, or edges would crawl.
                let [x, y] = [right, up]
                    .map(|axis| ((eye + forward * reach * 0.6).dot(axis) / texel).round() * texel - eye.dot(axis));
                let frame = &mut camera.frame;
                (frame.cascade_x[cascade], frame.cascade_y[cascade], frame.cascade_scale[cascade]) =
                    (x as f32, y as f32, (0.5 / reach) as f32);
                let clip_from_relative =
                    Mat4::from_cols(row(right / reach, -x / reach), row(up / reach, -y / reach), depth, Vec4::W)
                        .transpose();
                camera.of_cascade(cascade, clip_from_relative, texel)
            })
            .collect()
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
