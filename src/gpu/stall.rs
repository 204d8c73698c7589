//! Records how long calls into the driver block, so that another thread can detect one that never returns.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::mutex::lock;

struct DriverCalls {
    /// Of the calls in progress, oldest first.
    start_times: Vec<Instant>,
    /// Among the calls that have returned.
    max_duration: Duration,
}

static CALLS: Mutex<DriverCalls> = Mutex::new(DriverCalls { start_times: Vec::new(), max_duration: Duration::ZERO });

/// Runs `call`, which may block in the driver, and records its duration.
pub(super) fn track_call<T>(call: impl FnOnce() -> T) -> T {
    let start_time = Instant::now();
    lock(&CALLS).start_times.push(start_time);
    let result = call();
    let mut calls = lock(&CALLS);
    if let Some(index) = calls.start_times.iter().position(|time| *time == start_time) {
        calls.start_times.remove(index);
    }
    calls.max_duration = calls.max_duration.max(start_time.elapsed());
    result
}

/// The elapsed time of the oldest call in progress, and the maximum duration of the calls that have returned.
pub(crate) fn get_call_durations() -> [Duration; 2] {
    let calls = lock(&CALLS);
    [calls.start_times.first().map(Instant::elapsed).unwrap_or_default(), calls.max_duration]
}
