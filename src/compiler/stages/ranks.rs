//! Quantiles and the Gini coefficient, from the order keys that a metric's first kernel stores.

use serde::Serialize;

use super::metric_value::dispatch_over_items;
use super::scan;
use crate::compiler::plan::{Condition, Extent, Node, Stage};
use crate::compiler::planner::Planner;
use crate::compiler::resources::{Owner, Persistence, ResourceId};
use crate::compiler::target::WORKGROUP_SIZE;
use crate::compiler::template::define_templates;
use crate::model::QUANTILE_DENOMINATOR;
use crate::model::manifest::Domain;

define_templates! { "ranks";
    RankCounters { counters: ResourceId, states: ResourceId, cached_count: usize }
    RankKeys<'a> { domain: &'a str, keys: ResourceId }
    Quantiles<'a> { name: &'a str, domain: &'a str, record: RecordLayout, numerators: &'a [u32], denominator: u32 }
    Gini<'a> { name: &'a str, domain: &'a str, record: RecordLayout, octave_count: usize, bin_budget: usize }
}

/// The counters that a kernel keeps in workgroup memory.
pub(crate) const CACHED_COUNTER_COUNT: usize = 2048;
const KEY_BYTES: usize = 4;
/// The combinations of a sign and an exponent.
const OCTAVE_COUNT: usize = 512;
/// The error of a Gini coefficient is under a quarter of the reciprocal of this.
const GINI_BIN_BUDGET: usize = 4096;

/// Where a metric's records are in a row of samples.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct RecordLayout {
    pub first_word: usize,
    pub group_count: usize,
    /// The words of one group's record: an even number.
    pub record_words: usize,
    /// The words of all groups.
    pub word_count: usize,
}

/// A metric whose keys have been stored.
pub(crate) struct RankedMetric<'a> {
    /// Starts the names of its kernels.
    pub name: &'a str,
    pub domain: Domain,
    pub record: RecordLayout,
    pub stage: &'a Stage,
}

impl RankedMetric<'_> {
    /// Returns the node that clears the counters. All metrics share these buffers.
    fn declare_buffers(&self, planner: &mut Planner, counter_count: usize, state_count: usize) -> Node {
        let (domain, registry) = (self.domain, planner.get_registry());
        let [counters, states] = [("counters", 4 * counter_count), ("states", 8 * state_count)].map(|(name, bytes)| {
            registry
                .declare(Owner::Engine, &format!("the ranks' {name}"), Persistence::Temporary, move |_| bytes as u64)
        });
        let owner = match domain {
            Domain::Population(p) => Owner::Population(p),
            Domain::Field(f) => Owner::Field(f),
            Domain::World => unreachable!("the manifest's metrics were checked"),
        };
        let keys = registry.declare(owner, "keys of quantiles and Gini", Persistence::Temporary, move |sizes| {
            let chunk_count = if let Domain::Population(p) = domain { sizes.capacities[p].chunk_count } else { 1 };
            8 * u64::from(sizes.count_items(domain)) * u64::from(chunk_count)
        });
        planner.add_shader(RankCounters { counters, states, cached_count: CACHED_COUNTER_COUNT });
        planner.add_shader(RankKeys { domain: planner.manifest.domain_name(domain), keys });
        Node::Clear(counters)
    }

    fn dispatch_over_keys(&self, planner: &mut Planner, kernel: &str) -> Node {
        dispatch_over_items(planner, format!("{}_{kernel}", self.name), self.domain, self.stage)
    }

    fn dispatch_threads(&self, planner: &mut Planner, kernel: &str, thread_count: usize) -> Node {
        planner.dispatch(format!("{}_{kernel}", self.name), Extent::Threads(thread_count as u32), self.stage)
    }

    /// Writes two keys for each of `numerators` to each record: those at the ranks below and above the quantile.
    pub fn plan_quantiles(&self, planner: &mut Planner, numerators: &[u32]) -> Vec<Node> {
        let (name, record, domain) = (self.name, self.record, planner.manifest.domain_name(self.domain));
        let query_count = 2 * numerators.len() * record.group_count;
        let clear = self.declare_buffers(planner, KEY_BYTES * 256 * query_count, (KEY_BYTES + 1) * query_count);
        planner.add_shader(Quantiles { name, domain, record, numerators, denominator: QUANTILE_DENOMINATOR });
        let iteration = vec![
            self.dispatch_over_keys(planner, "count_bytes"),
            self.dispatch_threads(planner, "select_byte", query_count),
        ];
        vec![clear, Node::Block(Condition::Iterations(0..KEY_BYTES as u32), iteration)]
    }

    /// Adds the weighted sum to each record.
    pub fn plan_gini(&self, planner: &mut Planner) -> Vec<Node> {
        let (name, record, domain) = (self.name, self.record, planner.manifest.domain_name(self.domain));
        let counter_count = record.group_count * (2 * OCTAVE_COUNT + GINI_BIN_BUDGET);
        let clear = self.declare_buffers(planner, counter_count, record.group_count * OCTAVE_COUNT);
        scan::declare_workgroup_scan(planner);
        planner.add_shader(Gini { name, domain, record, octave_count: OCTAVE_COUNT, bin_budget: GINI_BIN_BUDGET });
        let thread_count = record.group_count * WORKGROUP_SIZE as usize;
        vec![
            clear,
            self.dispatch_over_keys(planner, "count_octaves"),
            self.dispatch_threads(planner, "allocate_bins", thread_count),
            self.dispatch_over_keys(planner, "count_bins"),
            self.dispatch_threads(planner, "weigh_bins", thread_count),
            self.dispatch_over_keys(planner, "sum_weighted"),
        ]
    }
}
