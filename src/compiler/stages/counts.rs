//! Copies the populations' counts into a row of samples.

use crate::compiler::plan::{Extent, Node};
use crate::compiler::planner::Planner;
use crate::compiler::template::define_templates;

define_templates! { "counts";
    SampleCounts<'a> { populations: Vec<&'a str>, first_word: usize }
}

/// The counts start at `first_word` of a row. Where none can change, the host knows them.
pub(crate) fn plan_counts(planner: &mut Planner, first_word: usize) -> Option<Node> {
    let populations = &planner.analysis.storage.populations;
    populations.iter().any(|population| population.is_dynamic).then(|| {
        let populations = populations.iter().map(|population| population.name.as_str()).collect();
        planner.add_shader(SampleCounts { populations, first_word });
        let stage = planner.add_stage("counts".to_owned());
        planner.dispatch("teem_sample_counts".to_owned(), Extent::Threads(1), &stage)
    })
}
