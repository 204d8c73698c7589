//! Streaming statistics of a run's samples.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::runtime::{Sample, Simulation};

/// The mean, sample standard deviation and range of a series, by Welford's algorithm. NaN is ignored.
#[derive(Clone, Default)]
pub(super) struct RunningStatistics {
    count: f64,
    mean: f64,
    squared_deviation_sum: f64,
    range: Option<[f64; 2]>,
}

impl RunningStatistics {
    pub fn add_value(&mut self, value: f64) {
        if value.is_nan() {
            return;
        }
        self.count += 1.0;
        let delta = value - self.mean;
        self.mean += delta / self.count;
        self.squared_deviation_sum += delta * (value - self.mean);
        self.range = Some(self.range.map_or([value; 2], |[min, max]| [min.min(value), max.max(value)]));
    }

    /// Returns the mean, standard deviation, minimum and maximum, each if it is defined.
    pub fn compute_summary(&self) -> [Option<f64>; 4] {
        let Some([min, max]) = self.range else { return [None; 4] };
        let deviation = (self.count > 1.0).then(|| (self.squared_deviation_sum / (self.count - 1.0)).sqrt());
        [Some(self.mean), deviation, Some(min), Some(max)]
    }
}

/// What a run accumulates from its samples. It is keyed by name, since a reload can change the columns.
pub(super) struct RunStatistics {
    pub by_column: IndexMap<String, RunningStatistics>,
    pub extinction_steps: IndexMap<String, u64>,
    /// The populations that have had agents.
    occupied_populations: HashSet<String>,
    /// Samples up to this step count only for `extinction_steps`.
    burn_in_end: u64,
}

impl RunStatistics {
    /// Starts at the current step of `simulation`.
    pub fn new(simulation: &Simulation, burn_in_steps: u64) -> Self {
        let occupied_populations = simulation.list_counts().filter(|(_, counts)| counts.alive > 0);
        Self {
            by_column: IndexMap::new(),
            extinction_steps: IndexMap::new(),
            occupied_populations: occupied_populations.map(|(name, _)| name.to_owned()).collect(),
            burn_in_end: simulation.steps_taken() + burn_in_steps,
        }
    }

    /// `samples` have the columns of `simulation`.
    pub fn add_samples(&mut self, simulation: &Simulation, samples: &[Sample]) {
        for (index, name) in simulation.list_columns().into_iter().enumerate() {
            let statistics = self.by_column.entry(name).or_default();
            for sample in samples.iter().filter(|sample| sample.step > self.burn_in_end) {
                statistics.add_value(sample.values[index]);
            }
        }
        for (index, (name, _)) in simulation.list_counts().enumerate() {
            for sample in samples {
                let was_occupied = self.occupied_populations.contains(name);
                if sample.values[index] > 0.0 && !was_occupied {
                    self.occupied_populations.insert(name.to_owned());
                } else if sample.values[index] == 0.0 && was_occupied && !self.extinction_steps.contains_key(name) {
                    self.extinction_steps.insert(name.to_owned(), sample.step);
                }
            }
        }
    }
}
