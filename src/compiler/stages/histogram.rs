//! The histogram of one number of every agent.

use bytemuck::{Pod, Zeroable};

use super::population;
use crate::compiler::plan::Node;
use crate::compiler::planner::Planner;
use crate::compiler::resources::{Owner, Persistence, ResourceId};
use crate::compiler::template::define_templates;

define_templates! { "histogram";
    HistogramQuery { histogram: ResourceId }
    Histogram<'a> { population: &'a str, rows: ResourceId }
}

/// `TeemHistogram`, without the counts that follow it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct HistogramHeader {
    pub range: [f32; 2],
    pub word_offset: u32,
    pub scalar_type: u32,
    pub row_words: u32,
    pub extremes: [u32; 2],
}

pub(crate) fn declare_buffer(planner: &mut Planner) -> ResourceId {
    let histogram = planner.get_registry().declare_fixed(Owner::Engine, "the histogram", Persistence::Host);
    planner.add_shader(HistogramQuery { histogram });
    histogram
}

/// The node that finds the extremes, and the one that counts the bins.
pub(crate) fn plan_histogram(planner: &mut Planner, index: usize) -> [Node; 2] {
    let population = planner.manifest.population_name(index);
    let [rows, _] = population::declare_buffers(planner.get_registry(), index);
    planner.add_shader(Histogram { population, rows });
    let stage = planner.add_stage(format!("{population}: histogram"));
    ["find_extremes", "count_bins"]
        .map(|kernel| planner.dispatch_over_agents(format!("teem_{population}_{kernel}"), index, &stage))
}
