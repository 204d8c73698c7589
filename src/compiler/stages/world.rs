//! The model's `struct World`.

use crate::compiler::plan::{Extent, Node, Stage};
use crate::compiler::planner::{Declarations, Planner};
use crate::compiler::resources::{Owner, Persistence, ResourceId, ResourceRegistry};
use crate::compiler::template::define_templates;

define_templates! { "world";
    WorldState { current: ResourceId, back: ResourceId }
    CopyBackWorld {}
}

/// The world's buffer, and the back buffer that a pass writes.
fn declare_buffers(registry: &mut ResourceRegistry) -> [ResourceId; 2] {
    [
        registry.declare_fixed(Owner::Engine, "`struct World`", Persistence::State),
        registry.declare_fixed(Owner::Engine, "`struct World` (back buffer)", Persistence::Temporary),
    ]
}

pub(crate) fn declare_helpers(declarations: &mut Declarations) -> ResourceId {
    let [current, back] = declare_buffers(&mut declarations.registry);
    declarations.add_shader(WorldState { current, back });
    current
}

/// The node that makes the back buffer current.
pub(crate) fn plan_swap(planner: &mut Planner, stage: &Stage) -> Node {
    let [current, back] = declare_buffers(planner.get_registry());
    planner.add_shader(CopyBackWorld {});
    let copy = planner.create_dispatch("teem_world_copy_back".to_owned(), Extent::Threads(1), stage);
    planner.swap_copies.insert(current, copy);
    Node::Swap(current, back)
}
