//! Draws the world and the panel into the window's texture.

use farland::{Canvas, Error, Gpu, Renderer, Result, Target, Timer};

use super::session::Session;

/// What is lost with the device.
pub struct Drawing {
    pub format: wgpu::TextureFormat,
    pub renderer: Renderer,
    /// What the renderer last prepared a frame for.
    target: Target,
    canvas: Option<Canvas>,
    /// The world's picture, where it is drawn smaller than the window.
    reduced: Option<(wgpu::TextureView, wgpu::util::TextureBlitter)>,
    pub ui: egui_wgpu::Renderer,
}

impl Drawing {
    pub fn new(gpu: &Gpu, surface: &wgpu::Surface) -> Result<Self> {
        let format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)
            .map_err(|error| Error::Gpu(error.to_string()))?;
        let mut renderer = Renderer::new(&gpu.device);
        renderer.timer = Timer::new(&gpu.device, &gpu.queue);
        Ok(Self {
            format,
            renderer,
            target: Target::new(format),
            canvas: None,
            reduced: None,
            ui: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
        })
    }

    pub fn world(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        session: &mut Session,
        output: &wgpu::TextureView,
    ) -> Result<()> {
        let window = [output.texture().width(), output.texture().height()];
        let shot = session.shot(window);
        let size = shot.size;
        let wanted = Target::new(self.format).with_samples(shot.settings.quality.samples());
        // While shaders compile, the last picture stays and the panel goes on working.
        let mut prepared = self.renderer.compile(&shot, wanted);
        if let Ok(true) = prepared {
            self.target = wanted;
            prepared = self.renderer.prepare(encoder, &shot, wanted).map(|()| true);
        }
        if prepared.as_ref().is_err_and(|error| !error.is_input()) {
            return prepared.map(drop);
        }
        self.reduced.take_if(|(view, _)| [view.texture().width(), view.texture().height()] != size);
        if size != window && self.reduced.is_none() {
            let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("reduced picture"),
                size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: self.format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            });
            let blitter = wgpu::util::TextureBlitterBuilder::new(&gpu.device, self.format)
                .sample_type(wgpu::FilterMode::Linear)
                .build();
            self.reduced = Some((texture.create_view(&Default::default()), blitter));
        }
        let canvas = Canvas::fit(&mut self.canvas, &gpu.device, self.target, size)?;
        let mut pass =
            canvas.begin(encoder, self.reduced.as_ref().map_or(output, |(view, _)| view), wgpu::Color::BLACK);
        // With a little to spare, for rounding and for the filter that enlarges a reduced picture.
        let left = ((session.hidden.min(1.0) * size[0] as f32) as u32).saturating_sub(2);
        pass.set_scissor_rect(left, 0, size[0] - left, size[1]);
        self.renderer.draw(&mut pass);
        drop(pass);
        self.reduced.iter().for_each(|(view, blitter)| blitter.copy(&gpu.device, encoder, view, output));
        session.observe(&mut self.renderer, prepared)
    }

    pub fn panel(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        shapes: &[egui::ClippedPrimitive],
        pixels_per_point: f32,
        output: &wgpu::TextureView,
    ) {
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [output.texture().width(), output.texture().height()],
            pixels_per_point,
        };
        self.renderer.timer.iter_mut().for_each(|timer| timer.mark(encoder, "panel"));
        self.ui.update_buffers(&gpu.device, &gpu.queue, encoder, shapes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view: output, depth_slice: None, resolve_target: None, ops })];
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("panel"),
            color_attachments,
            ..Default::default()
        });
        self.ui.render(&mut pass.forget_lifetime(), shapes, &screen);
    }
}
