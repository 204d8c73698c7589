//! A pass that reduces a function of every agent or cell into a member of `world`.

use naga::{ArraySize, Handle, Module, ScalarKind, Type, TypeInner};
use serde::Serialize;

use crate::compiler::plan::{Condition, Extent, Node};
use crate::compiler::planner::{PassCall, Planner};
use crate::compiler::resources::{Owner, Persistence, ResourceId};
use crate::compiler::target::REDUCTION_ARITY;
use crate::compiler::template::define_templates;
use crate::error::Result;
use crate::model::manifest::{Domain, Pass, Reduce};

define_templates! { "reduction";
    Reduction<'a> {
        entry: &'a str,
        domain: &'a str,
        is_field: bool,
        function: &'a str,
        /// The member of `World`, and its type.
        member: &'a str,
        total_type: String,
        operation: Reduce,
        /// For the extreme of a struct: the member that decides it.
        key_member: Option<&'a str>,
        visits: Vec<Visit>,
        partials: ResourceId,
    }
}

/// One step of a walk through two values of one type. `total` and `other` are paths to the same part of each.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Visit {
    /// A scalar, a vector or a matrix.
    Leaf {
        total: String,
        other: String,
    },
    EnterArray {
        total: String,
        depth: usize,
        length: u32,
    },
    LeaveArray {
        total: String,
        depth: usize,
    },
}

struct TypeWalk<'a> {
    module: &'a Module,
    visits: Vec<Visit>,
    leaf_types: Vec<&'a TypeInner>,
}

impl TypeWalk<'_> {
    fn walk(&mut self, ty: Handle<Type>, total: String, other: String, depth: usize) {
        match &self.module.types[ty].inner {
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                self.visits.push(Visit::EnterArray { total: total.clone(), depth, length: length.get() });
                let element = format!("[teem_i{depth}]");
                self.walk(*base, format!("teem_copy{depth}{element}"), other + &element, depth + 1);
                self.visits.push(Visit::LeaveArray { total, depth });
            }
            TypeInner::Struct { members, .. } => {
                for member in members {
                    let name = member.name.as_deref().unwrap_or_default();
                    self.walk(member.ty, format!("{total}.{name}"), format!("{other}.{name}"), depth);
                }
            }
            leaf => {
                self.visits.push(Visit::Leaf { total, other });
                self.leaf_types.push(leaf);
            }
        }
    }
}

pub(crate) fn plan_reduction(planner: &mut Planner, domain: Domain, pass: &Pass, call: &PassCall) -> Result<Vec<Node>> {
    let (member, operation) = pass.into.as_ref().zip(pass.reduce).expect("the manifest's reductions were checked");
    let reflection = &planner.analysis.reflection;
    let (module, ty) = (&reflection.module, reflection.find_world_member(member)?);
    let mut walk = TypeWalk { module, visits: Vec::new(), leaf_types: Vec::new() };
    walk.walk(ty, "teem_total".to_owned(), "teem_other".to_owned(), 0);

    let key = match (&module.types[ty].inner, operation) {
        (TypeInner::Struct { members, .. }, Reduce::Min | Reduce::Max) => members.first(),
        _ => None,
    };
    let is_supported = match (operation, key) {
        (_, Some(key)) => matches!(module.types[key.ty].inner, TypeInner::Scalar(_)),
        (Reduce::Sum, _) => true,
        (Reduce::Mean, _) => walk.leaf_types.iter().all(|leaf| leaf.scalar_kind() == Some(ScalarKind::Float)),
        _ => !walk.leaf_types.iter().any(|leaf| matches!(leaf, TypeInner::Matrix { .. })),
    };
    if !is_supported {
        let rules =
            "a mean needs f32s; `min` and `max` take no matrix, and a struct only if its first member is a number";
        return Err(reflection.create_error(member, format!("`{member}` cannot be reduced in that way: {rules}")));
    }

    let total_bytes = u64::from(module.types[ty].inner.size(module.to_ctx()).next_multiple_of(16));
    let partials =
        planner.get_registry().declare(Owner::Engine, "the partial totals", Persistence::Temporary, move |sizes| {
            total_bytes * u64::from(sizes.count_items(domain).div_ceil(REDUCTION_ARITY))
        });
    planner.add_shader(Reduction {
        entry: &call.entry,
        domain: planner.manifest.domain_name(domain),
        is_field: matches!(domain, Domain::Field(_)),
        function: call.function,
        member: member.get_ref(),
        total_type: reflection.format_declared_type(ty),
        operation,
        key_member: key.and_then(|key| key.name.as_deref()),
        visits: walk.visits,
        partials,
    });
    let first = planner.dispatch(call.entry.clone(), Extent::Totals(domain), call.stage);
    let level = planner.dispatch(format!("{}_level", call.entry), Extent::Totals(domain), call.stage);
    Ok(vec![first, Node::Block(Condition::EachLevel(domain), vec![level])])
}
