//! What a simulation costs: time by pass, memory, and the minimum traffic of a step.

use indexmap::IndexMap;

use super::simulation::Simulation;
use crate::compiler::resources::Owner;
use crate::error::Result;
use crate::model::manifest::{Domain, Pass};

/// Means over some steps.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Profile {
    /// Dispatches in one step.
    pub dispatches: f64,
    /// GPU time of each pass and engine stage. Empty if the adapter's timestamps are wrong.
    pub seconds: IndexMap<String, f64>,
}

impl Simulation {
    /// Takes `step_count` steps with every dispatch timed.
    pub fn profile_steps(&mut self, step_count: u64) -> Result<Profile> {
        self.profile_run(step_count, |simulation| simulation.step(step_count).map(drop))
    }

    /// The same, for `run` that takes that many steps in its own way.
    pub(crate) fn profile_run(
        &mut self,
        step_count: u64,
        run: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Profile> {
        self.executor.dispatcher.start_timing()?;
        let (earlier_count, started) = (self.dispatch_count(), std::time::Instant::now());
        let result = run(self);
        let (mut totals, wall_seconds) = (self.executor.dispatcher.stop_timing(), started.elapsed().as_secs_f64());
        result?;
        // Some drivers offer timestamps that are all zero, or in the wrong unit.
        if !(f64::MIN_POSITIVE..=wall_seconds).contains(&totals.values().sum()) {
            totals.clear();
        }
        Ok(Profile {
            dispatches: self.dispatch_count().saturating_sub(earlier_count) as f64 / step_count as f64,
            seconds: totals.into_iter().map(|(label, total)| (label.to_string(), total / step_count as f64)).collect(),
        })
    }

    /// How many dispatches it has made.
    pub fn dispatch_count(&self) -> u64 {
        self.executor.dispatcher.dispatch_count
    }

    /// How many times it has recorded clears or copies, which end a compute pass.
    pub fn transfer_count(&self) -> u64 {
        self.executor.dispatcher.transfer_count
    }

    /// Bytes of GPU memory by population and field, and for the `engine` itself.
    pub fn measure_memory(&self) -> IndexMap<String, u64> {
        let (manifest, executor) = (self.setup().model().manifest(), &self.executor);
        let names = manifest.populations.keys().chain(manifest.fields.keys());
        let mut bytes: IndexMap<String, u64> = names.map(|name| (name.get_ref().clone(), 0)).collect();
        let copies =
            executor.spare_checkpoints.iter().flat_map(|checkpoint| &checkpoint.copies).map(|(key, copy)| (*key, copy));
        for (key, buffer) in executor.table.list_buffers().chain(copies) {
            let owner = match executor.get_program().resources[key.id].owner {
                Owner::Population(index) => manifest.population_name(index),
                Owner::Field(index) => manifest.field_name(index),
                Owner::Engine => "engine",
            };
            *bytes.entry(owner.to_owned()).or_default() += buffer.size();
        }
        bytes
    }

    /// Bytes that a step moves if it reads and writes once each agent and cell that it changes.
    pub(crate) fn compute_min_traffic(&self) -> u64 {
        let (manifest, storage) = (self.setup().model().manifest(), self.executor.get_storage());
        let is_active =
            |pass: &&Pass| self.setup().evaluate_condition(&pass.when, true) == Ok(true) && pass.into.is_none();
        let passes = manifest.step.iter().filter(is_active).flat_map(Pass::members).filter(is_active);
        let domains: Vec<Domain> = passes.filter_map(|pass| manifest.domain(pass.over.as_ref()?.get_ref())).collect();
        let mut changed_bytes = 0;
        for (index, population) in storage.populations.iter().enumerate() {
            if domains.contains(&Domain::Population(index)) {
                changed_bytes += population.row.get_bytes() * self.executor.counts[index].alive;
            }
        }
        for (index, field) in storage.fields.iter().enumerate() {
            if field.kind.takes_deposits() || domains.contains(&Domain::Field(index)) {
                changed_bytes += field.get_bytes();
            }
        }
        2 * changed_bytes
    }
}
