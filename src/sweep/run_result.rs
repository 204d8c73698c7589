//! The result of one run, as `runs/N.json` stores it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct RunResult {
    pub error: Option<String>,
    pub hash: String,
    pub adapter: String,
    /// The version of Teem that wrote it. Version 0.3.0 stored none.
    pub version: Option<String>,
    pub warnings: Vec<String>,
    /// The number of steps after which the stop condition held, if it did.
    #[serde(rename = "stopped_after", skip_serializing_if = "Option::is_none")]
    pub stop_step_count: Option<u64>,
    /// For each population and metric: its last value, then its mean, standard deviation, minimum and maximum
    /// after the burn-in.
    pub values: IndexMap<String, [Option<f64>; 5]>,
    /// For each population that became empty, the first step at which it was.
    #[serde(rename = "died_out")]
    pub extinction_steps: IndexMap<String, u64>,
}

impl RunResult {
    /// Joins the error and the warnings. Adds the version if it is not the current one, since results depend on it.
    pub fn format_notes(&self) -> String {
        let version = self.version.as_deref().unwrap_or("0.3.0");
        let version_note = (version != env!("CARGO_PKG_VERSION")).then(|| format!("made by Teem {version}"));
        let notes = self.error.iter().chain(&self.warnings).chain(&version_note);
        itertools::join(notes.flat_map(|note| note.lines().take(2)).map(str::trim), "; ")
    }
}
