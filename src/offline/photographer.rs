//! Frames drawn with no window.

use super::{Canvas, Image};
use crate::{
    draw::Target,
    error::{Error, Result},
    gpu::{self, Gpu, Readback},
    renderer::{Renderer, Shot, Stats},
};

/// More frames than the longest settling takes; a view that needs them would never settle.
const MAX_SETTLING_FRAMES: u32 = 20_000;

/// Takes pictures of worlds. It keeps its chunks, so nearby views after the first are quick.
pub struct Photographer {
    gpu: Gpu,
    renderer: Renderer,
    canvas: Option<Canvas>,
    output: Option<wgpu::Texture>,
    /// What shows where the sky is switched off.
    pub background: wgpu::Color,
    /// The format that it draws in: 8-bit RGBA or BGRA, sRGB or not.
    pub format: wgpu::TextureFormat,
}

impl Photographer {
    /// One with nothing loaded.
    pub fn new(gpu: &Gpu) -> Self {
        let background = wgpu::Color::BLACK;
        let format = wgpu::TextureFormat::Rgba8Unorm;
        Self { gpu: gpu.clone(), renderer: Renderer::new(&gpu.device), canvas: None, output: None, background, format }
    }

    /// Loads the view fully, draws it and reads it back.
    pub fn take(&mut self, shot: &Shot) -> Result<Image> {
        self.fit(shot)?;
        self.load(shot)?;
        self.finish(shot)?;
        self.read()
    }

    /// Draws a loaded view until its picture is final.
    fn finish(&mut self, shot: &Shot) -> Result<()> {
        for _ in 0..MAX_SETTLING_FRAMES {
            if self.frame(shot)?.finished {
                return Ok(());
            }
        }
        Err(Error::Gpu("the picture did not settle".into()))
    }

    /// Streams until the view is complete.
    pub fn load(&mut self, shot: &Shot) -> Result<()> {
        for _ in 0..MAX_SETTLING_FRAMES {
            self.gpu.run(|encoder| self.renderer.stream(encoder, shot))?;
            if self.renderer.stats()?.settled {
                return Ok(());
            }
        }
        Err(Error::Gpu("streaming did not settle".into()))
    }

    /// Streams and draws one frame as a window would, complete or not, and waits for it.
    pub fn frame(&mut self, shot: &Shot) -> Result<Stats> {
        let output = self.fit(shot)?.create_view(&Default::default());
        let canvas = self.canvas.as_ref().expect("it was just fitted");
        self.gpu.run(|encoder| {
            self.renderer.prepare(encoder, shot, canvas.target)?;
            self.renderer.draw(&mut canvas.begin(encoder, &output, self.background));
            Ok(())
        })?;
        self.renderer.stats()
    }

    /// The figures of the last frame.
    pub fn stats(&mut self) -> Result<Stats> {
        self.renderer.stats()
    }

    /// What it draws with.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// Reads the last frame back.
    pub fn read(&self) -> Result<Image> {
        let output = self.output.as_ref().ok_or_else(|| Error::Input("no frame has been drawn".into()))?;
        let width = output.width();
        let height = output.height();
        let row_bytes = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let band = (self.gpu.device.limits().max_buffer_size / u64::from(row_bytes)).min(height.into()) as u32;
        let is_bgra = output.format().remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm;
        let mut pixels = Vec::with_capacity((width * height) as usize);
        for y in (0..height).step_by(band as usize) {
            let rows = band.min(height - y);
            let readback = self.gpu.run(|encoder| {
                let mut readback = Readback::new(&self.gpu.device, u64::from(row_bytes * rows));
                let source =
                    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..output.as_image_copy() };
                let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
                let size = wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 };
                encoder.copy_texture_to_buffer(
                    source,
                    wgpu::TexelCopyBufferInfo { buffer: &readback.buffer, layout },
                    size,
                );
                readback.map_after(encoder);
                Ok(readback)
            })?;
            let was_drawn = readback.read(|texels: &[[u8; 4]]| {
                let unpadded = texels.chunks(row_bytes as usize / 4).flat_map(|row| &row[..width as usize]);
                pixels.extend(unpadded.map(|&[r, g, b, _]| if is_bgra { [b, g, r] } else { [r, g, b] }));
                texels[0][3] > 0 || self.background.a == 0.0
            })?;
            if !was_drawn {
                return Err(Error::dropped_work());
            }
        }
        Ok(Image { size: [width, height], pixels })
    }

    fn fit(&mut self, shot: &Shot) -> Result<wgpu::Texture> {
        let device = &self.gpu.device;
        let [width, height] = shot.size;
        let target = Target { samples: shot.settings.quality.samples(), ..Target::new(self.format) };
        self.gpu.guarded(|| {
            Canvas::fit(&mut self.canvas, device, target, shot.size)?;
            self.output
                .take_if(|output| [output.width(), output.height()] != shot.size || output.format() != self.format);
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
            Ok(self
                .output
                .get_or_insert_with(|| gpu::texture(device, "picture", [width, height, 1], self.format, 1, usage))
                .clone())
        })
    }
}
