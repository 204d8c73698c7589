//! Finds how many steps fit in a given duration.

use std::time::Instant;

/// Chooses the number of steps in a batch from the duration of earlier batches.
#[derive(Debug, Clone)]
pub struct BatchSizer {
    target_seconds: f64,
    step_count: u64,
    seconds_per_step: f64,
}

impl BatchSizer {
    /// Aims at batches of `target_seconds`.
    pub fn new(target_seconds: f64) -> Self {
        Self { target_seconds, step_count: 1, seconds_per_step: f64::INFINITY }
    }

    /// How many steps to take next, and at least one.
    pub fn step_count(&self) -> u64 {
        self.step_count
    }

    /// As last measured, and infinite before that.
    pub fn seconds_per_step(&self) -> f64 {
        self.seconds_per_step
    }

    /// Runs `work`, which takes `batch_size` steps, and records its duration.
    pub fn time_batch<T>(&mut self, batch_size: u64, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.seconds_per_step = started.elapsed().as_secs_f64() / batch_size as f64;
        self.step_count = ((self.target_seconds / self.seconds_per_step) as u64)
            .clamp(1, 4 * self.step_count.max(batch_size).min(1 << 24));
        result
    }
}
