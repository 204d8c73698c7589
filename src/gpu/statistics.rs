//! Counts of the host's waits for the GPU, and of its readbacks.

use std::time::Duration;

/// Totals over all threads since the device was opened.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SyncStatistics {
    /// Calls that blocked until a submission had finished.
    pub wait_count: u64,
    /// The time spent in those calls. On a software adapter it includes submitting, where the driver blocks until the
    /// previous submission has finished.
    pub wait_duration: Duration,
    /// Readbacks started, whether or not the host waited for them.
    pub readback_count: u64,
}
