//! The comparison of a benchmark with a baseline result.

use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::measure::Statistics;
use crate::error::{Error, Result};

/// A relative difference of medians under this is noise, even if the ranges of the rounds do not overlap.
const NOISE_THRESHOLD: f64 = 0.05;

/// The part of a JSON report or suite result that a comparison reads.
#[derive(Deserialize)]
pub(crate) struct Timings {
    adapter: String,
    backend: String,
    driver: String,
    suite: Option<u32>,
    #[serde(default)]
    cases: IndexMap<String, Case>,
    #[serde(flatten)]
    single_case: Option<Case>,
}

#[derive(Deserialize)]
struct Case {
    workload: String,
    #[serde(rename = "seconds_a_step")]
    seconds_per_step: Statistics,
    /// Absent from the results of 0.3.0.
    #[serde(rename = "host_seconds_a_step")]
    host_seconds_per_step: Option<Statistics>,
}

#[derive(Serialize)]
pub(crate) struct Comparison {
    /// The baseline's adapter.
    #[serde(rename = "against")]
    pub baseline_adapter: String,
    pub cases: IndexMap<String, Difference>,
}

#[derive(Serialize)]
pub(crate) struct Difference {
    #[serde(rename = "earlier_seconds")]
    pub baseline_seconds: f64,
    pub seconds: f64,
    /// Over 1 if the current result is faster.
    #[serde(rename = "speed")]
    pub speedup: f64,
    #[serde(rename = "within_noise")]
    pub is_within_noise: bool,
    #[serde(rename = "earlier_host_seconds")]
    pub baseline_host_seconds: Option<f64>,
    pub host_seconds: Option<f64>,
}

impl Difference {
    fn new(baseline_case: &Case, case: &Case) -> Self {
        let (baseline, current) = (baseline_case.seconds_per_step, case.seconds_per_step);
        let speedup = baseline.median / current.median;
        let ranges_overlap = baseline.min <= current.max && current.min <= baseline.max;
        let is_within_noise = ranges_overlap || (speedup - 1.0).abs() < NOISE_THRESHOLD;
        Self {
            baseline_seconds: baseline.median,
            seconds: current.median,
            speedup,
            is_within_noise,
            baseline_host_seconds: baseline_case.host_seconds_per_step.map(|seconds| seconds.median),
            host_seconds: case.host_seconds_per_step.map(|seconds| seconds.median),
        }
    }
}

impl Timings {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = crate::data::read_file(path).map_err(|cause| Error::read_failed(path, cause))?;
        let timings = serde_json::from_str::<Self>(&encoding_rs::UTF_8.decode(&bytes).0).ok();
        let timings = timings.filter(|timings| timings.suite.is_some() || timings.single_case.is_some());
        timings.ok_or_else(|| Error::read_failed(path, "it is not JSON from `teem bench`, or has no `workload`"))
    }

    /// Fails unless `is_suite` says whether this is a suite result.
    pub fn check_kind(&self, is_suite: bool) -> Result<()> {
        if self.suite.is_some() != is_suite {
            return Err(Error::Input("cannot compare the suite with one world's benchmark".to_owned()));
        }
        Ok(())
    }

    /// Compares `current`, a report or a suite result, with `self` as the baseline.
    pub fn compare_with(&self, current: &impl Serialize) -> Result<Comparison> {
        let current = Self::deserialize(serde_json::json!(current))
            .map_err(|cause| Error::Input(format!("cannot compare: {cause}")))?;
        let create_error = |reason: String| Error::Input(format!("cannot compare different workloads: {reason}"));
        if let (Some(baseline_version), Some(version)) = (self.suite, current.suite)
            && baseline_version != version
        {
            return Err(create_error(format!(
                "the file has version {baseline_version} of the suite, and this is version {version}"
            )));
        }
        let suite_cases =
            current.cases.iter().filter_map(|(name, case)| Some((name.as_str(), self.cases.get(name)?, case)));
        let single_case =
            self.single_case.iter().zip(&current.single_case).map(|(baseline, case)| ("the world", baseline, case));
        let mut cases = IndexMap::new();
        for (name, baseline, case) in suite_cases.chain(single_case) {
            if baseline.workload != case.workload {
                return Err(create_error(format!(
                    "{name} had another model, size, seed, parameter, data, warm-up or world count"
                )));
            }
            cases.insert(name.to_owned(), Difference::new(baseline, case));
        }
        if cases.is_empty() {
            return Err(create_error("they have no case in common".to_owned()));
        }
        Ok(Comparison { baseline_adapter: format!("{} ({}, {})", self.adapter, self.backend, self.driver), cases })
    }
}
