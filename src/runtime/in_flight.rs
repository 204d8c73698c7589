//! Tracks unfinished submissions, and measures how long they took without waiting for them.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::cost_model::Workload;
use crate::error::Result;
use crate::gpu::Gpu;

struct Submission {
    index: wgpu::SubmissionIndex,
    workload: Workload,
    submitted_at: Instant,
    /// Set by whichever call into wgpu first finds the submission complete.
    completed_at: Arc<OnceLock<Instant>>,
}

/// Consecutive completed submissions.
pub(super) struct Measurement {
    pub workload: Workload,
    pub submission_count: usize,
    pub wall_seconds: f64,
}

#[derive(Default)]
pub(super) struct InFlight {
    submissions: VecDeque<Submission>,
    last_completed_at: Option<Instant>,
}

impl InFlight {
    pub fn submit(
        &mut self,
        gpu: &Gpu,
        encoder: wgpu::CommandEncoder,
        marker_count: u32,
        workload: Workload,
    ) -> wgpu::SubmissionIndex {
        let (submitted_at, completed_at) = (Instant::now(), Arc::new(OnceLock::new()));
        let callback_cell = completed_at.clone();
        encoder.on_submitted_work_done(move || _ = callback_cell.set(Instant::now()));
        let (index, _) = gpu.submit_marked(encoder, marker_count);
        self.submissions.push_back(Submission { index: index.clone(), workload, submitted_at, completed_at });
        index
    }

    /// Waits until at most `max_count` submissions are unfinished.
    pub fn wait_until_at_most(&self, gpu: &Gpu, max_count: usize) -> Result<()> {
        let excess_count = self.submissions.len().saturating_sub(max_count);
        for submission in self.submissions.range(..excess_count) {
            gpu.wait_for_submission(submission.index.clone())?;
            submission.completed_at.get_or_init(Instant::now);
        }
        Ok(())
    }

    /// Removes the completed submissions. They are measured together, since one poll may have found them all.
    pub fn take_completed(&mut self) -> Option<Measurement> {
        let completion_times = self.submissions.iter().map_while(|submission| submission.completed_at.get().copied());
        let (last_index, end) = completion_times.enumerate().last()?;
        let submitted_at = self.submissions[0].submitted_at;
        let start = self.last_completed_at.replace(end).map_or(submitted_at, |previous| previous.max(submitted_at));
        let mut workload = Workload::new();
        for (kernel, thread_count) in self.submissions.drain(..=last_index).flat_map(|submission| submission.workload) {
            *workload.entry(kernel).or_default() += thread_count;
        }
        Some(Measurement { workload, submission_count: last_index + 1, wall_seconds: (end - start).as_secs_f64() })
    }
}
