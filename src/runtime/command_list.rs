//! Commands with their kernels and bind groups, so that running them again decides and allocates almost nothing.

use std::sync::Arc;

use itertools::Itertools;

use super::compiled::{Compiled, LinkedKernel};
use super::resource_table::Resource;
use crate::compiler::commands::{Command, FusionLayout, Launch};
use crate::compiler::lowering::Lowering;
use crate::compiler::resources::ResourceKey;
use crate::error::Result;

pub(super) type CommandList = Vec<Command<BoundLaunch>>;

pub(super) struct BoundLaunch {
    pub launch: Launch,
    /// `None` where the program's own kernel serves.
    pub linked: Option<Arc<LinkedKernel>>,
    /// What timings call it.
    pub label: Arc<str>,
    /// By binding number.
    pub bindings: Vec<ResourceKey>,
    /// One for each arrangement that the swaps have given its buffers. The tick's binding holds `None`.
    pub bind_groups: Vec<(Vec<Option<Resource>>, wgpu::BindGroup)>,
}

pub(super) fn bind_commands(compiled: &Compiled, commands: Vec<Command>, has_worlds: bool) -> Result<CommandList> {
    let bind_launch = |launch: Launch| {
        let linked = compiled.find_linked_kernel(&launch, has_worlds)?;
        let kernel = linked.as_ref().map_or(&compiled.program.kernels[launch.members[0].kernel.0], |it| &it.kernel);
        let get_key = |(id, _): &(_, _)| launch.chunk.filter(|key| key.id == *id).unwrap_or((*id).into());
        let bindings = kernel.bindings.iter().map(get_key).collect();
        let label = launch.members.iter().map(|member| &member.stage.label).unique().join(" + ").into();
        Ok(BoundLaunch { launch, linked, label, bindings, bind_groups: Vec::new() })
    };
    commands.into_iter().map(|command| command.try_map(&bind_launch)).collect()
}

/// The schedules that a batch of steps runs.
pub(super) struct StepCommands {
    pub prime: CommandList,
    pub sort: CommandList,
    pub step: CommandList,
    pub measure: CommandList,
    /// Whether any launch was fused because it is small.
    pub is_fused_by_size: bool,
}

impl StepCommands {
    pub fn new(compiled: &Compiled, lowering: Lowering, fuses_by_size: bool) -> Result<Self> {
        let schedules = compiled.prepare_steps(lowering, fuses_by_size)?;
        let is_fused_by_size =
            schedules.iter().flatten().flat_map(Command::list_launches).any(|it| it.layout != FusionLayout::Rows);
        let [prime, sort, step, measure] = schedules.map(|it| bind_commands(compiled, it, lowering.has_worlds));
        Ok(Self { prime: prime?, sort: sort?, step: step?, measure: measure?, is_fused_by_size })
    }
}
