//! Ends a model's own entry points with the check for truncated loops that the engine's have.

use naga::{Block, Function, Handle, Module, Statement};

use crate::compiler::effects::Effect;
use crate::compiler::ir::list_inner_blocks;
use crate::compiler::model_functions::ModelFunctions;

pub(crate) fn add_loop_checks(module: &mut Module, functions: &ModelFunctions) {
    let checks_loops = |function: &Function| functions.helper_effects.get(function) == Some((Effect::ChecksLoops, 0));
    let Some(check) = module.functions.fetch_if(checks_loops) else { return };
    for entry in module.entry_points.iter_mut().filter(|entry| functions.looping_entries.contains(&entry.name)) {
        call_before_returns(&mut entry.function.body, check);
    }
}

fn call_before_returns(block: &mut Block, function: Handle<Function>) {
    for statement in block.iter_mut() {
        list_inner_blocks(statement).into_iter().for_each(|inner| call_before_returns(inner, function));
        if let Statement::Return { .. } = statement {
            let call = Statement::Call { function, arguments: Vec::new(), result: None };
            *statement = Statement::Block(Block::from_vec(vec![call, statement.clone()]));
        }
    }
}
