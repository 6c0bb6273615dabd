//! A render pass to draw a world into.

use crate::{
    draw::Target,
    error::{Error, Result},
    gpu,
};

/// The depth and multisample buffers that a frame needs beside its colour target.
pub struct Canvas {
    /// What to give [`Renderer::prepare`](crate::Renderer::prepare).
    pub target: Target,
    /// The width and height.
    pub size: [u32; 2],
    depth: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
}

impl Canvas {
    /// Buffers for a target of this size.
    pub fn new(device: &wgpu::Device, target: Target, size: [u32; 2]) -> Result<Self> {
        let limit = device.limits().max_texture_dimension_2d;
        if size.iter().any(|side| !(1..=limit).contains(side)) {
            return Err(Error::Input(format!(
                "a picture's size must be from 1 to {limit} pixels a side, not {} x {}",
                size[0], size[1]
            )));
        }
        let attachment = |format| {
            gpu::texture(
                device,
                "canvas",
                [size[0], size[1], 1],
                format,
                target.samples,
                wgpu::TextureUsages::RENDER_ATTACHMENT,
            )
            .create_view(&Default::default())
        };
        Ok(Self {
            target,
            size,
            depth: attachment(target.depth_format),
            multisampled: (target.samples > 1).then(|| attachment(target.format)),
        })
    }

    /// Keeps the canvas in `held` if it suits, and replaces it if not.
    pub fn fit<'a>(
        held: &'a mut Option<Self>,
        device: &wgpu::Device,
        target: Target,
        size: [u32; 2],
    ) -> Result<&'a Self> {
        let canvas = held.take().filter(|canvas| canvas.target == target && canvas.size == size);
        Ok(held.insert(canvas.map_or_else(|| Self::new(device, target, size), Ok)?))
    }

    /// Starts a pass that clears to `background` and ends up in `output`.
    pub fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        output: &wgpu::TextureView,
        background: wgpu::Color,
    ) -> wgpu::RenderPass<'a> {
        let (view, resolve_target, store) = match &self.multisampled {
            Some(samples) => (samples, Some(output), wgpu::StoreOp::Discard),
            None => (output, None, wgpu::StoreOp::Store),
        };
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(background), store };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("world"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}
