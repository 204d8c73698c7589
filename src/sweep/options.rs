//! What the caller of a sweep chooses.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use glam::UVec2;
use indexmap::IndexMap;

use super::axis::Axis;
use super::design::Design;
use super::variable::{Variable, VariableKind};
use crate::data::ColumnTitles;
use crate::io::{RecipeMode, RecordingOptions, SimulationSource};
use crate::model::{Condition, Cue, Script};

/// The runs of a sweep and their outputs. Each row of `design` runs with each combination of the values of `axes`,
/// and each of those with `seed_count` seeds. Seeds vary fastest, then the last axis, and the design's rows slowest.
#[derive(Clone)]
#[non_exhaustive]
pub struct SweepOptions {
    /// What every run starts from, before its varied values are set.
    pub source: SimulationSource,
    /// The cues of every run.
    pub cues: Vec<Cue>,
    /// One set of values a row.
    pub design: Option<Design>,
    /// Variables that each take a list of values.
    pub axes: Vec<Axis>,
    /// Runs of each combination. Seeds count up from the design's `seed`, or else from that of `source`. Default: 1.
    pub seed_count: usize,
    /// Steps in each run, unless `until` stops it earlier.
    pub step_count: u64,
    /// Stops a run at the first step where it holds. See [`Player::stop_when`](crate::replay::Player::stop_when).
    pub until: Option<Condition>,
    /// Steps excluded from each run's means, deviations and ranges. Default: 0.
    pub burn_in_steps: u64,
    /// The memory for the worlds that are stepped together, in bytes. A larger world still runs, alone.
    pub memory_budget: u64,
    /// The most runs that are stepped together; 1 executes one run at a time. Default: 1024.
    pub max_ensemble_size: NonZeroUsize,
    /// The start of each run's `command`: `teem`, `run`, the model, and the options that give `source` and `cues`,
    /// without `--seed` and `--steps`. If it is empty, as by default, so is that column.
    pub base_command: Vec<String>,
    /// The size and parameters that the user set in `source`. They are set again after varied data, which can imply
    /// other values.
    pub overrides: Script,
    /// By data name, the titles from which varied data reads its columns.
    pub column_titles: IndexMap<String, ColumnTitles>,
    /// The timeout for varied data from a URL. Default: 30 s.
    pub data_timeout: Duration,
    /// Steps between two rows of `runs/N.csv`. Default: 1.
    pub row_interval: u64,
    /// Whether `runs/N.csv` starts with a row for step 0. Default: `false`.
    pub has_initial_row: bool,
    /// The size of `runs/N.png`. Default: the world's aspect ratio, 320 pixels on its longer side.
    pub resolution: Option<UVec2>,
    /// What the recipe in `runs/N.png` contains.
    pub recipe_mode: RecipeMode,
    /// A file name such as `last.npz`, for a snapshot of each run's last step in `runs/N-last.npz`. A name such as
    /// `t%04d.npz` numbers a snapshot by step, at step 0 and every `row_interval` steps too.
    pub snapshot_name: Option<PathBuf>,
    /// Each path is a file name such as `flock.csv`, for a recording of each run in `runs/N-flock.csv`.
    pub recordings: Vec<RecordingOptions>,
}

impl SweepOptions {
    /// The default of `memory_budget`.
    pub const DEFAULT_MEMORY_BUDGET: u64 = 1 << 30;
    /// The default of `max_ensemble_size`.
    pub const DEFAULT_MAX_ENSEMBLE_SIZE: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

    /// One run of `source`, for `step_count` steps.
    pub fn new(source: SimulationSource, step_count: u64) -> Self {
        Self {
            source,
            cues: Vec::new(),
            design: None,
            axes: Vec::new(),
            seed_count: 1,
            step_count,
            until: None,
            burn_in_steps: 0,
            memory_budget: Self::DEFAULT_MEMORY_BUDGET,
            max_ensemble_size: Self::DEFAULT_MAX_ENSEMBLE_SIZE,
            base_command: Vec::new(),
            overrides: Script::default(),
            column_titles: IndexMap::new(),
            data_timeout: Duration::from_secs(30),
            row_interval: 1,
            has_initial_row: false,
            resolution: None,
            recipe_mode: RecipeMode::default(),
            snapshot_name: None,
            recordings: Vec::new(),
        }
    }

    /// The names of the data that the design or an axis varies.
    pub(crate) fn list_varied_data(&self) -> Vec<String> {
        let design_names = self.design.iter().flat_map(|design| &design.columns);
        let names = design_names.chain(self.axes.iter().map(|axis| &axis.name));
        let find_data_name = |name: &String| match Variable::find(name, &self.source.setup).ok()?.kind {
            VariableKind::Data(data_name) => Some(data_name),
            _ => None,
        };
        names.filter_map(find_data_name).collect()
    }
}
