//! The outcome buffers of grazing and claims, and the moves that keep one until its reader runs.

use super::{claims, grazing};
use crate::compiler::analysis::outcomes::StoredOutcome;
use crate::compiler::analysis::passes::Outcome;
use crate::compiler::plan::{Condition, Extent, Node, Stage, ThreadRule};
use crate::compiler::planner::Planner;
use crate::compiler::resources::ResourceId;
use crate::compiler::template::define_templates;

define_templates! { "outcomes";
    ClearOutcomes<'a> { buffer: &'a str, is_atomic: bool }
    StoredOutcomes<'a> { population: &'a str, member: &'a str, values: ResourceId }
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    BufferToRows,
    RowsToBuffer,
}

fn declare_buffer(planner: &mut Planner, outcome: Outcome) -> ResourceId {
    let declarations = &mut planner.declarations;
    match outcome {
        Outcome::Eaten { population, field } => grazing::declare_granted(declarations, population, field),
        Outcome::Wins { population, target } => claims::declare_wins(declarations, population, target),
        Outcome::Claimed { population } => claims::declare_agent_priorities(&mut declarations.registry, population),
        Outcome::CellWinners { field } => claims::declare_cell_priorities(&mut declarations.registry, field),
    }
}

pub(crate) fn plan_clear(planner: &mut Planner, outcome: Outcome, stage: &Stage) -> Vec<Node> {
    let (manifest, clear) = (planner.manifest, Node::Clear(declare_buffer(planner, outcome)));
    let (index, suffix, is_atomic) = match outcome {
        Outcome::Eaten { population, field } => (population, format!("{}_granted", manifest.field_name(field)), false),
        Outcome::Wins { population, target } => {
            (population, format!("{}_wins", manifest.population_name(target)), true)
        }
        Outcome::Claimed { population } => (population, "priorities".to_owned(), true),
        Outcome::CellWinners { .. } => return vec![clear],
    };
    let buffer = format!("teem_{}_{suffix}", manifest.population_name(index));
    planner.add_shader(ClearOutcomes { buffer: &buffer, is_atomic });
    // Children that are born before the outcome is read must find zeros too.
    let extent = Extent::Sized(ThreadRule::new(move |sizes| sizes.capacities[index].rows));
    let kernel =
        planner.dispatch(format!("{buffer}_clear"), extent, &Stage { label: "clear outcomes".into(), ..stage.clone() });
    vec![
        Node::Block(Condition::IsSmall(index, true), vec![kernel]),
        Node::Block(Condition::IsSmall(index, false), vec![clear]),
    ]
}

/// Moves those of `outcomes` that are stored in rows.
pub(crate) fn plan_moves(
    planner: &mut Planner,
    outcomes: &[Outcome],
    direction: Direction,
    stage: &Stage,
) -> Vec<Node> {
    let mut nodes = Vec::new();
    for StoredOutcome { outcome, population: index, member } in &planner.analysis.stored_outcomes {
        if !outcomes.contains(outcome) {
            continue;
        }
        let (population, values) = (planner.manifest.population_name(*index), declare_buffer(planner, *outcome));
        planner.add_shader(StoredOutcomes { population, member, values });
        let kernel = match direction {
            Direction::BufferToRows => "store",
            Direction::RowsToBuffer => "restore",
        };
        nodes.push(planner.dispatch(format!("teem_{population}_{member}_{kernel}"), Extent::Agents(*index), stage));
    }
    nodes
}
