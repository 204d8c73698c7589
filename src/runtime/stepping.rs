//! Divides steps into batches, and submits each before it waits for the last.

use std::num::NonZeroU64;
use std::ops::ControlFlow;

use super::batch::{BatchOutput, RetryReason};
use super::batching::SubmittedBatch;
use super::executor::Executor;
use super::work::{StepBatch, Work};
use crate::compiler::stages::metrics::SAMPLE_ROWS;
use crate::error::Result;

/// A world with more state than this has batches so long that the gap between two does not repay a second checkpoint.
const MAX_OVERLAPPED_CHECKPOINT_BYTES: u64 = 64 << 20;

/// Which steps are sorted and sampled.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Intervals {
    pub sort: Option<NonZeroU64>,
    pub sample: Option<NonZeroU64>,
    /// The step at which the buffers were filled, and so at which they need their first sort.
    pub first_step: u64,
}

pub(super) struct Stepper {
    pub intervals: Intervals,
    /// The step to stop at. A cancellation lowers it.
    pub end: u64,
    pub batch_size: u64,
}

impl Stepper {
    /// Steps until `end`, and gives `on_batch` the step and each world's output after each batch. If a batch has to be
    /// rolled back, it stops before that one, and returns the index of each world that caused it, and why.
    pub fn run_steps(
        &mut self,
        executor: &mut Executor,
        mut on_batch: impl FnMut(u64, Vec<BatchOutput>) -> ControlFlow<()>,
    ) -> Result<Vec<(usize, RetryReason)>> {
        let mut next = None;
        while executor.step < self.end {
            let (current, current_end) = next.take().unwrap_or_else(|| self.submit_from(executor, executor.step));
            let current = current?;
            let checkpoint_bytes = current.checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.get_bytes());
            if current_end < self.end && checkpoint_bytes <= MAX_OVERLAPPED_CHECKPOINT_BYTES {
                next = Some(self.submit_from(executor, current_end));
            }
            let outputs = match executor.resolve_batch(current)? {
                Ok(outputs) => outputs,
                // The rollback undoes the next batch too.
                Err(retries) => return Ok(retries),
            };
            (executor.step, executor.action_count) = (current_end, 0);
            if on_batch(current_end, outputs).is_break() {
                self.end = next.as_ref().map_or(current_end, |(_, next_end)| *next_end);
            }
        }
        Ok(Vec::new())
    }

    /// Submits the batch that starts at `start`. Also returns its end.
    fn submit_from(&self, executor: &mut Executor, start: u64) -> (Result<SubmittedBatch>, u64) {
        let Intervals { sort, sample, first_step } = self.intervals;
        let max_batch_size = if executor.takes_single_steps() { 1 } else { SAMPLE_ROWS as u64 };
        let end = self.end.min(start.saturating_add(self.batch_size.clamp(1, max_batch_size)));
        let is_sorted = |step: &u64| sort.is_some_and(|interval| (step - first_step) % interval == 0);
        let is_sampled = |step: &u64| sample.is_some_and(|interval| *step % interval == 0);
        let batch = StepBatch {
            steps: start..end,
            sorted_steps: (start..end).filter(is_sorted).collect(),
            sampled_steps: (start + 1..=end).filter(is_sampled).collect(),
        };
        (executor.submit_batch(Work::Steps(&batch)), end)
    }
}
