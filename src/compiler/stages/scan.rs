//! Inclusive prefix sums over a buffer.

use crate::compiler::abi::count_workgroups;
use crate::compiler::plan::{Extent, Node, Stage};
use crate::compiler::planner::Planner;
use crate::compiler::resources::{Owner, Persistence, ResourceId, ResourceRegistry, Sizes};
use crate::compiler::target::{SCAN_ITEMS, WORKGROUP_SIZE};
use crate::compiler::template::define_templates;

define_templates! { "scan";
    WorkgroupScan {}
    BlockSums { block_sums: ResourceId }
    BufferScan<'a> { name: &'a str, entries: ResourceId }
}

const BLOCK_SUMS: &str = "the scan's block sums";

/// A buffer of `count_entries` words that can be scanned: it is padded to whole rows of workgroups.
pub(crate) fn declare_scanned_buffer(
    registry: &mut ResourceRegistry,
    population: usize,
    purpose: &str,
    count_entries: impl Fn(&Sizes) -> u64 + Copy + Send + Sync + 'static,
) -> ResourceId {
    let count_blocks = move |sizes: &Sizes| {
        let [x, y] = count_workgroups(count_entries(sizes).div_ceil(SCAN_ITEMS.into()) as u32);
        u64::from(x) * u64::from(y)
    };
    registry.declare(Owner::Engine, BLOCK_SUMS, Persistence::Temporary, move |sizes| 4 * count_blocks(sizes));
    registry.declare(Owner::Population(population), purpose, Persistence::Temporary, move |sizes| {
        4 * u64::from(SCAN_ITEMS * WORKGROUP_SIZE) * count_blocks(sizes)
    })
}

/// Adds the functions that sum over the threads of one workgroup.
pub(crate) fn declare_workgroup_scan(planner: &mut Planner) {
    planner.add_shader(WorkgroupScan {});
}

/// Scans `entries`, with one thread for each `SCAN_ITEMS` of them. `name` starts the names in the shader.
pub(crate) fn plan_scan(
    planner: &mut Planner,
    name: &str,
    entries: ResourceId,
    extent: Extent,
    stage: &Stage,
) -> [Node; 2] {
    let block_sums = planner.get_registry().declare_fixed(Owner::Engine, BLOCK_SUMS, Persistence::Temporary);
    declare_workgroup_scan(planner);
    planner.add_shader(BlockSums { block_sums });
    planner.add_shader(BufferScan { name, entries });
    ["sum_blocks", "scan"].map(|kernel| planner.dispatch(format!("{name}_{kernel}"), extent.clone(), stage))
}
