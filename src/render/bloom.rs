//! Bloom: a small copy of the whole image, blurred on the GPU. It is the same at any resolution or tiling.

use glam::UVec2;
use wgpu::BindingResource::TextureView;
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureUsages};

use crate::error::{Error, Result};
use crate::gpu::{Gpu, create_bind_group, create_compute_pipeline};

/// The longer side of the small copy, in pixels.
const LONGER_SIDE: f32 = 240.0;
/// The standard deviation and the radius of the narrow and the wide Gaussian kernel, in pixels of the small copy.
const KERNELS: [(f32, i32); 2] = [(1.5, 3), (7.0, MAX_RADIUS)];
/// Must equal the constants in `bloom.wgsl`.
const MAX_RADIUS: i32 = 22;
const WORKGROUP_SIDE: u32 = 8;

pub(super) struct Bloom {
    device: wgpu::Device,
    weights: wgpu::Buffer,
    extract_light: wgpu::ComputePipeline,
    blur_rows: wgpu::ComputePipeline,
    blur_columns: wgpu::ComputePipeline,
    textures: Option<Textures>,
}

/// The source and the intermediate images, all of one size.
struct Textures {
    size: UVec2,
    source: wgpu::TextureView,
    light: wgpu::TextureView,
    narrow: wgpu::TextureView,
    wide: wgpu::TextureView,
    /// The last destination, and the bind groups of the three dispatches that fill it.
    bind_groups: Option<(wgpu::Buffer, [wgpu::BindGroup; 3])>,
}

impl Textures {
    fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let create_view = |format, usage| -> Result<_> {
            let texture = gpu.create_texture(size, format, usage | TextureUsages::TEXTURE_BINDING)?;
            Ok(texture.create_view(&Default::default()))
        };
        let create_intermediate = || create_view(TextureFormat::Rgba32Float, TextureUsages::STORAGE_BINDING);
        Ok(Self {
            size,
            source: create_view(TextureFormat::Rgba8Unorm, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_DST)?,
            light: create_intermediate()?,
            narrow: create_intermediate()?,
            wide: create_intermediate()?,
            bind_groups: None,
        })
    }
}

impl Bloom {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let device = gpu.device();
        let create_bloom = || {
            let module = device.create_shader_module(wgpu::include_wgsl!("../../shaders/engine/bloom.wgsl"));
            let weights = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("bloom weights"),
                contents: bytemuck::cast_slice(&compute_weights()),
                usage: wgpu::BufferUsages::UNIFORM,
            });
            Self {
                device: device.clone(),
                weights,
                extract_light: create_compute_pipeline(device, &module, "extract_light"),
                blur_rows: create_compute_pipeline(device, &module, "blur_rows"),
                blur_columns: create_compute_pipeline(device, &module, "blur_columns"),
                textures: None,
            }
        };
        gpu.capture_errors(create_bloom)
            .map_err(|cause| Error::Limit(format!("{} cannot run the bloom shader: {cause}", gpu.get_info().name)))
    }

    /// The size of the small copy of an image of `image_size`.
    pub fn get_size(image_size: UVec2) -> UVec2 {
        let size = image_size.as_vec2() * LONGER_SIDE / image_size.max_element() as f32;
        size.round().as_uvec2().max(UVec2::ONE)
    }

    /// The `Rgba8Unorm` texture to draw the small copy into, as sRGB codes. It is reused while `size` is unchanged.
    pub fn get_source_texture(&mut self, gpu: &Gpu, size: UVec2) -> Result<wgpu::Texture> {
        let textures = match self.textures.take() {
            Some(textures) if textures.size == size => textures,
            _ => Textures::new(gpu, size)?,
        };
        Ok(self.textures.insert(textures).source.texture().clone())
    }

    /// Blurs the last texture from [`Bloom::get_source_texture`] into `destination`, one packed word for each pixel
    /// from word 1 on.
    pub fn encode(&mut self, encoder: &mut wgpu::CommandEncoder, destination: &wgpu::Buffer) {
        let textures = self.textures.as_mut().expect("`get_source_texture` is called before `encode`");
        let Textures { size, source, light, narrow, wide, bind_groups } = textures;
        let pipelines = [&self.extract_light, &self.blur_rows, &self.blur_columns];
        bind_groups.take_if(|(buffer, _)| buffer != destination);
        let (_, bind_groups) = bind_groups.get_or_insert_with(|| {
            let weights = self.weights.as_entire_binding();
            let resources: [&[_]; 3] = [
                &[TextureView(source), TextureView(light)],
                &[weights.clone(), TextureView(light), TextureView(narrow), TextureView(wide)],
                &[weights, TextureView(narrow), TextureView(wide), destination.as_entire_binding()],
            ];
            let create = |index: usize| create_bind_group(&self.device, pipelines[index], resources[index].to_vec());
            (destination.clone(), std::array::from_fn(create))
        });
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (pipeline, bind_group) in pipelines.into_iter().zip(&*bind_groups) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bind_group, &[]);
            pass.dispatch_workgroups(size.x.div_ceil(WORKGROUP_SIDE), size.y.div_ceil(WORKGROUP_SIDE), 1);
        }
    }
}

/// The shader's `Weights`. Each kernel sums to 1.
fn compute_weights() -> Vec<[f32; 4]> {
    let normalize = |(deviation, radius): (f32, i32), offset: i32| {
        let gaussian = |offset: i32| (-0.5 * (offset as f32 / deviation).powi(2)).exp();
        let total: f32 = (-radius..=radius).map(gaussian).sum();
        if offset.abs() <= radius { gaussian(offset) / total } else { 0.0 }
    };
    let [narrow, wide] = KERNELS;
    (-MAX_RADIUS..=MAX_RADIUS).map(|offset| [normalize(narrow, offset), normalize(wide, offset), 0.0, 0.0]).collect()
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use image::{Rgb, Rgb32FImage, Rgba, RgbaImage, imageops};
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    /// The 10-bit codes of each pixel's red, green and blue, by the `image` crate's blur.
    fn compute_reference(source: &RgbaImage) -> Vec<u32> {
        let light = Rgb32FImage::from_fn(source.width(), source.height(), |x, y| {
            let [red, green, blue, _] = source[(x, y)].0.map(ecolor::linear_f32_from_gamma_u8);
            let color = Vec3::new(red, green, blue);
            Rgb((color * color.max_element()).to_array())
        });
        let [narrow, wide] = [1.5, 7.0].map(|deviation| imageops::blur(&light, deviation).into_raw());
        let quantize =
            |(narrow, wide): (f32, f32)| (narrow.midpoint(wide).clamp(0.0, 1.0).sqrt() * 1023.0 + 0.5) as u32;
        narrow.into_iter().zip(wide).map(quantize).collect()
    }

    #[test]
    fn bloom_matches_a_cpu_blur() {
        let gpu = Gpu::with_limits(None, &wgpu::Limits::default()).unwrap();
        let mut bloom = Bloom::new(&gpu).unwrap();
        for (width, height) in [(61, 50), (240, 1), (3, 70)] {
            // Noise on the left and black on the right.
            let source = RgbaImage::from_fn(width, height, |x, y| {
                let noise = xxh3_64(bytemuck::bytes_of(&[x, y])) as u32;
                Rgba(if x <= width / 2 { noise.to_le_bytes() } else { [0; 4] })
            });
            let texture = bloom.get_source_texture(&gpu, UVec2::new(width, height)).unwrap();
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
            gpu.queue().write_texture(texture.as_image_copy(), &source, layout, texture.size());
            let destination = gpu.create_buffer("a test", 4 * u64::from(1 + width * height)).unwrap();
            gpu.write_buffer(&destination, &[77]).unwrap();
            let mut encoder = gpu.create_encoder();
            bloom.encode(&mut encoder, &destination);
            gpu.submit(encoder);

            let words = gpu.read_buffer(&destination, destination.size()).unwrap();
            assert_eq!(words[0], 77);
            let codes = words[1..].iter().flat_map(|word| [0, 10, 20].map(|shift| (word >> shift) & 1023));
            for (index, (actual, expected)) in itertools::zip_eq(codes, compute_reference(&source)).enumerate() {
                assert!(
                    actual.abs_diff(expected) <= 1,
                    "{width}x{height}, code {index}: {actual}, expected {expected}"
                );
            }
        }
    }

    #[test]
    fn the_small_copy_keeps_the_aspect_ratio() {
        for (image_size, expected) in [([1920, 1080], [240, 135]), ([10, 20], [120, 240]), ([16_384, 1], [240, 1])] {
            assert_eq!(Bloom::get_size(image_size.into()), expected.into());
        }
    }
}
