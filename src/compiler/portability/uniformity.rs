//! Finds barriers in non-uniform control flow, by WGSL's rules. naga does not enforce them; FXC refuses such a
//! barrier, and on other back ends it can hang the GPU or fail to synchronize.
//!
//! The analysis interprets each function abstractly, tracking only whether a value may differ within a workgroup.

use std::collections::{BTreeSet, HashMap, HashSet};

use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, Handle, Module, Span, Statement, StorageAccess,
    TypeInner,
};

pub(super) fn find_non_uniform_barriers(module: &Module) -> Vec<Span> {
    let mut analysis = Analysis { module, summaries: HashMap::new(), barrier_spans: Vec::new() };
    for entry in module.entry_points.iter().filter(|entry| entry.stage == naga::ShaderStage::Compute) {
        let arguments = entry.function.arguments.iter();
        let varying_arguments: Vec<bool> = arguments.map(|argument| is_varying_input(&argument.binding)).collect();
        analysis.analyze_function(&entry.function, &varying_arguments, false);
    }
    analysis.barrier_spans
}

fn is_varying_input(binding: &Option<Binding>) -> bool {
    !matches!(binding, Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups)))
}

/// A function, which of its arguments vary, and whether it is called in non-uniform control flow.
type CallContext = (Handle<Function>, Vec<bool>, bool);

#[derive(Clone)]
struct CallSummary {
    is_result_varying: bool,
    /// Including the pointer arguments whose pointee may vary after the call.
    varying_variables: BTreeSet<Variable>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    Local(Handle<naga::LocalVariable>),
    /// An argument's value, or a pointer argument's pointee.
    Argument(u32),
}

/// The jumps out of a block that only some threads may take.
#[derive(Clone, Copy, Default)]
struct DivergentExits {
    returns: bool,
    breaks: bool,
    continues: bool,
}

impl DivergentExits {
    fn is_any(self) -> bool {
        self.returns || self.breaks || self.continues
    }

    fn merge(&mut self, other: Self) {
        self.returns |= other.returns;
        self.breaks |= other.breaks;
        self.continues |= other.continues;
    }
}

struct Analysis<'a> {
    module: &'a Module,
    summaries: HashMap<CallContext, CallSummary>,
    barrier_spans: Vec<Span>,
}

impl Analysis<'_> {
    fn analyze_function(&mut self, function: &Function, varying_arguments: &[bool], is_divergent: bool) -> CallSummary {
        let arguments = (0..).zip(varying_arguments).filter(|(_, is_varying)| **is_varying);
        let mut frame = Frame {
            analysis: self,
            function,
            varying_expressions: HashSet::new(),
            varying_variables: arguments.map(|(index, _)| Variable::Argument(index)).collect(),
            varying_at_jumps: BTreeSet::new(),
            is_result_varying: false,
        };
        frame.analyze_block(&function.body, is_divergent);
        let varying_variables = &frame.varying_variables | &frame.varying_at_jumps;
        CallSummary { is_result_varying: frame.is_result_varying, varying_variables }
    }

    fn analyze_call(&mut self, context: CallContext) -> CallSummary {
        if let Some(summary) = self.summaries.get(&context) {
            return summary.clone();
        }
        let summary = self.analyze_function(&self.module.functions[context.0], &context.1, context.2);
        self.summaries.insert(context, summary.clone());
        summary
    }
}

/// The abstract state of one call.
struct Frame<'a, 'module> {
    analysis: &'a mut Analysis<'module>,
    function: &'a Function,
    /// A pointer is in this set if its address varies.
    varying_expressions: HashSet<Handle<Expression>>,
    varying_variables: BTreeSet<Variable>,
    /// The variables that varied at any `break`, `continue` or `return` of the innermost loop or switch.
    varying_at_jumps: BTreeSet<Variable>,
    is_result_varying: bool,
}

impl Frame<'_, '_> {
    fn analyze_block(&mut self, block: &Block, is_divergent: bool) -> DivergentExits {
        let mut exits = DivergentExits::default();
        for (statement, span) in block.span_iter() {
            exits.merge(self.analyze_statement(statement, *span, is_divergent || exits.is_any()));
        }
        exits
    }

    fn analyze_statement(&mut self, statement: &Statement, span: Span, is_divergent: bool) -> DivergentExits {
        let mut exits = DivergentExits::default();
        match *statement {
            Statement::Emit(ref range) => {
                range.clone().for_each(|handle| self.set_varying(handle, self.evaluate(handle)))
            }
            Statement::Block(ref block) => exits = self.analyze_block(block, is_divergent),
            Statement::If { condition, ref accept, ref reject } => {
                exits = self.analyze_branches([accept, reject], is_divergent || self.is_varying(condition));
            }
            Statement::Switch { selector, ref cases } => {
                let outer_jumps = std::mem::take(&mut self.varying_at_jumps);
                let bodies = cases.iter().filter(|case| !case.fall_through).map(|case| &case.body);
                exits = self.analyze_branches(bodies, is_divergent || self.is_varying(selector));
                exits.breaks = false;
                self.varying_variables.extend(&self.varying_at_jumps);
                self.varying_at_jumps.extend(outer_jumps);
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                exits.returns = self.analyze_loop(body, continuing, break_if, is_divergent).returns;
            }
            Statement::Break | Statement::Continue | Statement::Return { .. } => {
                self.varying_at_jumps.extend(&self.varying_variables);
                match *statement {
                    Statement::Return { value } => {
                        self.is_result_varying |= is_divergent || value.is_some_and(|value| self.is_varying(value));
                        exits.returns = is_divergent;
                    }
                    Statement::Break => exits.breaks = is_divergent,
                    _ => exits.continues = is_divergent,
                }
            }
            Statement::Store { pointer, value } => self.store(pointer, is_divergent || self.is_varying(value)),
            Statement::Atomic { result: Some(result), .. } => self.set_varying(result, true),
            Statement::Call { function, ref arguments, result } => {
                let is_varying = |argument: &Handle<Expression>| match self.is_pointer(*argument) {
                    true => self.is_pointee_varying(*argument),
                    false => self.is_varying(*argument),
                };
                let context = (function, arguments.iter().map(is_varying).collect(), is_divergent);
                let summary = self.analysis.analyze_call(context);
                for (index, &argument) in (0..).zip(arguments) {
                    if self.is_pointer(argument) {
                        self.store(argument, summary.varying_variables.contains(&Variable::Argument(index)));
                    }
                }
                result.into_iter().for_each(|result| self.set_varying(result, summary.is_result_varying));
            }
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) | Statement::WorkGroupUniformLoad { .. }
                if is_divergent && !self.analysis.barrier_spans.contains(&span) =>
            {
                self.analysis.barrier_spans.push(span)
            }
            _ => {}
        }
        exits
    }

    fn analyze_branches<'b>(
        &mut self,
        branches: impl IntoIterator<Item = &'b Block>,
        is_divergent: bool,
    ) -> DivergentExits {
        let (before, mut after, mut exits) =
            (self.varying_variables.clone(), BTreeSet::new(), DivergentExits::default());
        for branch in branches {
            self.varying_variables.clone_from(&before);
            exits.merge(self.analyze_block(branch, is_divergent));
            after.append(&mut self.varying_variables);
        }
        self.varying_variables = after;
        exits
    }

    /// Iterates to a fixed point, since one iteration's divergence carries into the next.
    fn analyze_loop(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
        mut is_divergent: bool,
    ) -> DivergentExits {
        let outer_jumps = std::mem::take(&mut self.varying_at_jumps);
        loop {
            let before = self.varying_variables.clone();
            let mut exits = self.analyze_block(body, is_divergent);
            self.varying_variables.extend(&self.varying_at_jumps);
            self.analyze_block(continuing, is_divergent || exits.is_any());
            exits.breaks |= break_if.is_some_and(|condition| self.is_varying(condition));
            self.varying_variables.extend(before.union(&self.varying_at_jumps));
            if self.varying_variables == before && (is_divergent || !exits.is_any()) {
                self.varying_at_jumps.extend(outer_jumps);
                return exits;
            }
            is_divergent |= exits.is_any();
        }
    }

    /// Whether an expression varies, given its operands.
    fn evaluate(&self, handle: Handle<Expression>) -> bool {
        let is_any_varying = |operands: &[Handle<Expression>]| operands.iter().any(|operand| self.is_varying(*operand));
        match self.function.expressions[handle] {
            Expression::Load { pointer } => self.is_pointee_varying(pointer),
            Expression::AccessIndex { base, index } => {
                self.get_input_binding(base, index).map_or_else(|| self.is_varying(base), is_varying_input)
            }
            Expression::Splat { value: operand, .. }
            | Expression::Swizzle { vector: operand, .. }
            | Expression::Unary { expr: operand, .. }
            | Expression::As { expr: operand, .. }
            | Expression::Relational { argument: operand, .. } => self.is_varying(operand),
            Expression::Access { base: left, index: right } | Expression::Binary { left, right, .. } => {
                is_any_varying(&[left, right])
            }
            Expression::Select { condition, accept, reject } => is_any_varying(&[condition, accept, reject]),
            Expression::Compose { ref components, .. } => is_any_varying(components),
            Expression::Math { arg, arg1, arg2, arg3, .. } => {
                [Some(arg), arg1, arg2, arg3].into_iter().flatten().any(|operand| self.is_varying(operand))
            }
            Expression::ArrayLength(_) => false,
            _ => true,
        }
    }

    /// The binding of a member of an entry point's struct of built-in values.
    fn get_input_binding(&self, base: Handle<Expression>, member: u32) -> Option<&Option<Binding>> {
        let Expression::FunctionArgument(index) = self.function.expressions[base] else { return None };
        match &self.analysis.module.types[self.function.arguments[index as usize].ty].inner {
            TypeInner::Struct { members, .. } => Some(&members[member as usize].binding).filter(|it| it.is_some()),
            _ => None,
        }
    }

    fn is_varying(&self, handle: Handle<Expression>) -> bool {
        match self.function.expressions[handle] {
            Expression::FunctionArgument(index) => {
                !self.is_pointer(handle) && self.varying_variables.contains(&Variable::Argument(index))
            }
            _ => self.varying_expressions.contains(&handle),
        }
    }

    fn set_varying(&mut self, handle: Handle<Expression>, is_varying: bool) {
        if is_varying {
            self.varying_expressions.insert(handle);
        }
    }

    fn get_root(&self, handle: Handle<Expression>) -> Handle<Expression> {
        match self.function.expressions[handle] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => self.get_root(base),
            _ => handle,
        }
    }

    fn is_pointer(&self, handle: Handle<Expression>) -> bool {
        match self.function.expressions[self.get_root(handle)] {
            Expression::LocalVariable(_) | Expression::GlobalVariable(_) => true,
            Expression::FunctionArgument(index) => {
                let ty = self.function.arguments[index as usize].ty;
                self.analysis.module.types[ty].inner.pointer_space().is_some()
            }
            _ => false,
        }
    }

    fn get_variable(&self, pointer: Handle<Expression>) -> Option<Variable> {
        match self.function.expressions[self.get_root(pointer)] {
            Expression::LocalVariable(local) => Some(Variable::Local(local)),
            Expression::FunctionArgument(index) => Some(Variable::Argument(index)),
            _ => None,
        }
    }

    /// Any module-scope variable that a kernel can write counts as varying.
    fn is_pointee_varying(&self, pointer: Handle<Expression>) -> bool {
        let is_root_varying = match self.function.expressions[self.get_root(pointer)] {
            Expression::GlobalVariable(global) => !matches!(
                self.analysis.module.global_variables[global].space,
                AddressSpace::Uniform | AddressSpace::Storage { access: StorageAccess::LOAD }
            ),
            _ => self.get_variable(pointer).is_none_or(|variable| self.varying_variables.contains(&variable)),
        };
        is_root_varying || self.is_varying(pointer)
    }

    fn store(&mut self, pointer: Handle<Expression>, is_value_varying: bool) {
        let Some(variable) = self.get_variable(pointer) else { return };
        if is_value_varying || self.is_varying(pointer) {
            self.varying_variables.insert(variable);
        } else if self.get_root(pointer) == pointer {
            self.varying_variables.remove(&variable);
        }
    }
}
