//! Finds the loops that are certain to end. A kernel with no others needs no bound on its loops, and runs faster.

use naga::{BinaryOperator, Block, Expression, Function, Handle, Literal, Statement};

use crate::compiler::ir::{list_nested_statements, list_statements};

/// Whether the function's own body has a loop that is not of the form `for (…; i < end; i++)`.
pub(super) fn has_unbounded_loop(function: &Function) -> bool {
    list_statements(function).into_iter().any(|statement| match statement {
        Statement::Loop { body, continuing, .. } => !is_counted(function, body, continuing),
        _ => false,
    })
}

/// An integer that grows by one while it is less than another cannot wrap, whatever that other does.
fn is_counted(function: &Function, body: &Block, continuing: &Block) -> bool {
    let Some(counter) = find_tested_counter(function, body) else { return false };
    let expressions = &function.expressions;
    let is_increment = |statement: &Statement| {
        matches!(*statement, Statement::Store { pointer, value } if pointer == counter
            && matches!(expressions[value], Expression::Binary { op: BinaryOperator::Add, left, right }
                if expressions[left] == Expression::Load { pointer: counter }
                    && is_emitted_in(continuing, left)
                    && matches!(expressions[right], Expression::Literal(Literal::I32(1) | Literal::U32(1)))))
    };
    let may_write_counter = |statement: &&Statement| match statement {
        Statement::Store { pointer, .. } => *pointer == counter,
        Statement::Call { arguments, .. } => arguments.contains(&counter),
        _ => false,
    };
    let statements = [body, continuing].into_iter().flat_map(list_nested_statements);
    continuing.iter().any(is_increment) && statements.filter(may_write_counter).count() == 1
}

/// The variable `i`, if a loop's body begins by leaving it unless `i < end`.
fn find_tested_counter(function: &Function, body: &Block) -> Option<Handle<Expression>> {
    let first = body.iter().find(|statement| !matches!(statement, Statement::Emit(_) | Statement::Call { .. }))?;
    if let Statement::If { condition, reject, .. } = first
        && let [Statement::Break] = reject[..]
        && let Expression::Binary { op: BinaryOperator::Less, left, .. } = function.expressions[*condition]
        && let Expression::Load { pointer } = function.expressions[left]
        && let Expression::LocalVariable(_) = function.expressions[pointer]
        && is_emitted_in(body, left)
    {
        return Some(pointer);
    }
    None
}

/// Whether the block itself evaluates the expression, and does not use a value from before it.
fn is_emitted_in(block: &Block, expression: Handle<Expression>) -> bool {
    block
        .iter()
        .any(|statement| matches!(statement, Statement::Emit(range) if range.clone().any(|it| it == expression)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loops_that_must_end_are_counted() {
        let cases = [
            ("for (var i = 0; i < 13; i++) { total += i; }", false),
            ("for (var i = 0u; i < get_end(); i += 1u) { if i == 3u { continue; } }", false),
            ("for (var i = 0; i < 4; i++) { for (var j = i; j < total; j++) { total++; } }", false),
            ("for (var i = 0; i <= total; i++) {}", true),
            ("for (var i = 0; i < total; i += 2) {}", true),
            ("for (var x = 0.0; x < 1e9; x += 1.0) {}", true),
            ("for (var i = 0; i < 4; i++) { i--; }", true),
            ("for (var i = 0; i < 4; i++) { reset(&i); }", true),
            ("for (var i = 0; i < 4; total++) {}", true),
            ("var i = 0; let first = i; for (; first < 4; i++) {}", true),
            ("var i = 0; let first = i; for (; i < 4; i = first + 1) {}", true),
            ("for (var i = 0; i < 4; i++) { while total > 0 {} }", true),
        ];
        for (statements, expected) in cases {
            let helpers = "fn get_end() -> u32 { return 9u; } fn reset(i: ptr<function, i32>) { *i = 0; }";
            let module = naga::front::wgsl::parse_str(&format!("{helpers} fn run() {{ var total = 1; {statements} }}"));
            let is_unbounded = module.unwrap().functions.iter().any(|(_, function)| has_unbounded_loop(function));
            assert_eq!(is_unbounded, expected, "{statements}");
        }
    }
}
