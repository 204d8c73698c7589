//! An upper bound on the shapes that one call of a `draw` layer's function draws.

use naga::{Block, Statement};

use super::reflection::Reflection;
use crate::compiler::effects::Effect;

/// The bound for the function `name`. It is `u64::MAX` if the function draws in a loop.
pub(crate) fn count_max_shapes(reflection: &Reflection, name: &str) -> u64 {
    // The arena holds every function after those that it calls.
    let mut counts_by_function = Vec::new();
    for (_, function) in reflection.module.functions.iter() {
        let count = match reflection.helper_effects.get(function) {
            Some((Effect::Draws, _)) => 1,
            _ => count_in_block(&function.body, &counts_by_function),
        };
        if function.name.as_deref() == Some(name) {
            return count;
        }
        counts_by_function.push(count);
    }
    u64::MAX
}

fn count_in_block(block: &Block, counts_by_function: &[u64]) -> u64 {
    let count = |block| count_in_block(block, counts_by_function);
    let count_in_statement = |statement| match statement {
        &Statement::Call { function, .. } => counts_by_function.get(function.index()).copied().unwrap_or(u64::MAX),
        Statement::Block(inner) => count(inner),
        Statement::If { accept, reject, .. } => count(accept).max(count(reject)),
        // In WGSL a case falls through only if it is empty.
        Statement::Switch { cases, .. } => cases.iter().map(|case| count(&case.body)).max().unwrap_or(0),
        Statement::Loop { body, continuing, .. } if count(body) > 0 || count(continuing) > 0 => u64::MAX,
        _ => 0,
    };
    block.iter().map(count_in_statement).fold(0, u64::saturating_add)
}
