//! Makes plain loops and branches of iterators and `Option`s.
//!
//! That takes jump threading, before the branches turn into selects. LLVM skips the pass if it knows that
//! the target is a GPU, where threading every jump would tangle the paths of a warp. So it runs without
//! that knowledge, and sees only the branches on a tag that was just set. It does respect `convergent`.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::flow::Order;
use crate::llvm::{Builder, Machine, Module, Value};
use crate::search::Search;

const HIDDEN: &str = "__hip_hidden";

pub fn run(module: &Module, kernel: Value) -> Result<()> {
    let condition = module.context.int(1);
    for _ in 0..3 {
        let hide = module.declare(HIDDEN, condition.function(&[condition], false));
        let headers: HashSet<_> = Order::of(kernel).loops().iter().map(|it| it.header).collect();
        let is_tag = |value: Value| {
            value.is_phi()
                && !headers.contains(&value.block())
                && value.operands().any(Value::is_constant)
        };
        let branches: Vec<_> = kernel
            .blocks()
            .filter_map(|block| Some((block, block.conditional_branch()?.0)))
            .collect();
        let mut tests = HashMap::<_, usize>::new();
        branches.iter().for_each(|&(_, tested)| *tests.entry(tested).or_default() += 1);
        for (block, tested) in branches {
            // A tag that only tells which way an earlier branch went is replaced by that branch's condition.
            let is_repeated = tests[&tested] > 1;
            if !is_repeated && !Search::new([tested], computed_from).reached().any(is_tag) {
                block
                    .terminator()
                    .set_operand(0, Builder::before(block.terminator()).call(hide, &[tested]));
            }
        }
        Machine::run_generic(module, "function(jump-threading)")?;
        module.calls_to(HIDDEN).into_iter().for_each(|call| call.replace_with(call.operand(0)));
        Machine::run_generic(
            module,
            "function(correlated-propagation,instcombine<no-verify-fixpoint>,simplifycfg<no-speculate-blocks>)",
        )?;
    }
    Ok(())
}

/// Edges to the one input of a cast, or of a comparison or selection with constants.
fn computed_from(value: Value) -> Vec<(Value, Value)> {
    let inputs: Vec<_> = if value.is_speculatable() {
        value.operands().filter(|input| !input.is_constant()).collect()
    } else {
        Vec::new()
    };
    if let [input] = inputs[..] { vec![(value, input)] } else { Vec::new() }
}
