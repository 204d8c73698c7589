//! Finds where a model converts `tick.step` to an `f32`, which stops advancing at every step in a long run.
//!
//! As the time of a noise function, the step is replaced by `tick.fold`, which stays small. Any other conversion
//! is reported once the step is too large for it.

use std::collections::HashSet;
use std::ops::Range;

use indexmap::IndexSet;
use naga::{BinaryOperator, Expression, Function, Handle, Module, ScalarKind, Statement};

use crate::compiler::analysis::reflection::Reflection;
use crate::compiler::ir::list_statements;

const NOISE_FUNCTIONS: [&str; 3] = ["noise", "noise_slopes", "curl_noise"];

#[derive(Default)]
pub(crate) struct StepConversions {
    /// The byte range of each `tick.step` that is written in the time argument of a noise function.
    noise_times: Vec<Range<usize>>,
    /// The functions with any other conversion.
    pub functions: IndexSet<String>,
}

impl StepConversions {
    pub fn find(reflection: &Reflection) -> Self {
        let mut conversions = Self::default();
        for function in reflection.list_own_functions() {
            let noise_operands = find_noise_time_operands(reflection, function);
            for (handle, _) in function.expressions.iter() {
                match find_converted_step(&reflection.module, function, handle) {
                    Some(range) if noise_operands.contains(&handle) => conversions.noise_times.push(range),
                    Some(_) => conversions.functions.extend(function.name.clone()),
                    None => {}
                }
            }
        }
        conversions
    }

    pub fn has_noise_times(&self) -> bool {
        !self.noise_times.is_empty()
    }

    /// `source` with `tick.fold` in each noise time. Both names have one length, so no span moves.
    pub fn fold_noise_times(&self, mut source: String) -> String {
        for range in &self.noise_times {
            source.replace_range(range.end - "step".len()..range.end, "fold");
        }
        source
    }
}

/// The byte range of `tick.step`, if the expression is `f32(tick.step)`.
fn find_converted_step(module: &Module, function: &Function, handle: Handle<Expression>) -> Option<Range<usize>> {
    let expressions = &function.expressions;
    let Expression::As { expr, kind: ScalarKind::Float, convert: Some(_) } = expressions[handle] else { return None };
    let Expression::Load { pointer } = expressions[expr] else { return None };
    let Expression::AccessIndex { base, index } = expressions[pointer] else { return None };
    let Expression::GlobalVariable(global) = expressions[base] else { return None };
    let global = &module.global_variables[global];
    let naga::TypeInner::Struct { members, .. } = &module.types[global.ty].inner else { return None };
    let is_step = global.name.as_deref() == Some("tick") && members[index as usize].name.as_deref() == Some("step");
    expressions.get_span(pointer).to_range().filter(|_| is_step)
}

/// The terms and factors that are written inside the time arguments of a function's noise calls.
fn find_noise_time_operands(reflection: &Reflection, function: &Function) -> HashSet<Handle<Expression>> {
    let (expressions, functions) = (&function.expressions, &reflection.module.functions);
    let mut operands = HashSet::new();
    for statement in list_statements(function) {
        let Statement::Call { function: callee, arguments, result: Some(result) } = statement else { continue };
        let is_noise = NOISE_FUNCTIONS.contains(&functions[*callee].name.as_deref().unwrap_or_default());
        if !is_noise || reflection.source.is_in_model(functions.get_span(*callee)) {
            continue;
        }
        let call = expressions.get_span(*result).to_range().unwrap_or_default();
        let mut pending = Vec::from_iter(arguments.last().copied());
        while let Some(operand) = pending.pop() {
            // A value named by an earlier `let` may have other uses.
            if !expressions.get_span(operand).to_range().is_some_and(|range| call.contains(&range.start)) {
                continue;
            }
            operands.insert(operand);
            if let Expression::Binary {
                op: BinaryOperator::Add | BinaryOperator::Multiply | BinaryOperator::Divide,
                left,
                right,
            } = expressions[operand]
            {
                pending.extend([left, right]);
            }
        }
    }
    operands
}
