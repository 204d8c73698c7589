//! GPU time by label, from timestamps at the boundaries of compute passes.

use std::sync::Arc;

use indexmap::IndexMap;

use super::device::Gpu;
use crate::error::Result;

/// The start and end timestamps of one pass.
const PASS_BYTES: u64 = 2 * wgpu::QUERY_SIZE as u64;

pub(crate) struct Timer {
    query_set: wgpu::QuerySet,
    resolve_buffer: wgpu::Buffer,
    /// Of the passes since the last call of `collect`.
    pending_labels: Vec<Arc<str>>,
}

impl Timer {
    /// A timer for `max_pass_count` passes between two calls of `collect`, if the device has reliable timestamps.
    pub fn new(gpu: &Gpu, max_pass_count: u32) -> Result<Option<Self>> {
        // Lavapipe's timestamps are late once it has run a render pass.
        if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) || gpu.is_software() {
            return Ok(None);
        }
        let query_set = gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * max_pass_count,
        });
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolve_buffer = gpu.allocate_buffer("timestamps", PASS_BYTES * u64::from(max_pass_count), usage)?;
        Ok(Some(Self { query_set, resolve_buffer, pending_labels: Vec::new() }))
    }

    /// Reserves the timestamps of a pass, whose duration will count towards `label`.
    pub fn reserve_timestamps(&mut self, label: &Arc<str>) -> wgpu::ComputePassTimestampWrites<'_> {
        let start_index = 2 * self.pending_labels.len() as u32;
        self.pending_labels.push(label.clone());
        wgpu::ComputePassTimestampWrites {
            query_set: &self.query_set,
            beginning_of_pass_write_index: Some(start_index),
            end_of_pass_write_index: Some(start_index + 1),
        }
    }

    /// Adds the durations of the pending passes, which are all in `submission`, to `seconds_by_label`.
    pub fn collect(
        &mut self,
        gpu: &Gpu,
        submission: wgpu::SubmissionIndex,
        seconds_by_label: &mut IndexMap<Arc<str>, f64>,
    ) -> Result<()> {
        let pass_count = self.pending_labels.len() as u32;
        if pass_count == 0 {
            return Ok(());
        }
        // Apple GPUs resolve a timestamp to zero until its submission has completed.
        gpu.wait_for_submission(submission)?;
        let bytes = PASS_BYTES * u64::from(pass_count);
        let copy = |encoder: &mut wgpu::CommandEncoder, destination: &wgpu::Buffer| {
            encoder.resolve_query_set(&self.query_set, 0..2 * pass_count, &self.resolve_buffer, 0);
            encoder.copy_buffer_to_buffer(&self.resolve_buffer, 0, destination, 0, bytes);
        };
        let timestamps: Vec<[u64; 2]> = gpu.download(bytes, copy, bytemuck::pod_collect_to_vec)?;
        let seconds_per_tick = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        for (label, [start, end]) in self.pending_labels.drain(..).zip(timestamps) {
            *seconds_by_label.entry(label).or_default() += end.saturating_sub(start) as f64 * seconds_per_tick;
        }
        Ok(())
    }
}
