//! Textures that the CPU has made.

use wgpu::{BufferUsages, TextureUsages};

use super::Recorder;

impl Recorder<'_> {
    /// Fills one level of one layer of a texture.
    pub fn write_texture(&mut self, texture: &wgpu::Texture, layer: u32, mip_level: u32, texels: &[u8]) {
        let size = wgpu::Extent3d {
            depth_or_array_layers: 1,
            ..texture.size().mip_level_size(mip_level, texture.dimension())
        };
        let row_bytes = texels.len() / size.height as usize;
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let mut padded = vec![0; pitch * size.height as usize];
        padded
            .chunks_mut(pitch)
            .zip(texels.chunks(row_bytes))
            .for_each(|(to, row)| to[..row_bytes].copy_from_slice(row));
        let buffer = &super::buffer_with(&self.device, "texture upload", &padded, BufferUsages::COPY_SRC);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch as u32), ..Default::default() };
        let to = wgpu::TexelCopyTextureInfo {
            mip_level,
            origin: wgpu::Origin3d { x: 0, y: 0, z: layer },
            ..texture.as_image_copy()
        };
        self.encoder.copy_buffer_to_texture(wgpu::TexelCopyBufferInfo { buffer, layout }, to, size);
    }

    /// An array of square pictures of one size, each given as its levels from the largest.
    pub fn picture_array(
        &mut self,
        label: &str,
        side: u32,
        format: wgpu::TextureFormat,
        layers: &[Vec<&[u8]>],
    ) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: layers.len().max(1) as u32 },
            mip_level_count: layers.first().map_or(1, Vec::len) as u32,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
        });
        for (layer, levels) in (0..).zip(layers) {
            (0..).zip(levels).for_each(|(level, texels)| self.write_texture(&texture, layer, level, texels));
        }
        array_view(&texture)
    }

    /// The same for 8-bit colours.
    pub fn color_array(&mut self, label: &str, layers: &[&[image::RgbaImage]]) -> wgpu::TextureView {
        let side = layers.first().map_or(1, |levels| levels[0].width());
        let layers: Vec<Vec<&[u8]>> =
            layers.iter().map(|levels| levels.iter().map(|level| &**level).collect()).collect();
        self.picture_array(label, side, wgpu::TextureFormat::Rgba8Unorm, &layers)
    }
}

/// A view of all of a texture's layers, even if it has only one.
pub(crate) fn array_view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        ..Default::default()
    })
}
