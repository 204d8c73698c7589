//! Warms up a world or an ensemble, and times rounds of its steps.

use std::time::Instant;

use crate::error::Result;
use crate::runtime::{BatchSizer, Ensemble, Simulation};

/// One world alone, or the worlds of an ensemble.
pub(super) trait Worlds {
    /// Never empty.
    fn get_worlds(&self) -> &[Simulation];
    fn count_dispatches(&self) -> u64;
    /// Fails if any world does.
    fn run_steps(&mut self, step_count: u64) -> Result<()>;

    fn count_agents(&self) -> u64 {
        self.get_worlds().iter().map(Simulation::agent_count).sum()
    }

    fn compute_traffic_bytes(&self) -> u64 {
        self.get_worlds().iter().map(Simulation::compute_min_traffic).sum()
    }

    /// Takes `step_count` steps in batches of about `batch_seconds`. Returns the last batch's seconds per step.
    fn warm_up(&mut self, step_count: u64, batch_seconds: f64) -> Result<f64> {
        let (mut batch_sizer, mut remaining_count) = (BatchSizer::new(batch_seconds), step_count);
        while remaining_count > 0 {
            let batch_size = batch_sizer.step_count().min(remaining_count);
            batch_sizer.time_batch(batch_size, || self.run_steps(batch_size))?;
            remaining_count -= batch_size;
        }
        Ok(batch_sizer.seconds_per_step())
    }

    fn time_round(&mut self, step_count: u64) -> Result<Round> {
        let gpu = self.get_worlds()[0].gpu().clone();
        let (initial_agent_count, initial_dispatch_count) = (self.count_agents(), self.count_dispatches());
        let (initial_wait_duration, start_time) = (gpu.get_sync_statistics().wait_duration, Instant::now());
        self.run_steps(step_count)?;
        let duration = start_time.elapsed();
        let wait_duration = gpu.get_sync_statistics().wait_duration - initial_wait_duration;
        Ok(Round {
            seconds: duration.as_secs_f64() / step_count as f64,
            host_seconds: duration.saturating_sub(wait_duration).as_secs_f64() / step_count as f64,
            dispatch_count: (self.count_dispatches() - initial_dispatch_count) as f64 / step_count as f64,
            agent_count: initial_agent_count.midpoint(self.count_agents()) as f64,
            traffic_bytes: self.compute_traffic_bytes() as f64,
        })
    }
}

/// Means per step over one round.
pub(super) struct Round {
    pub seconds: f64,
    /// The part of `seconds` in which the host was not waiting for the GPU.
    pub host_seconds: f64,
    pub dispatch_count: f64,
    pub agent_count: f64,
    pub traffic_bytes: f64,
}

impl Worlds for Simulation {
    fn get_worlds(&self) -> &[Simulation] {
        std::slice::from_ref(self)
    }

    fn count_dispatches(&self) -> u64 {
        self.dispatch_count()
    }

    fn run_steps(&mut self, step_count: u64) -> Result<()> {
        self.step(step_count).map(drop)
    }
}

impl Worlds for Ensemble {
    fn get_worlds(&self) -> &[Simulation] {
        self.worlds()
    }

    fn count_dispatches(&self) -> u64 {
        self.dispatch_count()
    }

    fn run_steps(&mut self, step_count: u64) -> Result<()> {
        self.step(step_count)?.into_iter().find_map(|progress| progress.error).map_or(Ok(()), Err)
    }
}
