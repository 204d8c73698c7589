//! Decides when the next batch of steps runs and how large it is, and measures it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::playback::Playback;
use super::status::PassTimings;
use crate::error::Result;
use crate::runtime::{BatchSizer, History, Simulation};

/// The time limit for one frame's steps, at any speed.
const FRAME_BUDGET_SECONDS: f64 = 0.1;
/// A step slower than this is submitted in slices, between which the UI can be drawn.
const SLOW_STEP_SECONDS: f64 = 0.06;
const SLICE_DURATION: Duration = Duration::from_millis(20);
/// How long stepping waits for a frame to be presented. A hidden window presents none.
const PRESENT_TIMEOUT: Duration = Duration::from_millis(250);
/// In steps. Plots need no finer samples, and sampling every step would slow a fast model.
const MIN_SAMPLE_INTERVAL: u64 = 4;
/// The frame rate to which speeds below 1 refer.
const SLOW_MOTION_FRAME_RATE: f64 = 60.0;
/// The period over which the step rate is averaged.
const RATE_WINDOW: Duration = Duration::from_millis(1500);

pub(super) struct StepScheduler {
    pub steps_per_frame: f64,
    /// Whether the duration of each pass is measured.
    pub is_profiling: bool,
    /// The display's refresh period.
    frame_seconds: f64,
    batch_sizer: BatchSizer,
    is_slicing: bool,
    batch_started_at: Instant,
    /// The end time of each recent batch, with a running total of steps.
    rate_samples: VecDeque<(Instant, u64)>,
}

impl StepScheduler {
    /// A scheduler for one step every `frame_seconds`.
    pub fn new(frame_seconds: f64) -> Self {
        Self {
            steps_per_frame: 1.0,
            is_profiling: false,
            frame_seconds,
            batch_sizer: BatchSizer::new(FRAME_BUDGET_SECONDS),
            is_slicing: false,
            batch_started_at: Instant::now(),
            rate_samples: VecDeque::new(),
        }
    }

    /// Discards the estimate of a step's duration.
    pub fn reset_batch_size(&mut self) {
        self.batch_sizer = BatchSizer::new(FRAME_BUDGET_SECONDS);
    }

    /// Discards the samples of the step rate.
    pub fn reset_rate(&mut self) {
        self.rate_samples.clear();
    }

    /// The mean rate over `RATE_WINDOW`.
    pub fn get_steps_per_second(&self) -> f64 {
        match (self.rate_samples.front(), self.rate_samples.back()) {
            (Some((start_time, start_total)), Some((end_time, end_total))) if end_total > start_total => {
                (end_total - start_total) as f64 / (*end_time - *start_time).as_secs_f64()
            }
            _ => 0.0,
        }
    }

    /// The time until the next batch is due. `is_draw_blocked` means that the previous batch is not drawn yet.
    pub fn get_batch_delay(&self, is_draw_blocked: bool) -> Duration {
        let interval = Duration::from_secs_f64(if self.steps_per_frame < 1.0 {
            1.0 / SLOW_MOTION_FRAME_RATE / self.steps_per_frame
        } else {
            // Presentation limits the rate, so the batch must be due slightly before the next refresh.
            0.9 * self.frame_seconds
        });
        let interval = if is_draw_blocked { interval.max(PRESENT_TIMEOUT) } else { interval };
        interval.saturating_sub(self.batch_started_at.elapsed())
    }

    /// Marks the start of a scheduled batch, and returns its step count.
    pub fn start_batch(&mut self, is_recording: bool) -> u64 {
        self.batch_started_at = Instant::now();
        // A video's frames must be evenly spaced, however long they take.
        let max_step_count = if is_recording { u64::MAX } else { self.batch_sizer.step_count() };
        max_step_count.min(self.steps_per_frame.round() as u64).max(1)
    }

    /// Takes `step_count` steps. While profiling, it adds a sample to `timings`.
    pub fn run_batch(&mut self, playback: &mut Playback, step_count: u64, timings: &mut PassTimings) -> Result<()> {
        self.configure_simulation(&mut playback.simulation);
        playback.run_steps(step_count, |simulation, run_steps| {
            let mut run_timed =
                |simulation: &mut Simulation| self.batch_sizer.time_batch(step_count, || run_steps(simulation));
            if !self.is_profiling {
                return run_timed(simulation);
            }
            timings.add_sample(simulation.profile_run(step_count, run_timed)?.seconds);
            Ok(())
        })?;
        self.add_rate_sample(step_count);
        Ok(())
    }

    fn configure_simulation(&mut self, simulation: &mut Simulation) {
        // Slicing adds waiting time, which must not keep a fast step classified as slow. It also distorts a profile.
        let threshold_seconds = if self.is_slicing { 2.0 * SLOW_STEP_SECONDS } else { SLOW_STEP_SECONDS };
        self.is_slicing = !self.is_profiling && self.batch_sizer.seconds_per_step() > threshold_seconds;
        simulation.set_slice_duration(self.is_slicing.then_some(SLICE_DURATION));
        simulation.set_sample_interval(History::compute_min_gap(simulation.steps_taken()).max(MIN_SAMPLE_INTERVAL));
    }

    fn add_rate_sample(&mut self, step_count: u64) {
        let now = Instant::now();
        let total = self.rate_samples.back().map_or(0, |(_, total)| total + step_count);
        self.rate_samples.push_back((now, total));
        while self.rate_samples.len() > 2 && now - self.rate_samples[0].0 > RATE_WINDOW {
            self.rate_samples.pop_front();
        }
    }
}
