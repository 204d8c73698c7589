//! What a program's kernels can report to the host, and where each report lies in the status buffer.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::abi::Status;
use super::layout::Layout;
use super::target::{ERROR_OVERFLOW, LOG_WORDS, RECORD_WORDS};
use crate::model::SourceFile;
use crate::model::manifest::Domain;

/// The checks that a program has besides the model's own calls of `assert` and `trace`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct DebugMode {
    /// Whether it checks that numbers are finite and that indices are in range.
    pub checks_values: bool,
    /// The index of a population, and an id.
    pub watched_agent: Option<(usize, u64)>,
}

/// An expression in one of the model's files.
#[derive(Debug, Clone)]
pub(crate) struct SourceLocation {
    pub file: SourceFile,
    pub byte_range: Range<usize>,
}

impl SourceLocation {
    /// Its text, on one line.
    pub fn format_code(&self) -> String {
        self.file.text[self.byte_range.clone()].split_whitespace().join(" ")
    }

    /// `FILE:LINE`.
    pub fn format_line(&self) -> String {
        format!("{}:{}", self.file.name(), self.file.text[..self.byte_range.start].matches('\n').count() + 1)
    }
}

#[derive(Debug)]
pub(crate) enum Check {
    Assertion(SourceLocation),
    Index(SourceLocation),
    /// With a description of the number, such as "member `energy` of `Ant`".
    Finite(String),
}

/// Code that adds entries to the log.
#[derive(Debug)]
pub(crate) struct LogSite {
    /// The call of `trace`, or `None` for the watched agent.
    pub location: Option<SourceLocation>,
    pub layout: Layout,
}

/// The status buffer holds a `Status`, a record for each stage and flag, one for each stage and check, and the log.
#[derive(Debug)]
pub(crate) struct Diagnostics {
    pub stage_count: usize,
    /// By stage index: what the ids of its threads identify.
    pub stage_domains: HashMap<u32, Domain>,
    pub flag_count: usize,
    pub checks: Vec<Check>,
    pub log_sites: Vec<LogSite>,
}

impl Diagnostics {
    /// With no checks and no log.
    pub fn new(stage_count: usize, stage_domains: HashMap<u32, Domain>, field_count: usize) -> Self {
        let flag_count = ERROR_OVERFLOW as usize + 2 * field_count.max(1);
        Self { stage_count, stage_domains, flag_count, checks: Vec::new(), log_sites: Vec::new() }
    }

    /// The words of the flags' records.
    pub fn get_flag_range(&self) -> Range<usize> {
        let start = size_of::<Status>() / 4;
        start..start + RECORD_WORDS * self.stage_count * self.flag_count
    }

    /// The words of the checks' records.
    pub fn get_check_range(&self) -> Range<usize> {
        let start = self.get_flag_range().end;
        start..start + RECORD_WORDS * self.stage_count * self.checks.len()
    }

    /// The words of the log, which end the buffer.
    pub fn get_log_range(&self) -> Range<usize> {
        let start = self.get_check_range().end;
        start..start + if self.has_log() { 1 + LOG_WORDS } else { 0 }
    }

    pub fn has_log(&self) -> bool {
        !self.log_sites.is_empty()
    }

    pub fn has_assertions(&self) -> bool {
        self.checks.iter().any(|check| matches!(check, Check::Assertion(_)))
    }

    /// Whether its reports show the order of dispatches, which must then be the manifest's.
    pub fn needs_manifest_order(&self) -> bool {
        self.has_log() || self.checks.iter().any(|check| !matches!(check, Check::Assertion(_)))
    }
}
