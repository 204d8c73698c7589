//! Where the results of finished runs are kept.

use std::collections::HashMap;

use super::directory::SweepDirectory;
use super::plan::Plan;
use super::run_result::RunResult;
use crate::error::Result;

pub(super) enum ResultStore {
    /// By run index.
    Memory(HashMap<usize, RunResult>),
    Directory(SweepDirectory),
}

impl ResultStore {
    pub fn get_directory(&self) -> Option<&SweepDirectory> {
        if let Self::Directory(directory) = self { Some(directory) } else { None }
    }

    /// Returns `None` if the run has not finished.
    pub fn read_result(&self, run_index: usize) -> Result<Option<RunResult>> {
        match self {
            Self::Memory(results) => Ok(results.get(&run_index).cloned()),
            Self::Directory(directory) => directory.read_result(run_index),
        }
    }

    pub fn write_result(&mut self, run_index: usize, result: RunResult) -> Result<()> {
        match self {
            Self::Memory(results) => drop(results.insert(run_index, result)),
            Self::Directory(directory) => directory.write_result(run_index, &result)?,
        }
        Ok(())
    }

    /// Returns the runs that this process has to execute.
    pub fn list_pending_runs(&self, plan: &Plan) -> Result<Vec<usize>> {
        match self {
            Self::Memory(results) => {
                let is_pending = |index: &usize| results.get(index).is_none_or(|result| result.error.is_some());
                Ok((0..plan.count_runs()).filter(is_pending).collect())
            }
            Self::Directory(directory) => directory.list_pending_runs(plan),
        }
    }
}
