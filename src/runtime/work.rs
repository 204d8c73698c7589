//! What one batch does.

use std::ops::Range;

use crate::compiler::plan::{Node, Plan};

/// Some consecutive steps, with those that a sort precedes and those that are sampled.
pub(super) struct StepBatch {
    pub steps: Range<u64>,
    pub sorted_steps: Vec<u64>,
    pub sampled_steps: Vec<u64>,
}

/// What a batch records.
#[derive(Clone, Copy)]
pub(super) enum Work<'a> {
    Steps(&'a StepBatch),
    Schedule(&'a [Node]),
    /// A population's `new_` function, for agents whose ids are already in their rows.
    Reinitialization(usize),
    Action(usize),
    Measurement,
}

impl<'a> Work<'a> {
    /// The schedules that it runs, unless it only measures.
    pub fn list_schedules(self, plan: &'a Plan) -> Vec<&'a [Node]> {
        match self {
            Self::Steps(batch) => {
                let measure: &[Node] = if batch.sampled_steps.is_empty() { &[] } else { &plan.measure };
                vec![&plan.prime, &plan.sort, &plan.step, measure]
            }
            Self::Schedule(nodes) => vec![nodes],
            Self::Reinitialization(population) => vec![&plan.initialize_agents[population]],
            Self::Action(index) => vec![&plan.actions[index]],
            Self::Measurement => Vec::new(),
        }
    }
}
