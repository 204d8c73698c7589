//! `results.csv`, a row for each run, and `summary.csv`, a row for each combination of values.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::{Itertools, chain};

use super::plan::Plan;
use super::run_result::RunResult;
use super::statistics::RunningStatistics;
use super::store::ResultStore;
use super::variable::{Variable, VariableKind, convert_seed};
use crate::error::Result;
use crate::io::{CsvWriter, Output};
use crate::model::Value;

/// The results or the summary of a sweep.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    /// Distinct names.
    pub columns: Vec<String>,
    /// Each has a cell for each column, which is `None` where the file has no value. A varied parameter has its own
    /// type, statistics are `Number`s, and counts and steps are `Integer`s. A seed of 2^63 or more is `Text`.
    pub rows: Vec<Vec<Option<Value>>>,
}

type Row = Vec<Option<Value>>;

/// The numbers of finished runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RunCounts {
    /// Runs that reached their last step, or whose stop condition held.
    pub succeeded: usize,
    /// Runs that ended with an error.
    pub failed: usize,
}

impl RunCounts {
    fn add_run(&mut self, result: &RunResult) {
        match result.error {
            None => self.succeeded += 1,
            Some(_) => self.failed += 1,
        }
    }
}

/// The columns of a table, in order. The variables come before them all.
struct TableLayout {
    leading_names: &'static [&'static str],
    /// Only with a stop condition.
    stop_names: &'static [&'static str],
    /// Each population and metric has a column with each of these suffixes.
    statistic_suffixes: &'static [&'static str],
    /// Each population has one more column.
    population_suffix: &'static str,
    trailing_names: &'static [&'static str],
}

const RESULTS_LAYOUT: TableLayout = TableLayout {
    leading_names: &["seed", "hash", "run", "status"],
    stop_names: &["steps", "stopped"],
    statistic_suffixes: &["", "_mean", "_sd", "_min", "_max"],
    population_suffix: "_died_out",
    trailing_names: &["adapter", "notes", "command"],
};

const SUMMARY_LAYOUT: TableLayout = TableLayout {
    leading_names: &["runs", "failed"],
    stop_names: &["steps_mean", "steps_sd", "stopped_runs"],
    statistic_suffixes: &["_last", "_last_sd", "_mean", "_mean_sd"],
    population_suffix: "_died_out_runs",
    trailing_names: &[],
};

/// Adds `prefix` to `name` until no column name that it forms with `suffixes` is taken, and reserves those names.
fn reserve_columns(taken_names: &mut HashSet<String>, name: &str, prefix: &str, suffixes: &[&str]) -> String {
    let mut stem = name.to_owned();
    while suffixes.iter().any(|suffix| taken_names.contains(&format!("{stem}{suffix}"))) {
        stem.insert_str(0, prefix);
    }
    taken_names.extend(suffixes.iter().map(|suffix| format!("{stem}{suffix}")));
    stem
}

/// Column names are unique. In a conflict, fixed names take precedence, then populations and metrics, then variables.
fn list_column_names(plan: &Plan, layout: &TableLayout) -> Vec<String> {
    let design_names: &[&str] = if plan.options.design.is_some() { &["design_row"] } else { &[] };
    let stop_names = if plan.options.until.is_some() { layout.stop_names } else { &[] };
    let leading_names = [design_names, layout.leading_names, stop_names].concat().into_iter().map(str::to_owned);
    let trailing_names = layout.trailing_names.iter().copied().map(str::to_owned);
    let mut taken_names: HashSet<String> = chain(leading_names.clone(), trailing_names.clone()).collect();
    let (mut statistic_names, mut population_names) = (Vec::new(), Vec::new());
    for name in &plan.columns.names {
        let stem = if plan.columns.populations.contains(name) {
            let suffixes = [layout.statistic_suffixes, &[layout.population_suffix]].concat();
            let stem = reserve_columns(&mut taken_names, name, "population_", &suffixes);
            population_names.push(format!("{stem}{}", layout.population_suffix));
            stem
        } else {
            reserve_columns(&mut taken_names, name, "metric_", layout.statistic_suffixes)
        };
        statistic_names.extend(layout.statistic_suffixes.iter().map(|suffix| format!("{stem}{suffix}")));
    }
    let variables = plan.list_variables().filter(|variable| layout.has_column_for(variable));
    let variable_names = variables.map(|variable| reserve_columns(&mut taken_names, &variable.name, "param_", &[""]));
    chain!(variable_names, leading_names, statistic_names, population_names, trailing_names).collect()
}

impl TableLayout {
    /// A varied seed needs no column in a table that has each run's seed.
    fn has_column_for(&self, variable: &Variable) -> bool {
        variable.kind != VariableKind::Seed || !self.leading_names.contains(&"seed")
    }

    /// Returns the cells that identify the combination of a run.
    fn start_row(&self, plan: &Plan, run_index: usize) -> Row {
        let values = plan.get_values(run_index).into_iter().filter(|(variable, _)| self.has_column_for(variable));
        let design_row = plan.get_design_row(run_index).map(Value::from);
        values.map(|(_, value)| value.clone()).chain(design_row).map(Some).collect()
    }
}

pub(super) fn list_table_paths(directory: &Path) -> [PathBuf; 2] {
    ["results.csv", "summary.csv"].map(|name| directory.join(name))
}

pub(super) fn write_tables(plan: &Plan, store: &ResultStore, directory: &Path) -> Result<()> {
    let create_writer =
        |path: &Path, layout| CsvWriter::new(Output::create(path)?, list_column_names(plan, layout).into_iter());
    let write_row = |writer: &mut CsvWriter, row: Row| {
        writer.write_row(row.into_iter().map(|cell| cell.map_or_default(|value| value.to_string())))
    };
    let [results_path, summary_path] = list_table_paths(directory);
    let mut writers = [create_writer(&results_path, &RESULTS_LAYOUT)?, create_writer(&summary_path, &SUMMARY_LAYOUT)?];
    visit_rows(plan, store, &mut writers, write_row)?;
    writers.into_iter().try_for_each(CsvWriter::finish)
}

/// Returns the results and the summary.
pub(super) fn read_tables(plan: &Plan, store: &ResultStore) -> Result<[Table; 2]> {
    let create_table = |layout| Table { columns: list_column_names(plan, layout), rows: Vec::new() };
    let mut tables = [&RESULTS_LAYOUT, &SUMMARY_LAYOUT].map(create_table);
    visit_rows(plan, store, &mut tables, |table, row| {
        table.rows.push(row);
        Ok(())
    })?;
    Ok(tables)
}

pub(super) fn count_finished_runs(plan: &Plan, store: &ResultStore) -> Result<RunCounts> {
    let mut counts = RunCounts::default();
    for run_index in 0..plan.count_runs() {
        store.read_result(run_index)?.inspect(|result| counts.add_run(result));
    }
    Ok(counts)
}

/// Calls `add_row` for each row of the results and of the summary, with that table's destination.
fn visit_rows<T>(
    plan: &Plan,
    store: &ResultStore,
    [results_table, summary_table]: &mut [T; 2],
    add_row: impl Fn(&mut T, Row) -> Result<()>,
) -> Result<()> {
    let (columns, seed_count) = (&plan.columns, plan.options.seed_count);
    let populations = columns.names.iter().filter(|name| columns.populations.contains(*name)).collect_vec();
    for first_run_index in (0..plan.count_runs()).step_by(seed_count) {
        let mut summary = Summary::new(columns.names.len(), populations.len());
        for run_index in first_run_index..first_run_index + seed_count {
            let Some(result) = store.read_result(run_index)? else { continue };
            let run = AlignedResult {
                index: run_index,
                step_count: result.stop_step_count.unwrap_or(plan.options.step_count),
                values: columns.names.iter().map(|name| result.values.get(name).copied().unwrap_or_default()).collect(),
                extinction_steps: populations.iter().map(|name| result.extinction_steps.get(*name).copied()).collect(),
                result,
            };
            summary.add_run(&run);
            add_row(results_table, run.to_row(plan))?;
        }
        if summary.counts != RunCounts::default() {
            add_row(summary_table, summary.to_row(plan, first_run_index))?;
        }
    }
    Ok(())
}

/// A run's result, with its statistics in column order.
struct AlignedResult {
    index: usize,
    result: RunResult,
    /// The steps that it took, or for a failed run, that it should have taken.
    step_count: u64,
    values: Vec<[Option<f64>; 5]>,
    extinction_steps: Vec<Option<u64>>,
}

impl AlignedResult {
    fn to_row(&self, plan: &Plan) -> Row {
        let (result, has_succeeded) = (&self.result, self.result.error.is_none());
        let mut row = RESULTS_LAYOUT.start_row(plan, self.index);
        let (seed, status) = (convert_seed(plan.get_seed(self.index)), if has_succeeded { "ok" } else { "failed" });
        row.extend([seed, result.hash.as_str().into(), self.index.into(), status.into()].map(Some));
        if plan.options.until.is_some() {
            let cells = [self.step_count.into(), result.stop_step_count.is_some().into()];
            row.extend(cells.map(|cell: Value| has_succeeded.then_some(cell)));
        }
        row.extend(self.values.as_flattened().iter().copied().map(convert_statistic));
        row.extend(self.extinction_steps.iter().map(|step| step.map(Value::from)));
        let texts = [result.adapter.clone(), result.format_notes(), plan.format_command(self.index, self.step_count)];
        row.extend(texts.map(|text| Some(text.into())));
        row
    }
}

fn convert_statistic(value: Option<f64>) -> Option<Value> {
    value.filter(|value| !value.is_nan()).map(Value::Number)
}

/// The statistics over the seeds of one combination of values.
#[derive(Default)]
struct Summary {
    counts: RunCounts,
    step_counts: RunningStatistics,
    stopped_count: usize,
    /// For each column: the statistics of the runs' last values, and of their means.
    column_statistics: Vec<[RunningStatistics; 2]>,
    /// For each population: the number of runs in which it became empty.
    extinction_counts: Vec<usize>,
}

impl Summary {
    fn new(column_count: usize, population_count: usize) -> Self {
        Self {
            column_statistics: vec![Default::default(); column_count],
            extinction_counts: vec![0; population_count],
            ..Self::default()
        }
    }

    fn add_run(&mut self, run: &AlignedResult) {
        self.counts.add_run(&run.result);
        if run.result.error.is_none() {
            self.step_counts.add_value(run.step_count as f64);
        }
        self.stopped_count += usize::from(run.result.stop_step_count.is_some());
        for ([last_values, means], [last_value, mean, ..]) in self.column_statistics.iter_mut().zip(&run.values) {
            last_values.add_value(last_value.unwrap_or(f64::NAN));
            means.add_value(mean.unwrap_or(f64::NAN));
        }
        for (count, step) in self.extinction_counts.iter_mut().zip(&run.extinction_steps) {
            *count += usize::from(step.is_some());
        }
    }

    fn to_row(&self, plan: &Plan, first_run_index: usize) -> Row {
        let convert_count = |count: usize| Some(Value::from(count));
        let convert_statistics = |statistics: &RunningStatistics| {
            let [mean, deviation, ..] = statistics.compute_summary();
            [mean, deviation].map(convert_statistic)
        };
        let mut row = SUMMARY_LAYOUT.start_row(plan, first_run_index);
        row.extend([self.counts.succeeded, self.counts.failed].map(convert_count));
        if plan.options.until.is_some() {
            row.extend(convert_statistics(&self.step_counts));
            row.push(convert_count(self.stopped_count));
        }
        row.extend(self.column_statistics.as_flattened().iter().flat_map(convert_statistics));
        row.extend(self.extinction_counts.iter().copied().map(convert_count));
        row
    }
}
