//! Predicts each kernel's GPU time from earlier measurements, and sizes the slices of a slow dispatch.

use std::collections::HashMap;

use crate::compiler::target::{DISPATCH_WIDTH, MAX_THREADS};

/// Identifies a kernel's code.
pub(super) type Fingerprint = u128;
/// Threads by kernel.
pub(super) type Workload = HashMap<Fingerprint, u64>;

/// Work that takes this many times its target duration was mispredicted.
const OVERRUN_FACTOR: f64 = 2.0;
/// A slice that overran by more than this probably measured a suspended process.
const MAX_OVERRUN_RATIO: f64 = 32.0;
const MAX_SLICE_GROWTH: f64 = 4.0;
/// Keeps a slice that waited for another user of the queue from shrinking the next to nothing.
const MAX_SLICE_SHRINKAGE: f64 = 0.7;

#[derive(Debug, Clone, Copy)]
pub(super) struct TimeBudget {
    /// The intended duration of one submission.
    pub target_seconds: f64,
    /// The duration that is safe from the watchdog. Infinite if there is none.
    pub safe_seconds: f64,
}

#[derive(Default)]
pub(super) struct CostModel {
    seconds_per_thread: HashMap<Fingerprint, f64>,
    slice_sizers: HashMap<Fingerprint, SliceSizer>,
    /// The duration of an empty submission, which includes waiting for other processes that share the GPU.
    pub round_trip_seconds: f64,
}

impl CostModel {
    /// `None` if the kernel has to be measured first.
    pub fn predict_seconds(&self, kernel: Fingerprint, thread_count: u64) -> Option<f64> {
        Some(self.seconds_per_thread.get(&kernel)? * thread_count as f64)
    }

    /// The part of the `wall_seconds` of `submission_count` submissions that their own work took.
    pub fn subtract_round_trips(&mut self, wall_seconds: f64, submission_count: usize) -> f64 {
        self.round_trip_seconds = self.round_trip_seconds.min(wall_seconds / submission_count as f64);
        (wall_seconds - self.round_trip_seconds * submission_count as f64).max(wall_seconds / 16.0)
    }

    /// Takes the measured duration of one dispatch that ran alone.
    pub fn record_dispatch(&mut self, kernel: Fingerprint, thread_count: u64, seconds: f64) {
        self.seconds_per_thread.insert(kernel, seconds / thread_count as f64);
    }

    /// Scales the costs of the kernels in `workload` to fit the `seconds` that it took. If that is far more than
    /// `target_seconds`, it is unknown which kernel slowed down, so they all have to be measured again.
    pub fn record_workload(&mut self, workload: &Workload, seconds: f64, target_seconds: f64) {
        if seconds > OVERRUN_FACTOR * target_seconds {
            self.seconds_per_thread.retain(|kernel, _| !workload.contains_key(kernel));
            return;
        }
        let predicted: f64 = workload.iter().filter_map(|(kernel, count)| self.predict_seconds(*kernel, *count)).sum();
        if predicted > 0.0 {
            // Costs fall gradually, since one submission's time can be attributed to the one before it.
            let factor = (seconds / predicted).max(0.5);
            for kernel in workload.keys() {
                self.seconds_per_thread.entry(*kernel).and_modify(|cost| *cost *= factor);
            }
        }
    }

    pub fn get_slice_sizer(&mut self, kernel: Fingerprint) -> &mut SliceSizer {
        self.slice_sizers.entry(kernel).or_default()
    }
}

/// Adapts the thread count of one kernel's slices to their measured durations.
pub(super) struct SliceSizer {
    /// Separate from `next_size`, since a population's last slices can be empty capacity that takes no time.
    first_size: f64,
    next_size: f64,
    /// Lowered by a slice that risked the watchdog, so that slices do not grow in a cheap range before a costly one.
    max_size: f64,
    /// The duration of the smallest slice. A large GPU runs many more threads than that in the same time.
    latency_seconds: f64,
}

impl Default for SliceSizer {
    fn default() -> Self {
        Self {
            first_size: DISPATCH_WIDTH.into(),
            next_size: DISPATCH_WIDTH.into(),
            max_size: MAX_THREADS.into(),
            latency_seconds: 0.0,
        }
    }
}

impl SliceSizer {
    /// The thread count of the slice that starts at `first_thread`: a multiple of `DISPATCH_WIDTH`.
    pub fn get_size(&self, first_thread: u32) -> u32 {
        let size = if first_thread == 0 { self.first_size } else { self.next_size };
        let row_count = (size.min(self.max_size) / f64::from(DISPATCH_WIDTH)).round() as u32;
        row_count.max(1) * DISPATCH_WIDTH
    }

    pub fn record_slice(&mut self, first_thread: u32, thread_count: u32, seconds: f64, budget: TimeBudget) {
        let planned_size = self.get_size(first_thread);
        self.latency_seconds = if planned_size == DISPATCH_WIDTH { seconds } else { self.latency_seconds.min(seconds) };
        let get_size_for = |duration: f64| f64::from(thread_count) * duration.max(2.0 * self.latency_seconds) / seconds;

        let (fitted_size, safe_size) = (get_size_for(budget.target_seconds), get_size_for(budget.safe_seconds));
        if OVERRUN_FACTOR * safe_size < f64::from(thread_count) {
            self.max_size = safe_size.max(f64::from(thread_count) / MAX_OVERRUN_RATIO).max(DISPATCH_WIDTH.into());
        } else if first_thread == 0 {
            self.max_size = (1.1 * self.max_size).min(MAX_THREADS.into());
        }
        // A partial slice that was fast enough says nothing about a full one.
        let is_informative = thread_count == planned_size || fitted_size < f64::from(thread_count);
        let planned_size = f64::from(planned_size);
        self.next_size = if is_informative {
            fitted_size.clamp(MAX_SLICE_SHRINKAGE * planned_size, MAX_SLICE_GROWTH * planned_size)
        } else {
            planned_size
        };
        if first_thread == 0 {
            self.first_size = self.next_size;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    const BUDGET: TimeBudget = TimeBudget { target_seconds: 0.025, safe_seconds: 0.025 };
    const THREAD_COUNT: u32 = 1 << 22;

    /// The duration of each slice of one dispatch on a simulated GPU.
    fn simulate_dispatch(sizer: &mut SliceSizer, get_seconds: impl Fn(Range<u32>) -> f64) -> Vec<f64> {
        let (mut first_thread, mut durations) = (0, Vec::new());
        while first_thread < THREAD_COUNT {
            let thread_count = sizer.get_size(first_thread).min(THREAD_COUNT - first_thread);
            let seconds = get_seconds(first_thread..first_thread + thread_count);
            sizer.record_slice(first_thread, thread_count, seconds, BUDGET);
            durations.push(seconds);
            first_thread += thread_count;
        }
        durations
    }

    fn get_max(durations: &[f64]) -> f64 {
        durations.iter().copied().fold(0.0, f64::max)
    }

    /// The threads in `costly` take 2 s in total, and the others almost no time.
    fn get_uneven_seconds(threads: Range<u32>, costly: Range<u32>) -> f64 {
        let overlap = threads.end.min(costly.end).saturating_sub(threads.start.max(costly.start));
        1e-4 + 2.0 * f64::from(overlap) / costly.len() as f64
    }

    #[test]
    fn slices_stay_near_the_target_from_the_first_dispatch() {
        for costly in [0..THREAD_COUNT, 0..THREAD_COUNT / 4] {
            let mut sizer = SliceSizer::default();
            for _ in 0..5 {
                let durations = simulate_dispatch(&mut sizer, |threads| get_uneven_seconds(threads, costly.clone()));
                assert!(get_max(&durations) < 0.04 && durations.len() < 110, "{costly:?}: {durations:?}");
            }
        }
    }

    #[test]
    fn slices_do_not_grow_again_before_a_known_costly_range() {
        let get_seconds = |threads| get_uneven_seconds(threads, THREAD_COUNT / 2..THREAD_COUNT);
        let mut sizer = SliceSizer::default();
        simulate_dispatch(&mut sizer, get_seconds);
        for _ in 0..30 {
            assert!(get_max(&simulate_dispatch(&mut sizer, get_seconds)) < 0.1);
        }
    }

    #[test]
    fn slices_fill_a_large_gpu_when_one_thread_is_slower_than_the_target() {
        let get_seconds = |threads: Range<u32>| 0.1 * threads.len().div_ceil(1 << 18) as f64;
        let total_seconds: f64 = simulate_dispatch(&mut SliceSizer::default(), get_seconds).iter().sum();
        assert!(total_seconds < 1.5 * get_seconds(0..THREAD_COUNT), "{total_seconds}");
    }

    #[test]
    fn slices_recover_after_the_process_was_suspended() {
        let get_seconds = |threads| get_uneven_seconds(threads, 0..THREAD_COUNT);
        let mut sizer = SliceSizer::default();
        simulate_dispatch(&mut sizer, get_seconds);
        sizer.record_slice(0, sizer.get_size(0), 3600.0, BUDGET);
        let slice_count = (0..40).map(|_| simulate_dispatch(&mut sizer, get_seconds).len()).min();
        assert!(slice_count < Some(110), "{slice_count:?}");
    }

    #[test]
    fn costs_follow_a_workload_and_are_discarded_after_an_overrun() {
        let mut model = CostModel::default();
        [(1, 1.0), (2, 3.0), (3, 5.0)]
            .into_iter()
            .for_each(|(kernel, seconds)| model.record_dispatch(kernel, 8, seconds));
        let workload = Workload::from([(1, 16), (2, 16)]);
        let predict_all = |model: &CostModel| [1, 2, 3].map(|kernel| model.predict_seconds(kernel, 8));
        model.record_workload(&workload, 16.0, 10.0);
        assert_eq!(predict_all(&model), [Some(2.0), Some(6.0), Some(5.0)]);
        model.record_workload(&workload, 21.0, 10.0);
        assert_eq!(predict_all(&model), [None, None, Some(5.0)]);
    }

    #[test]
    fn waiting_for_another_process_is_not_a_kernels_cost() {
        let mut model = CostModel { round_trip_seconds: 1.0, ..CostModel::default() };
        assert_eq!(model.subtract_round_trips(2.5, 2), 0.5);
        // The other process has exited.
        model.subtract_round_trips(0.25, 1);
        assert_eq!(model.subtract_round_trips(1.25, 1), 1.0);
    }
}
