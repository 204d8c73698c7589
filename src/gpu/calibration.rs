//! Measures the adapter's peak copy bandwidth and minimum dispatch time.

use std::time::Instant;

use super::compute::{create_bind_group, create_compute_pipeline};
use super::device::Gpu;
use crate::error::Result;

/// The workgroups in one row of a dispatch of `copy.wgsl`, and the bytes that they copy.
const WORKGROUPS_PER_ROW: u32 = 16;
const ROW_BYTES: u64 = 4096 * 16;
/// Larger than any cache.
const MAX_COPY_BYTES: u64 = 512 << 20;
/// A sample this long makes the submission overhead negligible.
const SUFFICIENT_SAMPLE_SECONDS: f64 = 0.05;

struct CopyKernel {
    source: wgpu::Buffer,
    destination: wgpu::Buffer,
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
}

impl CopyKernel {
    fn new(gpu: &Gpu, bytes: u64) -> Result<Self> {
        let source = gpu.create_buffer("the bandwidth test", bytes)?;
        let destination = gpu.create_buffer("the bandwidth test", bytes)?;
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("../../shaders/engine/copy.wgsl"));
        let pipeline = create_compute_pipeline(&gpu.device, &module, "copy_buffer");
        let resources = [source.as_entire_binding(), destination.as_entire_binding()];
        let bind_group = create_bind_group(&gpu.device, &pipeline, resources);
        Ok(Self { source, destination, pipeline, bind_group })
    }

    fn encode(&self, encoder: &mut wgpu::CommandEncoder, workgroup_counts: [u32; 2], dispatch_count: u64) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        for _ in 0..dispatch_count {
            pass.dispatch_workgroups(workgroup_counts[0], workgroup_counts[1], 1);
        }
    }
}

impl Gpu {
    /// Measures the bytes read plus bytes written per second by a copy kernel or the driver's copy, whichever is faster.
    pub fn measure_copy_bandwidth(&self) -> Result<f64> {
        let row_count = self.get_max_binding_bytes().min(MAX_COPY_BYTES) / ROW_BYTES;
        let kernel = CopyKernel::new(self, row_count * ROW_BYTES)?;
        let mut max_bandwidth = 0f64;
        for uses_kernel in [false, true] {
            for copy_count in [1, 2, 8, 32] {
                let mut encoder = self.create_encoder();
                if uses_kernel {
                    kernel.encode(&mut encoder, [WORKGROUPS_PER_ROW, row_count as u32], copy_count);
                } else {
                    for _ in 0..copy_count {
                        encoder.copy_buffer_to_buffer(&kernel.source, 0, &kernel.destination, 0, None);
                    }
                }
                let start_time = Instant::now();
                self.wait_for_submission(self.submit(encoder))?;
                let seconds = start_time.elapsed().as_secs_f64();
                max_bandwidth = max_bandwidth.max((2 * copy_count * kernel.source.size()) as f64 / seconds);
                if copy_count > 1 && seconds > SUFFICIENT_SAMPLE_SECONDS {
                    break;
                }
            }
        }
        Ok(max_bandwidth)
    }

    /// Measures the seconds to encode and run a dispatch of one workgroup that depends on the previous dispatch.
    pub fn measure_dispatch_seconds(&self) -> Result<f64> {
        const DISPATCH_COUNT: u64 = 512;
        const SAMPLE_COUNT: usize = 4;
        let kernel = CopyKernel::new(self, ROW_BYTES)?;
        let mut min_seconds = f64::INFINITY;
        for _ in 0..SAMPLE_COUNT {
            let mut encoder = self.create_encoder();
            let start_time = Instant::now();
            kernel.encode(&mut encoder, [1, 1], DISPATCH_COUNT);
            self.wait_for_submission(self.submit(encoder))?;
            min_seconds = min_seconds.min(start_time.elapsed().as_secs_f64() / DISPATCH_COUNT as f64);
        }
        Ok(min_seconds)
    }
}
