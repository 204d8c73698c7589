//! A counter that verifies on the GPU that submitted work ran.
//!
//! wgpu reports a command buffer that Metal's watchdog killed as finished. So each submission contains a marker, a
//! one-thread dispatch that increments a counter, and each readback compares that counter with the host's count.

use wgpu::util::DeviceExt;

use super::compute::{create_bind_group, create_compute_pipeline};
use super::stall;

pub(super) const COUNTER_BYTES: u64 = 4;

pub(super) struct CompletionCounter {
    buffer: wgpu::Buffer,
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
}

impl CompletionCounter {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("completion counter"),
            contents: &[0; COUNTER_BYTES as usize],
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        });
        let module = device.create_shader_module(wgpu::include_wgsl!("completion.wgsl"));
        let pipeline = create_compute_pipeline(device, &module, "count_marker");
        let bind_group = create_bind_group(device, &pipeline, [buffer.as_entire_binding()]);
        Self { buffer, pipeline, bind_group }
    }

    pub fn record_marker(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, destination: &wgpu::Buffer, offset: u64) {
        encoder.copy_buffer_to_buffer(&self.buffer, 0, destination, offset, COUNTER_BYTES);
    }
}

/// The host's record of what has been submitted.
#[derive(Default)]
pub(crate) struct QueueState {
    pub(super) submission_count: u64,
    /// Wraps, as the GPU's counter does.
    marker_count: u32,
    /// The index of a submission that a test discards.
    pub(super) discarded_index: Option<u64>,
}

impl QueueState {
    /// Submits `commands`, which contain `marker_count` markers. Also returns the counter's expected value after them.
    pub(super) fn submit(
        &mut self,
        queue: &wgpu::Queue,
        commands: wgpu::CommandBuffer,
        marker_count: u32,
    ) -> (wgpu::SubmissionIndex, u32) {
        let commands = (self.discarded_index != Some(self.submission_count)).then_some(commands);
        self.submission_count += 1;
        self.marker_count = self.marker_count.wrapping_add(marker_count);
        (stall::track_call(|| queue.submit(commands)), self.marker_count)
    }
}
