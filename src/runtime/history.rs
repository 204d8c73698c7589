//! Samples of population counts and metrics, and a bounded history of them.

const MAX_HISTORY_ROWS: usize = 4096;

/// Every population's count, then every metric, after some step.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    /// The number of steps taken when it was measured.
    pub step: u64,
    /// A mean, minimum or maximum of nothing is NaN.
    pub values: Vec<f64>,
}

/// The samples so far. When there are too many, they are thinned evenly.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct History {
    /// The names of each sample's values.
    pub columns: Vec<String>,
    /// In order of step.
    pub rows: Vec<Sample>,
}

impl History {
    /// The minimum gap between rows that keeps a history up to `step` within its bound.
    pub fn compute_min_gap(step: u64) -> u64 {
        step.div_ceil(MAX_HISTORY_ROWS as u64).next_power_of_two()
    }

    pub(super) fn push(&mut self, sample: &Sample) {
        let gap = Self::compute_min_gap(sample.step);
        if self.rows.last().is_none_or(|last| sample.step / gap > last.step / gap) {
            self.rows.push(sample.clone());
        }
        if self.rows.len() > MAX_HISTORY_ROWS + 1 {
            self.rows.dedup_by_key(|row| row.step / gap);
        }
    }

    /// The same history for an edited model. A new column is NaN in the old rows.
    pub(super) fn with_columns(&self, columns: Vec<String>) -> Self {
        let sources: Vec<_> = columns.iter().map(|name| self.columns.iter().position(|old| old == name)).collect();
        let convert_row = |row: &Sample| Sample {
            step: row.step,
            values: sources.iter().map(|old| old.map_or(f64::NAN, |old| row.values[old])).collect(),
        };
        Self { rows: self.rows.iter().map(convert_row).collect(), columns }
    }
}
